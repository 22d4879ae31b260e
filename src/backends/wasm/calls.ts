/** Calls and returns. */

import { callArguments } from "../../dialects/llvm/functions.js";
import { libraryName } from "../../dialects/llvm/linking.js";
import { type Operation, typesOf, type Value } from "../../ir/operation.js";
import { calleeName, hasBody, hasResultAttribute, signatureOf } from "../../ir/symbols.js";
import { i1, i64, isInteger, isVariadic, type LlvmFunctionType } from "../../ir/types.js";
import type { Node } from "./code.js";
import { conform } from "./control.js";
import { bulk, byteCount, readableBytes, store } from "./memory.js";
import { nodeTypes, printSignature, VARIADIC_SLOT, variablesOf, wasmSignature } from "./signatures.js";
import { type Handler, type Handlers, type Translation, unsupported } from "./translation.js";
import { type Held, nodesOf } from "./values.js";

/** Code outside the module sees all 32 bits of a narrow integer. */
function passed(translation: Translation, values: readonly Value[], zeroExtends = false): Node[] {
  return values.flatMap((value) => {
    const held = translation.held(value);
    if (!isInteger(value.type)) return conform(translation, held, variablesOf(translation.code, [value.type])[0]);
    const unit = translation.unit(value.type);
    return zeroExtends || value.type === i1 ? unit.unsigned(held as Node) : unit.signed(held as Node);
  });
}

function packVariadic(translation: Translation, op: Operation, values: readonly Value[]): Node {
  const { code, linker } = translation;
  const address = code.integer(linker.data.reserve(VARIADIC_SLOT * values.length));
  values.forEach((value, position) => {
    const { type } = value;
    const place = { address, offset: VARIADIC_SLOT * position };
    const sign = type.kind === "pointer" || type === i1 ? "u" : "s";
    if (type.kind === "float") store(translation, place, translation.held(value), type);
    else if (!isInteger(type) && type.kind !== "pointer") unsupported(op, `a variadic argument of ${type.kind} type`);
    else store(translation, place, translation.resize(translation.scalar(value), type, i64, sign), i64);
  });
  return address;
}

/** The allocator takes and gives 32-bit values. */
function allocator(name: string): Handler {
  return (translation, op) => {
    const { code, linker } = translation;
    const args = op.operands.map((operand) => byteCount(translation, translation.scalar(operand), operand.type));
    const results = name === "free" ? [] : [code.variable("i32")];
    code.effect("call", args, linker.support(name), results);
    return results;
  };
}

const saveStack: Handler = ({ code, linker }) => code.read("global.get", [], linker.stackPointer(), "i32");

const restoreStack: Handler = (translation, op) => {
  translation.code.effect("global.set", [translation.scalar(op.operands[0])], translation.linker.stackPointer());
};

/** Functions that need no import, each with the kinds of its parameters and results: pointer or integer. */
const builtIns = new Map<string, Handler>([
  ["malloc i:p", allocator("malloc")],
  ["calloc ii:p", allocator("calloc")],
  ["realloc pi:p", allocator("realloc")],
  ["aligned_alloc ii:p", allocator("aligned_alloc")],
  ["free p:", allocator("free")],
  ["memcpy ppi:p", bulk("copy")],
  ["memmove ppi:p", bulk("copy")],
  ["memset pii:p", bulk("fill")],
  ["lanebook.readable_bytes p:i", (translation, op) => readableBytes(translation, translation.scalar(op.operands[0]))],
  ["llvm.stacksave :p", saveStack],
  ["llvm.stackrestore p:", restoreStack],
]);

const HINT = /^llvm\.(prefetch|sideeffect|donothing|pseudoprobe)\b/;

function builtInFor(name: string, op: Operation): Handler | undefined {
  const kinds = (values: readonly Value[]): string => values.map(({ type }) => type.kind[0]).join("");
  return builtIns.get(`${name.replace(/\.p\d+$/, "")} ${kinds(op.operands)}:${kinds(op.results)}`);
}

/** The call traps when it is reached. JavaScript could not even be given a vector to refuse. */
function failWith({ code, linker }: Translation, op: Operation, message: string): Held[] {
  linker.faults.set(op, message);
  code.effect("call", [], linker.support("trap"));
  return variablesOf(code, typesOf(op.results));
}

const call: Handler = (translation, op) => {
  const { code, linker } = translation;
  const name = calleeName(op);
  const callee = name === undefined ? undefined : linker.functionNamed(name, op);
  if (name !== undefined && callee && !hasBody(callee)) {
    const builtIn = builtInFor(libraryName(name), op);
    if (builtIn) return builtIn(translation, op);
    if (HINT.test(name)) return undefined;
    if (name.startsWith("llvm.")) unsupported(op, `the intrinsic @${name}`);
    const fault = linker.whyUncallable(callee);
    if (fault) return failWith(translation, op, fault);
  }
  const declared = callee
    ? signatureOf(callee)
    : (op.attribute("var_callee_type", "type")?.type as LlvmFunctionType | undefined);
  const values = callArguments(op);
  const fixed = declared && isVariadic(declared) ? declared.inputs.length : undefined;
  const args = passed(translation, values.slice(0, fixed));
  if (fixed !== undefined) args.push(packVariadic(translation, op, values.slice(fixed)));
  const results = variablesOf(code, typesOf(op.results));
  const variables = results.flatMap(nodesOf);
  const signature = printSignature(nodeTypes(args), nodeTypes(variables));
  if (!callee) {
    const target = translation.scalar(op.operands[0]);
    code.effect("call_indirect", [...args, target], `${linker.table()} ${signature}`, variables);
  } else if (signature === printSignature(...wasmSignature(signatureOf(callee)))) {
    code.effect("call", args, linker.idOf(callee), variables);
  } else unsupported(op, `a call whose types differ from those of @${name}`);
  return results;
};

const returnOp: Handler = (translation, op) => {
  const { code, linker, stackAtEntry } = translation;
  const zeroExtends = hasResultAttribute(translation.fn, "llvm.zeroext");
  if (stackAtEntry) code.effect("global.set", [stackAtEntry], linker.stackPointer());
  if (op.operands.length > 0) code.effect("return", passed(translation, op.operands, zeroExtends));
};

export const callHandlers: Handlers = {
  "func.call": call,
  "llvm.call": call,
  "func.return": returnOp,
  "llvm.return": returnOp,
};
