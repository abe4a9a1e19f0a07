/* The numbers of fields below are those of TFLite's schema.fbs, version 3. */
#include "import/tflite/model.h"

static const char op_names[] =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
    "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
    "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU "
    "RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH "
    "CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD "
    "UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB "
    "DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP "
    "TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX "
    "MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV "
    "SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN "
    "FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK "
    "REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE "
    "RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL "
    "REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE "
    "MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 "
    "SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES "
    "CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE "
    "HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
    "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE "
    "RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD "
    "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST "
    "BITWISE_XOR RIGHT_SHIFT ";

enum {
    MODEL_VERSION,
    MODEL_CODES,
    MODEL_SUBGRAPHS,
    MODEL_BUFFERS = 4
};
enum {
    GRAPH_TENSORS,
    GRAPH_INPUTS,
    GRAPH_OUTPUTS,
    GRAPH_OPS
};
enum {
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_BUFFER,
    TENSOR_NAME,
    TENSOR_QUANTIZATION,
    TENSOR_IS_VARIABLE,
    TENSOR_SPARSITY,
    TENSOR_SIGNATURE
};
enum {
    QUANTIZATION_SCALES = 2,
    QUANTIZATION_ZEROS
};
enum {
    BUFFER_DATA,
    BUFFER_OFFSET,
    BUFFER_SIZE
};
enum {
    OP_CODE,
    OP_INPUTS,
    OP_OUTPUTS,
    OP_OPTIONS = 4
};
enum {
    CODE_OLD,
    CODE_CUSTOM,
    CODE_BUILTIN = 3
};

#define DAMAGED "an offset or an index in it leads nowhere"

const char *wf_tfl_op_name(wf_arena *arena, const wf_tfl_op *op)
{
    wf_str rest = wf_str_of(op_names);
    for (int64_t skipped = 0; skipped < op->code && rest.length; skipped++)
        wf_str_split(&rest, ' ');
    wf_str name = wf_str_split(&rest, ' ');
    if (op->code < 0 || !name.length)
        return wf_format(arena, "op number %lld", (long long)op->code);
    wf_text text = {.arena = arena};
    wf_put_str(&text, name);
    for (size_t i = 0; wf_str_is(name, "CUSTOM") && i < op->custom_name.length && i < 64; i++)
        wf_putf(&text, "%s%c", i ? "" : " ",
                wf_is_word(op->custom_name.data[i]) ? op->custom_name.data[i] : '_');
    return wf_text_c(&text);
}

const char *wf_tfl_type_name(wf_tfl_type type)
{
    static const char *const names[] = {"float32", "float16",    "int32",  "uint8",     "int64",
                                        "string",  "bool",       "int16",  "complex64", "int8",
                                        "float64", "complex128", "uint64", "resource",  "variant",
                                        "uint32",  "uint16",     "int4",   "bfloat16"};
    return (size_t)type < WF_COUNT_OF(names) ? names[type] : "an unknown type";
}

size_t wf_tfl_type_bytes(wf_tfl_type type)
{
    static const size_t sizes[] = {[WF_TFL_F32] = 4, [WF_TFL_F16] = 2, [WF_TFL_I32] = 4,
                                   [WF_TFL_U8] = 1,  [WF_TFL_I64] = 8, [WF_TFL_I8] = 1};
    return (size_t)type < WF_COUNT_OF(sizes) ? sizes[type] : 0;
}

int64_t wf_tfl_item(const wf_tfl_tensor *tensor, int64_t index)
{
    size_t size = wf_tfl_type_bytes(tensor->type);
    int64_t item = wf_flat_int(&(wf_flatbuffer){tensor->data, false}, (size_t)index * size, size);
    return tensor->type == WF_TFL_U8 ? item & UINT8_MAX : item;
}

/* The data of a large model follow the FlatBuffer, where an offset above 1 says. */
static wf_str read_buffer(wf_flatbuffer *f, size_t buffer)
{
    uint64_t offset = (uint64_t)wf_flat_int_field(f, buffer, BUFFER_OFFSET, 8, 0),
             size = (uint64_t)wf_flat_int_field(f, buffer, BUFFER_SIZE, 8, 0);
    if (offset <= 1)
        return wf_flat_bytes_field(f, buffer, BUFFER_DATA);
    f->is_damaged |= offset > f->bytes.length || size > f->bytes.length - offset;
    return f->is_damaged ? WF_STR("")
                         : wf_str_slice(f->bytes, (size_t)offset, (size_t)(offset + size));
}

