/** What instructions compete for: the cycles of a unit, and the places in a window. */

/** No instruction waits so many cycles. */
const HORIZON = 2 ** 16;

/** The share of each cycle of a unit that is taken. A later instruction may take a gap before an earlier one. */
export class Timetable {
  private readonly taken = new Float32Array(HORIZON);
  private readonly cycleOf = new Float64Array(HORIZON);
  /** A stretch that is known to be full, which a search can skip. */
  private readonly full = { from: 0, to: 0 };

  /** Takes that many cycles from `ready` on, and gives the start. */
  reserve(ready: number, cycles: number): number {
    const { full } = this;
    let cycle = Math.floor(ready);
    if (cycle >= full.from && cycle <= full.to) cycle = full.to;
    else full.from = cycle;
    while (this.take(cycle, 0) === 0) cycle++;
    const start = Math.max(ready, cycle);
    let left = cycles - this.take(cycle, cycles);
    while (left > 0) left -= this.take(++cycle, left);
    full.to = cycle;
    return start;
  }

  /** Takes as much of it as the cycle has room for, and gives that room. */
  private take(cycle: number, share: number): number {
    const { taken, cycleOf } = this;
    const slot = cycle % HORIZON;
    const room = cycleOf[slot] === cycle ? 1 - taken[slot] : 1;
    cycleOf[slot] = cycle;
    taken[slot] = Math.min(1, 1 - room + share);
    return room;
  }
}

/** So many places, with the times at which they become free, earliest first. */
export class Window {
  private readonly free: number[];

  constructor(size: number) {
    this.free = new Array(Math.max(1, Math.round(size))).fill(0);
  }

  get nextFree(): number {
    return this.free[0];
  }

  takeUntil(time: number): void {
    const { free } = this;
    free.shift();
    let at = free.length;
    for (; at > 0 && free[at - 1] > time; at--) free[at] = free[at - 1];
    free[at] = time;
  }
}
