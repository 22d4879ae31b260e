/**
 * Vectorizes the loops of a module that clang has inlined and simplified, for clang to finish.
 *
 * Each loop nest is copied into a function (`outline.ts`) and taken through our pipeline alone. If all its innermost
 * loops then have vector forms, a call of that function replaces it (`splice.ts`), and LLVM inlines the call. If not,
 * the nests within it are tried. All else stays clang's own, for LLVM's vectorizers to look at.
 */

import { findCfgLoops } from "../analysis/cfg-loops.js";
import { loopsWithin } from "../analysis/loops.js";
import { hasEndlessShuffles, VBMI_INTRINSIC } from "../backends/native/llvm-passes.js";
import { tuneLoops } from "../backends/native/prepare.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import { FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../dialects/llvm/functions.js";
import { isDefinition, renameSymbols } from "../dialects/llvm/linking.js";
import { featuresOf, OWN_PROCESSOR, targetOfFunction } from "../dialects/llvm/processor.js";
import { findHint, loopHints, loopVersion, setLoopHints } from "../dialects/loop-attributes.js";
import { enumAttr, unitAttr } from "../ir/attributes.js";
import { DominatorTree } from "../ir/dominance.js";
import type { Source } from "../ir/location.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions, enclosing, symbolName } from "../ir/symbols.js";
import { lowerForBackend } from "../passes/backend-pipeline.js";
import { runPasses } from "../passes/driver.js";
import { hasScratch } from "../passes/loops/scratch.js";
import { defaultPipeline } from "../passes/pipeline.js";
import type { LoopVerdict } from "../passes/remarks.js";
import { describeWidth } from "../passes/remarks.js";
import { parseLlvm, printLlvm } from "../syntax/llvm/index.js";
import type { Target } from "../targets/target.js";
import { type Outlined, outline } from "./outline.js";
import type { ProgramProfile } from "./profile/index.js";
import { markSites } from "./profile/sites.js";
import { ModuleText } from "./splice.js";

export interface Improved {
  readonly text: string;
  /** Those of the loops that were replaced. */
  readonly verdicts: readonly LoopVerdict[];
}

