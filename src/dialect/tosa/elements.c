/* The arithmetic of TOSA's ops, by version 1.0 of its specification. What that leaves
 * unpredictable, such as a sum that overflows, wraps. */
#include "dialect/tosa/tosa.h"

#include "dialect/element.h"
#include "dialect/scalar/tabulate.h"
#include "dialect/tosa/image.h"
#include "ir/attr.h"
#include "ir/floats.h"
#include "ir/type.h"

#include <math.h>

static bool says(const weft_op *op, const char *key, const char *word)
{
    wf_str text = wf_attr(op, key) ? wf_text_of(wf_resolve(wf_attr(op, key))) : WF_STR("");
    return wf_str_find(text, word) < text.length;
}

static bool rounds_twice(const weft_op *op)
{
    return says(op, "rounding_mode", "DOUBLE_ROUND") || wf_is_set(wf_attr(op, "double_round"));
}

/* A zero point or a shift: an operand, or in older TOSA an attribute or a field of one. */
static const wf_scalar *setting(wf_site *site, size_t operand, const char *key)
{
    if (operand < site->op->operand_count)
        return wf_operand_element(site, operand);
    int64_t value = wf_int_or(wf_attr(site->op, key), 0);
    for (wf_str fields = wf_dialect_body(wf_attr(site->op, "quantization_info")); fields.length;) {
        wf_str field = wf_str_split(&fields, ',');
        if (wf_str_is(wf_str_trim(wf_str_split(&field, '=')), key))
            wf_parse_int(wf_str_trim(field), &value);
    }
    return wf_constant(site->pool, WF_I32, value);
}

/* Floats have no zero points. */
static const wf_scalar *less_zero_point(wf_pool *pool, const wf_scalar *value,
                                        const wf_scalar *zero)
{
    return value->type == WF_F32 ? value : wf_apply(pool, WF_S_SUB, value, zero);
}

static const wf_scalar *saturated(wf_pool *pool, const wf_scalar *value, wf_number_type type)
{
    return wf_convert(pool, wf_clamp(pool, value, wf_facts_of(type).low, wf_facts_of(type).high),
                      type);
}

static const wf_scalar *extreme(wf_pool *pool, wf_number_type type, bool is_highest)
{
    if (type == WF_F32)
        return wf_real(pool, is_highest ? INFINITY : -INFINITY);
    return wf_constant(pool, type, is_highest ? wf_facts_of(type).high : wf_facts_of(type).low);
}

/* ---- Pointwise ops ---- */

const wf_scalar *wf_tosa_cast_element(wf_site *site)
{
    const wf_scalar *value = wf_operand_element(site, 0);
    if (site->type == WF_BOOLEAN)
        return wf_apply_int(site->pool, WF_S_NE, value, 0);
    return value->type == WF_F32 && site->type != WF_F32
               ? wf_call(site->pool, WF_STR("rint"), value, NULL)
               : value;
}

static const wf_scalar *clamp_bound(wf_site *site, const char *key, const char *old_integer,
                                    const char *old_float)
{
    const wf_term *attr = wf_attr(site->op, key);
    attr = attr ? attr : wf_attr(site->op, site->type == WF_F32 ? old_float : old_integer);
    int64_t integer;
    double real;
    if (site->type != WF_F32 && wf_int_value(attr, &integer))
        return wf_attr(site->op, key)
                   ? wf_constant(site->pool, site->type, integer)
                   : saturated(site->pool, wf_constant(site->pool, WF_I64, integer), site->type);
    if (site->type == WF_F32 && wf_as(attr, WF_FLOAT) &&
        wf_parse_float(site->pool->arena, wf_number_text(attr), wf_type_of_attr(attr), &real))
        return wf_real(site->pool, (float)real);
    return wf_give_up(site, "has a bound that weft cannot read");
}

const wf_scalar *wf_tosa_clamp_element(wf_site *site)
{
    wf_formula_inputs inputs = {.operands = {wf_operand_element(site, 0)}, .result = site->type};
    inputs.operands[1] = clamp_bound(site, "min_val", "min_int", "min_fp");
    inputs.operands[2] = clamp_bound(site, "max_val", "max_int", "max_fp");
    return wf_site_formula(site, wf_descriptor_of(site->op)->row, inputs);
}

