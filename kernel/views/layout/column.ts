/**
 * The layout for large graphs, in close to linear time: one column in program order, as a disassembler shows it.
 * An edge to the next node goes straight down. Other edges run in lanes inside the smallest cluster that holds both
 * ends: those that go down on the right, and those that go up on the left.
 */
import { CLUSTER_PADDING, CLUSTER_TOP, labelSize, nodeSize } from "../../../renderers/graph/sizes.js";
import type { Point } from "../../../renderers/payloads/graph.js";
import { type Graph, MARGIN, type Placement } from "./graph.js";

const GAP = 20;
const LANE_WIDTH = 9;
const [LEFT, RIGHT] = [0, 1];

/** A node, or the whole graph. Distances go outward from the column's axis, to the left and to the right. */
interface Slot {
  readonly parent?: Slot;
  readonly depth: number;
  readonly children: Slot[];
  readonly size: readonly [number, number];
  /** The edges that leave on each side, and those that run in this cluster's lanes. */
  readonly exits: [Route[], Route[]];
  readonly lanes: [Route[], Route[]];
  /** Labels stand outside every cluster that their edge crosses, so that folding one leaves them in sight. */
  readonly labels: [Route[], Route[]];
  /** The edge that comes straight down into it, and not into the cluster around it. */
  straight?: Route;
  top: number;
  bottom: number;
  reach: number[];
}

interface Route {
  readonly from: Slot;
  readonly to: Slot;
  /** The outermost slots that it leaves and enters. */
  readonly outerFrom: Slot;
  readonly outerTo: Slot;
  readonly label: readonly [number, number];
  side?: number;
  exitY: number;
  lane: number;
}

function createSlot(size: Slot["size"], parent?: Slot): Slot {
  const depth = parent ? parent.depth + 1 : 0;
  const slot: Slot = {
    parent,
    depth,
    size,
    children: [],
    exits: [[], []],
    lanes: [[], []],
    labels: [[], []],
    top: 0,
    bottom: 0,
    reach: [],
  };
  parent?.children.push(slot);
  return slot;
}

function commonCluster(from: Slot, to: Slot): Slot {
  let [a, b] = [from.parent ?? from, to.parent ?? to];
  while (a !== b) {
    if (a.depth > b.depth) a = a.parent ?? a;
    else b = b.parent ?? b;
  }
  return a;
}

function childAround(slot: Slot, cluster: Slot): Slot {
  return slot.parent === cluster || !slot.parent ? slot : childAround(slot.parent, cluster);
}

/** Sets the slot's top and bottom, and returns the bottom. */
function stack(slot: Slot, top: number): number {
  slot.top = top;
  let y = top + (slot.parent ? CLUSTER_TOP : MARGIN) - GAP;
  for (const child of slot.children) y = stack(child, y + GAP + (child.straight?.label[1] ?? 0));
  const exitsHeight = (side: Route[]) => side.reduce((sum, route) => sum + Math.max(8, route.label[1] + 2), GAP);
  const ownHeight = Math.max(slot.size[1], ...slot.exits.map(exitsHeight));
  slot.bottom = Math.max(top + ownHeight, slot.children.length > 0 ? y + CLUSTER_PADDING : 0);
  for (const side of slot.exits) {
    let exitY = slot.bottom - 2;
    for (const route of side) {
      const height = Math.max(8, route.label[1] + 2);
      route.exitY = exitY - height / 2;
      exitY -= height;
    }
  }
  return slot.bottom;
}

const entryY = (slot: Slot): number => slot.top + 10;

/** Gives each route the innermost lane that is free, and returns how far out the lanes reach. */
function assignLanes(routes: readonly Route[], inner: number): number {
  const spans = routes.map((route) => {
    const ends = [route.exitY, entryY(route.to)];
    return { route, start: Math.min(...ends), end: Math.max(...ends) };
  });
  const lanes: number[] = [];
  for (const { route, start, end } of spans.sort((a, b) => a.end - b.end || b.start - a.start)) {
    const free = lanes.findIndex((takenUntil) => takenUntil < start);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = end;
    route.lane = inner + (lane + 1.5) * LANE_WIDTH;
  }
  return lanes.length > 0 ? inner + (lanes.length + 1) * LANE_WIDTH : inner;
}

