/**
 * Values of an `scf.while` that are `start + k * step` in iteration k, modulo their width. The start and a step that is
 * no constant are computed by new ops in front of the loop, without poison flags.
 */
import { constantInteger, dropPoisonFlags, gepFlags, gepParts, hasOverflowFlag } from "../dialects/accessors.js";
import type { CoreBuilder } from "../dialects/core-builder.js";
import type { Operation, Value } from "../ir/operation.js";
import { integerType, isInteger, type Type } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { constantOffset, resizeOf } from "./patterns.js";
import type { WhileIteration } from "./while-iteration.js";

const MOST_DEPTH = 12;

export type Reading = "signed" | "unsigned";
/** Always read as signed. For a pointer, in bytes. */
export type Step = bigint | Value;

export interface Recurrence {
  readonly start: Value;
  readonly step: Step;
  /** In which readings the value is poison rather than wrapped. */
  readonly exact: Readonly<Record<Reading, boolean>>;
  /** Narrower recurrences that were extended, so that this one is right only while they do not wrap. */
  readonly extended: readonly { readonly narrow: Recurrence; readonly reading: Reading }[];
}

const NEVER_EXACT = { signed: false, unsigned: false };

function promisesOf(op: Operation): Recurrence["exact"] {
  if (op.name !== "llvm.getelementptr") {
    return { signed: hasOverflowFlag(op, "nsw"), unsigned: hasOverflowFlag(op, "nuw") };
  }
  return { signed: false, unsigned: ((op.integer("noWrapFlags") ?? 0) & gepFlags.nusw) !== 0 };
}

const both = (a: Recurrence["exact"], b: Recurrence["exact"]): Recurrence["exact"] => ({
  signed: a.signed && b.signed,
  unsigned: a.unsigned && b.unsigned,
});

/** An index and a factor count as signed, even where the result is read as unsigned. */
function derivedExactness(op: Operation, [first, ...others]: readonly Recurrence[]): Recurrence["exact"] {
  const exact = both(promisesOf(op), first.exact);
  if (op.name === "arith.muli") return { ...exact, unsigned: false };
  if (op.name === "llvm.getelementptr") return others.every((index) => index.exact.signed) ? exact : NEVER_EXACT;
  return others.reduce((all, other) => both(all, other.exact), exact);
}

export class WhileRecurrences {
  /** Conditions on which the recurrences found so far rest. */
  readonly premises: Value[] = [];
  private readonly cache = new Map<Value, Recurrence | undefined>();

  constructor(
    private readonly iteration: WhileIteration,
    private readonly builder: CoreBuilder,
  ) {}

  /** The plain integer type that holds a value of an integer, index or pointer type. */
  numberType(type: Type): Type & { width: number } {
    const layout = dataLayoutOf(this.iteration.loop);
    return integerType(type.kind === "pointer" ? layout.indexBits(type.addressSpace) : layout.bitsOf(type));
  }

  asNumber(value: Step, type: Type): Value {
    const target = this.numberType(type);
    if (typeof value === "bigint") return this.builder.constant(value, target);
    if (value.type.kind === "pointer") return this.builder.cast("llvm.ptrtoint", value, target);
    return this.builder.resize(value, target, "signed");
  }

  of(original: Value, depth = 0): Recurrence | undefined {
    const value = this.iteration.resolve(original);
    if (depth > MOST_DEPTH || !(isInteger(value.type) || value.type.kind === "pointer")) return undefined;
    if (this.iteration.isInvariant(value)) {
      return { start: value, step: 0n, exact: { signed: true, unsigned: true }, extended: [] };
    }
    if (!this.cache.has(value)) {
      this.cache.set(value, undefined);
      this.cache.set(
        value,
        value.op ? this.derived(value.op, depth + 1) : (this.induction(value) ?? this.lagging(value, depth + 1)),
      );
    }
    return this.cache.get(value);
  }

  private plus(a: Step, b: Step, type: Type): Step {
    if (typeof a === "bigint" && typeof b === "bigint") return a + b;
    if (a === 0n || b === 0n) return a === 0n ? b : a;
    return this.builder.add(this.asNumber(a, type), this.asNumber(b, type));
  }

  private times(step: Step, factor: bigint, type: Type): Step {
    if (typeof step === "bigint") return step * factor;
    return factor === 1n ? step : this.builder.mul(this.asNumber(step, type), this.asNumber(factor, type));
  }

  /** A constant step that does not fit its type has wrapped. */
  private checked(recurrence: Recurrence): Recurrence {
    const { start, step } = recurrence;
    const wrapped = typeof step === "bigint" ? BigInt.asIntN(this.numberType(start.type).width, step) : step;
    return wrapped === step ? recurrence : { ...recurrence, step: wrapped, exact: NEVER_EXACT };
  }

  /** The bytes that the only index of a `getelementptr` counts in. */
  private strideOf(gep: Operation): bigint | undefined {
    const { element, indices } = gepParts(gep);
    const layout = dataLayoutOf(gep);
    return indices.length === 1 && layout.isSized(element) ? BigInt(layout.sizeOf(element)) : undefined;
  }

