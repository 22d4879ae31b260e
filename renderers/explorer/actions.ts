/** All that can be done to a notebook. Buttons, the menu, the keys and the list of keys come from this table. */
import { confirmThat } from "./dialogs.js";
import type { OpenNotebook } from "./open-notebook.js";

export interface Action {
  readonly label: string;
  /** `Ctrl` is also Command. A key with `Ctrl`, `Alt` or `Shift-Enter` works in an editor too. */
  readonly keys?: readonly string[];
  readonly run: (notebook: OpenNotebook) => unknown;
}

function runSelected(notebook: OpenNotebook): void {
  const { cells } = notebook;
  cells.select(cells.index);
  notebook.run([cells.selected]);
}

function runAndInsert(notebook: OpenNotebook): void {
  const { cells } = notebook;
  notebook.run([cells.selected]);
  cells.insert(1);
  cells.selected.edit();
}

function runAndAdvance(notebook: OpenNotebook): void {
  const { cells } = notebook;
  if (cells.index === cells.views.length - 1) {
    runAndInsert(notebook);
    return;
  }
  notebook.run([cells.selected]);
  cells.select(cells.index + 1);
}

function runRange(notebook: OpenNotebook, start: number, end?: number): void {
  notebook.run(notebook.cells.views.slice(start, end));
}

function runAll(notebook: OpenNotebook): void {
  runRange(notebook, 0);
}

async function restart(notebook: OpenNotebook, then?: (notebook: OpenNotebook) => void): Promise<void> {
  if (!(await notebook.claim())) return;
  if (!(await confirmThat("Restart the kernel?", "Functions and bindings are forgotten.", "Restart"))) return;
  await notebook.link.restart();
  then?.(notebook);
}

function cut({ cells }: OpenNotebook): void {
  cells.copy();
  cells.remove();
}

function clearOutputs({ cells }: OpenNotebook): void {
  for (const view of cells.views) view.clearOutputs();
}

export const actions = {
  runAndAdvance: { label: "Run and select the next cell", keys: ["Shift-Enter"], run: runAndAdvance },
  run: { label: "Run the cell", keys: ["Ctrl-Enter"], run: runSelected },
  runAndInsert: { label: "Run and add a cell", keys: ["Alt-Enter"], run: runAndInsert },
  runAll: { label: "Run all", run: runAll },
  runAbove: { label: "Run all above", run: (notebook) => runRange(notebook, 0, notebook.cells.index) },
  runBelow: { label: "Run from here on", run: (notebook) => runRange(notebook, notebook.cells.index) },
  interrupt: { label: "Interrupt", keys: ["I I"], run: (notebook) => notebook.interrupt() },
  restart: { label: "Restart the kernel", keys: ["0 0"], run: (notebook) => restart(notebook) },
  restartAndRun: { label: "Restart and run all", run: (notebook) => restart(notebook, runAll) },
  shutDown: { label: "Shut the kernel down", run: ({ link }) => link.shutDown() },
  save: { label: "Save", keys: ["Ctrl-S", "S"], run: ({ file }) => file.save() },
  edit: { label: "Edit the cell", keys: ["Enter"], run: ({ cells }) => cells.selected.edit() },
  leave: { label: "Stop editing", keys: ["Escape"], run: ({ cells }) => cells.select(cells.index) },
  previous: { label: "Select the cell above", keys: ["Up", "K"], run: ({ cells }) => cells.select(cells.index - 1) },
  next: { label: "Select the cell below", keys: ["Down", "J"], run: ({ cells }) => cells.select(cells.index + 1) },
  insertAbove: { label: "Add a cell above", keys: ["A"], run: ({ cells }) => cells.insert(0) },
  insertBelow: { label: "Add a cell below", keys: ["B"], run: ({ cells }) => cells.insert(1) },
  moveUp: { label: "Move the cell up", keys: ["Ctrl-Shift-Up"], run: ({ cells }) => cells.move(-1) },
  moveDown: { label: "Move the cell down", keys: ["Ctrl-Shift-Down"], run: ({ cells }) => cells.move(1) },
  remove: { label: "Delete the cell", keys: ["D D"], run: ({ cells }) => cells.remove() },
  undo: { label: "Undo a cell change", keys: ["Z"], run: ({ cells }) => cells.travel("undo") },
  redo: { label: "Redo a cell change", keys: ["Shift-Z"], run: ({ cells }) => cells.travel("redo") },
  cut: { label: "Cut the cell", keys: ["X"], run: cut },
  copy: { label: "Copy the cell", keys: ["C"], run: ({ cells }) => cells.copy() },
  paste: { label: "Paste below", keys: ["V"], run: ({ cells }) => cells.paste() },
  split: { label: "Split at the cursor", keys: ["Ctrl-Shift-Minus"], run: ({ cells }) => cells.split() },
  merge: { label: "Merge with the next cell", keys: ["Shift-M"], run: ({ cells }) => cells.mergeWithNext() },
  toCode: { label: "Make it code", keys: ["Y"], run: ({ cells }) => cells.changeType("code") },
  toMarkdown: { label: "Make it Markdown", keys: ["M"], run: ({ cells }) => cells.changeType("markdown") },
  toRaw: { label: "Make it raw text", keys: ["R"], run: ({ cells }) => cells.changeType("raw") },
  clearOutputs: { label: "Clear all outputs", run: clearOutputs },
  exportNotebook: { label: "Download as .ipynb", run: (notebook) => notebook.exportNotebook() },
  exportHtml: { label: "Export as HTML", run: (notebook) => notebook.exportHtml() },
} satisfies Record<string, Action>;
