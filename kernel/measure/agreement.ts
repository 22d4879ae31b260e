/** Whether two calls did the same: their results, and what they left in their arrays. */

import type { Scalar } from "../../src/ir/definition.js";
import type { Operation } from "../../src/ir/operation.js";
import type { Type } from "../../src/ir/types.js";
import { arraysIn, bytesOf, elementCount, isArrayValue } from "../../src/runtime/arrays.js";
import type { HostValue } from "../../src/runtime/program.js";
import { sourceSignature } from "../../src/runtime/signature.js";
import type { Outcome } from "./execute.js";
import { scalarsOf, spellScalar } from "./spell.js";

export interface Agreement {
  /** The first difference beyond the tolerance. */
  readonly difference?: string;
  /** The largest that was tolerated, relative to the values or to 1, whichever is more. */
  readonly error: number;
}

interface Observed {
  readonly what: string;
  readonly value: HostValue;
  readonly type: Type;
}

const epsilons: Record<string, number | undefined> = { bf16: 2 ** -7, f16: 2 ** -10, f32: 2 ** -23 };
const FEWEST_TERMS = 16;

/** The length of the longest array, or 1. */
export function elementsOf(args: readonly HostValue[]): number {
  return arraysIn(args).reduce((most, { shape }) => Math.max(most, elementCount(shape)), 1);
}

/** An address says nothing, since each call has its own memory. */
function observations(fn: Operation, { args, results }: Outcome): Observed[] {
  const signature = sourceSignature(fn);
  const returned = results.map((value, at) => ({ what: `result ${at + 1}`, value, type: signature.results[at] }));
  const arrays = args.flatMap((value, at) =>
    arraysIn([value]).map((array) => {
      const what = `${array === value ? "" : "an array behind "}argument ${at + 1}`;
      return { what, value: array, type: array.element };
    }),
  );
  return [...returned.filter(({ type }) => type.kind !== "pointer"), ...arrays];
}

/** What `compareOutcomes` looks at in such a call. */
export function comparedParts(fn: Operation, outcome: Outcome): ("results" | "array arguments")[] {
  const observed = observations(fn, outcome).length;
  const arrays = outcome.args.flatMap((value) => arraysIn([value])).length;
  return [...(observed > arrays ? ["results" as const] : []), ...(arrays > 0 ? ["array arguments" as const] : [])];
}

function haveSameBytes(a: HostValue, b: HostValue): boolean {
  if (!isArrayValue(a) || !isArrayValue(b)) return false;
  const [first, second] = [bytesOf(a), bytesOf(b)];
  let same = 0;
  while (same < first.length && first[same] === second[same]) same++;
  return same === first.length && same === second.length;
}

function relativeError(a: Scalar, b: Scalar): number {
  if (typeof a === "bigint" || typeof b === "bigint") return Infinity;
  return Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b), 1);
}

/**
 * Bit for bit, but that all NaNs are alike. When `floatsMayDiffer`, floats get the usual bound on a reordered sum:
 * the unit roundoff times the number of terms.
 */
export function compareOutcomes(
  [fn, first]: readonly [Operation, Outcome],
  [otherFn, second]: readonly [Operation, Outcome],
  floatsMayDiffer: boolean,
): Agreement {
  const [ours, theirs] = [observations(fn, first), observations(otherFn, second)];
  const terms = Math.max(elementsOf(first.args), FEWEST_TERMS);
  let error = 0;
  if (ours.length !== theirs.length) return { difference: "they have different numbers of results and arrays", error };

  for (const [position, { what, value, type }] of ours.entries()) {
    const other = theirs[position];
    if (haveSameBytes(value, other.value)) continue;
    const { scalars, lane } = scalarsOf(value, type);
    const { scalars: others, lane: otherLane } = scalarsOf(other.value, other.type);
    if (scalars.length !== others.length) return { difference: `${what} differs in length`, error };
    const tolerance = terms * (epsilons[lane.kind === "float" ? lane.name : ""] ?? Number.EPSILON);
    for (const [index, scalar] of scalars.entries()) {
      if (Object.is(scalar, others[index])) continue;
      const found = relativeError(scalar, others[index]);
      if (!(floatsMayDiffer && found <= tolerance)) {
        const place = typeof value === "object" ? `element ${index} of ${what}` : what;
        return {
          difference: `${place} is ${spellScalar(scalar, lane)} against ${spellScalar(others[index], otherLane)}`,
          error,
        };
      }
      error = Math.max(error, found);
    }
  }
  return { error };
}
