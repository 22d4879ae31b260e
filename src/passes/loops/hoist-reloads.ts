/**
 * Reads once the bounds and bases that a loop reads through an object, behind a check that no store reaches them.
 *
 *   for (k = 0; k < a->len; k++) a->el[k] += by;
 *
 *   =>   n = a->len; el = n > 0 ? a->el : poison;
 *        if (el[0..n] lies apart from *a) { for (k = 0; k < n; k++) el[k] += by; } else { as before }
 *
 * A load moves only if the first iteration is sure to make it, at that address. The copy of the loop keeps the loads,
 * unused, until the dependence analysis has said which checks they need. The pass acts only if the copy then gains.
 */

import type { LoopAccess } from "../../analysis/accesses.js";
import { mayClobber, memoryAccess, mustAlias } from "../../analysis/alias.js";
import type { Dependence } from "../../analysis/dependences.js";
import { loopsWithin } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion, setLoopVersion } from "../../dialects/loop-attributes.js";
import { emitRuns, expandTripCount } from "../../edits/expand.js";
import { recompute } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { effectsOf, mayInterrupt } from "../../ir/effects.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { analyzeLegality } from "../../vectorizer/legality/index.js";
import { emitChecks } from "../../vectorizer/lower/checks.js";
import { defineLoopPass, type PassContext } from "../pass.js";
import { foldWithin } from "../scalar/canonicalize.js";
import { isSpeculatable } from "../scalar/safety.js";
import { raiseLoop } from "../structure/raise-loops.js";
import { attempt, succeeded } from "../vectorize/attempts.js";
import { trySerialForms } from "../vectorize/other-forms.js";
import { steeringValues } from "../vectorize/reloads.js";
import { guardOf } from "../vectorize/verdicts.js";

const MOST_OPS = 600;

/** The ops that each full iteration runs, in order, and the first that an iteration which leaves does not. */
function certainOps(loop: Operation): { head: Operation[]; rest: Operation[] } {
  if (loop.name === "scf.for") return { head: [], rest: loop.body.ops() };
  const ops = loop.body.ops();
  const guard = ops.find((op) => op.name === "scf.if" && op.operands[0] === loop.body.terminator.operands[0]);
  return guard ? { head: ops.slice(0, ops.indexOf(guard)), rest: guard.body.ops() } : { head: ops, rest: [] };
}

/** Whether the first iteration gets past the loop's test. Undefined if that depends on more than the hoisted values. */
function emitEnters(builder: CoreBuilder, loop: Operation, hoisted: Mapping): Value | undefined {
  if (loop.name === "scf.for") return emitRuns(builder, loop);
  const mapping = new Mapping()
    .setAll([...hoisted.values.keys()], [...hoisted.values.values()])
    .setAll(loop.body.args, loop.operands);
  const [test] = loop.body.terminator.operands;
  const isOpen = (value: Value): boolean => loop.defines(value) && !mapping.values.has(value);
  const needed = reachable([test], (value) => (isOpen(value) ? (value.op?.operands ?? []) : []));
  const isComputable = [...needed].filter(isOpen).every(({ op }) => op && isSpeculatable(op));
  return isComputable ? recompute(builder, test, loop, mapping) : undefined;
}

/** Emits the loads in front of the loop, and gives what stands for each. */
function hoistLoads(builder: CoreBuilder, loop: Operation, steering: ReadonlySet<Value>): Mapping {
  const hoisted = new Mapping();
  const stores = loop.nested().filter((op) => memoryAccess(op)?.writes);
  // What is read after a store may be out of date, so no other load may go by it.
  const stale = new Set<Value>();
  let hasStored = false;
  const hoist = (op: Operation, enters?: Value): void => {
    hasStored ||= stores.some((store) => op.contains(store));
    const isInvariant = op.operands.every(
      (value) => !stale.has(value) && (!loop.defines(value) || hoisted.values.has(value)),
    );
    if (!isInvariant || !steering.has(op.result)) return;
    if (isSpeculatable(op)) builder.clone(op, hoisted);
    if (memoryAccess(op)?.writes !== false || stores.some((store) => mustAlias(store, op))) return;
    const load = (inner: CoreBuilder): Value[] => inner.clone(op, hoisted).results;
    builder.source = op;
    const [value] = enters
      ? builder.ifThen(enters, load, (inner) => [inner.poison(op.result.type)]).results
      : load(builder);
    hoisted.set(op.result, value);
    if (hasStored) stale.add(op.result);
  };
  const { head, rest } = certainOps(loop);
  for (const op of head) hoist(op);
  const enters = hasStored ? undefined : emitEnters(builder, loop, hoisted);
  for (const op of enters ? rest : []) hoist(op, enters);
  return hoisted;
}

