import { compileInterpreter } from "../../src/backends/interpreter/index.js";
import { fail } from "../../src/ir/diagnostics.js";
import { lower } from "../../src/library/emit.js";
import { Cursor, locate } from "../language/cursor.js";
import { Scope } from "../language/scope.js";
import { LaneWatcher } from "../measure/lanes.js";
import { lanesView, loopsView } from "../views/index.js";
import { type Invocation, readIntegers } from "./invocation.js";
import { readCall } from "./subject.js";

function chosenIteration({ options, workspace }: Invocation): number {
  const at = options.fragment("iteration");
  if (!at) return 0;
  const [iteration, second] = readIntegers(new Cursor(at), new Scope(workspace.state.bindings));
  return iteration >= 0 && second === undefined
    ? iteration
    : fail(locate(at), "--iteration takes one number, from 0 up");
}

export default async function lanes(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const call = await readCall(invocation);
  operands.expectEnd();
  const iteration = chosenIteration(invocation);
  const { name } = call.subject;
  const { module, remarks } = call.subject.optimize(
    { ...options.tuning(), uf: 1 },
    { after: "vectorize", snapshots: true },
  );
  const watched = remarks.loops.flatMap((loop) =>
    loop.vectorized && loop.plan
      ? [{ loop, watcher: new LaneWatcher(loop.plan, Math.floor(iteration / loop.vf)) }]
      : [],
  );
  // With no vector loop to watch, the reasons are the answer.
  if (watched.length === 0) return workspace.show(loopsView("why", remarks.loops, remarks.all));

  const program = await compileInterpreter(lower(module, "interp", [name]), {
    write: () => {},
    onResult(op, results) {
      for (const { watcher } of watched) watcher.observe(op, results);
    },
  });
  program.call(name, call.inputs().args);
  const reached = watched
    .map(({ loop, watcher }) => ({ loop, rows: watcher.rows() }))
    .filter(({ rows }) => rows.length > 0);
  if (reached.length === 0) {
    fail(
      locate(call.at),
      `no vector loop of @${name} reaches iteration ${iteration}; %run shows which versions of its loops run`,
    );
  }
  for (const { loop, rows } of reached) {
    const first = iteration - (iteration % loop.vf);
    const title = `@${loop.function}, line ${loop.location.line}: iterations ${first} to ${first + loop.vf - 1}`;
    workspace.show(
      lanesView({ title, lanes: loop.vf, rows, notes: ["An address is in bytes past the start of its array."] }),
    );
  }
}
