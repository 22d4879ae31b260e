/**
 * Corrects clang's translation of `linear(x : step)`, which sets x to `start + counter * step` in each iteration.
 *
 * Clang multiplies in the type of the directive's counter. That is often unsigned and 32 bits wide, so a pointer with
 * step -2 is sent 2^32 - 2 elements forward. Here the product is taken in the width of x.
 */
import { constantInteger, dropPoisonFlags, gepParts, hasOverflowFlag, widthCasts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64, laneWidth } from "../../ir/types.js";
import { isDirectiveCounter } from "./directives.js";

const isCast = (op: Operation): boolean => widthCasts.includes(op.name);
const uncast = (value: Value): Value => (value.op && isCast(value.op) ? uncast(value.op.operands[0]) : value);
const isSignedOp = (op: Operation): boolean => hasOverflowFlag(op, "nsw");

/** The variable that the value is read from. */
function variableBehind(value: Value): Value | undefined {
  const { op } = uncast(value);
  return op?.name === "llvm.load" ? op.operands[0] : undefined;
}

/** The sums that the variable's values go into. */
function additionsTo(variable: Value): Operation[] {
  const loaded = variable.users().flatMap((user) => (user.name === "llvm.load" ? user.result.users() : []));
  return loaded.filter(({ name }) => name === "arith.addi");
}

/** Beside an unsigned counter, the product does not show the step's sign. The body's own `x += step` does. */
function bodyAddsUnsigned(update: Operation, step: Value): boolean {
  const bits = laneWidth(step.type);
  const constant = constantInteger(step);
  const isUnsignedStep = (amount: Value): boolean =>
    constant === undefined
      ? amount.op?.name === "arith.extui" && amount.op.operands[0].type === step.type
      : constantInteger(amount) === BigInt.asUintN(bits, constant);
  const stores = update.result.users().filter(({ name }) => name === "llvm.store");
  return stores.flatMap((store) => additionsTo(store.operands[1])).some((sum) => isUnsignedStep(sum.operands[1]));
}

function widenProduct(update: Operation, product: Operation, counter: Value): void {
  const [start] = update.operands;
  const [count, step] = product.operands;
  const isCounterSigned = additionsTo(counter).some(isSignedOp);
  const isStepSigned = isCounterSigned ? isSignedOp(product) : !bodyAddsUnsigned(update, step);
  const isPointer = update.name === "llvm.getelementptr";
  const builder = CoreBuilder.before(update);
  const widen = (value: Value, isSigned: boolean): Value =>
    builder.resize(value, isPointer ? i64 : start.type, isSigned ? "signed" : "unsigned");
  const distance = builder.mul(widen(count, isCounterSigned), widen(step, isStepSigned));
  const corrected = isPointer
    ? builder.gep(start, gepParts(update).element, [distance], { inbounds: true })
    : builder.add(start, distance);
  update.replaceWith([corrected]);
}

function correct(update: Operation, product: Operation, counter: Value): void {
  const isNarrow = update.name === "arith.addi" && laneWidth(update.result.type) < 64;
  if (!isNarrow) {
    widenProduct(update, product, counter);
  } else if (constantInteger(product.operands[1]) !== 1n) {
    // The low bits are right, but the product may overflow where x does not.
    dropPoisonFlags(product);
    dropPoisonFlags(update);
  }
}

export function correctLinearClauses(module: Operation): void {
  for (const update of module.nested()) {
    if (update.name !== "arith.addi" && update.name !== "llvm.getelementptr") continue;
    if (update.operands.length !== 2 || !variableBehind(update.operands[0])?.name?.startsWith(".linear.start"))
      continue;
    const product = uncast(update.operands[1]).op;
    if (product?.name !== "arith.muli") continue;
    const counter = variableBehind(product.operands[0]);
    if (counter && isDirectiveCounter(counter)) correct(update, product, counter);
  }
}
