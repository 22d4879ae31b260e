/**
 * Moves a value that a loop keeps in memory to a register, behind a check that nothing else in the loop reaches it.
 *
 *   for i { *s += a[i] }   =>   if (s is outside a) { t = *s; for i { t += a[i] }; *s = t } else { as before }
 *
 * `licm` does the same where no check is needed. This pass acts only if the loop can then be vectorized.
 */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { isSameObject } from "../../analysis/objects.js";
import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion, setLoopVersion } from "../../dialects/loop-attributes.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import { analyzeLegality, type Legality } from "../../vplan/legality/index.js";
import { countAliasChecks, emitChecks } from "../../vplan/lower/checks.js";
import { expandAddress, expandTripCount } from "../../vplan/lower/expand.js";
import { definePass, type PassContext } from "../pass.js";
import { loopsWithin } from "./counted-loops.js";
import { requestOf } from "./vectorize-hints.js";
import { summarizePairs } from "./verdicts.js";

/** The accesses of one address, each made in every iteration, the first of them a load. */
type Cell = readonly LoopAccess[];

function findCells({ loop, accessOf, dependences }: Legality): Cell[] {
  const fixed = [...accessOf.values()].filter(
    (access) => constantStride(access) === 0 && access.op.parent === loop.body,
  );
  const isSameCell = (a: LoopAccess, b: LoopAccess): boolean =>
    a.type === b.type && isSameObject(a.base, b.base) && a.offset.key === b.offset.key;
  const cells = fixed.map((access) => fixed.filter((other) => isSameCell(access, other)));
  const isPrivate = (cell: Cell): boolean =>
    dependences.every(
      ({ first, second, forward, backward }) =>
        cell.includes(first) === cell.includes(second) || Math.min(forward, backward) === Infinity,
    );
  return cells.filter(
    (cell, position) =>
      cell[0] === fixed[position] && !cell[0].writes && cell.some(({ writes }) => writes) && isPrivate(cell),
  );
}

/** The loop must run at least once. Gives the new loop. */
function emitPromoted(builder: CoreBuilder, loop: Operation, cells: readonly Cell[]): Operation {
  const { lower, upper, step, inits, yields } = forParts(loop);
  const addresses = cells.map(([{ base, offset }]) => expandAddress(builder, base, offset));
  const alignments = cells.map(([{ op }]) => op.integer("alignment"));
  const starts = cells.map(([{ type }], position) => builder.load(type, addresses[position], alignments[position]));
  const promoted = builder.forLoop(lower, upper, step, [...inits, ...starts], (inner, args) => {
    const mapping = new Mapping().setAll(loop.body.args, args);
    const held = args.slice(loop.body.args.length);
    const names = [...loop.body.args, ...cells.map(([{ op }]) => op.result)].map((value) => value.name);
    for (const [position, argument] of args.entries()) argument.name = names[position];
    for (const op of loop.body.ops().slice(0, -1)) {
      const position = cells.findIndex((cell) => cell.some((access) => access.op === op));
      if (position < 0) inner.clone(op, mapping);
      else if (op.results.length > 0) mapping.set(op.result, held[position]);
      else held[position] = mapping.get(op.operands[0]);
    }
    return [...mapping.getAll(yields), ...held];
  });
  for (const [name, attribute] of loop.attributes) promoted.attributes.set(name, attribute);
  for (const [position, final] of promoted.results.slice(inits.length).entries())
    builder.store(final, addresses[position], alignments[position]);
  return promoted;
}

function storesToInvariantAddress(loop: Operation): boolean {
  return loop.body.ops().some((op) => op.name === "llvm.store" && !loop.defines(op.operands[1]));
}

function promoteIn(loop: Operation, { options, remarks }: PassContext): void {
  const { refusal, mayReorderFloats } = requestOf(loop, options);
  if (refusal) return;
  const legality = analyzeLegality(loop, { mayReorderFloats, aliasChecks: "overlap" });
  const cells = legality.blockers.length > 0 && !legality.needsScalarTail ? findCells(legality) : [];
  if (cells.length === 0) return;

  const cellOf = (access: LoopAccess): Cell | undefined => cells.find((cell) => cell.includes(access));
  const dependences = legality.dependences.filter(({ first, second }) => cellOf(first) !== cellOf(second));
  const checked = { ...legality, dependences };
  const outer = CoreBuilder.before(loop);
  const trips = expandTripCount(outer, loop);
  const runs = outer.cmpi("ne", trips, outer.constant(0, trips.type));
  const checks = emitChecks(outer, { legality: checked, vf: 1, hasNarrowStamps: false }, trips);
  const made: Operation[] = [];
  const keep = (version: Operation): Value[] => {
    made.push(version);
    return version.results.slice(0, loop.results.length);
  };
  const branch = outer.ifThen(
    checks ? outer.and(runs, checks) : runs,
    (inner) => keep(emitPromoted(inner, loop, cells)),
    (inner) => keep(inner.clone(loop)),
  );

  const [promoted, fallback] = made;
  const after = analyzeLegality(promoted, { mayReorderFloats, aliasChecks: options.aliasChecks });
  // An ordered sum gains little from it, and the check would keep the loop around it from being vectorized.
  const isOrderedInNest =
    after.carried.some(({ kind }) => kind === "ordered") && enclosing(loop, (op) => op.has("loop"));
  if (after.blockers.length > 0 || isOrderedInNest) {
    branch.erase();
    return;
  }
  setLoopVersion(fallback, "fallback");
  const verdict = remarks.verdictOf(loop);
  if (verdict) verdict.earlierChecks = { count: countAliasChecks(checked), pairs: summarizePairs(checked) };
  remarks.add(
    "applied",
    "promote",
    "what it keeps at one address moves to a register, behind a check that no array reaches it",
    { at: loop, loop },
  );
  loop.replaceWith(branch.results);
}

export const promoteAccumulators = definePass(
  "promote-accumulators",
  "Keeps a sum that lives in memory in a register, behind a runtime check.",
  (fn, context) => {
    for (const loop of loopsWithin(fn)) {
      const isInnermost = loop.name === "scf.for" && !loopVersion(loop) && loopsWithin(loop).length === 0;
      if (isInnermost && storesToInvariantAddress(loop)) promoteIn(loop, context);
    }
  },
);
