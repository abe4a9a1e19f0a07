/* Which value or block a name means. Each %name has one entry, holding its innermost definition;
 * a log of what definitions replaced puts things back when a region closes. */
#include "grammar/reader.h"

typedef struct definition {
    weft_value *values; /* NULL if there is none */
    uint32_t count, depth;
} definition;

/* It is in the module's arena, since all values of this name point at its first member. */
typedef struct wf_name_entry {
    wf_str name;
    definition now;
    size_t newest_forward; /* 1 + its index, or 0 */
} name_entry;

typedef struct wf_shadowed {
    name_entry *entry;
    definition before;
} shadowed;

/* A use that came before its definition. */
typedef struct wf_forward {
    wf_use *use;
    wf_value_name name;
    const wf_term *type;
    size_t older; /* 1 + the index of the one before it with this name, or 0 */
} forward;

typedef struct wf_label {
    weft_block *block;
    uint32_t offset; /* of its definition, or else of its first use */
} label;

uint32_t wf_read_result_number(wf_parser *p, wf_source_span span, uint32_t mark)
{
    uint64_t number;
    if (!wf_parse_unsigned(wf_span_text(p, (wf_source_span){mark + 1, span.end}), &number) ||
        number > INT32_MAX)
        wf_fail(p, span.begin, "this result number is too large");
    return (uint32_t)number;
}

static name_entry *add_entry(wf_parser *p, wf_str name)
{
    name_entry *entry = wf_alloc(p->module->arena, sizeof *entry + name.length);
    *entry = (name_entry){.name = {memcpy(entry + 1, name.data, name.length), name.length}};
    return entry;
}

/* Most names are numbers in rising order, which an array finds with no hash and no cache miss.
 * NULL for any other name, and for a number too large for an input of this size. */
static name_entry **numbered_slot(wf_parser *p, wf_str name)
{
    enum {
        BYTES_PER_SLOT = 16
    };
    size_t number = 0, limit = p->length / BYTES_PER_SLOT;
    if (name.data[0] == '0' && name.length > 1)
        return NULL;
    for (size_t i = 0; i < name.length; i++) {
        number = number * 10 + (size_t)(name.data[i] - '0');
        if (!wf_is_digit(name.data[i]) || number > limit)
            return NULL;
    }
    while (p->numbered_values.count <= number)
        WF_PUSH(p->scratch, p->numbered_values, NULL);
    return &p->numbered_values.items[number];
}

const wf_str *wf_intern_name(wf_parser *p, wf_str name)
{
    name_entry **slot = numbered_slot(p, name);
    if (slot) {
        if (!*slot)
            *slot = add_entry(p, name);
        return &(*slot)->name;
    }
    uint32_t hash = wf_hash(name);
    name_entry *entry = wf_table_find(&p->values, hash, wf_starts_with_key, &name);
    if (!entry) {
        entry = add_entry(p, name);
        wf_table_add(p->scratch, &p->values, hash, entry);
    }
    return &entry->name;
}

static name_entry *entry_of(const wf_str *interned_name)
{
    return (name_entry *)interned_name;
}

static bool is_visible(const wf_parser *p, const definition *found)
{
    return found->values && found->depth >= wf_current_scope(p)->visible_from;
}

const weft_value *wf_find_value(const wf_parser *p, const wf_str *name)
{
    const definition *found = &entry_of(name)->now;
    return is_visible(p, found) ? found->values : NULL;
}

const wf_term *wf_type_of_name(const wf_parser *p, const wf_value_name *name)
{
    const definition *found = &entry_of(name->name)->now;
    return is_visible(p, found) && name->number < found->count ? found->values[name->number].type
                                                               : NULL;
}

bool wf_is_own_binding(const wf_parser *p, const wf_str *name)
{
    const definition *found = &entry_of(name)->now;
    return found->values && found->values->bound && found->depth == p->scopes.count;
}

static void link_use(wf_parser *p, wf_use *use, const wf_value_name *name, const wf_term *type,
                     const definition *found)
{
    if (name->number >= found->count) {
        wf_prepare_note(p, found->values->offset, "defined here");
        wf_fail(p, name->offset, "'%%%.*s' has no result #%u", WF_STR_ARG(*name->name),
                name->number);
    }
    weft_value *value = &found->values[name->number];
    if (!value->type)
        value->type = type;
    if (type && !wf_same(type, value->type)) {
        wf_prepare_note(p, value->offset, "defined here");
        wf_fail(p, name->offset, "'%%%.*s' is used as %s, but its type is %s",
                WF_STR_ARG(*name->name), wf_spell(p->scratch, type),
                wf_spell(p->scratch, value->type));
    }
    wf_use_set(use, value);
    wf_use_set_type(use, type);
    use->offset = name->offset;
    use->spells_zero = name->numbered && !wf_shares_name(value);
    use->omits_zero = !name->numbered && wf_shares_name(value);
}

