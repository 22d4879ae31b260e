/**
 * What a page takes along, so that a notebook reruns where there are no files and no compilers: the files that it read,
 * and what each outside translator answered. The front ends run there as they do here, and get these answers again.
 */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export interface Carried {
  /** The working directory. Flags and IR name it, so it must be the same again. */
  readonly folder: string;
  /** By absolute path. */
  readonly files: Readonly<Record<string, Uint8Array>>;
  /** By `keyOf` the question. */
  readonly answers: Readonly<Record<string, unknown>>;
}

/** The commands of a cell are blank lines of its source, so those at the end do not count. */
export function keyOf(question: readonly string[]): string {
  return bytesToHex(sha256(utf8ToBytes(JSON.stringify(question.map((part) => part.trimEnd())))));
}