/* A multiplier or a shift. Older TOSA lists them in an attribute. */
static const wf_scalar *rescale_factor(wf_site *site, size_t operand, const char *key)
{
    if (operand < site->op->operand_count)
        return wf_operand_element(site, operand);
    wf_ints list = wf_op_ints(site->op, key);
    size_t last = site->nest->rank - 1;
    if (list.count == 1)
        return wf_constant(site->pool, WF_I32, list.items[0]);
    if (!site->nest->rank || (int64_t)list.count != site->nest->loops[last].extent)
        return wf_give_up(site, "has no multiplier and shift for each channel");
    uint8_t *bytes = wf_alloc(site->pool->arena, list.count * sizeof(int32_t));
    for (size_t i = 0; i < list.count; i++)
        wf_store_number(bytes + i * sizeof(int32_t), WF_I32, (wf_number){list.items[i]});
    const wf_array *array =
        wf_literal_array(site->pool->arena, WF_I32, key, bytes, (int64_t)list.count);
    return wf_load(site->pool, wf_address_of(site->pool, array), site->trips[last]);
}

const wf_scalar *wf_tosa_rescale_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const weft_op *op = site->op;
    const wf_scalar *value = wf_operand_element(site, 0),
                    *multiplier = rescale_factor(site, 1, "multiplier"),
                    *shift = rescale_factor(site, 2, "shift"),
                    *input_zero = setting(site, 3, "input_zp"),
                    *output_zero = setting(site, 4, "output_zp");
    bool has_operands = op->operand_count > 1;
    wf_number_type type = site->type;
    if (wf_is_set(wf_attr(op, "output_unsigned")))
        type = wf_with_sign(pool, wf_constant(pool, type, 0), false)->type;
    if (wf_is_set(wf_attr(op, "input_unsigned"))) {
        value = wf_with_sign(pool, value, false);
        input_zero = has_operands ? wf_with_sign(pool, input_zero, false) : input_zero;
    }
    value = wf_scale(pool, wf_apply(pool, WF_S_SUB, value, input_zero), multiplier, shift,
                     rounds_twice(op));
    output_zero = has_operands ? wf_convert(pool, output_zero, type) : output_zero;
    return saturated(pool, wf_apply(pool, WF_S_ADD, value, output_zero), type);
}

const wf_scalar *wf_tosa_apply_scale_element(wf_site *site)
{
    const wf_scalar *value = wf_operand_element(site, 0), *multiplier = wf_operand_element(site, 1);
    return wf_scale(site->pool, value, multiplier, wf_operand_element(site, 2),
                    rounds_twice(site->op));
}

/* One of int16 has 513 entries, between which it interpolates. */
const wf_scalar *wf_tosa_table_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const wf_scalar *value = wf_operand_element(site, 0);
    bool is_wide = value->type == WF_I16;
    if ((!is_wide && value->type != WF_I8) ||
        !wf_ints_equal(site->nest->inputs[1].shape, WF_INTS(is_wide ? 513 : 256)))
        return wf_give_up(site, "has a table that does not fit its input");
    const wf_scalar *entry = wf_affine(
        pool, wf_convert(pool, is_wide ? wf_apply_int(pool, WF_S_SHR, value, 7) : value, WF_INDEX),
        1, is_wide ? 256 : 128);
    const wf_scalar *base = wf_operand_at(site, 1, &entry);
    if (!is_wide)
        return base;
    entry = wf_affine(pool, entry, 1, 1);
    const wf_scalar *slope = wf_apply(pool, WF_S_SUB, wf_operand_at(site, 1, &entry), base);
    const wf_scalar *rise =
        wf_apply(pool, WF_S_MUL, slope, wf_apply_int(pool, WF_S_AND, value, 127));
    return wf_apply(pool, WF_S_ADD, wf_apply_int(pool, WF_S_MUL, base, 128), rise);
}

const wf_scalar *wf_tosa_mul_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const wf_scalar *a = wf_operand_element(site, 0), *b = wf_operand_element(site, 1),
                    *product = wf_apply(pool, WF_S_MUL, a, b);
    const wf_scalar *shift = a->type == WF_I32 ? setting(site, 2, "shift") : NULL;
    if (!shift || wf_is_integer(shift, 0))
        return product;
    return wf_select(pool, wf_apply_int(pool, WF_S_EQ, shift, 0), product,
                     wf_scale(pool, a, b, shift, false));
}

