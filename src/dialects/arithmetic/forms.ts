/** The custom syntax that arithmetic ops share: `%a, %b clause... {attributes} : types`. */
import { type Attribute, enumAttr, integerAttr, unitAttr } from "../../ir/attributes.js";
import type { OpDefinition } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import type { OpParser, OpSyntax, ValueName } from "../../ir/syntax.js";
import { i32 } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { roundingModes } from "./rounding.js";
import { type Typing, verifierOf } from "./typings.js";

/** An attribute with a spelling of its own. */
export interface Clause {
  readonly attribute: string;
  parse(parser: OpParser): Attribute | undefined;
  /** Empty when there is nothing to say. */
  print(op: Operation): string;
  isValid(attribute: Attribute | undefined): boolean;
}

export function oneOf(parser: OpParser, words: readonly string[]): string {
  const { location } = parser;
  const word = parser.atString() ? parser.string() : parser.keyword();
  if (!words.includes(word)) fail(location, `expected one of: ${words.join(", ")}`);
  return word;
}

function flagsClause(attribute: string, keyword: string, flags: readonly string[], printsNone = false): Clause {
  const name = `arith.${keyword}`;
  return {
    attribute,
    parse(parser) {
      if (!parser.accept(keyword)) return undefined;
      const written = parser.list("<", ">", () => oneOf(parser, ["none", ...flags]));
      const cases = flags.filter((flag) => written.includes(flag));
      return enumAttr(name, cases);
    },
    print(op) {
      const cases = op.cases(attribute);
      if (cases.length > 0) return `${keyword}<${cases.join(keyword === "overflow" ? ", " : ",")}>`;
      return printsNone && op.attributes.has(attribute) ? `${keyword}<none>` : "";
    },
    isValid: (value) => !value || (value.kind === "enum" && value.name === name),
  };
}

const fastMathFlags = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"];

export const overflow = flagsClause("overflowFlags", "overflow", ["nsw", "nuw"]);
export const fastmath = flagsClause("fastmath", "fastmath", fastMathFlags);
/** Of the float casts, where MLIR tells `none` from no attribute. */
export const optionalFastmath = flagsClause("fastmath", "fastmath", fastMathFlags, true);

export const exact: Clause = {
  attribute: "isExact",
  parse: (parser) => (parser.accept("exact") ? unitAttr : undefined),
  print: (op) => (op.attributes.has("isExact") ? "exact" : ""),
  isValid: (value) => !value || value.kind === "unit",
};

const isPositionIn = (words: readonly string[], value: Attribute | undefined): boolean =>
  value?.kind === "integer" && Number(value.value) in words;

export const rounding: Clause = {
  attribute: "roundingmode",
  parse(parser) {
    const mode = roundingModes.findIndex((word) => parser.accept(word));
    return mode < 0 ? undefined : integerAttr(mode, i32);
  },
  print: (op) => roundingModes[op.integer("roundingmode") ?? -1] ?? "",
  isValid: (value) => !value || isPositionIn(roundingModes, value),
};

/** `slt,` in front of the operands. */
export function predicateClause(predicates: readonly string[]): Clause {
  return {
    attribute: "predicate",
    parse(parser) {
      const word = oneOf(parser, predicates);
      parser.expect(",");
      return integerAttr(predicates.indexOf(word));
    },
    print: (op) => `${predicates[op.integer("predicate") ?? -1]},`,
    isValid: (value) => isPositionIn(predicates, value),
  };
}

/** The text around and between the operands: one piece more than there are operands. */
type Punctuation = readonly string[];

const commas = (count: number, open = "", close = ""): Punctuation =>
  count === 0 ? [""] : [open, ...Array(count - 1).fill(", "), close];

interface Form {
  readonly leading?: Clause;
  readonly clauses?: readonly Clause[];
  readonly punctuation?: Punctuation;
}

function parseOperands(parser: OpParser, punctuation: Punctuation): ValueName[] {
  return punctuation.flatMap((piece, position) => {
    for (const token of piece.split(" ")) if (token) parser.expect(token);
    return position < punctuation.length - 1 ? [parser.valueName()] : [];
  });
}

function syntaxOf(typing: Typing, { leading, clauses = [], punctuation = commas(typing.operands) }: Form): OpSyntax {
  const elided = [...(leading ? [leading] : []), ...clauses].map((clause) => clause.attribute);
  return {
    parse(parser) {
      const attributes: Record<string, Attribute | undefined> = {};
      if (leading) attributes[leading.attribute] = leading.parse(parser);
      const names = parseOperands(parser, punctuation);
      for (const clause of clauses) attributes[clause.attribute] = clause.parse(parser);
      Object.assign(attributes, parser.attributeDictionary());
      const { inputs, results } = typing.parse(parser);
      const operands = names.map((name, position) => parser.resolve(name, inputs[position]));
      return { operands, resultTypes: results, attributes };
    },
    print(op, printer) {
      const values = op.operands.map((operand, position) => printer.value(operand) + punctuation[position + 1]);
      const parts = [
        leading?.print(op),
        punctuation[0] + values.join(""),
        ...clauses.map((clause) => clause.print(op)),
      ];
      const spaced = parts.map((part) => (!part || part.startsWith("(") ? (part ?? "") : ` ${part}`));
      return spaced.join("") + printer.attributeDictionary(op, elided) + typing.print(op, printer);
    },
  };
}

/** The syntax and the verifier of an op. */
export function form(typing: Typing, parts: Form = {}): Pick<OpDefinition, "syntax" | "verify"> {
  const verifyClauses = (op: Operation): void => {
    for (const clause of [parts.leading, ...(parts.clauses ?? [])]) {
      if (clause && !clause.isValid(op.attributes.get(clause.attribute))) {
        opError(op, `has a missing or invalid '${clause.attribute}' attribute`);
      }
    }
  };
  return { syntax: syntaxOf(typing, parts), verify: verifierOf(typing, verifyClauses) };
}

/** `(%a, %b) {attributes} : (T, T) -> T`, the way LLVM's intrinsics are written. */
export function callForm(typing: Typing): Pick<OpDefinition, "syntax" | "verify"> {
  const spelledAsFunction: Typing = {
    ...typing,
    parse(parser) {
      parser.expect(":");
      const { location } = parser;
      const type = parser.type();
      if (type.kind === "function" && type.inputs.length === typing.operands) return type;
      return fail(location, `expected a function type with ${typing.operands} inputs`);
    },
    print(op, printer) {
      const inputs = op.operands.map((operand) => printer.type(operand.type));
      return ` : (${inputs.join(", ")}) -> ${printer.type(op.result.type)}`;
    },
  };
  return form(spelledAsFunction, { punctuation: commas(typing.operands, "(", ")") });
}
