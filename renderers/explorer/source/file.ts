/** Reads a text file. */
import { drive } from "../connection.js";
import { decodeSource, type SourceText } from "./bytes.js";

export interface StoredSource extends SourceText {
  readonly path: string;
  readonly hash: string | null;
}

export async function readSource(path: string): Promise<StoredSource> {
  const model = await drive.get(path, { type: "file", format: "base64", content: true, hash: true });
  const source = decodeSource(model.content);
  if (!source) throw new Error("It has zero bytes in it, so it is not text, or not in UTF-8.");
  const fault = source.fault ?? (model.writable ? undefined : "you may not write to it");
  return { ...source, path, hash: model.hash ?? null, fault };
}
