/** Points a module's printing and its ways of stopping at the runtime, so that neither reaches this process. */
import { CoreBuilder } from "../../dialects/core-builder.js";
import { stringAttr, symbolAttr, typeAttr } from "../../ir/attributes.js";
import { Builder } from "../../ir/builder.js";
import { type Operation, Region, type Value } from "../../ir/operation.js";
import { calleeName, hasBody, symbolTable } from "../../ir/symbols.js";
import { functionType, i32 } from "../../ir/types.js";
import { isTrap } from "../runtime/faults.js";
import { printFunctions } from "../runtime/printing.js";
import { RUNTIME_PREFIX } from "./runtime-source.js";

const replaced = [...printFunctions.keys(), "rtclock", "printFlops"];

/** Gives the ops at which the program can stop. The runtime reports a position in this list. */
export function connectToRuntime(module: Operation): Operation[] {
  const symbols = symbolTable(module);
  const top = new Builder(module, module.body);
  const externalCallee = (op: Operation): string | undefined => {
    const name = calleeName(op);
    const callee = name === undefined ? undefined : symbols.get(name);
    return callee && !hasBody(callee) ? name : undefined;
  };
  for (const name of replaced) {
    const declaration = symbols.get(name);
    if (declaration?.has("function") && !hasBody(declaration))
      top.clone(declaration).attributes.set("sym_name", stringAttr(RUNTIME_PREFIX + name));
  }
  for (const [name, inputs] of [
    ["stop", [i32]],
    ["exit", [i32, i32]],
  ] as const) {
    const attributes = {
      sym_name: stringAttr(RUNTIME_PREFIX + name),
      sym_visibility: stringAttr("private"),
      function_type: typeAttr(functionType(inputs, [])),
    };
    top.create("func.func", { attributes, regions: [new Region()] });
  }

  const sites: Operation[] = [];
  const stopAt = (op: Operation, name: string, extra: readonly Value[] = []): void => {
    const builder = CoreBuilder.before(op);
    const site = builder.constant(sites.push(op) - 1, i32);
    builder.create("func.call", {
      operands: [site, ...extra],
      attributes: { callee: symbolAttr(RUNTIME_PREFIX + name) },
    });
  };
  for (const op of module.nested()) {
    const callee = externalCallee(op);
    if (isTrap(op) || callee === "abort" || callee === "__assert_fail") stopAt(op, "stop");
    else if (callee === "exit" && op.operands[0]?.type === i32) stopAt(op, "exit", op.operands);
    else if (callee && replaced.includes(callee)) op.attributes.set("callee", symbolAttr(RUNTIME_PREFIX + callee));
  }
  return sites;
}
