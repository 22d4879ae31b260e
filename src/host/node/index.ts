import { readFileSync } from "node:fs";
import { constants, cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { words } from "../../ir/text.js";
import type { Host, Processor } from "../host.js";
import { caches } from "./caches.js";
import { llvmVersionOf, requireClang } from "./clang.js";
import { runClang } from "./clang-process.js";
import { files } from "./files.js";
import { requireCompiler, requireTool } from "./tools.js";

let known: Processor | undefined;

/** Only Linux lists the features. */
function processor(): Processor {
  known ??= {
    architecture: process.arch === "arm64" ? "aarch64" : "x86_64",
    model: cpus()[0]?.model ?? "",
    features: words(process.platform === "linux" ? readFileSync("/proc/cpuinfo", "utf8") : ""),
  };
  return known;
}

export const nodeHost: Host = {
  isMacOS: process.platform === "darwin",
  files,
  processor,
  caches,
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
  nativeCalls: async () => ({ koffi: (await import("koffi")).default, signals: constants.signals }),
  optimizeWasmAtOnce: (isOn) => setFlagsFromString(isOn ? "--no-liftoff" : "--liftoff"),
  write: (text) => void process.stdout.write(text),
  writeError: (text) => void process.stderr.write(text),
};