static const char *read_tensor(wf_flatbuffer *f, size_t table, wf_flat_vector buffers,
                               wf_tfl_tensor *t)
{
    wf_flat_vector shape = wf_flat_vector_field(f, table, TENSOR_SHAPE, 4),
                   signature = wf_flat_vector_field(f, table, TENSOR_SIGNATURE, 4);
    if (shape.count > WF_TFL_MOST_DIMS)
        return "a tensor has over 8 dims";
    t->type = (wf_tfl_type)(uint8_t)wf_flat_int_field(f, table, TENSOR_TYPE, 1, WF_TFL_F32);
    t->name = wf_flat_bytes_field(f, table, TENSOR_NAME);
    t->is_special = wf_flat_int_field(f, table, TENSOR_IS_VARIABLE, 1, 0) ||
                    wf_flat_field(f, table, TENSOR_SPARSITY);
    t->open_dims = shape.count ? 0 : UINT32_MAX;
    for (; t->shape.count < shape.count; t->shape.count++) {
        size_t dim = t->shape.count;
        t->shape.items[dim] = wf_flat_int(f, shape.first + 4 * dim, 4);
        t->open_dims |=
            (unsigned)(dim < signature.count && wf_flat_int(f, signature.first + 4 * dim, 4) < 0)
            << dim;
        if (t->shape.items[dim] < 0)
            return "a tensor has a size below 0";
    }
    size_t quantization = wf_flat_table_field(f, table, TENSOR_QUANTIZATION);
    t->scales = wf_flat_vector_field(f, quantization, QUANTIZATION_SCALES, 4);
    t->zeros = wf_flat_vector_field(f, quantization, QUANTIZATION_ZEROS, 8);
    t->scale = t->scales.count ? wf_flat_float(f, t->scales.first) : 0;
    t->zero = t->zeros.count ? wf_flat_int(f, t->zeros.first, 8) : 0;
    size_t buffer = (uint32_t)wf_flat_int_field(f, table, TENSOR_BUFFER, 4, 0);
    t->data = buffer ? read_buffer(f, wf_flat_table_at(f, buffers, buffer)) : WF_STR("");
    int64_t bytes = wf_mul(wf_tfl_count(t), (int64_t)wf_tfl_type_bytes(t->type));
    if (t->data.length && bytes && !t->is_special && (bytes < 0 || bytes > (int64_t)t->data.length))
        return "a constant has fewer bytes than its shape says";
    t->data.length = t->data.length && !t->is_special ? (size_t)wf_max(bytes, 0) : 0;
    return NULL;
}

typedef struct reader {
    wf_arena *arena;
    wf_flatbuffer *f;
    wf_tfl_tensor *tensors;
    size_t tensor_count;
    size_t indices_left; /* lists may be shared, so this bounds the work */
} reader;

static wf_tfl_tensor **read_list(reader *r, size_t table, size_t field, bool has_gaps,
                                 size_t *count)
{
    wf_flat_vector indices = wf_flat_vector_field(r->f, table, field, 4);
    r->f->is_damaged |= indices.count > r->indices_left;
    *count = r->f->is_damaged ? 0 : indices.count;
    r->indices_left -= *count;
    wf_tfl_tensor **list = WF_NEW_ARRAY(r->arena, wf_tfl_tensor *, *count);
    for (size_t i = 0; i < *count; i++) {
        int64_t index = wf_flat_int(r->f, indices.first + 4 * i, 4);
        if (index >= 0 && index < (int64_t)r->tensor_count)
            list[i] = &r->tensors[index];
        r->f->is_damaged |= !list[i] && !(has_gaps && index == -1);
    }
    return list;
}

static wf_tfl_op read_op(reader *r, size_t table, wf_flat_vector codes)
{
    wf_flatbuffer *f = r->f;
    size_t code = wf_flat_table_at(f, codes, (uint32_t)wf_flat_int_field(f, table, OP_CODE, 4, 0));
    /* An old file fills only the field of one byte, and a new one cannot fit all codes there. */
    wf_tfl_op op = {wf_max(wf_flat_int_field(f, code, CODE_OLD, 1, 0),
                           wf_flat_int_field(f, code, CODE_BUILTIN, 4, 0)),
                    wf_flat_bytes_field(f, code, CODE_CUSTOM),
                    .options = wf_flat_table_field(f, table, OP_OPTIONS)};
    op.inputs = read_list(r, table, OP_INPUTS, true, &op.input_count);
    op.outputs = read_list(r, table, OP_OUTPUTS, false, &op.output_count);
    return op;
}

const char *wf_read_tfl_model(wf_arena *arena, wf_str bytes, wf_tfl_model *model)
{
    *model = (wf_tfl_model){.file = {bytes, false}};
    wf_flatbuffer *f = &model->file;
    size_t root = wf_flat_follow(f, 0),
           graph = wf_flat_table_at(f, wf_flat_vector_field(f, root, MODEL_SUBGRAPHS, 4), 0);
    wf_flat_vector tensors = wf_flat_vector_field(f, graph, GRAPH_TENSORS, 4),
                   ops = wf_flat_vector_field(f, graph, GRAPH_OPS, 4),
                   buffers = wf_flat_vector_field(f, root, MODEL_BUFFERS, 4),
                   codes = wf_flat_vector_field(f, root, MODEL_CODES, 4);
    /* Each of these takes an offset and a table of its own. */
    if (f->is_damaged || tensors.count + ops.count > bytes.length / 8)
        return DAMAGED;
    if (wf_flat_int_field(f, root, MODEL_VERSION, 4, 0) != 3)
        return "its schema is not version 3";
    reader r = {arena, f, WF_NEW_ARRAY(arena, wf_tfl_tensor, tensors.count), tensors.count,
                bytes.length};
    for (size_t i = 0; i < tensors.count; i++) {
        const char *fault = read_tensor(f, wf_flat_table_at(f, tensors, i), buffers, &r.tensors[i]);
        if (fault || f->is_damaged)
            return f->is_damaged ? DAMAGED : fault;
    }
    model->whole.inputs = read_list(&r, graph, GRAPH_INPUTS, false, &model->whole.input_count);
    model->whole.outputs = read_list(&r, graph, GRAPH_OUTPUTS, false, &model->whole.output_count);
    for (size_t i = 0; i < ops.count && !f->is_damaged; i++)
        WF_PUSH(arena, model->ops, read_op(&r, wf_flat_table_at(f, ops, i), codes));
    return f->is_damaged ? DAMAGED : model->whole.output_count ? NULL : "it has no outputs";
}
