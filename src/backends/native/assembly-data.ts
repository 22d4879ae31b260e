/**
 * Reads the data in the assembly that clang or gcc prints: constant pools, tables, strings and variables.
 *
 *   .LCPI0_0:              a datum starts at its labels
 *     .long 0x40400000     and ends at the next label, section or instruction
 *   .set .LC2, .LC1+4      a datum that only names another
 */

import { LABEL } from "./assembly.js";

export interface Datum {
  readonly labels: string[];
  readonly directives: string[];
}

const CONTENTS =
  /^\.(?:[248]?byte|short|value|[hx]?word|int|long|quad|octa|float|double|zero|space|fill|asci[iz]|string|base64)\s/;
const SECTION = /^\.(?:section|text|data|bss)\b/;
/** A variable that starts as zeros, or another name for a place. */
const ONE_LINE = /^(?:\.(?:l?comm|set)\s+([^\s,]+)\s*,|(\S+) = )/;
/** On AArch64, gcc reaches all that follows in the section from one such label. */
const ANCHOR = /^\.set\s+([^\s,]+)\s*,\s*\. \+ 0$/;

/** The words of an instruction or a directive that may be labels. */
export function symbolsIn(text: string): string[] {
  return text.replace(/(?<=^\.(?:asci[iz]|string|base64) ).*/, "").match(/[\w.][\w.$]*/g) ?? [];
}

/** By each of their labels. */
export function readData(text: string): Map<string, Datum> {
  const data: Datum[] = [];
  let open: Datum | undefined;
  let anchored: Datum | undefined;
  const start = (label: string, ...directives: string[]): Datum => {
    const datum = { labels: [label.replace(/^"|"$/g, "")], directives };
    data.push(datum);
    return datum;
  };

  for (const written of text.split("\n")) {
    // The spaces in a string are data.
    const line = written.trim().replace(written.includes('"') ? /\s+/ : /\s+/g, " ");
    const label = LABEL.exec(line)?.[1];
    const anchor = ANCHOR.exec(line)?.[1];
    const defined = ONE_LINE.exec(line);
    if (anchor) anchored = start(anchor);
    else if (defined) start(defined[1] ?? defined[2], line);
    else if (label && open?.directives.length === 0) open.labels.push(label);
    else if (label) open = start(label);
    else if (CONTENTS.test(line)) {
      for (const datum of [open, anchored]) datum?.directives.push(line);
    } else if (SECTION.test(line) || /^[a-z{]/.test(line)) {
      open = undefined;
      anchored = undefined;
    }
  }
  const filled = data.filter(({ directives }) => directives.length > 0);
  return new Map(filled.flatMap((datum) => datum.labels.map((label) => [label, datum] as const)));
}
