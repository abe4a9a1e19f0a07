/* The ops that read or write where their data says. A read, or a dynamic update, that would reach
 * outside its tensor is moved back inside. A scatter skips such an update. */
#include "import/stablehlo/ops.h"

#include "dialect/element.h"
#include "dialect/tensor.h"

static bool has_integers(const weft_value *tensor)
{
    return !wf_hlo_is_float(wf_hlo_element(tensor)) && wf_hlo_width(wf_hlo_element(tensor)) > 1;
}

/* The greatest value of the start's type that is at most `most`. */
static wf_hlo_scalar bound_for(wf_hlo_writer *w, wf_hlo_scalar start, int64_t most)
{
    int64_t bits = wf_hlo_width(start.type) - !wf_hlo_is_unsigned(start.type);
    return wf_hlo_integer(w, start.type, wf_min(most, (INT64_C(1) << wf_min(bits, 32)) - 1));
}

/* An index within [0, most]. It is clamped in its own type, since an index may be narrower. */
static wf_hlo_scalar clamped(wf_hlo_writer *w, wf_hlo_scalar start, int64_t most)
{
    const wf_term *index = wf_hlo_type(w, "index");
    if (!most)
        return wf_hlo_integer(w, index, 0);
    return wf_hlo_convert(w, WF_HLO_FORMULA(w, "clamp(0, a, b)", start, bound_for(w, start, most)),
                          index);
}

/* ---- Dynamic slices ---- */

/* The last operands are its starts. Those that follow from constants become static. */
static bool place_slice(wf_hlo_writer *w, const wf_hlo_op *op, size_t first, wf_ints sizes,
                        wf_tensor_slice *slice)
{
    wf_ints whole = wf_hlo_shape(op->operands.items[0]);
    if (!wf_hlo_require(w->fault,
                        sizes.count == whole.count && op->operands.count == first + whole.count))
        return false;
    slice->rank = whole.count;
    for (size_t dim = 0; dim < whole.count; dim++) {
        weft_value *start = op->operands.items[first + dim];
        int64_t most = whole.items[dim] - sizes.items[dim];
        if (!wf_hlo_require(w->fault,
                            most >= 0 && has_integers(start) && !wf_hlo_shape(start).count))
            return false;
        weft_value *offset = clamped(w, wf_hlo_extract(w, start, NULL), most).value;
        wf_number known;
        slice->offsets[dim] = wf_known_number(offset, &known) ? (wf_mixed){known.integer, NULL}
                                                              : (wf_mixed){WF_UNKNOWN, offset};
        slice->sizes[dim] = sizes.items[dim];
        slice->strides[dim] = 1;
    }
    return true;
}

void wf_hlo_lower_dynamic_slice(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    weft_value *whole = op->operands.items[0];
    wf_hlo_list sizes =
        wf_hlo_numbers(op, "sizes slice_sizes", wf_hlo_shape(whole).count, 1, WF_UNKNOWN);
    wf_tensor_slice slice;
    if (place_slice(w, op, 1, WF_INTS_OF(sizes), &slice))
        results[0] = wf_ints_equal(WF_INTS_OF(sizes), wf_hlo_shape(whole))
                         ? whole
                         : wf_build_extract_slice(w->at, whole, &slice);
}

void wf_hlo_lower_dynamic_update(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    weft_value *whole = op->operands.items[0], *part = op->operands.items[1];
    wf_tensor_slice slice;
    if (wf_hlo_require(w->fault, wf_same(wf_hlo_element(whole), wf_hlo_element(part))) &&
        place_slice(w, op, 2, wf_hlo_shape(part), &slice))
        results[0] = wf_same(part->type, whole->type) ? part
                     : wf_element_count(part->type)
                         ? wf_build_insert_slice(w->at, part, whole, &slice)
                         : whole;
}

/* ---- Gathers and scatters ---- */

/* Both pair a table with a tensor of windows of it, which is a gather's result and a scatter's
 * updates. Each window's start is a vector in a tensor of starts. */
typedef struct lookup {
    weft_value *starts;
    wf_ints table;
    size_t vector_dim;
    wf_hlo_list window_dims, batch_dims; /* of the windows: within one, and between them */
    wf_hlo_list spanned_dims;            /* of the table: those that the window_dims run over */
    wf_hlo_list started_dims;            /* of the table: for each item of a vector */
    wf_hlo_list table_batching, start_batching; /* dims that these two tensors share */
} lookup;

