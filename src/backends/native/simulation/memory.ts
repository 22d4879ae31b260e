/** When loads and stores happen: their turn at the ports, the lines that they wait for, and data from recent stores. */

import type { CacheCosts, InstructionCosts } from "../../../targets/target.js";
import { Caches, lineOf } from "./caches.js";
import type { Access } from "./decode.js";
import { Timetable } from "./resources.js";

/** It fails for what has not been measured. */
export type CostOf = (name: string, bits: number) => InstructionCosts;

/** When a store has its address and its data, and when the instructions before it are done. */
interface StoreTimes {
  readonly address: number;
  readonly data: number;
  readonly earlier: number;
}

interface PendingStore {
  readonly from: number;
  readonly to: number;
  readonly isMasked: boolean;
  readonly dataReady: number;
  readonly retires: number;
}

/** So many stores can be on their way to the cache, and pass their data to a load meanwhile. */
const PENDING_STORES = 64;
/** A store is as cheap as can be if it goes to the line of one of the last so many. */
const OPEN_LINES = 2;

/** An access whose address was not noted is taken to be in the first cache, apart from all else. */
export class Memory {
  readonly caches: Caches;
  private readonly loadPorts = new Timetable();
  private readonly vectorLoadPorts = new Timetable();
  private readonly storePorts = new Timetable();
  private readonly outerCaches = new Timetable();
  private readonly pending: PendingStore[] = [];

  constructor(
    caches: readonly CacheCosts[],
    private readonly costOf: CostOf,
  ) {
    this.caches = new Caches(caches);
  }

  /** Gives the time of the data. A store that has all of it passes it on. One that has a part must first reach the cache. */
  load({ bytes }: Access, bits: number, at: number | undefined, ready: number): number {
    const { cycles, latency } = this.costOf("load", bits);
    const asVector = bits > 0 ? this.vectorLoadPorts.reserve(ready, cycles) : ready;
    const atPort = this.loadPorts.reserve(asVector, this.costOf("load", 0).cycles);
    if (at === undefined) return atPort + latency;

    const split = isSplit(at, bytes) ? this.costOf("split-load", bits).cycles : 0;
    const start = split > 0 ? this.twice(atPort, split - cycles, split) : atPort;
    const fromCache = this.fetch(at, bytes, false, start) + latency;
    const store = this.pending.findLast(({ from, to }) => from < at + bytes && at < to);
    if (!store) return fromCache;
    const hasAll = store.from <= at && at + bytes <= store.to && !store.isMasked;
    const passedOn = store.dataReady + this.costOf("store", bits).latency;
    return Math.max(fromCache, hasAll ? passedOn : store.retires + this.costOf("split-store", bits).latency);
  }

  /** Gives the time at which it is done. */
  store({ bytes, isMasked }: Access, bits: number, at: number | undefined, times: StoreTimes): number {
    const { address: ready, data: dataReady, earlier } = times;
    const { cycles } = this.costOf(isMasked ? "masked-store" : "store", bits);
    if (at === undefined) return Math.max(dataReady, this.storePorts.reserve(ready, cycles));

    const isOpen = this.pending.slice(-OPEN_LINES).some(({ from }) => lineOf(from) === lineOf(at));
    const atPort = this.storePorts.reserve(ready, Math.max(cycles, isOpen ? 0 : this.costOf("far-store", 0).cycles));
    const split = isSplit(at, bytes) ? this.costOf("split-store", bits).cycles : 0;
    const start = split > 0 ? this.twice(atPort, split, split - cycles) : atPort;
    const done = Math.max(dataReady, this.fetch(at, bytes, true, start));
    this.pending.push({ from: at, to: at + bytes, isMasked, dataReady, retires: Math.max(earlier, done) });
    if (this.pending.length > PENDING_STORES) this.pending.shift();
    return done;
  }

  /** An access across two lines goes to the cache a second time, which holds up loads and stores alike. */
  private twice(ready: number, ofLoads: number, ofStores: number): number {
    return this.storePorts.reserve(this.vectorLoadPorts.reserve(ready, Math.max(0, ofLoads)), Math.max(0, ofStores));
  }

  private fetch(at: number, bytes: number, stores: boolean, ready: number): number {
    const cycles = this.caches.touch(at, bytes, stores);
    return cycles > 0 ? this.outerCaches.reserve(ready, cycles) : ready;
  }
}

const isSplit = (at: number, bytes: number): boolean => lineOf(at) !== lineOf(at + bytes - 1);
