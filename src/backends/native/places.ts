/**
 * Follows our ops through LLVM. A line table can only name lines, so each place gets a made-up line: its number in a
 * list. What LLVM then says of line 7, in a remark or in assembly, it says of the seventh place.
 */

import { parentLoop } from "../../analysis/loops.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import type { DebugLocation } from "../../syntax/llvm/vocabulary.js";

export interface Place {
  readonly location: Location;
  /** The innermost structured loop around the op, or the op itself. */
  readonly loop?: Operation;
}

/** Changes the locations of the module's ops. Line 1 is the first place. */
export function numberPlaces(module: Operation): Place[] {
  const places: Place[] = [];
  const numbered = new Map<Operation | undefined, Map<Location, DebugLocation>>();
  for (const op of module.nested()) {
    const { location } = op;
    const loop = op.has("loop") ? op : parentLoop(op);
    const inLoop = getOrAdd(numbered, loop, () => new Map());
    op.location = getOrAdd(inLoop, location, (): DebugLocation => {
      const line = places.push({ location, loop });
      return { ...location, debug: { file: "places", directory: "", line, column: 1 } };
    });
  }
  return places;
}
