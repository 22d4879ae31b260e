/**
 * An `scf.while`, translated along the path that goes on. Each test on that path becomes a branch whose other arm leaves,
 * so that no outcome is kept in a flag and tested again. With `unroll.count`, an innermost loop goes on into
 * further copies of the iteration.
 *
 *   while (i < n && a[i] != x) i++   =>   loop { if (i < n) { if (a[i] != x) { if (i + 1 < n) { ... repeat } } } }
 */

import { WhileIteration } from "../../analysis/while-iteration.js";
import { findHint } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";
import type { Node } from "./code.js";
import { assign, heldAll, translateBlock, variablesFor } from "./control.js";
import { DEEPEST_SCOPE, type Handler, type Handlers, type Translation } from "./translation.js";
import type { Held } from "./values.js";

const MOST_COPIES = 4;

/** What is known where a copy of the loop's first region ends. Only `alone` is reached once in an iteration. */
type Path = "alone" | "forked" | "leaving";

const opsOf = (branch: Operation, position: number): Operation[] => branch.regions[position].blocks[0]?.ops() ?? [];

const hasRoom = ({ code }: Translation): boolean => code.scope.depth < DEEPEST_SCOPE / 2;

/** Each arm of a branch gets its own copy of what follows, so that must be little. Most of it falls away on a way out. */
function isWorthCopying(rest: readonly Operation[], followsTest: boolean): boolean {
  if (!followsTest) return rest.length <= 16 && rest.every(({ regions }) => regions.length === 0);
  const all = rest.flatMap((op) => [op, ...op.nested()]);
  return all.length <= 64 && !all.some((op) => op.has("loop"));
}

/** Translates `ops`, which end in a terminator, and calls `finish` at the end of each path. That translates `following`. */
function translateAlong(
  translation: Translation,
  iteration: WhileIteration,
  { ops, following, path }: { ops: readonly Operation[]; following: readonly Operation[]; path: Path },
  finish: (path: Path) => void,
): void {
  const body = ops.slice(0, -1);
  const lastBranch = body.findLastIndex((op) => op.regions.length > 0);
  for (const [position, op] of body.entries()) {
    const truth = op.name === "scf.if" ? iteration.known.get(op.operands[0]) : undefined;
    const isLastChoice = op.name === "scf.if" && position === lastBranch && op.results.length > 0;
    const mayFork = (truth !== undefined || isLastChoice) && path !== "leaving" && hasRoom(translation);
    const rest = mayFork ? [...body.slice(position + 1), ...following] : [];
    if (!mayFork || !isWorthCopying(rest, truth !== undefined)) {
      translation.translate(op);
      continue;
    }
    const [whenTrue, whenFalse] = [true, false].map((isTaken, side) => () => {
      const arm = opsOf(op, side);
      const pathOfArm = truth === undefined ? "forked" : truth === isTaken ? path : "leaving";
      translateAlong(translation, iteration, { ops: arm, following: rest, path: pathOfArm }, (reached) => {
        translation.define(op.results, heldAll(translation, arm.at(-1)?.operands ?? []));
        translateAlong(translation, iteration, { ops: ops.slice(position + 1), following, path: reached }, finish);
      });
    });
    translation.code.branch(translation.condition(op.operands[0]), whenTrue, whenFalse);
    return;
  }
  finish(path);
}

/** The conditions that must all hold for this one to, in the order of evaluation. */
function conjuncts(condition: Node): Node[] {
  const { opcode, args } = condition;
  if (opcode === "select" && args[1].constant === 0n) return [args[2], args[0]];
  return opcode === "i32.and" && args.every(({ width }) => width === 1) ? args : [condition];
}

const whileOp: Handler = (translation, op) => {
  const { code } = translation;
  const iteration = new WhileIteration(op);
  const { before, after } = iteration;
  const [condition, ...forwarded] = before.terminator.operands;
  const results = variablesFor(translation, forwarded);
  const scope = code.newScope();
  const carried = variablesFor(translation, after.terminator.operands, scope);
  // Around another loop, copies would multiply and further branches would use up the depth that it needs.
  const isInnermost = !op.nested().some((inner) => inner.has("loop"));

  const iterate = (args: readonly Held[], copies: number): void => {
    translation.define(before.args, args);
    translateAlong(translation, iteration, { ops: before.ops(), following: after.ops(), path: "alone" }, (path) => {
      const passed = heldAll(translation, forwarded);
      const leave = (): void => assign(translation, results, passed);
      const goOn = (): void => {
        const next = translateBlock(translation, after, passed);
        if (copies > 1 && path === "alone" && hasRoom(translation)) iterateAgain(next, copies - 1);
        else {
          assign(translation, carried, next);
          code.repeat(scope);
        }
      };
      const testAll = ([first, ...others]: readonly Node[]): void =>
        code.branch(first, others.length > 0 ? () => testAll(others) : goOn, leave);
      if (path === "leaving") leave();
      else {
        const whole = translation.condition(condition);
        testAll(isInnermost && hasRoom(translation) ? conjuncts(whole) : [whole]);
      }
    });
  };
  // The ways out of this copy are translated later, and must see its values.
  const iterateAgain = (args: readonly Held[], copies: number): void => {
    const own = [...before.args, ...op.nested().flatMap((inner) => inner.results)].filter((each) =>
      translation.has(each),
    );
    const held = heldAll(translation, own);
    iterate(args, copies);
    translation.define(own, held);
  };
  assign(translation, carried, heldAll(translation, op.operands));
  const count = isInnermost ? (findHint(op, "unroll.count")?.value ?? 1) : 1;
  code.loop(scope, () => iterate(carried, Math.min(Number(count), MOST_COPIES)));
  return results;
};

export const whileHandlers: Handlers = { "scf.while": whileOp };
