/**
 * The lines of one function's body, and the C variables that hold its values.
 *
 * gcc keeps a vector that is wider than a register in memory, so a value is held in parts of at most one register:
 * on AVX2, a `vector<16xf32>` is two `f32x8`. A line that only sets a variable is dropped if nothing reads that.
 */

import { required } from "../../ir/diagnostics.js";
import { groupBy, range, reachable } from "../../ir/lists.js";
import type { Value } from "../../ir/operation.js";
import { words } from "../../ir/text.js";
import { i1, laneCount, type Type } from "../../ir/types.js";
import { isTypeName, Shape, typedefOf } from "./shape.js";
/** The expressions for a value, from its lowest lanes up. Each can be an operand without brackets. */
export interface Held {
  readonly shape: Shape;
  readonly parts: readonly string[];
}

interface Line {
  readonly depth: number;
  readonly text: string;
  readonly sets?: string;
}

const KEYWORDS =
  words(`asm auto bool break case char const continue default do double else enum extern false float for goto if
  inline int linux long register restrict return short signed sizeof static struct switch true typedef typeof union unix
  unsigned void volatile while from to lane and or xor not`);
const LONGEST_NESTED = 60;

export const identifiersIn = (text: string): string[] => text.match(/\b[A-Za-z_]\w*/g) ?? [];

/** Without the brackets around all of it. */
export function bare(expression: string): string {
  let depth = 0;
  for (const { 0: bracket, index } of expression.matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth === 0)
      return expression.startsWith("(") && index === expression.length - 1 ? expression.slice(1, -1) : expression;
  }
  return expression;
}

export class Writer {
  /** The definitions of those that were asked for, by name. */
  readonly macros = new Map<string, string>();
  /** What the next variables are named after. */
  stem = "t";
  private readonly lines: Line[] = [];
  private readonly values = new Map<Value, Held>();
  private readonly counts = new Map<string, number>();
  private depth = 1;

  /** `taken` are the names that the body must not hide. */
  constructor(
    readonly registerBits: number,
    private readonly taken: Set<string>,
  ) {}

  /** The shape of each part, for `count` lanes. It has a power of two of them, and divides `count`. */
  partOf(lane: Shape, count: number): Shape {
    return lane.times(Math.min(count & -count, this.registerBits / lane.bits));
  }

  /** A mask that no comparison gives a width fills one register if it can. */
  shapeOf(type: Type): Shape {
    if (type.kind !== "vector") return Shape.ofLane(type);
    const count = laneCount(type);
    const maskBits = Math.min(64, Math.max(8, this.registerBits / (count & -count)));
    return this.partOf(type.element === i1 ? new Shape("integer", maskBits) : Shape.ofLane(type.element), count);
  }

  /** The same expression for each part. */
  filled(type: Type, part: (shape: Shape, position: number) => string): Held {
    const shape = this.shapeOf(type);
    return { shape, parts: range(laneCount(type) / (shape.count ?? 1)).map((position) => part(shape, position)) };
  }

  get(value: Value): Held {
    return required(this.values.get(value), "C variable");
  }

  scalar(value: Value): string {
    return this.get(value).parts[0];
  }

  bind(value: Value, held: Held): void {
    this.values.set(value, held);
  }

  /** A short expression that one op reads is written where it is read. */
  define(value: Value, held: Held): void {
    const [user] = value.users();
    const isReadOnce = value.uses.size === 1 && user.parent === value.block && value.op?.has("speculatable");
    const isNested =
      isReadOnce && !held.shape.count && held.shape.kind !== "float" && held.parts[0].length < LONGEST_NESTED;
    this.bind(value, isNested ? held : this.named(held));
  }

  named({ shape, parts }: Held): Held {
    return { shape, parts: parts.map((part) => this.variable(shape, part)) };
  }

  variable(shape: Shape, expression: string): string {
    return /^[\w.]+$/.test(expression) ? expression : this.declare(shape, expression);
  }

  declare(shape: Shape, expression: string): string {
    const name = this.freshName();
    this.line(`${shape.name} ${name} = ${this.converted(shape, expression)};`, name);
    return name;
  }

  /** A parameter may point to any type, and to a constant. */
  converted({ kind }: Shape, expression: string): string {
    return kind === "pointer" && !expression.startsWith("(ptr)") ? `(ptr)${expression}` : bare(expression);
  }

  freshName(): string {
    const stem = this.stem.replace(/\W/g, "_").replace(/^[\d_]+|[\d_]+$/g, "") || "t";
    for (let count = this.counts.get(stem) ?? 0; ; count++) {
      const name = count === 0 ? stem : `${stem}_${count}`;
      if (this.taken.has(name) || KEYWORDS.has(name) || isTypeName(name)) continue;
      this.counts.set(stem, count + 1);
      return name;
    }
  }

  line(text: string, sets?: string): void {
    this.lines.push({ depth: this.depth, text, sets });
  }

  indented(write: () => void): void {
    this.depth++;
    write();
    this.depth--;
  }

  /** The lines that matter, behind the types that they name, and the macros that they use. */
  finish(): { body: string[]; macros: string[] } {
    const setters = groupBy(this.lines, ({ sets }) => sets);
    const needed = reachable(setters.get(undefined) ?? [], ({ text }) =>
      identifiersIn(text).flatMap((name) => setters.get(name) ?? []),
    );
    const body = this.lines.filter((line) => needed.has(line)).map(({ depth, text }) => "  ".repeat(depth) + text);
    const code = body.filter((line) => !line.trimStart().startsWith("//"));
    const named = new Set(code.flatMap(identifiersIn));
    const names = [...reachable(named, (name) => identifiersIn(this.macros.get(name) ?? ""))];
    const typedefs = names
      .filter(isTypeName)
      .sort()
      .map((name) => `  ${typedefOf(name, named.has(name))}`);
    return { body: [...typedefs, "", ...body], macros: names.flatMap((name) => this.macros.get(name) ?? []) };
  }
}
