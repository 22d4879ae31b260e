/** Turns the metadata on an instruction into attributes of its op. */

import { ALIAS_SCOPES, NOALIAS_SCOPES, TYPE_TAG } from "../../../dialects/llvm/alias-tags.js";
import { stringsAttr } from "../../../dialects/llvm/functions.js";
import {
  accessGroups,
  IVDEP,
  SIMD,
  setAccessGroups,
  setLoopHints,
  setParallelGroups,
} from "../../../dialects/loop-attributes.js";
import {
  type Attribute,
  arrayAttr,
  dictionaryAttr,
  type Hint,
  integerAttr,
  stringAttr,
  unitAttr,
} from "../../../ir/attributes.js";
import { getOrAdd, memoized } from "../../../ir/lists.js";
import type { AttributeName } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { i1 } from "../../../ir/types.js";
import { extra, hintName } from "../vocabulary.js";
import { integerIn, type Metadata, type MetadataGraph, readMetadata, textIn } from "./metadata.js";
import type { Reader } from "./reader.js";

export type Attachments = Map<string, Metadata>;

const PARALLEL_ACCESSES = "llvm.loop.parallel_accesses";
const juliaMarks = new Map<string, AttributeName>([
  ["julia.simdloop", SIMD],
  ["julia.ivdep", IVDEP],
]);
const accessFlags = new Map<string, AttributeName>([
  ["invariant.load", "invariant"],
  ["nontemporal", "nontemporal"],
]);

/** Reads `!kind !node`, if it is there and does not start the definition of other metadata. */
export function readAttachment(reader: Reader, into: Attachments): boolean {
  if (reader.peek().kind !== "metadata" || reader.peek(1).text === "=") return false;
  into.set(reader.next().text.slice(1), readMetadata(reader));
  return true;
}

const numberOf = (numbers: Map<Metadata, number>, node: Metadata) => getOrAdd(numbers, node, () => numbers.size);

export class Annotator {
  /** A loop id is a group too, when `llvm.mem.parallel_loop_access` names it. */
  private readonly groups = new Map<Metadata, number>();
  private readonly scopeParts = new Map<Metadata, number>();
  private readonly typeVariants = new Map<string, string[]>();
  private readonly typeTags = new Map<Metadata, Attribute | undefined>();
  private readonly latches: [Operation, Metadata][] = [];

  constructor(readonly graph: MetadataGraph) {}

  annotate(op: Operation, attachments: Attachments): void {
    const data: [string, Attribute][] = [];
    for (const [kind, written] of attachments) {
      const node = this.graph.resolve(written);
      if (this.interpret(op, kind, node)) continue;
      const plain = this.graph.asData(node);
      if (plain) data.push([kind, plain]);
    }
    if (data.length > 0) op.attributes.set(extra.metadata, dictionaryAttr(data));
  }

  private interpret(op: Operation, kind: string, node: Metadata): boolean {
    const flag = accessFlags.get(kind);
    if (flag && op.is("llvm.load", "llvm.store")) op.attributes.set(flag, unitAttr);
    else if (kind === "tbaa") this.addTypeTag(op, node);
    else if (kind === "alias.scope") op.attributes.set(ALIAS_SCOPES, stringsAttr(this.scopes(node)));
    else if (kind === "noalias") op.attributes.set(NOALIAS_SCOPES, stringsAttr(this.scopes(node)));
    else if (kind === "llvm.access.group" || kind === "llvm.mem.parallel_loop_access") this.addGroups(op, node);
    else if (kind === "llvm.loop" || kind === "julia.loopinfo") this.addLoop(op, node);
    // `tbaa.struct` holds type nodes, which are printed afresh.
    else return kind === "dbg" || kind === "tbaa.struct";
    return true;
  }

  /** A group is an empty node, and a loop id starts with itself. Any other node is a list of those. */
  private addGroups(op: Operation, node: Metadata): void {
    if (node.kind !== "tuple") return;
    const items = this.graph.items(node);
    const groups = items.length === 0 || items[0] === node ? [node] : items;
    setAccessGroups(op, [...accessGroups(op), ...groups.map((group) => numberOf(this.groups, group))]);
  }

  scopes(list: Metadata): string[] {
    return this.graph.items(list).flatMap((scope) => {
      const domain = this.graph.items(scope).at(1);
      return domain ? [`${numberOf(this.scopeParts, domain)}/${numberOf(this.scopeParts, scope)}`] : [];
    });
  }

