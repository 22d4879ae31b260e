/** How a carried value flows through one iteration. */

import { constantInteger, forParts } from "../../dialects/accessors.js";
import { largest, reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { latencyOf } from "../../targets/op-costs.js";
import type { CostClass, Cpu } from "../../targets/target.js";
import { inputsOf, isBranch, nextValueOf, type Step, sourcesOf } from "./body.js";

export interface Chain {
  readonly argument: Value;
  readonly next: Value;
  /** Every value computed from the argument, the argument included. */
  readonly reach: ReadonlySet<Value>;
  /** Those on the way to the next value, in program order. Empty if the next value does not depend on this one. */
  readonly links: readonly Value[];
  /** The steps off the chain that use the argument or a link. */
  readonly observers: readonly Step[];
  /** Whether another carried value that is read in the loop takes the argument or a link as its next value. */
  readonly feedsOtherCarried: boolean;
}

export function chainOf(loop: Operation, steps: readonly Step[], argument: Value): Chain {
  const reach = new Set([argument]);
  for (const result of steps.flatMap(({ op }) => op.results)) {
    if (sourcesOf(result).some((source) => reach.has(source))) reach.add(result);
  }

  const next = nextValueOf(loop, argument);
  const onChain = reachable(reach.has(next) ? [next] : [], (link) =>
    sourcesOf(link).filter((source) => reach.has(source)),
  );

  const observes = ({ op }: Step): boolean => {
    const offChain = op.results.filter((result) => !onChain.has(result));
    if (op.results.length > 0) return offChain.flatMap(sourcesOf).some((source) => onChain.has(source));
    const used = isBranch(op) ? op.operands : inputsOf({ op, guard: undefined });
    return used.some((value) => onChain.has(value));
  };
  const { iterArgs, yields } = forParts(loop);
  const links = [...reach].filter((value) => value !== argument && onChain.has(value));
  const feedsOtherCarried = iterArgs.some((other, at) => other !== argument && other.isUsed && onChain.has(yields[at]));
  return { argument, next, reach, links, observers: steps.filter(observes), feedsOtherCarried };
}

/** What the links take from off the chain. */
export function inputsOfChain({ links, reach }: Chain): Value[] {
  return [...new Set(links.flatMap(sourcesOf).filter((source) => !reach.has(source)))];
}

/** A division by a constant is a multiplication. */
function latencyClass({ op }: Value): CostClass | undefined {
  const costClass = op?.definition?.cost;
  return op && costClass === "integerDivision" && constantInteger(op.operands[1]) ? "multiply" : costClass;
}

/** The longest way from the argument to `next`, in cycles, through `values`, which are in program order. */
export function latencyBetween(argument: Value, next: Value, values: readonly Value[], cpu: Cpu): number {
  const ready = new Map([[argument, 0]]);
  for (const value of values) {
    const times = sourcesOf(value).flatMap((source) => ready.get(source) ?? []);
    if (times.length > 0) ready.set(value, largest(times) + latencyOf(latencyClass(value), cpu));
  }
  return ready.get(next) ?? 0;
}
