/** Passes values between the host and a function, by the signature that the function had when it was read. */

import { spellType } from "../../dialects/declaration/index.js";
import type { Scalar } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { signatureOf, symbolName } from "../../ir/symbols.js";
import type { MemRefType, Type } from "../../ir/types.js";
import { createArray, isArrayValue, readElements, writeBits } from "../../runtime/arrays.js";
import type { ArrayValue, HostValue } from "../../runtime/program.js";
import { checkArguments, dynamicExtents, resultExtents, sourceSignature } from "../../runtime/signature.js";
import type { Machine } from "./machine.js";
import { contiguous, elementAccess } from "./memrefs.js";
import {
  defined,
  forEachPosition,
  type MaybePoison,
  type MemRef,
  NULL,
  Pointer,
  type RuntimeValue,
  Tensor,
  type Values,
} from "./values.js";

/** One call from outside. */
export class HostCall {
  readonly args: Values;

  constructor(
    private readonly fn: Operation,
    args: readonly HostValue[],
    private readonly machine: Machine,
  ) {
    const { inputs } = sourceSignature(fn);
    const isLowered = !signatureOf(fn).inputs.some((type) => type.kind === "memref" || type.kind === "unrankedMemref");
    this.args = checkArguments(fn, args).flatMap((value, position) => this.pass(inputs[position], value, isLowered));
  }

  private pointerTo({ buffer, byteOffset, pointers = [] }: ArrayValue): Pointer {
    const allocation = this.machine.share(buffer);
    for (const { offset, bytes, target } of pointers) {
      const pointer = this.pointerTo(target);
      writeBits(allocation.view, offset, bytes, pointer.address);
      allocation.keepPointer(offset, pointer);
    }
    return allocation.start.plus(BigInt(byteOffset));
  }

  private pass(type: Type, value: HostValue, isLowered: boolean): Values {
    if (!isArrayValue(value)) return [type.kind === "pointer" ? NULL : value];
    if (type.kind === "tensor") return [new Tensor(value.shape, readElements(value))];
    const pointer = this.pointerTo(value);
    if (type.kind === "pointer") return [pointer];
    if (!isLowered) return [contiguous(pointer, value.shape)];
    if (type.kind === "memref") return [pointer, ...dynamicExtents(type, value.shape)];
    return fail(this.fn.location, `once it is lowered, a ${spellType(type)} cannot be passed from outside`);
  }

  /** One value for each result as it was read. A memref becomes a tensor of what it holds now. */
  collect(returned: Values): Values {
    const rest = [...returned];
    const next = () => rest.shift() as RuntimeValue;
    return sourceSignature(this.fn).results.map((type) => {
      const value = next();
      if (type.kind !== "memref" && type.kind !== "unrankedMemref") return value;
      if (!(value instanceof Pointer))
        return this.contents(defined(value as MaybePoison<MemRef>, "a result"), type.element);
      const { shape, strides } = resultExtents(type as MemRefType, () => Number(defined(next(), "a size")));
      return this.contents({ base: value, offset: 0, sizes: shape, strides }, type.element);
    });
  }

  private contents(memref: MemRef, element: Type): Tensor {
    const access = elementAccess(this.fn, element, this.machine);
    const elements: RuntimeValue[] = [];
    forEachPosition(memref.sizes, (position) => elements.push(access.load(memref, position)));
    return new Tensor(memref.sizes, elements);
  }

  toHost(results: Values): HostValue[] {
    const scalar = (value: RuntimeValue): Scalar => {
      if (value instanceof Pointer) return value.address;
      return defined(value as MaybePoison<Scalar>, `a result of @${symbolName(this.fn)}`);
    };
    const scalars = (values: Values): Scalar[] =>
      values.flatMap((one) => (Array.isArray(one) ? scalars(one) : scalar(one)));
    const array = ({ sizes, elements }: Tensor, element: Type): ArrayValue => {
      const flat = scalars(elements);
      return createArray(element, sizes, (position) => flat[position]);
    };
    return sourceSignature(this.fn).results.map((type, position) => {
      const value = results[position];
      if (value instanceof Tensor && "element" in type) return array(value, type.element);
      return Array.isArray(value) ? scalars(value) : scalar(value);
    });
  }
}
