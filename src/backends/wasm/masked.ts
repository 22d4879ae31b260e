/**
 * Accesses that touch only some lanes. Wasm has none, so they go lane by lane, and without branches, which the data
 * would make unpredictable: a lane that is off goes to a scratch address instead of its own.
 * A load of consecutive lanes reads them all where that cannot trap, since nothing else could tell.
 */
import { constantInteger } from "../../dialects/accessors.js";
import { range } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i32, i64, laneCount, laneType, type VectorType } from "../../ir/types.js";
import type { Node } from "./code.js";
import { compress } from "./compress.js";
import { resize } from "./lanes.js";
import { LANES_PER_WORD, maskWords, testMask } from "./masks.js";
import { load, type Place, placeOf, store } from "./memory.js";
import { type Handler, type Handlers, type Translation, unsupported } from "./translation.js";
import { Unit } from "./unit.js";
import { integerShape, isMask, lanesPerPart, makeVector, shapeBits, shapeOf, type Vector } from "./values.js";

type Addressing = "consecutive" | "scattered" | "packed";

/** Gives the place of each lane in turn. */
function lanePlaces(
  translation: Translation,
  addressing: Addressing,
  pointer: Value,
  mask: Value,
  size: number,
): (lane: number) => Place {
  const { code, linker } = translation;
  const unit = translation.unit(i32);
  const isAllOn = constantInteger(mask) === -1n;
  const words = maskWords(code, translation.vector(mask));
  const scratch = code.integer(linker.data.scratch(size * laneCount(mask.type)));
  let cursor = translation.lane(pointer, 0);
  return (lane) => {
    const position = lane % LANES_PER_WORD;
    const word = words[Math.floor(lane / LANES_PER_WORD)];
    const own = addressing === "scattered" ? translation.lane(pointer, lane) : cursor;
    let isOn = unit.op("and", word, 1 << position);
    if (addressing === "packed") {
      const places = position - Math.log2(size);
      isOn = unit.op("and", unit.shift(places < 0 ? "shl" : "shr_u", word, Math.abs(places)), unit.constant(size));
      cursor = unit.op("add", cursor, isOn);
    }
    return {
      address: isAllOn ? own : code.select(isOn, own, scratch),
      offset: addressing === "consecutive" ? lane * size : 0,
    };
  };
}

function laneSize(translation: Translation, op: Operation, { type }: Value): number {
  if (isMask(type)) unsupported(op, "a masked access of i1 lanes");
  return translation.linker.layout.storeSizeOf(laneType(type));
}

function loadLanes({ code }: Translation, type: VectorType, placeAt: (lane: number) => Place): Vector {
  const shape = shapeOf(type);
  const [bits, count] = [shapeBits(shape), lanesPerPart(shape)];
  return makeVector(shape, type.shape[0], (part) => {
    let vector = code.vector(0n);
    for (const lane of range(Math.min(count, type.shape[0] - part * count))) {
      const { address, offset } = placeAt(part * count + lane);
      if (lane === 0 && bits >= 32) vector = code.access(`v128.load${bits}_zero`, [address], offset);
      else vector = code.access(`v128.load${bits}_lane`, [address, vector], offset, lane);
    }
    return vector;
  });
}

/** The memory never shrinks, so its size at the function's entry will do. */
function isInMemory(translation: Translation, address: Node, bytes: number): Node {
  const unit = translation.unit(i64);
  const lastStart = unit.op("sub", translation.memoryAtEntry, unit.constant(bytes));
  return unit.compare("sle", unit.op("extend_i32_u", address), lastStart);
}

function maskedLoad(addressing: Addressing): Handler {
  return (translation, op) => {
    const { code } = translation;
    const [pointer, mask, otherwise] = op.operands;
    const type = op.result.type as VectorType;
    const size = laneSize(translation, op, op.result);
    const byLane = (): Vector => loadLanes(translation, type, lanePlaces(translation, addressing, pointer, mask, size));
    const loaded =
      addressing === "scattered" ? byLane() : makeVector(shapeOf(type), type.shape[0], () => code.variable("v128"));
    if (addressing !== "scattered") {
      const place = placeOf(translation, pointer);
      const takeWhole = (): void => code.assign(loaded.parts, (load(translation, place, type) as Vector).parts);
      const takeLanes = (): void => code.assign(loaded.parts, byLane().parts);
      const test = (quantifier: "any" | "all"): Node => testMask(code, translation.vector(mask), quantifier);
      if (addressing === "packed") code.branch(test("all"), takeWhole, () => code.branch(test("any"), takeLanes));
      else code.branch(isInMemory(translation, place.address, size * loaded.lanes), takeWhole, takeLanes);
    }
    if (!otherwise || otherwise.op?.name === "ub.poison" || constantInteger(mask) === -1n) return loaded;
    const [on, kept] = [translation.mask(mask, loaded.shape), translation.vector(otherwise)];
    const unit = Unit.vector(code, loaded.shape);
    return makeVector(loaded.shape, loaded.lanes, (at) => unit.select(on.parts[at], loaded.parts[at], kept.parts[at]));
  };
}

/** The lanes as wide as they are in memory. */
function storedLanes(translation: Translation, op: Operation): Vector {
  const [value] = op.operands;
  return resize(translation.code, translation.vector(value), 8 * laneSize(translation, op, value), "u");
}

const compressStore: Handler = (translation, op) => {
  const { code } = translation;
  const [value, pointer, mask] = op.operands;
  const [data, lanes] = [storedLanes(translation, op), translation.vector(mask)];
  const pack = (): void => compress(translation, data, lanes, translation.scalar(pointer));
  const whole = (): void => store(translation, placeOf(translation, pointer), translation.held(value), value.type);
  // Packing one register branches on the count anyway.
  if (data.parts.length === 1) pack();
  else code.branch(testMask(code, lanes, "all"), whole, () => code.branch(testMask(code, lanes, "any"), pack));
};

function maskedStore(addressing: Addressing): Handler {
  return (translation, op) => {
    const { code } = translation;
    const [value, pointer, mask] = op.operands;
    const data = storedLanes(translation, op);
    const size = shapeBits(data.shape) / 8;
    const byLane = (): void => {
      const { parts, lanes } = data;
      const count = lanesPerPart(integerShape(8 * size));
      const placeAt = lanePlaces(translation, addressing, pointer, mask, size);
      for (const lane of range(lanes)) {
        const { address, offset } = placeAt(lane);
        code.access(`v128.store${8 * size}_lane`, [address, parts[Math.floor(lane / count)]], offset, lane % count);
      }
    };
    const whole = (): void => store(translation, placeOf(translation, pointer), translation.held(value), value.type);
    const test = (quantifier: "any" | "all"): Node => testMask(code, translation.vector(mask), quantifier);
    const unlessAllOff = (): void => code.branch(test("any"), byLane);
    if (constantInteger(mask) === -1n) (addressing === "scattered" ? byLane : whole)();
    else if (addressing === "scattered") unlessAllOff();
    else code.branch(test("all"), whole, unlessAllOff);
  };
}

export const maskedHandlers: Handlers = {
  "llvm.intr.masked.load": maskedLoad("consecutive"),
  "llvm.intr.masked.gather": maskedLoad("scattered"),
  "llvm.intr.masked.expandload": maskedLoad("packed"),
  "llvm.intr.masked.store": maskedStore("consecutive"),
  "llvm.intr.masked.scatter": maskedStore("scattered"),
  "llvm.intr.masked.compressstore": compressStore,
};
