import { spellType } from "../../../dialects/declaration/index.js";
import { typeAttr } from "../../../ir/attributes.js";
import { checkLimit } from "../../../ir/limits.js";
import { largest, memoized } from "../../../ir/lists.js";
import {
  arrayType,
  i64,
  integerType,
  llvmFunctionType,
  opaqueType,
  pointerType,
  structType,
  type Type,
  vectorType,
} from "../../../ir/types.js";
import { primitiveTypes, voidType } from "../vocabulary.js";
import { WHOLE_MODULE_REMEDY } from "./dumps.js";
import { nameOf } from "./lexer.js";
import type { Reader } from "./reader.js";

const MAX_INTEGER_WIDTH = 2 ** 23;

/** Stands for a named type within its own definition, where only a typed pointer may refer to it. */
const unfinished = opaqueType("!llvm.struct<()>");

export function readAddressSpace(reader: Reader): number {
  return reader.accept("addrspace") ? reader.parenthesized(() => reader.count()) : 0;
}

function readStruct(reader: Reader, name?: string): Type {
  const packed = reader.accept("<");
  const fields = reader.list("{", "}", () => readValueType(reader));
  if (packed) reader.expect(">");
  return structType(fields, { name, packed });
}

function atStruct(reader: Reader): boolean {
  return reader.at("{") || (reader.at("<") && reader.peek(1).text === "{");
}

/** Reads what follows `%name = type`. */
export function readTypeDefinition(reader: Reader, name: string): Type {
  if (reader.accept("opaque")) return structType([], { name, opaque: true });
  return atStruct(reader) ? readStruct(reader, name) : readType(reader);
}

function containsItself(type: Type): boolean {
  if (type.kind === "struct") return type.fields.some((field) => field.kind !== "struct" && containsItself(field));
  return type.kind === "array" ? containsItself(type.element) : type === unfinished;
}

/** Named types nest without nesting in the text. Each is measured as it is defined, so this recurses little. */
const depthOf: (type: Type) => number = memoized((type: Type) => {
  const members = type.kind === "struct" ? type.fields : type.kind === "array" ? [type.element] : [];
  return largest(members.map((member) => 1 + depthOf(member)));
});

/** Its layout decides every address, so it cannot be guessed. */
function undefinedType({ definitions }: Reader, name: string): string {
  if (!definitions.isExcerpt) return `use of undefined type ${name}`;
  return `use of undefined type ${name}; paste its line '${name} = type { ... }' above the function, or ${WHOLE_MODULE_REMEDY}`;
}

function readNamedType(reader: Reader): Type {
  const token = reader.next();
  const name = nameOf(token);
  const { types } = reader.definitions;
  const known = types.get(name) ?? reader.fail(undefinedType(reader, token.text), token);
  if (typeof known !== "number") return known;
  if (reader.at("*") || reader.at("addrspace")) return unfinished;
  types.set(name, unfinished);
  const type = readTypeDefinition(reader.fork(known), name);
  if (containsItself(type)) reader.fail(`the type ${token.text} contains itself`, token);
  checkLimit("nestingDepth", depthOf(type), reader.locate(token));
  types.set(name, type);
  return type;
}

function readVector(reader: Reader): Type {
  const start = reader.next();
  const scalable = reader.accept("vscale");
  if (scalable) reader.expect("x");
  const lanes = reader.count();
  reader.expect("x");
  const element = readType(reader);
  reader.expect(">");
  if (lanes === 0) reader.fail("a vector has at least one lane", start);
  checkLimit("vectorSize", lanes, reader.locate(start));
  if (!["integer", "float", "pointer"].includes(element.kind)) {
    reader.fail("the lanes of a vector must be integers, floats or pointers", start);
  }
  return vectorType([lanes], element, [scalable]);
}

function readArray(reader: Reader): Type {
  reader.expect("[");
  const count = reader.count();
  reader.expect("x");
  const element = readValueType(reader);
  reader.expect("]");
  return arrayType(count, element);
}

function readTargetType(reader: Reader): Type {
  const parameters = reader.list("(", ")", () =>
    /^["\d]/.test(reader.peek().text) ? reader.next().text : spellType(readType(reader)),
  );
  return opaqueType(`!llvm.target<${parameters.join(", ")}>`);
}

function readBaseType(reader: Reader): Type {
  const { kind, text } = reader.peek();
  if (reader.accept("ptr")) return pointerType(readAddressSpace(reader));
  if (/^i\d+$/.test(text)) {
    const width = Number(text.slice(1));
    if (width === 0 || width > MAX_INTEGER_WIDTH) reader.fail(`an integer has 1 to ${MAX_INTEGER_WIDTH} bits`);
    reader.next();
    return integerType(width);
  }
  const primitive = primitiveTypes.get(text);
  if (primitive) {
    reader.next();
    return primitive;
  }
  if (reader.accept("x86_mmx")) return vectorType([1], i64);
  return reader.nested(() => {
    if (kind === "local") return readNamedType(reader);
    if (atStruct(reader)) return readStruct(reader);
    if (text === "<") return readVector(reader);
    if (text === "[") return readArray(reader);
    return reader.accept("target") ? readTargetType(reader) : reader.expected("a type");
  });
}

export function resultTypes(type: Type): Type[] {
  return type === voidType ? [] : [type];
}

function readFunctionType(reader: Reader, result: Type): Type {
  const inputs = reader.list("(", ")", () => (reader.accept("...") ? [] : [readValueType(reader)]));
  return llvmFunctionType(inputs.flat(), resultTypes(result), inputs.at(-1)?.length === 0);
}

/** A typed pointer, such as `i32*`, is read as `ptr`. */
export function readType(reader: Reader): Type {
  const start = reader.position;
  let type = readBaseType(reader);
  for (;;) {
    if (reader.at("(")) type = reader.nested(() => readFunctionType(reader, type));
    else if (reader.at("*") || reader.at("addrspace")) {
      type = pointerType(readAddressSpace(reader));
      reader.expect("*");
    } else break;
  }
  reader.markHole(start, typeAttr(type));
  return type;
}

/** A type that values can have. */
export function readValueType(reader: Reader): Type {
  const token = reader.peek();
  const type = readType(reader);
  return type === voidType || type.kind === "llvmFunction" ? reader.expected("the type of a value", token) : type;
}
