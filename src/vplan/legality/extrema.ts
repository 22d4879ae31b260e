/** Recognizes a minimum or maximum by compare and select, and the values that follow it, as an argmin's index does. */
import { definedBy } from "../../analysis/patterns.js";
import { constantOf, floatPredicate, hasFastMathFlag, integerPredicate } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { choiceOf, isBranch } from "./body.js";
import type { Chain } from "./chains.js";
import { type Fold, operatorFor } from "./reductions.js";
import { findLastOf, type Selection, takenWhen } from "./selections.js";

// biome-ignore format: a table
const MIRRORED: Record<string, string | undefined> = { lt: "gt", le: "ge", gt: "lt", ge: "le" };
const NEGATED: Record<string, string | undefined> = { lt: "ge", le: "gt", gt: "le", ge: "lt" };
const EXTREMA: Record<string, string | undefined> = {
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

/** `others` are the loop's other chains, among which the payloads are found. Further tests may guard the choice. */
export function extremumOf(chain: Chain, others: readonly Chain[]): Selection | undefined {
  const { argument, next, reach } = chain;
  const comparison = argument.users().find((user) => user.name === "arith.cmpi" || user.name === "arith.cmpf");
  const candidate = comparison?.operands.find((operand) => operand !== argument);
  if (!comparison || !candidate || reach.has(candidate) || chain.feedsOtherCarried) return undefined;
  const condition = comparison.result;
  const truthIn = ({ tests }: Taking): boolean | undefined => tests.find(({ value }) => value === condition)?.truth;

  const own = takingOf(chain);
  const followers = new Map(
    others.map((other) => [other, takingOf(other)] as const).filter(([, taking]) => truthIn(taking) !== undefined),
  );
  const takings = [own, ...followers.values()];
  const truth = takings.map(truthIn).find((found) => found !== undefined);
  const predicate = truth === undefined ? undefined : replacingPredicate(comparison, argument, truth);
  if (truth === undefined || !predicate) return undefined;
  const better = `${predicate.slice(0, 2)}t`;
  const isExtremum =
    EXTREMA[own.taken.op?.name ?? ""] === better &&
    [candidate, argument].every((value) => own.taken.op?.operands.includes(value));
  if (truthIn(own) === undefined ? !isExtremum : own.taken !== candidate) return undefined;

  const payloads = [...followers.keys()];
  const isIndependent = (value: Value): boolean => [chain, ...payloads].every((member) => !member.reach.has(value));
  const guardsOf = ({ tests }: Taking): Taking["tests"] => tests.filter(({ value }) => value !== condition);
  const isGuardedAlike = takings.every(
    (taking) =>
      testsKey(guardsOf(taking)) === testsKey(guardsOf(own)) && hasSafeInnerTests(taking, condition, candidate),
  );
  const isTestedOnce = ({ tests }: Taking): boolean =>
    tests.every((test) => test.value !== condition || test.truth === truth);
  const followsKey = ([payload, { taken }]: [Chain, Taking]): boolean =>
    isIndependent(taken) && findLastOf(payload) !== undefined;
  if (!isGuardedAlike || !takings.every(isTestedOnce) || ![...followers].every(followsKey)) return undefined;
  if (![candidate, ...guardsOf(own).map(({ value }) => value)].every(isIndependent)) return undefined;

  const expected = new Set([
    argument,
    condition,
    ...(isExtremum ? [own.taken] : []),
    ...takings.flatMap(({ path }) => path),
  ]);
  const expectedOps = new Set(Array.from(expected, (value) => value.op));
  const tested = [...reach].filter((value) => value.type === i1);
  const isUnobserved = [...chain.observers.map(({ op }) => op), ...tested.flatMap((value) => value.users())].every(
    (op) => expectedOps.has(op),
  );
  const isClosed = [...reach].every((value) => expected.has(value));
  if (!isClosed || !isUnobserved || !tested.every(guardsOnlySpeculatable)) return undefined;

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
