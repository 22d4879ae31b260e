/** Replaces a nest with other code behind its one alias check, and tells the verdicts what is checked. */

import { describeArray, listed } from "../../analysis/naming.js";
import type { NestAnalysis } from "../../analysis/nest.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { arrayPairsOf, emitNestCheck } from "../../edits/nest-check.js";
import { version } from "../../edits/rebuild.js";
import { groupBy } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import { hasTransformHints } from "../hints/fates.js";
import type { Guard, PairSummary, Remarks } from "../remarks.js";
import { summarizeAccess } from "../vectorize/verdicts.js";

/** A further condition, and its wording. */
export interface Condition {
  readonly clause: string;
  emit(builder: CoreBuilder): Value;
}

/** Whether a transform of nests may take the loop up: its author has asked for nothing, and it is in no fallback. */
export function isOpenToNestTransforms(loop: Operation | undefined): loop is Operation {
  if (loop?.name !== "scf.for" || loop.isErased || hasTransformHints(loop) || loopVersion(loop)) return false;
  return !enclosing(loop, (outer) => loopVersion(outer) !== undefined);
}

function guardOf(analysis: NestAnalysis, further: readonly Condition[]): Guard {
  const arrays = arrayPairsOf(analysis).map((pair) => pair.map(([{ access }]) => describeArray(access.op)));
  const apart = Array.from(
    groupBy(arrays, ([stored]) => stored),
    ([stored, pairs]) => {
      const others = pairs.map(([, other]) => other);
      return `${stored} does not overlap ${listed(others, "or")}`;
    },
  );
  const checked = analysis.unproved.map((pair): PairSummary => {
    const inOrder = analysis.accesses.filter((access) => pair.some((footprint) => footprint.access === access));
    const [first, second] = inOrder.map(summarizeAccess);
    return { first, second, status: "checked", reason: "their ranges are checked once, in front of the whole nest" };
  });
  const kept = analysis.dependences
    .filter(({ first, second }) => first !== second)
    .map((pair): PairSummary => {
      const [first, second] = [pair.first, pair.second].map(summarizeAccess);
      return { first, second, status: "safe", reason: "wherever they meet, the new nest keeps their order" };
    });
  const pairs = [...checked, ...kept];
  const rows = analysis.rowPremises.length > 0 ? ["the rows that it stores to do not overlap"] : [];
  return { conditions: [...apart, ...rows, ...further.map(({ clause }) => clause)], aliasChecks: arrays.length, pairs };
}

/** The nest must have no results. Where a condition fails, it runs as it was. */
export function replaceNest(
  analysis: NestAnalysis,
  further: readonly Condition[],
  remarks: Remarks,
  build: (builder: CoreBuilder) => void,
): void {
  const { nest } = analysis;
  const before = CoreBuilder.before(nest);
  const conditions = [...emitNestCheck(before, analysis), ...further.map((condition) => condition.emit(before))];
  if (conditions.length > 0) remarks.recordGuard(nest, guardOf(analysis, further));
  version(nest, before.all(conditions), (builder) => {
    build(builder);
    return [];
  });
}