const wf_scalar *wf_tosa_shift_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const wf_scalar *a = wf_operand_element(site, 0), *count = wf_operand_element(site, 1),
                    *result = wf_apply(pool, WF_S_SHR, a, count);
    if (!wf_is_set(wf_attr(site->op, "round")))
        return result;
    const wf_scalar *lost = wf_apply_int(
        pool, WF_S_AND, wf_apply(pool, WF_S_SHR, a, wf_apply_int(pool, WF_S_SUB, count, 1)), 1);
    return wf_select(pool, wf_apply_int(pool, WF_S_LE, count, 0), result,
                     wf_apply(pool, WF_S_ADD, result, lost));
}

const wf_scalar *wf_tosa_negate_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const wf_scalar *value = wf_operand_element(site, 0);
    value = wf_negate(
        pool, less_zero_point(
                  pool, value,
                  setting(site, 1, wf_attr(site->op, "input1_zp") ? "input1_zp" : "input_zp")));
    return value->type == WF_F32
               ? value
               : saturated(pool, wf_apply(pool, WF_S_ADD, value, setting(site, 2, "output_zp")),
                           site->type);
}

/* ---- Moves ---- */

const wf_scalar *wf_tosa_pad_element(wf_site *site)
{
    const wf_scalar *index[WF_MOST_DIMS];
    wf_follow_axes(site, 0, index);
    return wf_operand_or(site, 0, index, setting(site, 2, "input_zp"));
}

const wf_scalar *wf_tosa_reverse_element(wf_site *site)
{
    size_t dim = (size_t)wf_int_or(wf_attr(site->op, "axis"), 0);
    if (!wf_ints_equal(site->nest->inputs[0].shape, wf_result_shape(site->op)))
        return wf_give_up(site, "changes its shape");
    site->trips[dim] =
        wf_affine(site->pool, site->trips[dim], -1, site->nest->loops[dim].extent - 1);
    return wf_operand_at(site, 0, site->trips);
}

const wf_scalar *wf_tosa_tile_element(wf_site *site)
{
    for (size_t dim = 0; dim < site->nest->rank; dim++)
        site->trips[dim] =
            wf_modulo(site->pool, site->trips[dim], site->nest->inputs[0].shape.items[dim]);
    return wf_operand_at(site, 0, site->trips);
}

const wf_scalar *wf_tosa_gather_element(wf_site *site)
{
    site->trips[1] = wf_bounded_index(site->pool, wf_operand_element(site, 1),
                                      site->nest->inputs[0].shape.items[1] - 1);
    return wf_operand_at(site, 0, site->trips);
}

/* Each row of the result looks through the indices for its own. */
const wf_scalar *wf_tosa_scatter_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const weft_op *op = site->op;
    wf_ints shape = wf_result_shape(op);
    if (op->operand_count != 3 || shape.count != 3 || wf_operand_shape(op, 1).count != 2)
        return wf_give_up(site, "has operands that do not fit its result");
    int64_t rows = wf_operand_shape(op, 1).items[1];
    if (!wf_ints_equal(wf_operand_shape(op, 0), shape) ||
        wf_operand_shape(op, 1).items[0] != shape.items[0] ||
        !wf_ints_equal(wf_operand_shape(op, 2), WF_INTS(shape.items[0], rows, shape.items[2])))
        return wf_give_up(site, "has operands that do not fit its result");
    const wf_scalar *old = wf_operand_at(site, 0, site->trips),
                    *index[] = {site->trips[0], wf_new_loop(pool, rows), site->trips[2]};
    wf_folding f = wf_open_loops(pool, &index[1], 1, &old, 1, 0);
    const wf_scalar *is_own = wf_apply(
        pool, WF_S_EQ, wf_convert(pool, wf_operand_at(site, 1, index), WF_INDEX), site->trips[1]);
    f.values[0] = wf_select(pool, is_own, wf_operand_at(site, 2, index), f.values[0]);
    return wf_close_loops(pool, &f)[0];
}

