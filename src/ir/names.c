/* Names are settled one outermost function at a time. MLIR's parser does not let a function reuse a
 * name defined around it, so the few names outside all functions are taken everywhere. */
#include "ir/names.h"

#include "ir/module.h"

enum {
    LONGEST_STEM = 64 /* or a chain of values, each named after the last, would be quadratic */
};

typedef struct name_entry {
    const weft_op *taken_in; /* a function, or the root for everywhere */
    const weft_op *counted_in;
    int64_t next_number; /* to try after this name, within `counted_in` */
} name_entry;

typedef struct namer {
    weft_module *module;
    const weft_op *scope;
    wf_map names;
    wf_text draft;
} namer;

static weft_module *module_of(const weft_value *value)
{
    return wf_value_op(value) ? wf_module_of(wf_value_op(value)) : wf_argument_block(value)->module;
}

static bool is_number(wf_str name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!wf_is_digit(name.data[i]))
            return false;
    return true;
}

bool wf_has_numbered_name(const weft_value *value)
{
    return value->name && is_number(*value->name);
}

/* The results of %name:count share a name, so one that gets its own breaks up the group. */
static void leave_group(weft_value *value)
{
    weft_value *first = value - value->group_index;
    for (size_t i = 0, count = value->is_grouped ? wf_group_size(first) : 0; i < count; i++) {
        first[i].group_index = 0;
        first[i].is_grouped = false;
        first[i].name_is_hint = true;
    }
}

void wf_name_value(weft_value *value, wf_str hint)
{
    if (value->bound)
        return;
    weft_module *module = module_of(value);
    wf_text *name = wf_template(module);
    if (!is_number(hint) && wf_is_digit(hint.data[0]))
        wf_put_char(name, 'v');
    for (size_t i = 0; i < hint.length; i++)
        wf_put_bytes(name, wf_is_word(hint.data[i]) || hint.data[i] == '-' ? &hint.data[i] : "_",
                     1);
    value->name = wf_keep_name(module, wf_text_str(name));
    value->name_is_hint = module->names_unsettled = true;
    leave_group(value);
}

void wf_name_after(weft_value *value, const weft_value *other, const char *suffix)
{
    wf_text *hint = &module_of(value)->key;
    hint->length = 0;
    wf_put_str(hint, wf_name_of(other));
    if (*suffix && hint->length > LONGEST_STEM)
        hint->length = LONGEST_STEM;
    if (wf_shares_name(other)) {
        wf_put_char(hint, '_');
        wf_put_int(hint, other->group_index);
    }
    wf_put(hint, suffix + (!hint->length && *suffix == '_'));
    wf_name_value(value, wf_text_str(hint));
}

void wf_unsettle_names(weft_op *op)
{
    wf_module_of(op)->names_unsettled = true;
    WF_WALK (inner, op) {
        for (size_t i = 0; i < inner->result_count; i++)
            wf_result(inner, i)->name_is_hint |= wf_result(inner, i)->name != NULL;
        WF_EACH_CHILD_BLOCK (block, inner)
            WF_EACH (weft_value *, argument, block->arguments)
                (*argument)->name_is_hint = true;
    }
}

static name_entry *entry_of(namer *n, wf_str name)
{
    void **slot = wf_map_slot(&n->names, name);
    if (!*slot)
        *slot = WF_NEW(n->names.arena, name_entry);
    return *slot;
}

/* False if it was taken already. */
static bool take(namer *n, wf_str name)
{
    name_entry *entry = entry_of(n, name);
    if (entry->taken_in == n->scope || entry->taken_in == n->module->root)
        return false;
    entry->taken_in = n->scope;
    return true;
}

static bool needs_name(const weft_value *value)
{
    return value->name_is_hint || (!value->name && (wf_argument_block(value) || value->uses));
}

/* An op names all of its results or none. */
static bool results_need_names(const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        if (needs_name(wf_result(op, i)))
            return true;
    return false;
}

static bool op_needs_names(const weft_op *op)
{
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            if (needs_name(*argument))
                return true;
    return results_need_names(op);
}

wf_terms wf_opaque_pieces(const weft_op *op)
{
    return op->form == WF_FORM_OPAQUE ? wf_children(wf_syntax(op)) : WF_NO_TERMS;
}

wf_str wf_bound_name(const wf_term *piece)
{
    bool binds = piece->kind == WF_TEXT && wf_str_starts(wf_text_of(piece), "%");
    return binds ? wf_str_slice(wf_text_of(piece), 1, wf_text_of(piece).length) : WF_STR("");
}

static void take_settled(namer *n, const weft_value *value)
{
    if (value->name && !value->name_is_hint && !value->group_index)
        take(n, wf_name_of(value));
}

static void take_names_of(namer *n, const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        take_settled(n, wf_result(op, i));
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            take_settled(n, *argument);
    WF_EACH (const wf_term *const, piece, wf_opaque_pieces(op))
        if (wf_bound_name(*piece).length)
            take(n, wf_bound_name(*piece));
}

