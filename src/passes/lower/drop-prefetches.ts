import { calleeName } from "../../ir/symbols.js";
import { definePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";

export const dropPrefetches = definePass("drop-prefetches", "Removes prefetches, which wasm does not have.", (fn) =>
  rewriteOps(fn, { "llvm.call": (call) => (calleeName(call)?.startsWith("llvm.prefetch") ? [] : undefined) }),
);
