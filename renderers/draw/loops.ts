/** Verdicts: one line for each loop, or with its blockers or its pairs of accesses drawn on the source. */

import { MONO_FONT } from "../metrics.js";
import type { LoopReport, LoopsPayload, Position } from "../payloads/text.js";
import {
  byUrgency,
  consequencesHeading,
  describeAccess,
  describeLine,
  describePlace,
  pairNotes,
  pairStyles,
  signOf,
} from "../verdicts.js";
import { add, addNotes, type Canvas, createPanel, type Html } from "./canvas.js";
import { drawExcerpt, type Mark } from "./excerpt.js";
import { addSpace } from "./space.js";
import { createTable } from "./table.js";

/** More arcs than this hide each other. The table still lists every pair. */
const MOST_ARCS = 12;

function addVerdict(parent: Html, loop: LoopReport, { color }: Canvas): void {
  const line = add(parent, "div");
  const [sign, role] = signOf(loop);
  add(line, "b", `color:${color(role)}`).text(`${sign} `);
  add(line, "span", `font-family:${MONO_FONT};font-size:12px;color:${color("muted")}`).text(`${describePlace(loop)}: `);
  add(line, "span").text(loop.summary);
}

function addExcerpt(parent: Html, loop: LoopReport, marks: readonly Mark[], canvas: Canvas): void {
  if (loop.excerpt.length === 0) return;
  const picture = drawExcerpt(loop, marks, canvas);
  add(parent, "div", "overflow-x:auto;margin:6px 0").append(() => picture.node());
}

function addConsequences(
  parent: Html,
  consequences: readonly { message: string; at: Position }[],
  loop: LoopReport,
  { color }: Canvas,
): void {
  const fold = add(parent, "details", `color:${color("muted")};padding-left:18px`);
  add(fold, "summary", "cursor:pointer").text(consequencesHeading(consequences.length));
  for (const { message, at } of consequences) {
    add(fold, "div", "padding-left:18px").text(at.line > 0 ? `${message} (${describeLine(at, loop)})` : message);
  }
}

function addBlockers(parent: Html, loop: LoopReport, canvas: Canvas): void {
  const marks = loop.blockers.map(
    ({ at, other }, index): Mark => ({ number: index + 1, from: at, to: other, color: "orange" }),
  );
  if (marks.length > 0) addExcerpt(parent, loop, marks.slice(0, MOST_ARCS), canvas);
  loop.blockers.forEach(({ code, message, at, remedy, consequences = [] }, index) => {
    const item = add(parent, "div", "padding:2px 6px")
      .attr("data-item", index + 1)
      .attr("data-row", "");
    add(item, "b", `color:${canvas.color("orange")}`).text(`${index + 1}. `);
    add(item, "span").text(`${message} `);
    add(item, "span", `color:${canvas.color("muted")}`).text(
      at.line > 0 ? `(${code}, ${describeLine(at, loop)})` : `(${code})`,
    );
    if (consequences.length > 0) addConsequences(item, consequences, loop, canvas);
    if (remedy) add(item, "div", `color:${canvas.color("blue")};padding-left:18px`).text(`→ ${remedy}`);
  });
}

function addPairs(parent: Html, loop: LoopReport, canvas: Canvas): void {
  const pairs = byUrgency(loop.pairs)
    .map((pair, index) => ({ ...pair, number: pair.number ?? index + 1 }))
    .sort((a, b) => a.number - b.number);
  const marks = pairs.map(({ number, first, second, status }): Mark => {
    const { color, dashes } = pairStyles[status];
    return { number, from: first.at, to: second.at, color, dashes };
  });
  addExcerpt(parent, loop, marks.slice(0, MOST_ARCS), canvas);
  const table = createTable(parent, ["", "status", "first", "second", "distance", "why"], canvas);
  for (const { number, first, second, status, distance, reason } of pairs) {
    const { sign, words, color } = pairStyles[status];
    const row = table.addRow().attr("data-item", number);
    const emphasis = `color:${canvas.color(color)};font-weight:600;white-space:nowrap`;
    table.addCell(row, emphasis).text(number);
    table.addCell(row, emphasis).text(`${sign} ${words}`);
    for (const text of [describeAccess(first, loop), describeAccess(second, loop), distance ?? "", reason]) {
      table.addCell(row).text(text);
    }
  }
}

export function loopsCaption({ view, loops }: LoopsPayload): string {
  return `%${view} ${[...new Set(loops.map((loop) => `@${loop.function}`))].join(" ")}`;
}

export function drawLoops({ view, loops, spaces = [] }: LoopsPayload, canvas: Canvas): Html {
  const panel = createPanel(canvas);
  if (loops.length === 0) addNotes(panel, ["No loops."], canvas);
  for (const loop of loops) {
    const section = add(panel, "div", view === "verdicts" ? undefined : "margin-bottom:12px").attr("data-scope", "");
    addVerdict(section, loop, canvas);
    if (view === "why") addBlockers(section, loop, canvas);
    if (view === "deps" && loop.pairs.length > 0) addPairs(section, loop, canvas);
    if (view === "deps") addNotes(section, pairNotes(loop), canvas);
    if (view !== "deps" && loop.notes.length > 0)
      addNotes(add(section, "div", "padding-left:18px"), loop.notes, canvas);
  }
  for (const space of spaces) addSpace(panel, space, canvas);
  return panel;
}
