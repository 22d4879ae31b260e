/** Brings files onto a site's shelf, from the reader's disk or from a link. Nothing that is there is replaced. */

import { type Notebook, parseNotebook, serializeNotebook } from "../../../renderers/notebook/format.js";
import { joinPath } from "../../../renderers/notebook/paths.js";
import { refuseStale } from "../../server/contents-api.js";
import { notebookIn } from "./link.js";
import { type Entry, hashOf, type Shelf } from "./shelf.js";

/** Gives the path: the first of `a.c`, `a-2.c` and so on that is free, or has the same already. */
async function shelve(
  shelf: Shelf,
  wanted: string,
  bytes: Uint8Array,
  isSame: (entry: Entry) => Promise<boolean> | boolean,
): Promise<string> {
  const entries = await shelf.entries();
  let path = wanted;
  for (let count = 2; entries.has(path); count++) {
    const entry = entries.get(path);
    if (entry?.file && (await isSame(entry))) return path;
    path = wanted.replace(/(\.\w+)?$/, `-${count}$1`);
  }
  await shelf.write(path, bytes, (old) => refuseStale(path, null, old ? "" : null));
  return path;
}

export async function importFile(shelf: Shelf, folder: string, file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  // It throws where the notebook is damaged.
  if (file.name.endsWith(".ipynb")) parseNotebook(bytes, file.name);
  const hash = hashOf(bytes);
  return shelve(shelf, joinPath(folder, file.name), bytes, (entry) => entry.file?.hash === hash);
}

const textOf = ({ cells }: Notebook): string =>
  JSON.stringify(cells.map(({ cell_type, source }) => [cell_type, source]));

/** A link that is opened again finds its notebook, with the outputs that it has gained since. */
export async function importLink(shelf: Shelf, fragment: string): Promise<string> {
  const { name, notebook } = await notebookIn(fragment);
  const hasItsText = async (entry: Entry): Promise<boolean> =>
    textOf(parseNotebook(await shelf.read(entry), entry.path)) === textOf(notebook);
  return shelve(shelf, `From links/${name}`, new TextEncoder().encode(serializeNotebook(notebook)), hasItsText);
}
