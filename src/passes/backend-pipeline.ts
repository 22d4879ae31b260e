import { isExternallyVisible } from "../dialects/llvm/functions.js";
import { neededSymbols } from "../dialects/llvm/reachability.js";
import { allListedEntries, isStartupList, setListedEntries } from "../dialects/llvm/startup.js";
import { IVDEP } from "../dialects/loop-attributes.js";
import { DiagnosticError } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions, hasBody, symbolTable } from "../ir/symbols.js";
import { runPasses } from "./driver.js";
import { versionShortRows } from "./loops/short-rows.js";
import { unrollScalarLoops } from "./loops/unroll.js";
import { lowerAliases } from "./lower/aliases.js";
import { checkAllocations } from "./lower/check-allocations.js";
import { expandArith, expandLanes, expandLanesForWasm, useByteSums } from "./lower/expand.js";
import { fixVscale } from "./lower/fix-vscale.js";
import { lowerAffine } from "./lower/lower-affine.js";
import { lowerIndex } from "./lower/lower-index.js";
import { lowerIndirectCalls } from "./lower/lower-indirect-calls.js";
import { lowerParallel } from "./lower/lower-parallel.js";
import { lowerPrint } from "./lower/lower-print.js";
import { inlineRegions, lowerScf } from "./lower/lower-scf.js";
import { lowerStdout, mergeStreams } from "./lower/lower-streams.js";
import { tuneMaskedStores } from "./lower/masked-stores.js";
import { expandMath } from "./lower/math/index.js";
import { lowerMemref } from "./lower/memref/index.js";
import { isMemrefPrinter } from "./lower/memref/printers.js";
import { useNeonInstructions } from "./lower/neon.js";
import { raiseInstructions } from "./lower/raise-llvm.js";
import { defineReadableBytes } from "./lower/readable-bytes.js";
import { resolveScopes } from "./lower/resolve-scopes.js";
import { useScalableIntrinsics } from "./lower/scalable-intrinsics.js";
import { checkScopes, eraseMarkers } from "./lower/scope-markers.js";
import { checkInitializers, checkNativeGlobals, checkVectorSizes } from "./lower/sizes.js";
import { lowerStartup } from "./lower/startup.js";
import { checkCore, checkLinkable, dropSymbols } from "./lower/support.js";
import { isCoreVectorOp, lowerVector } from "./lower/vector/index.js";
import { flatType } from "./lower/vector/lanes.js";
import { expandHalves } from "./lower/wasm/halves.js";
import { expandIntegers } from "./lower/wasm/integers.js";
import { reduceStrength } from "./lower/wasm/reduce-strength.js";
import { simplifySelects } from "./lower/wasm/selects.js";
import { widenCounters } from "./lower/widen-counters.js";
import type { Pass, PassOptions } from "./pass.js";
import { pinMaskedLoads } from "./pin-masked-loads.js";
import { raiseCfg } from "./structure/raise-cfg.js";
import { lowerStructuredGep } from "./structured-gep/lower.js";

/** For a module that has not been through the default pipeline, in the same order. */
const toCore = [lowerAffine, lowerParallel, lowerPrint, lowerIndirectCalls, lowerMemref, lowerVector, lowerIndex];

export function lowerToCore(module: Operation, options: PassOptions): void {
  runPasses(module, toCore, options);
}

type Destination = "interp" | "wasm" | "native" | "llvm" | "c";

const forMachines = [widenCounters, lowerStructuredGep];

const finishingPasses: Readonly<Record<Destination, readonly Pass[]>> = {
  interp: [mergeStreams, checkAllocations, defineReadableBytes, expandLanes],
  wasm: [
    mergeStreams,
    checkAllocations,
    raiseCfg,
    inlineRegions,
    versionShortRows,
    ...forMachines,
    reduceStrength,
    unrollScalarLoops,
    simplifySelects,
    expandLanesForWasm,
    expandArith,
    expandHalves,
    expandMath,
    expandIntegers,
  ],
  native: [
    checkAllocations,
    defineReadableBytes,
    versionShortRows,
    ...forMachines,
    expandArith,
    expandMath,
    useByteSums,
    useNeonInstructions,
    useScalableIntrinsics,
    expandLanes,
    tuneMaskedStores,
    pinMaskedLoads,
    lowerScf,
  ],
  c: [defineReadableBytes, raiseCfg, ...forMachines, expandArith, expandMath, expandLanes],
  llvm: [defineReadableBytes, widenCounters, expandArith, useScalableIntrinsics, expandLanes, lowerScf],
};

