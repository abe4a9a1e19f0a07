/* The ops that combine many elements into one: products, convolutions and reductions. */
#include "import/stablehlo/ops.h"

/* ---- Sums of products ---- */

/* As on XLA's devices, narrow floats are summed in f32. An unsigned sum has the bits of a signless
 * one, which needs no casts between its steps. */
static const wf_term *type_of_sums(wf_hlo_writer *w, const wf_hlo_op *op)
{
    const wf_term *type = wf_hlo_result_element(op, 0);
    return wf_hlo_is_float(type) && wf_hlo_width(type) < 32 ? wf_hlo_type(w, "f32")
                                                            : wf_signless_type(type);
}

static weft_value *zeros_for(wf_hlo_writer *w, const wf_hlo_op *op, wf_ints shape)
{
    return wf_hlo_fill(w, shape, wf_hlo_integer(w, type_of_sums(w, op), 0));
}

static weft_value *as_result(wf_hlo_writer *w, const wf_hlo_op *op, weft_value *sums)
{
    return wf_hlo_reshape(w, wf_hlo_convert_tensor(w, sums, wf_hlo_result_element(op, 0)),
                          wf_hlo_result_shape(op));
}

static weft_value *close_with_products(wf_hlo_nest *nest, const wf_hlo_access sides[2],
                                       weft_value *zeros)
{
    wf_hlo_writer *w = nest->writer;
    wf_hlo_scalar factors[2];
    for (size_t side = 0; side < 2; side++)
        factors[side] = wf_hlo_convert(w, wf_hlo_read(nest, sides[side].tensor, sides[side].index),
                                       wf_hlo_element(zeros));
    return wf_hlo_close(nest, WF_HLO_FORMULA(w, "add(a, multiply(b, c))", wf_hlo_carry(nest, zeros),
                                             factors[0], factors[1]));
}

static bool has_empty_operand(const wf_hlo_op *op)
{
    return !wf_element_count(op->operands.items[0]->type) ||
           !wf_element_count(op->operands.items[1]->type);
}

/* The custom form has both sides in one field: contracting_dims = [2] x [0]. */
static wf_hlo_list dot_dims(const wf_hlo_op *op, const char *kind, size_t side)
{
    wf_arena *arena = op->fault->arena;
    wf_str both = wf_hlo_field_text(op, wf_format(arena, "%s_dims", kind)),
           own = wf_hlo_field_text(
               op, wf_format(arena, "%s_%s_dimensions", side ? "rhs" : "lhs", kind));
    for (size_t i = 0; both.data && i <= side; i++)
        own = wf_hlo_next_brackets(&both);
    return wf_hlo_dims_in(op, own, wf_hlo_shape(op->operands.items[side]).count);
}

/* The result has the batching dims, then the others of the left side, then those of the right. */
void wf_hlo_lower_dot(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_hlo_access sides[2] = {{.tensor = op->operands.items[0]}, {.tensor = op->operands.items[1]}};
    wf_hlo_list batching[2], summed[2], others[2];
    wf_ints shapes[2], shape = wf_hlo_result_shape(op);
    for (size_t side = 0; side < 2; side++) {
        shapes[side] = wf_hlo_shape(sides[side].tensor);
        batching[side] = dot_dims(op, "batching", side);
        summed[side] = dot_dims(op, "contracting", side);
        if (wf_str_is(op->name, "dot") && shapes[side].count)
            summed[side] = wf_hlo_list_of(WF_INTS(side ? 0 : (int64_t)shapes[0].count - 1));
        others[side] = wf_hlo_other_dims(shapes[side].count, &batching[side], &summed[side]);
        wf_hlo_require(w->fault, batching[side].count + summed[side].count + others[side].count ==
                                     shapes[side].count);
    }
    if (!wf_hlo_require(w->fault,
                        batching[0].count == batching[1].count &&
                            summed[0].count == summed[1].count &&
                            batching[0].count + others[0].count + others[1].count == shape.count))
        return;
    weft_value *zeros = zeros_for(w, op, shape);
    if (has_empty_operand(op)) {
        results[0] = as_result(w, op, zeros);
        return;
    }
    wf_hlo_nest *nest = wf_hlo_open(w, shape);
    for (size_t side = 0, next = batching[0].count; side < 2; side++) {
        for (size_t i = 0; i < batching[side].count; i++)
            sides[side].index[batching[side].items[i]] = nest->loops[i];
        WF_EACH (const int64_t, dim, others[side])
            sides[side].index[*dim] = nest->loops[next++];
    }
    for (size_t i = 0; i < summed[0].count; i++) {
        int64_t left = summed[0].items[i], right = summed[1].items[i];
        wf_hlo_require(w->fault, shapes[0].items[left] == shapes[1].items[right]);
        sides[0].index[left] = sides[1].index[right] =
            wf_hlo_add_reduction(nest, shapes[0].items[left]);
    }
    results[0] = as_result(w, op, close_with_products(nest, sides, zeros));
}

