#include "import/stablehlo/writer.h"

#include "dialect/arith.h"
#include "dialect/buffer_ops.h"
#include "dialect/tensor.h"
#include "dialect/unroll.h"
#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/floats.h"
#include "ir/module.h"

#define SIGN_CAST "builtin.unrealized_conversion_cast"

/* What a tensor repeats. The source's elements may lack the tensor's sign. */
typedef struct view {
    weft_value *source;
    wf_hlo_list dims; /* by dim of the source: the tensor's that indexes it, or -1 for 0 */
} view;

bool wf_hlo_is_unsigned(const wf_term *type)
{
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE);
    return integer && (wf_int_at(integer, 1) == WF_UNSIGNED || wf_int_at(integer, 0) == 1);
}

static const wf_term *signless_tensor(const wf_term *type)
{
    return wf_tensor_type(wf_shape(type), wf_signless_type(wf_element_type(type)));
}

static view view_of(const wf_hlo_writer *w, weft_value *tensor)
{
    const view *known = wf_map_get(&w->views, WF_KEY(tensor->id));
    const wf_hlo_list none = {.count = 0};
    return known ? *known
                 : (view){tensor, wf_hlo_other_dims(wf_hlo_shape(tensor).count, &none, &none)};
}

static void note_view(wf_hlo_writer *w, const weft_value *tensor, view seen)
{
    *wf_map_slot(&w->views, WF_KEY(tensor->id)) = wf_duplicate(w->arena, &seen, sizeof seen);
}

/* ---- Scalars ---- */

static int64_t wrapped(int64_t value, int64_t width)
{
    uint64_t top = UINT64_C(1) << (width - 1), low = (uint64_t)value & (top - 1);
    return (uint64_t)value & top ? -(int64_t)(top - 1 - low) - 1 : (int64_t)low;
}

static void put_number(wf_text *text, const wf_term *type, wf_hlo_number number)
{
    if (wf_hlo_is_float(type))
        wf_put_float(text, type, number.real);
    else if (wf_hlo_width(type) == 1)
        wf_put(text, number.integer & 1 ? "true" : "false");
    else
        wf_put_int(text, wrapped(number.integer, wf_hlo_width(type)));
}

wf_hlo_scalar wf_hlo_constant(wf_hlo_writer *w, const wf_term *type, wf_hlo_number number)
{
    wf_text text = {.arena = w->arena};
    put_number(&text, type, number);
    int64_t width = wf_hlo_width(type);
    const wf_term *attr =
        wf_hlo_is_float(type) ? wf_typed_term(WF_FLOAT, wf_text_str(&text), WF_NO_INTS, type)
        : width == 1
            ? wf_bool_attr(w->module, number.integer & 1)
            : wf_typed_term(WF_INTEGER, wf_text_str(&text), WF_INTS(wrapped(number.integer, width)),
                            wf_signless_type(type));
    return (wf_hlo_scalar){wf_build_constant(w->at.where, attr, w->at.origin), type};
}

wf_hlo_scalar wf_hlo_integer(wf_hlo_writer *w, const wf_term *type, int64_t value)
{
    return wf_hlo_constant(w, type, (wf_hlo_number){value, (double)value});
}

bool wf_hlo_is_constant(wf_hlo_writer *w, wf_hlo_scalar scalar, wf_hlo_number *number)
{
    if (!wf_is_result_of(scalar.value, WF_OP_CONSTANT))
        return false;
    const wf_term *attr = wf_attr(wf_value_op(scalar.value), "value");
    *number = (wf_hlo_number){wf_int_or(attr, wf_is_set(attr)), 0};
    return !wf_hlo_is_float(scalar.type) ||
           wf_parse_float(w->arena, wf_number_text(attr), scalar.type, &number->real);
}

wf_hlo_scalar wf_hlo_primitive(wf_hlo_writer *w, const char *name, wf_values operands,
                               const wf_term *type, const wf_term *predicate)
{
    const wf_term *entry = predicate ? wf_entry(w->module, "predicate", predicate) : NULL;
    weft_value *value = wf_build_named(w->at, name, operands, wf_signless_type(type),
                                       (wf_terms){&entry, entry != NULL});
    wf_number known;
    if (!wf_fold_scalar(value, &known))
        return (wf_hlo_scalar){value, type};
    return wf_hlo_is_float(type) ? wf_hlo_constant(w, type, (wf_hlo_number){.real = known.real})
                                 : wf_hlo_integer(w, type, known.integer);
}

