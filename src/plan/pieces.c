/* A plan's chains as ops on tensors. A piece reads slices of whole tensors, or the pieces that its
 * rows came from; a tensor that is needed whole is joined after its last piece. */
#include "plan/emit.h"

#include "dialect/slices.h"
#include "ir/module.h"

typedef struct made_piece {
    const wf_box *part;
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

/* From the pieces that meet the part. */
static weft_value *gather(const splitter *s, const wf_node *user, const cut_tensor *tensor,
                          const wf_box *part)
{
    wf_builder b = {s->where, user->op};
    wf_value_vec values = {0};
    WF_EACH (const made_piece, piece, tensor->pieces) {
        if (!wf_boxes_meet(part, piece->part))
            continue;
        wf_box shared = *piece->part;
        for (size_t dim = 0; dim < shared.rank; dim++) {
            wf_interval own = shared.dims[dim], wanted = part ? part->dims[dim] : own;
            shared.dims[dim] = (wf_interval){wf_max(wanted.begin, own.begin) - own.begin,
                                             wf_min(wanted.end, own.end) - own.begin};
        }
        WF_PUSH(s->plan->arena, values, wf_build_slice(b, user->row, piece->value, &shared));
    }
    return wf_build_concat(b, user->row, WF_VALUES_OF(values), tensor->dim);
}

static weft_value *input_for(const splitter *s, const wf_step *step, size_t index)
{
    const wf_kernel_input *input = &step->kernel->inputs.items[index];
    const wf_node *user = step->kernel->main;
    if (!input->tensor)
        return input->value;
    const cut_tensor *tensor = &s->tensors[input->tensor->index];
    if (tensor->pieces.count && step->work->piece->loops->cut->dims[index] == tensor->dim)
        return gather(s, user, tensor, step->work->parts[index]);
    return wf_build_slice((wf_builder){s->where, user->op}, user->row,
                          tensor->whole ? tensor->whole : input->tensor->value,
                          step->work->parts[index]);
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
    weft_value **inputs = WF_NEW_ARRAY(arena, weft_value *, kernel->inputs.count);
    for (size_t i = 0; i < kernel->inputs.count; i++)
        inputs[i] = input_for(s, step, i);
    weft_value *result =
        wf_build_piece(arena, s->where, step->work->piece, (wf_piece_inputs){.values = inputs})
            .items[0];
    const wf_cut_trips *loop = step->work->piece->loops;
    const wf_tensor *output = kernel->outputs.items[0];
    const wf_span *written = step->operands[step->operand_count - 1].spans;
    cut_tensor *tensor = &s->tensors[output->index];
    tensor->dim = loop->cut->loop;
    WF_PUSH(arena, tensor->pieces, (made_piece){written->part, result});
    if (loop->trips.end < loop->cut->extent || !s->plan->buffers.items[written->buffer].is_primary)
        return;
    tensor->whole = gather(s, kernel->main, tensor, NULL);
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
        if (wf_is_cut_step(step)) {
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

static bool check_new_ops(const wf_graph *graph, size_t first_id)
{
    WF_EACH_OP (op, wf_body(graph->func)) {
        const wf_op_row *row = wf_descriptor_of(op)->row;
        if (op->id >= first_id && row && !wf_is_explained(graph->arena, row, op))
            return wf_op_error(op,
                               "a piece of this op became a '%s' whose attributes and types do not "
                               "agree; this is a fault in weft, which another budget may avoid",
                               op->name->full);
    }
    return true;
}

bool wf_emit_pieces(const wf_plan *plan)
{
    const wf_graph *graph = plan->planner->kernels->graph;
    size_t first_id = wf_module_of(graph->func)->op_count;
    splitter s = {plan, .tensors = WF_NEW_ARRAY(plan->arena, cut_tensor, graph->tensors.count)};
    WF_EACH (const wf_planned_chain, chain, plan->chains)
        emit_chain(&s, chain);
    /* The parts of a literal are literals of their own. */
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_COMPUTE && node->row->role == WF_ROLE_LITERAL &&
            node->users.count && node->op->block && !wf_result(node->op, 0)->uses)
            wf_op_erase(node->op);
    return check_new_ops(graph, first_id);
}
