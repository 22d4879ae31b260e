/** The loops of one file of a project: our verdict with its remedy, and clang's. */

import { examineLoops, tryRemedies } from "../../src/api/explain.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import { read } from "../../src/api/read.js";
import { SourceLoops } from "../../src/api/source-loops.js";
import { shortName } from "../../src/api/source-names.js";
import { translate } from "../../src/backends/native/baseline/index.js";
import { clangInputOf } from "../../src/backends/native/baseline/units.js";
import { chosenTarget, targetOfFunction } from "../../src/dialects/llvm/processor.js";
import { host } from "../../src/host/index.js";
import type { Source } from "../../src/ir/location.js";
import { definedFunctions } from "../../src/ir/symbols.js";
import { otherVerdicts, type ShortVerdict } from "../measure/other-verdicts.js";
import { summarize } from "../views/loops.js";
import { lineOf } from "../views/source.js";

export interface SurveyedLoop {
  /** An absolute path. */
  readonly file: string;
  /** The absolute path of the file that was compiled, which may only include the loop's. */
  readonly unit: string;
  readonly line: number;
  readonly column: number;
  /** Those that hold its own code. */
  readonly lines: readonly number[];
  readonly name: string;
  /** Its first line. */
  readonly code: string;
  readonly ours: ShortVerdict;
  readonly clang: ShortVerdict;
  readonly remedy?: { readonly advice: string; readonly gain: number };
}

/** Both verdicts are for the processor that the file's flags choose, which need not be this one. */
export async function examineFile(source: Source, language: "c" | "cpp"): Promise<SurveyedLoop[]> {
  const { module } = await read(source, language);
  const [first] = definedFunctions(module);
  const options: OptimizeOptions = {
    target: chosenTarget(module) ? undefined : first && targetOfFunction(first)?.name,
  };
  const input = clangInputOf({ source, language, exported: [], replaced: [], imported: [] });
  const compiler = host.compiler("clang", module.location);
  const { remarks } = await translate(input, compiler, ["-O3", ...input.flags], module.location);
  const { loops } = examineLoops(module, options);
  tryRemedies(module, loops, options);
  const sourceLoops = new SourceLoops(module);
  const byId = new Map(sourceLoops.all.map((loop) => [loop.id, loop]));
  const clang = otherVerdicts(sourceLoops, remarks, compiler);
  return loops.map((loop) => {
    const { location, name, remedy, vectorized } = loop;
    const own = byId.get(loop.id);
    return {
      file: host.files.resolve(location.source.name),
      unit: host.files.resolve(source.name),
      line: location.line,
      column: location.column,
      lines: [...new Set(own?.places.filter(({ source }) => source === location.source).map(({ line }) => line))],
      name: shortName(name),
      code: lineOf(location.source, location.line)?.trim() ?? "",
      ours: { vectorized, text: summarize(loop) },
      clang: own ? clang.of(own) : { text: "no remark" },
      remedy,
    };
  });
}
