/* Contexts and their settings. */
#include "api/api.h"
#include "buffer/check.h"
#include "dialect/dialects.h"
#include "dialect/weft/weft.h"
#include "grammar/parse.h"
#include "target/device.h"

const char *weft_version(void)
{
    return WEFT_VERSION;
}

static bool open_arena(weft_context *context)
{
    WF_GUARD(guard, context, false);
    context->arena = wf_scratch_open(&context->heap);
    wf_arena_keep(context->arena);
    wf_guard_leave(&guard);
    return true;
}

weft_context *weft_context_create_with_allocator(weft_reallocate_fn *reallocate, void *user)
{
    wf_heap heap;
    wf_heap_init(&heap, reallocate, user);
    wf_host *host = heap.reallocate(heap.user, NULL, sizeof *host);
    if (!host)
        return NULL;
    weft_context *context = &host->context;
    *host = (wf_host){.context = {.heap = heap,
                                  .dialects = wf_dialects,
                                  .parse_term = wf_parse_term,
                                  .verify_attrs = wf_verify_weft_attrs,
                                  .verify_hook = wf_verify_buffers},
                      .owners = 1};
    context->reporter.heap = &context->heap;
    if (open_arena(context))
        return context;
    wf_context_release(context);
    return NULL;
}

weft_context *weft_context_create(void)
{
    return weft_context_create_with_allocator(NULL, NULL);
}

/* Each setting has an arena of its own, so that changing it again and again takes no more. */
static void replace_arena(wf_arena **place, wf_arena *arena)
{
    if (arena)
        wf_arena_keep(arena);
    if (*place)
        wf_arena_close(*place);
    *place = arena;
}

void wf_hand_over(weft_context *context, wf_arena *arena)
{
    wf_arena_keep(arena);
    wf_host_of(context)->owners++;
}

void wf_context_release(weft_context *context)
{
    wf_host *host = wf_host_of(context);
    if (--host->owners)
        return;
    replace_arena(&host->device_arena, NULL);
    replace_arena(&host->op_table_arena, NULL);
    replace_arena(&context->arena, NULL);
    context->heap.reallocate(context->heap.user, host, 0);
}

void weft_context_destroy(weft_context *context)
{
    if (!context || !wf_check_idle(context, __func__))
        return;
    weft_context_set_handler(context, NULL, NULL);
    wf_context_release(context);
}

weft_status weft_context_take_status(weft_context *context)
{
    if (!context)
        return WEFT_ERROR_MEMORY;
    weft_status status = wf_host_of(context)->first_failure;
    wf_host_of(context)->first_failure = WEFT_OK;
    return status;
}

bool wf_check_device(weft_context *context, const char *spec)
{
    wf_arena *scratch = wf_scratch_open(&context->heap);
    const char *fault = wf_device_spec_fault(scratch, spec);
    bool valid = !fault || wf_complain(&context->reporter, "%s", fault);
    wf_arena_close(scratch);
    return valid;
}

weft_status weft_context_set_device(weft_context *context, const char *spec)
{
    if (!context || !wf_check_idle(context, __func__))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    bool valid = !spec || wf_check_device(context, spec);
    if (valid) {
        wf_arena *arena = spec ? wf_scratch_open(&context->heap) : NULL;
        context->device_spec = spec ? wf_str_c(arena, wf_str_of(spec)) : NULL;
        replace_arena(&wf_host_of(context)->device_arena, arena);
    }
    wf_guard_leave(&guard);
    return wf_record(context, valid ? WEFT_OK : WEFT_ERROR_USAGE);
}

weft_status weft_context_set_op_table(weft_context *context, const char *name, const char *text,
                                      size_t length)
{
    if (!context || !wf_check_idle(context, __func__) ||
        !wf_check_length(context, __func__, length))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    wf_arena *arena = text ? wf_scratch_open(&context->heap) : NULL;
    context->op_table =
        text ? wf_source_copy(arena, name ? name : "<op table>", (wf_str){text, length}) : NULL;
    replace_arena(&wf_host_of(context)->op_table_arena, arena);
    wf_guard_leave(&guard);
    return WEFT_OK;
}

void weft_context_set_remarks(weft_context *context, bool wanted)
{
    if (context)
        context->reporter.remarks = wanted;
}

void weft_context_set_handler(weft_context *context, weft_diagnostic_fn *handler, void *user)
{
    if (!context)
        return;
    context->reporter.handler = handler;
    context->reporter.user = user;
}
