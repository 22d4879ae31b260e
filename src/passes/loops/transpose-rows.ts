/**
 * Where each lane of a vectorized outer loop walks along a row of its own, moves the rows in pieces and transposes them.
 *
 *   for k { v = [w[0][k], w[1][k], w[2][k], w[3][k]] ... }        16 loads and 12 inserts for four iterations
 *   for k step 4 { v0..v3 = transpose(w[0][k:k+4], ...) ... }      4 loads and 8 shuffles
 *
 * The iterations keep their order, and so does each lane's sum. But their loads move to the first of the four, and
 * their stores to the last. So the loop must store nothing, or the vectorizer must have found its iterations apart.
 * Machines shuffle cheaply only within 128 bits, so a wider vector is several such transpositions side by side.
 */

import { accessesIn, constantStride } from "../../analysis/accesses.js";
import { isInnermostFor, parentLoop } from "../../analysis/loops.js";
import { listed } from "../../analysis/naming.js";
import { definedBy, isPowerOfTwo } from "../../analysis/patterns.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { ITERATIONS_APART, loopVersion } from "../../dialects/loop-attributes.js";
import { concatenate, slice } from "../../dialects/vector/shuffles.js";
import { counterAt, takeSeveralAtOnce } from "../../edits/iterations.js";
import { Mapping } from "../../ir/clone.js";
import { changesAnything } from "../../ir/effects.js";
import { getOrAdd, groupBy, range } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneCount, laneType, vectorType } from "../../ir/types.js";
import { defineLoopPass, type PassContext } from "../pass.js";
import { isTransposable } from "../vectorize/rows.js";
import { isInFallback } from "../vectorize/verdicts.js";

/** One access for each lane, each of which moves on to the next element of its row. */
interface Rows {
  readonly accesses: readonly Operation[];
  /** What the loads make up, or the stores take apart. */
  readonly vector: Value;
  readonly size: number;
  readonly runsBackwards: boolean;
}

const BLOCK_BYTES = 16;
const MOST_OPS = 1200;

function rowsOf(ops: readonly Operation[], vector: Value, loop: Operation): Rows[] {
  const accesses = accessesIn(loop, ops);
  const [first] = accesses;
  if (!first || accesses.length !== laneCount(vector.type)) return [];
  const { size } = first;
  const stride = constantStride(first) ?? 0;
  const walk = accesses.every(
    (access) => access.op.parentOp === loop && constantStride(access) === stride && access.assumptions.length === 0,
  );
  const fillBlocks = isPowerOfTwo(BigInt(ops.length)) && ops.length * size >= BLOCK_BYTES;
  const fit = isTransposable(size) && Math.abs(stride) === size && fillBlocks;
  return walk && fit ? [{ accesses: ops, vector, size, runsBackwards: stride < 0 }] : [];
}

function loadedRows(loop: Operation): Rows[] {
  const loadsOf = (op: Operation): Operation[] => op.operands.flatMap((lane) => definedBy(lane, "llvm.load") ?? []);
  const built = loop.body.ops().filter((op) => op.name === "vector.from_elements");
  return built.flatMap((op) => rowsOf(loadsOf(op), op.result, loop));
}

function storedRows(loop: Operation): Rows[] {
  const extractOf = (store: Operation): Operation | undefined => definedBy(store.operands[0], "vector.extract");
  const stores = loop.body.ops().filter((op) => op.name === "llvm.store");
  return Array.from(groupBy(stores, (store) => extractOf(store)?.operands[0])).flatMap(([vector, members]) => {
    const areInOrder = members.every((store, lane) => extractOf(store)?.numbers("static_position")[0] === lane);
    return vector && areInOrder ? rowsOf(members, vector, loop) : [];
  });
}

/** Transposes each square of lanes. Zipping the first half of the vectors with the second, often enough, does that. */
function transposeSquares(builder: CoreBuilder, vectors: readonly Value[]): readonly Value[] {
  const side = vectors.length;
  const lanes = laneCount(vectors[0].type);
  const zip = (a: Value, b: Value, half: number): Value =>
    builder.permute(
      a,
      b,
      (lane) => (lane % 2) * lanes + lane - (lane % side) + (half * side) / 2 + Math.floor((lane % side) / 2),
    );
  let zipped = vectors;
  for (let span = 1; span < side; span *= 2) {
    const before = zipped;
    zipped = range(side).map((at) => zip(before[at >> 1], before[(at >> 1) + side / 2], at % 2));
  }
  return zipped;
}

