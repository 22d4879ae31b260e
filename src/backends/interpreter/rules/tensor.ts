/** The `tensor` ops that `scf.forall` needs. */

import { POISON, UndefinedBehavior } from "../../../ir/definition.js";
import { checkLimit } from "../../../ir/limits.js";
import type { Operation } from "../../../ir/operation.js";
import { DYNAMIC } from "../../../ir/types.js";
import { elementCount, rowMajorStrides } from "../../../runtime/arrays.js";
import { type Index, linearize, mixed, rankReducer, type Slice, sliceReader } from "../memrefs.js";
import type { Rules } from "../scope.js";
import { defined, forEachPosition, type MaybePoison, type RuntimeValue, Tensor, type Values } from "../values.js";
import { castRule, dimRule, onShaped, rankRule, shapeOf } from "./memref-views.js";

const BYTES_PER_ELEMENT = 8;

const layoutOf = ({ sizes }: Tensor) => ({ offset: 0, sizes, strides: rowMajorStrides(sizes) });

/** Where the elements of a slice lie in the tensor, in the slice's own order. */
function positionsIn(tensor: Tensor, { offsets, sizes, strides }: Slice): number[] {
  const layout = layoutOf(tensor);
  const positions: number[] = [];
  forEachPosition(sizes, (within) => {
    const indices = within.map((index, dimension) => offsets[dimension] + index * strides[dimension]);
    positions.push(linearize(layout, indices));
  });
  return positions;
}

/** Takes the operands of an op that inserts a slice, and writes into `elements`, a copy of the destination's. */
export function sliceWriter(op: Operation): (operands: Values, elements: RuntimeValue[]) => void {
  const readSlice = sliceReader(op);
  return (operands, elements) => {
    const [source, target] = operands.slice(0, 2).map((operand) => defined(operand as MaybePoison<Tensor>, "a tensor"));
    const positions = positionsIn(target, readSlice(operands.slice(2) as Index[]));
    if (positions.length !== source.elements.length)
      throw new UndefinedBehavior("the slice and the source differ in size");
    for (const [from, position] of positions.entries()) elements[position] = source.elements[from];
  };
}

function splat(op: Operation, element: RuntimeValue, dynamicSizes: Index[]): Tensor {
  const sizes = mixed(shapeOf(op.result.type), dynamicSizes, DYNAMIC);
  if (sizes.some((size) => size < 0)) throw new UndefinedBehavior("a size is negative");
  checkLimit("arraySize", BYTES_PER_ELEMENT * elementCount(sizes), op.location);
  return new Tensor(sizes, Array(elementCount(sizes)).fill(element));
}

export const tensorRules: Rules = {
  "tensor.rank": rankRule,
  "tensor.dim": dimRule,
  "tensor.cast": castRule,
  "tensor.empty":
    (op) =>
    (...sizes: Index[]) =>
      splat(op, POISON, sizes),
  "tensor.splat":
    (op) =>
    (element: RuntimeValue, ...sizes: Index[]) =>
      splat(op, element, sizes),
  "tensor.from_elements":
    (op) =>
    (...elements: RuntimeValue[]) =>
      new Tensor(shapeOf(op.result.type), elements),
  "tensor.extract": onShaped<Tensor>(() => (tensor, indices) => tensor.elements[linearize(layoutOf(tensor), indices)]),
  "tensor.insert":
    () =>
    (element: RuntimeValue, operand: MaybePoison<Tensor>, ...indices: Index[]) => {
      const tensor = defined(operand, "the tensor");
      return new Tensor(tensor.sizes, tensor.elements.with(linearize(layoutOf(tensor), indices), element));
    },
  "tensor.extract_slice": onShaped<Tensor>((op) => {
    const readSlice = sliceReader(op);
    const reduce = rankReducer(op, shapeOf(op.result.type));
    return (tensor, operands) => {
      const slice = readSlice(operands);
      const elements = positionsIn(tensor, slice).map((position) => tensor.elements[position]);
      return new Tensor(reduce(slice.sizes), elements);
    };
  }),
  "tensor.insert_slice"(op) {
    const write = sliceWriter(op);
    return (...operands: MaybePoison<Tensor>[]) => {
      const target = defined(operands[1], "the destination");
      const elements = [...target.elements];
      write(operands, elements);
      return new Tensor(target.sizes, elements);
    };
  },
};
