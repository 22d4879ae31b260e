/**
 * Writes integers and addresses as polynomials, as seen from one loop.
 *
 * The counters of that loop and of the loops within it are atoms, and so is any value that cannot be taken apart.
 * A polynomial equals its value modulo the value's width. To widen one, it must be exact: that needs `nsw` or `nuw`
 * on the way, or else an assumption that a runtime check has to confirm.
 *
 *   for (int i = 1; i < n; i++) a[2 * i + m]      with k iterations done, the address is a + 8k + 4m + 8
 *
 * An `scf.while` is seen along the path that goes on. What it does not define is then left whole, as an atom.
 */

import { constantInteger, forParts, hasOverflowFlag, integerPredicate } from "../dialects/accessors.js";
import { STRUCTURED_GEP, structuredPath } from "../dialects/llvm/structured-gep.js";
import { required } from "../ir/diagnostics.js";
import { cachedUntilEdit } from "../ir/edit-count.js";
import { getOrAdd } from "../ir/lists.js";
import type { ByOp } from "../ir/names.js";
import type { Operation, Value } from "../ir/operation.js";
import type { Signedness } from "../ir/ranges.js";
import { isInteger, laneWidth } from "../ir/types.js";
import { type DataLayout, dataLayoutOf } from "../targets/data-layout.js";
import { logicalLayoutOf } from "../targets/logical-layout.js";
import { constantTripCount, type Induction, type Iteration, inductionOf } from "./inductions.js";
import { definedBy, displacementOf } from "./patterns.js";
import { type Atom, counterOf, Polynomial } from "./polynomial.js";

/** In every iteration, `value` fits in `bits` bits. It is linear in the loop's counter. */
export interface NoWrap {
  readonly value: Polynomial;
  readonly bits: number;
  readonly extension: Signedness;
}

export interface Evolution {
  readonly value: Polynomial;
  readonly assumptions: readonly NoWrap[];
}

/** `value` is the offset from `base` in bytes. */
export interface Address extends Evolution {
  readonly base: Value;
}

/** `modular` asks only for the value's own bits. */
type Reading = Signedness | "modular";

const MAX_DEPTH = 32;
const MAX_ATOMS = 48;

const plain = (value: Polynomial): Evolution => ({ value, assumptions: [] });

const constant = (value: bigint | number): Evolution => plain(Polynomial.of(value));
const timesCounter = (step: Evolution, loop: Operation): Evolution =>
  combine(step, plain(Polynomial.atom(counterOf(loop))), "times");

function combine(a: Evolution, b: Evolution, operator: "plus" | "minus" | "times"): Evolution {
  return { value: a.value[operator](b.value), assumptions: [...new Set([...a.assumptions, ...b.assumptions])] };
}

const BINARY_OPERATORS: ByOp<"plus" | "minus" | "times"> = {
  "arith.addi": "plus",
  "arith.subi": "minus",
  "arith.muli": "times",
};

function cannotWrap(op: Operation, reading: Reading): boolean {
  return reading === "modular" || hasOverflowFlag(op, reading === "signed" ? "nsw" : "nuw");
}

export class ScalarEvolution {
  private readonly known = new Map<string, Evolution>();
  private readonly addresses = new Map<Value, Address>();
  private depth = 0;
  private knownLayout: DataLayout | undefined;

  /** Without a loop, nothing has a counter and nothing is assumed. */
  constructor(
    readonly loop?: Operation,
    private readonly continuing?: Iteration,
  ) {}

  /** The polynomial as `start + step * iteration`, if neither changes with the loop. */
  linear(polynomial: Polynomial): { start: Polynomial; step: Polynomial } | undefined {
    const counter = counterOf(required(this.loop, "loop"));
    const [start, step] = [polynomial.given(counter, 0n), polynomial.slope(counter)];
    return step && this.isInvariant(start) && this.isInvariant(step) ? { start, step } : undefined;
  }

  /** Whether no iteration of the loop, or of a loop within it, changes the polynomial. */
  isInvariant(polynomial: Polynomial): boolean {
    return polynomial.atoms.every((atom) => atom.kind === "value" && !this.loop?.defines(atom.value));
  }

  /** The integer, read as signed or unsigned, modulo 2 ** 64. */
  extended(value: Value, extension: Signedness): Evolution {
    return this.read(value, laneWidth(value.type) >= 64 ? "modular" : extension);
  }

  /** The integer, modulo its own width. */
  modular(value: Value): Evolution {
    return this.read(value, "modular");
  }

  /** The integer as a number, which a value that would wrap is not. */
  exact(value: Value, extension: Signedness): Evolution {
    return this.read(value, extension);
  }

