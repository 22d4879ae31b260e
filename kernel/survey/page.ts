/** The page of a survey. Its table and its profile are the outputs that a notebook has, and as live. */

import { relative } from "node:path";
import { greatest, least, sum } from "d3";
import { counted, formatNumber, formatPercent } from "../../renderers/format.js";
import { outputSection, pageDocument } from "../../renderers/notebook/document.js";
import { escapeHtml } from "../../renderers/notebook/markup.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { groupBy } from "../../src/ir/lists.js";
import { type ShortVerdict, signed } from "../measure/other-verdicts.js";
import {
  iterationsOf,
  profileOfProgram,
  type RecordedSite,
  type Recording,
  versionName,
} from "../measure/profile-file.js";
import { version } from "../package.js";
import { readBundle } from "../server/page.js";
import { profileView, tableView } from "../views/index.js";
import type { SurveyedLoop } from "./examine.js";

export interface Survey {
  readonly folder: string;
  readonly files: number;
  readonly loops: readonly SurveyedLoop[];
  readonly failures: readonly { readonly file: string; readonly reason: string }[];
  readonly profile?: Recording;
  /** The first line of `clang --version`. */
  readonly clang: string;
}

const MOST_LINES_OF_A_FAULT = 3;
const METHOD =
  "Both verdicts are for the processor that each file's flags choose. clang compiles at -O3 with those flags, and like Lanebook with -fno-math-errno and -fopenmp-simd. A remedy was tried on a copy, and its gain is the cost model's estimate for that loop.";

/** A header's loop comes with each file that includes it, and a template's with each instance. */
function mergeCopies(copies: readonly SurveyedLoop[], nameOf: (file: string) => string): SurveyedLoop {
  const merged = (side: "ours" | "clang"): ShortVerdict => {
    const having = (wanted: boolean): SurveyedLoop[] => copies.filter((copy) => copy[side].vectorized === wanted);
    const [vectorized, refused] = [having(true), having(false)];
    const [shown] = [...vectorized, ...refused, ...copies];
    const { text } = shown[side];
    const isOneOfSeveral = copies.some((copy) => copy.unit !== shown.unit && copy[side].text !== text);
    const reservations = [
      ...(isOneOfSeveral ? [`for ${nameOf(shown.unit)}`] : []),
      ...(vectorized.length > 0 && refused.length > 0 ? [`in ${vectorized.length} of ${copies.length} copies`] : []),
    ];
    return { ...shown[side], text: reservations.length > 0 ? `${text} (${reservations.join("; ")})` : text };
  };
  return {
    ...copies[0],
    ours: merged("ours"),
    clang: merged("clang"),
    remedy: copies.find(({ remedy }) => remedy)?.remedy,
  };
}

/** The sites of each loop, and those that fit none. A loop that LLVM has rebuilt is known only by a line of its body. */
function sitesOf(loops: readonly SurveyedLoop[], { sites }: Recording): Map<SurveyedLoop | undefined, RecordedSite[]> {
  const byFile = groupBy(loops, ({ file }) => file);
  return groupBy(sites, ({ file, line, column }) => {
    const inFile = byFile.get(file) ?? [];
    const starting = inFile.filter((loop) => loop.line === line);
    return (
      least(starting, (loop) => Math.abs(loop.column - column)) ?? inFile.findLast(({ lines }) => lines.includes(line))
    );
  });
}

/** A loop that is vectorized may yet run its fallback. */
function busiestVersion(sites: readonly RecordedSite[] = []): string {
  const [name] =
    greatest(
      groupBy(sites, (site) => site.version),
      ([, own]) => iterationsOf(own),
    ) ?? [];
  return name ? versionName(name) : "";
}

function loopTable(loops: readonly SurveyedLoop[], { profile }: Survey, nameOf: (file: string) => string): MimeBundle {
  const sites = profile && sitesOf(loops, profile);
  const shareOf = (loop?: SurveyedLoop): number =>
    sum(sites?.get(loop) ?? [], ({ samples }) => samples) / (profile?.samples || 1);
  const byPlace = (a: SurveyedLoop, b: SurveyedLoop): number => a.file.localeCompare(b.file) || a.line - b.line;
  const rows = loops
    .toSorted((a, b) => shareOf(b) - shareOf(a) || byPlace(a, b))
    .map((loop) => [
      ...(sites ? [sites.has(loop) ? formatPercent(shareOf(loop)) : "", busiestVersion(sites.get(loop))] : []),
      `${nameOf(loop.file)}:${loop.line}\n${loop.name}`,
      loop.code,
      signed(loop.ours),
      signed(loop.clang),
      loop.remedy?.advice ?? "",
      loop.remedy ? `${formatNumber(Number(loop.remedy.gain.toFixed(1)))}×` : "",
    ]);
  const stray = `${formatPercent(shareOf())} of the time is in loops that are not listed: of another file, or of an older version of one.`;
  const columns = [...(sites ? ["time", "ran as"] : []), "loop", "code", "Lanebook", "clang", "remedy", "gain"];
  return tableView({ title: "Loops", columns, rows, notes: shareOf() > 0 ? [stray] : [], filename: "survey" });
}

export async function surveyPage(survey: Survey): Promise<string> {
  const { folder, files, failures, profile } = survey;
  const nameOf = (file: string): string => {
    const near = relative(folder, file);
    return near.startsWith("../..") ? file : near;
  };
  const loops = Array.from(
    groupBy(survey.loops, ({ file, line, column }) => `${line}:${column}:${file}`).values(),
    (copies) => mergeCopies(copies, nameOf),
  );
  const count = (isCounted: (loop: SurveyedLoop) => unknown): number => loops.filter(isCounted).length;
  const summary = [
    `${counted(loops.length, "loop")} in ${counted(files - failures.length, "file")}.`,
    `Lanebook vectorizes ${count(({ ours }) => ours.vectorized)} and clang ${count(({ clang }) => clang.vectorized)};`,
    `${count(({ remedy }) => remedy)} more have a remedy.`,
    ...(failures.length > 0
      ? [`${counted(failures.length, "file")} could not be examined, as the end of this page says.`]
      : []),
  ];
  const failed = failures.map(({ file, reason }) => [
    nameOf(file),
    reason.split("\n").slice(0, MOST_LINES_OF_A_FAULT).join("\n"),
  ]);
  const outputs = [
    loopTable(loops, survey, nameOf),
    ...(failed.length > 0
      ? [tableView({ title: "Not examined", columns: ["file", "why"], rows: failed, notes: [] })]
      : []),
    ...(profile ? [profileView(await profileOfProgram(profile, "The profile"))] : []),
  ];
  const title = `The loops of ${folder}`;
  const prose = `<div class="prose"><h1>${escapeHtml(title)}</h1><p>${summary.join(" ")}</p><p>${METHOD}</p></div>`;
  const body = [prose, ...outputs.map((data) => outputSection({ output_type: "display_data", data }))].join("\n");
  return pageDocument(
    { title, body, footer: `Lanebook ${version} · ${survey.clang}`, isWide: true },
    readBundle("views").toString(),
  );
}
