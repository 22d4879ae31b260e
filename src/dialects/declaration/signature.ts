/**
 * A signature names an op's operands, results and attributes, and says what each must be.
 * A name that ends in `?` is optional, and one that ends in `*` stands for any number of values.
 */

import { counted } from "../../ir/diagnostics.js";
import { sameItems, sum } from "../../ir/lists.js";
import { type AttributeName, attributeNamed } from "../../ir/names.js";
import { type Operation, typesOf, type Value } from "../../ir/operation.js";
import { i32, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { type AttributeRule, integersAttribute } from "./attribute-rules.js";
import { spellType, spellTypes } from "./spell.js";
import type { KnownTypes, TypeRule } from "./type-rules.js";

export interface SignatureSpec {
  readonly operands?: Readonly<Record<string, TypeRule>>;
  readonly results?: Readonly<Record<string, TypeRule>>;
  readonly attributes?: Readonly<Partial<Record<AttributeName | `${AttributeName}?`, AttributeRule>>>;
  /** How many the op has; none unless it is given. */
  readonly regions?: number | "any";
  readonly successors?: number | "any";
}

export interface Entry<Rule, Name = string> {
  readonly name: Name;
  readonly arity: "one" | "optional" | "many";
  readonly rule: Rule;
}

/** The values of each named operand and result. */
export type Groups = Readonly<Record<string, readonly Value[]>>;

export const SEGMENT_SIZES = "operandSegmentSizes";

const segmentSizesRule = integersAttribute(i32);

function entriesOf<Rule>(rules: Readonly<Record<string, Rule>> = {}): Entry<Rule>[] {
  return Object.entries(rules).map(([key, rule]) => {
    const arity = key.endsWith("?") ? "optional" : key.endsWith("*") ? "many" : "one";
    return { name: arity === "one" ? key : key.slice(0, -1), arity, rule };
  });
}

/** Fails with "`what` must have types (...), but has (...)". */
export function expectTypes(op: Operation, what: string, values: readonly Value[], expected: readonly Type[]): void {
  const actual = typesOf(values);
  if (sameItems(actual, expected)) return;
  opError(op, `${what} must have types (${spellTypes(expected)}), but found (${spellTypes(actual)})`);
}

/** The one group that may vary takes what the others leave. */
function impliedSizes(op: Operation, entries: readonly Entry<TypeRule>[], count: number, noun: string): number[] {
  const varying = entries.find((entry) => entry.arity !== "one");
  const fixed = entries.length - (varying ? 1 : 0);
  const spare = varying?.arity === "many" ? Infinity : varying ? 1 : 0;
  if (count < fixed || count > fixed + spare) {
    const expected = spare === 1 ? `${fixed} or ${fixed + 1} ${noun}s` : counted(fixed, noun);
    opError(op, `expects ${spare > 1 ? "at least " : ""}${expected}, but has ${count}`);
  }
  return entries.map((entry) => (entry === varying ? count - fixed : 1));
}

function statedSizes(op: Operation, entries: readonly Entry<TypeRule>[]): number[] {
  const attribute = op.attributes.get(SEGMENT_SIZES);
  const sizes = attribute && segmentSizesRule.accepts(attribute) ? op.numbers(SEGMENT_SIZES) : [];
  const fits = ({ arity }: Entry<TypeRule>, position: number): boolean =>
    sizes[position] >= (arity === "one" ? 1 : 0) && (arity === "many" || sizes[position] <= 1);
  const total = sum(sizes);
  if (sizes.length !== entries.length || !entries.every(fits) || total !== op.operands.length) {
    const names = entries.map((entry) => entry.name).join(", ");
    opError(op, `needs '${SEGMENT_SIZES}' that splits its ${counted(op.operands.length, "operand")} into ${names}`);
  }
  return sizes;
}

function verifyGroup(op: Operation, { name, rule }: Entry<TypeRule>, groups: Groups, known: KnownTypes): void {
  const values = groups[name];
  if ("accepts" in rule) {
    const wrong = values.find((value) => !rule.accepts(value.type));
    if (wrong) opError(op, `'${name}' must be ${rule.description}, but has type ${spellType(wrong.type)}`);
    return;
  }
  const expected = "derive" in rule ? rule.derive(known) : rule;
  if (expected && !("kind" in expected)) {
    expectTypes(op, `'${name}'`, values, expected);
    return;
  }
  const wrong = values.find((value) => value.type !== expected);
  if (!wrong) return;
  if (!expected) opError(op, `'${name}' has type ${spellType(wrong.type)}, which does not fit the rest of the op`);
  opError(op, `'${name}' must have type ${spellType(expected)}, but has type ${spellType(wrong.type)}`);
}

export class Signature {
  readonly operands: readonly Entry<TypeRule>[];
  readonly results: readonly Entry<TypeRule>[];
  readonly attributes: readonly Entry<AttributeRule, AttributeName>[];
  /** Operands and results, with the derived ones last: a fault is best reported where it starts. */
  readonly values: readonly Entry<TypeRule>[];
  /** With several operand groups of varying size, `operandSegmentSizes` tells them apart. */
  readonly isSegmented: boolean;

  constructor(private readonly spec: SignatureSpec) {
    this.operands = entriesOf(spec.operands);
    this.results = entriesOf(spec.results);
    this.attributes = entriesOf(spec.attributes).map((entry) => ({ ...entry, name: attributeNamed(entry.name) }));
    const rank = ({ rule }: Entry<TypeRule>): number => ("derive" in rule ? 1 : 0);
    this.values = [...this.operands, ...this.results].sort((a, b) => rank(a) - rank(b));
    this.isSegmented = this.operands.filter((entry) => entry.arity !== "one").length > 1;
  }

  groups(op: Operation): Groups {
    const groups: Record<string, readonly Value[]> = {};
    const split = (entries: readonly Entry<TypeRule>[], values: readonly Value[], sizes: readonly number[]): void => {
      let start = 0;
      entries.forEach(({ name }, position) => {
        groups[name] = values.slice(start, start + sizes[position]);
        start += sizes[position];
      });
    };
    const { operands, results } = this;
    const sizes = this.isSegmented
      ? statedSizes(op, operands)
      : impliedSizes(op, operands, op.operands.length, "operand");
    split(operands, op.operands, sizes);
    split(results, op.results, impliedSizes(op, results, op.results.length, "result"));
    return groups;
  }

  verify(op: Operation): Groups {
    const groups = this.groups(op);
    for (const part of ["regions", "successors"] as const) {
      const expected = this.spec[part] ?? 0;
      if (expected === "any" || expected === op[part].length) continue;
      opError(op, `expects ${counted(expected, part.slice(0, -1))}, but has ${op[part].length}`);
    }
    for (const { name, arity, rule } of this.attributes) {
      const attribute = op.attributes.get(name);
      if (!attribute && arity === "one") opError(op, `requires attribute '${name}'`);
      if (attribute && !rule.accepts(attribute)) opError(op, `attribute '${name}' must be ${rule.description}`);
    }
    const known: KnownTypes = { types: (name) => typesOf(groups[name]), attribute: (name) => op.attributes.get(name) };
    for (const entry of this.values) verifyGroup(op, entry, groups, known);
    return groups;
  }
}
