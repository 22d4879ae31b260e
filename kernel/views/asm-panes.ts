/** Assembly and its source as two panes. The instructions of a source line share its item. */

import { extent } from "d3";
import type { Pane, PaneLine } from "../../renderers/payloads/text.js";
import type { Instruction, MachineLoop } from "../../src/backends/native/assembly.js";
import { getOrAdd, groupBy } from "../../src/ir/lists.js";
import type { Location } from "../../src/ir/location.js";
import { fileOf, languageOf, lineOf } from "./source.js";

interface PlacedFunction {
  readonly name: string;
  readonly blocks: readonly { labels: readonly string[]; instructions: readonly Instruction[]; loop?: MachineLoop }[];
  locate(instruction: Instruction): Location | undefined;
}

/** Lines between two that have code are shown when there are no more than this. */
const MOST_BRIDGED_LINES = 12;

const keyOf = ({ source, line }: Pick<Location, "source" | "line">): string => `${line}:${source.name}`;

/** The lines around these places, file by file. `lineAt` adds what a line has of its own. */
export function sourceLinesAround(
  places: readonly Location[],
  lineAt: (place: Pick<Location, "source" | "line">) => Partial<PaneLine>,
): PaneLine[] {
  const files = groupBy(
    places.filter(({ source, line }) => lineOf(source, line) !== undefined),
    ({ source }) => source.name,
  );
  return [...files.values()].flatMap((own) => {
    const [{ source }] = own;
    const wanted = [...new Set(own.map(({ line }) => line))].sort((a, b) => a - b);
    const lines: PaneLine[] = files.size > 1 ? [{ text: fileOf(source) ?? "a cell", isHeading: true }] : [];
    const [first = 1, last = 0] = extent(wanted);
    for (let line = first; line <= last; line++) {
      const next = wanted.find((each) => each > line) ?? line;
      lines.push({ text: lineOf(source, line) ?? "", gutter: String(line), ...lineAt({ source, line }) });
      if (next - line <= MOST_BRIDGED_LINES) continue;
      lines.push({ text: "…", isHeading: true });
      line = next - 1;
    }
    return lines;
  });
}

export function asmPanes(
  functions: readonly PlacedFunction[],
  start: Location,
  title: string,
  hot: MachineLoop | undefined,
  describe: (loop: MachineLoop) => string,
): [Pane, Pane] {
  const items = new Map<string, number>();
  const places = [start];
  const tones = new Map<string, PaneLine["tone"]>();
  const code: PaneLine[] = [];
  for (const { name, blocks, locate } of functions) {
    code.push({ text: `${name}:` });
    for (const { labels, instructions, loop } of blocks) {
      const tone = loop && (loop === hot ? "hot" : "loop");
      if (loop?.blocks[0].instructions === instructions) code.push({ text: describe(loop), isHeading: true, tone });
      code.push(...labels.map((label): PaneLine => ({ text: `${label}:`, tone })));
      for (const instruction of instructions) {
        const found = locate(instruction);
        const place = found && lineOf(found.source, found.line) !== undefined ? found : undefined;
        const item = place && getOrAdd(items, keyOf(place), () => items.size);
        code.push({ text: `  ${instruction.text}`, gutter: place && String(place.line), item, tone });
        if (place) places.push(place);
        if (place && tone && tones.get(keyOf(place)) !== "hot") tones.set(keyOf(place), tone);
      }
    }
  }
  const lines = sourceLinesAround(places, (place) => ({
    item: items.get(keyOf(place)),
    tone: tones.get(keyOf(place)),
  }));
  return [
    { title: fileOf(start.source) ?? "source", language: languageOf(start.source), lines },
    { title, language: "asm", lines: code },
  ];
}
