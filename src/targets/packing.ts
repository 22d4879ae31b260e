/**
 * How both compiled backends store the lanes that are on next to each other, and nothing past the last of them.
 *
 * Any number of lanes from `run` to twice that is covered by two stores of `run` lanes, one from the start and one up to
 * the end. A row of a table permutes a group of lanes so that the first run starts at lane 0, and the last run in the
 * middle. The code branches only on the length of the runs.
 */

/** Longest first. `group` is a power of two. */
export function runLengths(group: number): number[] {
  return Array.from({ length: Math.log2(group) }, (_, position) => group >> (position + 1));
}

/** Whether a run of this length can need the second store. */
export const hasLastRun = (run: number, group: number): boolean => run > 1 || group === 2;

/** One row of `rowSize` bytes for each mask. A lane is `units` of what the permutation moves. */
export function packingTable(group: number, units: number, rowSize: number): Uint8Array {
  const table = new Uint8Array(rowSize << group);
  const positions = Array.from({ length: group * units }, (_, position) => position);
  for (let mask = 1; mask < 1 << group; mask++) {
    const kept = positions.filter((position) => (mask >> Math.floor(position / units)) & 1);
    const length = units * (runLengths(group).find((run) => run * units <= kept.length) ?? 0);
    table.set(kept.slice(0, length), mask * rowSize);
    table.set(kept.slice(-length), mask * rowSize + positions.length / 2);
  }
  return table;
}
