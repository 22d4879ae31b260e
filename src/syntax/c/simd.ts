/** Makes what clang emits for `omp simd` and `assume_safety` promise no more than the source does. */

import { dropPoisonFlags, gepParts } from "../../dialects/accessors.js";
import { accessGroups, LOCKSTEP, setAccessGroups } from "../../dialects/loop-attributes.js";
import { makesPromise, markShared } from "../../dialects/private-slots.js";
import { host } from "../../host/index.js";
import { unitAttr } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { reachable } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import type { Operation, Use, Value } from "../../ir/operation.js";
import { calleeName, definedFunctions, symbolTable } from "../../ir/symbols.js";
import { type Directive, isDirectiveCounter } from "./directives.js";
import { correctLinearClauses } from "./linear-clause.js";

const isLifetimeStart = (op: Operation): boolean => op.name === "llvm.intr.lifetime.start";

/** Whether the op shows that the module has anything to correct. Its directives cost one more run of clang. */
export function showsSimdLoop(op: Operation): boolean {
  return makesPromise(op) || op.results.some(isDirectiveCounter);
}

/** An array is shared if it is declared neither in a promising loop, nor by the clauses of an OpenMP directive. */
function markSharedArrays(fn: Operation): void {
  const ops = fn.nested();
  if (!ops.some(makesPromise)) return;
  // Clang writes blocks in the order of the source, and a directive's counter outlives its private copies.
  const openDirectives = new Set<Operation>();
  for (const marker of ops.filter(({ name }) => name.startsWith("llvm.intr.lifetime."))) {
    const { op: slot } = marker.operands[0];
    if (!slot) continue;
    if (isDirectiveCounter(slot.result)) {
      if (isLifetimeStart(marker)) openDirectives.add(slot);
      else openDirectives.delete(slot);
    }
    const isOutside = openDirectives.size === 0 && accessGroups(marker).length === 0;
    const isArray = slot.attribute("elem_type", "type")?.type.kind === "array";
    if (isLifetimeStart(marker) && isOutside && isArray) markShared(slot);
  }
}

/** The latch of a directive's loop is the block that advances its counter. */
function markLockstepLoops(module: Operation): void {
  const isAdvance = (op: Operation): boolean => op.name === "llvm.store" && isDirectiveCounter(op.operands[1]);
  for (const { block } of module.nested().filter(isAdvance)) {
    if (makesPromise(block.terminator)) block.terminator.attributes.set(LOCKSTEP, unitAttr);
  }
}

/** The preprocessor and the line tables spell the folder of a header differently. */
function spans(fn: Operation, { source, line }: Location): boolean {
  const isInFile = (location: Location): boolean =>
    host.files.nameOf(location.source.name) === host.files.nameOf(source.name);
  const lines = [fn, ...fn.nested()].flatMap(({ location }) => (isInFile(location) && location.line) || []);
  return lines.some((other) => other <= line) && lines.some((other) => other >= line);
}

/**
 * The iterations of a simd loop may meet in an `atomic` or `ordered` statement, of which clang leaves no trace.
 * So nothing is promised in a function that has one, nor of any call, which may lead there.
 */
function withdrawAroundOrderedStatements(module: Operation, directives: readonly Directive[]): void {
  const functions = definedFunctions(module);
  for (const { location } of directives.filter(({ text }) => /^(atomic|ordered)\b/.test(text))) {
    const around = functions.filter((fn) => spans(fn, location));
    // A function without line tables may hold it.
    for (const op of (around.length > 0 ? around : functions).flatMap((fn) => fn.nested())) setAccessGroups(op, []);
    for (const op of module.nested()) if (op.name === "llvm.call") setAccessGroups(op, []);
  }
}

/** Clang keeps the last value in globals that it never resets, so a second run of the loop gets the first one's. */
function refuseConditionalLastprivate(module: Operation): void {
  const isRecord = (op: Operation): boolean => /^\.?pl_cond\./.test(op.symbol("global_name") ?? "");
  const [use] = module.nested().find(isRecord)?.result.uses ?? [];
  if (!use) return;
  const { location } = use.op.block.parentOp?.nested().find(makesPromise) ?? use.op;
  const advice = "remove the directive, since a loop that keeps its last match needs none to be vectorized";
  fail(location, `clang translates 'lastprivate(conditional: ...)' wrongly for a simd loop: ${advice}`);
}

/** Where the pointer goes next, in code that no pass has changed: into an address, a variable or a parameter. */
function copiesOf({ op, index }: Use, symbols: ReadonlyMap<string, Operation>): Value[] {
  if (op.name === "llvm.getelementptr") return [op.result];
  if (op.name === "llvm.store" && index === 0) return op.operands[1].users().flatMap((user) => user.results);
  const callee = symbols.get(calleeName(op) ?? "");
  return callee?.regions[0]?.blocks[0]?.args.slice(index, index + 1) ?? [];
}

/**
 * For `reduction(+ : h[2:n])`, clang lets `h` point two elements in front of the private copy, and then indexes it
 * `inbounds`, which gives poison.
 */
function allowShiftedSections(module: Operation, directives: readonly Directive[]): void {
  if (!directives.some(({ text }) => /\breduction\b.*\[(?!\s*0?\s*:)/.test(text))) return;
  const isShiftedCopy = (op: Operation): boolean => {
    if (op.name !== "llvm.getelementptr" || gepParts(op).inbounds) return false;
    const [base, shift] = op.operands;
    return base.op?.name === "llvm.alloca" && shift?.op?.name === "arith.divsi";
  };
  const symbols = symbolTable(module);
  const shifted = module.nested().flatMap((op) => (isShiftedCopy(op) ? op.results : []));
  const pointers = reachable(shifted, ({ uses }) => [...uses].flatMap((use) => copiesOf(use, symbols)));
  for (const { op } of pointers) if (op?.name === "llvm.getelementptr") dropPoisonFlags(op);
}

export function correctSimdPromises(module: Operation, directives: readonly Directive[]): void {
  refuseConditionalLastprivate(module);
  for (const fn of definedFunctions(module)) markSharedArrays(fn);
  correctLinearClauses(module);
  markLockstepLoops(module);
  withdrawAroundOrderedStatements(module, directives);
  allowShiftedSections(module, directives);
}
