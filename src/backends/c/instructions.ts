/**
 * Macros for what GNU vectors have no operator for. Each is an x86 instruction where the compiler may use it, and
 * plain C elsewhere. They are not functions, since passing a wide vector draws a warning about the ABI.
 */

import type { ByOp, OpName } from "../../ir/names.js";
import { Shape } from "./shape.js";
import { bare, type Writer } from "./writer.js";

const AVX512 = "defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)";
const AVX2 = "defined(__AVX2__)";
const SSE = "defined(__SSE4_2__)";

export const X86_HEADER = `#if ${SSE}\n#include <immintrin.h>\n#endif`;

export const SELECT =
  "#define lb_select(m, a, b) ((__typeof__(a))(((m) & (__typeof__(m))(a)) | (~(m) & (__typeof__(m))(b))))";

/** How Intel's intrinsics name a vector of this shape. Undefined for one that is no register. */
function intelNames({ kind, bits, count = 0 }: Shape) {
  const size = bits * count;
  if (![128, 256, 512].includes(size)) return undefined;
  const isFloat = kind === "float";
  return {
    size,
    prefix: size === 128 ? "_mm" : `_mm${size}`,
    suffix: isFloat ? (bits === 32 ? "ps" : "pd") : `epi${bits}`,
    type: `__m${size}${isFloat ? (bits === 32 ? "" : "d") : "i"}`,
    integers: `__m${size}i`,
    guard: size === 512 ? AVX512 : size === 256 ? AVX2 : SSE,
  };
}

type Version = readonly [guard: string, text: string];

/** Gives the call. Of the versions, the first whose guard holds is used. */
function macro(
  out: Writer,
  name: string,
  args: Record<string, string>,
  versions: readonly Version[],
  plain: string,
): string {
  const head = `#define lb_${name}(${Object.keys(args).join(", ")})`;
  const guarded = versions.flatMap(([guard, text], position) => [
    `#${position > 0 ? "elif" : "if"} ${guard}`,
    `${head} ${text}`,
  ]);
  const lines = versions.length > 0 ? [...guarded, "#else", `${head} ${plain}`, "#endif"] : [`${head} ${plain}`];
  out.macros.set(`lb_${name}`, lines.join("\n"));
  return `lb_${name}(${Object.values(args).map(bare).join(", ")})`;
}

interface Instruction {
  readonly name: string;
  readonly isUnsigned?: boolean;
  readonly widest?: number;
}

// biome-ignore format: a table
const lanewiseInstructions: ByOp<Instruction> = {
  "arith.minsi": { name: "min" }, "arith.minui": { name: "min", isUnsigned: true },
  "arith.maxsi": { name: "max" }, "arith.maxui": { name: "max", isUnsigned: true },
  "llvm.intr.sadd.sat": { name: "adds", widest: 16 }, "llvm.intr.uadd.sat": { name: "adds", isUnsigned: true, widest: 16 },
  "llvm.intr.ssub.sat": { name: "subs", widest: 16 }, "llvm.intr.usub.sat": { name: "subs", isUnsigned: true, widest: 16 },
  "math.absi": { name: "abs" }, "math.sqrt": { name: "sqrt" },
};

/** `plain` spells the op on the given operands. */
export function withInstruction(
  out: Writer,
  op: OpName,
  shape: Shape,
  args: readonly string[],
  plain: (args: readonly string[]) => string,
): string {
  const { name, isUnsigned, widest = 64 } = lanewiseInstructions[op] ?? {};
  const intel = intelNames(shape);
  if (!name || !intel || shape.bits > widest) return plain(args);
  const parameters = ["a", "b"].slice(0, args.length);
  const suffix = isUnsigned ? intel.suffix.replace("epi", "epu") : intel.suffix;
  const call = `((${shape.name})${intel.prefix}_${name}_${suffix}(${parameters.map((each) => `(${intel.type})(${each})`).join(", ")}))`;
  const guard = shape.kind === "integer" && shape.bits === 64 ? AVX512 : intel.guard;
  const named = Object.fromEntries(parameters.map((parameter, position) => [parameter, args[position]]));
  const type = isUnsigned || shape.kind === "float" ? shape.name : shape.signedName;
  return macro(out, `${name}_${type}`, named, [[guard, call]], `(${plain(parameters.map((each) => `(${each})`))})`);
}