/** What a linker and a loader would do. */
const linkingPasses = [lowerAliases, lowerStartup];

/** The passes that the default pipeline leaves out. `lower-stdout` runs only when it is asked for by name. */
export const backendPasses: readonly Pass[] = [
  ...new Set([...linkingPasses, ...Object.values(finishingPasses).flat(), lowerStdout, fixVscale]),
];

function isInterpretedAsWritten(op: Operation): boolean {
  if (/^(func\.constant|affine\.vector_|\w+\.dma_|builtin\.unrealized_)/.test(op.name) || isMemrefPrinter(op))
    return false;
  if (op.name.startsWith("vector.") && op.name !== "vector.print" && !isCoreVectorOp(op)) return false;
  return op.operandsAndResults.every(({ type }) => flatType(type) === type);
}

interface BackendOptions extends PassOptions {
  /** The functions that will be called; whatever they do not need is dropped. By default, the visible ones. */
  readonly entries?: readonly string[];
  /** A real linker and loader get the result, as they do LLVM IR, so constructors and aliases are left to them. */
  readonly forLinker?: boolean;
}

/**
 * Runs whatever lowering the module still needs for a backend, or for printing as LLVM IR. It throws a located error for
 * what an entry needs and the backend cannot be given. A private function with such a fault is dropped.
 */
export function lowerForBackend(module: Operation, backend: Destination, options: BackendOptions): void {
  const staysScalable = backend === "llvm" || (backend === "native" && options.target.scalable);
  if (!staysScalable) runPasses(module, [fixVscale], options);
  const roots = (): Operation[] => {
    const symbols = symbolTable(module);
    if (options.entries) return options.entries.flatMap((name) => symbols.get(name) ?? []);
    return [...symbols.values()].filter((op) => isExternallyVisible(op) && (!op.has("function") || hasBody(op)));
  };
  const unneeded = (): Operation[] => {
    const kept = neededSymbols(module, roots());
    return module.body.ops().filter((op) => !kept.has(op));
  };
  // An entry that does not exist is for the backend to report, with the names that do.
  if (options.entries && roots().length === options.entries.length) for (const op of unneeded()) op.erase();
  const needed = neededSymbols(module, roots());
  if (backend === "interp" || backend === "wasm") checkLinkable(module, needed, backend);
  const isAsWritten = backend === "interp" && module.nested().every(isInterpretedAsWritten);
  if (backend !== "llvm") checkVectorSizes(needed, isAsWritten ? "spelledElements" : "vectorSize");
  for (const fn of definedFunctions(module)) raiseInstructions(fn);
  if (backend !== "llvm" && !options.forLinker) runPasses(module, linkingPasses, options);
  // MLIR's lists are ops, and LLVM's are globals.
  else if (module.body.ops().some((op) => isStartupList(op) && op.name !== "llvm.mlir.global")) {
    setListedEntries(module, allListedEntries(module));
  }
  if (backend !== "llvm") eraseMarkers(module);
  // LLVM IR has no attribute for a scope, only access groups.
  else if (module.nested().some((op) => op.attributes.has(IVDEP))) runPasses(module, [resolveScopes], options);
  if (backend !== "interp" || !module.nested().every(isInterpretedAsWritten)) lowerToCore(module, options);

  const check = (symbol: Operation): void => {
    if (backend !== "llvm") checkScopes(symbol);
    if (backend !== "interp") checkCore(symbol, backend);
  };
  const optional = new Set(unneeded());
  const faulty = module.body.ops().filter((symbol) => {
    try {
      check(symbol);
      return false;
    } catch (error) {
      if (error instanceof DiagnosticError && optional.has(symbol)) return true;
      throw error;
    }
  });
  dropSymbols(module, faulty);
  if (backend === "native" || backend === "llvm") checkInitializers(module);
  if (backend === "native" && !options.forLinker) checkNativeGlobals(module);
  runPasses(module, finishingPasses[backend], options);
}
