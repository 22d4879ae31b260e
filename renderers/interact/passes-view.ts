/** A timeline of passes beside the code. A selected value is found again after each pass, under whatever name. */
import { max } from "d3";
import { add, type Html } from "../draw/canvas.js";
import { addCodeBlock } from "../draw/listing.js";
import { addDiff, drawStep, replay, type Step, unchangedNote } from "../draw/passes.js";
import { FONT_SIZE, ROW_HEIGHT } from "../metrics.js";
import type { PassesPayload } from "../payloads/passes.js";
import {
  addButton,
  addDownload,
  addSearch,
  addZoomControls,
  bindKeys,
  dataAt,
  elementOf,
  lightValues,
  liveCanvas,
  scrollWithin,
  searchRows,
  withData,
} from "./controls.js";
import { addStatus, showStatus } from "./status.js";

/** A value is the definition at `position` on the lines that stem from one op of the input. */
interface Followed {
  readonly name: string;
  readonly origin?: string;
  readonly position: number;
  readonly source?: number;
}

const MOST_HIGHLIGHTED_LINES = 5000;
const HINT = "Up and Down step through the passes; + is added and - removed. Click a value to follow it.";

function definedNames(row: Element): string[] {
  return Array.from(row.querySelectorAll("[data-defines]"), (span) => span.textContent ?? "");
}

function follow(code: Element, name: string, clicked: Element): Followed {
  // A number may be one value on the removed lines, and another on the added ones.
  const otherSide = clicked.closest("[data-row]")?.getAttribute("data-row") === "-" ? "+" : "-";
  const rows = [...code.children].filter((row) => row.getAttribute("data-row") !== otherSide);
  const row = rows.find((candidate) => definedNames(candidate).includes(name));
  const source = row?.getAttribute("data-source");
  return {
    name,
    origin: row?.getAttribute("data-origin") ?? undefined,
    position: row ? definedNames(row).indexOf(name) : 0,
    source: source ? Number(source) : undefined,
  };
}

function namesNow(code: Element, { name, origin, position }: Followed): string[] {
  const rows = withData(code, "origin", [origin]).filter((row) => row.getAttribute("data-row") !== "-");
  const heirs = rows.map(definedNames).flatMap((names) => (names.includes(name) ? name : (names[position] ?? [])));
  const keepsName = origin === undefined || !/^%\d+$/.test(name);
  return [...new Set(keepsName ? [name, ...heirs] : heirs)];
}

function addTimeline(
  parent: Html,
  payload: PassesPayload,
  steps: readonly Step[],
  show: (index: number) => void,
): Html[] {
  const list = add(parent, "div").attr("class", "lb-timeline");
  const slowest = max(payload.timings) || 1;
  const buttons = steps.map(({ pass, changes, time }, index) => {
    const button = add(list, "button")
      .attr("type", "button")
      .on("click", () => show(index));
    add(button, "b").text(pass);
    add(button, "span").text(changes);
    add(button, "span").text(time);
    add(button, "i", `width:${Math.round((100 * (payload.timings[index] ?? 0)) / slowest)}%`);
    return button;
  });
  for (const note of unchangedNote(payload)) add(list, "div").attr("class", "lb-count").text(note);
  return buttons;
}

function textZoom(code: HTMLElement): { zoomBy(factor: number): void; fit(): void } {
  let size = FONT_SIZE;
  const zoomBy = (factor: number): void => {
    size = Math.max(FONT_SIZE / 4, Math.min(4 * FONT_SIZE, size * factor));
    Object.assign(code.style, { fontSize: `${size}px`, lineHeight: `${(size * ROW_HEIGHT) / FONT_SIZE}px` });
  };
  const fit = (): void => {
    zoomBy(FONT_SIZE / size);
    if (code.scrollWidth > code.clientWidth) zoomBy((0.97 * code.clientWidth) / code.scrollWidth);
  };
  return { zoomBy, fit };
}

export function mountPasses(payload: PassesPayload, root: Html): void {
  const canvas = liveCanvas(root);
  const steps = replay(payload);
  let current = 0;
  let showsDiff = true;
  let followed: Followed | undefined;

  const toolbar = add(root.classed("lb-framed", true), "div").attr("class", "lb-toolbar lb-bar");
  add(toolbar, "span").attr("class", "lb-title").text(payload.title);
  const diffButton = addButton(toolbar, "Diff", "Show what the pass changed (d)", toggleDiff).attr(
    "aria-pressed",
    true,
  );
  addSearch(toolbar, root, searchRows(root));
  const body = add(root, "div").attr("class", "lb-passes");
  const buttons = addTimeline(body, payload, steps, show);
  const block = addCodeBlock(body, canvas).style("background-color", canvas.color("paper"));
  const code = elementOf(block);
  const status = addStatus(root);
  addZoomControls(toolbar, root, textZoom(code));
  addDownload(toolbar, payload.title, (still) => drawStep(steps[current], payload.language, still).nodes());

  function light(): Element[] {
    const names = followed ? namesNow(code, followed) : [];
    const spans = lightValues(code, names);
    const present = names.filter((name) =>
      spans.some((span) => span.textContent === name && !span.closest('[data-row="-"]')),
    );
    const fate =
      present.length === 0
        ? " is not in this step"
        : present.join() === followed?.name
          ? ""
          : ` → ${present.join(", ")}`;
    showStatus(status, followed ? followed.name + fate : HINT, payload.sources[followed?.source ?? -1]);
    return spans;
  }

  function show(index: number): void {
    current = Math.max(0, Math.min(steps.length - 1, index));
    for (const [position, button] of buttons.entries()) button.attr("aria-pressed", position === current);
    scrollWithin(elementOf(buttons[current]));
    const { lines } = steps[current];
    const plain = lines.flatMap((line) => (line.sign === "-" ? [] : [{ ...line, sign: " " as const }]));
    code.replaceChildren();
    addDiff(
      block,
      showsDiff ? lines : plain,
      lines.length > MOST_HIGHLIGHTED_LINES ? "text" : payload.language,
      canvas,
    );
    const anchor = (light()[0] ?? code.querySelector('[data-row="+"], [data-row="-"]'))?.closest("[data-row]");
    if (anchor instanceof HTMLElement) scrollWithin(anchor);
  }

  function toggleDiff(): void {
    showsDiff = !showsDiff;
    diffButton.attr("aria-pressed", showsDiff);
    show(current);
  }

  block.on("click", (event: Event) => {
    const name = dataAt(event, "value");
    followed = name === undefined ? undefined : follow(code, name, event.target as Element);
    light();
  });
  bindKeys(root, {
    ArrowDown: () => show(current + 1),
    ArrowUp: () => show(current - 1),
    Home: () => show(0),
    End: () => show(steps.length),
    d: toggleDiff,
    Escape: () => {
      if (!followed) elementOf(root).blur();
      followed = undefined;
      light();
    },
  });
  show(0);
}
