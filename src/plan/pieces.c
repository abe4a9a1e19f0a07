/* A plan's chains as ops on tensors. A piece reads slices of whole tensors, or the pieces that its
 * rows came from; a tensor that is needed whole is joined after its last piece. */
#include "plan/emit.h"

#include "dialect/tensor_build.h"

typedef struct made_piece {
    wf_interval part;
    weft_value *value;
} made_piece;

typedef struct cut_tensor {
    size_t dim;
    WF_VEC(made_piece) pieces;
    weft_value *whole; /* once it has been joined */
} cut_tensor;

typedef struct splitter {
    const wf_plan *plan;
    cut_tensor *tensors; /* by index */
    wf_cursor where;
    size_t anchor; /* the node that `where` is after */
} splitter;

static weft_value *gather(const splitter *s, const wf_node *user, const cut_tensor *tensor,
                          wf_interval part)
{
    wf_value_vec values = {0};
    WF_EACH (const made_piece, piece, tensor->pieces) {
        int64_t first = piece->part.begin;
        wf_interval shared = {wf_max(part.begin, first) - first,
                              wf_min(part.end, piece->part.end) - first};
        if (shared.begin < shared.end)
            WF_PUSH(
                s->plan->arena, values,
                wf_build_slice(s->where, user->row, piece->value, tensor->dim, shared, user->op));
    }
    return wf_build_concat(s->where, user->row, WF_VALUES_OF(values), tensor->dim, user->op);
}

static weft_value *input_for(const splitter *s, const wf_node *user, const wf_operand_part *operand)
{
    if (!operand->tensor)
        return operand->input->value;
    const cut_tensor *tensor = &s->tensors[operand->tensor->index];
    if (tensor->pieces.count && operand->dim == tensor->dim)
        return gather(s, user, tensor, wf_whole_span(operand));
    weft_value *whole = tensor->whole ? tensor->whole : operand->tensor->value;
    return operand->dim == WF_NO_DIM ? whole
                                     : wf_build_slice(s->where, user->row, whole, operand->dim,
                                                      wf_whole_span(operand), user->op);
}

/* Reshapes that are views are no kernels, so they follow what they view. */
static void move_views(const splitter *s, const wf_node *node)
{
    WF_EACH (wf_node *const, user, node->users) {
        const wf_tensor *view = (*user)->op->result_count ? (*user)->results[0] : NULL;
        if (view && (*user)->index < s->anchor && view->set == node->results[0]->set) {
            wf_op_move((*user)->op, s->where);
            move_views(s, *user);
        }
    }
}

static void emit_piece(const splitter *s, const wf_step *step)
{
    const wf_kernel *kernel = step->kernel;
    wf_arena *arena = s->plan->arena;
    weft_value **inputs = WF_NEW_ARRAY(arena, weft_value *, kernel->inputs.count), *result;
    for (size_t i = 0; i < kernel->inputs.count; i++)
        inputs[i] = input_for(s, kernel->main, &step->operands[i]);
    wf_build_piece(arena, s->where, kernel, step->cut, step->piece, inputs, &result);
    const wf_tensor *output = kernel->outputs.items[0];
    cut_tensor *tensor = &s->tensors[output->index];
    tensor->dim = step->cut->dim;
    WF_PUSH(arena, tensor->pieces, (made_piece){step->piece, result});
    if (step->piece.end < step->cut->extent ||
        !s->plan->slabs.items[step->operands[step->operand_count - 1].spans[0].slab].is_home)
        return;
    tensor->whole = gather(s, kernel->main, tensor, (wf_interval){0, step->cut->extent});
    wf_replace_uses(output->value, tensor->whole);
    move_views(s, kernel->root);
}

static void emit_chain(splitter *s, const wf_planned_chain *chain)
{
    wf_kernel *const *kernels = s->plan->planner->kernels->all.items;
    s->anchor = kernels[chain->spec.last]->root->index;
    s->where = wf_after(kernels[chain->spec.last]->root->op);
    for (const wf_step *step = s->plan->steps.items + chain->first_step;
         step <= s->plan->steps.items + chain->last_step; step++) {
        if (step->cut) {
            emit_piece(s, step);
        } else {
            wf_op_move(step->kernel->root->op, s->where);
            move_views(s, step->kernel->root);
        }
    }
    for (size_t i = chain->spec.last + 1; i-- > chain->spec.first;) {
        for (size_t place = kernels[i]->ops.count; place-- > 0;) {
            weft_op *op = kernels[i]->ops.items[place].node->op;
            if (op->block && op->result_count == 1 && !wf_result(op, 0)->uses)
                wf_op_erase(op);
        }
    }
}

void wf_emit_pieces(const wf_plan *plan)
{
    splitter s = {plan, .tensors = WF_NEW_ARRAY(plan->arena, cut_tensor,
                                                plan->planner->kernels->graph->tensors.count)};
    WF_EACH (const wf_planned_chain, chain, plan->chains)
        emit_chain(&s, chain);
    /* The parts of a literal are literals of their own. */
    WF_EACH (const wf_node, node, plan->planner->kernels->graph->nodes)
        if (node->kind == WF_NODE_COMPUTE && node->row->role == WF_ROLE_LITERAL &&
            node->users.count && node->op->block && !wf_result(node->op, 0)->uses)
            wf_op_erase(node->op);
}
