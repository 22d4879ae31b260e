/** Types are interned: build them with the functions below and compare them with `===`. */
import type { Attribute } from "./attributes.js";

/** The size of a `?` dimension. */
export const DYNAMIC = -1;

interface Interned {
  /** Identifies the type among all types. */
  readonly key: string;
}

export interface IntegerType extends Interned {
  readonly kind: "integer";
  readonly width: number;
  readonly signedness: "signless" | "signed" | "unsigned";
}
export interface IndexType extends Interned {
  readonly kind: "index";
  readonly width: 64;
}
export interface FloatType extends Interned {
  readonly kind: "float";
  /** MLIR's spelling: `f32`, `bf16`, `f8E4M3FN`. */
  readonly name: string;
  readonly width: number;
}
export interface VectorType extends Interned {
  readonly kind: "vector";
  readonly shape: readonly number[];
  readonly scalable: readonly boolean[];
  readonly element: Type;
}
export interface MemRefType extends Interned {
  readonly kind: "memref";
  readonly shape: readonly number[];
  readonly element: Type;
  readonly layout?: Attribute;
  readonly memorySpace?: Attribute;
}
export interface UnrankedMemRefType extends Interned {
  readonly kind: "unrankedMemref";
  readonly element: Type;
  readonly memorySpace?: Attribute;
}
export interface TensorType extends Interned {
  readonly kind: "tensor";
  readonly shape: readonly number[];
  readonly element: Type;
  readonly encoding?: Attribute;
}
export interface UnrankedTensorType extends Interned {
  readonly kind: "unrankedTensor";
  readonly element: Type;
}
export interface FunctionType extends Interned {
  readonly kind: "function";
  readonly inputs: readonly Type[];
  readonly results: readonly Type[];
}
/** `!llvm.func`. It has at most one result. */
export interface LlvmFunctionType extends Interned {
  readonly kind: "llvmFunction";
  readonly inputs: readonly Type[];
  readonly results: readonly Type[];
  readonly variadic: boolean;
}
export interface PointerType extends Interned {
  readonly kind: "pointer";
  readonly addressSpace: number;
}
export interface ArrayType extends Interned {
  readonly kind: "array";
  readonly count: number;
  readonly element: Type;
}
export interface StructType extends Interned {
  readonly kind: "struct";
  readonly fields: readonly Type[];
  readonly packed: boolean;
  readonly name?: string;
  /** A named struct with no body. */
  readonly opaque: boolean;
}
export interface ComplexType extends Interned {
  readonly kind: "complex";
  readonly element: Type;
}
export interface TupleType extends Interned {
  readonly kind: "tuple";
  readonly elements: readonly Type[];
}
/** A type that is kept but not understood, in its MLIR spelling: `none`, `!llvm.token`, `!gpu.async.token`. */
export interface OpaqueType extends Interned {
  readonly kind: "opaque";
  readonly text: string;
}

export type Type =
  | IntegerType
  | IndexType
  | FloatType
  | VectorType
  | MemRefType
  | UnrankedMemRefType
  | TensorType
  | UnrankedTensorType
  | FunctionType
  | LlvmFunctionType
  | PointerType
  | ArrayType
  | StructType
  | ComplexType
  | TupleType
  | OpaqueType;

/** A key for any tree of types, attributes and plain data. Equal trees have equal keys. */
export function structuralKey(tree: unknown): string {
  if (typeof tree === "string") return JSON.stringify(tree);
  if (typeof tree !== "object" || tree === null) return Object.is(tree, -0) ? "-0" : String(tree);
  if (Array.isArray(tree)) return `[${tree.map(structuralKey).join()}]`;
  if ("key" in tree && typeof tree.key === "string") return tree.key;
  const entries = tree instanceof Map ? [...tree] : Object.entries(tree);
  const fields = entries.filter(([, value]) => value !== undefined);
  const spelled = fields.map(([name, value]) => `${name}:${structuralKey(value)}`);
  return `{${spelled.sort().join()}}`;
}

const interned = new Map<string, Type>();

function intern<T extends Type>(fields: Omit<T, "key">, spelling = structuralKey(fields)): T {
  const known = interned.get(spelling);
  if (known) return known as T;
  // A short key keeps the keys of nested types from growing with their depth.
  const type = { ...fields, key: `t${interned.size}` } as T;
  interned.set(spelling, type);
  return type;
}

export function integerType(width: number, signedness: IntegerType["signedness"] = "signless"): IntegerType {
  return intern<IntegerType>({ kind: "integer", width, signedness }, `${signedness}${width}`);
}

export function floatType(name: string, width: number): FloatType {
  return intern<FloatType>({ kind: "float", name, width }, name);
}

export function vectorType(shape: readonly number[], element: Type, scalable = shape.map(() => false)): VectorType {
  return intern<VectorType>({ kind: "vector", shape, scalable, element }, `<${shape} ${scalable} ${element.key}>`);
}

