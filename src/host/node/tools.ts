/** Finds the user's programs other than clang. */
import { existsSync, readdirSync } from "node:fs";
import { basename, delimiter } from "node:path";
import which from "which";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import type { Compiler, ToolName } from "../host.js";
import { requireClang } from "./clang.js";
import { versionText } from "./clang-process.js";

const COMPILER_NAME = /(?:^|-)(?:clang|clang\+\+|gcc|g\+\+|cc|c\+\+)(?:-?[\d.]+|-mp-\d+)?$/;
const LLVM_TOOLS = "apt install llvm-19 or a higher number, or brew install llvm";

const tools: Record<ToolName, { readonly variable: string; readonly install: string }> = {
  rustc: { variable: "LANEBOOK_RUSTC", install: "apt install rustc, or rustup" },
  "mlir-opt": {
    variable: "LANEBOOK_MLIR_OPT",
    install: "apt install mlir-19-tools or a higher number, or brew install llvm",
  },
  opt: { variable: "LANEBOOK_OPT", install: LLVM_TOOLS },
  "llvm-mca": { variable: "LANEBOOK_LLVM_MCA", install: LLVM_TOOLS },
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
  // An unnumbered `opt` is often far older than the clang whose IR it would get.
  return chosen ? onPath(chosen) : (onPath(newestNumbered(name)) ?? onPath(name));
}

export function requireTool(name: ToolName, purpose: string, location: Location): string {
  const { variable, install } = tools[name];
  const chosen = process.env[variable];
  const problem = chosen
    ? `${variable} is "${chosen}", which is not a program. Correct it, or unset it`
    : `none is on PATH. Install it (${install}), or set ${variable} to its path`;
  return findTool(name) ?? fail(location, `${purpose} needs ${name}, but ${problem}.`);
}

export function requireCompiler(name: string, location: Location): Omit<Compiler, "run"> & { readonly path: string } {
  // Nothing else is ever run, and many programs answer `--version` as gcc does.
  if (!COMPILER_NAME.test(basename(name)))
    fail(location, `${name} is not the name of a clang or a gcc, such as clang-19 or gcc-14`);
  const path = name === "clang" ? requireClang("The comparison", location) : which.sync(name, { nothrow: true });
  const advice = name.includes("/") ? "Correct the path" : `Install it (apt install ${name}), or name another`;
  if (!path) return fail(location, `there is no program ${name}. ${advice}.`);
  const text = versionText(path);
  const family = /clang version/.test(text) ? "clang" : /Free Software Foundation/.test(text) ? "gcc" : undefined;
  if (!family) return fail(location, `${path} does not answer --version as clang or gcc does`);
  return { name, path, family, version: text.split("\n")[0] };
}