static weft_value *with_type(wf_hlo_writer *w, weft_value *value, const wf_term *type)
{
    return wf_same(value->type, type)
               ? value
               : wf_build_named(w->at, SIGN_CAST, WF_VALUES(value), type, WF_NO_TERMS);
}

weft_value *wf_hlo_stored(wf_hlo_writer *w, wf_hlo_scalar scalar)
{
    return with_type(w, scalar.value, scalar.type);
}

static wf_hlo_scalar loaded(wf_hlo_writer *w, weft_value *value, const wf_term *type)
{
    return (wf_hlo_scalar){with_type(w, value, wf_signless_type(type)), type};
}

wf_hlo_scalar wf_hlo_extract(wf_hlo_writer *w, weft_value *tensor, weft_value *const *index)
{
    wf_hlo_number number;
    if (wf_hlo_is_splat(w, tensor, &number))
        return wf_hlo_constant(w, wf_hlo_element(tensor), number);
    view seen = view_of(w, tensor);
    weft_value *operands[1 + WF_MOST_DIMS] = {seen.source};
    for (size_t dim = 0; dim < seen.dims.count; dim++)
        operands[1 + dim] = index && seen.dims.items[dim] >= 0
                                ? index[seen.dims.items[dim]]
                                : wf_build_index(w->at.where, 0, w->at.origin);
    return loaded(w,
                  wf_build_named(w->at, "tensor.extract",
                                 (wf_values){operands, 1 + seen.dims.count},
                                 wf_hlo_element(seen.source), WF_NO_TERMS),
                  wf_hlo_element(tensor));
}

/* ---- Indices ---- */

wf_hlo_index wf_hlo_scaled_sum(wf_hlo_index scaled, int64_t factor, wf_hlo_index added)
{
    for (size_t loop = 0; loop < WF_MOST_DIMS; loop++)
        added.factors[loop] += scaled.factors[loop] * factor;
    added.constant += scaled.constant * factor;
    return added;
}

static wf_hlo_index index_of_loop(size_t loop)
{
    wf_hlo_index index = {.constant = 0};
    index.factors[loop] = 1;
    return index;
}

/* The loop that the index is, or WF_NO_LOOP. */
static size_t plain_loop(const wf_hlo_index *index)
{
    for (size_t loop = 0; loop < WF_MOST_DIMS; loop++) {
        wf_hlo_index plain = index_of_loop(loop);
        if (memcmp(index, &plain, sizeof plain) == 0)
            return loop;
    }
    return WF_NO_LOOP;
}

/* linalg takes a loop's extent from the dims that it indexes alone. */
static bool fits_dim(const wf_hlo_nest *nest, const wf_hlo_index *index, int64_t extent)
{
    if (plain_loop(index) != WF_NO_LOOP)
        return nest->extents.items[plain_loop(index)] == extent;
    int64_t ends[2] = {index->constant, index->constant};
    for (size_t loop = 0; loop < nest->extents.count; loop++) {
        int64_t *end = &ends[index->factors[loop] > 0];
        *end = wf_add(*end, wf_mul(index->factors[loop], nest->extents.items[loop] - 1));
    }
    return ends[0] >= 0 && ends[1] != WF_UNKNOWN && ends[1] < extent;
}

static const wf_term *map_of(const wf_hlo_nest *nest, const wf_hlo_access *access)
{
    size_t loops = nest->extents.count, rank = wf_hlo_shape(access->tensor).count;
    int64_t rows[WF_MOST_DIMS * (WF_MOST_DIMS + 1)];
    for (size_t dim = 0; dim < rank; dim++) {
        memcpy(rows + dim * (loops + 1), access->index[dim].factors, loops * sizeof *rows);
        rows[dim * (loops + 1) + loops] = access->index[dim].constant;
    }
    wf_text text = {.arena = nest->writer->arena};
    wf_put(&text, "affine_map<");
    wf_put_linear_map(&text, loops, rank, rows);
    wf_put(&text, ">");
    return wf_linear_map(nest->writer->module, wf_text_str(&text), loops, rank, rows);
}

/* ---- A linalg.generic ---- */

wf_hlo_nest *wf_hlo_open(wf_hlo_writer *w, wf_ints shape)
{
    wf_hlo_nest *nest = WF_NEW(w->arena, wf_hlo_nest);
    *nest = (wf_hlo_nest){w, w->at.where, wf_block_create(w->module), wf_hlo_list_of(shape),
                          .rank = shape.count};
    for (size_t loop = 0; loop < shape.count; loop++)
        nest->loops[loop] = index_of_loop(loop);
    w->at.where = wf_at_end(nest->body);
    return nest;
}

