/**
 * Lets the lanes of an outer loop share inner loops that each would run a different number of times.
 *
 * The vectorizer plans on a stand-in: a copy in which such a loop has a bound that no lane reaches, and a flag that
 * says whether it is still at work.
 *
 *   while (x > 1) x = f(x)   =>   on = true; for k in 0 .. ∞ { if (on) { on = x > 1; last = x; if (on) x = f(x) } }
 *
 * That has the same meaning, and its branch becomes a mask like any other. The vector form of it ends as soon as no
 * lane is on. Only what is used after the loop keeps its value in an idle lane; the rest is poison there, which saves
 * selects. The scalar loops are made from the original.
 */

import { loopsWithin } from "../../analysis/loops.js";
import { evolutionOf } from "../../analysis/scalar-evolution.js";
import { WhileIteration } from "../../analysis/while-iteration.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder, overflowFlags } from "../../dialects/core-builder.js";
import { copyLoopAttributes, UNBOUNDED_TRIPS, UNTIL_IDLE } from "../../dialects/loop-attributes.js";
import { emitRuns, expandInteger, expandTripCount } from "../../edits/expand.js";
import { unitAttr } from "../../ir/attributes.js";
import { Mapping } from "../../ir/clone.js";
import { changesAnything } from "../../ir/effects.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { i1, i64, laneWidth } from "../../ir/types.js";

/** One iteration of a lane that is on. Gives whether it goes on, and then the next carried values. */
type Work = (builder: CoreBuilder, iteration: Value, carried: readonly Value[]) => Value[];

/** Gives poison of the value's type. */
type Unknown = (like: Value) => Value;

interface Shape {
  readonly bound: Value;
  readonly runs: Value;
  readonly inits: readonly Value[];
  /** For each result of the loop, the position of the carried value that ends up as it. */
  readonly results: readonly number[];
  readonly work: Work;
}

function isUneven(inner: Operation, outer: Operation): boolean {
  if (inner.name !== "scf.for" || inner.parent !== outer.body) return true;
  return inner.operands.slice(0, 3).some((bound) => outer.defines(bound));
}

/** A number of iterations that no run of `inner` exceeds, computed in front of `outer`. Runtime checks reckon with it. */
function mostTrips(inner: Operation, outer: Operation): Value {
  const { lower, upper, isUnsigned } = forParts(inner);
  const evolution = evolutionOf(outer);
  const [from, to] = [lower, upper].map((bound) => evolution.exact(bound, isUnsigned ? "unsigned" : "signed"));
  const isExact = from.assumptions.length + to.assumptions.length === 0;
  const span = isExact ? evolution.linear(to.value.minus(from.value)) : undefined;
  const growth = span?.step.constant;
  const builder = CoreBuilder.before(outer);
  if (!span || growth === undefined || growth !== BigInt.asIntN(32, growth))
    return builder.constant(UNBOUNDED_TRIPS, i64);
  const first = expandInteger(builder, span.start);
  if (growth <= 0n) return builder.freeze(first);
  return builder.freeze(builder.add(first, builder.mul(builder.sub(expandTripCount(builder, outer), 1), growth)));
}

function countedShape(inner: Operation, outer: Operation): Shape {
  const { lower, upper, step, inits, isUnsigned } = forParts(inner);
  const front = CoreBuilder.before(inner);
  const [first, stride] = [lower, step].map((value) => front.resize(value, i64, isUnsigned ? "unsigned" : "signed"));
  const work: Work = (builder, iteration, carried) => {
    const wide = builder.add(first, constantInteger(step) === 1n ? iteration : builder.mul(iteration, stride));
    const fits = overflowFlags(isUnsigned ? "nuw" : "nsw");
    const counter = laneWidth(lower.type) < 64 ? builder.value("arith.trunci", [wide], lower.type, fits) : wide;
    counter.name = inner.body.args[0].name;
    const next = builder.cloneBody(inner.body, new Mapping().setAll(inner.body.args, [counter, ...carried]));
    // One step past the last iteration may not fit the counter's type.
    return [builder.cmpi("ugt", builder.sub(upper, counter), step), ...next];
  };
  const results = inner.results.map(({ index }) => index);
  return { bound: mostTrips(inner, outer), runs: emitRuns(front, inner), inits, results, work };
}

/** The value as `block` sees it, from within `scf.if`s that have results. It is poison where they took another arm. */
function liftedTo(block: Block, value: Value, unknown: Unknown): Value {
  const branch = value.block.parentOp;
  if (value.block === block || !branch || !block.parentOp?.contains(branch)) return value;
  for (const { terminator } of branch.blocks)
    terminator.setOperands([...terminator.operands, terminator.parent === value.block ? value : unknown(value)]);
  return liftedTo(block, branch.addResult(value.type), unknown);
}

/**
 * A load at one address that each iteration makes before it goes on would need a mask in every trip. A lane that needs
 * it at all needs it in its first iteration, so a copy of that iteration makes it in front of the loop.
 */
