/**
 * Ends a counted loop once it has settled: when a test of its carried values alone says that this iteration does
 * nothing, the same holds for all later ones. What is left is a search, which the vectorizer knows.
 *
 *   for (i < n) ok = ok && a[i] < x   =>   if (ok) while (i < n && (ok = a[i] < x)) i++
 */

import { constantTripCount } from "../../analysis/inductions.js";
import { isInnermostFor } from "../../analysis/loops.js";
import { cloneAlong } from "../../analysis/while-iteration.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder, overflowFlags } from "../../dialects/core-builder.js";
import { copyLoopAttributes, loopVersion } from "../../dialects/loop-attributes.js";
import { recompute } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import { changesAnything } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { hasTransformHints } from "../hints/fates.js";
import { defineLoopPass } from "../pass.js";
import { followsFrom } from "../scalar/safety.js";

/** A shorter loop has little to save, and as a search it could not be unrolled to make way for the loop around it. */
const LEAST_TRIPS = 16;

/** The loop has work to do only while `condition` is `truth`. */
interface Guard {
  readonly condition: Value;
  readonly truth: boolean;
}

/** Whether an iteration that takes this arm of the branch leaves every carried value as it was. */
function isIdle(branch: Operation, truth: boolean, loop: Operation): boolean {
  const { iterArgs, yields } = forParts(loop);
  const arm = branch.regions[truth ? 0 : 1].blocks.at(0);
  const isKept = (argument: Value, next: Value): boolean =>
    next === argument || (argument === branch.operands[0] && constantInteger(next) === -BigInt(truth));
  const resolved = yields.map((next) => (arm && next.op === branch ? arm.terminator.operands[next.index] : next));
  return arm?.first === arm?.last && iterArgs.every((argument, at) => isKept(argument, resolved[at]));
}

function findGuard(loop: Operation): Guard | undefined {
  const ops = loop.body.ops().slice(0, -1);
  const [branch, ...others] = ops.filter((op) => op.regions.length > 0 || changesAnything(op));
  if (branch?.name !== "scf.if" || others.length > 0) return undefined;
  const [condition] = branch.operands;
  const idle = [true, false].find((truth) => isIdle(branch, truth, loop));
  if (idle === undefined || !loop.defines(condition) || !followsFrom(condition, forParts(loop).iterArgs, loop))
    return undefined;
  return { condition, truth: !idle };
}

function leaveWhenSettled(loop: Operation, { condition, truth }: Guard): void {
  const { lower, upper, step, inits, iterArgs, isUnsigned } = forParts(loop);
  // The loop as written makes no test after its last iteration, so that one may be poison.
  const test = (builder: CoreBuilder, carried: readonly Value[]): Value =>
    builder.freeze(recompute(builder, condition, loop, new Mapping().setAll(iterArgs, carried)));
  const hasWork = (builder: CoreBuilder, outcome: Value): Value => (truth ? outcome : builder.not(outcome));
  const iterate = (builder: CoreBuilder, [counter, ...carried]: readonly Value[]): readonly Value[] => {
    const work = (inner: CoreBuilder): Value[] => {
      const mapping = new Mapping().setAll(loop.body.args, [counter, ...carried]);
      if (!condition.op) mapping.set(condition, inner.constant(-BigInt(truth), i1));
      const next = cloneAlong(loop.body, new Map([[condition, truth]]), inner, mapping);
      const advanced = inner.apply("arith.addi", [counter, step], overflowFlags(isUnsigned ? "nuw" : "nsw"));
      const outcome = test(inner, next);
      return [
        hasWork(inner, outcome),
        advanced,
        ...next.map((value, at) => (iterArgs[at] === condition ? outcome : value)),
      ];
    };
    const isInRange = builder.cmpi(isUnsigned ? "ult" : "slt", counter, upper);
    return builder.ifThen(isInRange, work, (inner) => [inner.constant(0, i1), counter, ...carried]).results;
  };
  const search = (builder: CoreBuilder): readonly Value[] => {
    const rebuilt = builder.whileLoop([lower, ...inits], iterate, (_, passed) => passed);
    for (const [position, argument] of rebuilt.body.args.entries()) argument.name = loop.body.args[position].name;
    copyLoopAttributes(loop, rebuilt);
    return rebuilt.results.slice(1);
  };
  const builder = CoreBuilder.before(loop);
  loop.replaceWith(builder.ifThen(hasWork(builder, test(builder, inits)), search, () => inits).results);
}

export const leaveSettledLoops = defineLoopPass(
  "leave-settled-loops",
  "Ends a loop once no later iteration can do anything.",
  (loop, { options, remarks }) => {
    // Elsewhere the search would stay scalar, and the loop as written has the better remedy.
    if (!options.target.knowsMemorySize) return false;
    const isPlain = isInnermostFor(loop) && !loopVersion(loop) && !hasTransformHints(loop);
    const guard = isPlain && constantInteger(forParts(loop).step) === 1n ? findGuard(loop) : undefined;
    if (!guard || (constantTripCount(loop) ?? Infinity) < LEAST_TRIPS) return false;
    remarks.applied(loop, "leave-settled-loops", "it ends as soon as no later iteration could change anything");
    leaveWhenSettled(loop, guard);
    return true;
  },
);
