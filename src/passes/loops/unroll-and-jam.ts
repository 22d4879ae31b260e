/**
 * Unrolls an outer loop and fuses the copies of its inner loops.
 *
 *   for i { for j { f(i, j) } }   =>   for i step 2 { for j { f(i, j); f(i + 1, j) } }
 *
 * The outer iterations then run side by side, so none may depend on what an earlier one does later: in a later iteration
 * of an inner loop, or in a later stretch of the body. Only within a stretch of plain ops do the copies follow each other.
 */

import { staticOrderings, topLevelOp } from "../../analysis/body-order.js";
import type { Dependence } from "../../analysis/dependences.js";
import { type Direction, runsBackWithin } from "../../analysis/directions.js";
import { inductionOf } from "../../analysis/inductions.js";
import { holdsLoop, innermostFirst, isInnermostFor, loopsWithin, parentLoop } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import {
  findHint,
  loopHints,
  multiplyIterationsPerTrip,
  setLoopHints,
  setParallelGroups,
} from "../../dialects/loop-attributes.js";
import { copyingFault, counterAt, takeSeveralAtOnce, type Unrolled } from "../../edits/iterations.js";
import { rebuild } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { asksForJam, booleanHint, numberHint, passOnHints, recordFate, refuseHints } from "../hints/fates.js";
import { definePass, type PassContext } from "../pass.js";
import type { Remarks } from "../remarks.js";

const [ENABLE, COUNT, DISABLE] = ["unroll_and_jam.enable", "unroll_and_jam.count", "unroll_and_jam.disable"] as const;
const DEFAULT_COUNT = 4;

const isJamHint = (name: string): boolean => name.startsWith("unroll_and_jam.");

/** The block's ops, cut so that an op that holds a loop stands alone. */
function stretchesOf(block: Block): Operation[][] {
  const stretches: Operation[][] = [[]];
  for (const op of block.ops().slice(0, -1)) {
    if (holdsLoop(op)) stretches.push([op], []);
    else stretches[stretches.length - 1].push(op);
  }
  return stretches;
}

function unfusable(outer: Operation): Operation | undefined {
  const controls = (op: Operation): readonly Value[] | undefined =>
    op.is("scf.for", "scf.if") ? op.operands.slice(0, 3) : undefined;
  return outer.nested().find((op) => holdsLoop(op) && !controls(op)?.every((value) => !outer.defines(value)));
}

/** The next copy needs a carried value no earlier than the stretch in which this copy computes it. */
function carriesThroughInnerLoop(outer: Operation, stretchOf: (op: Operation) => number): boolean {
  const { iterArgs, yields } = forParts(outer);
  return iterArgs.some((argument, position) => {
    const { op } = yields[position];
    if (inductionOf(outer, argument) || !outer.defines(yields[position])) return false;
    if (!op) return true;
    return argument
      .users()
      .some((user) => stretchOf(user) < stretchOf(op) || (stretchOf(user) === stretchOf(op) && holdsLoop(op)));
  });
}

/** Within one iteration of an innermost loop, the copies follow each other. Elsewhere, program order comes first. */
function isTurnedRound(directions: readonly Direction[], { first, second }: Dependence): boolean {
  const [outer, ...inner] = directions;
  const shared = parentLoop(first.op);
  const areCopiedTogether =
    inner.length > 0 && shared === parentLoop(second.op) && shared !== undefined && isInnermostFor(shared);
  return runsBackWithin(directions) || (outer === ">" && !inner.includes(">") && !areCopiedTogether);
}

export function jamFault(outer: Operation, count: number): string | undefined {
  const fault = copyingFault(outer, count);
  if (fault || loopsWithin(outer).length === 0) return fault ?? "it has no inner loop";
  const varying = unfusable(outer);
  if (varying) return `the ${varying.name} on line ${varying.location.line} is not the same for all outer iterations`;

  const stretches = stretchesOf(outer.body);
  const positions = new Map(stretches.flatMap((ops, position) => ops.map((op) => [op, position] as const)));
  const stretchOf = (op: Operation): number => positions.get(topLevelOp(op, outer)) ?? stretches.length;
  if (carriesThroughInnerLoop(outer, stretchOf))
    return "a value is carried through the inner loop to the next outer iteration";
  const orderings = staticOrderings(outer, isTurnedRound);
  const broken = orderings?.find(
    ({ first, second, backward }) => backward < count && (stretchOf(first) !== stretchOf(second) || holdsLoop(first)),
  );
  return orderings ? broken && `${broken.why}, across outer iterations` : "it has too many accesses to compare";
}

