/** The names and addresses of what a module's functions use. Whatever is asked for here becomes part of the module. */

import { buildForwarder } from "../../dialects/llvm/calls.js";
import { globalImage } from "../../dialects/llvm/globals.js";
import { isWeakReference, libraryName } from "../../dialects/llvm/linking.js";
import { fail } from "../../ir/diagnostics.js";
import { spellBytes } from "../../ir/limits.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { hasBody, signatureOf, symbolName, symbolTable } from "../../ir/symbols.js";
import { isVariadic } from "../../ir/types.js";
import { undefinedMessage } from "../../runtime/faults.js";
import { declaredMismatch, isProvided } from "../../runtime/provided.js";
import { type DataLayout, dataLayoutOf } from "../../targets/data-layout.js";
import type { WasmType } from "./code.js";
import { StaticData } from "./data.js";
import { printSignature, wasmSignature } from "./signatures.js";
import { SUPPORT_PREFIX } from "./support.js";
import { checkType } from "./values.js";

const STACK_POINTER = `${SUPPORT_PREFIX}stack`;
const STACK_SIZE = 8 * 2 ** 20;

/** It leaves room in the 4 GiB for the stack, and for the arguments of a call. */
const MOST_STATIC_BYTES = 2 ** 32 - 2 * STACK_SIZE;

export interface Import {
  readonly id: string;
  readonly name: string;
  readonly signature: string;
}

export class Linker {
  readonly layout: DataLayout;
  readonly data = new StaticData();
  /** The functions with a body that the module needs, and their ids. It grows while they are translated. */
  readonly functions = new Map<Operation, string>();
  readonly imports = new Map<string, Import>();
  /** The ids of the functions whose address is taken. An address is a position in this list, counted from 1. */
  elements: string[] | undefined;
  /** The calls that were compiled as traps, and why. */
  readonly faults = new Map<Operation, string>();
  stackBottom: number | undefined;
  private readonly symbols: Map<string, Operation>;
  private readonly addresses = new Map<string, number>();
  private readonly relocations: (() => void)[] = [];
  private readonly ids = new Set<string>();

  /** A hosted module is run by Lanebook, and can import only what the runtime provides. */
  constructor(
    module: Operation,
    readonly isHosted = false,
  ) {
    this.layout = dataLayoutOf(module);
    this.symbols = symbolTable(module);
    if (this.layout.isBigEndian) fail(module.location, "the wasm backend cannot compile for a big-endian data layout");
  }

  functionNamed(name: string, user: Operation): Operation {
    const fn = this.symbols.get(name);
    return fn?.has("function") ? fn : fail(user.location, `@${name} is not a function of this module`);
  }

  idOf(fn: Operation): string {
    const name = symbolName(fn);
    if (!hasBody(fn)) {
      const type = signatureOf(fn);
      for (const passed of [...type.inputs, ...type.results]) checkType(passed, fn.location);
      return this.imported(libraryName(name), ...wasmSignature(type));
    }
    return getOrAdd(this.functions, fn, () => this.newId(name));
  }

  imported(name: string, parameters: readonly WasmType[], results: readonly WasmType[]): string {
    const signature = printSignature(parameters, results);
    return getOrAdd(this.imports, `${signature} ${name}`, () => ({ id: this.newId(name), name, signature })).id;
  }

  /** A function of `support.ts`. */
  support(name: string): string {
    if (name === "alloca") this.stackPointer();
    return SUPPORT_PREFIX + name;
  }

  stackPointer(): string {
    this.stackBottom ??= this.data.reserve(STACK_SIZE);
    return STACK_POINTER;
  }

  get stackTop(): number {
    return (this.stackBottom ?? 0) + STACK_SIZE;
  }

  table(): string {
    this.elements ??= [];
    return "$table";
  }

  addressOf(name: string, user: Operation): number {
    const address = this.allocate(name, user);
    for (let relocate = this.relocations.pop(); relocate; relocate = this.relocations.pop()) relocate();
    return address;
  }

  private allocate(name: string, user: Operation): number {
    const known = this.addresses.get(name);
    if (known !== undefined) return known;
    const symbol = this.symbols.get(name);
    if (symbol && isWeakReference(symbol) && !isProvided(symbol)) return 0;
    const address = symbol?.has("function") ? this.addElement(symbol) : this.placeGlobal(name, symbol, user);
    this.addresses.set(name, address);
    return address;
  }

  /** Why a call of this declaration can only fail. */
  whyUncallable(fn: Operation): string | undefined {
    if (isProvided(fn)) return this.isHosted ? declaredMismatch(fn) : undefined;
    return this.isHosted || isWeakReference(fn) ? undefinedMessage(symbolName(fn)) : undefined;
  }

  /** A call of a declaration may be no call in wasm, as one of `free` is not, so a function is made that holds one. */
  private addElement(fn: Operation): number {
    const isDirect = hasBody(fn) || isVariadic(signatureOf(fn));
    const id = this.idOf(isDirect ? fn : buildForwarder(`${symbolName(fn)}.address`, fn));
    this.elements ??= [];
    return this.elements.push(id);
  }

  private placeGlobal(name: string, global: Operation | undefined, user: Operation): number {
    const image = global?.name === "llvm.mlir.global" ? globalImage(global) : undefined;
    if (!global || !image) return fail(user.location, `the global @${name} is not defined in this module`);
    for (const { offset, size, symbol, addend } of image.relocations) {
      this.relocations.push(() => {
        const address = Uint32Array.of(this.allocate(symbol, global) + addend);
        image.bytes.set(new Uint8Array(address.buffer, 0, Math.min(size, 4)), offset);
      });
    }
    const address = this.data.place(image.bytes, Math.max(image.alignment, 16));
    if (this.data.end <= MOST_STATIC_BYTES) return address;
    const most = spellBytes(MOST_STATIC_BYTES);
    return fail(global.location, `with @${name}, the globals need over ${most}, which wasm cannot hold`);
  }

  private newId(name: string): string {
    const plain = `$${name.replace(/[^\w.]/g, "_")}`;
    const id = this.ids.has(plain) ? `${plain}#${this.ids.size}` : plain;
    this.ids.add(id);
    return id;
  }
}
