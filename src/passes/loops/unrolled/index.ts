/**
 * Takes up loops that were unrolled by hand, as checksums and codecs are.
 *
 *   for (i = 0; i < n; i += 2) { s += p[i]; s += p[i + 1]; }      rerolled: one step, twice as often, for the vectorizer
 *   for (i = 0; i < n; i += 4) { s0 += p[i]; ... s3 += p[i + 3]; }  packed: one vector holds s0 to s3, each in its order
 */

import { isInnermostFor } from "../../../analysis/loops.js";
import { dropPoisonFlags, forParts, mayFuse } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { loopVersion, setLoopVersion, setSourceLoopId, sourceLoopId } from "../../../dialects/loop-attributes.js";
import { expandAddress, expandTripCount } from "../../../edits/expand.js";
import { sameAttribute } from "../../../ir/attributes.js";
import { Mapping } from "../../../ir/clone.js";
import { required } from "../../../ir/diagnostics.js";
import { reachable } from "../../../ir/lists.js";
import { type Operation, typesOf, type Value } from "../../../ir/operation.js";
import { i1, laneWidth, type Type, vectorType } from "../../../ir/types.js";
import { hasTransformHints } from "../../hints/fates.js";
import { defineLoopPass, type PassContext } from "../../pass.js";
import { attempt, succeeded } from "../../vectorize/attempts.js";
import { bestCost } from "../../vectorize/estimates.js";
import { recordVerdict } from "../../vectorize/verdicts.js";
import { constantStep } from "../carried-values.js";
import { dataOperands, findRepeats, type Repeats } from "./repeats.js";

/** A loop of the first copy, with `lanes` of it side by side if that is over 1. It runs `trips` times. */
function emitSteps(builder: CoreBuilder, loop: Operation, repeats: Repeats, trips: Value, lanes: number): Operation {
  const { count, rows, carried, accesses } = repeats;
  const { inits, yields } = forParts(loop);
  const together = (values: readonly Value[]): Value => {
    if (lanes === 1) return values[0];
    return values.every((value) => value === values[0])
      ? builder.broadcast(values[0], lanes)
      : builder.fromElements(values);
  };
  const widened = (type: Type): Type => (lanes === 1 ? type : vectorType([lanes], type));
  const starts = carried.map((row) => together(row.slice(0, lanes).map((argument) => inits[argument.index - 1])));
  const invariants = rows.map((row) =>
    dataOperands(row[0]).map((value, at) =>
      loop.defines(value) ? undefined : together(row.map((op) => op.operands[at])),
    ),
  );
  const firsts = rows
    .map(([op]) => accesses.get(op))
    .map((access) => access && expandAddress(builder, access.base, access.start));

  const steps = builder.forLoop(0, trips, 1, starts, (body, [counter, ...states]) => {
    const mapping = new Mapping().setAll(
      carried.map(([argument]) => argument),
      states,
    );
    for (const [position, state] of states.entries()) state.name = carried[position][0].name;
    for (const [position, row] of rows.entries()) {
      const [op] = row;
      body.source = op;
      const operands = dataOperands(op).map((value, at) => invariants[position][at] ?? mapping.get(value));
      const [access, first] = [accesses.get(op), firsts[position]];
      if (!access || !first) {
        const result = body.value(op.name, operands, widened(op.result.type), op.attributes);
        if (result.op) dropPoisonFlags(result.op);
        mapping.set(op.result, result);
        continue;
      }
      const address = body.offsetBytes(first, body.mul(counter, (Number(access.stride) * lanes) / count));
      const alignment = Math.min(...row.map((each) => each.integer("alignment") ?? access.size));
      const made = access.writes
        ? body.store(operands[0], address, alignment)
        : body.load(widened(access.type), address, alignment).op;
      const tag = op.attributes.get("lanebook.tbaa");
      if (tag && row.every((each) => sameAttribute(tag, each.attributes.get("lanebook.tbaa"))))
        made?.attributes.set("lanebook.tbaa", tag);
      if (made && !access.writes) mapping.set(op.result, made.result);
    }
    return carried.map((row) => mapping.get(lanes === 1 ? row[1] : yields[row[0].index - 1]));
  });
  const id = sourceLoopId(loop);
  if (id !== undefined) setSourceLoopId(steps, id);
  return steps;
}

