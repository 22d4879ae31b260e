/** What the pictures of a function share: the text of its blocks, and the labels of its branches. */

import { counted } from "../../renderers/format.js";
import { wrap } from "../../renderers/metrics.js";
import type { GraphRow } from "../../renderers/payloads/graph.js";
import { cloneOp, Mapping } from "../../src/ir/clone.js";
import { required } from "../../src/ir/diagnostics.js";
import type { Source } from "../../src/ir/location.js";
import type { Block, Operation, Successor } from "../../src/ir/operation.js";
import { enclosingModule } from "../../src/ir/symbols.js";
import { runPasses } from "../../src/passes/driver.js";
import { expandLanes } from "../../src/passes/lower/expand.js";
import { lowerAffine } from "../../src/passes/lower/lower-affine.js";
import { lowerParallel } from "../../src/passes/lower/lower-parallel.js";
import { lowerScf } from "../../src/passes/lower/lower-scf.js";
import { printLlvmLines } from "../../src/syntax/llvm/index.js";
import { printMlirLines } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { wrappedRows } from "./graph.js";
import { lineOf, type SourceLines } from "./source.js";

export interface CodeLine {
  readonly text: string;
  readonly op?: Operation;
  readonly note?: string;
  /** For a line of the user's source among the code that it became. */
  readonly isQuote?: boolean;
}

export interface BlockText {
  readonly label: string;
  readonly lines: CodeLine[];
}

const COLUMNS = 76;
const LABEL_COLUMNS = 60;
const NOTE_COLUMNS = 48;
const MOST_LINES = 200;
const MOST_ROWS_PER_LINE = 8;
const MOST_ROWS_PER_QUOTE = 2;
/** Metadata is noise in a picture, but for what says something about a loop. */
const QUIET_METADATA = /, !(?!llvm\.(?:loop|access|mem))[\w.]+ !\d+/g;

/** The function with its structured control flow as blocks: itself, or else a lowered copy. */
export function withBranches(fn: Operation): Operation {
  if (fn.nested().every((op) => op.regions.length === 0)) return fn;
  const mapping = new Mapping();
  const module = cloneOp(enclosingModule(fn), mapping);
  const copy = required(mapping.blocks.get(fn.body)?.parentOp, "copy of a function");
  runPasses(module, [lowerAffine, lowerParallel, expandLanes, lowerScf], { target: targets.wasm });
  return copy;
}

function mlirBlocks(fn: Operation): Map<Block, BlockText> {
  const { lines, labelOf } = printMlirLines(fn);
  let current: BlockText = {
    label: labelOf(fn.body),
    lines: [{ ...lines[0], text: lines[0].text.replace(/ \{$/, "") }],
  };
  const texts = new Map([[fn.body, current]]);
  for (const { text, op, block } of lines.slice(1, -1)) {
    if (block?.parentOp !== fn) current.lines.push({ text: text.replace(/^ {2}/, ""), op });
    else if (block !== fn.body) {
      const label = labelOf(block);
      current = {
        label,
        lines: block.args.length > 0 ? [{ text: text.trim().slice(label.length).replace(/:$/, "") }] : [],
      };
      texts.set(block, current);
    }
  }
  return texts;
}

function llvmBlocks(fn: Operation): Map<Block, BlockText> {
  const [signature, ...lines] = printLlvmLines(fn);
  const texts = new Map<Block, BlockText>();
  for (const { text, op, block } of lines) {
    if (!block) continue;
    const label = /^(\S.*?):(?:\s*;.*)?$/.exec(text)?.[1];
    const own: BlockText = texts.get(block) ?? { label: label ?? "entry", lines: [] };
    texts.set(block, own);
    if (label === undefined && text.trim() !== "")
      own.lines.push({ text: text.trim().replace(QUIET_METADATA, ""), op });
  }
  texts.get(fn.body)?.lines.unshift({ text: signature.text.replace(/ \{$/, ""), op: fn });
  return texts;
}

export function blockTexts(fn: Operation, language: "mlir" | "llvm"): Map<Block, BlockText> {
  return language === "llvm" ? llvmBlocks(fn) : mlirBlocks(fn);
}

export function codeRows(lines: readonly CodeLine[], sources: SourceLines): GraphRow[] {
  const leftOut = lines.length - MOST_LINES;
  const gap = { text: `// ${counted(leftOut, "more line")}` };
  const shown: readonly CodeLine[] = leftOut > 1 ? [...lines.slice(0, MOST_LINES - 1), gap, ...lines.slice(-1)] : lines;
  return shown.flatMap(({ text, op, note, isQuote }) => {
    const source = sources.add(op?.location);
    const rows = wrappedRows({ text, source, isQuote }, COLUMNS, isQuote ? MOST_ROWS_PER_QUOTE : MOST_ROWS_PER_LINE);
    // A long note goes on beside the next rows.
    for (const [at, part] of (note ? wrap(note, NOTE_COLUMNS, MOST_LINES) : []).entries())
      rows[at] = { ...(rows[at] ?? { text: "", source }), note: part };
    return rows;
  });
}

/** Code that was compiled from C, C++ or Rust gets each line of that in front of it. Lines outside `home` name their file. */
export function withSourceLines(lines: readonly CodeLine[], home: Source): CodeLine[] {
  let quoted: string | undefined;
  return lines.flatMap((line) => {
    const { op } = line;
    const code = op?.location.language && lineOf(op.location.source, op.location.line)?.trim();
    if (!op || !code) return [line];
    const { source, line: number } = op.location;
    const text = `${source.name === home.name ? "" : `${source.name}:`}${number}: ${code}`;
    if (text === quoted) return [line];
    quoted = text;
    return [{ text, op, isQuote: true }, line];
  });
}

/** A long text on an edge takes more lines. */
export function labelLines(text: string): string[] {
  return wrap(text, LABEL_COLUMNS, MOST_LINES);
}

function conditionsOf(terminator: Operation): string[] {
  if (terminator.name === "cf.cond_br") return ["true", "false"];
  const cases = terminator.attribute("case_values", "dense")?.elements;
  if (cases) return ["default", ...cases.map(({ value }) => String(value))];
  return terminator.successors.length > 1 ? terminator.successors.map((_, position) => `#${position}`) : [];
}

/** One edge for each target, labelled with when it is taken. */
export function branchesOf(terminator: Operation): { edge: Successor; label?: string }[] {
  const conditions = conditionsOf(terminator);
  const branches = new Map<Block, { edge: Successor; words: string[] }>();
  terminator.successors.forEach((edge, position) => {
    const branch = branches.get(edge.block) ?? { edge, words: [] };
    branches.set(edge.block, branch);
    if (conditions[position]) branch.words.push(conditions[position]);
  });
  return Array.from(branches.values(), ({ edge, words }) => ({
    edge,
    label: labelLines(words.join(", ")).join("\n") || undefined,
  }));
}
