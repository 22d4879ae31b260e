/** The syntax of what stands right of a binding's `=`, and between a call's parentheses. */
import { limits } from "../../src/ir/limits.js";
import { Cursor, listOf } from "./cursor.js";
import type { Fragment } from "./state.js";
import { elementNames, type FillerName, fillerNames, fillerParameters } from "./vocabulary.js";

export type Operator = "+" | "-" | "*" | "/" | "%" | "**" | "<<";

export interface Subscript {
  readonly isRange: boolean;
  readonly from?: Expression;
  readonly to?: Expression;
}

export interface Filler {
  readonly name: FillerName;
  readonly args: ReadonlyMap<string, Expression>;
}

export type Expression = { readonly at: Fragment } & (
  | { readonly kind: "literal"; readonly value: bigint | number | string }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "list"; readonly items: readonly Expression[] }
  | { readonly kind: "negate"; readonly operand: Expression }
  | { readonly kind: "binary"; readonly operator: Operator; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "slice"; readonly array: Expression; readonly subscripts: readonly Subscript[] }
  | { readonly kind: "struct"; readonly fields: readonly Expression[] }
  | { readonly kind: "typed"; readonly element: string; readonly operand: Expression }
  | { readonly kind: "rows"; readonly operand: Expression }
  | FileRecipe
  | ArrayRecipe
);

/** With an element type, the file is raw bytes. Without, it is a NumPy array. */
export interface FileRecipe {
  readonly kind: "file";
  readonly at: Fragment;
  readonly path: Expression;
  readonly element?: string;
  readonly sizes: readonly Expression[];
}

export interface ArrayRecipe {
  readonly kind: "array";
  readonly at: Fragment;
  readonly element: string;
  readonly sizes: readonly Expression[];
  readonly content: Filler | Expression;
}

/** From the loosest to the tightest. `**` binds tighter than a sign, and is read with it. */
const precedence: readonly (readonly Operator[])[] = [["<<"], ["+", "-"], ["*", "/", "%"]];

/** Python's spellings are there for papermill. */
const constants = new Map<string, bigint | number | string>([
  ["true", 1n],
  ["True", 1n],
  ["false", 0n],
  ["False", 0n],
  ["None", "None"],
  ["inf", Infinity],
  ["nan", Number.NaN],
]);

const nonFinite = new Map([
  ["inf", Infinity],
  ["-inf", -Infinity],
  ["nan", Number.NaN],
]);

export function isReserved(name: string): boolean {
  return constants.has(name) || elementNames.includes(name);
}

class Parser {
  private depth = 0;

  constructor(private readonly cursor: Cursor) {}

  expression(level = 0): Expression {
    if (level === precedence.length) return this.signed();
    const { depth } = this;
    let left = this.expression(level + 1);
    for (;;) {
      const at = this.cursor.rest;
      const operator = precedence[level].find((sign) => this.cursor.take(sign));
      if (!operator) break;
      this.descend();
      left = { kind: "binary", at, operator, left, right: this.expression(level + 1) };
    }
    this.depth = depth;
    return left;
  }

  private descend(): void {
    const { most, of } = limits.nestingDepth;
    if (++this.depth > most) this.cursor.fail(`this is over the limit of ${most} ${of}`);
  }

  private signed(): Expression {
    const { depth } = this;
    const at = this.cursor.rest;
    this.descend();
    const result: Expression = this.cursor.take("-") ? { kind: "negate", at, operand: this.signed() } : this.power();
    this.depth = depth;
    return result;
  }

  private power(): Expression {
    let left = this.primary();
    for (let at = this.cursor.rest; this.cursor.take("["); at = this.cursor.rest) {
      this.descend();
      left = { kind: "slice", at, array: left, subscripts: this.cursor.list("]", () => this.subscript()) };
    }
    const at = this.cursor.rest;
    return this.cursor.take("**") ? { kind: "binary", at, operator: "**", left, right: this.signed() } : left;
  }

