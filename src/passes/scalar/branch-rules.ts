/** `scf.if`, `scf.index_switch` and `scf.execute_region`. */

import { isPoison, negated } from "../../analysis/patterns.js";
import { constantInteger } from "../../dialects/accessors.js";
import { IVDEP } from "../../dialects/loop-attributes.js";
import { dissolveRegion, inlineBlock } from "../../edits/blocks.js";
import type { Block, Value } from "../../ir/operation.js";
import { laneType } from "../../ir/types.js";
import { CHANGED, type Rule, type RuleTable } from "./rules.js";
import { isSpeculatable } from "./safety.js";

const MOST_SPECULATED_OPS = 8;
const MOST_SPECULATED_ARMS = 8;

const constantCondition: Rule = (op, builder) => {
  const value = constantInteger(op.operands[0]);
  if (value === undefined) return undefined;
  const arm = op.name === "scf.if" ? Number(value === 0n) : op.integers("cases").indexOf(value) + 1;
  const [block] = op.regions[arm].blocks;
  return block ? inlineBlock(builder, block) : [];
};

const inlineRegion: Rule = (op, builder) =>
  op.attributes.has(IVDEP) || op.attributes.has("no_inline") ? undefined : dissolveRegion(op, builder);

const positiveCondition: Rule = (op) => {
  const opposite = negated(op.operands[0]);
  const otherwise = op.regions[1].blocks[0];
  if (otherwise && op.results.length === 0 && otherwise.first === otherwise.last) {
    op.regions[1].eraseBlocks(new Set([otherwise]));
    return CHANGED;
  }
  if (!opposite || !otherwise) return undefined;
  op.setOperand(0, opposite);
  op.regions = op.regions.toReversed();
  return CHANGED;
};

const isSelectable = ({ type }: Value): boolean =>
  type.kind !== "tensor" && ["integer", "index", "float", "pointer"].includes(laneType(type).kind);

/** A result that no arm computes needs no branch. The result that is left unused goes with the dead code. */
const bypassResults: Rule = (op, builder) => {
  const arms = op.blocks;
  let changed = false;
  for (const result of op.results.filter((value) => value.isUsed)) {
    const yielded = arms.map((arm) => arm.terminator.operands[result.index]);
    if (yielded.some((value, arm) => value.block === arms[arm])) continue;
    const choices = new Set(yielded.filter((value) => !isPoison(value)));
    if (choices.size > 1 && (op.name !== "scf.if" || !isSelectable(result))) continue;
    const [only = yielded[0]] = choices;
    const value = choices.size > 1 ? builder.select(op.operands[0], yielded[0], yielded[1]) : only;
    if (!value.op?.has("constant")) value.name ??= result.name;
    result.replaceUses(value);
    changed = true;
  }
  return changed ? CHANGED : undefined;
};

function isCheap(arm: Block): boolean {
  let count = 0;
  for (let op = arm.first; op && op !== arm.last; op = op.next) {
    if (++count > MOST_SPECULATED_OPS || !isSpeculatable(op) || op.definition?.isInexact) return false;
  }
  return true;
}

/** An arm may make poison, but the select that takes its place does not pass on the value it does not choose. */
const speculateArms: Rule = (op, builder) => {
  const arms = op.blocks;
  if (arms.length > MOST_SPECULATED_ARMS || !arms.every(isCheap) || !op.results.every(isSelectable)) return undefined;
  const [tested] = op.operands;
  const yields = arms.map((arm) => inlineBlock(builder, arm));
  if (op.name === "scf.if")
    return op.results.map(({ index }) => builder.select(tested, yields[0][index], yields[1][index]));
  const matches = op.integers("cases").map((value) => builder.cmpi("eq", tested, value));
  const choose = ({ index }: Value): Value =>
    matches.reduce((other, match, arm) => builder.select(match, yields[arm + 1][index], other), yields[0][index]);
  return op.results.map(choose);
};

export const branchRules: RuleTable = [
  [["scf.if", "scf.index_switch"], constantCondition],
  [["scf.execute_region"], inlineRegion],
  [["scf.if", "scf.index_switch"], speculateArms],
  [["scf.if"], positiveCondition],
  [["scf.if", "scf.index_switch"], bypassResults],
];
