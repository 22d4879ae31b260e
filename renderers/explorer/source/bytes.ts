/**
 * A file's bytes as the text of an editor, and back, so that what is not edited stays as it was.
 *
 * The BOM and the file's line ending are taken off, and put on again. Any other byte that is no UTF-8 text becomes one
 * private character, a stray, which moves with the text around it through edits, the clipboard and undo:
 *
 *   BOM  / /  c a f  E9  CR LF   <=>   "// caf\uf7e9\n"
 *
 * Where only some lines end in CR LF, their CRs are strays too.
 */

const BOM = "\xef\xbb\xbf";
const FIRST_STRAY = 0xf700;
export const STRAY = /[\uf700-\uf7ff]/;

export interface SourceText {
  readonly text: string;
  readonly hasBom: boolean;
  readonly newline: "\n" | "\r\n";
  /** Why it may not be edited. */
  readonly fault?: string;
}

export function byteOfStray(code: number): number {
  return code - FIRST_STRAY;
}

/** Here and below, `bytes` has one character for each byte, as `atob` gives them. */
function strays(bytes: string): string {
  return Array.from(bytes, (byte) => String.fromCharCode(FIRST_STRAY + byte.charCodeAt(0))).join("");
}

function toBytes(text: string): string {
  return text.replace(/[^\n -~]/gu, (character) =>
    STRAY.test(character)
      ? String.fromCharCode(byteOfStray(character.charCodeAt(0)))
      : String.fromCharCode(...new TextEncoder().encode(character)),
  );
}

/** Bytes count as text only if that text would be saved as the same bytes. */
function toText(bytes: string): string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return bytes.replace(/[\xc0-\xff][\x80-\xbf]*|[\r\x80-\xbf]/g, (sequence) => {
    const text = decoder.decode(Uint8Array.from(sequence, (byte) => byte.charCodeAt(0)));
    return text !== "\r" && toBytes(text) === sequence ? text : strays(sequence);
  });
}

/** Undefined for a file with a zero byte, which no text has. */
export function decodeSource(base64: string): SourceText | undefined {
  const all = atob(base64);
  if (all.includes("\0")) return undefined;
  const hasBom = all.startsWith(BOM);
  const bytes = all.slice(hasBom ? BOM.length : 0);
  // A compiler ends a line there, and so must the editor, or their line numbers would differ.
  if (/\r(?!\n)/.test(bytes)) {
    const fault = "it has a carriage return without a line feed, which a save would not keep";
    return { text: toText(bytes.replace(/\r\n?/g, "\n")), hasBom, newline: "\n", fault };
  }
  const newline = bytes.includes("\r\n") && !/(?<!\r)\n/.test(bytes) ? "\r\n" : "\n";
  return { text: toText(bytes.replaceAll(newline, "\n")), hasBom, newline };
}

export function encodeSource({ text, hasBom, newline }: SourceText): string {
  return btoa((hasBom ? BOM : "") + toBytes(text).replaceAll("\n", newline));
}
