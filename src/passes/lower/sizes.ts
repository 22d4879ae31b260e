/** Refuses the vectors and globals that a backend would choke on, before any pass spells them out. */
import { globalType } from "../../dialects/llvm/globals.js";
import { isDefinition } from "../../dialects/llvm/linking.js";
import { fail } from "../../ir/diagnostics.js";
import { checkLimit, spellBytes } from "../../ir/limits.js";
import type { Operation } from "../../ir/operation.js";
import { symbolName } from "../../ir/symbols.js";
import { laneCount } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";

/** Code reaches a global by a 32-bit offset from itself. */
const MOST_NATIVE_BYTES = 2 ** 31 - 2 ** 24;

/** An op that is interpreted as it is written needs only room for its lanes. */
export function checkVectorSizes(symbols: Iterable<Operation>, limit: "vectorSize" | "spelledElements"): void {
  for (const symbol of symbols) {
    for (const op of symbol.nested())
      for (const { type } of op.results) checkLimit(limit, laneCount(type), op.location);
  }
}

function sizeOf(global: Operation): number {
  const layout = dataLayoutOf(global);
  return layout.isSized(globalType(global)) ? layout.sizeOf(globalType(global)) : 0;
}

const definedGlobals = (module: Operation): Operation[] =>
  module.body.ops().filter((op) => op.name === "llvm.mlir.global" && isDefinition(op));

/** LLVM IR has no short form for an array that repeats anything but zero. */
export function checkInitializers(module: Operation): void {
  for (const global of definedGlobals(module)) {
    const elements = global.attribute("value", "dense")?.elements ?? [];
    if (elements.length !== 1 || elements[0].value === 0 || elements[0].value === 0n) continue;
    checkLimit("spelledElements", sizeOf(global) / dataLayoutOf(global).sizeOf(elements[0].type), global.location);
  }
}

/** For a module that is linked into a library of its own. */
export function checkNativeGlobals(module: Operation): void {
  const globals = definedGlobals(module).sort((a, b) => sizeOf(b) - sizeOf(a));
  const total = globals.reduce((sum, global) => sum + sizeOf(global), 0);
  if (total <= MOST_NATIVE_BYTES) return;
  const problem = `with @${symbolName(globals[0])}, the globals need ${spellBytes(total)}, and native code can reach under 2 GiB of them`;
  fail(globals[0].location, `${problem}; allocate the large ones at run time`);
}
