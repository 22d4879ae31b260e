/**
 * Turns an access through a choice of two pointers into a choice of two accesses, each of which may then be linear.
 *
 *   x = (c ? a : b)[i]   =>   x = c ? a[i] : b[i]
 */
import { accessesIn } from "../../analysis/accesses.js";
import { memoryAccess } from "../../analysis/alias.js";
import { underlyingObject } from "../../analysis/objects.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";

/** The select in the loop from which the op's address is derived. */
function choiceBehind(op: Operation, loop: Operation): Operation | undefined {
  const address = memoryAccess(op)?.address;
  const choice = address && underlyingObject(address).op;
  return choice?.name === "arith.select" && loop.contains(choice) ? choice : undefined;
}

function splitAccess(access: Operation, choice: Operation): Operation {
  const path = [access];
  for (let value = memoryAccess(access)?.address; value?.op && value.op !== choice; value = value.op.operands[0])
    path.unshift(value.op);
  const [condition, ...pointers] = choice.operands;
  const [then, otherwise] = pointers.map((pointer) => (builder: CoreBuilder): Value[] => {
    const mapping = new Mapping().set(choice.result, pointer);
    for (const op of path) builder.clone(op, mapping);
    return mapping.getAll(access.results);
  });
  // A poison condition made the address poison, so branching on it adds no undefined behavior.
  const branch = CoreBuilder.before(access).ifThen(condition, then, otherwise);
  access.replaceWith(branch.results);
  return branch;
}

/** A copy of the loop in front of it, with such accesses split. Undefined unless there are some and all become linear. */
export function withSplitAccesses(loop: Operation): Operation | undefined {
  if (!loop.nested().some((op) => choiceBehind(op, loop))) return undefined;
  const copy = CoreBuilder.before(loop).clone(loop);
  const branches = copy.nested().flatMap((op) => {
    const choice = choiceBehind(op, copy);
    return choice ? [splitAccess(op, choice)] : [];
  });
  const inBranches = branches.flatMap((branch) => branch.nested());
  const accesses = accessesIn(copy, inBranches);
  if (accesses.every((access) => access.linear)) return copy;
  copy.erase();
  return undefined;
}
