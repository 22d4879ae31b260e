/** Checks a function with the options of the command line and of cells. */
import type { BackendName, HostValue } from "../backends/program.js";
import { checkPasses } from "../check/index.js";
import type { CheckReport } from "../check/report.js";
import type { Operation } from "../ir/operation.js";
import { load } from "./emit.js";
import { type OptimizeOptions, passOptions, resolvePasses } from "./optimize.js";

/** The function must be visible, or the pipeline may drop it. */
export function checkFunction(
  module: Operation,
  name: string,
  { backend, args, ...options }: OptimizeOptions & { backend: BackendName; args?: readonly HostValue[] },
): Promise<CheckReport> {
  return checkPasses(module, name, resolvePasses(options.passes), {
    ...passOptions(options),
    args,
    backend:
      backend === "interp"
        ? undefined
        : { name: backend, load: (optimized, run) => load(optimized, backend, { ...run, entries: [name] }) },
  });
}
