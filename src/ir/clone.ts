import { Block, Operation, Region, typesOf, type Value } from "./operation.js";

/** What each original value and block has become. Whatever is not listed stays itself. */
export class Mapping {
  readonly values = new Map<Value, Value>();
  readonly blocks = new Map<Block, Block>();

  get(value: Value): Value {
    return this.values.get(value) ?? value;
  }

  getAll(values: readonly Value[]): Value[] {
    return values.map((value) => this.get(value));
  }

  set(original: Value, copy: Value): this {
    this.values.set(original, copy);
    return this;
  }

  setAll(originals: readonly Value[], copies: readonly Value[]): this {
    for (const [index, original] of originals.entries()) this.values.set(original, copies[index]);
    return this;
  }
}

function mapDefinitions(originals: readonly Value[], copies: readonly Value[], mapping: Mapping): void {
  mapping.setAll(originals, copies);
  for (const [index, original] of originals.entries()) copies[index].name = original.name;
}

/** The copy still uses the original values; `created` lists the ops whose uses must be mapped. */
function copyOp(op: Operation, mapping: Mapping, created: Operation[]): Operation {
  const copy = new Operation(op.name, op.location, {
    operands: op.operands,
    resultTypes: typesOf(op.results),
    attributes: op.attributes,
    regions: op.regions.map((region) => copyRegion(region, mapping, created)),
    successors: op.successors.map(({ block, args }) => ({ block: mapping.blocks.get(block) ?? block, args })),
  });
  copy.origin = op.origin;
  copy.properties = op.properties;
  mapDefinitions(op.results, copy.results, mapping);
  created.push(copy);
  return copy;
}

function copyRegion(region: Region, mapping: Mapping, created: Operation[]): Region {
  const copy = new Region();
  for (const block of region.blocks) {
    const blockCopy = copy.append(new Block(typesOf(block.args)));
    blockCopy.name = block.name;
    mapping.blocks.set(block, blockCopy);
    mapDefinitions(block.args, blockCopy.args, mapping);
  }
  for (const [index, block] of region.blocks.entries()) {
    for (const op of block.ops()) copy.blocks[index].insert(copyOp(op, mapping, created));
  }
  return copy;
}

/** Uses are mapped last, since a use may stand before its definition in the order of blocks. */
function mapUses(ops: readonly Operation[], mapping: Mapping): void {
  for (const op of ops) {
    for (const use of op.uses) {
      const mapped = mapping.values.get(use.value);
      if (mapped) use.set(mapped);
    }
  }
}

/** A deep copy that is in no block yet. It keeps the location and origin of each op. */
export function cloneOp(op: Operation, mapping = new Mapping()): Operation {
  const created: Operation[] = [];
  const copy = copyOp(op, mapping, created);
  mapUses(created, mapping);
  return copy;
}

export function cloneRegion(region: Region, mapping = new Mapping()): Region {
  const created: Operation[] = [];
  const copy = copyRegion(region, mapping, created);
  mapUses(created, mapping);
  return copy;
}
