/** A reader's timings beside the author's. */
import { describeMachine } from "../../../renderers/draw/timings.js";
import { formatTime } from "../../../renderers/format.js";
import type { Output } from "../../../renderers/notebook/format.js";
import { type MeasuredRow, type Measurement, measurementOf } from "../../../renderers/notebook/timings.js";
import type { TablePayload } from "../../../renderers/payloads/text.js";
import { changedSettings, spellRatio } from "../../report/compare-timings.js";

const COLUMNS = ["backend", "variant", "your time", "author's time", "your speedup", "author's speedup"];
const ABSENT = "–";

const nameOf = ({ backend, variant }: MeasuredRow): string => `${backend} ${variant}`;

function speedupOf(row: MeasuredRow | undefined): string {
  const ratio = row?.timing.ratio;
  return ratio ? spellRatio(ratio) : ABSENT;
}

function tableOf(own: Measurement, theirs: Measurement): TablePayload {
  const names = [...new Set([...own.rows, ...theirs.rows].map(nameOf))];
  const pairs = names.map((name) => [own, theirs].map(({ rows }) => rows.find((row) => nameOf(row) === name)));
  const rows = pairs.flatMap((pair) => {
    const row = pair[0] ?? pair[1];
    const times = pair.map((each) => (each ? formatTime(each.timing.median) : ABSENT));
    return row ? [[row.backend, row.variant, ...times, ...pair.map(speedupOf)]] : [];
  });
  const settings = new Set(pairs.flatMap(([mine, old]) => (mine && old ? changedSettings(old, mine) : [])));
  const changes = [
    ...(own.title === theirs.title ? [] : [`another call than ${theirs.title}`]),
    ...(own.record.irHash === theirs.record.irHash ? [] : ["other code"]),
    ...(String(own.record.pipeline) === String(theirs.record.pipeline) ? [] : ["other passes"]),
    ...(settings.size > 0 ? [`other ${[...settings].join(", ")}`] : []),
  ];
  const notes = [
    ...(changes.length > 0 ? [`This is not what the author measured: it has ${changes.join("; ")}.`] : []),
    `Yours: ${describeMachine(own.record)}.`,
    `The author's: ${describeMachine(theirs.record)}.`,
    "Times differ between machines and engines; speedups carry over better.",
  ];
  return { version: 1, title: `${own.title}: your timings beside the author's`, columns: COLUMNS, rows, notes };
}

/** A measurement goes with the author's of the same call, or else with the one in its place. */
export function timingsBeside(own: readonly Output[], stored: readonly Output[]): TablePayload[] {
  const [mine, theirs] = [own, stored].map((outputs) => outputs.flatMap((output) => measurementOf(output) ?? []));
  return mine.flatMap((measurement, position) => {
    const isAlike = ({ title }: Measurement): boolean => title === measurement.title;
    const rank = mine.filter(isAlike).indexOf(measurement);
    const other = theirs.filter(isAlike).at(rank) ?? theirs.at(position);
    return other ? tableOf(measurement, other) : [];
  });
}
