/** The OpenMP directives of a program, wherever they are written: in its text, in a header or in a macro. */

import type { Location } from "../../ir/location.js";
import type { Value } from "../../ir/operation.js";
import type { CSource } from "./locations.js";

export interface Directive {
  /** What follows `#pragma omp`. */
  readonly text: string;
  readonly location: Location;
}

/** Whether this is the variable in which clang counts the iterations of a directive's loop. */
export const isDirectiveCounter = ({ name }: Value): boolean => name?.startsWith(".omp.iv") ?? false;

const LINE_MARKER = /^# (\d+) "((?:\\.|[^"\\])*)"/;
const DIRECTIVE = /^\s*#pragma omp\s+(.*)/;

/** `preprocessed` is what `clang -E` prints. It gives each directive a line of its own, with its macros expanded. */
export function directivesIn(preprocessed: string, places: CSource): Directive[] {
  const directives: Directive[] = [];
  let [file, line] = ["", 1];
  for (const printed of preprocessed.split("\n")) {
    const marker = LINE_MARKER.exec(printed);
    if (marker) {
      [file, line] = [marker[2], Number(marker[1])];
      continue;
    }
    const text = DIRECTIVE.exec(printed)?.[1];
    if (text !== undefined) directives.push({ text, location: places.locate({ file, line, column: 1 }) });
    line++;
  }
  return directives;
}
