/**
 * Runs passes in order. It times them, verifies what they leave, takes snapshots, and names the pass in a crash. The
 * clean-ups that a transform asks for run here too, and each is skipped where it last found nothing to do.
 */
import { cloneOp } from "../ir/clone.js";
import { DiagnosticError } from "../ir/diagnostics.js";
import { editCount, type Operation } from "../ir/operation.js";
import { definedFunctions, enclosingModule } from "../ir/symbols.js";
import { verify } from "../ir/verifier.js";
import type { Pass, PassContext, PassOptions } from "./pass.js";
import { Remarks } from "./remarks.js";
import { cleanupPasses } from "./scalar/index.js";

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

export class Driver implements PassContext {
  /** For each function, the clean-ups that have found nothing to do since it last changed. */
  private readonly idle = new Map<Operation, Set<Pass>>();
  private seenEdits = editCount();

  constructor(
    readonly options: PassOptions,
    readonly remarks = new Remarks(),
  ) {}

  run(pass: Pass, module: Operation): void {
    this.remarks.pass = pass.name;
    if (pass.runOnFunction) for (const fn of definedFunctions(module)) this.runOnFunction(pass, fn);
    else {
      naming(pass, () => pass.run(module, this));
      if (this.hasNewEdits()) this.idle.clear();
    }
    if (this.options.verifyEach) verifyAfter(pass.name, module);
  }

  runOnFunction(pass: Pass, fn: Operation): void {
    if (this.hasNewEdits()) this.idle.delete(fn);
    if (this.idle.get(fn)?.has(pass)) return;
    naming(pass, () => pass.runOnFunction?.(fn, this));
    if (this.hasNewEdits()) this.idle.delete(fn);
    else if (cleanupPasses.includes(pass)) this.idle.set(fn, new Set(this.idle.get(fn)).add(pass));
  }

  cleanUp(fn: Operation): void {
    if (this.options.verifyEach) verifyAfter(`${this.remarks.pass}, before its clean-up`, enclosingModule(fn));
    for (const pass of cleanupPasses) this.runOnFunction(pass, fn);
  }

  private hasNewEdits(): boolean {
    const seen = this.seenEdits;
    this.seenEdits = editCount();
    return seen !== this.seenEdits;
  }
}

function naming(pass: Pass, run: () => void): void {
  try {
    run();
  } catch (error) {
    if (error instanceof DiagnosticError || !(error instanceof Error)) throw error;
    throw new Error(`pass ${pass.name} failed: ${error.message}`, { cause: error });
  }
}

/** Changes `module` in place. The result is verified once, or after every pass with `verifyEach`. */
export function runPasses(
  module: Operation,
  passes: readonly Pass[],
  options: PassOptions,
  remarks?: Remarks,
): PipelineResult {
  const driver = new Driver(options, remarks);
  const runs = passes.map((pass): PassRun => {
    const start = performance.now();
    driver.run(pass, module);
    const milliseconds = performance.now() - start;
    return { name: pass.name, milliseconds, snapshot: options.snapshots ? cloneOp(module) : undefined };
  });
  if (!options.verifyEach && passes.length > 0) verifyAfter("the pipeline", module);
  return { remarks: driver.remarks, passes: runs };
}
