/** Forms of an innermost loop that may vectorize better than the loop as written. One that does takes its place. */

import { isCarriedFlow } from "../../analysis/dependences.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { forwardStoresIn } from "../../edits/carry.js";
import { scalarLoopCost } from "../../vectorizer/cost/index.js";
import { costToBeat } from "../../vectorizer/cost/margins.js";
import { requestOf } from "../hints/vectorize.js";
import type { PassContext } from "../pass.js";
import { type Attempt, attempt, succeeded } from "./attempts.js";
import { withSplitAccesses } from "./chosen-pointers.js";
import { isBlockedByChains, paysWithSerialChains } from "./estimates.js";

/** The cycles for each iteration that a vector loop must beat to be taken instead. */
function costOfKeeping(tried: Attempt, { options }: PassContext): number {
  if (succeeded(tried)) return tried.decision.cost;
  const { loop, legality } = tried;
  return legality && !requestOf(loop, options).isForced
    ? costToBeat("vectorize", scalarLoopCost(legality, options.target))
    : Infinity;
}

/** Puts a loop that branches between accesses in place of one that chooses between pointers, if that is cheaper. */
export function trySplitAccesses(tried: Attempt, context: PassContext): Attempt {
  const copy = withSplitAccesses(tried.loop);
  if (!copy) return tried;
  const split = attempt(copy, context.options);
  if (succeeded(split) && split.decision.cost < costOfKeeping(tried, context)) {
    tried.loop.replaceWith(copy.results);
    return split;
  }
  copy.erase();
  return tried;
}

/** Lets chains that fit no pattern, and accesses that may collide, run lane by lane. No hint or width forces that: it must pay. */
function trySerialChains(tried: Attempt, { options }: PassContext): Attempt {
  if (!tried.legality || !isBlockedByChains(tried.legality)) return tried;
  const serial = attempt(tried.loop, options, { allowsSerial: true });
  return succeeded(serial) && paysWithSerialChains(serial.decision) ? serial : tried;
}

/**
 * Puts a loop that hands a value to its next iteration in a register in place of one that does so through memory.
 * `--vf` asks about the dependences as they were written, as it does of `distribute`.
 */
function tryForwardedStores(tried: Attempt, context: PassContext): Attempt {
  const { loop, legality } = tried;
  const ripples = legality?.dependences.some((pair) => pair.status === "blocking" && isCarriedFlow(pair));
  if (!ripples || context.options.vf !== undefined) return tried;
  const copy = CoreBuilder.before(loop).clone(loop);
  const carried = forwardStoresIn(copy);
  const forwarded = carried.length > 0 ? trySerialChains(attempt(copy, context.options), context) : tried;
  if (!succeeded(forwarded)) {
    copy.erase();
    return tried;
  }
  context.remarks.applied(loop, "forward-stores", "what one iteration stores for the next is kept in a register");
  loop.replaceWith(copy.results.slice(0, loop.results.length));
  return forwarded;
}

/** For a loop in which one iteration waits for another. */
export function trySerialForms(tried: Attempt, context: PassContext): Attempt {
  return trySerialChains(tryForwardedStores(tried, context), context);
}
