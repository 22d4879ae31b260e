/** What a graph that is larger than its window opens on. */
import { greatest } from "d3";
import { type Box, overlap } from "./boxes.js";
import type { Picture } from "./fold.js";

/** The hottest block, or else the first loop, or else the start. Each box lies in the one before, for a window too small for that. */
export function subjectOf({ nodes }: Picture): Box[] {
  const counted = nodes.filter(({ runs }) => runs);
  const subject = greatest(counted, ({ runs }) => runs) ?? nodes.find(({ kind }) => kind === "loop") ?? nodes.at(0);
  if (!subject) return [];
  const around = nodes.find(({ index }) => index === subject.parent);
  const firstCard = nodes.find(({ rows, box }) => rows && overlap(box, subject.box));
  return [around, subject, firstCard].flatMap((node) => (node ? [node.box] : []));
}
