/** What a misspelt word may have been meant to be. */
import { range } from "../ir/lists.js";

const MOST_EDITS = 2;
const MOST_SUGGESTIONS = 3;

/** The fewest characters to add, drop, replace, or swap with a neighbour. */
function distance(a: string, b: string): number {
  const rows = [range(b.length + 1)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replacing = rows[i - 1][j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, replacing, isSwap ? rows[i - 2][j - 2] + 1 : Infinity));
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/** ` (did you mean 'a' or 'b'?)`, or nothing. A name without its dialect counts as one edit. */
export function suggestion(written: string, known: readonly string[]): string {
  const edits = known.map((word) => {
    if (word.endsWith(`.${written}`)) return 1;
    return Math.abs(word.length - written.length) > MOST_EDITS ? Infinity : distance(written, word);
  });
  const least = Math.min(...edits);
  if (least > Math.min(MOST_EDITS, written.length / 3)) return "";
  const nearest = known.filter((_, position) => edits[position] === least).sort();
  const quoted = nearest.slice(0, MOST_SUGGESTIONS).map((word) => `'${word}'`);
  return ` (did you mean ${quoted.join(" or ")}?)`;
}
