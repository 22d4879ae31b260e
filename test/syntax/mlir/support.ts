import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { parseMlir, printMlir } from "../../../src/syntax/mlir/index.js";
import { findTool } from "../../support/tools.js";

const folder = new URL("samples/", import.meta.url);

export const samples = readdirSync(folder).map((name) => ({ name, text: readFileSync(new URL(name, folder), "utf8") }));

export const read = (text) => parseMlir({ name: "in.mlir", text });
export const reprint = (text) => printMlir(read(text));

/** What mlir-opt makes of the text, in generic syntax. */
export function generic(text) {
  const flags = ["--mlir-print-op-generic", "--mlir-print-local-scope", "--allow-unregistered-dialect"];
  return execFileSync(findTool("mlir-opt"), flags, { input: text, encoding: "utf8" });
}
