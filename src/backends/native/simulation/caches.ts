/** Which cache a line comes from. The processor is taken to fetch ahead, so a miss costs bandwidth and no waiting. */

import { LINE_BYTES } from "../../../analysis/accesses.js";
import type { CacheCosts } from "../../../targets/target.js";

const PAGE = 4096;
const MOST_WAYS = 16;

export const lineOf = (address: number): number => Math.floor(address / LINE_BYTES);

/** A set keeps its most recently used line first. */
class Level {
  private readonly ways: number;
  private readonly lines: Float64Array;

  constructor(bytes: number) {
    this.ways = Math.min(MOST_WAYS, Math.floor(bytes / PAGE));
    this.lines = new Float64Array(this.ways * Math.floor(bytes / LINE_BYTES / this.ways));
  }

  /** Whether it held the line, as it does now. */
  touch(line: number): boolean {
    const { ways, lines } = this;
    const first = (line % (lines.length / ways)) * ways;
    let [way, moving] = [0, line];
    do {
      [lines[first + way], moving] = [moving, lines[first + way]];
    } while (moving !== line && ++way < ways);
    return moving === line;
  }
}

export class Caches {
  /** The last one stands for all that lies beyond it, so it holds everything. */
  private readonly levels: readonly Level[];
  /** For the lines that are unchanged since they came, what a change will add. */
  private readonly owed = new Map<number, number>();

  constructor(private readonly costs: readonly CacheCosts[]) {
    this.levels = costs.slice(0, -1).map(({ bytes }) => new Level(bytes));
  }

  /** The cycles for which the access keeps the way to the outer caches busy. */
  touch(address: number, bytes: number, stores: boolean): number {
    const [first, last] = [lineOf(address), lineOf(address + bytes - 1)];
    return this.touchLine(first, stores) + (last === first ? 0 : this.touchLine(last, stores));
  }

  private touchLine(line: number, stores: boolean): number {
    const found = this.levels.findIndex((level) => level.touch(line));
    if (found !== 0) {
      const { readLine, writtenLine } = this.costs.at(found) ?? this.costs[0];
      this.owed.set(line, stores ? 0 : Math.max(0, writtenLine - readLine));
      return stores ? writtenLine : readLine;
    }
    const cycles = (stores && this.owed.get(line)) || 0;
    if (cycles > 0) this.owed.set(line, 0);
    return cycles;
  }
}
