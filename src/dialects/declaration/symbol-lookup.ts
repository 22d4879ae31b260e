import type { Operation } from "../../ir/operation.js";
import { enclosing, symbolTable } from "../../ir/symbols.js";

const tables = new WeakMap<Operation, Map<string, Operation>>();

/** An op that we do not know, such as `gpu.module`, is taken for a symbol table when it holds functions. */
function isSymbolTable(op: Operation, child: Operation): boolean {
  const holdsFunctions = !op.definition && child.has("function") && child.parent === op.regions[0].entry;
  return op.name === "builtin.module" || holdsFunctions;
}

/** The symbol that `user` names. A table is kept for each module, and rebuilt when it proves stale. */
export function lookUpSymbol(user: Operation, name: string): Operation | undefined {
  const isMember = (op: Operation): boolean => !!op.parentOp && isSymbolTable(op.parentOp, op);
  const module = (isMember(user) ? user : enclosing(user, isMember))?.parentOp;
  if (!module) return undefined;
  const cached = tables.get(module)?.get(name);
  if (cached?.parentOp === module && cached.text("sym_name") === name) return cached;
  const table = symbolTable(module);
  tables.set(module, table);
  return table.get(name);
}
