/** Gives a reason to each source loop that no pass has spoken for. */
import type { Blocker } from "../../analysis/blocker.js";
import type { Operation } from "../../ir/operation.js";
import { untied } from "../../vectorizer/explain/root-causes.js";
import { defineModulePass } from "../pass.js";
import { uncountedLoop } from "./search-loops.js";

function reasonFor(loop: Operation): Blocker {
  const { location } = loop;
  if (loop.name === "scf.while") return untied(uncountedLoop(loop));
  const message = loop.has("loop")
    ? `this ${loop.name} holds something that cannot be lowered to loads and stores`
    : "its control flow could not be structured";
  return { code: "unsupported-op", message, location };
}

export const explainLeftovers = defineModulePass(
  "explain-leftovers",
  "Says why each loop that is left has no vector form.",
  (module, { remarks }) => {
    const survivors = new Map(module.nested().map((op) => [remarks.verdictOf(op), op]));
    for (const verdict of remarks.loops) {
      if (verdict.vectorized || verdict.blockers.length > 0) continue;
      const loop = survivors.get(verdict);
      const message = "no loop is left: it never runs, or nothing depends on what it does";
      verdict.blockers.push(loop ? reasonFor(loop) : { code: "removed", message, location: verdict.location });
    }
  },
);
