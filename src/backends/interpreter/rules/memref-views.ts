/** The `memref` ops that describe or re-describe memory without touching it. */

import { numbersIn } from "../../../ir/attributes.js";
import { POISON, UndefinedBehavior } from "../../../ir/definition.js";
import type { Operation } from "../../../ir/operation.js";
import { DYNAMIC, elementOf, type Type } from "../../../ir/types.js";
import { elementCount, rowMajorStrides } from "../../../runtime/arrays.js";
import { contiguous, elementAccess, type Index, mixed, rankReducer, sliced, sliceReader } from "../memrefs.js";
import { identity, listAction, type Rule, type Rules, type Scope } from "../scope.js";
import { defined, type MaybePoison, type MemRef } from "../values.js";

interface Shaped {
  readonly sizes: readonly number[];
}

/** A rule whose first operand is a memref or tensor that must not be poison. */
export function onShaped<Source extends Shaped = MemRef>(
  build: (op: Operation, scope: Scope) => (source: Source, rest: Index[]) => unknown,
): Rule {
  return (op, scope) => {
    const run = build(op, scope);
    return (source: MaybePoison<Source>, ...rest: Index[]) => run(defined(source, "the source"), rest);
  };
}

export const shapeOf = (type: Type): readonly number[] => ("shape" in type ? type.shape : []);

export const rankRule = onShaped<Shaped>(() => (source) => BigInt(source.sizes.length));

export const dimRule = onShaped<Shaped>(() => ({ sizes }, [dimension]) => {
  if (dimension === POISON) return POISON;
  const size = sizes[Number(dimension)];
  if (size === undefined) throw new UndefinedBehavior(`there is no dimension ${dimension} in rank ${sizes.length}`);
  return BigInt(size);
});

export const castRule = onShaped<Shaped>(({ result: { type } }) => (source) => {
  const { sizes } = source;
  if (!("shape" in type)) return source;
  const fits = type.shape.every((size, dimension) => size === DYNAMIC || size === sizes[dimension]);
  if (fits && sizes.length === type.shape.length) return source;
  throw new UndefinedBehavior(`the shape is ${sizes.join("x")}, which does not fit the result type`);
});

function groupsOf(op: Operation): number[][] {
  return op.attribute("reassociation", "array")?.elements.map(numbersIn) ?? [];
}

export const memrefViewRules: Rules = {
  "memref.rank": rankRule,
  "memref.dim": dimRule,
  "memref.cast": castRule,
  "memref.assume_alignment": identity,
  "memref.memory_space_cast": identity,
  "memref.distinct_objects": (op) => listAction(op, (memrefs) => memrefs),
  "memref.extract_aligned_pointer_as_index": onShaped(() => (source) => source.base.address),
  "memref.extract_strided_metadata": onShaped(() => ({ base, offset, sizes, strides }) => [
    contiguous(base, []),
    ...[offset, ...sizes, ...strides].map(BigInt),
  ]),
  "memref.subview": onShaped((op) => {
    const readSlice = sliceReader(op);
    const reduce = rankReducer(op, shapeOf(op.result.type));
    return (source, operands): MemRef => {
      const { offset, sizes, strides } = sliced(source, readSlice(operands));
      return { base: source.base, offset, sizes: reduce(sizes), strides: reduce(strides) };
    };
  }),
  "memref.reinterpret_cast": onShaped((op) => {
    const readSlice = sliceReader(op);
    return ({ base }, operands): MemRef => {
      const { offsets, sizes, strides } = readSlice(operands);
      return { base, offset: offsets[0], sizes, strides };
    };
  }),
  "memref.view": onShaped((op) => ({ base, offset }, [shift, ...sizes]) => {
    const start = base.plus(BigInt(offset) + BigInt(defined(shift, "the shift")));
    return contiguous(start, mixed(shapeOf(op.result.type), sizes, DYNAMIC));
  }),
  "memref.reshape"(op, { machine }) {
    const { load } = elementAccess(op, elementOf(op.operands[1].type), machine);
    return (...operands: MaybePoison<MemRef>[]): MemRef => {
      const [{ base, offset }, shape] = operands.map((operand) => defined(operand, "the memref"));
      const sizes = Array.from({ length: shape.sizes[0] }, (_, at) => Number(defined(load(shape, [at]), "a size")));
      return { ...contiguous(base, sizes), offset };
    };
  },
  "memref.transpose": onShaped((op) => {
    const { results } = op.required("permutation", "affineMap").map;
    const permute = (list: readonly number[]) => results.map((expr) => list["position" in expr ? expr.position : 0]);
    return (source): MemRef => ({ ...source, sizes: permute(source.sizes), strides: permute(source.strides) });
  }),
  "memref.expand_shape": onShaped((op) => (source, operands): MemRef => {
    const sizes = mixed(op.integers("static_output_shape"), operands);
    const strides = groupsOf(op).flatMap((group, dimension) =>
      rowMajorStrides(group.map((member) => sizes[member])).map((stride) => stride * source.strides[dimension]),
    );
    return { ...source, sizes, strides: source.sizes.length === 0 ? rowMajorStrides(sizes) : strides };
  }),
  "memref.collapse_shape": onShaped((op) => (source): MemRef => {
    const groups = groupsOf(op);
    const sizes = groups.map((group) => elementCount(group.map((member) => source.sizes[member])));
    const innermost = (group: number[]) => group.findLast((member) => source.sizes[member] !== 1) ?? group[0];
    return { ...source, sizes, strides: groups.map((group) => source.strides[innermost(group)]) };
  }),
};
