#include "passes/buffer/retarget.h"

#include "buffer/buffers.h"
#include "dialect/weft/weft.h"
#include "passes/manager/manager.h"
#include "passes/manager/registry.h"
#include "schedule/addresses.h"
#include "schedule/slow_memory.h"
#include "support/held.h"
#include "target/device_lookup.h"

typedef struct retargeter {
    wf_pass_run *run;
    wf_devices wanted;    /* with the flag */
    wf_devices written;   /* without it */
    wf_op_vec waiting;    /* functions whose waits are stale */
    wf_op_vec addressed;  /* functions that have addresses, and whose device changes */
    wf_op_vec restricted; /* planned functions that may do less with slow memory */
    const weft_op *func;
    const wf_device *old; /* of `func` */
    const wf_addresses *addresses;
} retargeter;

static bool read_old_device(void *user)
{
    retargeter *r = user;
    return (r->old = wf_device_of(&r->written, r->func)) != NULL;
}

static bool has_addresses(const weft_op *func)
{
    WF_EACH (weft_value *, argument, wf_body(func)->arguments)
        if (wf_given_address(*argument, WF_UNKNOWN) != WF_UNKNOWN)
            return true;
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (wf_code(op) == WF_OP_ALLOC &&
            wf_given_address(wf_result(op, 0), WF_UNKNOWN) != WF_UNKNOWN)
            return true;
    return false;
}

/* A deeper queue ends fewer copies by being full, and other tiles make other accesses conflict. */
static bool needs_more_waits(const wf_device *old, const wf_device *new)
{
    bool same_tiles = wf_ints_equal((wf_ints){old->tile.items, old->tile.count},
                                    (wf_ints){new->tile.items, new->tile.count}) &&
                      old->l1_space == new->l1_space;
    return new->dma_depth > old->dma_depth || (wf_device_has_tiles(new) && !same_tiles);
}

static bool sort_function(retargeter *r, weft_op *func)
{
    bool is_addressed = has_addresses(func);
    if (!is_addressed && !wf_is_async(func))
        return true;
    const wf_device *new = wf_device_of(&r->wanted, func);
    if (!new)
        return false;
    /* The flag may be there because weft cannot read the file's own description. */
    wf_held ignored = {.reporter = &wf_module_of(func)->context->reporter, .arena = r->run->arena};
    r->func = func;
    bool is_known = wf_hold(&ignored, read_old_device, r);
    if (is_known && wf_device_equal(r->old, new))
        return true;
    if ((!new->dram_writable && (!is_known || r->old->dram_writable)) ||
        (!new->streaming && (!is_known || r->old->streaming)))
        WF_PUSH(r->run->arena, r->restricted, func);
    if (wf_is_async(func) && (!is_known || needs_more_waits(r->old, new)))
        WF_PUSH(r->run->arena, r->waiting, func);
    if (is_addressed)
        WF_PUSH(r->run->arena, r->addressed, func);
    return true;
}

static bool check_addresses(void *user)
{
    const retargeter *r = user;
    WF_EACH (weft_op *const, func, r->addressed)
        if (!wf_check_addresses(r->addresses, *func))
            return false;
    return true;
}

/* A caller's addresses depend on its callees', so all of them are kept or none. */
static bool keep_valid_addresses(retargeter *r)
{
    wf_pass_run *run = r->run;
    const wf_buffers *buffers = wf_buffers_of(run->arena, run->module);
    const wf_l1_usage *usage = buffers ? wf_l1_usage_of(buffers) : NULL;
    if (!usage)
        return false;
    r->addresses = wf_addresses_of(usage, WF_ALL_ADDRESSES);
    wf_held ignored = {.reporter = &run->module->context->reporter, .arena = run->arena};
    if (wf_hold(&ignored, check_addresses, r))
        r->addressed.count = 0;
    return true;
}

static bool check_slow_memory(retargeter *r)
{
    const wf_buffers *buffers = wf_buffers_of(r->run->arena, r->run->module);
    WF_EACH (weft_op *, func, r->restricted)
        if (!buffers ||
            !wf_check_read_only_memory(buffers, wf_device_of(&r->wanted, *func), *func) ||
            !wf_check_reach_of_kernels(buffers, wf_device_of(&r->wanted, *func), *func))
            return false;
    return true;
}

static bool record(retargeter *r, wf_op_vec functions, const char *what)
{
    WF_EACH (weft_op *, func, functions) {
        wf_op_remark(*func, "redid the %s, which were made for another device", what);
        if (!wf_device_record(&r->wanted, *func))
            return false;
    }
    return true;
}

/* By name, since those passes call this file. */
static bool rerun(const retargeter *r, wf_op_vec functions, const char *pass)
{
    weft_module *module = r->run->module;
    return !functions.count ||
           wf_run_pass(&(wf_pass_run){.module = module},
                       wf_find_pass(module->context, wf_str_of(pass)), functions);
}

bool wf_retarget(wf_pass_run *run)
{
    static const wf_device_spec no_flag;
    const char *flag = run->module->context->device_spec;
    if (!flag || !*flag)
        return true;
    retargeter r = {.run = run,
                    .wanted = {.arena = run->arena},
                    .written = {.arena = run->arena, .scopes.arena = run->arena, .flag = &no_flag}};
    WF_WALK (op, run->module->root)
        if (wf_code(op) == WF_OP_FUNC && wf_body(op) && !sort_function(&r, op))
            return false;
    if ((r.restricted.count && !check_slow_memory(&r)) ||
        (r.addressed.count && !keep_valid_addresses(&r)))
        return false;
    /* The two passes come here too, and must find that the device has been recorded. */
    return record(&r, r.waiting, "waits") && record(&r, r.addressed, "L1 addresses") &&
           rerun(&r, r.addressed, "allocate-l1") && rerun(&r, r.waiting, "insert-waits");
}
