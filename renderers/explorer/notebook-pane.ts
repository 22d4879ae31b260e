/** The controls around an open notebook: its toolbar, the tools of the selected cell, and what is wrong with saving. */

import type { Notebook } from "../notebook/format.js";
import { nameOf } from "../notebook/paths.js";
import { type Action, actions } from "./actions.js";
import type { CellView } from "./cell-view.js";
import { button, element, type Icon, icon, iconButton } from "./dom.js";
import { NotebookBanner, type Replace } from "./notebook-banner.js";
import { OpenNotebook } from "./open-notebook.js";

/** Each request for completion makes the kernel busy for a moment, which is not worth showing. */
const SETTLE_MS = 80;

const menuGroups: readonly (readonly Action[])[] = [
  [actions.runAbove, actions.runBelow, actions.restartAndRun, actions.shutDown],
  [actions.undo, actions.redo, actions.clearOutputs],
  [actions.save, actions.exportNotebook, actions.exportHtml],
];

interface PaneEvents {
  readonly replace: Replace;
  readonly onState: () => void;
}

function saveStateOf({ file, queue, link }: OpenNotebook): string {
  if (file.trouble) return file.isDirty ? "Not saved" : "Out of date";
  if (file.isDirty) return "Saving…";
  if (queue.progress) return "Outputs are saved as cells finish";
  return queue.isCaughtUp || link.state === "Stopped" ? "Saved" : "";
}

export class NotebookPane {
  readonly notebook: OpenNotebook;
  readonly element = element("div", "pane");
  private readonly title = element("h1");
  private readonly saveState = element("span", "save-state");
  private readonly kernelState = element("span", "kernel-state");
  private readonly progress = element("div", "progress");
  private readonly banner: NotebookBanner;
  private readonly typeChoice = element("select", "control");
  private readonly cellTools = this.makeCellTools();
  private settling: number | undefined;

  constructor(
    parent: HTMLElement,
    model: { path: string; content: Notebook; hash: string | null },
    private readonly events: PaneEvents,
  ) {
    this.notebook = new OpenNotebook(model.path, model.content, model.hash, {
      onState: () => this.updateSoon(),
      onSelect: (view) => this.moveTools(view),
    });
    this.banner = new NotebookBanner(this.notebook, events.replace);
    const { cells } = this.notebook;
    const adders = [button("+ Code", () => cells.append("code")), button("+ Markdown", () => cells.append("markdown"))];
    const sheet = element("div", "sheet", cells.element, element("div", "adders", ...adders));
    this.kernelState.role = "status";
    this.element.append(this.makeToolbar(), this.banner.element, element("div", "scroller", sheet));
    parent.append(this.element);
    cells.load(model.content.cells);
    this.update();
  }

  dispose(): void {
    this.notebook.dispose();
    this.element.remove();
  }

  /** The focus goes back to the cell, so that keys keep working after a click. */
  private perform(action: Action): unknown {
    this.notebook.cells.selected.element.focus({ preventScroll: true });
    return action.run(this.notebook);
  }

  private actionButton(name: Icon, action: Action, text = ""): HTMLElement {
    const made = iconButton(name, action.label, () => this.perform(action));
    if (action.keys) made.title += ` (${action.keys[0]})`;
    if (text) made.append(element("span", "", text));
    return made;
  }

  private makeToolbar(): HTMLElement {
    const menu = element("div", "menu");
    menu.popover = "auto";
    const item = (action: Action) => {
      const made = button(action.label, () => {
        menu.hidePopover();
        return this.perform(action);
      });
      if (action.keys) made.append(element("kbd", "", action.keys[0]));
      return made;
    };
    menu.append(...menuGroups.map((group) => element("div", "", ...group.map(item))));
    const more = element("button", "control quiet", icon("more"));
    more.ariaLabel = "More";
    more.popoverTargetElement = menu;
    const controls = [
      this.actionButton("run", actions.runAndAdvance, "Run"),
      this.actionButton("runAll", actions.runAll, "Run all"),
      this.actionButton("stop", actions.interrupt),
      this.actionButton("restart", actions.restart),
    ];
    return element(
      "header",
      "toolbar",
      this.title,
      this.saveState,
      this.kernelState,
      ...controls,
      more,
      menu,
      this.progress,
    );
  }

  private makeCellTools(): HTMLElement {
    const { typeChoice } = this;
    typeChoice.ariaLabel = "Cell type";
    typeChoice.append(new Option("Code", "code"), new Option("Markdown", "markdown"), new Option("Raw", "raw"));
    typeChoice.addEventListener("change", () => this.notebook.cells.changeType(typeChoice.value));
    const tools = [
      this.actionButton("run", actions.run),
      this.actionButton("up", actions.moveUp),
      this.actionButton("down", actions.moveDown),
      this.actionButton("add", actions.insertBelow),
      this.actionButton("trash", actions.remove),
    ];
    return element("div", "cell-tools", typeChoice, ...tools);
  }

  private moveTools({ element: cell, cell: { cell_type } }: CellView): void {
    this.typeChoice.value = cell_type;
    if (this.cellTools.parentElement !== cell) cell.append(this.cellTools);
  }

  private updateSoon(): void {
    this.showSaveState();
    this.settling ??= window.setTimeout(() => {
      this.settling = undefined;
      this.update();
    }, SETTLE_MS);
  }

  private showSaveState(): void {
    this.saveState.textContent = saveStateOf(this.notebook);
  }

  private update(): void {
    const { file, link, queue } = this.notebook;
    const { progress } = queue;
    const state = progress && link.state === "Idle" ? "Busy" : link.state;
    const isSeveral = progress !== undefined && progress.count > 1;
    this.title.textContent = nameOf(file.path);
    this.kernelState.dataset.state = state;
    this.kernelState.textContent = isSeveral ? `${state}, ${progress.position} of ${progress.count}` : state;
    this.progress.style.width = isSeveral ? `${(100 * (progress.position - 0.5)) / progress.count}%` : "0";
    this.showSaveState();
    this.banner.update();
    this.events.onState();
  }
}
