import type { ByOp } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import type { Node } from "./code.js";
import type { Unit } from "./unit.js";

/** One op on a scalar or on one part. Undefined means that the unit has no way to do it. */
export type Rule = (unit: Unit, args: readonly Node[], op: Operation) => Node | undefined;

/** For ops that are one instruction each. */
export function instructions(names: ByOp<string>): ByOp<Rule> {
  const rules = Object.entries(names).map(([op, name]): [string, Rule] => [op, (unit, args) => unit.op(name, ...args)]);
  return Object.fromEntries(rules);
}
