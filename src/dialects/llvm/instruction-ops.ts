/** The `llvm` dialect's arithmetic, as MLIR's own lowerings leave it. These ops are read and printed; `raise-llvm` gives them meaning. */
import { integerAttr } from "../../ir/attributes.js";
import { defineOp } from "../../ir/definition.js";
import { i1, i32, laneCount, laneWidth, type Type, vectorType } from "../../ir/types.js";
import { floatPredicates } from "../accessors.js";
import {
  type Clause,
  callForm,
  conversion,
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
  declare,
  elementOf,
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
import { check } from "./checks.js";
import { binaryOps, castOps, flaggedIntrinsics, lanewiseIntrinsics, reductionKinds, words } from "./equivalents.js";

function define(name: string, parts: Form): void {
  defineOp(`llvm.${name}`, { doc: `LLVM's \`${name.replace("intr.", "llvm.")}\`.`, traits: ["pure"], ...parts });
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
const flag = (word: string, name: string): Clause => ({
  name: `${name}?`,
  rule: unitAttribute,
  format: `{${word} $${name}}`,
});

const flagged = new Map<string, Parameters<typeof form>[1]>();
for (const name of words("add sub mul shl trunc")) flagged.set(name, { clauses: [overflow] });
for (const name of words("sdiv udiv lshr ashr")) flagged.set(name, { leading: flag("exact", "isExact") });
for (const name of words("zext uitofp")) flagged.set(name, { leading: flag("nneg", "nonNeg") });
flagged.set("or", { leading: flag("disjoint", "isDisjoint") });

for (const name of binaryOps.keys()) {
  define(name, form(sameOperands(2, name.startsWith("f") ? floats : fixedIntegers), flagged.get(name)));
}

for (const [name, equivalent] of castOps) {
  if (equivalent.startsWith("llvm.")) continue;
  const from = name.startsWith("fp") ? floats : fixedIntegers;
  const to = /^fp(ext|trunc)$|fp$/.test(name) ? floats : fixedIntegers;
  const faultIn = (source: Type, result: Type): string | false => {
    if (name.endsWith("ext")) return laneWidth(result) <= laneWidth(source) && "must give a wider type";
    return name.endsWith("trunc") && laneWidth(result) >= laneWidth(source) && "must give a narrower type";
  };
  define(name, form(conversion(from, to, faultIn), flagged.get(name)));
}

define("fneg", form(sameOperands(1, floats)));

const predicateWords = floatPredicates.map((word) => (word === "false" || word === "true" ? `_${word}` : word));
const predicate = { name: "predicate", rule: keywordAttribute(predicateWords, { quoted: true }), format: "$predicate" };
define("fcmp", form(predicateOf(2, floats), { leading: predicate }));

define(
  "select",
  form({
    operands: { condition: lanesOf(typeWhere("i1", (type) => type === i1)), lhs: anyType, rhs: sameAs("lhs") },
    results: { result: sameAs("lhs") },
    format: ": type($condition), type($lhs)",
  }),
);

const twoOperands = words("atan2 pow copysign minnum maxnum minimum maximum smin smax umin umax");
const onIntegers = words("ctpop smin smax umin umax");
for (const [name, equivalent] of lanewiseIntrinsics) {
  if (equivalent.startsWith("llvm.")) continue;
  const count = name === "fma" ? 3 : twoOperands.has(name) ? 2 : 1;
  define(`intr.${name}`, callForm(sameOperands(count, onIntegers.has(name) ? fixedIntegers : floats)));
}

/** MLIR has only the generic syntax for these. */
for (const name of flaggedIntrinsics.keys()) {
  define(`intr.${name}`, { verify: callForm(sameOperands(1, fixedIntegers)).verify });
}

const vector = typeWhere("a 1-D vector", (type) => type.kind === "vector" && type.shape.length === 1);
const lane = elementOf("vector");

for (const name of reductionKinds.keys()) {
  const hasStart = name === "fadd" || name === "fmul";
  const operands: Typing["operands"] = hasStart ? { start: lane, vector } : { vector };
  const { syntax, verify } = callForm({ operands, results: { result: lane }, format: "" });
  define(`intr.vector.reduce.${name}`, { verify, syntax: /^fm(in|ax)/.test(name) ? syntax : undefined });
}

define(
  "extractelement",
  declare({
    operands: { vector, position: signlessInteger },
    results: { result: lane },
    format: "$vector[$position : type($position)] attr-dict : type($vector)",
  }),
);

define(
  "insertelement",
  declare({
    operands: { vector, value: lane, position: signlessInteger },
    results: { result: sameAs("vector") },
    format: "$value, $vector[$position : type($position)] attr-dict : type($vector)",
  }),
);

function shuffledType(known: KnownTypes): Type | undefined {
  const [type] = known.types("vector") ?? [];
  const mask = known.attribute("mask");
  if (type?.kind !== "vector" || mask?.kind !== "denseArray" || mask.elements.length === 0) return undefined;
  return vectorType([mask.elements.length], type.element, [...type.scalable]);
}

define(
  "shufflevector",
  declare({
    operands: { vector, other: sameAs("vector") },
    attributes: { mask: integersAttribute(i32) },
    results: { result: { derive: shuffledType } },
    format: "$vector, $other $mask attr-dict : type($vector)",
    verify(op, { vector: [{ type }] }) {
      const isLane = (position: bigint): boolean => position >= -1 && position < 2 * laneCount(type);
      check(op, op.integers("mask").every(isLane), "picks a lane that its operands do not have");
    },
  }),
);
