/**
 * How often an `scf.while` goes on before a test of its inductions ends it. The count and what it assumes are computed
 * by new ops in front of the loop; they are dead code if nobody uses them. All counting is in unsigned i64.
 */

import { foldConstants } from "../analysis/constant-folding.js";
import { isReachedInBounds } from "../analysis/dereferenceable.js";
import { sourceName } from "../analysis/naming.js";
import { definedBy, inversePredicates, isPowerOfTwo, swappedPredicates } from "../analysis/patterns.js";
import { type Atom, counterOf, type Polynomial } from "../analysis/polynomial.js";
import { evolutionOf } from "../analysis/scalar-evolution.js";
import type { ExitTest, WhileIteration } from "../analysis/while-iteration.js";
import { type Recurrence, WhileRecurrences } from "../analysis/while-recurrences.js";
import { constantOf, type IntegerPredicate, integerPredicate } from "../dialects/accessors.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import { findHint } from "../dialects/loop-attributes.js";
import type { Attribute } from "../ir/attributes.js";
import { required } from "../ir/diagnostics.js";
import { mayInterrupt } from "../ir/effects.js";
import type { Operation, Value } from "../ir/operation.js";
import { rangeOfBits, type Signedness } from "../ir/ranges.js";
import { i64, integerType, laneWidth } from "../ir/types.js";
import { expandInteger } from "./expand.js";

/** The loop goes on while `moving predicate limit`. */
export interface Comparison {
  readonly predicate: IntegerPredicate;
  readonly tested: Value;
  readonly moving: Recurrence;
  readonly limit: Recurrence;
}

export interface WhileCount {
  /** The number of iterations that pass every counted test. One more iteration starts after them. */
  readonly count: Value;
  /** An `i1` without which the count means nothing. */
  readonly assumption: Value | undefined;
  /** What the assumption says, as clauses for a verdict. */
  readonly conditions: readonly string[];
  readonly comparisons: readonly Comparison[];
  /** The tests that depend on data. */
  readonly uncounted: readonly ExitTest[];
}

type Moving = Pick<Recurrence, "type" | "start" | "step">;

/** A recurrence that must stay within its type up to the last iteration. */
interface RangeCheck {
  readonly recurrence: Moving;
  readonly reading: Signedness;
  readonly rises: boolean;
}

const MEETS_BOUND = "the counter meets its bound exactly";
const NO_WRAP = "the counter does not wrap";

const isPointer = (atom: Atom): atom is Atom & { value: Value } =>
  atom.kind === "value" && atom.value.type.kind === "pointer";
const absolute = (value: bigint): bigint => (value < 0n ? -value : value);

/** With such a step, an induction that misses its limit once misses it for ever. */
const cycles = ({ step, assumptions }: Recurrence): boolean =>
  isPowerOfTwo(absolute(step.constant ?? 0n)) && assumptions.length === 0;

class Counter {
  private readonly builder: CoreBuilder;
  private readonly recurrences: WhileRecurrences;
  /** Each with the words for it. */
  private readonly assumptions = new Map<Value, string>();
  private readonly rangeChecks: RangeCheck[] = [];
  /** For each test that may never fail, whether it will. */
  private readonly meetings: Value[] = [];
  /** Whether the only test must fail some day: nothing else can end the loop, so missing the limit means wrapping. */
  private readonly hasOneWayOut: boolean;

  constructor(private readonly iteration: WhileIteration) {
    this.builder = CoreBuilder.before(iteration.loop);
    this.recurrences = new WhileRecurrences(iteration);
    this.hasOneWayOut = iteration.tests.length === 1 && !mayInterrupt(iteration.loop);
  }

  run(): WhileCount | undefined {
    const { builder, iteration } = this;
    const counts: Value[] = [];
    const comparisons: Comparison[] = [];
    const uncounted: ExitTest[] = [];
    for (const test of iteration.tests) {
      const comparison = this.comparisonOf(test);
      const count = comparison && this.countOf(comparison);
      if (comparison && count) {
        // A later test may be poison when an earlier one ends the loop at once.
        counts.push(iteration.tests.length > 1 ? builder.freeze(count) : count);
        comparisons.push(comparison);
      } else if (iteration.isInvariant(test.value)) {
        const words = `${sourceName(test.value) ?? "a test that no iteration changes"} lets the loop go on`;
        this.assumptions.set(test.truth ? test.value : builder.not(test.value), words);
      } else {
        uncounted.push(test);
      }
    }
    if (counts.length === 0) return undefined;
    if (this.meetings.length === counts.length)
      this.assumptions.set(
        this.meetings.reduce((a, b) => builder.or(a, b)),
        MEETS_BOUND,
      );
    const count = counts.reduce((a, b) => builder.apply("arith.minui", [a, b]));
    for (const check of this.rangeChecks)
      this.assumptions.set(builder.cmpi("ule", count, this.stepsLeft(check)), NO_WRAP);
    const assumption = builder.all([...this.assumptions.keys()].map((each) => builder.freeze(each)));
    return { count, assumption, conditions: [...new Set(this.assumptions.values())], comparisons, uncounted };
  }

