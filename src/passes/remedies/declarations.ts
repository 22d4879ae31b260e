/** Changes to the declaration of a parameter or of a callee. */
import { listed, sourceName, them } from "../../analysis/naming.js";
import { FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../dialects/llvm/functions.js";
import { type Attribute, arrayAttr, dictionaryAttr, entriesOf, integerAttr, unitAttr } from "../../ir/attributes.js";
import { ownEffects } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { argumentAttribute, calleeName, enclosingModule, hasBody, symbolName, symbolTable } from "../../ir/symbols.js";
import type { DeclarationChange, DeclarationEdit } from "./change.js";

/** Enough for the estimates not to depend on it. */
const ASSUMED_BYTES = 1 << 20;

function setArgumentAttribute(fn: Operation, position: number, name: string, value: Attribute): void {
  const known = fn.elements("arg_attrs");
  const entriesAt = (index: number): Map<string, Attribute> => new Map(entriesOf(known[index]));
  const all = fn.body.args.map(({ index }) =>
    dictionaryAttr(index === position ? entriesAt(index).set(name, value) : entriesAt(index)),
  );
  fn.attributes.set("arg_attrs", arrayAttr(all));
}

function parameterEdits(home: Operation, attribute: string, value: Attribute): DeclarationEdit[] {
  return home.body.args.flatMap((parameter) => {
    const { type, index } = parameter;
    const name = sourceName(parameter);
    if (!name || (type.kind !== "pointer" && type.kind !== "memref")) return [];
    // A struct that is passed by value is a pointer only in the IR.
    if (argumentAttribute(home, index, attribute) || argumentAttribute(home, index, "llvm.byval")) return [];
    const apply = (fn: Operation): void => setArgumentAttribute(fn, index, attribute, value);
    return { name, key: `${attribute} ${index}`, symbol: symbolName(home), apply };
  });
}

export const restrict: DeclarationChange = {
  edits: (home) => parameterEdits(home, "llvm.noalias", unitAttr),
  advice(names, language) {
    const word = { c: "`restrict`", llvm: "`noalias`", mlir: "`{llvm.noalias}`" }[language];
    return `if no other pointer reaches the memory of ${listed(names, "or")} during the call, declare ${them(names)} ${word}`;
  },
};

export const arraySize: DeclarationChange = {
  edits: (home) => parameterEdits(home, "llvm.dereferenceable", integerAttr(ASSUMED_BYTES)),
  advice(names, language) {
    const [unit, spelling] = {
      c: ["elements", "an array of `[static N]`"],
      llvm: ["bytes", "`dereferenceable(N)`"],
      mlir: ["bytes", "`{llvm.dereferenceable = N}`"],
    }[language];
    return `if ${listed(names)} always ${names.length > 1 ? "have" : "has"} N ${unit}, for a constant N, declare ${them(names)} ${spelling}; vectors then search those N`;
  },
};

function forceInlining(fn: Operation): void {
  const others = stringsOf(fn, FUNCTION_ATTRIBUTES).filter((name) => name !== "noinline" && name !== "optnone");
  fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...others, "alwaysinline"]));
  fn.attributes.delete("no_inline");
}

/** Whether every call with effects that the function leads to could be inlined in turn. */
function isSelfContained(name: string, symbols: ReadonlyMap<string, Operation>): boolean {
  const reached = new Set<string | undefined>([name]);
  for (const each of reached) {
    const fn = each === undefined ? undefined : symbols.get(each);
    if (!fn?.has("function") || !hasBody(fn)) return false;
    const calls = fn.nested().filter((op) => op.name.endsWith(".call") && ownEffects(op).length > 0);
    for (const call of calls) reached.add(calleeName(call));
  }
  return true;
}

export const inline: DeclarationChange = {
  edits(home, loop) {
    const symbols = symbolTable(enclosingModule(home));
    const callees = [...new Set(loop.nested().flatMap((op) => calleeName(op) ?? []))];
    return callees.flatMap((symbol) => {
      const name = home.location.language === "c" ? `\`${symbol}\`` : `@${symbol}`;
      return isSelfContained(symbol, symbols) ? { name, key: name, symbol, apply: forceInlining } : [];
    });
  },
  advice(names, language) {
    const spelling = {
      c: "`__attribute__((always_inline))`, and no `noinline`",
      llvm: "`alwaysinline`, and no `noinline`",
      mlir: '`attributes {lanebook.attributes = ["alwaysinline"]}`, and no `no_inline`',
    }[language];
    return `give ${listed(names)} ${spelling}`;
  },
};
