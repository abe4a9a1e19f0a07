#include "import/tflite/writer.h"

#include "ir/floats.h"
#include "ir/type.h"

#include <math.h>

#define SHAPE_TYPE ((wf_tfl_type)UINT8_MAX + 1)

enum {
    LONGEST_STEM = 32,
    LONGEST_LIST = 16, /* of a constant that is written as numbers */
    LARGEST_SIZE = 1 << 24
};

bool wf_tfl_fail(wf_tfl_writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    w->fault = w->fault ? w->fault : wf_vformat(w->arena, format, arguments);
    va_end(arguments);
    return false;
}

/* ---- The op at hand ---- */

int64_t wf_tfl_option(const wf_tfl_writer *w, size_t field, size_t size, int64_t fallback)
{
    return wf_flat_int_field(w->file, w->op->options, field, size, fallback);
}

float wf_tfl_float_option(const wf_tfl_writer *w, size_t field)
{
    size_t offset = wf_flat_field(w->file, w->op->options, field);
    return offset ? wf_flat_float(w->file, offset) : 0;
}

bool wf_tfl_list(wf_tfl_writer *w, size_t input, int64_t *items, size_t most, size_t *count)
{
    const wf_tfl_tensor *list = input < w->op->input_count ? w->op->inputs[input] : NULL;
    *count = 0;
    if (!list || (list->type != WF_TFL_I32 && list->type != WF_TFL_I64) ||
        (!list->data.length && wf_tfl_count(list)) || wf_tfl_count(list) > (int64_t)most)
        return wf_tfl_fail(w, "its input %zu must be a short list of constant integers", input);
    for (; (int64_t)*count < wf_tfl_count(list); ++*count)
        items[*count] = wf_max(wf_min(wf_tfl_item(list, (int64_t)*count), INT32_MAX), INT32_MIN);
    return true;
}

bool wf_tfl_axis(wf_tfl_writer *w, int64_t given, size_t rank, size_t *axis)
{
    *axis = (size_t)(given < 0 ? given + (int64_t)rank : given);
    return *axis < rank || wf_tfl_fail(w, "it names the axis %lld of %zu", (long long)given, rank);
}

bool wf_tfl_finish(wf_tfl_writer *w, size_t output, const wf_tfl_tensor *tensor)
{
    wf_tfl_tensor *declared = w->op->outputs[output];
    bool agrees = tensor->type == declared->type &&
                  (tensor->shape.count == declared->shape.count || !declared->shape.count);
    for (size_t dim = 0; agrees && dim < declared->shape.count; dim++)
        agrees = declared->open_dims >> dim & 1 ||
                 declared->shape.items[dim] == tensor->shape.items[dim];
    if (!agrees)
        return wf_tfl_fail(w, "it gives %s, but the file says %s", wf_tfl_type_of(w, tensor),
                           wf_tfl_type_of(w, declared));
    if (wf_tfl_has_elements(declared))
        return wf_tfl_fail(w, "its output is given a second time");
    declared->shape = tensor->shape;
    declared->data = tensor->data;
    declared->value = tensor->value;
    declared->looked_up = tensor->looked_up;
    declared->table = tensor->table;
    return !w->fault;
}

/* ---- Text ---- */

/* A converter joins the names of the ops that it fuses, and each has a path. */
const char *wf_tfl_stem_of(wf_tfl_writer *w, wf_str name)
{
    name = wf_str_split(&name, ';');
    size_t start = name.length;
    for (size_t slashes = 0; start && name.length - start < LONGEST_STEM &&
                             (slashes += name.data[start - 1] == '/') < 2;)
        start--;
    wf_text stem = {.arena = w->arena};
    for (size_t i = start; i < name.length; i++)
        if (wf_is_letter(name.data[i]) || (stem.length && wf_is_digit(name.data[i])))
            wf_put_char(&stem, name.data[i]);
        else if (stem.length && stem.data[stem.length - 1] != '_')
            wf_put_char(&stem, '_');
    return stem.length > 1 ? wf_text_c(&stem) : "tensor";
}

