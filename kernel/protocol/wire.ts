/** A message as signed frames: routing identities, a delimiter, the signature, then four JSON parts. */
import { createHmac, timingSafeEqual } from "node:crypto";
import { isMessage, type Message } from "./messages.js";

const DELIMITER = Buffer.from("<IDS|MSG>");

export class Wire {
  private readonly algorithm: string;

  /** An empty key turns signing off. */
  constructor(
    private readonly key: string,
    scheme = "hmac-sha256",
  ) {
    this.algorithm = scheme.replace(/^hmac-/, "");
  }

  encode(identities: readonly Buffer[], message: Message): Buffer[] {
    const { header, parent_header, metadata, content } = message;
    const parts = [header, parent_header, metadata, content].map((part) => Buffer.from(JSON.stringify(part)));
    return [...identities, DELIMITER, this.sign(parts), ...parts];
  }

  /** Throws when the frames are not a message, or not signed with the key. */
  decode(frames: readonly Buffer[]): { identities: Buffer[]; message: Message } {
    const start = frames.findIndex((frame) => frame.equals(DELIMITER));
    const [signature, ...parts] = frames.slice(start + 1, start + 6);
    if (start < 0 || parts.length < 4) throw new Error("it lacks frames");
    const expected = this.sign(parts);
    if (signature.length !== expected.length || !timingSafeEqual(signature, expected)) {
      throw new Error("its signature is wrong");
    }
    const [header, parent_header, metadata, content] = parts.map((part) => JSON.parse(part.toString()));
    const message = { header, parent_header, metadata, content };
    if (!isMessage(message)) throw new Error("its header or content is malformed");
    return { identities: frames.slice(0, start), message };
  }

  private sign(parts: readonly Buffer[]): Buffer {
    if (this.key === "") return Buffer.alloc(0);
    const hmac = createHmac(this.algorithm, this.key);
    for (const part of parts) hmac.update(part);
    return Buffer.from(hmac.digest("hex"));
  }
}
