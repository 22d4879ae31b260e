/** LLVM's names for our ops, since plans are written in LLVM's words. */
import type { OpName } from "../ir/names.js";
import { opNamed } from "../ir/names.js";

const pairs = (table: Record<string, string>): [string, string][] => Object.entries(table);

// biome-ignore format: a table
const BINARY_OPCODES = pairs({
  add: "arith.addi", sub: "arith.subi", mul: "arith.muli",
  sdiv: "arith.divsi", udiv: "arith.divui", srem: "arith.remsi", urem: "arith.remui",
  and: "arith.andi", or: "arith.ori", xor: "arith.xori",
  shl: "arith.shli", ashr: "arith.shrsi", lshr: "arith.shrui",
  fadd: "arith.addf", fsub: "arith.subf", fmul: "arith.mulf", fdiv: "arith.divf", frem: "arith.remf",
});

// biome-ignore format: a table
const CAST_OPCODES = pairs({
  sext: "arith.extsi", zext: "arith.extui", trunc: "arith.trunci", fpext: "arith.extf", fptrunc: "arith.truncf",
  sitofp: "arith.sitofp", uitofp: "arith.uitofp", fptosi: "arith.fptosi", fptoui: "arith.fptoui",
  bitcast: "arith.bitcast", ptrtoint: "llvm.ptrtoint", inttoptr: "llvm.inttoptr", addrspacecast: "llvm.addrspacecast",
});

// biome-ignore format: a table
const OTHER_OPCODES = pairs({
  icmp: "arith.cmpi", fcmp: "arith.cmpf", select: "arith.select", fneg: "arith.negf", freeze: "llvm.freeze",
  getelementptr: "llvm.getelementptr", load: "llvm.load", store: "llvm.store",
  "llvm.smin": "arith.minsi", "llvm.smax": "arith.maxsi", "llvm.umin": "arith.minui", "llvm.umax": "arith.maxui",
  "llvm.minimum": "arith.minimumf", "llvm.maximum": "arith.maximumf",
  "llvm.minnum": "arith.minnumf", "llvm.maxnum": "arith.maxnumf",
  "llvm.abs": "math.absi", "llvm.fabs": "math.absf", "llvm.sqrt": "math.sqrt", "llvm.fma": "math.fma",
  "llvm.sadd.sat": "llvm.intr.sadd.sat", "llvm.uadd.sat": "llvm.intr.uadd.sat",
  "llvm.ssub.sat": "llvm.intr.ssub.sat", "llvm.usub.sat": "llvm.intr.usub.sat",
});

const opNames = new Map([...BINARY_OPCODES, ...CAST_OPCODES, ...OTHER_OPCODES]);
const opcodes = new Map([...opNames].map(([opcode, name]) => [name, opcode]));
opcodes.set("llvm.icmp", "icmp").set("llvm.call", "call").set("func.call", "call");

/** An op that the tables lack keeps its own name. */
export function opcodeOf(opName: string): string {
  return opcodes.get(opName) ?? opName;
}

export function opNameOf(opcode: string): OpName {
  return opNamed(opNames.get(opcode) ?? opcode);
}

const binaries = new Set(BINARY_OPCODES.map(([opcode]) => opcode));
const casts = new Set(CAST_OPCODES.map(([opcode]) => opcode));

export const isBinary = (opcode: string): boolean => binaries.has(opcode);
export const isCast = (opcode: string): boolean => casts.has(opcode) || opcode.startsWith("arith.index_cast");

/** Intrinsics, ours or LLVM's, have a dot in their name. */
export const isIntrinsic = (opcode: string): boolean => opcode.includes(".") && !isCast(opcode);
