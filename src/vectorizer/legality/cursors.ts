/** Recognizes `if (c) out[k++] = x` and `if (c) x = in[k++]`: a position that moves one element per active lane. */
import type { LoopAccess } from "../../analysis/accesses.js";
import { counterOf, Polynomial } from "../../analysis/polynomial.js";
import type { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { constantInteger, forParts, hasOverflowFlag } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, laneWidth } from "../../ir/types.js";
import { choiceOf, type Guard, guardPath, inputsOf, type Step, sourcesOf } from "./body.js";
import type { Chain } from "./chains.js";

export interface Cursor {
  /** The lanes in which the cursor moves, and in which its accesses run. */
  readonly guard: Guard;
  /** What one move adds: 1, or for a pointer the bytes of an element. */
  readonly amount: bigint;
  /** Each with a linear bound in place of its own offset. */
  readonly accesses: readonly LoopAccess[];
}

interface Movement {
  readonly amount: bigint;
  readonly move: Operation;
}

/** The one op that moves the cursor, if it takes effect exactly under the guard. */
function moveUnder(guard: Guard, { argument, next }: Chain): Operation | undefined {
  let value = next;
  for (const { branch, arm } of guardPath(guard)) {
    const choice = choiceOf(value);
    const keepsOtherwise = choice?.arms.every((other, index) => index === arm || other === argument);
    if (!choice || branch.name !== "scf.if" || choice.selector !== branch.operands[0] || !keepsOtherwise)
      return undefined;
    value = choice.arms[arm];
  }
  return value.op;
}

/** `k + zext(c)` under the guard `if (c)`. */
function addsCondition(guard: Guard, { argument, next }: Chain): boolean {
  const added =
    next.op?.name === "arith.addi" ? next.op.operands.find((operand) => operand !== argument)?.op : undefined;
  const isCondition = added?.name === "arith.extui" && added.operands[0] === guard.branch.operands[0];
  return isCondition && added.operands[0].type === i1 && guard.arm === 0 && !guard.parent;
}

function amountOf(guard: Guard, chain: Chain, evolution: ScalarEvolution): Movement | undefined {
  const move = addsCondition(guard, chain) ? chain.next.op : moveUnder(guard, chain);
  if (!move?.operands.includes(chain.argument)) return undefined;
  if (move === chain.next.op) return { amount: 1n, move };
  if (move.name === "arith.addi") return constantInteger(move.operands[1]) === 1n ? { amount: 1n, move } : undefined;
  const moved = move.name === "llvm.getelementptr" ? evolution.address(move.result) : undefined;
  const amount = moved?.base === chain.argument ? moved.value.constant : undefined;
  return amount === undefined ? undefined : { amount, move };
}

/** Where the access starts, if it moves by one element with each move of the cursor. */
function originOf(
  access: LoopAccess,
  argument: Value,
  { amount, move }: Movement,
  evolution: ScalarEvolution,
): { base: Value; start: Polynomial } | undefined {
  const { loop } = evolution;
  // Only the assumptions of linear accesses are checked at run time.
  if (!loop || access.assumptions.length > 0) return undefined;
  const init = forParts(loop).inits[argument.index - 1];
  if (argument.type.kind === "pointer") {
    const follows = access.base === argument && evolution.isInvariant(access.offset) && amount === BigInt(access.size);
    const { base, value } = evolution.address(init);
    return follows ? { base, start: value.plus(access.offset) } : undefined;
  }
  for (const extension of ["signed", "unsigned"] as const) {
    const position = Polynomial.atom({ kind: "value", value: argument, extension });
    const cannotWrap = laneWidth(argument.type) >= 64 || hasOverflowFlag(move, extension === "signed" ? "nsw" : "nuw");
    const rest = access.offset.minus(position.scaled(access.size));
    if (cannotWrap && evolution.isInvariant(rest) && !loop.defines(access.base))
      return { base: access.base, start: rest.plus(evolution.extended(init, extension).value.scaled(access.size)) };
  }
  return undefined;
}

/** The access as if the cursor moved in every iteration, which bounds what it can touch. */
function boundOf(access: LoopAccess, argument: Value, movement: Movement, evolution: ScalarEvolution): LoopAccess[] {
  const origin = originOf(access, argument, movement, evolution);
  if (!origin || !evolution.loop) return [];
  const { base, start } = origin;
  const stride = Polynomial.of(access.size);
  const offset = start.plus(stride.times(Polynomial.atom(counterOf(evolution.loop))));
  return [{ ...access, base, offset, linear: { start, stride, inner: [] }, mayLag: true }];
}

export function cursorOf(
  chain: Chain,
  steps: readonly Step[],
  accessOf: ReadonlyMap<Operation, LoopAccess>,
  evolution: ScalarEvolution,
): Cursor | undefined {
  // The cursor's value may lead to addresses, by arithmetic that is safe to run for every lane, and to nothing else.
  const addresses = new Set([chain.argument]);
  const users: Step[] = [];
  const isLink = (value: Value): boolean => chain.links.includes(value);
  const readsCursor = (value: Value): boolean => addresses.has(value) || isLink(value);
  // A branch may move the cursor in one result, and compute something unrelated in another.
  const isAccountedFor = (result: Value): boolean => isLink(result) || !sourcesOf(result).some(readsCursor);
  for (const step of steps) {
    const { op } = step;
    const inputs = inputsOf(step);
    if (!inputs.some(readsCursor)) continue;
    if (op.results.some(isLink) && op.results.every(isAccountedFor)) continue;
    const access = accessOf.get(op);
    const isAddressOnly = access && inputs.every((input) => input === access.pointer || !chain.reach.has(input));
    if (isAddressOnly && op.operands[0] !== op.operands[1]) users.push(step);
    else if (op.has("speculatable") && op.results.length === 1 && !inputs.some(isLink)) addresses.add(op.result);
    else return undefined;
  }

  const guard = users[0]?.guard;
  const moving = guard && amountOf(guard, chain, evolution);
  const yielded = chain.argument.block.terminator.operands;
  if (!moving || chain.feedsOtherCarried || yielded.some((value) => addresses.has(value))) return undefined;
  if (guardPath(guard).some(({ branch }) => chain.reach.has(branch.operands[0]))) return undefined;
  const accesses = users
    .flatMap((user) => (user.guard === guard ? (accessOf.get(user.op) ?? []) : []))
    .flatMap((access) => boundOf(access, chain.argument, moving, evolution));
  return accesses.length === users.length ? { guard, amount: moving.amount, accesses } : undefined;
}
