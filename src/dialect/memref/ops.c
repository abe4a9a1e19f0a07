/* The memref dialect, and beside it the ops of bufferization and gpu that make or free buffers. */
#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tags.h"
#include "dialect/verify.h"

#define VERIFIED(format_) .format = (format_), .verify = wf_verify_memref_op
#define VIEW(code, format) code, WF_IS_VIEW, WF_EFFECT_PURE, VERIFIED(format)

/* MLIR 22 has the alignment in the dictionary, and later versions before it. */
#define ALLOC_FORMAT \
    "($indices)$[[$indices]$]$segments$[ alignment = $int_as_read<alignment>$]$attrs : $type<r>"

static const wf_descriptor ops[] = {
    {"alloc", WF_OP_ALLOC, .effect = WF_EFFECT_ALLOC, VERIFIED(ALLOC_FORMAT)},
    {"dealloc", WF_OP_DEALLOC, .effect = WF_EFFECT_DEALLOC, VERIFIED(" $value$attrs : $type<0>")},
    {"copy", WF_OP_MEMREF_COPY, WF_IS_COPY, WF_EFFECT_COPY,
     VERIFIED(" $value, $value$attrs : $type<0> to $type<1>")},
    {"subview", VIEW(WF_OP_SUBVIEW, WF_SLICE_FORMAT)},
    {"cast", VIEW(WF_OP_CAST, WF_CAST_FORMAT)},
    {"reinterpret_cast",
     VIEW(WF_OP_REINTERPRET_CAST,
          " $value to offset: $mixed<static_offsets>, sizes: $mixed<static_sizes>, "
          "strides: $mixed<static_strides>$segments$attrs : $type<0> to $type<r>")},
    {"collapse_shape", VIEW(WF_OP_COLLAPSE_SHAPE, WF_COLLAPSE_FORMAT)},
    {"expand_shape", VIEW(WF_OP_EXPAND_SHAPE, WF_EXPAND_FORMAT)},
    {"view", .tag = WF_MEMREF_VIEW,
     .format = " $value[$index][$indices]$attrs : $type<0> to $type<r>"},
    {"dim", .tag = WF_MEMREF_DIM, .format = WF_DIM_FORMAT},
    {"rank", .tag = WF_MEMREF_RANK, .format = " $value$attrs : $type<0>$result<index>"},
    {"load", .tag = WF_MEMREF_LOAD, .format = WF_LOAD_FORMAT},
    {"store", .tag = WF_MEMREF_STORE, .format = " $value, $value[$indices]$attrs : $type<1,e0>"},
    {"alloca", .traits = WF_IS_ON_STACK, .format = ALLOC_FORMAT},
    {"alloca_scope", .traits = WF_IS_STACK_SCOPE, .regions = WF_RUNS_ONE_ONCE},
    {"realloc", .traits = WF_MAKES_BUFFER, .tag = WF_MEMREF_REALLOC,
     .format = " $value$[($indices)$]$attrs : $type<0> to $type<r>"},
    {"global", .tag = WF_MEMREF_GLOBAL,
     .format =
         "$[ $string<sym_visibility>$]$[ $flag<constant,constant>$] $name<sym_name> : $attr<type>"
         "$[ =$[ $flag<initial_value,uninitialized>$]$[ $elements<initial_value,type>$]$]$attrs"},
    {"get_global", .traits = WF_NAMES_GLOBAL, .tag = WF_MEMREF_GET_GLOBAL,
     .format = " $symbol<name> : $type<r>$attrs"},
    {"dma_start", .tag = WF_MEMREF_DMA_START,
     .format = " $value[$subscripts], $value[$subscripts], $index, $value[$subscripts]"
               "$[, $indices$]$attrs : $type<0>, $type<2>, $type<5>"},
    {"dma_wait", .tag = WF_MEMREF_DMA_WAIT,
     .format = " $value[$subscripts], $index$attrs : $type<0>"},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_memref = {"memref", WF_OPS(ops), .other = &other};

static const wf_descriptor bufferization_ops[] = {
    {"dealloc", .tag = WF_BUFFERIZATION_DEALLOC},
    {"clone", .traits = WF_MAKES_BUFFER},
    {"to_tensor", .format = " $value$[ $flag<restrict,restrict>$]$[ "
                            "$flag<writable,writable>$]$attrs : $type<0> to $type<r>"},
    {"materialize_in_destination",
     .format = " $value in$[ $flag<restrict,restrict>$]$[ $flag<writable,writable>$] $value$attrs "
               ": $signature"},
};

const wf_dialect wf_dialect_bufferization = {"bufferization", WF_OPS(bufferization_ops)};

static const wf_descriptor gpu_ops[] = {
    {"dealloc", .tag = WF_GPU_DEALLOC},
};

const wf_dialect wf_dialect_gpu = {"gpu", WF_OPS(gpu_ops)};
