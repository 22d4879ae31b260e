/** Global variables, aliases and the heads of functions. */
import { typedConstantOf } from "../../../dialects/llvm/constants.js";
import { linkageOf, stringsOf } from "../../../dialects/llvm/functions.js";
import { globalType, initializerOf } from "../../../dialects/llvm/globals.js";
import { required } from "../../../ir/diagnostics.js";
import type { Operation } from "../../../ir/operation.js";
import { hasBody, signatureOf, symbolName } from "../../../ir/symbols.js";
import { ptr } from "../../../ir/types.js";
import { extra, functionConstants } from "../vocabulary.js";
import { spellCallingConvention, spellFunctionAttributes, spellParameterAttributes } from "./attributes.js";
import { spellConstant, spellTypedConstant } from "./constants.js";
import type { ModulePrinter } from "./context.js";
import { spaced, spellName } from "./spelling.js";
import { returnType } from "./types.js";

const nameOf = (symbol: Operation): string => `@${spellName(symbolName(symbol))}`;

function spellLinkage(symbol: Operation, isDefined: boolean): string {
  const linkage = linkageOf(symbol);
  return linkage === "extern_weak" || (isDefined && linkage !== "external") ? linkage : "";
}

/** The section, comdat and alignment, in the order that functions require. */
function placement(printer: ModulePrinter, symbol: Operation, isDefined: boolean): string[] {
  const written = stringsOf(symbol, extra.placement);
  const isCollector = (text: string): boolean => text.startsWith("gc");
  const parts = written.filter((text) => !isCollector(text));
  const [comdat, kind] = stringsOf(symbol, extra.comdat);
  if (kind && isDefined) {
    printer.comdats.add(`$${spellName(comdat)} = comdat ${kind}`);
    parts.push(`comdat($${spellName(comdat)})`);
  }
  const alignment = symbol.integer("alignment");
  return [...parts, ...(alignment ? [`align ${alignment}`] : []), ...written.filter(isCollector)];
}

export function spellGlobal(printer: ModulePrinter, global: Operation, attachments: readonly string[]): string {
  const type = globalType(global);
  const value = initializerOf(global);
  const qualifiers = stringsOf(global, extra.qualifiers);
  const space = global.integer("addr_space");
  const head = spaced(
    `${nameOf(global)} =`,
    spellLinkage(global, value !== undefined) || (!value && "external"),
    ...qualifiers.filter((word) => word !== "externally_initialized"),
    global.attributes.has("thread_local_") && "thread_local",
    Boolean(space) && `addrspace(${space})`,
    qualifiers.includes("externally_initialized") && "externally_initialized",
    global.attributes.has("constant") ? "constant" : "global",
    printer.type(type),
    value && spellConstant(printer, { type, value }),
  );
  const parts = [head, ...placement(printer, global, value !== undefined), ...attachments];
  return spaced(parts.join(", "), spellFunctionAttributes(printer, global));
}

export function spellAlias(printer: ModulePrinter, alias: Operation): string {
  const isResolved = alias.name === "llvm.mlir.ifunc";
  const { type } = required(alias.attribute(isResolved ? "i_func_type" : "alias_type", "type"), "aliased type");
  const value = required(isResolved ? alias.attributes.get("resolver") : initializerOf(alias), "aliasee");
  const target = { type: isResolved ? ptr : alias.body.terminator.operands[0].type, value };
  return spaced(
    `${nameOf(alias)} =`,
    spellLinkage(alias, true),
    ...stringsOf(alias, extra.qualifiers),
    isResolved ? "ifunc" : "alias",
    `${printer.type(type)},`,
    value.kind === "dictionary" ? spellConstant(printer, target) : spellTypedConstant(printer, target),
  );
}

/** All before the attachments and the body. */
export function spellFunctionHead(printer: ModulePrinter, fn: Operation): string {
  const signature = signatureOf(fn);
  const isDefined = hasBody(fn);
  const parameters = signature.inputs.map((type, position) =>
    spaced(
      printer.type(type),
      spellParameterAttributes(printer, fn, "arg_attrs", position),
      isDefined && `%${printer.namesIn(fn).of(fn.body.args[position])}`,
    ),
  );
  if (signature.kind === "llvmFunction" && signature.variadic) parameters.push("...");
  const qualifiers = stringsOf(fn, extra.qualifiers);
  const constants = functionConstants.flatMap((word) => {
    const attribute = fn.attributes.get(`lanebook.${word}`);
    const constant = isDefined && attribute && typedConstantOf(attribute);
    return constant ? `${word} ${spellTypedConstant(printer, constant)}` : [];
  });
  return spaced(
    isDefined ? "define" : "declare",
    spellLinkage(fn, isDefined),
    ...qualifiers.filter((word) => !word.endsWith("unnamed_addr")),
    spellCallingConvention(fn),
    signature.results.length === 1 && spellParameterAttributes(printer, fn, "res_attrs", 0),
    printer.type(returnType(signature.results)),
    `${nameOf(fn)}(${parameters.join(", ")})`,
    ...qualifiers.filter((word) => word.endsWith("unnamed_addr")),
    spellFunctionAttributes(printer, fn),
    ...placement(printer, fn, isDefined),
    ...constants,
  );
}
