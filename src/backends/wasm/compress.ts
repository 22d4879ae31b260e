/** `llvm.intr.masked.compressstore`, by the method of `packing.ts`. */
import { i32 } from "../../ir/types.js";
import { hasLastRun, packingTable, runLengths } from "../../targets/packing.js";
import type { Node } from "./code.js";
import { maskWords } from "./masks.js";
import { pickLane, rearrange } from "./shuffle.js";
import type { Translation } from "./translation.js";
import { lanesPerPart, shapeBits, type Vector } from "./values.js";

const MOST_GROUP_LANES = 8;

export function compress(translation: Translation, data: Vector, mask: Vector, target: Node): void {
  const { code, linker } = translation;
  const unit = translation.unit(i32);
  const size = shapeBits(data.shape) / 8;
  const group = Math.min(lanesPerPart(data.shape), MOST_GROUP_LANES);
  const table = linker.data.table(`packing ${size}`, () => packingTable(group, size, 16));

  let cursor = target;
  for (let start = 0; start < data.lanes; start += group) {
    const slice = (vector: Vector): Vector =>
      rearrange(code, vector.shape, Math.min(group, data.lanes - start), (lane) => pickLane(vector, start + lane));
    const [bits] = maskWords(code, slice(mask));
    const [lanes] = slice(data).parts;
    const packed = code.pure("i8x16.swizzle", [lanes, code.access("v128.load", [unit.shift("shl", bits, 4)], table)]);
    const count = unit.op("popcnt", bits);
    const [begin, end] = [cursor, unit.op("add", cursor, unit.shift("shl", count, Math.log2(size)))];
    const storeRuns = ([run, ...shorter]: readonly number[]): void => {
      const opcode = `v128.store${8 * run * size}_lane`;
      const store = (): void => {
        code.access(opcode, [begin, packed], 0, 0);
        if (hasLastRun(run, group)) code.access(opcode, [unit.op("sub", end, run * size), packed], 0, group / 2 / run);
      };
      const isFull = unit.compare("uge", count, unit.constant(run));
      code.branch(isFull, store, () => shorter.length > 0 && storeRuns(shorter));
    };
    storeRuns(runLengths(group));
    cursor = end;
  }
}
