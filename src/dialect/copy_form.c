#include "dialect/copy_form.h"

#include "dialect/arith.h"
#include "dialect/upstream.h"
#include "ir/attr.h"
#include "ir/type.h"

static bool have_same_lengths(const wf_box *a, const wf_box *b)
{
    size_t i = 0, j = 0;
    for (;; i++, j++) {
        while (i < a->rank && wf_length(a->dims[i]) == 1)
            i++;
        while (j < b->rank && wf_length(b->dims[j]) == 1)
            j++;
        if (i == a->rank || j == b->rank || wf_length(a->dims[i]) != wf_length(b->dims[j]))
            return i == a->rank && j == b->rank;
    }
}

/* With all of the input, and all of the result. */
static wf_box_copy whole_copy(const wf_nest *nest, size_t input)
{
    return (wf_box_copy){input, wf_whole_box(nest->inputs[input].shape),
                         wf_whole_box(wf_result_shape(nest->op))};
}

/* ---- Slices and concats ---- */

static bool read_upstream_slice(const wf_nest *nest, const wf_tensor_slice *slice,
                                wf_box_copy *copy)
{
    wf_box *part = wf_tag_of(nest->op) == WF_TENSOR_INSERT_SLICE ? &copy->to : &copy->from;
    for (size_t dim = 0; dim < slice->rank; dim++) {
        int64_t first = slice->offsets[dim].value ? 0 : slice->offsets[dim].constant;
        part->dims[dim] = (wf_interval){first, first + slice->sizes[dim]};
        if (slice->strides[dim] != 1 && slice->sizes[dim] > 1)
            return false;
    }
    return true;
}

/* For an input whose dims are those of the result, shifted. */
static bool read_shifts(const wf_nest *nest, wf_box_copy *copy)
{
    const wf_indexing *in = &nest->inputs[copy->input];
    for (size_t dim = 0; dim < in->shape.count; dim++) {
        const wf_axis *axis = &in->axes[dim];
        if (axis->loop != dim || axis->step != 1)
            return false;
        wf_interval reach = wf_axis_reach(axis, copy->to.dims[dim]);
        copy->from.dims[dim] =
            (wf_interval){wf_max(reach.begin, 0), wf_min(reach.end, in->shape.items[dim])};
        copy->to.dims[dim] = (wf_interval){copy->from.dims[dim].begin - axis->offset,
                                           copy->from.dims[dim].end - axis->offset};
    }
    return true;
}

/* ---- Lookups ---- */

static bool is_plain_integer(const wf_term *type)
{
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE);
    return integer && wf_same(wf_signless_type(integer), integer);
}

/* The tensor.extract whose result a body yields as it is, or NULL. */
static weft_op *yielded_extract(const weft_op *op)
{
    const weft_op *yield = wf_body(op)->last;
    weft_op *extract =
        yield && yield->operand_count == 1 ? wf_value_op(wf_operand(yield, 0)) : NULL;
    return extract && extract->block == yield->block && wf_tag_of(extract) == WF_TENSOR_EXTRACT
               ? extract
               : NULL;
}

static unsigned loops_of_input(const wf_indexing *in)
{
    unsigned loops = 0;
    for (size_t dim = 0; dim < in->shape.count; dim++)
        loops |= in->axes[dim].loop == WF_NO_LOOP ? 0 : 1U << in->axes[dim].loop;
    return loops;
}

static size_t loop_numbered(const wf_nest *nest, const weft_op *index)
{
    size_t loop = 0;
    while (loop + 1 < nest->rank &&
           (int64_t)nest->loops[loop].own != wf_int_or(wf_attr(index, "dim"), -1))
        loop++;
    return loop;
}

/* The loops that anything in the body but a subscript that follows its loop depends on. */
static bool read_lookup_body(const wf_nest *nest, const wf_indexing *table, unsigned *loops)
{
    const weft_op *extract = yielded_extract(nest->op);
    if (!extract || wf_operand(extract, 0) != table->value)
        return false;
    WF_EACH_OP (op, wf_body(nest->op)) {
        if (wf_region_count(op))
            return false;
        for (size_t i = 0; op->next && i < op->operand_count; i++) {
            const weft_op *source = wf_value_op(wf_operand(op, i));
            bool follows = op == extract && i && table->axes[i - 1].loop != WF_NO_LOOP;
            if (source && wf_tag_of(source) == WF_LINALG_INDEX && !follows)
                *loops |= 1U << loop_numbered(nest, source);
            if (op != extract && (source == extract || wf_operand(op, i) == table->value))
                return false;
        }
    }
    return true;
}

