/** Arrays from files: `load("x.npy")`, and `u8[] load("x.bin")` for raw little-endian elements. */

import { parse, type TypedArray } from "npyjs";
import { spellElementType } from "../../src/check/describe.js";
import { host } from "../../src/host/index.js";
import { DiagnosticError, fail } from "../../src/ir/diagnostics.js";
import { checkLimit } from "../../src/ir/limits.js";
import type { Type } from "../../src/ir/types.js";
import { byteLength, elementCount, hostLayout } from "../../src/runtime/arrays.js";
import { elementType, evaluateShape, type RecipeContext } from "./arrays.js";
import { locate } from "./cursor.js";
import type { FileRecipe } from "./expression.js";
import { readInput } from "./inputs.js";
import { BoundArray } from "./values.js";

const NPY_MAGIC = "\x93NUMPY";
/** NumPy counts bytes where Lanebook counts bits. */
const NPY_TYPE = /^(?:[iu][1248]|f[248]|b1)$/;

function readNumpy(bytes: Uint8Array): BoundArray {
  if (String.fromCharCode(...bytes.subarray(0, NPY_MAGIC.length)) !== NPY_MAGIC)
    throw new Error('it is no .npy file; for raw elements, name their type, as in u8[] load("x.bin")');
  const { data, shape, dtype, fortranOrder } = parse(new Uint8Array(bytes).buffer, { convertFloat16: false });
  if (!NPY_TYPE.test(dtype))
    throw new Error(`its elements are ${dtype}, and only integers, floats and booleans can be passed`);
  if (fortranOrder && shape.length > 1) throw new Error("it is in Fortran order; save numpy.ascontiguousarray of it");
  const element = elementType(dtype === "b1" ? "i1" : `${dtype[0]}${Number(dtype[1]) * 8}`);
  const size = byteLength({ element, shape });
  const { length } = data as TypedArray;
  if (length !== elementCount(shape))
    throw new Error(`it holds ${length} elements, but its header says ${shape.join(" × ")}`);
  const { buffer } = new Uint8Array(bytes.subarray(bytes.length - size));
  return new BoundArray(element, shape, () => buffer);
}

function readRaw(bytes: Uint8Array, element: Type, sizes: readonly number[]): BoundArray {
  const shape = sizes.length > 0 ? sizes : [Math.ceil(bytes.length / hostLayout.sizeOf(element))];
  const size = byteLength({ element, shape });
  if (size !== bytes.length)
    throw new Error(`it has ${bytes.length} bytes, but ${spellElementType(element)}[${shape.join(", ")}] has ${size}`);
  const { buffer } = new Uint8Array(bytes);
  return new BoundArray(element, shape, () => buffer);
}

export function loadArray({ path: named, element, sizes, at }: FileRecipe, context: RecipeContext): BoundArray {
  const path = context.evaluate(named);
  if (typeof path !== "string") fail(locate(named.at), "expected the path of a file, in quotes");
  const shape = evaluateShape(sizes, context);
  try {
    checkLimit("arraySize", host.files.sizeOf(path), locate(at));
    const bytes = readInput(path);
    if (element === undefined) return readNumpy(bytes);
    if (path.endsWith(".npy")) throw new Error(`it says its own type and shape, so write load("${path}") alone`);
    return readRaw(bytes, elementType(element), shape);
  } catch (error) {
    if (error instanceof DiagnosticError) throw error;
    return fail(locate(at), `cannot load ${path}: ${(error as Error).message}`);
  }
}
