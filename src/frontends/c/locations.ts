/** Maps the places that clang names back to the user's text. */
import type { Diagnostic } from "../../ir/diagnostics.js";
import type { Location, Source } from "../../ir/location.js";

const DIAGNOSTIC = /^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)$/;
const OWN_FILE = /(^|[/\\])(<stdin>|-|)$/;

export class CSource {
  private readonly lines: readonly string[];
  private readonly headers = new Map<string, Source>();

  constructor(private readonly source: Source) {
    this.lines = source.text.split(/\r?\n/);
  }

  /** Clang counts columns in bytes. */
  locate({ file, line, column }: { file: string; line: number; column: number }): Location {
    if (!OWN_FILE.test(file)) {
      const header = this.headers.get(file) ?? { name: file, text: "" };
      this.headers.set(file, header);
      return { source: header, line, column };
    }
    const before = Buffer.from(this.lines[line - 1] ?? "").subarray(0, Math.max(0, column - 1));
    return { source: this.source, line, column: before.toString().length + 1 };
  }

  diagnostics(stderr: string): Diagnostic[] {
    return stderr.split(/\r?\n/).flatMap((text) => {
      const [, file, line, column, severity, message] = DIAGNOSTIC.exec(text) ?? [];
      if (!message) return [];
      const location = this.locate({ file, line: Number(line), column: Number(column) });
      return { severity: severity as Diagnostic["severity"], message, location };
    });
  }
}
