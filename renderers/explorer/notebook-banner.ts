/** What keeps a notebook from being saved or run, and the ways out. None of them drops text without asking. */
import { toNotebook } from "../notebook/format.js";
import { folderOf, joinPath, nameOf } from "../notebook/paths.js";
import { drive } from "./connection.js";
import { askName, confirmThat } from "./dialogs.js";
import { button, element } from "./dom.js";
import { createNotebook, freePath } from "./notebook-file.js";
import type { OpenNotebook } from "./open-notebook.js";
import { endSessions, moveSessions } from "./sessions.js";

/** Drops the pane with whatever is unsaved in it, and opens the file or folder at `path`. */
export type Replace = (path: string) => Promise<void>;

export class NotebookBanner {
  readonly element = element("div", "banner");
  private shown = "";

  constructor(
    private readonly notebook: OpenNotebook,
    private readonly replace: Replace,
  ) {
    this.element.role = "alert";
  }

  update(): void {
    const [text = "", ...choices] = this.content();
    if (text === this.shown) return;
    this.shown = text;
    this.element.replaceChildren(...(text ? [element("span", "", text), ...choices] : []));
  }

  private content(): [text?: string, ...choices: HTMLElement[]] {
    const { file, otherKernel } = this.notebook;
    const { trouble } = file;
    if (!trouble) return otherKernel ? [`This notebook is for ${otherKernel}, so no kernel was started.`] : [];
    const download = button("Download", () => this.notebook.exportNotebook());
    if (trouble.kind === "failure") {
      return [`Not saved: ${trouble.reason}.`, button("Try again", () => file.save()), download];
    }
    const copy = button("Save mine as a copy", () => this.saveCopy());
    const choices = trouble.isGone
      ? [button("Save it again", () => file.overwrite()), copy, download, button("Close it", () => this.discard())]
      : [button("Load theirs", () => this.reload()), copy, button("Overwrite", () => file.overwrite())];
    return [`${trouble.reason}, so nothing is being saved.`, ...choices];
  }

  /** Text that was saved once may be gone from the disk too, so it is the file that is asked. */
  private async reload(): Promise<void> {
    const { path, isDirty } = this.notebook.file;
    const theirs = toNotebook((await drive.get(path, { content: true })).content, path);
    const kept = new Set(theirs.cells.map(({ source }) => source));
    const lost = this.notebook.content().cells.filter(({ source }) => source?.trim() && !kept.has(source)).length;
    const cells = lost === 1 ? "one cell" : `${lost} cells`;
    const consequence =
      lost > 0 ? `It lacks this page's text of ${cells}, which is lost.` : "Your unsaved changes are lost.";
    if ((lost > 0 || isDirty) && !(await confirmThat("Load the file from disk?", consequence, "Load"))) return;
    await this.replace(path);
  }

  private async discard(): Promise<void> {
    const { path } = this.notebook.file;
    if (!(await confirmThat(`Close ${nameOf(path)}?`, "This page may have the last copy of it.", "Discard"))) return;
    // By its path, since the kernel may have followed the file to a new name.
    this.notebook.link.disconnect();
    await endSessions(path);
    await this.replace(folderOf(path));
  }

  private async saveCopy(): Promise<void> {
    const { path } = this.notebook.file;
    const name = await askName("Save a copy", nameOf(await freePath(path, "copy")), "Save");
    if (!name) return;
    const copy = joinPath(folderOf(path), name.replace(/(?:\.ipynb)?$/, ".ipynb"));
    await createNotebook(copy, this.notebook.content());
    // Its definitions and runs come from this text, unless another page shares them.
    if (await this.notebook.link.isOnlyClient()) await moveSessions(path, copy);
    await this.replace(copy);
  }
}
