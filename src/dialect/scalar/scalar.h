/* One element of a tensor, as an expression in the indices of loops. An op's arithmetic is written
 * once, in these terms. weft then either evaluates it, for literals, or prints it as C.
 *
 *     out[i][j] = sum over k of a[i][k] * b[k][j]
 *
 *     RESULT(REDUCTION(k, first 0, next ADD(CARRIED, MUL(LOAD(a, 8i + k), LOAD(b, 4k + j)))))
 *
 * Nodes never change and are interned, so equal expressions are one node. Each knows the range of
 * its values and the loops that it depends on. None can trap, so any can be computed early.
 *
 * Each loop has a slot, a number that grows inwards, and a set of loops is a bit for each slot. */
#ifndef WEFT_DIALECT_SCALAR_SCALAR_H
#define WEFT_DIALECT_SCALAR_SCALAR_H

#include "support/checked.h"
#include "support/map.h"

/* X(code, C type, bits, is unsigned). Arithmetic is done in 32 bits or more. */
#define WF_NUMBER_TYPES(X)                 \
    X(BOOLEAN, "int", 1, true)             \
    X(I8, "int8_t", 8, false)              \
    X(U8, "uint8_t", 8, true)              \
    X(I16, "int16_t", 16, false)           \
    X(U16, "uint16_t", 16, true)           \
    X(I32, "int32_t", 32, false)           \
    X(U32, "uint32_t", 32, true)           \
    X(INDEX, "ptrdiff_t", 64, false)       \
    X(I64, "int64_t", 64, false)           \
    X(U64, "uint64_t", 64, true)           \
    X(F32, "float", 32, false)             \
    /* Only helpers make and use these. */ \
    X(SUMS, "weft_sums", 128, false)       \
    X(LANES, "weft_lanes", 128, false)

typedef enum wf_number_type {
#define X(code, name, bits, is_unsigned) WF_##code,
    WF_NUMBER_TYPES(X)
#undef X
} wf_number_type;

typedef struct wf_number_facts {
    const char *c_name;
    int bits;
    bool is_unsigned;
    int64_t low, high; /* all of int64_t for a float and for a uint64_t */
} wf_number_facts;

wf_number_facts wf_facts_of(wf_number_type type);

typedef union wf_number {
    int64_t integer; /* a uint64_t keeps its bits */
    float real;
} wf_number;

/* Memory that expressions read or write. */
typedef struct wf_array {
    wf_number_type type;
    const char *name;    /* a hint, which may hold any text; NULL for a repeated constant */
    const uint8_t *data; /* little-endian; NULL unless it is a literal */
    int64_t count;       /* of a literal's elements */
    int64_t low, high;   /* of its values */
} wf_array;

typedef enum wf_scalar_kind {
    WF_S_CONSTANT,
    WF_S_SYMBOL, /* a variable of the C around it */
    WF_S_LOOP,   /* the index of a loop, from 0 to `high`; `value` is its slot */

    WF_S_LINEAR,   /* `value`, plus each operand times its factor; all are indices */
    WF_S_QUOTIENT, /* of an index that is not negative, by `value` */

    WF_S_ADD, /* from here to WF_S_FUNCTION, wf_operate knows them */
    WF_S_SUB,
    WF_S_MUL,
    WF_S_DIV, /* these two never get 0 or -1 as the divisor of an integer */
    WF_S_REM,
    WF_S_AND,
    WF_S_OR,
    WF_S_XOR,
    WF_S_SHL, /* these two never get a count beyond the type's bits */
    WF_S_SHR,
    WF_S_EQ,
    WF_S_NE,
    WF_S_LT,
    WF_S_LE,
    WF_S_MIN, /* of floats, these two pass on a NaN */
    WF_S_MAX,
    WF_S_NEG,     /* of a float */
    WF_S_CONVERT, /* integers wrap; a float is cut toward zero, and saturates */
    WF_S_BITCAST,
    WF_S_CLZ,
    WF_S_SCALE,    /* tosa.apply_scale of three operands; `value` is a wf_rounding */
    WF_S_FUNCTION, /* of libm; `value` is its index for wf_function_at */
    WF_S_SELECT,   /* of numbers, or of addresses */

    WF_S_ARRAY,  /* the address of `array` */
    WF_S_OFFSET, /* the address of operands[0][operands[1]] */
    WF_S_LOAD,   /* the element there */
    WF_S_STORE,  /* stores operands[2] there */
    WF_S_GATHER, /* see wf_gather */
    WF_S_HELPER, /* a call of the C function of its name */

    WF_S_REDUCTION, /* its loop, and then three lists: see wf_reduced */
    WF_S_CARRIED,   /* within a reduction: what the trip before has left */
    WF_S_RESULT     /* of a reduction; `value` says which of them */
} wf_scalar_kind;

/* A half goes up, but in the second of two roundings it goes away from 0. */
typedef enum wf_rounding {
    WF_ROUND_ONCE,
    WF_ROUND_TWICE,
    WF_ROUND_TWICE_UP /* both go up, which is cheaper, and the same before a ReLU */
} wf_rounding;

