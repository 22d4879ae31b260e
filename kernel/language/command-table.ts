/** The commands of a cell. Parsing, `%help`, completion and inspection all read this table. */

import { backendNames } from "../../src/api/choices.js";
import type { OptionName } from "./option-table.js";

export interface CommandEntry {
  readonly name: string;
  readonly operands: string;
  readonly summary: string;
  readonly options: readonly OptionName[];
  /** Whatever looks like an option is a flag for a compiler. */
  readonly takesFlags?: boolean;
  /** More lines for `%help NAME`. */
  readonly details?: readonly string[];
  /** What completion offers among the operands. */
  readonly words?: readonly string[];
}

export const tuning: readonly OptionName[] = [
  "vf",
  "uf",
  "target",
  "cpu",
  "vscale",
  "alias-checks",
  "backend",
  "passes",
];

const ABOUT_VARIANTS = [
  "Variants are calls, each under any sets of options and compiler flags, and each may have a name:",
  "@f(a) @g(a), or @f(a) {} wide={--vf 16} {-ffast-math} {--with gcc -O2}",
];

export const commands: readonly CommandEntry[] = [
  {
    name: "run",
    operands: "@f(args)",
    summary: "Calls a function: its results, the arrays it changed, and the iterations of each loop version.",
    options: tuning,
    details: ["On interp, bounds, undefined behavior and ivdep promises are checked too."],
  },
  {
    name: "ir",
    operands: "[@f]",
    summary: "Shows the code after the pipeline.",
    options: ["after", "as", ...tuning],
  },
  {
    name: "passes",
    operands: "[@f]",
    summary: "Shows the IR after each pass that changed it, with diffs and times.",
    options: tuning,
  },
  {
    name: "cfg",
    operands: "[@f | @f(args)]",
    summary: "Draws the control-flow graph, as read unless --after is given.",
    details: ["With arguments, the interpreter counts how often each block runs."],
    options: ["after", ...tuning],
  },
  {
    name: "regions",
    operands: "[@f]",
    summary: "Draws the regions and the values that flow between them, as read unless --after is given.",
    options: ["after", "analysis", ...tuning],
  },
  {
    name: "vplan",
    operands: "[@f]",
    summary: "Draws the plan of each loop, recipe by recipe.",
    options: ["after", "broadcast", "targets", ...tuning],
    details: ["Here --after names a transform of the plan.", "Without a function, it draws the latest %%vplan dump."],
  },
  {
    name: "why",
    operands: "[@f]",
    summary: "Gives each loop's verdict, every blocker on its source line, and the change that would lift it.",
    options: ["function", "line", ...tuning],
  },
  {
    name: "deps",
    operands: "[@f]",
    summary:
      "Lists each pair of accesses: proved safe, promised, checked at run time, or blocking. Draws the iterations of nests.",
    options: tuning,
  },
  {
    name: "hints",
    operands: "[@f]",
    summary: "Draws each loop's followup tree, with the fate of every hint.",
    options: tuning,
  },
  {
    name: "gep",
    operands: "[@f]",
    summary: "Draws the path of each structured GEP through its type, as read unless --after is given.",
    options: ["after", ...tuning],
  },
  {
    name: "lanes",
    operands: "@f(args)",
    summary: "Shows one vector iteration lane by lane: values, masks and uniformity.",
    options: ["iteration", ...tuning.filter((name) => name !== "uf")],
  },
  {
    name: "bench",
    operands: "@f(args) [VARIANTS]",
    summary: "Times scalar against vectorized code on each backend and beside clang, or several variants in one chart.",
    options: ["with", "baseline", ...tuning],
    details: ["--backend or %backend keeps it to one backend.", ...ABOUT_VARIANTS],
  },
  {
    name: "sweep",
    operands: "@f(args) [VARIANTS]",
    summary: "Charts measured speedup against the cost model's, over widths or over a binding.",
    options: ["over", "with", "baseline", ...tuning],
    details: ["%sweep @f(a) --vf 2,4,8 --uf 1,2,4", "%sweep @f(a) --over N=64,4096,1e6", ...ABOUT_VARIANTS],
  },
  {
    name: "profile",
    operands: "@f(args) | PATH",
    summary: "Ranks the loops by their share of the time, with trip counts, the versions that ran and the verdicts.",
    options: tuning.filter((name) => name !== "backend"),
    details: ["PATH is what a program has written that lanebook cc built with LANEBOOK_CC_PROFILE=1."],
  },
  {
    name: "compare",
    operands: "@f[(args)] [VARIANTS]",
    summary: "Sets each loop's verdict beside those of clang and gcc, and with arguments times them all.",
    options: ["with", "baseline", ...tuning.filter((name) => name !== "backend")],
    details: ["%compare @f(a) --with clang,clang-19,gcc-14", ...ABOUT_VARIANTS],
  },
  {
    name: "asm",
    operands: "[@f | @f(args)]",
    summary: "Shows assembly beside its source, with each loop's version, and llvm-mca's cycles and ports.",
    options: ["with", ...tuning.filter((name) => name !== "backend")],
    details: [
      "With arguments, it counts the trips of each loop and measures the call. --with shows another compiler's.",
    ],
  },
  {
    name: "diff",
    operands: "@f @g | @f {OPTIONS} {OPTIONS}",
    summary: "Sets two functions, or one under two sets of options, side by side, with what differs marked.",
    options: ["as", "after", ...tuning],
    details: ["--as chooses IR, assembly, plans or verdicts.", "%diff @f {} {--with gcc} --as asm"],
  },
  {
    name: "roofline",
    operands: "@f(args) [VARIANTS]",
    summary: "Charts each call's operations and bytes against this machine's measured peak and bandwidths.",
    options: tuning,
    details: ABOUT_VARIANTS.slice(0, 1).concat("@f(a) @g(a), or @f(a) {--vf 1} {} {-ffast-math}"),
  },
  {
    name: "opt",
    operands: "PIPELINE [@f] [as @g]",
    summary: "Runs LLVM's opt on a function, shows each pass, and defines the result as @f.opt.",
    options: [],
    takesFlags: true,
    details: ["%opt default<O2> @f", "%passes and %check on the result go through the passes of opt first."],
    words: ["default<O1>", "default<O2>", "default<O3>", "mem2reg", "instcombine", "loop-vectorize", "as"],
  },
  {
    name: "mlir-opt",
    operands: "PIPELINE [@f] [as @g]",
    summary: "Runs mlir-opt on a function of MLIR, shows each pass, and defines the result as @f.opt.",
    options: [],
    takesFlags: true,
    details: ["%mlir-opt canonicalize,func.func(affine-loop-tile) @f", "%mlir-opt --canonicalize --cse @f as @g"],
    words: ["canonicalize", "cse", "func.func", "as"],
  },
  {
    name: "check",
    operands: "@f[(args)] [@g]",
    summary: "Runs a function before and after every pass, and names the first that changes a result.",
    options: tuning,
    details: [
      "Without arguments, it makes inputs from the signature: edge trip counts, overlaps, NaN, -0 and extremes.",
      "It reports undefined behavior and broken ivdep promises too.",
      "%check @f @g asks instead whether @g does what @f does.",
    ],
  },
  {
    name: "expect",
    operands: "CLAIM",
    summary: "Fails the cell, and so a report, when the claim is false.",
    options: ["after", "as", "with", ...tuning],
    details: [
      "@f vectorized | not vectorized | blocked by CODE | remark CODE",
      "@f vf == 4 | uf >= 2 | checks == 1",
      "@f hint NAME applied | refused | superseded",
      "@f loop 2 ... | @f line 14 ...: any of the above, about one loop",
      '@f contains "text" | lacks "text"',
      "@f same as @g | differs from @g: what %diff shows, with the same options",
      "With --with gcc, the claims vectorized, not vectorized, contains and lacks are about that compiler's code.",
      "@f(args) == 42 | == 0.5 within 1e-6 | == @g(args) | leaves a[:3] == [1, 2, 3]",
      "@f(args) vector iterations > 0, and likewise epilogue, remainder, fallback and scalar",
      "@f(args) speedup >= 2 | speedup over gcc >= 1 | speedup over @g(args) >= 1.5",
      "@f(args) line 14 share >= 0.5 | line 14 trips == 64: what %profile shows",
      "@f(args) roofline >= 0.5 | operations == 2 * N | bytes <= 12 * N: what %roofline shows",
      "A set of options may follow either function, as in @f(a) {-ffast-math} speedup over @f(a) >= 2.",
      'error "text": the code or command just before fails, with this in its message',
      "With LANEBOOK_SPEED=report in the environment, a claim about times is shown but not enforced.",
    ],
    words: [
      ...["vectorized", "not", "blocked by", "remark", "vf", "uf", "checks", "hint", "loop", "line", "contains"],
      ...[
        "lacks",
        "within",
        "leaves",
        "iterations",
        "speedup",
        "over",
        "error",
        "same as",
        "differs from",
        "share",
        "trips",
      ],
      ...["roofline", "operations", "bytes"],
    ],
  },
  {
    name: "pipeline",
    operands: "[a,b,c | default | none]",
    summary: "Sets the passes for later cells, or lists them.",
    options: [],
    words: ["default", "none"],
  },
  {
    name: "backend",
    operands: "[NAME]",
    summary: "Sets where later cells run, and so whose cost model they use.",
    options: [],
    words: [...backendNames, "default"],
  },
  {
    name: "load",
    operands: "PATH [FLAGS]",
    summary: "Defines what is in a file of MLIR, LLVM IR, C, C++ or Rust, or draws a .txt VPlan dump.",
    options: [],
    takesFlags: true,
    details: ["The flags are its compiler's: %load src/blur.c -Iinclude -DRADIUS=2 -ffast-math"],
  },
  {
    name: "project",
    operands: "DIR | none",
    summary: "Makes later %loads take their flags from DIR/compile_commands.json.",
    options: [],
    words: ["none"],
  },
  {
    name: "help",
    operands: "[NAME]",
    summary: "Lists the commands, or explains one.",
    options: [],
  },
];

export function findCommand(name: string): CommandEntry | undefined {
  return commands.find((command) => command.name === name);
}
