/**
 * Finds loops that stand side by side and walk through the same memory in the same direction.
 *
 *   for i { for j { x[i] += a[i][j] * y[j] } }      its axis is i, which goes from row to row of `a`
 *   for i { for j { z[i] += a[j][i] * y[j] } }      its axis is j, which does the same
 */

import { accessesIn, isJump, LINE_BYTES, type LoopAccess, strideAlong } from "../../../analysis/accesses.js";
import { holdsLoop, isInnermostFor, loopsWithin, parentLoop } from "../../../analysis/loops.js";
import { isSameObject } from "../../../analysis/objects.js";
import type { Polynomial } from "../../../analysis/polynomial.js";
import { evolutionOf } from "../../../analysis/scalar-evolution.js";
import type { Block, Operation, Value } from "../../../ir/operation.js";
import { isSpeculatable } from "../../scalar/safety.js";
import { countsByOne, isOpenToNestTransforms } from "../nest-guard.js";

/** An array that a loop goes through from end to end. */
export interface Stream {
  readonly access: LoopAccess;
  /** In bytes, for each iteration of the axis. */
  readonly stride: Polynomial;
}

export interface Neighbour {
  /** The loop, or the guards around it. */
  readonly op: Operation;
  readonly conditions: readonly Value[];
  /** What runs if they all hold. */
  readonly statements: readonly Operation[];
  /** A single loop, or one that holds only innermost loops. */
  readonly loop: Operation;
  /** The loop whose range is cut into blocks: that one, or the one within it. */
  readonly axis: Operation;
  readonly streams: readonly Stream[];
}

const MAX_OPS = 300;
/** Two streams that start this close have the same data in the cache. */
const NEAR_ROWS = 4n;

function streamsAlong(axis: Operation, across: Operation, accesses: readonly LoopAccess[]): Stream[] {
  return accesses.flatMap((access) => {
    const [stride, step] = [axis, across].map((loop) => strideAlong(access, loop));
    const isRow = axis === across || isJump(stride);
    return stride && isRow && !isJump(step) && step?.constant !== 0n ? { access, stride } : [];
  });
}

function axisOf(loop: Operation): Pick<Neighbour, "axis" | "streams"> | undefined {
  const inner = loopsWithin(loop);
  if (inner.length === 0) return { axis: loop, streams: streamsAlong(loop, loop, accessesIn(loop)) };
  if (!inner.every((each) => isOpenToNestTransforms(each) && isInnermostFor(each))) return undefined;
  const within = (each: Operation): LoopAccess[] => accessesIn(loop, each.nested());
  const byRows = inner.flatMap((each) => streamsAlong(loop, each, within(each)));
  const byColumns = inner.flatMap((each) => streamsAlong(each, loop, within(each)));
  if (byColumns.length === 0) return { axis: loop, streams: byRows };
  const [axis] = inner;
  const isRectangle =
    inner.length === 1 && axis.parentOp === loop && !axis.operands.slice(0, 3).some((bound) => loop.defines(bound));
  return isRectangle && byRows.length === 0 && countsByOne(axis) ? { axis, streams: byColumns } : undefined;
}

function neighbourAt(op: Operation): Neighbour | undefined {
  if (op.name === "scf.if" && op.results.length === 0) {
    const ops = op.body.ops().slice(0, -1);
    const [holder, ...others] = ops.filter(({ regions }) => regions.length > 0);
    const inner = holder && others.length === 0 ? neighbourAt(holder) : undefined;
    if (!inner || inner.conditions.some((condition) => op.defines(condition))) return undefined;
    const statements = ops.flatMap((each) => (each === holder ? inner.statements : [each]));
    return { ...inner, op, statements, conditions: [op.operands[0], ...inner.conditions] };
  }
  if (!isOpenToNestTransforms(op) || !countsByOne(op) || op.nested().length > MAX_OPS) return undefined;
  const walk = axisOf(op);
  return walk?.streams.length ? { op, conditions: [], statements: [op], loop: op, ...walk } : undefined;
}

/** Such a loop is one row of a nest, which is short, and the transforms of that nest must still find it. */
function isRowOfNest({ loop, streams }: Neighbour): boolean {
  const around = isInnermostFor(loop) ? parentLoop(loop) : undefined;
  const accesses = around
    ? accessesIn(
        around,
        streams.map(({ access }) => access.op),
      )
    : [];
  return accesses.some(({ linear }) => linear && linear.stride.constant !== 0n);
}

function areNear(a: Stream, b: Stream): boolean {
  const [from, to] = [a, b].map(({ access }) => access.linear?.start);
  if (!from || !to || !isSameObject(a.access.base, b.access.base) || a.stride.key !== b.stride.key) return false;
  const gap = to.minus(from);
  const rows = gap.dividedBy(a.stride.leadingTerm).constant;
  const rest = rows === undefined ? undefined : gap.minus(a.stride.scaled(rows)).constant;
  const isWithin = (value: bigint | undefined, most: bigint): boolean =>
    value !== undefined && value * value <= most * most;
  return (
    isWithin(gap.constant, BigInt(LINE_BYTES)) || (isWithin(rows, NEAR_ROWS) && isWithin(rest, BigInt(LINE_BYTES)))
  );
}

/** The streams of `later` that `earlier` has just been through. The two must be of one length, but for a few iterations. */
export function sharedStreams(earlier: Neighbour, later: Neighbour): Stream[] {
  const [ours, theirs] = [earlier, later].map(({ axis }) => evolutionOf(axis).tripCount(axis));
  const excess = Number(ours && theirs && ours.minus(theirs).constant);
  const areAlike =
    Math.abs(excess) <= 2 * Number(NEAR_ROWS) && isInnermostFor(earlier.loop) === isInnermostFor(later.loop);
  return areAlike ? later.streams.filter((stream) => earlier.streams.some((other) => areNear(other, stream))) : [];
}

/**
 * Within a run, nothing but plain arithmetic stands between the loops, and nothing uses what one of them gives. Each
 * run is found only when it is asked for, since fusing the last one may replace values that it uses.
 */
export function* runsOfNeighbours(block: Block): Generator<Neighbour[]> {
  const ops = block.ops();
  if (ops.filter(holdsLoop).length < 2) return;
  let run: Neighbour[] = [];
  for (const op of ops) {
    const users = run.flatMap((each) => each.op.results.flatMap((result) => result.users()));
    if (users.some((user) => op.contains(user))) {
      yield run;
      run = [];
    }
    const neighbour = neighbourAt(op);
    if (neighbour && !isRowOfNest(neighbour)) run.push(neighbour);
    else if (!isSpeculatable(op)) {
      yield run;
      run = [];
    }
  }
}