/* ---- Windows ---- */

typedef struct window {
    int64_t taps, stride, dilation;
    wf_hlo_padding padding;
} window;

/* All but their taps. A convolution and a reduce_window name their fields differently. */
static void read_windows(const wf_hlo_op *op, size_t count, window *windows)
{
    wf_hlo_list strides = wf_hlo_numbers(op, "stride window_strides", count, 1, 1),
                dilations =
                    wf_hlo_numbers(op, "rhs_dilate rhs_dilation window_dilations", count, 1, 1),
                spreads = wf_hlo_numbers(op, "lhs_dilate lhs_dilation base_dilations", count, 1, 1),
                edges = wf_hlo_numbers(op, "pad padding", 2 * count, INT32_MIN, 0);
    for (size_t i = 0; i < count; i++)
        windows[i] = (window){1,
                              strides.items[i],
                              dilations.items[i],
                              {edges.items[2 * i], edges.items[2 * i + 1], spreads.items[i] - 1}};
}

static bool gives_extent(window slid, int64_t input, int64_t output)
{
    int64_t room = wf_hlo_padded_extent(input, slid.padding) - (slid.taps - 1) * slid.dilation;
    return room > 0 && wf_ceil_div(room, slid.stride) == output;
}

/* Where a tap lies in the padded input. */
static wf_hlo_index tap_index(window slid, wf_hlo_index output, wf_hlo_index tap)
{
    return wf_hlo_scaled_sum(output, slid.stride,
                             wf_hlo_scaled_sum(tap, slid.dilation, (wf_hlo_index){.constant = 0}));
}

/* ---- Convolutions ---- */

enum {
    IMAGE,
    FILTER,
    OUTPUT
};

/* The places of the dims of one tensor: first the two that have letters, then the spatial ones. */
enum {
    BATCH = 0,
    FEATURE = 1,
    FILTER_INPUT = 0,
    FILTER_OUTPUT = 1,
    SPATIAL = 2,
    NO_PLACE = -1
};

typedef struct convolution {
    size_t spatial_count;
    wf_hlo_list dims[3];
    wf_ints shapes[3];
    window windows[WF_MOST_DIMS];
    /* The output's features are in groups. Each reads its own part of the image's features, or of
     * its batch. */
    int64_t groups;
    size_t grouped; /* FEATURE or BATCH */
} convolution;

/* From a layout such as [b, 0, 1, f]. */
static wf_hlo_list read_layout(const wf_hlo_op *op, wf_str layout, const char *letters, size_t rank)
{
    wf_hlo_list meanings = {.count = 0}, dims = {.count = 0};
    wf_str_split(&layout, '[');
    for (layout = wf_str_split(&layout, ']'); layout.length;) {
        wf_str word = wf_str_trim(wf_str_split(&layout, ','));
        const char *letter = word.length == 1 ? strchr(letters, word.data[0]) : NULL;
        wf_hlo_append(&meanings,
                      letter ? letter - letters : SPATIAL + wf_hlo_ints_in(op, word).items[0]);
    }
    for (size_t i = 0; i < rank; i++) {
        wf_hlo_append(&dims, (int64_t)wf_hlo_find(&meanings, (int64_t)i));
        wf_hlo_require(op->fault, meanings.count == rank && WF_LAST(dims) < (int64_t)rank);
    }
    return dims;
}

static int64_t extent_of(const convolution *c, size_t tensor, size_t meaning)
{
    return c->shapes[tensor].items[c->dims[tensor].items[meaning]];
}

