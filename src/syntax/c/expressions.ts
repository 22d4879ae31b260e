/**
 * Finds the C expression behind each load, store and call, so that a verdict can quote it.
 *
 * Clang gives only a column, and the token there says where the expression lies:
 *
 *   v->el[i] += z[r][c] * *p;
 *   |  |     |  |         `- a `*`: the unary expression that it starts
 *   |  |     |  `- a name or a `(`: up to a `]`. Both z[r] and z[r][c] are here; the IR says which one is loaded
 *   |  |     `- an assignment: what stands on its left
 *   |  `- a member: the expression that ends in it
 *
 * Inside a macro, a column is that of the macro's name or of an argument. An expression that spans lines is not quoted.
 */
import { type Location, sourceLine } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName } from "../../ir/symbols.js";

const TOKEN =
  /\/\*.*?\*\/|\/\/.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\p{L}\p{N}_$]+|->|\+\+|--|(?:<<|>>|[-+*/%&|^=!<>])?=|\S/gu;
const ASSIGNMENT = /^(?:<<|>>|[-+*/%&|^])?=$/;
const MACRO_CALL = /^[\p{L}\p{N}_$]+\s*\(.*\)$/u;
const KEYWORDS = new Set(["if", "else", "for", "while", "do", "return", "switch", "case"]);
const LONGEST_EXPRESSION = 60;
/** Generated tables have such lines, and would be split again for each op. */
const LONGEST_LINE = 1000;

const isName = (token = ""): boolean => /^[\p{L}_$]/u.test(token) && !KEYWORDS.has(token);
const isMemberSign = (token: string | undefined): boolean => token === "." || token === "->";
const isStep = (token: string | undefined): boolean => token === "++" || token === "--";
const opens = (token: string | undefined): boolean => token === "(" || token === "[";
const closes = (token: string | undefined): boolean => token === ")" || token === "]";

/** The first and the last token of an expression. NaN stands for an end that is on another line. */
type Span = readonly [first: number, last: number];

class Line {
  private readonly tokens: readonly string[];
  private readonly offsets: readonly number[];

