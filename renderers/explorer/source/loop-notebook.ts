/** A new notebook about one loop of a file. */
import { emptyCell, emptyNotebook } from "../../notebook/format.js";
import { nameOf } from "../../notebook/paths.js";
import type { LoopReport } from "../../payloads/text.js";
import { statusOf } from "../connection.js";
import { createNotebook } from "../notebook-file.js";
import type { OpenNotebook } from "../open-notebook.js";
import { type Compiled, whyCommands } from "./compilation.js";

/** Shows any file. */
export type Open = (path: string) => Promise<OpenNotebook | undefined>;

function introduction(name: string, line: number): string {
  const literal = name.replace(/[^\p{L}\p{N}. -]/gu, (sign) => (/[!-~]/.test(sign) ? `\\${sign}` : sign));
  const link = `[${literal}](<${encodeURIComponent(name)}>)`;
  return `# The loop on line ${line} of ${link}\n\n\`%deps\`, \`%vplan\` and \`%ir\` show more of it, and \`%bench\` times a call.`;
}

/** It stands beside the file, under a name that is free. Returns its path. */
async function writeLoopNotebook(file: string, compiled: Compiled, loops: readonly LoopReport[]): Promise<string> {
  const { line } = loops[0].at;
  const cells = [
    { ...emptyCell("markdown", "title"), source: introduction(nameOf(file), line) },
    { ...emptyCell("code", "load"), source: compiled.commands },
    { ...emptyCell("code", "why"), source: whyCommands(loops) },
  ];
  for (let count = 1; ; count++) {
    const path = `${file.replace(/\.\w+$/, "")}-line${line}${count > 1 ? `-${count}` : ""}.ipynb`;
    try {
      await createNotebook(path, { ...emptyNotebook(), cells });
      return path;
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
    }
  }
}

export async function openLoopNotebook(
  file: string,
  compiled: Compiled,
  loops: readonly LoopReport[],
  open: Open,
): Promise<void> {
  const notebook = await open(await writeLoopNotebook(file, compiled, loops));
  if (!notebook) return;
  const { cells, queue } = notebook;
  cells.select(cells.views.length - 1);
  queue.add(cells.views);
  // The verdicts of the whole file come first, and push this loop's off the screen.
  const why = cells.selected;
  const observer = new ResizeObserver(() => {
    if (!why.cell.outputs?.length) return;
    observer.disconnect();
    if (cells.selected === why) why.element.scrollIntoView({ block: "nearest" });
  });
  observer.observe(why.element);
}
