/** Runs a notebook from top to bottom, as any client of a Jupyter server would. */
import { KernelAPI, KernelConnection, ServerConnection } from "@jupyterlab/services";
import { errorText, executeCell, isRunnable } from "../../renderers/notebook/execution.js";
import { type Cell, KERNEL_NAME, kernelspec, type Notebook } from "../../renderers/notebook/format.js";
import type { Server } from "../server/server.js";
import type { Progress } from "./progress.js";

/** Such as `cell 5 (In[3], id sum)`. Cells are counted from 1, Markdown included. */
export function cellName(notebook: Notebook, cell: Cell): string {
  return `cell ${notebook.cells.indexOf(cell) + 1} (In[${cell.execution_count ?? " "}], id ${cell.id})`;
}

export function failureText(notebook: Notebook, cell: Cell): string {
  const errors = (cell.outputs ?? []).filter(({ output_type }) => output_type === "error");
  return [`${cellName(notebook, cell)} failed:`, ...errors.map(errorText)].join("\n");
}

/** Replaces every output. It stops at the first cell that fails, and returns that. */
export async function runNotebook(notebook: Notebook, server: Server, progress: Progress): Promise<Cell | undefined> {
  const serverSettings = ServerConnection.makeSettings({ baseUrl: server.url, token: server.token });
  const model = await KernelAPI.startNew({ name: KERNEL_NAME }, serverSettings);
  const kernel = new KernelConnection({ model, serverSettings, handleComms: false });
  try {
    const { language_info } = await kernel.info;
    notebook.metadata = { ...notebook.metadata, kernelspec, language_info };
    for (const cell of notebook.cells) {
      if (cell.cell_type === "code") Object.assign(cell, { outputs: [], execution_count: null });
    }
    const cells = notebook.cells.filter(isRunnable);
    for (const [index, cell] of cells.entries()) {
      progress.begin(cell, index + 1, cells.length);
      const reply = await executeCell(kernel, cell, () => progress.update(cell)).done;
      progress.end(cell);
      if (reply.content.status !== "ok") return cell;
    }
    return undefined;
  } finally {
    kernel.dispose();
  }
}
