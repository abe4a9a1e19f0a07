/* The profiler prints attributes as {'key': 'Type(key=value;...)'; ...}. Their nesting changes from
 * release to release, so they are searched for the few keys that matter. */
#include "dialect/tt/kernel_names.h"

#include <inttypes.h>

#define ANY SIZE_MAX

/* Without the ending "DeviceOperation" or the like. Where `key` is given, its value names the op.
 */
static const struct {
    const char *kernels, *op, *key;
    size_t inputs;
} kernels[] = {
    {"unary eltwiseunary", NULL, "op_type", 1},
    {"binary binaryng eltwisebinary", NULL, "binary_op_type", 2},
    {"ternary", NULL, "ternary_op_type", 3},
    {"reduce", NULL, "math_op", 1},
    {"accumulation", NULL, "op", 1},
    {"layernorm", NULL, "norm_type", 3},
    {"pool2d", NULL, "pool_type_", 1},
    {"matmul", "matmul", NULL, 3},
    {"conv2d optimizedconvnew", "conv2d", NULL, 3},
    {"groupnorm", "group_norm", NULL, ANY},
    {"softmax", "softmax", NULL, 1},
    {"argmax", "argmax", NULL, 1},
    {"typecast", "typecast", NULL, 1},
    {"interleavedtosharded shardedtointerleaved reshard copy", "to_memory_config", NULL, 1},
    {"tilize untilize tilizewithvalpadding untilizewithunpadding", "to_layout", NULL, 1},
    {"transpose permute", "permute", NULL, 1},
    {"reshape reshapeview", "reshape", NULL, 1},
    {"slice", "slice_static", NULL, 1},
    {"concat", "concat", NULL, ANY},
    {"pad", "pad", NULL, 1},
    {"repeat", "repeat", NULL, 1},
    {"upsample", "upsample", NULL, 1},
    {"embeddings", "embedding", NULL, 2},
    {"nlpconcatheads", "concatenate_heads", NULL, 1},
    {"rotaryembedding", "rotary_embedding", NULL, 3},
    {"rotaryembeddingllama", "rotary_embedding_llama", NULL, 4},
};

/* The values that are not the names of their ops. */
static const char *const renamed[][2] = {
    {"sub", "subtract"},     {"mul", "multiply"},         {"div", "divide"},
    {"recip", "reciprocal"}, {"power", "pow_tensor"},     {"gte", "ge"},
    {"lte", "le"},           {"layernorm", "layer_norm"}, {"rmsnorm", "rms_norm"},
};

/* What follows the first `key=` or `'key': '`; or nothing. */
static wf_str after_key(wf_str text, const char *key)
{
    size_t length = strlen(key);
    for (size_t at = 0; (at += wf_str_find(wf_str_slice(text, at, text.length), key)) < text.length;
         at += length) {
        wf_str rest = wf_str_slice(text, at + length, text.length);
        if (at && (wf_is_letter(text.data[at - 1]) || text.data[at - 1] == '_'))
            continue;
        if (wf_str_starts(rest, "=") || wf_str_starts(rest, "': '"))
            return wf_str_slice(rest, rest.data[0] == '=' ? 1 : strlen("': '"), rest.length);
    }
    return wf_str_slice(text, text.length, text.length);
}

/* The word that the text starts with, less any namespace. */
static wf_str first_word(wf_str text)
{
    size_t start = 0, end = 0;
    for (; end < text.length; end++) {
        char c = text.data[end];
        if (c == ':')
            start = end + 1;
        else if (!wf_is_letter(c) && !wf_is_digit(c) && c != '_')
            break;
    }
    return wf_str_slice(text, start, end);
}

static wf_str word_of(wf_str text, const char *key)
{
    return first_word(after_key(text, key));
}

/* The first `count` numbers before the end of the value. Any that are missing are 0. */
static void read_numbers(wf_str text, int64_t *numbers, size_t count)
{
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = end;
        while (start < text.length && !wf_is_digit(text.data[start]) && text.data[start] != '\'')
            start++;
        for (end = start; end < text.length && wf_is_digit(text.data[end]);)
            end++;
        if (!wf_parse_int(wf_str_slice(text, start, end), &numbers[i]) || numbers[i] > INT32_MAX)
            numbers[i] = 0;
    }
}

static int64_t number_of(wf_str text, const char *key)
{
    int64_t number;
    read_numbers(word_of(text, key), &number, 1);
    return number;
}

static const char *flag_of(wf_str text, const char *key)
{
    return wf_str_in_list(word_of(text, key), "1 true") ? "true" : "false";
}

