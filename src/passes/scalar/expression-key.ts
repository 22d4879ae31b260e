import { resultPromises } from "../../dialects/llvm/promises.js";
import type { Attribute } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { structuralKey } from "../../ir/types.js";

const keys = new WeakMap<Attribute, string>();

/** The types of numbers are left out, since the types of the op settle them. */
function keyOf(attribute: Attribute): string {
  if (attribute.kind === "integer") return String(attribute.value);
  if (attribute.kind === "float") return String(attribute.bits);
  if (attribute.kind === "type") return attribute.type.key;
  const isList = attribute.kind === "dense" || attribute.kind === "denseArray";
  const key = keys.get(attribute) ?? (isList ? `[${attribute.elements.map(keyOf)}]` : structuralKey(attribute));
  keys.set(attribute, key);
  return key;
}

/** Equal for two pure ops that compute the same, whatever they promise. */
export function expressionKey(op: Operation): string {
  const operands = op.operands.map((operand) => operand.id);
  if (op.has("commutative")) operands.sort((a, b) => a - b);
  const attributes: string[] = [];
  for (const [name, attribute] of op.attributes) {
    if (!resultPromises.has(name)) attributes.push(`${name}=${keyOf(attribute)}`);
  }
  return `${op.name} ${operands} ${attributes.sort()} ${op.results.map((result) => result.type.key)}`;
}
