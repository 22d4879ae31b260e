/** A loop's body with its branches flattened: a list of ops, each with the guard under which it runs. */
import { forParts } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";

/** One arm of an `scf.if` or `scf.index_switch`. */
export interface Guard {
  readonly parent: Guard | undefined;
  readonly branch: Operation;
  readonly arm: number;
}

/** A branch follows the ops of its arms, and stands for the choice among their results. */
export interface Step {
  readonly op: Operation;
  readonly guard: Guard | undefined;
  /** The body of an inner `scf.for`. */
  readonly inner?: readonly Step[];
}

export function isBranch(op: Operation): boolean {
  return op.is("scf.if", "scf.index_switch");
}

export function flatten(owner: Operation, arm = 0, guard?: Guard): Step[] {
  const ops = owner.regions[arm].blocks[0]?.ops().slice(0, -1) ?? [];
  return ops.flatMap((op): Step[] => {
    if (op.name === "scf.for") return [{ op, guard, inner: flatten(op, 0, guard) }];
    if (!isBranch(op)) return [{ op, guard }];
    const arms = op.regions.flatMap((_, index) => flatten(op, index, { parent: guard, branch: op, arm: index }));
    return [...arms, { op, guard }];
  });
}

/** The steps, and those of inner loops. */
export function allSteps(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => [step, ...allSteps(step.inner ?? [])]);
}

/** From the outermost arm inward. */
export function guardPath(guard: Guard | undefined): Guard[] {
  return guard ? [...guardPath(guard.parent), guard] : [];
}

/** A value that is one of several: the result of a select or of a branch. */
export interface Choice {
  readonly selector: Value;
  /** For a boolean selector, the value when it is true comes first. */
  readonly arms: readonly Value[];
}

export function choiceOf({ op, index }: Value): Choice | undefined {
  if (op?.name === "arith.select") return { selector: op.operands[0], arms: op.operands.slice(1) };
  if (!op || !isBranch(op)) return undefined;
  return { selector: op.operands[0], arms: op.regions.map((region) => region.entry.terminator.operands[index]) };
}

/** Every value that the op, or an op within it, takes from outside it. */
function capturedBy(op: Operation): Value[] {
  return [op, ...op.nested()].flatMap((user) => user.operands).filter((value) => !op.defines(value));
}

/** What the value is computed from, within one iteration. */
export function sourcesOf(value: Value): readonly Value[] {
  const choice = choiceOf(value);
  if (choice) return [choice.selector, ...choice.arms];
  return value.op ? capturedBy(value.op) : [];
}

/** What must be known before the step can run for all lanes. */
export function inputsOf({ op, guard }: Step): Value[] {
  const selectors = guardPath(guard).map(({ branch }) => branch.operands[0]);
  return [...selectors, ...(isBranch(op) ? op.results.flatMap(sourcesOf) : capturedBy(op))];
}

export function nextValueOf(loop: Operation, argument: Value): Value {
  return forParts(loop).yields[argument.index - 1];
}
