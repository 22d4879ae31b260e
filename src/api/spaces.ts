/** The iteration spaces of a module's nests, each with the order in which the optimized code takes its points. */

import { loopsWithin, parentLoop } from "../analysis/loops.js";
import { counterName } from "../analysis/naming.js";
import { type SamplePoint, type SampleSpace, sampleSpace } from "../analysis/sample-space.js";
import { sourceLoopId } from "../dialects/loop-attributes.js";
import { cloneOp } from "../ir/clone.js";
import type { Operation } from "../ir/operation.js";
import { enclosingFunction, symbolName } from "../ir/symbols.js";
import { tileProducts } from "../passes/loops/products/index.js";
import { ROWS } from "../passes/loops/tile-registers.js";
import type { LoopVerdict, Remarks, Tiling } from "../passes/remarks.js";
import { isInFallback } from "../passes/vectorize/verdicts.js";
import { type OptimizeOptions, optimizeInPlace, resolvePasses } from "./optimize.js";

export interface NestSpace extends SampleSpace {
  /** The verdict on the outer loop of the plane. */
  readonly loop: LoopVerdict;
  readonly axes: readonly [outer: string, inner: string];
  /** For each point, when it runs. Those that run at once have one step. */
  readonly steps: readonly number[];
  /** For each point, if there are tiles. */
  readonly tiles?: readonly number[];
  /** What has changed the order, as clauses. */
  readonly changes: readonly string[];
}

type Plane = readonly [outer: Operation, inner: Operation];
type Axis = 0 | 1;

interface Order {
  /** Points run in the order of their keys. */
  keyOf(point: SamplePoint, space: SampleSpace): number[];
  tileOf?(point: SamplePoint): number[];
  readonly changes: string[];
}

/** Vectors and tiles are drawn this wide, unless they are narrower. */
export const DRAWN_WIDTH = 4;

const groupOf = (iteration: number, width = DRAWN_WIDTH): number =>
  Math.floor(iteration / Math.min(width, DRAWN_WIDTH));

/** The iteration of that row which stores to what the others load. */
function crossingIn(row: number, { points, arrows }: SampleSpace): number {
  const within = arrows.filter(({ from, to }) => [from, to].every((end) => points[end].iterations[0] === row));
  const ends = within.map(({ from, to, kind }) => (kind === "flow" ? from : to));
  return ends.length > 0 ? points[ends[0]].iterations[1] : Infinity;
}

function ranksOf(keys: readonly number[][]): number[] {
  const compare = (a: number[], b: number[]): number => a.map((part, at) => part - b[at]).find(Boolean) ?? 0;
  const sorted = [...new Set(keys.toSorted(compare).map(String))];
  return keys.map((key) => sorted.indexOf(String(key)));
}

const underwent = (remarks: Remarks, loop: Operation, code: string): boolean =>
  remarks.all.some((remark) => remark.code === code && remark.loop === sourceLoopId(loop));

function tiledOrder(plane: Plane, tiling: Tiling, remarks: Remarks): Order {
  const [lanes, depth] = sourceLoopId(plane[0]) === tiling.lanes.loop ? [0, 1] : [1, 0];
  const [lanesName, depthName] = [lanes, depth].map((axis) => counterName(plane[axis]));
  const verdict = remarks.verdictOf(plane[lanes]);
  const tileOf = ({ place }: SamplePoint): number[] => [groupOf(place[lanes]), groupOf(place[depth])];
  return {
    tileOf,
    keyOf: (point) => [...tileOf(point), verdict?.vectorized ? 0 : point.place[lanes], point.place[depth]],
    changes: [
      `tiles of ${tiling.lanes.size} iterations of ${lanesName} by ${tiling.depth.size} of ${depthName}`,
      ...(verdict?.vectorized ? [`${verdict.vf} lanes over ${lanesName}`] : []),
    ],
  };
}

