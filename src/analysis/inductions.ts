/** Values that a loop advances by the same amount in every iteration, and how often it runs. */
import { constantInteger, forParts, gepParts, hasOverflowFlag } from "../dialects/accessors.js";
import type { Operation, Value } from "../ir/operation.js";
import { isInteger, laneWidth } from "../ir/types.js";

/** How a loop gets from one iteration to the next. */
export interface Iteration {
  readonly loop: Operation;
  init(argument: Value): Value;
  next(argument: Value): Value;
  /** What a value is in an iteration that goes on. */
  resolve(value: Value): Value;
}

function iterationOf(loop: Operation): Iteration {
  const { inits, yields } = forParts(loop);
  return {
    loop,
    init: ({ index }) => inits[index - 1],
    next: ({ index }) => yields[index - 1],
    resolve: (value) => value,
  };
}

/** A carried value whose next value is itself, put through `updates` with loop-invariant operands. */
export interface Induction {
  readonly argument: Value;
  readonly init: Value;
  /** Each an add, a subtract or a `getelementptr`, in order of execution. */
  readonly updates: readonly Operation[];
  readonly noSignedWrap: boolean;
  readonly noUnsignedWrap: boolean;
}

const MAX_UPDATES = 16;

/** The operand through which the induction runs, if all the others are invariant. */
function advancedOperand(op: Operation, { loop, resolve }: Iteration): Value | undefined {
  const operands = op.operands.map(resolve);
  const varying = operands.filter((operand) => loop.defines(operand));
  if (varying.length !== 1) return undefined;
  if (op.name === "arith.addi") return varying[0];
  const isSubtraction = op.name === "arith.subi";
  const isAddress = op.name === "llvm.getelementptr" && gepParts(op).base.type.kind === "pointer";
  return (isSubtraction || isAddress) && varying[0] === operands[0] ? varying[0] : undefined;
}

/** `argument` is a carried argument of the loop's body. */
export function inductionOf(loop: Operation, argument: Value, iteration = iterationOf(loop)): Induction | undefined {
  if (!isInteger(argument.type) && argument.type.kind !== "pointer") return undefined;
  const updates: Operation[] = [];
  let value: Value | undefined = iteration.next(argument);
  while (value !== argument) {
    if (!value?.op || !loop.defines(value) || updates.length === MAX_UPDATES) return undefined;
    updates.unshift(value.op);
    value = advancedOperand(value.op, iteration);
  }
  return {
    argument,
    init: iteration.init(argument),
    updates,
    noSignedWrap: updates.every((op) => hasOverflowFlag(op, "nsw")),
    noUnsignedWrap: updates.every((op) => hasOverflowFlag(op, "nuw")),
  };
}

/** The number of iterations of an `scf.for` whose bounds and step are constants. */
export function constantTripCount(loop: Operation): bigint | undefined {
  const { lower, upper, step, isUnsigned } = forParts(loop);
  const read = (value: Value): bigint | undefined => {
    const constant = constantInteger(value);
    return constant !== undefined && isUnsigned ? BigInt.asUintN(laneWidth(value.type), constant) : constant;
  };
  const [from, to, by] = [lower, upper, step].map(read);
  if (from === undefined || to === undefined || by === undefined || by <= 0n) return undefined;
  return to > from ? (to - from + by - 1n) / by : 0n;
}
