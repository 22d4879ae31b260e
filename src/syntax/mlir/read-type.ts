import { spellType } from "../../dialects/declaration/index.js";
import type { Attribute } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import {
  arrayType,
  bf16,
  complexType,
  DYNAMIC,
  f16,
  f32,
  f64,
  floatType,
  functionType,
  index,
  integerType,
  llvmFunctionType,
  memrefType,
  opaqueType,
  pointerType,
  structType,
  type Type,
  tensorType,
  tupleType,
  unrankedMemrefType,
  unrankedTensorType,
  vectorType,
} from "../../ir/types.js";
import type { AliasScanner } from "./aliases.js";
import { readAttribute } from "./read-attribute.js";

const MAX_INTEGER_WIDTH = 2 ** 24 - 1;
const INTEGER_TYPE = /^([su]?)i(\d+)$/;
const DIMENSION = /(?:(\d+|\?)|\[\s*(\d+)\s*\])\s*x/y;
const UNRANKED = /\*\s*x/y;

// biome-ignore format: a list of names
const otherFloats = [
  "f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ",
  "f8E3M4", "f8E8M0FNU", "f80", "f128",
].map((name) => floatType(name, Number.parseInt(name.slice(1), 10)));

const namedTypes = new Map<string, Type>([
  ["index", index],
  ["none", opaqueType("none")],
  ...[f16, bf16, f32, f64, floatType("tf32", 19), ...otherFloats].map((type) => [type.name, type] as const),
]);

const llvmVoid = opaqueType("!llvm.void");
const otherLlvmTypes = ["void", "token", "label", "metadata", "ppc_fp128", "x86_amx", "target"];

function checkedSize(size: number, location: Location): number {
  return Number.isSafeInteger(size) && size >= 0 ? size : fail(location, "this size is out of range");
}

function readShape(
  scanner: AliasScanner,
  of: "vector" | "memref" | "tensor",
): { shape: number[]; scalable: boolean[] } {
  const shape: number[] = [];
  const scalable: boolean[] = [];
  const { location } = scanner;
  for (let match = scanner.acceptPattern(DIMENSION); match; match = scanner.acceptPattern(DIMENSION)) {
    const [, fixed, scaled] = match;
    shape.push(fixed === "?" ? DYNAMIC : checkedSize(Number(fixed ?? scaled), location));
    scalable.push(scaled !== undefined);
    scanner.reachDepth(shape.length);
  }
  if (of === "vector" && shape.some((size) => size <= 0)) fail(location, "a vector's sizes must be positive constants");
  if (of !== "vector" && scalable.includes(true)) fail(location, `a ${of} cannot have a scalable size`);
  return { shape, scalable };
}

const scalarKinds: Type["kind"][] = ["integer", "index", "float", "pointer", "opaque"];
const elementKinds: Record<string, readonly Type["kind"][]> = {
  complex: ["integer", "float"],
  vector: scalarKinds,
  memref: [...scalarKinds, "complex", "vector", "memref", "unrankedMemref"],
  tensor: [...scalarKinds, "complex", "vector", "array", "struct"],
};

function readElement(scanner: AliasScanner, container: string): Type {
  const { start } = scanner;
  const element = readType(scanner);
  if (elementKinds[container].includes(element.kind) && element !== namedTypes.get("none")) return element;
  fail(scanner.locationAt(start), `a ${container} cannot hold elements of type ${spellType(element)}`);
}

function isIdentity(layout: Attribute): boolean {
  if (layout.kind !== "affineMap") return false;
  const { dims, results } = layout.map;
  return results.length === dims && results.every((expr, at) => expr.kind === "dim" && expr.position === at);
}

function layoutRank(attribute: Attribute | undefined): number | undefined {
  if (attribute?.kind === "strided") return attribute.strides.length;
  return attribute?.kind === "affineMap" ? attribute.map.dims : undefined;
}

/** The identity layout and memory space 0 are the defaults, so types with and without them are the same. */
function readMemref(scanner: AliasScanner): Type {
  const shape = scanner.acceptPattern(UNRANKED) ? undefined : readShape(scanner, "memref").shape;
  const element = readElement(scanner, "memref");
  const readExtra = (): Attribute | undefined => (scanner.accept(",") ? readAttribute(scanner) : undefined);
  const { start } = scanner;
  const first = readExtra();
  const rank = layoutRank(first);
  if (rank !== undefined && rank !== shape?.length) {
    fail(scanner.locationAt(start), `a layout of rank ${rank} does not fit this memref's shape`);
  }
  const [layout, stated] = rank === undefined ? [undefined, first] : [first, readExtra()];
  if (layoutRank(stated) !== undefined) fail(scanner.locationAt(start), "a memref has at most one layout");
  const space = stated?.kind === "integer" && stated.value === 0n ? undefined : stated;
  if (!shape) return unrankedMemrefType(element, space);
  return memrefType(shape, element, layout && isIdentity(layout) ? undefined : layout, space);
}

function readTensor(scanner: AliasScanner): Type {
  if (scanner.acceptPattern(UNRANKED)) return unrankedTensorType(readElement(scanner, "tensor"));
  const { shape } = readShape(scanner, "tensor");
  return tensorType(shape, readElement(scanner, "tensor"), scanner.accept(",") ? readAttribute(scanner) : undefined);
}

