#include "graph/tensor_check.h"

#include "dialect/weft/weft.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    MOST_NOTES = 3
};

/* Whether `earlier`, which may be NULL, has run whenever `op` does. It comes first in the text. */
static bool surely_precedes(const weft_op *earlier, const weft_op *op)
{
    return earlier && wf_ancestor_in(op, earlier->block);
}

static bool report_use(wf_arena *arena, const wf_node *node, const weft_value *value,
                       const weft_op *freed_by)
{
    const char *name = wf_spell_value(arena, value);
    if (node->kind == WF_NODE_DEALLOCATE)
        wf_op_error(node->op, "%s is deallocated twice", name);
    else
        wf_op_error(node->op, "%s is used after it was deallocated", name);
    if (freed_by->result_count)
        wf_op_note(freed_by, "this op frees its input, as its config has deallocate_activation");
    else if (wf_operand(freed_by, 0) != value)
        wf_op_note(freed_by, "its memory is freed here, through %s",
                   wf_spell_value(arena, wf_operand(freed_by, 0)));
    else
        wf_op_note(freed_by, "it is deallocated here");
    return false;
}

static bool check_uses(wf_arena *arena, const wf_tensor_lifetimes *l)
{
    const wf_graph *graph = l->graph;
    /* The op that ended each tensor, and the one that freed each set. */
    const weft_op **ended = WF_NEW_ARRAY(arena, const weft_op *, graph->tensors.count);
    const weft_op **freed = WF_NEW_ARRAY(arena, const weft_op *, l->sets.count);
    WF_EACH (const wf_node, node, graph->nodes) {
        const weft_op *op = node->op;
        for (size_t i = 0; i < op->operand_count; i++) {
            const wf_tensor *tensor = wf_operand_tensor(graph, op, i);
            if (tensor && surely_precedes(ended[tensor->index], op))
                return report_use(arena, node, tensor->value, ended[tensor->index]);
            /* tt-mlir deallocates a tensor whose memory a convolution has freed. */
            if (tensor && node->kind != WF_NODE_DEALLOCATE &&
                surely_precedes(freed[tensor->set->index], op))
                return report_use(arena, node, tensor->value, freed[tensor->set->index]);
        }
        for (size_t i = 0; i < op->operand_count; i++) {
            const wf_tensor *tensor = wf_operand_tensor(graph, op, i);
            if (tensor && node->kind == WF_NODE_DEALLOCATE)
                ended[tensor->index] = op;
            if (tensor && wf_frees_memory(graph, node, i) &&
                !surely_precedes(freed[tensor->set->index], op))
                freed[tensor->set->index] = op;
        }
    }
    return true;
}

static void note_largest(wf_arena *arena, const wf_tensor_lifetimes *l, size_t now)
{
    int64_t *bytes = wf_duplicate(arena, l->l1_bytes, l->sets.count * sizeof *bytes);
    for (size_t notes = 0; notes < MOST_NOTES; notes++) {
        const wf_alias_set *largest = NULL;
        WF_EACH (wf_alias_set *const, set, l->sets)
            if ((*set)->begin <= now && now < (*set)->end &&
                bytes[(*set)->index] > (largest ? bytes[largest->index] : 0))
                largest = *set;
        if (!largest)
            return;
        wf_op_note(wf_defining_op(largest->first->value), "%s takes %s B",
                   wf_spell_value(arena, largest->first->value),
                   wf_grouped(bytes[largest->index]).text);
        bytes[largest->index] = 0;
    }
}

static bool check_budget(wf_arena *arena, const wf_function_usage *usage)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    WF_EACH (wf_alias_set *const, set, l->sets)
        if (l->l1_bytes[(*set)->index] == WF_UNKNOWN) {
            wf_op_warning(wf_defining_op((*set)->first->value),
                          "the size of %s is not known, so L1 is not checked while it is live",
                          wf_spell_value(arena, (*set)->first->value));
            break;
        }
    int64_t most = 0;
    size_t worst = 0;
    for (size_t now = 0; now < l->graph->nodes.count; now++)
        if (usage->at[now].l1_bytes > most) {
            most = usage->at[now].l1_bytes;
            worst = now;
        }
    if (most <= l->graph->device->l1_bytes)
        return true;
    const wf_node_usage *at = &usage->at[worst];
    wf_op_error(l->graph->nodes.items[worst].op,
                "L1 is over budget: the tensors live here%s need %s B on each core, and there are "
                "%s B",
                at->l1_bytes > at->live_bytes ? " and in the callee" : "", wf_grouped(most).text,
                wf_grouped(l->graph->device->l1_bytes).text);
    note_largest(arena, l, worst);
    return false;
}

static bool check_function(wf_arena *arena, const wf_function_usage *usage)
{
    return check_uses(arena, &usage->lifetimes) && check_budget(arena, usage);
}

bool wf_check_tensor_usages(wf_arena *arena, const wf_tensor_usages *usages, wf_op_vec functions)
{
    bool sound = true;
    WF_EACH (weft_op *, func, functions)
        sound &= check_function(arena, wf_usage_of_function(usages, *func));
    return sound;
}

/* A plan has none outside its kernels, and making graphs of all its ops would cost the most. */
static bool has_tensors(weft_op *root)
{
    WF_WALK (func, root) {
        if (wf_code(func) != WF_OP_FUNC || !wf_body(func) || wf_is_kernel_body(func))
            continue;
        WF_EACH (weft_value *const, argument, wf_body(func)->arguments)
            if (wf_is_tensor((*argument)->type))
                return true;
        WF_EACH_CHILD_BLOCK (block, func)
            WF_EACH_OP (op, block)
                if (wf_has_op_on_tensors(op))
                    return true;
    }
    return false;
}

bool wf_check_placed_tensors(wf_arena *arena, weft_module *module, wf_op_vec functions)
{
    if (!has_tensors(module->root))
        return true;
    const wf_tensor_usages *usages = wf_tensor_usages_of(arena, module);
    if (!usages)
        return false;
    wf_map warned = {.arena = arena};
    bool sound = true;
    WF_EACH (weft_op *, func, functions) {
        const wf_function_usage *usage = wf_usage_of_function(usages, *func);
        wf_warn_of_uncounted_tensors(usage, false, &warned);
        sound &= check_function(arena, usage);
    }
    return sound;
}
