import { cloneOp, type Mapping } from "./clone.js";
import type { Location } from "./location.js";
import type { OpName } from "./names.js";
import { type Block, Operation, type OpState, type Value } from "./operation.js";

/** Creates ops at one place. They take the location and origin of `source`, the op that they stand for. */
export class Builder {
  constructor(
    public source: { readonly location: Location; readonly origin?: number },
    public block: Block,
    /** New ops go in front of this one, or at the end of the block. */
    public anchor?: Operation,
  ) {}

  insert(op: Operation): Operation {
    this.block.insert(op, this.anchor);
    return op;
  }

  create(name: OpName, state: OpState = {}): Operation {
    const op = new Operation(name, this.source.location, state);
    op.origin = this.source.origin ?? op.origin;
    return this.insert(op);
  }

  clone(op: Operation, mapping?: Mapping): Operation {
    return this.insert(cloneOp(op, mapping));
  }

  /** Copies a block's ops up to its terminator, and returns what the terminator would have been given. */
  cloneBody(block: Block, mapping: Mapping): Value[] {
    for (const op of block.ops()) {
      if (op !== block.last) this.clone(op, mapping);
    }
    return mapping.getAll(block.terminator.operands);
  }
}
