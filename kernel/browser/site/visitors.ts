/** Brings files onto a site's shelf, from the reader's disk or from a link. Nothing that is there is replaced. */
import { joinPath } from "../../../renderers/notebook/paths.js";
import { parseNotebook, serializeNotebook } from "../../../renderers/notebook/format.js";
import { refuseStale } from "../../server/contents-api.js";
import { notebookIn } from "./link.js";
import { hashOf, type Shelf } from "./shelf.js";

/** Gives the path: the first of `a.c`, `a-2.c` and so on that is free, or has these very bytes. */
async function shelve(shelf: Shelf, wanted: string, bytes: Uint8Array): Promise<string> {
  const [entries, hash] = [await shelf.entries(), hashOf(bytes)];
  let path = wanted;
  for (let count = 2; entries.has(path); count++) {
    if (entries.get(path)?.file?.hash === hash) return path;
    path = wanted.replace(/(\.\w+)?$/, `-${count}$1`);
  }
  await shelf.write(path, bytes, (old) => refuseStale(path, null, old ? "" : null));
  return path;
}

export async function importFile(shelf: Shelf, folder: string, file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  // It throws where the notebook is damaged.
  if (file.name.endsWith(".ipynb")) parseNotebook(bytes, file.name);
  return shelve(shelf, joinPath(folder, file.name), bytes);
}

export async function importLink(shelf: Shelf, fragment: string): Promise<string> {
  const { name, notebook } = await notebookIn(fragment);
  return shelve(shelf, `From links/${name}`, new TextEncoder().encode(serializeNotebook(notebook)));
}