/* Whether one element of the input is found by the trips alone. */
static bool is_read_plainly(const wf_indexing *in)
{
    for (size_t dim = 0; dim < in->shape.count; dim++)
        if (in->shape.items[dim] > 1 && (in->axes[dim].loop == WF_NO_LOOP ||
                                         !wf_is_plain_axis(&in->axes[dim], in->axes[dim].loop)))
            return false;
    return true;
}

static bool read_lookup(const wf_nest *nest, wf_box_copy *copy, unsigned *row_loops)
{
    const wf_indexing *table = &nest->inputs[copy->input];
    bool has_body = wf_body(nest->op) != NULL;
    *row_loops = ((1U << nest->rank) - 1) & ~loops_of_input(table);
    if (nest->loop_count > nest->rank || (has_body && !read_lookup_body(nest, table, row_loops)))
        return false;
    for (const wf_indexing *in = nest->inputs; in < nest->inputs + nest->op->operand_count; in++) {
        if (in == table || in->use == WF_IS_DESTINATION)
            continue;
        if (in->use != WF_IS_READ || !is_read_plainly(in) ||
            (!has_body && !is_plain_integer(wf_element_type(in->value->type))))
            return false;
        *row_loops |= loops_of_input(in);
    }
    for (size_t loop = 0; loop < nest->rank; loop++) {
        *row_loops &= nest->loops[loop].extent == 1 ? ~(1U << loop) : ~0U;
        copy->to.dims[loop].end = *row_loops >> loop & 1 ? 1 : copy->to.dims[loop].end;
    }
    for (size_t dim = 0, last = 0; dim < table->shape.count; dim++) {
        size_t loop = table->axes[dim].loop;
        copy->from.dims[dim].end = loop == WF_NO_LOOP ? 1 : copy->to.dims[loop].end;
        if (copy->from.dims[dim].end > 1 && loop < last)
            return false;
        last = copy->from.dims[dim].end > 1 ? loop : last;
    }
    return true;
}

/* The input whose element is the result's. */
static size_t table_of(const wf_nest *nest)
{
    const weft_op *extract = wf_body(nest->op) ? yielded_extract(nest->op) : NULL;
    for (size_t i = 0; i < nest->input_count; i++)
        if (nest->inputs[i].use == WF_IS_LOOKED_UP &&
            (!extract || nest->inputs[i].value == wf_operand(extract, 0)))
            return i;
    return SIZE_MAX;
}

const wf_copy_form *wf_copy_form_of(wf_arena *arena, const wf_op_row *row, const wf_nest *nest)
{
    if (!nest || nest->op->result_count != 1 || !nest->input_count)
        return NULL;
    wf_copy_form form = {.nest = nest};
    wf_tensor_slice slice;
    bool is_upstream_slice = wf_read_tensor_slice(nest->op, &slice);
    bool is_shifted =
        !is_upstream_slice && (row->fold == WF_FOLD_SLICE || row->fold == WF_FOLD_CONCAT);
    size_t first = is_upstream_slice || is_shifted ? 0 : table_of(nest);
    if (first == SIZE_MAX)
        return NULL;
    for (size_t i = first; i < (row->fold == WF_FOLD_CONCAT ? nest->input_count : first + 1); i++) {
        wf_box_copy copy = whole_copy(nest, i);
        bool is_read = is_upstream_slice ? read_upstream_slice(nest, &slice, &copy)
                       : is_shifted      ? read_shifts(nest, &copy)
                                         : read_lookup(nest, &copy, &form.row_loops);
        if (!is_read || !have_same_lengths(&copy.from, &copy.to) ||
            !wf_same(wf_element_type(nest->inputs[i].value->type),
                     wf_element_type(wf_result(nest->op, 0)->type)))
            return NULL;
        WF_PUSH(arena, form.copies, copy);
    }
    return wf_duplicate(arena, &form, sizeof form);
}

/* ---- Offsets ---- */

bool wf_runs_on_buffers(const weft_op *op)
{
    for (size_t i = wf_tag_of(op) == WF_TENSOR_EXTRACT; i < op->operand_count; i++)
        if (wf_is_tensor(wf_operand(op, i)->type))
            return false;
    return op->result_count && !wf_is_tensor(wf_result(op, 0)->type) &&
           !wf_as(wf_result(op, 0)->type, WF_DIALECT_TYPE);
}

void wf_repeat_on_buffers(wf_builder b, weft_op *op, wf_value_map *map)
{
    if (wf_tag_of(op) != WF_TENSOR_EXTRACT) {
        wf_clone_at(b.where, op, map);
        return;
    }
    weft_value *indices[WF_MAX_RANK];
    for (size_t i = 1; i < op->operand_count; i++)
        indices[i - 1] = wf_mapped(map, wf_operand(op, i));
    wf_map_value(map, wf_result(op, 0),
                 wf_emit_load(b, wf_mapped(map, wf_operand(op, 0)),
                              (wf_values){indices, op->operand_count - 1}));
}

