/** The WebAssembly SIMD128 backend. It takes a module of core ops in structured control flow, and leaves it as it is. */

import { libraryAlias } from "../../dialects/llvm/linking.js";
import { spellBytes } from "../../ir/limits.js";
import type { Location } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { hasBody, signatureOf, symbolTable } from "../../ir/symbols.js";
import { isVariadic } from "../../ir/types.js";
import { withEntryPoints } from "../../runtime/entry-points.js";
import { programOn } from "../../runtime/machine.js";
import { type Backend, nanosecondsSince, Trap } from "../../runtime/program.js";
import { loadAssembler } from "./assembler.js";
import { FIRST_ADDRESS } from "./data.js";
import { Imports } from "./imports.js";
import { translateModule } from "./module.js";
import { wasmSignature } from "./signatures.js";
import { SUPPORT_PREFIX } from "./support.js";
import { isWasmFault, locateFault } from "./traps.js";

const CAPACITY = "; wasm has 4 GiB in all, and rounds each block up to a power of two of at most 2 GiB";

export function emitWat(module: Operation): string {
  return translateModule(module).text;
}

/** It exports `memory` and every public function, and imports from `env` what it calls and does not define. */
export async function assembleWasm(module: Operation): Promise<Uint8Array<ArrayBuffer>> {
  const text = emitWat(module);
  return (await loadAssembler())(text).bytes;
}

function importsFor(compiled: WebAssembly.Module, module: Operation, imports: Imports): WebAssembly.Imports {
  const symbols = symbolTable(module);
  const functions = WebAssembly.Module.imports(compiled).map(({ name }) => {
    const declared = symbols.get(libraryAlias(name)) ?? symbols.get(name);
    const type = declared?.has("function") && !hasBody(declared) ? signatureOf(declared) : undefined;
    const provided = imports.provide(name, type !== undefined && isVariadic(type));
    const isWide = type !== undefined && wasmSignature(type)[1][0] === "i64";
    return [name, isWide ? (...args: (number | bigint)[]) => BigInt(provided(...args) ?? 0) : provided];
  });
  return { env: Object.fromEntries(functions) };
}

export const compileWasm: Backend = async (source, options = {}) => {
  const { module, entryPoints } = withEntryPoints(source, { loops: true });
  const wat = translateModule(module, true);
  const assemble = await loadAssembler();
  const compiled = new WebAssembly.Module(assemble(wat.text, { padded: true }).bytes);
  const imports = new Imports(source, options);
  const { exports } = new WebAssembly.Instance(compiled, importsFor(compiled, module, imports));
  const memory = exports.memory as WebAssembly.Memory;
  imports.memory = memory;
  const run = (name: string, ...args: (number | bigint)[]): number => (exports[name] as CallableFunction)(...args);
  const stack = exports[`${SUPPORT_PREFIX}stack`] as WebAssembly.Global | undefined;
  const stackTop = stack?.value;

  const refused = exports[`${SUPPORT_PREFIX}refused`] as WebAssembly.Global;
  /** Wasm lets a program use a null pointer, so the harm that a failed allocation did has to be looked for. */
  const afterRefusal = (at: Location, harm: string): Trap => {
    const size = refused.value === -1 ? "4 GiB or more" : spellBytes(refused.value >>> 0);
    const message = `out of memory: an allocation of ${size} gave a null pointer, and then ${harm}${CAPACITY}`;
    return new Trap([{ severity: "error", message, location: at }]);
  };

  return programOn(source, entryPoints, {
    capacity: CAPACITY,
    allocate: (bytes, alignment) => BigInt(run(`${SUPPORT_PREFIX}aligned_alloc`, alignment, bytes) >>> 0),
    free: (address) => run(`${SUPPORT_PREFIX}free`, Number(address)),
    view: (address, bytes) => {
      const isInside = Number(address) + bytes <= memory.buffer.byteLength;
      return isInside ? new Uint8Array(memory.buffer, Number(address), bytes) : undefined;
    },
    enter({ name, fn }, slots, repeats) {
      if (stack) stack.value = stackTop;
      refused.value = 0;
      let nanoseconds: number;
      try {
        const start = performance.now();
        run(name, Number(slots), BigInt(repeats));
        nanoseconds = nanosecondsSince(start);
      } catch (error) {
        if (!isWasmFault(error)) throw error;
        const trap = locateFault(error, wat, assemble, fn);
        const isConsequence = refused.value !== 0 && error.message.includes("out of bounds");
        throw isConsequence ? afterRefusal(trap.diagnostics[0].location, "this access left the memory") : trap;
      }
      const belowData = (): Uint8Array => new Uint8Array(memory.buffer, 0, FIRST_ADDRESS);
      if (refused.value === 0 || !belowData().some(Boolean)) return nanoseconds;
      belowData().fill(0);
      throw afterRefusal(fn.location, "the program wrote through it");
    },
    dispose() {},
  });
};
