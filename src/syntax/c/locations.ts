/** Maps the places that clang or rustc names back to the user's text. */

import type { ClangRun } from "../../host/host.js";
import { host } from "../../host/index.js";
import { type Diagnostic, DiagnosticError, errorAt, note } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import { type Location, type Position, type Source, sourceLine } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { bytesOfText, textOfBytes } from "../../ir/text.js";
import { foreignTripleIn, sysrootPackages } from "../../targets/clang-processors.js";
import { parseLlvm } from "../llvm/read/module.js";

const DIAGNOSTIC = /^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note)(?:\[\w+\])?: (.*)$/;
const OWN_FILE = /(^|[/\\])(<stdin>|<anon>|-|)$/;
const LIBRARY_FILE =
  /^(?:\/(?:usr|opt|rustc|Library|Applications)\/|library\/\w+\/src\/)|\/include\/c\+\+\/|\/lib\/(?:clang|rustlib)\//;
/** What a ThinLTO link would read. */
const SUMMARY = /^\^\d+ = .*$/gm;

export const isLibraryFile = (file: string): boolean => LIBRARY_FILE.test(file);

export class CSource {
  private readonly headers = new Map<string, Source>();

  constructor(
    private readonly source: Source,
    private readonly language: Location["language"] = "c",
  ) {}

  private sourceNamed(file: string): Source {
    const { name: own, directory } = this.source;
    if (OWN_FILE.test(file) || file === own) return this.source;
    const name = directory ? host.files.resolve(directory, file) : file;
    return getOrAdd(this.headers, name, () => {
      // A `#line` may name something that is no file.
      const text = host.files.textAt(name);
      if (text !== undefined && !isLibraryFile(name)) host.carry.file(name);
      return { name, text: text ?? "" };
    });
  }

  /** Code that was inlined from a library is placed where the user's code calls it. */
  read(translation: string): Operation {
    const translated = { name: `${this.source.name} (as LLVM IR)`, text: translation.replace(SUMMARY, "") };
    const isOwn = (file: string): boolean => file === this.source.name || !isLibraryFile(file);
    return parseLlvm(translated, { locate: (position) => this.locate(position), isOwn });
  }

  /** Throws the compiler's own messages if it failed. */
  outcome(compiler: string, { succeeded, stdout, stderr }: ClangRun): { text: string; diagnostics: Diagnostic[] } {
    const diagnostics = this.diagnostics(stderr);
    if (succeeded) return { text: stdout, diagnostics };
    const isExplained = diagnostics.some(({ severity }) => severity === "error");
    const start = { source: this.source, line: 1, column: 1 };
    const triple = stderr.includes("file not found") ? foreignTripleIn(this.source.flags) : undefined;
    if (triple)
      diagnostics.push(
        note(
          start,
          `the system headers for ${triple} come with: apt install ${sysrootPackages(triple, this.language === "cpp")}`,
        ),
      );
    throw new DiagnosticError(isExplained ? diagnostics : [errorAt(start, `${compiler} failed: ${stderr.trim()}`)]);
  }

  /** Clang counts columns in bytes. */
  locate({ file, line, column, inlined }: Position & Pick<Location, "inlined">): Location {
    const source = this.sourceNamed(file);
    const place = { source, line, column, language: this.language, ...(inlined && { inlined }) };
    const text = sourceLine(place);
    if (text === undefined) return place;
    const before = textOfBytes(bytesOfText(text).slice(0, Math.max(0, column - 1)));
    return { ...place, column: before.length + 1 };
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
