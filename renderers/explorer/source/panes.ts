/** The text files that are open. One stays open behind the pane on show, with its unsaved text and its undo history. */
import { readSource } from "./file.js";
import type { Open } from "./loop-notebook.js";
import { SourcePane } from "./pane.js";

export class SourcePanes {
  all: readonly SourcePane[] = [];

  constructor(
    private readonly parent: HTMLElement,
    private readonly open: Open,
  ) {
    addEventListener("pagehide", () => {
      for (const pane of this.all) pane.rest();
    });
  }

  at(path: string): SourcePane | undefined {
    return this.all.find(({ file }) => file.path === path);
  }

  /** Rejects for a file that is not text. */
  async add(path: string): Promise<void> {
    const stored = await readSource(path);
    if (this.at(path)) return;
    const replace = (replacement: string) => {
      this.close((other) => other === pane);
      return this.open(replacement);
    };
    const pane: SourcePane = new SourcePane(this.parent, stored, { open: this.open, replace });
    this.all = [...this.all, pane];
  }

  /** `path` may be that of anything else, too. */
  show(path: string): void {
    for (const pane of this.all) pane.setShown(pane.file.path === path);
  }

  close(isMeant: (pane: SourcePane) => boolean): void {
    for (const pane of this.all.filter(isMeant)) pane.dispose();
    this.all = this.all.filter((pane) => !isMeant(pane));
  }
}
