/** Variables that outlive an iteration, and how values reach the result. */
import { newArray, newScalar } from "./memory.js";
import { elementAt, ownIndex } from "./places.js";
import { anyOf, cast, constant, upTo, valueIn } from "./values.js";

/** Makes a value part of the result. */
export function keep(scope, value) {
  if (scope.loops.length === 0)
    return scope.line(`${value.type.isFloat ? "observe_float" : "observe"}(${value.text});`);
  const array = newArray(scope.fn, anyOf(value.type));
  scope.line(`${elementAt(array, ownIndex(scope))} = ${value.text};`);
}

/**
 * Declares a variable in front of one of the loops around, and keeps it after that loop. It crosses `omp simd` only
 * with a clause, which is a function of its name.
 */
export function carry(scope, start, { domain = anyOf(start.type), clause } = {}) {
  const { loops, random } = scope;
  const outermost = loops.findLastIndex((loop) => loop.clauses) + (clause ? 0 : 1);
  const crossed = loops.slice(random.between(Math.max(0, outermost), loops.length - 1));
  const [{ before, after }] = crossed;
  const variable = valueIn(domain, before.declare(cast(start, domain.type), "c").text);
  for (const loop of crossed) loop.clauses?.push(clause(variable.text));
  after.push(() => keep(before, variable));
  return variable;
}

export const startOf = (scope, type) =>
  scope.random.chance(0.7) ? constant(scope.random.between(0, 3), type) : newScalar(scope.fn, upTo(type, 50));
