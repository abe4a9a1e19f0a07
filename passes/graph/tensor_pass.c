#include "passes/graph/tensor_pass.h"

#include "grammar/parse.h"

bool wf_tensor_pass_start(wf_tensor_pass *pass, wf_pass_run *run)
{
    wf_arena *arena = run->arena;
    *pass = (wf_tensor_pass){run, {.arena = arena}, {.arena = arena}, {.arena = arena}};
    const wf_source *given = run->module->context->op_table;
    if (!given)
        return true;
    /* The scanner writes to its text, and running out of memory would leave that changed. */
    wf_source *source = wf_source_copy(arena, given->name, (wf_str){given->text, given->length});
    const wf_term *rows = wf_parse_term(run->module, source);
    return rows && wf_op_table_read(&pass->table, rows, source);
}

bool wf_each_tensor_graph(wf_tensor_pass *pass, wf_op_vec functions, wf_graph_fn *visit, void *user)
{
    bool succeeded = true;
    WF_EACH (weft_op *, func, functions) {
        if (wf_enclosing(*func, WF_OP_CPU_MODULE))
            continue;
        const wf_device *device = wf_device_of(&pass->devices, *func);
        if (!device)
            return false;
        wf_arena *scratch = wf_scratch_open(wf_arena_heap(pass->run->arena));
        wf_tensor_graph *graph = wf_tensor_graph_of(scratch, *func, &pass->table, device);
        succeeded &= visit(user, graph);
        wf_arena_close(scratch);
    }
    return succeeded;
}

int64_t wf_tensor_budget(const wf_option_value *option, const wf_device *device)
{
    return option->set ? wf_min(option->number, device->l1_bytes) : device->l1_bytes;
}

void wf_remark_unknown_op(wf_tensor_pass *pass, const wf_node *node, const char *consequence)
{
    if (node->kind != WF_NODE_COMPUTE || node->row->known)
        return;
    const char *name = node->op->name->full;
    void **slot = wf_map_slot(&pass->remarked, wf_str_of(name));
    if (!*slot)
        wf_op_remark(node->op, "the op table has no row for '%s', so %s", name, consequence);
    *slot = pass;
}