  constructor(private readonly text: string) {
    const matches = [...text.matchAll(TOKEN)].filter(([token]) => !/^\/[/*]/.test(token));
    this.tokens = matches.map(([token]) => token);
    this.offsets = matches.map(({ index }) => index);
  }

  /** `laterSubscripts` is how many more subscripts are applied to what is accessed here. */
  accessAt(column: number, laterSubscripts: number): string | undefined {
    return this.quote(this.accessSpan(this.offsets.indexOf(column - 1), laterSubscripts));
  }

  calleeAt(column: number): string | undefined {
    const first = this.offsets.indexOf(column - 1);
    const call = this.suffixEnds(first).findLast((end, count) => count > 0 && this.tokens[end] === ")");
    return call === undefined ? undefined : this.quote([first, this.partnerOf(call) - 1]);
  }

  private quote([first, last]: Span): string | undefined {
    if (!(first >= 0 && last >= first && last < this.tokens.length)) return undefined;
    const text = this.text.slice(this.offsets[first], this.offsets[last] + this.tokens[last].length);
    return text.length > LONGEST_EXPRESSION ? `${text.slice(0, LONGEST_EXPRESSION - 1)}…` : text;
  }

  private accessSpan(at: number, laterSubscripts: number): Span {
    const [before, token] = [this.tokens[at - 1], this.tokens[at] ?? ""];
    if (ASSIGNMENT.test(token)) return [this.startOfUnary(at - 1), at - 1];
    if (token === "*") return [at, this.endOfUnary(at)];
    if (isStep(token)) {
      const isPrefix = isName(this.tokens[at + 1]) || ["*", "("].includes(this.tokens[at + 1]);
      return isPrefix ? [at + 1, this.endOfUnary(at + 1)] : [this.startOfPostfix(at - 1), at - 1];
    }
    if (isMemberSign(before)) return [this.startOfPostfix(at), at];
    const [primary = Number.NaN, ...suffixes] = this.suffixEnds(at);
    const subscripts = suffixes.filter((end) => this.tokens[end] === "]");
    const macroCall = this.tokens[primary + 1] === "(" ? suffixes[0] : undefined;
    return [at, subscripts.at(-1 - laterSubscripts) ?? macroCall ?? primary];
  }

  private partnerOf(bracket: number): number {
    const direction = opens(this.tokens[bracket]) ? 1 : -1;
    let depth = 0;
    for (let at = bracket; at >= 0 && at < this.tokens.length; at += direction) {
      depth += Number(opens(this.tokens[at])) - Number(closes(this.tokens[at]));
      if (depth === 0) return at;
    }
    return Number.NaN;
  }

  /** Where the name or the parenthesis at `first` ends, and then each subscript, call, member or step after it. */
  private suffixEnds(first: number): number[] {
    if (this.tokens[first] !== "(" && !isName(this.tokens[first])) return [];
    const ends = [this.partnerOf(first)];
    for (;;) {
      const next = ends[ends.length - 1] + 1;
      const token = this.tokens[next];
      if (opens(token)) ends.push(this.partnerOf(next));
      else if (isMemberSign(token)) ends.push(next + 1);
      else if (isStep(token)) ends.push(next);
      else return ends;
    }
  }

  private endOfUnary(first: number): number {
    const token = this.tokens[first];
    if (token === "*" || token === "&" || isStep(token)) return this.endOfUnary(first + 1);
    const end = this.suffixEnds(first).at(-1) ?? Number.NaN;
    const isCast = token === "(" && (isName(this.tokens[end + 1]) || this.tokens[end - 1] === "*");
    return isCast && this.tokens[end + 1] !== ";" ? this.endOfUnary(end + 1) : end;
  }

  private isConditionEnd(at: number): boolean {
    return this.tokens[at] === ")" && KEYWORDS.has(this.tokens[this.partnerOf(at) - 1]);
  }

  /** A name in front of the parenthesis is a macro that heads a statement, as in `FOR(i, n) a[i] = 0`. */
  private isCastEnd(at: number): boolean {
    return !this.isConditionEnd(at) && !isName(this.tokens[this.partnerOf(at) - 1]);
  }

  private startOfPostfix(last: number): number {
    const token = this.tokens[last];
    if (isStep(token)) return this.startOfPostfix(last - 1);
    if (isName(token)) return isMemberSign(this.tokens[last - 1]) ? this.startOfPostfix(last - 2) : last;
    if (!closes(token)) return Number.NaN;
    const open = this.partnerOf(last);
    const follows = isName(this.tokens[open - 1]) || (closes(this.tokens[open - 1]) && !this.isConditionEnd(open - 1));
    return token === "]" || follows ? this.startOfPostfix(open - 1) : open;
  }

  private startOfUnary(last: number): number {
    let first = this.startOfPostfix(last);
    for (;;) {
      const before = this.tokens[first - 1];
      if (before === "*" || before === "&" || isStep(before)) first--;
      else if (before === ")" && this.isCastEnd(first - 1)) first = this.partnerOf(first - 1);
      else return first;
    }
  }
}

const isSamePlace = (a: Location, b: Location): boolean => a.line === b.line && a.column === b.column;

/** In `z[r][c]`, 1 for the load of `z[r]`. Before any pass, each value has one user. */
function subscriptsAfter(op: Operation, place: Location = op.location): number {
  const [use] = op.results[0]?.uses ?? [];
  const isSubscript = use?.op.name === "llvm.getelementptr";
  if (use?.index !== 0 || !(isSubscript || use.op.name === "llvm.load")) return 0;
  return Number(isSubscript && isSamePlace(use.op.location, place)) + subscriptsAfter(use.op, place);
}

function loadsCallee({ results, location }: Operation): boolean {
  const [use] = results[0]?.uses ?? [];
  return (
    use?.index === 0 && use.op.name === "llvm.call" && !calleeName(use.op) && isSamePlace(use.op.location, location)
  );
}

function expressionOf(op: Operation): string | undefined {
  const address = op.is("llvm.load", "llvm.store") ? op.operands.at(-1) : undefined;
  const isVariable = address?.op?.name === "llvm.alloca";
  const text = (address && !isVariable) || op.name === "llvm.call" ? sourceLine(op.location) : undefined;
  if (text === undefined || text.length > LONGEST_LINE) return undefined;
  const { column } = op.location;
  const line = new Line(text);
  return address && !loadsCallee(op) ? line.accessAt(column, subscriptsAfter(op)) : line.calleeAt(column);
}

/** The access whose address is computed from what `load` gives. */
function accessSteeredBy(load: Operation): Operation | undefined {
  let [use] = load.result.uses;
  while (use && (use.op.name === "llvm.getelementptr" || use.op.name.startsWith("arith.")))
    [use] = use.op.results[0].uses;
  const isAccess = use?.op.name === "llvm.load" || use?.op.name === "llvm.store";
  return use && isAccess && use.index === use.op.operands.length - 1 ? use.op : undefined;
}

/** An access that a macro makes stands at the macro's name, or at the argument that its expression starts with. */
function isWithinMacro(access: Location, macro: Location, call: string): boolean {
  const offset = access.column - macro.column;
  return MACRO_CALL.test(call) && access.line === macro.line && offset >= 0 && offset < call.length;
}

export function addExpressions(module: Operation): void {
  const inC = module.nested().filter(({ location }) => location.language === "c");
  const quotes = new Map(inC.map((op) => [op, expressionOf(op)]));
  // `AT(m, i)` makes two loads, and is the name of the element alone, not of `m->data`.
  for (const [op, quote] of [...quotes]) {
    const element = quote && op.name === "llvm.load" ? accessSteeredBy(op) : undefined;
    if (!quote || !element) continue;
    if (quotes.get(element) !== quote && !isWithinMacro(element.location, op.location, quote)) continue;
    quotes.set(op, `the base or index of ${quote}`);
    quotes.set(element, quote);
  }
  for (const [op, expression] of quotes) if (expression) op.location = { ...op.location, expression };
}
