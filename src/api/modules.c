/* Creating, parsing, verifying and compiling modules. */
#include "api/api.h"
#include "grammar/parse.h"
#include "ir/verify.h"
#include "passes/manager/manager.h"

#include <errno.h>

static weft_module *hand_over(weft_module *module)
{
    wf_hand_over(module->context, module->arena);
    return module;
}

weft_module *weft_module_create(weft_context *context)
{
    if (!context)
        return NULL;
    WF_GUARD(guard, context, NULL);
    weft_module *module = hand_over(wf_module_create(context));
    wf_guard_leave(&guard);
    return module;
}

/* A NULL source is one that could not be read. */
static weft_module *parse_source(weft_module *module, wf_source *source)
{
    module->source = source;
    if (source && wf_parse_module(module) && wf_verify(module))
        return hand_over(module);
    wf_record(module->context, source ? WEFT_ERROR_INPUT : WEFT_ERROR_IO);
    wf_module_destroy(module);
    return NULL;
}

weft_module *weft_module_parse(weft_context *context, const char *name, const char *text,
                               size_t length)
{
    if (!context || !wf_check_length(context, __func__, length) ||
        !wf_check_array(context, __func__, text, length, "the text"))
        return NULL;
    WF_GUARD(guard, context, NULL);
    weft_module *module = wf_module_create(context);
    module = parse_source(
        module, wf_source_copy(module->arena, name ? name : "<text>", (wf_str){text, length}));
    wf_guard_leave(&guard);
    return module;
}

wf_source *wf_read_file(weft_context *context, wf_arena *arena, const char *path)
{
    wf_source *source = wf_source_read(arena, path);
    if (!source)
        wf_complain(&context->reporter, "cannot read '%s': %s", path,
                    errno == EFBIG ? "input must be under 2 GiB" : wf_errno_text(arena, errno));
    return source;
}

weft_module *weft_module_parse_file(weft_context *context, const char *path)
{
    if (!context || !wf_check_given(context, __func__, path, "the path"))
        return NULL;
    WF_GUARD(guard, context, NULL);
    weft_module *module = wf_module_create(context);
    module = parse_source(module, wf_read_file(context, module->arena, path));
    wf_guard_leave(&guard);
    return module;
}

void weft_module_destroy(weft_module *module)
{
    if (!module)
        return;
    weft_context *context = module->context;
    for (const wf_callback *pass = wf_host_of(context)->running; pass; pass = pass->outer) {
        if (pass->module == module) {
            wf_misuse(context, __func__, "a pass is running on this module");
            return;
        }
    }
    wf_module_destroy(module);
    wf_context_release(context);
}

weft_context *weft_module_context(const weft_module *module)
{
    return module ? module->context : NULL;
}

weft_block *weft_module_body(const weft_module *module)
{
    return module ? wf_body(module->root) : NULL;
}

weft_status weft_module_verify(weft_module *module)
{
    if (!module)
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, module->context, WEFT_ERROR_MEMORY);
    bool valid = wf_verify(module);
    wf_guard_leave(&guard);
    return wf_record(module->context, valid ? WEFT_OK : WEFT_ERROR_INPUT);
}

weft_status weft_module_run(weft_module *module, const char *pipeline)
{
    if (!module || !wf_check_given(module->context, __func__, pipeline, "the pipeline"))
        return WEFT_ERROR_USAGE;
    weft_context *context = module->context;
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    module->verified = false; /* the device may have changed since */
    wf_pipeline steps = {.context = context, .arena = wf_scratch_open(&context->heap)};
    weft_status status = WEFT_ERROR_USAGE;
    if (wf_pipeline_parse(&steps, pipeline))
        status = wf_run_pipeline(module, &steps, NULL) ? WEFT_OK : WEFT_ERROR_INPUT;
    wf_arena_close(steps.arena);
    wf_guard_leave(&guard);
    return wf_record(context, status);
}