void wf_resolve_use(wf_parser *p, wf_use *use, const wf_value_name *name, const wf_term *type)
{
    name_entry *entry = entry_of(name->name);
    if (is_visible(p, &entry->now)) {
        link_use(p, use, name, type, &entry->now);
        return;
    }
    WF_PUSH(p->scratch, p->forwards, (forward){use, *name, type, entry->newest_forward});
    entry->newest_forward = p->forwards.count;
}

void wf_define_values(wf_parser *p, const wf_str *name, weft_value *first, size_t count)
{
    const wf_scope *scope = wf_current_scope(p);
    name_entry *entry = entry_of(name);
    if (entry->now.values && entry->now.depth >= scope->unique_from && !first->bound) {
        wf_prepare_note(p, entry->now.values->offset, "first defined here");
        wf_fail(p, first->offset, "'%%%.*s' is already defined", WF_STR_ARG(*name));
    }
    for (size_t i = 0; i < count; i++)
        first[i].name = name;
    WF_PUSH(p->scratch, p->shadowed, (shadowed){entry, entry->now});
    entry->now = (definition){first, (uint32_t)count, (uint32_t)p->scopes.count};
    while (!first->bound && entry->newest_forward > scope->forward_base) {
        const forward *waiting = &p->forwards.items[entry->newest_forward - 1];
        link_use(p, waiting->use, &waiting->name, waiting->type, &entry->now);
        entry->newest_forward = waiting->older;
    }
}

static void undo_definitions(wf_parser *p, size_t base)
{
    for (; p->shadowed.count > base; p->shadowed.count--)
        WF_LAST(p->shadowed).entry->now = WF_LAST(p->shadowed).before;
}

void wf_drop_bindings(wf_parser *p)
{
    undo_definitions(p, wf_current_scope(p)->op_shadowed_base);
}

static label *label_of(wf_parser *p, wf_source_span span)
{
    const weft_region *region = wf_current_scope(p)->region;
    wf_str name = wf_span_text(p, (wf_source_span){span.begin + 1, span.end});
    p->line.length = 0;
    wf_put_bytes(&p->line, &region, sizeof(weft_region *));
    wf_put_str(&p->line, name);
    void **slot = wf_map_slot(&p->labels, wf_text_str(&p->line));
    if (!*slot) {
        label *added = *slot = WF_NEW(p->scratch, label);
        *added = (label){wf_block_create(p->module), span.begin};
        added->block->label = name;
        WF_PUSH(p->scratch, p->region_labels, added);
    }
    return *slot;
}

void wf_push_successor(wf_parser *p, wf_source_span name)
{
    weft_block *block = label_of(p, name)->block;
    WF_PUSH(p->scratch, p->successors, block);
}

void wf_add_arguments(wf_parser *p, weft_block *block, size_t base)
{
    for (size_t i = base; i < p->arguments.count; i++) {
        const wf_argument *argument = &p->arguments.items[i];
        weft_value *value = wf_block_add_argument(block, argument->type);
        value->name = argument->name.name;
        value->offset = argument->name.offset;
        wf_as_argument(value)->location = argument->location;
    }
    p->arguments.count = base;
}

static void enter_block(wf_parser *p, weft_block *block, size_t argument_base)
{
    wf_scope *scope = wf_current_scope(p);
    wf_region_append(scope->region, block);
    scope->block = block;
    wf_add_arguments(p, block, argument_base);
    WF_EACH (weft_value *, argument, block->arguments)
        wf_define_values(p, (*argument)->name, *argument, 1);
}

void wf_start_block(wf_parser *p, wf_source_span name)
{
    label *found = label_of(p, name);
    if (found->block->region) {
        wf_prepare_note(p, found->offset, "first defined here");
        wf_fail(p, name.begin, "'^%.*s' is already defined", WF_STR_ARG(found->block->label));
    }
    const weft_block *before = wf_current_scope(p)->block;
    if (before && !before->first && !before->label.length)
        wf_fail(p, name.begin, "the entry block's arguments are named above, so it takes no label");
    found->offset = name.begin;
    enter_block(p, found->block, wf_current_scope(p)->base.arguments);
}

