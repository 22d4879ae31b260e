/**
 * Fuses neighbouring loops that go through the same large array, so that it comes from memory once.
 *
 *   for i { t[i] = f(a[i]) }          for each block of iterations {
 *   for i { b[i] = t[i] * a[i] }  =>    for i in the block { t[i] = f(a[i]) }
 *                                       for i in the block { b[i] = t[i] * a[i] } }
 *
 * What is fused is the loop over blocks. Each source loop stays a loop, with the lanes that suit it and a verdict of its
 * own: of two products with one matrix, one may take its lanes across rows and the other along them. `neighbours.ts`
 * finds the loops, and `draft.ts` says whether they may take turns. Small arrays run the loops as they are written.
 */

import { constantTripCount } from "../../../analysis/inductions.js";
import { holdsLoop, isInnermostFor, loopsWithin } from "../../../analysis/loops.js";
import { describeArray, listed } from "../../../analysis/naming.js";
import { forParts } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { emitRuns, expandInteger, expandTripCount } from "../../../edits/expand.js";
import { counterAt } from "../../../edits/iterations.js";
import { allOf, COUNTER_BITS } from "../../../edits/spans.js";
import { Mapping } from "../../../ir/clone.js";
import { largest, sum } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i64 } from "../../../ir/types.js";
import { definePass, type PassContext, type PassOptions } from "../../pass.js";
import { addVariant, isInTunedLoop, secondCacheBytes, whenVariantRuns } from "../nest-guard.js";
import { eraseBackTo, type Prospect, prospectOf } from "../prospects.js";
import { ROWS } from "../tile-registers.js";
import { type Draft, emitDraft, type Member, type Schedule, scheduleOf } from "./draft.js";
import { type Neighbour, runsOfNeighbours, type Stream, sharedStreams } from "./neighbours.js";

const MAX_MEMBERS = 6;
/** The share of the first cache that a block takes of each array. In short blocks, one loop computes while the other's loads are on their way. */
const BLOCK_SHARE = 1 / 8;
/** An inner loop that is cut keeps at least this many iterations, so that its sums are seldom loaded and stored. */
const LEAST_DEPTH = 16;
/** A nest with shorter rows spends its time on starting them. */
const LEAST_ROW_BYTES = 256;
/** Loops that take in fewer bytes in each cycle do not wait for memory. */
const LEAST_BYTES_PER_CYCLE = 4;

/** A block has a whole number of quanta, and about that many bytes of the stream. */
function emitBlockSize(builder: CoreBuilder, { stride }: Stream, quantum: number, bytes: number): Value {
  const step = builder.apply("math.absi", [builder.freeze(expandInteger(builder, stride))]);
  const fitting = builder.apply("arith.divui", [Math.floor(bytes / quantum), builder.apply("arith.maxui", [step, 1])]);
  return builder.mul(builder.apply("arith.maxui", [fitting, 1]), quantum);
}

/** Gives the loop over blocks. Its results are those of the members that are loops with no guard, in their order. */
function emitBlocks(builder: CoreBuilder, members: readonly Member[], lags: readonly number[], size: Value): Operation {
  const trips = members.map(({ axis }) => expandTripCount(builder, axis));
  const end = trips
    .map((count, at) => builder.add(count, lags[at]))
    .reduce((a, b) => builder.apply("arith.maxsi", [a, b]));
  const initsOf = ({ source, loop }: Member): readonly Value[] =>
    source.op === source.loop ? forParts(loop).inits : [];
  return builder.forLoop(0, end, size, members.flatMap(initsOf), (inside, [first, ...carried]) =>
    members.flatMap((member, at) => {
      const { statements, loop, axis } = member;
      const bounds = [first, inside.add(first, size)].map((iteration) => {
        const own = inside.apply("arith.maxsi", [inside.sub(iteration, lags[at]), 0]);
        return counterAt(inside, axis, inside.apply("arith.minsi", [own, trips[at]]), 0);
      });
      const mapping = new Mapping();
      const copy = statements.map((op) => inside.clone(op, mapping))[statements.indexOf(loop)];
      const cut = axis === loop ? copy : loopsWithin(copy)[0];
      for (const [position, bound] of bounds.entries()) cut.setOperand(position, bound);
      const starts = carried.splice(0, initsOf(member).length);
      if (axis === loop) for (const [position, start] of starts.entries()) copy.setOperand(3 + position, start);
      return copy.results.slice(0, starts.length);
    }),
  );
}

const leastStrideOf = ({ loop }: Neighbour): number => (isInnermostFor(loop) ? 0 : LEAST_ROW_BYTES);

function emitIsLarge(builder: CoreBuilder, { members }: Draft, { stride }: Stream, options: PassOptions): Value {
  const trips = members.map(({ axis }) => expandTripCount(builder, axis));
  const step = builder.apply("math.absi", [expandInteger(builder, stride)]);
  return allOf(builder, [
    ...members.flatMap(({ source }) => source.conditions),
    // The bounds of an axis may be poison if the loop around it does not run.
    ...members.map(({ loop }) => emitRuns(builder, loop)),
    ...trips.map((count) => builder.cmpi("ult", count, 2 ** COUNTER_BITS)),
    builder.cmpi("sge", step, leastStrideOf(members[0].source)),
    builder.cmpi("sge", builder.mul(trips[0], step), secondCacheBytes(options.target)),
  ]);
}

