/** `%opt` and `%mlir-opt`: the real tool on a copy of a function, whose result is defined beside the original. */

import { emitText } from "../../src/api/emit.js";
import { type Optimizer, runOutside, versionOfOpt } from "../../src/api/outside-passes.js";
import { isExternallyVisible } from "../../src/dialects/llvm/functions.js";
import { renameSymbols } from "../../src/dialects/llvm/linking.js";
import { cloneOp } from "../../src/ir/clone.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { Location } from "../../src/ir/location.js";
import { definedFunctions, symbolName } from "../../src/ir/symbols.js";
import { usesLinalg } from "../../src/syntax/mlir/ml-models.js";
import { Cursor, locate } from "../language/cursor.js";
import { fragmentText } from "../language/state.js";
import { toolPassesView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readSubject, type Subject } from "../workspace/subject.js";
import { define } from "./define.js";

const SUFFIX = ".opt";
const FUNCTION = /@(?:"[^"]*"|\S+)/.source;
/** The functions may stand before the pipeline or after it. */
const OPERANDS = new RegExp(`^\\s*(${FUNCTION})?(.*?)(?:\\s(${FUNCTION}))??(?:\\sas\\s+(${FUNCTION}))?\\s*$`, "ds");

/** The functions that it calls are copied too, so each gets a new name. */
async function inputFor(tool: Optimizer, subject: Subject, name: string, location: Location): Promise<string> {
  const module = cloneOp(subject.module);
  const visible = definedFunctions(module).filter(isExternallyVisible).map(symbolName);
  const renamed = (old: string): string | undefined => {
    if (old === subject.name) return name;
    return visible.includes(old) ? `${old}.for.${name}` : undefined;
  };
  const { source, language } = subject.unit;
  if (tool === "mlir-opt" && language !== "mlir") fail(location, `@${subject.name} is not MLIR; use %opt`);
  // The module that was read has only the loops that these ops became.
  if (tool === "mlir-opt" && usesLinalg(source))
    return source.text.replace(/(?<=@)[\w.$]+/g, (old) => renamed(old) ?? old);
  renameSymbols(module, renamed);
  return tool === "opt" ? emitText(module, "llvm", { llvm: await versionOfOpt(location) }) : emitText(module, "mlir");
}

async function runTool(tool: Optimizer, invocation: Invocation): Promise<void> {
  const { operands, workspace } = invocation;
  const whole = operands.rest;
  const groups = OPERANDS.exec(fragmentText(whole))?.indices ?? [];
  const cursorAt = ([start, end]: readonly number[] = [0, 0]): Cursor =>
    new Cursor({ ...whole, start: whole.start + start, end: whole.start + end });
  const pipeline = cursorAt(groups[2]).flags();
  if (pipeline.length === 0)
    operands.fail(`expected a pipeline, such as ${tool === "opt" ? "default<O2>" : "canonicalize,cse"}`);
  const subject = await readSubject({ ...invocation, operands: cursorAt(groups[1] ?? groups[3]) });
  const name = groups[4] ? cursorAt(groups[4]).symbol() : subject.name + SUFFIX;
  const location = locate(whole);
  const origin = { tool, pipeline, name, input: await inputFor(tool, subject, name, location) };
  const run = await runOutside(tool, pipeline, origin.input, location);
  workspace.show(toolPassesView(origin, run));
  const [language, extension] = tool === "opt" ? (["llvm", "ll"] as const) : (["mlir", "mlir"] as const);
  await define({ name: `${name}.${extension}`, text: run.result }, language, workspace, origin);
}

export const opt = (invocation: Invocation): Promise<void> => runTool("opt", invocation);
export const mlirOpt = (invocation: Invocation): Promise<void> => runTool("mlir-opt", invocation);
