/** The `llvm` dialect's arithmetic, as MLIR's own lowerings leave it. These ops are read and printed; `raise-llvm` gives them meaning. */

import { integerAttr } from "../../ir/attributes.js";
import { defineOp, type OpDefinition } from "../../ir/definition.js";
import { required } from "../../ir/diagnostics.js";
import { type AttributeName, opNamed } from "../../ir/names.js";
import { i1, i32, laneCount, type Type, vectorType } from "../../ir/types.js";
import { floatPredicates } from "../accessors.js";
import {
  type Clause,
  callForm,
  type Form,
  fixedIntegers,
  floats,
  form,
  predicateOf,
  sameOperands,
  type Typing,
} from "../arith/forms.js";
import {
  type AttributeRule,
  anyType,
  type Declaration,
  declare,
  elementTypeOf,
  integersAttribute,
  type KnownTypes,
  keywordAttribute,
  lanesOf,
  parseChoice,
  sameAs,
  signlessInteger,
  typeWhere,
  unitAttribute,
} from "../declaration/index.js";
import { flatVector } from "../declaration/shapes.js";
import { check } from "./checks.js";
import { binaryOps, castOps, intrinsicOps, operandCount, reducingOps, takesFloats } from "./equivalents.js";

function define(name: string, parts: Form | Declaration): void {
  const doc = `LLVM's \`${name.replace("intr.", "llvm.")}\`.`;
  defineOp(opNamed(`llvm.${name}`), {
    doc,
    traits: ["pure"],
    ...("format" in parts ? declare(parts) : (parts as Form)),
  });
}

/** By the value of `overflowFlags`. */
export const overflowCases = [[], ["nsw"], ["nuw"], ["nsw", "nuw"]];

const overflowBits: AttributeRule = {
  description: "an i32 from 0 to 3",
  accepts: (attribute) => attribute.kind === "integer" && Number(attribute.value) in overflowCases,
  parse(parser) {
    const flags = parser.list("<", ">", () => parseChoice(parser, ["none", "nsw", "nuw"]));
    return integerAttr(Number(flags.includes("nsw")) + 2 * Number(flags.includes("nuw")), i32);
  },
  print: (attribute) => `<${attribute.kind === "integer" ? overflowCases[Number(attribute.value)].join(", ") : ""}>`,
  isDefault: (attribute) => attribute.kind === "integer" && attribute.value === 0n,
};

const overflow: Clause = { name: "overflowFlags?", rule: overflowBits, format: "{overflow$overflowFlags}" };
const flag = (word: string, name: AttributeName): Clause => ({
  name: `${name}?`,
  rule: unitAttribute,
  format: `{${word} $${name}}`,
});

const flagSpellings: Record<string, Parameters<typeof form>[1]> = {
  nsw: { clauses: [overflow] },
  exact: { leading: flag("exact", "isExact") },
  nneg: { leading: flag("nneg", "nonNeg") },
  disjoint: { leading: flag("disjoint", "isDisjoint") },
};

/** The ops of `arith` and `math` that have a twin here. */
const withTwins = (ops: Iterable<[string, OpDefinition]>): [string, OpDefinition][] =>
  [...ops].filter(([, { name }]) => !name.startsWith("llvm."));

/** LLVM has no `index`. */
function twinTyping(equivalent: OpDefinition): Typing {
  if (equivalent.traits?.includes("cast")) return required(equivalent.typing, "typing");
  return sameOperands(operandCount(equivalent), takesFloats(equivalent) ? floats : fixedIntegers);
}

for (const [name, equivalent] of withTwins([...binaryOps, ...castOps])) {
  define(name, form(twinTyping(equivalent), flagSpellings[equivalent.flags?.[0] ?? ""]));
}

define("fneg", form(sameOperands(1, floats)));

const predicateWords = floatPredicates.map((word) => (word === "false" || word === "true" ? `_${word}` : word));
const predicate = { name: "predicate", rule: keywordAttribute(predicateWords, { quoted: true }), format: "$predicate" };
define("fcmp", form(predicateOf(2, floats), { leading: predicate }));

define("select", {
  operands: { condition: lanesOf(typeWhere("i1", (type) => type === i1)), lhs: anyType, rhs: sameAs("lhs") },
  results: { result: sameAs("lhs") },
  format: "$condition, $lhs, $rhs attr-dict : type($condition), type($lhs)",
});

for (const [name, equivalent] of withTwins(intrinsicOps)) {
  const { syntax, verify } = callForm(twinTyping(equivalent));
  // MLIR has only the generic syntax for those with a flag.
  define(`intr.${name}`, { verify, syntax: equivalent.hasPoisonOperand ? undefined : syntax });
}

const vector = flatVector;
const lane = elementTypeOf("vector");

for (const name of reducingOps.keys()) {
  const hasStart = name === "fadd" || name === "fmul";
  const operands: Typing["operands"] = hasStart ? { start: lane, vector } : { vector };
  const { syntax, verify } = callForm({ operands, results: { result: lane }, format: "" });
  define(`intr.vector.reduce.${name}`, { verify, syntax: /^fm(in|ax)/.test(name) ? syntax : undefined });
}

define("extractelement", {
  operands: { vector, position: signlessInteger },
  results: { result: lane },
  format: "$vector[$position : type($position)] attr-dict : type($vector)",
});

define("insertelement", {
  operands: { vector, value: lane, position: signlessInteger },
  results: { result: sameAs("vector") },
  format: "$value, $vector[$position : type($position)] attr-dict : type($vector)",
});

function shuffledType(known: KnownTypes): Type | undefined {
  const [type] = known.types("vector") ?? [];
  const mask = known.attribute("mask");
  if (type?.kind !== "vector" || mask?.kind !== "denseArray" || mask.elements.length === 0) return undefined;
  return vectorType([mask.elements.length], type.element, [...type.scalable]);
}

define("shufflevector", {
  operands: { vector, other: sameAs("vector") },
  attributes: { mask: integersAttribute(i32) },
  results: { result: { derive: shuffledType } },
  format: "$vector, $other $mask attr-dict : type($vector)",
  verify(op, { vector: [{ type }] }) {
    const isLane = (position: bigint): boolean => position >= -1 && position < 2 * laneCount(type);
    check(op, op.integers("mask").every(isLane), "picks a lane that its operands do not have");
  },
});
