/** The attributes of parameters, functions and calls. */

import { caseOf, FUNCTION_ATTRIBUTES, stringsOf } from "../../../dialects/llvm/functions.js";
import { OWN_PROCESSOR } from "../../../dialects/llvm/processor.js";
import { type Attribute, textOf } from "../../../ir/attributes.js";
import { rowsOf } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { extra, parameterAttributes } from "../vocabulary.js";
import type { ModulePrinter } from "./context.js";
import { attributesFor } from "./versions.js";

/** They would override `-march=native`, or split wide vectors. */
const PROCESSOR_ATTRIBUTE = /^"(target-cpu|target-features|tune-cpu|min-legal-vector-width|prefer-vector-width)"/;
/** MLIR's own names for some function attributes. */
const unitSpellings = { no_inline: "noinline", always_inline: "alwaysinline", no_unwind: "nounwind" };

function spellParameterAttribute(printer: ModulePrinter, key: string, value: Attribute): string[] {
  const { units, numbers, types, texts } = parameterAttributes;
  const [dialect, name] = key.split(".");
  if (key === extra.quoted && value.kind === "array") {
    return value.elements.flatMap((element) => (element.kind === "string" ? textOf(element) : []));
  }
  if (dialect === "lanebook") return texts.has(name) && value.kind === "string" ? [name + textOf(value)] : [];
  if (dialect !== "llvm") return [];
  if (value.kind === "type") return types.has(name) ? [`${name}(${printer.type(value.type)})`] : [];
  if (!numbers.has(name) || value.kind !== "integer") return units.has(name) ? [name] : [];
  return [name === "align" ? `align ${value.value}` : `${name}(${value.value})`];
}

export function spellParameterAttributes(
  printer: ModulePrinter,
  op: Operation,
  list: "arg_attrs" | "res_attrs",
  position: number,
): string {
  const entry = op.attribute(list, "array")?.elements[position];
  if (entry?.kind !== "dictionary") return "";
  const attributes = [...entry.entries].flatMap(([key, value]) => spellParameterAttribute(printer, key, value));
  return attributesFor(printer.llvm, attributes).join(" ");
}

/** The reference to a group, such as `#0`, or nothing. */
export function spellFunctionAttributes(printer: ModulePrinter, op: Operation): string {
  const own = rowsOf(unitSpellings).flatMap(([name, spelling]) => (op.attributes.has(name) ? spelling : []));
  const isForThisMachine = printer.options.forNative && !op.attributes.has(OWN_PROCESSOR);
  const attributes = attributesFor(printer.llvm, [...stringsOf(op, FUNCTION_ATTRIBUTES), ...own])
    .filter((attribute) => !(isForThisMachine && PROCESSOR_ATTRIBUTE.test(attribute)))
    .map((attribute) => attribute.replace(/^alignstack\((\d+)\)$/, "alignstack=$1"));
  return attributes.length > 0 ? `#${printer.attributeGroups.add(attributes.join(" "))}` : "";
}

export function spellCallingConvention(op: Operation): string {
  const convention = op.text(extra.callingConvention) ?? caseOf(op, "CConv") ?? "ccc";
  return convention === "ccc" ? "" : convention.replace(/^cc_/, "cc ");
}
