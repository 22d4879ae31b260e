import type { Value } from "../ir/operation.js";
import { isInteger } from "../ir/types.js";
import type { Polynomial } from "./polynomial.js";
import type { ScalarEvolution } from "./scalar-evolution.js";

/** A value that is `start + step * iteration`, with no assumption. For a pointer these are bytes past `base`. */
export interface Progression {
  readonly base?: Value;
  readonly start: Polynomial;
  readonly step: Polynomial;
}

export function progressionOf(value: Value, evolution: ScalarEvolution): Progression | undefined {
  const { loop } = evolution;
  const isPointer = value.type.kind === "pointer";
  if (!loop || !(isPointer || (isInteger(value.type) && value.type.width <= 64))) return undefined;
  const address = isPointer ? evolution.address(value) : undefined;
  const { value: polynomial, assumptions } = address ?? evolution.modular(value);
  if (assumptions.length > 0 || (address && loop.defines(address.base))) return undefined;
  const linear = evolution.linear(polynomial);
  return linear && { ...linear, base: address?.base };
}
