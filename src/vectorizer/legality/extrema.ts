/**
 * Recognizes a minimum or a maximum that is kept by compare and select, and the values that change with it.
 *
 *   if (valid[i] && a[i] > best) { best = a[i]; at = i; }
 *
 * `best` is the key, `a[i]` the candidate, `a[i] > best` the comparison, `valid[i]` a guard, and `at` a payload. Key and
 * payload each have a conditional update: a new value if all its conditions hold, and otherwise the old one.
 *
 * Each lane will keep the best of its own iterations, and the lanes are compared after the loop. A lane thus holds a
 * worse key than the scalar loop would, and wins the comparison more often. That is harmless if
 * - the key takes the candidate exactly when that is better,
 * - key and payloads have the same guards, and no new value or guard depends on any of them, and
 * - nothing else in the loop reads the key or the outcome of the comparison.
 */

import { definedBy } from "../../analysis/patterns.js";
import {
  constantLane,
  constantOf,
  type FloatPredicate,
  floatPredicate,
  forParts,
  hasFastMathFlag,
  type IntegerPredicate,
  integerPredicate,
} from "../../dialects/accessors.js";
import { required } from "../../ir/diagnostics.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { choiceOf, isBranch } from "./body.js";
import type { Chain } from "./chains.js";
import { keeping } from "./operators.js";
import type { Fold } from "./reductions.js";
import { findLastOf, type Selection, takenWhen } from "./selections.js";

type Predicate = IntegerPredicate | FloatPredicate;

// biome-ignore format: a table
const MIRRORED: Record<string, string | undefined> = { lt: "gt", le: "ge", gt: "lt", ge: "le" };
const NEGATED: Record<string, string | undefined> = { lt: "ge", le: "gt", gt: "le", ge: "lt" };
const EXTREMA: ByOp<Predicate> = {
  "arith.minsi": "slt",
  "arith.maxsi": "sgt",
  "arith.minui": "ult",
  "arith.maxui": "ugt",
};

/** The comparison as `candidate PREDICATE held`, for the case in which the candidate is taken. */
function replacingPredicate(comparison: Operation, held: Value, truth: boolean): Predicate | undefined {
  const isFloat = comparison.name === "arith.cmpf";
  const predicate = isFloat ? floatPredicate(comparison) : integerPredicate(comparison);
  const written = predicate.slice(1);
  const facing = comparison.operands[1] === held ? written : MIRRORED[written];
  const relation = truth ? facing : NEGATED[facing ?? ""];
  if (!relation || !MIRRORED[relation]) return undefined;
  return ((isFloat ? "o" : predicate[0]) + relation) as Predicate;
}

function takesNaN(comparison: Operation, truth: boolean | undefined): boolean {
  if (comparison.name !== "arith.cmpf" || hasFastMathFlag(comparison, "nnan")) return false;
  return floatPredicate(comparison).startsWith("u") === truth;
}

/** A lane chooses more often than the scalar loop does, so nothing that can fault may depend on the choice. */
function guardsOnlySpeculatable(condition: Value): boolean {
  const isHarmless = (op: Operation): boolean => op.has("speculatable") || op.has("constant") || op.has("terminator");
  return condition.users().every((user) => !isBranch(user) || user.nested().every(isHarmless));
}

interface Condition {
  readonly value: Value;
  /** The outcome under which the new value is taken. */
  readonly truth: boolean;
  /** How many choices lie around it. Those of one depth are joined by `and` or `or`. */
  readonly depth: number;
}

interface ConditionalUpdate {
  /** The outermost come first. */
  readonly conditions: readonly Condition[];
  /** The choices, and the values that join their conditions. */
  readonly path: readonly Value[];
  readonly taken: Value;
}

function updateOf({ argument, next, reach }: Chain): ConditionalUpdate {
  const conditions: Condition[] = [];
  const path: Value[] = [];
  let taken = next;
  for (let depth = 0; reach.has(taken); depth++) {
    const choice = choiceOf(taken);
    if (choice?.selector.type !== i1 || !choice.arms.includes(argument)) break;
    const truth = choice.arms[1] === argument;
    const pending = new Set([choice.selector]);
    for (const value of pending) {
      const junction = definedBy(value, truth ? "arith.andi" : "arith.ori");
      for (const operand of junction?.operands ?? []) pending.add(operand);
      if (junction) path.push(value);
      else conditions.push({ value, truth, depth });
    }
    path.push(taken);
    taken = choice.arms[truth ? 0 : 1];
  }
  return { conditions, path, taken };
}

