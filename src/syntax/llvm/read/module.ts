/**
 * Reads a module in three rounds, since LLVM lets anything be used before it is defined: find the named types and
 * attribute groups, read all that is outside function bodies, then read the bodies.
 */

import { stringsAttr } from "../../../dialects/llvm/functions.js";
import { type Attribute, dictionaryAttr, stringAttr } from "../../../ir/attributes.js";
import { type Diagnostic, DiagnosticError, note } from "../../../ir/diagnostics.js";
import { checkLimit } from "../../../ir/limits.js";
import type { Location, Source } from "../../../ir/location.js";
import type { Operation } from "../../../ir/operation.js";
import { createModule } from "../../../ir/symbols.js";
import { words } from "../../../ir/text.js";
import { verify } from "../../../ir/verifier.js";
import { LOGICAL_LAYOUT } from "../../../targets/logical-layout.js";
import { type DebugLocation, type DebugPosition, extra } from "../vocabulary.js";
import { Annotator } from "./attachments.js";
import { readAttributeGroup } from "./attributes.js";
import { Body } from "./body.js";
import { DEMANGLING_REMEDY, demangledNames, hasQuotedDemangledName } from "./demangled.js";
import { type Selection, selectFromDumps, WHOLE_MODULE_REMEDY } from "./dumps.js";
import { type Entity, readFunctionHead, readGlobal } from "./entities.js";
import { type Locator, readBody } from "./function.js";
import { nameOf, tokenize, unquote } from "./lexer.js";
import { type Metadata, MetadataGraph, readMetadata, textIn } from "./metadata.js";
import { Reader } from "./reader.js";
import { Symbols } from "./symbols.js";
import { readType, readTypeDefinition } from "./types.js";

export interface ReadOptions {
  /** Declares a symbol that the text uses but does not declare, such as a function of an earlier cell. */
  readonly external?: (name: string) => Operation | undefined;
  /** Places ops by their `!dbg`, in the source that the IR was compiled from, rather than in the IR's text. */
  readonly locate?: (position: DebugPosition) => Location;
  /** Inlined code is placed in the innermost of these files. By default, it is placed at the outermost call. */
  readonly isOwn?: (file: string) => boolean;
  /** Takes what was left out of a pasted dump or excerpt. */
  readonly onWarning?: (warning: Diagnostic) => void;
}

const MOST_LISTED = 6;
const comdatKinds = words("any exactmatch largest nodeduplicate samesize");
const DATA_LAYOUT = /^(e|E|m:\w|[SPAG]\d+|F[in]\d+|ni?[\d:]+|(p[ue]*\d*|[ifv]\d+|[as]\d*)(:\d+)+)?$/;

function findDefinitions(reader: Reader): void {
  const { tokens, definitions } = reader;
  tokens.forEach((token, position) => {
    if (token.text !== "=" || position === 0) return;
    const name = tokens[position - 1];
    if (name.kind === "hash") definitions.attributeGroups.set(name.text, position + 1);
    if (name.kind !== "local" || tokens[position + 1].text !== "type") return;
    if (definitions.types.has(nameOf(name))) reader.fail(`redefinition of type ${name.text}`, name);
    definitions.types.set(nameOf(name), position + 2);
  });
}

/** By default, Julia's `@code_llvm` prints one function without the declarations and metadata that it uses. */
function isJuliaExcerpt(text: string): boolean {
  return /^\s*define [^@\n]*@"?(julia|japi\d)_/m.test(text) && !/^target /m.test(text);
}

class ModuleReader {
  private readonly module: Operation;
  private readonly symbols: Symbols;
  private readonly annotator: Annotator;
  private readonly entities: Entity[] = [];
  private readonly comdats = new Map<string, string>();
  private readonly directives: string[] = [];
  private readonly namedMetadata = new Map<string, Metadata>();

