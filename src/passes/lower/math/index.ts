/** Replaces exp, log, sin, cos and tanh by polynomials that are within 2 ULP and run on all lanes at once. */
import { CoreBuilder } from "../../../dialects/core-builder.js";
import type { Rewrite } from "../../../dialects/facts.js";
import { Numeric } from "../../../dialects/numeric-builder.js";
import { f32, f64, laneType } from "../../../ir/types.js";
import { definePass } from "../../pass.js";
import { rewriteOps } from "../rewrite.js";
import { isFixed } from "../vector/lanes.js";
import { elementaryFunctions } from "./functions.js";

export const expandMath = definePass("expand-math", "Turns exp, log, sin, cos and tanh into polynomials.", (fn) => {
  const rewrites = Object.entries(elementaryFunctions).map(([name, expand]): [string, Rewrite] => [
    name,
    (op, builder) => {
      const [x] = op.operands;
      if ((x.type.kind !== "vector" && !isFixed(x.type)) || (laneType(x.type) !== f32 && laneType(x.type) !== f64))
        return undefined;
      const constants = op.block === fn.body ? builder : CoreBuilder.atStart(fn.body, op);
      return expand(new Numeric(builder, x.type, constants), x);
    },
  ]);
  rewriteOps(fn, Object.fromEntries(rewrites));
});
