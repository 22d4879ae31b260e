import { definePass } from "../pass.js";
import { applyRewrite } from "./rewrite.js";

export const expandArith = definePass(
  "expand-arith",
  "Spells rounded divisions, extended arithmetic and float classes with plainer ops.",
  (fn) => {
    for (const op of fn.nested()) {
      if (op.definition?.expand && op.has("lanewise")) applyRewrite(op, op.definition.expand);
    }
  },
);
