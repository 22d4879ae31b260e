/** Compares the hints that a loop's pragmas spell with those that clang emitted, so that none vanishes silently. */

import { DROPPED_HINT, loopHints, parallelGroups, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Hint } from "../../ir/attributes.js";
import type { Diagnostic } from "../../ir/diagnostics.js";
import { type Source, sourceLine } from "../../ir/location.js";
import { type HintName, hintNamed } from "../../ir/names.js";
import type { Block, Operation } from "../../ir/operation.js";

const COMMENT_OR_LITERAL = /\/\*[\s\S]*?\*\/|\/\/(?:\\\r?\n|.)*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;
const PRAGMA = /^[ \t]*#[ \t]*pragma\b((?:\\\r?\n|.)*)|\b_Pragma\s*\(\s*"(.*?)"\s*\)/gm;
const OPTION = /(\w+)\s*\(((?:[^()]|\([^()]*\))*)\)/g;

/** Everything else keeps its line and column. */
function withoutComments({ text }: Source): string {
  return text.replace(COMMENT_OR_LITERAL, (found) => (found[0] === "/" ? found.replace(/[^\n]/g, " ") : found));
}

/** A count that is a macro or an expression gives a hint without a value. */
function counted(name: HintName, argument: string): Hint {
  return /^\d+$/.test(argument) ? { name, value: Number(argument) } : { name };
}

function vectorizeOption(counter: HintName, argument: string): Hint[] {
  if (argument === "disable") return [{ name: counter, value: 1 }];
  const promise: Hint[] = argument === "assume_safety" ? [{ name: "parallel_accesses" }] : [];
  return [{ name: "vectorize.enable", value: true }, ...promise];
}

const loopOptions: Record<string, ((argument: string) => Hint[]) | undefined> = {
  vectorize: (argument) => vectorizeOption("vectorize.width", argument),
  interleave: (argument) => vectorizeOption("interleave.count", argument),
  vectorize_width: (argument) =>
    /^(fixed|scalable)$/.test(argument) ? [] : [counted("vectorize.width", argument.split(",")[0].trim())],
  interleave_count: (argument) => [counted("interleave.count", argument)],
  vectorize_predicate: (argument) => [{ name: "vectorize.predicate.enable", value: argument === "enable" }],
  unroll: (argument) => [{ name: hintNamed(`unroll.${argument}`) }],
  unroll_count: (argument) => [counted("unroll.count", argument)],
  distribute: (argument) => [{ name: "distribute.enable", value: argument === "enable" }],
  pipeline: () => [{ name: "pipeline.disable", value: true }],
  pipeline_initiation_interval: (argument) => [counted("pipeline.initiationinterval", argument)],
};

function hintsSpelledBy(pragma: string): Hint[] {
  if (/^clang\s+loop\b/.test(pragma)) {
    return [...pragma.matchAll(OPTION)].flatMap(([, name, argument]) => loopOptions[name]?.(argument.trim()) ?? []);
  }
  if (/^(GCC\s+)?ivdep\b/.test(pragma)) return [{ name: "ivdep" }];
  const [, negation, written, rest] = /^(?:GCC\s+)?(no)?(unroll_and_jam|unroll)\b(.*)/s.exec(pragma) ?? [];
  if (!written) return [];
  const family = written === "unroll" ? written : "unroll_and_jam";
  const argument = rest.replace(/[()\s]/g, "");
  if (negation || (family === "unroll" && /^[01]$/.test(argument))) return [{ name: `${family}.disable` }];
  return [argument ? counted(`${family}.count`, argument) : { name: `${family}.enable` }];
}