/* A hint has two characters or more and no dot, so it is none of the names within a body. */
const char *wf_tfl_new_name(wf_tfl_writer *w, wf_str hint)
{
    void **slot = wf_map_slot(&w->names, hint);
    if (!*slot) {
        *slot = WF_NEW(w->arena, size_t);
        return wf_format(w->arena, "%%%.*s", WF_STR_ARG(hint));
    }
    return wf_format(w->arena, "%%%.*s.%zu", WF_STR_ARG(hint), ++*(size_t *)*slot);
}

const char *wf_tfl_element_type(wf_tfl_type type)
{
    static const char *const names[] = {
        [WF_TFL_F32] = "f32", [WF_TFL_F16] = "f16", [WF_TFL_I32] = "i32",
        [WF_TFL_U8] = "ui8",  [WF_TFL_I64] = "i64", [WF_TFL_I8] = "i8"};
    return wf_tfl_type_bytes(type) ? names[type] : wf_tfl_type_name(type);
}

const char *wf_tfl_type_of(wf_tfl_writer *w, const wf_tfl_tensor *tensor)
{
    if (tensor->type == SHAPE_TYPE)
        return wf_format(w->arena, "!tosa.shape<%lld>", (long long)tensor->shape.items[0]);
    return wf_format(w->arena, "tensor<%s%s%s>",
                     tensor->shape.count ? wf_spell_shape(w->arena, WF_INTS_OF(tensor->shape)) : "",
                     tensor->shape.count ? "x" : "", wf_tfl_element_type(tensor->type));
}

const char *wf_tfl_float(wf_tfl_writer *w, float value)
{
    wf_text text = {.arena = w->arena};
    wf_put_float(&text, wf_scalar_type(w->module, WF_STR("f32")), value);
    return wf_text_c(&text);
}

const char *wf_tfl_ints(wf_tfl_writer *w, wf_ints values)
{
    wf_text text = {.arena = w->arena};
    for (size_t i = 0; i < values.count; i++) {
        wf_put(&text, i ? ", " : "");
        wf_put_int(&text, values.items[i]);
    }
    return wf_text_c(&text);
}

/* Equal ones are written once. */
static const char *write_literal(wf_tfl_writer *w, const char *stem, const char *elements,
                                 const char *type, bool is_shape)
{
    const char *line = wf_format(w->arena,
                                 is_shape ? " = tosa.const_shape {values = %s} : () -> %s\n"
                                          : " = \"tosa.const\"() <{values = %s}> : () -> %s\n",
                                 elements, type);
    void **slot = wf_map_slot(&w->literals, wf_str_of(line));
    if (!*slot) {
        *slot = (void *)wf_tfl_new_name(w, wf_str_of(stem));
        wf_putf(&w->text, "  %s%s", (const char *)*slot, line);
    }
    return *slot;
}

static const char *write_constant(wf_tfl_writer *w, const wf_tfl_tensor *tensor)
{
    const char *type = wf_tfl_type_of(w, tensor);
    int64_t count = wf_tfl_count(tensor), items[LONGEST_LIST];
    bool is_list = tensor->shape.count == 1 && count > 1 && count <= LONGEST_LIST &&
                   tensor->type != WF_TFL_F32;
    if (is_list || count == 1) {
        for (int64_t i = 0; i < count; i++)
            items[i] = wf_tfl_item(tensor, i);
        const char *numbers =
            tensor->type == WF_TFL_F32
                ? wf_tfl_float(w, wf_flat_float(&(wf_flatbuffer){tensor->data, false}, 0))
                : wf_tfl_ints(w, (wf_ints){items, (size_t)count});
        return write_literal(
            w, "literal",
            wf_format(w->arena, is_list ? "dense<[%s]> : %s" : "dense<%s> : %s", numbers, type),
            type, false);
    }
    const char *name = wf_tfl_new_name(
        w, wf_str_of(tensor->name.length ? wf_tfl_stem_of(w, tensor->name) : w->stem));
    wf_putf(&w->text, "  %s = \"tosa.const\"() <{values = dense<\"0x", name);
    wf_put_hex(&w->text, tensor->data);
    wf_putf(&w->text, "\"> : %s}> : () -> %s\n", type, type);
    return name;
}

