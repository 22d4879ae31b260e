/**
 * Turns function values into numbers, and each `func.call_indirect` into a switch over direct calls.
 *
 * Only a `func.constant` of this module can make a function value, so the cases are known. Any other number traps.
 */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { integersAttr, symbolAttr } from "../../ir/attributes.js";
import type { OpName } from "../../ir/names.js";
import { Block, type Operation, Region, typesOf, type Value } from "../../ir/operation.js";
import { i32, index, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { dropIdentity, retype, unrealizedCast } from "./retype.js";
import { censusOf, rewriteOps } from "./rewrite.js";
import { trap } from "./runtime.js";

const targetOf = (constant: Operation): string => constant.required("value", "symbol").name;

function yielding(source: Operation, build: (builder: CoreBuilder) => readonly Value[]): Region {
  const builder = new CoreBuilder(source, new Block());
  builder.create("scf.yield", { operands: build(builder) });
  return new Region([builder.block]);
}

function dispatch(op: Operation, builder: CoreBuilder, targets: ReadonlyMap<string, Type>): readonly Value[] {
  const [callee, ...operands] = op.operands;
  const resultTypes = typesOf(op.results);
  const cases = [...targets].flatMap(([name, type], number) => (type === callee.type ? [{ name, number }] : []));
  const unknown = yielding(op, (inner) => {
    trap(inner, "call of an unknown function");
    return resultTypes.map((type) => inner.poison(type));
  });
  const calls = cases.map(({ name }) => {
    const state = { operands, resultTypes, attributes: { callee: symbolAttr(name) } };
    return yielding(op, (inner) => inner.create("func.call", state).results);
  });
  return builder.create("scf.index_switch", {
    operands: [builder.resize(unrealizedCast(builder, callee, i32), index, "signed")],
    resultTypes,
    attributes: { cases: integersAttr(cases.map(({ number }) => number)) },
    regions: [unknown, ...calls],
  }).results;
}

const INDIRECT: OpName[] = ["func.constant", "func.call_indirect"];

export const lowerIndirectCalls = defineModulePass(
  "lower-indirect-calls",
  "Turns function values into numbers, and indirect calls into switches over direct ones.",
  (module) => {
    if (!censusOf(module).names.some((name) => INDIRECT.includes(name))) return;
    const uses = module.nested().filter((op) => op.is(...INDIRECT));
    const constants = uses.filter((op) => op.name === "func.constant");
    const targets = new Map(constants.map((op) => [targetOf(op), op.result.type]));
    const numbers = new Map([...targets.keys()].map((name, number) => [name, number]));
    rewriteOps(module, { "func.call_indirect": (op, builder) => dispatch(op, builder, targets) });
    rewriteOps(module, {
      "func.constant": (op, builder) =>
        unrealizedCast(builder, builder.constant(numbers.get(targetOf(op)) ?? 0, i32), op.result.type),
    });

    const isNumbering = ({ name, operandsAndResults }: Operation): boolean =>
      name === "builtin.unrealized_conversion_cast" &&
      operandsAndResults.every(({ type }) => type === i32 || type.kind === "function");
    retype(module, {
      convert: (type) => (type.kind === "function" ? i32 : type),
      adapts: (op) => op.is("arith.select", "ub.poison") || isNumbering(op),
      cast: unrealizedCast,
    });
    rewriteOps(module, { "builtin.unrealized_conversion_cast": dropIdentity });
  },
);
