/** A notebook that is open: its cells, its file and its kernel. It has no controls of its own. */

import { notebookDocument } from "../notebook/document.js";
import { isRunnable } from "../notebook/execution.js";
import { KERNEL_NAME, kernelspec, type Notebook, serializeNotebook, sortKeys } from "../notebook/format.js";
import { folderOf, joinPath, nameOf } from "../notebook/paths.js";
import { CellList } from "./cell-list.js";
import type { CellView } from "./cell-view.js";
import { drive, explain, fetchViewsScript } from "./connection.js";
import { confirmThat, toast } from "./dialogs.js";
import { download } from "./dom.js";
import { KernelLink } from "./kernel-link.js";
import { NotebookFile } from "./notebook-file.js";
import { RunQueue } from "./run-queue.js";

interface NotebookEvents {
  readonly onState: () => void;
  readonly onSelect: (view: CellView) => void;
}

export class OpenNotebook {
  readonly cells: CellList;
  readonly file: NotebookFile;
  readonly link: KernelLink;
  readonly queue: RunQueue;
  private isShown = false;
  private needsKernel = true;

  constructor(
    path: string,
    private readonly stored: Notebook,
    hash: string | null,
    { onState, onSelect }: NotebookEvents,
  ) {
    this.file = new NotebookFile(
      path,
      hash,
      () => this.content(),
      onState,
      () => this.queue.beginSave(),
    );
    this.link = new KernelLink(() => this.file.path, {
      onState,
      onConnect: (kernel) => this.queue.catchUp(kernel),
      onMessage: (message) => this.queue.receive(message),
      onEnd: () => this.queue.abandon(),
    });
    this.queue = new RunQueue(this.link, {
      views: () => this.cells.views,
      onState,
      onRun: (languageInfo) => this.recordKernel(languageInfo),
      onFailure: (view) => view.element.scrollIntoView({ block: "end" }),
    });
    const host = {
      kernel: () => (this.queue.progress || !/Idle|Busy/.test(this.link.state) ? undefined : this.link.kernel),
      readFile: (relative: string) => this.readFile(relative),
      onChange: () => {
        this.queue.cancel((view) => !view.element.isConnected);
        this.file.noteEdit();
      },
    };
    this.cells = new CellList(host, onSelect);
  }

  /** The name of the kernel that it was written for, unless that is ours. */
  get otherKernel(): string | undefined {
    const { name, language, display_name } = Object(this.stored.metadata.kernelspec);
    const names = [name, language, Object(this.stored.metadata.language_info).name].filter(Boolean);
    return names.length === 0 || names.includes(KERNEL_NAME) ? undefined : String(display_name ?? names[0]);
  }

  /** A kernel starts when its notebook comes on show, and ends when that leaves if nothing was run on it. */
  async setShown(isShown: boolean): Promise<void> {
    const hasLeft = this.isShown && !isShown;
    this.isShown = isShown;
    if (isShown && this.needsKernel && !this.otherKernel) {
      this.needsKernel = false;
      await this.link.connect().catch((error) => toast(`The kernel did not start: ${explain(error)}`));
    } else if (hasLeft && (await this.link.isUnused()) && !this.isShown && !this.queue.progress) {
      this.needsKernel = true;
      await this.link.shutDown();
    }
  }

  /** Whether Lanebook's kernel may run it. For the notebook of another kernel, that is the user's choice. */
  async claim(): Promise<boolean> {
    const { otherKernel } = this;
    if (!otherKernel) return true;
    const consequence = `It is for ${otherKernel}. It becomes a Lanebook notebook, and cells that run lose their outputs.`;
    if (!(await confirmThat("Run this notebook with Lanebook?", consequence, "Change its kernel"))) return false;
    await this.link.connect();
    this.recordKernel({ name: KERNEL_NAME });
    return true;
  }

  content(): Notebook {
    return { ...this.stored, cells: this.cells.views.map((view) => view.stored) };
  }

  /** The cells are saved at once, so that a page which comes later has them to put the outputs in. */
  async run(views: readonly CellView[]): Promise<void> {
    if (this.otherKernel && views.some(({ cell }) => isRunnable(cell)) && !(await this.claim())) return;
    this.queue.add(views);
    await this.file.save();
  }

  async interrupt(): Promise<void> {
    this.queue.cancel();
    await this.link.kernel?.interrupt();
  }

  exportNotebook(): void {
    download(nameOf(this.file.path), "application/x-ipynb+json", serializeNotebook(this.content()));
  }

  async exportHtml(): Promise<void> {
    const name = nameOf(this.file.path);
    const options = { name, viewsScript: await fetchViewsScript(), readFile: (path: string) => this.readFile(path) };
    download(`${name.replace(/\.ipynb$/, "")}.html`, "text/html", await notebookDocument(this.content(), options));
  }

  dispose(): void {
    this.file.close();
    this.link.disconnect();
    this.cells.dispose();
  }

  private async readFile(relative: string): Promise<string> {
    const path = joinPath(folderOf(this.file.path), relative);
    return (await drive.get(path, { type: "file", format: "base64", content: true })).content.replace(/\s/g, "");
  }

  /** Only once a cell has run, since merely opening a notebook must not change it. */
  private recordKernel(language_info: unknown): void {
    const metadata = { ...this.stored.metadata, kernelspec, language_info };
    if (JSON.stringify(metadata, sortKeys) === JSON.stringify(this.stored.metadata, sortKeys)) return;
    this.stored.metadata = metadata;
    this.file.noteEdit();
  }
}
