/** Finds the user's programs other than clang. */
import { existsSync, readdirSync } from "node:fs";
import { delimiter } from "node:path";
import which from "which";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import type { ToolName } from "../host.js";

const tools: Record<ToolName, { readonly variable: string; readonly install: string }> = {
  rustc: { variable: "LANEBOOK_RUSTC", install: "apt install rustc, or rustup" },
  "mlir-opt": {
    variable: "LANEBOOK_MLIR_OPT",
    install: "apt install mlir-19-tools or a higher number, or brew install llvm",
  },
  "c++filt": { variable: "LANEBOOK_CXXFILT", install: "apt install binutils" },
};

/** Debian installs LLVM's programs under names such as `mlir-opt-19`. */
function newestNumbered(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(existsSync);
  const versions = folders
    .flatMap((folder) => readdirSync(folder))
    .flatMap((file) => (file.startsWith(`${name}-`) ? Number(file.slice(name.length + 1)) || [] : []));
  return versions.length > 0 ? `${name}-${Math.max(...versions)}` : undefined;
}

export function findTool(name: ToolName): string | undefined {
  const onPath = (program?: string): string | undefined =>
    (program && which.sync(program, { nothrow: true })) || undefined;
  const chosen = process.env[tools[name].variable];
  return chosen ? onPath(chosen) : (onPath(name) ?? onPath(newestNumbered(name)));
}

export function requireTool(name: ToolName, purpose: string, location: Location): string {
  const { variable, install } = tools[name];
  const chosen = process.env[variable];
  const problem = chosen
    ? `${variable} is "${chosen}", which is not a program. Correct it, or unset it`
    : `none is on PATH. Install it (${install}), or set ${variable} to its path`;
  return findTool(name) ?? fail(location, `${purpose} needs ${name}, but ${problem}.`);
}
