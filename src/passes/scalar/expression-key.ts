import { fastMathFlagsOf } from "../../dialects/accessors.js";
import { resultPromises } from "../../dialects/llvm/promises.js";
import type { AttributeMap } from "../../ir/attribute-map.js";
import type { Attribute } from "../../ir/attributes.js";
import { memoized, sameItems } from "../../ir/lists.js";
import { type Operation, typesOf } from "../../ir/operation.js";
import { structuralKey, type Type } from "../../ir/types.js";

/** The types of numbers are left out, since the types of the op settle them. */
function keyOf(attribute: Attribute): string {
  if (attribute.kind === "integer") return String(attribute.value);
  if (attribute.kind === "float") return String(attribute.bits);
  if (attribute.kind === "type") return attribute.type.key;
  const isList = attribute.kind === "dense" || attribute.kind === "denseArray";
  return isList ? `[${attribute.elements.map(keyOf)}]` : structuralKey(attribute);
}

const meaningOf = memoized((attributes: AttributeMap["list"]): string => {
  const meant = attributes.filter(([name]) => !resultPromises.has(name));
  const spelled = meant.map(([name, attribute]) => ` ${name}=${keyOf(attribute)}`);
  return spelled.sort().join("");
});

/** Equal for two pure ops that compute the same, whatever they promise. */
export function expressionKey(op: Operation): string {
  const { operands, attributes, results } = op;
  const isSwapped = operands.length === 2 && operands[1].id < operands[0].id && op.has("commutative");
  let key: string = op.name;
  for (const { id } of isSwapped ? operands.toReversed() : operands) key += ` ${id}`;
  for (const { type } of results) key += type.key;
  return attributes.size === 0 ? key : key + meaningOf(attributes.list);
}

/** Whether two ops would compute the same from the same operands. */
export function haveSameMeaning(a: Operation, b: Operation): boolean {
  const types = (op: Operation): Type[] => typesOf(op.operandsAndResults);
  return (
    a.name === b.name &&
    sameItems(types(a), types(b)) &&
    meaningOf(a.attributes.list) === meaningOf(b.attributes.list) &&
    sameItems(fastMathFlagsOf(a), fastMathFlagsOf(b))
  );
}
