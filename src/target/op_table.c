/* The built-in rows. A name with no dialect stands for its namesakes in TTIR and TTNN. */
#include "target/op_table.h"

#include "ir/type.h"

#define VARIES WF_UNKNOWN
#define OPERAND(index) (UINT64_C(1) << (index))

/* Scratch is assumed to be the least that lets a kernel load while it works: two tiles for each
 * stream of data, or two pairs of tiles on each side of a 2x2 block of products. */
enum {
    TILES_TO_MOVE = 4,
    TILES_TO_COMBINE = 6,
    TILES_TO_MULTIPLY = 12,
    POLYNOMIAL = 4 /* the passes assumed for a function that has no instruction */
};

#define ROW(kind_, inputs_, passes_, tiles)                                                      \
    .kind = WF_KIND_##kind_, .inputs = (inputs_), .passes = (passes_), .scratch_tiles = (tiles), \
    .known = true
#define VECTOR(kind, inputs, passes) ROW(kind, inputs, passes, TILES_TO_COMBINE)
#define POINTWISE(inputs, passes) VECTOR(ELEMENTWISE, inputs, passes), .reusable = WF_ALL_OPERANDS
#define MATRIX(kind, inputs) ROW(kind, inputs, 1, TILES_TO_MULTIPLY)
#define MOVE(kind, inputs) ROW(kind, inputs, 1, TILES_TO_MOVE)

/* The first row of each kind gives that kind's defaults. */
static const struct {
    const char *names;
    wf_op_row row;
} builtin_rows[] = {
    {"abs bitcast_convert bitwise_not ceil clamp_scalar floor frac hardsigmoid isfinite leaky_relu "
     "logical_not neg relu relu6 sign signbit square trunc typecast",
     {POINTWISE(1, 1)}},
    {"acos asin atan cbrt cos erf erfc exp exp2 expm1 gelu log log1p mish pow_scalar reciprocal "
     "rsqrt selu sigmoid silu sin softsign sqrt tan tanh",
     {POINTWISE(1, POLYNOMIAL)}},
    {"add bitwise_and bitwise_or bitwise_xor eq ge gt le logical_and logical_left_shift logical_or "
     "logical_right_shift logical_xor lt maximum minimum multiply ne right_shift subtract",
     {POINTWISE(2, 1)}},
    {"atan2 div divide pow pow_tensor remainder", {POINTWISE(2, POLYNOMIAL)}},
    {"clamp_tensor where", {POINTWISE(3, 1)}},
    {"dequantize quantize requantize", {POINTWISE(VARIES, 2)}},
    {"batch_norm batch_norm_inference", {VECTOR(ELEMENTWISE, VARIES, 4), .reusable = OPERAND(0)}},
    {"rotary_embedding rotary_embedding_llama", {VECTOR(ELEMENTWISE, VARIES, 4)}},

    {"argmax cumprod cumsum global_avg_pool2d max mean min prod reduce_and reduce_or sum",
     {VECTOR(REDUCTION, 1, 1)}},
    {"rms_norm", {VECTOR(REDUCTION, VARIES, 4)}},
    {"group_norm layer_norm", {VECTOR(REDUCTION, VARIES, 7)}},
    {"softmax", {VECTOR(REDUCTION, 1, 4 + POLYNOMIAL)}},
    {"sort topk", {VECTOR(REDUCTION, 1, 16)}},
    {"avg_pool2d max_pool2d max_pool2d_with_indices", {VECTOR(POOLING, 1, 1)}},

    {"dot_general matmul", {MATRIX(MATMUL, 2)}},
    {"linear sparse_matmul", {MATRIX(MATMUL, VARIES)}},
    {"conv1d conv2d conv3d convolution", {MATRIX(CONVOLUTION, VARIES), .row_major = OPERAND(1)}},
    {"conv_transpose2d", {MATRIX(TRANSPOSED_CONVOLUTION, VARIES), .row_major = OPERAND(1)}},
    {"scaled_dot_product_attention", {MATRIX(ATTENTION, VARIES)}},
    {"paged_scaled_dot_product_attention_decode scaled_dot_product_attention_decode",
     {MATRIX(ATTENTION, VARIES), .dram_operands = OPERAND(1) | OPERAND(2),
      .why = "decode attention reads its keys and values from DRAM"}},

    {"broadcast concatenate_heads from_device nlp_concat_heads nlp_concat_heads_decode pad permute "
     "repeat repeat_interleave reverse transpose upsample upsample2d",
     {MOVE(MOVEMENT, 1)}},
    {"arange arith.constant constant full ones zeros", {MOVE(MOVEMENT, VARIES), .constant = true}},
    {"concat nlp_create_qkv_heads_decode prepare_conv2d_bias prepare_conv2d_weights rand scatter "
     "split_query_key_value_and_split_heads to_device to_layout to_memory_config",
     {MOVE(MOVEMENT, VARIES)}},
    {"slice slice_static", {MOVE(MOVEMENT, 1), .partial = OPERAND(0)}},
    {"gather index_select slice_dynamic", {MOVE(MOVEMENT, VARIES), .partial = OPERAND(0)}},
    {"embedding", {MOVE(MOVEMENT, 2), .partial = OPERAND(1)}},
    {"fill_cache paged_fill_cache paged_update_cache update_cache",
     {MOVE(MOVEMENT, VARIES), .partial = OPERAND(0), .in_place = OPERAND(0),
      .dram_operands = OPERAND(0), .why = "the kernel updates its cache in DRAM"}},

    {"reshape squeeze unsqueeze", {MOVE(RESHAPE, 1)}},
    {"empty tensor.empty", {ROW(EMPTY, VARIES, 0, 0)}},
    {"dealloc deallocate", {ROW(DEALLOCATE, VARIES, 0, 0)}},
};

