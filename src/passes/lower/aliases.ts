/**
 * Does the linker's work on symbols that stand for others. Nothing more is linked in, so even a weak alias is final.
 *
 *   @b = alias @a           =>   every @b is @a
 *   @f = ifunc @resolver    =>   f(x) { (*target)(x) }   and a first constructor { target = resolver() }
 */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { addressOf, buildForwarder, buildFunction, createCall, createIndirectCall } from "../../dialects/llvm/calls.js";
import { isExternallyVisible } from "../../dialects/llvm/functions.js";
import { initializerOf } from "../../dialects/llvm/globals.js";
import { replaceSymbols } from "../../dialects/llvm/linking.js";
import { allListedEntries, type StartupEntry, setListedEntries } from "../../dialects/llvm/startup.js";
import type { Attribute } from "../../ir/attributes.js";
import { Mapping } from "../../ir/clone.js";
import { fail, required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, signatureOf, symbolName, symbolTable } from "../../ir/symbols.js";
import { isVariadic, llvmFunctionType, ptr } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { Runtime } from "./runtime.js";

/** The constant that each alias stands for, with no alias left in it. */
function finalTargets(aliases: ReadonlyMap<string, Operation>): Map<string, Attribute> {
  const follow = (name: string, path: readonly string[]): Attribute | undefined => {
    const alias = aliases.get(name);
    if (!alias) return undefined;
    if (path.includes(name)) fail(alias.location, `the alias @${name} stands for itself`);
    return replaceSymbols(required(initializerOf(alias), "aliasee"), (next) => follow(next, [...path, name]));
  };
  return new Map(Array.from(aliases.keys(), (name) => [name, required(follow(name, []), "aliasee")]));
}

/** An alias that the module exports stays callable as a function of its own. */
function replaceAliases(module: Operation): void {
  const symbols = symbolTable(module);
  const aliases = new Map([...symbols].filter(([, op]) => op.name === "llvm.mlir.alias"));
  if (aliases.size === 0) return;
  const targets = finalTargets(aliases);
  const aliasAt = (op: Operation) => aliases.get(op.symbol("global_name") ?? "");
  const uses = (): Operation[] => module.nested().filter(aliasAt);
  for (let pending = uses(); pending.length > 0; pending = uses()) {
    for (const op of pending) {
      op.replaceWith(CoreBuilder.before(op).cloneBody(required(aliasAt(op), "alias").body, new Mapping()));
    }
  }
  const resolve = (value: Attribute): Attribute => replaceSymbols(value, (name) => targets.get(name));
  for (const { attributes } of module.body.ops()) {
    for (const [key, value] of attributes) attributes.set(key, resolve(value));
  }
  for (const [name, alias] of aliases) {
    const target = targets.get(name);
    const fn = target?.kind === "symbol" ? symbols.get(target.name) : undefined;
    if (!isExternallyVisible(alias) || fn?.name !== "llvm.func" || isVariadic(signatureOf(fn))) continue;
    alias.erase();
    module.body.insert(buildForwarder(name, fn, "external"));
  }
}

/** A call goes straight to the chosen function, since the ifunc does not say how its arguments are passed. */
function replaceIfunc(module: Operation, ifunc: Operation, runtime: Runtime): StartupEntry {
  const { location } = ifunc;
  const name = symbolName(ifunc);
  const type = ifunc.attribute("i_func_type", "type")?.type;
  const resolver = runtime.symbols.get(ifunc.symbol("resolver") ?? "");
  if (type?.kind !== "llvmFunction" || type.variadic)
    fail(location, `the ifunc @${name} must have a fixed list of parameters`);
  if (!resolver?.has("function") || signatureOf(resolver) !== llvmFunctionType([], [ptr])) {
    fail(resolver?.location ?? location, `the resolver of @${name} must take nothing and return a pointer`);
  }
  const chosen = runtime.defineVariable(CoreBuilder.before(ifunc), `${name}.chosen`, ptr);
  const target = (builder: CoreBuilder): Value => builder.load(ptr, addressOf(builder, chosen));
  for (const call of module.nested().filter((op) => op.name === "llvm.call" && calleeName(op) === undefined)) {
    const isOfIfunc = call.operands[0].op?.symbol("global_name") === name;
    if (isOfIfunc) call.setOperand(0, target(CoreBuilder.before(call)));
  }
  const linkage = isExternallyVisible(ifunc) ? "external" : "internal";
  ifunc.erase();
  const forwarder = buildFunction({ name, type, location, linkage }, (builder, args) => {
    return createIndirectCall(builder, target(builder), args, type.results).results;
  });
  const head = { name: runtime.freshName(`${name}.choose`), type: llvmFunctionType([], []), location };
  const chooser = buildFunction(head, (builder) => {
    builder.store(createCall(builder, resolver, []).result, addressOf(builder, chosen));
  });
  for (const fn of [forwarder, chooser]) module.body.insert(fn);
  return { phase: "ctors", name: head.name, priority: 0, location };
}

export const lowerAliases = defineModulePass(
  "lower-aliases",
  "Replaces aliases and ifuncs by what they stand for.",
  (module) => {
    const runtime = new Runtime(module);
    const ifuncs = module.body.ops().filter((op) => op.name === "llvm.mlir.ifunc");
    const choosers = ifuncs.map((ifunc) => replaceIfunc(module, ifunc, runtime));
    if (choosers.length > 0) setListedEntries(module, [...choosers, ...allListedEntries(module)]);
    replaceAliases(module);
  },
);