const wf_scalar *wf_tosa_resize_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    bool is_nearest = says(site->op, "mode", "NEAREST");
    const wf_scalar *ends[2][2], *weights[2][2],
        *index[] = {site->trips[BATCH], NULL, NULL, site->trips[CHANNEL]};
    for (size_t i = 0; i < 2; i++) {
        const wf_axis *axis = &site->nest->inputs[0].axes[HEIGHT + i];
        const wf_scalar *place = wf_affine(pool, site->trips[HEIGHT + i], axis->step, axis->offset);
        const wf_scalar *low =
            is_nearest
                ? wf_quotient(pool, wf_affine(pool, place, 2, axis->divisor), 2 * axis->divisor)
                : wf_quotient(pool, place, axis->divisor);
        for (int64_t end = 0; end < 2; end++)
            ends[i][end] = wf_bounded_index(pool, wf_affine(pool, low, 1, end),
                                            site->nest->inputs[0].shape.items[HEIGHT + i] - 1);
        const wf_scalar *past = wf_convert(pool, wf_modulo(pool, place, axis->divisor),
                                           site->type == WF_F32 ? WF_F32 : WF_I32);
        weights[i][1] =
            site->type == WF_F32 ? wf_apply_int(pool, WF_S_DIV, past, axis->divisor) : past;
        weights[i][0] = wf_apply(
            pool, WF_S_SUB, wf_constant(pool, past->type, site->type == WF_F32 ? 1 : axis->divisor),
            weights[i][1]);
    }
    const wf_scalar *sum = NULL;
    for (size_t corner = 0; corner < 4; corner++) {
        index[HEIGHT] = ends[0][corner / 2];
        index[WIDTH] = ends[1][corner % 2];
        const wf_scalar *value = wf_operand_at(site, 0, index);
        if (is_nearest)
            return value;
        value = wf_apply(pool, WF_S_MUL, wf_apply(pool, WF_S_MUL, value, weights[0][corner / 2]),
                         weights[1][corner % 2]);
        sum = sum ? wf_apply(pool, WF_S_ADD, sum, value) : value;
    }
    return sum;
}

/* ---- Reductions ---- */

/* How far from 0 the nest's sum of such terms can get; 0 if that is not known. */
static int64_t reach_of_sum(const wf_site *site, int64_t largest_term)
{
    for (size_t loop = site->nest->rank; loop < site->nest->loop_count; loop++)
        largest_term = wf_mul(largest_term, site->nest->loops[loop].extent);
    return wf_max(largest_term, 0);
}

/* Of the difference between two elements of an operand. */
static int64_t span_of(const wf_site *site, size_t operand)
{
    wf_number_type type;
    wf_number_type_of(wf_operand(site->op, operand)->type, &type);
    return type < WF_I32 ? wf_facts_of(type).high - wf_facts_of(type).low : 0;
}

/* A pool pads with the value that changes nothing. */
const wf_scalar *wf_tosa_reduce_element(wf_site *site)
{
    const wf_op_row *row = wf_descriptor_of(site->op)->row;
    wf_str operation = wf_str_split(&(wf_str){row->formula, strlen(row->formula)}, '(');
    const wf_scalar *first =
        wf_str_in_list(operation, "min max")
            ? extreme(site->pool, site->type, wf_str_is(operation, "min"))
            : wf_constant(site->pool, site->type, wf_str_in_list(operation, "mul and"));
    if (site->type == WF_F32 && says(site->op, "nan_mode", "IGNORE"))
        first = wf_real(site->pool, NAN);
    const wf_scalar *index[WF_MOST_DIMS];
    wf_folding f = wf_open_reductions(site, &first, 1, 0);
    wf_follow_axes(site, 0, index);
    f.values[0] =
        wf_site_formula(site, row,
                        (wf_formula_inputs){.operands = {wf_operand_or(site, 0, index, first)},
                                            .so_far = f.values[0],
                                            .result = site->type});
    return wf_close_loops(site->pool, &f)[0];
}

const wf_scalar *wf_tosa_argmax_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    wf_number_type type;
    wf_number_type_of(wf_operand(site->op, 0)->type, &type);
    wf_folding f = wf_open_reductions(
        site, (const wf_scalar *[]){wf_constant(pool, site->type, 0), extreme(pool, type, false)},
        2, 0);
    const wf_scalar *value = wf_operand_element(site, 0), *best = f.values[1],
                    *wins = wf_apply(pool, WF_S_LT, best, value);
    if (type == WF_F32 && !says(site->op, "nan_mode", "IGNORE")) {
        const wf_scalar *is_nan = wf_apply(pool, WF_S_NE, value, value);
        wins = wf_apply(pool, WF_S_OR, wins,
                        wf_apply(pool, WF_S_AND, is_nan, wf_apply(pool, WF_S_EQ, best, best)));
    }
    f.values[0] = wf_select(pool, wins, wf_convert(pool, site->trips[site->nest->rank], site->type),
                            f.values[0]);
    f.values[1] = wf_select(pool, wins, value, best);
    return wf_close_loops(pool, &f)[0];
}

