/** Makes one call, as `%run` and `%expect` do. */

import { load } from "../../src/api/emit.js";
import { describeSite } from "../../src/api/machines.js";
import { type OptimizeOptions, resolvePasses } from "../../src/api/optimize.js";
import { reachableSymbols } from "../../src/dialects/llvm/reachability.js";
import { vscaleOf } from "../../src/dialects/loop-attributes.js";
import { cloneOp } from "../../src/ir/clone.js";
import type { Operation } from "../../src/ir/operation.js";
import { symbolName } from "../../src/ir/symbols.js";
import { isScalableCode } from "../../src/passes/lower/fix-vscale.js";
import { identifyLoops } from "../../src/passes/structure/identify-loops.js";
import type { HostValue, Program, RunOptions } from "../../src/runtime/program.js";
import type { Options } from "../workspace/invocation.js";
import type { Call, Inputs } from "../workspace/subject.js";
import type { Workspace } from "../workspace/workspace.js";
import { addCounters, type LoopCount, readCounters } from "./counters.js";

export interface Outcome extends Inputs {
  readonly results: HostValue[];
}

export interface Execution extends Outcome {
  /** Such as `wasm`, or `neon, under qemu`. */
  readonly site: string;
  /** That the plan was for another machine, or at which length its vectors ran. */
  readonly notes: readonly string[];
  readonly counts: readonly LoopCount[];
  readonly reordersFloats: boolean;
}

export function callOnce(program: Program, name: string, inputs: Inputs): Outcome {
  return { ...inputs, results: program.call(name, inputs.args) };
}

export async function withProgram<Result>(
  loading: Promise<Program>,
  use: (program: Program) => Result,
): Promise<Result> {
  const program = await loading;
  try {
    return use(program);
  } finally {
    program.dispose();
  }
}

/** Optimized code relies on the promises of its source, and so no longer shows where one is broken. */
async function checkAsWritten(module: Operation, call: Call, output: RunOptions): Promise<void> {
  const { name } = call.subject;
  await withProgram(load(module, "interp", { entries: [name], ...output }), (program) =>
    program.call(name, call.inputs().args),
  );
}

/** Only loops that have an id are counted, and a pipeline of the user's may give them none. */
export function withLoopIds(tuning: OptimizeOptions): OptimizeOptions {
  const passes = resolvePasses(tuning.passes);
  return passes.includes(identifyLoops) ? tuning : { ...tuning, passes: [identifyLoops, ...passes] };
}

export async function execute(
  call: Call,
  options: Pick<Options, "chosenBackend" | "tuning"> & Partial<Pick<Options, "state">>,
  workspace: Pick<Workspace, "print">,
): Promise<Execution> {
  const output: RunOptions = {
    write: (text) => workspace.print(text),
    writeError: (text) => workspace.print(text, "stderr"),
  };
  const site = await call.subject.siteFor(options.tuning(), options.chosenBackend);
  const { backend, emulated } = site;
  const subject = options.state ? await call.subject.on(emulated, options.state) : call.subject;
  const inputs = call.of(subject).inputs();
  const { module, remarks } = subject.optimize(withLoopIds(options.tuning()));
  if (backend === "interp") await checkAsWritten(cloneOp(subject.module), call, output);

  const counters = addCounters(module, remarks);
  const entries = [subject.name, ...counters.map(({ getter }) => getter)];
  const vscale = vscaleOf(module);
  const isUnsaid = !emulated && !site.note?.includes("vscale");
  const length = isUnsaid && isScalableCode(module) ? `scalable vectors had a vscale of ${vscale}` : undefined;
  const loading = load(module, backend, { entries, ...(backend !== "interp" && output) }, emulated);
  return withProgram(loading, (program) => {
    // The first reading starts the program, and what its constructors do is no part of the call.
    const before = readCounters(program, counters);
    const outcome = callOnce(program, subject.name, inputs);
    const counts = readCounters(program, counters).map((count, at) => ({
      ...count,
      trips: count.trips - before[at].trips || 0,
    }));
    const called = new Set(Array.from(reachableSymbols(subject.module, [subject.fn]), symbolName));
    return {
      ...outcome,
      site: describeSite(site, vscale),
      notes: [site.note, length].filter((note) => note !== undefined),
      counts: counts.filter(({ loop }) => called.has(loop.function)),
      reordersFloats: remarks.loops.some((loop) => loop.reordersFloats || loop.fusesFloats),
    };
  });
}