typedef struct wf_scalar wf_scalar;
typedef WF_VEC(const wf_scalar *) wf_scalar_vec;

struct wf_scalar {
    wf_scalar_kind kind;
    wf_number_type type; /* for an address, that of its elements */
    size_t count;
    const wf_scalar *const *operands;
    const int64_t *factors;
    wf_number value;
    const wf_array *array;
    const char *name; /* of a symbol or a helper */
    int64_t low, high;
    uint64_t loops;   /* a bit for the slot of each loop that it depends on */
    uint64_t carries; /* likewise, for the reductions whose carried values it depends on */

    uint32_t id;
    bool is_address;
    bool wraps;  /* its exact value may not fit its type */
    bool varies; /* it depends on a symbol, or on memory that is no literal */
    bool loads;
};

enum {
    WF_LOOP_SLOTS = 64
};

/* Owns and interns nodes. */
typedef struct wf_pool {
    wf_arena *arena;
    wf_map nodes;
    wf_map fills, tables; /* see wf_select_place and wf_tabulate */
    uint32_t node_count;
    size_t slot_count; /* once it passes WF_LOOP_SLOTS, the nodes built are invalid */
} wf_pool;

wf_pool wf_pool_in(wf_arena *arena);

/* The one node that equals `model`, which is not simplified. The caller gives its range, and this
 * fills in all else that follows from its operands. */
const wf_scalar *wf_intern(wf_pool *pool, wf_scalar model);

const wf_scalar *wf_number_of(wf_pool *pool, wf_number_type type, wf_number value);
/* The integer, converted to any type. */
const wf_scalar *wf_constant(wf_pool *pool, wf_number_type type, int64_t value);
const wf_scalar *wf_real(wf_pool *pool, float value);
const wf_scalar *wf_symbol(wf_pool *pool, wf_number_type type, const char *name, int64_t low,
                           int64_t high);
/* Both give the constant 0 for a loop of one trip. Inner loops must be made after outer ones. */
const wf_scalar *wf_new_loop(wf_pool *pool, int64_t extent);
const wf_scalar *wf_resized_loop(wf_pool *pool, const wf_scalar *loop, int64_t extent);

static inline const wf_scalar *wf_index(wf_pool *pool, int64_t value)
{
    return wf_constant(pool, WF_INDEX, value);
}

static inline bool wf_is_constant(const wf_scalar *node)
{
    return node->kind == WF_S_CONSTANT;
}

static inline bool wf_is_integer(const wf_scalar *node, int64_t value)
{
    return wf_is_constant(node) && node->type != WF_F32 && node->value.integer == value;
}

static inline int64_t wf_trips_of(const wf_scalar *loop)
{
    return loop->high + 1;
}

/* The slot of the innermost loop in a set that is not empty. */
static inline size_t wf_last_slot(uint64_t loops)
{
    return (size_t)(WF_LOOP_SLOTS - 1 - __builtin_clzll(loops));
}

/* ---- Reductions ---- */

/* Each carried value starts as its `first`, and each trip of the loop replaces it by its `next`. */
typedef struct wf_reduction {
    const wf_scalar *loop; /* or the constant 0 */
    size_t count;
    const wf_scalar *const *firsts, *const *carried, *const *nexts;
} wf_reduction;

static inline wf_reduction wf_reduced(const wf_scalar *node)
{
    size_t count = node->count / 3;
    const wf_scalar *const *lists = node->operands + 1;
    return (wf_reduction){node->operands[0], count, lists, lists + count, lists + 2 * count};
}

/* The carried value with this index in a reduction over the loop. It has the type and the range of
 * `like`, and also depends on the loops in `lanes`. */
const wf_scalar *wf_carried_by(wf_pool *pool, const wf_scalar *loop, size_t index,
                               const wf_scalar *like, uint64_t lanes);
/* Builds a reduction, and gives a result for each carried value. If its loop is the constant 0, its
 * carried values must be its first ones. */
void wf_reduce(wf_pool *pool, wf_reduction reduction, const wf_scalar **results);

/* ---- Numbers ---- */

typedef struct wf_function {
    const char *name; /* libm's, less the f */
    float (*of_one)(float);
    float (*of_two)(float, float);
} wf_function;

/* NULL past the last. */
const wf_function *wf_function_at(size_t index);
/* Evaluates a node from WF_S_ADD to WF_S_FUNCTION, given the values of its operands. */
wf_number wf_operate(const wf_scalar *node, const wf_number *operands);

static inline size_t wf_number_bytes(wf_number_type type)
{
    return (size_t)(wf_facts_of(type).bits + 7) / 8;
}

/* An element of a literal; 0 outside it. */
wf_number wf_array_item(const wf_array *literal, int64_t index);
void wf_store_number(uint8_t *bytes, wf_number_type type, wf_number value);
/* A literal that borrows `data`, with the range of its elements. */
const wf_array *wf_literal_array(wf_arena *arena, wf_number_type type, const char *name,
                                 const uint8_t *data, int64_t count);

#endif
