#include "ir/module.h"

#include "ir/attr.h"

weft_module *wf_module_create(weft_context *context)
{
    wf_arena *arena = wf_scratch_open(&context->heap);
    wf_prefer_huge_pages(arena);
    weft_module *module = WF_NEW(arena, weft_module);
    module->context = context;
    module->arena = arena;
    module->meanings = module->op_names = module->names_by_tag = module->indexed_keys =
        (wf_map){.arena = arena};
    module->warned_spaces = module->respelled_types = (wf_map){.arena = arena};
    module->key = module->draft = (wf_text){.arena = arena};
    module->unit = wf_unit_attr(module);

    weft_region *region = wf_region_create(module);
    wf_region_append(region, wf_block_create(module));
    module->root = wf_op_allocate(wf_op_name_of(module, WF_OP_FILE), WF_FORM_GENERIC, 0, 0);
    wf_op_set_regions(module->root, &region, 1);
    return module;
}

void wf_module_destroy(weft_module *module)
{
    wf_arena_close(module->arena);
}

const wf_alias_definition *wf_alias_definition_of(weft_module *module, wf_str name)
{
    uint32_t *hint = &module->alias_hints[wf_hash(name) % WF_ALIAS_HINTS];
    const wf_alias_definition *all = module->aliases.items;
    if (*hint < module->aliases.count && wf_str_equal(wf_text_of(all[*hint].alias), name))
        return &all[*hint];
    for (*hint = 0; *hint < module->aliases.count; ++*hint)
        if (wf_str_equal(wf_text_of(all[*hint].alias), name))
            return &all[*hint];
    return NULL;
}

/* The body of a variadic function whose last named parameter is `format`. */
#define REPORT(module, severity, offset)                                                     \
    do {                                                                                     \
        va_list arguments;                                                                   \
        va_start(arguments, format);                                                         \
        wf_vreport(&(module)->context->reporter, severity, (module)->source, offset, format, \
                   arguments);                                                               \
        va_end(arguments);                                                                   \
    } while (0)

bool wf_op_error(const weft_op *op, const char *format, ...)
{
    REPORT(wf_module_of(op), WEFT_SEVERITY_ERROR, op->offset);
    return false;
}

void wf_op_warning(const weft_op *op, const char *format, ...)
{
    REPORT(wf_module_of(op), WEFT_SEVERITY_WARNING, op->offset);
}

void wf_op_remark(const weft_op *op, const char *format, ...)
{
    REPORT(wf_module_of(op), WEFT_SEVERITY_REMARK, op->offset);
}

void wf_op_note(const weft_op *op, const char *format, ...)
{
    REPORT(wf_module_of(op), WEFT_SEVERITY_NOTE, op->offset);
}

bool wf_error_at(weft_module *module, uint32_t offset, const char *format, ...)
{
    REPORT(module, WEFT_SEVERITY_ERROR, offset);
    return false;
}

void wf_note_at(weft_module *module, uint32_t offset, const char *format, ...)
{
    REPORT(module, WEFT_SEVERITY_NOTE, offset);
}

uint32_t wf_op_line(const weft_op *op)
{
    wf_source *source = wf_module_of(op)->source;
    return source && op->offset != WF_NOWHERE ? wf_source_position(source, op->offset).line : 0;
}
