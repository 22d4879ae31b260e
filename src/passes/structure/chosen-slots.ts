/**
 * Frees stack slots whose addresses are only chosen among and then read, as `std::max` does with its references.
 *
 *   p = c ? &a : q; ...; x = load p   =>   isA = c; p = q; ...; x = isA ? load &a : load p
 *
 * Beside each choice of pointers, a boolean for each slot says whether that slot was chosen. A slot can always be read,
 * so only the load through another pointer needs a branch.
 */

import { memoryAccess } from "../../analysis/alias.js";
import { knownSize } from "../../analysis/dereferenceable.js";
import { addressUse } from "../../analysis/objects.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { KEPT_TERMINATOR } from "../../dialects/llvm/kept.js";
import { required } from "../../ir/diagnostics.js";
import { effectsOf } from "../../ir/effects.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Use, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";

const MOST_CHOICES = 16;

/** The select or block argument that the use feeds. */
function choiceFedBy(use: Use): Value | undefined {
  const { op, index } = use;
  if (op.name === "arith.select") return index > 0 && op.operands[0].type === i1 ? op.result : undefined;
  const edge = op.name.startsWith("cf.") ? op.successors.find(({ uses }) => uses.includes(use)) : undefined;
  return edge?.block.args[edge.uses.indexOf(use)];
}

const choicesFedBy = ({ uses }: Value): Value[] => [...uses].flatMap((use) => choiceFedBy(use) ?? []);

function armsOf(choice: Value): Use[] {
  return choice.op ? choice.op.uses.slice(1) : Array.from(choice.block.incoming, ({ uses }) => uses[choice.index]);
}

/** For each choice, a boolean that is true where the slot is chosen. The slot itself is taken out of the choices. */
function flagsFor(slot: Value, choices: readonly Value[], atEntry: CoreBuilder): Map<Value, Value> {
  const [no, yes] = [0, 1].map((truth) => atEntry.constant(truth, i1));
  const flagOf = (choice: Value): Value =>
    choice.op ? CoreBuilder.before(choice.op).select(choice.op.operands[0], no, no) : choice.block.addArgument(i1);
  const flags = new Map(choices.map((choice) => [choice, flagOf(choice)]));
  const forArm = (arm: Value): Value => (arm === slot ? yes : (flags.get(arm) ?? no));
  for (const [choice, flag] of flags) {
    if (choice.op) flag.op?.setOperands([choice.op.operands[0], ...choice.op.operands.slice(1).map(forArm)]);
    else for (const edge of choice.block.incoming) edge.setArgs([...edge.args, forArm(edge.args[choice.index])]);
  }
  const nowhere = atEntry.poison(slot.type);
  for (const use of choices.flatMap(armsOf)) if (use.value === slot) use.set(nowhere);
  return flags;
}

function readSlotInstead(load: Operation, slot: Value, isChosen: Value): void {
  // A slot can become values only if all its loads stand in the function's own blocks.
  const outermost = required(load.within(slot.block.parent), "op in the slot's region");
  const { type } = load.result;
  const held = CoreBuilder.before(outermost).load(type, slot, 1);
  const branch = CoreBuilder.before(load).ifThen(
    isChosen,
    () => [held],
    (otherwise) => otherwise.clone(load).results,
  );
  load.replaceWith(branch.results);
}

/** Whether it has changed anything. */
export function freeChosenSlot(alloca: Operation): boolean {
  const slot = alloca.result;
  const choices = [...reachable(choicesFedBy(slot), choicesFedBy)];
  if (
    choices.length === 0 ||
    choices.length > MOST_CHOICES ||
    !alloca.parentOp ||
    alloca.block !== alloca.parentOp.body
  )
    return false;
  const fits = (op: Operation): boolean =>
    op.name === "llvm.load" &&
    (memoryAccess(op)?.size ?? Infinity) <= (knownSize(slot) ?? 0n) &&
    isAmongReads(op, alloca);
  const loads = choices.flatMap(({ uses }) => [...uses].filter((use) => !choiceFedBy(use)).map(({ op }) => op));
  const isOnlyAccessed = [...slot.uses].every((use) => choiceFedBy(use) || addressUse(use));
  const arePlain = choices.every((choice) => armsOf(choice).every(({ op }) => op.name !== KEPT_TERMINATOR));
  if (!isOnlyAccessed || !arePlain || !loads.every(fits)) return false;
  const flags = flagsFor(slot, choices, CoreBuilder.atStart(alloca.block, alloca));
  for (const load of loads) readSlotInstead(load, slot, required(flags.get(load.operands[0]), "flag"));
  return true;
}

/** The slot is read in front of the op that holds the load, so nothing in that op may write. */
function isAmongReads(load: Operation, alloca: Operation): boolean {
  const outermost = load.within(alloca.block.parent);
  return outermost !== undefined && !effectsOf(outermost).some(({ kind }) => kind !== "read");
}
