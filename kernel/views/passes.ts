import { diffArrays } from "diff";
import { drawPasses, hunks, replay, unchangedNote } from "../../renderers/draw/passes.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import type { PassesPayload, PassLine } from "../../renderers/payloads/passes.js";
import type { OutsideRun } from "../../src/api/outside-passes.js";
import type { Operation } from "../../src/ir/operation.js";
import { definedFunctions, symbolName } from "../../src/ir/symbols.js";
import type { PassRun } from "../../src/passes/driver.js";
import { printMlirLines } from "../../src/syntax/mlir/index.js";
import type { ToolRun } from "../language/state.js";
import { bundle, staticCanvas } from "./bundle.js";
import { LONGEST_DIFF, Numbering } from "./numbering.js";
import { SourceLines } from "./source.js";

type Edits = PassesPayload["steps"][number]["edits"];

/** A line that only moves in or out of a region is no change. */
function editsBetween(before: readonly PassLine[], after: readonly PassLine[]): Edits {
  const texts = (lines: readonly PassLine[]) => lines.map((line) => line.text.trimStart());
  const changes = diffArrays(texts(before), texts(after), { maxEditLength: LONGEST_DIFF });
  if (!changes) return [{ drop: before.length }, ...after];
  const edits: Edits = [];
  let [from, to] = [0, 0];
  const keepLine = () => {
    const indent = after[to++].text.length - before[from++].text.length || undefined;
    const last = edits.at(-1);
    if (last && "keep" in last && last.indent === indent) last.keep++;
    else edits.push({ keep: 1, indent });
  };
  for (const { added, removed, count } of changes) {
    if (removed) {
      edits.push({ drop: count });
      from += count;
    } else if (added) for (let left = count; left > 0; left--) edits.push(after[to++]);
    else for (let left = count; left > 0; left--) keepLine();
  }
  return edits;
}

function passesText(payload: PassesPayload): string {
  const diffs = replay(payload).flatMap((step) => [
    `// ${step.pass} ${step.changes}`.trimEnd(),
    ...hunks(step).map(({ sign, text }) => `${sign} ${text}`),
  ]);
  return [payload.title, ...diffs, ...unchangedNote(payload)].join("\n");
}

/** `runs` have snapshots, and `input` is the module in front of the first. */
export function passesView(name: string, input: Operation, runs: readonly PassRun[]): MimeBundle {
  const sources = new SourceLines();
  const origins = new Map<number, number>();
  const linesOf = (module: Operation): PassLine[] => {
    const fn = definedFunctions(module).find((candidate) => symbolName(candidate) === name);
    return (fn ? printMlirLines(fn).lines : []).map(({ text, op }) => {
      if (op && !origins.has(op.origin)) origins.set(op.origin, origins.size);
      return op ? { text, origin: origins.get(op.origin), source: sources.add(op.location) } : { text };
    });
  };

  let before = linesOf(input);
  const numbering = new Numbering("mlir", before);
  const payload: PassesPayload = {
    version: 1,
    title: `Passes on @${name}`,
    language: "mlir",
    steps: [{ pass: "input", edits: before }],
    keepsNumbers: true,
    unchanged: [],
    timings: [0],
    sources: sources.lines,
  };
  const timesRun = new Map<string, number>();
  for (const { name: passName, milliseconds, snapshot } of runs) {
    // As `--after` spells a pass that runs more than once.
    const count = (timesRun.get(passName) ?? 0) + 1;
    timesRun.set(passName, count);
    const pass = count > 1 ? `${passName}:${count}` : passName;
    const after = snapshot ? numbering.next(linesOf(snapshot)) : before;
    const edits = editsBetween(before, after);
    before = after;
    if (edits.every((edit) => "keep" in edit && !edit.indent)) payload.unchanged.push(pass);
    else {
      payload.steps.push({ pass, edits });
      payload.timings.push(Number(milliseconds.toPrecision(3)));
    }
  }
  return bundle("passes", payload, drawPasses(payload, staticCanvas), passesText(payload));
}

/** The attributes and metadata of LLVM IR are renumbered by almost every pass, so only its functions are shown. */
function shownLines(text: string, tool: ToolRun["tool"]): PassLine[] {
  const shown = tool === "opt" ? (text.match(/^define .*?^\}$/gms) ?? []).join("\n\n") : text.trim();
  const lines = shown
    .split("\n")
    .map((line) => (tool === "opt" ? line.replace(/\s+; preds = .*|, ![\w.]+ !\d+/g, "") : line));
  return lines.map((line) => ({ text: line }));
}

/** The passes of `opt` or `mlir-opt` that changed something. */
export function toolPassesView({ tool, pipeline, name }: ToolRun, run: OutsideRun): MimeBundle {
  const language = tool === "opt" ? "llvm" : "mlir";
  let before = shownLines(run.start, tool);
  const numbering = new Numbering(language, before);
  const payload: PassesPayload = {
    version: 1,
    title: `${tool} ${pipeline.join(" ")} makes @${name}`,
    language,
    steps: [{ pass: "input", edits: before }],
    keepsNumbers: true,
    unchanged: [],
    timings: [],
    sources: [],
  };
  for (const { pass, text } of run.steps) {
    const after = numbering.next(shownLines(text, tool));
    const edits = editsBetween(before, after);
    before = after;
    if (edits.every((edit) => "keep" in edit)) payload.unchanged.push(pass);
    else payload.steps.push({ pass, edits });
  }
  return bundle("passes", payload, drawPasses(payload, staticCanvas), passesText(payload));
}
