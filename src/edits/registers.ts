/**
 * Scalar replacement: a counted loop carries in a register what it would load from memory.
 *
 * `carryLoad` is for a load whose next value the body already has. `promoteCell` is for one address, whose stores then
 * leave the loop as well. Whoever calls them has shown that no other access interferes.
 */
import { forParts } from "../dialects/accessors.js";
import { appendCarried, CoreBuilder } from "../dialects/core-builder.js";
import { Mapping } from "../ir/clone.js";
import { Block, type Operation, type Value } from "../ir/operation.js";
import { i1 } from "../ir/types.js";
import { emitRuns } from "./expand.js";
import { recompute } from "./rebuild.js";

/** Replaces a load that every iteration makes, and whose value in the next iteration is `next`. */
export function carryLoad(loop: Operation, load: Operation, next: Value): Value {
  const { lower, inits } = forParts(loop);
  const { type } = load.result;
  const loadFirst = (builder: CoreBuilder): Value[] => {
    builder.source = load;
    const address = recompute(builder, load.operands[0], loop, new Mapping().setAll(loop.body.args, [lower, ...inits]));
    return [builder.load(type, address, load.integer("alignment"))];
  };
  const outside = CoreBuilder.before(loop);
  const first = outside.ifThen(emitRuns(outside, loop), loadFirst, (builder) => [builder.poison(type)]);
  // Remarks name a carried value after its start.
  first.location = load.location;
  const carried = appendCarried(loop, first.result, () => next);
  load.replaceWith([carried]);
  return carried;
}

/** Gives what a register holds at the end of the block. `visit` gives what it holds after one of the `accesses`. */
function thread(
  block: Block,
  held: Value,
  accesses: readonly Operation[],
  visit: (access: Operation, held: Value) => Value,
): Value {
  const passBranch = (branch: Operation, before: Value): Value => {
    const afters = branch.regions.map(({ entry }) => (entry ? thread(entry, before, accesses, visit) : before));
    if (afters.every((after) => after === before)) return before;
    for (const [arm, region] of branch.regions.entries()) {
      if (!region.entry) new CoreBuilder(branch, region.append(new Block())).create("scf.yield");
      const { terminator } = region.entry;
      terminator.setOperands([...terminator.operands, afters[arm]]);
    }
    return branch.addResult(before.type);
  };
  return block.ops().reduce((current, op) => {
    if (accesses.includes(op)) return visit(op, current);
    return op.name === "scf.if" ? passBranch(op, current) : current;
  }, held);
}

/**
 * `accesses` are the loads and stores of one address, in the body or under its branches. `first` is what the address
 * holds in front of the loop, which must run. `emitStore` emits the one store that is left, behind the loop.
 */
export function promoteCell(
  loop: Operation,
  accesses: readonly Operation[],
  first: Value,
  emitStore: (builder: CoreBuilder, value: Value) => void,
): void {
  const carry = (start: Value, visit: (access: Operation, held: Value) => Value): Value => {
    const argument = appendCarried(loop, start, (_, held) => thread(loop.body, held, accesses, visit));
    argument.name = start.name;
    return loop.results[argument.index - 1];
  };
  const isStore = (access: Operation): boolean => access.results.length === 0;
  const truth = (value: number): Value => CoreBuilder.before(loop).constant(value, i1);
  const isAlwaysStored = accesses.some((access) => isStore(access) && access.parent === loop.body);
  const wasStored = isAlwaysStored ? undefined : carry(truth(0), (access, held) => (isStore(access) ? truth(1) : held));
  const last = carry(first, (access, held) => {
    if (isStore(access)) return access.operands[0];
    access.result.replaceUses(held);
    return held;
  });

  if (wasStored) CoreBuilder.after(loop).ifThen(wasStored, (builder) => void emitStore(builder, last));
  else emitStore(CoreBuilder.after(loop), last);
  for (const access of accesses) access.erase();
}
