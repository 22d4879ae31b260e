/**
 * Emits a product tile by tile. Each cell's sums still take the iterations of `depth` in their order.
 *
 *   for each tile of rows, for each tile of lanes:
 *     sums[row][lane] = start                           after the cell's `before` statements
 *     for each tile of depth:
 *       panel[k][lane] = what is packed                 it stays in the first cache while all rows use it
 *       for row { for lane { for k { sum = next } } }   the kernel: always whole lanes, on contiguous memory
 *     the cell's `after` statements
 *
 * The kernel is scalar, and has the identity of the source's loops. `tile-registers` and the vectorizer then give it
 * its registers. Lanes outside a row's bounds compute on zeros, and nothing reads their sums.
 */

import { forParts } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { recompute } from "../../../edits/rebuild.js";
import {
  counterIn,
  forEachTile,
  intersect,
  loopOver,
  narrow,
  type Span,
  spanOf,
  standFor,
  widen,
} from "../../../edits/spans.js";
import { Mapping } from "../../../ir/clone.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i64, vectorType } from "../../../ir/types.js";
import { bytesOf, type Scratch, scratchFor } from "../scratch.js";
import { inputsOf, type Product } from "./product.js";

/** In iterations. */
export interface TileSizes {
  readonly rows: number;
  readonly lanes: number;
  readonly depth: number;
}

interface Area {
  readonly rows: Span;
  readonly lanes: Span;
}

/** The lanes of one row, which is an i64. */
export function lanesOfRow(builder: CoreBuilder, { analysis, rows, lanes }: Product, row: Value): Span {
  const mapping = new Mapping().set(counterIn(rows), narrow(builder, rows, row));
  const bounds = lanes.operands.slice(0, 2).map((bound) => recompute(builder, bound, analysis.nest, mapping));
  const [from, to] = bounds.map((bound) => widen(builder, lanes, bound));
  return { from, to };
}

export function cloneStatements(
  builder: CoreBuilder,
  statements: readonly Operation[],
  nest: Operation,
  mapping: Mapping,
): void {
  for (const statement of statements) {
    for (const input of inputsOf([statement])) recompute(builder, input, nest, mapping);
    builder.clone(statement, mapping);
  }
}

class TileEmitter {
  /** Each line of a buffer has one tile's lanes. */
  private readonly sums: Scratch[];
  private readonly panels: Scratch[];

  constructor(
    private readonly product: Product,
    private readonly sizes: TileSizes,
  ) {
    const take = scratchFor(product.analysis.nest);
    const allocate = (name: string, { type }: Value, lines: number): Scratch => take(name, type, lines * sizes.lanes);
    this.sums = product.sums.map(({ current }) => allocate("sums", current, sizes.rows));
    this.panels = product.packed.map((value) => allocate("panel", value, sizes.depth));
  }

  private element(builder: CoreBuilder, { address, type }: Scratch, line: Value, lane: Value): Value {
    return builder.gep(address, type, [builder.add(builder.mul(line, this.sizes.lanes), lane)]);
  }

  private clearLine(builder: CoreBuilder, buffers: readonly Scratch[], line: Value): void {
    for (const buffer of buffers) {
      const zeros = builder.constant(0, vectorType([this.sizes.lanes], buffer.type));
      builder.store(zeros, this.element(builder, buffer, line, builder.constant(0, i64)), bytesOf(buffer));
    }
  }

  /** The least area that holds all cells of the given one. Its spans are empty if there are none. */
  private trim(builder: CoreBuilder, area: Area): Area {
    const { analysis, lanes } = this.product;
    if (!lanes.operands.some((bound) => analysis.nest.defines(bound))) return area;
    const nothing = [area.rows.to, area.rows.from, area.lanes.to, area.lanes.from];
    const scan = builder.forLoop(area.rows.from, area.rows.to, 1, nothing, (inside, [row, ...known]) => {
      const own = intersect(inside, lanesOfRow(inside, this.product, row), area.lanes);
      const hasCells = inside.cmpi("slt", own.from, own.to);
      return [row, inside.add(row, 1), own.from, own.to].map((end, at) => {
        const wider = inside.apply(at % 2 === 0 ? "arith.minsi" : "arith.maxsi", [known[at], end]);
        return inside.select(hasCells, wider, known[at]);
      });
    });
    const [firstRow, endRow, firstLane, endLane] = scan.results;
    return { rows: { from: firstRow, to: endRow }, lanes: { from: firstLane, to: endLane } };
  }

  /** All lanes that a row of the span may have. The bounds are linear, so the first and the last row decide. */
  private lanesOfRows(builder: CoreBuilder, rows: Span): Span {
    const [a, b] = [rows.from, builder.sub(rows.to, 1)].map((row) => lanesOfRow(builder, this.product, row));
    return { from: builder.apply("arith.minsi", [a.from, b.from]), to: builder.apply("arith.maxsi", [a.to, b.to]) };
  }

