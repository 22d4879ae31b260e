/** `call`, `invoke` and `callbr`. */

import { SCOPE_DECLARATION } from "../../../dialects/llvm/alias-tags.js";
import { CALL_EFFECTS, FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../../dialects/llvm/functions.js";
import {
  type Attribute,
  dictionaryAttr,
  enumAttr,
  integersAttr,
  stringAttr,
  symbolAttr,
  typeAttr,
} from "../../../ir/attributes.js";
import { sameItems } from "../../../ir/lists.js";
import { type Operation, typesOf, type Value } from "../../../ir/operation.js";
import { signatureOf } from "../../../ir/symbols.js";
import { words } from "../../../ir/text.js";
import { i32, type LlvmFunctionType, llvmFunctionType, opaqueType, pointerType, type Type } from "../../../ir/types.js";
import { extra, fastMathFlags, voidType } from "../vocabulary.js";
import {
  effectsAllowedBy,
  type ParameterAttributes,
  parameterList,
  readCallingConvention,
  readFunctionAttributes,
  readParameterAttributes,
} from "./attributes.js";
import type { Body } from "./body.js";
import { each, type InstructionReader } from "./instructions.js";
import { buildIntrinsic, type Call } from "./intrinsics.js";
import { nameOf, type Token } from "./lexer.js";
import { readMetadata } from "./metadata.js";
import { flagAttributes } from "./operations.js";
import { readAddressSpace, readType, readValueType, resultTypes } from "./types.js";

const metadataType = opaqueType("!llvm.metadata");
const assemblyFlags = words("sideeffect alignstack inteldialect unwind");

interface Argument {
  readonly type: Type;
  readonly attributes: ParameterAttributes;
  /** Metadata is no value. */
  readonly value?: Value;
}

interface CallSite extends Call {
  readonly callee: Token | Value | undefined;
  readonly signature: LlvmFunctionType;
  readonly convention: Attribute | undefined;
  readonly resultAttributes: ParameterAttributes;
  readonly functionAttributes: readonly string[];
  /** Why no op can stand for it. */
  readonly obstacle: string | undefined;
}

function readMetadataArgument(body: Body): void {
  const { reader } = body;
  const start = reader.position;
  if (!reader.peek().text.startsWith("!")) {
    body.typedValue();
    return;
  }
  const data = body.module.annotator.graph.asData(readMetadata(reader));
  if (!data) reader.fail("only metadata of strings and numbers is supported as an argument", reader.tokens[start]);
  else reader.markHole(start, dictionaryAttr([["metadata", data]]));
}

function readArgument(body: Body): Argument {
  const type = readValueType(body.reader);
  const attributes = readParameterAttributes(body.reader);
  if (type !== metadataType) return { type, attributes, value: body.value(type) };
  readMetadataArgument(body);
  return { type, attributes };
}

/** A symbol's token, an address, or nothing for inline assembly. */
function readCallee(body: Body, addressSpace: number): Token | Value | undefined {
  const { reader } = body;
  if (reader.peek().kind === "global") {
    const token = reader.next();
    reader.markHole(reader.position - 1, symbolAttr(nameOf(token)));
    return token;
  }
  if (!reader.accept("asm")) return body.value(pointerType(addressSpace));
  reader.acceptAll(assemblyFlags);
  reader.take("string", "the assembly text");
  reader.expect(",");
  reader.take("string", "the constraints");
  return undefined;
}

function readBundles(body: Body): boolean {
  const { reader } = body;
  if (!reader.at("[")) return false;
  reader.list("[", "]", () => {
    reader.take("string", "the name of an operand bundle");
    reader.list("(", ")", () => readArgument(body));
  });
  return true;
}

function readCallSite(body: Body): CallSite {
  const { reader } = body;
  const flags = reader.acceptAll(fastMathFlags);
  const convention = readCallingConvention(reader);
  const resultAttributes = readParameterAttributes(reader);
  const addressSpace = readAddressSpace(reader);
  const written = readType(reader);
  const callee = readCallee(body, addressSpace);
  const listed = reader.list("(", ")", () => (reader.accept("...") ? [] : [readArgument(body)]));
  const args = listed.flat();
  const functionAttributes = readFunctionAttributes(reader);
  const types = typesOf(args);
  const signature = written.kind === "llvmFunction" ? written : llvmFunctionType(types, resultTypes(written));
  const values = args.flatMap(({ value }) => value ?? []);
  const obstacles = {
    "inline assembly": callee === undefined,
    // The bundles of an assumption only promise more, so it can do without them.
    "call with operand bundles": readBundles(body) && !(isSymbol(callee) && nameOf(callee) === "llvm.assume"),
    "call with metadata arguments": values.length < args.length,
    "call that forwards variable arguments": args.length < listed.length,
    "call into another address space": addressSpace !== 0,
  };
  return {
    callee,
    signature,
    convention,
    resultAttributes,
    functionAttributes,
    flags,
    args: values,
    argumentAttributes: args.map(({ attributes }) => attributes),
    type: signature.results[0] ?? voidType,
    obstacle: Object.entries(obstacles).find(([, isThere]) => isThere)?.[0],
  };
}

const isSymbol = (callee: CallSite["callee"]): callee is Token => callee !== undefined && "text" in callee;

function calleeOf(body: Body, { callee, signature }: CallSite): Operation | undefined {
  return isSymbol(callee) ? body.module.symbols.use(callee, signature) : undefined;
}

function buildCall(body: Body, site: CallSite, tailKind: string | undefined): Operation {
  const { callee, signature, args } = site;
  const target = calleeOf(body, site);
  const fixed = signature.variadic ? args.slice(0, signature.inputs.length) : args;
  const given = fixed.map(({ type }) => type);
  if (!sameItems(given, signature.inputs)) {
    body.reader.fail("the arguments do not match the type of the call", body.reader.tokens[body.instructionStart]);
  }
  // LLVM lets a call have another type than its callee. Here such a call goes through the address.
  const symbol = isSymbol(callee) ? symbolAttr(nameOf(callee)) : undefined;
  const isDirect = target?.name === "llvm.func" && signatureOf(target) === signature;
  const promises = [...site.functionAttributes, ...(isDirect ? stringsOf(target, FUNCTION_ATTRIBUTES) : [])];
  const effects = effectsAllowedBy(promises);

  const address = symbol && !isDirect ? body.constants.get({ type: pointerType(), value: symbol }) : callee;
  const operands = address && !isSymbol(address) ? [address, ...args] : args;
  const attributes = {
    callee: isDirect ? symbol : undefined,
    var_callee_type: signature.variadic ? typeAttr(signature) : undefined,
    operandSegmentSizes: integersAttr([operands.length, 0], i32),
    op_bundle_sizes: integersAttr([], i32),
    TailCallKind: tailKind ? enumAttr("llvm.tailcallkind", [tailKind]) : undefined,
    arg_attrs: parameterList(site.argumentAttributes),
    res_attrs: parameterList([site.resultAttributes]),
    [extra.callingConvention]: site.convention,
    [FUNCTION_ATTRIBUTES]: site.functionAttributes.length > 0 ? stringsAttr(site.functionAttributes) : undefined,
    [CALL_EFFECTS]: effects && stringsAttr(effects),
    ...flagAttributes("llvm.call", site.flags),
  };
  return body.builder.create("llvm.call", { operands, resultTypes: signature.results, attributes });
}

/** The name of the function that the `call` at the reader's position calls, if its result is `void`. */
export function voidCalleeAhead(body: Body): string | undefined {
  const { reader } = body;
  const skipped = reader.at("tail") ? 1 : 0;
  const [call, type, callee] = [0, 1, 2].map((ahead) => reader.peek(ahead + skipped));
  return call.text === "call" && type.text === "void" && callee.kind === "global" ? nameOf(callee) : undefined;
}

/** Nothing for a scope that an excerpt does not define, since no access can name that either. */
export function readScopeDeclaration(body: Body): Operation | undefined {
  const { reader } = body;
  reader.expect("(", "metadata");
  const { annotator } = body.module;
  const list = annotator.graph.resolve(readMetadata(reader));
  const [scope] = annotator.scopes(list);
  if (scope === undefined && list.kind !== "null") reader.expected("a list of one scope", reader.peek(-1));
  reader.expect(")");
  readFunctionAttributes(reader);
  if (scope === undefined) return undefined;
  return body.builder.create(SCOPE_DECLARATION, { attributes: { scope: stringAttr(scope) } });
}

const readCall: InstructionReader = (body, opcode) => {
  if (opcode !== "call") body.reader.expect("call");
  const site = readCallSite(body);
  if (site.obstacle) {
    calleeOf(body, site);
    return body.keep(site.obstacle, site.type);
  }
  const intrinsic = isSymbol(site.callee) && buildIntrinsic(body.builder, nameOf(site.callee), site);
  return intrinsic || buildCall(body, site, opcode === "call" ? undefined : opcode);
};

const readBranchingCall: InstructionReader = (body, opcode) => {
  const { reader } = body;
  const site = readCallSite(body);
  calleeOf(body, site);
  reader.expect("to");
  body.label();
  if (opcode === "callbr") reader.list("[", "]", () => body.label());
  else {
    reader.expect("unwind");
    body.label();
  }
  return body.keep(opcode, site.type, { isTerminator: true });
};

export const callInstructions: [string, InstructionReader][] = [
  ...each(["call", "tail", "musttail", "notail"], readCall),
  ...each(["invoke", "callbr"], readBranchingCall),
];
