/** Global variables, aliases and the heads of functions. */

import { CoreBuilder } from "../../../dialects/core-builder.js";
import { type TypedConstant, typedConstantAttr } from "../../../dialects/llvm/constants.js";
import { FUNCTION_ATTRIBUTES, linkages, stringsAttr } from "../../../dialects/llvm/functions.js";
import type { NamedAttributes } from "../../../ir/attribute-map.js";
import { enumAttr, integerAttr, typeAttr, unitAttr } from "../../../ir/attributes.js";
import type { AttributeName, OpName } from "../../../ir/names.js";
import { Block, Operation, Region } from "../../../ir/operation.js";
import { words } from "../../../ir/text.js";
import { i32, llvmFunctionType, ptr } from "../../../ir/types.js";
import { extra, functionConstants } from "../vocabulary.js";
import { type Attachments, readAttachment } from "./attachments.js";
import { parameterList, readCallingConvention, readFunctionAttributes, readParameterAttributes } from "./attributes.js";
import { readConstant, readTypedConstant } from "./constants.js";
import { nameOf, type Token } from "./lexer.js";
import { ConstantPool } from "./materialize.js";
import type { Reader } from "./reader.js";
import type { Parameter } from "./symbols.js";
import { readAddressSpace, readType, readValueType, resultTypes } from "./types.js";

const linkageWords = new Set(linkages);
const qualifiers = words(`dso_local dso_preemptable default hidden protected dllimport dllexport thread_local
  unnamed_addr local_unnamed_addr externally_initialized`);
const placementsWithText = words("section partition code_model gc");
const sanitizerWords = words("no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit");

export interface Entity {
  readonly token: Token;
  readonly op: Operation;
  readonly attachments: Attachments;
  /** The name of its comdat, whose kind is defined elsewhere. */
  readonly comdat?: string;
  /** Of an alias. */
  readonly target?: TypedConstant;
  /** Of a function with a body, which starts at token `bodyStart`. */
  readonly definition?: { readonly parameters: readonly Parameter[]; readonly bodyStart: number };
}

/** Collects the many optional parts that globals and functions share. */
class Parts {
  readonly attributes: NamedAttributes = {};
  readonly attachments: Attachments = new Map();
  readonly linkage: string | undefined;
  private readonly qualifiers: string[] = [];
  private readonly placement: string[] = [];
  private comdat: string | undefined;

  constructor(private readonly reader: Reader) {
    this.linkage = reader.acceptAny(linkageWords);
    this.attributes.linkage = enumAttr("llvm.linkage", [this.linkage ?? "external"]);
    this.readQualifiers();
  }

  readQualifiers(): void {
    const { reader } = this;
    for (let start = reader.position; reader.acceptAny(qualifiers); start = reader.position) {
      if (reader.at("(")) reader.skipGroup();
      this.qualifiers.push(reader.spelling(start));
    }
  }

  readSuffix(symbol: Token): boolean {
    const { reader } = this;
    const start = reader.position;
    if (reader.accept("align")) this.attributes.alignment = integerAttr(reader.alignment());
    else if (reader.accept("comdat")) {
      this.comdat = nameOf(reader.at("(") ? reader.parenthesized(() => reader.take("comdat", "a comdat")) : symbol);
    } else if (reader.acceptAny(placementsWithText)) {
      reader.take("string", "a string");
      this.placement.push(reader.spelling(start));
    } else if (reader.acceptAny(sanitizerWords)) this.placement.push(reader.spelling(start));
    else return readAttachment(reader, this.attachments);
    return true;
  }

  setStrings(name: AttributeName, texts: readonly string[]): void {
    if (texts.length > 0) this.attributes[name] = stringsAttr(texts);
  }

  entity(name: OpName, token: Token, regions = [new Region()]): Entity {
    this.setStrings(extra.qualifiers, this.qualifiers);
    this.setStrings(extra.placement, this.placement);
    const op = new Operation(name, this.reader.locate(token), { attributes: this.attributes, regions });
    return { token, op, attachments: this.attachments, comdat: this.comdat };
  }
}

