/** The attributes of parameters, functions and calls. */

import { type CallEffect, stringsAttr } from "../../../dialects/llvm/functions.js";
import {
  type Attribute,
  arrayAttr,
  dictionaryAttr,
  integerAttr,
  stringAttr,
  typeAttr,
  unitAttr,
} from "../../../ir/attributes.js";
import { words } from "../../../ir/text.js";
import { extra, parameterAttributes } from "../vocabulary.js";
import type { Reader } from "./reader.js";
import { readType } from "./types.js";

export type ParameterAttributes = Map<string, Attribute>;

const functionAttributes = words(`alignstack allockind allocsize alwaysinline argmemonly builtin cold convergent
  coro_elide_safe coro_only_destroy_when_complete denormal_fpenv disable_sanitizer_instrumentation
  fn_ret_thunk_extern hot hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable
  memory minsize mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource
  noduplicate nofree noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn
  nosanitize_bounds nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize
  preallocated presplitcoroutine readnone readonly returns_twice safestack sanitize_address sanitize_alloc_token
  sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
  sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile speculatable
  speculative_load_hardening ssp sspreq sspstrong strictfp uwtable vscale_range willreturn writeonly`);

/** `"key"` or `"key"="value"` */
function readQuotedAttribute(reader: Reader): string {
  const key = reader.next().text;
  return reader.accept("=") ? `${key}=${reader.take("string", "a string").text}` : key;
}

function readArgumentText(reader: Reader): string {
  const start = reader.position;
  if (reader.at("(")) reader.skipGroup();
  return reader.spelling(start);
}

function readNumber(reader: Reader, name: string): Attribute {
  const read = (): number => (name.startsWith("align") ? reader.alignment() : reader.count());
  return integerAttr(reader.at("(") ? reader.parenthesized(read) : read());
}

export function readParameterAttributes(reader: Reader): ParameterAttributes {
  const { units, numbers, types, texts } = parameterAttributes;
  const found: ParameterAttributes = new Map();
  const quoted: string[] = [];
  for (;;) {
    const { kind, text } = reader.peek();
    if (kind === "string") quoted.push(readQuotedAttribute(reader));
    else if (reader.acceptAny(units)) found.set(`llvm.${text}`, unitAttr);
    else if (reader.acceptAny(numbers)) found.set(`llvm.${text}`, readNumber(reader, text));
    else if (reader.acceptAny(types)) found.set(`llvm.${text}`, typeAttr(reader.parenthesized(() => readType(reader))));
    else if (reader.acceptAny(texts)) found.set(`lanebook.${text}`, stringAttr(readArgumentText(reader)));
    else break;
  }
  if (quoted.length > 0) found.set(extra.quoted, stringsAttr(quoted));
  return found;
}

/** As `arg_attrs` or `res_attrs`. */
export function parameterList(parameters: readonly ParameterAttributes[]): Attribute | undefined {
  return parameters.some(({ size }) => size > 0) ? arrayAttr(parameters.map(dictionaryAttr)) : undefined;
}

export function readAttributeGroup(reader: Reader): string[] {
  reader.expect("{");
  const attributes = readFunctionAttributes(reader, { isGroup: true });
  if (!reader.accept("}")) reader.expected("a function attribute or '}'");
  return attributes;
}

/** Like LLVM, takes a group that is never defined as empty: Julia prints functions without their groups. */
function readGroupReference(reader: Reader): string[] {
  const { attributeGroups } = reader.definitions;
  const start = reader.position;
  const token = reader.next();
  const { text } = token;
  if (!attributeGroups.has(text)) reader.definitions.missingGroups.push(token);
  const known = attributeGroups.get(text) ?? [];
  const attributes = typeof known === "number" ? readAttributeGroup(reader.fork(known)) : known;
  attributeGroups.set(text, attributes);
  reader.markHole(start, stringAttr(attributes.join(" ")));
  return attributes;
}

export function readFunctionAttributes(reader: Reader, { isGroup = false } = {}): string[] {
  const found: string[] = [];
  for (;;) {
    const { kind, text } = reader.peek();
    if (kind === "string") found.push(readQuotedAttribute(reader));
    else if (!isGroup && /^#\d+$/.test(text)) found.push(...readGroupReference(reader));
    else if (!reader.acceptAny(functionAttributes)) return found;
    else if (text === "alignstack" && reader.accept("=")) found.push(`${text}(${reader.alignment()})`);
    else found.push(text + readArgumentText(reader));
  }
}

/** Such as `fastcc`, `spir_kernel` or `cc 10`. */
export function readCallingConvention(reader: Reader): Attribute | undefined {
  const start = reader.position;
  const { kind, text } = reader.peek();
  const isConvention = /(cc\d*$|^(amdgpu|spir|ptx|aarch64|riscv)_|^hhvm)/.test(text);
  if (kind !== "word" || !isConvention) return undefined;
  reader.next();
  if (text === "cc") reader.count();
  else if (reader.at("(")) reader.skipGroup();
  return text === "ccc" ? undefined : stringAttr(reader.spelling(start));
}

/** What LLVM 15 wrote in place of `memory(...)`. */
const oldMemoryAttributes = new Map([
  ["readnone", "memory(none)"],
  ["readonly", "memory(read)"],
  ["writeonly", "memory(write)"],
  ["argmemonly", "memory(argmem: readwrite)"],
  ["inaccessiblememonly", "memory(inaccessiblemem: readwrite)"],
  ["inaccessiblemem_or_argmemonly", "memory(argmem: readwrite, inaccessiblemem: readwrite)"],
]);

/** The access that `memory(...)` allows to one kind of place. */
function accessTo(place: string, memory: string): string {
  const entries = memory.slice("memory(".length, -1).replaceAll(" ", "").split(",");
  return entries.find((entry) => entry.startsWith(`${place}:`)) ?? entries.find((entry) => !entry.includes(":")) ?? "";
}

/** What a call may do, given its own attributes and its callee's. Undefined when they promise nothing of memory. */
export function effectsAllowedBy(attributes: readonly string[]): CallEffect[] | undefined {
  const limits = attributes
    .map((attribute) => oldMemoryAttributes.get(attribute) ?? attribute)
    .filter((attribute) => attribute.startsWith("memory("));
  if (limits.length === 0) return undefined;
  const may = (access: string, ...places: string[]): boolean =>
    places.some((place) => limits.every((memory) => accessTo(place, memory).includes(access)));
  const effects: CallEffect[] = [];
  for (const access of ["read", "write"] as const) {
    if (may(access, "other", "errnomem")) effects.push(access);
    else if (may(access, "argmem")) effects.push(`${access}-arguments`);
  }
  const returns = attributes.includes("nounwind") && attributes.includes("willreturn");
  const hidden = ["inaccessiblemem", "target_mem0", "target_mem1"];
  const isOrdered = may("write", ...hidden) || attributes.includes("convergent");
  if (!effects.includes("read") && may("read", ...hidden)) effects.push("read");
  return returns && !isOrdered ? effects : [...effects, "other"];
}
