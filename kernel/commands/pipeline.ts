import { resolvePasses } from "../../src/api/optimize.js";
import { allPasses } from "../../src/passes/pipeline.js";
import { tableView } from "../views/index.js";
import { type Invocation, resolveWord } from "../workspace/invocation.js";

export default function pipeline({ at, operands, workspace }: Invocation): void {
  const text = operands.match(/.+/sy);
  if (text !== undefined) {
    const names = resolveWord(text, at, workspace.state).match(/[^\s,[\]]+/g) ?? [];
    resolvePasses(names);
    workspace.state = { ...workspace.state, pipeline: names };
    return;
  }
  const passes = resolvePasses(workspace.state.pipeline);
  const unused = allPasses.filter((pass) => !passes.includes(pass)).map(({ name }) => name);
  const rows = passes.map(({ name, doc }, position) => [position + 1, name, doc]);
  const notes = unused.length > 0 ? [`Other passes: ${unused.join(", ")}.`] : [];
  workspace.show(tableView({ title: "The pipeline", columns: ["", "pass", "what it does"], rows, notes }));
}