/* The hint if it is free, or else the hint with the first number that makes it so. */
static const wf_str *fresh_name(namer *n, const wf_str *hint, const char *fallback)
{
    if (hint && take(n, *hint))
        return hint;
    bool has_stem = hint && !is_number(*hint);
    wf_str stem = has_stem ? *hint : wf_str_of(fallback);
    name_entry *counter = entry_of(n, stem);
    if (counter->counted_in != n->scope)
        counter->next_number = has_stem;
    counter->counted_in = n->scope;
    do {
        n->draft.length = 0;
        wf_put_str(&n->draft, stem);
        wf_put(&n->draft, has_stem ? "_" : "");
        wf_put_int(&n->draft, counter->next_number++);
    } while (!take(n, wf_text_str(&n->draft)));
    return wf_keep_name(n->module, wf_text_str(&n->draft));
}

static void settle_group(namer *n, weft_value *first, size_t count)
{
    if (first->name && !first->name_is_hint)
        return;
    const wf_str *name = fresh_name(n, first->name, wf_argument_block(first) ? "arg" : "");
    for (size_t i = 0; i < count; i++) {
        first[i].name = name;
        first[i].name_is_hint = false;
    }
}

static void group_if_nameless(weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        if (wf_result(op, i)->name)
            return;
    for (uint32_t i = 0; i < op->result_count; i++) {
        wf_result(op, i)->group_index = i & WF_MAX_GROUP_INDEX;
        wf_result(op, i)->is_grouped = op->result_count > 1;
    }
}

static void settle_op(namer *n, weft_op *op)
{
    if (results_need_names(op)) {
        group_if_nameless(op);
        for (size_t i = 0, count; i < op->result_count; i += count) {
            count = wf_group_size(wf_result(op, i));
            settle_group(n, wf_result(op, i), count);
        }
    }
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            settle_group(n, *argument, 1);
}

static void settle_scope(namer *n, weft_op *scope)
{
    const weft_op *needy = scope;
    while (needy && !op_needs_names(needy))
        needy = wf_walk_next(needy, scope);
    if (!needy)
        return;
    n->scope = scope;
    WF_WALK (op, scope)
        take_names_of(n, op);
    /* Values with no name get the numbers that are left by those that ask for one. */
    WF_WALK (op, scope) {
        weft_value *only = op->result_count == 1 ? wf_result(op, 0) : NULL;
        if (only && only->name_is_hint && wf_has_numbered_name(only) && take(n, *only->name))
            only->name_is_hint = false;
    }
    WF_WALK (op, scope)
        settle_op(n, op);
}

wf_str wf_fresh_label(wf_labels *labels)
{
    if (!labels->next_number && labels->region->first != labels->region->last) {
        WF_EACH_BLOCK (block, labels->region)
            *wf_map_slot(&labels->taken, block->label) = block;
    }
    for (;;) {
        wf_str label = wf_str_of(wf_format(labels->taken.arena, "bb%zu", labels->next_number++));
        if (!wf_map_get(&labels->taken, label))
            return label;
    }
}

/* An entry block cannot be a successor, so the printer labels it only if it must. */
static void label_blocks(namer *n, const weft_op *op)
{
    for (size_t i = 0; i < wf_region_count(op); i++) {
        wf_labels labels = {.region = wf_region(op, i), .taken.arena = n->names.arena};
        WF_EACH_BLOCK (block, wf_region(op, i)) {
            if (block->label.length || block == wf_region(op, i)->first)
                continue;
            if (!labels.next_number)
                wf_fresh_label(&labels);
            block->label = *wf_keep_name(n->module, wf_fresh_label(&labels));
        }
    }
}

/* The ops outside all functions, and the outermost functions themselves. */
static weft_op *next_outer_op(const weft_op *op, const weft_op *root)
{
    return wf_code(op) == WF_OP_FUNC ? wf_walk_past(op, root) : wf_walk_next(op, root);
}

void wf_settle_names(weft_module *module)
{
    if (!module->names_unsettled)
        return;
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    weft_op *root = module->root;
    namer n = {module, root, {.arena = scratch}, {.arena = scratch}};
    for (const weft_op *op = root; op; op = next_outer_op(op, root))
        if (wf_code(op) != WF_OP_FUNC)
            take_names_of(&n, op);
    for (weft_op *op = root; op; op = next_outer_op(op, root))
        if (wf_code(op) == WF_OP_FUNC)
            settle_scope(&n, op);
    settle_scope(&n, root);
    WF_WALK (op, root)
        label_blocks(&n, op);
    module->names_unsettled = false;
    wf_arena_close(scratch);
}

void wf_put_value(wf_text *text, const weft_value *value)
{
    wf_put_char(text, '%');
    wf_put_str(text, wf_name_of(value));
    if (wf_shares_name(value)) {
        wf_put_char(text, '#');
        wf_put_int(text, value->group_index);
    }
}

const char *wf_spell_value(wf_arena *arena, const weft_value *value)
{
    wf_text text = {.arena = arena};
    wf_put_value(&text, value);
    return value->name ? wf_text_c(&text) : "an unnamed value";
}