  /** `visit` gets the addresses of the cell's sums. */
  private forEachCell(
    builder: CoreBuilder,
    area: Area,
    clears: boolean,
    visit: (builder: CoreBuilder, mapping: Mapping, sums: Value[]) => void,
  ): void {
    const { rows, lanes } = this.product;
    loopOver(builder, rows, area.rows, (inRow, row) => {
      const line = inRow.sub(widen(inRow, rows, row), area.rows.from);
      if (clears) this.clearLine(inRow, this.sums, line);
      const own = intersect(inRow, lanesOfRow(inRow, this.product, widen(inRow, rows, row)), area.lanes);
      loopOver(inRow, lanes, own, (inCell, lane) => {
        const place = inCell.sub(widen(inCell, lanes, lane), area.lanes.from);
        const addresses = this.sums.map((buffer) => this.element(inCell, buffer, line, place));
        visit(inCell, new Mapping().setAll([rows, lanes].map(counterIn), [row, lane]), addresses);
      });
    });
  }

  private startSums(builder: CoreBuilder, area: Area): void {
    const { analysis, before, sums } = this.product;
    this.forEachCell(builder, area, true, (inside, mapping, addresses) => {
      cloneStatements(inside, before, analysis.nest, mapping);
      for (const [at, { start }] of sums.entries())
        inside.store(recompute(inside, start, analysis.nest, mapping), addresses[at]);
    });
  }

  private finishSums(builder: CoreBuilder, area: Area): void {
    const { analysis, after, sums } = this.product;
    this.forEachCell(builder, area, false, (inside, mapping, addresses) => {
      for (const [at, { result, next }] of sums.entries()) {
        const last = inside.load(result.type, addresses[at]);
        mapping.set(result, last).set(next, last);
      }
      cloneStatements(inside, after, analysis.nest, mapping);
    });
  }

  private pack(builder: CoreBuilder, area: Area, steps: Span): void {
    const { analysis, lanes, depth, packed } = this.product;
    loopOver(builder, depth, steps, (inLine, step) => {
      const line = inLine.sub(widen(inLine, depth, step), steps.from);
      this.clearLine(inLine, this.panels, line);
      loopOver(inLine, lanes, area.lanes, (inside, lane) => {
        const mapping = new Mapping().setAll([depth, lanes].map(counterIn), [step, lane]);
        const place = inside.sub(widen(inside, lanes, lane), area.lanes.from);
        const values = packed.map((value) => recompute(inside, value, analysis.nest, mapping));
        for (const [at, panel] of this.panels.entries())
          inside.store(values[at], this.element(inside, panel, line, place));
      });
    });
  }

  /** Takes the sums of one cell through the steps. `mapping` has the cell's counters. */
  private fold(builder: CoreBuilder, mapping: Mapping, place: Value, steps: Span, starts: Value[]): readonly Value[] {
    const { analysis, depth, sums, packed } = this.product;
    const takeStep = (inside: CoreBuilder, step: Value, currents: readonly Value[]): Value[] => {
      const line = inside.sub(widen(inside, depth, step), steps.from);
      mapping.set(counterIn(depth), step);
      for (const [at, panel] of this.panels.entries())
        mapping.set(packed[at], inside.load(panel.type, this.element(inside, panel, line, place)));
      for (const [at, { current }] of sums.entries()) mapping.set(current, currents[at]);
      return sums.map(({ next }) => recompute(inside, next, analysis.nest, mapping));
    };
    return standFor(loopOver(builder, depth, steps, takeStep, starts), depth).results;
  }

  private kernel(builder: CoreBuilder, area: Area, steps: Span): void {
    const { rows, lanes } = this.product;
    const overRows = builder.forLoop(0, builder.sub(area.rows.to, area.rows.from), 1, [], (inRow, [line]) => {
      const row = narrow(inRow, rows, inRow.add(area.rows.from, line));
      const overLanes = inRow.forLoop(inRow.constant(0, i64), this.sizes.lanes, 1, [], (inside, [place]) => {
        const lane = narrow(inside, lanes, inside.add(area.lanes.from, place));
        const mapping = new Mapping().setAll([rows, lanes].map(counterIn), [row, lane]);
        const addresses = this.sums.map((buffer) => this.element(inside, buffer, line, place));
        const starts = this.sums.map(({ type }, at) => inside.load(type, addresses[at]));
        for (const [at, last] of this.fold(inside, mapping, place, steps, starts).entries())
          inside.store(last, addresses[at]);
      });
      standFor(overLanes, lanes);
    });
    standFor(overRows, rows);
  }

  emit(builder: CoreBuilder): void {
    const { product, sizes } = this;
    forEachTile(builder, spanOf(builder, product.rows), sizes.rows, (inRows, rows) =>
      forEachTile(inRows, this.lanesOfRows(inRows, rows), sizes.lanes, (inTile, lanes) => {
        const area = this.trim(inTile, { rows, lanes });
        this.startSums(inTile, area);
        forEachTile(inTile, spanOf(inTile, product.depth), sizes.depth, (inSteps, steps) => {
          this.pack(inSteps, area, steps);
          // No tile is empty. Without this test, `licm` would add one inside the kernel to move a row's loads.
          const [from, to] = [steps.from, steps.to].map((end) => narrow(inSteps, product.depth, end));
          const runs = inSteps.cmpi(forParts(product.depth).isUnsigned ? "ult" : "slt", from, to);
          inSteps.ifThen(runs, (inside) => this.kernel(inside, area, steps));
        });
        this.finishSums(inTile, area);
      }),
    );
  }
}

/** The buffers become part of the function's frame. */
export function emitTiles(builder: CoreBuilder, product: Product, sizes: TileSizes): void {
  new TileEmitter(product, sizes).emit(builder);
}
