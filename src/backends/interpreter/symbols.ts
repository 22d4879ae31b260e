/** Functions and globals. Each is compiled or laid out when the program first needs it. */

import { byValueType } from "../../dialects/llvm/functions.js";
import { globalImage } from "../../dialects/llvm/globals.js";
import { isWeakReference } from "../../dialects/llvm/linking.js";
import { POISON } from "../../ir/definition.js";
import { checkLimit } from "../../ir/limits.js";
import { memoized } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { enclosingModule, hasBody, symbolName, symbolTable } from "../../ir/symbols.js";
import { laneCount, laneType, type MemRefType, ptr } from "../../ir/types.js";
import { elementCount } from "../../runtime/arrays.js";
import { isProvided } from "../../runtime/provided.js";
import { codecOf } from "./codecs.js";
import { compileFunction } from "./compiler.js";
import { callLibrary } from "./library.js";
import type { Machine } from "./machine.js";
import type { Allocation, Storage } from "./memory.js";
import type { Runner, Symbols } from "./scope.js";
import { defined, type MaybePoison, NULL, type Pointer, Unsupported, type Values } from "./values.js";

function storageOf(symbol: Operation): Storage {
  if (symbol.has("function")) return "function";
  return symbol.attributes.has("constant") ? "constant" : "global";
}

export class SymbolStore implements Symbols {
  /** The functions whose address was taken, and the globals that were used. */
  private readonly allocations = new Map<Operation, Allocation>();
  private readonly tableOf = memoized(symbolTable);
  private readonly runnerOf = memoized((fn: Operation) =>
    this.copyingByValue(fn, compileFunction(fn, this.machine, this)),
  );

  constructor(private readonly machine: Machine) {}

  resolve(name: string, from: Operation): Operation {
    const symbol = this.tableOf(enclosingModule(from)).get(name);
    if (!symbol) throw new Unsupported(`a use of @${name}, which is not defined`);
    return symbol;
  }

  allocationOf(symbol: Operation): Allocation {
    return this.allocations.get(symbol) ?? this.layOut(symbol);
  }

  addressOf(symbol: Operation): Pointer {
    const isMissing = isWeakReference(symbol) && !isProvided(symbol) && !this.allocations.has(symbol);
    return isMissing ? NULL : this.allocationOf(symbol).start;
  }

  /** Runs a function that has a body. */
  run(fn: Operation, args: Values): Values {
    return this.runnerOf(fn)(args);
  }

  call(fn: Operation, args: Values, call: Operation): Values {
    if (!hasBody(fn)) return callLibrary(symbolName(fn), args, call, this.machine);
    this.machine.enter({ op: call, location: call.location });
    const results = this.run(fn, args.slice(0, fn.body.args.length));
    this.machine.leave();
    return results;
  }

  private copyingByValue(fn: Operation, runner: Runner): Runner {
    const { machine } = this;
    const types = fn.body.args.map((_, position) => byValueType(fn, position));
    if (types.every((type) => !type)) return runner;
    return (args) => {
      const slotsBefore = machine.stackSlots.length;
      const copies = types.map((type, position) => {
        if (!type) return args[position];
        const copy = machine.allocateStackSlot(fn, machine.layout.sizeOf(type));
        const pointer = defined(args[position] as MaybePoison<Pointer>, "a byval argument");
        const { allocation, offset } = machine.access(fn, pointer, copy.size, false);
        copy.copyFrom(allocation, offset, 0, copy.size);
        return copy.start;
      });
      const results = runner(copies);
      machine.releaseStackSlots(slotsBefore);
      return results;
    };
  }

  private layOut(symbol: Operation): Allocation {
    const blankSize = symbol.has("function") ? 0 : this.machine.options.hostFilledSize?.(symbol);
    if (blankSize !== undefined) return this.place(symbol, new ArrayBuffer(blankSize));
    return symbol.name === "memref.global" ? this.layOutMemRef(symbol) : this.layOutLlvm(symbol);
  }

  private place(symbol: Operation, buffer: ArrayBuffer, storage = storageOf(symbol)): Allocation {
    const allocation = this.machine.memory.adopt(buffer, storage, symbol, symbol.integer("alignment"));
    this.allocations.set(symbol, allocation);
    return allocation;
  }

  private layOutLlvm(global: Operation): Allocation {
    const image = global.name === "llvm.mlir.global" ? globalImage(global) : undefined;
    if (!image) return this.place(global, new ArrayBuffer(0), "declared");
    const allocation = this.place(global, image.bytes.buffer as ArrayBuffer);
    for (const { offset, symbol, addend } of image.relocations) {
      const target = this.addressOf(this.resolve(symbol, global)).plus(BigInt(addend));
      codecOf(ptr, this.machine.layout).write(allocation, offset, target);
    }
    return allocation;
  }

  private layOutMemRef(global: Operation): Allocation {
    const { layout } = this.machine;
    const initial = global.attributes.get("initial_value");
    const { shape, element } = global.required("type", "type").type as MemRefType;
    const size = elementCount(shape) * layout.sizeOf(element);
    if (initial?.kind !== "dense" && initial?.kind !== "unit")
      return this.place(global, new ArrayBuffer(0), "declared");
    checkLimit("arraySize", size, global.location);
    const allocation = this.place(global, new ArrayBuffer(size));
    const codec = codecOf(laneType(element), layout);
    const stride = layout.sizeOf(codec.type);
    for (let position = 0; position < elementCount(shape) * laneCount(element); position++) {
      const value = initial.kind === "dense" ? initial.elements[position % initial.elements.length].value : POISON;
      codec.write(allocation, position * stride, value);
    }
    return allocation;
  }
}
