import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** The SHA-256 of a text that comes in pieces. A browser's own is asynchronous. */
export class Digest {
  private readonly hash = sha256.create();

  add(text: string): this {
    this.hash.update(utf8ToBytes(text));
    return this;
  }

  bytes(): DataView {
    return new DataView(this.hash.digest().buffer);
  }

  hex(): string {
    return bytesToHex(this.hash.digest());
  }
}
