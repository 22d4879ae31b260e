/**
 * Finds a loop over the columns of a matrix, whose inner loops each walk down the column.
 *
 *   for j {                                            columns: none needs what a later one does first
 *     s = 0
 *     for i from j to n { s += a[i][j] }               a sweep, whose bounds may move by one with the column
 *     mean = s / n
 *     for i < n { a[i][j] -= mean }                    another sweep
 *   }
 *
 * The sweeps, and the stretches of statements between them, are the parts that the loop over j is distributed into.
 */

import { accessesIn, isJump, type LoopAccess, strideAlong } from "../../../analysis/accesses.js";
import { isInnermostFor, loopsWithin } from "../../../analysis/loops.js";
import { analyzeNest, type NestAnalysis } from "../../../analysis/nest.js";
import type { Polynomial } from "../../../analysis/polynomial.js";
import { evolutionOf } from "../../../analysis/scalar-evolution.js";
import { forParts } from "../../../dialects/accessors.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { isEntryTest } from "../../scalar/entry-guards.js";
import { countsByOne, isOpenToNestTransforms } from "../nest-guard.js";

/** A bound of a sweep: `start` in the first column, and `slope` more in each further one. */
export interface Edge {
  readonly start: Polynomial;
  readonly slope: number;
}

export interface Sweep {
  readonly loop: Operation;
  readonly lower: Edge;
  readonly upper: Edge;
  /** An access that jumps from row to row, and goes on to the next element with the column. */
  readonly walk: LoopAccess;
}

export interface ColumnNest {
  readonly analysis: NestAnalysis;
  readonly sweeps: readonly Sweep[];
}

const MAX_OPS = 300;

function edgeOf(bound: Value, loop: Operation, columns: Operation): Edge | undefined {
  const evolution = evolutionOf(columns);
  const { value, assumptions } = evolution.extended(bound, forParts(loop).isUnsigned ? "unsigned" : "signed");
  const line = assumptions.length === 0 ? evolution.linear(value) : undefined;
  const slope = Number(line?.step.constant);
  return line && Math.abs(slope) <= 1 ? { start: line.start, slope } : undefined;
}

/** Whether every column comes to the loop, or at least to a test of whether it runs. */
function isReachedByAll(loop: Operation, columns: Operation): boolean {
  const guard = loop.parentOp;
  if (guard === columns) return true;
  if (guard?.name !== "scf.if" || guard.parentOp !== columns || loopsWithin(guard).length > 1) return false;
  return loop.block === guard.body && isEntryTest(guard.operands[0], true, loop);
}

function sweepOf(loop: Operation, columns: Operation): Sweep | undefined {
  if (!isOpenToNestTransforms(loop) || !isInnermostFor(loop) || !countsByOne(loop)) return undefined;
  if (!isReachedByAll(loop, columns)) return undefined;
  const [lower, upper] = loop.operands.slice(0, 2).map((bound) => edgeOf(bound, loop, columns));
  if (!lower || !upper) return undefined;
  // Iterations count from the lower bound, so where that moves, the same iteration of the next column is in another row.
  const alongRow = (access: LoopAccess): Polynomial | undefined => {
    const down = strideAlong(access, loop);
    return down && strideAlong(access, columns)?.minus(down.scaled(lower.slope));
  };
  const accesses = accessesIn(columns, loop.nested());
  if (accesses.some((access) => isJump(alongRow(access)))) return undefined;
  const walk = accesses.find((access) => isJump(strideAlong(access, loop)) && alongRow(access)?.constant !== 0n);
  return walk && { loop, lower, upper, walk };
}

/**
 * A part runs for many columns before the next part runs for any, so no column may need a later part of an earlier
 * column. Within a sweep, the columns will be lanes, and must not meet at all.
 */
function keepsDependences({ analysis, sweeps }: ColumnNest): boolean {
  const ops = analysis.nest.nested();
  const sweepAround = (op: Operation): Sweep | undefined => sweeps.find(({ loop }) => loop.contains(op));
  const sweepsBegunAt = (op: Operation): number =>
    sweeps.filter(({ loop }) => ops.indexOf(loop) < ops.indexOf(op)).length;
  return analysis.dependences.every(({ first, second, vectors }) => {
    const sweep = sweepAround(first.op);
    const isOnePart = sweep === sweepAround(second.op) && sweepsBegunAt(first.op) === sweepsBegunAt(second.op);
    if (!isOnePart) return vectors.every(([column]) => column !== ">");
    return !sweep || vectors.every(([column]) => column === "=");
  });
}

export function findColumnNest(columns: Operation): ColumnNest | undefined {
  if (!isOpenToNestTransforms(columns) || !countsByOne(columns)) return undefined;
  const loops = loopsWithin(columns);
  if (loops.length === 0 || columns.nested().length > MAX_OPS) return undefined;
  const sweeps = loops.flatMap((loop) => sweepOf(loop, columns) ?? []);
  const analysis = sweeps.length === loops.length ? analyzeNest(columns) : undefined;
  return analysis && keepsDependences({ analysis, sweeps }) ? { analysis, sweeps } : undefined;
}
