/** Iteration spaces as a payload. */

import { counted } from "../../renderers/format.js";
import type { IterationSpace } from "../../renderers/payloads/text.js";
import { listed } from "../../src/analysis/naming.js";
import { DRAWN_WIDTH, type NestSpace } from "../../src/api/spaces.js";

function notesOf({ choices, changes, unknownAccesses, isCut }: NestSpace): string[] {
  const sample = choices.length > 0 ? `Drawn for ${listed(choices)}` : "Only the first iterations are drawn";
  const unknown = `${counted(unknownAccesses, "pointer")} cannot be followed, so dependences may be missing.`;
  return [
    `${sample}, with every branch taken, and with arrays that do not overlap.`,
    ...(changes.length > 0 ? [`Vectors and tiles are drawn at most ${DRAWN_WIDTH} wide.`] : []),
    ...(isCut ? ["Longer loops are cut off, which may hide dependences."] : []),
    ...(unknownAccesses > 0 ? [unknown] : []),
  ];
}

export function spacePayloadOf(space: NestSpace): IterationSpace {
  const { loop, axes, points, arrows, steps, tiles, changes } = space;
  const leftmost = Math.min(...points.map(({ place }) => place[1]));
  return {
    function: loop.name,
    line: loop.location.line,
    axes: [...axes],
    points: points.map(({ place: [row, column] }, at) => ({
      row,
      column: column - leftmost,
      step: steps[at],
      tile: tiles?.[at],
    })),
    arrows: [...arrows],
    changes: [...changes],
    notes: notesOf(space),
  };
}
