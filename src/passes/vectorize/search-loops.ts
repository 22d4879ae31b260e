/** Presents an `scf.while` to the vectorizer as a counted loop over the iterations that go on. */
import type { Blocker } from "../../analysis/blocker.js";
import { describeElement, describeOp, listed, sourceName } from "../../analysis/naming.js";
import { countIterations } from "../../analysis/while-count.js";
import { WhileIteration } from "../../analysis/while-iteration.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes } from "../../dialects/loop-attributes.js";
import { unitAttr } from "../../ir/attributes.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import { ingredientsOf } from "../../vectorizer/legality/dependence-blockers.js";
import { EXIT_TIES, type Exit } from "../../vectorizer/legality/exits.js";

/** With no counted exit, only the size of memory bounds the vector loop. */
const UNBOUNDED = 2n ** 62n;

export interface StandIn {
  /** It ignores the exits, so it is only for planning, and must be erased. */
  readonly loop: Operation;
  readonly exits: readonly Exit[];
  readonly isCounted: boolean;
  /** What the count assumes. */
  readonly conditions: readonly string[];
}

export function standInFor(search: Operation): StandIn {
  const iteration = new WhileIteration(search);
  const counted = countIterations(iteration);
  const builder = CoreBuilder.before(search);
  const number = (value: bigint): Value => builder.constant(value, i64);
  const frozen = (value: Value): Value => builder.apply("llvm.freeze", [value]);
  const count = counted ? frozen(counted.count) : number(UNBOUNDED);
  const trips = counted?.assumption ? builder.select(frozen(counted.assumption), count, number(0n)) : count;

  const copies = new Map<Value, Value>();
  const mapping = new Mapping();
  const loop = builder.forLoop(number(0n), trips, number(1n), search.operands, (inner, [, ...carried]) => {
    for (const [position, argument] of carried.entries()) argument.name = search.body.args[position].name;
    return iteration.cloneContinuing(inner, mapping.setAll(search.body.args, carried), (original, copy) =>
      copies.set(original, copy),
    );
  });
  loop.attributes.set("unsignedCmp", unitAttr);
  copyLoopAttributes(search, loop);
  const tests = counted?.uncounted ?? iteration.tests;
  const exits = tests.map(({ value, truth }) => ({
    value: copies.get(value) ?? mapping.get(value),
    leavesWhen: !truth,
  }));
  return { loop, exits, isCounted: counted !== undefined, conditions: counted?.conditions ?? [] };
}

/** What an exit test looks at: an element, a call, or failing that a carried value. */
function testedBy({ value }: Pick<Exit, "value">, loop: Operation): string | undefined {
  const ingredients = ingredientsOf(value, loop);
  const source = ingredients.find(({ op }) => op?.name === "llvm.load" || op?.name.endsWith(".call"))?.op;
  if (source) return source.name === "llvm.load" ? describeElement(source) : describeOp(source);
  return ingredients.flatMap((each) => (each.op ? [] : (sourceName(each) ?? []))).at(0);
}

/** `exits` are the tests that cannot be counted. */
export function uncountedLoop(loop: Operation, exits: readonly Pick<Exit, "value">[] = []): Blocker {
  const tested = listed(exits.flatMap((exit) => testedBy(exit, loop) ?? []));
  const message = `its trip count cannot be computed before it starts${tested && `, since it tests ${tested}`}`;
  const obscures = exits.flatMap(({ value }) => ingredientsOf(value, loop)).filter((each) => each.owner === loop.body);
  return { code: "trip-count", message, location: loop.location, ties: { ...EXIT_TIES, obscures } };
}
