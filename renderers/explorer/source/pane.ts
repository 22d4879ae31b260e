/**
 * A text file in an editor. Other tools read such a file, so it is saved only when the user says so.
 *
 * There are three texts: the editor's, the one that was last given to be saved, and the one that the verdicts are about.
 */
import { isolateHistory } from "@codemirror/commands";
import { Compartment } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { folderOf, joinPath, nameOf } from "../../notebook/paths.js";
import { askName, confirmThat } from "../dialogs.js";
import { button, element } from "../dom.js";
import { freePath, NotebookFile, writeNotebook } from "../notebook-file.js";
import { encodeSource } from "./bytes.js";
import { hasVerdicts } from "./compilation.js";
import { createSourceEditor, fileSettings, searchField } from "./editor.js";
import { readSource, type StoredSource } from "./file.js";
import { Inspector } from "./inspector.js";
import type { Open } from "./loop-notebook.js";
import { afterChanges, type Version, versionOf } from "./margin.js";

interface PaneEvents {
  readonly open: Open;
  /** Drops the pane, and opens the file or folder at `path`. */
  readonly replace: (path: string) => Promise<unknown>;
}

export class SourcePane {
  readonly element = element("div", "pane");
  file: NotebookFile;
  private readonly title = element("h1");
  private readonly saveState = element("span", "save-state");
  private readonly saveButton = button("Save", () => this.save());
  private readonly banner = element("div", "banner");
  private readonly settings = new Compartment();
  private readonly editor: EditorView;
  private readonly inspector: Inspector;
  private saved: Version;
  private isShown = false;
  /** The file and text that the inspector was last asked about. */
  private inspected: { path: string; doc: Version["doc"] } | undefined;
  private shownTrouble = "";

