/** Finds what a notebook needs beside itself. None of its code runs. */
import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isRunnable } from "../../renderers/notebook/execution.js";
import { KERNEL_NAME, type Notebook } from "../../renderers/notebook/format.js";
import { markdownHtml } from "../../renderers/notebook/markup.js";
import { host } from "../../src/host/index.js";
import { Session } from "../session/session.js";

/** The host notes each file that is read, and each answer of a compiler. */
export async function readInputsOf(notebook: Notebook, file: string): Promise<void> {
  const folder = dirname(file);
  const noteImage = async (path: string): Promise<string> => {
    host.carry.file(realpathSync(resolve(folder, path)));
    return "";
  };
  for (const cell of notebook.cells) if (cell.cell_type === "markdown") await markdownHtml(cell, noteImage);
  if ((Object(notebook.metadata.kernelspec).name ?? KERNEL_NAME) !== KERNEL_NAME) return;
  const session = new Session(folder);
  try {
    for (const [position, { source = "" }] of notebook.cells.filter(isRunnable).entries()) {
      const failure = await session.execute({ name: `In[${position + 1}]`, text: source }, () => {}, true);
      if (failure)
        console.error(`lanebook: warning: ${host.files.relative(file)} has a cell that will fail:\n${failure.message}`);
    }
  } finally {
    await session.close();
  }
}
