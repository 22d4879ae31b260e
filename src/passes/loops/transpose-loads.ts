/**
 * Where each lane of a vectorized outer loop walks along a row of its own, loads the rows in pieces and transposes them.
 *
 *   for k { v = [w[0][k], w[1][k], w[2][k], w[3][k]] ... }        16 loads and 12 inserts for four iterations
 *   for k step 4 { v0..v3 = transpose(w[0][k:k+4], ...) ... }      4 loads and 8 shuffles
 *
 * The iterations keep their order, and so does each lane's sum. Machines shuffle cheaply only within 128 bits, so a
 * wider vector is several such transpositions side by side.
 */

import { accessesIn, constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { isInnermostFor, parentLoop } from "../../analysis/loops.js";
import { definedBy, isPowerOfTwo } from "../../analysis/patterns.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { counterAt, takeSeveralAtOnce } from "../../edits/iterations.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { hasLastingEffect } from "../../ir/effects.js";
import { getOrAdd, range } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneCount, vectorType } from "../../ir/types.js";
import { defineLoopPass, type PassContext } from "../pass.js";

const BLOCK_BYTES = 16;
const MOST_OPS = 600;

/** The size of its lanes, if the op builds a vector of loads that each move on to the next element. */
function rowElementSize(op: Operation, loop: Operation): number | undefined {
  const loads =
    op.name === "vector.from_elements" ? op.operands.flatMap((lane) => definedBy(lane, "llvm.load") ?? []) : [];
  const accesses = accessesIn(
    loop,
    loads.filter((load) => load.parentOp === loop),
  );
  const size = accesses.at(0)?.size ?? 0;
  const walks = (access: LoopAccess): boolean => constantStride(access) === size && access.assumptions.length === 0;
  const fillsBlocks =
    [4, 8].includes(size) && isPowerOfTwo(BigInt(accesses.length)) && accesses.length * size >= BLOCK_BYTES;
  return fillsBlocks && accesses.length === op.operands.length && accesses.every(walks) ? size : undefined;
}

function concatenate(builder: CoreBuilder, pieces: readonly Value[]): Value {
  if (pieces.length === 1) return pieces[0];
  const [low, high] = [pieces.slice(0, pieces.length / 2), pieces.slice(pieces.length / 2)].map((half) =>
    concatenate(builder, half),
  );
  return builder.shuffle(low, high, range(2 * laneCount(low.type)));
}

/** Column `k` has element `k` of each row. Zipping the first half of the vectors with the second, often enough, gives them. */
function columnsOf(builder: CoreBuilder, rows: readonly Value[]): Value[] {
  const side = laneCount(rows[0].type);
  const zip = (a: Value, b: Value, half: number): Value =>
    builder.permute(
      a,
      b,
      (lane) => (lane % 2) * rows.length + lane - (lane % side) + (half * side) / 2 + Math.floor((lane % side) / 2),
    );
  let vectors = range(side).map((first) =>
    concatenate(
      builder,
      rows.filter((_, row) => row % side === first),
    ),
  );
  for (let span = 1; span < side; span *= 2) {
    const before = vectors;
    vectors = range(side).map((at) => zip(before[at >> 1], before[(at >> 1) + side / 2], at % 2));
  }
  return vectors;
}

function transposeIn(loop: Operation, { remarks }: PassContext): boolean {
  const outer = parentLoop(loop);
  const isInLanes = outer && isInnermostFor(loop) && ["vector", "epilogue"].includes(loopVersion(outer) ?? "");
  if (!isInLanes || hasLastingEffect(loop) || loop.nested().length > MOST_OPS) return false;
  const ops = loop.body.ops().slice(0, -1);
  const size = ops.map((op) => rowElementSize(op, loop)).find(Boolean);
  if (!size) return false;
  const side = BLOCK_BYTES / size;
  const gathers = new Set(ops.filter((op) => rowElementSize(op, loop) === size));
  if (loopVersion(outer) === "vector")
    remarks.applied(outer, "transpose-loads", `the lanes' rows are loaded ${side} elements at a time, and transposed`);

  takeSeveralAtOnce(loop, side, (builder, first, starts) => {
    const columns = new Map<Operation, Value[]>();
    let carried = starts;
    for (const offset of range(side)) {
      const mapping = new Mapping().setAll(loop.body.args, [counterAt(builder, loop, first, offset), ...carried]);
      const loadRow = ({ op, type }: Value): Value => {
        const load = required(op, "load");
        return builder.load(vectorType([side], type), mapping.get(load.operands[0]), load.integer("alignment") ?? size);
      };
      for (const op of ops) {
        if (!gathers.has(op)) builder.clone(op, mapping);
        else mapping.set(op.result, getOrAdd(columns, op, () => columnsOf(builder, op.operands.map(loadRow)))[offset]);
      }
      carried = mapping.getAll(loop.body.terminator.operands);
    }
    return carried;
  });
  return true;
}

export const transposeLoads = defineLoopPass(
  "transpose-loads",
  "Loads the rows of a vectorized nest in pieces, and transposes them.",
  transposeIn,
);
