/**
 * Recognizes carried values that keep one iteration's value: any-of, find-last, minimum and maximum by compare and
 * select, argmin and argmax.
 *
 * Each lane runs the loop as written, and notes in a stamp the iteration at which it last chose. After the loop, the
 * stamps break ties as the scalar order would, which is what keeps -0 apart from +0.
 */
import { floatPredicate, hasFastMathFlag, integerPredicate } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { choiceOf, isBranch } from "./body.js";
import type { Chain } from "./chains.js";
import { type Fold, operatorFor } from "./reductions.js";

export interface SelectionKey {
  readonly chain: Chain;
  readonly comparison: Operation;
  /** The predicate under which one key is strictly better than another. */
  readonly better: string;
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

// biome-ignore format: a table
const MIRRORED: Record<string, string | undefined> = { lt: "gt", le: "ge", gt: "lt", ge: "le" };
const NEGATED: Record<string, string | undefined> = { lt: "ge", le: "gt", gt: "le", ge: "lt" };
const EXTREMA: Record<string, string | undefined> = {
  "arith.minsi": "slt",
  "arith.maxsi": "sgt",
  "arith.minui": "ult",
  "arith.maxui": "ugt",
};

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
function takenWhen({ argument, next }: Chain, condition: Value): { truth: boolean; taken: Value } | undefined {
  const choice = choiceOf(next);
  if (choice?.selector !== condition || !choice.arms.includes(argument)) return undefined;
  const truth = choice.arms[1] === argument;
  return { truth, taken: choice.arms[truth ? 0 : 1] };
}

/** The comparison as `candidate PREDICATE held`, for the case in which the candidate is taken. */
function replacingPredicate(comparison: Operation, held: Value, truth: boolean): string | undefined {
  const isFloat = comparison.name === "arith.cmpf";
  const predicate = isFloat ? floatPredicate(comparison) : integerPredicate(comparison);
  const written = predicate.slice(1);
  const facing = comparison.operands[1] === held ? written : MIRRORED[written];
  const relation = truth ? facing : NEGATED[facing ?? ""];
  if (!relation || !MIRRORED[relation]) return undefined;
  return (isFloat ? "o" : predicate[0]) + relation;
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

/** `others` are the loop's other chains, among which the payloads are found. */
export function extremumOf(chain: Chain, others: readonly Chain[]): Selection | undefined {
  const { argument, next, reach } = chain;
  const comparison = argument.users().find((user) => user.name === "arith.cmpi" || user.name === "arith.cmpf");
  const candidate = comparison?.operands.find((operand) => operand !== argument);
  if (!comparison || !candidate || reach.has(candidate) || chain.feedsOtherCarried) return undefined;
  const condition = comparison.result;

  const payloads = others.filter((other) => takenWhen(other, condition) && other.links.length === 1);
  const own = takenWhen(chain, condition);
  const truth = own?.truth ?? (payloads[0] && takenWhen(payloads[0], condition)?.truth);
  const predicate = truth === undefined ? undefined : replacingPredicate(comparison, argument, truth);
  if (!predicate) return undefined;
  const better = `${predicate.slice(0, 2)}t`;
  const isExtremum = EXTREMA[next.op?.name ?? ""] === better && next.op?.operands.includes(candidate);
  if (own ? own.taken !== candidate : !isExtremum) return undefined;

  const members = [chain, ...payloads];
  const expected = new Set([argument, condition, ...members.map((member) => member.next)]);
  const isClosed = [...reach].every((value) => expected.has(value));
  const isMember = (op: Operation): boolean => members.some((member) => member.next.op === op);
  const isUnobserved =
    chain.observers.every(({ op }) => op === comparison || isMember(op)) && condition.users().every(isMember);
  const isIndependent = payloads.every((payload) => {
    const choice = takenWhen(payload, condition);
    const isOwnValue = choice !== undefined && members.every((member) => !member.reach.has(choice.taken));
    return isOwnValue && choice.truth === truth && findLastOf(payload) && !payload.reach.has(candidate);
  });
  if (!isClosed || !isUnobserved || !isIndependent || !guardsOnlySpeculatable(condition)) return undefined;

  const lastWins = predicate.endsWith("e");
  const neverNegativeZero = candidate.op?.name === "math.absf" && !lastWins;
  const hasSignedZeros =
    predicate.startsWith("o") && !neverNegativeZero && !hasFastMathFlag(next.op ?? comparison, "nsz");
  const mayBeTakenAsNaN = takesNaN(comparison, truth) ? candidate : undefined;
  return { key: { chain, comparison, better, lastWins, hasSignedZeros, mayBeTakenAsNaN }, payloads };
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
  const operator = operatorFor(`keep-${replacingPredicate(comparison, argument, choice.truth)}`);
  return operator && next.op && { operator, updates: [next.op], depth: 1 };
}
