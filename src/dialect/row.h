/* The part of a descriptor that says what an op does to tensors. The op table, which users can
 * override, is a view of these rows; docs/reference/op-table.md lists them. */
#ifndef WEFT_DIALECT_ROW_H
#define WEFT_DIALECT_ROW_H

#include "dialect/access.h"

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

static inline bool wf_is_matrix_kind(wf_op_kind kind)
{
    return kind >= WF_KIND_MATMUL && kind <= WF_KIND_ATTENTION;
}

/* X(code, name): what is done to each element. A device has a cost for each. */
#define WF_OP_RATES(X)      \
    X(USUAL, "usual")       \
    X(ADD, "add")           \
    X(MULTIPLY, "multiply") \
    X(VECTOR, "vector")     \
    X(FUNCTION, "function") \
    X(MOVE, "move")         \
    X(SHUFFLE, "shuffle")   \
    X(TILIZE, "tilize")

/* The usual one is MOVE for movement, SHUFFLE for a reshape, and else VECTOR. */
typedef enum wf_op_rate {
#define X(code, name) WF_RATE_##code,
    WF_OP_RATES(X)
#undef X
} wf_op_rate;

/* What an op does to each element, which says what it can share a kernel with. */
typedef enum wf_role {
    WF_ROLE_MAIN,      /* a kernel has one such op at most */
    WF_ROLE_POINTWISE, /* each element follows from those in its place, after broadcasting */
    WF_ROLE_MOVE,      /* each element is one of an operand, or padding */
    WF_ROLE_RESHAPE,   /* a move that keeps the elements in row-major order */
    WF_ROLE_LITERAL    /* it has no operands, and always gives the same */
} wf_role;

/* A bit for each operand. The last bit stands for all from there on. */
typedef uint64_t wf_operand_set;
#define WF_OPERAND(index) (UINT64_C(1) << (index))
#define WF_OPERANDS_FROM(index) (UINT64_MAX << (index))
#define WF_ALL_OPERANDS UINT64_MAX
enum {
    WF_LAST_OPERAND_BIT = 63
};

static inline bool wf_has_operand(wf_operand_set set, size_t index)
{
    return set >> (index < WF_LAST_OPERAND_BIT ? index : WF_LAST_OPERAND_BIT) & 1;
}

/* The sizes that an op's work depends on, beside those of its tensors. */
typedef struct wf_op_dims {
    wf_ints contracted; /* a matmul's: the dims of operand 0 that it sums over; -1 is the last */
    /* A convolution's weights for one channel of its result or, if it is transposed, of its input.
     * A pool's window. The keys that a query meets. For other ops, a factor on their passes. */
    int64_t taps;
    int64_t touched; /* the elements read of each partial operand; 0 for as many as of the others */
} wf_op_dims;

#define WF_VARIES WF_UNKNOWN

typedef struct wf_op_row {
    wf_op_kind kind;
    wf_role role;
    wf_op_rate rate;
    int64_t passes; /* multiplies the work; with 0, no kernel runs */
    int64_t inputs; /* its operands, less any destination; or WF_VARIES */
    wf_operand_set partial;
    wf_operand_set in_place;  /* each is also the next result, if the op has results */
    wf_operand_set reusable;  /* the result may overwrite it, element by element */
    wf_operand_set row_major; /* read without tiles */
    wf_operand_set immediate; /* a literal there belongs in the kernel, however large */
    wf_operand_set dram_operands;
    bool dram_results;
    const char *why; /* they stay in DRAM */
    /* Why tt-mlir never gives it an interleaved L1 result, or NULL. weft's own plans may. */
    const char *no_l1_result;
    /* The types that must agree, layout included: these operands with the first result, and the
     * twins with each other. */
    wf_operand_set like_result, twins;
    int64_t scratch, scratch_tiles; /* on each core; the two add up */
    bool is_scratch_fixed;          /* else they are the least, and a matmul may take more */
    bool constant;                  /* it has no effect, and gives the same whenever it runs */
    bool known;                     /* false for the default */

    bool leads;       /* whatever its role, it counts as its kernel's main op */
    bool chains;      /* several ops of this row count as one main op */
    bool is_cut_last; /* back ends run few of its pieces, so it is cut only where L1 demands it */
    bool needs_body;  /* its compute always has a body, and never only `params` */
    const char *data_key; /* the attribute that holds a literal's elements, or NULL */

    wf_op_dims (*dims)(const weft_op *op);     /* NULL if the sizes of its tensors say all */
    wf_access_fn *access;                      /* NULL if it cannot be cut */
    wf_piece_fn *piece;                        /* NULL if a piece differs only in its types */
    const struct wf_tensor_builders *builders; /* in its dialect; NULL for the tensor dialect */
} wf_op_row;

/* Scratch is assumed to be the least that lets a kernel load while it works: two tiles for each
 * stream of data, or two pairs of tiles on each side of a 2x2 block of products. */
enum {
    WF_TILES_TO_MOVE = 4,
    WF_TILES_TO_COMBINE = 6,
    WF_TILES_TO_MULTIPLY = 12,
    WF_POLYNOMIAL = 4 /* the passes assumed for a function that has no instruction */
};

/* For a descriptor: WF_ROW(WF_MOVE_ROW(1), .partial = WF_OPERAND(0)). */
#define WF_ROW(...) .row = (&(const wf_op_row){__VA_ARGS__})

#define WF_KIND_ROW(kind_, inputs_, passes_, tiles)                                              \
    .kind = WF_KIND_##kind_, .inputs = (inputs_), .passes = (passes_), .scratch_tiles = (tiles), \
    .known = true
#define WF_VECTOR_ROW(kind, inputs, passes) WF_KIND_ROW(kind, inputs, passes, WF_TILES_TO_COMBINE)
#define WF_MATRIX_ROW(kind, inputs) WF_KIND_ROW(kind, inputs, 1, WF_TILES_TO_MULTIPLY)
#define WF_POINTWISE_ROW(inputs, passes)                                   \
    WF_VECTOR_ROW(ELEMENTWISE, inputs, passes), .role = WF_ROLE_POINTWISE, \
                                                .reusable = WF_ALL_OPERANDS
/* A main op whose work is to move data. */
#define WF_COPYING_ROW(inputs) WF_KIND_ROW(MOVEMENT, inputs, 1, WF_TILES_TO_MOVE)
#define WF_MOVE_ROW(inputs) WF_COPYING_ROW(inputs), .role = WF_ROLE_MOVE
#define WF_RESHAPE_ROW(inputs) \
    WF_KIND_ROW(RESHAPE, inputs, 1, WF_TILES_TO_MOVE), .role = WF_ROLE_RESHAPE
#define WF_LITERAL_ROW(key) \
    WF_COPYING_ROW(WF_VARIES), .role = WF_ROLE_LITERAL, .constant = true, .data_key = (key)
#define WF_EMPTY_ROW WF_KIND_ROW(EMPTY, WF_VARIES, 0, 0)

/* The elements of a literal, as a dense or dense_resource attribute; NULL if it holds none. */
const wf_term *wf_literal_data(const wf_op_row *row, const weft_op *op);
/* Whether such elements are one value throughout. */
bool wf_is_splat(const wf_term *elements);
/* Whether a function's argument is marked as the same on every call. An op may still update it. */
bool wf_is_marked_constant(const weft_value *argument);

#endif
