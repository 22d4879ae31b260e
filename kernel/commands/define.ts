/** Adds the code of a cell or a file to the session, and shows a verdict for each of its loops. */

import { targetOf } from "../../src/api/choices.js";
import { expose } from "../../src/api/emit.js";
import type { InputKind } from "../../src/api/languages.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { demangledName } from "../../src/dialects/llvm/functions.js";
import { DiagnosticError, fail } from "../../src/ir/diagnostics.js";
import type { Source } from "../../src/ir/location.js";
import type { Operation } from "../../src/ir/operation.js";
import { symbolName } from "../../src/ir/symbols.js";
import { findFunction } from "../../src/runtime/signature.js";
import { type ToolRun, withUnit } from "../language/state.js";
import { loopsView } from "../views/index.js";
import { link } from "../workspace/link.js";
import { describeSymbol, isDefinition, parseUnit } from "../workspace/units.js";
import type { Workspace } from "../workspace/workspace.js";
import { showPlans } from "./vplan.js";

const MOST_NAMES_SHOWN = 12;

function showNames(symbols: readonly string[], workspace: Workspace): void {
  const names = symbols.slice(0, MOST_NAMES_SHOWN).map((name) => `@${name}`);
  const more = symbols.length > names.length ? ` and ${symbols.length - names.length} more` : "";
  workspace.show({ "text/plain": `defined ${names.join(", ")}${more}` });
}

function showVerdicts(module: Operation, functions: readonly string[], workspace: Workspace): void {
  const { backend, pipeline } = workspace.state;
  for (const name of functions) expose(module, name);
  const shown = functions.map((name) => demangledName(findFunction(module, name)));
  const { remarks } = optimizeInPlace(
    module,
    { target: backend && targetOf(backend), passes: pipeline },
    { wanted: "verdicts" },
  );
  const own = new Set(functions);
  const loops = remarks.loops.filter((loop) => own.has(loop.function));
  for (const { kind, loop, message, location } of remarks.all) {
    if (kind === "warning" && loop === undefined) workspace.warn({ severity: "warning", message, location });
  }
  if (loops.length > 0) workspace.show(loopsView("verdicts", loops, remarks.all));
  else showNames(shown, workspace);
}

export async function define(
  source: Source,
  language: InputKind,
  workspace: Workspace,
  origin?: ToolRun,
): Promise<void> {
  if (language === "vplan") {
    await showPlans(source, workspace);
    workspace.state = { ...workspace.state, plans: source };
    return;
  }
  const unit = await parseUnit({ source, language }, workspace.state);
  for (const warning of unit.warnings) workspace.warn(warning);
  // What a tool has only copied stays with the cell that defined it. The function that was asked for comes last.
  const isNew = (op: Operation): boolean => !origin || symbolName(op).endsWith(`.for.${origin.name}`);
  const asked =
    origin && (unit.symbols.get(origin.name) ?? fail(workspace.location, `${origin.tool} has left no @${origin.name}`));
  const definitions = [...[...unit.symbols.values()].filter(isNew), ...(asked ? [asked] : [])].filter(isDefinition);
  if (definitions.length === 0) {
    fail(
      workspace.location,
      "this defines no function or global; declarations and aliases count only in their own cell",
    );
  }
  const symbols = definitions.map(describeSymbol);
  const state = withUnit(workspace.state, { source, language, symbols, origin });
  const module = await link(state, unit, definitions);
  workspace.state = state;

  const functions = symbols.filter(({ isFunction }) => isFunction).map(({ name }) => name);
  try {
    if (functions.length > 0) showVerdicts(module, functions, workspace);
    else showNames(definitions.map(symbolName), workspace);
  } catch (error) {
    // The code is valid, so it can still be shown and drawn.
    if (!(error instanceof DiagnosticError)) throw error;
    workspace.print(`${error.message}\nThe code is defined, but the pipeline cannot take it.\n`, "stderr");
  }
}