function conditionsKey(conditions: readonly Condition[]): string {
  const keys = conditions.map(({ value, truth }) => `${value.id} ${truth}`);
  return keys.sort().join();
}

/** A lane reaches the tests behind the comparison more often than the scalar loop does, so they must not be poison. */
function hasSafeInnerGuards({ conditions }: ConditionalUpdate, condition: Value, candidate: Value): boolean {
  const comparedAt = conditions.find(({ value }) => value === condition)?.depth ?? Infinity;
  const isSafe = (operand: Value): boolean => operand === candidate || constantOf(operand) !== undefined;
  const isPlainTest = (value: Value): boolean => {
    const test = definedBy(value, "arith.cmpi", "arith.cmpf");
    const hasPromises =
      test?.cases("fastmath").some((flag) => flag !== "none") || test?.attributes.has("lanebook.samesign");
    return test?.operands.every(isSafe) === true && !hasPromises;
  };
  return conditions.every(({ value, depth }) => depth <= comparedAt || isPlainTest(value));
}

interface Extremum {
  readonly chain: Chain;
  readonly comparison: Operation;
  readonly candidate: Value;
  /** The outcome of the comparison under which new values are taken. */
  readonly truth: boolean;
  readonly keyUpdate: ConditionalUpdate;
  readonly payloads: ReadonlyMap<Chain, ConditionalUpdate>;
}

const comparisonsIn = ({ conditions }: ConditionalUpdate, { result }: Operation): readonly Condition[] =>
  conditions.filter(({ value }) => value === result);
const guardsOf = ({ conditions }: ConditionalUpdate, { result }: Operation): readonly Condition[] =>
  conditions.filter(({ value }) => value !== result);

function matchExtremum(chain: Chain, others: readonly Chain[]): Extremum | undefined {
  const { argument, reach } = chain;
  const comparison = argument.users().find((user) => user.is("arith.cmpi", "arith.cmpf"));
  const candidate = comparison?.operands.find((operand) => operand !== argument);
  if (!comparison || !candidate || reach.has(candidate) || chain.feedsOtherCarried) return undefined;
  const keyUpdate = updateOf(chain);
  const updates = others.map((other) => [other, updateOf(other)] as const);
  const payloads = new Map(updates.filter(([, update]) => comparisonsIn(update, comparison).length > 0));
  const conditions = [keyUpdate, ...payloads.values()].flatMap((update) => comparisonsIn(update, comparison));
  const [truth, ...opposite] = new Set(conditions.map((test) => test.truth));
  if (truth === undefined || opposite.length > 0) return undefined;
  return { chain, comparison, candidate, truth, keyUpdate, payloads };
}

/** Whether the chain takes the candidate when it wins: by a choice, or by the integer minimum or maximum. */
function takesWinner({ chain, comparison, candidate, keyUpdate }: Extremum, better: Predicate): boolean {
  if (comparisonsIn(keyUpdate, comparison).length > 0) return keyUpdate.taken === candidate;
  const { op } = keyUpdate.taken;
  return (
    !!op && EXTREMA[op.name] === better && [candidate, chain.argument].every((value) => op.operands.includes(value))
  );
}

/** Whether all the chains change in the same iterations, to values that depend on none of them. */
function changeTogether({ chain, comparison, candidate, keyUpdate, payloads }: Extremum): boolean {
  const guards = guardsOf(keyUpdate, comparison);
  const isGuardedAlike = (update: ConditionalUpdate): boolean =>
    conditionsKey(guardsOf(update, comparison)) === conditionsKey(guards) &&
    hasSafeInnerGuards(update, comparison.result, candidate);
  const takenByPayloads = Array.from(payloads.values(), ({ taken }) => taken);
  const inputs = [candidate, ...guards.map(({ value }) => value), ...takenByPayloads];
  const payloadChains = [...payloads.keys()];
  return (
    [keyUpdate, ...payloads.values()].every(isGuardedAlike) &&
    payloadChains.every(findLastOf) &&
    [chain, ...payloadChains].every(({ reach }) => !inputs.some((input) => reach.has(input)))
  );
}

