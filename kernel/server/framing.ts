/** The two ways in which a kernel message crosses a websocket: binary, by subprotocol, and otherwise as JSON. */
import type { KernelMessage } from "@jupyterlab/services";
import { deserialize, serialize } from "@jupyterlab/services/lib/kernel/serialize.js";
import { isMessage, type Message } from "../protocol/messages.js";

export const BINARY_PROTOCOL = "v1.kernel.websocket.jupyter.org";

export type Frame = string | ArrayBuffer | Uint8Array;

export interface Envelope {
  readonly channel: string;
  readonly message: Message;
}

/** Older clients look for the id and the type beside the header. */
export function encodeFrame({ channel, message }: Envelope, protocol: string): ArrayBuffer | string {
  const { msg_id, msg_type } = message.header;
  const whole: object = { ...message, msg_id, msg_type, channel, buffers: [] };
  return serialize(whole as KernelMessage.IMessage, protocol);
}

/** Throws on a frame that holds no message. */
export function decodeFrame(frame: Frame, protocol: string): Envelope {
  const bytes = typeof frame === "string" ? new TextEncoder().encode(frame) : new Uint8Array(frame);
  const data = protocol === BINARY_PROTOCOL ? bytes.buffer : new TextDecoder().decode(bytes);
  // The declaration of `deserialize` leaves out that it takes text.
  const fields = deserialize(data as ArrayBuffer, protocol);
  const channel = String(fields?.channel ?? "shell");
  if (!isMessage(fields)) throw new TypeError("it lacks a header or a content");
  return { channel, message: fields };
}