/** With the labels of the edges that leave on that side. */
function outerReach(slot: Slot, side: number): number {
  return slot.reach[side] + slot.labels[side].reduce((most, { label }) => Math.max(most, label[0] && label[0] + 8), 0);
}

function widen(slot: Slot): void {
  for (const child of slot.children) widen(child);
  slot.reach = [LEFT, RIGHT].map((side) => {
    const half = (child: Slot) => Math.max(outerReach(child, side), (child.straight?.label[0] ?? 0) / 2);
    const inner = slot.children.reduce((most, child) => Math.max(most, half(child)), 0);
    return Math.max(slot.size[0] / 2, assignLanes(slot.lanes[side], inner) + CLUSTER_PADDING);
  });
}

function pathOf(
  { from, to, outerFrom, outerTo, side, exitY, lane, label }: Route,
  axis: number,
): Placement["routes"][number] {
  if (side === undefined) {
    const points: Point[] = [
      [axis, from.bottom],
      [axis, to.top],
    ];
    return { points, labelAt: [axis, outerTo.top - (GAP + label[1]) / 2 - 2] };
  }
  const x = (distance: number) => (side === LEFT ? axis - distance : axis + distance);
  const points: Point[] = [
    [x(from.reach[side]), exitY],
    [x(lane), exitY],
    [x(lane), entryY(to)],
    [x(to.reach[side]), entryY(to)],
  ];
  return { points, labelAt: [x(outerFrom.reach[side] + 6 + label[0] / 2), exitY] };
}

/** Whether nothing but the borders of clusters lies between the two. */
function isNext(from: Slot, to: Slot, cluster: Slot, positions: ReadonlyMap<Slot, number>): boolean {
  let [last, first] = [from, to];
  while (last.parent !== cluster && last.parent?.children.at(-1) === last) last = last.parent;
  while (first.parent !== cluster && first.parent?.children[0] === first) first = first.parent;
  return last.parent === cluster && cluster.children[(positions.get(last) ?? 0) + 1] === first;
}

export function columnPlacement({ nodes, edges }: Graph): Placement {
  const root = createSlot([0, 0]);
  const slots: Slot[] = [];
  const positions = new Map<Slot, number>();
  for (const node of nodes) {
    const parent = node.parent === undefined ? root : slots[node.parent];
    slots.push(createSlot(nodeSize(node), parent));
    positions.set(slots[slots.length - 1], parent.children.length - 1);
  }
  const routes = edges.map((edge) => {
    const [from, to] = [slots[edge.from], slots[edge.to]];
    const cluster = commonCluster(from, to);
    const [outerFrom, outerTo] = [childAround(from, cluster), childAround(to, cluster)];
    const label: Route["label"] = edge.label ? labelSize(edge.label) : [0, 0];
    const route: Route = { from, to, outerFrom, outerTo, label, exitY: 0, lane: 0 };
    if (!outerTo.straight && isNext(from, to, cluster, positions)) outerTo.straight = route;
    else {
      route.side = edge.to > edge.from ? RIGHT : LEFT;
      from.exits[route.side].push(route);
      outerFrom.labels[route.side].push(route);
      cluster.lanes[route.side].push(route);
    }
    return route;
  });
  stack(root, 0);
  widen(root);
  const axis = root.reach[LEFT];
  return {
    width: axis + root.reach[RIGHT],
    height: root.bottom,
    boxes: slots.map(({ reach, top, bottom }) => [axis - reach[LEFT], top, reach[LEFT] + reach[RIGHT], bottom - top]),
    routes: routes.map((route) => pathOf(route, axis)),
  };
}