const wf_scalar *wf_tosa_average_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    const wf_scalar *zero = setting(site, 1, "input_zp"), *count = wf_index(pool, 1),
                    *index[WF_MOST_DIMS];
    const wf_scalar *first = wf_constant(pool, site->type == WF_F32 ? WF_F32 : WF_I32, 0);
    wf_follow_axes(site, 0, index);
    for (size_t dim = HEIGHT; dim <= WIDTH; dim++) {
        const wf_indexing *image = &site->nest->inputs[0];
        const wf_scalar *end =
            wf_affine(pool, index[dim], 1, site->nest->loops[image->axes[dim].window].extent);
        const wf_scalar *inside =
            wf_apply(pool, WF_S_SUB, wf_apply_int(pool, WF_S_MIN, end, image->shape.items[dim]),
                     wf_apply_int(pool, WF_S_MAX, index[dim], 0));
        count = wf_apply(pool, WF_S_MUL, count, wf_apply_int(pool, WF_S_MAX, inside, 1));
    }
    wf_folding f = wf_open_reductions(site, &first, 1, reach_of_sum(site, span_of(site, 0)));
    wf_follow_axes(site, 0, index);
    f.values[0] = wf_apply(pool, WF_S_ADD, f.values[0],
                           less_zero_point(pool, wf_operand_or(site, 0, index, zero), zero));
    const wf_scalar *sum = wf_close_loops(pool, &f)[0];
    if (site->type == WF_F32)
        return wf_apply(pool, WF_S_DIV, sum, count);
    count = wf_convert(pool, count, WF_I32);
    const wf_scalar *bits =
        wf_apply(pool, WF_S_SUB, wf_constant(pool, WF_I32, 32),
                 wf_leading_zeros(pool, wf_apply_int(pool, WF_S_SUB, count, 1)));
    const wf_scalar *multiplier =
        wf_apply(pool, WF_S_DIV,
                 wf_apply(pool, WF_S_SHL, wf_constant(pool, WF_I64, (1 << 30) + 1), bits), count);
    sum = wf_scale(pool, sum, multiplier, wf_apply_int(pool, WF_S_ADD, bits, 30), false);
    return saturated(pool, wf_apply(pool, WF_S_ADD, sum, setting(site, 2, "output_zp")),
                     site->type);
}

/* ---- Products ---- */

typedef struct product {
    const wf_scalar *zeros[2];
    bool is_transposed;
} product;

static const wf_scalar *weight_at(wf_site *site, const product *p)
{
    const wf_scalar *index[WF_MOST_DIMS];
    const wf_indexing *filter = &site->nest->inputs[1];
    wf_follow_axes(site, 1, index);
    /* Each channel of a depthwise convolution's image has several of the filter. */
    if (filter->shape.count == 4 && filter->axes[2].loop == CHANNEL && filter->axes[2].divisor > 1)
        index[3] = wf_modulo(site->pool, site->trips[CHANNEL], filter->axes[2].divisor);
    return less_zero_point(site->pool, wf_operand_at(site, 1, index), p->zeros[1]);
}

/* Row y meets only the taps that are as far from a multiple of the stride as it is. So the loops go
 * over the rows of the image that reach it, and a tap past the filter's end reads padding. */