static weft_value *trip_of(wf_builder b, weft_value *const *trips, size_t loop)
{
    return loop != WF_NO_LOOP && trips[loop] ? trips[loop] : wf_emit_index(b, 0);
}

static weft_value *load_element(wf_builder b, const wf_indexing *in, weft_value *const *trips,
                                wf_value_map *map)
{
    weft_value *indices[WF_MOST_DIMS], *buffer = wf_mapped(map, in->value);
    for (size_t dim = 0; dim < in->shape.count; dim++)
        indices[dim] = trip_of(b, trips, in->axes[dim].loop);
    return wf_is_memref(buffer->type)
               ? wf_emit_load(b, buffer, (wf_values){indices, in->shape.count})
               : buffer;
}

/* Repeats all but the lookup itself, and returns that. */
static const weft_op *repeat_body(wf_builder b, const wf_nest *nest, weft_value *const *trips,
                                  wf_value_map *map)
{
    const weft_block *body = wf_body(nest->op);
    for (size_t i = 0; i < body->arguments.count; i++)
        if (body->arguments.items[i]->uses)
            wf_map_value(map, body->arguments.items[i],
                         load_element(b, &nest->inputs[i], trips, map));
    const weft_op *extract = yielded_extract(nest->op);
    for (weft_op *op = body->first; op->next; op = op->next) {
        if (wf_tag_of(op) == WF_LINALG_INDEX)
            wf_map_value(map, wf_result(op, 0), trip_of(b, trips, loop_numbered(nest, op)));
        else if (op != extract)
            wf_repeat_on_buffers(b, op, map);
    }
    return extract;
}

/* An index that is out of range has no defined result, but its copy must stay within the table. */
static wf_mixed clamped(wf_builder b, weft_value *index, int64_t last)
{
    weft_value *low = wf_emit_binary(b, WF_ARITH_MAXSI, index, wf_emit_index(b, 0));
    return (wf_mixed){0, wf_emit_binary(b, WF_ARITH_MINSI, low, wf_emit_index(b, last))};
}

static void build_lookup_offsets(wf_builder b, const wf_nest *nest, size_t input,
                                 weft_value *const *trips, wf_value_map *map, wf_mixed *from)
{
    const wf_indexing *table = &nest->inputs[input];
    const weft_op *extract = wf_body(nest->op) ? repeat_body(b, nest, trips, map) : NULL;
    for (size_t dim = 0; dim < table->shape.count; dim++) {
        size_t loop = table->axes[dim].loop;
        if (loop != WF_NO_LOOP || table->shape.items[dim] == 1) {
            from[dim].value = loop == WF_NO_LOOP ? NULL : trips[loop];
            continue;
        }
        weft_value *index =
            extract ? wf_mapped(map, wf_operand(extract, dim + 1))
                    : wf_emit_scalar_cast(b, load_element(b, &nest->inputs[!input], trips, map),
                                          wf_scalar_type(b.where.block->module, WF_STR("index")));
        from[dim] = clamped(b, index, table->shape.items[dim] - 1);
    }
}

void wf_build_copy_offsets(wf_builder b, const wf_copy_form *form, const wf_box_copy *copy,
                           weft_value *const *trips, wf_value_map *map, wf_mixed *from,
                           wf_mixed *to)
{
    const wf_nest *nest = form->nest;
    for (size_t dim = 0; dim < copy->from.rank; dim++)
        from[dim] = (wf_mixed){copy->from.dims[dim].begin, NULL};
    for (size_t dim = 0; dim < copy->to.rank; dim++)
        to[dim] = (wf_mixed){copy->to.dims[dim].begin, trips[dim]};
    wf_tag tag = wf_tag_of(nest->op);
    if (tag != WF_TENSOR_EXTRACT_SLICE && tag != WF_TENSOR_INSERT_SLICE) {
        if (nest->inputs[copy->input].use == WF_IS_LOOKED_UP)
            build_lookup_offsets(b, nest, copy->input, trips, map, from);
        return;
    }
    size_t large = tag == WF_TENSOR_INSERT_SLICE, next = large + 1;
    wf_ints offsets = wf_op_ints(nest->op, "static_offsets"), shape = nest->inputs[large].shape;
    for (size_t dim = 0; dim < offsets.count; dim++)
        if (offsets.items[dim] == WF_UNKNOWN)
            (large ? to : from)[dim] =
                clamped(b, wf_mapped(map, wf_operand(nest->op, next++)),
                        shape.items[dim] - wf_length((large ? copy->to : copy->from).dims[dim]));
}