function untiledOrder(plane: Plane, remarks: Remarks): Order {
  const fusedAxis = ([0, 1] as const).find((axis) => underwent(remarks, plane[axis], "fuse"));
  // Where the inner loop is cut into blocks, those run in place of the strips.
  const isExpanded = fusedAxis === undefined && underwent(remarks, plane[0], "expand-scalars");
  const isSwapped = isExpanded || underwent(remarks, plane[0], "interchange");
  const [outer, inner]: Axis[] = isSwapped ? [1, 0] : [0, 1];
  const lanes = [inner, outer].find((axis) => remarks.verdictOf(plane[axis])?.vectorized);
  const isJammed = lanes === inner && fusedAxis !== 1 && underwent(remarks, plane[outer], "register-tiling");
  const vf = lanes === undefined ? 1 : remarks.verdictOf(plane[lanes])?.vf;
  const isSplit = lanes === 1 && !isSwapped && underwent(remarks, plane[1], "split-iterations");
  const keyInBlock = (point: SamplePoint, space: SampleSpace): number[] => {
    // The rows of a triangle start where their counters do.
    const iterations = isExpanded ? point.place : point.iterations;
    const [row, column] = iterations;
    const past = column - (isSplit ? crossingIn(row, space) : Infinity);
    if (isSplit) return [row, Math.sign(past), groupOf(past > 0 ? past - 1 : column, vf)];
    const [first, second] = [outer, inner].map((axis) => groupOf(iterations[axis], axis === lanes ? vf : 1));
    return isJammed ? [groupOf(first), second, first] : [first, second];
  };
  const names = plane.map(counterName);
  const changes = [
    ...(fusedAxis === undefined ? [] : [`blocks of ${names[fusedAxis]} in turns with a neighbour, in a large nest`]),
    ...(isSwapped ? [`${names[1]} outside ${names[0]}${isExpanded ? " in a large nest" : ""}`] : []),
    ...(isJammed ? [`${ROWS} iterations of ${names[outer]} side by side`] : []),
    ...(lanes === undefined ? [] : [`${vf} lanes over ${names[lanes]}`]),
    ...(isSplit ? [`one iteration of ${names[1]} alone`] : []),
  ];
  if (fusedAxis === undefined) return { keyOf: keyInBlock, changes };
  const tileOf = ({ iterations }: SamplePoint): number[] => [groupOf(iterations[fusedAxis])];
  return { tileOf, keyOf: (point, space) => [...tileOf(point), ...keyInBlock(point, space)], changes };
}

/** The two loops around an innermost body that the transforms have most to do with. */
function planeOf(innermost: Operation, remarks: Remarks): { plane: Plane; order: Order } | undefined {
  const parent = parentLoop(innermost);
  if (!parent) return undefined;
  const band = [parentLoop(parent) ?? [], parent, innermost].flat();
  const ids = band.map(sourceLoopId);
  for (const tiling of remarks.tilings) {
    const [outer, inner] = band.filter((_, at) => [tiling.lanes.loop, tiling.depth.loop].includes(ids[at]));
    if (inner === innermost) return { plane: [outer, inner], order: tiledOrder([outer, inner], tiling, remarks) };
  }
  const isSwappedFurtherOut = band.length === 3 && underwent(remarks, band[0], "interchange");
  const plane: Plane = isSwappedFurtherOut ? [band[0], parent] : [parent, innermost];
  return { plane, order: untiledOrder(plane, remarks) };
}

/** `remarks` are what the same options gave on a copy of `input`. */
export function nestSpaces(input: Operation, options: OptimizeOptions, remarks: Remarks): NestSpace[] {
  const passes = resolvePasses(options.passes);
  if (!passes.includes(tileProducts)) return [];
  const module = cloneOp(input);
  optimizeInPlace(module, { ...options, passes: passes.slice(0, passes.indexOf(tileProducts)) }, { wanted: "code" });

  const spaces = new Map<string, NestSpace>();
  for (const innermost of loopsWithin(module).filter((loop) => loopsWithin(loop).length === 0)) {
    const { plane, order } = (!isInFallback(innermost) && planeOf(innermost, remarks)) || {};
    const loop = plane && remarks.verdictOf(plane[0]);
    const fn = enclosingFunction(innermost);
    const space = plane && fn && loop?.function === symbolName(fn) ? sampleSpace(...plane) : undefined;
    if (!loop || !order || !space?.points.length) continue;
    spaces.set(String(plane.map(sourceLoopId)), {
      ...space,
      loop,
      axes: [counterName(plane[0]), counterName(plane[1])],
      steps: ranksOf(space.points.map((point) => order.keyOf(point, space))),
      tiles: order.tileOf && ranksOf(space.points.map(order.tileOf)),
      changes: order.changes,
    });
  }
  return [...spaces.values()];
}
