/** A session's outputs and failures, as the contents of Jupyter's messages. */
import type { Failure, Output } from "../workspace/events.js";
import type { Fields } from "./messages.js";

export function errorContent({ name, message }: Failure): Fields {
  return { ename: name, evalue: message.split("\n", 1)[0], traceback: message.split("\n") };
}

export function outputMessage(output: Output, execution_count: number): [type: string, content: Fields] {
  if (output.kind === "stream") return ["stream", { name: output.name, text: output.text }];
  if (output.kind === "result") return ["execute_result", { execution_count, data: output.data, metadata: {} }];
  const transient = output.id === undefined ? {} : { display_id: output.id };
  const type = output.kind === "update" ? "update_display_data" : "display_data";
  return [type, { data: output.data, metadata: {}, transient }];
}
