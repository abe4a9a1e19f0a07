/* The op table: all that weft knows about an op on tensors. docs/reference/op-table.md lists the
 * rows. */
#ifndef WEFT_TARGET_OP_TABLE_H
#define WEFT_TARGET_OP_TABLE_H

#include "ir/op.h"
#include "support/map.h"
#include "support/source.h"

/* X(code, name): how an op's work grows. The last two do none. */
#define WF_OP_KINDS(X)                                  \
    X(ELEMENTWISE, "elementwise")                       \
    X(REDUCTION, "reduction")                           \
    X(POOLING, "pooling")                               \
    X(MATMUL, "matmul")                                 \
    X(CONVOLUTION, "convolution")                       \
    X(TRANSPOSED_CONVOLUTION, "transposed_convolution") \
    X(ATTENTION, "attention")                           \
    X(MOVEMENT, "movement")                             \
    X(RESHAPE, "reshape")                               \
    X(EMPTY, "empty")                                   \
    X(DEALLOCATE, "deallocate")

typedef enum wf_op_kind {
#define X(code, name) WF_KIND_##code,
    WF_OP_KINDS(X)
#undef X
} wf_op_kind;

/* A bit for each operand. The last bit stands for all from there on. */
typedef uint64_t wf_operand_set;
#define WF_ALL_OPERANDS UINT64_MAX
enum {
    WF_LAST_OPERAND_BIT = 63
};

static inline bool wf_has_operand(wf_operand_set set, size_t index)
{
    return set >> (index < WF_LAST_OPERAND_BIT ? index : WF_LAST_OPERAND_BIT) & 1;
}

typedef struct wf_op_row {
    wf_op_kind kind;
    int64_t passes; /* multiplies the work */
    int64_t inputs; /* its operands, less any destination; WF_UNKNOWN if their number varies */
    wf_operand_set partial;
    wf_operand_set in_place;  /* each is also the next result, if the op has results */
    wf_operand_set reusable;  /* the result may overwrite it, element by element */
    wf_operand_set row_major; /* read without tiles */
    wf_operand_set dram_operands;
    bool dram_results;
    const char *why;                /* they stay in DRAM */
    int64_t scratch, scratch_tiles; /* on each core; the two add up */
    bool constant;                  /* it has no effect, and gives the same whenever it runs */
    bool known;                     /* false for the default */
} wf_op_row;

/* Start one as {.arena = arena}, which has the built-in rows. */
typedef struct wf_op_table {
    wf_arena *arena;
    wf_map overrides; /* by the name as the user wrote it */
    wf_map found;     /* by the op's name */
} wf_op_table;

/* Adds the user's rows: `rows` is what `source` parsed to. Reports what is wrong with them. */
bool wf_op_table_read(wf_op_table *table, const wf_term *rows, wf_source *source);
/* Never NULL: an op that has no row gets a safe default. */
const wf_op_row *wf_op_row_of(wf_op_table *table, const weft_op *op);

/* The row for a name such as "ttir.add", or for "add" in both dialects; else NULL. */
const wf_op_row *wf_op_row_named(const wf_op_table *table, wf_str name);
/* What a row of this kind says unless it says otherwise. */
wf_op_row wf_op_row_for_kind(wf_op_kind kind);

/* How many of the op's operands are inputs. The rest are the destinations of the older form. */
size_t wf_input_count(const wf_op_row *row, const weft_op *op);

#endif
