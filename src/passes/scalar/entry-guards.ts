/** Makes the place in front of a loop one that is reached only if the loop runs. */

import { analyzeRanges } from "../../analysis/dataflow/ranges.js";
import { definedBy, inversePredicates, swappedPredicates } from "../../analysis/patterns.js";
import { constantInteger, forParts, integerPredicate } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { emitRuns } from "../../edits/expand.js";
import type { Operation, Value } from "../../ir/operation.js";

/** Whether the condition having this truth is the test that the loop makes before its first iteration. */
export function isEntryTest(condition: Value, truth: boolean, loop: Operation): boolean {
  const { lower, upper, isUnsigned } = forParts(loop);
  const test = definedBy(condition, "arith.cmpi");
  if (!test?.operands.includes(lower) || !test.operands.includes(upper)) return false;
  const holding = truth ? integerPredicate(test) : inversePredicates[integerPredicate(test)];
  return (test.operands[0] === lower ? holding : swappedPredicates[holding]) === (isUnsigned ? "ult" : "slt");
}

/** Whether `outer` has the same upper bound as `loop`, and starts no earlier, or else `loop` starts at its counter. */
function runsWhenever(loop: Operation, outer: Operation): boolean {
  const [ours, theirs] = [loop, outer].map(forParts);
  if (ours.upper !== theirs.upper || ours.isUnsigned !== theirs.isUnsigned) return false;
  if (ours.lower === theirs.inductionVariable) return true;
  const start = constantInteger(ours.lower) ?? -1n;
  return ours.lower === theirs.lower || (start >= 0n && start <= (constantInteger(theirs.lower) ?? -1n));
}

export class EntryGuards {
  private ranges: ReturnType<typeof analyzeRanges> | undefined;

  constructor(private readonly fn: Operation) {}

  private isKnownToRun(loop: Operation): boolean {
    if (loop.name === "scf.while") return true;
    for (let inner = loop; inner.parentOp; inner = inner.parentOp) {
      const outer = inner.parentOp;
      if (outer.name === "scf.if" && isEntryTest(outer.operands[0], outer.body === inner.block, loop)) return true;
      if (outer.name === "scf.for" && runsWhenever(loop, outer)) return true;
    }
    this.ranges ??= analyzeRanges(this.fn);
    const { lower, upper, isUnsigned } = forParts(loop);
    const [from, to] = [this.ranges.of(lower), this.ranges.of(upper)];
    return from !== undefined && to !== undefined && from.high < to.low && (!isUnsigned || from.low >= 0n);
  }

  /** Puts an `scf.for` under its entry test, unless that is known to hold. */
  ensureRuns(loop: Operation): void {
    if (this.isKnownToRun(loop)) return;
    const { inits } = forParts(loop);
    const builder = CoreBuilder.before(loop);
    const uses = loop.results.flatMap((result) => [...result.uses]);
    const otherwise = inits.length > 0 ? () => inits : undefined;
    const guard = builder.ifThen(emitRuns(builder, loop), (inside) => inside.insert(loop).results, otherwise);
    for (const use of uses) use.set(guard.results[use.value.index]);
  }
}
