/** The names that the type checker accepts. Those of the lanewise ops are the keys of their tables. */
import type { conversionOps } from "./arith/casts.js";
import type { floatOps } from "./arith/floats.js";
import type { integerOps } from "./arith/integers.js";
import type { choosingOps } from "./arith/values.js";
import type { laneOps } from "./lanes/ops.js";

type Lanewise = keyof (typeof integerOps & typeof floatOps & typeof conversionOps & typeof choosingOps);

// biome-ignore format: a list of names
type Structural =
  | `affine.${"apply" | "delinearize_index" | "dma_start" | "dma_wait" | "for" | "if" | "linearize_index" | "load" | "max"
      | "min" | "parallel" | "prefetch" | "store" | "vector_load" | "vector_store" | "yield"}`
  | `arith.${"constant" | "convertf"}` | `builtin.${"module" | "unrealized_conversion_cast"}` | `cf.${"assert" | "br" | "cond_br" | "switch"}`
  | `func.${"call" | "call_indirect" | "constant" | "func" | "return"}`
  | `index.${"bool.constant" | "casts" | "castu" | "cmp" | "constant" | "sizeof"}`
  | `lanebook.${"instruction" | "scope_declaration" | "structured_gep" | "terminator"}`
  | `llvm.${"addrspacecast" | "alloca" | "bitcast" | "br" | "call" | "call_intrinsic" | "cond_br" | "extractelement"
      | "extractvalue" | "fcmp" | "fneg" | "func" | "getelementptr" | "icmp" | "insertelement" | "insertvalue" | "inttoptr"
      | "invoke" | "load" | "ptrtoint" | "return" | "select" | "shufflevector" | "store" | "switch" | "unreachable"}`
  | `llvm.intr.${"assume" | "lifetime.end" | "lifetime.start" | "memcpy" | "memmove" | "memset" | "trap"}`
  | `llvm.intr.masked.${"compressstore" | "expandload" | "gather" | "load" | "scatter" | "store"}`
  | `llvm.mlir.${"addressof" | "alias" | "constant" | "global" | "global_ctors" | "global_dtors" | "ifunc" | "poison"
      | "undef" | "zero"}`
  | `memref.${"alloc" | "alloca" | "alloca_scope" | "alloca_scope.return" | "assume_alignment" | "atomic_rmw" | "atomic_yield"
      | "cast" | "collapse_shape" | "copy" | "dealloc" | "dim" | "distinct_objects" | "dma_start" | "dma_wait" | "expand_shape"
      | "extract_aligned_pointer_as_index" | "extract_strided_metadata" | "generic_atomic_rmw" | "get_global" | "global"
      | "load" | "memory_space_cast" | "prefetch" | "rank" | "realloc" | "reinterpret_cast" | "reshape" | "store" | "subview"
      | "transpose" | "view"}`
  | `scf.${"condition" | "execute_region" | "for" | "forall" | "forall.in_parallel" | "if" | "index_switch" | "parallel"
      | "reduce" | "reduce.return" | "while" | "yield"}`
  | `tensor.${"cast" | "dim" | "empty" | "extract" | "extract_slice" | "from_elements" | "insert" | "insert_slice"
      | "parallel_insert_slice" | "rank" | "splat"}`
  | `ub.${"poison" | "unreachable"}`
  | `vector.${"bitcast" | "broadcast" | "compressstore" | "constant_mask" | "contract" | "create_mask" | "deinterleave"
      | "expandload" | "extract" | "extract_strided_slice" | "fma" | "from_elements" | "gather" | "insert"
      | "insert_strided_slice" | "interleave" | "load" | "mask" | "maskedload" | "maskedstore" | "multi_reduction"
      | "outerproduct" | "print" | "reduction" | "scalable.extract" | "scalable.insert" | "scan" | "scatter" | "shape_cast"
      | "shuffle" | "step" | "store" | "to_elements" | "transfer_read" | "transfer_write" | "transpose" | "type_cast"
      | "vscale" | "yield"}`;

