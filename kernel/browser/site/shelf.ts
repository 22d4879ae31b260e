/**
 * A site's files: those that were published, and over them those that the reader has saved in this browser. A published
 * file is never lost, since deleting or moving the reader's copy uncovers it again.
 */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { type DBSchema, openDB } from "idb";
import { isWithin } from "../../../renderers/notebook/paths.js";
import { HttpError } from "../../server/http.js";
import { FILES_FOLDER, type Manifest, type PublishedFile } from "./manifest.js";

export interface Entry {
  readonly path: string;
  /** A folder has none. */
  readonly file?: PublishedFile;
  readonly isPublished?: boolean;
}

interface Database extends DBSchema {
  entries: { key: string; value: Entry };
  contents: { key: string; value: Uint8Array };
}

export const hashOf = (bytes: Uint8Array): string => bytesToHex(sha256(bytes));

export async function fetchPublished({ hash }: PublishedFile): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(`${FILES_FOLDER}/${hash}`);
  if (!response.ok) throw new HttpError(502, "the site no longer has that file; reload the page");
  return new Uint8Array(await response.arrayBuffer());
}

function foldersAround(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, depth) => parts.slice(0, depth).join("/"));
}

export class Shelf {
  /** Sites on one host keep their files apart. */
  private readonly database = openDB<Database>(`lanebook ${new URL(".", location.href).pathname}`, 1, {
    upgrade(database) {
      database.createObjectStore("entries", { keyPath: "path" });
      database.createObjectStore("contents");
    },
  });

  constructor(private readonly published: Manifest["files"]) {}

  async entries(): Promise<Map<string, Entry>> {
    return this.over(await (await this.database).getAll("entries"));
  }

  async read({ path, file, isPublished }: Entry): Promise<Uint8Array> {
    const bytes =
      file && (isPublished ? await fetchPublished(file) : await (await this.database).get("contents", path));
    if (!bytes) throw new HttpError(404, `there is no file ${path}`);
    return bytes;
  }

  /** Without bytes, it makes a folder. `allow` sees what is there, and no other tab can change that in between. */
  async write(path: string, bytes: Uint8Array | undefined, allow: (old: Entry | undefined) => void): Promise<Entry> {
    const entry = { path, file: bytes && { hash: hashOf(bytes), size: bytes.length } };
    const transaction = (await this.database).transaction(["entries", "contents"], "readwrite");
    const entries = this.over(await transaction.objectStore("entries").getAll());
    if (foldersAround(path).some((folder) => entries.get(folder)?.file))
      throw new HttpError(404, "there is no such folder");
    allow(entries.get(path));
    const writes = [
      transaction.objectStore("entries").put(entry),
      bytes && transaction.objectStore("contents").put(bytes, path),
    ];
    await Promise.all([...writes, transaction.done]);
    return entry;
  }

  /** With no `to`, it deletes. Only the reader's own files move. */
  async move(from: string, to?: string): Promise<void> {
    const transaction = (await this.database).transaction(["entries", "contents"], "readwrite");
    const [entries, contents] = [transaction.objectStore("entries"), transaction.objectStore("contents")];
    const own = await entries.getAll();
    const all = this.over(own);
    const moving = own.filter(({ path }) => isWithin(path, from));
    const isFull = [...all.keys()].some((path) => path.startsWith(`${from}/`));
    if (!all.has(from)) throw new HttpError(404, `there is no ${from}`);
    if (moving.length === 0 || Object.keys(this.published).some((path) => path.startsWith(`${from}/`)))
      throw new HttpError(403, `${from} is part of this site; download a notebook and import it to get a copy`);
    if (to === undefined && isFull) throw new HttpError(400, "the folder is not empty");
    if (to !== undefined && (all.has(to) || isWithin(to, from))) throw new HttpError(409, `${to} exists already`);
    for (const entry of moving) {
      const bytes = await contents.get(entry.path);
      await Promise.all([entries.delete(entry.path), contents.delete(entry.path)]);
      if (to === undefined) continue;
      const path = to + entry.path.slice(from.length);
      await Promise.all([entries.put({ ...entry, path }), bytes && contents.put(bytes, path)]);
    }
    await transaction.done;
  }

  private over(own: readonly Entry[]): Map<string, Entry> {
    const published = Object.entries(this.published).map(([path, file]) => ({ path, file, isPublished: true }));
    const folders = ["", ...[...published, ...own].flatMap(({ path }) => foldersAround(path))].map((path) => ({
      path,
    }));
    return new Map([...folders, ...published, ...own].map((entry) => [entry.path, entry]));
  }
}
