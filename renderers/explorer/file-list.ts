/** The sidebar: one folder at a time. */
import type { Contents } from "@jupyterlab/services";
import { emptyNotebook } from "../notebook/format.js";
import { folderOf, joinPath, nameOf } from "../notebook/paths.js";
import { drive, pageUrl } from "./connection.js";
import { askName, confirmThat } from "./dialogs.js";
import { button, element, type Icon, icon, iconButton } from "./dom.js";
import { createNotebook } from "./notebook-file.js";

interface FileEvents {
  readonly open: (path: string) => Promise<void>;
  readonly rename: (from: string, to: string) => Promise<void>;
  readonly remove: (path: string) => Promise<void>;
}

const kinds: Record<string, { icon: Icon; rank: number }> = {
  directory: { icon: "folder", rank: 0 },
  notebook: { icon: "book", rank: 1 },
  file: { icon: "file", rank: 2 },
};

function kindOf({ type }: Contents.IModel) {
  return kinds[type] ?? kinds.file;
}

function inOrder(a: Contents.IModel, b: Contents.IModel): number {
  return kindOf(a).rank - kindOf(b).rank || a.name.localeCompare(b.name, undefined, { numeric: true });
}

function withExtension(name: string): string {
  return name.endsWith(".ipynb") ? name : `${name}.ipynb`;
}

export class FileList {
  readonly element: HTMLElement;
  private readonly crumbs = element("div", "crumbs");
  private readonly list = element("ul");
  private readonly makers = [
    iconButton("add", "New notebook", () => this.newNotebook()),
    iconButton("newFolder", "New folder", () => this.newFolder()),
  ];
  private folder = "";
  private current = "";
  private names: readonly string[] = [];
  private shown = "";

  constructor(
    private readonly place: string,
    private readonly events: FileEvents,
  ) {
    // Until a folder is on show, there is none to make things in.
    for (const maker of this.makers) maker.disabled = true;
    this.element = element("nav", "files", element("header", "", this.crumbs, ...this.makers), this.list);
    this.element.ariaLabel = "Files";
  }

  /** `current` is the path that is marked as open. */
  async show(folder = this.folder, current = this.current): Promise<void> {
    this.folder = folder;
    this.current = current;
    const entries: Contents.IModel[] = (await drive.get(folder, { content: true, type: "directory" })).content;
    const names = entries.sort(inOrder).map(({ name }) => name);
    const shown = JSON.stringify([folder, current, names]);
    if (folder !== this.folder || current !== this.current || shown === this.shown) return;
    this.shown = shown;
    this.names = names;
    for (const maker of this.makers) maker.disabled = false;
    this.list.replaceChildren();
    for (const entry of entries) this.list.append(this.row(entry));
    if (entries.length === 0) this.list.append(element("li", "muted", "This folder is empty."));
    const parts = folder === "" ? [] : folder.split("/");
    const crumb = (name: string, depth: number) =>
      button(name, () => this.show(parts.slice(0, depth).join("/")), "quiet");
    this.crumbs.replaceChildren(...[this.place, ...parts].map(crumb));
  }

  async newNotebook(): Promise<void> {
    let suggestion = "Untitled.ipynb";
    for (let count = 2; this.names.includes(suggestion); count++) suggestion = `Untitled${count}.ipynb`;
    const name = await askName("New notebook", suggestion, "Create");
    if (!name) return;
    const path = joinPath(this.folder, withExtension(name));
    await createNotebook(path, emptyNotebook());
    await this.events.open(path);
  }

  private async newFolder(): Promise<void> {
    const name = await askName("New folder", "", "Create");
    if (!name) return;
    await drive.save(joinPath(this.folder, name), { type: "directory" });
    await this.show();
  }

  private row(entry: Contents.IModel): HTMLElement {
    const link = element("a", entry.type, icon(kindOf(entry).icon), element("span", "", entry.name));
    link.href = pageUrl(entry.path);
    link.title = entry.name;
    if (entry.path === this.current) link.ariaCurrent = "page";
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      return entry.type === "directory" ? this.show(entry.path) : this.events.open(entry.path);
    });
    const tools = [
      iconButton("edit", `Rename ${entry.name}`, () => this.rename(entry)),
      iconButton("trash", `Delete ${entry.name}`, () => this.remove(entry.path)),
    ];
    return element("li", "", link, ...tools);
  }

  private async rename({ name, path, type }: Contents.IModel): Promise<void> {
    const answer = await askName(`Rename ${name}`, name, "Rename");
    if (!answer || answer === name) return;
    await this.events.rename(path, joinPath(folderOf(path), type === "notebook" ? withExtension(answer) : answer));
    await this.show();
  }

  private async remove(path: string): Promise<void> {
    if (!(await confirmThat(`Delete ${nameOf(path)}?`, "This cannot be undone.", "Delete"))) return;
    await this.events.remove(path);
    await this.show();
  }
}