/** Whether nothing else depends on the chain, whose lanes hold other values than the scalar loop does. */
function isClosed({ chain, comparison, keyUpdate, payloads }: Extremum): boolean {
  const paths = [keyUpdate, ...payloads.values()].flatMap(({ path }) => path);
  const minOrMax = chain.reach.has(keyUpdate.taken) ? [keyUpdate.taken] : [];
  const expected = new Set([chain.argument, comparison.result, ...minOrMax, ...paths]);
  const expectedOps = new Set(Array.from(expected, (value) => value.op));
  const outcomes = [...chain.reach].filter((value) => value.type === i1);
  const readers = [...chain.observers.map(({ op }) => op), ...outcomes.flatMap((value) => value.users())];
  const isAllExpected = [...chain.reach].every((value) => expected.has(value));
  return isAllExpected && readers.every((op) => expectedOps.has(op)) && outcomes.every(guardsOnlySpeculatable);
}

/** A chain that takes NaNs also gives one up at once, but only in the lanes that get past its guards. */
function mayKeepFirstNaN({ chain: { argument }, comparison, truth, keyUpdate }: Extremum): boolean {
  const first = constantLane(forParts(required(argument.block.parentOp, "loop")).inits[argument.index - 1]);
  const startsAsNumber = first !== undefined && !Number.isNaN(first.value);
  return takesNaN(comparison, truth) && guardsOf(keyUpdate, comparison).length > 0 && !startsAsNumber;
}

/** `others` are the loop's other chains, among which the payloads are found. Further tests may guard the choice. */
export function extremumOf(chain: Chain, others: readonly Chain[]): Selection | undefined {
  const extremum = matchExtremum(chain, others);
  const predicate = extremum && replacingPredicate(extremum.comparison, chain.argument, extremum.truth);
  if (!predicate) return undefined;
  const better = `${predicate.slice(0, 2)}t` as Predicate;
  if (!takesWinner(extremum, better) || !changeTogether(extremum) || !isClosed(extremum) || mayKeepFirstNaN(extremum))
    return undefined;

  const { comparison, candidate, truth, payloads } = extremum;
  const lastWins = predicate.endsWith("e");
  const neverNegativeZero = candidate.op?.name === "math.absf" && !lastWins;
  const hasSignedZeros =
    predicate.startsWith("o") && !neverNegativeZero && !hasFastMathFlag(chain.next.op ?? comparison, "nsz");
  const mayBeTakenAsNaN = takesNaN(comparison, truth) ? candidate : undefined;
  const key = { chain, comparison, better, lastWins, hasSignedZeros, mayBeTakenAsNaN };
  return { key, payloads: [...payloads.keys()] };
}

/** Why a chain that looks like a minimum or a maximum is none that lanes can share, where that is plain. */
export function extremumObstacle(chain: Chain): "inner test" | "NaN" | undefined {
  const extremum = matchExtremum(chain, []);
  if (!extremum || extremum.keyUpdate.taken !== extremum.candidate) return undefined;
  const { keyUpdate, comparison, candidate, truth } = extremum;
  if (!hasSafeInnerGuards(keyUpdate, comparison.result, candidate)) return "inner test";
  return takesNaN(comparison, truth) ? "NaN" : undefined;
}

/** `if (x > best) best = x` on floats, where the loop also reads `best`. It is associative once NaNs are left out. */
export function runningExtremumOf(chain: Chain): Fold | undefined {
  const { argument, next, links, reach } = chain;
  const comparison = links[0].op;
  const choice =
    comparison?.name === "arith.cmpf" && links.length === 2 ? takenWhen(chain, comparison.result) : undefined;
  const comparesCandidate =
    choice &&
    !reach.has(choice.taken) &&
    [argument, choice.taken].every((value) => comparison?.operands.includes(value));
  if (!comparison || !comparesCandidate || takesNaN(comparison, choice.truth)) return undefined;
  const predicate = replacingPredicate(comparison, argument, choice.truth);
  if (predicate !== "ogt" && predicate !== "olt") return undefined;
  return next.op && { operator: keeping(predicate), updates: [next.op], depth: 1 };
}
