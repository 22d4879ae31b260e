/**
 * Emits a nest over columns strip by strip. Each sweep goes along the rows of the strip, and each column still takes
 * its rows in their order.
 *
 *   for each strip of columns:
 *     for j { s[j] = 0 }                               a stretch
 *     for i { for j <= i { s[j] += a[i][j] } }         a sweep from j to n, interchanged
 *     for j { c[j] = s[j] / n }
 *
 * The loops of a sweep have the identity of the source's loops.
 */

import { forParts } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { liveResults } from "../../../edits/close-inductions.js";
import { expandInteger } from "../../../edits/expand.js";
import { recompute } from "../../../edits/rebuild.js";
import { counterIn, forEachTile, loopOver, type Span, spanOf, standFor, widen } from "../../../edits/spans.js";
import { Mapping } from "../../../ir/clone.js";
import { required } from "../../../ir/diagnostics.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { inputsOf } from "../products/product.js";
import { type Scratch, scratchFor } from "../scratch.js";
import type { Edge, Sweep } from "./column-nest.js";
import { type Expansion, initOf } from "./expansion.js";

/** The bound in one column. `first` is the nest's first column. */
export function edgeAt(builder: CoreBuilder, { start, slope }: Edge, column: Value, first: Value): Value {
  const origin = expandInteger(builder, start);
  return slope === 0 ? origin : builder.add(origin, builder.mul(builder.sub(column, first), slope));
}

/** One column of a strip, as a part sees it. */
interface Column {
  readonly mapping: Mapping;
  /** Makes the values of the loop over columns known to `mapping`. */
  provide(values: readonly Value[]): Value[];
  save(expanded: Value, value: Value): void;
}

class StripEmitter {
  private readonly buffers: Map<Value, Scratch>;

  constructor(
    private readonly expansion: Expansion,
    private readonly all: Span,
    private readonly width: number,
  ) {
    const take = scratchFor(expansion.columns);
    this.buffers = new Map(expansion.expanded.map((value) => [value, take("expanded", value.type, width)]));
  }

  private enter(builder: CoreBuilder, strip: Span, counter: Value): Column {
    const { columns } = this.expansion;
    const mapping = new Mapping().set(counterIn(columns), counter);
    const place = builder.sub(widen(builder, columns, counter), strip.from);
    const addressOf = (value: Value): Value => {
      const { address, type } = required(this.buffers.get(value), "buffer");
      return builder.gep(address, type, [place]);
    };
    const provideOne = (value: Value): Value => {
      if (value.block !== columns.body || mapping.values.has(value)) return mapping.get(value);
      if (this.buffers.has(value)) {
        const loaded = builder.load(value.type, addressOf(value));
        loaded.name = value.name;
        return mapping.set(value, loaded).get(value);
      }
      for (const operand of value.op?.operands ?? []) provideOne(operand);
      return recompute(builder, value, columns, mapping);
    };
    return {
      mapping,
      provide: (values) => values.map(provideOne),
      save: (expanded, value) => void builder.store(value, addressOf(expanded)),
    };
  }

  /** Runs the stretch at that position, and gives the next sweep its first values. Gives the values that the last one carries. */
  private stretch(builder: CoreBuilder, strip: Span, position: number, starts: readonly Value[]): readonly Value[] {
    const { columns, stretches, sweeps, expanded } = this.expansion;
    const [ops, next] = [stretches[position], sweeps.at(position)];
    const { iterArgs, yields } = forParts(columns);
    const runColumn = (inside: CoreBuilder, counter: Value, carried: readonly Value[]): Value[] => {
      const { mapping, provide, save } = this.enter(inside, strip, counter);
      if (!next) mapping.setAll(iterArgs, carried);
      provide(inputsOf(ops));
      for (const op of ops) inside.clone(op, mapping);
      for (const value of expanded.filter(({ op }) => op && ops.includes(op))) save(value, mapping.get(value));
      if (!next) return provide(yields);
      for (const result of liveResults(next)) save(result, provide([initOf(result)])[0]);
      return [];
    };
    const made = loopOver(builder, columns, strip, runColumn, starts);
    // The verdict must say what becomes of the source loop's reductions.
    if (!next && iterArgs.some(({ isUsed }) => isUsed)) standFor(made, columns);
    return made.results;
  }

  /** The rows that any column of the strip has. */
  private rowsOf(builder: CoreBuilder, { lower, upper }: Sweep, strip: Span): Span {
    const last = builder.sub(strip.to, 1);
    return {
      from: edgeAt(builder, lower, lower.slope < 0 ? last : strip.from, this.all.from),
      to: edgeAt(builder, upper, upper.slope > 0 ? last : strip.from, this.all.from),
    };
  }

  /** The columns of the strip for which `lower <= row < upper`. */
  private columnsOf(builder: CoreBuilder, { lower, upper }: Sweep, strip: Span, row: Value): Span {
    const crossing = ({ start, slope }: Edge): Value =>
      builder.add(this.all.from, builder.mul(builder.sub(row, expandInteger(builder, start)), slope));
    let { from, to } = strip;
    if (lower.slope < 0) from = builder.apply("arith.maxsi", [from, crossing(lower)]);
    if (lower.slope > 0) to = builder.apply("arith.minsi", [to, builder.add(crossing(lower), 1)]);
    if (upper.slope > 0) from = builder.apply("arith.maxsi", [from, builder.add(crossing(upper), 1)]);
    if (upper.slope < 0) to = builder.apply("arith.minsi", [to, crossing(upper)]);
    return { from, to };
  }

  private sweep(builder: CoreBuilder, strip: Span, loop: Operation, shape: Sweep): void {
    const { columns } = this.expansion;
    const overRows = loopOver(builder, loop, this.rowsOf(builder, shape, strip), (inRow, row) => {
      const own = this.columnsOf(inRow, shape, strip, widen(inRow, loop, row));
      const overColumns = loopOver(inRow, columns, own, (inside, counter) => {
        const { mapping, provide, save } = this.enter(inside, strip, counter);
        provide(inputsOf(loop.body.ops()));
        const carried = liveResults(loop);
        const currents = carried.map(({ index }) => forParts(loop).iterArgs[index]);
        mapping.set(counterIn(loop), row).setAll(currents, provide(carried));
        const nexts = inside.cloneBody(loop.body, mapping);
        for (const result of carried) save(result, nexts[result.index]);
      });
      standFor(overColumns, columns);
    });
    standFor(overRows, loop);
  }

  emit(builder: CoreBuilder, shapes: readonly Sweep[]): readonly Value[] {
    const { all, width, expansion } = this;
    const { columns, sweeps } = expansion;
    const runStrip = (inside: CoreBuilder, strip: Span, carried: readonly Value[]): readonly Value[] => {
      for (const [position, loop] of sweeps.entries()) {
        this.stretch(inside, strip, position, []);
        this.sweep(inside, strip, loop, shapes[position]);
      }
      return this.stretch(inside, strip, sweeps.length, carried);
    };
    return forEachTile(builder, all, width, runStrip, forParts(columns).inits);
  }
}

/** `shapes` has the bounds of each sweep. Gives the values that stand for the results of the loop over columns. */
export function emitStrips(
  builder: CoreBuilder,
  expansion: Expansion,
  shapes: readonly Sweep[],
  width: number,
): readonly Value[] {
  return new StripEmitter(expansion, spanOf(builder, expansion.columns), width).emit(builder, shapes);
}
