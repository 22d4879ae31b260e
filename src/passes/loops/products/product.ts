/**
 * Finds three nested loops that compute like a matrix product, in whichever order they are written.
 *
 * Two of them, `rows` and `lanes`, pick a cell, and no cell depends on another. The third, `depth`, folds values into
 * each cell's sums, by any ops. What it reads must not vary with both the row and the lane, so that cells can share it.
 *
 *   for i {                                       rows
 *     for j { c[i][j] *= beta }                   the prologue, which becomes a loop of its own
 *     for k {                                     depth
 *       for j <= i {                              lanes, whose bounds may move with the row
 *         c[i][j] += a[i][k] * (b[j][k] - m[j])   one sum, kept in memory; `b[j][k] - m[j]` is packed
 *
 * A statement is an op whose place matters: a store, a load that a store may change, or an op with regions. Every
 * other value is computed anew wherever it is needed, so what matters of it is its sources: the counters, sums and
 * statements that it follows from.
 */

import { mustAlias } from "../../../analysis/alias.js";
import { loopsWithin, parentLoop } from "../../../analysis/loops.js";
import { analyzeNest, type NestAnalysis } from "../../../analysis/nest.js";
import { resizeOf } from "../../../analysis/patterns.js";
import { evolutionOf } from "../../../analysis/scalar-evolution.js";
import { forParts } from "../../../dialects/accessors.js";
import { counterIn } from "../../../edits/spans.js";
import { hasLastingEffect } from "../../../ir/effects.js";
import { memoized, reachable } from "../../../ir/lists.js";
import type { Block, Operation, Value } from "../../../ir/operation.js";
import { isEntryTest } from "../../scalar/entry-guards.js";
import { isSpeculatable } from "../../scalar/safety.js";
import { countsByOne, isOpenToNestTransforms } from "../nest-guard.js";
import { fitsBuffer } from "../scratch.js";

export interface Sum {
  readonly start: Value;
  /** What one iteration of `depth` finds, and what it leaves. */
  readonly current: Value;
  readonly next: Value;
  /** How the statements behind `depth` name the last value. */
  readonly result: Value;
}

export interface Product {
  readonly analysis: NestAnalysis;
  readonly rows: Operation;
  readonly lanes: Operation;
  readonly depth: Operation;
  readonly sums: readonly Sum[];
  /** The statements of each cell, in front of its sums and behind them. */
  readonly before: readonly Operation[];
  readonly after: readonly Operation[];
  /** The other statements of the outermost loop. */
  readonly prologue: readonly Operation[];
  readonly epilogue: readonly Operation[];
  /** The invariant conditions that the loops stand under. */
  readonly conditions: readonly Value[];
  /** What is read from memory for each lane, and is the same for all rows. */
  readonly packed: readonly Value[];
}

type Band = readonly [outer: Operation, middle: Operation, inner: Operation];

const MAX_OPS = 200;
const MAX_BUFFERS = 6;

const boundsOf = (loop: Operation): readonly Value[] => loop.operands.slice(0, 2);

/** What the ops use, and do not define themselves. */
export function inputsOf(ops: readonly Operation[]): Value[] {
  const isInside = (value: Value): boolean => ops.some((op) => op === value.op || op.defines(value));
  return ops.flatMap((op) => op.nested([op]).flatMap(({ operands }) => operands)).filter((value) => !isInside(value));
}

function bandAround(inner: Operation): Band | undefined {
  const middle = parentLoop(inner);
  const outer = middle && parentLoop(middle);
  if (!isOpenToNestTransforms(middle) || !isOpenToNestTransforms(outer) || !isOpenToNestTransforms(inner))
    return undefined;
  const band = [outer, middle, inner] as const;
  const isPlain = outer.results.length + middle.results.length === 0 && loopsWithin(middle).length === 1;
  return isPlain && band.every(countsByOne) && middle.nested().length <= MAX_OPS ? band : undefined;
}

/**
 * Whether the branch only asks if a loop within it runs, or can be asked in front of the nest. Tiles are used only if
 * each loop with fixed bounds runs.
 */
function isEntryGuard(branch: Operation, band: Band): boolean {
  if (branch.name !== "scf.if" || branch.results.length > 0) return false;
  if (branch.regions[1].blocks.some((block) => block.ops().length > 1)) return false;
  if (!band[0].defines(branch.operands[0])) return true;
  return band.some((loop) => {
    if (!branch.contains(loop) || !isEntryTest(branch.operands[0], true, loop)) return false;
    const guardsOnlyIt = branch.nested().every((op) => !hasLastingEffect(op) || loop.contains(op));
    return guardsOnlyIt || !boundsOf(loop).some((bound) => band[0].defines(bound));
  });
}

