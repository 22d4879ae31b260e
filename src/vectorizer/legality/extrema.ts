/** Recognizes a minimum or maximum by compare and select, and the values that follow it, as an argmin's index does. */

import { definedBy } from "../../analysis/patterns.js";
import {
  constantLane,
  constantOf,
  floatPredicate,
  forParts,
  hasFastMathFlag,
  integerPredicate,
} from "../../dialects/accessors.js";
import { required } from "../../ir/diagnostics.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { choiceOf, isBranch } from "./body.js";
import type { Chain } from "./chains.js";
import { type Fold, operatorFor } from "./reductions.js";
import { findLastOf, type Selection, takenWhen } from "./selections.js";

// biome-ignore format: a table
const MIRRORED: Record<string, string | undefined> = { lt: "gt", le: "ge", gt: "lt", ge: "le" };
const NEGATED: Record<string, string | undefined> = { lt: "ge", le: "gt", gt: "le", ge: "lt" };
const EXTREMA: ByOp<string> = {
  "arith.minsi": "slt",
  "arith.maxsi": "sgt",
  "arith.minui": "ult",
  "arith.maxui": "ugt",
};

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

/** How a chain takes a new value: only if every test comes out one way. Otherwise it keeps its own. */
interface Taking {
  /** The outermost come first. Those of one `depth` are joined by `and` or `or`. */
  readonly tests: readonly { readonly value: Value; readonly truth: boolean; readonly depth: number }[];
  /** The choices, and the values that join their tests. */
  readonly path: readonly Value[];
  readonly taken: Value;
}

function takingOf({ argument, next, reach }: Chain): Taking {
  const tests: Taking["tests"][number][] = [];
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
      else tests.push({ value, truth, depth });
    }
    path.push(taken);
    taken = choice.arms[truth ? 0 : 1];
  }
  return { tests, path, taken };
}

function testsKey(tests: Taking["tests"]): string {
  return tests
    .map(({ value, truth }) => `${value.id} ${truth}`)
    .sort()
    .join();
}

/** A lane reaches the tests behind the comparison more often than the scalar loop does, so they must not be poison. */
function hasSafeInnerTests({ tests }: Taking, condition: Value, candidate: Value): boolean {
  const own = tests.find(({ value }) => value === condition)?.depth ?? Infinity;
  const isSafe = (operand: Value): boolean => operand === candidate || constantOf(operand) !== undefined;
  const isPlainTest = (value: Value): boolean => {
    const test = definedBy(value, "arith.cmpi", "arith.cmpf");
    const hasPromises =
      test?.cases("fastmath").some((flag) => flag !== "none") || test?.attributes.has("lanebook.samesign");
    return test?.operands.every(isSafe) === true && !hasPromises;
  };
  return tests.every(({ value, depth }) => depth <= own || isPlainTest(value));
}

/** A chain that is compared with a candidate, and the chains that choose by that comparison. */
interface Contest {
  readonly chain: Chain;
  readonly comparison: Operation;
  readonly candidate: Value;
  /** The outcome of the comparison under which new values are taken. */
  readonly truth: boolean;
  readonly own: Taking;
  readonly followers: ReadonlyMap<Chain, Taking>;
}

const testsOf = ({ tests }: Taking, { result }: Operation): Taking["tests"] =>
  tests.filter(({ value }) => value === result);
const guardsOf = ({ tests }: Taking, { result }: Operation): Taking["tests"] =>
  tests.filter(({ value }) => value !== result);

function contestOf(chain: Chain, others: readonly Chain[]): Contest | undefined {
  const { argument, reach } = chain;
  const comparison = argument.users().find((user) => user.is("arith.cmpi", "arith.cmpf"));
  const candidate = comparison?.operands.find((operand) => operand !== argument);
  if (!comparison || !candidate || reach.has(candidate) || chain.feedsOtherCarried) return undefined;
  const own = takingOf(chain);
  const takings = others.map((other) => [other, takingOf(other)] as const);
  const followers = new Map(takings.filter(([, taking]) => testsOf(taking, comparison).length > 0));
  const tests = [own, ...followers.values()].flatMap((taking) => testsOf(taking, comparison));
  const [truth, ...opposite] = new Set(tests.map((test) => test.truth));
  return truth === undefined || opposite.length > 0
    ? undefined
    : { chain, comparison, candidate, truth, own, followers };
}

