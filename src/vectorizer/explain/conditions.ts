/** What must hold at run time for a vector loop to run, in words. Each clause stands for a check in `lower/checks.ts`. */

import type { LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { describeArray, describeElement, listed, sourceName } from "../../analysis/naming.js";
import { isSameObject } from "../../analysis/objects.js";
import type { Atom } from "../../analysis/polynomial.js";
import { addTo } from "../../ir/lists.js";
import type { Legality } from "../legality/index.js";
import { hasShortTripCount } from "../lower/checks.js";
import type { LoopPlan } from "../recipes/loop-plan.js";

const RELATIONS = {
  overlap: ["does not overlap", "or"],
  difference: ["is at a safe distance from", "and"],
} as const;

/** The stored one comes first. Within one array, only the elements tell the two apart. */
function endsOf({ first, second }: Dependence): [stored: string, other: string] {
  const [stored, other] = first.writes ? [first, second] : [second, first];
  if (!isSameObject(first.base, second.base)) return [describeArray(stored.op), describeArray(other.op)];
  const [a, b] = [describeElement(stored.op), describeElement(other.op)];
  return a === b ? [`what is stored to ${a}`, "its other accesses"] : [a, b];
}

function aliasConditions({ dependences, readable }: Legality): string[] {
  const checked = dependences.filter(({ status }) => status === "checked");
  const strides = checked.filter(({ check }) => check === "stride");
  const apart = Object.entries(RELATIONS).flatMap(([kind, [relation, junction]]) => {
    const others = new Map<string, string[]>();
    for (const [stored, other] of checked.filter(({ check }) => check === kind).map(endsOf)) {
      if (!others.get(other)?.includes(stored)) addTo(others, stored, other);
    }
    // A search may leave long before its bound, but the check cannot know that.
    const extent = readable && kind === "overlap" ? ", as far as the loop's bound would take them" : "";
    return Array.from(others, ([stored, names]) => `${stored} ${relation} ${listed(names, junction)}${extent}`);
  });
  const strided = strides.map(({ first }) => describeArray(first.op));
  return strided.length > 0 ? [`the stride in ${listed(strided)} is not 0`, ...apart] : apart;
}

function unitCondition(stride: Atom): string {
  const name = stride.kind === "value" ? sourceName(stride.value) : undefined;
  return `${name ? `the stride ${name}` : "the stride"} is 1`;
}

export function checkedConditions(legality: Legality): string[] {
  const mayWrap = ({ linear, assumptions }: LoopAccess): boolean => linear !== undefined && assumptions.length > 0;
  const wrapping = [...legality.accessOf.values()].filter(mayWrap).map(({ op }) => describeElement(op));
  return [
    ...legality.unitStrides.map(unitCondition),
    ...(wrapping.length > 0 ? [`the index of ${listed(wrapping, "or")} does not wrap`] : []),
    ...aliasConditions(legality),
  ];
}

/** The checks, and where the vector loop hands over to scalar code on the way. */
export function conditionsOf({ legality, hasNarrowStamps }: LoopPlan): string[] {
  const { loop, readable, exits } = legality;
  const searched = [...(readable?.keys() ?? [])].map(({ op }) => describeArray(op));
  return [
    ...checkedConditions(legality),
    ...(hasNarrowStamps && !hasShortTripCount(loop) ? ["there are under 2^32 iterations"] : []),
    ...(searched.length > 0 ? [`that much of ${listed(searched)} is known to be readable`] : []),
    ...(exits.some(({ leavesWhen }) => leavesWhen === "NaN") ? ["no NaN has come up"] : []),
  ];
}
