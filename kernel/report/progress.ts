/** Says on standard error which cell is running: on one line at a terminal, and on a line for each cell in a log. */
import type { Cell } from "../../renderers/notebook/format.js";

const LONGEST_LABEL = 60;

function firstLine(text: string): string {
  const line = text.split("\n").find((candidate) => !/^\s*(?:%%\w+\s*)?$/.test(candidate)) ?? "";
  return line
    .replace(/\p{Cc}/gu, " ")
    .trim()
    .slice(0, LONGEST_LABEL);
}

export class Progress {
  private label = "";

  constructor(private readonly stream: NodeJS.WriteStream) {}

  begin(cell: Cell, position: number, count: number): void {
    this.label = `[${position}/${count}] ${firstLine(cell.source ?? "")}`;
    if (this.stream.isTTY) this.redraw(this.label);
    else this.stream.write(`${this.label}\n`);
  }

  /** A long command reports in an output that has only text. */
  update({ outputs = [] }: Cell): void {
    const { "text/plain": text, ...otherForms } = outputs.at(-1)?.data ?? {};
    const isReport = typeof text === "string" && Object.keys(otherForms).length === 0;
    if (this.stream.isTTY) this.redraw(isReport ? `${this.label} · ${firstLine(text)}` : this.label);
  }

  end({ outputs = [] }: Cell): void {
    if (this.stream.isTTY) this.redraw("");
    for (const { name, text } of outputs) if (name === "stderr") this.stream.write(text ?? "");
  }

  private redraw(line: string): void {
    this.stream.cursorTo(0);
    this.stream.write(line.slice(0, (this.stream.columns || LONGEST_LABEL) - 1));
    this.stream.clearLine(1);
  }
}
