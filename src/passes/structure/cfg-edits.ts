/** Small changes to a CFG that several passes make. */
import { Builder } from "../../ir/builder.js";
import { required } from "../../ir/diagnostics.js";
import type { Block, Successor } from "../../ir/operation.js";

/** Sends the edge through a new block, which only branches on. */
export function splitEdge(edge: Successor): Block {
  const middle = required(edge.block.parent, "region around a block").append();
  new Builder(edge.op, middle).create("cf.br", { successors: [{ block: edge.block, args: edge.args }] });
  edge.redirect(middle, []);
  return middle;
}
