import { EXTENSIONS, isSourceLanguage, kindOfPath } from "../../src/api/languages.js";
import { sourceOf } from "../../src/host/source.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { Source } from "../../src/ir/location.js";
import { locate } from "../language/cursor.js";
import { readInput } from "../language/inputs.js";
import { withFlags } from "../language/project.js";
import type { Fragment } from "../language/state.js";
import { type Invocation, resolveWord } from "../workspace/invocation.js";
import { define } from "./define.js";

function readSource(path: string, at: Fragment): Source {
  try {
    return sourceOf(path, readInput(path));
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    return fail(locate(at), `cannot read ${path}: ${error.message}`);
  }
}

export default async function load({ operands, workspace }: Invocation): Promise<void> {
  const at = operands.rest;
  const word =
    operands.string() ??
    operands.match(/.+?\.(?:c|cpp|cc|cxx|rs|ll|mlir)(?=\s+-)|.+/sy) ??
    operands.fail("expected the path of a file");
  if (!operands.sees("-")) operands.expectEnd();
  const flags = operands.flags();
  const path = resolveWord(word, at, workspace.state);
  const kind =
    kindOfPath(path) ?? fail(locate(at), `the file's name must end in ${EXTENSIONS}, or in .txt for a VPlan dump`);
  const source = readSource(path, at);
  const project = isSourceLanguage(kind) ? workspace.state.project : undefined;
  await define(await withFlags(source, flags, project), kind, workspace);
}
