/** Calls of the functions that every backend provides, declared in the module on first use. */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { addressOf, createCall } from "../../dialects/llvm/calls.js";
import { zeroConstant } from "../../dialects/llvm/constants.js";
import { isDefinition, libraryAlias } from "../../dialects/llvm/linking.js";
import { enumAttr, integerAttr, stringAttr, typeAttr, unitAttr } from "../../ir/attributes.js";
import { fail, note } from "../../ir/diagnostics.js";
import { type Operation, type OpState, Region, typesOf, type Value } from "../../ir/operation.js";
import { signatureOf, symbolTable } from "../../ir/symbols.js";
import { arrayType, i8, llvmFunctionType, type Type } from "../../ir/types.js";
import { castSignless, signlessType } from "./lower-index.js";

const sameTypes = (declared: readonly Type[], needed: readonly Type[]): boolean =>
  declared.length === needed.length && declared.every((type, at) => signlessType(type) === needed[at]);

/** Stops the program with a message. */
export function trap(builder: CoreBuilder, message: string): Value[] {
  return builder.create("llvm.intr.trap", { attributes: { "lanebook.message": stringAttr(message) } }).results;
}

export function createGlobal(builder: CoreBuilder, isPrivate: boolean, attributes: OpState["attributes"]): Operation {
  const global = builder.create("llvm.mlir.global", { attributes, regions: [new Region()] });
  global.attributes.set("linkage", enumAttr("llvm.linkage", [isPrivate ? "private" : "external"]));
  return global;
}

export class Runtime {
  readonly symbols: Map<string, Operation>;
  private readonly constants = new Map<string, string>();

  constructor(private readonly module: Operation) {
    this.symbols = symbolTable(module);
  }

  /** A name that no symbol has. */
  freshName(stem: string): string {
    let name = stem;
    for (let count = this.symbols.size; this.symbols.has(name); count++) name = `${stem}.${count}`;
    return name;
  }

  call(builder: CoreBuilder, name: string, args: readonly Value[] = [], results: readonly Type[] = []): Value[] {
    return this.callOp(builder, name, args, results).results;
  }

  callOp(builder: CoreBuilder, name: string, args: readonly Value[], results: readonly Type[]): Operation {
    const inputs = typesOf(args);
    const callee = this.libraryFunction(builder, name, llvmFunctionType(inputs, results));
    const signature = callee.has("function") ? signatureOf(callee) : undefined;
    if (!signature || !sameTypes(signature.inputs, inputs) || !sameTypes(signature.results, results)) {
      const message = `this op needs the runtime's @${name}, but the module gives that name another type`;
      fail(builder.source.location, message, note(callee.location, "it is declared here"));
    }
    const operands = args.map((value, at) => castSignless(builder, value, signature.inputs[at]));
    return createCall(builder, callee, operands);
  }

  /** The declaration of the library's function, which a symbol that the module defines under that name is not. */
  libraryFunction(builder: CoreBuilder, name: string, type: Type): Operation {
    const own = this.symbols.get(name);
    const declared = own && isDefinition(own) ? libraryAlias(name) : name;
    return this.symbols.get(declared) ?? this.declare(builder, declared, type);
  }

  /** Gives the name of a new global that starts as zero. */
  defineVariable(builder: CoreBuilder, stem: string, type: Type): string {
    const name = this.freshName(stem);
    const attributes = { sym_name: stringAttr(name), global_type: typeAttr(type), value: zeroConstant };
    this.symbols.set(name, createGlobal(this.atEnd(builder), true, attributes));
    return name;
  }

  /** `bytes` has one character per byte. */
  printText(builder: CoreBuilder, bytes: string): void {
    this.call(builder, "printString", [this.constant(builder, "text", `${bytes}\0`)]);
  }

  /** The address of a global that holds the bytes. */
  constant(builder: CoreBuilder, stem: string, bytes: string, alignment?: number): Value {
    return addressOf(builder, this.constants.get(bytes) ?? this.defineConstant(builder, stem, bytes, alignment));
  }

  private atEnd({ source }: CoreBuilder): CoreBuilder {
    return new CoreBuilder(source, this.module.body);
  }

  private declare(builder: CoreBuilder, name: string, type: Type): Operation {
    const attributes = { sym_name: stringAttr(name), function_type: typeAttr(type) };
    const declaration = this.atEnd(builder).create("llvm.func", { attributes, regions: [new Region()] });
    this.symbols.set(name, declaration);
    return declaration;
  }

  private defineConstant(builder: CoreBuilder, stem: string, bytes: string, alignment?: number): string {
    const name = this.freshName(stem);
    const global = createGlobal(this.atEnd(builder), true, {
      sym_name: stringAttr(name),
      global_type: typeAttr(arrayType(bytes.length, i8)),
      value: { kind: "string", bytes },
      alignment: alignment ? integerAttr(alignment) : undefined,
      constant: unitAttr,
    });
    this.symbols.set(name, global);
    this.constants.set(bytes, name);
    return name;
  }
}
