import { spawnSync } from "node:child_process";
import { constants, cpus, homedir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { getOrAdd } from "../../ir/lists.js";
import type { Emulator, Host, Processor } from "../host.js";
import { caches } from "./caches.js";
import { carry } from "./carrying.js";
import { findClang, llvmVersionOf, requireClang } from "./clang.js";
import { runClang } from "./clang-process.js";
import { emulatorFor } from "./emulator.js";
import { files } from "./files.js";
import { requireCompiler, requireTool } from "./tools.js";

const architecture = process.arch === "arm64" ? "aarch64" : process.arch === "riscv64" ? "riscv64" : "x86_64";
const emulators = new Map<string, Emulator>();
let features: ReadonlySet<string> | undefined;

/** As clang's driver passes them on for `native`. Without clang there is no native code, and none are known. */
function askFeatures(): Set<string> {
  const clang = findClang();
  const native = architecture === "x86_64" ? "-march=native" : "-mcpu=native";
  const job = clang && spawnSync(clang, ["-###", native, "-c", "-x", "c", "-"], { encoding: "utf8" }).stderr;
  return new Set(job?.match(/(?<="-target-feature" "\+)[^"]+/g));
}

const thisProcessor: Processor = {
  architecture,
  model: cpus()[0]?.model ?? "",
  get features() {
    features ??= askFeatures();
    return features;
  },
};

export const nodeHost: Host = {
  isMacOS: process.platform === "darwin",
  files,
  carry,
  engine: { platform: `${process.platform} ${process.arch}`, node: process.versions.node },
  clockTick: () => 0,
  variable: (name) => process.env[name],
  processor: () => thisProcessor,
  calibrationPath: () =>
    process.env.LANEBOOK_COSTS ||
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "lanebook", "costs.json"),
  caches,
  clangPath: findClang,
  clang(purpose, location) {
    const path = requireClang(purpose, location);
    return {
      llvm: llvmVersionOf(path),
      run: (args, input, options) => runClang(path, args, input, { location, ...options }),
    };
  },
  tool(name, purpose, location) {
    const path = requireTool(name, purpose, location);
    return { run: (args, input, options) => runClang(path, args, input, { location, ...options }) };
  },
  compiler(name, location) {
    const { path, ...found } = requireCompiler(name, location);
    return { ...found, run: (args, input, options) => runClang(path, args, input, { location, ...options }) };
  },
  emulator: (triple) => getOrAdd(emulators, triple, () => emulatorFor(triple)),
  nativeCalls: async () => ({ koffi: (await import("koffi")).default, signals: constants.signals }),
  optimizeWasmAtOnce: (isOn) => setFlagsFromString(isOn ? "--no-liftoff" : "--liftoff"),
  write: (text) => void process.stdout.write(text),
  writeError: (text) => void process.stderr.write(text),
};