/** The author has asked for something other than speed, or for no vector registers. */
const LEFT_ALONE = ["optnone", "optsize", "minsize", "cold", "naked", "noimplicitfloat", "strictfp"];
/** What describes the machine and its arithmetic, and so holds for any part of the function. */
const INHERITED = /^(?:mustprogress$|null_pointer_is_valid$|denormal|"(?:target-|tune-|denormal-|no-|unsafe-))/;

/** What clang does with `fmuladd` is certain, and the bits must be the same. */
function fuseAsClangWould(fn: Operation): void {
  for (const op of fn.nested().filter(({ name }) => name === "llvm.intr.fmuladd")) {
    const flags = op.attributes.get("lanebook.fastmath");
    op.replaceWith([CoreBuilder.before(op).apply("math.fma", op.operands, { fastmath: flags })]);
  }
}

/** Changes the nest's module, and gives the verdicts on its loops if it is worth taking. */
function optimizeNest(
  { module, fn, loop }: Outlined,
  owner: Operation,
  target: Target,
  profile?: ProgramProfile,
): LoopVerdict[] | undefined {
  const inherited = stringsOf(owner, FUNCTION_ATTRIBUTES).filter((attribute) => INHERITED.test(attribute));
  const setInlining = (attribute: string): unknown =>
    fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...inherited, attribute, "nounwind"]));
  setInlining("alwaysinline");
  fn.attributes.set(OWN_PROCESSOR, unitAttr);
  if (featuresOf(owner).has("fma") || target.triple.startsWith("aarch64")) fuseAsClangWould(fn);
  const { remarks } = runPasses(module, defaultPipeline, { target, wanted: "code", keepsShortLoops: true });
  const { loops } = remarks;
  // The buffers of tiles and strips stay out of the owner's frame, since the owner may call itself.
  if (hasScratch(fn)) setInlining("noinline");
  const isScalar = (inner: Operation): boolean =>
    loopsWithin(inner).length === 0 &&
    !loopVersion(inner) &&
    !enclosing(inner, (outer) => loopVersion(outer) !== undefined);
  const vectorized = loops.filter((verdict) => verdict.vectorized);
  // A part that we have split off is scalar by our choice. A whole loop may be one that LLVM can vectorize.
  const isLeftOver = (inner: Operation): boolean => isScalar(inner) && remarks.verdictOf(inner)?.vectorized === false;
  if (vectorized.length === 0 || (loop.children.length > 0 && loopsWithin(fn).some(isLeftOver))) return undefined;
  if (profile) {
    markSites(module, remarks, profile.sites, (verdict) => ({
      function: symbolName(owner),
      verdict: verdict.vectorized ? `vectorized, ${describeWidth(verdict)}` : "part of a vectorized nest",
    }));
  }
  lowerForBackend(module, "native", { target, forLinker: true });
  tuneLoops(module);
  // LLVM would run a short remainder under a mask, and the loads that follow would wait for that store.
  for (const latch of module.nested().filter((op) => loopVersion(op) && !findHint(op, "isvectorized")))
    setLoopHints(latch, [...loopHints(latch), { name: "isvectorized", value: 1 }]);
  // Another nest may have a table of the same name.
  const tables = module.body
    .ops()
    .filter((op) => op !== fn && isDefinition(op))
    .map(symbolName);
  renameSymbols(module, (name) => (tables.includes(name) ? `${symbolName(fn)}.${name}` : undefined));
  fn.attributes.set("linkage", enumAttr("llvm.linkage", ["internal"]));
  return vectorized.map((verdict) => ({ ...verdict, function: symbolName(owner), host: symbolName(owner) }));
}

/** `llvm` is the version that printed the text. Undefined if no loop gains. */
export function improve(source: Source, llvm: number, profile?: ProgramProfile): Improved | undefined {
  const text = new ModuleText(source.text);
  const withLoops = text.withLoopsOnly();
  if (withLoops === undefined) return undefined;
  const module = parseLlvm({ name: source.name, text: withLoops }, profile?.reading);
  const needsVbmi = VBMI_INTRINSIC.test(source.text);
  const verdicts: LoopVerdict[] = [];
  let avoidsVbmi = false;
  for (const fn of definedFunctions(module)) {
    const own = targetOfFunction(fn);
    // A probe counts a trip as a fixed number of iterations.
    const target = own && profile ? { ...own, scalable: undefined } : own;
    const isLeftAlone = stringsOf(fn, FUNCTION_ATTRIBUTES).some((attribute) => LEFT_ALONE.includes(attribute));
    if (!target || isLeftAlone || fn.regions[0].blocks.length === 1) continue;
    const tree = new DominatorTree(fn.regions[0]);
    const forest = findCfgLoops(fn.regions[0]);
    const pending = forest.loops.filter(({ parent }) => !parent);
    for (const loop of pending) {
      const nest = outline(loop, `${symbolName(fn)}.vectorized.${verdicts.length}`, forest, tree);
      const found = nest && optimizeNest(nest, fn, target, profile);
      const isAtRisk = found !== undefined && nest !== undefined && hasEndlessShuffles(nest.module, llvm);
      if (!nest || !found || (isAtRisk && needsVbmi)) {
        pending.push(...loop.children);
        continue;
      }
      avoidsVbmi ||= isAtRisk;
      text.replace(nest, fn, printLlvm(nest.module, { forNative: true, keepsLines: true, llvm }));
      verdicts.push(...found);
    }
  }
  const result = avoidsVbmi ? text.result()?.replace(/\+avx512vbmi\b/g, "-avx512vbmi") : text.result();
  return result === undefined ? undefined : { text: result, verdicts };
}
