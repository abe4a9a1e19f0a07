/* Checks that weft knows all ops of the model, and then writes each by its row of the table. */
#include "import/tflite/tflite.h"

#include "import/tflite/ops.h"

/* Constants may be shared by many ops, but each is written once in twice its bytes. */
#define MOST_TEXT(file_bytes) (8 * (uint64_t)(file_bytes) + (UINT64_C(1) << 26))

/* Sets of types. */
enum {
    FLOAT = 1 << WF_TFL_F32,
    NUMBERS = FLOAT | 1 << WF_TFL_I8,
    BYTES = 1 << WF_TFL_I8 | 1 << WF_TFL_U8,
    ANY = NUMBERS | BYTES | 1 << WF_TFL_I32 | 1 << WF_TFL_I64
};

typedef struct op_row {
    const char *names;
    wf_tfl_op_fn *write;
    unsigned types; /* those that its data may have */
    size_t inputs;  /* how many it must have */
    size_t data;    /* the input that is its data */
    bool is_binary; /* input 1 must have the type of its data too */
} op_row;

static const op_row rows[] = {
    {"CONV_2D DEPTHWISE_CONV_2D", wf_tfl_conv, NUMBERS, 2, .is_binary = true},
    {"TRANSPOSE_CONV", wf_tfl_transpose_conv, NUMBERS, 3, 2, true},
    {"FULLY_CONNECTED", wf_tfl_fully_connected, NUMBERS, 2, .is_binary = true},
    {"AVERAGE_POOL_2D MAX_POOL_2D", wf_tfl_pool, NUMBERS, .inputs = 1},
    {"MEAN REDUCE_MAX", wf_tfl_reduce, NUMBERS, .inputs = 2},
    /* TFLite and TFLite Micro differ in their sums of int8. */
    {"SUM", wf_tfl_reduce, FLOAT, .inputs = 2},
    {"ARG_MAX", wf_tfl_arg_max, NUMBERS | BYTES, .inputs = 2},
    {"SOFTMAX", wf_tfl_softmax, NUMBERS, .inputs = 1},
    {"ADD SUB MUL MAXIMUM MINIMUM", wf_tfl_binary, NUMBERS | 1 << WF_TFL_I32, 2, .is_binary = true},
    {"PRELU", wf_tfl_binary, NUMBERS, 2, .is_binary = true},
    {"RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LEAKY_RELU HARD_SWISH LOGISTIC TANH", wf_tfl_activate,
     NUMBERS, .inputs = 1},
    {"QUANTIZE", wf_tfl_quantize, FLOAT | BYTES, .inputs = 1},
    {"DEQUANTIZE", wf_tfl_dequantize, BYTES | 1 << WF_TFL_F16, .inputs = 1},
    {"SHAPE", wf_tfl_shape_of, ANY, .inputs = 1},
    {"REDUCE_PROD", wf_tfl_product_of_list, 1 << WF_TFL_I32, .inputs = 2},
    {"RESHAPE SQUEEZE EXPAND_DIMS", wf_tfl_change_shape, ANY, .inputs = 1},
    {"CONCATENATION PACK", wf_tfl_join, ANY, .inputs = 1},
    {"SPLIT", wf_tfl_split, ANY, 2, .data = 1},
    {"SPLIT_V UNPACK", wf_tfl_split, ANY, .inputs = 1},
    {"SLICE STRIDED_SLICE", wf_tfl_take_part, ANY, .inputs = 3},
    {"GATHER", wf_tfl_gather, ANY, .inputs = 2},
    {"TRANSPOSE", wf_tfl_transpose, ANY, .inputs = 2},
    {"SPACE_TO_DEPTH DEPTH_TO_SPACE", wf_tfl_move_blocks, ANY, .inputs = 1},
    {"SPACE_TO_BATCH_ND", wf_tfl_space_to_batch, ANY, .inputs = 3},
    {"BATCH_TO_SPACE_ND", wf_tfl_batch_to_space, ANY, .inputs = 3},
    {"TILE BROADCAST_TO", wf_tfl_repeat, ANY, .inputs = 2},
    {"FILL", wf_tfl_repeat, ANY, 2, .data = 1},
    {"PAD PADV2 MIRROR_PAD", wf_tfl_pad, ANY, .inputs = 2},
    {"RESIZE_BILINEAR", wf_tfl_resize, NUMBERS, .inputs = 2},
    {"RESIZE_NEAREST_NEIGHBOR", wf_tfl_resize, NUMBERS | BYTES, .inputs = 2},
};

