/** Messages of the Jupyter protocol, apart from how they travel. */

export const PROTOCOL_VERSION = "5.5";

export type Fields = Record<string, unknown>;

export interface Header {
  readonly msg_id: string;
  readonly msg_type: string;
  readonly session?: string;
  readonly username?: string;
  readonly date?: string;
  readonly version?: string;
}

export interface Message {
  readonly header: Header;
  readonly parent_header: Header | Record<string, never>;
  readonly metadata: Fields;
  readonly content: Fields;
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether something that a client sent has enough of a message's shape to be answered. */
export function isMessage(value: unknown): value is Message {
  if (!isFields(value) || !isFields(value.header) || !isFields(value.content)) return false;
  return typeof value.header.msg_id === "string" && typeof value.header.msg_type === "string";
}

export function textField(content: Fields, name: string): string {
  const value = content[name];
  if (typeof value !== "string") throw new TypeError(`the request needs a text in its field '${name}'`);
  return value;
}

export function numberField(content: Fields, name: string): number | undefined {
  const value = content[name];
  return typeof value === "number" ? value : undefined;
}

/** The protocol counts code points, and JavaScript counts UTF-16 units. */
export function toOffset(text: string, codePoints: number): number {
  return Array.from(text).slice(0, codePoints).join("").length;
}

export function toCodePoints(text: string, offset: number): number {
  return Array.from(text.slice(0, offset)).length;
}
