import { add, type Html } from "../draw/canvas.js";
import type { SourceLine } from "../payloads/text.js";

/** The line under a view: what is selected and its line of source, or else a hint. */
export function showStatus(status: Html, text: string, source?: SourceLine): void {
  status.text(source ? `${text}  ${source.source}:${source.line}  ` : text);
  if (source) add(status, "mark").text(source.text);
}

export function addStatus(root: Html): Html {
  return add(root, "div").attr("class", "lb-status").attr("role", "status");
}
