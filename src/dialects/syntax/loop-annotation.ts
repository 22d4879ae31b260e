import { type Attribute, arrayAttr, type Hint, stringAttr } from "../../ir/attributes.js";

export function hintsToAttribute(hints: readonly Hint[]): Attribute {
  return arrayAttr(hints.map((hint) => stringAttr(hint.name)));
}
