/** Text is sized by counting characters, so the kernel can lay out what a browser will draw. */

export const MONO_FONT = "ui-monospace, Menlo, 'DejaVu Sans Mono', Consolas, monospace";
export const SANS_FONT = "system-ui, 'Segoe UI', 'DejaVu Sans', sans-serif";
export const FONT_SIZE = 12;
export const SMALL_FONT_SIZE = 10;
export const ROW_HEIGHT = 17;

/** The widest advance among the fonts above, in ems. */
const ADVANCE = 0.603;
const DOUBLE_WIDTH = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

export function textWidth(text: string, size = FONT_SIZE): number {
  const cells = text.length + (text.match(DOUBLE_WIDTH)?.length ?? 0);
  return Math.ceil(cells * ADVANCE * size);
}

export function widest(texts: readonly string[], size = FONT_SIZE): number {
  return texts.reduce((most, text) => Math.max(most, textWidth(text, size)), 0);
}

/** The position, or the one before it where it would cut a character in two. */
function between(text: string, position: number): number {
  return (text.codePointAt(position - 1) ?? 0) > 0xffff ? position - 1 : position;
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, between(text, most - 1))}…` : text;
}

/** Where a line may break, from best to worst. */
const BREAKS = ["], ", ", ", " "];

/** Later lines are indented, and whatever needs more than `mostLines` is cut. */
export function wrap(text: string, columns: number, mostLines = 4): string[] {
  const lines: string[] = [];
  let rest = text;
  while (rest.length > columns && lines.length < mostLines - 1) {
    const ends = BREAKS.map((mark) => rest.lastIndexOf(mark, columns + 1 - mark.length) + mark.length - 1);
    const end = ends.find((at) => at > columns / 3) ?? between(rest, columns);
    lines.push(rest.slice(0, end));
    rest = `  ${rest.slice(end).trimStart()}`;
  }
  return [...lines, shorten(rest, columns)];
}
