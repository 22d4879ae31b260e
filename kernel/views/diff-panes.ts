/**
 * Sets two texts side by side. One more value in front renumbers all that follow, so lines are paired without the names
 * of their values and labels. A pair still differs if it uses other values than the pairs above it have matched:
 *
 *   %1 = load %p         %4 = load %p         the same, and %1 is %4
 *   %2 = sub %1, %k      %5 = sub %k, %4      paired, but different
 */

import { diffArrays } from "diff";
import type { Language, Pane, PaneLine } from "../../renderers/payloads/text.js";

export interface Side {
  readonly title: string;
  readonly language: Language;
  readonly text: string;
  /** The function's own name, which is no difference. */
  readonly symbol: string;
}

export interface Difference {
  readonly panes: [Pane, Pane];
  readonly removed: number;
  readonly added: number;
}

/** A diff takes time in the square of its length. Beyond this, all lines count as changed. */
const LONGEST_DIFF = 4000;
const BLANK: PaneLine = { text: "" };

const IR_NAMES = /[%^](?:"[^"]*"|[\w.$-]+)|^[\w.$-]+(?=:)|[!#]\d+/g;
const NAMES: Partial<Record<Language, RegExp>> = {
  mlir: IR_NAMES,
  llvm: IR_NAMES,
  vplan: /(?:ir|vp)<%[^>]*>/g,
  asm: /\.L[\w.$]+/g,
  wat: /\$[\w.]+/g,
};
const STRING = /"(?:\\.|[^"\\])*"/;

function linesOf({ text, language, symbol }: Side): { text: string; shape: string; names: string[] }[] {
  const escaped = symbol.replace(/\W/g, "\\$&");
  const own = `(?<=@|\\(export )"${escaped}"|(?<![\\w.$%])${escaped}(?=[(:,@]|$)`;
  // A string is matched whole, since what looks like a name in it is data.
  const parts = new RegExp(`(${NAMES[language]?.source ?? "(?!)"})|(${own})|${STRING.source}`, "g");
  return text
    .trimEnd()
    .split("\n")
    .map((line) => {
      const names: string[] = [];
      const shape = line.trim().replace(parts, (whole: string, name?: string, ownName?: string) => {
        if (name === undefined) return ownName === undefined ? whole : "";
        names.push(name.replace(/^%/, ""));
        return "_";
      });
      return { text: line, shape, names };
    });
}

export function sideBySide(first: Side, second: Side): Difference {
  const [left, right] = [linesOf(first), linesOf(second)];
  const shapes = (lines: typeof left): string[] => lines.map(({ shape }) => shape);
  const changes = diffArrays(shapes(left), shapes(right), { maxEditLength: LONGEST_DIFF }) ?? [
    { removed: true, added: false, count: left.length },
    { removed: false, added: true, count: right.length },
  ];
  const columns: [PaneLine[], PaneLine[]] = [[], []];
  const [forward, backward] = [new Map<string, string>(), new Map<string, string>()];
  const matches = (name: string, other: string): boolean => {
    const fits = (forward.get(name) ?? other) === other && (backward.get(other) ?? name) === name;
    if (!fits) return false;
    forward.set(name, other);
    backward.set(other, name);
    return true;
  };
  const level = (): void => {
    for (const column of columns)
      while (column.length < Math.max(...columns.map(({ length }) => length))) column.push(BLANK);
  };
  let [from, to] = [0, 0];
  const takeLeft = (tone?: "removed") => columns[0].push({ text: left[from].text, gutter: String(++from), tone });
  const takeRight = (tone?: "added") => columns[1].push({ text: right[to].text, gutter: String(++to), tone });
  for (const { added, removed, count } of changes) {
    for (let taken = 0; taken < count; taken++) {
      if (removed) takeLeft("removed");
      else if (added) takeRight("added");
      else {
        level();
        const isSame = left[from].names.every((name, at) => matches(name, right[to].names[at]));
        takeLeft(isSame ? undefined : "removed");
        takeRight(isSame ? undefined : "added");
      }
    }
  }
  level();
  const [removed, added] = columns.map((column) => column.filter(({ tone }) => tone).length);
  const paneOf = ({ title, language }: Side, lines: PaneLine[]): Pane => ({ title, language, lines });
  return { panes: [paneOf(first, columns[0]), paneOf(second, columns[1])], removed, added };
}
