import { backendNames, DEFAULT_BACKEND } from "../../src/api/choices.js";
import { host } from "../../src/host/index.js";
import { fail } from "../../src/ir/diagnostics.js";
import { listOf, locate } from "../language/cursor.js";
import { type Invocation, resolveWord } from "../workspace/invocation.js";

const WASM_INSTEAD =
  "native code needs Lanebook and clang installed, so this browser uses wasm; plans and timings will differ";

export default function backend({ operands, workspace }: Invocation): void {
  if (operands.atEnd) {
    workspace.print(`${workspace.state.backend ?? `${DEFAULT_BACKEND} (the default)`}\n`);
    return;
  }
  const at = operands.rest;
  const name = resolveWord(operands.word("a backend"), at, workspace.state);
  operands.expectEnd();
  const chosen = backendNames.find((known) => known === name);
  if (!chosen && name !== "default") fail(locate(at), `the backend is ${listOf([...backendNames, "default"])}`);
  // Elsewhere its plans can be shown without clang. A browser has no processor to plan for.
  const lacksNative = (chosen === "native" && host.engine.browser !== undefined) || undefined;
  if (lacksNative) workspace.warn({ severity: "warning", message: WASM_INSTEAD, location: locate(at) });
  workspace.state = { ...workspace.state, backend: lacksNative ? "wasm" : chosen, lacksNative };
}
