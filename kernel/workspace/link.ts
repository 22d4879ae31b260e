/**
 * Makes one module of some symbols and all that they need, from whichever cells define those.
 *
 * A name means its latest definition, so redefining a function changes what its callers do. Nothing else is taken,
 * so a fault in an unrelated function stands in no one's way.
 *
 * Nothing names a constructor or a destructor. Those of a cell are taken when any symbol of that cell is, or when they
 * share a variable with what is taken.
 */
import { CoreBuilder } from "../../src/dialects/core-builder.js";
import { spellSignature } from "../../src/dialects/declaration/index.js";
import { addressOf, createIndirectCall } from "../../src/dialects/llvm/calls.js";
import { referencedSymbols } from "../../src/dialects/llvm/constants.js";
import { CALL_EFFECTS, FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../src/dialects/llvm/functions.js";
import {
  DIRECTIVES,
  namesInAssembly,
  renameSymbols,
  sectionBoundedBy,
  sectionOf,
} from "../../src/dialects/llvm/linking.js";
import {
  allListedEntries,
  isInStartupSection,
  type StartupEntry,
  setListedEntries,
} from "../../src/dialects/llvm/startup.js";
import {
  accessGroups,
  parallelGroups,
  setAccessGroups,
  setParallelGroups,
} from "../../src/dialects/loop-attributes.js";
import { integersAttr, stringAttr } from "../../src/ir/attributes.js";
import { Builder } from "../../src/ir/builder.js";
import { cloneOp } from "../../src/ir/clone.js";
import { fail, note, required } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { calleeName, createModule, symbolName, symbolTable } from "../../src/ir/symbols.js";
import { i32 } from "../../src/ir/types.js";
import { verify } from "../../src/ir/verifier.js";
import { dataLayoutOf } from "../../src/targets/data-layout.js";
import type { SessionState } from "../language/state.js";
import { callableType, isDefinition, isLocal, type ParsedUnit, parseUnit } from "./units.js";

export interface Member {
  readonly unit: ParsedUnit;
  readonly op: Operation;
  /** What each name in it stands for. */
  readonly references: Map<string, Member>;
  name: string;
}

function checkSignature(expected: Operation, found: Operation): void {
  const spell = (symbol: Operation): string => {
    const type = callableType(symbol);
    return type ? spellSignature(type.inputs, type.results) : "a global";
  };
  if (spell(expected) === spell(found)) return;
  const message = `@${symbolName(found)} is used as ${spell(expected)} in this cell, but it is now ${spell(found)}`;
  fail(expected.location, message, note(found.location, "its latest definition"));
}

/** The symbols of a unit that count though no op names them. */
function unnamedSymbols({ module, symbols }: ParsedUnit): Operation[] {
  const names = new Set([...allListedEntries(module).map(({ name }) => name), ...namesInAssembly(module)]);
  return [...symbols].flatMap(([name, op]) => (names.has(name) || isInStartupSection(op) ? [op] : []));
}

class Closure {
  readonly members = new Map<Operation, Member>();
  /** Whether some function calls another than the one that it was compiled with. */
  hasReplacement = false;
  /** The constructors and destructors that each unit lists, for the units that take part. */
  readonly startups = new Map<ParsedUnit, { entry: StartupEntry; target: Member }[]>();
  private readonly completed = new Set<Member>();
  private readonly declarations = new Map<string, Member>();
  private readonly owners;

  constructor(private readonly state: SessionState) {
    this.owners = new Map(state.units.flatMap((unit) => unit.symbols.map(({ name }) => [name, unit] as const)));
  }

  add(unit: ParsedUnit, op: Operation): Member {
    const member = this.members.get(op) ?? { unit, op, name: symbolName(op), references: new Map() };
    this.members.set(op, member);
    return member;
  }

  /** The map grows while it is walked. */
  async complete(): Promise<void> {
    for (const member of this.members.values()) {
      if (this.completed.has(member)) continue;
      this.completed.add(member);
      for (const name of referencedSymbols(member.op)) {
        const target = await this.resolve(member.unit, name);
        if (target) member.references.set(name, target);
      }
      const section = sectionBoundedBy(member.op);
      if (section !== undefined) await this.addSection(section);
      if (!this.startups.has(member.unit)) await this.addUnnamed(member.unit);
    }
  }

  /** Adds the constructors and destructors of other units, for as long as some share a variable with the members. */
  async addSharers(): Promise<void> {
    for (const owner of this.state.units.filter(({ symbols }) => symbols.some(({ runsUncalled }) => runsUncalled))) {
      const unit = await parseUnit(owner, this.state);
      if (this.startups.has(unit) || !(await this.sharesVariable(unit))) continue;
      await this.addUnnamed(unit);
      await this.complete();
      return this.addSharers();
    }
  }

  private async sharesVariable(unit: ParsedUnit): Promise<boolean> {
    const reached = new Map(unnamedSymbols(unit).map((op) => [op, unit]));
    for (const [op, from] of reached) {
      if (this.members.has(op) && op.name.endsWith(".global") && !op.attributes.has("constant") && isDefinition(op))
        return true;
      for (const name of referencedSymbols(op)) {
        const found = await this.lookUp(from, name);
        if (found) reached.set(found.op, found.unit);
      }
    }
    return false;
  }

  private async addUnnamed(unit: ParsedUnit): Promise<void> {
    const targets = new Map<string, Member | undefined>();
    for (const op of unnamedSymbols(unit)) {
      const name = symbolName(op);
      // A function that a later cell has defined anew is a constructor only if that cell says so.
      const isReplaced = isDefinition(op) && (await this.lookUp(unit, name))?.op !== op;
      if (!isReplaced) targets.set(name, await this.resolve(unit, name));
    }
    const entries = allListedEntries(unit.module).flatMap((entry) => {
      const target = targets.get(entry.name);
      return target ? [{ entry, target }] : [];
    });
    this.startups.set(unit, entries);
  }

  private async addSection(section: string): Promise<void> {
    for (const owner of this.state.units) {
      const unit = await parseUnit(owner, this.state);
      for (const [name, op] of unit.symbols) if (sectionOf(op) === section) await this.resolve(unit, name);
    }
  }

  /** What a name means in a unit, if that unit or another defines it. */
  private async lookUp(from: ParsedUnit, name: string): Promise<Pick<Member, "unit" | "op"> | undefined> {
    const own = from.symbols.get(name);
    if (own && isLocal(own)) return { unit: from, op: own };
    const owner = this.owners.get(name);
    const unit = owner && (await parseUnit(owner, this.state));
    return unit && { unit, op: required(unit.symbols.get(name), "definition") };
  }

  private async resolve(from: ParsedUnit, name: string): Promise<Member | undefined> {
    const own = from.symbols.get(name);
    const latest = await this.lookUp(from, name);
    if (!latest) {
      if (own && !this.declarations.has(name)) this.declarations.set(name, this.add(from, own));
      return own && this.declarations.get(name);
    }
    if (own && own !== latest.op) {
      checkSignature(own, latest.op);
      this.hasReplacement ||= isDefinition(own);
    }
    return this.add(latest.unit, latest.op);
  }
}

/** Where local symbols of several units share a name, the first that was needed keeps it. */
function chooseNames(members: readonly Member[]): void {
  const taken = new Set(members.filter(({ op }) => !isLocal(op)).map(({ name }) => name));
  for (const member of members.filter(({ op }) => isLocal(op))) {
    for (let suffix = 1; taken.has(member.name); suffix++) member.name = `${symbolName(member.op)}.${suffix}`;
    taken.add(member.name);
  }
}

/** Each unit numbers its access groups from the same start, and one unit's promise must not cover another's accesses. */
function copyMember({ op, name, references }: Member, renumber: (group: number) => number): Operation {
  const copy = cloneOp(op);
  renameSymbols(copy, (old) => references.get(old)?.name);
  copy.attributes.set("sym_name", stringAttr(name));
  for (const inner of [copy, ...copy.nested()]) {
    setAccessGroups(inner, accessGroups(inner).map(renumber));
    setParallelGroups(inner, parallelGroups(inner).map(renumber));
  }
  return copy;
}

/** An alias or an ifunc is no function, so it can be called only in this way. */
function callThroughAddress(call: Operation, name: string): void {
  const builder = CoreBuilder.before(call);
  const attributes = { ...Object.fromEntries(call.attributes), callee: undefined };
  const types = call.results.map(({ type }) => type);
  call.replaceWith(createIndirectCall(builder, addressOf(builder, name), call.operands, types, attributes).results);
}

/** MLIR may call C, and the reverse, but each kind of function has its own kind of call. */
function adaptCalls(module: Operation): void {
  const symbols = symbolTable(module);
  for (const call of module.nested()) {
    const callee = symbols.get(calleeName(call) ?? "");
    if (callee && !callee.has("function")) {
      callThroughAddress(call, symbolName(callee));
      continue;
    }
    const fromMlir = call.name === "func.call" && callee?.name === "llvm.func";
    if (!fromMlir && !(call.name === "llvm.call" && callee?.name === "func.func")) continue;
    const segments = {
      operandSegmentSizes: integersAttr([call.operands.length, 0], i32),
      op_bundle_sizes: integersAttr([], i32),
    };
    const adapted = new Builder(call, call.block, call).create(fromMlir ? "llvm.call" : "func.call", {
      operands: call.operands,
      resultTypes: call.results.map((result) => result.type),
      attributes: { callee: call.attributes.get("callee"), ...(fromMlir && segments) },
    });
    setAccessGroups(adapted, accessGroups(call));
    call.replaceWith(adapted.results);
  }
}

/** What a compiler inferred about a function's effects need not hold once something that it calls is replaced. */
function forgetEffects(module: Operation): void {
  const symbols = symbolTable(module);
  for (const op of module.nested()) {
    const fn = op.has("function") ? op : symbols.get(calleeName(op) ?? "");
    if (!fn || !isDefinition(fn)) continue;
    op.attributes.delete(CALL_EFFECTS);
    const kept = stringsOf(op, FUNCTION_ATTRIBUTES).filter((attribute) => !attribute.startsWith("memory("));
    if (op.attributes.has(FUNCTION_ATTRIBUTES)) op.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr(kept));
  }
}