static bool read_lookup(const wf_hlo_op *op, weft_value *starts, wf_ints windows, lookup *l)
{
    wf_ints table = wf_hlo_shape(op->operands.items[0]), shape = wf_hlo_shape(starts);
    *l = (lookup){
        starts,
        table,
        (size_t)wf_hlo_numbers(op, "index_vector_dim", 1, 0, 0).items[0],
        wf_hlo_dims(op, "offset_dims update_window_dims", windows.count),
        .started_dims =
            wf_hlo_dims(op, "start_index_map scatter_dims_to_operand_dims", table.count),
        .table_batching = wf_hlo_dims(op, "operand_batching_dims input_batching_dims", table.count),
        .start_batching = wf_hlo_dims(
            op, "start_indices_batching_dims scatter_indices_batching_dims", shape.count)};
    wf_hlo_list dropped = wf_hlo_dims(op, "collapsed_slice_dims inserted_window_dims", table.count);
    l->batch_dims = wf_hlo_other_dims(windows.count, &l->window_dims, &l->window_dims);
    l->spanned_dims = wf_hlo_other_dims(table.count, &dropped, &l->table_batching);
    bool has_vectors = l->vector_dim < shape.count;
    bool agrees =
        has_integers(starts) && l->vector_dim <= shape.count &&
        l->spanned_dims.count == l->window_dims.count &&
        l->batch_dims.count + has_vectors == shape.count &&
        (int64_t)l->started_dims.count == (has_vectors ? shape.items[l->vector_dim] : 1) &&
        l->table_batching.count == l->start_batching.count &&
        wf_element_count(op->operands.items[0]->type);
    for (size_t dim = 0, next = 0; agrees && dim < shape.count; dim++)
        agrees =
            dim == l->vector_dim || shape.items[dim] == windows.items[l->batch_dims.items[next++]];
    for (size_t i = 0; agrees && i < l->table_batching.count; i++)
        agrees = (size_t)l->start_batching.items[i] != l->vector_dim &&
                 table.items[l->table_batching.items[i]] == shape.items[l->start_batching.items[i]];
    for (size_t i = 0; agrees && i < l->window_dims.count; i++)
        agrees = windows.items[l->window_dims.items[i]] <= table.items[l->spanned_dims.items[i]];
    return wf_hlo_require(op->fault, agrees);
}

/* Among the batch_dims, the place of the one that a dim of the table shares; else their count. */
static size_t shared_batch(const lookup *l, size_t dim)
{
    size_t place = wf_hlo_find(&l->table_batching, (int64_t)dim);
    if (place == l->table_batching.count)
        return l->batch_dims.count;
    size_t own = (size_t)l->start_batching.items[place];
    return own - (own > l->vector_dim);
}

/* The dim of the windows that runs over a dim of the table, or WF_NO_DIM. */
static size_t window_dim(const lookup *l, size_t dim)
{
    size_t place = wf_hlo_find(&l->spanned_dims, (int64_t)dim);
    return place < l->spanned_dims.count ? (size_t)l->window_dims.items[place] : WF_NO_DIM;
}

/* Where a window starts in a dim of the table; without a value if that is always 0. `windows` has
 * an index for each of the batch_dims, in their places. */
static wf_hlo_scalar read_start(wf_hlo_nest *nest, const lookup *l, const wf_hlo_index *windows,
                                size_t dim)
{
    size_t item = wf_hlo_find(&l->started_dims, (int64_t)dim);
    if (item == l->started_dims.count)
        return (wf_hlo_scalar){NULL, NULL};
    wf_hlo_index index[WF_MOST_DIMS];
    for (size_t own = 0, next = 0; own < wf_hlo_shape(l->starts).count; own++)
        index[own] = own == l->vector_dim ? (wf_hlo_index){.constant = (int64_t)item}
                                          : windows[l->batch_dims.items[next++]];
    return wf_hlo_read(nest, l->starts, index);
}

void wf_hlo_lower_gather(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints shape = wf_hlo_result_shape(op);
    lookup l;
    if (!read_lookup(op, op->operands.items[1], shape, &l))
        return;
    wf_hlo_list sizes = wf_hlo_numbers(op, "slice_sizes", l.table.count, 0, WF_UNKNOWN);
    wf_hlo_nest *nest = wf_hlo_open(w, shape);
    weft_value *index[WF_MOST_DIMS];
    for (size_t dim = 0; dim < l.table.count; dim++) {
        size_t within = window_dim(&l, dim), batch = shared_batch(&l, dim);
        size_t loop = batch < l.batch_dims.count ? (size_t)l.batch_dims.items[batch] : within;
        int64_t size = within == WF_NO_DIM ? 1 : shape.items[within];
        wf_hlo_require(w->fault, sizes.items[dim] == size);
        wf_hlo_scalar start = read_start(nest, &l, nest->loops, dim);
        wf_hlo_scalar place = wf_hlo_position(
            nest, loop == WF_NO_DIM ? (wf_hlo_index){.constant = 0} : nest->loops[loop]);
        if (start.value && size < l.table.items[dim]) {
            start = clamped(w, start, l.table.items[dim] - size);
            place = size > 1 ? WF_HLO_FORMULA(w, "add(a, b)", start, place) : start;
        }
        index[dim] = place.value;
    }
    results[0] = wf_hlo_close(nest, wf_hlo_extract(w, op->operands.items[0], index));
}

