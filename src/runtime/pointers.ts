import { fail } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { laneType } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";

const NARROWEST = 32;

/** Compiled code has addresses of at least 32 bits, which narrower pointers can neither hold nor wrap like. */
export function checkPointerWidths(module: Operation): void {
  const layout = dataLayoutOf(module);
  for (const op of module.nested()) {
    for (const value of op.operandsAndResults) {
      const lane = laneType(value.type);
      const bits = lane.kind === "pointer" ? layout.indexBits(lane.addressSpace) : NARROWEST;
      if (bits < NARROWEST) fail(op.location, `only the interpreter runs code whose addresses have ${bits} bits`);
    }
  }
}
