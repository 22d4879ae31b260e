/** The pragmas of C and C++ that bear on a loop. */
import { type Place, type Topic, unexplained } from "./topic.js";

/** By the words in front of it: a word, what it does, and the words that may stand in its parentheses. */
export const pragmas: Record<string, readonly [word: string, help: string, values?: string][] | undefined> = {
  "": [
    ["clang", "Begins clang's own pragmas: clang loop, and clang fp."],
    ["omp", "Begins OpenMP's pragmas, of which only simd and its kin are honoured."],
    ["unroll", "Unrolls the loop: by the count that follows, or else fully if its trip count is known."],
    ["nounroll", "Keeps the loop from being unrolled."],
    ["unroll_and_jam", "Unrolls an outer loop, and fuses the copies of the loop within it."],
    ["nounroll_and_jam", "Keeps the loop from being unrolled and jammed."],
  ],
  clang: [
    ["loop", "Gives hints for the loop that follows. %hints shows what became of each."],
    ["fp", "Says how floats may be computed, from the start of a block to its end."],
  ],
  "clang loop": [
    [
      "vectorize",
      "Asks for vectors, or forbids them. assume_safety promises that no iteration depends on another through memory.",
      "enable disable assume_safety",
    ],
    ["vectorize_width", "Sets the number of lanes, as in vectorize_width(8).", "fixed scalable"],
    ["vectorize_predicate", "Asks for a masked last iteration in place of a remainder loop.", "enable disable"],
    ["interleave", "Asks for several vectors in each iteration, or forbids them.", "enable disable assume_safety"],
    ["interleave_count", "Sets the number of vectors in each iteration, as in interleave_count(2).", ""],
    ["unroll", "Asks for unrolling, or forbids it.", "enable disable full"],
    ["unroll_count", "Unrolls the loop so many times, as in unroll_count(4).", ""],
    ["distribute", "Splits the loop, so that a part without a blocker can be vectorized.", "enable disable"],
    ["pipeline", "Forbids a software pipeline.", "disable"],
    ["pipeline_initiation_interval", "Asks for a software pipeline that starts an iteration every so many cycles.", ""],
  ],
  "clang fp": [
    ["reassociate", "Lets float sums and products be reordered, which changes their rounding.", "on off"],
    ["contract", "Lets a product be fused with a sum.", "on off fast"],
  ],
  omp: [["simd", "Promises that the iterations may run as the lanes of a vector, and asks for that."]],
  "omp simd": [
    ["simdlen", "Sets the number of lanes, as in simdlen(8).", ""],
    ["safelen", "Limits the promise to iterations that are less than so far apart, as in safelen(4).", ""],
    ["reduction", "Lets each lane keep a part of a result, as in reduction(+:sum).", ""],
    ["linear", "Says that a variable grows by a fixed step in each iteration, as in linear(j:2).", ""],
    ["private", "Gives each lane its own copy of a variable.", ""],
    ["lastprivate", "Gives each lane its own copy of a variable, and keeps that of the last iteration.", ""],
    ["collapse", "Takes so many nested loops as one, as in collapse(2).", ""],
    ["aligned", "Promises the alignment of a pointer, as in aligned(a:32).", ""],
  ],
};

/** Undefined outside a pragma's own words, as among the variables of a clause. */
export function pragmaTopic(place: Place): Topic | undefined {
  const { start, end } = place.word(/\w/);
  const before = place.before(start);
  if (/^\s*#\s*$/.test(before)) return { start, end, glossary: unexplained(["pragma", "include", "define"]) };
  const written = /^\s*#\s*pragma\s+(.*)$/.exec(before)?.[1];
  if (written === undefined) return undefined;
  const leading = written.split(/\s+/).filter(Boolean).slice(0, 2).join(" ");
  const entries = Object.hasOwn(pragmas, leading) ? (pragmas[leading] ?? []) : [];
  const title = (word: string): string => ["#pragma", leading, word].filter(Boolean).join(" ");
  const glossary = entries.map(([word, help]) => [word, `${title(word)}\n${help}`] as const);
  const open = /(\w+)\s*\([^)]*$/.exec(written)?.[1];
  if (open === undefined) return { start, end, glossary };
  const values = entries.find(([word]) => word === open)?.[2];
  const fallback = new Map(glossary).get(open);
  return values ? { start, end, glossary: unexplained(values.split(" ")), fallback } : undefined;
}