  constructor(
    parent: HTMLElement,
    private stored: StoredSource,
    private readonly events: PaneEvents,
  ) {
    this.file = this.keepInStep();
    this.inspector = new Inspector({
      editor: () => this.editor,
      path: () => this.file.path,
      saved: () => (this.isInStep ? this.saved : undefined),
      watch: () => this.watch(),
      open: events.open,
    });
    const box = element("div", "source-text");
    this.editor = createSourceEditor(stored.text, box, [
      this.settings.of([]),
      this.inspector.extension,
      EditorView.updateListener.of((update) => this.noteChanges(update)),
    ]);
    this.saved = versionOf(this.editor.state.doc);
    const search = searchField(this.editor);
    const toolbar = element("header", "toolbar", this.title, this.saveState, search, this.saveButton);
    this.saveButton.title = "Save (Ctrl-S)";
    this.banner.role = "alert";
    this.element.inert = true;
    this.element.append(toolbar, this.banner, box, this.inspector.panel, this.inspector.statusBar);
    this.element.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || !/^[sf]$/i.test(event.key)) return;
      event.preventDefault();
      if (/s/i.test(event.key)) this.save();
      else search.select();
    });
    parent.append(this.element);
  }

  get isUnsaved(): boolean {
    return this.isEdited || this.file.isDirty || this.file.trouble?.isGone === true;
  }

  get text(): string {
    return this.editor.state.doc.toString();
  }

  setShown(isShown: boolean): void {
    this.isShown = isShown;
    if (!isShown) {
      this.rest();
      return;
    }
    this.configure();
    this.editor.focus();
    this.watch();
  }

  /** A change on disk is taken over, unless there is unsaved text or the file is gone. */
  async watch(): Promise<void> {
    await this.file.watch();
    if (this.file.trouble?.kind !== "conflict" || this.isUnsaved) return;
    const theirs = await readSource(this.file.path).catch(() => undefined);
    if (theirs && !this.isUnsaved) this.takeOver(theirs);
  }

  /** Ends its kernel. */
  rest(): void {
    this.inspector.stop();
    this.inspected = undefined;
  }

  dispose(): void {
    this.setShown(false);
    this.file.close();
    this.editor.destroy();
    this.element.remove();
  }

  private get isEdited(): boolean {
    return !this.editor.state.doc.eq(this.saved.doc);
  }

  private get isInStep(): boolean {
    return !this.file.isDirty && !this.file.trouble;
  }

  private keepInStep(): NotebookFile {
    const content = () => encodeSource({ ...this.stored, text: this.saved.doc.toString() });
    return new NotebookFile(this.stored.path, this.stored.hash, content, () => this.update());
  }

  /** A new name can bring another language. */
  private configure(): void {
    const { path } = this.file;
    this.editor.dispatch({ effects: this.settings.reconfigure(fileSettings({ ...this.stored, path })) });
    this.title.textContent = nameOf(path);
    this.inspector.statusBar.hidden = !hasVerdicts(path);
    if (hasVerdicts(path)) return;
    this.rest();
    this.inspector.clear();
  }

  private noteChanges({ docChanged, changes, state }: ViewUpdate): void {
    if (!docChanged) return;
    this.saved = afterChanges(this.saved, changes.desc, state.doc);
    this.showState();
  }

  private update(): void {
    const { path } = this.file;
    const { doc } = this.saved;
    const isInspected = this.inspected?.path === path && this.inspected.doc === doc;
    if (!this.isInStep) this.inspected = undefined;
    else if (this.isShown && !isInspected && hasVerdicts(path)) {
      this.inspected = { path, doc };
      this.inspector.compile();
    }
    this.showState();
  }

  private showState(): void {
    const { trouble, isDirty } = this.file;
    const { fault } = this.stored;
    if (fault) this.saveState.textContent = "Read-only";
    else if (trouble) this.saveState.textContent = this.isUnsaved ? "Not saved" : "Out of date";
    else if (isDirty) this.saveState.textContent = "Saving…";
    else this.saveState.textContent = this.isEdited ? "Not saved" : "Saved";
    this.saveButton.hidden = fault !== undefined;
    this.inspector.showStatus();
    const [text = "", ...choices] = this.bannerContent();
    if (text === this.shownTrouble) return;
    this.shownTrouble = text;
    this.banner.replaceChildren(...(text ? [element("span", "", text), ...choices] : []));
  }

  private bannerContent(): [text?: string, ...choices: HTMLElement[]] {
    const { trouble } = this.file;
    const { fault } = this.stored;
    if (!trouble) return fault ? [`This file is read-only, because ${fault}.`] : [];
    const copy = button("Save mine as a copy", () => this.saveCopy());
    if (trouble.kind === "failure")
      return [`Not saved: ${trouble.reason}.`, button("Try again", () => this.save()), copy];
    const overwrite = button(trouble.isGone ? "Save it again" : "Overwrite", () => this.overwrite());
    const yielding = trouble.isGone
      ? button("Close it", () => this.discard())
      : button("Load theirs", async () => this.takeOver(await readSource(this.file.path)));
    return [`${trouble.reason}.`, yielding, ...(fault ? [] : [copy, overwrite])];
  }

  /** With nothing to save it compiles again, since a header or the project may have changed. */
  private async save(): Promise<void> {
    this.rest();
    if (!this.isUnsaved) return this.watch();
    this.saved = versionOf(this.editor.state.doc);
    this.file.noteEdit();
    await this.file.save();
  }

  /** As an edit, so that undo brings back what it replaces. */
  private takeOver(theirs: StoredSource): void {
    const { editor } = this;
    this.file.close();
    this.stored = theirs;
    this.file = this.keepInStep();
    editor.dispatch({
      changes: changesTo(editor.state.doc.toString(), theirs.text),
      annotations: isolateHistory.of("full"),
    });
    this.saved = versionOf(editor.state.doc);
    this.configure();
    this.update();
  }

  private overwrite(): Promise<void> {
    this.saved = versionOf(this.editor.state.doc);
    return this.file.overwrite();
  }

  private async discard(): Promise<void> {
    const { path } = this.file;
    if (!(await confirmThat(`Close ${nameOf(path)}?`, "This page may have the last copy of it.", "Discard"))) return;
    await this.events.replace(folderOf(path));
  }

  private async saveCopy(): Promise<void> {
    const { path } = this.file;
    const name = await askName("Save a copy", nameOf(await freePath(path, "copy")), "Save");
    if (!name) return;
    const copy = joinPath(folderOf(path), name);
    await writeNotebook(copy, encodeSource({ ...this.stored, text: this.text }), null);
    await this.events.replace(copy);
  }
}

/** Only the middle that differs, so that the cursor and the verdicts around it keep their places. */
function changesTo(old: string, text: string): { from: number; to: number; insert: string } {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
