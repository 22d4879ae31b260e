/** Which ops a vector loop can hold. */

import { memoryAccess } from "../../analysis/alias.js";
import type { Blocker } from "../../analysis/blocker.js";
import { describeOp, isFromC } from "../../analysis/naming.js";
import { underlyingObject } from "../../analysis/objects.js";
import { constantInteger } from "../../dialects/accessors.js";
import { UNTIL_IDLE } from "../../dialects/loop-attributes.js";
import { effectsOf } from "../../ir/effects.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, enclosingModule, hasBody, symbolTable } from "../../ir/symbols.js";
import type { Type } from "../../ir/types.js";
import { allSteps, flatten, isBranch, type Step } from "./body.js";

const isDivision = (op: Operation): boolean => op.definition?.cost === "integerDivision";
const HINTS = new Set<OpName>(["llvm.intr.assume", "lanebook.scope_declaration"]);
const HINT_CALL = /^llvm\.(?:sideeffect$|pseudoprobe$|donothing$|prefetch\b)/;
const UNSHARED_COUNT = "this inner loop has no trip count that all lanes share";

export function isLaneType({ kind }: Type): boolean {
  return kind === "integer" || kind === "index" || kind === "float" || kind === "pointer";
}

/** An op that only informs an optimizer or the cache. The vector loop leaves it out. */
export function isHint(op: Operation): boolean {
  return HINTS.has(op.name) || HINT_CALL.test(calleeName(op) ?? "");
}

/** A division that some divisor makes undefined. A lane that is masked off gets the divisor 1. */
export function needsSafeDivisor(op: Operation): boolean {
  if (!isDivision(op)) return false;
  const divisor = constantInteger(op.operands[1]);
  return divisor === undefined || divisor === 0n || divisor === -1n;
}

export function isSafeForAllLanes(op: Operation): boolean {
  return op.has("speculatable") || op.has("constant") || op.has("lanewise") || isDivision(op);
}

function innerLoopBlocker({ op, guard }: Step, loop: Operation): Blocker | undefined {
  const varies = op.operands.slice(0, 3).some((bound) => loop.defines(bound));
  if (op.attributes.has(UNTIL_IDLE) || (!varies && !guard)) return undefined;
  return { code: "inner-loop", message: UNSHARED_COUNT, location: op.location };
}

function callBlocker(call: Operation): Omit<Blocker, "location"> {
  const callee = calleeName(call);
  const definition = callee === undefined ? undefined : symbolTable(enclosingModule(call)).get(callee);
  const passed = call.operands.filter(({ type }) => type.kind === "pointer").map(underlyingObject);
  const ties = { subject: callee, obscures: passed.filter(({ op }) => op?.name === "llvm.alloca") };
  if (callee?.startsWith("llvm.")) return { code: "call", message: `${describeOp(call)} has no vector form`, ties };
  if (definition && hasBody(definition)) {
    const message = `${describeOp(call)} is not inlined, and may read or write memory, or have other effects`;
    return { code: "call", message, ties, worthTrying: ["inline"] };
  }
  return { code: "call", message: `${describeOp(call)} may read or write memory, or have other effects`, ties };
}

function effectBlocker(op: Operation): Omit<Blocker, "location"> {
  if (op.has("loop")) return { code: "inner-loop", message: UNSHARED_COUNT };
  if (op.is("llvm.call", "func.call")) return callBlocker(op);
  if (op.is("llvm.load", "llvm.store")) {
    const message = `${describeOp(op)} is volatile or atomic, so it must run once for each iteration, in order`;
    return { code: "ordered-access", message, ties: { subject: "ordered" } };
  }
  if (op.name === "llvm.intr.trap") {
    return { code: "early-exit", message: "the loop may stop here with an error", ties: { subject: "trap" } };
  }
  if (op.name.startsWith("llvm.intr.lifetime")) {
    const message = `${describeOp(op)} lives in memory, and each lane would need a copy of its own`;
    const local = underlyingObject(op.operands[0]);
    return { code: "unsupported-op", message, ties: { subject: local, restsOn: [local] } };
  }
  return { code: "unsupported-op", message: `${describeOp(op)} has no vector form`, ties: { subject: op.name } };
}

export function blockerOf(step: Step, loop: Operation): Blocker | undefined {
  const { op } = step;
  const { location } = op;
  if (isHint(op)) return undefined;
  const odd = [...op.results, ...op.operands].find((value) => loop.defines(value) && !isLaneType(value.type));
  const oddType = odd?.type ?? memoryAccess(op)?.type;
  if (oddType && !isLaneType(oddType)) {
    const isPacked = oddType.kind === "vector" && isFromC(op);
    const what = isPacked
      ? "a short vector, which is how clang passes a small struct or a complex number, and"
      : `a ${oddType.kind},`;
    const message = `${describeOp(op)} works on ${what} which cannot be one lane of a vector`;
    return { code: "unsupported-type", message, ties: { subject: oddType.kind }, location };
  }
  if (step.inner) return innerLoopBlocker(step, loop);
  if (isBranch(op) || memoryAccess(op)?.size !== undefined) return undefined;
  const isPure = op.regions.length === 0 && op.results.length > 0 && effectsOf(op).length === 0;
  return isPure ? undefined : { ...effectBlocker(op), location };
}

export function firstUnsupported(loop: Operation): Blocker | undefined {
  const step = allSteps(flatten(loop)).find((each) => !isHint(each.op) && blockerOf(each, loop));
  return step && blockerOf(step, loop);
}