  constructor(
    private readonly reader: Reader,
    private readonly options: ReadOptions,
  ) {
    const { isExcerpt } = reader.definitions;
    // Metadata only promises, so a function that was copied without any can do without it.
    const lacksMetadata = !/^\s*(?:!\d+|target \w+) *=/m.test(reader.source.text);
    this.module = createModule(this.locator()(reader.locate(), undefined));
    this.symbols = new Symbols(reader, this.module, isExcerpt, options.external);
    this.annotator = new Annotator(new MetadataGraph(reader, isExcerpt || lacksMetadata, options.isOwn));
  }

  /** With `options.locate`, an op without a line is placed with the op before it. */
  private locator(): Locator {
    const { locate } = this.options;
    if (!locate) return (text, debug): DebugLocation => (debug ? { ...text, debug } : text);
    let latest = locate({ file: "", directory: "", line: 0, column: 0 });
    return (_, debug) => {
      if (debug?.line) latest = locate(debug);
      return latest;
    };
  }

  private readTarget(): void {
    const { reader } = this;
    const isLayout = reader.accept("datalayout");
    if (!isLayout) reader.expect("triple");
    reader.expect("=");
    const token = reader.take("string", "a string");
    const text = unquote(token.text);
    const fault = isLayout ? text.split("-").find((part) => !DATA_LAYOUT.test(part)) : undefined;
    if (fault !== undefined) reader.fail(`'${fault}' is no part of a data layout`, token);
    this.module.attributes.set(isLayout ? "llvm.data_layout" : "llvm.target_triple", stringAttr(text));
  }

  private readDirective(): void {
    const { reader } = this;
    const start = reader.position;
    reader.expect(reader.next().text === "module" ? "asm" : "=");
    reader.take("string", "a string");
    this.directives.push(reader.spelling(start));
  }

  private readNamedType(): void {
    const { reader } = this;
    readType(reader);
    reader.expect("=", "type");
    readTypeDefinition(reader, "");
  }

  private readComdat(): void {
    const { reader } = this;
    const name = nameOf(reader.next());
    reader.expect("=", "comdat");
    this.comdats.set(name, reader.acceptAny(comdatKinds) ?? reader.expected("a selection kind, such as 'any'"));
  }

  private readMetadataDefinition(): void {
    const { reader } = this;
    const token = reader.next();
    reader.expect("=");
    const node = readMetadata(reader);
    if (/^!\d+$/.test(token.text)) this.annotator.graph.define(token, node);
    else this.namedMetadata.set(token.text.slice(1), node);
  }

  private readTopLevel(): void {
    const { reader } = this;
    const { kind, text } = reader.peek();
    reader.holes = [];
    if (kind === "global") this.entities.push(readGlobal(reader));
    else if (text === "define" || text === "declare") this.entities.push(readFunctionHead(reader));
    else if (kind === "metadata") this.readMetadataDefinition();
    else if (kind === "local" && reader.peek(2).text === "type") this.readNamedType();
    else if (kind === "comdat") this.readComdat();
    else if (text === "source_filename" || text === "module") this.readDirective();
    else if (reader.accept("target")) this.readTarget();
    else if (reader.accept("attributes")) {
      reader.take("hash", "an attribute group, such as '#0'");
      reader.expect("=");
      readAttributeGroup(reader);
    } else if (text.startsWith("uselistorder")) {
      while (!reader.at("{")) reader.next();
      reader.skipGroup();
    } else reader.expected("a function, a global, a type or metadata");
  }

  private finishEntity({ op, token, attachments, comdat, definition }: Entity): void {
    const { reader, annotator, symbols } = this;
    const locate = this.locator();
    const subprogram = op.name === "llvm.func" ? attachments.get("dbg") : undefined;
    op.location = locate(op.location, subprogram && annotator.graph.position(subprogram));
    annotator.annotate(op, attachments);
    if (comdat !== undefined) {
      const implied = reader.definitions.isExcerpt ? "any" : undefined;
      const kind = this.comdats.get(comdat) ?? implied ?? reader.fail(`use of undefined comdat $${comdat}`, token);
      op.attributes.set(extra.comdat, stringsAttr([comdat, kind]));
    }
    if (!definition) return;
    readBody(new Body(reader.fork(definition.bodyStart), { symbols, annotator }, op), definition.parameters, locate);
  }