  /** A pointer as an integer. */
  numbered(pointer: Value): Evolution {
    const address = this.address(pointer);
    const base = Polynomial.atom({ kind: "value", value: address.base, extension: "signed" });
    return combine(address, plain(base), "plus");
  }

  address(pointer: Value): Address {
    return getOrAdd(this.addresses, pointer, () => this.findAddress(pointer));
  }

  private findAddress(pointer: Value): Address {
    let offset = constant(0);
    let base = this.resolve(pointer);
    for (let steps = 0; steps < MAX_DEPTH; steps++) {
      const step = this.addressStep(base);
      if (!step) break;
      offset = combine(offset, step, "plus");
      base = this.resolve(step.base);
    }
    return { base, value: offset.value.wrapped(this.indexBits(pointer)), assumptions: offset.assumptions };
  }

  /** What one iteration adds to the induction; for a pointer, in bytes. */
  stepOf({ argument, updates }: Induction, reading: Reading = "modular"): Evolution | undefined {
    let step = constant(0);
    let current = argument;
    for (const op of updates) {
      const other = this.resolve(op.operands[0]) === current ? op.operands[1] : op.operands[0];
      const amount = op.name === "llvm.getelementptr" ? this.gepOffset(op) : this.read(other, reading);
      if (!amount) return undefined;
      step = combine(step, amount, op.name === "arith.subi" ? "minus" : "plus");
      current = op.result;
    }
    return step;
  }

  /** The number of iterations of a loop with step 1, provided that it runs at all. */
  tripCount(loop: Operation): Polynomial | undefined {
    const { lower, upper, step, isUnsigned } = forParts(loop);
    if (constantInteger(step) !== 1n) return undefined;
    const extension = isUnsigned ? "unsigned" : "signed";
    const end = (constantInteger(lower) === 0n && this.countUnlessZero(upper)) || this.extended(upper, extension);
    const count = combine(end, this.extended(lower, extension), "minus");
    return count.assumptions.length === 0 ? count.value : undefined;
  }

  /**
   * A loop that counts down is raised to one from 0 to `high >= low ? zext(high - low) + 1 : 0`. If it runs, the
   * comparison has held, and so the difference is exact.
   */
  private countUnlessZero(upper: Value): Evolution | undefined {
    const [condition, count, otherwise] = definedBy(upper, "arith.select")?.operands ?? [];
    const test = condition && definedBy(condition, "arith.cmpi");
    if (!test || constantInteger(otherwise) !== 0n || laneWidth(upper.type) !== 64) return undefined;
    const predicate = integerPredicate(test);
    if (predicate === "eq" || predicate === "ne") return undefined;
    const [high, low] = predicate[1] === "g" ? test.operands : test.operands.toReversed();
    const reading = predicate[0] === "s" ? "signed" : "unsigned";
    const difference = combine(this.extended(high, reading), this.extended(low, reading), "minus");
    const isDifference = (value: Value): boolean => {
      const excess = this.modular(value).value.minus(this.modular(high).value).plus(this.modular(low).value);
      return value.type === high.type && excess.wrapped(laneWidth(value.type)).constant === 0n;
    };
    const { value, assumptions } = this.modular(count);
    const exact = value.mapAtoms((atom) =>
      atom.kind === "value" && atom.extension === "unsigned" && isDifference(atom.value) ? difference.value : undefined,
    );
    return { value: exact, assumptions: [...assumptions, ...difference.assumptions] };
  }

  /** The counter's value in the last iteration. It may depend on the counters of the loops around it. */
  lastIterationInNest(loop: Operation): Polynomial | undefined {
    if (loop.name !== "scf.for") return undefined;
    const count = constantTripCount(loop);
    const trips = count === undefined ? this.tripCount(loop) : Polynomial.of(count);
    const isKnown = trips?.atoms.every((atom) => atom.kind === "counter" || !this.loop?.defines(atom.value));
    return isKnown ? trips?.plus(-1) : undefined;
  }

  /** The same where it is invariant, and otherwise the counter itself, as an unknown. */
  lastIteration(loop: Operation): Polynomial {
    const last = this.lastIterationInNest(loop);
    return last && this.isInvariant(last) ? last : Polynomial.atom(counterOf(loop));
  }

  private layout(near: Value): DataLayout {
    this.knownLayout ??= dataLayoutOf(near.op ?? near.block.terminator);
    return this.knownLayout;
  }

  private indexBits(pointer: Value): number {
    return pointer.type.kind === "pointer" ? this.layout(pointer).indexBits(pointer.type.addressSpace) : 64;
  }

