#include "ir/descriptor.h"

#include "ir/format.h"
#include "ir/module.h"

/* The ops that may go without their dialect. */
static const struct {
    const char *spelled, *full;
} abbreviations[] = {{"module", "builtin.module"},
                     {"return", "func.return"},
                     {"call", "func.call"},
                     {"call_indirect", "func.call_indirect"}};

const wf_descriptor *wf_unknown_op(void)
{
    static const wf_descriptor unknown = {0};
    return &unknown;
}

static const wf_descriptor *find_in(const wf_dialect *dialect, wf_str name)
{
    for (size_t i = 0; i < dialect->op_count; i++)
        if (wf_str_in_list(name, dialect->ops[i].names))
            return &dialect->ops[i];
    return NULL;
}

const wf_descriptor *wf_describe(const weft_context *context, wf_str name)
{
    WF_EACH (const wf_descriptor *const, own, context->own_ops)
        if (wf_str_is(name, (*own)->names))
            return *own;
    wf_str prefix = wf_str_split(&name, '.');
    const wf_descriptor *found = NULL, *other = NULL;
    for (const wf_dialect *const *dialect = context->dialects; *dialect && !found; dialect++)
        if (wf_str_in_list(prefix, (*dialect)->names)) {
            found = find_in(*dialect, name);
            other = other ? other : (*dialect)->other;
        }
    return found ? found : other ? other : wf_unknown_op();
}

const wf_op_name *wf_op_name_get(weft_module *module, wf_str spelled)
{
    wf_op_name *name = wf_map_get(&module->op_names, spelled);
    if (name)
        return name;
    name = WF_NEW(module->arena, wf_op_name);
    name->module = module;
    name->has_escapes = memchr(spelled.data, '\\', spelled.length) != NULL;
    name->full = wf_str_c(module->arena, spelled);
    name->spelled = (wf_str){name->full, spelled.length};
    const char *full = name->full;
    for (size_t i = 0; i < WF_COUNT_OF(abbreviations); i++)
        if (wf_str_is(spelled, abbreviations[i].spelled))
            full = abbreviations[i].full;
    name->descriptor = wf_describe(module->context, wf_str_of(full));
    name->code = name->descriptor->code;
    name->traits = name->descriptor->traits;
    if (name->descriptor->format)
        name->format = wf_compile_format(module->arena, name->descriptor->format);
    if (name->code != WF_OP_OTHER)
        name->full = full;
    wf_map_add(&module->op_names, name->spelled, name);
    return name;
}

static const char *first_name(wf_arena *arena, const wf_dialect *dialect, const wf_descriptor *op)
{
    return wf_format(arena, "%.*s.%.*s", (int)strcspn(dialect->names, " "), dialect->names,
                     (int)strcspn(op->names, " "), op->names);
}

static const char *spelling_of(weft_module *module, wf_opcode code, unsigned tag)
{
    const char *full = NULL;
    for (const wf_dialect *const *dialect = module->context->dialects; !full; dialect++)
        for (size_t i = 0; i < (*dialect)->op_count && !full; i++)
            if (tag ? (*dialect)->ops[i].tag == tag : (*dialect)->ops[i].code == code)
                full = first_name(module->arena, *dialect, &(*dialect)->ops[i]);
    for (size_t i = 0; i < WF_COUNT_OF(abbreviations); i++)
        if (strcmp(full, abbreviations[i].full) == 0)
            return abbreviations[i].spelled;
    return full;
}

const wf_op_name *wf_op_name_of(weft_module *module, wf_opcode code)
{
    static const wf_descriptor whole = {.code = WF_OP_FILE,
                                        .traits = WF_IS_MODULE | WF_IS_ISOLATED};
    if (code == WF_OP_FILE) {
        const wf_op_name file = {.code = WF_OP_FILE,
                                 .traits = whole.traits,
                                 .full = "<file>",
                                 .spelled = WF_STR(""),
                                 .descriptor = &whole,
                                 .module = module};
        return wf_duplicate(module->arena, &file, sizeof file);
    }
    if (!module->names_by_code[code])
        module->names_by_code[code] =
            wf_op_name_get(module, wf_str_of(spelling_of(module, code, 0)));
    return module->names_by_code[code];
}

const wf_op_name *wf_op_name_tagged(weft_module *module, unsigned tag)
{
    void **name = wf_map_slot(&module->names_by_tag, WF_KEY(tag));
    if (!*name)
        *name = (void *)wf_op_name_get(module, wf_str_of(spelling_of(module, WF_OP_OTHER, tag)));
    return *name;
}

void wf_suggest_op_name(const weft_context *context, wf_arena *arena, wf_suggestion *suggestion)
{
    for (const wf_dialect *const *dialect = context->dialects; *dialect; dialect++)
        for (size_t i = 0; i < (*dialect)->op_count; i++)
            if ((*dialect)->ops[i].code != WF_OP_OTHER)
                wf_suggest(suggestion, first_name(arena, *dialect, &(*dialect)->ops[i]));
    for (size_t i = 0; i < WF_COUNT_OF(abbreviations); i++)
        wf_suggest(suggestion, abbreviations[i].spelled);
}
