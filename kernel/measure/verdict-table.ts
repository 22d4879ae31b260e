/** The loops of one function and its callees, with a column of verdicts for each contender. */

import type { TablePayload } from "../../renderers/payloads/text.js";
import { describePlace } from "../../renderers/verdicts.js";
import { examineLoops } from "../../src/api/explain.js";
import { type SourceLoop, SourceLoops } from "../../src/api/source-loops.js";
import { shortName } from "../../src/api/source-names.js";
import type { Location } from "../../src/ir/location.js";
import type { BackendName } from "../../src/runtime/program.js";
import { summarize } from "../views/loops.js";
import { fileOf, positionOf } from "../views/source.js";
import type { Contender } from "../workspace/contenders.js";
import { reasonOf } from "./line-up.js";
import { baselineOf } from "./other-compilers.js";
import { otherVerdicts, type ShortVerdict, signed } from "./other-verdicts.js";

export interface LoopOpinion extends ShortVerdict, Pick<SourceLoop, "function" | "name" | "location"> {}

export interface Opinions {
  readonly loops: readonly LoopOpinion[];
  readonly notes: readonly string[];
}

/** Lanebook's are for `backend`, or else for the one that the options choose. */
export async function opinionsOf(contender: Contender, backend?: BackendName): Promise<Opinions> {
  const { subject } = contender.call;
  const called = subject.calledFunctions();
  if (!contender.compiler) {
    const { loops } = examineLoops(subject.module, contender.options.tuning(backend));
    return {
      loops: loops.filter((loop) => called.has(loop.function)).map((loop) => ({ ...loop, text: summarize(loop) })),
      notes: [],
    };
  }
  const { remarks, compiler } = await baselineOf(contender);
  const sourceLoops = new SourceLoops(subject.module);
  const { of, notes } = otherVerdicts(sourceLoops, remarks, compiler);
  const loops = sourceLoops.all.filter((loop) => called.has(loop.function)).sort((a, b) => a.id - b.id);
  return { loops: loops.map((loop) => ({ ...loop, ...of(loop) })), notes };
}

export function placeText(name: string, location: Location): string {
  return describePlace({ function: shortName(name), at: positionOf(location), file: fileOf(location.source) });
}

/** Other flags may give other loops, so a loop is known by its place, and by its turn among those of one macro. */
function byPlace(loops: readonly LoopOpinion[]): Map<string, LoopOpinion> {
  const found = new Map<string, LoopOpinion>();
  for (const loop of loops) {
    let key = `${loop.function} ${loop.location.source.name}:${loop.location.line}:${loop.location.column}`;
    while (found.has(key)) key += "'";
    found.set(key, loop);
  }
  return found;
}

/** A compiler that is missing, or that fails, has a note in the place of its column. */
export async function verdictTable(
  contenders: readonly Contender[],
): Promise<Pick<TablePayload, "columns" | "rows" | "notes">> {
  const columns = new Map<string, Map<string, LoopOpinion>>();
  const notes: string[] = [];
  for (const contender of contenders) {
    try {
      const opinions = await opinionsOf(contender, "native");
      columns.set(contender.name, byPlace(opinions.loops));
      notes.push(...opinions.notes);
    } catch (error) {
      if (!contender.compiler) throw error;
      notes.push(`There is no column for ${contender.name}: ${reasonOf(error)}`);
    }
  }
  const loops = new Map([...columns.values()].flatMap((column) => [...column]));
  const rows = Array.from(loops, ([key, { name, location }]) => [
    placeText(name, location),
    ...Array.from(columns.values(), (column) => signed(column.get(key) ?? { text: "it has no such loop" })),
  ]);
  return { columns: ["loop", ...columns.keys()], rows, notes: rows.length > 0 ? notes : ["No loops.", ...notes] };
}
