/** The values that a vector loop carries. Each has its start as its first operand. */

import { countedVector } from "../../ir/types.js";
import { neutralOf, operatorFor } from "../legality/operators.js";
import { typeOf } from "../plan/lowering.js";
import { type Carrying, defineRecipe } from "../plan/recipe.js";
import { undecided } from "./operations.js";

const free = (): number => 0;
const nextVector: Carrying["advance"] = (state, { operands }) => [state.vector(operands[1])];

const asScalar: Carrying = {
  start: (state, { operands }) => [state.lane(operands[0])],
  advance: (state, { operands }) => [state.lane(operands[1])],
};

/** The loop's own counter, which `lower/regions.ts` makes the induction variable. */
export const canonicalInduction = defineRecipe("canonical-induction", {
  gives: "one scalar",
  reads: ["first"],
  cost: free,
  lower: asScalar,
});

export const scalarPhi = defineRecipe("scalar-phi", { ...canonicalInduction });

export const widePhi = defineRecipe("wide-phi", {
  gives: "vector",
  reads: ["vector"],
  cost: free,
  lower: { start: (state, { operands }) => [state.vector(operands[0])], advance: nextVector, isAccumulator: true },
});

/** A phi of an inner loop, until `narrow-to-single-scalars` makes it one of the two above. */
export const undecidedPhi = defineRecipe("phi", { ...undecided, lower: asScalar });

/** `start + step * iteration` in each lane. */
export const wideInduction = defineRecipe("wide-induction", {
  gives: "vector",
  reads: ["first"],
  cost: ({ result }, pricing) => pricing.registers(result) * pricing.costs.vectorOp,
  lower: {
    start(state, phi, from) {
      const { builder, width } = state;
      const type = typeOf(phi.result);
      const [start, step] = phi.operands.map((operand) => builder.broadcast(state.lane(operand), width));
      const first = builder.broadcast(builder.resize(from, type, "signed"), width);
      const numbers = width.isScalable
        ? builder.value("lanes.step", [], state.vectorOf(type))
        : builder.constantVector(state.eachLane, type);
      return [builder.add(builder.mul(builder.add(first, numbers), step), start)];
    },
    advance(state, { operands: [, step] }, [current]) {
      const { builder, width } = state;
      const travel = builder.mul(state.lane(step), state.lanesTimes(1, typeOf(step)));
      return [builder.add(current, builder.broadcast(travel, width))];
    },
  },
});

/** The vector of the trip before. It starts with the start in every lane. */
export const recurrencePhi = defineRecipe("recurrence-phi", {
  gives: "vector",
  reads: ["first", "vector"],
  cost: free,
  lower: {
    start: (state, { operands }) => [state.builder.broadcast(state.lane(operands[0]), state.width)],
    advance: nextVector,
  },
});

/** A partial result in each lane. The start goes into one lane of the first part, and the identity into all others. */
export const reductionPhi = defineRecipe("reduction-phi", {
  gives: "vector",
  reads: ["first", "vector"],
  cost: free,
  lower: {
    start(state, phi, _from, uf) {
      const { builder, width } = state;
      const type = typeOf(phi.result);
      const count = { ...width, lanes: width.lanes / (phi.detail.scale ?? 1) };
      const operator = operatorFor(phi.op);
      const identity = operator && neutralOf(operator, type);
      const start = state.lane(phi.operands[0]);
      if (identity === undefined) return Array(uf).fill(builder.broadcast(start, count));
      const neutral = builder.constant(identity, countedVector(count, type));
      return [builder.insertLane(start, neutral, 0), ...Array(uf - 1).fill(neutral)];
    },
    advance: (state, { operands }, [, ...others]) => [...others, state.vector(operands[1])],
    isPerPart: true,
    isAccumulator: true,
  },
});

/** Gives each vector back some trips later. It has a start for each of those trips: one before the back edge value, the rest after. */
export const delayPhi = defineRecipe("delay-phi", {
  gives: "vector",
  reads: ["vector"],
  cost: free,
  lower: {
    start: (state, { operands: [first, , ...others] }) => [first, ...others].map(state.vector, state),
    advance: (state, { operands }, [, ...waiting]) => [...waiting, state.vector(operands[1])],
  },
  explain: () => ["forwards-lanes", "a load takes its lanes from the registers that were just stored"],
});
