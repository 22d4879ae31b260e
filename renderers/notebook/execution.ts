/** Runs of cells: how one is asked for, and how the messages that come back become stored outputs. */
import type { Kernel } from "@jupyterlab/services";
import type { Cell, Output } from "./format.js";

/** A message that only Lanebook's kernel knows. It takes a `RunsRequest`, and publishes `{ runs }` when asked to. */
export const RUNS_MESSAGE = "lanebook_runs";

export type RunsRequest = {
  /** Waiting runs that are not to start. */
  readonly skip?: readonly string[];
  /** Ended runs whose outputs are saved. */
  readonly forget?: readonly string[];
  readonly list?: boolean;
};

/** In the metadata of an `execute_request`, as `lanebook_run`, this has the kernel keep the run until it is saved. */
export type RunTag = {
  readonly cellId: string;
  /** The run that it waits behind. If that one fails, this one does not start. */
  readonly after?: string;
};

/** Plain data, so that the kernel can hand it to a page which then goes on with it. */
export interface Run {
  /** That of its request. */
  readonly id: string;
  readonly cellId: string;
  readonly code: string;
  /** One that is `dropped` never started. */
  phase: "waiting" | "running" | "ended" | "dropped";
  count: number | null;
  /** An output that changes is replaced, so that whoever draws them can tell by identity what is new. */
  readonly outputs: Output[];
  /** The display ids of the outputs that can be updated, with their positions. */
  readonly displays: [id: string, position: number][];
}

interface Published {
  readonly header: { readonly msg_type: string };
  readonly content: object;
}

type Content = Partial<Output> & { transient?: { display_id?: string }; execution_state?: string };

export const KERNEL_ENDED = {
  name: "Stopped",
  message: "stopped: the kernel was restarted or shut down before this cell finished",
};

export function newRun(id: string, cellId: string, code: string): Run {
  return { id, cellId, code, phase: "waiting", count: null, outputs: [], displays: [] };
}

export function hasFailed({ outputs }: Run): boolean {
  return outputs.some(({ output_type }) => output_type === "error");
}

/** Where a stream is cut into messages is a matter of timing, so the pieces are joined. */
function addStream(outputs: Output[], output: Output): void {
  const last = outputs.at(-1);
  if (last?.output_type !== "stream" || last.name !== output.name) outputs.push(output);
  else outputs[outputs.length - 1] = { ...last, text: `${last.text}${output.text}` };
}

/** Takes a message that was published in answer to the run's request. */
export function advance(run: Run, { header, content }: Published): void {
  const { outputs, displays } = run;
  const { transient, ...fields } = content as Content;
  const output = { ...fields, output_type: header.msg_type };
  const id = transient?.display_id;
  switch (header.msg_type) {
    case "execute_input":
      run.phase = "running";
      run.count = fields.execution_count ?? null;
      break;
    case "status":
      if (fields.execution_state === "idle") run.phase = run.phase === "waiting" ? "dropped" : "ended";
      break;
    case "stream":
      addStream(outputs, output);
      break;
    case "update_display_data": {
      const position = displays.findLast(([known]) => known === id)?.[1];
      if (position !== undefined) outputs[position] = { ...output, output_type: "display_data" };
      break;
    }
    case "display_data":
    case "execute_result":
    case "error":
      if (id !== undefined) displays.push([id, outputs.length]);
      outputs.push(output);
  }
}

/** Fills in the cell's outputs and count as they come. The future's `done` has the reply. */
export function executeCell(kernel: Kernel.IKernelConnection, cell: Cell, onChange: () => void) {
  const code = cell.source ?? "";
  const future = kernel.requestExecute({ code, allow_stdin: false, stop_on_error: false });
  const run = newRun(future.msg.header.msg_id, cell.id, code);
  cell.outputs = run.outputs;
  cell.execution_count = null;
  future.onIOPub = (message) => {
    advance(run, message);
    cell.execution_count = run.count;
    if (run.outputs.length > 0 && run.phase === "running") onChange();
  };
  return future;
}

export function isRunnable(cell: Cell): boolean {
  return cell.cell_type === "code" && (cell.source ?? "").trim() !== "";
}

export function errorText({ traceback = [], ename, evalue }: Output): string {
  return traceback.length > 0 ? traceback.join("\n") : `${ename}: ${evalue}`;
}
