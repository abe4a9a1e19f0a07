/* Programs that --verify-schedule only just accepts. */
#include "interpreter/trial.h"

#include "ir/attr.h"
#include "ir/func.h"
#include "support/fixture.h"

static void set_number(weft_op *op, const char *key, int64_t value)
{
    wf_set_attr(op, key, wf_int_attr(wf_module_of(op), value));
}

static bool is_accepted(weft_module *module)
{
    module->verified = false;
    bool accepted = fixture_try_run(module, "verify-schedule");
    fixture_diagnostics();
    return accepted;
}

static void try_number(weft_op *op, const char *key, int64_t value)
{
    const wf_term *old = wf_attr(op, key);
    set_number(op, key, value);
    if (!is_accepted(wf_module_of(op)))
        wf_set_attr(op, key, old);
}

static bool try_move(weft_op *op, wf_cursor where)
{
    wf_cursor old = wf_after(op);
    wf_op_move(op, where);
    if (is_accepted(wf_module_of(op)))
        return true;
    wf_op_move(op, old);
    return false;
}

/* A wait that lets a whole queue stay in flight is as good as none. */
static void weaken_wait(weft_op *wait, const hardware *device)
{
    if (fixture_random(4))
        try_number(wait, "pending", device->dma_depth);
    int64_t pending = wf_int_or(wf_attr(wait, "pending"), 0);
    if (pending < device->dma_depth && fixture_random(2))
        try_number(wait, "pending", pending + 1);
    else if (pending < device->dma_depth && wait->next != wait->block->last)
        try_move(wait, wf_after(wait->next));
}

static void hoist_dealloc(weft_op *dealloc)
{
    /* The verifier would not object to a use before its definition in an unknown op's region, and
     * it cannot know which op ends a task. */
    while (dealloc->previous && strcmp(dealloc->previous->name->full, "test.join") != 0 &&
           dealloc->previous != wf_value_op(wf_operand(dealloc, 0)) && fixture_random(3) &&
           try_move(dealloc, wf_before(dealloc->previous)))
        continue;
}

static void shift_alloc(weft_op *alloc, const hardware *device)
{
    int64_t address = wf_int_or(wf_attr(alloc, "weft.address"), WF_UNKNOWN);
    if (address != WF_UNKNOWN)
        try_number(alloc, "weft.address",
                   wf_max(0, address + (fixture_random(8) - 5) * device->l1_align / 2));
}

static void wait_after_each_copy(weft_module *module)
{
    WF_WALK (op, module->root) {
        if (wf_code(op) == WF_OP_FUNC)
            wf_set_attr(op, "weft.async", wf_unit_attr(module));
        if (wf_has_trait(op, WF_IS_COPY))
            set_number(wf_op_create(wf_after(op), &(wf_op_parts){.code = WF_OP_WAIT}), "pending",
                       0);
    }
}

const char *push_to_the_edge(weft_module *module, const hardware *device)
{
    wait_after_each_copy(module);
    wf_op_vec ops = {0};
    WF_WALK (op, module->root)
        WF_PUSH(fixture_arena(), ops, op);
    while (ops.count) {
        weft_op **chosen = &ops.items[fixture_random((int64_t)ops.count)], *op = *chosen;
        *chosen = ops.items[--ops.count];
        if (wf_code(op) == WF_OP_WAIT)
            weaken_wait(op, device);
        else if (wf_code(op) == WF_OP_DEALLOC)
            hoist_dealloc(op);
        else if (wf_code(op) == WF_OP_ALLOC)
            shift_alloc(op, device);
        if (wf_code(op) == WF_OP_WAIT && wf_int_or(wf_attr(op, "pending"), 0) >= device->dma_depth)
            wf_op_erase(op);
    }
    module->verified = false;
    return fixture_print(module);
}
