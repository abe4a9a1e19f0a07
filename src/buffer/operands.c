#include "buffer/operands.h"

#include "buffer/effects.h"
#include "dialect/weft/weft.h"
#include "ir/names.h"

static bool check_constants(const wf_buffers *buffers, const weft_op *op, wf_access_vec accesses)
{
    WF_EACH (const wf_access, access, accesses) {
        const wf_root *root = access->view.root;
        if (access->kind == WF_READ || !root->is_constant)
            continue;
        return wf_op_error(op, "this op %s %s, which is %s",
                           access->kind == WF_FREE ? "frees" : "writes",
                           wf_spell_value(buffers->arena, root->value),
                           root->global ? "a constant global" : "a result of a cached call");
    }
    return true;
}

static bool is_same_view(const wf_view *a, const wf_view *b)
{
    return a->value == b->value ||
           (wf_same_base(a, b) && wf_same_elements(&a->elements, &b->elements));
}

/* A kernel may write any element of an out before it has read the others of an in. */
static bool check_pair(const wf_buffers *buffers, const weft_op *op, const wf_view *in,
                       const wf_view *out)
{
    if (in->root != out->root || is_same_view(in, out))
        return true;
    wf_answer answer = wf_overlap_in_storage(in, out);
    if (answer == WF_NO)
        return true;
    const char *message = wf_format(
        buffers->arena, "the out %s %s the in %s, which is allowed only for the very same view",
        wf_spell_value(buffers->arena, out->value), answer == WF_YES ? "overlaps" : "may overlap",
        wf_spell_value(buffers->arena, in->value));
    if (answer == WF_YES)
        return wf_op_error(op, "%s", message);
    wf_op_warning(op, "%s", message);
    return true;
}

static bool check_overlaps(const wf_buffers *buffers, const weft_op *op, wf_access_vec accesses)
{
    WF_EACH (const wf_access, out, accesses)
        for (size_t i = 0; out->kind == WF_WRITE && accesses.items[i].kind == WF_READ; i++)
            if (!check_pair(buffers, op, &accesses.items[i].view, &out->view))
                return false;
    return true;
}

static bool check_memref_view(const wf_buffers *buffers, const weft_op *op)
{
    const wf_view *view = wf_view_of(buffers, wf_result(op, 0));
    wf_range reach = wf_view_range(view), all = wf_range_of(&view->root->elements);
    bool is_known = reach.first != WF_UNKNOWN && wf_index_count(&view->elements) > 0;
    if (!is_known || !wf_is_distinct(view->root) ||
        (reach.first >= all.first && reach.last <= all.last))
        return true;
    return wf_op_error(op, "'memref.view' is out of bounds: it reaches byte %s of %s, which has %s",
                       wf_grouped(reach.first < all.first ? reach.first : reach.last).text,
                       wf_spell_value(buffers->arena, view->root->value),
                       wf_grouped(wf_index_count(&view->root->elements)).text);
}

bool wf_check_operands(const wf_buffers *buffers, const weft_op *func)
{
    wf_access_vec accesses = {0};
    bool sound = true;
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        if (wf_effect_of(op) == WF_EFFECT_UNKNOWN)
            continue;
        sound &= !wf_is_memref_view(op) || check_memref_view(buffers, op);
        accesses.count = 0;
        wf_append_own_accesses(buffers, op, buffers->arena, &accesses);
        sound &= check_constants(buffers, op, accesses) &&
                 (!wf_has_body(op) || check_overlaps(buffers, op, accesses));
    }
    return sound;
}
