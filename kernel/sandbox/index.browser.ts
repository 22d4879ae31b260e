import type { Compile } from "../../src/check/compiled.js";
import { host } from "../../src/host/index.js";

/** A check leaves native code out where there is no clang. If it is asked for all the same, the host says why not. */
export const compileInSandbox: Compile = async (module) => {
  host.clang("Native code", module.location);
  throw new Error("internal error: a browser cannot run native code");
};
