/** What the rule tables of `canonicalize` share. */

import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";

/**
 * Gives the values that replace the op's results, `CHANGED` after changing the op in place, or undefined.
 * New ops go in front of the op, and a rule that does not apply makes none.
 */
export type Rule = (op: Operation, builder: CoreBuilder) => Value | readonly Value[] | typeof CHANGED | undefined;
export type RuleTable = readonly (readonly [opNames: readonly OpName[], rule: Rule])[];

export const CHANGED = Symbol("changed");
