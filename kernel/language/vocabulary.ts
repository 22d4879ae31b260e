/** The words of an array recipe such as `f32[N] random(seed=1)`. */

export const elementNames = "f16 bf16 f32 f64 i1 i8 i16 i32 i64 u8 u16 u32 u64 index".split(" ");

/** In the order in which unnamed arguments are taken. */
export const fillerParameters = {
  zeros: [],
  fill: ["value"],
  iota: ["start", "step"],
  random: ["seed", "low", "high"],
  permutation: ["seed"],
} as const;

export type FillerName = keyof typeof fillerParameters;

export const fillerNames = Object.keys(fillerParameters) as FillerName[];
