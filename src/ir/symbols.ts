/** Modules and functions, whether they are `func.func` or `llvm.func`. */
import { type Attribute, entriesOf } from "./attributes.js";
import { required } from "./diagnostics.js";
import type { Location } from "./location.js";
import { Block, Operation, Region } from "./operation.js";
import type { FunctionType, LlvmFunctionType } from "./types.js";

export function createModule(location: Location): Operation {
  return new Operation("builtin.module", location, { regions: [new Region([new Block()])] });
}

export function symbolName(op: Operation): string {
  return required(op.text("sym_name"), "symbol name");
}

/** The module's symbols by name. Build it once for many look-ups. */
export function symbolTable(module: Operation): Map<string, Operation> {
  const symbols = module.body.ops().filter((op) => op.attribute("sym_name", "string"));
  return new Map(symbols.map((op) => [symbolName(op), op]));
}

export function hasBody(fn: Operation): boolean {
  return fn.regions[0].blocks.length > 0;
}

/** The functions that have a body, those of nested modules included. */
export function definedFunctions(module: Operation): Operation[] {
  return module.body.ops().flatMap((op) => {
    if (op.name === "builtin.module") return definedFunctions(op);
    return op.has("function") && hasBody(op) ? [op] : [];
  });
}

export function signatureOf(fn: Operation): FunctionType | LlvmFunctionType {
  return fn.required("function_type", "type").type as FunctionType | LlvmFunctionType;
}

/** An entry of `arg_attrs`, such as `llvm.noalias`. */
export function argumentAttribute(fn: Operation, position: number, name: string): Attribute | undefined {
  return entriesOf(fn.elements("arg_attrs")[position]).get(name);
}

export const hasResultAttribute = (fn: Operation, name: string): boolean =>
  entriesOf(fn.elements("res_attrs")[0]).has(name);

/** The name of the function that a direct call calls. */
export function calleeName(call: Operation): string | undefined {
  return call.symbol("callee");
}

export function enclosing(op: Operation, matches: (ancestor: Operation) => boolean): Operation | undefined {
  let ancestor = op.parentOp;
  while (ancestor && !matches(ancestor)) ancestor = ancestor.parentOp;
  return ancestor;
}

export function enclosingFunction(op: Operation): Operation | undefined {
  return enclosing(op, (ancestor) => ancestor.has("function"));
}

export function enclosingModule(op: Operation): Operation {
  const module = enclosing(op, (ancestor) => ancestor.name === "builtin.module");
  return required(module, "module");
}