function loadInFront(inner: Operation, unknown: Unknown): void {
  const iteration = new WhileIteration(inner);
  const isOnTheWay = ({ parent, parentOp }: Operation): boolean => {
    if (!parentOp || parentOp === inner) return true;
    const truth = parentOp.name === "scf.if" ? iteration.known.get(parentOp.operands[0]) : undefined;
    return truth !== undefined && parent === parentOp.blocks[truth ? 0 : 1] && isOnTheWay(parentOp);
  };
  const isSettled = (op: Operation): boolean => op.name === "llvm.load" && !inner.defines(op.operands[0]);
  const loads = inner.nested().filter((op) => isSettled(op) && isOnTheWay(op));
  const hasNoElse = (op: Operation): boolean => op.name === "scf.if" && op.blocks.length < 2;
  if (loads.length === 0 || changesAnything(inner) || inner.nested().some(hasNoElse)) return;

  const front = CoreBuilder.before(inner);
  const mapping = new Mapping().setAll(iteration.before.args, inner.operands);
  const [goesOn, ...forwarded] = front.cloneBody(iteration.before, mapping);
  mapping.setAll(iteration.after.args, forwarded);
  const advance = (inside: CoreBuilder): void => void inside.cloneBody(iteration.after, mapping);
  front.ifThen(goesOn, advance, () => []);
  for (const load of loads) load.replaceWith([liftedTo(inner.block, mapping.get(load.result), unknown)]);
}

/** It carries the loop's own values, and then those that its test would give as results. */
function uncountedShape(inner: Operation, outer: Operation, unknown: Unknown): Shape {
  loadInFront(inner, unknown);
  const { before, after, resolve } = new WhileIteration(inner);
  const onward = after.args.map(resolve).map((value) => liftedTo(before, value, unknown));
  const work: Work = (builder, _, carried) => {
    const mapping = new Mapping().setAll(before.args, carried.slice(0, before.args.length));
    const [goesOn, ...results] = builder.cloneBody(before, mapping);
    mapping.setAll(after.args, mapping.getAll(onward));
    const advance = (inside: CoreBuilder): Value[] => inside.cloneBody(after, mapping);
    const branch = builder.ifThen(goesOn, advance, () => before.args.map(unknown));
    branch.attributes.set(UNTIL_IDLE, unitAttr);
    return [goesOn, ...branch.results, ...results];
  };
  const front = CoreBuilder.before(outer);
  return {
    bound: front.constant(UNBOUNDED_TRIPS, i64),
    runs: front.constant(1, i1),
    inits: [...inner.operands, ...inner.results.map(unknown)],
    results: inner.results.map(({ index }) => before.args.length + index),
    work,
  };
}

function runUntilIdle(inner: Operation, outer: Operation): void {
  const front = CoreBuilder.before(outer);
  const unknown: Unknown = ({ type }) => front.poison(type);
  const shapeOf = inner.name === "scf.for" ? countedShape : uncountedShape;
  const { bound, runs, inits, results, work } = shapeOf(inner, outer, unknown);
  const [zero, one] = [front.constant(0, i64), front.constant(1, i64)];
  const kept = new Set(inner.results.filter(({ isUsed }) => isUsed).map(({ index }) => results[index]));
  const own = inner.name === "scf.for" ? inner.body.args.slice(1) : inner.body.args;

  const loop = CoreBuilder.before(inner).forLoop(zero, bound, one, [runs, ...inits], (builder, args) => {
    const [iteration, isOn, ...carried] = args;
    for (const [position, { name }] of own.entries()) carried[position].name = name;
    const idle = (): Value[] => [
      front.constant(0, i1),
      ...carried.map((value, position) => (kept.has(position) ? value : unknown(value))),
    ];
    const branch = builder.ifThen(isOn, (inside) => work(inside, iteration, carried), idle);
    branch.attributes.set(UNTIL_IDLE, unitAttr);
    return branch.results;
  });
  copyLoopAttributes(inner, loop);
  loop.attributes.set(UNTIL_IDLE, unitAttr);
  inner.replaceWith(results.map((position) => loop.results[position + 1]));
}

/** A stand-in in front of `outer`, which must be erased. Undefined where all lanes run its inner loops alike. */
export function withEvenInnerLoops(outer: Operation): Operation | undefined {
  const unevenIn = (loop: Operation): Operation[] => loopsWithin(loop).filter((inner) => isUneven(inner, loop));
  const isTooWide = (inner: Operation): boolean => inner.name === "scf.for" && laneWidth(inner.operands[0].type) > 64;
  if (unevenIn(outer).length === 0 || unevenIn(outer).some(isTooWide)) return undefined;
  const standIn = CoreBuilder.before(outer).clone(outer);
  for (const inner of unevenIn(standIn)) runUntilIdle(inner, standIn);
  return standIn;
}