static bool read_convolution(const wf_hlo_op *op, convolution *c)
{
    wf_str layouts = wf_hlo_field_text(op, "dim_numbers dimension_numbers");
    size_t rank = wf_hlo_result_shape(op).count;
    if (!wf_hlo_require(op->fault, layouts.data && rank >= SPATIAL))
        return false;
    c->spatial_count = rank - SPATIAL;
    for (size_t i = IMAGE; i <= OUTPUT; i++) {
        c->shapes[i] = i == OUTPUT ? wf_hlo_result_shape(op) : wf_hlo_shape(op->operands.items[i]);
        c->dims[i] =
            read_layout(op, wf_hlo_next_brackets(&layouts), i == FILTER ? "io" : "bf", rank);
        if (!wf_hlo_require(op->fault, c->shapes[i].count == rank))
            return false;
    }
    int64_t feature_groups = wf_hlo_numbers(op, "feature_group_count", 1, 1, 1).items[0];
    int64_t batch_groups = wf_hlo_numbers(op, "batch_group_count", 1, 1, 1).items[0];
    c->groups = feature_groups * batch_groups;
    c->grouped = batch_groups > 1 ? BATCH : FEATURE;
    read_windows(op, c->spatial_count, c->windows);
    bool agrees =
        wf_min(feature_groups, batch_groups) == 1 &&
        extent_of(c, IMAGE, FEATURE) == extent_of(c, FILTER, FILTER_INPUT) * feature_groups &&
        extent_of(c, IMAGE, BATCH) == extent_of(c, OUTPUT, BATCH) * batch_groups &&
        extent_of(c, OUTPUT, FEATURE) == extent_of(c, FILTER, FILTER_OUTPUT) &&
        extent_of(c, OUTPUT, FEATURE) % c->groups == 0;
    for (size_t i = 0; i < c->spatial_count; i++) {
        c->windows[i].taps = extent_of(c, FILTER, SPATIAL + i);
        agrees &= gives_extent(c->windows[i], extent_of(c, IMAGE, SPATIAL + i),
                               extent_of(c, OUTPUT, SPATIAL + i));
    }
    return wf_hlo_require(op->fault, agrees);
}

/* Gives the groups a dim of their own, before the one of this meaning, so that tiles can cut both.
 * Its place comes after the other places. */
static weft_value *split_groups(wf_hlo_writer *w, weft_value *tensor, wf_hlo_list *dims,
                                size_t meaning, int64_t groups)
{
    int64_t dim = dims->items[meaning], members = wf_hlo_shape(tensor).items[dim] / groups;
    if (groups > 1 && members > 1) {
        WF_EACH (int64_t, other, *dims)
            *other += *other >= dim;
        tensor = wf_hlo_split_dim(w, tensor, (size_t)dim, members);
    }
    wf_hlo_append(dims, groups > 1 ? dim : NO_PLACE);
    if (groups > 1 && members == 1)
        dims->items[meaning] = NO_PLACE;
    return tensor;
}

static void place_index(wf_hlo_access *side, const wf_hlo_list *dims, size_t meaning,
                        wf_hlo_index index)
{
    if (dims->items[meaning] != NO_PLACE)
        side->index[dims->items[meaning]] = index;
}

static wf_hlo_index output_index(const wf_hlo_nest *nest, const convolution *c, size_t meaning)
{
    int64_t dim = c->dims[OUTPUT].items[meaning];
    return dim == NO_PLACE ? (wf_hlo_index){.constant = 0} : nest->loops[dim];
}

static void prepare_sides(wf_hlo_writer *w, const wf_hlo_op *op, convolution *c,
                          wf_hlo_access sides[2])
{
    wf_hlo_list flags = wf_hlo_numbers(op, "reverse window_reversal", c->spatial_count, 0, 0),
                reversed = {.count = 0};
    for (size_t i = 0; i < c->spatial_count; i++)
        if (flags.items[i])
            wf_hlo_append(&reversed, c->dims[FILTER].items[SPATIAL + i]);
    sides[FILTER].tensor = split_groups(w, wf_hlo_reverse(w, op->operands.items[FILTER], &reversed),
                                        &c->dims[FILTER], FILTER_OUTPUT, c->groups);
    weft_value *image =
        split_groups(w, op->operands.items[IMAGE], &c->dims[IMAGE], c->grouped, c->groups);
    wf_hlo_padding paddings[WF_MOST_DIMS + 1] = {0};
    for (size_t i = 0; i < c->spatial_count; i++)
        paddings[c->dims[IMAGE].items[SPATIAL + i]] = c->windows[i].padding;
    sides[IMAGE].tensor =
        wf_hlo_pad(w, image, paddings, wf_hlo_integer(w, wf_hlo_element(image), 0));
}

