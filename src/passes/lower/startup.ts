/**
 * Does the loader's work: gathers a module's constructors into one function and its destructors into another.
 *
 *   @llvm.global_ctors = [@b at 200, @a at 101]   =>   lanebook.start() { once { a(); b() } }
 *   exit(status)                                  =>   lanebook.finish(); exit(status)
 *
 * The host calls the first before any other function, and the second when it is done with the program. `exit` calls the
 * second itself, since a handler may still use the frames of its callers.
 */
import { CoreBuilder } from "../../dialects/core-builder.js";
import { addressOf, buildFunction, createCall, forwardAddress } from "../../dialects/llvm/calls.js";
import { isDefinition, PLACEMENT } from "../../dialects/llvm/linking.js";
import {
  EXIT_HANDLERS,
  FINISH,
  isInStartupSection,
  START,
  type StartupEntry,
  setListedEntries,
  startupEntries,
} from "../../dialects/llvm/startup.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, signatureOf } from "../../ir/symbols.js";
import { i32, isInteger, llvmFunctionType, ptr, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { Runtime } from "./runtime.js";

function functionOf({ phase, name, location }: StartupEntry, runtime: Runtime): Operation {
  const fn = runtime.symbols.get(name);
  if (fn?.has("function")) return fn;
  const role = phase === "ctors" ? "constructor" : "destructor";
  return fail(fn?.location ?? location, `the ${role} @${name} is no function`);
}

/** glibc passes `argc`, `argv` and the environment. Here all three are empty. */
function emptyArgument(builder: CoreBuilder, type: Type, runtime: Runtime): Value {
  if (isInteger(type)) return builder.constant(0, type);
  if (type === ptr) return addressOf(builder, runtime.defineVariable(builder, "lanebook.no_arguments", ptr));
  return fail(builder.source.location, "a constructor or destructor can take only integers and pointers");
}

const flagOf = (name: string): string => `${name}.has_run`;

function defineRunOnce(module: Operation, name: string, functions: readonly Operation[], runtime: Runtime): Operation {
  const head = { name, type: llvmFunctionType([], [i32]), location: functions[0].location };
  const runner = buildFunction(head, (builder) => {
    const flag = addressOf(builder, runtime.defineVariable(builder, flagOf(name), i32));
    const one = builder.constant(1, i32);
    builder.ifThen(builder.cmpi("eq", builder.load(i32, flag), 0), (inside) => {
      inside.store(one, flag);
      for (const fn of functions) {
        inside.source = { location: fn.location };
        const args = signatureOf(fn).inputs.map((type) => emptyArgument(inside, type, runtime));
        createCall(inside, fn, args);
      }
    });
    return [one];
  });
  module.body.insert(runner);
  return runner;
}

/** `exit` runs the destructors, and `_exit` sees to it that nobody does. */
function finishAtExits(module: Operation, finish: Operation, runtime: Runtime): void {
  for (const name of ["exit", "_exit", "_Exit", "quick_exit"]) {
    const exit = runtime.symbols.get(name);
    if (!exit?.has("function") || isDefinition(exit)) continue;
    forwardAddress(module, exit);
    for (const call of module.nested().filter((op) => calleeName(op) === name)) {
      const builder = CoreBuilder.before(call);
      if (name === "exit") createCall(builder, finish, []);
      else builder.store(builder.constant(1, i32), addressOf(builder, flagOf(FINISH)));
    }
  }
}

export const lowerStartup = defineModulePass(
  "lower-startup",
  "Gathers constructors and destructors into two functions that the host calls.",
  (module) => {
    const runtime = new Runtime(module);
    const constructors = startupEntries(module, "ctors").map((entry) => functionOf(entry, runtime));
    const destructors = startupEntries(module, "dtors").map((entry) => functionOf(entry, runtime));
    setListedEntries(module, []);
    for (const { attributes } of module.body.ops().filter(isInStartupSection)) {
      attributes.delete(PLACEMENT);
      attributes.delete("section");
    }
    if (constructors.length > 0) defineRunOnce(module, START, constructors, runtime);
    // A destructor may register a handler too.
    const handlers = runtime.symbols.get(EXIT_HANDLERS);
    const ending = handlers ? [handlers, ...destructors, handlers] : destructors;
    if (ending.length === 0 || runtime.symbols.has(FINISH)) return;
    finishAtExits(module, defineRunOnce(module, FINISH, ending, runtime), runtime);
  },
);
