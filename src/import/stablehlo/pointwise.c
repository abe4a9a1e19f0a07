/* The ops whose elements each follow from one element of each operand, or from none. */
#include "import/stablehlo/ops.h"

#include "ir/attr.h"
#include "ir/floats.h"

/* A scalar repeats. CHLO's broadcast_ ops also line up an operand by its last dims or by those that
 * they list, and repeat its dims of one element. */
static weft_value *lined_up(wf_hlo_writer *w, const wf_hlo_op *op, weft_value *operand)
{
    wf_ints from = wf_hlo_shape(operand), to = wf_hlo_result_shape(op);
    if (!wf_hlo_require(w->fault, wf_str_starts(op->name, "broadcast_")
                                      ? from.count <= to.count
                                      : !from.count || wf_ints_equal(from, to)))
        return operand;
    wf_hlo_list dims = wf_hlo_dims(op, "broadcast_dimensions", to.count);
    if (dims.count != from.count)
        for (dims.count = 0; dims.count < from.count;)
            wf_hlo_append(&dims, (int64_t)(to.count - from.count + dims.count));
    return wf_hlo_broadcast(w, operand, &dims, to);
}

/* Opens a nest like the result, and reads an element of each operand. */
static wf_hlo_nest *read_all(wf_hlo_writer *w, const wf_hlo_op *op, wf_hlo_scalars *elements)
{
    wf_value_vec operands = {0};
    WF_EACH (weft_value *, operand, op->operands)
        WF_PUSH(w->arena, operands, lined_up(w, op, *operand));
    wf_hlo_nest *nest = wf_hlo_open(w, wf_hlo_result_shape(op));
    wf_hlo_scalar *items = WF_NEW_ARRAY(w->arena, wf_hlo_scalar, operands.count);
    for (size_t i = 0; i < operands.count; i++)
        items[i] = wf_hlo_read(nest, operands.items[i], nest->loops);
    *elements = (wf_hlo_scalars){items, operands.count};
    return nest;
}

void wf_hlo_lower_pointwise(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_str name = op->name;
    if (wf_str_starts(name, "broadcast_"))
        wf_str_split(&name, '_');
    wf_hlo_scalars elements;
    wf_hlo_nest *nest = read_all(w, op, &elements);
    results[0] =
        wf_hlo_close(nest, wf_hlo_apply(w, op, name, elements, wf_hlo_result_element(op, 0)));
}

void wf_hlo_lower_map(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_hlo_scalars elements;
    wf_hlo_nest *nest = read_all(w, op, &elements);
    wf_hlo_scalar element;
    wf_hlo_run_region(w, op, elements, &element, 1);
    results[0] = wf_hlo_close(nest, element);
}

weft_value *wf_hlo_convert_tensor(wf_hlo_writer *w, weft_value *tensor, const wf_term *element)
{
    if (wf_same(wf_hlo_element(tensor), element))
        return tensor;
    wf_hlo_nest *nest = wf_hlo_open(w, wf_hlo_shape(tensor));
    return wf_hlo_close(nest, wf_hlo_convert(w, wf_hlo_read(nest, tensor, nest->loops), element));
}

/* ---- Bits ---- */

static wf_hlo_scalar unsigned_bits(wf_hlo_writer *w, wf_hlo_scalar scalar)
{
    const char *type = wf_format(w->arena, "ui%d", (int)wf_hlo_width(scalar.type));
    return (wf_hlo_scalar){WF_HLO_FORMULA(w, "bits(a)", scalar).value, wf_hlo_type(w, type)};
}

/* The narrower type has one more dim, which runs over the parts of a wide element from the lowest
 * bits up. */
