/** Runs passes in order. It times them, verifies what they leave, takes snapshots, and names the pass in a crash. */
import { cloneOp } from "../ir/clone.js";
import { DiagnosticError } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { verify } from "../ir/verifier.js";
import type { Pass, PassOptions } from "./pass.js";
import { Remarks } from "./remarks.js";

export interface PassRun {
  readonly name: string;
  readonly milliseconds: number;
  /** A copy of the module after the pass, when snapshots were asked for. */
  readonly snapshot?: Operation;
}

export interface PipelineResult {
  readonly remarks: Remarks;
  readonly passes: readonly PassRun[];
}

function verifyAfter(name: string, module: Operation): void {
  try {
    verify(module);
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    throw new Error(`internal error: the IR is invalid after ${name}\n${error.message}`, { cause: error });
  }
}

/** Changes `module` in place. The result is verified once, or after every pass with `verifyEach`. */
export function runPasses(
  module: Operation,
  passes: readonly Pass[],
  options: PassOptions,
  remarks = new Remarks(),
): PipelineResult {
  const runs: PassRun[] = [];
  for (const pass of passes) {
    remarks.pass = pass.name;
    const start = performance.now();
    try {
      pass.run(module, { options, remarks });
    } catch (error) {
      if (error instanceof DiagnosticError || !(error instanceof Error)) throw error;
      throw new Error(`pass ${pass.name} failed: ${error.message}`, { cause: error });
    }
    const milliseconds = performance.now() - start;
    if (options.verifyEach) verifyAfter(pass.name, module);
    runs.push({ name: pass.name, milliseconds, snapshot: options.snapshots ? cloneOp(module) : undefined });
  }
  if (!options.verifyEach && passes.length > 0) verifyAfter("the pipeline", module);
  return { remarks, passes: runs };
}
