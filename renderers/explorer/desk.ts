/** What is open. A notebook stays open behind the one on show, so its cells go on running and it goes on being saved. */
import type { Contents } from "@jupyterlab/services";
import { toNotebook } from "../notebook/format.js";
import { folderOf, isWithin, nameOf } from "../notebook/paths.js";
import { Alerts } from "./alerts.js";
import { drive, explain, pageUrl, statusOf } from "./connection.js";
import { button, element } from "./dom.js";
import { FileList } from "./file-list.js";
import { KernelList } from "./kernel-list.js";
import { NotebookPane } from "./notebook-pane.js";
import type { OpenNotebook } from "./open-notebook.js";
import { endSessions, listSessions, moveSessions } from "./sessions.js";
import { SourcePanes } from "./source/panes.js";

function notice(title: string, ...content: (Node | string)[]): HTMLElement {
  return element("div", "notice", element("h2", "", title), ...content.map((part) => element("p", "", part)));
}

export class Desk {
  readonly element = element("main");
  readonly files: FileList;
  readonly sources = new SourcePanes(this.element, (path) => this.open(path).then(() => this.paneAt(path)?.notebook));
  readonly kernels = new KernelList({ open: (path) => this.open(path), shutDown: (path) => this.shutDown(path) });
  readonly alerts = new Alerts({ open: (path) => this.open(path), onNewToken: () => this.resume() });
  path = "";
  private isTokenRefused = false;
  private panes: NotebookPane[] = [];
  /** For all that is neither a notebook nor text. */
  private readonly plainPane = element("div", "pane");

  constructor(place: string) {
    this.element.append(this.plainPane);
    this.files = new FileList(place, {
      open: (path) => this.open(path),
      rename: (from, to) => this.rename(from, to),
      remove: (path) => this.remove(path),
    });
  }

  get notebooks() {
    return this.panes.map(({ notebook }) => notebook);
  }

  get current() {
    return this.paneAt(this.path)?.notebook;
  }

  async open(path: string, record: "pushState" | "replaceState" = "pushState"): Promise<void> {
    history[path === this.path ? "replaceState" : record](null, "", pageUrl(path));
    this.path = path;
    document.title = path ? `${nameOf(path)} · Lanebook` : "Lanebook";
    const folder = this.paneAt(path) || this.sources.at(path) ? folderOf(path) : await this.load(path);
    if (path !== this.path) return;
    const shown = (this.paneAt(path) ?? this.sources.at(path))?.element ?? this.plainPane;
    for (const pane of this.element.children) pane.toggleAttribute("inert", pane !== shown);
    this.sources.show(path);
    this.current?.cells.selected.element.focus({ preventScroll: true });
    this.showAlerts();
    const changes = this.notebooks.map((notebook) => notebook.setShown(notebook === this.current));
    Promise.all(changes).then(() => this.watchServer());
    await this.files.show(folder, path).catch(() => this.files.show("", path));
  }

  async watchServer(): Promise<void> {
    this.isTokenRefused = statusOf(await this.kernels.show().catch((error) => error)) === 403;
    this.showAlerts();
  }

  /** Another page may have renamed the file. Its session then has the new name. */
  async watchNotebook(notebook: OpenNotebook): Promise<void> {
    const { file, link } = notebook;
    await file.watch();
    if (!file.trouble?.isGone) return;
    const path = (await listSessions()).find(({ id }) => id === link.sessionId)?.path;
    if (!path || this.paneAt(path)) return;
    const isShown = notebook === this.current;
    file.path = path;
    if (isShown) await this.open(path, "replaceState");
    await file.watch();
  }

  private showAlerts(): void {
    const files = [...this.notebooks, ...this.sources.all].map(({ file }) => file);
    const hidden = files.filter(({ path }) => path !== this.path);
    this.alerts.show(hidden, this.isTokenRefused);
  }

  private resume(): void {
    for (const { file } of this.notebooks) file.save();
    this.watchServer();
  }

  private async shutDown(path: string): Promise<void> {
    await this.paneAt(path)?.notebook.link.shutDown();
    await endSessions(path);
  }

  private paneAt(path: string): NotebookPane | undefined {
    return this.panes.find(({ notebook }) => notebook.file.path === path);
  }

  /** Returns the folder to list beside it. */
  private async load(path: string): Promise<string> {
    const showPlain = (content: HTMLElement) => {
      const toolbar = element("header", "toolbar", element("h1", "", nameOf(path)));
      if (path === this.path) this.plainPane.replaceChildren(toolbar, element("div", "scroller", content));
    };
    try {
      const model = await drive.get(path, { content: true, hash: true });
      if (model.type === "directory") {
        const create = button("New notebook", () => this.files.newNotebook(), "primary");
        showPlain(notice("Lanebook", "Open a notebook from the list, or start one and paste a loop.", create));
        return path;
      }
      if (model.type !== "notebook") await this.sources.add(path);
      else if (path === this.path && !this.paneAt(path)) this.addPane(path, model);
    } catch (error) {
      showPlain(notice(`${nameOf(path)} cannot be opened`, explain(error), "Nothing on disk was changed."));
    }
    return folderOf(path);
  }

  private addPane(path: string, model: Contents.IModel): void {
    const opened = { path, content: toNotebook(model.content, path), hash: model.hash ?? null };
    const pane: NotebookPane = new NotebookPane(this.element, opened, {
      onState: () => this.showAlerts(),
      replace: (replacement) => {
        this.close(pane);
        return this.open(replacement);
      },
    });
    this.panes.push(pane);
  }

  private close(pane: NotebookPane): void {
    pane.dispose();
    this.panes = this.panes.filter((other) => other !== pane);
  }

  private async rename(from: string, to: string): Promise<void> {
    const moved = [...this.notebooks, ...this.sources.all].filter(({ file }) => isWithin(file.path, from));
    let move = async (): Promise<void> => {
      await drive.rename(from, to);
      for (const { file } of moved) file.path = to + file.path.slice(from.length);
    };
    // No save may be under way, or it would look for the old name.
    for (const { file } of moved) move = file.inTurn.bind(file, move);
    await move();
    await moveSessions(from, to);
    if (isWithin(this.path, from)) await this.open(to + this.path.slice(from.length), "replaceState");
  }

  private async remove(path: string): Promise<void> {
    await drive.delete(path);
    this.sources.close(({ file }) => isWithin(file.path, path));
    for (const pane of this.panes.filter(({ notebook }) => isWithin(notebook.file.path, path))) {
      await pane.notebook.link.shutDown();
      this.close(pane);
    }
    await endSessions(path);
    if (isWithin(this.path, path)) await this.open(folderOf(path), "replaceState");
  }
}
