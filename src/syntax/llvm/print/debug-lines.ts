/** Line tables for the functions that had debug information. Variables and types are not kept. */
import type { Operation } from "../../../ir/operation.js";
import { symbolName } from "../../../ir/symbols.js";
import { quote } from "../../../ir/text.js";
import type { DebugLocation, DebugPosition } from "../vocabulary.js";
import type { MetadataPrinter } from "./metadata.js";

const positionOf = (op: Operation): DebugPosition | undefined => (op.location as DebugLocation).debug;

export class DebugLines {
  readonly units = new Set<string>();

  constructor(private readonly metadata: MetadataPrinter) {}

  subprogram(fn: Operation): string | undefined {
    const position = positionOf(fn);
    if (!position) return undefined;
    const { metadata } = this;
    const file = metadata.node(`!DIFile(filename: ${quote(position.file)}, directory: ${quote(position.directory)})`);
    const unit = metadata.node(
      `distinct !DICompileUnit(language: DW_LANG_C, file: ${file}, producer: "Lanebook", emissionKind: LineTablesOnly)`,
    );
    this.units.add(unit);
    const type = metadata.node(`!DISubroutineType(types: ${metadata.tuple([])})`);
    const place = `scope: ${file}, file: ${file}, line: ${position.line}`;
    return metadata.node(
      `distinct !DISubprogram(name: ${quote(symbolName(fn))}, ${place}, type: ${type}, spFlags: DISPFlagDefinition, unit: ${unit})`,
    );
  }

  /** LLVM wants a location on every call in a function that has any, so one without a line gets line 0. */
  location(op: Operation, fn: Operation, subprogram: string, isCall: boolean): string | undefined {
    const own = positionOf(op);
    const position = own?.file === positionOf(fn)?.file ? own : undefined;
    if (!position && !isCall) return undefined;
    const { line = 0, column = 0 } = position ?? {};
    return this.metadata.node(`!DILocation(line: ${line}, column: ${column}, scope: ${subprogram})`);
  }
}
