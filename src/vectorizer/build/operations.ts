/** Recipes for arithmetic and for branches. Most start undecided; uniformity later says how each is to run. */

import { floatPredicate, gepParts, integerPredicate, type OverflowFlag } from "../../dialects/accessors.js";
import { UNTIL_IDLE } from "../../dialects/loop-attributes.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { choiceOf, type Guard } from "../legality/body.js";
import { isSafeForAllLanes, needsSafeDivisor } from "../legality/operations.js";
import type { Flag, PlanValue } from "../plan/recipe.js";
import { hasVectorForm } from "../recipes/loop-plan.js";
import { blend, replicate, widen } from "../recipes/operations.js";
import type { PlanContext } from "./context.js";

export type Lookup = (value: Value) => PlanValue;

/** The lanes in which a switch takes the arm. Arm 0 is the default. */
function caseCondition(context: PlanContext, branch: Operation, arm: number): PlanValue {
  const [selector] = branch.operands;
  const cases = branch.integers("cases");
  // Comparing before the cast to index keeps the lanes narrow.
  const narrow = selector.op?.name === "arith.index_cast" ? selector.op.operands[0] : selector;
  const fits = cases.every((value) => context.factory.constant(value, narrow.type).constant === value);
  const compared = fits ? narrow : selector;
  const equals = (value: bigint): PlanValue =>
    context.once(`case ${branch.id} ${value}`, () =>
      context.emit("arith.cmpi", [context.get(compared), value], i1, { flags: ["eq"] }),
    );
  if (arm > 0) return equals(cases[arm - 1]);
  const anyCase = cases
    .map(equals)
    .reduce((a, b) => context.emit("arith.ori", [a, b]), context.factory.constant(0n, i1));
  return context.emit("not", [anyCase]);
}

function armCondition(context: PlanContext, { branch, arm }: Guard): PlanValue {
  if (branch.name === "scf.index_switch") return caseCondition(context, branch, arm);
  const condition = context.get(branch.operands[0]);
  return arm === 0 ? condition : context.emit("not", [condition]);
}

/** The lanes that run under the guard; undefined for all. `logical-and` keeps poison in inactive lanes out of it. */
export function maskOf(context: PlanContext, guard: Guard | undefined): PlanValue | undefined {
  if (!guard) return context.headerMask;
  return context.once(guard, () => {
    // The lanes that are on in an uneven loop are among those that entered it.
    const isOwnFlag = guard.branch.attributes.has(UNTIL_IDLE) && guard.branch.parentOp?.has("loop");
    const outer = isOwnFlag ? undefined : maskOf(context, guard.parent);
    return context.factory.at(guard.branch.location, () => {
      const condition = armCondition(context, guard);
      return outer ? context.emit("logical-and", [outer, condition]) : condition;
    });
  });
}

/** The result of a select or a branch, with `arms` in place of its own. */
export function buildChoice(
  context: PlanContext,
  value: Value,
  arms: readonly PlanValue[],
  lookup: Lookup = (selector) => context.get(selector),
): PlanValue {
  const { op } = value;
  const { type } = arms[0];
  const results = [context.factory.value(type, type === value.type ? value : undefined)];
  if (op?.name === "scf.index_switch") {
    const operands = arms.flatMap((arm, index) => (index === 0 ? [arm] : [arm, caseCondition(context, op, index)]));
    return context.emit(blend, operands, type, { results });
  }
  const condition = lookup(choiceOf(value)?.selector ?? value);
  if (op?.name === "scf.if") return context.emit(blend, [arms[1], arms[0], condition], type, { results });
  return context.emit("arith.select", [condition, ...arms], type, { results });
}

function flagsOf(op: Operation, keepsPoisonFlags: boolean): Flag[] {
  if (op.is("arith.cmpi", "llvm.icmp")) return [integerPredicate(op)];
  if (op.name === "arith.cmpf") return [floatPredicate(op)];
  if (!keepsPoisonFlags) return [];
  if (op.name === "llvm.getelementptr") return gepParts(op).inbounds ? ["inbounds"] : [];
  return op.cases("overflowFlags") as OverflowFlag[];
}

export interface OperationOptions {
  readonly guard?: Guard;
  readonly lookup?: Lookup;
  /** False where the recipe sees other operands than the scalar op did, such as a partial sum. */
  readonly keepsPoisonFlags?: boolean;
}

export function buildOperation(context: PlanContext, op: Operation, options: OperationOptions): readonly PlanValue[] {
  const { guard, lookup = (value) => context.get(value), keepsPoisonFlags = true } = options;
  const operands = op.operands.map(lookup);
  const mask = needsSafeDivisor(op) || !isSafeForAllLanes(op) ? maskOf(context, guard) : undefined;
  if (mask && needsSafeDivisor(op)) operands[1] = context.emit("arith.select", [mask, operands[1], 1n], op.result.type);

  const results = op.results.map((result) => context.factory.value(result.type, result));
  const parts = { results, source: op, flags: flagsOf(op, keepsPoisonFlags) };
  const name = op.name === "llvm.icmp" ? "arith.cmpi" : op.name;
  if (!isSafeForAllLanes(op)) context.emit(name, operands, undefined, { ...parts, kind: replicate, mask });
  else if (results.length === 1) context.emit(name, operands, undefined, parts);
  else context.emit(name, operands, undefined, { ...parts, kind: hasVectorForm(op) ? widen : replicate });
  return results;
}
