import type { Output } from "../workspace/events.js";

/** Jupyter Server drops messages above 1,000 a second. */
const BATCH_MS = 50;

/** Joins the pieces of a stream that come close together, and keeps all outputs in order. */
export class OutputBatcher {
  private pending: Extract<Output, { kind: "stream" }> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deliver: (output: Output) => void) {}

  add(output: Output): void {
    if (output.kind !== "stream" || output.name !== this.pending?.name) this.flush();
    if (output.kind === "stream") {
      this.pending = { ...output, text: (this.pending?.text ?? "") + output.text };
      this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
    } else {
      this.deliver(output);
    }
  }

  flush(): void {
    clearTimeout(this.timer);
    if (this.pending) this.deliver(this.pending);
    this.pending = this.timer = undefined;
  }
}