static const op_row *row_of(const char *name)
{
    for (size_t i = 0; i < WF_COUNT_OF(rows); i++)
        if (wf_str_in_list(wf_str_of(name), rows[i].names))
            return &rows[i];
    return NULL;
}

static bool is_among(wf_tfl_type type, unsigned types)
{
    return wf_tfl_type_bytes(type) && types >> type & 1;
}

static bool has_its_inputs(const wf_tfl_op *op, const op_row *row)
{
    for (size_t i = 0; i < row->inputs; i++)
        if (i >= op->input_count || !op->inputs[i])
            return false;
    return op->output_count > 0;
}

/* ---- What cannot be read ---- */

/* Such as "LSTM" or "ADD on int16"; or NULL if it can be read. */
static const char *obstacle(wf_arena *arena, const wf_tfl_op *op)
{
    const char *name = wf_tfl_op_name(arena, op);
    const op_row *row = row_of(name);
    if (!row || !has_its_inputs(op, row))
        return row ? NULL : name;
    wf_tfl_type type = op->inputs[row->data]->type;
    if (!is_among(type, row->types))
        return wf_format(arena, "%s on %s", name, wf_tfl_type_name(type));
    if (row->is_binary && op->inputs[1]->type != type)
        return wf_format(arena, "%s on %s and %s", name, wf_tfl_type_name(type),
                         wf_tfl_type_name(op->inputs[1]->type));
    if (!is_among(op->outputs[0]->type, ANY))
        return wf_format(arena, "%s to %s", name, wf_tfl_type_name(op->outputs[0]->type));
    for (size_t i = 0; i < op->input_count; i++)
        if (op->inputs[i] && op->inputs[i]->is_special)
            return wf_format(arena, "%s on a variable or a sparse tensor", name);
    return NULL;
}

static bool check_ops(wf_tfl_writer *w, const wf_tfl_model *model)
{
    wf_map seen = {.arena = w->arena};
    wf_text list = {.arena = w->arena};
    WF_EACH (const wf_tfl_op, op, model->ops) {
        const char *found = obstacle(w->arena, op);
        void **slot = found ? wf_map_slot(&seen, wf_str_of(found)) : NULL;
        if (!slot || *slot)
            continue;
        *slot = w;
        wf_putf(&list, "%s%s", list.length ? ", " : "", found);
    }
    return !list.length || wf_tfl_fail(w,
                                       "weft cannot read these ops of the model: %s; it reads int8 "
                                       "and float32 models of the ops in its manual",
                                       wf_text_c(&list));
}

/* ---- The function ---- */

/* Ratios of such scales are finite, even in floats. */
static bool has_usable_scale(const wf_tfl_tensor *tensor)
{
    int64_t least = tensor->type == WF_TFL_I8 ? INT8_MIN : 0;
    return !is_among(tensor->type, BYTES) ||
           (tensor->scale > 1e-12F && tensor->scale < 1e12F && tensor->zero >= least &&
            tensor->zero <= least + UINT8_MAX);
}

static bool check_tensors(wf_tfl_writer *w, const op_row *row)
{
    const wf_tfl_op *op = w->op;
    bool computes =
        row->types != ANY && row->write != wf_tfl_arg_max && row->write != wf_tfl_resize;
    for (size_t i = 0; i < op->input_count; i++) {
        const wf_tfl_tensor *input = op->inputs[i];
        bool is_data = i == row->data ||
                       (i == 1 && (row->is_binary || row->write == wf_tfl_gather)) ||
                       row->write == wf_tfl_join;
        if (input && is_data && !wf_tfl_has_elements(input))
            return wf_tfl_fail(w, "it reads a tensor that nothing gives");
        if (input && computes && (i == row->data || (i == 1 && row->write == wf_tfl_binary)) &&
            !has_usable_scale(input))
            return wf_tfl_fail(w, "its input has no scale and zero point that can be used");
    }
    return !computes || has_usable_scale(op->outputs[0]) ||
           wf_tfl_fail(w, "its output has no scale and zero point that can be used");
}