// biome-ignore format: a list of names
type MlirAttributes =
  | "access_groups" | "addr_space" | "alias_type" | "alignment" | "always_inline" | "arg_attrs" | "branch_weights"
  | "callee" | "case_operand_segments" | "case_values" | "cases" | "CConv" | "condition" | "constant" | "count" | "ctors"
  | "data" | "disjoint" | "dst_map" | "dtors" | "elem_type" | "fastmath" | "fastmathFlags" | "function_type"
  | "global_name" | "global_type" | "i_func_type" | "in_bounds" | "inclusive" | "indexing_maps" | "initial_value"
  | "intrin" | "invariant" | "isDataCache" | "isDisjoint" | "isExact" | "isVolatile" | "isWrite" | "iterator_types"
  | "kind" | "linkage" | "llvm.data_layout" | "llvm.module_asm" | "llvm.target_triple" | "localityHint"
  | "loop_annotation" | "lowerBoundMap" | "lowerBoundsGroups" | "lowerBoundsMap" | "map" | "mask" | "mask_dim_sizes"
  | "msg" | "name" | "no_inline" | "no_unwind" | "nonNeg" | "nontemporal" | "noWrapFlags" | "offsets"
  | "op_bundle_sizes" | "opcode" | "operand_segment_sizes" | "operandSegmentSizes" | "ordering" | "overflowFlags"
  | "permutation" | "permutation_map" | "pos" | "position" | "pred" | "predicate" | "priorities" | "punctuation"
  | "rawConstantIndices" | "reassociation" | "reduction_dim" | "reduction_dims" | "reductions" | "res_attrs"
  | "resolver" | "roundingmode" | "scope" | "section" | "sizes" | "src_map" | "static_basis" | "static_offsets"
  | "static_output_shape" | "static_position" | "static_sizes" | "static_strides" | "staticLowerBound" | "staticStep"
  | "staticUpperBound" | "step" | "steps" | "strides" | "stringLiteral" | "sym_name" | "sym_visibility" | "syncscope"
  | "tag_map" | "TailCallKind" | "template" | "thread_local_" | "type" | "unnamed_addr" | "unsignedCmp"
  | "upperBoundMap" | "upperBoundsGroups" | "upperBoundsMap" | "value" | "var_callee_type" | "visibility_"
  | "volatile_";

// biome-ignore format: a list of names
type OwnAttributes =
  | "alias_scopes" | "attributes" | "cconv" | "comdat" | "directives" | "disjoint" | "effects" | "fastmath" | "fault"
  | "first" | "groups" | "hints" | "iterations" | "apart" | "until_idle" | "scalable" | "signed" | "vscale" | "ivdep" | "layout" | "lockstep" | "loop" | "message" | "metadata"
  | "must_allocate" | "nneg" | "noalias_scopes" | "own_processor" | "parallel_groups" | "personality" | "placement" | "prefix"
  | "prologue" | "qualifiers" | "resources" | "samesign" | "scope_error" | "shared" | "signature" | "simd" | "source_name" | "tbaa"
  | "unwatched" | "version";

// biome-ignore format: a list of names
type Hints =
  | "align" | "ivdep" | "parallel_accesses" | "parallelAccesses" | "disable_nonforced" | "isvectorized" | "mustprogress" | "interleave.count"
  | "licm_versioning.disable" | "llvm.licm.disable" | "peeled.count" | "profile.site" | "unswitch.partial.disable"
  | `distribute.${"enable" | `followup_${"all" | "coincident" | "sequential" | "fallback"}`}`
  | `pipeline.${"disable" | "initiationinterval"}`
  | `unroll.${"count" | "disable" | "enable" | "full" | "runtime.disable" | `followup_${"all" | "remainder" | "unrolled"}`}`
  | `unroll_and_jam.${"count" | "disable" | "enable" | `followup_${"all" | `${"" | "remainder_"}${"inner" | "outer"}`}`}`
  | `vectorize.${"enable" | "width" | "predicate.enable" | "scalable.enable" | `followup_${"all" | "epilogue" | "vectorized"}`}`;

declare module "../ir/names.js" {
  interface Vocabulary {
    op: Lanewise | keyof typeof laneOps | Structural;
    attribute: MlirAttributes | `lanebook.${OwnAttributes}`;
    hint: Hints;
  }
}
