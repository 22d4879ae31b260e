import { loopsWithin } from "../../src/analysis/loops.js";
import { lower } from "../../src/api/emit.js";
import { compileInterpreter } from "../../src/backends/interpreter/index.js";
import { shownSignature } from "../../src/check/signs.js";
import { firstIteration, loopVersion } from "../../src/dialects/loop-attributes.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { Block, Operation } from "../../src/ir/operation.js";
import { ownWidthOf } from "../../src/passes/loop-work.js";
import type { LoopVerdict, Remarks } from "../../src/passes/remarks.js";
import { isArrayValue } from "../../src/runtime/arrays.js";
import { linkLibc } from "../../src/runtime/libc/index.js";
import type { HostValue } from "../../src/runtime/program.js";
import { Cursor, locate } from "../language/cursor.js";
import { Scope } from "../language/scope.js";
import { spellStretch } from "../measure/iterations.js";
import { LaneWatcher, type Trip } from "../measure/lanes.js";
import { lanesView, loopsView } from "../views/index.js";
import { type Invocation, readIntegers } from "../workspace/invocation.js";
import { readCall, readForTarget } from "../workspace/subject.js";

/** Outermost first. */
function chosenIterations({ options, workspace }: Invocation): number[] | undefined {
  const at = options.fragment("iteration");
  if (!at) return undefined;
  const iterations = readIntegers(new Cursor(at), new Scope(workspace.state.bindings));
  return iterations.every((iteration) => iteration >= 0) ? iterations : fail(locate(at), "iterations count from 0 up");
}

/** Those that are bound as unsigned, or that the function declares so. */
function unsignedBuffers(fn: Operation, args: readonly HostValue[]): Set<ArrayBufferLike> {
  const { pointsToUnsigned } = shownSignature(fn);
  const buffers = args.flatMap((value, position) => {
    if (!isArrayValue(value) || value.element.kind !== "integer") return [];
    return value.element.signedness === "unsigned" || pointsToUnsigned[position] ? [value.buffer] : [];
  });
  return new Set(buffers);
}

function titleOf(loop: LoopVerdict, { own, around }: Trip, remarks: Remarks): string {
  const outer = around
    .toReversed()
    .map((stretch) => `, in ${spellStretch(stretch)} of line ${remarks.verdictOf(stretch.loop)?.location.line}`);
  return `@${loop.function}, line ${loop.location.line}: ${spellStretch(own)}${outer.join("")}`;
}

function notesOn({ loop, reverses }: LaneWatcher): string[] {
  const peeled = firstIteration(loop);
  return [
    "An address is in bytes past the start of its array.",
    ...(peeled > 0 ? [`The vector loop begins at iteration ${peeled}; what comes before is peeled.`] : []),
    ...(reverses
      ? ["Lane 0 is the first iteration, but the last in a load before its reverse and a store after one."]
      : []),
    ...(loopsWithin(loop).length > 0 ? ["The rows of the loop within show its first iteration."] : []),
  ];
}

/** What may have run an iteration that no vector loop did. */
function adviceOn(iteration: number, watchers: readonly LaneWatcher[], epilogueWidths: ReadonlySet<number>): string {
  const first = Math.min(...watchers.map(({ loop }) => firstIteration(loop)));
  if (iteration < first) return `the iterations before ${first} are peeled, and run as scalar code`;
  if (watchers.some(({ trip }) => trip))
    return "a search runs in vectors only as far as memory is known to be readable, and for the interpreter that takes an array of known size";
  if (epilogueWidths.size === 0) return "%run shows which versions of its loops run";
  return `its epilogue is not watched, but --vf ${Math.min(...epilogueWidths)} shows vectors of that width`;
}

export default async function lanes(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const written = await readCall(invocation);
  const call = written.of(await readForTarget(written.subject, invocation));
  operands.expectEnd();
  const chosen = chosenIterations(invocation);
  const { name, fn } = call.subject;
  const { module, remarks } = call.subject.optimize(
    { ...options.tuning(), uf: 1 },
    { after: "vectorize", snapshots: true },
  );
  const watched = remarks.loops.flatMap((loop) =>
    loop.copies.flatMap(({ vectorized, plan }) =>
      vectorized && plan ? [{ loop, watcher: new LaneWatcher(plan, chosen ?? []) }] : [],
    ),
  );
  // With no vector loop to watch, the reasons are the answer.
  if (watched.length === 0) return workspace.show(loopsView("why", remarks.loops, remarks.all));

  const { args } = call.inputs();
  const unsigned = unsignedBuffers(fn, args);
  const unsignedAccesses = new Set<Operation>();
  const epilogueWidths = new Set<number>();
  await linkLibc(module, "interp");
  const program = await compileInterpreter(lower(module, "interp", [name]), {
    write: () => {},
    onBlock({ parentOp }: Block) {
      if (parentOp && loopVersion(parentOp) === "epilogue") epilogueWidths.add(ownWidthOf(parentOp));
    },
    onAccess({ op, allocation }) {
      if (unsigned.has(allocation.view.buffer)) unsignedAccesses.add(op);
    },
    onResult(op, results, stack) {
      for (const { watcher } of watched) watcher.observe(op, results, stack);
    },
  });
  program.call(name, args);

  const watchers = watched.map(({ watcher }) => watcher);
  if (watchers.every(({ hasWatchedWork }) => !hasWatchedWork)) {
    const what = chosen ? `reaches iteration ${chosen.join(", ")}` : "runs";
    const advice = adviceOn(chosen?.at(-1) ?? Infinity, watchers, epilogueWidths);
    fail(locate(call.at), `no vector loop of @${name} ${what}; ${advice}`);
  }
  for (const { loop, watcher } of watched) {
    if (!watcher.trip || !watcher.hasWatchedWork) continue;
    const title = titleOf(loop, watcher.trip, remarks);
    workspace.show(
      lanesView({ title, lanes: watcher.vf, rows: watcher.rows(unsignedAccesses), notes: notesOn(watcher) }),
    );
  }
}