static bool write_op(wf_tfl_writer *w, const wf_tfl_op *op, size_t index)
{
    const char *name = wf_tfl_op_name(w->arena, op);
    const op_row *row = row_of(name);
    w->op = op;
    w->stem = wf_tfl_stem_of(w, op->output_count ? op->outputs[0]->name : WF_STR(""));
    if (!has_its_inputs(op, row))
        wf_tfl_fail(w, "it lacks an input or an output");
    else if (check_tensors(w, row))
        row->write(w, wf_str_of(name));
    if (w->file->is_damaged || w->text.length > MOST_TEXT(w->file->bytes.length))
        wf_tfl_fail(w, "it is damaged");
    if (w->fault)
        w->fault =
            wf_format(w->arena, "op %zu of the model, the %s that gives '%s', cannot be read: %s",
                      index, name, w->stem, w->fault);
    return !w->fault;
}

static const char *quantization_text(wf_tfl_writer *w, const wf_tfl_tensor *tensor)
{
    if (!is_among(tensor->type, BYTES) || !has_usable_scale(tensor))
        return "";
    return wf_format(w->arena, " {tflite.scale = %s : f32, tflite.zero_point = %lld : i32}",
                     wf_tfl_float(w, tensor->scale), (long long)tensor->zero);
}

static bool write_function(wf_tfl_writer *w, const wf_tfl_model *model, wf_text *head)
{
    const wf_tfl_op *whole = &model->whole;
    wf_put(head, "func.func @main(");
    for (size_t i = 0; i < whole->input_count; i++) {
        wf_tfl_tensor *input = whole->inputs[i];
        wf_tfl_like(w, input, input->type, WF_INTS_OF(input->shape));
        if (w->fault || !is_among(input->type, ANY) || input->value) {
            w->fault = wf_format(w->arena, "input %zu of the model, %s, cannot be read", i,
                                 wf_tfl_type_of(w, input));
            return false;
        }
        input->data.length = 0;
        input->value = wf_tfl_new_name(w, wf_str_of(wf_tfl_stem_of(w, input->name)));
        wf_putf(head, "%s%s: %s%s", i ? ", " : "", input->value, wf_tfl_type_of(w, input),
                quantization_text(w, input));
    }
    for (size_t i = 0; i < model->ops.count; i++)
        if (!write_op(w, &model->ops.items[i], i))
            return false;
    wf_tfl_tensors outputs = {(const wf_tfl_tensor *const *)whole->outputs, whole->output_count};
    for (size_t i = 0; i < outputs.count; i++) {
        const wf_tfl_tensor *output = outputs.items[i];
        if (!wf_tfl_has_elements(output))
            return wf_tfl_fail(w, "nothing gives output %zu of the model", i);
        wf_putf(head, "%s%s%s", i ? ", " : ") -> (", wf_tfl_type_of(w, output),
                quantization_text(w, output));
    }
    wf_put(head, ") {\n");
    w->stem = "output";
    const char *values = wf_tfl_spell_all(w, outputs, wf_tfl_value);
    wf_putf(&w->text, "  return %s : %s\n}\n", values,
            wf_tfl_spell_all(w, outputs, wf_tfl_type_of));
    return !w->fault;
}

bool wf_import_tflite(weft_module *module)
{
    wf_source *file = module->source;
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    wf_tfl_model model;
    const char *damage = wf_read_tfl_model(arena, (wf_str){file->text, file->length}, &model);
    wf_tfl_writer w = {
        arena,     module, &model.file, {.arena = arena}, {.arena = arena}, {.arena = arena},
        .op = NULL};
    wf_text head = {.arena = arena};
    if (damage)
        wf_tfl_fail(&w, "this .tflite file is cut short or damaged: %s", damage);
    else
        wf_text_reserve(&w.text, 2 * file->length);
    bool is_read = !w.fault && check_ops(&w, &model) && write_function(&w, &model, &head);
    if (is_read) {
        char *text = wf_alloc(module->arena, head.length + w.text.length + 2);
        memcpy(text, head.data, head.length);
        memcpy(text + head.length, w.text.data, w.text.length);
        module->source =
            wf_source_adopt(module->arena, file->name, text, head.length + w.text.length);
    } else {
        wf_report(&module->context->reporter, WEFT_SEVERITY_ERROR, file, WF_NOWHERE, "%s", w.fault);
    }
    wf_arena_close(arena);
    return is_read;
}
