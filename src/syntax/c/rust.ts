/** Rust, through the user's rustc. Iterators are calls until they are inlined, so LLVM optimizes first, short of vectors. */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { FUNCTION_ATTRIBUTES, isExternallyVisible, SOURCE_NAME, stringsOf } from "../../dialects/llvm/functions.js";
import { isDefinition } from "../../dialects/llvm/linking.js";
import { addFeatures, OWN_PROCESSOR } from "../../dialects/llvm/processor.js";
import { neededSymbols } from "../../dialects/llvm/reachability.js";
import type { ClangRun } from "../../host/host.js";
import { host } from "../../host/index.js";
import { runTranslator } from "../../host/translators.js";
import { unitAttr } from "../../ir/attributes.js";
import { checkLimit } from "../../ir/limits.js";
import type { Source } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, definedFunctions, hasBody, symbolName } from "../../ir/symbols.js";
import { addDemangledNames } from "./demangle.js";
import type { CompiledC } from "./index.js";
import { CSource, isLibraryFile } from "./locations.js";

const PURPOSE = "Compiling Rust";
const DEFAULTS: Record<string, string> = { "--edition": "2021", "--crate-name": "cell", "--crate-type": "lib" };
/** Without `link-dead-code`, a small function has no code of its own. */
const CODE_OPTIONS =
  `opt-level=3 debuginfo=1 codegen-units=1 panic=abort link-dead-code no-vectorize-loops no-vectorize-slp
  llvm-args=-unroll-threshold=0 llvm-args=-unroll-partial-threshold=0 llvm-args=-unroll-runtime=false
  llvm-args=-unroll-allow-peeling=false llvm-args=-disable-loop-idiom-all`.split(/\s+/);
/** The features that Lanebook's targets go by, and that rustc and LLVM spell alike. */
const FEATURE = /^target_feature="(sse2|avx2|avx512bw|fma|neon)"$/gm;

/** A panic needs Rust's runtime to print its message. Here it stops the program at the same place, as a trap. */
function trapOnPanic(module: Operation): void {
  const isPanic = (fn: Operation): boolean =>
    fn.has("function") &&
    !hasBody(fn) &&
    fn.attributes.has(SOURCE_NAME) &&
    stringsOf(fn, FUNCTION_ATTRIBUTES).includes("noreturn");
  const panics = module.body.ops().filter(isPanic);
  const names = new Set(panics.map(symbolName));
  for (const call of module.nested().filter((op) => op.name === "llvm.call" && names.has(calleeName(op) ?? ""))) {
    CoreBuilder.before(call).create("llvm.intr.trap", {});
    call.erase();
  }
}

/** `link-dead-code` also keeps each function of Rust's library that was inlined. */
function dropUnusedLibrary(module: Operation, source: Source): void {
  const own = module.body
    .ops()
    .filter(
      (op) =>
        isDefinition(op) &&
        isExternallyVisible(op) &&
        !(op.has("function") && op.location.source !== source && isLibraryFile(op.location.source.name)),
    );
  const needed = neededSymbols(module, own);
  for (const op of module.body.ops()) if (!needed.has(op)) op.erase();
}

export async function compileRust(source: Source): Promise<CompiledC> {
  const start = { source, line: 1, column: 1 };
  checkLimit("sourceSize", source.text.length, start);
  const places = new CSource(source, "rust");
  const own = (source.flags ?? []).filter((flag) => flag !== "-O" && flag !== "-g");
  const defaults = Object.entries(DEFAULTS).filter(([name]) => !own.some((flag) => flag.startsWith(name)));
  // From a file, `mod` finds its neighbours.
  const input = host.files.textAt(source.name) === undefined ? "-" : source.name;
  const translateIn = async (folder: string): Promise<ClangRun> => {
    const rustc = host.tool("rustc", PURPOSE, start);
    const path = host.files.join(folder, "out.ll");
    const ours = [
      "--emit=llvm-ir",
      "--error-format=short",
      "-Adead_code",
      ...CODE_OPTIONS.map((option) => `-C${option}`),
    ];
    const run = await rustc.run([...defaults.flat(), ...own, ...ours, "-o", path, input], source.text);
    return { ...run, stdout: host.files.textAt(path) ?? "" };
  };
  const run = await host.carry.answer(["rustc", ...own, input, source.text], () =>
    host.files.inTemporaryFolder(translateIn),
  );
  const { text, diagnostics } = places.outcome("rustc", run);
  const module = places.read(text);
  await addDemangledNames(module);
  trapOnPanic(module);
  dropUnusedLibrary(module, source);
  if (own.some((flag) => /target-(?:cpu|feature)=/.test(flag))) {
    const { stdout } = await runTranslator("rustc", PURPOSE, start, [...own, "--print=cfg"], "");
    const features = Array.from(stdout.matchAll(FEATURE), ([, name]) => name);
    for (const fn of definedFunctions(module)) {
      addFeatures(fn, features);
      fn.attributes.set(OWN_PROCESSOR, unitAttr);
    }
  }
  return { module, warnings: diagnostics };
}
