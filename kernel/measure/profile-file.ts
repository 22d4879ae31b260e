/** The profile that instrumented code writes, and its sites gathered into the loops of the source. */

import { greatest, sum } from "d3";
import * as z from "zod";
import type { ProfilePayload } from "../../renderers/payloads/machine-code.js";
import type { Pane } from "../../renderers/payloads/text.js";
import { OptionError } from "../../src/api/choices.js";
import { shortName } from "../../src/api/source-names.js";
import { host } from "../../src/host/index.js";
import { getOrAdd, groupBy, largest } from "../../src/ir/lists.js";
import { type Location, type Source, unknownLocation } from "../../src/ir/location.js";
import { versions } from "../../src/passes/loop-work.js";
import { demangle } from "../../src/syntax/c/demangle.js";
import { isLibraryFile } from "../../src/syntax/c/locations.js";
import { readInput } from "../language/inputs.js";
import { sourceLinesAround } from "../views/asm-panes.js";
import { fileOf, languageOf, lineOf, positionOf } from "../views/source.js";

const count = z.number().min(0);
const site = z.object({
  function: z.string(),
  file: z.string(),
  line: count,
  column: count,
  id: count.optional(),
  version: z.enum([...versions, "clang"]),
  width: count,
  runs: count,
  follows: z.enum(["epilogue", "remainder"]).optional(),
  vectorized: z.boolean(),
  verdict: z.string(),
  samples: count,
  entries: count,
  trips: count,
});

export const recording = z.object({
  format: z.literal("lanebook-profile"),
  version: z.literal(1),
  nanoseconds: count,
  samples: count,
  sites: z.array(site),
});

export type Recording = z.infer<typeof recording>;
export type RecordedSite = z.infer<typeof site>;

export interface ProfiledLoop {
  readonly name: string;
  readonly location: Location;
  /** Of all its copies and versions. */
  readonly sites: readonly RecordedSite[];
}

export type Profile = Omit<ProfilePayload, "version">;

const MOST_LINES_OF_A_LOOP = 24;
const VERSION_ORDER = [...versions, "clang"] as const;

export const versionName = (version: string): string => (version === "clang" ? "clang's" : version);

export const iterationsOf = (sites: readonly RecordedSite[]): number => sum(sites, ({ trips, width }) => trips * width);

/** One run goes through the vector loop, its epilogues and its remainder. It may skip either end, so the busier counts. */
function runsOf(sites: readonly RecordedSite[]): number {
  const stages = groupBy(sites, ({ follows }) => follows);
  return largest(Array.from(stages.values(), (stage) => sum(stage, ({ entries, runs }) => entries * runs)));
}

/** The lines after its first that are indented deeper. They are only shown, so that is good enough. */
function linesOf({ location }: ProfiledLoop): Location[] {
  const indentAt = (line: number): number => lineOf(location.source, line)?.search(/\S|$/) ?? -1;
  const lines = [location];
  for (
    let line = location.line + 1;
    lines.length < MOST_LINES_OF_A_LOOP && indentAt(line) > indentAt(location.line);
    line++
  )
    lines.push({ ...location, line });
  return lines;
}

function sourcePane(loops: readonly ProfiledLoop[]): Pane {
  const keyOf = ({ source, line }: Pick<Location, "source" | "line">): string => `${line}:${source.name}`;
  const lines = loops.map(linesOf);
  // An inner loop comes after the one around it, and so takes its own lines over.
  const items = new Map(lines.flatMap((own, item) => own.map((place) => [keyOf(place), item] as const)));
  const language = loops.length > 0 ? languageOf(loops[0].location.source) : "text";
  return {
    title: "source",
    language,
    lines: sourceLinesAround(lines.flat(), (place) => ({ item: items.get(keyOf(place)) })),
  };
}

/** `samplesOf` gives the samples of some of a loop's sites. */
export function describeLoops(
  unordered: readonly ProfiledLoop[],
  samplesOf: (sites: readonly RecordedSite[]) => number = (sites) => sum(sites, ({ samples }) => samples),
): Pick<Profile, "loops" | "source"> & { samples: number[][] } {
  const loops = unordered.toSorted(
    ({ location: a }, { location: b }) =>
      a.source.name.localeCompare(b.source.name) || a.line - b.line || a.column - b.column,
  );
  const versionsOf = ({ sites }: ProfiledLoop): [string, RecordedSite[]][] => {
    // The time that it takes to find a version empty goes to the one that did the work.
    const ran = new Set(sites.filter(({ trips }) => trips > 0).map(({ version }) => version));
    const busiest = greatest(sites, (each) => iterationsOf([each]))?.version ?? "scalar";
    const groups = groupBy(sites, ({ version }) => (ran.has(version) ? version : busiest));
    return [...groups].sort(([a], [b]) => VERSION_ORDER.indexOf(a) - VERSION_ORDER.indexOf(b));
  };
  return {
    loops: loops.map((loop) => {
      const { name, location, sites } = loop;
      const { vectorized, verdict } = sites.find((each) => each.vectorized) ?? sites[0];
      return {
        function: shortName(name),
        at: positionOf(location),
        file: fileOf(location.source),
        text: lineOf(location.source, location.line)?.trim() ?? "",
        vectorized,
        verdict,
        runs: runsOf(sites) || undefined,
        versions: versionsOf(loop).map(([version, own]) => ({
          name: versionName(version),
          iterations: iterationsOf(own),
        })),
      };
    }),
    source: sourcePane(loops),
    samples: loops.map((loop) => versionsOf(loop).map(([, own]) => samplesOf(own))),
  };
}

export async function readRecording(path: string): Promise<Recording> {
  try {
    return recording.parse(JSON.parse(new TextDecoder().decode(readInput(path))));
  } catch (error) {
    const isForeign = error instanceof z.ZodError || error instanceof SyntaxError;
    const problem = isForeign
      ? "it is no profile of a program that was built with LANEBOOK_CC_PROFILE=1"
      : (error as Error).message;
    throw new OptionError(`cannot read ${path}: ${problem}`);
  }
}

/** Inlining gives a loop a copy in each caller, and a header one in each file. They are one loop here. */
export async function profileOfProgram({ sites, samples, nanoseconds }: Recording, title: string): Promise<Profile> {
  const sources = new Map<string, Source>();
  const sourceOf = (file: string): Source => {
    const near = host.files.relative(file);
    return getOrAdd(sources, file, () => {
      const text = host.files.textAt(file);
      if (text !== undefined && !isLibraryFile(file)) host.carry.file(file);
      return { name: near.startsWith("..") ? file : near, text: text ?? "" };
    });
  };
  const groups = [...groupBy(sites, ({ file, line, column }) => `${line}:${column}:${file}`).values()];
  const busiest = groups.map((own) => own.reduce((best, each) => (each.trips > best.trips ? each : best)));
  const names = await demangle(
    busiest.map((each) => each.function),
    unknownLocation,
  );
  const { samples: loops, ...described } = describeLoops(
    busiest.map(({ file, line, column }, at) => ({
      name: names[at],
      location: { source: sourceOf(file), line, column },
      sites: groups[at],
    })),
  );
  const notes = ["The time is that of the main thread. A loop is named by the function that it was inlined into."];
  return { title, ...described, timings: { nanoseconds, samples, loops }, notes };
}