void wf_hlo_lower_convolution(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    convolution c;
    if (!read_convolution(op, &c))
        return;
    if (has_empty_operand(op)) {
        results[0] = as_result(w, op, zeros_for(w, op, c.shapes[OUTPUT]));
        return;
    }
    wf_hlo_access sides[2] = {0};
    prepare_sides(w, op, &c, sides);
    wf_ints shape = wf_hlo_shape(split_groups(w, wf_build_empty(w->at, op->result_types.items[0]),
                                              &c.dims[OUTPUT], FEATURE, c.groups));
    if (w->fault->why)
        return;
    weft_value *zeros = zeros_for(w, op, shape);
    wf_hlo_nest *nest = wf_hlo_open(w, shape);
    wf_hlo_access *image = &sides[IMAGE], *filter = &sides[FILTER];
    size_t group = SPATIAL + c.spatial_count;
    /* The sum runs over the filter in the order of its elements. */
    for (size_t dim = 0; dim < wf_hlo_shape(filter->tensor).count; dim++) {
        size_t meaning = wf_hlo_find(&c.dims[FILTER], (int64_t)dim);
        if (meaning == FILTER_OUTPUT || meaning == group)
            continue;
        wf_hlo_index tap = wf_hlo_add_reduction(nest, wf_hlo_shape(filter->tensor).items[dim]);
        filter->index[dim] = tap;
        if (meaning == FILTER_INPUT)
            place_index(image, &c.dims[IMAGE], FEATURE, tap);
        else
            place_index(
                image, &c.dims[IMAGE], meaning,
                tap_index(c.windows[meaning - SPATIAL], output_index(nest, &c, meaning), tap));
    }
    place_index(filter, &c.dims[FILTER], FILTER_OUTPUT, output_index(nest, &c, FEATURE));
    place_index(filter, &c.dims[FILTER], group, output_index(nest, &c, group));
    place_index(image, &c.dims[IMAGE], BATCH, output_index(nest, &c, BATCH));
    place_index(image, &c.dims[IMAGE], group, output_index(nest, &c, group));
    results[0] = as_result(w, op, close_with_products(nest, sides, zeros));
}

/* ---- Reductions by a region. Their operands are the inputs, and then a scalar for each. ---- */

static bool has_inputs_and_scalars(wf_hlo_writer *w, const wf_hlo_op *op)
{
    size_t count = op->result_types.count;
    bool agrees = op->operands.count == 2 * count;
    for (size_t i = 0; agrees && i < count; i++)
        agrees =
            !wf_hlo_shape(op->operands.items[count + i]).count &&
            wf_ints_equal(wf_hlo_shape(op->operands.items[i]), wf_hlo_shape(op->operands.items[0]));
    return wf_hlo_require(w->fault, agrees);
}

/* Sets each result to its scalar throughout. */
static void start_results(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    for (size_t i = 0, count = op->result_types.count; i < count; i++) {
        wf_hlo_scalar first = wf_hlo_extract(w, op->operands.items[count + i], NULL);
        results[i] = wf_hlo_fill(w, wf_hlo_result_shape(op),
                                 wf_hlo_convert(w, first, wf_hlo_result_element(op, i)));
    }
}

static void close_with_region(wf_hlo_nest *nest, const wf_hlo_op *op, weft_value *const *inputs,
                              const wf_hlo_index *index, weft_value **results)
{
    wf_hlo_writer *w = nest->writer;
    size_t count = op->result_types.count;
    wf_hlo_scalar *arguments = WF_NEW_ARRAY(w->arena, wf_hlo_scalar, 3 * count),
                  *nexts = arguments + 2 * count;
    for (size_t i = 0; i < count; i++)
        arguments[count + i] =
            wf_hlo_convert(w, wf_hlo_read(nest, inputs[i], index), wf_hlo_result_element(op, i));
    for (size_t i = 0; i < count; i++)
        arguments[i] = wf_hlo_carry(nest, results[i]);
    wf_hlo_run_region(w, op, (wf_hlo_scalars){arguments, 2 * count}, nexts, count);
    wf_hlo_close_all(nest, nexts, count, results);
}

