/** The profile of a program that `lanebook cc` builds: our loops by their versions, and the rest as clang's. */

import { host } from "../../host/index.js";
import { symbolName } from "../../ir/symbols.js";
import { locationOf } from "../../passes/structure/identify-loops.js";
import { isLibraryFile } from "../../syntax/c/locations.js";
import type { ReadOptions } from "../../syntax/llvm/read/module.js";
import { ModuleText } from "../splice.js";
import { instrument } from "./instrument.js";
import { markedSite, type Site } from "./sites.js";

export class ProgramProfile {
  readonly sites: Site[] = [];
  /** Places each loop where `lanebook remarks` does, so that a survey can pair them. */
  readonly reading: ReadOptions;

  constructor(isCxx: boolean) {
    this.reading = {
      locate: (debug) => {
        const source = { name: host.files.resolve(debug.directory, debug.file), text: "" };
        return { source, line: debug.line, column: debug.column, debug };
      },
      isOwn: (file) => !isCxx || !isLibraryFile(file),
    };
  }

  /** About the functions of the text that get no probes. */
  warningsOn(text: string): string[] {
    return new ModuleText(text).untouchable.map(
      (symbol) => `the profile will lack the loops of ${symbol}, which has a computed goto or an asm goto`,
    );
  }

  instrument(text: string): string {
    return instrument(text, {
      isThreadLocal: true,
      reading: this.reading,
      siteOf: (loop, fn) => {
        const marked = markedSite(loop.backEdges[0].op, this.sites);
        if (marked || symbolName(fn).includes(".vectorized.")) return marked;
        // LLVM has moved code about, so only the loop's own id still says where it starts.
        const latch = loop.backEdges.find(({ op }) => op.attributes.has("loop_annotation"))?.op;
        const { source, line, column } = latch?.location ?? locationOf(loop);
        const place = { function: symbolName(fn), file: source.name, line, column };
        return { ...place, version: "clang", width: 1, runs: 1, vectorized: false, verdict: "left to clang" };
      },
    });
  }
}