/** Integers to wider or narrower ones, of as many lanes. gcc would go through halves, or lane by lane. */
export function resize(out: Writer, value: string, from: Shape, to: Shape, isSigned: boolean): string {
  const source = isSigned ? from.signedName : from.name;
  const plain = (operand: string): string =>
    `__builtin_convertvector(${isSigned ? `(${source})` : ""}${operand}, ${to.name})`;
  const [narrow, wide] = [intelNames(from), intelNames(to)];
  if (!narrow || !wide) return plain(value);
  const widens = to.bits > from.bits;
  const name = `${(widens ? wide : narrow).prefix}_cvtep${isSigned || !widens ? "i" : "u"}${from.bits}_epi${to.bits}`;
  const call = `((${to.name})${name}((${narrow.type})(a)))`;
  return macro(out, `${source}_to_${to.name}`, { a: value }, [[widens ? wide.guard : AVX512, call]], plain("(a)"));
}

const eachLane = ({ count }: Shape, statement: string): string =>
  `for (int lane = 0; lane < ${count}; lane++) ${statement}`;

function maskRegister(shape: Shape): string | undefined {
  const intel = intelNames(shape);
  return intel && `${intel.prefix}_movepi${shape.bits}_mask((${intel.integers})(m))`;
}

/** One bit for each lane, as a `u64`. */
export function maskBits(out: Writer, mask: string, shape: Shape): string {
  const intel = intelNames(shape);
  const versions: Version[] = intel ? [[AVX512, `((u64)${maskRegister(shape)})`]] : [];
  const signs =
    shape.bits === 16 ? undefined : intelNames(shape.bits === 8 ? shape : new Shape("float", shape.bits, shape.count));
  if (signs && signs.size < 512)
    versions.push([signs.guard, `((u64)(u32)${signs.prefix}_movemask_${signs.suffix}((${signs.type})(m)))`]);
  const plain = `({ u64 lb_bits = 0; ${eachLane(shape, "lb_bits |= (u64)((m)[lane] & 1) << lane;")} lb_bits; })`;
  return macro(out, `bits_${shape.name}`, { m: mask }, versions, plain);
}

export type MaskedAccess = "load" | "store" | "expand" | "compress";

/** `v` is what is stored, or what a load leaves in the lanes that are off. The mask is as wide as the lanes. */
export function maskedAccess(
  out: Writer,
  access: MaskedAccess,
  shape: Shape,
  args: { p: string; m: string; v: string },
): string {
  const isLoad = access === "load" || access === "expand";
  const isPacked = access === "expand" || access === "compress";
  const element = `((${shape.lane.name} *)(p))[${isPacked ? "lb_next++" : "lane"}]`;
  const loop = eachLane(shape, `if ((m)[lane]) ${isLoad ? `lb_result[lane] = ${element}` : `${element} = (v)[lane]`};`);
  const plain = `({ ${isPacked ? "int lb_next = 0; " : ""}${isLoad ? `${shape.name} lb_result = (v); ${loop} lb_result;` : loop} })`;
  const versions: Version[] = [];
  const intel = intelNames(shape);
  if (intel && (shape.bits >= 32 || !isPacked)) {
    const { prefix, suffix, type } = intel;
    const verb = { load: "loadu", store: "storeu", expand: "expandloadu", compress: "compressstoreu" }[access];
    const [name, mask] = [`${prefix}_mask_${verb}_${suffix}`, maskRegister(shape)];
    versions.push([
      AVX512,
      isLoad ? `((${shape.name})${name}((${type})(v), ${mask}, p))` : `${name}(p, ${mask}, (${type})(v))`,
    ]);
  }
  if (intel && intel.size < 512 && shape.bits >= 32 && !isPacked) {
    const call = `${intel.prefix}_mask${access}_${intel.suffix}(p, (${intel.integers})(m)`;
    versions.push([AVX2, isLoad ? `lb_select(m, (${shape.name})${call}), v)` : `${call}, (${intel.type})(v))`]);
  }
  return macro(out, `masked_${access}_${shape.name}`, args, versions, plain);
}