/** Fills the branch with a counted copy of the loop. Gives the checks that it needs, if it can be had and gains. */
function emitFastLoop(branch: Operation, loop: Operation, hoisted: Mapping, context: PassContext) {
  const mapping = new Mapping();
  const { terminator } = branch.body;
  const copy = CoreBuilder.before(terminator).clone(loop, mapping);
  terminator.setOperands(copy.results);
  const reloads = [...hoisted.values.keys()].flatMap(({ op }) => (op?.name === "llvm.load" ? [op.origin] : []));
  for (const [original, value] of hoisted.values) mapping.get(original).replaceUses(value);
  if (copy.name === "scf.while") raiseLoop(copy, context.remarks);
  const ops = branch.body.ops();
  const fast = ops.find(({ name }) => name === "scf.for");
  const inFront = fast ? ops.slice(0, ops.indexOf(fast)) : [];
  const storesOutside = ops.some(
    (op) => op !== fast && !op.has("terminator") && effectsOf(op).some(({ kind }) => kind !== "read"),
  );
  if (!fast || storesOutside || !inFront.every(isSpeculatable)) return undefined;

  const isReload = ({ op }: LoopAccess): boolean => reloads.includes(op.origin) && !op.result.isUsed;
  const legality = analyzeLegality(fast, { mayReorderFloats: false, aliasChecks: "overlap", avoidsGuesses: true });
  const dependences = legality.dependences.filter(({ first, second }) => isReload(first) || isReload(second));
  const unused = [...legality.accessOf.values()].filter(isReload);
  const isSettled = ({ status, first, second }: Dependence): boolean =>
    status === "checked" || !(isReload(first) ? mayClobber(second.op, first.op) : mayClobber(first.op, second.op));
  if (unused.length < reloads.length || !dependences.every(isSettled)) return undefined;
  const checked = { ...legality, dependences };
  const guard = guardOf(checked);
  for (const op of inFront) op.moveBefore(branch);
  const builder = CoreBuilder.before(branch);
  const checks = emitChecks(builder, { legality: checked }, expandTripCount(builder, fast));
  for (const { op } of unused) op.erase();
  foldWithin(fast);
  return succeeded(trySerialForms(attempt(fast, context.options), context))
    ? { condition: checks ?? builder.constant(1, i1), guard }
    : undefined;
}

function hoistIn(loop: Operation, context: PassContext): boolean {
  const ops = loopsWithin(loop).length > 0 || loopVersion(loop) || context.options.vf === 1 ? [] : loop.nested();
  const isReload = (op: Operation): boolean => op.name === "llvm.load" && !loop.defines(op.operands[0]);
  if (!ops.some(isReload) || ops.length > MOST_OPS || mayInterrupt(loop)) return false;
  const steering = steeringValues(loop);
  if (!ops.some((op) => isReload(op) && steering.has(op.result))) return false;

  const builder = CoreBuilder.before(loop);
  const hoisted = hoistLoads(builder, loop, steering);
  if (![...hoisted.values.keys()].some(({ op }) => op?.name === "llvm.load")) return true;
  builder.source = loop;
  const branch = builder.ifThen(
    builder.poison(i1),
    () => loop.results,
    (otherwise) => otherwise.clone(loop).results,
  );
  const found = emitFastLoop(branch, loop, hoisted, context);
  if (!found) {
    branch.erase();
    return true;
  }
  branch.setOperand(0, found.condition);
  setLoopVersion(required(branch.regions[1].entry.first, "fallback"), "fallback");
  context.remarks.recordGuard(loop, found.guard);
  context.remarks.applied(
    loop,
    "hoist-reloads",
    "its bounds and bases are read once, behind a check that no store reaches them",
  );
  loop.replaceWith(branch.results);
  return true;
}

export const hoistReloads = defineLoopPass(
  "hoist-reloads",
  "Reads a loop's bounds and bases once, behind a runtime check.",
  hoistIn,
);
