/* Where the tensor dialect's ops take their elements from. */
#include "dialect/tensor.h"

#include "dialect/verify.h"
#include "ir/attr.h"
#include "ir/type.h"

bool wf_read_tensor_slice(const weft_op *op, wf_tensor_slice *slice)
{
    wf_tag tag = wf_tag_of(op);
    if (tag != WF_TENSOR_EXTRACT_SLICE && tag != WF_TENSOR_INSERT_SLICE)
        return false;
    size_t next = tag == WF_TENSOR_INSERT_SLICE ? 2 : 1;
    wf_ints offsets = wf_op_ints(op, "static_offsets"), sizes = wf_op_ints(op, "static_sizes"),
            strides = wf_op_ints(op, "static_strides");
    slice->rank = wf_operand_shape(op, next - 1).count;
    if (slice->rank > WF_MOST_DIMS || offsets.count != slice->rank || sizes.count != slice->rank ||
        strides.count != slice->rank || wf_count_dynamic(sizes) || wf_count_dynamic(strides))
        return false;
    for (size_t dim = 0; dim < slice->rank; dim++) {
        bool is_dynamic = offsets.items[dim] == WF_UNKNOWN;
        slice->offsets[dim] =
            (wf_mixed){offsets.items[dim], is_dynamic ? wf_operand(op, next++) : NULL};
        slice->sizes[dim] = sizes.items[dim];
        slice->strides[dim] = strides.items[dim];
    }
    return true;
}

static const wf_scalar *slice_start(wf_expander *x, const wf_tensor_slice *slice, wf_ints whole,
                                    size_t dim)
{
    wf_mixed offset = slice->offsets[dim];
    int64_t last = whole.items[dim] - 1 - (slice->sizes[dim] - 1) * slice->strides[dim];
    return wf_bounded_index(x->pool,
                            offset.value ? wf_element_at(x, offset.value, NULL)
                                         : wf_index(x->pool, offset.constant),
                            last);
}

void wf_index_in_whole(wf_expander *x, const wf_tensor_slice *slice, wf_ints whole, wf_ints part,
                       const wf_scalar *const *part_index, const wf_scalar **index)
{
    for (size_t dim = 0, kept = 0; dim < slice->rank; dim++) {
        index[dim] = slice_start(x, slice, whole, dim);
        if (kept < part.count && part.items[kept] == slice->sizes[dim])
            index[dim] =
                wf_add_multiple(x->pool, index[dim], part_index[kept++], slice->strides[dim]);
    }
}

const wf_scalar *wf_tensor_slice_element(wf_site *site)
{
    wf_tensor_slice slice = {0};
    const wf_scalar *index[WF_MOST_DIMS];
    wf_read_tensor_slice(site->op, &slice);
    wf_index_in_whole(site->expander, &slice, wf_operand_shape(site->op, 0),
                      wf_result_shape(site->op), site->trips, index);
    return wf_operand_at(site, 0, index);
}

const wf_scalar *wf_tensor_update_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    wf_tensor_slice slice = {0};
    wf_ints part = wf_operand_shape(site->op, 0);
    const wf_scalar *index[WF_MOST_DIMS], *is_new = wf_constant(pool, WF_BOOLEAN, 1);
    wf_read_tensor_slice(site->op, &slice);
    size_t kept = 0;
    for (size_t dim = 0; dim < slice.rank && slice.strides[dim] > 0; dim++) {
        const wf_scalar *past = wf_add_multiple(
            pool, site->trips[dim],
            slice_start(site->expander, &slice, wf_result_shape(site->op), dim), -1);
        const wf_scalar *own = wf_bounded_index(pool, wf_quotient(pool, past, slice.strides[dim]),
                                                slice.sizes[dim] - 1);
        is_new =
            wf_apply(pool, WF_S_AND, is_new,
                     wf_apply(pool, WF_S_EQ, wf_affine(pool, own, slice.strides[dim], 0), past));
        if (kept < part.count && part.items[kept] == slice.sizes[dim])
            index[kept++] = own;
    }
    if (kept != part.count)
        return wf_give_up(site, "has sizes that do not fit its operand");
    const wf_scalar *update = wf_operand_at(site, 0, index);
    return wf_select(pool, is_new, update, wf_operand_element(site, 1));
}

const wf_scalar *wf_tensor_list_element(wf_site *site)
{
    int64_t strides[WF_MOST_DIMS];
    wf_ints shape = wf_result_shape(site->op);
    wf_row_major_strides(shape, strides);
    const wf_scalar *flat = wf_offset_of(site->pool, site->trips, (wf_ints){strides, shape.count}),
                    *found = wf_undefined_element(site);
    for (size_t i = site->op->operand_count; i-- > 0;)
        found = wf_select(site->pool, wf_apply_int(site->pool, WF_S_LE, flat, (int64_t)i),
                          wf_operand_element(site, i), found);
    return found;
}

const wf_scalar *wf_tensor_generate_element(wf_site *site)
{
    const weft_block *body = wf_body(site->op);
    if (!body || !body->last || body->last->operand_count != 1 ||
        body->arguments.count != wf_result_shape(site->op).count)
        return wf_give_up(site, "has a region that weft does not know");
    for (size_t dim = 0; dim < body->arguments.count; dim++)
        wf_bind_scalar(site->expander, body->arguments.items[dim], site->trips[dim]);
    wf_run_scalar_block(site->expander, body);
    return wf_element_at(site->expander, wf_operand(body->last, 0), NULL);
}

const wf_scalar *wf_tensor_pad_element(wf_site *site)
{
    const wf_scalar *index[WF_MOST_DIMS];
    wf_follow_axes(site, 0, index);
    return wf_operand_or(site, 0, index, wf_tensor_generate_element(site));
}

const wf_scalar *wf_tensor_extract_element(wf_site *site)
{
    const wf_scalar *index[WF_MOST_DIMS];
    wf_ints shape = wf_operand_shape(site->op, 0);
    if (!wf_tag_of(site->op) || shape.count > WF_MOST_DIMS ||
        shape.count + 1 != site->op->operand_count ||
        wf_element_count(wf_operand(site->op, 0)->type) < 1)
        return wf_give_up(site, "has indices that do not fit its tensor");
    for (size_t dim = 0; dim < shape.count; dim++)
        index[dim] =
            wf_bounded_index(site->pool, wf_operand_element(site, dim + 1), shape.items[dim] - 1);
    return wf_operand_at(site, 0, index);
}

const wf_scalar *wf_tensor_insert_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    wf_ints shape = wf_result_shape(site->op);
    if (shape.count + 2 != site->op->operand_count)
        return wf_give_up(site, "has indices that do not fit its tensor");
    const wf_scalar *is_new = wf_constant(pool, WF_BOOLEAN, 1);
    for (size_t dim = 0; dim < shape.count; dim++) {
        const wf_scalar *index =
            wf_bounded_index(pool, wf_operand_element(site, dim + 2), shape.items[dim] - 1);
        is_new = wf_apply(pool, WF_S_AND, is_new, wf_apply(pool, WF_S_EQ, index, site->trips[dim]));
    }
    const wf_scalar *update = wf_operand_element(site, 0);
    return wf_select(pool, is_new, update, wf_operand_at(site, 1, site->trips));
}
