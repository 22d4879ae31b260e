/** Finds strided accesses that together cover neighbouring elements, such as the fields of an array of structs. */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { isSameObject } from "../../analysis/objects.js";
import { type InterleaveGroup, type ScheduleQuery, schedule } from "./schedule.js";

const MAX_FACTOR = 8;
/** Above this many elements for each one used, loading lane by lane is cheaper. */
const MAX_SPARSENESS = 4;

function factorOf(access: LoopAccess): number | undefined {
  const factor = Math.abs(constantStride(access) ?? 0) / access.size;
  return Number.isInteger(factor) && factor >= 2 && factor <= MAX_FACTOR ? factor : undefined;
}

/** How many elements `other` lies after `leader`, if the two can share a group. */
function placeOf(other: LoopAccess, leader: LoopAccess): number | undefined {
  const isAlike =
    other.writes === leader.writes && other.type === leader.type && constantStride(other) === constantStride(leader);
  if (!isAlike || !isSameObject(other.base, leader.base)) return undefined;
  const place = Number(other.offset.minus(leader.offset).constant) / leader.size;
  return Number.isInteger(place) ? place : undefined;
}

function takeGroup(remaining: Set<LoopAccess>, any: LoopAccess, factor: number): InterleaveGroup {
  const related = [...remaining].filter((other) => placeOf(other, any) !== undefined);
  const leader = related.reduce((lowest, other) => ((placeOf(other, lowest) ?? 0) < 0 ? other : lowest));
  const members = new Map<number, LoopAccess>();
  for (const other of related) {
    const place = placeOf(other, leader) ?? factor;
    if (place >= factor || members.has(place)) continue;
    members.set(place, other);
    remaining.delete(other);
  }
  return { factor, members };
}

/** `candidates` run in every iteration. A group moves its members together, so the schedule must allow that. */
export function findInterleaveGroups(
  candidates: readonly LoopAccess[],
  query: ScheduleQuery,
  { vf, mostLanes }: { vf: number; mostLanes: number },
): InterleaveGroup[] {
  const groups: InterleaveGroup[] = [];
  const remaining = new Set(candidates.filter((access) => factorOf(access)));
  while (remaining.size > 0) {
    const [access] = remaining;
    const group = takeGroup(remaining, access, factorOf(access) ?? 1);
    const { factor, members } = group;
    // A store with gaps would invent stores.
    const isDenseEnough = access.writes
      ? members.size === factor
      : factor <= members.size * Math.min(vf / 2, MAX_SPARSENESS);
    if (isDenseEnough && "order" in schedule(query, mostLanes, [...groups, group])) groups.push(group);
  }
  return groups;
}
