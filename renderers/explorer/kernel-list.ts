/** The kernels that are alive, below the files. */
import { nameOf } from "../notebook/paths.js";
import { confirmThat } from "./dialogs.js";
import { element, icon, iconButton } from "./dom.js";
import { fileOfSession, listSessions } from "./sessions.js";

interface KernelEvents {
  readonly open: (path: string) => Promise<void>;
  readonly shutDown: (path: string) => Promise<void>;
}

export class KernelList {
  private readonly list = element("ul");
  readonly element = element("nav", "files kernels", element("header", "muted", "Kernels"), this.list);
  private shown = "";

  constructor(private readonly events: KernelEvents) {
    this.element.ariaLabel = "Kernels";
    this.element.hidden = true;
  }

  async show(): Promise<void> {
    const sessions = (await listSessions()).sort((a, b) => a.path.localeCompare(b.path));
    const rows = sessions.map(({ path, kernel }) => ({ path, isBusy: kernel?.execution_state === "busy" }));
    if (JSON.stringify(rows) === this.shown) return;
    this.shown = JSON.stringify(rows);
    this.element.hidden = rows.length === 0;
    this.list.replaceChildren(...rows.map(({ path, isBusy }) => this.row(path, isBusy)));
  }

  private row(path: string, isBusy: boolean): HTMLElement {
    const file = fileOfSession(path);
    const opener = element("button", "", icon(file === path ? "book" : "file"), element("span", "", nameOf(file)));
    opener.title = file;
    opener.addEventListener("click", () => this.events.open(file));
    const stop = iconButton("stop", `Shut down the kernel of ${file}`, () => this.shutDown(path));
    return element("li", "", opener, element("span", "muted", isBusy ? "busy" : ""), stop);
  }

  private async shutDown(path: string): Promise<void> {
    const consequence = "Functions, bindings and outputs that are not saved yet are forgotten.";
    const question = `Shut down the kernel of ${nameOf(fileOfSession(path))}?`;
    if (!(await confirmThat(question, consequence, "Shut down"))) return;
    await this.events.shutDown(path);
    await this.show();
  }
}
