/** Builds the metadata of a module afresh from the attributes of its ops. */

import {
  ALIAS_SCOPES,
  isLocalScope,
  NOALIAS_SCOPES,
  soleDeclarations,
  type TypeStep,
  typePath,
} from "../../../dialects/llvm/alias-tags.js";
import { stringsOf } from "../../../dialects/llvm/functions.js";
import { accessGroups, IVDEP, loopHints, parallelGroups, SIMD } from "../../../dialects/loop-attributes.js";
import { type Attribute, type Hint, textOf } from "../../../ir/attributes.js";
import { getOrAdd } from "../../../ir/lists.js";
import { rowsOf } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { quote } from "../../../ir/text.js";
import { extra, FOREIGN_HINT, metadataName } from "../vocabulary.js";
import { spellNumber } from "./constants.js";
import { type ModulePrinter, NumberedTexts } from "./context.js";

const MEMORY_OP = /^(llvm\.(load|store|call|intr\.(mem|masked))|func\.call|lanebook\.(instruction|terminator))/;
const ABOUT_LOADED_VALUE = /^(range|nonnull|align|invariant\.|callee)/;
/** These would be undefined behavior on a load that a pass has moved out from under its condition. */
const UNSAFE_WHEN_MOVED = /^(noundef|dereferenceable)/;
const PROFILE_ORIGIN = /^(expected|unknown)$/;
/** These followups describe inner loops, about which the outer loop's promise says nothing. */
const FOR_INNER_LOOPS = /^unroll_and_jam\.followup_(all|inner|remainder_inner)$/;
/** These would start passes of LLVM's that the native backend leaves out. */
const FOR_OUR_TRANSFORMS = /^(vectorize|interleave|distribute|unroll_and_jam)\./;

export class MetadataPrinter {
  readonly nodes = new NumberedTexts();
  /** The fields that the module's accesses reach in each struct, by offset. */
  private readonly structFields = new Map<string, Map<number, readonly TypeStep[]>>();
  /** Scopes and loop ids of one function never mix with another's. */
  private functionCount = 0;
  private declarations = new Map<string, Operation | undefined>();

  constructor(
    readonly printer: ModulePrinter,
    ops: readonly Operation[],
  ) {
    for (const op of ops) {
      const path = typePath(op);
      path.forEach(({ name, offset, isStruct }, depth) => {
        if (!isStruct) return;
        getOrAdd(this.structFields, name, () => new Map()).set(offset - path[depth + 1].offset, path.slice(depth + 1));
      });
    }
  }

  startFunction(fn: Operation): void {
    this.functionCount++;
    this.declarations = soleDeclarations(fn);
  }

  node(text: string): string {
    return `!${this.nodes.add(text)}`;
  }

  tuple(items: readonly string[]): string {
    return this.node(`!{${items.join(", ")}}`);
  }

  /** One node for each key, whatever its items. */
  private distinct(key: string, items: (self: string) => readonly string[]): string {
    return `!${this.nodes.add(key, (own) => `distinct !{${items(`!${own}`).join(", ")}}`)}`;
  }

  data(attribute: Attribute): string {
    if (attribute.kind === "array") return this.tuple(attribute.elements.map((element) => this.data(element)));
    if (attribute.kind === "string") return `!${quote(textOf(attribute))}`;
    if (attribute.kind !== "integer" && attribute.kind !== "float") return "null";
    return `${this.printer.type(attribute.type)} ${spellNumber(attribute)}`;
  }

  private typeNode([step, ...parents]: readonly TypeStep[]): string {
    const spell = (): string => {
      const inner = parents.length > 0 ? [[0, parents] as const] : [];
      const fields = step.isStruct ? [...(this.structFields.get(step.name) ?? [])].sort(([a], [b]) => a - b) : inner;
      const members = fields.map(([offset, path]) => `, ${this.typeNode(path)}, i64 ${offset}`);
      return `!{!${quote(step.name)}${members.join("")}}`;
    };
    const identity = step.isStruct ? "struct" : parents.map(({ name }) => name);
    return `!${this.nodes.add(JSON.stringify([step.name, identity]), spell)}`;
  }

  private typeTag(op: Operation): string | undefined {
    const path = typePath(op);
    const scalars = path.filter(({ isStruct }) => !isStruct);
    // LLVM lets a store pass an access of another type, which is wrong where C gives allocated memory a new type.
    if (scalars.length < 2 || this.printer.options.forNative) return undefined;
    return this.tuple([this.typeNode(path), this.typeNode(scalars), `i64 ${path[0].offset}`]);
  }