  /** The loop with a counter whose body has this argument. */
  private countedLoopOf(argument: Value): Operation | undefined {
    const owner = argument.op ? undefined : argument.block.parentOp;
    if (this.continuing) return argument.block === this.loop?.body ? owner : undefined;
    return owner?.name === "scf.for" && this.loop?.contains(owner) ? owner : undefined;
  }

  private resolve(value: Value): Value {
    return this.continuing?.resolve(value) ?? value;
  }

  private staysWhole(value: Value): boolean {
    return this.continuing !== undefined && !this.continuing.loop.defines(value);
  }

  private addressStep(pointer: Value): Address | undefined {
    if (pointer.type.kind !== "pointer" || this.staysWhole(pointer)) return undefined;
    if (pointer.op?.name === "llvm.getelementptr" || pointer.op?.name === STRUCTURED_GEP) {
      const offset = pointer.op.name === STRUCTURED_GEP ? this.pathOffset(pointer.op) : this.gepOffset(pointer.op);
      return offset && { ...offset, base: pointer.op.operands[0] };
    }
    const loop = this.countedLoopOf(pointer);
    const induction = loop && inductionOf(loop, pointer, this.continuing);
    const step = induction && this.stepOf(induction);
    return step && { ...timesCounter(step, loop), base: induction.init };
  }

  private gepOffset(gep: Operation): Evolution | undefined {
    const displacement = displacementOf(gep, this.layout(gep.result));
    const add = (offset: Evolution, [index, size]: readonly [Value, number]): Evolution =>
      combine(offset, combine(this.gepIndex(index, gep.result), constant(size), "times"), "plus");
    return displacement?.terms.reduce(add, constant(displacement.bytes));
  }

  private pathOffset(gep: Operation): Evolution {
    const layout = logicalLayoutOf(gep);
    const offsets = structuredPath(gep).steps.map((step) => {
      if (step.kind === "field" && step.aggregate.kind === "struct") {
        return constant(layout.fieldOffset(step.aggregate, step.field));
      }
      // An index that must lie in a short array reads the same with a sign, where `nsw` helps.
      const isShort = step.kind === "element" && (step.length ?? Infinity) <= 2 ** (laneWidth(step.index.type) - 1);
      const unsigned = this.extended(step.index, "unsigned");
      const index = isShort && unsigned.assumptions.length > 0 ? this.extended(step.index, "signed") : unsigned;
      return combine(index, constant(layout.strideOf(step.aggregate)), "times");
    });
    return offsets.reduce((sum, offset) => combine(sum, offset, "plus"), constant(0));
  }

  private gepIndex(index: Value, pointer: Value): Evolution {
    return this.read(index, laneWidth(index.type) >= this.indexBits(pointer) ? "modular" : "signed");
  }

  private read(original: Value, reading: Reading): Evolution {
    const value = this.resolve(original);
    const key = `${reading}${value.id}`;
    const known = this.known.get(key);
    if (known) return known;

    this.depth++;
    const found =
      this.depth > MAX_DEPTH ? undefined : (this.takeApart(value, reading) ?? this.assumeFits(value, reading));
    this.depth--;
    const atom: Atom = { kind: "value", value, extension: reading === "unsigned" ? "unsigned" : "signed" };
    // A counter stays linear however long its start and step are; they have met the limit themselves.
    const isKept = found && (!value.op || found.value.atoms.length <= MAX_ATOMS);
    const evolution = isKept ? found : plain(Polynomial.atom(atom));
    this.known.set(key, evolution);
    return evolution;
  }

  private assumeFits(value: Value, reading: Reading): Evolution | undefined {
    return reading === "modular" ? undefined : this.lowBits(value, laneWidth(value.type), reading);
  }

  /** The low bits of a value that moves linearly with the loop, on the assumption that they do not wrap. */
  private lowBits(value: Value, bits: number, extension: Signedness): Evolution | undefined {
    if (!this.loop?.defines(value) || bits > 32) return undefined;
    const modular = this.modular(value);
    const wrapped = modular.value.wrapped(bits);
    const { start } = this.linear(wrapped) ?? {};
    if (!start) return undefined;

    const isNegativeConstant = extension === "unsigned" && (start.constant ?? 0n) < 0n;
    const exact = isNegativeConstant ? wrapped.plus(1n << BigInt(bits)) : wrapped;
    return { value: exact, assumptions: [...modular.assumptions, { value: exact, bits, extension }] };
  }

  private takeApart(value: Value, reading: Reading): Evolution | undefined {
    if (!isInteger(value.type)) return undefined;
    const number = constantInteger(value);
    if (number !== undefined)
      return constant(reading === "unsigned" ? BigInt.asUintN(value.type.width, number) : number);
    if (this.staysWhole(value)) return undefined;
    if (!value.op) return this.takeApartArgument(value, reading);
    return value.op.results.length === 1 ? this.takeApartOp(value.op, reading) : undefined;
  }

