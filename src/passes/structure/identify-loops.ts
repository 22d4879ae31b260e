/** Gives every loop of the input its id and its verdict, in the order of the text, before any pass moves or copies it. */

import { type CfgLoop, findCfgLoops } from "../../analysis/cfg-loops.js";
import { splitEdge } from "../../dialects/core-builder.js";
import { demangledName } from "../../dialects/llvm/functions.js";
import { checkLimit } from "../../ir/limits.js";
import type { Location } from "../../ir/location.js";
import type { Block, Operation, Region } from "../../ir/operation.js";
import { enclosing, symbolName } from "../../ir/symbols.js";
import { definePass } from "../pass.js";

type Register = (carriers: readonly Operation[], location: Location) => void;

/** The start of the header, or a latch on an earlier line: clang places the back edge of a `while` at the keyword. */
export function locationOf({ header, latches }: CfgLoop): Location {
  const start = header.ops().find((op) => op.location.line > 0 && !op.has("constant")) ?? header.terminator;
  const isEarlier = ({ source, line }: Location): boolean =>
    line > 0 &&
    (start.location.line === 0 || (source.name === start.location.source.name && line <= start.location.line));
  const backEdges = latches.map((latch) => latch.terminator);
  const marked = backEdges.find((op) => op.attributes.has("loop_annotation") && isEarlier(op.location));
  return (marked ?? start).location;
}

/** A terminator has room for one loop. Where it closes two, the outer one gets a latch of its own. */
function carriersOf(loop: CfgLoop, innermost: ReadonlyMap<Block, CfgLoop>): Operation[] {
  const carriers = loop.backEdges.map((edge) => {
    const closesAnother = edge.op.successors.some(({ block }) => {
      const other = innermost.get(block);
      return other && other.depth > loop.depth && other.entries.includes(block) && other.blocks.has(edge.op.block);
    });
    return closesAnother && edge.op.name.startsWith("cf.") ? splitEdge(edge).terminator : edge.op;
  });
  return [...new Set(carriers)];
}

function identifyIn(region: Region, register: Register): void {
  const { loops, loopOf } = findCfgLoops(region);
  const byHeader = new Map(loops.map((loop) => [loop.header, loop]));
  for (const block of [...region.blocks]) {
    const loop = byHeader.get(block);
    if (loop) {
      checkLimit("nestingDepth", loop.depth, locationOf(loop));
      register(carriersOf(loop, loopOf), locationOf(loop));
    }
    for (const op of block.ops()) {
      if (op.has("loop")) register([op], op.location);
      for (const inner of op.regions) identifyIn(inner, register);
    }
  }
}

/** Known ops that visit every element of a tensor or a memref. So does any lanewise op on a tensor. */
const OVER_ALL_ELEMENTS =
  /^(memref\.(copy|dma_start)|affine\.dma_start|tensor\.(generate|pad|splat|concat|insert_slice|extract_slice))$/;
/** Unknown ops that only name, move or measure a whole array. */
const WITHOUT_LOOPS =
  /^(bufferization\.|builtin\.|shape\.)|(\.|_)(empty|dim|rank|cast|shape|view|const|constant|yield|return|alloc|dealloc)$/;

/** An unknown op may loop if it has a body, or is given an array. */
function hidesLoops(op: Operation): boolean {
  const kinds = op.operandsAndResults.map(({ type }) => type.kind);
  if (op.definition) return OVER_ALL_ELEMENTS.test(op.name) || (op.has("lanewise") && kinds.includes("tensor"));
  const mayLoop = op.regions.length > 0 || kinds.includes("tensor") || kinds.includes("memref");
  return mayLoop && !WITHOUT_LOOPS.test(op.name);
}

function opsHidingLoops(fn: Operation): Operation[] {
  return fn.nested().filter((op) => hidesLoops(op) && !enclosing(op, hidesLoops));
}

export const identifyLoops = definePass(
  "identify-loops",
  "Numbers the loops of the input, so that each gets one verdict.",
  (fn, { remarks }) => {
    identifyIn(fn.regions[0], (carriers, location) =>
      remarks.registerLoop(carriers, symbolName(fn), location, demangledName(fn)),
    );
    for (const op of opsHidingLoops(fn)) {
      const message = `${op.name} ${op.definition ? "works on all elements at once" : "is not an op that Lanebook knows"}, so its loops cannot be seen; lower it to scf or affine loops first`;
      const { blockers } = remarks.registerLoop([], symbolName(fn), op.location);
      blockers.push({ code: "hidden-loop", message, location: op.location });
    }
  },
);
