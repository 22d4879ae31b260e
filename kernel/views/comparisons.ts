/** The outputs that set things side by side: diffs, assembly, profiles and rooflines. */
import { asmTable, cycleCounts, drawAsm, iterationTitle } from "../../renderers/draw/asm.js";
import { abridge, drawDiff } from "../../renderers/draw/panes.js";
import { drawProfile, profileTable } from "../../renderers/draw/profile.js";
import { drawRoofline, rooflineTable } from "../../renderers/draw/roofline.js";
import { formatNumber } from "../../renderers/format.js";
import type { AsmPayload, ProfilePayload } from "../../renderers/payloads/machine-code.js";
import type { RooflinePayload } from "../../renderers/payloads/measurements.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import type { DiffPayload, Pane } from "../../renderers/payloads/text.js";
import { bundle, staticCanvas } from "./bundle.js";
import { type Content, tableText, timingText } from "./tables.js";

/** As a unified diff has it: what a stretch loses, and then what it gains. */
export function diffText(panes: readonly Pane[]): string {
  const [left, right] = abridge(panes, { isAligned: true });
  const lines = [`--- ${left.title}`, `+++ ${right.title}`];
  let gained: string[] = [];
  for (const [row, line] of left.lines.entries()) {
    const other = right.lines[row];
    if (line.tone) lines.push(`- ${line.text}`);
    if (other.tone) gained.push(`+ ${other.text}`);
    if (line.tone || other.tone) continue;
    lines.push(...gained, `  ${line.text}`);
    gained = [];
  }
  return [...lines, ...gained].join("\n");
}

export function diffView(content: Content<DiffPayload>): MimeBundle {
  const payload: DiffPayload = { version: 1, ...content };
  const text = [payload.title, diffText(payload.panes), ...payload.notes].join("\n");
  return bundle("diff", payload, drawDiff(payload, staticCanvas), text);
}

function asmText(payload: AsmPayload): string {
  const [source, code] = payload.panes.map(({ lines }) =>
    lines.map(({ gutter = "", text, isHeading }) => `${gutter.padStart(5)}  ${isHeading ? "# " : ""}${text}`.trimEnd()),
  );
  const { title, notes, ...loops } = asmTable(payload);
  const cycles = cycleCounts(payload).map(({ by, cycles, basis }) => `  ${by}: ${formatNumber(cycles)} (${basis})`);
  const ports = payload.loops
    .find(({ isHot }) => isHot)
    ?.ports?.map(({ name, cycles }) => `${name} ${formatNumber(cycles)}`);
  return [
    ...[title, ...source, "", ...code, "", tableText({ title: "", ...loops, notes: [] })],
    ...(cycles.length > 0 ? [`${iterationTitle(payload)}:`, ...cycles] : []),
    ...(ports ? [`port pressure in the hot loop, in busy cycles of a trip: ${ports.join(", ")}`] : []),
    ...notes,
  ].join("\n");
}

export function asmView(content: Content<AsmPayload>): MimeBundle {
  const payload: AsmPayload = { version: 1, ...content };
  return bundle("asm", payload, drawAsm(payload, staticCanvas), asmText(payload));
}

export function profileView(content: Content<ProfilePayload>): MimeBundle {
  const payload: ProfilePayload = { version: 1, ...content };
  return bundle("profile", payload, drawProfile(payload, staticCanvas), tableText(profileTable(payload)));
}

export function rooflineView(content: Content<RooflinePayload>): MimeBundle {
  const payload: RooflinePayload = { version: 1, ...content };
  return bundle(
    "roofline",
    payload,
    drawRoofline(payload, staticCanvas),
    timingText(rooflineTable(payload), payload.record),
  );
}
