/**
 * Checks the rules that hold for all ops, then each op's own.
 *
 * - A block ends in its only terminator, unless its parent has graph regions or is unknown.
 * - A successor lies in the same region, is not the entry, and gets values of its argument types.
 * - A definition dominates its uses, and no use crosses into an isolated op.
 * - A module defines each symbol once.
 */
import { type Diagnostic, DiagnosticError, fail, note } from "./diagnostics.js";
import { Dominance } from "./dominance.js";
import type { Block, Operation, Value } from "./operation.js";
import { enclosing } from "./symbols.js";

const MAX_ERRORS = 20;

/** Reports a fault in `op`, worded as MLIR does. */
export function opError(op: Operation, message: string, ...notes: Diagnostic[]): never {
  fail(op.location, `'${op.name}' op ${message}`, ...notes);
}

function describe(value: Value): string {
  return value.name ? `%${value.name}` : "an operand";
}

function verifyUses(op: Operation, dominance: Dominance): void {
  for (const { value } of op.uses) {
    if (!dominance.isAvailable(value, op)) {
      const notes = value.op ? [note(value.op.location, "it is defined here")] : [];
      opError(op, `uses ${describe(value)}, whose definition does not dominate this use`, ...notes);
    }
    const boundary = value.block === op.parent ? undefined : enclosing(op, (ancestor) => ancestor.has("isolated"));
    if (boundary && !boundary.defines(value)) {
      opError(op, `uses ${describe(value)} from outside the enclosing '${boundary.name}'`);
    }
  }
}

function verifySuccessors(op: Operation): void {
  for (const { block, args } of op.successors) {
    if (op.next) opError(op, "has successors, so it must end its block");
    if (block.parent !== op.block.parent) opError(op, "branches to a block of another region");
    if (block === block.parent?.entry) opError(op, "branches to the entry block of its region");
    if (!op.definition) continue;
    if (args.length !== block.args.length) {
      opError(op, `passes ${args.length} values to a block that takes ${block.args.length}`);
    }
    const mismatch = args.findIndex((value, index) => value.type !== block.args[index].type);
    if (mismatch >= 0) opError(op, `passes a value of the wrong type for block argument #${mismatch}`);
  }
}

function verifyTerminator(owner: Operation, block: Block): void {
  if (!owner.definition || owner.has("graphRegions")) return;
  if (!block.last) opError(owner, "has an empty block; a block must end with a terminator");
  if (block.last.definition && !block.last.has("terminator")) opError(block.last, "ends a block but is no terminator");
}

function verifySymbols(module: Operation): void {
  const seen = new Map<string, Operation>();
  for (const op of module.regions[0]?.blocks[0]?.ops() ?? []) {
    const name = op.text("sym_name");
    if (name === undefined) continue;
    const earlier = seen.get(name);
    if (earlier) fail(op.location, `redefinition of symbol @${name}`, note(earlier.location, "first defined here"));
    seen.set(name, op);
  }
}

function verifyOp(op: Operation, dominance: Dominance): void {
  if (op.has("terminator") && op.next) opError(op, "must be the last op in its block");
  verifyUses(op, dominance);
  verifySuccessors(op);
  for (const region of op.regions) {
    for (const block of region.blocks) verifyTerminator(op, block);
  }
  if (op.name === "builtin.module") verifySymbols(op);
  op.definition?.verify?.(op);
}

/** Throws a `DiagnosticError` with the first fault of each top-level op, since later ones often follow from it. */
export function verify(module: Operation): void {
  const dominance = new Dominance();
  const diagnostics: Diagnostic[] = [];
  verifyOp(module, dominance);
  for (const top of module.body.ops()) {
    try {
      for (const op of [top, ...top.nested()]) verifyOp(op, dominance);
    } catch (error) {
      if (!(error instanceof DiagnosticError)) throw error;
      diagnostics.push(...error.diagnostics);
      if (diagnostics.length >= MAX_ERRORS) break;
    }
  }
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
}