weft_block *wf_current_block(wf_parser *p)
{
    if (!wf_current_scope(p)->block)
        enter_block(p, wf_block_create(p->module), p->arguments.count);
    return wf_current_scope(p)->block;
}

static void push_scope(wf_parser *p, wf_scope scope, size_t argument_base)
{
    scope.base = (wf_marks){.terms = p->terms.count,
                            .results = p->results.count,
                            .operands = p->operands.count,
                            .arguments = argument_base,
                            .regions = p->regions.count,
                            .successors = p->successors.count,
                            .mentions = p->mentions.count,
                            .bindings = p->bindings.count,
                            .raw = p->raw.length};
    scope.shadowed_base = p->shadowed.count;
    scope.forward_base = p->forwards.count;
    scope.label_base = p->region_labels.count;
    if (p->scopes.count < p->deepest_scope) {
        scope.opaque = p->scopes.items[p->scopes.count].opaque;
        scope.formatted = p->scopes.items[p->scopes.count].formatted;
    }
    WF_PUSH(p->scratch, p->scopes, scope);
    if (p->scopes.count > p->deepest_scope)
        p->deepest_scope = p->scopes.count;
}

void wf_reset_stacks(wf_parser *p)
{
    const wf_marks *base = &wf_current_scope(p)->base;
    p->terms.count = base->terms;
    p->results.count = base->results;
    p->operands.count = base->operands;
    p->arguments.count = base->arguments;
    p->regions.count = base->regions;
    p->successors.count = base->successors;
    p->mentions.count = base->mentions;
    p->bindings.count = base->bindings;
}

void wf_close_region(wf_parser *p)
{
    const wf_scope *scope = wf_current_scope(p);
    for (size_t i = scope->label_base; i < p->region_labels.count; i++) {
        const label *used = p->region_labels.items[i];
        if (!used->block->region)
            wf_fail(p, used->offset, "this region has no block '^%.*s'",
                    WF_STR_ARG(used->block->label));
    }
    p->region_labels.count = scope->label_base;
    if (scope->visible_from == p->scopes.count) {
        for (size_t i = scope->forward_base; i < p->forwards.count; i++) {
            const forward *waiting = &p->forwards.items[i];
            if (!waiting->use->value)
                wf_fail(p, waiting->name.offset, "'%%%.*s' is not defined",
                        WF_STR_ARG(*waiting->name.name));
        }
        p->forwards.count = scope->forward_base;
    }
    undo_definitions(p, scope->shadowed_base);
    p->scopes.count--;
}

void wf_open_region(wf_parser *p, wf_source_span brace)
{
    if (p->scopes.count > WF_MAX_NESTING)
        wf_fail(p, brace.begin, "nesting is too deep: the limit is %d regions", WF_MAX_NESTING);
    const wf_scope *outer = wf_current_scope(p);
    size_t depth = p->scopes.count + 1, argument_base = outer->base.arguments;
    bool isolated = outer->name->traits & WF_IS_ISOLATED;
    /* An op that weft does not verify may be isolated, so its names may repeat those outside. */
    wf_scope scope = {.region = wf_region_create(p->module),
                      .visible_from = isolated ? depth : outer->visible_from,
                      .unique_from = isolated || outer->reading_opaque || outer->reading_formatted
                                         ? depth
                                         : outer->unique_from,
                      .within_unknown_op = outer->within_unknown_op || outer->reading_opaque ||
                                           outer->name->code == WF_OP_OTHER};
    bool named = p->arguments.count > argument_base && p->arguments.items[argument_base].name.name;
    WF_PUSH(p->scratch, p->regions, scope.region);
    push_scope(p, scope, argument_base);
    if (named)
        enter_block(p, wf_block_create(p->module), argument_base);
    p->arguments.count = argument_base;
}

void wf_open_file(wf_parser *p)
{
    weft_op *root = p->module->root;
    push_scope(p,
               (wf_scope){.region = wf_region(root, 0),
                          .block = wf_body(root),
                          .visible_from = 1,
                          .unique_from = 1},
               0);
}

void wf_close_file(wf_parser *p)
{
    wf_close_region(p);
    wf_finish_aliases(p);
    p->module->names_unsettled = false;
}
