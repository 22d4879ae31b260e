/** Checks a function with the options of the command line and of cells. */

import type { Compile, CompiledBackend } from "../check/compiled.js";
import { type CheckOptions, checkPasses, checkRewrite, checkVersions } from "../check/index.js";
import type { CheckReport } from "../check/report.js";
import { keepFastMathFlags } from "../dialects/accessors.js";
import { VSCALE } from "../dialects/loop-attributes.js";
import { host } from "../host/index.js";
import { integerAttr } from "../ir/attributes.js";
import { cloneOp } from "../ir/clone.js";
import { required } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { runPasses } from "../passes/driver.js";
import { isScalableCode } from "../passes/lower/fix-vscale.js";
import { mergeStreams } from "../passes/lower/lower-streams.js";
import { linkLibc } from "../runtime/libc/index.js";
import type { BackendName, HostValue } from "../runtime/program.js";
import { targetOf } from "./choices.js";
import { lower } from "./emit.js";
import type { Site } from "./machines.js";
import { type OptimizeOptions, passOptions, resolvePasses } from "./optimize.js";
import type { Optimizer, OutsideRun } from "./outside-passes.js";
import { read } from "./read.js";

export interface CheckSettings extends OptimizeOptions, Pick<Site, "emulated" | "note"> {
  /** Without one, both wasm and native code are run. */
  readonly backend?: BackendName;
  readonly args?: readonly HostValue[];
  /** In place of loading native code into this process, which a crash of that code may end. */
  readonly compileNative?: Compile;
}

/** Every stage gets the same C library, so that only the code under test differs. */
const link = (module: Operation): Promise<void> => linkLibc(module, "interp");

function compiledBackend(
  name: "wasm" | "native",
  { target, cpu, compileNative, emulated }: CheckSettings,
  source: Operation,
): CompiledBackend {
  const compileHere: Compile = async (module, options) =>
    name === "wasm"
      ? (await import("../backends/wasm/index.js")).compileWasm(module, options)
      : (await import("../backends/native/index.js")).compileNative(module, options);
  const guest = name === "native" ? emulated : undefined;
  const emulate: Compile | undefined =
    guest &&
    (async (module, options) =>
      (await import("../backends/native/emulated.js")).compileEmulated(module, guest, options));
  return {
    name,
    target: passOptions({ target: target ?? targetOf(name), cpu }, source).target,
    async lower(module, entry) {
      // Native code has no stand-in for a stream, so what is written to a standard one must be printed.
      if (name === "native") runPasses(module, [mergeStreams], passOptions({ target: "native" }));
      await link(module);
      lower(module, name, [entry], guest);
      // Unfused, the results can be compared to the last bit.
      for (const op of module.nested()) keepFastMathFlags(op, ["nnan", "ninf", "reassoc"]);
    },
    compile: emulate || (name === "native" && compileNative) || compileHere,
    absence: name === "native" && !host.clangPath() ? "there is no clang" : undefined,
  };
}

function checkOptions(settings: CheckSettings, source: Operation): CheckOptions {
  const { backend, args, target = backend && targetOf(backend) } = settings;
  const names = (["wasm", "native"] as const).filter((name) => name === (backend ?? name));
  const backends = names.map((name) => compiledBackend(name, settings, source));
  return { ...passOptions({ ...settings, target }, source), args, link, backends };
}

/** Scalable code is checked at a short, a middling and a long length, unless one is asked for. */
function vscalesFor(module: Operation, settings: CheckSettings): number[] {
  const { scalable } = passOptions(settings, module).target;
  if (!scalable && !isScalableCode(module)) return [];
  return settings.vscale ? [settings.vscale] : [1, 2, 8].map((factor) => factor * (scalable?.typicalVscale ?? 1));
}

/** Stops at the first length that fails. */
async function atEachLength(
  modules: readonly Operation[],
  settings: CheckSettings,
  check: (copies: Operation[]) => Promise<CheckReport>,
): Promise<CheckReport> {
  const vscales = [...new Set(modules.flatMap((module) => vscalesFor(module, settings)))];
  const machine = settings.emulated ? `${settings.emulated.name}, under qemu` : undefined;
  let report = vscales.length === 0 ? await check([...modules]) : undefined;
  const tried: number[] = [];
  for (const vscale of vscales) {
    if (report?.failure) break;
    const copies = modules.map((module) => cloneOp(module));
    for (const { attributes } of copies) attributes.set(VSCALE, integerAttr(vscale));
    report = await check(copies);
    tried.push(vscale);
  }
  return { ...required(report, "report"), vscales: tried, machine, note: settings.note };
}

/** The function must be visible, or the pipeline may drop it. */
export function checkFunction(module: Operation, name: string, settings: CheckSettings): Promise<CheckReport> {
  const passes = resolvePasses(settings.passes);
  return atEachLength([module], settings, ([copy]) => checkPasses(copy, name, passes, checkOptions(settings, copy)));
}

/** Each is a module and the name of a visible function in it. */
export function checkAgainst(
  first: readonly [Operation, string],
  second: readonly [Operation, string],
  settings: CheckSettings,
): Promise<CheckReport> {
  return atEachLength([first[0], second[0]], settings, ([one, other]) =>
    checkRewrite([one, first[1]], [other, second[1]], checkOptions(settings, one)),
  );
}

/** Names the first pass of `opt` or `mlir-opt` after which the function does something else. */
export async function checkOutsideRun(
  tool: Optimizer,
  run: OutsideRun,
  name: string,
  settings: CheckSettings,
): Promise<CheckReport> {
  const moduleOf = async (stage: string, text: string): Promise<Operation> =>
    (await read({ name: `@${name} ${stage}`, text }, tool === "opt" ? "llvm" : "mlir")).module;
  const start = await moduleOf(`before ${tool}`, run.start);
  const versions = run.steps.map(({ pass, text }) => ({
    title: `pass ${pass} of ${tool}`,
    read: () => moduleOf(`after ${pass}`, text),
  }));
  return checkVersions(start, name, versions, checkOptions(settings, start));
}