  private comparisonOf({ value, truth }: ExitTest): Comparison | undefined {
    const op = definedBy(value, "arith.cmpi", "llvm.icmp");
    const [lhs, rhs] = op?.operands.map((operand) => this.recurrences.of(operand)) ?? [];
    if (!op || !lhs || !rhs) return undefined;
    const predicate = truth ? integerPredicate(op) : inversePredicates[integerPredicate(op)];
    if (lhs.step.constant !== 0n) return { predicate, tested: op.operands[0], moving: lhs, limit: rhs };
    const swapped = { predicate: swappedPredicates[predicate], tested: op.operands[1], moving: rhs, limit: lhs };
    return rhs.step.constant === 0n ? undefined : swapped;
  }

  private startOf({ start, type }: Moving): Value {
    return expandInteger(this.builder, start, type);
  }

  private widen(value: Value): Value {
    if (laneWidth(value.type) > 64)
      this.assumptions.set(this.builder.cmpi("ult", value, 2n ** 62n), "the count is below 2^62");
    return this.builder.resize(value, i64, "unsigned");
  }

  /** The size of a step that goes the given way. A step that is no constant is assumed to. */
  private strideOf({ type, step }: Moving, rises: boolean): Value {
    if (step.constant !== undefined) return this.builder.constant(absolute(step.constant), i64);
    const { builder } = this;
    const frozen = builder.freeze(expandInteger(builder, step, type));
    const size = rises ? frozen : builder.sub(0, frozen);
    this.assumptions.set(builder.cmpi("sgt", size, 0), "the step leads towards the bound");
    return builder.apply("arith.maxui", [this.widen(size), 1n]);
  }

  private stepsLeft({ recurrence, reading, rises }: RangeCheck): Value {
    const { builder } = this;
    const start = this.startOf(recurrence);
    const edge = builder.constant(rangeOfBits(laneWidth(start.type), reading)[rises ? "high" : "low"], start.type);
    const room = rises ? builder.sub(edge, start) : builder.sub(start, edge);
    return builder.apply("arith.divui", [this.widen(room), this.strideOf(recurrence, rises)]);
  }

  private requireInRange(recurrence: Moving, reading: Signedness, otherwiseRises: boolean): void {
    const step = recurrence.step.constant;
    if (step !== 0n) this.rangeChecks.push({ recurrence, reading, rises: step ? step > 0n : otherwiseRises });
  }

  /** Takes on what the recurrence rests on. */
  private assume({ type, assumptions, premises }: Recurrence, rises: boolean): void {
    const { builder } = this;
    const counter = counterOf(this.iteration.loop);
    for (const { value, bits, extension } of assumptions) {
      const [start, step] = [value.given(counter, 0n), required(value.slope(counter), "step")];
      const narrow = { type: integerType(bits), start, step };
      const mustFit = (part: Polynomial, reading: Signedness): void => {
        const whole = expandInteger(builder, part);
        const extended = builder.resize(builder.resize(whole, narrow.type, reading), i64, reading);
        this.assumptions.set(builder.cmpi("eq", whole, extended), NO_WRAP);
      };
      mustFit(start, extension);
      mustFit(step, "signed");
      this.requireInRange(narrow, extension, rises);
    }
    for (const premise of premises) {
      const holds = builder.cmpi("eq", expandInteger(builder, premise, type), 0);
      this.assumptions.set(holds, "the tested value starts one step behind the counter");
    }
  }

  /** `mustprogress` rules out a loop that misses its only limit for ever. */
  private cannotMiss(moving: Recurrence): boolean {
    return cycles(moving) && this.hasOneWayOut && findHint(this.iteration.loop, "mustprogress") !== undefined;
  }

  /** Pointers at constant offsets from one base compare as those offsets do, which makes the count a constant. */
  private offsetsInOneObject({ predicate, tested, moving, limit }: Comparison): Value[] | undefined {
    if (tested.type.kind !== "pointer" || predicate.startsWith("s")) return undefined;
    const evolution = evolutionOf(undefined);
    const numbered = (atom: Atom): Polynomial | undefined =>
      isPointer(atom) ? evolution.numbered(atom.value).value : undefined;
    const gap = limit.start.minus(moving.start).mapAtoms(numbered).constant;
    const [first, second] = [moving, limit].map(({ start }) =>
      start.terms.length === 1 ? start.atoms.find(isPointer)?.value : undefined,
    );
    const isInBounds =
      first && second && [first, second].every((start) => isReachedInBounds(start, evolution.address(first).base));
    if (gap === undefined || !(predicate === "ne" || isInBounds)) return undefined;
    return (gap < 0n ? [-gap, 0n] : [0n, gap]).map((offset) => this.builder.constant(offset, moving.type));
  }

