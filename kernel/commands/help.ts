import { commandNamed } from "../language/command-line.js";
import { commands } from "../language/command-table.js";
import { options, optionUsage } from "../language/option-table.js";
import { tableView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";

const overview = [
  "A cell holds MLIR or LLVM IR as it is, or begins with %%mlir, %%llvm, %%c, %%cpp, %%rust or %%vplan. Bindings and commands follow.",
  "Bind numbers and arrays: N = 4096, a = f32[N] random(seed=1), or zeros, iota, fill(2.5), permutation, [1, 2, 3].",
  "Every command starts from fresh arrays. In a call, the same name twice aliases, and a[1:] overlaps.",
  "%help NAME gives a command's options.",
];

export default function help({ operands, workspace }: Invocation): void {
  if (operands.atEnd) {
    const rows = commands.map((command) => [`%${command.name} ${command.operands}`, command.summary]);
    workspace.show(tableView({ title: "Commands", columns: ["command", "what it does"], rows, notes: overview }));
    return;
  }
  const at = operands.rest;
  const command = commandNamed(operands.word("a command").replace(/^%/, ""), at);
  operands.expectEnd();
  workspace.show(
    tableView({
      title: `%${command.name} ${command.operands}`,
      columns: ["option", "what it does"],
      rows: command.options.map((name) => [optionUsage(name), options[name].doc]),
      notes: [command.summary, ...(command.details ?? [])],
    }),
  );
}
