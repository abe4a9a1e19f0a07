/* The elements of the moves that every dialect has. */
#include "dialect/element.h"

#include "ir/type.h"

const wf_scalar *wf_moved_element(wf_site *site)
{
    return wf_operand_element(site, 0);
}

const wf_scalar *wf_undefined_element(wf_site *site)
{
    return wf_constant(site->pool, site->type, 0);
}

/* Only the dims that hold the same elements are taken apart together, so most keep their index. */
const wf_scalar *wf_reshaped_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    wf_ints from = wf_operand_shape(site->op, 0), to = wf_result_shape(site->op);
    const wf_scalar *index[WF_MOST_DIMS];
    for (size_t first = 0, next = 0; first < from.count;) {
        const wf_scalar *flat = wf_index(pool, 0);
        size_t end = first + 1;
        int64_t own = from.items[first], other = 1;
        while (own != other) {
            if (own < other) {
                own *= from.items[end++];
                continue;
            }
            other *= to.items[next];
            flat = wf_add_multiple(pool, to.items[next] > 1 ? site->trips[next] : wf_index(pool, 0),
                                   flat, to.items[next]);
            next++;
        }
        for (size_t dim = end; dim-- > first + 1; flat = wf_quotient(pool, flat, from.items[dim]))
            index[dim] = wf_modulo(pool, flat, from.items[dim]);
        index[first] = flat;
        first = end;
    }
    return wf_operand_at(site, 0, index);
}

/* `is_bounded` keeps each index within its operand, for parts that are more than a load. Gives NULL
 * if that is needed. */
static const wf_scalar *join_parts(wf_site *site, size_t dim, bool is_bounded)
{
    wf_pool *pool = site->pool;
    const wf_scalar *joined = NULL, *index[WF_MOST_DIMS];
    for (size_t i = site->op->operand_count; i-- > 0;) {
        int64_t extent = site->nest->inputs[i].shape.items[dim];
        wf_follow_axes(site, i, index);
        const wf_scalar *is_before_end = wf_apply_int(pool, WF_S_LT, index[dim], extent);
        if ((index[dim]->high < 0 && i) || (joined && wf_is_integer(is_before_end, 0)))
            continue;
        index[dim] = is_bounded ? wf_bounded_index(pool, index[dim], extent - 1) : index[dim];
        const wf_scalar *part = wf_operand_at(site, i, index);
        if (!joined || wf_is_constant(is_before_end))
            joined = part;
        else if (is_bounded)
            joined = wf_select(pool, is_before_end, part, joined);
        else if (wf_is_plain_read(part) && wf_is_plain_read(joined))
            joined = wf_select_place(pool, is_before_end, part, joined);
        else
            return NULL;
    }
    return joined;
}

const wf_scalar *wf_joined_element(wf_site *site)
{
    size_t dim = 0;
    while (dim < site->nest->rank &&
           site->nest->inputs[0].shape.items[dim] == site->nest->loops[dim].extent)
        dim++;
    if (dim == site->nest->rank)
        return wf_operand_element(site, 0);
    const wf_scalar *joined = join_parts(site, dim, false);
    return joined ? joined : join_parts(site, dim, true);
}