/* Only the outermost reduction of a nest can be cut. So if those within it are long, neighbouring
 * dims that are reduced become one, which keeps their order. */
static void join_reduced_dims(wf_hlo_list *shape, wf_hlo_list *reduced)
{
    wf_hlo_list joined = {.count = 0}, dims = {.count = 0};
    int64_t within = 1, outermost = 1;
    for (size_t dim = 0; dim < shape->count; dim++) {
        int64_t extent = shape->items[dim];
        bool is_reduced = wf_hlo_find(reduced, (int64_t)dim) < reduced->count;
        if (is_reduced && outermost == 1)
            outermost = extent;
        else if (is_reduced)
            within *= extent;
        if (is_reduced && dims.count && WF_LAST(dims) + 1 == (int64_t)joined.count) {
            WF_LAST(joined) *= extent;
            continue;
        }
        if (is_reduced)
            wf_hlo_append(&dims, (int64_t)joined.count);
        wf_hlo_append(&joined, extent);
    }
    if (within > WF_HLO_MOST_UNCUT) {
        *shape = joined;
        *reduced = dims;
    }
}

void wf_hlo_lower_reduce(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_hlo_list shape = wf_hlo_list_of(wf_hlo_shape(op->operands.items[0])),
                reduced = wf_hlo_dims(op, "dimensions", shape.count);
    if (!has_inputs_and_scalars(w, op) ||
        !wf_hlo_require(w->fault, wf_hlo_result_shape(op).count + reduced.count == shape.count))
        return;
    start_results(w, op, results);
    if (!wf_element_count(op->operands.items[0]->type))
        return;
    join_reduced_dims(&shape, &reduced);
    weft_value **inputs = WF_NEW_ARRAY(w->arena, weft_value *, op->result_types.count);
    for (size_t i = 0; i < op->result_types.count; i++)
        inputs[i] = wf_hlo_reshape(w, op->operands.items[i], WF_INTS_OF(shape));
    wf_hlo_nest *nest = wf_hlo_open(w, wf_hlo_result_shape(op));
    wf_hlo_index index[WF_MOST_DIMS];
    for (size_t dim = 0, kept = 0; dim < shape.count; dim++)
        index[dim] = wf_hlo_find(&reduced, (int64_t)dim) < reduced.count
                         ? wf_hlo_add_reduction(nest, shape.items[dim])
                         : nest->loops[kept++];
    close_with_region(nest, op, inputs, index, results);
}

void wf_hlo_lower_reduce_window(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints shape = wf_hlo_shape(op->operands.items[0]), to = wf_hlo_result_shape(op);
    size_t count = op->result_types.count;
    if (!has_inputs_and_scalars(w, op) || !wf_hlo_require(w->fault, to.count == shape.count))
        return;
    wf_hlo_list taps = wf_hlo_numbers(op, "window_dimensions", shape.count, 1, WF_UNKNOWN);
    window windows[WF_MOST_DIMS];
    wf_hlo_padding paddings[WF_MOST_DIMS] = {0};
    read_windows(op, shape.count, windows);
    for (size_t dim = 0; dim < shape.count; dim++) {
        windows[dim].taps = taps.items[dim];
        paddings[dim] = windows[dim].padding;
        if (!wf_hlo_require(w->fault, gives_extent(windows[dim], shape.items[dim], to.items[dim])))
            return;
    }
    weft_value **padded = WF_NEW_ARRAY(w->arena, weft_value *, count);
    for (size_t i = 0; i < count; i++)
        padded[i] = wf_hlo_pad(w, op->operands.items[i], paddings,
                               wf_hlo_extract(w, op->operands.items[count + i], NULL));
    start_results(w, op, results);
    wf_hlo_nest *nest = wf_hlo_open(w, to);
    wf_hlo_index index[WF_MOST_DIMS];
    for (size_t dim = 0; dim < shape.count; dim++)
        index[dim] =
            tap_index(windows[dim], nest->loops[dim], wf_hlo_add_reduction(nest, taps.items[dim]));
    close_with_region(nest, op, padded, index, results);
}
