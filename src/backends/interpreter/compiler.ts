/**
 * Compiles a function to closures. Each value has a slot in the frame, each op becomes a step that reads and writes
 * slots, and a fault in a step becomes a located `Trap` in the block that ran it.
 */

import { InexactFloatType } from "../../dialects/arith/meaning.js";
import { UndefinedBehavior } from "../../ir/definition.js";
import { type Diagnostic, DiagnosticError, note } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import {
  type Block,
  definedValues,
  type Operation,
  type Region,
  type Successor,
  type Value,
} from "../../ir/operation.js";
import { Trap } from "../../runtime/program.js";
import { type LoopTracker, trackLoops } from "./cfg-loops.js";
import { BrokenPromiseTrap, type Machine, OutOfSteps } from "./machine.js";
import { BrokenPromise } from "./promises.js";
import { isYield, ruleFor } from "./rules/index.js";
import type { Action, Runner, Scope, Symbols } from "./scope.js";
import { holdsPoison, PoisonUse, type RuntimeValue, Unsupported, type Values } from "./values.js";

type Frame = RuntimeValue[];
/** That of a branch gives the position of the successor to take. */
type Step = (frame: Frame) => unknown;
type Apply = (...operands: RuntimeValue[]) => RuntimeValue;

interface Edge {
  readonly to: Block;
  readonly args: () => Values;
  readonly track: (() => void) | undefined;
}

interface CompiledBlock {
  /** Gives what its last step gave. */
  readonly run: (args: Values) => unknown;
  readonly edges: readonly Edge[];
  readonly yields: () => Values;
}

/** Few operands are the common case, and need no list. */
function applyTo(apply: Apply, slots: readonly number[]): (frame: Frame) => RuntimeValue {
  const [a, b, c] = slots;
  if (slots.length === 0) return () => apply();
  if (slots.length === 1) return (frame) => apply(frame[a]);
  if (slots.length === 2) return (frame) => apply(frame[a], frame[b]);
  if (slots.length === 3) return (frame) => apply(frame[a], frame[b], frame[c]);
  return (frame) => apply(...slots.map((slot) => frame[slot]));
}

class FunctionCompiler implements Scope {
  private readonly slots = new Map<Value, number>();

  constructor(
    fn: Operation,
    readonly machine: Machine,
    readonly symbols: Symbols,
  ) {
    for (const value of [fn, ...fn.nested()].flatMap(definedValues)) this.slots.set(value, this.slots.size);
  }

  get frameSize(): number {
    return this.slots.size;
  }

  private slotsOf(values: readonly Value[]): number[] {
    return values.map((value) => this.slots.get(value) as number);
  }

  reader(values: readonly Value[]): () => RuntimeValue[] {
    const { machine } = this;
    const slots = this.slotsOf(values);
    return () => slots.map((slot) => machine.frame[slot]);
  }

  region(region: Region): Runner {
    if (region.blocks.length === 0) return () => [];
    const isStraight = region.blocks.length === 1 && region.entry.successors().length === 0;
    const tracker = isStraight ? undefined : trackLoops(region, this.machine);
    const entry = this.block(region.entry, tracker);
    const blocks = new Map<Block, CompiledBlock>();
    return (args) => {
      let current = entry;
      let choice = current.run(args);
      while (current.edges.length > 0) {
        const edge = current.edges[choice as number];
        edge.track?.();
        current = getOrAdd(blocks, edge.to, () => this.block(edge.to, tracker));
        choice = current.run(edge.args());
      }
      return current.yields();
    };
  }

