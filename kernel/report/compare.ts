/** `--check`: what differs between a notebook's stored outputs and those of a new run. */
import { structuredPatch } from "diff";
import { counted, formatNumber } from "../../renderers/format.js";
import { payloadType, recordedKernel } from "../../renderers/notebook/document.js";
import { errorText } from "../../renderers/notebook/execution.js";
import { type Cell, type Notebook, type Output, sortKeys } from "../../renderers/notebook/format.js";
import { type Measurement, measurementOf } from "../../renderers/notebook/timings.js";
import { compareTimings } from "./compare-timings.js";
import { cellName } from "./run.js";

const MOST_DIFF_LINES = 40;
const LONGEST_DIFF_EDIT = 2000;
/** What `LANEBOOK_SPEED=report` prints, with its excerpt, depends on timing. */
const SPEED_WARNING = /^.*: warning: expected .* (?:speedup|share|roofline) .*\n(?:.*\n[ \t]*\^\n)?/gm;

/** An output as text that two runs must share, and as text to show when they do not. */
interface Essence {
  readonly exact: string;
  readonly readable: string;
}

/** The count of a cell depends on what else its author ran, in Jupyter. */
function withoutCounts(text: string): string {
  return text.replace(/\bIn\[\d+\]/g, "In[]");
}

function essenceOf(output: Output, withSetups: boolean): Essence {
  const { data = {} } = output;
  const type = payloadType(output);
  if (!type) {
    const text = output.output_type === "error" ? errorText(output) : (output.text ?? data["text/plain"]);
    const readable = typeof text === "string" ? text : JSON.stringify(data, sortKeys, 1);
    return { exact: readable, readable };
  }
  const { timings, record, setups, omitted, ...rest } = Object(data[type]);
  const repeatable = withSetups ? { ...rest, setups, omitted } : rest;
  const { pipeline, seeds, irHash, target } = Object(record);
  const payload = JSON.stringify({ ...repeatable, pipeline, seeds, irHash, target }, sortKeys, 1);
  // The text form of an output that has timings spells them.
  const readable = timings ? "" : String(data["text/plain"] ?? "");
  return { exact: `${readable}\n${payload}`, readable };
}

function cellEssence({ outputs = [] }: Cell, withSetups: boolean): Essence {
  const essences = outputs.map((output) => essenceOf(output, withSetups));
  const join = (form: keyof Essence) => {
    const texts = essences.map((essence, index) => {
      const isStream = outputs[index].output_type === "stream";
      return isStream ? essence[form].replace(SPEED_WARNING, "") : `${essence[form]}\n`;
    });
    return withoutCounts(texts.join(""));
  };
  return { exact: join("exact"), readable: join("readable") };
}

function diffLines(stored: Essence, rerun: Essence): string[] {
  const form = stored.readable === rerun.readable ? "exact" : "readable";
  const patch = structuredPatch("", "", stored[form], rerun[form], "", "", {
    context: 2,
    maxEditLength: LONGEST_DIFF_EDIT,
  });
  if (!patch) return [`more than ${LONGEST_DIFF_EDIT} lines differ`];
  const lines = patch.hunks.flatMap((hunk, index) => (index > 0 ? ["…", ...hunk.lines] : hunk.lines));
  const rest = lines.length - MOST_DIFF_LINES;
  return rest > 0 ? [...lines.slice(0, MOST_DIFF_LINES), `… ${counted(rest, "more line")}`] : lines;
}

function measurements({ outputs = [] }: Cell): Measurement[] {
  return outputs.flatMap((output) => measurementOf(output) ?? []);
}

export interface Comparison {
  readonly lines: readonly string[];
  /** Differences count only when the targets match. Timings never do: `%expect ... speedup` is for that. */
  readonly passes: boolean;
}

/** `rerun` is a copy of `stored` that was run, and may have had parameters injected. */
export function compareRuns(stored: Notebook, rerun: Notebook): Comparison {
  const storedCells = new Map(stored.cells.map((cell) => [cell.id, cell]));
  const cells = rerun.cells.filter(({ execution_count }) => typeof execution_count === "number");
  const lines: string[] = [];
  const indented = (texts: readonly string[]) => texts.map((text) => `  ${text}`);
  let differing = 0;
  for (const cell of cells) {
    const old = storedCells.get(cell.id) ?? { ...cell, outputs: [] };
    // What the release that stored a timing did not record is no difference.
    const withSetups = measurements(old).every(({ rows }) => rows.every(({ setup }) => setup));
    const [before, after] = [cellEssence(old, withSetups), cellEssence(cell, withSetups)];
    if (before.exact !== after.exact) {
      differing++;
      lines.push(`${cellName(rerun, cell)} differs (- stored, + this run):`, ...indented(diffLines(before, after)));
    }
    const timings = compareTimings(measurements(old), measurements(cell));
    if (timings.length > 0) lines.push(`${cellName(rerun, cell)} timings:`, ...indented(timings));
  }

  const [then, now] = [recordedKernel(stored), recordedKernel(rerun)];
  const isSameTarget = then.target === undefined || then.target === now.target;
  if (then.version && then.version !== now.version)
    lines.push(`stored by Lanebook ${then.version}; this is ${now.version}`);
  if (!isSameTarget) {
    lines.push(`the target differs: stored on ${then.target}, run on ${now.target}; differences do not fail the check`);
  }
  const total = counted(cells.length, "cell");
  lines.push(differing > 0 ? `outputs differ in ${formatNumber(differing)} of ${total}` : `outputs match in ${total}`);
  return { lines, passes: differing === 0 || !isSameTarget };
}