/** Emits the block for all copies. `beforeCopy` runs in front of each copy of each stretch. */
function jamBlock(
  builder: CoreBuilder,
  block: Block,
  copies: readonly Mapping[],
  beforeCopy?: (copy: number) => void,
): Value[] {
  for (const ops of stretchesOf(block)) {
    const isFused = ops.length === 1 && holdsLoop(ops[0]);
    for (const [copy, mapping] of copies.entries()) {
      beforeCopy?.(copy);
      if (!isFused) for (const op of ops) builder.clone(op, mapping);
    }
    if (isFused) fuse(builder, ops[0], copies);
  }
  return copies.flatMap((mapping) => mapping.getAll(block.terminator.operands));
}

function fuse(builder: CoreBuilder, op: Operation, copies: readonly Mapping[]): void {
  if (op.name === "scf.if") {
    const [then, otherwise] = op.regions.map(
      ({ entry }) => entry && ((inner: CoreBuilder) => jamBlock(inner, entry, copies)),
    );
    const { results } = builder.ifThen(op.operands[0], then, otherwise);
    for (const [copy, mapping] of copies.entries()) mapping.setAll(op.results, results.slice(copy * op.results.length));
    return;
  }
  const fused = rebuild(builder, op, { copies }, (inner) => jamBlock(inner, op.body, copies));
  multiplyIterationsPerTrip(fused, copies.length);
  // Its promise was about one outer iteration.
  setParallelGroups(fused, []);
}

export function jam(outer: Operation, count: number): Unrolled {
  const { iterArgs, yields, inductionVariable } = forParts(outer);
  const updates = iterArgs.flatMap((argument) => inductionOf(outer, argument)?.updates ?? []);
  for (const update of updates.toReversed())
    outer.body.insert(update, outer.body.first === update ? update.next : outer.body.first);

  return takeSeveralAtOnce(outer, count, (builder, first, carried) => {
    const copies = Array.from({ length: count }, (_, copy) =>
      new Mapping().set(inductionVariable, counterAt(builder, outer, first, copy)),
    );
    const passCarried = (copy: number): unknown =>
      copies[copy].setAll(iterArgs, copy === 0 ? carried : copies[copy - 1].getAll(yields));
    jamBlock(builder, outer.body, copies, passCarried);
    return copies[count - 1].getAll(yields);
  });
}

function passOnJamHints(loop: Operation, role: "" | "remainder_", remarks: Remarks): void {
  const forInner = (["all", `${role}inner`] as const).flatMap(
    (name) => findHint(loop, `unroll_and_jam.followup_${name}`)?.followup ?? [],
  );
  for (const inner of loopsWithin(loop)) {
    const isReplaced = (name: string): boolean =>
      forInner.some((hint) => hint.name.split(".")[0] === name.split(".")[0]);
    for (const { name } of loopHints(inner).filter((hint) => isReplaced(hint.name) && !hint.followup)) {
      recordFate(remarks, inner, name, "superseded", "the outer loop's followup for its inner loop");
    }
    setLoopHints(inner, [...loopHints(inner).filter(({ name }) => !isReplaced(name)), ...forInner]);
  }
  const followups = ["unroll_and_jam.followup_all", `unroll_and_jam.followup_${role}outer`] as const;
  passOnHints(loop, isJamHint, followups, [{ name: DISABLE }]);
}

function jamAsHinted(outer: Operation, { remarks }: PassContext): boolean {
  if (booleanHint(outer, DISABLE))
    for (const name of [ENABLE, COUNT]) recordFate(remarks, outer, name, "superseded", DISABLE);
  if (numberHint(outer, COUNT) === 1) recordFate(remarks, outer, COUNT, "applied");
  if (!asksForJam(outer)) return false;
  const count = Math.max(1, numberHint(outer, COUNT) ?? DEFAULT_COUNT);
  const fault = jamFault(outer, count);
  if (fault) {
    refuseHints(remarks, outer, [ENABLE, COUNT], "loop not unroll-and-jammed", fault);
    passOnJamHints(outer, "", remarks);
    return false;
  }
  for (const name of [ENABLE, COUNT]) recordFate(remarks, outer, name, "applied");
  const { main, remainder } = jam(outer, count);
  passOnJamHints(main, "", remarks);
  passOnJamHints(remainder, "remainder_", remarks);
  return true;
}

export const unrollAndJam = definePass(
  "unroll-and-jam",
  "Unrolls an outer loop and fuses its inner loops, as a hint asks.",
  (fn, context) => {
    if (!loopsWithin(fn).some((loop) => loopHints(loop).some(({ name }) => isJamHint(name)))) return;
    // The vectorizer leaves the bounds of its loops inside the outer loop.
    context.cleanUp(fn);
    const jammed = innermostFirst(fn).filter((loop) => jamAsHinted(loop, context));
    if (jammed.length > 0) context.cleanUp(fn);
  },
);