/** Where a row's piece starts, given the mapping of the first of its iterations. */
function pieceAddress(builder: CoreBuilder, rows: Rows, access: Operation, first: Mapping): Value {
  const address = first.get(access.operands[access.operands.length - 1]);
  return builder.offsetBytes(address, rows.runsBackwards ? rows.size - BLOCK_BYTES : 0);
}

const alignmentOf = (access: Operation, { size }: Rows): number => Math.min(access.integer("alignment") ?? size, size);

/** Gives the vector of each iteration. */
function loadPieces(builder: CoreBuilder, rows: Rows, first: Mapping): readonly Value[] {
  const side = BLOCK_BYTES / rows.size;
  const type = vectorType([side], laneType(rows.vector.type));
  const pieces = rows.accesses.map((load) =>
    builder.load(type, pieceAddress(builder, rows, load, first), alignmentOf(load, rows)),
  );
  const everyNth = (start: number): Value[] => pieces.filter((_, row) => row % side === start);
  const squares = range(side).map((start) => concatenate(builder, everyNth(start)));
  const columns = transposeSquares(builder, squares);
  return rows.runsBackwards ? columns.toReversed() : columns;
}

function storePieces(builder: CoreBuilder, rows: Rows, iterations: readonly Mapping[]): void {
  const side = iterations.length;
  const columns = iterations.map((mapping) => mapping.get(rows.vector));
  const squares = transposeSquares(builder, rows.runsBackwards ? columns.toReversed() : columns);
  for (const [row, store] of rows.accesses.entries()) {
    const piece = slice(builder, squares[row % side], row - (row % side), side);
    builder.store(piece, pieceAddress(builder, rows, store, iterations[0]), alignmentOf(store, rows));
  }
}

function transposeIn(loop: Operation, { remarks }: PassContext): boolean {
  const areApart = loop.attributes.has(ITERATIONS_APART);
  if (areApart) loop.attributes.delete(ITERATIONS_APART);
  const outer = parentLoop(loop);
  const isInLanes = outer && isInnermostFor(loop) && ["vector", "epilogue"].includes(loopVersion(outer) ?? "");
  if (!isInLanes || (!areApart && changesAnything(loop)) || loop.nested().length > MOST_OPS) return false;
  const found = [loadedRows(loop), storedRows(loop)];
  const size = found.flat().at(0)?.size;
  if (!size) return false;
  const side = BLOCK_BYTES / size;
  const [loaded, stored] = found.map((each) => each.filter((rows) => rows.size === size));
  if (loopVersion(outer) === "vector" && !isInFallback(outer)) {
    const verbs = [...(loaded.length > 0 ? ["loaded"] : []), ...(stored.length > 0 ? ["stored"] : [])];
    const message = `the lanes' rows are ${listed(verbs)} ${side} elements at a time, and transposed`;
    remarks.applied(outer, "transpose-loads", message);
  }

  const delayed = new Set(stored.flatMap((rows) => rows.accesses));
  const ops = loop.body.ops().filter((op) => !op.has("terminator") && !delayed.has(op));
  takeSeveralAtOnce(loop, side, (builder, first, starts) => {
    const columns = new Map<Rows, readonly Value[]>();
    const iterations: Mapping[] = [];
    let carried = starts;
    for (const offset of range(side)) {
      const mapping = new Mapping().setAll(loop.body.args, [counterAt(builder, loop, first, offset), ...carried]);
      for (const op of ops) {
        if (!mapping.values.has(op.result)) builder.clone(op, mapping);
        // The vector may be put together only behind a store to the same elements.
        for (const rows of loaded.filter(
          ({ accesses }) => accesses.includes(op) && !accesses.some((load) => op.isBefore(load)),
        ))
          mapping.set(rows.vector, getOrAdd(columns, rows, () => loadPieces(builder, rows, mapping))[offset]);
      }
      iterations.push(mapping);
      carried = mapping.getAll(loop.body.terminator.operands);
    }
    for (const rows of stored) storePieces(builder, rows, iterations);
    return carried;
  });
  return true;
}

export const transposeRows = defineLoopPass(
  "transpose-loads",
  "Loads and stores the rows of a vectorized nest in pieces, and transposes them.",
  transposeIn,
);
