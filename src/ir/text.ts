import { range } from "./lists.js";

export function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}

// IR strings need not be valid UTF-8, so they are held with one character for each byte.

const BEYOND_ASCII = /[^\0-\x7f]/;
/** A call takes only so many arguments. */
const CHUNK = 8192;

export function packBytes(bytes: Uint8Array): string {
  const chunkAt = (chunk: number): string => String.fromCharCode(...bytes.subarray(chunk * CHUNK, (chunk + 1) * CHUNK));
  return range(Math.ceil(bytes.length / CHUNK))
    .map(chunkAt)
    .join("");
}

export function unpackBytes(bytes: string): Uint8Array {
  return new Uint8Array(bytes.length).map((_, position) => bytes.charCodeAt(position));
}

export const utf8Decoder = (): TextDecoder => new TextDecoder("utf-8", { ignoreBOM: true });

export function bytesOfText(text: string): string {
  return BEYOND_ASCII.test(text) ? packBytes(new TextEncoder().encode(text)) : text;
}

export function textOfBytes(bytes: string): string {
  return BEYOND_ASCII.test(bytes) ? utf8Decoder().decode(unpackBytes(bytes)) : bytes;
}

/** As MLIR, LLVM and WebAssembly all read it. */
export function quoteBytes(bytes: string): string {
  const escaped = (byte: string): string => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return `"${bytes.replace(/[^ !#-[\]-~]/g, escaped)}"`;
}

export const quote = (text: string): string => quoteBytes(bytesOfText(text));
