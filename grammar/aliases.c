/* #name = attribute and !name = type. */
#include "grammar/build.h"

typedef struct wf_alias_entry {
    const wf_term *alias;
    uint32_t offset; /* of its definition, or else of its first use */
    bool defined;
} alias_entry;

static alias_entry *add_entry(wf_parser *p, const wf_term *alias, uint32_t offset, bool defined)
{
    alias_entry *entry = wf_alloc(p->scratch, sizeof *entry);
    *entry = (alias_entry){alias, offset, defined};
    wf_map_add(&p->aliases, alias->text, entry);
    return entry;
}

static alias_entry *find_entry(wf_parser *p, wf_str name)
{
    if (p->sees_module_aliases) {
        p->sees_module_aliases = false;
        WF_EACH (const wf_alias_definition, definition, p->module->aliases)
            if (!definition->trailing)
                add_entry(p, definition->alias, WF_NOWHERE, true);
    }
    return wf_map_get(&p->aliases, name);
}

void wf_define_alias(wf_parser *p, wf_span span, const wf_term *value)
{
    wf_str name = wf_span_text(p, span);
    alias_entry *entry = find_entry(p, name);
    if (!entry) {
        entry = add_entry(p, wf_alias_create(p->module, name, value), span.begin, true);
    } else if (entry->defined) {
        wf_prepare_note(p, entry->offset, "first defined here");
        wf_fail(p, span.begin, "'%.*s' is already defined", WF_STR_ARG(name));
    } else if (!wf_as(value, WF_LOCATION)) {
        wf_prepare_note(p, span.begin, "defined here");
        wf_fail(p, entry->offset, "'%.*s' is not a location", WF_STR_ARG(name));
    } else {
        wf_alias_define((wf_term *)entry->alias, value);
        *entry = (alias_entry){entry->alias, span.begin, true};
    }
    wf_check_depth(p, span, entry->alias);
    WF_PUSH(p->module->arena, p->module->aliases,
            (wf_alias_definition){.alias = entry->alias, .offset = span.begin});
}

const wf_term *wf_find_alias(wf_parser *p, wf_str name)
{
    const alias_entry *entry = find_entry(p, name);
    return entry && entry->defined ? entry->alias : NULL;
}

const wf_term *wf_use_alias(wf_parser *p, wf_span span)
{
    const wf_term *alias = wf_find_alias(p, wf_span_text(p, span));
    if (!alias)
        wf_fail(p, span.begin, "alias '%.*s' is not defined above",
                WF_STR_ARG(wf_span_text(p, span)));
    return alias;
}

const wf_term *wf_use_location_alias(wf_parser *p, wf_span span, bool may_follow)
{
    wf_str name = wf_span_text(p, span);
    alias_entry *entry = may_follow ? find_entry(p, name) : NULL;
    if (may_follow && !entry) {
        entry = add_entry(p, wf_alias_create(p->module, name, NULL), span.begin, false);
        WF_PUSH(p->scratch, p->awaited_aliases, entry);
    }
    if (entry && !entry->defined)
        return entry->alias;
    const wf_term *alias = entry ? entry->alias : wf_use_alias(p, span);
    if (!wf_as(alias, WF_LOCATION))
        wf_fail(p, span.begin, "'%.*s' is not a location", WF_STR_ARG(name));
    return alias;
}

void wf_finish_aliases(wf_parser *p)
{
    WF_EACH (alias_entry *const, entry, p->awaited_aliases)
        if (!(*entry)->defined)
            wf_fail(p, (*entry)->offset, "alias '%.*s' is not defined",
                    WF_STR_ARG((*entry)->alias->text));
    if (!wf_body(p->module->root)->first)
        return;
    for (size_t i = p->aliases_before_last_op; i < p->module->aliases.count; i++)
        p->module->aliases.items[i].trailing = true;
}
