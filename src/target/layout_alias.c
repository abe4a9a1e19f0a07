#include "target/layout_alias.h"

#include "dialect/tt/layouts.h"
#include "ir/attr.h"
#include "ir/rewrite.h"

static bool is_layout_part(const wf_term *term)
{
    return wf_as(term, WF_LAYOUT) || wf_is_ttnn_buffer_type(term);
}

static void **meaning_slot(wf_layout_aliases *aliases, const wf_term *value)
{
    return wf_map_slot(&aliases->by_meaning, WF_KEY(wf_canonical(value)->id));
}

wf_layout_aliases wf_layout_aliases_of(wf_arena *arena, weft_module *module)
{
    wf_layout_aliases aliases = {module, {.arena = arena}, {.arena = arena}, 0};
    WF_EACH (const wf_alias_definition, definition, module->aliases) {
        const wf_term *alias = definition->alias;
        *wf_map_slot(&aliases.by_name, wf_text_of(alias)) = (void *)alias;
        if (definition->trailing || !is_layout_part(alias))
            continue;
        void **slot = meaning_slot(&aliases, alias);
        *slot = *slot ? *slot : (void *)alias;
    }
    return aliases;
}

static wf_str unused_name(wf_layout_aliases *aliases, wf_str stem, size_t *number)
{
    for (;;) {
        wf_text name = {.arena = aliases->by_name.arena};
        wf_putf(&name, "#%.*s", WF_STR_ARG(stem));
        if ((*number)++)
            wf_put_int(&name, (int64_t)*number - 1);
        if (!wf_map_get(&aliases->by_name, wf_text_str(&name)))
            return wf_text_str(&name);
    }
}

const wf_term *wf_layout_alias(wf_layout_aliases *aliases, const wf_term *value)
{
    void **slot = meaning_slot(aliases, value);
    if (*slot)
        return *slot;
    weft_module *module = aliases->module;
    wf_str name = wf_as(value, WF_LAYOUT)
                      ? unused_name(aliases, WF_STR("ttnn_layout"), &aliases->next_number)
                      : unused_name(aliases, wf_dialect_body(value), &(size_t){0});
    *slot = wf_alias_create(module, name, value);
    wf_map_add(&aliases->by_name, name, *slot);
    WF_PUSH(module->arena, module->aliases, (wf_alias_definition){*slot, WF_NOWHERE, false});
    return *slot;
}

static const wf_term *mark_used(void *user, const wf_term *term, uint32_t offset)
{
    (void)offset;
    ((bool *)user)[term->id] = true;
    return term;
}

static bool was_made_here(const wf_alias_definition *definition)
{
    return definition->offset == WF_NOWHERE && is_layout_part(definition->alias);
}

void wf_drop_spent_aliases(weft_module *module)
{
    size_t count = module->aliases.count, first = count;
    while (first && was_made_here(&module->aliases.items[first - 1]))
        first--;
    if (first == count)
        return;
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    bool *used = WF_NEW_ARRAY(scratch, bool, module->term_count);
    /* The search would meet each alias at its own definition, so those are hidden from it. */
    weft_module hidden = *module;
    hidden.aliases.count = first;
    wf_rewrite_module(&hidden, mark_used, used);
    module->aliases.count = first;
    for (size_t i = first; i < count; i++)
        if (used[module->aliases.items[i].alias->id])
            module->aliases.items[module->aliases.count++] = module->aliases.items[i];
    wf_arena_close(scratch);
}
