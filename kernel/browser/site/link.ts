/** A notebook in the fragment of a URL, which a browser sends to no server. It holds the cells' text, and no outputs. */
import { base64urlnopad } from "@scure/base";
import * as z from "zod";
import { cellTypes, emptyCell, emptyNotebook, type Notebook } from "../../../renderers/notebook/format.js";
import { compress, decompress } from "../cargo.js";

const PREFIX = "#notebook=";
/** Browsers take longer ones, but the text would then unpack to more than a page should hold. */
const LONGEST_FRAGMENT = 100_000;

const linked = z.object({
  name: z.string(),
  cells: z.array(z.tuple([z.enum(cellTypes), z.string()])),
});

export async function fragmentOf(name: string, { cells }: Notebook): Promise<string> {
  const texts = cells
    .filter(({ cell_type }) => cellTypes.includes(cell_type))
    .map(({ cell_type, source = "" }) => [cell_type, source]);
  const fragment = PREFIX + base64urlnopad.encode(await compress(JSON.stringify({ name, cells: texts })));
  if (fragment.length > LONGEST_FRAGMENT)
    throw new Error("this notebook is too long for a link; export it, and send the file");
  return fragment;
}

export const holdsNotebook = (fragment: string): boolean => fragment.startsWith(PREFIX);

/** A stranger may have written it, so the name is made a plain one. */
export async function notebookIn(fragment: string): Promise<{ name: string; notebook: Notebook }> {
  try {
    const text = await decompress(base64urlnopad.decode(fragment.slice(PREFIX.length, LONGEST_FRAGMENT)));
    const { name, cells } = linked.parse(JSON.parse(text), { jitless: true });
    const stem = name
      .replace(/\.ipynb$/, "")
      .replace(/[^\p{L}\p{N} _-]+/gu, "-")
      .slice(0, 80);
    const made = cells.map(([type, source], position) => ({ ...emptyCell(type, `cell-${position + 1}`), source }));
    return { name: `${stem || "linked"}.ipynb`, notebook: { ...emptyNotebook(), cells: made } };
  } catch {
    throw new Error("the link's notebook is damaged; the link may have been cut short on its way");
  }
}
