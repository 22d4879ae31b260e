/**
 * A small plane of a nest's iterations, with the dependences between them, found by running its addresses.
 *
 * Each unknown gets a small value. Loops around the plane stay at one iteration, and loops within it run in full.
 *
 *   for i { for j { a[i][j] = a[i - 1][j] } }      with n = 8: 64 points, and an arrow to each from the one above
 */

import { forParts } from "../dialects/accessors.js";
import { getOrAdd, range } from "../ir/lists.js";
import type { Operation, Value } from "../ir/operation.js";
import { accessesIn, type LoopAccess } from "./accesses.js";
import { loopsAround } from "./directions.js";
import { inductionOf } from "./inductions.js";
import { loopsWithin } from "./loops.js";
import { sourceName } from "./naming.js";
import { globalName } from "./objects.js";
import { type Atom, atomKey, counterOf, Polynomial } from "./polynomial.js";
import { evolutionOf } from "./scalar-evolution.js";

export interface SamplePoint {
  /** How many iterations the outer and the inner loop of the plane have finished. */
  readonly iterations: readonly [number, number];
  /** Where it is drawn: a triangle's rows start where their counters do. */
  readonly place: readonly [number, number];
}

export interface SampleArrow {
  /** Positions in the list of points. */
  readonly from: number;
  readonly to: number;
  /** `flow`: the later one needs what the earlier one computed. `order`: it overwrites what that one used. */
  readonly kind: "flow" | "order";
}

export interface SampleSpace {
  /** In the order of the source. */
  readonly points: readonly SamplePoint[];
  readonly arrows: readonly SampleArrow[];
  /** Such as `n = 8`. */
  readonly choices: readonly string[];
  /** How many accesses have an address that could not be followed. */
  readonly unknownAccesses: number;
  /** Whether a loop has more iterations than were run. */
  readonly isCut: boolean;
}

const SIDE = 8;
/** For a loop around the plane. In its middle, a triangle's plane is neither empty nor full. */
const FIXED_ITERATION = 5;
/** For an unknown that bounds no loop, such as the length of a row. */
const OTHER_UNKNOWN = 12;

const nameIn = (atom: Atom): string | undefined => (atom.kind === "value" ? sourceName(atom.value) : undefined);
/** One variable may be several atoms, such as `n` with and without a sign. */
const keyOf = (atom: Atom): string => nameIn(atom) ?? atomKey(atom);

class Sampler {
  private readonly values = new Map<string, number>();
  private readonly choices = new Map<string, string>();
  private readonly points: SamplePoint[] = [];
  private readonly arrows = new Map<string, SampleArrow>();
  /** For each address, the point that last stored to it, and those that have loaded it since. */
  private readonly history = new Map<string, { writer?: number; readers: number[] }>();
  private readonly accesses: Map<Operation, LoopAccess>;
  private readonly sizes: Set<string>;
  private isCut = false;

  constructor(
    private readonly nest: Operation,
    private readonly outer: Operation,
    private readonly inner: Operation,
  ) {
    this.accesses = new Map(accessesIn(nest, inner.nested()).map((access) => [access.op, access]));
    const lasts = [nest, ...loopsWithin(nest)].flatMap((loop) => evolutionOf(nest).lastIterationInNest(loop) ?? []);
    this.sizes = new Set(lasts.flatMap((last) => last.atoms).map(keyOf));
  }

  private choose(atom: Atom): number {
    const value = this.sizes.has(keyOf(atom)) ? SIDE : OTHER_UNKNOWN;
    const name = nameIn(atom);
    if (name) this.choices.set(name, `${name} = ${value}`);
    return value;
  }

  private evaluate(polynomial: Polynomial): number {
    const sampleOf = (atom: Atom): number => getOrAdd(this.values, keyOf(atom), () => this.choose(atom));
    return Number(polynomial.mapAtoms((atom) => Polynomial.of(sampleOf(atom))).constantTerm);
  }

  private iterationsOf(loop: Operation): number[] {
    const last = evolutionOf(this.nest).lastIterationInNest(loop);
    const count = last ? this.evaluate(last) + 1 : Infinity;
    if (count > SIDE) this.isCut = true;
    return range(Math.max(0, Math.min(SIDE, count)));
  }

  private enter(loop: Operation, iteration: number): void {
    this.values.set(atomKey(counterOf(loop)), iteration);
  }

  private addArrow(from: number | undefined, to: number, kind: SampleArrow["kind"]): void {
    const key = `${from} ${to}`;
    if (from !== undefined && from !== to && this.arrows.get(key)?.kind !== "flow")
      this.arrows.set(key, { from, to, kind });
  }

  private touch({ base, offset, writes }: LoopAccess, point: number): void {
    const address = `${globalName(base) ?? base.id} ${this.evaluate(offset)}`;
    const past = getOrAdd(this.history, address, () => ({ readers: [] }));
    if (!writes) {
      this.addArrow(past.writer, point, "flow");
      past.readers.push(point);
      return;
    }
    for (const earlier of [past.writer, ...past.readers]) this.addArrow(earlier, point, "order");
    this.history.set(address, { writer: point, readers: [] });
  }

  private runBody(holder: Operation, point: number): void {
    for (const op of holder.blocks.flatMap((block) => block.ops())) {
      const access = this.accesses.get(op);
      if (access?.linear) this.touch(access, point);
      if (!op.has("loop")) this.runBody(op, point);
      else {
        for (const iteration of this.iterationsOf(op)) {
          this.enter(op, iteration);
          this.runBody(op, point);
        }
      }
    }
  }

  private startOf(loop: Operation): number {
    const { value } = evolutionOf(this.nest).modular(forParts(loop).lower);
    const moved = value.mapAtoms((atom) => (atom.kind === "value" ? Polynomial.of(0) : undefined));
    return this.evaluate(moved.symbolicPart);
  }

  private runPlane([loop, ...within]: readonly Operation[], iterations: readonly number[]): void {
    const isAxis = loop === this.outer || loop === this.inner;
    const all = this.iterationsOf(loop);
    const carries = (argument: Value): boolean => !inductionOf(loop, argument);
    for (const iteration of isAxis ? all : all.slice(0, FIXED_ITERATION + 1).slice(-1)) {
      this.enter(loop, iteration);
      const point = this.points.length;
      if (loop !== this.inner) this.runPlane(within, isAxis ? [iteration] : iterations);
      else {
        const [row] = iterations;
        this.points.push({ iterations: [row, iteration], place: [row, this.startOf(loop) + iteration] });
        this.runBody(loop, point);
      }
      const hasPoints = point > 0 && this.points.length > point;
      if (isAxis && iteration > 0 && hasPoints && forParts(loop).iterArgs.some(carries))
        this.addArrow(point - 1, point, "flow");
    }
  }

  sample(): SampleSpace {
    this.runPlane(loopsAround(this.inner.body.terminator, this.nest), []);
    const unknownAccesses = [...this.accesses.values()].filter(({ linear }) => !linear).length;
    return {
      points: this.points,
      arrows: [...this.arrows.values()],
      choices: [...this.choices.values()],
      unknownAccesses,
      isCut: this.isCut,
    };
  }
}

/** `outer` holds `inner`. Undefined if a loop around them is not counted. */
export function sampleSpace(outer: Operation, inner: Operation): SampleSpace | undefined {
  const around = loopsAround(inner.body.terminator, undefined);
  const counted = around.slice(around.findLastIndex(({ name }) => name !== "scf.for") + 1);
  return counted.includes(outer) ? new Sampler(counted[0], outer, inner).sample() : undefined;
}
