#include "passes/layout/l1_candidates.h"

#include "dialect/tt/ttnn_config.h"
#include "ir/type.h"
#include "shard/movable.h"
#include "target/layout.h"

typedef struct finder {
    wf_arena *arena;
    const wf_preparers *preparers;
    const wf_tensor_lifetimes *lifetimes;
    wf_l1_candidates *found;
    size_t *parents;      /* by tensor: a forest, with one tree for each group */
    bool *is_overwritten; /* by set: an op updates it, or frees it under any other tensor */
} finder;

static size_t root_of(const finder *f, size_t tensor)
{
    while (f->parents[tensor] != tensor)
        tensor = f->parents[tensor] = f->parents[f->parents[tensor]];
    return tensor;
}

/* The root is the group's first tensor. */
static void join(const finder *f, const wf_tensor *a, const wf_tensor *b)
{
    if (!a || !b)
        return;
    size_t x = root_of(f, a->index), y = root_of(f, b->index);
    f->parents[x > y ? x : y] = x > y ? y : x;
}

static void keep(const finder *f, const wf_tensor *tensor, const char *reason)
{
    if (tensor && !f->found->reasons[tensor->index])
        f->found->reasons[tensor->index] = reason;
}

static wf_tensor *result_of(const finder *f, const weft_op *op, size_t index)
{
    return index < op->result_count ? wf_tensor_of(f->lifetimes->graph, wf_result(op, index))
                                    : NULL;
}

static const char *own_reason(const finder *f, const weft_value *value)
{
    wf_layout layout;
    if (wf_as(value->type, WF_TENSOR_TYPE) &&
        wf_layout_read(wf_tensor_encoding(value->type), &layout)) {
        if (wf_is_func_argument(value))
            return "it is an argument";
        if (layout.space != WF_SPACE_DRAM)
            return "it is not in DRAM, and keeps its layout";
        if (!layout.interleaved)
            return "its layout is not interleaved";
    }
    return wf_why_layout_stays(f->arena, f->lifetimes->graph, value);
}

static const char *row_reason(const finder *f, const wf_node *node, const char *why)
{
    return wf_format(f->arena, "%s (%s)", why ? why : "the op table says so", node->op->name->full);
}

static void apply_to_operands(const finder *f, const wf_node *node, const char *reason)
{
    const weft_op *op = node->op;
    const wf_op_row *row = node->row;
    size_t inputs = node->operand_count;
    const wf_tensor *twin = NULL;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_tensor *tensor = wf_operand_tensor(f->lifetimes->graph, op, i);
        if (!tensor)
            continue;
        keep(f, tensor, reason);
        if (!reason && wf_has_operand(row->dram_operands, i))
            keep(f, tensor, row_reason(f, node, row->why));
        if (wf_has_operand(row->like_result, i) || i >= inputs)
            join(f, tensor, result_of(f, op, 0));
        if (wf_has_operand(row->twins, i)) {
            join(f, tensor, twin);
            twin = tensor;
        }
        if (i >= inputs && !f->lifetimes->lives[tensor->index].is_updated_form)
            keep(f, tensor, "it is a destination that its op does not fill");
        f->is_overwritten[tensor->set->index] |=
            (wf_has_operand(row->in_place | row->written, i) && wf_code(op) != WF_OP_RETURN) ||
            wf_frees_memory(f->lifetimes->graph, node, i);
    }
}

static void apply_rules(const finder *f, const wf_node *node)
{
    const weft_op *op = node->op;
    const wf_op_row *row = node->row;
    const char *reason = wf_why_tensors_stay(f->arena, f->lifetimes->graph, node);
    apply_to_operands(f, node, reason);
    if (wf_ttnn_frees_input(op))
        keep(f, wf_operand_tensor(f->lifetimes->graph, op, 0),
             "in L1 the convolution would free it (deallocate_activation)");
    if (wf_is_convolution(row) && !wf_can_prepare_anew(f->arena, f->preparers, op))
        keep(f, wf_operand_tensor(f->lifetimes->graph, op, 0),
             "the convolution's weights are prepared for an input in DRAM, and weft cannot "
             "change that");
    if (!reason && (row->dram_results || row->no_l1_result))
        reason = row_reason(f, node, row->dram_results ? row->why : row->no_l1_result);
    for (size_t i = 0; i < op->result_count; i++) {
        keep(f, result_of(f, op, i), reason);
        if (!reason)
            join(f, result_of(f, op, 0), result_of(f, op, i));
    }
}

/* A copy between two memories gives its own operand back once both tensors are in one. That is
 * harmless unless an op then changes or frees the memory under the other tensor. */
static void keep_copy_apart(const finder *f, const wf_node *node)
{
    const wf_tensor *from = wf_operand_tensor(f->lifetimes->graph, node->op, 0),
                    *to = result_of(f, node->op, 0);
    bool copies = node->row->kind == WF_KIND_MOVEMENT || node->row->kind == WF_KIND_RESHAPE;
    if (!wf_runs_kernel(node) || !copies || !from || !to || from->set == to->set ||
        !(f->is_overwritten[from->set->index] || f->is_overwritten[to->set->index]) ||
        !wf_same_storage(from->value->type, to->value->type, f->lifetimes->graph->device))
        return;
    const char *reason = "in L1 it could share memory with a tensor that an op updates or frees";
    keep(f, from, reason);
    keep(f, to, reason);
}

wf_l1_candidates wf_l1_candidates_of(wf_arena *arena, const wf_function_usage *usage,
                                     const wf_preparers *preparers)
{
    const wf_tensor_lifetimes *lifetimes = &usage->lifetimes;
    size_t count = lifetimes->graph->tensors.count;
    wf_l1_candidates candidates = {.reasons = WF_NEW_ARRAY(arena, const char *, count)};
    finder f = {.arena = arena,
                .preparers = preparers,
                .lifetimes = lifetimes,
                .found = &candidates,
                .parents = WF_NEW_ARRAY(arena, size_t, count),
                .is_overwritten = WF_NEW_ARRAY(arena, bool, lifetimes->sets.count)};
    WF_EACH (wf_tensor *, each, lifetimes->graph->tensors) {
        const wf_tensor *tensor = *each;
        f.parents[tensor->index] = tensor->index;
        candidates.reasons[tensor->index] = own_reason(&f, tensor->value);
        join(&f, tensor, tensor->set->first);
    }
    WF_EACH (const wf_node, node, lifetimes->graph->nodes)
        apply_rules(&f, node);
    WF_EACH (const wf_node, node, lifetimes->graph->nodes)
        keep_copy_apart(&f, node);

    size_t *group_of_root = WF_NEW_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        size_t root = root_of(&f, i);
        if (root == i) {
            group_of_root[i] = candidates.groups.count;
            WF_PUSH(arena, candidates.groups, (wf_tensor_group){0});
        }
        wf_tensor_group *group = &candidates.groups.items[group_of_root[root]];
        WF_PUSH(arena, group->members, lifetimes->graph->tensors.items[i]);
        if (candidates.reasons[i] && !group->obstacle)
            group->obstacle = lifetimes->graph->tensors.items[i];
    }
    return candidates;
}
