/** The steps of `%passes` as diffs. */
import { formatTime } from "../format.js";
import { FONT_SIZE, ROW_HEIGHT, widest } from "../metrics.js";
import type { PassesPayload, PassLine } from "../payloads/passes.js";
import type { Language } from "../payloads/text.js";
import { add, addCode, addNotes, type Canvas, createPanel, createSvg, type Html, type Svg, shape } from "./canvas.js";
import { addCodeBlock } from "./listing.js";

export interface DiffLine extends PassLine {
  readonly sign: " " | "+" | "-";
}

export interface Step {
  readonly pass: string;
  readonly lines: readonly DiffLine[];
  /** Such as `+3 −1`. The input has none. */
  readonly changes: string;
  readonly time: string;
}

const CONTEXT = 2;
const MOST_STATIC_LINES = 150;

function indented(text: string, by = 0): string {
  return by < 0 ? text.slice(-by) : " ".repeat(by) + text;
}

export function replay({ steps, timings }: PassesPayload): Step[] {
  let before: readonly DiffLine[] = [];
  return steps.map(({ pass, edits }, index) => {
    let position = 0;
    const lines = edits.flatMap((edit): DiffLine[] => {
      if ("text" in edit) return [{ ...edit, sign: index === 0 ? " " : "+" }];
      const taken = before.slice(position, position + ("keep" in edit ? edit.keep : edit.drop));
      position += taken.length;
      if ("drop" in edit) return taken.map((line) => ({ ...line, sign: "-" }));
      return taken.map((line) => ({ ...line, text: indented(line.text, edit.indent), sign: " " }));
    });
    before = lines.filter(({ sign }) => sign !== "-");
    const count = (wanted: string) => lines.filter(({ sign }) => sign === wanted).length;
    if (index === 0) return { pass, lines, changes: "", time: "" };
    const time = index < timings.length ? formatTime(timings[index] * 1e6) : "";
    return { pass, lines, changes: `+${count("+")} −${count("-")}`, time };
  });
}

/** The changed lines with a little around them. The input is shown whole. */
export function hunks({ lines, changes }: Step): DiffLine[] {
  const isShown = (index: number) =>
    changes === "" || lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== " ");
  const shown = lines.flatMap((line, index): DiffLine[] => {
    if (isShown(index)) return [line];
    return index > 0 && isShown(index - 1) ? [{ text: "…", sign: " " }] : [];
  });
  if (shown.length <= MOST_STATIC_LINES) return shown;
  return [
    ...shown.slice(0, MOST_STATIC_LINES),
    { text: `… ${shown.length - MOST_STATIC_LINES} more lines`, sign: " " },
  ];
}

export function addDiff(block: Html, lines: readonly DiffLine[], language: Language, canvas: Canvas): void {
  const fills = { " ": undefined, "+": canvas.color("blueTint"), "-": canvas.color("orangeTint") };
  for (const { sign, text, origin, source } of lines) {
    const row = add(block, "div", fills[sign] && `background-color:${fills[sign]}`);
    if (canvas.live)
      row
        .attr("data-row", sign)
        .attr("data-origin", origin ?? null)
        .attr("data-source", source ?? null);
    addCode(row, `${sign} ${text}`, language, canvas);
  }
}

/** One step's changes as a picture, for download. */
export function drawStep(step: Step, language: Language, canvas: Canvas): Svg {
  const lines = hunks(step);
  const texts = lines.map(({ sign, text }) => `${sign} ${text}`);
  const width = Math.ceil(widest(texts)) + ROW_HEIGHT;
  const svg = createSvg(canvas, step.pass, width, (lines.length + 1) * ROW_HEIGHT);
  for (const [index, { sign }] of lines.entries()) {
    const y = (index + 0.5) * ROW_HEIGHT;
    const fill = canvas.color(sign === "+" ? "blueTint" : "orangeTint");
    if (sign !== " ") shape(svg, "rect", { y, width, height: ROW_HEIGHT, fill });
    const text = shape(svg, "text", { x: ROW_HEIGHT / 2, y: y + FONT_SIZE, style: "white-space:pre" });
    addCode(text, texts[index], language, canvas);
  }
  return svg;
}

export function unchangedNote({ unchanged }: PassesPayload): string[] {
  return unchanged.length > 0 ? [`No change: ${unchanged.join(", ")}`] : [];
}

export function drawPasses(payload: PassesPayload, canvas: Canvas): Html {
  const panel = createPanel(canvas, payload.title);
  for (const step of replay(payload)) {
    const details = add(panel, "details");
    add(details, "summary").text([step.pass, step.changes, step.time].filter(Boolean).join(" · "));
    addDiff(addCodeBlock(details, canvas), hunks(step), "text", canvas);
  }
  addNotes(panel, unchangedNote(payload), canvas);
  return panel;
}