  private takeApartArgument(argument: Value, reading: Reading): Evolution | undefined {
    const loop = this.countedLoopOf(argument);
    if (!loop) return undefined;
    const advance = (start: Evolution, step: Evolution): Evolution => combine(start, timesCounter(step, loop), "plus");

    if (loop.name === "scf.for" && argument.index === 0) {
      const { lower, step, isUnsigned } = forParts(loop);
      const own = isUnsigned ? "unsigned" : "signed";
      const staysPositive = !isUnsigned && (constantInteger(lower) ?? -1n) >= 0n;
      if (reading !== "modular" && reading !== own && !staysPositive) return undefined;
      const bounds = reading === "modular" && laneWidth(argument.type) >= 64 ? reading : own;
      return advance(this.read(lower, bounds), this.read(step, bounds));
    }

    const induction = inductionOf(loop, argument, this.continuing);
    if (!induction) return undefined;
    const isExact = { modular: true, signed: induction.noSignedWrap, unsigned: induction.noUnsignedWrap }[reading];
    const amount = isExact ? this.stepOf(induction, reading) : undefined;
    return amount && advance(this.read(induction.init, reading), amount);
  }

  private takeApartOp(op: Operation, reading: Reading): Evolution | undefined {
    const [lhs, rhs] = op.operands;
    const binary = (operator: "plus" | "minus" | "times"): Evolution =>
      combine(this.read(lhs, reading), this.read(rhs, reading), operator);
    const operator = BINARY_OPERATORS[op.name];
    if (operator) return cannotWrap(op, reading) ? binary(operator) : undefined;

    const width = laneWidth(op.result.type);
    const amount = rhs && constantInteger(rhs);
    switch (op.name) {
      case "arith.shli":
        if (amount === undefined || amount < 0n || amount >= width || !cannotWrap(op, reading)) return undefined;
        return combine(this.read(lhs, reading), constant(1n << amount), "times");
      case "arith.ori":
        return op.attributes.has("lanebook.disjoint") || this.fitsInLowZeros(lhs, amount) ? binary("plus") : undefined;
      case "arith.xori":
        if (amount !== -1n || reading === "unsigned") return undefined;
        return combine(constant(-1), this.read(lhs, reading), "minus");
      case "arith.andi": {
        const isLowMask = amount !== undefined && amount >= 255n && (amount & (amount + 1n)) === 0n;
        return isLowMask ? this.lowBits(lhs, amount.toString(2).length, "unsigned") : undefined;
      }
      case "arith.shrsi": {
        const undoesShift =
          amount !== undefined && lhs.op?.name === "arith.shli" && constantInteger(lhs.op.operands[1]) === amount;
        if (!undoesShift || !lhs.op || amount <= 0n || amount >= width || reading === "unsigned") return undefined;
        return this.lowBits(lhs.op.operands[0], width - Number(amount), "signed");
      }
      case "arith.trunci":
        return cannotWrap(op, reading) ? this.read(lhs, laneWidth(lhs.type) >= 64 ? "modular" : reading) : undefined;
      case "arith.extsi":
      case "arith.index_cast":
        return this.resized(op, "signed", reading);
      case "arith.extui":
      case "arith.index_castui":
        return op.attributes.has("lanebook.nneg")
          ? this.resized(op, "signed", "modular")
          : this.resized(op, "unsigned", reading);
      case "llvm.ptrtoint":
        return this.continuing && reading === "modular" && width === this.indexBits(lhs)
          ? this.numbered(lhs)
          : undefined;
      default:
        return undefined;
    }
  }

  private resized(cast: Operation, extension: Signedness, reading: Reading): Evolution | undefined {
    const [operand] = cast.operands;
    if (laneWidth(operand.type) >= laneWidth(cast.result.type)) {
      return reading === "modular" ? this.modular(operand) : undefined;
    }
    const isLost = laneWidth(cast.result.type) > 64 || (extension === "signed" && reading === "unsigned");
    return isLost ? undefined : this.extended(operand, extension);
  }

  /** Whether `value | constant` is a sum, because the value is a multiple of a larger power of two. */
  private fitsInLowZeros(value: Value, constant: bigint | undefined): boolean {
    if (constant === undefined || constant < 0n) return false;
    const multiple = 1n << BigInt(constant.toString(2).length);
    const { value: polynomial, assumptions } = this.modular(value);
    return assumptions.length === 0 && polynomial.terms.every((term) => term.coefficient % multiple === 0n);
  }
}

/** The one that all who ask share, as long as the IR stays as it is. */
export const evolutionOf = cachedUntilEdit((loop: Operation | undefined) => new ScalarEvolution(loop));
