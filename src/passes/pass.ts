import { innermostFirst } from "../analysis/loops.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions } from "../ir/symbols.js";
import type { Target } from "../targets/target.js";
import type { Remarks } from "./remarks.js";

export interface PassOptions {
  readonly target: Target;
  /** Force a width and an interleave count past the cost model, never past legality. Width 1 keeps loops scalar. */
  readonly vf?: number;
  readonly uf?: number;
  /** `overlap` uses only LLVM's range-overlap test. */
  readonly aliasChecks?: "difference" | "overlap";
  /** Keep the module after each pass, and each plan after each of its transforms. */
  readonly snapshots?: boolean;
  /**
   * What the caller will look at; the default is all. With `verdicts`, no plan is kept. With `code`, a loop that has no
   * hints is also given up at its first obstacle, and that is not traced to its cause. The code is the same for each.
   */
  readonly wanted?: "code" | "verdicts" | "plans";
  readonly verifyEach?: boolean;
  /** Whether a loop that turns out shorter than its narrowest vector runs as it was written, for another compiler to tune. */
  readonly keepsShortLoops?: boolean;
}

export interface PassContext {
  readonly options: PassOptions;
  readonly remarks: Remarks;
  /** Runs the clean-up passes, so that the next transform sees plain bounds and addresses. */
  cleanUp(fn: Operation): void;
}

/** A pass takes valid IR and leaves valid IR. Timing, verification and snapshots are the driver's job. */
export interface Pass {
  readonly name: string;
  /** One sentence, for help texts. */
  readonly doc: string;
  run(module: Operation, context: PassContext): void;
  /** Present if the pass treats each function alone. */
  runOnFunction?(fn: Operation, context: PassContext): void;
  /** Whether the passes before it must have spoken for every function, since a loop may have copies in several. */
  readonly readsAllRemarks?: boolean;
}

export function defineModulePass(name: string, doc: string, run: Pass["run"]): Pass {
  return { name, doc, run };
}

/** A pass that treats each function with a body alone. */
export function definePass(name: string, doc: string, run: (fn: Operation, context: PassContext) => void): Pass {
  const runOnAll: Pass["run"] = (module, context) => {
    for (const fn of definedFunctions(module)) run(fn, context);
  };
  return { name, doc, run: runOnAll, runOnFunction: run };
}

/** Offers each loop to `transform`, inner loops first, and cleans up the function if that says it changed one. */
export function defineLoopPass(
  name: string,
  doc: string,
  transform: (loop: Operation, context: PassContext) => boolean,
): Pass {
  return definePass(name, doc, (fn, context) => {
    if (innermostFirst(fn).filter((loop) => transform(loop, context)).length > 0) context.cleanUp(fn);
  });
}