static const wf_scalar *transposed_sum(wf_site *site, const product *p, const wf_scalar *first,
                                       int64_t bound)
{
    wf_pool *pool = site->pool;
    const wf_nest *nest = site->nest;
    const wf_scalar *loops[3], *index[] = {site->trips[BATCH], NULL, NULL, NULL},
                               *has_tap = wf_constant(pool, WF_BOOLEAN, 1);
    for (size_t dim = HEIGHT; dim <= WIDTH; dim++) {
        const wf_axis *axis = &nest->inputs[0].axes[dim];
        int64_t taps = nest->loops[axis->window].extent, rows = wf_ceil_div(taps, axis->divisor);
        const wf_scalar *place = wf_affine(pool, site->trips[dim], 1, axis->offset + axis->halo);
        const wf_scalar *back =
            wf_affine(pool, loops[dim - HEIGHT] = wf_new_loop(pool, rows), -1, rows - 1);
        const wf_scalar *tap =
            wf_add_multiple(pool, wf_modulo(pool, place, axis->divisor), back, axis->divisor);
        index[dim] = wf_add_multiple(pool, wf_quotient(pool, place, axis->divisor), back, -1);
        if (taps % axis->divisor)
            has_tap = wf_apply(pool, WF_S_AND, has_tap, wf_apply_int(pool, WF_S_LT, tap, taps));
        site->trips[axis->window] =
            taps % axis->divisor ? wf_apply_int(pool, WF_S_MIN, tap, taps - 1) : tap;
    }
    index[CHANNEL] = loops[2] = site->trips[nest->loop_count - 1] =
        wf_new_loop(pool, nest->loops[nest->loop_count - 1].extent);
    index[BATCH] = wf_select(pool, has_tap, index[BATCH], wf_index(pool, -1));
    wf_folding f = wf_open_loops(pool, loops, 3, &first, 1, bound);
    const wf_scalar *value =
        less_zero_point(pool, wf_operand_or(site, 0, index, p->zeros[0]), p->zeros[0]);
    f.values[0] =
        wf_apply(pool, WF_S_ADD, f.values[0], wf_apply(pool, WF_S_MUL, value, weight_at(site, p)));
    return wf_close_loops(pool, &f)[0];
}

/* With weights that are literals, the input's zero point becomes a part of the bias. */
static const wf_scalar *folded_bias(wf_site *site, const product *p, const wf_scalar *bias,
                                    int64_t bound)
{
    wf_pool *pool = site->pool;
    const wf_scalar *zero = wf_constant(pool, site->type, 0);
    if (site->type == WF_F32 || p->zeros[0]->varies || wf_is_integer(p->zeros[0], 0))
        return NULL;
    wf_folding weights = wf_open_reductions(site, &zero, 1, bound);
    const wf_scalar *weight = weight_at(site, p);
    if (weight->varies)
        return NULL;
    weights.values[0] = wf_apply(pool, WF_S_ADD, weights.values[0], weight);
    bias = wf_apply(pool, WF_S_SUB, bias ? bias : zero,
                    wf_apply(pool, WF_S_MUL, wf_close_loops(pool, &weights)[0], p->zeros[0]));
    const wf_scalar *table = bias->varies || !bias->count ? NULL : wf_tabulate(pool, bias);
    return table ? table : bias;
}

const wf_scalar *wf_tosa_product_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    bool has_bias = site->nest->input_count > 2 && site->nest->inputs[2].use == WF_IS_ADDEND;
    product p = {{setting(site, 2 + has_bias, has_bias ? "input_zp" : "a_zp")},
                 wf_descriptor_of(site->op)->row->kind == WF_KIND_TRANSPOSED_CONVOLUTION};
    p.zeros[1] = setting(site, 3 + has_bias, has_bias ? "weight_zp" : "b_zp");
    const wf_scalar *zero = wf_constant(pool, site->type, 0),
                    *bias = has_bias ? wf_operand_element(site, 2) : NULL, *index[WF_MOST_DIMS];
    int64_t bound = reach_of_sum(site, span_of(site, 0) * span_of(site, 1));
    if (p.is_transposed)
        return wf_apply(pool, WF_S_ADD, transposed_sum(site, &p, zero, bound), bias);
    const wf_scalar *folded = folded_bias(site, &p, bias, bound), *first = zero;
    bias = folded ? folded : bias;
    /* A sum of integers starts from a bias that is known not to make it overflow. */
    if (bias && site->type == WF_I32 && bias->type <= WF_I32 && bound &&
        bound + wf_max(-bias->low, bias->high) <= INT32_MAX / 2) {
        bound += wf_max(-bias->low, bias->high);
        first = wf_convert(pool, bias, WF_I32);
        bias = NULL;
    }
    wf_folding f = wf_open_reductions(site, &first, 1, bound);
    wf_follow_axes(site, 0, index);
    const wf_scalar *value = wf_operand_or(site, 0, index, p.zeros[0]);
    f.values[0] =
        wf_apply(pool, WF_S_ADD, f.values[0],
                 wf_apply(pool, WF_S_MUL, folded ? value : less_zero_point(pool, value, p.zeros[0]),
                          weight_at(site, &p)));
    const wf_scalar *sum = wf_close_loops(pool, &f)[0];
    return bias ? wf_apply(pool, WF_S_ADD, sum, bias) : sum;
}
