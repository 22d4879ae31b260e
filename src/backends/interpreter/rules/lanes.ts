/** Constants, and the ops whose definition gives their meaning on one lane. */

import { exactFloatType, laneFunctionOf } from "../../../dialects/arith/meaning.js";
import { floatOfBits } from "../../../dialects/arith/rounding.js";
import type { NumberAttr } from "../../../ir/attributes.js";
import { type Lane, POISON, UndefinedBehavior } from "../../../ir/definition.js";
import { required } from "../../../ir/diagnostics.js";
import type { OpName } from "../../../ir/names.js";
import { Block, Operation } from "../../../ir/operation.js";
import { laneCount, laneType, type Type } from "../../../ir/types.js";
import { type Action, identity, type Rule, type Rules } from "../scope.js";
import { filled, type RuntimeValue, Tensor, Unsupported, type Values, zeroOf } from "../values.js";

type Combiner = (a: RuntimeValue, b: RuntimeValue) => RuntimeValue;
type OnLanes = (a: RuntimeValue, b: RuntimeValue, c: RuntimeValue) => RuntimeValue;

const laneOf = (value: RuntimeValue, lane: number): RuntimeValue => (Array.isArray(value) ? value[lane] : value);

/** A scalar among the operands counts for every lane. */
function overLanes(count: number, results: number, compute: OnLanes): OnLanes {
  return (a, b, c) => {
    const lanes: RuntimeValue[] = Array(count).fill(POISON);
    for (let lane = 0; lane < count; lane++) lanes[lane] = compute(laneOf(a, lane), laneOf(b, lane), laneOf(c, lane));
    return results === 1 ? lanes : [0, 1].map((result) => lanes.map((both) => laneOf(both, result)));
  };
}

function overTensors(results: number, compute: OnLanes): Action {
  return (...operands: RuntimeValue[]) => {
    const [{ sizes, elements }, ...others] = operands.filter((operand) => operand instanceof Tensor);
    if (others.some((other) => other.sizes.join() !== sizes.join())) throw new UndefinedBehavior("the shapes differ");
    const [a, b, c] = operands.map((operand) => (operand instanceof Tensor ? operand.elements : operand));
    const lanes = overLanes(elements.length, results, compute)(a, b, c) as Values;
    return results === 1 ? new Tensor(sizes, lanes) : lanes.map((one) => new Tensor(sizes, one as Values));
  };
}

/** Lifts a function of up to three lanes to the op's type. */
export function lanewise(op: Operation, compute: Action): Action {
  const { type } = op.result;
  if (type.kind === "vector") return overLanes(laneCount(type), op.results.length, compute as OnLanes);
  return laneType(type) === type ? compute : overTensors(op.results.length, compute as OnLanes);
}

export const arithmeticRule: Rule = (op) => {
  if (op.result.type.kind === "memref") throw new Unsupported("arithmetic on a memref");
  return lanewise(op, required(laneFunctionOf(op), "meaning"));
};

/** The binary op `name` on two values of the type. */
export function combiner(name: OpName, type: Type, near: Operation): Combiner {
  const op = new Operation(name, near.location, { operands: new Block([type, type]).args, resultTypes: [type] });
  return lanewise(op, required(laneFunctionOf(op), "meaning")) as Combiner;
}

function numberOf(attribute: NumberAttr): Lane {
  if (attribute.kind === "integer") return BigInt.asIntN(attribute.type.width, attribute.value);
  return floatOfBits(attribute.bits, exactFloatType(attribute.type));
}

function constantValue(op: Operation): RuntimeValue {
  const value = op.attributes.get("value");
  if (value?.kind === "integer" || value?.kind === "float") return numberOf(value);
  if (value?.kind !== "dense") throw new Unsupported("a constant of this kind");
  const { type } = op.result;
  const numbers = value.elements.map(numberOf);
  const lanes = Array.from({ length: laneCount(type) }, (_, lane) => numbers[lane % numbers.length]);
  return type.kind === "tensor" ? new Tensor(type.shape, lanes) : lanes;
}

function always(compute: (op: Operation) => RuntimeValue): Rule {
  return (op) => {
    const value = compute(op);
    return () => value;
  };
}

const constant = always(constantValue);
const poison = always((op) => filled(op.result.type, () => POISON));
const zero = always((op) => filled(op.result.type, zeroOf));

function frozen(value: RuntimeValue, zeros: RuntimeValue): RuntimeValue {
  if (Array.isArray(value)) return value.map((member, position) => frozen(member, laneOf(zeros, position)));
  return value === POISON ? zeros : value;
}

export const constantRules: Rules = {
  "arith.constant": constant,
  "index.constant": constant,
  "index.bool.constant": constant,
  "llvm.mlir.constant": constant,
  "ub.poison": poison,
  "llvm.mlir.poison": poison,
  "llvm.mlir.zero": zero,
  "llvm.mlir.undef": (op, scope) => (scope.machine.options.undefIsPoison ? poison : zero)(op, scope),
  "llvm.freeze"(op, scope) {
    if (scope.machine.options.freezeKeepsPoison) return identity(op, scope);
    const zeros = filled(op.result.type, zeroOf);
    return (value: RuntimeValue) => frozen(value, zeros);
  },
  "arith.select"(op) {
    const select = lanewise(op, required(laneFunctionOf(op), "meaning")) as OnLanes;
    const poisoned = filled(op.result.type, () => POISON);
    return (condition: RuntimeValue, a: RuntimeValue, b: RuntimeValue) =>
      condition === POISON ? poisoned : select(condition, a, b);
  },
};