  private keepModuleData(): void {
    const { graph } = this.annotator;
    const layout = textIn(graph.items(graph.items(this.namedMetadata.get(LOGICAL_LAYOUT))[0])[0]);
    if (layout !== undefined) this.module.attributes.set(LOGICAL_LAYOUT, stringAttr(layout));
    this.namedMetadata.delete(LOGICAL_LAYOUT);
    const data = Array.from(this.namedMetadata).flatMap(([name, node]): [string, Attribute][] => {
      const elements = graph.items(node).flatMap((item) => graph.asData(item) ?? []);
      return elements.length > 0 ? [[name, { kind: "array", elements }]] : [];
    });
    if (data.length > 0) this.module.attributes.set(extra.metadata, dictionaryAttr(data));
    if (this.directives.length > 0) this.module.attributes.set(extra.directives, stringsAttr(this.directives));
  }

  /** Says what the text uses and does not define, where that was taken as empty. */
  omission(): Diagnostic | undefined {
    const { reader } = this;
    const nodes = [...this.annotator.graph.missing.values()];
    if (nodes.length === 0 && !reader.definitions.isExcerpt) return undefined;
    const tokens = [...nodes, ...reader.definitions.missingGroups];
    if (tokens.length === 0) return undefined;
    const names = tokens.map(({ text }, position) => (position < MOST_LISTED ? text : "...")).slice(0, MOST_LISTED + 1);
    const loss = `undefined metadata and attributes are dropped (${names.join(", ")}), with their type tags, hints and promises`;
    const message = `${loss}; paste their definitions too, or ${WHOLE_MODULE_REMEDY}`;
    return { severity: "warning", message, location: reader.locate(tokens[0]) };
  }

  read(): Operation {
    findDefinitions(this.reader);
    while (this.reader.peek().kind !== "end") this.readTopLevel();
    for (const { token, op } of this.entities) this.symbols.define(token, op);
    const aliases = this.entities.flatMap(({ token, target }) => (target ? [[nameOf(token), target] as const] : []));
    this.symbols.resolveAliases(new Map(aliases));
    for (const entity of this.entities) this.finishEntity(entity);
    this.annotator.listParallelGroups();
    this.symbols.finish();
    this.keepModuleData();
    return this.module;
  }
}

function readText(source: Source, selection: Selection, options: ReadOptions, unquoted: string[] = []): Operation {
  const { text } = selection;
  const reader = new Reader(source, tokenize(source, text, unquoted));
  const isJulia = isJuliaExcerpt(text);
  // Compiler Explorer, which demangles, also filters out declarations.
  reader.definitions.isExcerpt = selection.isExcerpt || isJulia || unquoted.length > 0 || hasQuotedDemangledName(text);
  const moduleReader = new ModuleReader(reader, options);
  const module = moduleReader.read();
  verify(module);
  const omission = isJulia ? undefined : moduleReader.omission();
  for (const warning of [...selection.warnings, ...(omission ? [omission] : [])]) options.onWarning?.(warning);
  return module;
}

/** Different symbols may have one demangled name, as a class's constructors do. That is a redefinition, and refused. */
function readDemangled(source: Source, selection: Selection, options: ReadOptions, names: string[]): Operation {
  try {
    return readText(source, selection, options, names);
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    const { location, message } = error.diagnostics[0];
    if (message.startsWith("use of undefined type")) throw error;
    throw new DiagnosticError([...error.diagnostics, note(location, DEMANGLING_REMEDY)]);
  }
}

export function parseLlvm(source: Source, options: ReadOptions = {}): Operation {
  checkLimit("sourceSize", source.text.length, { source, line: 1, column: 1 });
  const selection = selectFromDumps(source) ?? { text: source.text, isExcerpt: false, warnings: [] };
  try {
    return readText(source, selection, options);
  } catch (error) {
    // Only a text that is no LLVM IR is searched for such names, so no valid one is ever read in another way.
    const names = error instanceof DiagnosticError ? demangledNames(selection.text) : [];
    if (names.length === 0) throw error;
    return readDemangled(source, selection, options, names);
  }
}
