/** Which parameters and results of a function are unsigned to its author, so that a report shows 190 and not -66. */
import { isMeantUnsigned, unsignedType } from "../analysis/signedness.js";
import type { Operation } from "../ir/operation.js";
import { argumentAttribute } from "../ir/symbols.js";
import type { Type } from "../ir/types.js";
import { sourceSignature } from "../runtime/signature.js";
import { declaredSigns } from "../syntax/c/declarations.js";

export interface ShownSignature {
  readonly inputs: readonly Type[];
  readonly results: readonly Type[];
  /** For each parameter, whether it points to unsigned integers. Undefined where nothing says. */
  readonly pointsToUnsigned: readonly (boolean | undefined)[];
}

function isResultUnsigned(fn: Operation, position: number): boolean {
  const attributes = fn.attribute("res_attrs", "array")?.elements[position];
  if (attributes?.kind === "dictionary" && attributes.entries.has("llvm.zeroext")) return true;
  const returned = fn.nested().flatMap((op) => (op.name.endsWith(".return") ? (op.operands[position] ?? []) : []));
  return returned.some((value) => isMeantUnsigned(value));
}

/** The signature as it was read, with unsigned types where the declaration or the code says so. */
export function shownSignature(fn: Operation): ShownSignature {
  const { inputs, results } = sourceSignature(fn);
  const declared = declaredSigns(fn);
  // A struct that is passed by value may become several parameters, or add one for the result.
  const parameters = declared?.parameters.length === inputs.length ? declared.parameters : [];
  const isParameterUnsigned = (type: Type, at: number): boolean =>
    parameters[at] ??
    (!!argumentAttribute(fn, at, "llvm.zeroext") ||
      (fn.body.args[at].type === type && isMeantUnsigned(fn.body.args[at])));
  return {
    inputs: inputs.map((type, at) => (isParameterUnsigned(type, at) ? unsignedType(type) : type)),
    results: results.map((type, at) => ((declared?.result ?? isResultUnsigned(fn, at)) ? unsignedType(type) : type)),
    pointsToUnsigned: inputs.map((_, at) => parameters[at]),
  };
}
