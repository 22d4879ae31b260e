/** The core: the ops that the loop transforms know, and that every compiling backend takes. */

import type { OpName } from "../ir/names.js";
import type { Operation } from "../ir/operation.js";

/** On vectors of one dimension. */
// biome-ignore format: a list of names
export const coreVectorOps: ReadonlySet<OpName> = new Set([
  "vector.bitcast", "vector.broadcast", "vector.extract", "vector.from_elements", "vector.insert", "vector.reduction",
  "vector.shuffle",
]);

const coreDialects = new Set(["arith", "cf", "func", "lanebook", "lanes", "llvm", "math", "ub"]);

// biome-ignore format: a list of names
const coreControlOps: ReadonlySet<OpName> = new Set([
  "scf.condition", "scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.parallel", "scf.reduce",
  "scf.reduce.return", "scf.while", "scf.yield",
]);

const dialectOf = (name: OpName): string => name.slice(0, name.indexOf("."));

export function isCoreOp({ name, definition }: Operation): boolean {
  const isListed = coreDialects.has(dialectOf(name)) || coreControlOps.has(name) || coreVectorOps.has(name);
  return isListed && definition !== undefined;
}
