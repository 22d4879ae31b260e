/** A text file in an editor. */
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { nameOf } from "../connection.js";
import { element } from "../dom.js";
import { editorBasics } from "../editor.js";
import { NotebookFile } from "../notebook-file.js";
import { encodeSource } from "./bytes.js";
import type { StoredSource } from "./file.js";

export class SourcePane {
  readonly element = element("div", "pane");
  readonly file: NotebookFile;
  private readonly title = element("h1");
  private readonly state = element("span", "save-state");
  private readonly editor: EditorView;

  constructor(
    parent: HTMLElement,
    private stored: StoredSource,
    readonly open: (path: string) => Promise<void>,
  ) {
    const showState = () => {
      this.state.textContent = this.file.trouble?.reason ?? (this.isUnsaved ? "Not saved" : "Saved");
    };
    this.file = new NotebookFile(stored.path, stored.hash, () => encodeSource(this.stored), showState);
    const box = element("div", "source-text");
    this.element.inert = true;
    this.element.append(element("header", "toolbar", this.title, this.state), box);
    parent.append(this.element);
    const extensions = [
      keymap.of([{ key: "Mod-s", run: () => this.save() }]),
      editorBasics,
      lineNumbers(),
      EditorState.readOnly.of(stored.fault !== undefined),
      EditorView.updateListener.of(showState),
    ];
    this.editor = new EditorView({ doc: stored.text, parent: box, extensions });
  }

  get isUnsaved(): boolean {
    return this.file.isDirty || this.editor.state.doc.toString() !== this.stored.text;
  }

  setShown(isShown: boolean): void {
    this.title.textContent = nameOf(this.file.path);
    if (isShown) this.editor.focus();
  }

  watch(): Promise<void> {
    return this.file.watch();
  }

  dispose(): void {
    this.file.close();
    this.editor.destroy();
    this.element.remove();
  }

  private save(): boolean {
    if (!this.isUnsaved) return true;
    this.stored = { ...this.stored, text: this.editor.state.doc.toString() };
    this.file.noteEdit();
    this.file.save();
    return true;
  }
}
