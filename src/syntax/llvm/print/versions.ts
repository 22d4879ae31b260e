/**
 * What each LLVM from 15 on can take. LLVM reads the IR of its predecessors, so only the arrival of a thing matters.
 * A flag or attribute only promises something, so a reader that lacks it gets an older spelling or does without.
 */

/** The version that is printed for, unless another is asked for. */
export const CURRENT_LLVM = 22;

/** The first version that has each form. */
export const firstWith = {
  splatConstants: 18,
  gepWrapFlags: 19,
  /** Before, masked accesses have their alignment as an operand. */
  maskedAlignmentAttributes: 22,
  sizelessLifetimes: 22,
  /** `!"expected"` and `!"unknown"` in `!prof`. */
  profileOrigins: 22,
} as const;

function byWord(rows: Record<number, string>): Map<string, number> {
  const rowOf = (version: string, list: string) => list.split(/,\s*/).map((word) => [word, Number(version)] as const);
  return new Map(Object.entries(rows).flatMap(([version, list]) => rowOf(version, list)));
}

/** By opcode and flag, or by opcode alone for all of its flags. */
const flagArrivals = byWord({
  18: "or, zext",
  19: "trunc, uitofp, getelementptr nusw, getelementptr nuw, getelementptr inrange",
  20: "icmp, fptrunc, fpext",
});

const attributeArrivals = byWord({
  16: "memory, skipprofile",
  17: "nofpclass",
  18: "writable, dead_on_unwind, optdebug, coro_only_destroy_when_complete",
  19: `range, initializes, hybrid_patchable, sanitize_numerical_stability, "frame-pointer"="reserved"`,
  20: "noext, nodivergencesource, coro_elide_safe, sanitize_realtime, sanitize_realtime_blocking, sanitize_type",
  21: "captures, dead_on_return",
  22: `nocreateundeforpoison, sanitize_alloc_token, "frame-pointer"="non-leaf-no-reserve"`,
});

/** The places that `memory(...)` can name. */
const placeArrivals = byWord({ 21: "errnomem", 22: "target_mem0, target_mem1" });

/** When x86 could compile them, which for `minimum` and `maximum` is later than when they could be written. */
const intrinsicArrivals = byWord({
  17: "minimum, maximum, ldexp, frexp",
  18: "exp10, vector.reduce.fminimum, vector.reduce.fmaximum",
  19: "tan, asin, acos, atan, sinh, cosh, tanh",
  20: "atan2, minimumnum, maximumnum",
});

const olderSpellings = new Map([
  ["captures(none)", "nocapture"],
  ["memory(none)", "readnone"],
  ["memory(read)", "readonly"],
  ["memory(write)", "writeonly"],
  ["memory(argmem:read)", "argmemonly readonly"],
  ["memory(argmem:write)", "argmemonly writeonly"],
  ["memory(argmem:readwrite)", "argmemonly"],
]);

const headOf = (text: string): string => text.split("(")[0];

/** Those of an instruction's flags that the version reads. */
export function flagsFor(version: number, opcode: string, flags: readonly string[]): string[] {
  const arrival = (flag: string): number =>
    flagArrivals.get(`${opcode} ${headOf(flag)}`) ?? flagArrivals.get(opcode) ?? 0;
  return flags.filter((flag) => version >= arrival(flag));
}

/** The attributes of a parameter, function or call, as the version reads them. */
export function attributesFor(version: number, attributes: readonly string[]): string[] {
  return attributes.flatMap((attribute) => {
    const name = headOf(attribute);
    const places = name === "memory" ? attribute.split(/\W+/).map((word) => placeArrivals.get(word) ?? 0) : [];
    if (version >= Math.max(attributeArrivals.get(name) ?? 0, ...places)) return attribute;
    return olderSpellings.get(attribute.replaceAll(" ", "")) ?? [];
  });
}

/** The first version that compiles an intrinsic, given by its name without `llvm.` and its types. */
export function firstWithIntrinsic(name: string): number {
  return intrinsicArrivals.get(name) ?? 0;
}