/* Nothing says that an unknown kernel can work in L1. One with no results must work on its
 * operands, and may change any. */
#define UNKNOWN_ROW                                                                             \
    .kind = WF_KIND_REDUCTION, .passes = 1, .inputs = VARIES, .dram_operands = WF_ALL_OPERANDS, \
    .dram_results = true, .why = "the op table has no row for it",                              \
    .scratch_tiles = TILES_TO_COMBINE
static const wf_op_row unknown_with_results = {UNKNOWN_ROW};
static const wf_op_row unknown_without_results = {UNKNOWN_ROW, .in_place = WF_ALL_OPERANDS};

static const wf_op_row *builtin_row(wf_str name)
{
    for (size_t i = 0; i < WF_COUNT_OF(builtin_rows); i++)
        for (wf_str rest = wf_str_of(builtin_rows[i].names); rest.length;)
            if (wf_str_equal(wf_str_split(&rest, ' '), name))
                return &builtin_rows[i].row;
    return NULL;
}

wf_op_row wf_op_row_for_kind(wf_op_kind kind)
{
    size_t i = 0;
    while (builtin_rows[i].row.kind != kind)
        i++;
    wf_op_row row = builtin_rows[i].row;
    row.inputs = VARIES;
    row.reusable = 0; /* a kind tells how much work there is, and not in what order */
    return row;
}

const wf_op_row *wf_op_row_named(const wf_op_table *table, wf_str name)
{
    const wf_op_row *row = wf_map_get(&table->overrides, name);
    if (row)
        return row;
    if (!wf_str_starts(name, "ttir.") && !wf_str_starts(name, "ttnn."))
        return builtin_row(name);
    wf_str_split(&name, '.');
    row = wf_map_get(&table->overrides, name);
    return row ? row : builtin_row(name);
}

const wf_op_row *wf_op_row_of(wf_op_table *table, const weft_op *op)
{
    wf_str name = wf_str_of(op->name->full);
    const wf_op_row *row = wf_map_get(&table->found, name);
    if (!row) {
        row = strchr(op->name->full, '.') ? wf_op_row_named(table, name) : NULL;
        row = row ? row : &unknown_with_results;
        table->found.arena = table->arena;
        wf_map_add(&table->found, name, row);
    }
    return row->known || op->result_count ? row : &unknown_without_results;
}

static bool is_like(const wf_term *a, const wf_term *b)
{
    return wf_is_tensor(a) && wf_is_tensor(b) && wf_ints_equal(wf_shape(a), wf_shape(b)) &&
           wf_same(wf_element_type(a), wf_element_type(b));
}

/* Where the number of inputs varies, only an empty tensor is surely a destination. */
size_t wf_input_count(const wf_op_row *row, const weft_op *op)
{
    size_t count = op->operand_count;
    if (!row->known || row->in_place || count <= op->result_count)
        return count;
    size_t inputs = count - op->result_count;
    if (row->inputs != VARIES && (size_t)row->inputs != inputs)
        return count;
    for (size_t i = 0; i < op->result_count; i++) {
        const weft_value *destination = wf_operand(op, inputs + i);
        bool is_empty = destination->op && wf_code(destination->op) == WF_OP_EMPTY;
        if (!is_like(destination->type, op->results[i].type) ||
            (row->inputs == VARIES && !is_empty))
            return count;
    }
    return inputs;
}