function readAlias(reader: Reader, token: Token, parts: Parts): Entity {
  const isResolved = reader.next().text === "ifunc";
  const type = typeAttr(readType(reader));
  reader.expect(",");
  // A constant expression stands here without its type.
  const isUntyped = /^(bitcast|getelementptr|addrspacecast|inttoptr)$/.test(reader.peek().text);
  const target = isUntyped ? { type: ptr, value: readConstant(reader, ptr) } : readTypedConstant(reader);
  while (reader.accept(",")) {
    if (!parts.readSuffix(token)) reader.expected("a partition");
  }
  if (isResolved) {
    const resolving = { i_func_type: type, resolver: target.value, resolver_type: typeAttr(target.type) };
    Object.assign(parts.attributes, resolving);
    return parts.entity("llvm.mlir.ifunc", token, []);
  }
  parts.attributes.alias_type = type;
  const builder = new CoreBuilder({ location: reader.locate(token) }, new Block());
  builder.create("llvm.return", { operands: [new ConstantPool(builder).get(target)] });
  const isFinal = !["weak", "linkonce"].includes(parts.linkage ?? "");
  const entity = parts.entity("llvm.mlir.alias", token, [new Region([builder.block])]);
  return { ...entity, target: isFinal ? target : undefined };
}

export function readGlobal(reader: Reader): Entity {
  const token = reader.next();
  reader.expect("=");
  const parts = new Parts(reader);
  const { attributes } = parts;
  const addressSpace = readAddressSpace(reader);
  parts.readQualifiers();
  if (reader.at("alias") || reader.at("ifunc")) return readAlias(reader, token, parts);
  if (reader.accept("constant")) attributes.constant = unitAttr;
  else if (!reader.accept("global")) reader.expected("'global', 'constant' or 'alias'");
  const type = readValueType(reader);
  attributes.global_type = typeAttr(type);
  attributes.addr_space = integerAttr(addressSpace, i32);
  if (parts.linkage !== "external" && parts.linkage !== "extern_weak") attributes.value = readConstant(reader, type);
  while (reader.accept(",")) {
    if (!parts.readSuffix(token)) reader.expected("'align', 'section', 'comdat' or metadata");
  }
  parts.setStrings(FUNCTION_ATTRIBUTES, readFunctionAttributes(reader));
  return parts.entity("llvm.mlir.global", token);
}

function readParameters(reader: Reader) {
  const listed = reader.list("(", ")", () => {
    if (reader.accept("...")) return [];
    const type = readValueType(reader);
    const attributes = readParameterAttributes(reader);
    return [{ type, attributes, token: reader.peek().kind === "local" ? reader.next() : undefined }];
  });
  return { parameters: listed.flat(), variadic: listed.at(-1)?.length === 0 };
}

/** Passes over the body, which is read once all symbols are known. */
export function readFunctionHead(reader: Reader): Entity {
  const isDefinition = reader.next().text === "define";
  // A declaration has its attachments in front. They describe it for debuggers and sanitizers.
  while (readAttachment(reader, new Map()));
  const parts = new Parts(reader);
  const { attributes } = parts;
  attributes[extra.callingConvention] = readCallingConvention(reader);
  attributes.res_attrs = parameterList([readParameterAttributes(reader)]);
  const result = readType(reader);
  const token = reader.take("global", "the name of the function");
  const { parameters, variadic } = readParameters(reader);
  const inputs = parameters.map(({ type }) => type);
  attributes.function_type = typeAttr(llvmFunctionType(inputs, resultTypes(result), variadic));
  attributes.arg_attrs = parameterList(parameters.map((parameter) => parameter.attributes));
  parts.readQualifiers();
  if (readAddressSpace(reader) !== 0) reader.fail("functions in other address spaces are not supported", token);
  const promises = readFunctionAttributes(reader);
  while (parts.readSuffix(token)) promises.push(...readFunctionAttributes(reader));
  parts.setStrings(FUNCTION_ATTRIBUTES, promises);
  for (const word of functionConstants) {
    if (reader.accept(word)) attributes[`lanebook.${word}`] = typedConstantAttr(readTypedConstant(reader));
  }
  while (readAttachment(reader, parts.attachments));
  const entity = parts.entity("llvm.func", token);
  if (!isDefinition) return entity;
  const bodyStart = reader.position;
  if (!reader.at("{")) reader.expected("'{'");
  reader.skipGroup();
  return { ...entity, definition: { parameters, bodyStart } };
}
