import { spellType } from "../../../dialects/declaration/index.js";
import { fail } from "../../../ir/diagnostics.js";
import type { Operation } from "../../../ir/operation.js";
import type { Type } from "../../../ir/types.js";
import { valuesOf } from "../rewrite.js";

/** Throws at the first op that has a type which wasm lacks. The casts around such an op are only its symptoms. */
export function refuseTypes(ops: readonly Operation[], isLacking: (type: Type) => boolean): void {
  for (const op of ops.filter(({ name }) => name !== "builtin.unrealized_conversion_cast")) {
    const lacking = valuesOf(op).find(({ type }) => isLacking(type));
    if (!lacking) continue;
    fail(
      op.location,
      `'${op.name}' cannot be lowered for wasm: there is no lowering for it on ${spellType(lacking.type)}`,
    );
  }
}
