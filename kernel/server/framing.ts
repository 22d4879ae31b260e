/** The two ways in which a kernel message crosses a websocket: binary, by subprotocol, and otherwise as JSON. */
import { isMessage, type Message } from "../protocol/messages.js";

export const BINARY_PROTOCOL = "v1.kernel.websocket.jupyter.org";

export interface Envelope {
  readonly channel: string;
  readonly message: Message;
}

const WORD = 8;
const PARTS = ["header", "parent_header", "metadata", "content"] as const;

/** A count, that many offsets of which the last is the end, and then the parts. */
function encodeBinary({ channel, message }: Envelope): Buffer {
  const parts = [channel, ...PARTS.map((name) => JSON.stringify(message[name]))].map((part) => Buffer.from(part));
  const table = Buffer.alloc(WORD * (parts.length + 2));
  table.writeBigUInt64LE(BigInt(parts.length + 1));
  let offset = table.length;
  for (let index = 0; index <= parts.length; index++) {
    table.writeBigUInt64LE(BigInt(offset), WORD * (index + 1));
    offset += parts[index]?.length ?? 0;
  }
  return Buffer.concat([table, ...parts]);
}

/** No request of ours has buffers, so those after the content are left unread. */
function decodeBinary(frame: Buffer): Record<string, unknown> {
  const offset = (index: number) => Number(frame.readBigUInt64LE(WORD * (index + 1)));
  const part = (index: number) => frame.toString("utf8", offset(index), offset(index + 1));
  return { channel: part(0), ...Object.fromEntries(PARTS.map((name, index) => [name, JSON.parse(part(index + 1))])) };
}

export function encodeFrame(envelope: Envelope, protocol: string): Buffer | string {
  if (protocol === BINARY_PROTOCOL) return encodeBinary(envelope);
  const { channel, message } = envelope;
  const { msg_id, msg_type } = message.header;
  return JSON.stringify({ ...message, msg_id, msg_type, channel, buffers: [] });
}

/** Throws on a frame that holds no message. */
export function decodeFrame(frame: Buffer, protocol: string): Envelope {
  const fields = protocol === BINARY_PROTOCOL ? decodeBinary(frame) : JSON.parse(frame.toString());
  const channel = String(fields?.channel ?? "shell");
  if (!isMessage(fields)) throw new TypeError("it lacks a header or a content");
  return { channel, message: fields };
}