const char *wf_tfl_value(wf_tfl_writer *w, const wf_tfl_tensor *tensor)
{
    wf_tfl_tensor *own = (wf_tfl_tensor *)tensor;
    if (!own->value && own->table) {
        wf_tfl_tensor *table = wf_tfl_like(w, own, WF_TFL_I8, WF_INTS(256));
        table->data = (wf_str){(const char *)own->table, 256};
        table->name = WF_STR("table");
        const char *stem = w->stem;
        w->stem = wf_tfl_stem_of(w, own->name);
        wf_tfl_tosa(w, "table", WF_TFL_TENSORS(own->looked_up, table), "", own);
        w->stem = stem;
    } else if (!own->value && own->data.length) {
        own->value = write_constant(w, own);
    } else if (!own->value) {
        wf_tfl_fail(w, "it reads a tensor that nothing gives");
    }
    return own->value ? own->value : "";
}

/* ---- Builders ---- */

wf_tfl_tensor *wf_tfl_like(wf_tfl_writer *w, const wf_tfl_tensor *like, wf_tfl_type type,
                           wf_ints shape)
{
    wf_tfl_tensor tensor = {type, .scale = like ? like->scale : 0, .zero = like ? like->zero : 0};
    int64_t count = 1;
    for (size_t dim = 0; dim < shape.count; dim++) {
        count = shape.items[dim] < 1 || shape.items[dim] > LARGEST_SIZE
                    ? WF_UNKNOWN
                    : wf_mul(count, shape.items[dim]);
        if (dim < WF_TFL_MOST_DIMS)
            tensor.shape.items[tensor.shape.count++] =
                count < 1 || count > INT32_MAX ? 1 : shape.items[dim];
    }
    if (count < 1 || count > INT32_MAX || shape.count > WF_TFL_MOST_DIMS)
        wf_tfl_fail(w, "it needs a tensor that is empty or too large");
    return wf_duplicate(w->arena, &tensor, sizeof tensor);
}

wf_tfl_tensor *wf_tfl_constant(wf_tfl_writer *w, wf_tfl_type type, wf_ints shape,
                               const int64_t *items)
{
    wf_tfl_tensor *tensor = wf_tfl_like(w, NULL, type, shape);
    size_t size = wf_tfl_type_bytes(type), count = w->fault ? 0 : (size_t)wf_tfl_count(tensor);
    char *bytes = wf_alloc(w->arena, count * size);
    for (size_t i = 0; i < count * size; i++)
        bytes[i] = (char)((uint64_t)items[i / size] >> 8 * (i % size));
    tensor->data = (wf_str){bytes, count * size};
    return tensor;
}

const wf_tfl_tensor *wf_tfl_scalar(wf_tfl_writer *w, wf_tfl_type type, int64_t value)
{
    float real = (float)value;
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    return wf_tfl_constant(w, type, WF_INTS(1), &(int64_t){type == WF_TFL_F32 ? bits : value});
}

const wf_tfl_tensor *wf_tfl_shape_operand(wf_tfl_writer *w, wf_ints values)
{
    wf_tfl_tensor shape = {SHAPE_TYPE, .shape = {{(int64_t)values.count}, 1}};
    const char *elements = wf_format(w->arena,
                                     values.count ? "dense<[%s]> : tensor<%zuxindex>"
                                                  : "dense<%s> : tensor<%zuxindex>",
                                     wf_tfl_ints(w, values), values.count);
    shape.value = write_literal(w, "shape", elements, wf_tfl_type_of(w, &shape), true);
    return wf_duplicate(w->arena, &shape, sizeof shape);
}

const char *wf_tfl_spell_all(wf_tfl_writer *w, wf_tfl_tensors tensors,
                             const char *(*spell)(wf_tfl_writer *, const wf_tfl_tensor *))
{
    wf_text text = {.arena = w->arena};
    for (size_t i = 0; i < tensors.count; i++)
        wf_putf(&text, "%s%s", i ? ", " : "", spell(w, tensors.items[i]));
    return wf_text_c(&text);
}

