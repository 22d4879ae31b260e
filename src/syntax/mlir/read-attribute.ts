import { spellType, typedOpaqueAttr } from "../../dialects/declaration/index.js";
import { type Attribute, arrayAttr, enumAttr, typeAttr, unitAttr } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import type { Type } from "../../ir/types.js";
import type { AliasScanner } from "./aliases.js";
import { readAffineMap, readIntegerSet } from "./read-affine.js";
import { atLoopAnnotation, readLoopAnnotation } from "./read-annotation.js";
import { readDenseArray, readElementsAttribute, readNumber } from "./read-number.js";
import { atType, readType } from "./read-type.js";

const ENUM = /^#((?:arith|vector|llvm)\.\w+)<\s*([A-Za-z_][\w\s,]*)>$/;
const SPACED_ENUM = /^#(index)<\s*(cmp_predicate)\s+(\w+)\s*>$/;

export function readDictionary(scanner: AliasScanner): Map<string, Attribute> {
  const entries = new Map<string, Attribute>();
  scanner.list("{", "}", () => {
    const { start } = scanner;
    const name = scanner.is("string") ? scanner.quotedName() : scanner.expectKind("word", "an attribute name");
    if (name === "") fail(scanner.locationAt(start), "an attribute name cannot be empty");
    if (entries.has(name)) fail(scanner.locationAt(start), `attribute '${name}' is given twice`);
    entries.set(name, scanner.accept("=") ? readAttribute(scanner) : unitAttr);
  });
  return entries;
}

function readStrided(scanner: AliasScanner): Attribute {
  const readEntry = (): bigint | null => (scanner.accept("?") ? null : scanner.integer());
  scanner.expect("<");
  const strides = scanner.list("[", "]", readEntry);
  let offset: bigint | null = 0n;
  if (scanner.accept(",")) {
    scanner.expect("offset");
    scanner.expect(":");
    offset = readEntry();
  }
  scanner.expect(">");
  return { kind: "strided", strides, offset };
}

function readSymbolReference(scanner: AliasScanner): Attribute {
  const name = scanner.symbol();
  const nested: string[] = [];
  while (scanner.acceptPattern(/::/y)) nested.push(scanner.symbol());
  return nested.length > 0 ? { kind: "symbol", name, nested } : { kind: "symbol", name };
}

function readDistinct(scanner: AliasScanner): Attribute {
  scanner.expect("[");
  const id = scanner.integer();
  scanner.expect("]");
  return { kind: "opaque", text: `distinct[${id}]${scanner.at("<") ? scanner.verbatim() : scanner.expected("'<'")}` };
}

function readLocation(scanner: AliasScanner): Attribute {
  return {
    kind: "opaque",
    text: `loc${scanner.at("(") ? scanner.verbatim({ isLocation: true }) : scanner.expected("'('")}`,
  };
}

function asEnum(text: string): Attribute | undefined {
  const [, dialect, mnemonic, word] = SPACED_ENUM.exec(text) ?? [];
  if (word) return enumAttr(`${dialect}.${mnemonic}`, [word]);
  const [, name, body] = ENUM.exec(text) ?? [];
  const words = body?.split(",").map((item) => item.trim());
  if (!words?.every((item) => /^\w+$/.test(item))) return undefined;
  const cases = words.filter((item) => item !== "none");
  return enumAttr(name, cases);
}

function readDialectAttribute(scanner: AliasScanner, known: Type | undefined): Attribute {
  if (scanner.atAlias()) return scanner.alias();
  if (atLoopAnnotation(scanner)) return readLoopAnnotation(scanner);
  const mayBeEnum = /^#(arith|vector|llvm|index)\b(?!\.di_)/.test(scanner.token);
  const text = scanner.dialectText();
  const enumeration = mayBeEnum && asEnum(text);
  if (enumeration) return enumeration;
  if (known || !scanner.accept(":")) return { kind: "opaque", text };
  const type = readType(scanner);
  return typedOpaqueAttr(`${text} : ${spellType(type)}`, type);
}

/** Each reads what follows its keyword. */
const keywordReaders = new Map<string, (scanner: AliasScanner) => Attribute>([
  ["unit", () => unitAttr],
  ["array", readDenseArray],
  ["strided", readStrided],
  ["distinct", readDistinct],
  ["loc", readLocation],
  ["affine_map", (scanner) => ({ kind: "affineMap", map: scanner.inAngles(() => readAffineMap(scanner)) })],
  ["affine_set", (scanner) => ({ kind: "integerSet", set: scanner.inAngles(() => readIntegerSet(scanner)) })],
]);

function readAnyAttribute(scanner: AliasScanner, known: Type | undefined): Attribute {
  const { kind, token } = scanner;
  if (kind === "integer" || kind === "float" || ["-", "true", "false"].includes(token))
    return readNumber(scanner, known);
  if (kind === "#") return readDialectAttribute(scanner, known);
  if (kind === "@") return readSymbolReference(scanner);
  if (kind === "string") {
    const bytes = scanner.string();
    return !known && scanner.accept(":") ? { kind, bytes, type: readType(scanner) } : { kind, bytes };
  }
  if (token === "[") return arrayAttr(scanner.list("[", "]", () => readAttribute(scanner)));
  if (token === "{") return { kind: "dictionary", entries: readDictionary(scanner) };
  if (["dense", "sparse", "dense_resource"].includes(token)) return readElementsAttribute(scanner, known);
  const readRest = keywordReaders.get(token);
  if (!readRest) return atType(scanner) ? typeAttr(readType(scanner)) : scanner.expected("an attribute");
  scanner.next();
  return readRest(scanner);
}

/** With `known`, a literal has that type and no `: type` after it. */
export function readAttribute(scanner: AliasScanner, known?: Type): Attribute {
  return scanner.nested(() => readAnyAttribute(scanner, known));
}
