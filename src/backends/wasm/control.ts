/** Branches and counted loops. A loop is tested at its end. */

import { forParts } from "../../dialects/accessors.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { i1, laneType, type Type } from "../../ir/types.js";
import type { Node, Scope, WasmType } from "./code.js";
import { resizeMask } from "./masks.js";
import type { Handler, Handlers, Translation } from "./translation.js";
import {
  type Aggregate,
  buildHeld,
  type Held,
  heldBits,
  integerShape,
  isMask,
  nodesOf,
  type Shape,
  shapeBits,
  type Vector,
} from "./values.js";

/** The nodes of `held`, with its masks as wide as those of `model`. */
export function conform(translation: Translation, held: Held, model: Held): readonly Node[] {
  if (model.kind === "vector") return resizeMask(translation.code, held as Vector, shapeBits(model.shape)).parts;
  if (model.kind !== "aggregate")
    return [model.width === 1 ? translation.unit(i1).unsigned(held as Node) : (held as Node)];
  return model.members.flatMap((member, at) => conform(translation, (held as Aggregate).members[at], member));
}

/** The shape that a mask will have, as far as a few ops tell. */
function maskShape(translation: Translation, value: Value, steps = 4): Shape | undefined {
  const { op } = value;
  if (!isMask(value.type) || !op || op.operands.length === 0 || steps === 0) return undefined;
  if (translation.has(value)) return translation.vector(value).shape;
  const [{ type }] = op.operands;
  if (op.name.includes("cmp") && !isMask(type)) return integerShape(heldBits(laneType(type)));
  return op.operands.map((operand) => maskShape(translation, operand, steps - 1)).find(Boolean);
}

/** Variables that suit these values. */
export function variablesFor(translation: Translation, values: readonly Value[], scope?: Scope): Held[] {
  const make = (type: WasmType, scalar?: Type): Node => {
    const variable = translation.code.variable(type, scope);
    if (scalar === i1) variable.width = 1;
    return variable;
  };
  return values.map((value) => buildHeld(value.type, make, maskShape(translation, value)));
}

export function assign(translation: Translation, targets: readonly Held[], sources: readonly Held[]): void {
  const nodes = targets.flatMap((target, at) => conform(translation, sources[at], target));
  translation.code.assign(targets.flatMap(nodesOf), nodes);
}

export function heldAll(translation: Translation, values: readonly Value[]): Held[] {
  return values.map((value) => translation.held(value));
}

/** Gives the operands of the terminator. */
export function translateBlock(translation: Translation, block: Block, args: readonly Held[] = []): Held[] {
  translation.define(block.args, args);
  for (const op of block.ops().slice(0, -1)) translation.translate(op);
  return heldAll(translation, block.terminator.operands);
}

function regionInto(translation: Translation, results: readonly Held[], op: Operation, position: number): () => void {
  const block = op.regions[position].blocks.at(0);
  return () => block && assign(translation, results, translateBlock(translation, block));
}

const ifOp: Handler = (translation, op) => {
  const results = variablesFor(translation, op.body.terminator.operands);
  const [whenTrue, whenFalse] = [0, 1].map((position) => regionInto(translation, results, op, position));
  translation.code.branch(translation.condition(op.operands[0]), whenTrue, whenFalse);
  return results;
};

const forOp: Handler = (translation, op) => {
  const { code } = translation;
  const { lower, upper, step, isUnsigned, body, inits, yields } = forParts(op);
  const unit = translation.unit(lower.type);
  const isBelowUpper = (value: Node): Node =>
    unit.compare(isUnsigned ? "ult" : "slt", value, translation.scalar(upper));
  const results = variablesFor(translation, yields);
  const run = (): void => {
    const scope = code.newScope();
    const carried = variablesFor(translation, [lower, ...yields], scope);
    assign(translation, carried, heldAll(translation, [lower, ...inits]));
    code.loop(scope, () => {
      const yielded = translateBlock(translation, body, carried);
      const next = unit.op("add", carried[0] as Node, translation.scalar(step));
      const again = (): void => {
        assign(translation, carried, [next, ...yielded]);
        code.repeat(scope);
      };
      code.branch(isBelowUpper(next), again, () => assign(translation, results, yielded));
    });
  };
  code.branch(isBelowUpper(translation.scalar(lower)), run, () =>
    assign(translation, results, heldAll(translation, inits)),
  );
  return results;
};

/** A binary search over the cases. Region 0 is the default. */
const switchOp: Handler = (translation, op) => {
  const { code } = translation;
  const results = variablesFor(translation, op.body.terminator.operands);
  const unit = translation.unit(op.operands[0].type);
  const selector = translation.scalar(op.operands[0]);
  const buildAt = (position: number): (() => void) => regionInto(translation, results, op, position);
  const cases = op.integers("cases").map((value, at) => ({ value, build: buildAt(at + 1) }));
  cases.sort((a, b) => Number(a.value - b.value));
  const search = (among: typeof cases) => (): void => {
    const middle = among.length >> 1;
    const isBelow = unit.compare("slt", selector, unit.constant(among[middle].value));
    if (middle === 0) among[0].build();
    else code.branch(isBelow, search(among.slice(0, middle)), search(among.slice(middle)));
  };
  const runs: { first: bigint; count: bigint }[] = [];
  for (const { value } of cases) {
    const last = runs.at(-1);
    if (last && last.first + last.count === value) last.count++;
    else runs.push({ first: value, count: 1n });
  }
  const inRuns = runs.map(({ first, count }) =>
    unit.compare("ult", unit.op("sub", selector, first), unit.constant(count)),
  );
  const either = (a: Node, b: Node): Node => code.pure("i32.or", [a, b]);
  if (cases.length === 0) buildAt(0)();
  else code.branch(inRuns.reduce(either), search(cases), buildAt(0));
  return results;
};

/** V8 forgets where an `unreachable` under a branch stood, but not where a call did. */
const trap: Handler = ({ code, linker }) => {
  code.effect("call", [], linker.support("trap"));
  code.effect("unreachable");
};

export const controlHandlers: Handlers = {
  "scf.if": ifOp,
  "scf.for": forOp,
  "scf.index_switch": switchOp,
  "llvm.intr.trap": trap,
  "llvm.unreachable": trap,
  "ub.unreachable": trap,
};