wf_hlo_index wf_hlo_add_reduction(wf_hlo_nest *nest, int64_t extent)
{
    if (extent != 1 && nest->extents.count == WF_MOST_DIMS)
        wf_hlo_fail(nest->writer->fault,
                    "it needs over %d loops; reshape its operands to have fewer dims",
                    WF_MOST_DIMS);
    if (extent == 1 || nest->extents.count == WF_MOST_DIMS)
        return (wf_hlo_index){.constant = 0};
    wf_hlo_append(&nest->extents, extent);
    return index_of_loop(nest->extents.count - 1);
}

static weft_value *add_operand(wf_hlo_nest *nest, weft_value *tensor, const wf_hlo_index *index)
{
    wf_hlo_access access = {.tensor = tensor};
    memcpy(access.index, index, wf_hlo_shape(tensor).count * sizeof *index);
    WF_PUSH(nest->writer->arena, nest->operands, access);
    return wf_block_add_argument(nest->body, wf_hlo_element(tensor));
}

static weft_value *empty_outside(const wf_hlo_nest *nest, wf_ints shape, const wf_term *element)
{
    return wf_build_empty((wf_builder){nest->outside, nest->writer->at.origin},
                          wf_tensor_type(shape, element));
}

static wf_hlo_scalar read_source(wf_hlo_nest *nest, view seen, const wf_hlo_index *index,
                                 const wf_term *type)
{
    wf_hlo_index own[WF_MOST_DIMS] = {0};
    for (size_t dim = 0; dim < seen.dims.count; dim++)
        if (seen.dims.items[dim] >= 0)
            own[dim] = index[seen.dims.items[dim]];
    return loaded(nest->writer, add_operand(nest, seen.source, own), type);
}

wf_hlo_scalar wf_hlo_read(wf_hlo_nest *nest, weft_value *tensor, const wf_hlo_index *index)
{
    wf_hlo_writer *w = nest->writer;
    wf_ints shape = wf_hlo_shape(tensor);
    for (size_t dim = 0; dim < shape.count; dim++)
        wf_hlo_require(w->fault, fits_dim(nest, &index[dim], shape.items[dim]));
    wf_hlo_number number;
    return wf_hlo_is_splat(w, tensor, &number)
               ? wf_hlo_constant(w, wf_hlo_element(tensor), number)
               : read_source(nest, view_of(w, tensor), index, wf_hlo_element(tensor));
}

/* The reductions that index no dim alone, such as those over a window, get their extents from an
 * empty tensor. */
static void give_reductions_extents(wf_hlo_nest *nest, const wf_term *element)
{
    bool has_extent[WF_MOST_DIMS] = {false};
    WF_EACH (const wf_hlo_access, in, nest->operands)
        for (size_t dim = 0; dim < wf_hlo_shape(in->tensor).count; dim++)
            if (plain_loop(&in->index[dim]) != WF_NO_LOOP)
                has_extent[plain_loop(&in->index[dim])] = true;
    wf_hlo_list shape = {.count = 0};
    wf_hlo_index index[WF_MOST_DIMS];
    for (size_t loop = nest->rank; loop < nest->extents.count; loop++)
        if (!has_extent[loop]) {
            index[shape.count] = index_of_loop(loop);
            wf_hlo_append(&shape, nest->extents.items[loop]);
        }
    if (shape.count)
        add_operand(nest, empty_outside(nest, WF_INTS_OF(shape), element), index);
}

wf_hlo_scalar wf_hlo_carry(wf_hlo_nest *nest, weft_value *first)
{
    if (!nest->out_count++)
        give_reductions_extents(nest, wf_hlo_element(first));
    wf_hlo_require(nest->writer->fault,
                   wf_ints_equal(wf_hlo_shape(first), (wf_ints){nest->extents.items, nest->rank}));
    return loaded(nest->writer, add_operand(nest, first, nest->loops), wf_hlo_element(first));
}

wf_hlo_scalar wf_hlo_position(wf_hlo_nest *nest, wf_hlo_index index)
{
    wf_hlo_writer *w = nest->writer;
    const wf_term *type = wf_hlo_type(w, "index");
    if (plain_loop(&index) == WF_NO_LOOP)
        return wf_hlo_integer(w, type, index.constant);
    const wf_term *dim = wf_typed_int_attr(w->module, (int64_t)plain_loop(&index), "i64");
    return (wf_hlo_scalar){wf_build_named(w->at, "linalg.index", (wf_values){0}, type,
                                          WF_TERMS(wf_entry(w->module, "dim", dim))),
                           type};
}

