/** What counting an `scf.while` must know of a tested value, beyond its scalar evolution. */
import { gepFlags } from "../dialects/accessors.js";
import type { Operation, Value } from "../ir/operation.js";
import type { Signedness } from "../ir/ranges.js";
import { type IntegerType, integerType, isInteger } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { inductionOf } from "./inductions.js";
import { definedBy } from "./patterns.js";
import { type Atom, counterOf, Polynomial } from "./polynomial.js";
import { type Evolution, type NoWrap, ScalarEvolution } from "./scalar-evolution.js";
import type { WhileIteration } from "./while-iteration.js";

/** What a runtime check must confirm. */
interface Grounds {
  readonly assumptions: NoWrap[];
  /** Each must be zero: an argument that lags behind another value must also start one step behind. */
  readonly premises: Polynomial[];
}

/** `start + k * step` in iteration k, modulo the width of `type`. A pointer is an atom, and counts in bytes. */
export interface Recurrence extends Grounds {
  readonly type: IntegerType;
  readonly start: Polynomial;
  readonly step: Polynomial;
  /** In which readings the value is poison rather than wrapped. */
  readonly exact: Readonly<Record<Signedness, boolean>>;
}

const isInBounds = (gep: Operation): boolean => ((gep.integer("noWrapFlags") ?? 0) & gepFlags.nusw) !== 0;

export class WhileRecurrences {
  private readonly evolution: ScalarEvolution;

  constructor(private readonly iteration: WhileIteration) {
    this.evolution = new ScalarEvolution(iteration.loop, iteration);
  }

  of(value: Value): Recurrence | undefined {
    const bits = this.bitsOf(value);
    if (!bits) return undefined;
    const { value: polynomial, assumptions } = this.modular(value);
    const grounds = { assumptions: [...assumptions], premises: [] };
    const linear = this.evolution.linear(
      polynomial.mapAtoms((atom) => this.lagging(atom, bits, grounds)).wrapped(bits),
    );
    if (!linear) return undefined;
    const isExact = (reading: Signedness): boolean => linear.step.constant === 0n || this.isExact(value, reading);
    const exact = { signed: isExact("signed"), unsigned: isExact("unsigned") };
    return { ...linear, type: integerType(bits), exact, ...grounds };
  }

  private bitsOf({ type }: Value): number | undefined {
    if (type.kind === "pointer") return dataLayoutOf(this.iteration.loop).indexBits(type.addressSpace);
    return isInteger(type) ? type.width : undefined;
  }

  private modular(value: Value): Evolution {
    return value.type.kind === "pointer" ? this.evolution.numbered(value) : this.evolution.modular(value);
  }

  /** An argument that takes the value of a recurrence is one itself, if it starts one step behind. */
  private lagging(atom: Atom, bits: number, { assumptions, premises }: Grounds): Polynomial | undefined {
    const { iteration } = this;
    if (atom.kind !== "value" || atom.value.owner !== iteration.before || this.bitsOf(atom.value) !== bits)
      return undefined;
    const ahead = this.modular(iteration.next(atom.value));
    const { start, step } = this.evolution.linear(ahead.value) ?? {};
    if (!start || !step || step.constant === 0n) return undefined;
    const first = this.modular(iteration.init(atom.value)).value;
    assumptions.push(...ahead.assumptions);
    premises.push(first.plus(step).minus(start));
    return first.plus(step.times(Polynomial.atom(counterOf(iteration.loop))));
  }

  private isExact(value: Value, reading: Signedness): boolean {
    if (!isInteger(value.type)) return reading === "unsigned" && this.staysInBounds(value);
    const [exact, modular] = [this.evolution.exact(value, reading), this.evolution.modular(value)];
    const step = exact.assumptions.length === modular.assumptions.length && this.evolution.linear(exact.value)?.step;
    // The step is read as signed, in the width of the value, so it must fit that.
    if (!step || step.key !== this.evolution.linear(modular.value.wrapped(value.type.width))?.step.key) return false;
    const [{ coefficient }] = step.terms;
    const isOneValue = step.terms.length === 1 && step.atoms.length === 1 && coefficient * coefficient === 1n;
    return step.constant !== undefined || (reading === "signed" && isOneValue);
  }

  private staysInBounds(original: Value): boolean {
    const { iteration } = this;
    const pointer = iteration.resolve(original);
    if (iteration.isInvariant(pointer)) return true;
    const gep = definedBy(pointer, "llvm.getelementptr");
    if (gep) {
      const [base, ...indices] = gep.operands;
      const hasConstantSteps = this.evolution.linear(this.modular(pointer).value)?.step.constant !== undefined;
      const isExactIndex = (index: Value): boolean =>
        iteration.isInvariant(index) || (hasConstantSteps && this.of(index)?.exact.signed === true);
      return isInBounds(gep) && indices.every(isExactIndex) && this.staysInBounds(base);
    }
    const induction = pointer.owner === iteration.before ? inductionOf(iteration.loop, pointer, iteration) : undefined;
    if (!induction) return false;
    const fits = induction.updates.length === 1 || this.evolution.stepOf(induction)?.value.constant !== undefined;
    return fits && induction.updates.every(isInBounds);
  }
}