class ProductFinder {
  private readonly outer: Operation;

  constructor(
    private readonly band: Band,
    private readonly analysis: NestAnalysis,
  ) {
    this.outer = band[0];
  }

  /** The prologue and the epilogue run apart from the product, so their stores make no statement of a load in it. */
  private readonly isStatement = memoized((op: Operation): boolean => {
    const [, middle] = this.band;
    const isChanged = this.analysis.dependences.some(({ first, second }) => {
      const ends = [first.op, second.op];
      return ends.includes(op) && (!middle.contains(op) || ends.every((end) => middle.contains(end)));
    });
    return op.regions.length > 0 || hasLastingEffect(op) || isChanged;
  });

  private readonly derivation = memoized((value: Value): Value[] => {
    const operandsOf = (each: Value): readonly Value[] => (each.op && !this.isSource(each) ? each.op.operands : []);
    const inside = (each: Value): Value[] => operandsOf(each).filter((operand) => this.outer.defines(operand));
    return this.outer.defines(value) ? [...reachable([value], inside)] : [];
  });

  private isSource({ op }: Value): boolean {
    return !op || this.isStatement(op);
  }

  private sourcesOf(value: Value): Value[] {
    return this.derivation(value).filter((each) => this.isSource(each));
  }

  /** Whether the values follow from the `known` ones and the results of the `statements`. */
  private follow(values: readonly Value[], known: readonly Value[], statements: readonly Operation[] = []): boolean {
    const isGiven = (source: Value): boolean =>
      known.includes(source) || statements.some((statement) => statement === source.op);
    return values.every((value) => this.sourcesOf(value).every(isGiven));
  }

  private canRun(statements: readonly Operation[], known: readonly Value[]): boolean {
    return this.follow(inputsOf(statements), known, statements);
  }

  /** The statements in front of `loop` and behind it, if nothing but entry guards lies between it and the block. */
  private statementsAround(loop: Operation, block: Block): [Operation[], Operation[]] | undefined {
    const flatten = (each: Block): Operation[] =>
      each.ops().flatMap((op) => (op.contains(loop) && isEntryGuard(op, this.band) ? flatten(op.body) : [op]));
    const statements = flatten(block).filter(this.isStatement);
    const place = statements.indexOf(loop);
    return place < 0 ? undefined : [statements.slice(0, place), statements.slice(place + 1)];
  }

  /**
   * The innermost body's statements as stores with their loads, where nothing else in it reaches their address. A store
   * has no load where its value is also carried, as LLVM leaves it.
   */
  private sumsInMemory(): { sum?: Sum; store: Operation }[] | undefined {
    const inner = this.band[2];
    const statements = inner.body.ops().filter(this.isStatement);
    const stores = statements.filter((op) => op.name === "llvm.store");
    const found = stores.flatMap((store) => {
      const load = statements.find((op) => op.name === "llvm.load" && op.isBefore(store) && mustAlias(op, store));
      const [next] = store.operands;
      if (load ? load.result.type !== next.type : !forParts(inner).yields.includes(next)) return [];
      const isAlone = this.analysis.dependences.every(({ first, second }) => {
        const ends = [first.op, second.op];
        const own = ends.filter((end) => end === load || end === store);
        return own.length !== 1 || !ends.every((end) => inner.contains(end));
      });
      return isAlone ? { sum: load && { start: load.result, current: load.result, next, result: next }, store } : [];
    });
    const loads = found.filter(({ sum }) => sum);
    return found.length + loads.length === statements.length ? found : undefined;
  }

  /** Undefined if an op that needs both the row and the lane could not also run for lanes past the end. */
  private packedValues(sums: readonly Sum[], row: Value, lane: Value): Value[] | undefined {
    const currents = sums.map(({ current }) => current);
    const hasSource = (value: Value, sources: readonly Value[]): boolean =>
      this.sourcesOf(value).some((source) => sources.includes(source));
    const isPacked = (value: Value): boolean =>
      !hasSource(value, [row, ...currents]) &&
      fitsBuffer(value) &&
      this.derivation(value).some(({ op }) => op && !isSpeculatable(op));
    const differByLane = (values: readonly Value[]): Value[] =>
      values.filter((value) => !this.isSource(value) && hasSource(value, [lane, ...currents]));
    const nexts = differByLane(sums.map(({ next }) => next));
    const values = [...reachable(nexts, (value) => (isPacked(value) ? [] : differByLane(value.op?.operands ?? [])))];
    const canBePadded = values.every((value) => isPacked(value) || (value.op && isSpeculatable(value.op)));
    return canBePadded && nexts.some((next) => hasSource(next, [row])) ? values.filter(isPacked) : undefined;
  }