/** The streams of the neighbour at that position that one in front of it has been through. */
const sharedAt = (neighbours: readonly Neighbour[], at: number): Stream[] =>
  neighbours.slice(0, at).flatMap((earlier) => sharedStreams(earlier, neighbours[at]));

/** Bounds that are known only at run time can hide what the vectorizer needs to know, so it is asked again. */
function prospectsInBlocks({ wrapper, members }: Draft, { lags }: Schedule, options: PassOptions): Prospect[] {
  const builder = CoreBuilder.before(wrapper);
  const blocks = emitBlocks(builder, members, lags, builder.constant(ROWS, i64));
  const loops = blocks.body.ops().filter((op) => op.has("loop"));
  const prospects = loops.map((loop) => prospectOf(loop, options));
  blocks.erase();
  return prospects;
}

function explain(neighbours: readonly Neighbour[], { analysis, lags }: Schedule, { remarks }: PassContext): void {
  const shared = neighbours.flatMap((_, at) => sharedAt(neighbours, at));
  const arrays = [...new Set(shared.map(({ access }) => describeArray(access.op)))];
  const when = whenVariantRuns(analysis, [`${arrays[0]} outgrows the cache`]);
  for (const [at, { axis }] of neighbours.entries()) {
    const lines = neighbours.filter((other) => other.axis !== axis).map((other) => String(other.axis.location.line));
    const others = lines.length > 1 ? `the loops on lines ${listed(lines)}` : `the loop on line ${lines[0]}`;
    const behind = lags[at] > 0 ? ` and ${lags[at]} behind the first` : "";
    const saving = `${listed(arrays)} ${arrays.length > 1 ? "come" : "comes"} from memory once`;
    const turns = `it takes turns with ${others}, a block of iterations at a time${behind}`;
    remarks.applied(axis, "fuse", `${turns}, so that ${saving}${when}`);
  }
}

function fuseDraft(neighbours: readonly Neighbour[], draft: Draft, context: PassContext): boolean {
  // A forced width says nothing of what pays.
  const options = { ...context.options, vf: undefined, uf: undefined };
  const schedule = scheduleOf(draft);
  if (!schedule) return false;
  const prospects = neighbours.map(({ loop }) => prospectOf(loop, options));
  const bytesOf = ({ streams }: Neighbour): number => sum(streams.map(({ access }) => access.size));
  const cycles = sum(prospects.map((prospect) => prospect.cycles));
  if (cycles * LEAST_BYTES_PER_CYCLE > sum(neighbours.map(bytesOf))) return false;
  const inBlocks = prospectsInBlocks(draft, schedule, options);
  const keepsItsLanes = (now: Prospect, at: number): boolean =>
    now.cycles < Infinity && now.hasOwnLanes === prospects[at].hasOwnLanes;
  if (!inBlocks.every(keepsItsLanes)) return false;

  explain(neighbours, schedule, context);
  const [stream] = sharedAt(neighbours, 1);
  const widths = neighbours.map(({ loop, axis }, at) => (axis === loop ? inBlocks[at].width : LEAST_DEPTH));
  const quantum = largest([ROWS, ...widths]);
  const bytes = BLOCK_SHARE * options.target.cpu.firstCacheBytes;
  addVariant(
    neighbours.map(({ op }) => op),
    schedule.analysis,
    (builder) => emitIsLarge(builder, draft, stream, options),
    (builder) =>
      emitBlocks(builder, draft.members, schedule.lags, emitBlockSize(builder, stream, quantum, bytes)).results,
  );
  return true;
}

function fuseAll(neighbours: readonly Neighbour[], context: PassContext): boolean {
  const last = neighbours[neighbours.length - 1].op;
  const { previous } = last;
  const draft = emitDraft(CoreBuilder.before(last), neighbours);
  const isFused = fuseDraft(neighbours, draft, context);
  draft.wrapper.erase();
  if (!isFused) eraseBackTo(previous, last);
  return isFused;
}

function isKnownToBeSmall(neighbour: Neighbour, { stride }: Stream, { target }: PassOptions): boolean {
  const step = Math.abs(Number(stride.constant ?? Infinity));
  const bytes = Number(constantTripCount(neighbour.axis) ?? Infinity) * step;
  return step < leastStrideOf(neighbour) || bytes < secondCacheBytes(target);
}

/** Fuses as many as it can from the start of the run, and goes on behind them. Gives whether it has fused any. */
function fuseRun(run: readonly Neighbour[], context: PassContext): boolean {
  if (run.length < 2) return false;
  const joins = (at: number): boolean =>
    sharedAt(run, at).some((stream) => !isKnownToBeSmall(run[at], stream, context.options));
  let count = 1;
  while (count < Math.min(run.length, MAX_MEMBERS) && joins(count)) count++;
  while (count > 1 && !fuseAll(run.slice(0, count), context)) count--;
  return fuseRun(run.slice(count), context) || count > 1;
}

export const fuse = definePass(
  "fuse",
  "Lets neighbouring loops take turns on a large array, block by block.",
  (fn, context) => {
    if (context.options.vf === 1) return;
    const holders = fn.nested().filter((op) => holdsLoop(op) && !isInTunedLoop(op));
    let isChanged = false;
    for (const block of new Set(holders.map((op) => op.block))) {
      for (const run of runsOfNeighbours(block)) isChanged = fuseRun(run, context) || isChanged;
    }
    if (isChanged) context.cleanUp(fn);
  },
);
