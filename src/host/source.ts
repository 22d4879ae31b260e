import { checkLimit } from "../ir/limits.js";
import type { Source } from "../ir/location.js";

/** A lone carriage return ends a line, as it does for clang. */
export function sourceOf(name: string, bytes: Uint8Array): Source {
  checkLimit("sourceSize", bytes.length, { source: { name, text: "" }, line: 0, column: 0 });
  return { name, text: new TextDecoder().decode(bytes).replace(/\r(?!\n)/g, "\n") };
}
