/**
 * MLIR as ML compilers emit it: `linalg` ops on tensors, with weights in `dense_resource` blobs.
 *
 * The user's `mlir-opt` turns tensors into memrefs, and each `linalg` op into loops. It prints where each new op came
 * from, so a verdict stands at the line of the `linalg` op. A tensor parameter becomes a memref that is never written,
 * and a tensor result becomes a memref that the function allocates.
 */

import { runTranslator } from "../../host/translators.js";
import { DiagnosticError, errorAt } from "../../ir/diagnostics.js";
import { type Location, type Source, sourceLine } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { parseMlir } from "./index.js";

const LINALG_OP = /^(?:(?!\/\/).)*?(?<![\w.#!@%])linalg\.[a-z_\d]+"?[\s({<]/m;
const RESOURCE_USE = /dense_resource<\s*"?([^">\s]+)"?\s*>/g;
/** The first four bytes give the alignment. */
const BLOB = /"?([\w.$-]+)"?\s*:\s*"0x[\da-f]{8}([\da-f]*)"/gi;
const RESOURCE_SECTION = /\{-#.*?#-\}/s;
const TENSOR_PARAMETER = /(%\w+: tensor<[^>]*>)(?: \{([^}]*)\})?/g;
const PLACE = /"<stdin>":(\d+):(\d+)/;
const DIAGNOSTIC = /^<stdin>:(\d+):(\d+): error: (.*)$/gm;

const PRINTING = ["--allow-unregistered-dialect", "--mlir-print-debuginfo", "--mlir-print-local-scope"];
const BUFFERIZING = [
  "--convert-elementwise-to-linalg",
  "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
  "--buffer-deallocation-pipeline",
  "--convert-bufferization-to-memref",
];
const TO_LOOPS = ["--convert-linalg-to-loops", "--canonicalize"];

export const usesLinalg = ({ text }: Source): boolean => text.includes("linalg.") && LINALG_OP.test(text);

/** Spells each blob where it is used. The lines stay as they are. */
export function withResourcesInline(source: Source): Source {
  const [section] = (source.text.includes("dense_resource<") && RESOURCE_SECTION.exec(source.text)) || [];
  if (section === undefined) return source;
  const blobs = new Map(Array.from(section.matchAll(BLOB), ([, name, bytes]) => [name, bytes]));
  const text = source.text
    .replace(section, section.replace(/[^\n]/g, ""))
    .replace(RESOURCE_USE, (use, name: string) => (blobs.has(name) ? `dense<"0x${blobs.get(name)}">` : use));
  return { ...source, text };
}

/** Bufferization would otherwise take a parameter's memory for a result, and the caller would see its tensor change. */
function withConstantParameters(text: string): string {
  const mark = (_: string, parameter: string, attributes?: string): string =>
    attributes?.includes("bufferization.writable")
      ? `${parameter} {${attributes}}`
      : `${parameter} {${attributes ? `${attributes}, ` : ""}bufferization.writable = false}`;
  return text.replace(/^ *func\.func (?!private).*$/gm, (head) => head.replace(TENSOR_PARAMETER, mark));
}

/** An op's `loc(...)` follows its last region. */
function placeOps(module: Operation, lowered: string, source: Source): void {
  const lines = lowered.split("\n");
  const placeOf = ({ line }: Location): Location | undefined => {
    const closing = `${/^ */.exec(lines[line - 1] ?? "")?.[0]}}`;
    let last = line - 1;
    while (lines[last]?.endsWith("{")) last = lines.findIndex((text, at) => at > last && text.startsWith(closing));
    const [, original, column] = PLACE.exec(lines[last] ?? "") ?? [];
    return original === undefined ? undefined : { source, line: Number(original), column: Number(column) };
  };
  module.location = { source, line: 1, column: 1 };
  for (const op of module.nested()) op.location = placeOf(op.location) ?? op.parentOp?.location ?? module.location;
}

/** The text's own `loc(...)` name a model's Python, which is not what the user is looking at. */
function withoutLocations(text: string): string {
  const blank = (found: string): string => " ".repeat(found.length);
  return text
    .replace(/^#loc\w* = .*$/gm, blank)
    .replace(/\bloc\((?:"[^"\n]*"|[^()"\n]|\((?:"[^"\n]*"|[^()"\n])*\))*\)/g, blank);
}

export async function readLinalg(source: Source, options: { verify?: boolean }): Promise<Operation> {
  const line = source.text.slice(0, source.text.search(LINALG_OP)).split("\n").length;
  const start = { source, line, column: (sourceLine({ source, line })?.indexOf("linalg.") ?? 0) + 1 };
  const purpose = "Turning linalg ops into loops";
  const transform = async (text: string, passes: readonly string[]): Promise<string> => {
    const { succeeded, stdout, stderr } = await runTranslator(
      "mlir-opt",
      purpose,
      start,
      [...PRINTING, ...passes],
      text,
    );
    if (succeeded) return stdout;
    const errors = Array.from(stderr.matchAll(DIAGNOSTIC), ([, at, column, message]) =>
      errorAt({ source, line: Number(at), column: Number(column) }, message),
    );
    throw new DiagnosticError(errors.length > 0 ? errors : [errorAt(start, `mlir-opt failed: ${stderr.trim()}`)]);
  };
  const text = withoutLocations(source.text);
  const lowered = text.includes("tensor<")
    ? await transform(withConstantParameters(await transform(text, [])), [...BUFFERIZING, ...TO_LOOPS])
    : await transform(text, TO_LOOPS);
  const module = parseMlir({ name: `${source.name} (as loops)`, text: lowered }, options);
  placeOps(module, lowered, source);
  return module;
}
