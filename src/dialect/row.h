/* The part of a descriptor that says what an op does to tensors. The op table, which users can
 * override, is a view of these rows; docs/reference/op-table.md lists them. */
#ifndef WEFT_DIALECT_ROW_H
#define WEFT_DIALECT_ROW_H

#include "dialect/nest.h"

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

/* X(code, name): the rule that says which shards an op takes and gives. shard/rules.c has them. */
#define WF_SHARD_RULES(X)                   \
    X(NONE, "none")                         \
    X(INTERLEAVED, "interleaved")           \
    X(SLICE, "slice")                       \
    X(UNARY, "unary")                       \
    X(TYPECAST, "typecast")                 \
    X(TILIZE, "tilize")                     \
    X(BINARY, "binary")                     \
    X(MATMUL, "matmul")                     \
    X(CONVOLUTION, "convolution")           \
    X(POOL, "pool")                         \
    X(SOFTMAX, "softmax")                   \
    X(NORM, "norm")                         \
    X(REDUCTION, "reduction")               \
    X(CONCAT, "concat")                     \
    X(RESHAPE, "reshape")                   \
    X(ROTARY, "rotary")                     \
    X(ATTENTION, "attention")               \
    X(DECODE_ATTENTION, "decode_attention") \
    X(CACHE_WRITE, "cache_write")           \
    X(PAGED_UPDATE, "paged_update")         \
    X(CREATE_HEADS, "create_heads")         \
    X(CONCAT_HEADS, "concat_heads")         \
    X(RESHARD, "reshard")

typedef enum wf_shard_rule {
#define X(code, name) WF_SHARDS_##code,
    WF_SHARD_RULES(X)
#undef X
} wf_shard_rule;

/* What the rewrites of a graph may take an op for. */
typedef enum wf_fold_class {
    WF_FOLD_OTHER,
    WF_FOLD_SPLAT, /* a literal; if it has data, only when that is one value throughout */
    WF_FOLD_RESHAPE,
    WF_FOLD_PERMUTE,
    WF_FOLD_BROADCAST,
    WF_FOLD_SLICE,
    WF_FOLD_PAD,
    WF_FOLD_CONCAT,
    WF_FOLD_NORM,     /* each row of the result follows from that of operand 0, whatever its rank */
    WF_FOLD_CAST,     /* pointwise, and does nothing if the types are the same */
    WF_FOLD_POINTWISE /* it broadcasts each operand that is not `immediate` */
} wf_fold_class;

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
    bool is_depthwise;
} wf_op_dims;

struct wf_site;
typedef const struct wf_scalar *wf_element_fn(struct wf_site *site);

#define WF_VARIES WF_UNKNOWN

typedef struct wf_op_row {
    wf_op_kind kind;
    wf_role role;
    wf_op_rate rate;
    int64_t passes; /* multiplies the work; with 0, no kernel runs */
    int64_t inputs; /* its operands, less any destination; or WF_VARIES */
    wf_operand_set partial;
    wf_operand_set in_place;  /* each is also the next result, if the op has results */
    wf_operand_set written;   /* it changes them in place, though no result stands for them */
    wf_operand_set patched;   /* the result is this operand with a part replaced */
    wf_operand_set weights;   /* may have a narrower type than the other operands */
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
    wf_shard_rule shards;
    int64_t scratch, scratch_tiles; /* on each core; the two add up */
    bool is_scratch_fixed;          /* else they are the least, and a matmul may take more */
    bool constant;                  /* it has no effect, and gives the same whenever it runs */
    bool known;                     /* false for the default */

    bool leads;       /* whatever its role, it counts as its kernel's main op */
    bool chains;      /* several ops of this row count as one main op */
    bool is_cut_last; /* back ends run few of its pieces, so it is cut only where L1 demands it */
    bool needs_body;  /* its compute always has a body, and never only `params` */
    bool has_effects; /* it is random, makes a resource, or uses one that no operand shows */
    /* The attributes that it is known to have, with spaces between; NULL if any will do. */
    const char *keys;
    const char *data_keys; /* those that may hold a literal's elements, or NULL */

    wf_op_dims (*dims)(const weft_op *op); /* NULL if the sizes of its tensors say all */
    wf_loops_fn *loops;                    /* NULL if it cannot be cut */
    wf_piece_fn *piece;                    /* NULL if a piece differs only in its types */
    bool has_own_pieces; /* `piece` is the user's, so two pieces that look alike may differ */
    const struct wf_tensor_builders *builders; /* in its dialect; NULL for upstream's tensor ops */

    /* Its arithmetic (see element.h): a function, a formula, or a function that uses one. */
    wf_element_fn *element;
    const char *formula;

    wf_fold_class fold;
    /* Each changes the op's attributes so that it can read the source of a permute or a pad in
     * place of an operand, or else returns false and changes nothing. Either may be NULL. `padding`
     * has the amounts before and after each dim of operand 0 in turn. */
    bool (*absorb_permute)(weft_op *op, size_t operand, wf_ints order);
    bool (*absorb_pad)(weft_op *op, const weft_op *pad, wf_ints padding);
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
#define WF_RESHAPE_ROW(inputs)                         \
    WF_KIND_ROW(RESHAPE, inputs, 1, WF_TILES_TO_MOVE), \
        .role = WF_ROLE_RESHAPE, .fold = WF_FOLD_RESHAPE, .loops = wf_reshape_loops
#define WF_LITERAL_ROW(keys) \
    WF_COPYING_ROW(WF_VARIES), .role = WF_ROLE_LITERAL, .constant = true, .data_keys = (keys)
#define WF_EMPTY_ROW WF_KIND_ROW(EMPTY, WF_VARIES, 0, 0)

/* Whether the row knows the op's form and each of its attributes. */
bool wf_knows_form(const wf_op_row *row, const weft_op *op);
/* The op's loops; NULL if its row gives none, or they do not explain its operands and types. */
const wf_nest *wf_nest_of(wf_arena *arena, const wf_op_row *row, const weft_op *op);
/* Whether the row accounts for all of the op: its form, each attribute and, if the row has loops,
 * each operand and type. Any other op has unknown effects, and is never cut, fused, merged, moved
 * or written over. */
bool wf_is_explained(wf_arena *arena, const wf_op_row *row, const weft_op *op);
const char *wf_why_unexplained(wf_arena *arena, const wf_op_row *row, const weft_op *op);

/* The elements of a literal, as a dense or dense_resource attribute; NULL if it holds none. */
const wf_term *wf_literal_data(const wf_op_row *row, const weft_op *op);
/* The same for the op that makes a value, by its built-in row. */
const wf_term *wf_literal_of(const weft_value *value);
/* Gives a literal that has data other elements. */
void wf_set_literal_data(weft_op *op, const wf_term *elements);
/* For a literal: one with data can be cut only if that is a splat. */
wf_loops_fn wf_literal_loops;
wf_piece_fn wf_splat_piece;

/* Whether the caller gives up the function's argument, so that a result may take its memory. */
bool wf_is_donated(const weft_value *argument);
/* The ttcore.weight_dtype of a function's argument, such as "bfp_bf8"; empty if it has none. */
wf_str wf_weight_dtype(const weft_value *argument);
/* Whether a function's argument is marked as the same on every call. An op may still update it. */
bool wf_is_marked_constant(const weft_value *argument);

#endif
