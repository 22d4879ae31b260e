/** The process that loads and calls native code for a check. */
import "../../src/dialects/index.js";
import koffi from "koffi";
import { compileNative } from "../../src/backends/native/index.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { type Program, Trap } from "../../src/runtime/program.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { CALL_SECONDS, type Reply, type Request } from "./messages.js";

/** Its signal ends a call that never returns, even once the parent is gone. */
let alarm: ((seconds: number) => void) | undefined;
const programs = new Map<number, Program>();
let output = "";

function inTime<Result>(run: () => Result): Result {
  // Not before a program is loaded, since the backend configures koffi first.
  alarm ??= koffi.load(null).func("alarm", "uint", ["uint"]);
  alarm(CALL_SECONDS);
  try {
    return run();
  } finally {
    alarm(0);
  }
}

async function answer(request: Request): Promise<Reply> {
  const { id } = request;
  output = "";
  if (request.kind === "call") {
    const results = inTime(() => programs.get(id)?.call(request.name, request.args) ?? []);
    return { kind: "done", results, args: request.args, output };
  }
  if (request.kind === "load") {
    const module = parseMlir({ name: "<native>", text: request.text }, { verify: false });
    programs.set(id, await compileNative(module, { write: (text) => (output += text) }));
  } else {
    inTime(() => programs.get(id)?.dispose());
    programs.delete(id);
  }
  return { kind: "done", results: [], args: [], output };
}

function failure(error: unknown): Reply {
  if (error instanceof Trap) return { kind: "trap", message: error.diagnostics[0].message };
  return { kind: "refused", message: error instanceof DiagnosticError ? error.diagnostics[0].message : String(error) };
}

process.on("message", async (request: Request) => process.send?.(await answer(request).catch(failure)));
process.on("disconnect", () => process.exit());
