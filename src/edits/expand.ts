/** Emits polynomials and trip counts as arithmetic, in i64 by default. It wraps, and has no flags, so it may run anywhere. */

import type { Polynomial } from "../analysis/polynomial.js";
import { constantInteger, forParts } from "../dialects/accessors.js";
import type { CoreBuilder } from "../dialects/core-builder.js";
import type { Operation, Value } from "../ir/operation.js";
import { i64, type Type } from "../ir/types.js";

export function expandInteger(builder: CoreBuilder, polynomial: Polynomial, type: Type = i64): Value {
  const terms = polynomial.terms.map(({ coefficient, atoms }) => {
    const factors = atoms.map((atom) => {
      if (atom.kind === "counter") throw new Error("internal error: a counter is not invariant");
      const { value, extension } = atom;
      return value.type.kind === "pointer"
        ? builder.cast("llvm.ptrtoint", value, type)
        : builder.resize(value, type, extension);
    });
    const all = coefficient === 1n && factors.length > 0 ? factors : [...factors, builder.constant(coefficient, type)];
    return all.reduce((a, b) => builder.mul(a, b));
  });
  return terms.length === 0 ? builder.constant(0, type) : terms.reduce((a, b) => builder.add(a, b));
}

export function expandAddress(builder: CoreBuilder, base: Value, offset: Polynomial): Value {
  return offset.constant === 0n ? base : builder.offsetBytes(base, expandInteger(builder, offset));
}

/** Whether an `scf.for` runs at all. */
export function emitRuns(builder: CoreBuilder, loop: Operation): Value {
  const { lower, upper, isUnsigned } = forParts(loop);
  return builder.cmpi(isUnsigned ? "ult" : "slt", lower, upper);
}

/** How often an `scf.for` runs, as an i64. */
export function expandTripCount(builder: CoreBuilder, loop: Operation): Value {
  const { lower, upper, step, isUnsigned } = forParts(loop);
  const [from, to, by] = [lower, upper, step].map((value) =>
    builder.resize(value, i64, isUnsigned ? "unsigned" : "signed"),
  );
  const runs = emitRuns(builder, loop);
  const span = builder.sub(to, from);
  if (constantInteger(step) === 1n) return builder.select(runs, span, 0);
  // The step of a loop that does not run may be 0.
  const divisor = constantInteger(step) ? by : builder.apply("arith.maxui", [builder.freeze(by), 1]);
  return builder.select(runs, builder.add(builder.apply("arith.divui", [builder.sub(span, 1), divisor]), 1), 0);
}