void wf_hlo_lower_bitcast(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    weft_value *operand = op->operands.items[0];
    wf_hlo_scalar like = wf_hlo_integer(w, wf_hlo_result_element(op, 0), 0);
    int64_t from = wf_hlo_width(wf_hlo_element(operand)), to = wf_hlo_width(like.type);
    if (from == to) {
        wf_hlo_lower_pointwise(w, op, results);
        return;
    }
    wf_hlo_list parts = wf_hlo_list_of(from > to ? wf_hlo_shape(operand) : wf_hlo_result_shape(op));
    wf_hlo_append(&parts, wf_max(from, to) / wf_min(from, to));
    if (!wf_hlo_require(w->fault,
                        wf_max(from, to) % wf_min(from, to) == 0 &&
                            wf_ints_equal(WF_INTS_OF(parts), from > to ? wf_hlo_result_shape(op)
                                                                       : wf_hlo_shape(operand))))
        return;
    const wf_term *type = unsigned_bits(w, like).type;
    wf_hlo_nest *nest = wf_hlo_open(w, wf_hlo_result_shape(op));
    wf_hlo_index *last = &nest->loops[parts.count - 1];
    wf_hlo_scalar bits = wf_hlo_integer(w, type, 0);
    for (int64_t part = 0; part < to / from; part++) {
        wf_hlo_index index[WF_MOST_DIMS];
        memcpy(index, nest->loops, sizeof index);
        index[parts.count - 1].constant = part;
        wf_hlo_scalar own = unsigned_bits(w, wf_hlo_read(nest, operand, index));
        own = wf_hlo_convert(w, own, type);
        bits = WF_HLO_FORMULA(w, "or(a, arith.shli(b, c))", bits, own,
                              wf_hlo_integer(w, type, part * from));
    }
    if (from > to) {
        bits = unsigned_bits(w, wf_hlo_read(nest, operand, nest->loops));
        wf_hlo_scalar part = wf_hlo_convert(w, wf_hlo_position(nest, *last), bits.type);
        bits = WF_HLO_FORMULA(w, "arith.shrui(a, multiply(b, c))", bits, part,
                              wf_hlo_integer(w, bits.type, to));
        bits = wf_hlo_convert(w, bits, type);
    }
    results[0] = wf_hlo_close(nest, WF_HLO_FORMULA(w, "with_bits(a, b)", bits, like));
}

/* ---- Ops that read no elements ---- */

/* CHLO's constant_like has one number, and takes its shape from an operand. */
void wf_hlo_lower_constant(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    const wf_term *value = wf_resolve(wf_attr(op->source, "value")),
                  *element = wf_hlo_result_element(op, 0);
    wf_hlo_number number = {wf_int_or(value, wf_is_set(value)), 0};
    if (wf_as(value, WF_ELEMENTS) && wf_same(wf_type_of_attr(value), op->result_types.items[0]))
        results[0] = wf_hlo_literal(w, value);
    else if (wf_hlo_require(
                 w->fault,
                 op->operands.count && value && wf_same(wf_type_of_attr(value), element) &&
                     (!wf_hlo_is_float(element) ||
                      wf_parse_float(w->arena, wf_number_text(value), element, &number.real))))
        results[0] = wf_hlo_splat(w, op->result_types.items[0], number);
}

void wf_hlo_lower_iota(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints shape = wf_hlo_result_shape(op);
    size_t dim = wf_hlo_dim(op, "dim iota_dimension", shape.count);
    wf_hlo_nest *nest = wf_hlo_open(w, shape);
    results[0] = wf_hlo_close(nest, wf_hlo_convert(w, wf_hlo_position(nest, nest->loops[dim]),
                                                   wf_hlo_result_element(op, 0)));
}

void wf_hlo_lower_dimension_size(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints shape = wf_hlo_shape(op->operands.items[0]);
    size_t dim = wf_hlo_dim(op, "dim dimension", shape.count);
    if (!w->fault->why)
        results[0] = wf_hlo_splat(w, wf_tensor_type(WF_NO_INTS, wf_hlo_type(w, "i32")),
                                  (wf_hlo_number){.integer = shape.items[dim]});
}

/* ---- Batch normalisation ---- */

/* For each feature, the mean of the elements, or with `centre` of their squared distances from it.
 */
