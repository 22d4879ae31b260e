/**
 * Finds the loop of the source that a place belongs to: the place of another compiler's remark, of a machine
 * instruction, or a line that the user names.
 *
 *   4  for (i = 0; i < n; i++)
 *      ^ clang names a loop here
 *                    ^ and gcc here
 *
 * So a place belongs to the loop that starts there, or else to the one whose own ops come nearest to it on its line.
 */

import { type CfgLoop, findCfgLoops } from "../analysis/cfg-loops.js";
import { isVersionOf } from "../backends/native/baseline/remarks.js";
import { reachableSymbols } from "../dialects/llvm/reachability.js";
import { host } from "../host/index.js";
import { cloneOp } from "../ir/clone.js";
import { addTo } from "../ir/lists.js";
import { type Location, type Position, positionOf } from "../ir/location.js";
import type { Operation, Region } from "../ir/operation.js";
import { definedFunctions, symbolName } from "../ir/symbols.js";
import { raiseLlvm } from "../passes/lower/raise-llvm.js";
import type { LoopVerdict, Remarks } from "../passes/remarks.js";
import { identifyLoops } from "../passes/structure/identify-loops.js";
import type { DebugLocation } from "../syntax/llvm/vocabulary.js";
import { optimizeInPlace } from "./optimize.js";

/** Its id is that of its verdict. */
export interface SourceLoop extends Pick<LoopVerdict, "id" | "function" | "name" | "location"> {
  readonly parent?: SourceLoop;
  readonly children: SourceLoop[];
  /** Of its ops, without those of inner loops. */
  readonly places: Location[];
}

interface Mention {
  readonly loop: SourceLoop;
  readonly column: number;
  readonly isStart: boolean;
}

const lineKey = ({ file, line }: Position): string => `${line}:${host.files.resolve(file)}`;

/** All the names that a compiler may give the place. */
function positionsOf(location: DebugLocation): Position[] {
  return [positionOf(location), location.inlined, location.debug, location.debug?.inlined].flatMap(
    (each) => each ?? [],
  );
}

export class SourceLoops {
  readonly all: SourceLoop[] = [];
  private readonly mentions = new Map<string, Mention[]>();

  /** Leaves the module as it is. */
  constructor(private readonly input: Operation) {
    const module = cloneOp(input);
    const { remarks } = optimizeInPlace(module, { passes: [raiseLlvm, identifyLoops] });
    for (const fn of definedFunctions(module)) this.walk(fn.regions[0], undefined, remarks);
    for (const loop of this.all) {
      for (const place of new Set([loop.location, ...loop.places])) {
        for (const position of positionsOf(place))
          addTo(this.mentions, lineKey(position), { loop, column: position.column, isStart: place === loop.location });
      }
    }
  }

  private walk(region: Region, outer: SourceLoop | undefined, remarks: Remarks): void {
    const add = (carrier: Operation, parent: SourceLoop | undefined): SourceLoop | undefined => {
      const verdict = remarks.verdictOf(carrier);
      if (!verdict) return parent;
      const { id, name, location } = verdict;
      const loop = { id, function: verdict.function, name, location, parent, children: [], places: [] };
      parent?.children.push(loop);
      this.all.push(loop);
      return loop;
    };
    const forest = findCfgLoops(region);
    const made = new Map<CfgLoop | undefined, SourceLoop | undefined>([[undefined, outer]]);
    for (const cycle of forest.loops) made.set(cycle, add(cycle.backEdges[0].op, made.get(cycle.parent)));
    for (const block of region.blocks) {
      const around = made.get(forest.loopOf.get(block));
      for (const op of block.ops()) {
        const owner = op.has("loop") ? add(op, around) : around;
        owner?.places.push(op.location);
        for (const inner of op.regions) this.walk(inner, owner, remarks);
      }
    }
  }

  withId(id: number | undefined): SourceLoop | undefined {
    return this.all.find((loop) => loop.id === id);
  }

  /**
   * Several loops fit where a macro or a library's header holds them all. Inlining gives each function its own copies,
   * so those of `fn` are preferred.
   */
  at(position: Position, fn?: string): SourceLoop[] {
    const onLine = this.mentions.get(lineKey(position)) ?? [];
    const ofFunction = onLine.filter(({ loop }) => loop.function === fn);
    const mentions = ofFunction.length > 0 ? ofFunction : onLine;
    const distance = ({ column, isStart }: Mention): number =>
      column === position.column && isStart ? -1 : Math.abs(column - position.column);
    const least = Math.min(...mentions.map(distance));
    const nearest = new Set(mentions.filter((mention) => distance(mention) === least).map(({ loop }) => loop));
    return [...nearest].filter(({ children }) => !children.some((child) => nearest.has(child)));
  }

  startsLoop(position: Position): boolean {
    return (
      this.mentions.get(lineKey(position))?.some(({ column, isStart }) => isStart && column === position.column) ??
      false
    );
  }

  /** Those of a function and of its callees, which a compiler may have inlined. A clone such as `f.part.0` counts as `f`. */
  reachedFrom(fn: string): SourceLoop[] {
    const roots = definedFunctions(this.input).filter((each) => isVersionOf(fn, symbolName(each)));
    const called = new Set(Array.from(reachableSymbols(this.input, roots), symbolName));
    return this.all.filter((loop) => called.has(loop.function));
  }

  /** Whether the place is in the loop's file, and not below its first line. */
  leadsTo({ file, line }: Position, { location }: SourceLoop): boolean {
    const start = positionOf(location);
    return line <= start.line && host.files.resolve(file) === host.files.resolve(start.file);
  }

  /** All that can be said of a function's code that has no line table. */
  innermostOf(fn: string): SourceLoop[] {
    return this.all.filter((loop) => loop.function === fn && loop.children.length === 0);
  }

  /** Those that start on the line, or else the innermost that have code there. `file` may be the end of a path. */
  onLine(line: number, file = ""): SourceLoop[] {
    const isThere = (place: Location): boolean =>
      place.line === line && (file === "" || `/${place.source.name}`.endsWith(`/${file}`));
    const starting = this.all.filter(({ location }) => isThere(location));
    return starting.length > 0 ? starting : this.all.filter(({ places }) => places.some(isThere));
  }
}