  private countOf(comparison: Comparison): Value | undefined {
    const { predicate, moving, limit } = comparison;
    const step = moving.step.minus(limit.step);
    const approach = limit.step.constant === undefined ? undefined : step.constant;
    const canApproach =
      approach === undefined
        ? limit.step.constant === 0n && predicate !== "eq"
        : approach !== 0n && BigInt.asIntN(Math.min(moving.type.width, 64), approach) === approach;
    if (!canApproach) return undefined;
    const rises = predicate.length === 2 ? (approach ?? 1n) > 0n : predicate[1] === "l";
    if (approach !== undefined && approach > 0n !== rises) return undefined;

    for (const side of [moving, limit]) this.assume(side, rises);
    const [from, to] = this.offsetsInOneObject(comparison) ?? [moving, limit].map((side) => this.startOf(side));
    if (predicate === "eq") return this.widen(this.builder.cmpi("eq", from, to));
    const stride = this.strideOf({ ...moving, step }, rises);
    const [low, high] = rises ? [from, to] : [to, from];
    const isUnit = approach !== undefined && absolute(approach) === 1n;
    if (predicate === "ne") return this.countToEquality(comparison, this.builder.sub(high, low), stride, isUnit);

    const reading = predicate.startsWith("s") ? "signed" : "unsigned";
    const isStrict = predicate.endsWith("t");
    const cannotOvershoot = limit.step.constant === 0n && ((isStrict && isUnit) || this.cannotMiss(moving));
    for (const side of cannotOvershoot ? [] : [moving, limit]) {
      if (!side.exact[reading]) this.requireInRange(side, reading, rises);
    }
    return this.countUpTo(low, high, { reading, isStrict, stride: isUnit ? undefined : stride });
  }

  private countToEquality({ moving, limit }: Comparison, gap: Value, stride: Value, isUnit: boolean): Value {
    const { builder } = this;
    const distance = this.widen(gap);
    const cannotWrap =
      this.hasOneWayOut && moving.assumptions.length === 0 && (moving.exact.signed || moving.exact.unsigned);
    const count = (): Value => builder.apply("arith.divui", [distance, stride]);
    if (isUnit || (limit.step.constant === 0n && (cannotWrap || this.cannotMiss(moving)))) return count();
    const divides = builder.cmpi("eq", builder.apply("arith.remui", [distance, stride]), 0n);
    const isOneOfSeveral = this.iteration.tests.filter((test) => this.comparisonOf(test)).length > 1;
    if (!isOneOfSeveral || limit.step.constant !== 0n || !cycles(moving)) {
      this.assumptions.set(divides, MEETS_BOUND);
      return count();
    }
    // Of `p + 1 == end` and `p + 2 == end`, only one can ever hold if `p` moves by 2.
    const meets = builder.freeze(divides);
    this.meetings.push(meets);
    return builder.select(meets, count(), -1n);
  }

  private countUpTo(low: Value, high: Value, how: { reading: Signedness; isStrict: boolean; stride?: Value }): Value {
    const { builder } = this;
    const { reading, isStrict, stride } = how;
    const sign = reading === "signed" ? "s" : "u";
    if (isStrict && !stride) return this.widen(builder.sub(builder.apply(`arith.max${sign}i`, [high, low]), low));
    const distance = builder.sub(this.widen(builder.sub(high, low)), isStrict ? 1n : 0n);
    let steps = stride ? builder.apply("arith.divui", [distance, stride]) : distance;
    // No run lasts long enough to tell 2 ** 64 iterations from one fewer.
    if (!isStrict && laneWidth(low.type) === 64) steps = builder.apply("arith.minui", [steps, -2n]);
    const runs = builder.cmpi(`${sign}${isStrict ? "lt" : "le"}`, low, high);
    return builder.select(runs, builder.add(steps, 1n), 0n);
  }
}

/** The truth of `value`, if the ops from `first` up to `end` compute it from constants. */
function constantTruth(value: Value, first: Operation | undefined, end: Operation): boolean | undefined {
  const known = new Map<Value, Attribute | undefined>();
  for (let op = first; op && op !== end; op = op.next) {
    const operands = op.operands.map((operand) => known.get(operand) ?? constantOf(operand));
    known.set(op.result, foldConstants(op, operands)?.[0]);
  }
  const truth = known.get(value);
  return truth?.kind === "integer" ? truth.value !== 0n : undefined;
}

/** Undefined when no test can be counted. */
export function countIterations(iteration: WhileIteration): WhileCount | undefined {
  const { loop } = iteration;
  const { previous } = loop;
  const counted = new Counter(iteration).run();
  if (!counted?.assumption) return counted;
  const holds = constantTruth(counted.assumption, previous ? previous.next : loop.block.first, loop);
  if (holds === undefined) return counted;
  return holds ? { ...counted, assumption: undefined, conditions: [] } : undefined;
}
