/** Runs the steps of a cell in order, and stops at the first that fails. */

import { OptionError } from "../../src/api/choices.js";
import { DiagnosticError, fail, formatDiagnostic, note } from "../../src/ir/diagnostics.js";
import type { Location } from "../../src/ir/location.js";
import { define } from "../commands/define.js";
import { loaders } from "../commands/index.js";
import { parseCell, type Step } from "../language/cell.js";
import { commandNamed } from "../language/command-line.js";
import { Cursor, locate } from "../language/cursor.js";
import { isReserved } from "../language/expression.js";
import { Scope } from "../language/scope.js";
import { withBinding } from "../language/state.js";
import type { ExecutorEvent, Failure, Job } from "../workspace/events.js";
import { Options } from "../workspace/invocation.js";
import { Workspace } from "../workspace/workspace.js";

/** The commands that change the state. */
const DEFINING = ["load", "project", "backend", "pipeline", "opt", "mlir-opt"];

/** Behind a missing bracket, commands are taken for code, and the reader's complaint about them would only puzzle. */
async function defineCode(
  { source, language, unclosed }: Step & { kind: "code" },
  workspace: Workspace,
): Promise<void> {
  try {
    await define(source, language, workspace);
  } catch (error) {
    if (!unclosed || !(error instanceof DiagnosticError)) throw error;
    throw new DiagnosticError([...error.diagnostics, note(locate(unclosed), "what begins here is never closed")]);
  }
}

async function runStep(step: Step, workspace: Workspace, previousError?: DiagnosticError): Promise<void> {
  if (step.kind === "code") return defineCode(step, workspace);
  if (step.kind === "binding") {
    if (isReserved(step.name)) fail(locate(step.at), `${step.name} has a meaning already, so it cannot be bound`);
    const state = withBinding(workspace.state, { name: step.name, recipe: step.recipe });
    // Finds a fault now rather than at the first use. No array is filled yet.
    new Scope(state.bindings).lookUp(step.name, step.at);
    workspace.state = state;
    return;
  }
  const { default: command } = await loaders[commandNamed(step.name, step.at).name]();
  const options = await new Options(step.options, workspace.state).settled();
  await command({ at: step.at, operands: new Cursor(step.operands), options, workspace, previousError });
}

function expectsError(step: Step | undefined): boolean {
  return step?.kind === "command" && step.name === "expect" && new Cursor(step.operands).take("error");
}

/** Every failure names a place in the running cell, if only in a note. */
function failureOf(error: unknown, location: Location): Failure {
  const located = (message: string): string => formatDiagnostic({ severity: "error", message, location });
  if (error instanceof OptionError) return { name: "Error", message: located(error.message) };
  if (error instanceof RangeError && /allocation failed|memory/i.test(error.message)) {
    return { name: "Error", message: located("there is not enough memory for this") };
  }
  if (!(error instanceof DiagnosticError)) {
    const { message, stack } = error instanceof Error ? error : new Error(String(error));
    return {
      name: "InternalError",
      message: `${located(`a fault in Lanebook, please report it: ${message}`)}\n${stack}`,
    };
  }
  const diagnostics = error.diagnostics.map((diagnostic) =>
    diagnostic.location.line === 0 ? { ...diagnostic, location } : diagnostic,
  );
  const isHere = diagnostics.some((diagnostic) => diagnostic.location.source.name === location.source.name);
  const all = isHere ? diagnostics : [...diagnostics, note(location, "while running this")];
  return {
    name: error.name === "DiagnosticError" ? "Error" : error.name,
    message: all.map(formatDiagnostic).join("\n"),
  };
}

export async function runCell({ state, cell, onlyDefines }: Job, emit: (event: ExecutorEvent) => void): Promise<void> {
  const workspace = new Workspace(state, emit);
  try {
    const steps = parseCell(cell);
    let previousError: DiagnosticError | undefined;
    for (const [position, step] of steps.entries()) {
      if (onlyDefines && step.kind === "command" && !DEFINING.includes(step.name)) continue;
      workspace.enter({ source: cell, line: step.at.line, column: step.at.start + 1 });
      previousError = await runStep(step, workspace, previousError).then(
        () => undefined,
        (error) => {
          if (error instanceof DiagnosticError && expectsError(steps[position + 1])) return error;
          throw error;
        },
      );
    }
    emit({ kind: "done" });
  } catch (error) {
    emit({ kind: "done", failure: failureOf(error, workspace.location) });
  }
}