const wf_tfl_tensor *wf_tfl_tosa(wf_tfl_writer *w, const char *name, wf_tfl_tensors operands,
                                 const char *attributes, wf_tfl_tensor *result)
{
    const char *values = wf_tfl_spell_all(w, operands, wf_tfl_value);
    result->value = wf_tfl_new_name(w, wf_str_of(w->stem));
    wf_putf(&w->text, "  %s = tosa.%s %s%s%s%s : (%s) -> %s\n", result->value, name, values,
            *attributes ? " {" : "", attributes, *attributes ? "}" : "",
            wf_tfl_spell_all(w, operands, wf_tfl_type_of), wf_tfl_type_of(w, result));
    return result;
}

const wf_tfl_tensor *wf_tfl_reshape(wf_tfl_writer *w, const wf_tfl_tensor *tensor, wf_ints shape)
{
    if (wf_ints_equal(shape, WF_INTS_OF(tensor->shape)))
        return tensor;
    wf_tfl_tensor *result = wf_tfl_like(w, tensor, tensor->type, shape);
    if (wf_tfl_count(result) != wf_tfl_count(tensor))
        wf_tfl_fail(w, "it cannot make %s of %s", wf_tfl_type_of(w, result),
                    wf_tfl_type_of(w, tensor));
    result->name = tensor->name;
    result->data = tensor->data;
    return tensor->data.length
               ? result
               : wf_tfl_tosa(w, "reshape", WF_TFL_TENSORS(tensor, wf_tfl_shape_operand(w, shape)),
                             "", result);
}

const wf_tfl_tensor *wf_tfl_slice(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t dim,
                                  int64_t begin, int64_t size)
{
    wf_tfl_shape sizes = tensor->shape, begins = {.count = sizes.count};
    if (begin < 0 || size < 1 || begin + size > sizes.items[dim])
        wf_tfl_fail(w, "it takes a part that is empty, or outside its input");
    if (w->fault || size == sizes.items[dim])
        return tensor;
    begins.items[dim] = begin;
    sizes.items[dim] = size;
    wf_tfl_tensor *result = wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(sizes));
    if (tensor->data.length && wf_product(sizes.items, dim) == 1) {
        size_t row = tensor->data.length / (size_t)tensor->shape.items[dim];
        result->data =
            wf_str_slice(tensor->data, (size_t)begin * row, (size_t)(begin + size) * row);
        return result;
    }
    const wf_tfl_tensor *start = wf_tfl_shape_operand(w, WF_INTS_OF(begins));
    return wf_tfl_tosa(w, "slice",
                       WF_TFL_TENSORS(tensor, start, wf_tfl_shape_operand(w, WF_INTS_OF(sizes))),
                       "", result);
}

const wf_tfl_tensor *wf_tfl_concat(wf_tfl_writer *w, wf_tfl_tensors parts, size_t dim)
{
    const wf_tfl_tensor *first = parts.items[0];
    wf_tfl_shape shape = first->shape;
    bool is_constant = wf_product(shape.items, dim) == 1;
    int64_t total = 0;
    WF_EACH (const wf_tfl_tensor *const, part, parts) {
        total += shape.items[dim] = (*part)->shape.items[dim];
        is_constant &= (*part)->data.length && total <= LONGEST_LIST;
        if ((*part)->type != first->type ||
            !wf_ints_equal(WF_INTS_OF(shape), WF_INTS_OF((*part)->shape)))
            wf_tfl_fail(w, "it joins %s and %s", wf_tfl_type_of(w, first),
                        wf_tfl_type_of(w, *part));
    }
    shape.items[dim] = total;
    if (parts.count == 1 || w->fault)
        return first;
    wf_tfl_tensor *result = wf_tfl_like(w, first, first->type, WF_INTS_OF(shape));
    if (!is_constant)
        return wf_tfl_tosa(w, "concat", parts, wf_format(w->arena, "axis = %zu : i32", dim),
                           result);
    wf_text data = {.arena = w->arena};
    WF_EACH (const wf_tfl_tensor *const, part, parts)
        wf_put_str(&data, (*part)->data);
    result->data = wf_text_str(&data);
    return result;
}