/** Whether the chain takes the candidate when it wins: by a choice, or by the integer minimum or maximum. */
function takesWinner({ chain, comparison, candidate, own }: Contest, better: string): boolean {
  if (testsOf(own, comparison).length > 0) return own.taken === candidate;
  const { op } = own.taken;
  return (
    op !== undefined &&
    EXTREMA[op.name] === better &&
    [candidate, chain.argument].every((value) => op?.operands.includes(value))
  );
}

/** Whether all the chains change in the same iterations, to values that depend on none of them. */
function changeTogether({ chain, comparison, candidate, own, followers }: Contest): boolean {
  const guards = guardsOf(own, comparison);
  const isGuardedAlike = (taking: Taking): boolean =>
    testsKey(guardsOf(taking, comparison)) === testsKey(guards) &&
    hasSafeInnerTests(taking, comparison.result, candidate);
  const inputs = [
    candidate,
    ...guards.map(({ value }) => value),
    ...Array.from(followers.values(), ({ taken }) => taken),
  ];
  const payloads = [...followers.keys()];
  return (
    [own, ...followers.values()].every(isGuardedAlike) &&
    payloads.every(findLastOf) &&
    [chain, ...payloads].every(({ reach }) => !inputs.some((input) => reach.has(input)))
  );
}

/** Whether nothing else depends on the chain, whose lanes hold other values than the scalar loop does. */
function isClosed({ chain, comparison, own, followers }: Contest): boolean {
  const paths = [own, ...followers.values()].flatMap(({ path }) => path);
  const extremum = chain.reach.has(own.taken) ? [own.taken] : [];
  const expected = new Set([chain.argument, comparison.result, ...extremum, ...paths]);
  const expectedOps = new Set(Array.from(expected, (value) => value.op));
  const outcomes = [...chain.reach].filter((value) => value.type === i1);
  const readers = [...chain.observers.map(({ op }) => op), ...outcomes.flatMap((value) => value.users())];
  return (
    [...chain.reach].every((value) => expected.has(value)) &&
    readers.every((op) => expectedOps.has(op)) &&
    outcomes.every(guardsOnlySpeculatable)
  );
}

/** A chain that takes NaNs also gives one up at once, but only in the lanes that get past its guards. */
function mayKeepFirstNaN({ chain: { argument }, comparison, truth, own }: Contest): boolean {
  const first = constantLane(forParts(required(argument.block.parentOp, "loop")).inits[argument.index - 1]);
  const startsAsNumber = first !== undefined && !Number.isNaN(first.value);
  return takesNaN(comparison, truth) && guardsOf(own, comparison).length > 0 && !startsAsNumber;
}

/** `others` are the loop's other chains, among which the payloads are found. Further tests may guard the choice. */
export function extremumOf(chain: Chain, others: readonly Chain[]): Selection | undefined {
  const contest = contestOf(chain, others);
  const predicate = contest && replacingPredicate(contest.comparison, chain.argument, contest.truth);
  if (!predicate) return undefined;
  const better = `${predicate.slice(0, 2)}t`;
  if (!takesWinner(contest, better) || !changeTogether(contest) || !isClosed(contest) || mayKeepFirstNaN(contest))
    return undefined;

  const { comparison, candidate, truth, followers } = contest;
  const lastWins = predicate.endsWith("e");
  const neverNegativeZero = candidate.op?.name === "math.absf" && !lastWins;
  const hasSignedZeros =
    predicate.startsWith("o") && !neverNegativeZero && !hasFastMathFlag(chain.next.op ?? comparison, "nsz");
  const mayBeTakenAsNaN = takesNaN(comparison, truth) ? candidate : undefined;
  const key = { chain, comparison, better, lastWins, hasSignedZeros, mayBeTakenAsNaN };
  return { key, payloads: [...followers.keys()] };
}

/** Why a chain that looks like a minimum or a maximum is none that lanes can share, where that is plain. */
export function extremumObstacle(chain: Chain): "inner test" | "NaN" | undefined {
  const contest = contestOf(chain, []);
  if (!contest || contest.own.taken !== contest.candidate) return undefined;
  const { own, comparison, candidate, truth } = contest;
  if (!hasSafeInnerTests(own, comparison.result, candidate)) return "inner test";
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
  const operator = operatorFor(`keep-${replacingPredicate(comparison, argument, choice.truth)}`);
  return operator && next.op && { operator, updates: [next.op], depth: 1 };
}
