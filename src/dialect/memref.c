/* The memref dialect, and beside it the ops of bufferization that make or free buffers. */
#include "dialect/dialects.h"
#include "dialect/verify.h"

#define VIEW(code) \
    code, WF_HAS_CUSTOM_FORM | WF_IS_VIEW, WF_EFFECT_PURE, .verify = wf_verify_memref_op

static const wf_descriptor ops[] = {
    {"alloc", WF_OP_ALLOC, WF_HAS_CUSTOM_FORM, WF_EFFECT_ALLOC, .verify = wf_verify_memref_op},
    {"dealloc", WF_OP_DEALLOC, WF_HAS_CUSTOM_FORM, WF_EFFECT_DEALLOC,
     .verify = wf_verify_memref_op},
    {"copy", WF_OP_MEMREF_COPY, WF_HAS_CUSTOM_FORM | WF_IS_COPY, WF_EFFECT_COPY,
     .verify = wf_verify_memref_op},
    {"subview", VIEW(WF_OP_SUBVIEW)},
    {"cast", VIEW(WF_OP_CAST)},
    {"reinterpret_cast", VIEW(WF_OP_REINTERPRET_CAST)},
    {"collapse_shape", VIEW(WF_OP_COLLAPSE_SHAPE)},
    {"expand_shape", VIEW(WF_OP_EXPAND_SHAPE)},
    {"alloca", .traits = WF_IS_ON_STACK},
    {"realloc", .traits = WF_MAKES_BUFFER},
    {"get_global", .traits = WF_NAMES_GLOBAL},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_memref = {"memref", WF_OPS(ops), .other = &other};

static const wf_descriptor bufferization_ops[] = {
    {"clone", .traits = WF_MAKES_BUFFER},
};

const wf_dialect wf_dialect_bufferization = {"bufferization", WF_OPS(bufferization_ops)};
