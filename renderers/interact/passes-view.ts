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
  addFullScreen,
  addSearch,
  addZoomControls,
  bindKeys,
  clamp,
  dataAt,
  elementOf,
  leave,
  liveCanvas,
  scrollSideways,
  scrollWithin,
  setClass,
  valueAfter,
  withData,
} from "./controls.js";
import { ROWS_PER_PAGE } from "./row-cursor.js";
import { addStatus, showStatus } from "./status.js";

/** A value is the definition at `position` on the lines that stem from one op of the input. */
interface Followed {
  readonly name: string;
  readonly origin?: string;
  readonly position: number;
  readonly source?: number;
}

interface Match {
  readonly step: number;
  readonly line: number;
}

const MOST_HIGHLIGHTED_LINES = 5000;
const HINT = "Up and Down step through the passes, j and k through the lines. Click a value, or press v, to follow it.";

function definedNames(row: Element): string[] {
  return Array.from(row.querySelectorAll("[data-defines]"), (span) => span.textContent ?? "");
}

/** The rows of the code before a pass, or of the code after it. */
function sideOf(code: Element, side: "before" | "after"): Element[] {
  return [...code.children].filter((row) => row.getAttribute("data-row") !== (side === "before" ? "+" : "-"));
}

function follow(code: Element, name: string, from: Element): Followed {
  const rows = sideOf(code, from.closest('[data-row="-"]') ? "before" : "after");
  const row = rows.find((candidate) => definedNames(candidate).includes(name));
  const source = row?.getAttribute("data-source");
  return {
    name,
    origin: row?.getAttribute("data-origin") ?? undefined,
    position: row ? definedNames(row).indexOf(name) : 0,
    source: source ? Number(source) : undefined,
  };
}

/** Where these rows name the value or a copy of it. An output of release 0.1.0 numbers its values anew in each step. */
function mentions(rows: readonly Element[], { name, origin, position }: Followed, keepsNumbers = false): Element[] {
  const own = rows.filter((row) => row.getAttribute("data-origin") === origin).map(definedNames);
  const heirs = own.flatMap((names) => (names.includes(name) ? name : (names[position] ?? [])));
  const keepsName = keepsNumbers || origin === undefined || !/^%\d+$/.test(name);
  return rows.flatMap((row) => withData(row, "value", keepsName ? [name, ...heirs] : heirs));
}

/** Each line of the step `first` that holds the query, and then each that another pass added or removed. */
function searchSteps(steps: readonly Step[], first: number, query: string): Match[] {
  return steps.flatMap((_, offset) => {
    const step = (first + offset) % steps.length;
    return steps[step].lines.flatMap(({ sign, text }, line) => {
      const isNews = sign !== " " || step === first || step === 0;
      return isNews && text.toLowerCase().includes(query) ? [{ step, line }] : [];
    });
  });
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
      .attr("tabindex", -1)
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
  let cursor: HTMLElement | undefined;
  const search = { query: "", first: 0 };

  const toolbar = add(root.classed("lb-framed", true), "div").attr("class", "lb-toolbar lb-bar");
  add(toolbar, "span").attr("class", "lb-title").text(payload.title);
  const diffButton = addButton(toolbar, "Diff", "Show what the pass changed (d)", toggleDiff).attr(
    "aria-pressed",
    true,
  );
  const searchAgain = addSearch(toolbar, root, { find, show: showMatch });
  const body = add(root, "div").attr("class", "lb-passes");
  const buttons = addTimeline(body, payload, steps, goTo);
  const block = addCodeBlock(body, canvas).style("background-color", canvas.color("paper"));
  const code = elementOf(block);
  const status = addStatus(root);
  addZoomControls(toolbar, root, textZoom(code));
  addFullScreen(toolbar, root);
  addDownload(toolbar, payload.title, (still) => drawStep(steps[current], payload.language, still).nodes());

  function light(): Element[] {
    const [before, after] = (["before", "after"] as const).map((side) =>
      followed ? mentions(sideOf(code, side), followed, payload.keepsNumbers) : [],
    );
    const spans = [...after, ...before.filter((span) => span.closest('[data-row="-"]'))];
    setClass(code, "lb-lit", spans);
    const present = [...new Set(after.map((span) => span.textContent))];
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
    current = clamp(index, steps.length);
    cursor = undefined;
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
    markMatches();
    const anchor = (light()[0] ?? code.querySelector('[data-row="+"], [data-row="-"]'))?.closest("[data-row]");
    if (anchor instanceof HTMLElement) scrollWithin(anchor);
  }

  /** A search then starts from here. */
  function goTo(index: number): void {
    show(index);
    search.first = current;
    searchAgain();
  }

  function setDiff(isShown: boolean): void {
    showsDiff = isShown;
    diffButton.attr("aria-pressed", showsDiff);
  }

  function toggleDiff(): void {
    setDiff(!showsDiff);
    goTo(current);
  }

  function markMatches(): void {
    const rows = search.query ? [...code.children] : [];
    setClass(
      code,
      "lb-match",
      rows.filter((row) => row.textContent?.toLowerCase().includes(search.query)),
    );
  }

  function find(query: string): Match[] {
    search.query = query;
    if (query === "") search.first = current;
    const matches = query ? searchSteps(steps, search.first, query) : [];
    const changing = new Set(
      matches.filter(({ step, line }) => steps[step].lines[line].sign !== " ").map(({ step }) => step),
    );
    for (const [step, button] of buttons.entries()) button.classed("lb-match", changing.has(step));
    markMatches();
    return matches;
  }

  function showMatch({ step, line }: Match): void {
    if (step !== current || !showsDiff) {
      setDiff(true);
      show(step);
    }
    putCursor(line);
  }

  function putCursor(line: number | undefined): void {
    cursor = line === undefined ? undefined : (code.children[clamp(line, code.children.length)] as HTMLElement);
    setClass(code, "lb-cursor", cursor ? [cursor] : []);
    if (cursor) scrollWithin(cursor);
  }

  /** It starts on the first line that is in sight. */
  function moveCursor(by: number): void {
    const rows = [...code.children] as HTMLElement[];
    putCursor(cursor ? rows.indexOf(cursor) + by : rows.findIndex((row) => row.offsetTop >= code.scrollTop));
  }

  function select(name: string | undefined, from: Element | undefined): void {
    followed = name !== undefined && from ? follow(code, name, from) : undefined;
    light();
  }

  function selectNextValue(): void {
    if (!cursor) moveCursor(0);
    select(valueAfter(followed?.name, cursor), cursor);
  }

  block.on("click", (event: Event) => select(dataAt(event, "value"), event.target as Element));
  bindKeys(root, {
    ArrowDown: () => goTo(current + 1),
    ArrowUp: () => goTo(current - 1),
    Home: () => goTo(0),
    End: () => goTo(steps.length),
    j: () => moveCursor(1),
    k: () => moveCursor(-1),
    PageDown: () => moveCursor(ROWS_PER_PAGE),
    PageUp: () => moveCursor(-ROWS_PER_PAGE),
    ArrowLeft: () => scrollSideways(elementOf(body), -1),
    ArrowRight: () => scrollSideways(elementOf(body), 1),
    v: selectNextValue,
    d: toggleDiff,
    Escape: () => {
      if (!followed && !cursor) leave(root);
      putCursor(undefined);
      select(undefined, undefined);
    },
  });
  show(0);
}
