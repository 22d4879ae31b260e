/** What a step of a cell works with: the session's state, and the cell's outputs. */
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { type Diagnostic, formatDiagnostic } from "../../src/ir/diagnostics.js";
import { checkLimit } from "../../src/ir/limits.js";
import { type Location, unknownLocation } from "../../src/ir/location.js";
import type { SessionState } from "../language/state.js";
import type { ExecutorEvent } from "./events.js";

const PROGRESS_INTERVAL_MS = 200;

/** One output that says how far the work is, until the result takes its place. */
export interface Progress {
  report(text: string): void;
  finish(result: MimeBundle): void;
}

export class Workspace {
  /** Of the step that is running. */
  location: Location = unknownLocation;
  private printed = 0;

  constructor(
    private current: SessionState,
    private readonly emit: (event: ExecutorEvent) => void,
  ) {}

  get state(): SessionState {
    return this.current;
  }

  /** The kernel takes the change over unless the cell fails. */
  set state(state: SessionState) {
    this.current = state;
    this.emit({ kind: "state", state });
  }

  enter(location: Location): void {
    this.location = location;
    this.emit({ kind: "at", line: location.line, column: location.column });
  }

  show(data: MimeBundle): void {
    this.emit({ kind: "display", data });
  }

  showResult(data: MimeBundle): void {
    this.emit({ kind: "result", data });
  }

  print(text: string, name: "stdout" | "stderr" = "stdout"): void {
    this.printed += text.length;
    checkLimit("outputSize", this.printed, this.location);
    this.emit({ kind: "stream", name, text });
  }

  warn(diagnostic: Diagnostic): void {
    this.print(`${formatDiagnostic(diagnostic)}\n`, "stderr");
  }

  progress(): Progress {
    const id = crypto.randomUUID();
    let shownAt: number | undefined;
    const show = (data: MimeBundle): void => {
      this.emit({ kind: shownAt === undefined ? "display" : "update", data, id });
      shownAt = performance.now();
    };
    return {
      report: (text) => {
        if (shownAt === undefined || performance.now() - shownAt > PROGRESS_INTERVAL_MS) show({ "text/plain": text });
      },
      finish: show,
    };
  }
}
