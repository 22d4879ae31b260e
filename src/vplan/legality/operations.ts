/** Which ops a vector loop can hold. */
import { memoryAccess } from "../../analysis/alias.js";
import type { Blocker } from "../../analysis/blocker.js";
import { constantInteger } from "../../dialects/accessors.js";
import { instructionName, isKept } from "../../dialects/llvm/kept.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, enclosingModule, hasBody, symbolTable } from "../../ir/symbols.js";
import type { Type } from "../../ir/types.js";
import { isBranch, type Step } from "./body.js";

const DIVISIONS = new Set([
  "arith.divsi",
  "arith.divui",
  "arith.remsi",
  "arith.remui",
  "arith.ceildivsi",
  "arith.ceildivui",
  "arith.floordivsi",
]);
const HINTS = new Set(["llvm.intr.assume", "lanebook.scope_declaration"]);
const HINT_CALLS = new Set(["llvm.sideeffect", "llvm.pseudoprobe", "llvm.donothing"]);

export function isLaneType({ kind }: Type): boolean {
  return kind === "integer" || kind === "index" || kind === "float" || kind === "pointer";
}

/** An op that only informs an optimizer. The vector loop leaves it out. */
export function isHint(op: Operation): boolean {
  return HINTS.has(op.name) || HINT_CALLS.has(calleeName(op) ?? "");
}

/** A division that some divisor makes undefined. A lane that is masked off gets the divisor 1. */
export function needsSafeDivisor(op: Operation): boolean {
  if (!DIVISIONS.has(op.name)) return false;
  const divisor = constantInteger(op.operands[1]);
  return divisor === undefined || divisor === 0n || divisor === -1n;
}

export function isSafeForAllLanes(op: Operation): boolean {
  return op.has("speculatable") || op.has("constant") || op.has("lanewise") || DIVISIONS.has(op.name);
}

function innerLoopBlocker({ op, guard }: Step, loop: Operation): Blocker | undefined {
  const varies = op.operands.slice(0, 3).some((bound) => loop.defines(bound));
  if (!varies && !guard) return undefined;
  const message = varies
    ? "the bounds of this inner loop change from one iteration to the next"
    : "this inner loop runs under a condition";
  return { code: "inner-loop", message, location: op.location };
}

function effectBlocker(op: Operation): Omit<Blocker, "location"> {
  if (op.has("loop")) return { code: "inner-loop", message: "this inner loop has no trip count that all lanes share" };
  if (op.name === "llvm.call" || op.name === "func.call") {
    const callee = calleeName(op);
    const definition = callee === undefined ? undefined : symbolTable(enclosingModule(op)).get(callee);
    return {
      code: "call",
      message: `the call${callee ? ` of @${callee}` : ""} may read or write memory, or have other effects`,
      remedy:
        definition && hasBody(definition)
          ? "it could not be inlined here, so write its work into the loop, or declare that it touches no memory"
          : "define the function so that it can be inlined, or declare that it touches no memory",
    };
  }
  if (op.name === "llvm.load" || op.name === "llvm.store") {
    return {
      code: "ordered-access",
      message: "a volatile or atomic access must run once for each iteration, in order",
    };
  }
  if (op.name === "llvm.intr.trap") return { code: "early-exit", message: "the loop may stop here with an error" };
  return { code: "unsupported-op", message: `${isKept(op) ? instructionName(op) : op.name} has no vector form` };
}

export function blockerOf(step: Step, loop: Operation): Blocker | undefined {
  const { op } = step;
  const { location } = op;
  if (isHint(op)) return undefined;
  const odd = [...op.results, ...op.operands].find((value) => loop.defines(value) && !isLaneType(value.type));
  const oddType = odd?.type ?? memoryAccess(op)?.type;
  if (oddType && !isLaneType(oddType)) {
    return {
      code: "unsupported-type",
      message: `${op.name} works on a ${oddType.kind}, which cannot be one lane of a vector`,
      location,
    };
  }
  if (step.inner) return innerLoopBlocker(step, loop);
  if (isBranch(op) || memoryAccess(op)?.size !== undefined) return undefined;
  const isPure = op.regions.length === 0 && op.results.length > 0 && effectsOf(op).length === 0;
  return isPure ? undefined : { ...effectBlocker(op), location };
}
