/**
 * Checks that a function means after each pass what it meant before, or that another function means the same.
 *
 * Both run in the interpreter on the same inputs, and the later one then runs on each backend that is given.
 */

import { hasFastMathFlag, mayReorder } from "../dialects/accessors.js";
import { spellSignature } from "../dialects/declaration/index.js";
import { neededSymbols } from "../dialects/llvm/reachability.js";
import { vscaleOf } from "../dialects/loop-attributes.js";
import { cloneOp } from "../ir/clone.js";
import { DiagnosticError, fail, note } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { runPasses } from "../passes/driver.js";
import type { Pass } from "../passes/pass.js";
import type { HostValue } from "../runtime/program.js";
import { findFunction, sourceSignature } from "../runtime/signature.js";
import { printMlir } from "../syntax/mlir/index.js";
import { Checker } from "./checker.js";
import type { CompiledBackend } from "./compiled.js";
import { Untestable } from "./input.js";
import { Original } from "./original.js";
import type { CheckReport } from "./report.js";
import {
  asObstacle,
  backendStage,
  interpretable,
  interpreted,
  passStages,
  type Stage,
  type StageOptions,
} from "./stages.js";

const DEFAULT_WIDTHS = [4, 16];

export interface CheckOptions extends StageOptions {
  /** Without them, inputs are generated. Undefined behavior on these is a `Trap`. */
  readonly args?: readonly HostValue[];
  readonly backends?: readonly CompiledBackend[];
}

/** The module stays as it is. A backend whose target is not that of the options gets a run of the passes of its own. */
export async function checkPasses(
  source: Operation,
  name: string,
  passes: readonly Pass[],
  { args, backends = [], ...options }: CheckOptions,
): Promise<CheckReport> {
  const read = withOnlyEntry(source, name);
  const original = await originalOf(read, name, options);
  const targetOf = ({ target, absence }: CompiledBackend) => (absence ? options.target : target);
  const seen = new Set([printMlir(read)]);
  const pipelines = [...new Set([options.target, ...backends.map(targetOf)])].map((target) => {
    const module = cloneOp(read);
    const result = runPasses(module, passes, { ...options, target, snapshots: true, verifyEach: true });
    const user = target === options.target ? undefined : backends.find((backend) => backend.target === target);
    const stages = passStages(name, result.passes, options, { seen, suffix: user ? ` for ${user.name}` : "" });
    return { target, module, stages, verdicts: result.remarks.loops };
  });
  const verdicts = pipelines.flatMap((pipeline) => pipeline.verdicts);
  const reordered = verdicts.find((verdict) => verdict.reordersFloats);
  const reduction = read.nested().find(mayReorder);
  const permission = reduction && `line ${reduction.location.line} allows a float reduction to be reordered`;
  const widths = verdicts
    .filter((verdict) => verdict.vectorized)
    .map(({ vf, uf, isScalable }) => vf * uf * (isScalable ? vscaleOf(source) : 1));
  return new Checker({
    original,
    args,
    stages: (samples) => [
      ...pipelines.flatMap(({ stages }) => stages),
      ...backends.map((backend) => {
        const [{ module }] = pipelines.filter(({ target }) => target === targetOf(backend));
        const versions = { version: { module, name }, source: { module: read, name }, original: original.version };
        return backendStage({ title: `the ${backend.name} backend`, backend, samples, ...versions });
      }),
    ],
    others: pipelines.map(({ module }) => module),
    widths: widths.length > 0 ? widths : DEFAULT_WIDTHS,
    vectorizes: widths.length > 0,
    reordering: reordered ? `the loop on line ${reordered.location.line} reorders a float reduction` : permission,
  }).run();
}

/** A module that another tool has made. It is read only if the check gets that far. */
export interface OutsideVersion {
  readonly title: string;
  read(): Promise<Operation>;
}

/** Holds each of the versions against `source`, on the interpreter. */
export async function checkVersions(
  source: Operation,
  name: string,
  versions: readonly OutsideVersion[],
  { args, backends: _, ...options }: CheckOptions,
): Promise<CheckReport> {
  const permits = source.nested().find((op) => hasFastMathFlag(op, "reassoc"));
  const stageOf = ({ title, read }: OutsideVersion): Stage => {
    const stage = interpreted(title, async () => interpretable(await read(), name, options));
    return { title, run: (sample, maxSteps) => stage.run(sample, maxSteps).catch(asObstacle) };
  };
  return new Checker({
    original: await originalOf(withOnlyEntry(source, name), name, options),
    args,
    stages: () => versions.map(stageOf),
    others: [],
    widths: [...DEFAULT_WIDTHS, 64],
    reordering: permits && "the source allows floats to be reordered",
  }).run();
}

async function originalOf(module: Operation, name: string, options: StageOptions): Promise<Original> {
  try {
    return new Original(await interpretable(module, name, options));
  } catch (error) {
    throw error instanceof DiagnosticError ? new Untestable(name, error.diagnostics) : error;
  }
}

/** A copy without the symbols that the function does not need. */
function withOnlyEntry(source: Operation, name: string): Operation {
  const module = cloneOp(source);
  const fn = findFunction(module, name);
  if (fn.parentOp !== module) return module;
  const needed = neededSymbols(module, [fn]);
  for (const op of module.body.ops()) if (!needed.has(op)) op.erase();
  return module;
}

/** Whether `second` does all that `first` does. Each is a module and the name of a function in it. No pass is run. */
export async function checkRewrite(
  [firstModule, first]: readonly [Operation, string],
  [secondModule, second]: readonly [Operation, string],
  { args, backends = [], ...options }: CheckOptions,
): Promise<CheckReport> {
  const [fn, other] = [findFunction(firstModule, first), findFunction(secondModule, second)];
  const [wanted, found] = [fn, other]
    .map(sourceSignature)
    .map(({ inputs, results }) => spellSignature(inputs, results));
  if (wanted !== found)
    fail(other.location, `@${second} has the type ${found}`, note(fn.location, `but @${first} has ${wanted}`));
  const permits = fn.nested().find((op) => hasFastMathFlag(op, "reassoc"));
  const source = { module: withOnlyEntry(firstModule, first), name: first };
  const version = { module: withOnlyEntry(secondModule, second), name: second };
  const original = await originalOf(source.module, first, options);
  const rehearsal = interpreted(`@${second}`, () => interpretable(version.module, second, options));
  const parts = { version, source, original: original.version, rehearsal };
  return new Checker({
    original,
    args,
    rewrite: second,
    stages: (samples) => [
      rehearsal,
      ...backends.map((backend) =>
        backendStage({ title: `@${second} on the ${backend.name} backend`, backend, samples, ...parts }),
      ),
    ],
    others: [version.module],
    widths: [...DEFAULT_WIDTHS, 64],
    reordering: permits && `line ${permits.location.line} allows floats to be reordered`,
  }).run();
}
