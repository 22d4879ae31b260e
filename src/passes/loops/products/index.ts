/** Tiles products for the registers and the first cache. `product.ts` says what counts as one, and `tiles.ts` what it becomes. */

import { accessesIn, constantStride } from "../../../analysis/accesses.js";
import { constantTripCount } from "../../../analysis/inductions.js";
import { isInnermostFor, loopsWithin } from "../../../analysis/loops.js";
import { counterName } from "../../../analysis/naming.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { sourceLoopId } from "../../../dialects/loop-attributes.js";
import { rebuild } from "../../../edits/rebuild.js";
import { allOf, emitAreSmall, spanOf } from "../../../edits/spans.js";
import { Mapping } from "../../../ir/clone.js";
import { largest, sum } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i1 } from "../../../ir/types.js";
import type { Target } from "../../../targets/target.js";
import { defineLoopPass, type PassContext } from "../../pass.js";
import { replaceNest } from "../nest-guard.js";
import { bytesOf, mayRecurse } from "../scratch.js";
import { ROWS } from "../tile-registers.js";
import { findProduct, type Product } from "./product.js";
import { cloneStatements, emitTiles, lanesOfRow, type TileSizes } from "./tiles.js";

/** With fewer rows, packing costs more than they gain from it; with less depth, copying the sums does. */
const LEAST_ROWS = 16;
const LEAST_DEPTH = 16;

/**
 * Half of the registers hold sums, for `ROWS` rows at a time. The panels fill three quarters of the first cache. The
 * sums only pass through it, and their size is a bound on the stack that is used: twice that cache, with the panels.
 */
function tileSizesFor({ sums, packed }: Product, { vectorBits, vectorRegisters, cpu }: Target): TileSizes {
  const sumSizes = sums.map(({ current }) => bytesOf(current));
  const vectors = 2 ** Math.max(0, Math.floor(Math.log2(vectorRegisters / 2 / ROWS / sums.length)));
  const lanes = (vectors * vectorBits) / 8 / largest(sumSizes);
  const linesIn = (share: number, bytes: number): number =>
    ROWS * Math.max(1, Math.floor((share * cpu.firstCacheBytes) / (lanes * bytes * ROWS)));
  return { lanes, rows: linesIn(1.25, sum(sumSizes)), depth: linesIn(0.75, sum(packed.map(bytesOf))) };
}

/** From how many lanes times depth on tiles pay: where vectors could load the operand as it lies, only once it outgrows the cache. */
function leastOperandSize({ lanes, packed }: Product, { cpu }: Target): number {
  const loads = accessesIn(lanes).filter(({ writes }) => !writes);
  const isContiguous = loads.every((load) => Math.abs(constantStride(load) ?? Infinity) <= load.size);
  return isContiguous ? Math.floor(cpu.firstCacheBytes / sum(packed.map(bytesOf))) : 0;
}

function isKnownToBeSmall({ rows, lanes, depth }: Product, sizes: TileSizes, leastOperand: number): boolean {
  const [height, width, steps] = [rows, lanes, depth].map((loop) => Number(constantTripCount(loop) ?? Infinity));
  return height < LEAST_ROWS || width < sizes.lanes || steps < LEAST_DEPTH || width * steps <= leastOperand;
}

function emitIsLarge(builder: CoreBuilder, product: Product, sizes: TileSizes, leastOperand: number): Value {
  const [rows, depth] = [product.rows, product.depth].map((loop) => spanOf(builder, loop));
  const [height, steps] = [rows, depth].map(({ from, to }) => builder.sub(to, from));
  const isDeep = allOf(builder, [
    ...product.conditions,
    ...emitAreSmall(builder, product.rows, rows),
    ...emitAreSmall(builder, product.depth, depth),
    builder.cmpi("sge", height, LEAST_ROWS),
    builder.cmpi("sge", steps, LEAST_DEPTH),
  ]);
  const isWide = (inside: CoreBuilder): Value[] => {
    const ends = [rows.from, inside.sub(rows.to, 1)].map((row) => lanesOfRow(inside, product, row));
    const widths = ends.map(({ from, to }) => inside.sub(to, from));
    const width = inside.apply("arith.maxsi", widths);
    const conditions = [
      ...ends.flatMap((span) => emitAreSmall(inside, product.lanes, span)),
      inside.cmpi("sge", width, sizes.lanes),
      inside.cmpi("sgt", inside.mul(width, steps), leastOperand),
    ];
    return [allOf(inside, conditions)];
  };
  return builder.ifThen(isDeep, isWide, (otherwise) => [otherwise.constant(0, i1)]).result;
}

function explain(product: Product, sizes: TileSizes, { remarks }: PassContext): void {
  const { analysis, rows, lanes, depth, prologue, epilogue } = product;
  if (prologue.length + epilogue.length > 0)
    remarks.applied(
      analysis.nest,
      "distribute-nest",
      "it is split, so that the product within it is a nest of its own",
    );
  const shape = `${sizes.rows} × ${sizes.lanes} × ${sizes.depth} iterations of ${[rows, lanes, depth].map(counterName).join(", ")}`;
  const message = `the nest runs in tiles of ${shape}; what the rows share is packed first, and each sum keeps its order`;
  remarks.applied(lanes, "cache-tiling", message);
  remarks.tilings.push({
    lanes: { loop: sourceLoopId(lanes), size: sizes.lanes },
    depth: { loop: sourceLoopId(depth), size: sizes.depth },
  });
}

function tileAround(inner: Operation, context: PassContext): boolean {
  const { options, remarks } = context;
  const product = options.vf !== 1 && !inner.isErased && isInnermostFor(inner) ? findProduct(inner) : undefined;
  if (!product || mayRecurse(inner)) return false;
  const sizes = tileSizesFor(product, options.target);
  const leastOperand = leastOperandSize(product, options.target);
  if (isKnownToBeSmall(product, sizes, leastOperand)) return false;

  explain(product, sizes, context);
  const { nest } = product.analysis;
  const parts: Operation[] = [];
  const emitPart = (builder: CoreBuilder, statements: readonly Operation[]): void => {
    const mapping = new Mapping();
    const fill = (inside: CoreBuilder): void => cloneStatements(inside, statements, nest, mapping);
    if (statements.length > 0) parts.push(rebuild(builder, nest, { copies: [mapping] }, fill));
  };
  const isLarge = {
    clause: "the nest is large enough for tiles",
    emit: (builder: CoreBuilder): Value => emitIsLarge(builder, product, sizes, leastOperand),
  };
  replaceNest(product.analysis, [isLarge], remarks, (builder) => {
    emitPart(builder, product.prologue);
    emitTiles(builder, product, sizes);
    emitPart(builder, product.epilogue);
    return [];
  });
  for (const other of parts.flatMap(loopsWithin)) tileAround(other, context);
  return true;
}

export const tileProducts = defineLoopPass(
  "tile-products",
  "Computes a matrix product, or a nest like one, in tiles with packed operands.",
  tileAround,
);
