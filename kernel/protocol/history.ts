import { type Fields, numberField, textField } from "./messages.js";

/** History does not outlive the kernel, so there is one session. */
const SESSION = 1;
const KEPT_ENTRIES = 1000;

interface Entry {
  readonly line: number;
  readonly code: string;
}

function globPattern(glob: string): RegExp {
  const escaped = glob.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "su");
}

/** The latest inputs, as `history_request` asks for them. */
export class History {
  private readonly entries: Entry[] = [];

  add(line: number, code: string): void {
    this.entries.push({ line, code });
    if (this.entries.length > KEPT_ENTRIES) this.entries.shift();
  }

  answer(request: Fields): unknown[] {
    const entries = this.select(request);
    const latest = entries.slice(Math.max(0, entries.length - (numberField(request, "n") ?? Infinity)));
    return latest.map(({ line, code }) => [SESSION, line, request.output ? [code, null] : code]);
  }

  private select(request: Fields): Entry[] {
    if (request.hist_access_type === "range") {
      const start = numberField(request, "start") ?? 0;
      const stop = numberField(request, "stop") ?? Infinity;
      return this.entries.filter(({ line }) => line >= start && line < stop);
    }
    if (request.hist_access_type !== "search") return this.entries;
    const pattern = globPattern(textField(request, "pattern"));
    const found = this.entries.filter(({ code }) => pattern.test(code));
    if (!request.unique) return found;
    const lastOf = new Map(found.map((entry) => [entry.code, entry]));
    return found.filter((entry) => lastOf.get(entry.code) === entry);
  }
}
