/** Stands in for `src/host/index.ts` in a browser worker, which has no files and no clang. */
import { fail } from "../../src/ir/diagnostics.js";

export const host = {
  isMacOS: false,
  processor: () => ({ architecture: "wasm32", model: "", features: new Set() }),
  clang: (purpose, location) => fail(location, `${purpose} needs clang, which a browser lacks`),
  optimizeWasmAtOnce() {},
  write() {},
  writeError() {},
};
