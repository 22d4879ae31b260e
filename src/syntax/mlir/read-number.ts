/** Numbers, and the attributes that hold many of them. */
import { spellType, typedOpaqueAttr } from "../../dialects/declaration/index.js";
import {
  type Attribute,
  denseAttr,
  floatAttr,
  floatAttrFromBits,
  integerAttr,
  type NumberAttr,
} from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { isIeeeFloat } from "../../ir/floats.js";
import type { Location } from "../../ir/location.js";
import {
  DYNAMIC,
  type FloatType,
  f64,
  type IndexType,
  type IntegerType,
  i1,
  i64,
  isInteger,
  type Type,
} from "../../ir/types.js";
import type { AliasScanner } from "./aliases.js";
import { readType } from "./read-type.js";

type NumberType = IntegerType | IndexType | FloatType;

/** A number before its type is known. */
interface Literal {
  readonly start: number;
  readonly isNegative: boolean;
  readonly token: string;
}

function isModelled(type: Type): type is NumberType {
  return isInteger(type) || (type.kind === "float" && isIeeeFloat(type));
}

function readLiteral(scanner: AliasScanner): Literal {
  const { start } = scanner;
  const isNegative = scanner.accept("-");
  const isBool = !isNegative && (scanner.at("true") || scanner.at("false"));
  if (!isBool && !scanner.is("integer") && !scanner.is("float")) scanner.expected("a number");
  return { start, isNegative, token: scanner.next() };
}

function integerFits(value: bigint, type: IntegerType | IndexType): boolean {
  const signedness = type.kind === "index" ? "signed" : type.signedness;
  const fitsSigned = signedness !== "unsigned" && value === BigInt.asIntN(type.width, value);
  return fitsSigned || (signedness !== "signed" && value >= 0n && value === BigInt.asUintN(type.width, value));
}

function toNumber(scanner: AliasScanner, { start, isNegative, token }: Literal, type: NumberType): NumberAttr {
  const refuse = (why: string): never =>
    fail(scanner.locationAt(start), `${isNegative ? "-" : ""}${token.slice(0, 40)} ${why} ${spellType(type)}`);
  if (token === "true" || token === "false") {
    return type.kind === "integer" && type.width === 1
      ? integerAttr(token === "true" ? 1 : 0, type)
      : refuse("is no value of type");
  }
  if (token.includes(".")) {
    return type.kind === "float"
      ? floatAttr(isNegative ? -Number(token) : Number(token), type)
      : refuse("is no value of type");
  }
  const value = isNegative ? -BigInt(token) : BigInt(token);
  if (type.kind !== "float") return integerFits(value, type) ? integerAttr(value, type) : refuse("is out of range for");
  if (!token.startsWith("0x")) refuse("needs a decimal point to be an");
  return !isNegative && value >> BigInt(type.width) === 0n
    ? floatAttrFromBits(value, type)
    : refuse("is no bit pattern of");
}

/** With `known`, no `: type` follows the number. */
export function readNumber(scanner: AliasScanner, known?: Type): Attribute {
  const literal = readLiteral(scanner);
  const { start, isNegative, token } = literal;
  if (token === "true" || token === "false") return toNumber(scanner, literal, known && isModelled(known) ? known : i1);
  const type = known ?? (scanner.accept(":") ? readType(scanner) : token.includes(".") ? f64 : i64);
  if (!isInteger(type) && type.kind !== "float")
    fail(scanner.locationAt(start), `a number cannot have type ${spellType(type)}`);
  if (type.kind !== "float" || isIeeeFloat(type)) return toNumber(scanner, literal, type);
  // Only checks the literal's form.
  toNumber(scanner, literal, f64);
  return typedOpaqueAttr(`${isNegative ? "-" : ""}${token} : ${spellType(type)}`, type);
}

/** What follows `array`: `<i64: 1, 2>`. */
export function readDenseArray(scanner: AliasScanner): Attribute {
  scanner.expect("<");
  const { location } = scanner;
  const element = readType(scanner);
  if (!isModelled(element)) fail(location, `an array cannot hold elements of type ${spellType(element)}`);
  if (scanner.accept(">")) return { kind: "denseArray", element, elements: [] };
  const elements = scanner.list(":", ">", () => toNumber(scanner, readLiteral(scanner), element));
  return { kind: "denseArray", element, elements };
}

function readRows(scanner: AliasScanner, shape: readonly number[], element: NumberType, into: NumberAttr[]): void {
  if (shape.length === 0) {
    into.push(toNumber(scanner, readLiteral(scanner), element));
    return;
  }
  const { start } = scanner;
  const [size, ...inner] = shape;
  const { length } = scanner.list("[", "]", () => readRows(scanner, inner, element, into));
  if (length !== size) fail(scanner.locationAt(start), `this list has ${length} elements, but its type has ${size}`);
}

/** Elements are little-endian and padded to whole bytes, but those of `i1` are packed eight to a byte. */
function decodeHex(hex: string, count: number, element: NumberType, location: Location): NumberAttr[] {
  if (!hex.startsWith("0x") || /[^\da-fA-F]/.test(hex.slice(2)) || hex.length % 2 !== 0) {
    fail(location, "expected a string of hexadecimal bytes that starts with 0x");
  }
  const bytes = Uint8Array.from(hex.slice(2).match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  const size = Math.max(1, Math.ceil(element.width / 8));
  const isPacked = element.width === 1;
  const isSplat = bytes.length === size && (!isPacked || bytes[0] === 0 || bytes[0] === 0xff);
  const needed = isPacked ? Math.ceil(count / 8) : count * size;
  if (!isSplat && bytes.length !== needed)
    fail(location, `this has ${bytes.length} bytes, but its type needs ${needed}`);
  const bitsAt = (position: number): bigint => {
    if (isPacked) return BigInt((bytes[position >> 3] >> (position & 7)) & 1);
    return bytes
      .subarray(position * size, (position + 1) * size)
      .reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
  };
  return Array.from({ length: isSplat ? 1 : count }, (_, position) =>
    element.kind === "float" ? floatAttrFromBits(bitsAt(position), element) : integerAttr(bitsAt(position), element),
  );
}

function readElements(scanner: AliasScanner, shape: readonly number[], element: NumberType): NumberAttr[] {
  const count = shape.reduce((product, size) => product * size, 1);
  const { location } = scanner;
  if (scanner.is("string")) return decodeHex(scanner.string(), count, element, location);
  const elements: NumberAttr[] = [];
  if (count > 0 || !scanner.at(">")) readRows(scanner, scanner.at("[") ? shape : [], element, elements);
  return elements;
}

/** `dense<...>`, `sparse<...>` or `dense_resource<...>`. The type comes last, so the elements are read in a second go. */
export function readElementsAttribute(scanner: AliasScanner, known?: Type): Attribute {
  const { location } = scanner;
  const keyword = scanner.next();
  const bodyStart = scanner.start;
  const body = scanner.at("<") ? scanner.bracketed() : scanner.expected("'<'");
  if (!known) scanner.expect(":");
  const type = known ?? readType(scanner);
  if (!("shape" in type) || type.shape.includes(DYNAMIC)) {
    fail(location, `a ${keyword} constant needs a type with a static shape, not ${spellType(type)}`);
  }
  if (keyword !== "dense" || !isModelled(type.element))
    return typedOpaqueAttr(`${keyword}${body} : ${spellType(type)}`, type);

  const end = scanner.previousEnd;
  scanner.seek(bodyStart + 1);
  const elements = readElements(scanner, type.shape, type.element);
  scanner.expect(">");
  scanner.seek(end);
  return denseAttr(type, elements);
}