static weft_value *feature_means(wf_hlo_writer *w, weft_value *x, size_t feature,
                                 weft_value *centre)
{
    wf_ints shape = wf_hlo_shape(x), features = {shape.items + feature, 1};
    const wf_term *type = wf_hlo_element(x),
                  *wide = wf_hlo_width(type) < 32 ? wf_hlo_type(w, "f32") : type;
    weft_value *sums = wf_hlo_fill(w, features, wf_hlo_integer(w, wide, 0));
    wf_hlo_nest *nest = wf_hlo_open(w, features);
    wf_hlo_index index[WF_MOST_DIMS];
    for (size_t dim = 0; dim < shape.count; dim++)
        index[dim] = dim == feature ? nest->loops[0] : wf_hlo_add_reduction(nest, shape.items[dim]);
    wf_hlo_scalar term = wf_hlo_read(nest, x, index);
    if (centre)
        term = WF_HLO_FORMULA(w, "square(subtract(a, b))", term,
                              wf_hlo_read(nest, centre, nest->loops));
    term = wf_hlo_convert(w, term, wide);
    sums = wf_hlo_close(nest, WF_HLO_FORMULA(w, "add(a, b)", wf_hlo_carry(nest, sums), term));

    nest = wf_hlo_open(w, features);
    wf_hlo_scalar count = wf_hlo_integer(w, wide, wf_element_count(x->type) / features.items[0]);
    wf_hlo_scalar mean =
        WF_HLO_FORMULA(w, "divide(a, b)", wf_hlo_read(nest, sums, nest->loops), count);
    return wf_hlo_close(nest, wf_hlo_convert(w, mean, type));
}

/* In training, the mean and the variance are results. Else they are operands. */
void wf_hlo_lower_batch_norm(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    enum {
        SCALE,
        OFFSET,
        MEAN,
        VARIANCE
    };
    weft_value *x = op->operands.items[0], *by_feature[VARIANCE + 1];
    size_t feature = wf_hlo_dim(op, "feature_index", wf_hlo_shape(x).count);
    const wf_term *written = wf_as(wf_attr(op->source, "epsilon"), WF_FLOAT);
    wf_hlo_number epsilon = {0, 0};
    bool is_sound = written && wf_hlo_is_float(wf_hlo_element(x)) && wf_element_count(x->type) &&
                    wf_parse_float(w->arena, wf_number_text(written), NULL, &epsilon.real);
    bool is_training = op->result_types.count > 1;
    for (size_t i = SCALE; i <= (is_training ? OFFSET : VARIANCE); i++) {
        by_feature[i] = op->operands.items[1 + i];
        is_sound &= wf_hlo_shape(by_feature[i]).count == 1;
    }
    if (!wf_hlo_require(w->fault, is_sound))
        return;
    if (is_training) {
        results[1] = by_feature[MEAN] = feature_means(w, x, feature, NULL);
        results[2] = by_feature[VARIANCE] = feature_means(w, x, feature, by_feature[MEAN]);
    }
    wf_hlo_nest *nest = wf_hlo_open(w, wf_hlo_shape(by_feature[SCALE]));
    wf_hlo_scalar scale = wf_hlo_read(nest, by_feature[SCALE], nest->loops);
    wf_hlo_scalar variance = wf_hlo_read(nest, by_feature[VARIANCE], nest->loops);
    by_feature[SCALE] =
        wf_hlo_close(nest, WF_HLO_FORMULA(w, "divide(a, sqrt(add(b, c)))", scale, variance,
                                          wf_hlo_constant(w, scale.type, epsilon)));

    nest = wf_hlo_open(w, wf_hlo_shape(x));
    wf_hlo_scalar elements[] = {wf_hlo_read(nest, x, nest->loops), {0}, {0}, {0}};
    for (size_t i = SCALE; i <= MEAN; i++)
        elements[1 + i] = wf_hlo_read(nest, by_feature[i], &nest->loops[feature]);
    results[0] = wf_hlo_close(nest, wf_hlo_formula(w, "add(multiply(subtract(a, d), b), c)",
                                                   (wf_hlo_scalars){elements, 4}));
}
