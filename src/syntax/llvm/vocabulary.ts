/** What the reader and the printer both know: how LLVM's words map to ops and attributes. */

import { DIRECTIVES, PLACEMENT } from "../../dialects/llvm/linking.js";
import type { Location, Position } from "../../ir/location.js";
import { type AttributeName, type HintName, hintNamed } from "../../ir/names.js";
import { words } from "../../ir/text.js";
import { bf16, f16, f32, f64, floatType, opaqueType, type Type } from "../../ir/types.js";

/** Where two keys have one value, the first is the one that is printed. */
export function inverse<Key, Value>(map: ReadonlyMap<Key, Value>): Map<Value, Key> {
  return new Map(Array.from(map, ([key, value]) => [value, key] as const).reverse());
}

const llvmType = (name: string): Type => opaqueType(`!llvm.${name}`);
export const primitiveTypes = new Map<string, Type>([
  ["half", f16],
  ["bfloat", bf16],
  ["float", f32],
  ["double", f64],
  ["x86_fp80", floatType("f80", 80)],
  ["fp128", floatType("f128", 128)],
  ...["void", "ppc_fp128", "token", "metadata", "label", "x86_amx"].map((name) => [name, llvmType(name)] as const),
]);

export const voidType = llvmType("void");

export const fastMathFlags = words("reassoc nnan ninf nsz arcp contract afn fast");

/** Flags that are unit attributes. */
export const unitFlags = new Map<string, AttributeName>([
  ["exact", "isExact"],
  ["disjoint", "lanebook.disjoint"],
  ["nneg", "lanebook.nneg"],
  ["samesign", "lanebook.samesign"],
]);

/** By MLIR's numbering. */
export const orderings = ["", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"];

/** Parameter attributes that MLIR has, as `llvm.<name>`. The others are `lanebook.<name>`, with their text. */
export const parameterAttributes = {
  units: words(`allocalign allocptr inreg nest noalias nocapture nofree nonnull noundef readnone readonly returned
    signext writeonly zeroext immarg swiftself swifterror swiftasync writable dead_on_unwind noext`),
  numbers: words("align alignstack dereferenceable dereferenceable_or_null"),
  types: words("byval byref sret inalloca preallocated elementtype"),
  texts: words("range captures nofpclass initializes dead_on_return"),
};

/** The attributes that hold what MLIR has no place for. */
export const extra = {
  /** Words in front of a symbol, such as `dso_local`, and after it, such as `section ".text"`. */
  qualifiers: "lanebook.qualifiers",
  placement: PLACEMENT,
  /** The name and the selection kind. */
  comdat: "lanebook.comdat",
  callingConvention: "lanebook.cconv",
  /** Attachments that are plain data, such as `!range`; on a module, its named metadata. */
  metadata: "lanebook.metadata",
  /** Lines of a module that stand alone, such as `source_filename`. */
  directives: DIRECTIVES,
  fastMath: "lanebook.fastmath",
  /** A parameter's attributes that are quoted strings. */
  quoted: "lanebook.quoted",
} as const;

/** What may follow a function's signature with a constant, which is kept as `lanebook.<word>`. */
export const functionConstants = ["prefix", "prologue", "personality"] as const;

/** Starts the name of a loop hint whose metadata is not LLVM's own. */
export const FOREIGN_HINT = "lanebook.foreign.";
const LOOP_PREFIX = "llvm.loop.";

/** `llvm.loop.unroll.full` is the hint `unroll.full`, and `llvm.licm.disable` keeps its name. */
export function hintName(metadata: string): HintName {
  if (metadata.startsWith(LOOP_PREFIX)) return hintNamed(metadata.slice(LOOP_PREFIX.length));
  return hintNamed(metadata.startsWith("llvm.") ? metadata : FOREIGN_HINT + metadata);
}

export function metadataName(hint: string): string {
  if (hint.startsWith(FOREIGN_HINT)) return hint.slice(FOREIGN_HINT.length);
  return hint.startsWith("llvm.") ? hint : LOOP_PREFIX + hint;
}

/** A place in the source that the IR was compiled from. */
export interface DebugPosition extends Position {
  readonly directory: string;
  /** Where it is written, if it is placed at a call that it was inlined into. */
  readonly inlined?: Position;
}

/** Passes hand locations on, so a `!dbg` that rides on one reaches the printer. */
export interface DebugLocation extends Location {
  readonly debug?: DebugPosition;
}