static const wf_term *properties_of(const wf_hlo_nest *nest)
{
    wf_hlo_writer *w = nest->writer;
    wf_term_vec maps = {0}, kinds = {0};
    WF_EACH (const wf_hlo_access, access, nest->operands)
        WF_PUSH(w->arena, maps, map_of(nest, access));
    for (size_t loop = 0; loop < nest->extents.count; loop++)
        WF_PUSH(w->arena, kinds,
                wf_string_attr(w->module, wf_str_of(loop < nest->rank ? "parallel" : "reduction")));
    const wf_term *properties =
        wf_segment_properties(w->module, WF_INTS((int64_t)(nest->operands.count - nest->out_count),
                                                 (int64_t)nest->out_count));
    properties = wf_dictionary_with(w->module, properties, "indexing_maps",
                                    wf_array_attr(w->module, WF_TERMS_OF(maps)));
    return wf_dictionary_with(w->module, properties, "iterator_types",
                              wf_array_attr(w->module, WF_TERMS_OF(kinds)));
}

void wf_hlo_close_all(wf_hlo_nest *nest, const wf_hlo_scalar *scalars, size_t count,
                      weft_value **results)
{
    wf_hlo_writer *w = nest->writer;
    wf_ints shape = {nest->extents.items, nest->rank};
    for (; nest->out_count < count; nest->out_count++)
        add_operand(nest, empty_outside(nest, shape, scalars[nest->out_count].type), nest->loops);
    wf_value_vec operands = {0}, yielded = {0};
    wf_term_vec types = {0};
    WF_EACH (const wf_hlo_access, access, nest->operands)
        WF_PUSH(w->arena, operands, access->tensor);
    for (size_t i = 0; i < count; i++) {
        const weft_value *out = nest->operands.items[nest->operands.count - count + i].tensor;
        wf_hlo_require(w->fault, wf_same(wf_hlo_element(out), scalars[i].type));
        WF_PUSH(w->arena, types, out->type);
        WF_PUSH(w->arena, yielded, wf_hlo_stored(w, scalars[i]));
    }
    wf_op_create(w->at.where, &(wf_op_parts){.tag = WF_LINALG_YIELD,
                                             .operands = WF_VALUES_OF(yielded),
                                             .origin = w->at.origin});
    wf_erase_unused(nest->body, 0);
    w->at.where = nest->outside;
    weft_op *op = wf_op_create(w->at.where, &(wf_op_parts){.tag = WF_LINALG_GENERIC,
                                                           .operands = WF_VALUES_OF(operands),
                                                           .result_types = WF_TERMS_OF(types),
                                                           .properties = properties_of(nest),
                                                           .region_count = 1,
                                                           .origin = w->at.origin});
    wf_region_append(wf_region(op, 0), nest->body);
    for (size_t i = 0; i < count; i++)
        results[i] = wf_result(op, i);
}

/* The in whose elements the nest would give unchanged, or NULL. */
static weft_value *unchanged_in(const wf_hlo_nest *nest, wf_hlo_scalar scalar, const wf_term *type)
{
    const weft_op *cast = wf_value_op(scalar.value);
    const weft_value *value =
        cast && wf_descriptor_of(cast)->tag == WF_BUILTIN_CAST ? wf_operand(cast, 0) : scalar.value;
    if (wf_argument_block(value) != nest->body)
        return NULL;
    const wf_hlo_access *in = &nest->operands.items[value->index];
    return wf_same(in->tensor->type, type) &&
                   memcmp(in->index, nest->loops, nest->rank * sizeof *in->index) == 0
               ? in->tensor
               : NULL;
}

weft_value *wf_hlo_close(wf_hlo_nest *nest, wf_hlo_scalar scalar)
{
    wf_hlo_writer *w = nest->writer;
    const wf_term *type = wf_tensor_type((wf_ints){nest->extents.items, nest->rank}, scalar.type);
    weft_value *result;
    wf_hlo_number number;
    bool is_pointwise = !nest->out_count,
         is_splat = is_pointwise && wf_hlo_is_constant(w, scalar, &number);
    weft_value *same = is_pointwise ? unchanged_in(nest, scalar, type) : NULL;
    wf_hlo_close_all(nest, &scalar, 1, &result);
    return is_splat ? wf_hlo_splat(w, type, number) : same ? same : result;
}

/* ---- Tensors ---- */

