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

export const formHelp: Record<FillerName | "load" | "rows", string> = {
  zeros: "zeros\nEvery element is 0, as it is when no content is named.",
  fill: "fill(value)\nEvery element is that value.",
  iota: "iota(start=0, step=1)\nA count.",
  random:
    "random(seed, low, high)\nUniform from low up to but without high: -1 to 1 for floats, 0 to 100 for integers. Without a seed, the binding's name gives one.",
  permutation: "permutation(seed)\nEach position once, shuffled.",
  load: 'load("x.npy"), or f32[N] load("x.bin")\nA NumPy array, or after a type, a file of raw little-endian elements.',
  rows: "rows(m)\nA table of pointers to each row of m.",
};