/** The hints in front of each loop statement, by the line and column of its keyword. */
function spelledHints(source: Source): Map<string, Hint[]> {
  const code = withoutComments(source);
  const found = new Map<string, Hint[]>();
  // Any word will do, since a loop that comes from a macro is located at the macro's name.
  const loopKeyword = /\s*(?=(?!_Pragma\b)\w)/y;
  let pending: Hint[] = [];
  let [end, line, lineStart] = [0, 1, 0];
  for (const match of code.matchAll(PRAGMA)) {
    if (code.slice(end, match.index).trim() !== "") pending = [];
    pending.push(...hintsSpelledBy((match[1] ?? match[2]).replace(/\\\r?\n/g, " ").trim()));
    end = loopKeyword.lastIndex = match.index + match[0].length;
    if (!loopKeyword.test(code)) continue;
    const keyword = loopKeyword.lastIndex;
    for (let at = code.indexOf("\n", lineStart); at >= 0 && at < keyword; at = code.indexOf("\n", lineStart)) {
      [line, lineStart] = [line + 1, at + 1];
    }
    found.set(`${line}:${keyword - lineStart + 1}`, pending);
  }
  return found;
}

function namesWithin(hints: readonly Hint[]): string[] {
  return hints.flatMap(({ name, followup = [] }) => [name, ...namesWithin(followup)]);
}

/** Clang moves an inner loop's hints to the `followup_inner` of the loop that jams it. */
function movedOutward(latches: readonly Operation[]): string[] {
  const inner = (hints: readonly Hint[]): string[] =>
    hints.flatMap(({ name, followup = [] }) =>
      name.endsWith("followup_inner") ? namesWithin(followup) : inner(followup),
    );
  return latches.flatMap((latch) => inner(loopHints(latch)));
}

/** Clang writes a loop's blocks in the order of the source, so a latch is what branches to an earlier block. */
function latchesOf(fn: Operation): Operation[] {
  const seen = new Set<Block>();
  return (fn.regions.at(0)?.blocks ?? []).flatMap((block) => {
    seen.add(block);
    return block.successors().some((successor) => seen.has(successor)) ? block.terminator : [];
  });
}

/** Gives each latch a hint `lanebook.dropped.<name>` for what its pragmas asked and its metadata lacks. */
export function addDroppedHints(module: Operation, source: Source): void {
  const spelled = spelledHints(source);
  if (spelled.size === 0) return;
  const placeOf = ({ location }: Operation): string => `${location.line}:${location.column}`;
  for (const fn of module.body.ops()) {
    const latches = latchesOf(fn).filter(({ location }) => location.source === source);
    const moved = movedOutward(latches);
    for (const latch of latches) {
      const promise = parallelGroups(latch).length > 0 ? ["parallel_accesses"] : [];
      const emitted = new Set([...namesWithin(loopHints(latch)), ...promise, ...moved]);
      const dropped = (spelled.get(placeOf(latch)) ?? []).filter(({ name }) => !emitted.has(name));
      setLoopHints(latch, [
        ...loopHints(latch),
        ...dropped.map((hint) => ({ ...hint, name: hintNamed(DROPPED_HINT + hint.name) })),
      ]);
    }
  }
}

/** Says what clang's "unknown pragma ignored" means for the pragma that it is about. */
function explained(diagnostic: Diagnostic): Diagnostic {
  if (!diagnostic.message.startsWith("unknown pragma")) return diagnostic;
  const pragma = sourceLine(diagnostic.location)?.trim() ?? "";
  const advice = /\bivdep\b/.test(pragma)
    ? "clang emits nothing for it; write '#pragma clang loop vectorize(assume_safety)'"
    : "check its spelling";
  return { ...diagnostic, message: `unknown pragma '${pragma}' is ignored: ${advice}` };
}

/** Clang's warnings, and one for each OpenMP directive that it passes over without a word. */
export function pragmaWarnings(source: Source, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const ignored = withoutComments(source)
    .split("\n")
    .flatMap((text, index): Diagnostic[] => {
      if (!/^\s*#\s*pragma\s+omp\b(?!.*\b(simd|scan|declare\s+reduction))/.test(text)) return [];
      const message = `'${text.trim()}' is ignored: of OpenMP, only simd is honoured`;
      return [{ severity: "warning", message, location: { source, line: index + 1, column: text.indexOf("#") + 1 } }];
    });
  return [...diagnostics.map(explained), ...ignored];
}
