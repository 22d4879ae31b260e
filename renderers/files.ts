/** What a reader saves from an output: its file's name, and a link that holds it. */

const LONGEST_NAME = 80;

/** Such as `sweep-saxpy-2-x-y`, so that the files of two outputs do not replace each other. */
export function fileStem(...parts: readonly string[]): string {
  const words = parts.join(" ").match(/[\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*/gu) ?? ["lanebook"];
  return [...words.join("-")].slice(0, LONGEST_NAME).join("");
}

export function dataUrl(type: string, text: string): string {
  return `data:${type};charset=utf-8,${encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd"))}`;
}