/** `finals` are for the carried values that are no inductions. */
function replace(loop: Operation, trips: Value, finals: ReadonlyMap<Value, Value>): void {
  const builder = CoreBuilder.before(loop);
  const { inits, iterArgs } = forParts(loop);
  const advanced = (argument: Value, start: Value): Value => {
    const distance = builder.mul(trips, required(constantStep(argument, loop), "step"));
    return start.type.kind === "pointer"
      ? builder.offsetBytes(start, distance)
      : builder.add(start, builder.resize(distance, start.type, "signed"));
  };
  loop.replaceWith(iterArgs.map((argument, position) => finals.get(argument) ?? advanced(argument, inits[position])));
}

function reroll(loop: Operation, repeats: Repeats, { options, remarks }: PassContext): boolean {
  const builder = CoreBuilder.before(loop);
  const trips = expandTripCount(builder, loop);
  const rolled = emitSteps(builder, loop, repeats, builder.mul(trips, repeats.count), 1);
  if (!succeeded(attempt(rolled, options)) || repeats.count * bestCost(rolled, options) >= bestCost(loop, options)) {
    rolled.erase();
    return false;
  }
  remarks.applied(
    loop,
    "reroll",
    `its body is ${repeats.count} copies of one step, and each step now counts as an iteration`,
  );
  replace(loop, trips, new Map(repeats.carried.map(([argument], position) => [argument, rolled.results[position]])));
  return true;
}

/** Each packed op does the work of all its copies in the time of one. An integer product takes longer in a vector. */
function paysToPack({ count, rows, carried, accesses }: Repeats): boolean {
  const types = rows.flatMap(([op]) => typesOf([...dataOperands(op), ...op.results]));
  const isPlain = (type: Type): boolean =>
    type === i1 || (type.kind !== "pointer" && [8, 16, 32, 64].includes(laneWidth(type)));
  const onChain = reachable(
    carried.map(([argument]) => argument),
    (value) => value.users().flatMap((user) => user.results),
  );
  const isSlow = (op: Operation): boolean =>
    op.definition?.isInexact === true ||
    (op.name === "arith.muli" && (onChain.has(op.result) || laneWidth(op.result.type) > 32));
  return (
    Number.isInteger(Math.log2(count)) &&
    carried.length > 0 &&
    types.every(isPlain) &&
    carried.every(([{ type }]) => count * laneWidth(type) >= 128) &&
    [...accesses.values()].every(({ stride, size }) => stride === BigInt(count * size)) &&
    !rows.some(([op]) => isSlow(op))
  );
}

function pack(loop: Operation, repeats: Repeats, { options, remarks }: PassContext): boolean {
  const { count, carried } = repeats;
  if (!paysToPack(repeats) || (options.vf ?? count) !== count) return false;
  // Sums that must keep their order would be taken out of the vectors lane by lane.
  const across = attempt(loop, options);
  if (succeeded(across) && !across.legality?.carried.some(({ kind }) => kind === "ordered")) return false;
  const builder = CoreBuilder.before(loop);
  const trips = expandTripCount(builder, loop);
  const packed = emitSteps(builder, loop, repeats, trips, count);
  setLoopVersion(packed, "vector");
  const unexamined = ["Its iterations keep their order, so only the accesses within one were compared."];
  recordVerdict(remarks, loop, {
    vectorized: true,
    vf: count,
    uf: 1,
    unexamined,
    fusesFloats: loop.nested().some(mayFuse),
  });
  remarks.applied(loop, "pack", `the ${count} copies of one step in its body are the lanes of a vector`);
  const lanesOf = (row: readonly Value[], position: number) =>
    row.map((argument, lane) => [argument, builder.extractLane(packed.results[position], lane)] as const);
  replace(loop, trips, new Map(carried.flatMap(lanesOf)));
  return true;
}

export const rerollLoops = defineLoopPass(
  "reroll",
  "Rerolls or packs a body that repeats one step.",
  (loop, context) => {
    if (!isInnermostFor(loop) || loopVersion(loop) || hasTransformHints(loop) || context.options.vf === 1) return false;
    const chained = findRepeats(loop, "chained");
    if (chained && reroll(loop, chained, context)) return true;
    const independent = findRepeats(loop, "independent");
    return independent !== undefined && pack(loop, independent, context);
  },
);
