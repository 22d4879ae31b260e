/** What a live report has beyond a plain one: the editor, the kernel and the notebook, each as compressed text. */
import { formatBytes } from "../../renderers/format.js";
import type { LiveParts } from "../../renderers/notebook/document.js";
import type { Notebook } from "../../renderers/notebook/format.js";
import type { Carried } from "../../src/host/carried.js";
import { CARGO_IDS, pack, packCarried } from "../browser/cargo.js";
import { readBundle } from "../server/page.js";

/** Of a report without its outputs. Files have a limit that keeps to this, but the IR of a cell is never left out. */
const EXPECTED_BYTES = 5e6;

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
  const editor = await pack(readBundle("live").toString());
  const worker = await pack(readBundle("worker").toString());
  const inputs = await packCarried(carried);
  if (readBundle("views").length + editor.length + worker.length + inputs.length > EXPECTED_BYTES)
    console.error(
      `lanebook: warning: the report is over 5 MB without its outputs, since the IR and the files of its cells take ${formatBytes(inputs.length)}`,
    );
  return {
    script: START_EDITOR,
    cargo: {
      [CARGO_IDS.editor]: editor,
      [CARGO_IDS.worker]: worker,
      [CARGO_IDS.carried]: inputs,
      [CARGO_IDS.notebook]: await pack(JSON.stringify({ notebook, name })),
    },
  };
}
