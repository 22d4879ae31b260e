/** Transfers between memory spaces. Their operands are runs of a memref and its indices, with counts in between. */

import type { Attribute } from "../../ir/attributes.js";
import type { OpName } from "../../ir/names.js";
import { type Operation, type OpState, typesOf, type Value } from "../../ir/operation.js";
import type { OpParser, OpPrinter, ValueName } from "../../ir/syntax.js";
import { index } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  canSpellInline,
  inputCount,
  mapAttribute,
  mapOf,
  parseSubscripts,
  printInline,
} from "../declaration/affine-maps.js";
import {
  anyType,
  declareOp,
  expectTypes,
  parseTypes,
  parseValueNames,
  printValues,
  resolveAll,
  spellTypes,
} from "../declaration/index.js";

/** A memref with plain indices, a memref with the affine map in the named attribute, or the number of elements. */
type Part = "memref" | "count" | `${"src" | "dst" | "tag"}_map`;

const isMap = (part: Part): part is Exclude<Part, "memref" | "count"> => part.endsWith("_map");

/** The operands of each part, then the rest. */
function splitOperands(op: Operation, parts: readonly Part[]): Value[][] {
  const rest = [...op.operands];
  const runs = parts.map((part) => {
    const type = rest[0]?.type;
    if (part === "count") return type === index ? rest.splice(0, 1) : opError(op, "expects a number of elements");
    if (type?.kind !== "memref") opError(op, `expects a ranked memref as operand #${op.operands.length - rest.length}`);
    const count = isMap(part) ? inputCount(mapOf(op, part)) : type.shape.length;

    const run = rest.splice(0, 1 + count);
    expectTypes(op, "indices", run.slice(1), new Array(count).fill(index));
    return run;
  });
  return [...runs, rest];
}

function parseTransfer(parser: OpParser, parts: readonly Part[]): OpState {
  const maps: Record<string, Attribute> = {};
  const memrefs: ValueName[] = [];
  const names = parts.flatMap((part, position) => {
    if (position > 0) parser.expect(",");
    const head = parser.valueName();
    if (part === "count") return [head];
    memrefs.push(head);
    parser.expect("[");
    const subscripts = isMap(part) ? parseSubscripts(parser) : undefined;
    const indices = subscripts?.names ?? parseValueNames(parser);
    parser.expect("]");
    if (subscripts) maps[part] = subscripts.attribute;
    return [head, ...indices];
  });
  while (parser.accept(",")) names.push(parser.valueName());
  const attributes = { ...parser.attributeDictionary(), ...maps };
  parser.expect(":");
  const buffers = resolveAll(parser, memrefs, parseTypes(parser));
  return { operands: names.map((name) => buffers[memrefs.indexOf(name)] ?? parser.resolve(name, index)), attributes };
}

function printTransfer(op: Operation, printer: OpPrinter, parts: readonly Part[]): string {
  const runs = splitOperands(op, parts);
  const texts = runs.map((run, position) => {
    const part = parts.at(position) ?? "count";
    if (part === "count") return printValues(run, printer);
    const [memref, ...inputs] = run;
    const indices = isMap(part)
      ? printInline(mapOf(op, part), inputs, printer).join(", ")
      : printValues(inputs, printer);
    return `${printer.value(memref)}[${indices}]`;
  });
  const types = typesOf(op.operands).filter((type) => type !== index);
  return ` ${texts.filter(Boolean).join(", ")}${printer.attributeDictionary(op, parts.filter(isMap))} : ${spellTypes(types)}`;
}

function defineTransfer(name: OpName, doc: string, parts: readonly Part[]): void {
  const maps = parts.filter(isMap);
  declareOp(name, {
    doc,
    operands: { "operands*": anyType },
    attributes: Object.fromEntries(maps.map((map) => [map, mapAttribute])),
    verify(op) {
      const rest = splitOperands(op, parts)[parts.length];
      expectTypes(op, "the stride operands", rest, rest.length > 0 && name.endsWith("start") ? [index, index] : []);
    },
    syntax: {
      parse: (parser) => parseTransfer(parser, parts),
      print: (op, printer) => printTransfer(op, printer, parts),
      canSpell(op) {
        const runs = splitOperands(op, parts);
        const fits = (part: Part, at: number): boolean =>
          !isMap(part) || canSpellInline(mapOf(op, part), runs[at].slice(1));
        // MLIR has no place for further attributes in the affine forms.
        return parts.every(fits) && (maps.length === 0 || op.attributes.size === maps.length);
      },
    },
  });
}

const START = "Starts to copy elements from one memref to another, and names a tag to wait on.";
const WAIT = "Waits for the copy with this tag.";

defineTransfer("memref.dma_start", START, ["memref", "memref", "count", "memref"]);
defineTransfer("memref.dma_wait", WAIT, ["memref", "count"]);
defineTransfer("affine.dma_start", START, ["src_map", "dst_map", "tag_map", "count"]);
defineTransfer("affine.dma_wait", WAIT, ["tag_map", "count"]);