  /** What the op adds to its one operand that is not invariant. */
  private update(op: Operation): { from: Value; amount: Step } | undefined {
    const operands = op.operands.map((operand) => this.iteration.resolve(operand));
    const varying = operands.filter((operand) => !this.iteration.isInvariant(operand));
    const [from] = varying;
    if (varying.length !== 1 || (op.name !== "arith.addi" && from !== operands[0])) return undefined;
    const other = operands[from === operands[0] ? 1 : 0];
    const amount = other && (constantInteger(other) ?? other);
    if (op.name === "arith.addi") return { from, amount };
    if (op.name === "arith.subi") return { from, amount: this.times(amount, -1n, from.type) };
    if (op.name !== "llvm.getelementptr") return undefined;
    const offset = constantOffset(op, dataLayoutOf(op));
    if (offset !== undefined) return Number.isSafeInteger(offset) ? { from, amount: BigInt(offset) } : undefined;
    const stride = this.strideOf(op);
    return stride === undefined ? undefined : { from, amount: this.times(amount, stride, from.type) };
  }

  private induction(argument: Value): Recurrence | undefined {
    if (argument.owner !== this.iteration.before) return undefined;
    let step: Step = 0n;
    let exact = { signed: true, unsigned: true };
    let value = this.iteration.next(argument);
    for (let updates = 0; value !== argument; updates++) {
      const update = value.op && updates < MOST_DEPTH ? this.update(value.op) : undefined;
      if (!value.op || !update) return undefined;
      const { from, amount } = update;
      // `nuw` reads the amount as unsigned, which agrees with the step only while that points the op's own way.
      const goesOwnWay = typeof amount === "bigint" && amount < 0n === (value.op.name === "arith.subi");
      const isSum = updates > 0 && (typeof amount !== "bigint" || typeof step !== "bigint");
      const readable = { signed: !isSum, unsigned: !isSum && (goesOwnWay || from.type.kind === "pointer") };
      exact = both(exact, both(promisesOf(value.op), readable));
      step = this.plus(step, amount, argument.type);
      value = from;
    }
    return this.checked({ start: this.iteration.loop.operands[argument.index], step, exact, extended: [] });
  }

  /** An argument that takes the value of a recurrence is one itself, if it starts one step behind. */
  private lagging(argument: Value, depth: number): Recurrence | undefined {
    const ahead = argument.owner === this.iteration.before ? this.of(this.iteration.next(argument), depth) : undefined;
    if (!ahead || ahead.step === 0n) return undefined;
    const start = this.iteration.loop.operands[argument.index];
    const [first, second, step] = [start, ahead.start, ahead.step].map((value) => this.asNumber(value, argument.type));
    this.premises.push(this.builder.cmpi("eq", this.builder.add(first, step), second));
    return { ...ahead, start, exact: NEVER_EXACT };
  }

  private derivedStep(op: Operation, [a, b]: readonly Recurrence[]): Step | undefined {
    const { type } = op.result;
    const constant = b?.step === 0n ? constantInteger(b.start) : undefined;
    switch (op.name) {
      case "arith.addi":
        return this.plus(a.step, b.step, type);
      case "arith.subi":
        return this.plus(a.step, this.times(b.step, -1n, type), type);
      case "arith.ori":
        return op.attributes.has("lanebook.disjoint") ? this.plus(a.step, b.step, type) : undefined;
      case "arith.muli":
        return constant === undefined ? undefined : this.times(a.step, constant, type);
      case "arith.shli": {
        const isInRange = constant !== undefined && constant >= 0n && constant < this.numberType(type).width;
        return isInRange ? this.times(a.step, 1n << constant, type) : undefined;
      }
      case "llvm.ptrtoint":
        return this.numberType(type) === this.numberType(a.start.type) ? a.step : undefined;
      case "llvm.getelementptr": {
        if (op.operands.slice(1).every((index) => this.iteration.isInvariant(index))) return a.step;
        const stride = this.numberType(b.start.type) === this.numberType(type) ? this.strideOf(op) : undefined;
        return stride === undefined ? undefined : this.plus(a.step, this.times(b.step, stride, type), type);
      }
      default:
        return undefined;
    }
  }

  private resized(op: Operation, narrow: Recurrence): Recurrence | undefined {
    const kind = resizeOf(op.result)?.kind;
    const { type } = op.result;
    if (!kind) return undefined;
    const reading = kind === "unsigned" ? "unsigned" : "signed";
    const start = this.builder.resize(narrow.start, type, reading);
    const step = typeof narrow.step === "bigint" ? narrow.step : this.asNumber(narrow.step, type);
    if (kind === "same") return { ...narrow, start, step };
    if (kind === "truncate") return this.checked({ ...narrow, start, step, exact: NEVER_EXACT });
    const isExact = narrow.exact[reading] || (narrow.exact.signed && op.attributes.has("lanebook.nneg"));
    const extended = isExact ? narrow.extended : [...narrow.extended, { narrow, reading } as const];
    return { start, step, exact: { signed: true, unsigned: kind === "unsigned" }, extended };
  }

  private derived(op: Operation, depth: number): Recurrence | undefined {
    if (op.regions.length > 0 || !op.has("speculatable") || op.operands.length === 0) return undefined;
    const inputs = op.operands.map((operand) => this.of(operand, depth));
    if (!inputs.every((input) => input !== undefined)) return undefined;
    if (resizeOf(op.result)) return this.resized(op, inputs[0]);
    const step = this.derivedStep(op, inputs);
    if (step === undefined) return undefined;
    const start = this.builder.value(
      op.name,
      inputs.map((input) => input.start),
      op.result.type,
      op.attributes,
    );
    dropPoisonFlags(start.op as Operation);
    const exact = typeof step === "bigint" || step === inputs[0].step ? derivedExactness(op, inputs) : NEVER_EXACT;
    return this.checked({ start, step, exact, extended: inputs.flatMap((input) => input.extended) });
  }
}