/** One module has one layout, and code for the other would misread every pointer or number in memory. */
function checkLayouts(units: readonly ParsedUnit[]): void {
  const [first, ...others] = units
    .map(({ module }) => module)
    .filter((module) => module.attributes.has("llvm.data_layout"));
  const describe = (module: Operation): string => {
    const layout = dataLayoutOf(module);
    return `a ${layout.isBigEndian ? "big" : "little"}-endian machine with ${layout.pointerBits()}-bit pointers`;
  };
  const odd = others.find((module) => describe(module) !== describe(first));
  if (odd) {
    fail(
      odd.location,
      `this is code for ${describe(odd)}`,
      note(first.location, `it is linked with this, for ${describe(first)}`),
    );
  }
}

/** The first unit's attributes win, but the assembly of all is kept. */
function mergeAttributes(module: Operation, units: readonly ParsedUnit[]): void {
  for (const [key, attribute] of units.flatMap((unit) => [...unit.module.attributes])) {
    if (!module.attributes.has(key)) module.attributes.set(key, attribute);
  }
  const directives = units.flatMap((unit, position) =>
    stringsOf(unit.module, DIRECTIVES).filter((line) => position === 0 || line.startsWith("module")),
  );
  if (directives.length > 0) module.attributes.set(DIRECTIVES, stringsAttr(directives));
}