/* Sets where the element of the table lies in a window, and gives whether the window holds it. */
static wf_hlo_scalar locate(wf_hlo_nest *nest, const lookup *l, wf_ints shape,
                            const wf_hlo_index *windows, weft_value **index)
{
    wf_hlo_writer *w = nest->writer;
    wf_hlo_scalar is_hit = wf_hlo_integer(w, wf_hlo_type(w, "i1"), 1);
    for (size_t dim = 0; dim < l->table.count; dim++) {
        size_t within = window_dim(l, dim);
        int64_t size = within == WF_NO_DIM ? 1 : shape.items[within];
        int64_t most = l->table.items[dim] - size;
        if (shared_batch(l, dim) < l->batch_dims.count)
            continue;
        wf_hlo_scalar start = read_start(nest, l, windows, dim);
        wf_hlo_scalar place = wf_hlo_position(nest, nest->loops[dim]);
        if (start.value)
            is_hit = WF_HLO_FORMULA(w, "and(c, and(le(0, a), le(a, b)))", start,
                                    bound_for(w, start, most), is_hit);
        if (start.value && most)
            place = WF_HLO_FORMULA(w, "subtract(a, b)", place, clamped(w, start, most));
        if (most) {
            wf_hlo_scalar inside = clamped(w, place, size - 1);
            is_hit = WF_HLO_FORMULA(w, "and(c, eq(a, b))", place, inside, is_hit);
            place = inside;
        }
        if (within != WF_NO_DIM)
            index[within] = place.value;
    }
    return is_hit;
}

/* Each element of the table goes through all the windows, and takes those that hold it. So the op
 * can be cut as any other, but its work is the table's size times the number of windows. */
void wf_hlo_lower_scatter(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    size_t count = op->result_types.count;
    if (!wf_hlo_require(w->fault, op->operands.count == 2 * count + 1))
        return;
    weft_value *const *tables = op->operands.items, *const *updates = tables + count + 1;
    wf_ints shape = wf_hlo_shape(updates[0]);
    for (size_t i = 0; i < count; i++) {
        wf_hlo_require(w->fault, wf_ints_equal(wf_hlo_shape(updates[i]), shape));
        results[i] = wf_hlo_convert_tensor(w, tables[i], wf_hlo_result_element(op, i));
    }
    lookup l;
    if (!read_lookup(op, tables[count], shape, &l) || !wf_element_count(updates[0]->type))
        return;
    wf_hlo_nest *nest = wf_hlo_open(w, l.table);
    wf_hlo_index windows[WF_MOST_DIMS] = {0};
    weft_value *index[WF_MOST_DIMS] = {NULL};
    for (size_t i = 0; i < l.batch_dims.count; i++) {
        size_t own = (size_t)l.batch_dims.items[i], dim = 0;
        while (dim < l.table.count && shared_batch(&l, dim) != i)
            dim++;
        windows[own] =
            dim < l.table.count ? nest->loops[dim] : wf_hlo_add_reduction(nest, shape.items[own]);
        index[own] = wf_hlo_position(nest, windows[own]).value;
    }
    wf_hlo_scalar is_hit = locate(nest, &l, shape, windows, index);
    wf_hlo_scalar *arguments = WF_NEW_ARRAY(w->arena, wf_hlo_scalar, 3 * count),
                  *nexts = arguments + 2 * count;
    for (size_t i = 0; i < count; i++) {
        arguments[i] = wf_hlo_carry(nest, results[i]);
        arguments[count + i] =
            wf_hlo_convert(w, wf_hlo_extract(w, updates[i], index), arguments[i].type);
    }
    wf_hlo_run_region(w, op, (wf_hlo_scalars){arguments, 2 * count}, nexts, count);
    for (size_t i = 0; i < count; i++)
        nexts[i] = WF_HLO_FORMULA(w, "select(a, b, c)", is_hit, nexts[i], arguments[i]);
    wf_hlo_close_all(nest, nexts, count, results);
}