const wf_tfl_tensor *wf_tfl_rescale(wf_tfl_writer *w, const wf_tfl_tensor *tensor,
                                    wf_tfl_rescaling how)
{
    int64_t *multipliers = WF_NEW_ARRAY(w->arena, int64_t, 2 * how.count),
            *shifts = multipliers + how.count;
    for (size_t i = 0; i < how.count; i++) {
        multipliers[i] = how.ratios[i].multiplier;
        shifts[i] = how.ratios[i].shift;
    }
    wf_tfl_tensor *factors[] = {
        wf_tfl_constant(w, WF_TFL_I32, WF_INTS((int64_t)how.count), multipliers),
        wf_tfl_constant(w, WF_TFL_I8, WF_INTS((int64_t)how.count), shifts)};
    factors[0]->name = WF_STR("multipliers");
    factors[1]->name = WF_STR("shifts");
    const char *attributes = wf_format(
        w->arena,
        "input_unsigned = %s, output_unsigned = %s, per_channel = %s, rounding_mode = %s, scale32 "
        "= true",
        tensor->type == WF_TFL_U8 ? "true" : "false", how.type == WF_TFL_U8 ? "true" : "false",
        how.count > 1 ? "true" : "false", how.rounds_once ? "SINGLE_ROUND" : "DOUBLE_ROUND");
    return wf_tfl_tosa(w, "rescale",
                       WF_TFL_TENSORS(tensor, factors[0], factors[1],
                                      wf_tfl_scalar(w, tensor->type, how.input_zero),
                                      wf_tfl_scalar(w, how.type, how.output_zero)),
                       attributes, wf_tfl_like(w, tensor, how.type, WF_INTS_OF(tensor->shape)));
}

const wf_tfl_tensor *wf_tfl_requantize(wf_tfl_writer *w, const wf_tfl_tensor *sums,
                                       wf_tfl_ratio ratio)
{
    const wf_tfl_tensor *out = w->op->outputs[0];
    return wf_tfl_rescale(
        w, sums, (wf_tfl_rescaling){&ratio, 1, .type = out->type, .output_zero = out->zero});
}

wf_tfl_bounds wf_tfl_activation(wf_tfl_writer *w, size_t field)
{
    static const wf_tfl_bounds bounds[] = {{-INFINITY, INFINITY}, {0, INFINITY}, {-1, 1}, {0, 6}};
    uint64_t kind = (uint64_t)wf_tfl_option(w, field, 1, 0);
    if (kind >= WF_COUNT_OF(bounds))
        wf_tfl_fail(w, "its fused activation is no ReLU");
    return bounds[w->fault ? 0 : kind];
}

int32_t wf_tfl_quantized_bound(const wf_tfl_writer *w, float bound)
{
    const wf_tfl_tensor *out = w->op->outputs[0];
    return (int32_t)fmaxf(fminf((float)out->zero + roundf(bound / out->scale), INT8_MAX), INT8_MIN);
}

const wf_tfl_tensor *wf_tfl_clamp(wf_tfl_writer *w, const wf_tfl_tensor *tensor,
                                  wf_tfl_bounds bounds)
{
    bool is_float = tensor->type == WF_TFL_F32;
    int32_t low = is_float ? 0 : wf_tfl_quantized_bound(w, bounds.low),
            high = is_float ? 0 : wf_tfl_quantized_bound(w, bounds.high);
    if (isinf(bounds.low) || (low == INT8_MIN && high == INT8_MAX))
        return tensor;
    const char *attributes =
        is_float ? wf_format(w->arena, "max_val = %s : f32, min_val = %s : f32",
                             wf_tfl_float(w, bounds.high), wf_tfl_float(w, bounds.low))
                 : wf_format(w->arena, "max_val = %d : i8, min_val = %d : i8", (int)high, (int)low);
    return wf_tfl_tosa(w, "clamp", WF_TFL_TENSORS(tensor), attributes,
                       wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(tensor->shape)));
}