static void put_matmul_config(wf_text *text, wf_str attributes)
{
    static const char *const kinds[][2] = {
        {"matmulmulticorereuseprogramconfig", ""},
        {"matmulmulticorereusemulticastprogramconfig", "_multi_cast"},
        {"matmulmulticorereusemulticast1dprogramconfig", "_multi_cast_1d"},
        {"matmulmulticorereusemulticastdramshardedprogramconfig", "_multi_cast_dram_sharded"}};
    static const char *const sizes[] = {"in0_block_w", "out_block_h", "out_block_w", "per_core_m",
                                        "per_core_n"};
    for (size_t i = 0; i < WF_COUNT_OF(kinds); i++) {
        if (!wf_str_is(word_of(attributes, "program_config"), kinds[i][0]))
            continue;
        wf_putf(text, ", matmul_program_config = #ttnn.matmul_multi_core_reuse%s_program_config<",
                kinds[i][1]);
        for (size_t size = 0; size < WF_COUNT_OF(sizes); size++)
            if (number_of(attributes, sizes[size]))
                wf_putf(text, "%s = %" PRId64 ", ", sizes[size],
                        number_of(attributes, sizes[size]));
        wf_putf(text, "fuse_batch = %s>", flag_of(attributes, "fuse_batch"));
    }
}

static wf_str attributes_of(wf_arena *arena, wf_str op, wf_str attributes)
{
    wf_text text = {.arena = arena};
    int64_t window[2];
    read_numbers(after_key(attributes, "window_hw"), window, 2);
    if (wf_str_is(op, "conv2d")) {
        wf_putf(&text, "out_channels = %" PRId64, number_of(attributes, "output_channels"));
    } else if (wf_str_in_list(op, "matmul linear")) {
        wf_putf(&text, "transpose_a = %s", flag_of(attributes, "transpose_a"));
        put_matmul_config(&text, attributes);
    } else if (wf_str_ends(op, "pool2d")) {
        wf_putf(&text, "kernel_size = array<i32: %" PRId64 ", %" PRId64 ">", window[0], window[1]);
    } else if (wf_str_starts(op, "cum")) {
        wf_putf(&text, "dim = %" PRId64, number_of(attributes, "dim"));
    }
    wf_str activation = word_of(attributes, "op_type");
    if (wf_str_in_list(op, "conv2d matmul linear") && activation.length)
        wf_putf(&text, ", activation = \"%.*s\"", WF_STR_ARG(activation));
    return wf_text_str(&text);
}

static wf_str op_named(size_t kernel, wf_str attributes, size_t inputs)
{
    const char *key = kernels[kernel].key;
    if (!key) {
        bool has_bias = inputs > 2 && strcmp(kernels[kernel].op, "matmul") == 0;
        return wf_str_of(has_bias ? "linear" : kernels[kernel].op);
    }
    /* A chain of several unary ops is no one op, and nor is a part of a norm over several chips. */
    wf_str stage = word_of(attributes, "distributed_norm_stage");
    if (word_of(after_key(attributes, key), key).length ||
        (stage.length && !wf_str_is(stage, "not_distributed")))
        return WF_STR("");
    wf_str word = word_of(attributes, key);
    for (size_t i = 0; i < WF_COUNT_OF(renamed); i++)
        if (wf_str_is(word, renamed[i][0]))
            return wf_str_of(renamed[i][1]);
    return word;
}

static void read_grid(wf_profiled_op *op, wf_str attributes)
{
    int64_t corners[4], size[2];
    read_numbers(after_key(attributes, "grid"), corners, 4);
    read_numbers(after_key(attributes, "compute_with_storage_grid_size"), size, 2);
    if (after_key(attributes, "grid").length) {
        size[0] = corners[2] - corners[0] + 1;
        size[1] = corners[3] - corners[1] + 1;
    }
    /* Such shards run down the columns of cores first. */
    bool is_turned = wf_str_is(word_of(attributes, "orientation"), "col_major");
    if (size[0] > 0 && size[1] > 0) {
        op->grid_height = size[!is_turned];
        op->grid_width = size[is_turned];
    }
}

wf_profiled_op wf_profiled_op_of(wf_arena *arena, wf_str code, wf_str attributes, size_t inputs)
{
    static const char *const endings[] = {"operation", "op", "device"};
    code = first_word(code);
    for (size_t i = 0; i < WF_COUNT_OF(endings); i++)
        code.length -= wf_str_ends(code, endings[i]) ? strlen(endings[i]) : 0;
    size_t kernel = 0;
    while (kernel < WF_COUNT_OF(kernels) && !wf_str_in_list(code, kernels[kernel].kernels))
        kernel++;
    wf_str name = kernel < WF_COUNT_OF(kernels) ? op_named(kernel, attributes, inputs) : WF_STR("");
    if (!name.length || (wf_str_is(name, "conv2d") && !number_of(attributes, "output_channels")) ||
        (wf_str_ends(name, "pool2d") && !after_key(attributes, "window_hw").length))
        return (wf_profiled_op){0};
    wf_profiled_op op = {.name = wf_format(arena, "ttnn.%.*s", WF_STR_ARG(name)),
                         .inputs =
                             inputs < kernels[kernel].inputs ? inputs : kernels[kernel].inputs,
                         .first_shape = WF_STR(""),
                         .attributes = attributes_of(arena, name, attributes)};
    read_grid(&op, attributes);
    /* A convolution's kernel sees its input with each core's halo added. */
    int64_t image[4];
    read_numbers(after_key(attributes, "input_tensor_shape"), image, 4);
    if (wf_str_is(name, "conv2d") && image[3])
        op.first_shape = wf_str_of(wf_format(arena, "%" PRId64 "x%" PRId64 "x%" PRId64 "x%" PRId64,
                                             image[0], image[1], image[2], image[3]));
    return op;
}
