/**
 * Turns the CHECK lines of an LLVM test into the lines of the dump that they expect.
 *
 *   ; CHECK-NEXT: EMIT vp<[[IV:%.+]]> = add vp<{{.+}}>, ir<1>   =>   EMIT vp<%IV> = add vp<%unnamed.1>, ir<1>
 *
 * A test with several prefixes expects several dumps, whose lines may alternate.
 */
import { splitRecipe } from "./parse-recipe.js";

/** A CHECK line may stop short of the quote and the brace. */
const HEADER = /\bVPlan '(.*)' \{$|^VPlan '([^']*)'?$/;
const DIRECTIVE =
  /^(?:;+|\/\/|#) ?([A-Za-z][\w-]*?)(?:-(NEXT|EMPTY|LABEL|SAME|DAG|NOT|COUNT-\d+))?(?:\{LITERAL\})?: ?(.*)$/;
const LIT_KEYWORD = /^(?:RUN|COM|REQUIRES|UNSUPPORTED|XFAIL)$/;
/** `[[NAME]]`, `[[NAME:regex]]`, `[[$GLOBAL]]`, and the numeric `[[#N:]]`, `[[#%d,N:]]` and `[[#N+1]]`. */
const VARIABLE = /(\b(?:ir|vp)<%?|ir-bb<|%)?\[\[(?:#(?:%[^,\]]*, ?)?)?\$?([\w+-]*)(?::(?:\[[^[\]]*\]|[^[\]])*)?\]\]/g;
/** A regex may count with braces, as in `{{[0-9]{2}}}`. */
const HOLE = /(\b(?:ir|vp)<)?%?\{\{((?:[^{}]|\{[\d,]+\})*)\}\}(>)?/g;
const BLANK_PATTERN = /^(?:[$^]*|(?: |\\s|\[\[:space:\]\])[*+]?)$/;
/** No recipe is longer, and the patterns need not cope with one that is. */
const LONGEST_LINE = 4000;
const MOST_READINGS = 16;

interface Line {
  text: string;
  readonly prefix?: string;
}

/** One dump, with a line for each line of the source. */
export interface Reading {
  readonly prefixes: readonly string[];
  readonly lines: readonly string[];
}

export function planTitle(line: string): string | undefined {
  const header = HEADER.exec(line);
  return header ? (header[1] ?? header[2]) : undefined;
}

/** Gives FileCheck's variables their own names, and each wildcard that stands for a value a new one. */
function fillHoles(line: string, freshName: () => string): string {
  const hole = (whole: string, opening = "", pattern: string, closing = "", at: number): string => {
    if (opening && closing) return `${opening}%${freshName()}>`;
    const isLast = at + whole.length === line.length && !closing;
    if (BLANK_PATTERN.test(pattern)) return `${opening} ${closing}`;
    return isLast ? opening : `${opening}…${closing}`;
  };
  const variable = (_: string, opening: string | undefined, spelled: string): string => {
    const name = spelled || freshName();
    if (opening === undefined) return `vp<%${name}>`;
    return /^(?:ir|vp)<$/.test(opening) ? `${opening}%${name}` : opening + name;
  };
  return line.replace(HOLE, hole).replace(VARIABLE, variable).replace(/ +/g, " ").trim();
}

function splitLines(text: string): Line[] {
  const latest = new Map<string, Line>();
  const lines = text.split(/\r?\n/).map((raw): Line => {
    const spaced = raw.slice(0, LONGEST_LINE).replace(/\s+/g, " ").trim();
    const [, prefix, kind, rest] = DIRECTIVE.exec(spaced) ?? [];
    if (prefix === undefined) return { text: spaced };
    if (kind === "NOT" || LIT_KEYWORD.test(prefix)) return { text: "" };
    const continued = kind === "SAME" ? latest.get(prefix) : undefined;
    const line = { text: continued ? "" : rest, prefix };
    if (continued) continued.text = `${continued.text} ${rest}`.slice(0, LONGEST_LINE);
    else latest.set(prefix, line);
    return line;
  });
  let wildcards = 0;
  return lines.map((line) => ({ ...line, text: fillHoles(line.text, () => `unnamed.${++wildcards}`) }));
}

/** Each prefix that begins a plan is read alone, or with each prefix that only adds recipes to the plans of others. */
function prefixSets(lines: readonly Line[]): string[][] {
  const prefixesWith = (has: (text: string) => unknown): string[] => [
    ...new Set(lines.flatMap(({ prefix, text }) => (prefix !== undefined && has(text) ? [prefix] : []))),
  ];
  const beginning = prefixesWith((text) => planTitle(text) !== undefined);
  const adding = prefixesWith(splitRecipe).filter((prefix) => !beginning.includes(prefix));
  return beginning
    .flatMap((first) => (adding.length > 0 ? adding.map((second) => [first, second]) : [[first]]))
    .slice(0, MOST_READINGS);
}

/** Where CHECK lines begin plans, the code between them only says where the next function starts. */
export function readingsOf(text: string): Reading[] {
  const lines = splitLines(text);
  const sets = prefixSets(lines);
  const hasBarePlan = lines.some((line) => line.prefix === undefined && planTitle(line.text) !== undefined);
  if (sets.length === 0 || hasBarePlan) return [{ prefixes: [], lines: lines.map((line) => line.text) }];
  return sets.map((prefixes) => {
    const counts = (line: Line) => (line.prefix ? prefixes.includes(line.prefix) : line.text.startsWith("define "));
    return { prefixes, lines: lines.map((line) => (counts(line) ? line.text : "")) };
  });
}