  /** Different types may have one name, as anonymous structs do. Equal nodes are one type. */
  private readonly typeName = memoized((type: Metadata): Attribute => {
    const [written, key] = [textIn(this.graph.items(type)[0]) ?? "", this.typeKey(type)];
    const variants = getOrAdd(this.typeVariants, written, () => []);
    if (!variants.includes(key)) variants.push(key);
    return stringAttr(key === variants[0] ? written : `${written} #${variants.indexOf(key)}`);
  });

  /** The names and offsets of a type's members. A scalar's offset 0 may be left out. */
  private typeKey(type: Metadata): string {
    const members = this.graph.items(type).slice(1);
    const parts = members.map((member) => textIn(this.graph.items(member)[0]) ?? (integerIn(member) || ""));
    return parts.join("");
  }

  /** A tag in a form that is not understood is left out, which only proves less. */
  private typeTag(tag: Metadata): Attribute | undefined {
    const items = this.graph.items(tag);
    const isScalarTag = items[0]?.kind === "string";
    const access = isScalarTag ? tag : items[1];
    const path: Attribute[] = [];
    const seen = new Set<Metadata>();
    let offset = isScalarTag ? 0 : (integerIn(items[2]) ?? 0);
    let type: Metadata | undefined = isScalarTag ? tag : items[0];
    while (type) {
      const [name, ...members] = this.graph.items(type);
      if (seen.has(type) || (name?.kind !== "string" && name !== type)) return undefined;
      seen.add(type);
      path.push(seen.has(access) ? this.typeName(type) : arrayAttr([this.typeName(type), integerAttr(offset)]));
      const startOf = (position: number): number => (seen.has(access) ? 0 : (integerIn(members[position + 1]) ?? 0));
      const field = members.findLastIndex((member, at) => member.kind === "tuple" && startOf(at) <= offset);
      offset -= field < 0 ? 0 : startOf(field);
      type = members[field];
    }
    return path.at(-2)?.kind === "string" && offset === 0 ? arrayAttr(path) : undefined;
  }

  private addTypeTag(op: Operation, node: Metadata): void {
    const tag = getOrAdd(this.typeTags, node, () => this.typeTag(node));
    if (tag) op.attributes.set(TYPE_TAG, tag);
  }

  private addLoop(latch: Operation, id: Metadata): void {
    if (!latch.has("terminator")) return;
    const items = this.graph.items(id).filter((item) => item !== id);
    for (const item of items) {
      const mark = juliaMarks.get(textIn(item) ?? "");
      if (mark) latch.attributes.set(mark, unitAttr);
    }
    setLoopHints(latch, this.hints(items.filter((item) => !juliaMarks.has(textIn(item) ?? ""))));
    this.latches.push([latch, id]);
  }

  private hints(nodes: readonly Metadata[]): Hint[] {
    return nodes.flatMap((node): Hint[] => {
      const [first, ...operands] = node.kind === "string" ? [node] : this.graph.items(node);
      // Before LLVM 21, a followup was a loop id of its own.
      if (first === node && node.kind === "tuple") return this.graph.reader.nested(() => this.hints(operands));
      const written = textIn(first);
      if (written === undefined || written === PARALLEL_ACCESSES) return [];
      const name = hintName(written);
      if (name.includes(".followup")) return [{ name, followup: this.graph.reader.nested(() => this.hints(operands)) }];
      const value = operands[0]?.kind === "constant" ? operands[0].value : undefined;
      if (value?.kind !== "integer") return [{ name }];
      const isSwitch = value.type === i1 || name.endsWith(".enable");
      return [{ name, value: isSwitch ? value.value !== 0n : Number(value.value) }];
    });
  }

  /** Runs last, once it is known which loop ids the accesses name. */
  listParallelGroups(): void {
    for (const [latch, id] of this.latches) {
      const lists = this.graph.items(id).map((item) => this.graph.items(item));
      const listed = lists.flatMap(([name, ...groups]) => (textIn(name) === PARALLEL_ACCESSES ? groups : []));
      const groups = this.groups.has(id) ? [id, ...listed] : listed;
      const numbers = groups.map((group) => numberOf(this.groups, group));
      setParallelGroups(latch, numbers);
    }
  }
}