static weft_value *copy_of(wf_hlo_writer *w, view seen, const wf_term *type)
{
    wf_hlo_nest *nest = wf_hlo_open(w, wf_shape(type));
    wf_hlo_scalar element = read_source(nest, seen, nest->loops, wf_element_type(type));
    weft_value *copy;
    wf_hlo_close_all(nest, &element, 1, &copy);
    return copy;
}

static const wf_term *signless_elements(const wf_term *elements)
{
    const wf_term *type = wf_child(elements, 0);
    return wf_same(type, signless_tensor(type))
               ? elements
               : wf_term_with_child(elements, 0, signless_tensor(type));
}

bool wf_hlo_read_splat(const wf_term *elements, wf_hlo_number *number)
{
    *number = (wf_hlo_number){0, 0};
    return wf_read_floats(elements, &number->real, 1) ||
           wf_read_ints(signless_elements(elements), &number->integer, 1);
}

bool wf_hlo_is_splat(const wf_hlo_writer *w, weft_value *tensor, wf_hlo_number *number)
{
    const wf_term *elements = wf_literal_of(view_of(w, tensor).source);
    return elements && wf_hlo_read_splat(elements, number);
}

/* An arith.constant cannot be unsigned, so one that should be is seen through a cast. */
weft_value *wf_hlo_literal(wf_hlo_writer *w, const wf_term *elements)
{
    const wf_term *type = wf_child(elements, 0);
    weft_value *literal = wf_build_constant(w->at.where, signless_elements(elements), w->at.origin);
    if (wf_same(literal->type, type))
        return literal;
    weft_value *cast = copy_of(w, view_of(w, literal), type);
    note_view(w, cast, view_of(w, literal));
    return cast;
}

weft_value *wf_hlo_splat(wf_hlo_writer *w, const wf_term *type, wf_hlo_number number)
{
    wf_text text = {.arena = w->arena};
    wf_put(&text, "dense<");
    put_number(&text, wf_element_type(type), number);
    wf_put(&text, ">");
    return wf_hlo_literal(w, wf_typed_term(WF_ELEMENTS, wf_text_str(&text), WF_NO_INTS, type));
}

weft_value *wf_hlo_fill(wf_hlo_writer *w, wf_ints shape, wf_hlo_scalar scalar)
{
    const wf_term *type = wf_tensor_type(shape, scalar.type);
    weft_value *value = wf_hlo_stored(w, scalar);
    return wf_build_named(w->at, "linalg.fill", WF_VALUES(value, wf_build_empty(w->at, type)), type,
                          wf_entries(wf_segment_properties(w->module, WF_INTS(1, 1))));
}

weft_value *wf_hlo_reshape(wf_hlo_writer *w, weft_value *tensor, wf_ints shape)
{
    const wf_term *type = wf_with_shape(tensor->type, shape);
    wf_hlo_number number;
    if (!wf_hlo_require(w->fault, wf_element_count(type) == wf_element_count(tensor->type)))
        return wf_build_empty(w->at, type);
    return wf_hlo_is_splat(w, tensor, &number) ? wf_hlo_splat(w, type, number)
                                               : wf_build_tensor_reshape(w->at, tensor, shape);
}

weft_value *wf_hlo_broadcast(wf_hlo_writer *w, weft_value *tensor, const wf_hlo_list *dims,
                             wf_ints shape)
{
    const wf_term *type = wf_with_shape(tensor->type, shape);
    wf_ints from = wf_hlo_shape(tensor);
    bool agrees = dims->count == from.count, keeps_order = true;
    for (size_t dim = 0; agrees && dim < from.count; dim++) {
        agrees = from.items[dim] == 1 || from.items[dim] == shape.items[dims->items[dim]];
        keeps_order &= !dim || dims->items[dim] > dims->items[dim - 1];
    }
    wf_hlo_number number;
    if (!wf_hlo_require(w->fault, agrees))
        return wf_build_empty(w->at, type);
    if (keeps_order && wf_ints_equal(from, shape))
        return tensor;
    if (wf_hlo_is_splat(w, tensor, &number))
        return wf_hlo_splat(w, type, number);
    view seen = view_of(w, tensor);
    WF_EACH (int64_t, dim, seen.dims)
        if (*dim >= 0)
            *dim = from.items[*dim] == shape.items[dims->items[*dim]] ? dims->items[*dim] : -1;
    weft_value *result = keeps_order && wf_element_count(type) == wf_element_count(tensor->type)
                             ? wf_build_tensor_reshape(w->at, tensor, shape)
                             : copy_of(w, seen, type);
    note_view(w, result, seen);
    return result;
}