  private subscript(): Subscript {
    const from = this.cursor.sees(":") ? undefined : this.expression();
    if (!this.cursor.take(":")) return { isRange: false, from };
    const isOpenEnded = [",", "]", ":"].some((sign) => this.cursor.sees(sign));
    const to = isOpenEnded ? undefined : this.expression();
    if (this.cursor.sees(":")) this.cursor.fail("a slice is contiguous, so it has no step");
    return { isRange: true, from, to };
  }

  private literal(): bigint | number | string | undefined {
    const digits = this.cursor.match(/0x[\da-f]+|(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy)?.replaceAll("_", "");
    if (digits === undefined) return this.cursor.string();
    return /^(?:0x|\d+$)/i.test(digits) ? BigInt(digits) : Number(digits);
  }

  private primary(): Expression {
    const { cursor } = this;
    const at = cursor.rest;
    const value = this.literal();
    if (value !== undefined) return { kind: "literal", at, value };
    if (cursor.take("[")) return { kind: "list", at, items: cursor.list("]", () => this.expression()) };
    if (cursor.take("{")) return { kind: "struct", at, fields: cursor.list("}", () => this.expression()) };
    if (cursor.sees("(")) return this.parenthesized();
    const name = cursor.name() ?? cursor.fail("expected a number, a name or an array such as f32[64] random");
    const constant = constants.get(name);
    if (constant !== undefined) return { kind: "literal", at, value: constant };
    const isCall = cursor.sees("(");
    if (isCall && name === "load") return { kind: "file", at, path: this.parenthesized(), sizes: [] };
    if (isCall && name === "float") return { kind: "literal", at, value: this.pythonFloat() };
    if (isCall && name === "rows") return { kind: "rows", at, operand: this.parenthesized() };
    if (!elementNames.includes(name)) return { kind: "name", at, name };
    return isCall ? { kind: "typed", at, element: name, operand: this.parenthesized() } : this.array(name, at);
  }

  /** papermill has no other spelling for the floats that are not finite. */
  private pythonFloat(): number {
    const { cursor } = this;
    cursor.expect("(");
    const argument = new Cursor(cursor.rest);
    const value = nonFinite.get(cursor.string() ?? "") ?? argument.fail("float takes 'inf', '-inf' or 'nan'");
    cursor.expect(")");
    return value;
  }

  private parenthesized(): Expression {
    this.cursor.expect("(");
    const inner = this.expression();
    this.cursor.expect(")");
    return inner;
  }

  private array(element: string, at: Fragment): ArrayRecipe | FileRecipe {
    const { cursor } = this;
    cursor.expect("[");
    const sizes = cursor.list("]", () => this.expression());
    if (cursor.take("load")) return { kind: "file", at, element, sizes, path: this.parenthesized() };
    return { kind: "array", at, element, sizes, content: cursor.sees("[") ? this.primary() : this.filler() };
  }

  private filler(): Filler {
    const { cursor } = this;
    const isOmitted = cursor.atEnd || [",", ")", "}", "]"].some((sign) => cursor.sees(sign));
    const name = isOmitted ? "zeros" : cursor.oneOf(fillerNames);
    const parameters: readonly string[] = fillerParameters[name];
    const takes = `${name} takes ${parameters.length === 0 ? "no argument" : listOf(parameters)}`;
    const args = new Map<string, Expression>();
    if (!cursor.take("(")) return { name, args };
    cursor.list(")", () => {
      const before = new Cursor(cursor.rest);
      const parameter = cursor.match(/\w+\s*=/y)?.replace(/\s*=$/, "") ?? parameters[args.size];
      if (!parameters.includes(parameter)) before.fail(takes);
      if (args.has(parameter)) before.fail(`${parameter} is given twice`);
      args.set(parameter, this.expression());
    });
    return { name, args };
  }
}

export function readExpression(cursor: Cursor): Expression {
  return new Parser(cursor).expression();
}

export function parseExpression(fragment: Fragment): Expression {
  const cursor = new Cursor(fragment);
  const expression = readExpression(cursor);
  cursor.expectEnd();
  return expression;
}
