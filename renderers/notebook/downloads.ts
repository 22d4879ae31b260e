/** The links under an output that hold its numbers, as CSV and as JSON. */
import { rankLoops, tripCountOf } from "../draw/profile.js";
import { dataUrl, fileStem } from "../files.js";
import { asmPayload, profilePayload } from "../payloads/machine-code.js";
import { mimeType, payloadKinds } from "../payloads/mime.js";
import { tablePayload } from "../payloads/text.js";
import type { Output } from "./format.js";
import { type DataFormat, formatRows, measurementOf, timingFormats } from "./timings.js";

interface Download {
  readonly name: string;
  spell(format: DataFormat): string;
}

const OPTIONS = { jitless: true };

function downloadOfRows(name: string, rows: readonly Record<string, unknown>[]): Download | undefined {
  return rows.length > 0 ? { name, spell: (format) => formatRows(format, Object.keys(rows[0]), rows) } : undefined;
}

function downloadOf(output: Output): Download | undefined {
  const { data = {} } = output;
  const measurement = measurementOf(output);
  const nameOf = (title: string) => fileStem(...payloadKinds.filter((kind) => mimeType(kind) in data), title);
  if (measurement) return { name: nameOf(measurement.title), spell: (format) => timingFormats[format]([measurement]) };
  const profile = profilePayload.safeParse(data[mimeType("profile")], OPTIONS).data;
  if (profile) {
    const rows = rankLoops(profile).map((loop) => {
      const { at, share, runs, iterations, verdict } = loop;
      const versions = loop.versions.map((version) => `${version.name} ${version.iterations}`).join("; ");
      const place = { function: loop.function, file: loop.file, line: at.line };
      return { ...place, share, runs, trip_count: tripCountOf(loop), iterations, versions, verdict };
    });
    return downloadOfRows(nameOf(profile.title), rows);
  }
  const asm = asmPayload.safeParse(data[mimeType("asm")], OPTIONS).data;
  if (asm) {
    const rows = asm.loops.map(({ label, place, version, instructions, isHot, trips, share, cycles, ports = [] }) => {
      const pressure = ports.map((port) => `${port.name} ${port.cycles}`).join("; ");
      return { label, place, version, instructions, hot: isHot, trips, share, mca_cycles: cycles, mca_ports: pressure };
    });
    return downloadOfRows(nameOf(asm.title), rows);
  }
  const table = tablePayload.safeParse(data[mimeType("table")], OPTIONS).data;
  if (!table?.filename) return undefined;
  const named = (row: readonly unknown[]) => Object.fromEntries(table.columns.map((name, at) => [name, row[at]]));
  return downloadOfRows(fileStem(table.filename), table.rows.map(named));
}

/** Nothing for an output that has no numbers to take away. */
export function downloadsHtml(output: Output): string {
  const download = downloadOf(output);
  if (!download) return "";
  const link = (format: DataFormat, type: string): string => {
    // Neither can hold a character that HTML would read as markup.
    const [name, url] = [`${download.name}.${format}`, dataUrl(type, download.spell(format))];
    return `<a download="${name}" href="${url}">${format.toUpperCase()}</a>`;
  };
  return `<p class="downloads">Download as ${link("csv", "text/csv")} or ${link("json", "application/json")}</p>`;
}
