import { aliasCheckKinds, backendNames, formats, targetNames, tuningDocs } from "../../src/api/choices.js";

/** The options that cell commands take. */
interface OptionEntry {
  /** What stands for the value in a usage line, or the values that there are. */
  readonly value: string | readonly string[];
  readonly doc: string;
}

export const options = {
  vf: { value: "N", doc: tuningDocs.vf },
  uf: { value: "N", doc: tuningDocs.uf },
  target: { value: targetNames, doc: tuningDocs.target },
  targets: { value: "A,B,C", doc: "set the plans for these targets side by side" },
  cpu: { value: "NAME", doc: tuningDocs.cpu },
  vscale: { value: "N", doc: tuningDocs.vscale },
  "alias-checks": { value: aliasCheckKinds, doc: tuningDocs.aliasChecks },
  backend: { value: backendNames, doc: "where the code runs" },
  passes: { value: "A,B,C", doc: "the pipeline, for this command alone" },
  after: { value: "PASS", doc: "stop after this pass (PASS:2 for its second run), after none, or after all" },
  as: { value: [...formats, "c", "vplan", "verdicts"], doc: "the language to show; verdicts is for %diff" },
  analysis: { value: "NAME", doc: "show the facts of a dataflow analysis on the graph" },
  broadcast: { value: ["lanebook", "llvm"], doc: "whose rule decides whether a broadcast is uniform" },
  iteration: { value: "N", doc: "show the vector that holds this iteration; in a nest, OUTER,INNER" },
  over: { value: "NAME=A,B,C", doc: "the binding to vary, and its values" },
  with: { value: "A,B", doc: "other compilers: any clang or gcc, by its name or path" },
  baseline: { value: "NAME", doc: "the variant that speedups are over; the default is the first" },
  function: { value: "NAME", doc: "only the loops of this function, of those that are called" },
  line: { value: "[FILE:]N", doc: "only the loop on this line" },
} as const satisfies Record<string, OptionEntry>;

export type OptionName = keyof typeof options;

export function optionUsage(name: OptionName): string {
  const { value }: OptionEntry = options[name];
  return `--${name} ${typeof value === "string" ? value : value.join("|")}`;
}
