/** One cell on the page. It edits its `cell` in place. */
import type { EditorView } from "@codemirror/view";
import { renderPayload } from "../mount.js";
import { downloadsHtml } from "../notebook/downloads.js";
import type { Cell, Output } from "../notebook/format.js";
import { type FileReader, markdownHtml, outputHtml } from "../notebook/markup.js";
import { element } from "./dom.js";
import { createEditor } from "./editor.js";
import { type IdleKernel, type Mark, showMarks } from "./editor-assist.js";

export interface CellHost {
  readonly kernel: IdleKernel;
  readonly readFile: FileReader;
  readonly onChange: () => void;
  readonly onLeave: (direction: -1 | 1) => void;
}

type Phase = "idle" | "waiting" | "running";

/** Laying out a long stream again for each of its pieces would keep the page from answering. */
const LONGEST_LIVE_STREAM = 10_000;
const REDRAW_MS = 50;

function withTailOnly(output: Output): Output {
  const { text = "" } = output;
  return text.length > LONGEST_LIVE_STREAM ? { ...output, text: `…${text.slice(-LONGEST_LIVE_STREAM)}` } : output;
}

function drawLive({ data = {} }: Output, box: HTMLElement): boolean {
  return Object.entries(data).some(([type, payload]) => renderPayload(type, payload, box));
}

function drawOutput(output: Output, box: HTMLElement): void {
  if (drawLive(output, box)) box.insertAdjacentHTML("beforeend", downloadsHtml(output));
  else box.innerHTML = outputHtml(output);
}

export class CellView {
  readonly element: HTMLElement;
  private readonly prompt = element("div", "prompt");
  private readonly input = element("div", "input");
  private readonly prose = element("div", "prose");
  private readonly outputs = element("div", "outputs");
  private editor: EditorView | undefined;
  private drawn: readonly Output[] = [];
  private clock: number | undefined;
  private redraw: number | undefined;

  constructor(
    readonly cell: Cell,
    private readonly host: CellHost,
  ) {
    this.element = element(
      "section",
      "cell",
      this.prompt,
      element("div", "body", this.input, this.prose, this.outputs),
    );
    this.element.tabIndex = -1;
    this.element.dataset.type = cell.cell_type;
    this.prose.addEventListener("dblclick", () => this.edit());
    this.showPhase("idle");
    if (cell.cell_type === "markdown" || cell.source === undefined) this.showProse();
    else this.showEditor();
  }

  get cursor(): number {
    return this.editor?.state.selection.main.head ?? 0;
  }

  /** As it is saved or copied. Half a run is left out, since nothing would say that it is only half. */
  get stored(): Cell {
    return this.element.dataset.phase === "running" ? { ...this.cell, outputs: [], execution_count: null } : this.cell;
  }

  edit(): void {
    if (this.cell.source !== undefined) this.showEditor().focus();
  }

  /** As an edit, which the editor can undo. */
  setSource(source: string): void {
    this.editor?.dispatch({ changes: { from: 0, to: this.editor.state.doc.length, insert: source } });
    this.cell.source = source;
    this.showProse();
  }

  /** Does nothing to a cell that is shown as its source. */
  async showProse(): Promise<void> {
    const { cell_type, source } = this.cell;
    if (cell_type !== "markdown" && source !== undefined) return;
    this.input.hidden = true;
    this.prose.hidden = false;
    const absence = source === undefined ? `A cell of type ${cell_type}, which is kept as it is.` : "Empty Markdown";
    if (source?.trim()) this.prose.innerHTML = await markdownHtml(this.cell, this.host.readFile);
    else this.prose.replaceChildren(element("p", "muted", absence));
  }

  showPhase(phase: Phase): void {
    const { cell_type, execution_count } = this.cell;
    if (phase === "running" && this.element.dataset.phase === phase) return;
    this.element.dataset.phase = phase;
    this.prompt.textContent = cell_type === "code" ? `[${phase === "idle" ? (execution_count ?? " ") : "*"}]` : "";
    clearInterval(this.clock);
    if (phase !== "running") return;
    const start = performance.now();
    this.clock = window.setInterval(() => {
      this.prompt.textContent = `[*]\n${Math.round((performance.now() - start) / 1000)} s`;
    }, 1000);
  }

  setMarks(marks: readonly Mark[]): void {
    if (this.editor) showMarks(this.editor, marks);
  }

  clearOutputs(): void {
    const { outputs, execution_count } = this.cell;
    if (!outputs || this.element.dataset.phase !== "idle" || (outputs.length === 0 && execution_count === null)) return;
    Object.assign(this.cell, { outputs: [], execution_count: null });
    this.showPhase("idle");
    this.setMarks([]);
    this.outputsChanged();
  }

  outputsChanged(): void {
    this.drawOutputs();
    this.host.onChange();
  }

  /** For a cell that runs. */
  drawOutputsSoon(): void {
    this.redraw ??= window.setTimeout(() => this.drawOutputs(this.cell.outputs?.map(withTailOnly)), REDRAW_MS);
  }

  /** Draws those that are new, and leaves the others with their zoom and selection. Views need to be on the page. */
  drawOutputs(outputs = this.cell.outputs ?? []): void {
    clearTimeout(this.redraw);
    this.redraw = undefined;
    const boxes = [...this.outputs.children];
    for (const box of boxes.slice(outputs.length)) box.remove();
    for (const [index, output] of outputs.entries()) {
      if (this.drawn[index] === output) continue;
      const box = element("div", "output");
      if (boxes[index]) boxes[index].replaceWith(box);
      else this.outputs.append(box);
      drawOutput(output, box);
    }
    this.drawn = [...outputs];
  }

  dispose(): void {
    clearInterval(this.clock);
    clearTimeout(this.redraw);
    this.editor?.destroy();
  }

  private showEditor(): EditorView {
    this.input.hidden = false;
    this.prose.hidden = true;
    this.editor ??= createEditor(this.cell, this.input, {
      ...this.host,
      onEdit: (text) => {
        this.cell.source = text;
        this.setMarks([]);
        this.host.onChange();
      },
    });
    return this.editor;
  }
}
