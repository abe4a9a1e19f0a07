/* #name = attribute and !name = type. */
#include "grammar/reader.h"

static bool is_named(const void *alias, const void *name)
{
    return wf_str_equal(wf_text_of(alias), *(const wf_str *)name);
}

/* Also gives an alias that has been used but not yet defined. */
static wf_term *find_any(wf_parser *p, wf_str name, uint32_t hash)
{
    wf_term *alias = wf_table_find(&p->aliases, hash, is_named, &name);
    if (alias || !p->sees_module_aliases)
        return alias;
    const wf_alias_definition *definition = wf_alias_definition_of(p->module, name);
    return definition && !definition->trailing ? (wf_term *)definition->alias : NULL;
}

static wf_term *add_alias(wf_parser *p, wf_str name, uint32_t hash, const wf_term *value)
{
    wf_term *alias = wf_alias_create(p->module, name, value);
    wf_table_add(p->scratch, &p->aliases, hash, alias);
    return alias;
}

static uint32_t first_use(const wf_parser *p, const wf_term *alias)
{
    const wf_awaited_alias *awaited = p->awaited_aliases.items;
    while (awaited->alias != alias)
        awaited++;
    return awaited->offset;
}

static _Noreturn void refuse_redefinition(wf_parser *p, wf_source_span span, const wf_term *alias)
{
    WF_EACH (const wf_alias_definition, definition, p->module->aliases)
        if (definition->alias == alias)
            wf_prepare_note(p, definition->offset, "first defined here");
    wf_fail(p, span.begin, "'%.*s' is already defined", WF_STR_ARG(wf_text_of(alias)));
}

/* With debug information there is an alias for each op, so the outgrown lists would add up. */
static void append_definition(weft_module *module, wf_alias_definition definition)
{
    wf_alias_definition *before = module->aliases.items;
    WF_PUSH(module->arena, module->aliases, definition);
    if (module->aliases.items != before)
        wf_release(module->arena, before, (module->aliases.count - 1) * sizeof definition);
}

/* Locations are mostly defined in the order of their first uses, which saves a search. */
static wf_term *find_to_define(wf_parser *p, wf_str name, uint32_t hash)
{
    if (p->next_awaited < p->awaited_aliases.count &&
        wf_str_equal(wf_text_of(p->awaited_aliases.items[p->next_awaited].alias), name))
        return p->awaited_aliases.items[p->next_awaited++].alias;
    return find_any(p, name, hash);
}

void wf_define_alias(wf_parser *p, wf_alias_name defined, const wf_term *value)
{
    wf_source_span span = defined.span;
    wf_str name = wf_span_text(p, span);
    wf_term *alias = find_to_define(p, name, defined.hash);
    if (!alias) {
        alias = add_alias(p, name, defined.hash, value);
    } else if (wf_child(alias, 0)) {
        refuse_redefinition(p, span, alias);
    } else if (!wf_as(value, WF_LOCATION)) {
        wf_prepare_note(p, span.begin, "defined here");
        wf_fail(p, first_use(p, alias), "'%.*s' is not a location", WF_STR_ARG(name));
    } else {
        wf_alias_define(alias, value);
        if (!--p->undefined_aliases)
            p->awaited_aliases.count = p->next_awaited = 0;
    }
    wf_check_depth(p, span, alias);
    append_definition(p->module, (wf_alias_definition){.alias = alias, .offset = span.begin});
    wf_source_release(p->source, span.begin);
}

const wf_term *wf_find_alias(wf_parser *p, wf_str name)
{
    const wf_term *alias = find_any(p, name, wf_hash(name));
    return alias && wf_child(alias, 0) ? alias : NULL;
}

const wf_term *wf_use_alias(wf_parser *p, wf_source_span span)
{
    const wf_term *alias = wf_find_alias(p, wf_span_text(p, span));
    if (!alias)
        wf_fail(p, span.begin, "alias '%.*s' is not defined above",
                WF_STR_ARG(wf_span_text(p, span)));
    return alias;
}

const wf_term *wf_use_location_alias(wf_parser *p, wf_alias_name used, bool may_follow)
{
    wf_source_span span = used.span;
    wf_str name = wf_span_text(p, span);
    const wf_term *alias = may_follow ? find_any(p, name, used.hash) : wf_use_alias(p, span);
    if (!alias) {
        WF_PUSH(p->scratch, p->awaited_aliases,
                (wf_awaited_alias){add_alias(p, name, used.hash, NULL), span.begin});
        alias = WF_LAST(p->awaited_aliases).alias;
        p->undefined_aliases++;
    }
    if (wf_child(alias, 0) && !wf_as(alias, WF_LOCATION))
        wf_fail(p, span.begin, "'%.*s' is not a location", WF_STR_ARG(name));
    return alias;
}

void wf_finish_aliases(wf_parser *p)
{
    WF_EACH (const wf_awaited_alias, awaited, p->awaited_aliases)
        if (!wf_child(awaited->alias, 0))
            wf_fail(p, awaited->offset, "alias '%.*s' is not defined",
                    WF_STR_ARG(wf_text_of(awaited->alias)));
    if (!wf_body(p->module->root)->first)
        return;
    for (size_t i = p->aliases_before_last_op; i < p->module->aliases.count; i++)
        p->module->aliases.items[i].trailing = true;
}
