/** What a live report has beyond a plain one: the editor, the kernel and the notebook, each as compressed text. */
import type { LiveParts } from "../../renderers/notebook/document.js";
import type { Notebook } from "../../renderers/notebook/format.js";
import type { Carried } from "../../src/host/carried.js";
import { CARGO_IDS, pack, packCarried } from "../browser/cargo.js";
import { readBundle } from "../server/page.js";

/** With the kernel and the editor, that stays under 5 MB. */
export const MOST_CARRIED_BYTES = 2 ** 20;

/** The report has been drawn by then, so it reads the same if this fails. */
const START_EDITOR = `
{
  const bytes = Uint8Array.from(atob(document.getElementById("${CARGO_IDS.editor}").textContent), (byte) => byte.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  new Response(text, { headers: { "Content-Type": "text/javascript; charset=utf-8" } }).blob().then((script) => {
    document.body.append(Object.assign(document.createElement("script"), { src: URL.createObjectURL(script) }));
  });
}`;

export async function liveParts(notebook: Notebook, name: string, carried: Carried): Promise<LiveParts> {
  return {
    script: START_EDITOR,
    cargo: {
      [CARGO_IDS.editor]: await pack(readBundle("live").toString()),
      [CARGO_IDS.worker]: await pack(readBundle("worker").toString()),
      [CARGO_IDS.carried]: await packCarried(carried),
      [CARGO_IDS.notebook]: await pack(JSON.stringify({ notebook, name })),
    },
  };
}