  /** If each bound moves by at most one from row to row, the lanes of neighbouring rows leave no gap. */
  private hasConvexBounds(rows: Operation, lanes: Operation, depth: Operation): boolean {
    if ([rows, depth].flatMap(boundsOf).some((bound) => this.outer.defines(bound))) return false;
    const evolution = evolutionOf(rows);
    const movesSlowly = (bound: Value): boolean => {
      const { value, assumptions } = evolution.extended(bound, forParts(lanes).isUnsigned ? "unsigned" : "signed");
      const step = evolution.linear(value)?.step.constant;
      return assumptions.length === 0 && step !== undefined && step * step <= 1n;
    };
    return this.follow(boundsOf(lanes), [counterIn(rows)]) && boundsOf(lanes).every(movesSlowly);
  }

  private keepsDependences({ rows, lanes, prologue, epilogue }: Product): boolean {
    const partOf = (op: Operation): number =>
      [prologue, [this.band[1]], epilogue].findIndex((part) => part.some((statement) => statement.contains(op)));
    const levels = [rows, lanes].map((loop) => this.band.indexOf(loop));
    return this.analysis.dependences.every(({ first, second, vectors }) => {
      if (partOf(first.op) !== partOf(second.op)) return vectors.every(([outermost]) => outermost !== ">");
      return partOf(first.op) !== 1 || vectors.every((vector) => levels.every((level) => vector[level] === "="));
    });
  }

  find(): Product | undefined {
    const [outer, middle, inner] = this.band;
    const [prologue, epilogue] = this.statementsAround(middle, outer.body) ?? [];
    const [before, behind] = this.statementsAround(inner, middle.body) ?? [];
    const inMemory = this.sumsInMemory();
    if (!prologue || !epilogue || !before || !behind || !inMemory) return undefined;

    const addresses = inMemory.flatMap(({ sum, store }) => [store.operands[1], ...(sum?.start.op?.operands ?? [])]);
    const picksCell = (loop: Operation): boolean =>
      addresses.some((address) => this.sourcesOf(address).includes(counterIn(loop)));
    const depth = this.band.findLast((loop) => !picksCell(loop));
    if (!depth || (depth !== inner && before.length + behind.length + inner.results.length > 0)) return undefined;
    const [rows, lanes] = this.band.filter((loop) => loop !== depth);
    const cell = [counterIn(rows), counterIn(lanes)];

    const { inits, iterArgs, yields } = forParts(inner);
    const carried = inner.results.map((result, at) => ({
      start: inits[at],
      current: iterArgs[at],
      next: yields[at],
      result,
    }));
    const loaded = inMemory.flatMap(({ sum }) => sum ?? []);
    const sums = [...carried, ...loaded];
    const each = (part: keyof Sum): Value[] => sums.map((sum) => sum[part]);
    const canBeRearranged =
      this.follow(addresses, cell) &&
      this.follow(inits, cell, before) &&
      this.follow(each("next"), [...cell, counterIn(depth), ...each("current")]) &&
      this.canRun(before, cell) &&
      this.canRun(behind, [...cell, ...inner.results]) &&
      [prologue, epilogue].every((statements) => this.canRun(statements, [counterIn(outer)]));
    const areStoredApart = loaded.every(
      (sum) =>
        this.sourcesOf(sum.next).includes(sum.current) && sums.filter(({ next }) => next === sum.next).length === 1,
    );
    const packed = this.packedValues(sums, cell[0], cell[1]);
    if (!canBeRearranged || !areStoredApart || !packed?.length || !each("current").every(fitsBuffer)) return undefined;

    // Along the depth, a sum of narrow integers has instructions that do several products in each lane.
    const isDotProduct = depth === inner && packed.some(resizeOf);
    if (isDotProduct || sums.length + packed.length > MAX_BUFFERS) return undefined;
    const after = [...inMemory.map(({ store }) => store), ...behind];
    const guards = outer.nested().filter((op) => op.name === "scf.if" && op.contains(inner));
    const conditions = guards.map(({ operands }) => operands[0]).filter((condition) => !outer.defines(condition));
    const parts = { before, after, prologue, epilogue };
    const product = { analysis: this.analysis, rows, lanes, depth, sums, conditions, packed, ...parts };
    return this.hasConvexBounds(rows, lanes, depth) && this.keepsDependences(product) ? product : undefined;
  }
}

/** The product whose innermost loop this is. */
export function findProduct(inner: Operation): Product | undefined {
  const band = bandAround(inner);
  const analysis = band && analyzeNest(band[0]);
  return band && analysis && new ProductFinder(band, analysis).find();
}
