/**
 * One iteration of an `scf.while`, seen along the path that goes on to the next.
 *
 * The loop's condition is taken apart into the tests that must all come out one way, through `and`, `or`, `not`,
 * selects and results of `scf.if`. With their outcomes known, the branches on them fall away, so it does not matter
 * whether the source tests at the top, in the middle or at the bottom.
 */

import { constantInteger } from "../dialects/accessors.js";
import type { CoreBuilder } from "../dialects/core-builder.js";
import type { Mapping } from "../ir/clone.js";
import type { Block, Operation, Value } from "../ir/operation.js";
import type { Iteration } from "./inductions.js";
import { choiceOf, definedBy, negated } from "./patterns.js";

/** The loop goes on only if `value` is `truth`. */
export interface ExitTest {
  readonly value: Value;
  readonly truth: boolean;
}

/** Copies a block's ops, with the known conditions decided, and gives the operands of its terminator. */
export function cloneAlong(
  block: Block,
  known: ReadonlyMap<Value, boolean>,
  builder: CoreBuilder,
  mapping: Mapping,
  onKnown?: (original: Value, copy: Value) => void,
): Value[] {
  for (const op of block.ops().slice(0, -1)) {
    const truth = op.name === "scf.if" ? known.get(op.operands[0]) : undefined;
    const arm = truth === undefined ? undefined : op.regions[truth ? 0 : 1].blocks[0];
    if (truth === undefined) builder.clone(op, mapping);
    else if (arm) mapping.setAll(op.results, cloneAlong(arm, known, builder, mapping, onKnown));
    for (const result of op.results.filter((value) => known.has(value))) {
      onKnown?.(result, mapping.get(result));
      mapping.set(result, builder.constant(known.get(result) ? -1 : 0, result.type));
    }
  }
  return mapping.getAll(block.terminator.operands);
}

export class WhileIteration implements Iteration {
  /** In the order of evaluation. */
  readonly tests: ExitTest[] = [];
  /** The conditions that are decided in an iteration that goes on. */
  readonly known = new Map<Value, boolean>();
  readonly before: Block;
  readonly after: Block;

  constructor(readonly loop: Operation) {
    [this.before, this.after] = loop.regions.map((region) => region.entry);
    const pending: ExitTest[] = [{ value: this.before.terminator.operands[0], truth: true }];
    for (let test = pending.pop(); test; test = pending.pop()) {
      if (this.known.get(test.value) === test.truth || constantInteger(test.value) === (test.truth ? -1n : 0n))
        continue;
      const parts = this.known.has(test.value) || this.isInvariant(test.value) ? undefined : this.partsOf(test);
      if (!this.known.has(test.value)) this.known.set(test.value, test.truth);
      if (parts) pending.push(...parts.reverse());
      else this.tests.push(test);
    }
  }

  private partsOf({ value, truth }: ExitTest): ExitTest[] | undefined {
    const opposite = negated(value);
    if (opposite) return [{ value: opposite, truth: !truth }];
    const junction = definedBy(value, truth ? "arith.andi" : "arith.ori");
    if (junction) return junction.operands.map((operand) => ({ value: operand, truth }));
    const [condition, ...options] = choiceOf(value) ?? [];
    const ruledOut = options.findIndex((option) => constantInteger(option) === (truth ? 0n : -1n));
    const isFirst = this.known.get(condition) ?? (ruledOut < 0 ? undefined : ruledOut === 1);
    if (isFirst === undefined) return undefined;
    return [
      { value: condition, truth: isFirst },
      { value: options[isFirst ? 0 : 1], truth },
    ];
  }

  isInvariant(value: Value): boolean {
    return !this.loop.defines(value);
  }

  readonly resolve = (start: Value): Value => {
    let value = start;
    for (;;) {
      const choice = choiceOf(value);
      const truth = choice && this.known.get(choice[0]);
      if (value.owner === this.after) value = this.before.terminator.operands[value.index + 1];
      else if (choice && truth !== undefined && !this.isInvariant(value)) value = choice[truth ? 1 : 2];
      else return value;
    }
  };

  init(argument: Value): Value {
    return this.loop.operands[argument.index];
  }

  next(argument: Value): Value {
    return this.resolve(this.after.terminator.operands[argument.index]);
  }

  /** Copies an iteration that goes on, and gives the next values of the arguments, which `mapping` must cover. */
  cloneContinuing(builder: CoreBuilder, mapping: Mapping, onKnown?: (original: Value, copy: Value) => void): Value[] {
    const [, ...forwarded] = cloneAlong(this.before, this.known, builder, mapping, onKnown);
    return cloneAlong(this.after, this.known, builder, mapping.setAll(this.after.args, forwarded));
  }
}
