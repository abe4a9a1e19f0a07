/* A descriptor says all that weft knows of an op. The descriptors themselves are in src/dialect,
 * one table a dialect, and reach the IR through its context. */
#ifndef WEFT_IR_DESCRIPTOR_H
#define WEFT_IR_DESCRIPTOR_H

#include "ir/term.h"

/* The ops that passes tell apart by more than their traits. All others are WF_OP_OTHER. */
typedef enum wf_opcode {
    WF_OP_OTHER,
    WF_OP_FILE,
    WF_OP_MODULE,
    WF_OP_DEVICE_MODULE,
    WF_OP_CPU_MODULE,
    WF_OP_DEVICE,
    WF_OP_LOAD_CACHED,
    WF_OP_FUNC,
    WF_OP_RETURN,
    WF_OP_CALL,
    WF_OP_CONSTANT,
    WF_OP_EMPTY,
    WF_OP_FOR,
    WF_OP_YIELD,
    WF_OP_ALLOC,
    WF_OP_DEALLOC,
    WF_OP_MEMREF_COPY,
    WF_OP_SUBVIEW,
    WF_OP_CAST,
    WF_OP_REINTERPRET_CAST,
    WF_OP_COLLAPSE_SHAPE,
    WF_OP_EXPAND_SHAPE,
    WF_OP_COPY,
    WF_OP_COPY_REGION,
    WF_OP_DMA,
    WF_OP_COMPUTE,
    WF_OP_WAIT,
    WF_OPCODE_COUNT
} wf_opcode;

enum {
    WF_HAS_CUSTOM_FORM = 1 << 0, /* one that no format can say, in parser.y and print_custom.c */
    WF_IS_MODULE = 1 << 1,       /* its ops may come in any order, and need no terminator */
    WF_IS_ISOLATED = 1 << 2,     /* its regions cannot see values from outside */
    WF_IS_VIEW = 1 << 3,         /* its result aliases operand 0 */
    WF_IS_COPY = 1 << 4,         /* from operand 0 to the other operands */
    WF_IS_TERMINATOR = 1 << 5,
    WF_IS_CHOICE = 1 << 6,        /* it runs its first region, or else its second */
    WF_IS_SELECT = 1 << 7,        /* its result is one of its operands after the first */
    WF_IS_INDIRECT_CALL = 1 << 8, /* operand 0 is the callee */
    WF_MAKES_BUFFER = 1 << 9,     /* its result is new memory, though it is no memref.alloc */
    WF_IS_ON_STACK = 1 << 10,     /* that memory lasts until its scope ends */
    WF_NAMES_GLOBAL = 1 << 11,    /* its result is the buffer of a memref.global */
    WF_IS_STACK_SCOPE = 1 << 12,  /* stack memory ends with each run of its block */
    WF_IS_PARALLEL = 1 << 13      /* several runs of its block may be under way at once */
};

/* What an op does to memory. */
typedef enum wf_effect {
    /* Calls, terminators, ops with regions and all that weft does not know. Besides its operands,
     * it may access any buffer that escapes. */
    WF_EFFECT_UNKNOWN,
    WF_EFFECT_PURE,   /* constants and views */
    WF_EFFECT_SCALAR, /* pure on scalars, and unknown on buffers and tensors */
    WF_EFFECT_ALLOC,
    WF_EFFECT_DEALLOC,
    WF_EFFECT_COPY,
    WF_EFFECT_COMPUTE,
    WF_EFFECT_WAIT
} wf_effect;

/* When an op runs its regions. */
typedef enum wf_region_timing {
    WF_RUNS_ANY_TIME, /* any number of times, perhaps after the op has ended */
    WF_RUNS_IN_ORDER, /* any number of times, before the op ends */
    WF_RUNS_AT_MOST_ONCE,
    WF_RUNS_ONE_ONCE /* exactly one of them, once */
} wf_region_timing;

struct wf_symbols;
/* Gets an op whose operands have the types that they are used with. `scratch` is for messages. */
typedef bool wf_verify_fn(wf_arena *scratch, struct wf_symbols *symbols, const weft_op *op);

typedef struct wf_descriptor {
    const char *names; /* without the dialect, and with spaces between */
    wf_opcode code;
    unsigned traits;
    wf_effect effect;
    wf_region_timing regions;
    const char *format;          /* of its custom form (see ir/format.h), or NULL */
    wf_verify_fn *verify;        /* or NULL */
    const struct wf_op_row *row; /* what it does to tensors (see dialect/row.h), or NULL */
    unsigned tag; /* tells it apart for its dialect's accessors (see dialect/tags.h) */
    const struct wf_linalg_row *linalg; /* the loops of a linalg op, or NULL */
} wf_descriptor;

typedef struct wf_dialect {
    const char *names; /* with spaces between, if it has several */
    const wf_descriptor *ops;
    size_t op_count;
    const wf_descriptor *other; /* for its ops that are not listed, or NULL */
} wf_dialect;

#define WF_OPS(table) .ops = (table), .op_count = WF_COUNT_OF(table)

/* One interned spelling of an op's name. "return" and "func.return" differ only in `spelled`. */
typedef struct wf_op_name {
    wf_opcode code; /* this and the traits are the descriptor's, kept here for speed */
    unsigned traits;
    bool has_escapes;
    const char *full; /* as the generic form has it, escapes and all */
    wf_str spelled;
    const wf_descriptor *descriptor;   /* never NULL: an unknown op's is all zeros */
    const struct wf_op_format *format; /* the descriptor's, compiled; or NULL */
    weft_module *module;               /* whose ops have this name */
} wf_op_name;

/* Never NULL. `name` has its dialect. Those that the user has registered come first. */
const wf_descriptor *wf_describe(const weft_context *context, wf_str name);
/* The descriptor of all ops that weft does not know. */
const wf_descriptor *wf_unknown_op(void);

const wf_op_name *wf_op_name_get(weft_module *module, wf_str spelled);
/* The first op that has the code, as mlir-opt spells it. */
const wf_op_name *wf_op_name_of(weft_module *module, wf_opcode code);
const wf_op_name *wf_op_name_tagged(weft_module *module, unsigned tag);
/* Offers the name of each op that has a code to a suggestion. */
void wf_suggest_op_name(const weft_context *context, wf_arena *arena, wf_suggestion *suggestion);

#endif
