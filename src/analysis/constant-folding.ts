/** Runs an op on constant operands, through the `evaluate` of its definition. */

import { type Attribute, denseAttr, type NumberAttr, numberAttr } from "../ir/attributes.js";
import { type Lane, type Scalar, UndefinedBehavior } from "../ir/definition.js";
import { range } from "../ir/lists.js";
import { type Operation, typesOf } from "../ir/operation.js";
import { laneType } from "../ir/types.js";

const MOST_LANES = 256;

/** A number does not keep the payload of a NaN. */
const isOrdinary = (lane: Lane | symbol): lane is Scalar => typeof lane !== "symbol" && !Number.isNaN(lane);

function lanesOf(constant: Attribute | undefined): readonly NumberAttr[] | undefined {
  if (constant?.kind === "dense") return constant.elements.length > 0 ? constant.elements : undefined;
  return constant?.kind === "integer" || constant?.kind === "float" ? [constant] : undefined;
}

/** One lane of each result, unless one is poison or NaN, or the op has undefined behavior. */
export function evaluateLane(op: Operation, operands: readonly Scalar[]): Scalar[] | undefined {
  if (!op.definition?.evaluate || !operands.every(isOrdinary)) return undefined;
  try {
    const lanes = [op.definition.evaluate(operands, op)].flat();
    return lanes.every(isOrdinary) ? lanes : undefined;
  } catch (error) {
    if (error instanceof UndefinedBehavior) return undefined;
    throw error;
  }
}

/** A transcendental is left to the backend, so that a constant and a variable operand give the same bits. */
export function foldConstants(op: Operation, operands: readonly (Attribute | undefined)[]): Attribute[] | undefined {
  if (!op.definition?.evaluate) return undefined;
  const inputs = operands.map(lanesOf);
  if (!inputs.every((lanes) => lanes !== undefined) || op.definition.isInexact) return undefined;
  const count = Math.max(1, ...inputs.map((lanes) => lanes.length));
  const givesNumbers = typesOf(op.results).every((type) => ["integer", "index", "float"].includes(laneType(type).kind));
  if (count > MOST_LANES || !givesNumbers) return undefined;
  const operandsAt = (lane: number): Scalar[] => inputs.map((lanes) => (lanes[lane] ?? lanes[0]).value);
  const rows = range(count).map((lane) => evaluateLane(op, operandsAt(lane)));
  if (!rows.every((row) => row !== undefined)) return undefined;
  return op.results.map(({ type, index }) => {
    const lanes = rows.map((row) => numberAttr(row[index], laneType(type)));
    return laneType(type) === type ? lanes[0] : denseAttr(type, lanes);
  });
}