function readVector(scanner: AliasScanner): Type {
  const { shape, scalable } = readShape(scanner, "vector");
  return vectorType(shape, readElement(scanner, "vector"), scalable);
}

/** Inside an LLVM type, the LLVM types may drop their prefix. */
function readLlvmMember(scanner: AliasScanner): Type {
  const name = `!llvm.${scanner.token}`;
  if (bodyReaders.has(name)) return scanner.nested(() => readParameterized(scanner, name));
  return otherLlvmTypes.includes(scanner.token) ? opaqueType(`!llvm.${scanner.dialectText()}`) : readType(scanner);
}

function readLlvmField(scanner: AliasScanner): Type {
  const { location } = scanner;
  const type = readLlvmMember(scanner);
  const isUnsized = type === llvmVoid || type.kind === "function" || type.kind === "llvmFunction";
  return isUnsized ? fail(location, `${spellType(type)} cannot be an element or a parameter`) : type;
}

function readLlvmArray(scanner: AliasScanner): Type {
  const { location } = scanner;
  const count = scanner.acceptPattern(DIMENSION)?.[1] ?? scanner.expected("a length, as in '4 x i32'");
  return arrayType(checkedSize(Number(count), location), readLlvmField(scanner));
}

function readLlvmStruct(scanner: AliasScanner): Type {
  const name = scanner.is("string") ? scanner.quotedName() : undefined;
  if (name !== undefined) {
    if (scanner.at(">")) fail(scanner.location, "a struct that contains itself is not supported");
    scanner.expect(",");
    if (scanner.accept("opaque")) return structType([], { name, opaque: true });
  }
  const packed = scanner.accept("packed");
  const fields = scanner.list("(", ")", () => readLlvmField(scanner));
  return structType(fields, { name, packed });
}

function readLlvmFunction(scanner: AliasScanner): Type {
  const result = readLlvmMember(scanner);
  let variadic = false;
  const inputs = scanner.list("(", ")", () => {
    if (variadic) fail(scanner.location, "no parameter may follow '...'");
    variadic = scanner.accept("...");
    return variadic ? [] : [readLlvmField(scanner)];
  });
  return llvmFunctionType(inputs.flat(), result === llvmVoid ? [] : [result], variadic);
}

function readLlvmPointer(scanner: AliasScanner): Type {
  const { location } = scanner;
  return pointerType(checkedSize(Number(scanner.expectKind("integer", "an address space")), location));
}

/** Each reads what stands between the angle brackets. */
const bodyReaders = new Map<string, (scanner: AliasScanner) => Type>([
  ["vector", readVector],
  ["memref", readMemref],
  ["tensor", readTensor],
  ["complex", (scanner) => complexType(readElement(scanner, "complex"))],
  ["!llvm.ptr", readLlvmPointer],
  ["!llvm.array", readLlvmArray],
  ["!llvm.struct", readLlvmStruct],
  ["!llvm.func", readLlvmFunction],
]);

function readParameterized(scanner: AliasScanner, name: string): Type {
  const readBody = bodyReaders.get(name) ?? scanner.expected("a type");
  scanner.next();
  if (name === "!llvm.ptr" && !scanner.at("<")) return pointerType();
  return scanner.inAngles(() => readBody(scanner));
}

function readTypeList(scanner: AliasScanner, open: string, close: string): Type[] {
  return scanner.list(open, close, () => readType(scanner));
}

export function readResultTypes(scanner: AliasScanner): Type[] {
  return scanner.at("(") ? readTypeList(scanner, "(", ")") : [readType(scanner)];
}

function readCompound(scanner: AliasScanner): Type {
  if (scanner.at("(")) {
    const inputs = readTypeList(scanner, "(", ")");
    scanner.expect("->");
    return functionType(inputs, readResultTypes(scanner));
  }
  if (scanner.accept("tuple")) return tupleType(readTypeList(scanner, "<", ">"));
  if (!scanner.is("!") || bodyReaders.has(scanner.token)) return readParameterized(scanner, scanner.token);
  if (!scanner.atAlias()) return opaqueType(scanner.dialectText());
  const alias = scanner.alias();
  return alias.kind === "type" ? alias.type : scanner.expected("a type");
}

export function atType({ token, kind }: AliasScanner): boolean {
  const isCompound = kind === "!" || token === "(" || token === "tuple" || bodyReaders.has(token);
  return isCompound || namedTypes.has(token) || INTEGER_TYPE.test(token);
}

export function readType(scanner: AliasScanner): Type {
  const type = namedTypes.get(scanner.token) ?? integerTypeAt(scanner);
  if (!type) return scanner.nested(() => readCompound(scanner));
  scanner.next();
  return type;
}

function integerTypeAt(scanner: AliasScanner): Type | undefined {
  const [, sign, width] = INTEGER_TYPE.exec(scanner.token) ?? [];
  if (width === undefined) return undefined;
  if (Number(width) > MAX_INTEGER_WIDTH) fail(scanner.location, `an integer has at most ${MAX_INTEGER_WIDTH} bits`);
  return integerType(Number(width), sign === "s" ? "signed" : sign === "u" ? "unsigned" : "signless");
}
