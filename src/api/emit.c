/* C for a planned function. */
#include "api/api.h"
#include "passes/buffer/emit_c.h"

static weft_status emit(weft_module *module, const char *stem, const char *entry,
                        weft_write_fn *write, void *const *users)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    wf_c_files files;
    weft_status status =
        wf_verify_and_emit_c(arena, module, stem, entry, &files) ? WEFT_OK : WEFT_ERROR_INPUT;
    if (status == WEFT_OK && !(write(users[0], files.source.data, files.source.length) &&
                               write(users[1], files.header.data, files.header.length))) {
        wf_complain(&module->context->reporter, "the C could not be written");
        status = WEFT_ERROR_IO;
    }
    wf_arena_close(arena);
    return status;
}

weft_status weft_module_emit_c(weft_module *module, const char *stem, const char *entry,
                               weft_write_fn *write, void *source, void *header)
{
    if (!module)
        return WEFT_ERROR_USAGE;
    weft_context *context = module->context;
    if (!wf_check_given(context, __func__, stem, "the stem") || !wf_check_idle(context, __func__))
        return WEFT_ERROR_USAGE;
    if (!write)
        return wf_refuse(context, __func__, "the write function is NULL");
    if (wf_why_no_c_stem(wf_str_of(stem))) {
        wf_misuse(context, __func__, "the stem %s", wf_why_no_c_stem(wf_str_of(stem)));
        return WEFT_ERROR_USAGE;
    }
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    weft_status status = emit(module, stem, entry, write, (void *[]){source, header});
    wf_guard_leave(&guard);
    return wf_record(context, status);
}