export function memrefType(
  shape: readonly number[],
  element: Type,
  layout?: Attribute,
  memorySpace?: Attribute,
): MemRefType {
  return intern<MemRefType>({ kind: "memref", shape, element, layout, memorySpace });
}

export function unrankedMemrefType(element: Type, memorySpace?: Attribute): UnrankedMemRefType {
  return intern<UnrankedMemRefType>({ kind: "unrankedMemref", element, memorySpace });
}

export function tensorType(shape: readonly number[], element: Type, encoding?: Attribute): TensorType {
  return intern<TensorType>({ kind: "tensor", shape, element, encoding });
}

export function unrankedTensorType(element: Type): UnrankedTensorType {
  return intern<UnrankedTensorType>({ kind: "unrankedTensor", element });
}

export function functionType(inputs: readonly Type[], results: readonly Type[]): FunctionType {
  return intern<FunctionType>({ kind: "function", inputs, results });
}

export function llvmFunctionType(
  inputs: readonly Type[],
  results: readonly Type[],
  variadic = false,
): LlvmFunctionType {
  return intern<LlvmFunctionType>({ kind: "llvmFunction", inputs, results, variadic });
}

export function pointerType(addressSpace = 0): PointerType {
  return intern<PointerType>({ kind: "pointer", addressSpace }, `ptr${addressSpace}`);
}

export function arrayType(count: number, element: Type): ArrayType {
  return intern<ArrayType>({ kind: "array", count, element });
}

export function structType(
  fields: readonly Type[],
  { name, packed = false, opaque = false }: { name?: string; packed?: boolean; opaque?: boolean } = {},
): StructType {
  return intern<StructType>({ kind: "struct", fields, name, packed, opaque });
}

/** Clang writes a union as a struct of one of its members, and only the name tells. */
export function isUnion(type: Type): boolean {
  return type.kind === "struct" && type.name?.startsWith("union.") === true;
}

export function complexType(element: Type): ComplexType {
  return intern<ComplexType>({ kind: "complex", element });
}

export function tupleType(elements: readonly Type[]): TupleType {
  return intern<TupleType>({ kind: "tuple", elements });
}

export function opaqueType(text: string): OpaqueType {
  return intern<OpaqueType>({ kind: "opaque", text });
}

export const i1 = integerType(1);
export const i8 = integerType(8);
export const i16 = integerType(16);
export const i32 = integerType(32);
export const i64 = integerType(64);
export const index = intern<IndexType>({ kind: "index", width: 64 });
export const f16 = floatType("f16", 16);
export const bf16 = floatType("bf16", 16);
export const f32 = floatType("f32", 32);
export const f64 = floatType("f64", 64);
export const ptr = pointerType();

export function isInteger(type: Type): type is IntegerType | IndexType {
  return type.kind === "integer" || type.kind === "index";
}

/** The type of one lane: the element of a vector or tensor, and otherwise the type itself. */
export function laneType(type: Type): Type {
  const hasLanes = type.kind === "vector" || type.kind === "tensor" || type.kind === "unrankedTensor";
  return hasLanes ? type.element : type;
}

export function laneCount(type: Type): number {
  return type.kind === "vector" || type.kind === "tensor" ? type.shape.reduce((a, b) => a * b, 1) : 1;
}

/** `type` with its lanes changed to `lane`: the result of a comparison or a cast. */
export function withLaneType(type: Type, lane: Type): Type {
  if (type.kind === "vector") return vectorType(type.shape, lane, [...type.scalable]);
  if (type.kind === "tensor") return tensorType(type.shape, lane, type.encoding);
  return type.kind === "unrankedTensor" ? unrankedTensorType(lane) : lane;
}

/** The width in bits of an integer or float lane. */
export function laneWidth(type: Type): number {
  const lane = laneType(type);
  if (isInteger(lane) || lane.kind === "float") return lane.width;
  throw new Error(`internal error: a ${lane.kind} has no bit width`);
}

/** How many lanes a vector of one dimension has: `lanes`, or if it is scalable a multiple that the machine chooses. */
export interface ElementCount {
  readonly lanes: number;
  readonly isScalable: boolean;
}

export const isScalable = (type: Type): boolean => type.kind === "vector" && type.scalable.includes(true);

/** As LLVM prints it in a plan: `4`, or `vscale x 4`. */
export const spellCount = ({ lanes, isScalable }: ElementCount): string => `${isScalable ? "vscale x " : ""}${lanes}`;

export function countedVector({ lanes, isScalable }: ElementCount, lane: Type): VectorType {
  return vectorType([lanes], lane, [isScalable]);
}

export const isVariadic = (type: Type): boolean => type.kind === "llvmFunction" && type.variadic;

export const isAggregate = (type: Type): type is ArrayType | StructType =>
  type.kind === "array" || type.kind === "struct";

export function memberTypes(type: Type): readonly Type[] {
  if (type.kind === "array") return Array<Type>(type.count).fill(type.element);
  return type.kind === "struct" ? type.fields : [];
}

/** Of an array of any kind. Another type is its own element. */
export const elementOf = (type: Type): Type => ("element" in type ? type.element : type);
