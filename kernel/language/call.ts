/** The arguments of `@f(a, a[1:], N)`. */

import { Pointee } from "../../src/analysis/pointees.js";
import { DiagnosticError, fail, note } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { enclosingModule } from "../../src/ir/symbols.js";
import type { Type } from "../../src/ir/types.js";
import type { HostValue } from "../../src/runtime/program.js";
import { checkArguments, sourceSignature } from "../../src/runtime/signature.js";
import { dataLayoutOf } from "../../src/targets/data-layout.js";
import { arrayFromList } from "./arrays.js";
import { type Cursor, locate } from "./cursor.js";
import { type Expression, readExpression } from "./expression.js";
import type { Scope } from "./scope.js";
import type { Fragment } from "./state.js";
import { isPointedTo, Pointees, plainArray } from "./structs.js";
import { asScalar, BoundArray, type BoundValue, flatten, isList } from "./values.js";

/** A call of no arguments needs no parentheses. */
export function readArguments(cursor: Cursor): Expression[] {
  return cursor.take("(") ? cursor.list(")", () => readExpression(cursor)) : [];
}

function hostValue(value: BoundValue, parameter: Type | undefined, at: Fragment): HostValue {
  if (value instanceof BoundArray) return plainArray(value);
  if (!isList(value)) return asScalar(value, at);
  if (parameter?.kind === "pointer") fail(locate(at), "a pointer has no element type, so name one, as in f32[] [1, 2]");
  return parameter?.kind === "memref" ? plainArray(arrayFromList(value, parameter.element, at)) : flatten(value, at);
}

/** A misfit is reported at `call`, where there is one. */
export function buildArguments(
  fn: Operation,
  expressions: readonly Expression[],
  scope: Scope,
  call?: Fragment,
): HostValue[] {
  const { inputs } = sourceSignature(fn);
  const layout = dataLayoutOf(enclosingModule(fn));
  const pointees = new Pointees(layout);
  const values = expressions.map((expression, position) => {
    const value = scope.evaluate(expression);
    if (inputs[position]?.kind !== "pointer" || value instanceof BoundArray || !isPointedTo(value))
      return hostValue(value, inputs[position], expression.at);
    return pointees.build(value, new Pointee([fn.body.args[position]], layout), expression.at);
  });
  try {
    return checkArguments(fn, values);
  } catch (error) {
    if (!(error instanceof DiagnosticError) || !call) throw error;
    return fail(locate(call), error.diagnostics[0].message, note(fn.location, "the function is defined here"));
  }
}
