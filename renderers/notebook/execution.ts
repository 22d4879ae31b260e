/** Runs a cell on a kernel, and turns the messages that come back into stored outputs. */
import type { Kernel, KernelMessage } from "@jupyterlab/services";
import type { Cell, Output } from "./format.js";

type Content = Output & { transient?: { display_id?: string } };

/** An output that changes is replaced, so that whoever draws them can tell by identity what is new. */
class OutputCollector {
  private readonly displays = new Map<string, number>();

  constructor(private readonly outputs: Output[]) {}

  /** Says whether the outputs changed. */
  take({ header, content }: KernelMessage.IIOPubMessage): boolean {
    const { transient, ...fields } = content as Content;
    const output = { ...fields, output_type: header.msg_type };
    const id = transient?.display_id;
    switch (header.msg_type) {
      case "stream":
        this.addStream(output);
        return true;
      case "update_display_data": {
        const position = this.displays.get(id ?? "");
        if (position !== undefined) this.outputs[position] = { ...output, output_type: "display_data" };
        return position !== undefined;
      }
      case "display_data":
      case "execute_result":
      case "error":
        if (id !== undefined) this.displays.set(id, this.outputs.length);
        this.outputs.push(output);
        return true;
      default:
        return false;
    }
  }

  /** Where a stream is cut into messages is a matter of timing, so the pieces are joined. */
  private addStream(output: Output): void {
    const last = this.outputs.at(-1);
    if (last?.output_type !== "stream" || last.name !== output.name) this.outputs.push(output);
    else this.outputs[this.outputs.length - 1] = { ...last, text: `${last.text}${output.text}` };
  }
}

/** Fills in the cell's outputs and count as they come. The future's `done` has the reply. */
export function executeCell(kernel: Kernel.IKernelConnection, cell: Cell, onChange: () => void) {
  cell.outputs = [];
  cell.execution_count = null;
  const collector = new OutputCollector(cell.outputs);
  const future = kernel.requestExecute({ code: cell.source ?? "", allow_stdin: false, stop_on_error: false });
  future.onIOPub = (message) => {
    if (message.header.msg_type === "execute_input") {
      cell.execution_count = (message as KernelMessage.IExecuteInputMsg).content.execution_count;
    }
    if (collector.take(message)) onChange();
  };
  return future;
}

export function isRunnable(cell: Cell): boolean {
  return cell.cell_type === "code" && (cell.source ?? "").trim() !== "";
}

export function errorText({ traceback = [], ename, evalue }: Output): string {
  return traceback.length > 0 ? traceback.join("\n") : `${ename}: ${evalue}`;
}
