/**
 * Recognizes carried values that keep one iteration's value: any-of, find-last, minimum and maximum by compare and
 * select, argmin and argmax.
 *
 * Each lane runs the loop as written, and notes in a stamp the iteration at which it last chose. After the loop, the
 * stamps break ties as the scalar order would, which is what keeps -0 apart from +0.
 */
import type { FloatPredicate, IntegerPredicate } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { choiceOf } from "./body.js";
import type { Chain } from "./chains.js";

export interface SelectionKey {
  readonly chain: Chain;
  readonly comparison: Operation;
  /** The predicate under which one key is strictly better than another. */
  readonly better: IntegerPredicate | FloatPredicate;
  /** Whether an equal key replaces the one that is held. */
  readonly lastWins: boolean;
  /** Whether equal keys can differ in their bits. */
  readonly hasSignedZeros: boolean;
  /** The candidate, if the loop takes it when it is NaN. From a NaN on, the order matters and scalar code must run. */
  readonly mayBeTakenAsNaN?: Value;
}

export interface Selection {
  /** Absent when the last iteration that chose wins. */
  readonly key?: SelectionKey;
  readonly payloads: readonly Chain[];
}

/** The values that the chain may take in place of its own. */
export function candidatesOf({ links, reach }: Chain): Value[] {
  const arms = links.flatMap((link) => choiceOf(link)?.arms ?? []);
  return [...new Set(arms.filter((arm) => !reach.has(arm)))];
}

export function findLastOf(chain: Chain): Selection | undefined {
  const onlyChooses = chain.links.every((link) => {
    const choice = choiceOf(link);
    return choice !== undefined && !chain.reach.has(choice.selector);
  });
  return onlyChooses && chain.observers.length === 0 && !chain.feedsOtherCarried ? { payloads: [chain] } : undefined;
}

/** The truth value of `condition` under which the chain takes a new value, if it is one choice on that condition. */
export function takenWhen({ argument, next }: Chain, condition: Value): { truth: boolean; taken: Value } | undefined {
  const choice = choiceOf(next);
  if (choice?.selector !== condition || !choice.arms.includes(argument)) return undefined;
  const truth = choice.arms[1] === argument;
  return { truth, taken: choice.arms[truth ? 0 : 1] };
}

/** For `if (c) held = x`, where the loop also reads `held`: the condition, its truth for a new value, and that value. */
export function heldChoice(chain: Chain): { condition: Value; truth: boolean; taken: Value } | undefined {
  const condition = chain.links.length === 1 ? choiceOf(chain.next)?.selector : undefined;
  const choice = condition?.type === i1 && !chain.reach.has(condition) ? takenWhen(chain, condition) : undefined;
  return condition && choice && !chain.reach.has(choice.taken) ? { condition, ...choice } : undefined;
}