  scopeList(scopes: readonly string[]): string {
    const nodes = scopes.map((scope) => {
      const domain = this.distinct(`domain ${this.functionCount} ${scope.split("/")[0]}`, (self) => [self]);
      return this.distinct(`scope ${this.functionCount} ${scope}`, (self) => [self, domain]);
    });
    return this.tuple(nodes);
  }

  /** A local scope means something only together with its one declaration. */
  holds(scope: string): boolean {
    return !this.printer.options.forNative && (!isLocalScope(scope) || this.declarations.get(scope) !== undefined);
  }

  private group(number: number): string {
    return this.distinct(`group ${number}`, () => []);
  }

  private accessTags(op: Operation): [string, string | undefined][] {
    const scopes = stringsOf(op, ALIAS_SCOPES);
    const excluded = stringsOf(op, NOALIAS_SCOPES).filter((scope) => this.holds(scope));
    const hasScopes = scopes.length > 0 && !this.printer.options.forNative;
    const isInvariant = op.attributes.has("invariant") && !this.printer.options.forNative;
    const groups = accessGroups(op).map((number) => this.group(number));
    return [
      ["tbaa", this.typeTag(op)],
      ["alias.scope", hasScopes ? this.scopeList(scopes) : undefined],
      ["noalias", excluded.length > 0 ? this.scopeList(excluded) : undefined],
      ["llvm.access.group", groups.length > 1 ? this.tuple(groups) : groups.at(0)],
      ["invariant.load", isInvariant ? this.tuple([]) : undefined],
      ["nontemporal", op.attributes.has("nontemporal") ? this.tuple(["i32 1"]) : undefined],
    ];
  }

  private hintNodes(hints: readonly Hint[], promise: readonly string[]): string[] {
    return hints.flatMap(({ name, value, followup }) => {
      const isForeign = name.startsWith(FOREIGN_HINT);
      if ((name.startsWith("lanebook.") && !isForeign) || name === "parallel_accesses") return [];
      if (this.printer.options.forNative && FOR_OUR_TRANSFORMS.test(name)) return [];
      const items = [`!${quote(metadataName(name))}`];
      if (value !== undefined) items.push(`${typeof value === "boolean" ? "i1" : "i32"} ${value}`);
      const inherited = FOR_INNER_LOOPS.test(name) ? [] : promise;
      return this.tuple(followup ? [...items, ...inherited, ...this.hintNodes(followup, inherited)] : items);
    });
  }

  /** `header` names the loop, since all of its latches must carry one id. */
  loopId(latch: Operation, header: string): string | undefined {
    const groups = parallelGroups(latch).map((number) => this.group(number));
    const promise = groups.length > 0 ? [this.tuple(['!"llvm.loop.parallel_accesses"', ...groups])] : [];
    const marks = rowsOf({ [SIMD]: '!"julia.simdloop"', [IVDEP]: '!"julia.ivdep"' })
      .filter(([name]) => latch.attributes.has(name) && !this.printer.options.forNative)
      .map(([, mark]) => mark);
    const items = [...marks, ...promise, ...this.hintNodes(loopHints(latch), promise)];
    if (items.length === 0) return undefined;
    return this.distinct(`loop ${this.functionCount} ${header} ${items}`, (self) => [self, ...items]);
  }

  /** A pass may have changed the op since it was read, and LLVM rejects an attachment that no longer fits. */
  private stillFits(op: Operation, kind: string, data: Attribute): boolean {
    if (UNSAFE_WHEN_MOVED.test(kind)) return false;
    if (ABOUT_LOADED_VALUE.test(kind)) return MEMORY_OP.test(op.name);
    if (kind !== "prof" || data.kind !== "array") return true;
    const hasOrigin = data.elements.some(
      (element) => element.kind === "string" && PROFILE_ORIGIN.test(textOf(element)),
    );
    if (hasOrigin && !this.printer.has("profileOrigins")) return false;
    if (op.has("function")) return true;
    const weights = data.elements.filter((element) => element.kind === "integer").length;
    return op.is("arith.select", "llvm.call") || weights === op.successors.length;
  }

  /** Each as `!kind !node`. */
  attachments(op: Operation): string[] {
    if (op.attributes.size === 0) return [];
    const kept = this.printer.options.forNative ? [] : [...(op.attribute(extra.metadata, "dictionary")?.entries ?? [])];
    const plain = kept.filter(([kind, data]) => this.stillFits(op, kind, data));
    const tags = MEMORY_OP.test(op.name) ? this.accessTags(op) : [];
    const all = [...tags, ...plain.map(([kind, data]) => [kind, this.data(data)])];
    return all.flatMap(([kind, node]) => (node ? `!${kind} ${node}` : []));
  }
}
