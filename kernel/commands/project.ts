import { host } from "../../src/host/index.js";
import { counted } from "../../src/ir/diagnostics.js";
import { readProject } from "../language/project.js";
import { type Invocation, resolveWord } from "../workspace/invocation.js";

const MOST_FILES_SHOWN = 20;

export default async function project({ operands, workspace }: Invocation): Promise<void> {
  const at = operands.rest;
  const word = operands.string() ?? operands.match(/.+/sy) ?? operands.fail("expected a folder, or none");
  operands.expectEnd();
  const folder = word === "none" ? undefined : resolveWord(word, at, workspace.state);
  const files = folder === undefined ? [] : (await readProject(folder)).map(({ file }) => host.files.relative(file));
  workspace.state = { ...workspace.state, project: folder };
  const shown = [...files.slice(0, MOST_FILES_SHOWN), ...(files.length > MOST_FILES_SHOWN ? ["..."] : [])];
  workspace.show({ "text/plain": [`%load has the flags of ${counted(files.length, "file")}`, ...shown].join("\n  ") });
}
