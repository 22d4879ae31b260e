/** Underlines what errors and warnings point at, which may be in a cell that ran earlier. */
import type { Run } from "../notebook/execution.js";
import type { CellView } from "./cell-view.js";
import { findMarks } from "./editor-assist.js";

export class FaultMarks {
  private readonly byCount = new Map<number | null, { view: CellView; code: string }>();
  /** For each cell that has marks, the one whose outputs made them. */
  private readonly causes = new Map<CellView, CellView>();

  show(cause: CellView, { count, code, outputs }: Run): void {
    this.byCount.set(count, { view: cause, code });
    const marks = findMarks(outputs);
    for (const markedCount of new Set(marks.map((mark) => mark.count))) {
      const marked = this.byCount.get(markedCount);
      if (!marked || marked.view.cell.source !== marked.code) continue;
      marked.view.setMarks(marks.filter((mark) => mark.count === markedCount));
      this.causes.set(marked.view, cause);
    }
  }

  /** Those in the cell, and those that it made elsewhere. */
  clear(view: CellView): void {
    for (const [marked, cause] of this.causes) {
      if (marked !== view && cause !== view) continue;
      marked.setMarks([]);
      this.causes.delete(marked);
    }
  }
}
