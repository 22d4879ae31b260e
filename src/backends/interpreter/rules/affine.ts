/** The `affine` dialect. */

import { ceilDivide, floorDivide } from "../../../dialects/arith/integer-meanings.js";
import { mapOf } from "../../../dialects/declaration/affine-maps.js";
import { atomicCombiner, emptyReduction } from "../../../dialects/memref/atomics.js";
import type { AffineExpr, AffineOperator } from "../../../ir/affine.js";
import { DYNAMIC_ENTRY } from "../../../ir/attributes.js";
import { POISON, UndefinedBehavior } from "../../../ir/definition.js";
import type { AttributeName } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { larger, smaller } from "../../../ir/ranges.js";
import { elementOf } from "../../../ir/types.js";
import { elementAccess } from "../memrefs.js";
import { listAction, nothing, type Rule, type Rules } from "../scope.js";
import { defined, filled, type MaybePoison, type MemRef, type RuntimeValue, type Values } from "../values.js";
import { combiner } from "./lanes.js";
import { boxLoop, countedLoop } from "./loops.js";

type Operand = MaybePoison<bigint>;

function positive(divisor: bigint): bigint {
  if (divisor <= 0n) throw new UndefinedBehavior(`an affine divisor is ${divisor}, and must be positive`);
  return divisor;
}

const operators: Record<AffineOperator, (a: bigint, b: bigint) => bigint> = {
  add: (a, b) => BigInt.asIntN(64, a + b),
  mul: (a, b) => BigInt.asIntN(64, a * b),
  mod: (a, b) => a - b * floorDivide(a, positive(b)),
  floordiv: (a, b) => floorDivide(a, positive(b)),
  ceildiv: (a, b) => ceilDivide(a, positive(b)),
};

/** The operands are the dimensions, then the symbols. */
function evaluate(expr: AffineExpr, dims: number, operands: Values): bigint {
  switch (expr.kind) {
    case "constant":
      return expr.value;
    case "dim":
    case "symbol":
      return defined(operands[expr.position + (expr.kind === "dim" ? 0 : dims)] as Operand, "an operand");
    default:
      return operators[expr.kind](evaluate(expr.lhs, dims, operands), evaluate(expr.rhs, dims, operands));
  }
}

function applierOf(op: Operation, name: AttributeName): { inputs: number; apply(operands: Values): bigint[] } {
  const { dims, symbols, results } = mapOf(op, name);
  return { inputs: dims + symbols, apply: (operands) => results.map((expr) => evaluate(expr, dims, operands)) };
}

/** The results of the lower and of the upper map. Their operands are taken off the list. */
function boundsReader(
  op: Operation,
  lower: AttributeName,
  upper: AttributeName,
): (operands: RuntimeValue[]) => bigint[][] {
  const maps = [applierOf(op, lower), applierOf(op, upper)];
  return (operands) => maps.map((map) => map.apply(operands.splice(0, map.inputs)));
}

function choosing(choose: (a: bigint, b: bigint) => bigint): Rule {
  return (op) => {
    const map = applierOf(op, "map");
    return (...operands: Operand[]) => (operands.includes(POISON) ? POISON : map.apply(operands).reduce(choose));
  };
}

interface Reduction {
  readonly neutral: RuntimeValue;
  combine(total: RuntimeValue, value: RuntimeValue): RuntimeValue;
}

const parallel: Rule = (op, scope) => {
  const body = scope.region(op.regions[0]);
  const iterate = boxLoop(op, scope.machine);
  const bounds = boundsReader(op, "lowerBoundsMap", "upperBoundsMap");
  const steps = op.numbers("steps").map(BigInt);
  const groups = (["lowerBoundsGroups", "upperBoundsGroups"] as const).map(
    (name) => op.attribute(name, "dense")?.elements ?? [],
  );
  const groupSize = (side: number, dimension: number) => Number(groups[side][dimension % groups[side].length].value);
  const reductions = op.numbers("reductions").map((number, position): Reduction => {
    const name = atomicCombiner(number)?.name;
    const { type } = op.results[position];
    const neutral = filled(type, (lane) => emptyReduction(number, lane));
    return { neutral, combine: name ? combiner(name, type, op) : (_: RuntimeValue, last: RuntimeValue) => last };
  });
  return listAction(op, (operands) => {
    const [lowers, uppers] = bounds(operands);
    const box = steps.map((step, dimension) => ({
      lower: lowers.splice(0, groupSize(0, dimension)).reduce(larger),
      upper: uppers.splice(0, groupSize(1, dimension)).reduce(smaller),
      step,
    }));
    let totals: Values = reductions.map(({ neutral }) => neutral);
    iterate(box, (point) => {
      totals = body(point).map((value, position) => reductions[position].combine(totals[position], value));
    });
    return totals;
  });
};

/** The sizes of the dimensions after the first, whose own size bounds nothing. */
function innerBasis(op: Operation, dynamic: RuntimeValue[], rank: number): bigint[] {
  const fill = (size: bigint) => (size === DYNAMIC_ENTRY ? defined(dynamic.shift() as Operand, "a size") : size);
  const basis = op.integers("static_basis").map(fill);
  return basis.slice(basis.length - (rank - 1));
}

export const affineRules: Rules = {
  "affine.apply": choosing(larger),
  "affine.max": choosing(larger),
  "affine.min": choosing(smaller),
  "affine.parallel": parallel,
  "affine.prefetch": nothing,
  "affine.for"(op, scope) {
    const run = countedLoop(op, scope);
    const bounds = boundsReader(op, "lowerBoundMap", "upperBoundMap");
    const step = op.required("step", "integer").value;
    return listAction(op, (operands) => {
      const [lowers, uppers] = bounds(operands);
      return run({ lower: lowers.reduce(larger), upper: uppers.reduce(smaller), step }, operands);
    });
  },
  "affine.if"(op, scope) {
    const [then, otherwise] = op.regions.map((region) => scope.region(region));
    const { dims, constraints } = op.required("condition", "integerSet").set;
    return listAction(op, (operands) => {
      const holds = constraints.every(({ expr, equality }) => {
        const value = evaluate(expr, dims, operands);
        return equality ? value === 0n : value >= 0n;
      });
      return (holds ? then : otherwise)([]);
    });
  },
  "affine.load"(op, { machine }) {
    const { load } = elementAccess(op, op.result.type, machine);
    const map = applierOf(op, "map");
    return (memref: MemRef, ...operands: Operand[]) => load(memref, map.apply(operands));
  },
  "affine.store"(op, { machine }) {
    const { store } = elementAccess(op, elementOf(op.operands[1].type), machine);
    const map = applierOf(op, "map");
    return (value: RuntimeValue, memref: MemRef, ...operands: Operand[]) => store(value, memref, map.apply(operands));
  },
  "affine.delinearize_index": (op) =>
    listAction(op, ([linear, ...dynamic]) => {
      if (linear === POISON) return op.results.map(() => POISON);
      let rest = linear as bigint;
      const inner = innerBasis(op, dynamic, op.results.length).reverse();
      const digits = inner.map((size) => {
        const digit = operators.mod(rest, size);
        rest = operators.floordiv(rest, size);
        return digit;
      });
      return [rest, ...digits.reverse()];
    }),
  "affine.linearize_index": (op) =>
    listAction(op, (operands) => {
      const indices = operands.splice(0, op.segments()[0].length);
      if (indices.includes(POISON)) return [POISON];
      const inner = innerBasis(op, operands, indices.length);
      return [(indices as bigint[]).reduce((sum, digit, at) => operators.add(sum * inner[at - 1], digit))];
    }),
};
