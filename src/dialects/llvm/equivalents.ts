/** The ops that stand for LLVM's instructions and intrinsics, whether these are read from LLVM IR or from MLIR. */

export function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}

/** From `a:b c:d`. A word without a colon maps to itself. Values get the prefix. */
export function pairs(prefix: string, text: string): [string, string][] {
  return Array.from(words(text), (pair) => {
    const [from, to = from] = pair.split(":");
    return [from, `${prefix}.${to}`];
  });
}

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

/** From `llvm.vector.reduce.*` to the case of `#vector.kind`. */
export const reductionKinds = new Map(
  pairs(
    "",
    `add mul and or xor smin:minsi smax:maxsi umin:minui umax:maxui fadd:add fmul:mul fmin:minnumf fmax:maxnumf
     fminimum:minimumf fmaximum:maximumf`,
  ).map(([name, kind]) => [name, kind.slice(1)]),
);