async function closureOf(state: SessionState, home: ParsedUnit, roots: readonly Operation[]): Promise<Closure> {
  const closure = new Closure(state);
  for (const root of roots) closure.add(home, root);
  await closure.complete();
  await closure.addSharers();
  chooseNames([...closure.members.values()]);
  return closure;
}

/** The symbols that `roots` need, themselves first, each with its unit and its name in the linked module. */
export async function membersOf(
  state: SessionState,
  home: ParsedUnit,
  roots: readonly Operation[],
): Promise<readonly Member[]> {
  return [...(await closureOf(state, home, roots)).members.values()];
}

/** The result is a verified copy, which the caller may change. */
export async function link(state: SessionState, home: ParsedUnit, roots: readonly Operation[]): Promise<Operation> {
  const closure = await closureOf(state, home, roots);
  const module = createModule(home.module.location);
  const units = [...new Set(Array.from(closure.members.values(), ({ unit }) => unit))];
  checkLayouts(units);
  mergeAttributes(module, units);
  for (const [position, unit] of units.entries()) {
    for (const op of unit.symbols.values()) {
      const member = closure.members.get(op);
      if (member) module.body.insert(copyMember(member, (group) => group * units.length + position));
    }
  }
  // Constructors of one priority run in the order of their cells.
  const age = ({ source }: ParsedUnit): number => state.units.findIndex((unit) => unit.source.name === source.name);
  const startups = units.toSorted((a, b) => age(a) - age(b)).flatMap((unit) => closure.startups.get(unit) ?? []);
  setListedEntries(
    module,
    startups.map(({ entry, target }) => ({ ...entry, name: target.name })),
  );
  if (units.length > 1) adaptCalls(module);
  if (closure.hasReplacement) forgetEffects(module);
  verify(module);
  return module;
}
