/**
 * Runs any one cell of a report as if the notebook had been run from the top. The cells above it only make their
 * definitions, which takes a moment where their benchmarks would take minutes.
 */
import { advance, newRun } from "../../../renderers/notebook/execution.js";
import type { Cell } from "../../../renderers/notebook/format.js";
import type { Source } from "../../../src/ir/location.js";
import { emptyState, type SessionState } from "../../language/state.js";
import type { Fields } from "../../protocol/messages.js";
import { errorContent, outputMessage } from "../../protocol/outputs.js";
import { Session } from "../../session/session.js";
import type { Failure, Output } from "../../workspace/events.js";

/** What a cell's text made of the state in front of it. */
interface Passage {
  readonly text: string;
  readonly before: SessionState;
  readonly after: SessionState;
  readonly failure?: Failure;
}

export type Outcome = "done" | "failed" | "interrupted";

const isInterrupt = (failure?: Failure): boolean => failure?.name === "Interrupted";

export class Rerunner {
  private readonly session = new Session();
  private readonly passages = new Map<Cell, Passage>();

  /** `cells` are all code cells, each with the count that the author's run gave it. */
  constructor(private readonly cells: readonly Cell[]) {}

  /** Replaces the cell's outputs, as they come. */
  async run(cell: Cell, onChange: () => void): Promise<Outcome> {
    const run = newRun("", cell.id, cell.source ?? "");
    cell.outputs = run.outputs;
    const take = (msg_type: string, content: Fields): void => {
      advance(run, { header: { msg_type }, content });
      onChange();
    };
    const show = (output: Output): void => take(...outputMessage(output, cell.execution_count ?? 0));
    const warn = (text: string): void => show({ kind: "stream", name: "stderr", text });
    onChange();
    const failure = (await this.defineAbove(cell, warn)) ?? (await this.session.execute(this.sourceOf(cell), show));
    if (!failure) return "done";
    take("error", errorContent(failure));
    return isInterrupt(failure) ? "interrupted" : "failed";
  }

  interrupt(): Promise<void> {
    return this.session.interrupt();
  }

  private sourceOf(cell: Cell): Source {
    return { name: `In[${cell.execution_count ?? " "}]`, text: cell.source ?? "" };
  }

  /** Leaves the session with their state. Gives only an interrupt: a cell that fails changes nothing, and is warned of. */
  private async defineAbove(cell: Cell, warn: (text: string) => void): Promise<Failure | undefined> {
    let state = emptyState;
    for (const above of this.cells.slice(0, this.cells.indexOf(cell))) {
      const passage = await this.passageOf(above, state);
      if (isInterrupt(passage.failure)) return passage.failure;
      if (passage.failure)
        warn(`${this.sourceOf(above).name} is left out, because it fails:\n${passage.failure.message}\n`);
      this.passages.set(above, passage);
      state = passage.after;
    }
    if (state.lacksNative)
      warn("This runs on wasm. The author chose native code, which needs Lanebook and clang installed.\n");
    this.session.state = state;
    return undefined;
  }

  private async passageOf(cell: Cell, before: SessionState): Promise<Passage> {
    const source = this.sourceOf(cell);
    const known = this.passages.get(cell);
    if (known?.text === source.text && known.before === before) return known;
    this.session.state = before;
    const failure = await this.session.execute(source, () => {}, true);
    return { text: source.text, before, after: this.session.state, failure };
  }
}
