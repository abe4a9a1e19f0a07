/* The ops that weft understands. */
#ifndef WEFT_IR_OPCODES_H
#define WEFT_IR_OPCODES_H

#include "ir/term.h"

enum {
    WF_HAS_CUSTOM_FORM = 1 << 0,
    WF_IS_MODULE = 1 << 1,   /* its ops may come in any order, and need no terminator */
    WF_IS_ISOLATED = 1 << 2, /* its regions cannot see values from outside */
    WF_IS_VIEW = 1 << 3,     /* its result aliases operand 0 */
    WF_IS_COPY = 1 << 4,     /* from operand 0 to the other operands */
    WF_IS_TERMINATOR = 1 << 5
};

/* X(code, name, traits) */
#define WF_OPCODES(X)                                                                            \
    X(OTHER, "", 0)                                                                              \
    X(FILE, "<file>", WF_IS_MODULE | WF_IS_ISOLATED)                                             \
    X(MODULE, "builtin.module", WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED)              \
    X(DEVICE_MODULE, "ttcore.device_module", WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED) \
    X(CPU_MODULE, "ttcore.cpu_module", WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED)       \
    X(DEVICE, "ttcore.device", WF_HAS_CUSTOM_FORM)                                               \
    X(LOAD_CACHED, "ttcore.load_cached", WF_HAS_CUSTOM_FORM)                                     \
    X(FUNC, "func.func", WF_HAS_CUSTOM_FORM | WF_IS_ISOLATED)                                    \
    X(RETURN, "func.return", WF_HAS_CUSTOM_FORM | WF_IS_TERMINATOR)                              \
    X(CALL, "func.call", WF_HAS_CUSTOM_FORM)                                                     \
    X(CONSTANT, "arith.constant", WF_HAS_CUSTOM_FORM)                                            \
    X(EMPTY, "tensor.empty", WF_HAS_CUSTOM_FORM)                                                 \
    X(FOR, "scf.for", WF_HAS_CUSTOM_FORM)                                                        \
    X(YIELD, "scf.yield", WF_HAS_CUSTOM_FORM | WF_IS_TERMINATOR)                                 \
    X(ALLOC, "memref.alloc", WF_HAS_CUSTOM_FORM)                                                 \
    X(DEALLOC, "memref.dealloc", WF_HAS_CUSTOM_FORM)                                             \
    X(MEMREF_COPY, "memref.copy", WF_HAS_CUSTOM_FORM | WF_IS_COPY)                               \
    X(SUBVIEW, "memref.subview", WF_HAS_CUSTOM_FORM | WF_IS_VIEW)                                \
    X(CAST, "memref.cast", WF_HAS_CUSTOM_FORM | WF_IS_VIEW)                                      \
    X(REINTERPRET_CAST, "memref.reinterpret_cast", WF_HAS_CUSTOM_FORM | WF_IS_VIEW)              \
    X(COLLAPSE_SHAPE, "memref.collapse_shape", WF_HAS_CUSTOM_FORM | WF_IS_VIEW)                  \
    X(EXPAND_SHAPE, "memref.expand_shape", WF_HAS_CUSTOM_FORM | WF_IS_VIEW)                      \
    X(COPY, "weft.copy", WF_IS_COPY)                                                             \
    X(COPY_REGION, "weft.copy_region", WF_IS_COPY)                                               \
    X(DMA, "weft.dma", WF_IS_COPY)                                                               \
    X(COMPUTE, "weft.compute", 0)                                                                \
    X(WAIT, "weft.wait", 0)

typedef enum wf_opcode {
#define X(code, name, traits) WF_OP_##code,
    WF_OPCODES(X)
#undef X
} wf_opcode;

/* One interned spelling of an op's name. "return" and "func.return" differ only in `spelled`;
 * ttir.empty shares the code of tensor.empty, and each tt.* that of its ttcore.* namesake. */
typedef struct wf_op_name {
    wf_opcode code;
    unsigned traits;
    const char *full; /* as the generic form has it, escapes and all */
    wf_str spelled;
} wf_op_name;

const wf_op_name *wf_op_name_get(weft_module *module, wf_str spelled);
/* The spelling that mlir-opt prints. */
const wf_op_name *wf_op_name_of(weft_module *module, wf_opcode code);
/* Offers each known name to a suggestion. */
void wf_suggest_op_name(wf_suggestion *suggestion);

#endif
