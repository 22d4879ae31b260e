/**
 * Makes one module of some symbols and all that they need, from whichever cells define those.
 *
 * A name means its latest definition, so redefining a function changes what its callers do. Nothing else is taken,
 * so a fault in an unrelated function stands in no one's way.
 */
import { referencedSymbols } from "../../src/dialects/llvm/constants.js";
import { CALL_EFFECTS, FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../src/dialects/llvm/functions.js";
import {
  accessGroups,
  parallelGroups,
  setAccessGroups,
  setParallelGroups,
} from "../../src/dialects/loop-attributes.js";
import { spellSignature } from "../../src/dialects/syntax/index.js";
import { type Attribute, arrayAttr, dictionaryAttr, integersAttr, stringAttr } from "../../src/ir/attributes.js";
import { Builder } from "../../src/ir/builder.js";
import { cloneOp } from "../../src/ir/clone.js";
import { fail, note, required } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { calleeName, createModule, signatureOf, symbolName, symbolTable } from "../../src/ir/symbols.js";
import { i32 } from "../../src/ir/types.js";
import { verify } from "../../src/ir/verifier.js";
import type { SessionState } from "../session/state.js";
import { isDefinition, isLocal, type ParsedUnit, parseUnit } from "./units.js";

interface Member {
  readonly unit: ParsedUnit;
  readonly op: Operation;
  /** What each name in it stands for. */
  readonly references: Map<string, Member>;
  name: string;
}

function checkSignature(expected: Operation, found: Operation): void {
  const spell = (symbol: Operation): string => {
    if (!symbol.has("function")) return "a global";
    const { inputs, results } = signatureOf(symbol);
    return spellSignature(inputs, results);
  };
  if (spell(expected) === spell(found)) return;
  const message = `@${symbolName(found)} is used as ${spell(expected)} in this cell, but it is now ${spell(found)}`;
  fail(expected.location, message, note(found.location, "its latest definition"));
}

class Closure {
  readonly members = new Map<Operation, Member>();
  /** Whether some function calls another than the one that it was compiled with. */
  hasReplacement = false;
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
      for (const name of referencedSymbols(member.op)) {
        const target = await this.resolve(member.unit, name);
        if (target) member.references.set(name, target);
      }
    }
  }

  private async resolve(from: ParsedUnit, name: string): Promise<Member | undefined> {
    const own = from.symbols.get(name);
    if (own && isLocal(own)) return this.add(from, own);
    const owner = this.owners.get(name);
    if (!owner) {
      if (own && !this.declarations.has(name)) this.declarations.set(name, this.add(from, own));
      return own && this.declarations.get(name);
    }
    const unit = await parseUnit(owner, this.state);
    const latest = required(unit.symbols.get(name), "definition");
    if (own && own !== latest) {
      checkSignature(own, latest);
      this.hasReplacement ||= isDefinition(own);
    }
    return this.add(unit, latest);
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

function renamed(attribute: Attribute, references: Member["references"]): Attribute {
  switch (attribute.kind) {
    case "symbol":
      return { ...attribute, name: references.get(attribute.name)?.name ?? attribute.name };
    case "array":
      return arrayAttr(attribute.elements.map((element) => renamed(element, references)));
    case "dictionary":
      return dictionaryAttr(
        Array.from(attribute.entries, ([key, value]) => [key, renamed(value, references)] as const),
      );
    default:
      return attribute;
  }
}

/** Each unit numbers its access groups from the same start, and one unit's promise must not cover another's accesses. */
function copyMember({ op, name, references }: Member, renumber: (group: number) => number): Operation {
  const copy = cloneOp(op);
  copy.attributes.set("sym_name", stringAttr(name));
  for (const inner of [copy, ...copy.nested()]) {
    for (const [key, attribute] of inner.attributes) inner.attributes.set(key, renamed(attribute, references));
    setAccessGroups(inner, accessGroups(inner).map(renumber));
    setParallelGroups(inner, parallelGroups(inner).map(renumber));
  }
  return copy;
}

/** MLIR may call C, and the reverse, but each kind of function has its own kind of call. */
function adaptCalls(module: Operation): void {
  const symbols = symbolTable(module);
  for (const call of module.nested()) {
    const callee = symbols.get(calleeName(call) ?? "");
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

/** The result is a verified copy, which the caller may change. */
export async function link(state: SessionState, home: ParsedUnit, roots: readonly Operation[]): Promise<Operation> {
  const closure = new Closure(state);
  for (const root of roots) closure.add(home, root);
  await closure.complete();
  const members = [...closure.members.values()];
  chooseNames(members);

  const module = createModule(home.module.location);
  const units = [...new Set(members.map(({ unit }) => unit))];
  for (const [position, unit] of units.entries()) {
    for (const [key, attribute] of unit.module.attributes) {
      if (!module.attributes.has(key)) module.attributes.set(key, attribute);
    }
    for (const op of unit.symbols.values()) {
      const member = closure.members.get(op);
      if (member) module.body.insert(copyMember(member, (group) => group * units.length + position));
    }
  }
  if (units.length > 1) adaptCalls(module);
  if (closure.hasReplacement) forgetEffects(module);
  verify(module);
  return module;
}
