import { stringsOf } from "../../../dialects/llvm/functions.js";
import type { Operation } from "../../../ir/operation.js";
import { enclosingModule, hasBody } from "../../../ir/symbols.js";
import { quote } from "../../../ir/text.js";
import { LOGICAL_LAYOUT } from "../../../targets/logical-layout.js";
import { extra } from "../vocabulary.js";
import { ModulePrinter, type PrintOptions } from "./context.js";
import { DebugLines } from "./debug-lines.js";
import { spellAlias, spellFunctionHead, spellGlobal } from "./entities.js";
import { BodyPrinter, type LlvmLine } from "./function.js";
import { MetadataPrinter } from "./metadata.js";
import { spaced } from "./spelling.js";

function functionLines(metadata: MetadataPrinter, fn: Operation, lines?: DebugLines): LlvmLine[] {
  const { printer } = metadata;
  printer.current = fn;
  const head = spellFunctionHead(printer, fn);
  if (!hasBody(fn)) return [{ text: head }];
  const subprogram = lines?.subprogram(fn);
  const opening = spaced(head, subprogram && `!dbg ${subprogram}`, ...metadata.attachments(fn), "{");
  const body = new BodyPrinter(printer, metadata, fn).print(lines && subprogram ? { lines, subprogram } : undefined);
  return [{ text: opening }, ...body, { text: "}" }];
}

/** The lines of one function in CFG form, each with the block and the op that it stands for. */
export function printLlvmLines(fn: Operation): LlvmLine[] {
  const printer = new ModulePrinter(enclosingModule(fn), {});
  return functionLines(new MetadataPrinter(printer, fn.nested()), fn);
}

function targetLines(module: Operation): string[] {
  const targets = Object.entries({ datalayout: "llvm.data_layout", triple: "llvm.target_triple" } as const);
  const lines = targets.flatMap(([word, name]) => {
    const text = module.text(name);
    return text === undefined ? [] : `target ${word} = ${quote(text)}`;
  });
  return [...lines, ...stringsOf(module, extra.directives)];
}

function namedMetadataLines(printer: ModulePrinter, metadata: MetadataPrinter, debug: DebugLines): string[] {
  const kept = printer.options.forNative ? undefined : printer.module.attribute(extra.metadata, "dictionary");
  const lists = new Map<string, string[]>();
  for (const [name, list] of kept?.entries ?? []) {
    lists.set(name, list.kind === "array" ? list.elements.map((item) => metadata.data(item)) : []);
  }
  const layout = printer.module.attributes.get(LOGICAL_LAYOUT);
  if (layout) lists.set(LOGICAL_LAYOUT, [metadata.tuple([metadata.data(layout)])]);
  if (debug.units.size > 0) {
    const version = '!"Debug Info Version"';
    const flags = lists.get("llvm.module.flags") ?? [];
    const hasVersion = metadata.nodes.texts.some((text) => text.includes(version));
    lists.set("llvm.module.flags", hasVersion ? flags : [...flags, metadata.tuple(["i32 2", version, "i32 3"])]);
    lists.set("llvm.dbg.cu", [...debug.units]);
  }
  return Array.from(lists, ([name, items]) => `!${name} = !{${items.join(", ")}}`);
}

/** Takes a module of core ops in CFG form. Any other op or type is an error at its location. */
export function printLlvm(module: Operation, options: PrintOptions = {}): string {
  const printer = new ModulePrinter(module, options);
  const metadata = new MetadataPrinter(printer, module.nested());
  const debug = new DebugLines(metadata);
  const globals: string[] = [];
  const functions: string[] = [];
  for (const op of module.body.ops()) {
    printer.current = op;
    if (op.name === "llvm.mlir.global") globals.push(spellGlobal(printer, op, metadata.attachments(op)));
    else if (op.is("llvm.mlir.alias", "llvm.mlir.ifunc")) globals.push(spellAlias(printer, op));
    else if (op.has("function")) {
      const lines = functionLines(metadata, op, options.forNative && !options.keepsLines ? undefined : debug);
      functions.push(lines.map(({ text }) => text).join("\n"));
    } else printer.refuse(`'${op.name}' outside a function`);
  }
  const named = namedMetadataLines(printer, metadata, debug);
  const sections = [
    targetLines(module),
    printer.types.definitions,
    [...printer.comdats],
    globals,
    ...[...functions, ...printer.support.values()].map((text) => [text]),
    printer.attributeGroups.texts.map((text, number) => `attributes #${number} = { ${text} }`),
    named,
    metadata.nodes.texts.map((text, number) => `!${number} = ${text}`),
  ];
  const paragraphs = sections.filter((lines) => lines.length > 0).map((lines) => `${lines.join("\n")}\n`);
  return paragraphs.join("\n");
}
