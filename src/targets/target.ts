/** What the vectorizer and the backends know about a machine. They ask what it can do, and never what it is called. */

export type TargetName = "wasm" | "sse" | "avx2" | "avx512" | "neon" | "sve" | "rvv";

export interface Target {
  readonly name: TargetName;
  readonly triple: string;
  /** The least processor that has it, as `-march` takes it. */
  readonly march?: string;
  /** The processor that the user has named, as clang calls it. */
  readonly cpuName?: string;
  /** The one that llvm-mca simulates where none is named, and this machine cannot run the code. */
  readonly typicalCpu?: string;
  /** For qemu's `-cpu`, at a `vscale`. */
  readonly emulatedCpu?: (vscale: number) => string;
  /** What a processor must have, by LLVM's names. */
  readonly features: readonly string[];
  /** What LLVM must be told before it uses the registers and instructions that the costs assume. */
  readonly llvmFeatures?: readonly string[];
  /** Where vectors are scalable, the length that the costs reckon with. */
  readonly vectorBits: number;
  readonly vectorRegisters: number;
  /** The narrowest lane that has masked loads and stores, if any has. */
  readonly maskedLaneBits?: number;
  readonly hasGather?: boolean;
  readonly hasScatter?: boolean;
  /** Whether one instruction adds eight unsigned bytes. */
  readonly sumsBytes?: boolean;
  readonly dividesIntegers?: boolean;
  /** Whether one instruction adds neighbouring lanes into lanes of twice the width. */
  readonly addsPairs?: boolean;
  /** Of how many fields one instruction can load or store an array of structs. */
  readonly structuredFields?: number;
  readonly scalable?: Scalable;
  /** How it packs the active lanes: by an instruction, or a shuffle from a table. Otherwise it branches on each lane. */
  readonly compress?: "instruction" | "table" | "table for whole registers";
  /** Whether a program can ask how much memory there is, and so read lanes that the source does not. */
  readonly knowsMemorySize?: boolean;
  readonly cpu: Cpu;
}

/** A scalable vector has its least number of lanes times `vscale`, a power of two that the machine chooses. */
export interface Scalable {
  /** The one at which a register has `vectorBits`. */
  readonly typicalVscale: number;
  readonly maxVscale: number;
  /** How the last, partial vector runs: under a mask, or with its number of lanes set. */
  readonly tail: "predicate" | "length";
  /** What only its scalable vectors can do. */
  readonly can: Pick<Target, "maskedLaneBits" | "hasGather" | "hasScatter" | "dividesIntegers">;
}

/** Ops of one class cost the same. */
export type CostClass =
  | "free"
  /** A change of width, or a step to an address. On scalars it is part of another instruction. */
  | "addressing"
  | "plain"
  /** One instruction on lanes of up to 32 bits, and several on wider ones. */
  | "plainUpTo32"
  | "several"
  | "select"
  | "multiply"
  | "integerDivision"
  | "floatArithmetic"
  | "floatDivision"
  /** Between integers and floats. */
  | "conversion"
  /** A function that `expand-math` computes on all lanes at once. */
  | "polynomial"
  | "call"
  | "load"
  | "store";

/** Cycles of throughput, for one scalar or one register. */
export interface CostTable {
  readonly scalarOp: number;
  readonly vectorOp: number;
  readonly load: number;
  readonly store: number;
  readonly shuffle: number;
  /** A shuffle that moves lanes between the 128-bit halves of a register. */
  readonly wideShuffle: number;
  readonly select: number;
  /** Moving one lane out of a vector, or into one. */
  readonly extract: number;
  readonly insert: number;
  readonly maskedLoad: number;
  readonly maskedStore: number;
  /** For each lane, where masks have no instruction. */
  readonly emulatedMask: number;
  /** Packing and storing the kept lanes of one register, or of eight lanes if that is fewer. */
  readonly compress: number;
  /** For each lane. */
  readonly gather: number;
  /** A branch on data, with its share of mispredictions. */
  readonly branch: number;
  /** The counter and the jump of one trip. */
  readonly loop: number;
  readonly floatDivision: number;
  readonly integerDivision: number;
  readonly constantDivision: number;
  readonly polynomial: number;
  readonly call: number;
  /** For each trip and each carried vector that has no register. */
  readonly spill: number;
}

/** Cycles until a result is ready. An op of a class that is not listed takes one. */
export interface Latencies extends Partial<Record<CostClass, number>> {
  /** What even the plainest op takes on vectors. */
  readonly leastOnVectors: number;
  /** A load from the first cache. */
  readonly memory: number;
  /** A load of what was just stored: a scalar, a vector, and a vector that spans two stores. */
  readonly scalarForwarding: number;
  readonly forwarding: number;
  readonly forwardingStall: number;
  /** Joining the lanes of two vectors, of up to 128 bits and of more. */
  readonly splice: number;
  readonly wideSplice: number;
}

export interface InstructionCosts {
  /** For which it keeps its unit busy. */
  readonly cycles: number;
  readonly latency: number;
}

/** The cycles are for each line of a long stream. */
export interface CacheCosts {
  readonly bytes: number;
  readonly readLine: number;
  readonly writtenLine: number;
}

/** What the simulation of machine code needs. */
export interface MachineCosts {
  /** By the name of a class, and then by the bits of its vectors, or 0. */
  readonly instructions: Readonly<Record<string, Readonly<Record<number, InstructionCosts>>>>;
  /** How many instructions on vectors can wait for their operands. */
  readonly window: number;
  readonly caches: readonly CacheCosts[];
  /** The cycles for a branch that follows no pattern, in a repeated call that has so many. */
  readonly surprises: readonly { readonly count: number; readonly cycles: number }[];
}

export interface Cpu {
  /** Matches the processors that the table is for, by their model names and by those that `-march` takes. */
  readonly models: RegExp;
  /** Where the costs come from. It completes "The costs are ...". */
  readonly origin: string;
  readonly costs: CostTable;
  readonly latencies: Latencies;
  /** Where `lanebook calibrate` has measured them. */
  readonly machine?: MachineCosts;
  /** How many ops start in one cycle, and how many of them may touch memory. */
  readonly issueWidth: number;
  readonly memoryPorts: number;
  /** The size of the first data cache. Where the models differ, the smallest. */
  readonly firstCacheBytes: number;
  /** Whether one instruction adds four products of bytes. */
  readonly dotsBytes?: boolean;
  /** Whether a masked store is so slow, whatever the mask, that two branches to avoid it pay. */
  readonly avoidsMaskedStores?: boolean;
}

/** An instruction set, and the processors that have it. The first stands in for those that are not listed. */
export type TargetFamily = Omit<Target, "cpu"> & { readonly cpus: readonly Cpu[] };