  private block(block: Block, tracker: LoopTracker | undefined): CompiledBlock {
    const { machine } = this;
    const { onBlock, maxSteps = Infinity } = machine.options;
    const { terminator } = block;
    const ops = block.ops().filter((op) => !isYield(op));
    const steps = ops.map((op) => this.observed(op, this.step(op)));
    const argumentSlots = this.slotsOf(block.args);
    const run = (args: Values): unknown => {
      const { frame } = machine;
      for (let position = 0; position < args.length; position++) frame[argumentSlots[position]] = args[position];
      machine.steps += steps.length + 1;
      if (machine.steps > maxSteps) {
        throw new OutOfSteps(machine.report(terminator, `still running after ${maxSteps} steps`));
      }
      if (machine.isWatched) onBlock?.(block);
      let position = 0;
      let last: unknown;
      try {
        for (; position < steps.length; position++) last = steps[position](frame);
      } catch (error) {
        throw this.located(error, ops[position], frame);
      }
      return last;
    };
    const edges = terminator.successors.map((edge) => ({
      to: edge.block,
      args: this.reader(edge.args),
      track: this.watched(edge, tracker?.(edge)),
    }));
    return { run, edges, yields: this.reader(terminator.operands) };
  }

  private watched(edge: Successor, track: Edge["track"]): Edge["track"] {
    const { onBranch } = this.machine.options;
    if (!onBranch) return track;
    return () => {
      track?.();
      if (this.machine.isWatched) onBranch(edge);
    };
  }

  /** What cannot run is an error only when it is reached. */
  private action(op: Operation): Action {
    try {
      return ruleFor(op)(op, this);
    } catch (error) {
      return () => {
        throw error;
      };
    }
  }

  private step(op: Operation): Step {
    const apply = this.action(op) as Apply;
    const operands = this.slotsOf(op.operands);
    const results = this.slotsOf(op.results);
    const compute = applyTo(apply, operands);
    const [result] = results;
    if (results.length === 0) return compute;
    if (results.length === 1) return (frame) => (frame[result] = compute(frame));
    return (frame) => {
      const values = compute(frame) as Values;
      for (let position = 0; position < results.length; position++) frame[results[position]] = values[position];
    };
  }

  private observed(op: Operation, step: Step): Step {
    const { onResult } = this.machine.options;
    if (!onResult || op.has("terminator")) return step;
    const results = this.reader(op.results);
    return (frame) => {
      step(frame);
      if (this.machine.isWatched) onResult(op, results(), this.machine.stack);
    };
  }

  /** Follows poison back through the operands, as far as the frame still shows it. */
  private poisonSource(user: Operation, frame: Frame): Diagnostic[] {
    const poisonedOperand = (op: Operation): Value | undefined =>
      op.operands.find((operand) => holdsPoison(frame[this.slots.get(operand) as number]));
    let source: Operation | undefined;
    for (let value = poisonedOperand(user); value; value = poisonedOperand(source)) {
      source = value.op;
      if (!source) return [];
    }
    return source ? [note(source.location, `the poison comes from this '${source.name}'`)] : [];
  }

  private located(error: unknown, op: Operation, frame: Frame): unknown {
    const { machine } = this;
    if (error instanceof Unsupported) {
      return new DiagnosticError(machine.report(op, `the interpreter cannot run ${error.message}`));
    }
    if (error instanceof InexactFloatType) return new DiagnosticError(machine.report(op, error.message));
    if (error instanceof PoisonUse) return new Trap(machine.report(op, error.message, this.poisonSource(op, frame)));
    if (error instanceof BrokenPromise) return new BrokenPromiseTrap(machine.report(op, error.message, error.notes));
    return error instanceof UndefinedBehavior ? new Trap(machine.report(op, error.message)) : error;
  }
}

export function compileFunction(fn: Operation, machine: Machine, symbols: Symbols): Runner {
  const compiler = new FunctionCompiler(fn, machine, symbols);
  const body = compiler.region(fn.regions[0]);
  return (args) => {
    const caller = machine.frame;
    const slotsBefore = machine.stackSlots.length;
    // Filled with no number, so that the engine never stores numbers unboxed and changes a NaN.
    machine.frame = Array(compiler.frameSize).fill(0n);
    const results = body(args);
    machine.releaseStackSlots(slotsBefore);
    machine.frame = caller;
    return results;
  };
}
