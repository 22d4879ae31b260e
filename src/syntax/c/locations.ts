/** Maps the places that clang names back to the user's text. */

import { host } from "../../host/index.js";
import type { Diagnostic } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import { type Location, type Source, sourceLine } from "../../ir/location.js";
import { bytesOfText, textOfBytes } from "../../ir/text.js";

const DIAGNOSTIC = /^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)$/;
const OWN_FILE = /(^|[/\\])(<stdin>|-|)$/;

export class CSource {
  private readonly headers = new Map<string, Source>();

  constructor(private readonly source: Source) {}

  private sourceNamed(file: string): Source {
    if (OWN_FILE.test(file)) return this.source;
    // A `#line` may name something that is no file.
    return getOrAdd(this.headers, file, () => ({ name: file, text: host.files.textAt(file) ?? "" }));
  }

  /** Clang counts columns in bytes. */
  locate({ file, line, column }: { file: string; line: number; column: number }): Location {
    const source = this.sourceNamed(file);
    const text = sourceLine({ source, line });
    if (text === undefined) return { source, line, column, language: "c" };
    const before = textOfBytes(bytesOfText(text).slice(0, Math.max(0, column - 1)));
    return { source, line, column: before.length + 1, language: "c" };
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
