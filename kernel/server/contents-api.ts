/** What a request about contents means, wherever the files are kept. */
import { base64 } from "@scure/base";
import * as z from "zod";
import { serializeNotebook, toNotebook } from "../../renderers/notebook/format.js";
import { HttpError } from "./http.js";

export const CONTENTS = /^\/api\/contents(?:\/(.*))?$/;

export const entryType = z.enum(["notebook", "file", "directory"]);
export const saveRequest = z.object({
  type: entryType,
  format: z.string().nullish(),
  content: z.unknown().optional(),
  chunk: z.never("uploads in chunks are not supported").optional(),
  /** The hash that the file had when it was read, or null if there must be no file. */
  base_hash: z.string().nullish(),
});

export function bytesToSave({ type, format, content }: z.infer<typeof saveRequest>, path: string): Uint8Array {
  if (type === "notebook") return new TextEncoder().encode(serializeNotebook(toNotebook(content, path)));
  if (typeof content !== "string") throw new HttpError(400, "the content of a file must be a string");
  if (format !== "base64") return new TextEncoder().encode(content);
  try {
    return Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0));
  } catch {
    throw new HttpError(400, "the content is not base64");
  }
}

export function refuseStale(path: string, base: string | null, current: string | null): void {
  if (base === current) return;
  if (base === null) throw new HttpError(409, `${path} exists already`);
  throw new HttpError(409, `${path} was ${current === null ? "moved or deleted" : "changed"} since it was read`);
}

function asText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function fileContent(bytes: Uint8Array, path: string, format: string | null): object {
  const text = format === "base64" ? undefined : asText(bytes);
  if (text !== undefined) return { format: "text", mimetype: "text/plain", content: text };
  if (format === "text") throw new HttpError(400, `${path} is not UTF-8 text`);
  return { format: "base64", mimetype: "application/octet-stream", content: base64.encode(bytes) };
}
