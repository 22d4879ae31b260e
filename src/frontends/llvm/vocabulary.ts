/** What the reader and the printer both know: how LLVM's words map to ops and attributes. */
import type { Location } from "../../ir/location.js";
import { bf16, f16, f32, f64, floatType, opaqueType, type Type } from "../../ir/types.js";

export function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}

/** From `a:b c:d`. A word without a colon maps to itself. Values get the prefix. */
function pairs(prefix: string, text: string): [string, string][] {
  return Array.from(words(text), (pair) => {
    const [from, to = from] = pair.split(":");
    return [from, `${prefix}.${to}`];
  });
}

/** Where two keys have one value, the first is the one that is printed. */
export function inverse<Key, Value>(map: ReadonlyMap<Key, Value>): Map<Value, Key> {
  return new Map(Array.from(map, ([key, value]) => [value, key] as const).reverse());
}

export const primitiveTypes = new Map<string, Type>([
  ["half", f16],
  ["bfloat", bf16],
  ["float", f32],
  ["double", f64],
  ["x86_fp80", floatType("f80", 80)],
  ["fp128", floatType("f128", 128)],
  ...Array.from(words("void ppc_fp128 token metadata label x86_amx"), (name): [string, Type] => [
    name,
    opaqueType(`!llvm.${name}`),
  ]),
]);

export const voidType = opaqueType("!llvm.void");

export const binaryOps = new Map(
  pairs(
    "arith",
    `add:addi sub:subi mul:muli sdiv:divsi udiv:divui srem:remsi urem:remui shl:shli lshr:shrui ashr:shrsi
     and:andi or:ori xor:xori fadd:addf fsub:subf fmul:mulf fdiv:divf frem:remf`,
  ),
);

export const castOps = new Map([
  ...pairs("arith", "trunc:trunci zext:extui sext:extsi fptrunc:truncf fpext:extf fptoui fptosi uitofp sitofp"),
  ...pairs("llvm", "ptrtoint inttoptr addrspacecast bitcast"),
]);

/** Intrinsics whose operands and result all have one type, by the name between `llvm.` and the type suffix. */
export const lanewiseIntrinsics = new Map([
  ...pairs(
    "math",
    `fabs:absf sqrt sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log2 log10 pow:powf floor ceil
     trunc round roundeven rint:roundeven nearbyint:roundeven copysign fma ctpop`,
  ),
  ...pairs("arith", "minnum:minnumf maxnum:maxnumf minimum:minimumf maximum:maximumf"),
  ...pairs("arith", "smin:minsi smax:maxsi umin:minui umax:maxui"),
  ...pairs("llvm.intr", "fmuladd fshl fshr bswap bitreverse sadd.sat uadd.sat ssub.sat usub.sat"),
]);

/** Their last operand says whether one input gives poison. The ops always give a value, which refines both. */
export const flaggedIntrinsics = new Map(pairs("math", "abs:absi ctlz cttz"));

/** Functions of the C library that have an op but no intrinsic. */
export const libraryOps = new Map(pairs("math", "erf erfc cbrt expm1 log1p asinh acosh atanh"));

/** From `llvm.vector.reduce.*` to the case of `#vector.kind`. */
export const reductionKinds = new Map(
  pairs(
    "",
    `add mul and or xor smin:minsi smax:maxsi umin:minui umax:maxui fadd:add fmul:mul fmin:minnumf fmax:maxnumf
     fminimum:minimumf fmaximum:maximumf`,
  ).map(([name, kind]) => [name, kind.slice(1)]),
);

export const fastMathFlags = words("reassoc nnan ninf nsz arcp contract afn fast");

/** Flags that are unit attributes. */
export const unitFlags = new Map([["exact", "isExact"], ...pairs("lanebook", "disjoint nneg samesign")]);

/** By MLIR's numbering. */
export const orderings = ["", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"];

/** Parameter attributes that MLIR has, as `llvm.<name>`. The others are `lanebook.<name>`, with their text. */
export const parameterAttributes = {
  units: words(`allocalign allocptr inreg nest noalias nocapture nofree nonnull noundef readnone readonly returned
    signext writeonly zeroext immarg swiftself swifterror swiftasync writable dead_on_unwind noext`),
  numbers: words("align alignstack dereferenceable dereferenceable_or_null"),
  types: words("byval byref sret inalloca preallocated elementtype"),
  texts: words("range captures nofpclass initializes dead_on_return"),
};

/** The attributes that hold what MLIR has no place for. */
export const extra = {
  /** Words in front of a symbol, such as `dso_local`, and after it, such as `section ".text"`. */
  qualifiers: "lanebook.qualifiers",
  placement: "lanebook.placement",
  /** The name and the selection kind. */
  comdat: "lanebook.comdat",
  callingConvention: "lanebook.cconv",
  /** Attachments that are plain data, such as `!range`; on a module, its named metadata. */
  metadata: "lanebook.metadata",
  /** Lines of a module that stand alone, such as `source_filename`. */
  directives: "lanebook.directives",
  fastMath: "lanebook.fastmath",
  /** A parameter's attributes that are quoted strings. */
  quoted: "lanebook.quoted",
} as const;

/** What may follow a function's signature with a constant, which is kept as `lanebook.<word>`. */
export const functionConstants = ["prefix", "prologue", "personality"];

/** Starts the name of a loop hint whose metadata does not start with `llvm.loop.`. */
export const FOREIGN_HINT = "lanebook.foreign.";

/** A place in the source that the IR was compiled from. */
export interface DebugPosition {
  readonly file: string;
  readonly directory: string;
  readonly line: number;
  readonly column: number;
}

/** Passes hand locations on, so a `!dbg` that rides on one reaches the printer. */
export interface DebugLocation extends Location {
  readonly debug?: DebugPosition;
}
