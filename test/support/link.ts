/** Joins lowered modules into as few as possible, since each run of clang takes longer than a whole test. */
import { stringAttr } from "../../src/ir/attributes.js";
import { cloneOp } from "../../src/ir/clone.js";
import { hasBody, symbolTable } from "../../src/ir/symbols.js";
import { structuralKey } from "../../src/ir/types.js";

const isDefinition = (op) => !op.has("function") || hasBody(op);

function rename(attribute, names) {
  switch (attribute.kind) {
    case "symbol":
      return { ...attribute, name: names.get(attribute.name) ?? attribute.name };
    case "array":
      return { ...attribute, elements: attribute.elements.map((element) => rename(element, names)) };
    case "dictionary":
      return {
        ...attribute,
        entries: new Map([...attribute.entries].map(([key, entry]) => [key, rename(entry, names)])),
      };
    default:
      return attribute;
  }
}

function withPrefix(module, prefix) {
  const copy = cloneOp(module);
  const defined = [...symbolTable(copy)].filter(([, op]) => isDefinition(op));
  const names = new Map(defined.map(([name]) => [name, prefix + name]));
  for (const [name, op] of defined) op.attributes.set("sym_name", stringAttr(names.get(name)));
  for (const op of copy.nested()) {
    for (const [key, attribute] of op.attributes) op.attributes.set(key, rename(attribute, names));
  }
  return copy;
}

const declarationKey = (op) => structuralKey([op.name, op.attributes.get("function_type")]);

function fitsInto(batch, module) {
  const known = symbolTable(batch);
  const agrees = ([name, op]) => !known.has(name) || declarationKey(known.get(name)) === declarationKey(op);
  const settings = (op) => structuralKey(["llvm.data_layout", "llvm.target_triple"].map((name) => op.text(name) ?? ""));
  return settings(batch) === settings(module) && [...symbolTable(module)].every(agrees);
}

export class Linker {
  batches = [];
  count = 0;

  /** Returns the module that holds the copy, and the prefix that its definitions have there. */
  add(module) {
    const prefix = `m${this.count++}_`;
    const copy = withPrefix(module, prefix);
    const batch = this.batches.find((candidate) => fitsInto(candidate, copy));
    if (!batch) {
      this.batches.push(copy);
      return { batch: copy, prefix };
    }
    const known = symbolTable(batch);
    for (const op of copy.body.ops()) {
      if (!known.has(op.text("sym_name"))) batch.body.insert(op);
    }
    return { batch, prefix };
  }
}
