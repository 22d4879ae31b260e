import { shownSignature } from "../../src/check/signs.js";
import { spellType } from "../../src/dialects/declaration/index.js";
import { arraysIn, bytesOf, elementCount, hostLayout, isArrayValue } from "../../src/runtime/arrays.js";
import type { ArrayValue } from "../../src/runtime/program.js";
import { BoundArray } from "../language/values.js";
import type { LoopCount } from "../measure/counters.js";
import { execute } from "../measure/execute.js";
import { spellArrayType, spellValue } from "../measure/spell.js";
import { tableView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { type Inputs, readCall } from "../workspace/subject.js";

type Row = [what: string, kind: string, value: string];

/** Each array that the call was given, whole and once, by the name of its binding where it has one. */
function wholeArrays({ args, scope }: Inputs): [string, ArrayValue][] {
  const named = [...scope.values].filter((entry): entry is [string, BoundArray] => entry[1] instanceof BoundArray);
  const arrays = new Map<ArrayBuffer, [string, ArrayValue]>();
  for (const [position, argument] of args.entries()) {
    for (const value of arraysIn([argument]).filter(({ buffer }) => !arrays.has(buffer))) {
      const unnamed = `${value === argument ? "" : "behind "}argument ${position + 1}`;
      // A slice is built after the array that it is cut from.
      arrays.set(value.buffer, named.find(([, array]) => array.buffer === value.buffer) ?? [unnamed, value]);
    }
  }
  return [...arrays.values()];
}

function countChanged(before: ArrayValue, after: ArrayValue): number {
  const size = hostLayout.sizeOf(before.element);
  const [old, now] = [bytesOf(before), bytesOf(after)];
  let changed = 0;
  for (let byte = 0; byte < old.length; byte++) {
    if (old[byte] === now[byte]) continue;
    changed++;
    byte += size - 1 - (byte % size);
  }
  return changed;
}

function arrayRows(before: Inputs, after: Inputs): Row[] {
  const originals = wholeArrays(before);
  return wholeArrays(after).flatMap(([name, array], position): Row[] => {
    const changed = countChanged(originals[position][1], array);
    const kind = `${spellArrayType(array)}, ${changed === elementCount(array.shape) ? "all" : changed} changed`;
    return changed === 0 ? [] : [[name, kind, spellValue(array, array.element)]];
  });
}

function countRow({ loop, version, width, trips }: LoopCount): Row {
  const iterations = `${trips * width} iteration${trips * width === 1 ? "" : "s"}`;
  const value = width > 1 && trips > 0 ? `${iterations} (${trips} × ${width})` : iterations;
  return [`@${loop.function}, line ${loop.location.line}`, `${version} loop`, value];
}

export default async function run(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const call = await readCall(invocation);
  operands.expectEnd();
  const execution = await execute(call, options, workspace);

  const types = shownSignature(call.subject.fn).results;
  const results = execution.results.map((value, position): Row => {
    const what = types.length > 1 ? `result ${position + 1}` : "result";
    return [what, spellType(types[position]), spellValue(value, types[position])];
  });
  const changes = arrayRows(call.inputs(), execution);
  const isSilent = results.length + changes.length === 0 && execution.args.some(isArrayValue);
  workspace.showResult(
    tableView({
      title: `${call.text} on ${execution.site}`,
      columns: ["", "kind", "value"],
      rows: [...results, ...changes, ...execution.counts.map(countRow)],
      notes: [...(isSilent ? ["No array changed."] : []), ...execution.notes.map((note) => `Note: ${note}.`)],
    }),
  );
}
