/**
 * The functions that run when a program starts and ends, though nothing calls them. A module lists them in three ways:
 *
 *   @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32 101, ptr @init, ptr null }]
 *   @entry = global ptr @init, section ".init_array.101"
 *   llvm.mlir.global_ctors ctors = [@init], priorities = [101 : i32], data = [#llvm.zero]
 *
 * `lower-startup` turns all of them into the functions `START` and `FINISH`.
 */
import {
  type Attribute,
  arrayAttr,
  enumAttr,
  integerAttr,
  stringAttr,
  symbolAttr,
  typeAttr,
} from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import { Operation, Region } from "../../ir/operation.js";
import { arrayType, i32, ptr, structType } from "../../ir/types.js";
import { expressionOf, fillerOf, zeroConstant } from "./constants.js";
import { initializerOf } from "./globals.js";
import { sectionOf } from "./linking.js";

/** Runs the constructors, once. It returns a value, so that a host can tell whether one of them called `exit`. */
export const START = "lanebook.start";
/** Runs what `atexit` was given and the destructors, once. */
export const FINISH = "lanebook.finish";
/** Comes with Lanebook's `atexit`: runs the functions that were registered, the last first. */
export const EXIT_HANDLERS = "lanebook.exit_handlers";

export type Phase = "ctors" | "dtors";
const phases: readonly Phase[] = ["ctors", "dtors"];

export interface StartupEntry {
  readonly phase: Phase;
  readonly name: string;
  /** A constructor with a lower number runs earlier, and a destructor later. */
  readonly priority: number;
  /** Of the list. */
  readonly location: Location;
}

const DEFAULT_PRIORITY = 65535;
const PREINIT_PRIORITY = -1;
const LIST = /^llvm\.(?:mlir\.)?global_(ctors|dtors)$/;
const ARRAY_SECTION = /^\.(preinit|init|fini)_array(?:\.(\d+))?$|^__DATA\w*, *__mod_(init|term)_func/;
/** Loaders run these too, by rules that differ from one to the next. */
const OTHER_STARTUP_SECTION = /^\.(init|fini)$|^\.[cd]tors\b|^\.CRT\$X/;

/** The phase of `llvm.global_ctors` or `llvm.global_dtors`, in either language. */
function listedPhase(op: Operation): Phase | undefined {
  return LIST.exec(op.text("sym_name") ?? op.name)?.[1] as Phase | undefined;
}

export const isStartupList = (op: Operation): boolean => listedPhase(op) !== undefined;

export function isInStartupSection(op: Operation): boolean {
  const section = sectionOf(op) ?? "";
  return ARRAY_SECTION.test(section) || OTHER_STARTUP_SECTION.test(section);
}

/** Whether the op counts for a program that never names it. */
export function takesPartInStartup(op: Operation): boolean {
  const isRunner = [START, FINISH, EXIT_HANDLERS].includes(op.text("sym_name") ?? "");
  return isRunner || isStartupList(op) || isInStartupSection(op);
}

const elementsOf = (attribute: Attribute | undefined): readonly Attribute[] =>
  attribute?.kind === "array" ? attribute.elements : [];

/** The functions that a constant points to, in order. */
function functionsIn(constant: Attribute | undefined, list: Operation): string[] {
  if (!constant || fillerOf(constant)) return [];
  if (constant.kind === "symbol") return [constant.name];
  if (constant.kind === "array") return constant.elements.flatMap((element) => functionsIn(element, list));
  const expression = expressionOf(constant);
  if (expression?.opcode === "bitcast") return functionsIn(expression.operands[0].value, list);
  return fail(list.location, "a list of constructors or destructors must hold the addresses of functions");
}

/** What an op for which `isStartupList` holds lists. */
function listedEntries(list: Operation): StartupEntry[] {
  const phase = listedPhase(list) ?? "ctors";
  const priorities = list.elements("priorities");
  const rows =
    list.name === "llvm.mlir.global"
      ? elementsOf(initializerOf(list)).map(elementsOf)
      : list.elements(phase).map((fn, position) => [priorities[position], fn]);
  return rows.flatMap(([number, fn]) => {
    const priority = number?.kind === "integer" ? Number(BigInt.asUintN(32, number.value)) : DEFAULT_PRIORITY;
    return functionsIn(fn, list).map((name) => ({ phase, name, priority, location: list.location }));
  });
}

function sectionEntries(global: Operation): StartupEntry[] {
  const { location } = global;
  const section = sectionOf(global) ?? "";
  const match = global.name === "llvm.mlir.global" ? ARRAY_SECTION.exec(section) : null;
  if (!match) {
    const remedy = "use __attribute__((constructor)) or __attribute__((destructor))";
    fail(location, `Lanebook cannot run what the section '${section}' holds; ${remedy}`);
  }
  const kind = match[1] ?? match[3];
  const phase = kind.endsWith("init") ? "ctors" : "dtors";
  const priority = kind === "preinit" ? PREINIT_PRIORITY : Number(match[2] ?? DEFAULT_PRIORITY);
  return functionsIn(initializerOf(global), global).map((name) => ({ phase, name, priority, location }));
}

/** In the order in which they run. */
export function startupEntries(module: Operation, phase: Phase): StartupEntry[] {
  const all = module.body.ops().flatMap((op) => {
    if (isStartupList(op)) return listedEntries(op);
    return isInStartupSection(op) ? sectionEntries(op) : [];
  });
  const sorted = all.filter((entry) => entry.phase === phase).sort((a, b) => a.priority - b.priority);
  return phase === "ctors" ? sorted : sorted.reverse();
}

/** Replaces the module's lists by one global for each phase, which holds these entries. */
export function setListedEntries(module: Operation, entries: readonly StartupEntry[]): void {
  for (const list of module.body.ops().filter(isStartupList)) list.erase();
  for (const phase of phases) {
    const own = entries.filter((entry) => entry.phase === phase);
    if (own.length === 0) continue;
    const rows = own.map(({ name, priority }) =>
      arrayAttr([integerAttr(priority, i32), symbolAttr(name), zeroConstant]),
    );
    const attributes = {
      sym_name: stringAttr(`llvm.global_${phase}`),
      linkage: enumAttr("llvm.linkage", ["appending"]),
      global_type: typeAttr(arrayType(own.length, structType([i32, ptr, ptr]))),
      value: arrayAttr(rows),
    };
    module.body.insert(new Operation("llvm.mlir.global", own[0].location, { attributes, regions: [new Region()] }));
  }
}

export function allListedEntries(module: Operation): StartupEntry[] {
  return module.body.ops().filter(isStartupList).flatMap(listedEntries);
}
