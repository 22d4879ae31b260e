/**
 * Runs passes in order. It times them, verifies what they leave, takes snapshots, and names the pass in a crash. The
 * clean-ups that a transform asks for run here too, and each is skipped where it last found nothing to do.
 */

import { cloneOp } from "../ir/clone.js";
import { DiagnosticError } from "../ir/diagnostics.js";
import { editCount } from "../ir/edit-count.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions, enclosingModule } from "../ir/symbols.js";
import { verify } from "../ir/verifier.js";
import type { Pass, PassContext, PassOptions } from "./pass.js";
import { type Remark, Remarks } from "./remarks.js";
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

  /** Several passes must all treat each function alone. Gives the milliseconds that each took. */
  run(passes: readonly Pass[], module: Operation): number[] {
    const times = passes.map(() => 0);
    const [first] = passes;
    for (const unit of first.runOnFunction ? definedFunctions(module) : [module]) {
      for (const [position, pass] of passes.entries()) {
        const start = performance.now();
        this.remarks.pass = pass.name;
        if (pass.runOnFunction) this.runOnFunction(pass, unit);
        else naming(pass, () => pass.run(module, this));
        times[position] += performance.now() - start;
      }
    }
    if (this.hasNewEdits()) this.idle.clear();
    if (this.options.verifyEach) verifyAfter(first.name, module);
    return times;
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

/** Neighbours that treat each function alone take turns on it, while it is in the processor's cache. */
function batchesOf(passes: readonly Pass[], { snapshots, verifyEach }: PassOptions): Pass[][] {
  const batches: Pass[][] = [];
  for (const pass of passes) {
    const batch = batches.at(-1);
    const joins = batch?.[0].runOnFunction && pass.runOnFunction && !pass.readsAllRemarks && !snapshots && !verifyEach;
    if (batch && joins) batch.push(pass);
    else batches.push([pass]);
  }
  return batches;
}

/** Changes `module` in place. The result is verified once, or after every pass with `verifyEach`. */
export function runPasses(
  module: Operation,
  passes: readonly Pass[],
  options: PassOptions,
  remarks?: Remarks,
): PipelineResult {
  const driver = new Driver(options, remarks);
  const { all } = driver.remarks;
  const editsBefore = editCount();
  const runs = batchesOf(passes, options).flatMap((batch): PassRun[] => {
    const remarksBefore = all.length;
    const times = driver.run(batch, module);
    const position = (remark: Remark): number => batch.findIndex(({ name }) => name === remark.pass);
    all.push(...all.splice(remarksBefore).sort((a, b) => position(a) - position(b)));
    const snapshot = options.snapshots ? cloneOp(module) : undefined;
    return batch.map(({ name }, at) => ({ name, milliseconds: times[at], snapshot }));
  });
  if (!options.verifyEach && editCount() !== editsBefore) verifyAfter("the pipeline", module);
  return { remarks: driver.remarks, passes: runs };
}
