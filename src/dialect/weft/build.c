#include "dialect/weft/build.h"

#include "dialect/func_edit.h"
#include "ir/module.h"
#include "ir/type.h"

/* The op's properties and then its attributes, less the cycles that the user gave; NULL if that
 * leaves none. */
static const wf_term *params_of(wf_arena *arena, const weft_op *op)
{
    wf_term_vec entries = {0};
    wf_map keys = {.arena = arena};
    if (wf_given_cycles(op) != WF_UNKNOWN)
        wf_map_add(&keys, WF_STR("cycles"), &keys);
    if (op->properties && !wf_as(op->properties, WF_DICTIONARY))
        WF_PUSH(arena, entries, wf_entry(wf_module_of(op), "properties", op->properties));
    const wf_terms lists[] = {wf_entries(op->properties), wf_entries(op->attributes)};
    for (size_t list = 0; list < WF_COUNT_OF(lists); list++) {
        WF_EACH (const wf_term *const, entry, lists[list]) {
            void **seen = wf_map_slot(&keys, wf_entry_key(*entry));
            if (!*seen)
                WF_PUSH(arena, entries, *entry);
            *seen = &keys;
        }
    }
    return entries.count ? wf_dictionary(wf_module_of(op), WF_TERMS_OF(entries)) : NULL;
}

static const wf_term *count_or_none(weft_module *module, int64_t count)
{
    return count ? wf_int_attr(module, count) : NULL;
}

weft_op *wf_build_compute(wf_arena *arena, wf_cursor where, const wf_compute_parts *parts)
{
    weft_module *module = where.block->module;
    wf_str name =
        wf_unquote(module, wf_str_of(wf_format(arena, "\"%s\"", parts->main->name->full)));
    const struct {
        const char *key;
        const wf_term *value;
    } fields[] = {{"kernel", wf_string_attr(module, name)},
                  {"body", parts->body.data ? wf_symbol_attr(module, parts->body) : NULL},
                  {"outs", wf_int_attr(module, (int64_t)parts->out_count)},
                  {"cycles", wf_int_attr(module, parts->cycles)},
                  {"stream_cycles", count_or_none(module, parts->stream_cycles)},
                  {"stream_bytes", count_or_none(module, parts->stream_bytes)},
                  {"estimated", parts->is_estimated ? module->unit : NULL},
                  {"scratch", count_or_none(module, parts->scratch)},
                  {"params", parts->body.data ? NULL : params_of(arena, parts->main)}};
    const wf_term *entries[WF_COUNT_OF(fields)];
    size_t count = 0;
    for (size_t i = 0; i < WF_COUNT_OF(fields); i++)
        if (fields[i].value)
            entries[count++] = wf_entry(module, fields[i].key,
                                        fields[i].value == module->unit ? NULL : fields[i].value);
    return wf_op_create(
        where, &(wf_op_parts){.code = WF_OP_COMPUTE,
                              .operands = parts->operands,
                              .attributes = wf_dictionary(module, (wf_terms){entries, count}),
                              .origin = parts->main});
}

weft_op *wf_build_estimated_copy(wf_cursor where, weft_value *from, weft_value *to, int64_t cycles,
                                 const weft_op *origin)
{
    weft_module *module = where.block->module;
    const wf_term *attributes =
        wf_dictionary(module, WF_TERMS(wf_entry(module, "cycles", wf_int_attr(module, cycles)),
                                       wf_entry(module, "estimated", NULL)));
    return wf_op_create(where, &(wf_op_parts){.code = WF_OP_COPY,
                                              .operands = WF_VALUES(from, to),
                                              .attributes = attributes,
                                              .origin = origin});
}

weft_op *wf_build_kernel_body(wf_cursor where, const weft_op *origin)
{
    weft_module *module = where.block->module;
    weft_op *func = wf_build_private_function(
        where, WF_STR(""), wf_function_type(module, (wf_terms){0}, (wf_terms){0}), origin);
    wf_set_attr(func, "weft.kernel", wf_unit_attr(module));
    wf_region_append(wf_region(func, 0), wf_block_create(module));
    return func;
}

const wf_term *wf_layout_attributes(weft_module *module, const wf_term *layout)
{
    return wf_dictionary_with(module, NULL, "weft.layout", layout);
}

const wf_term *wf_result_layout(const weft_op *func, size_t index)
{
    return wf_lookup(wf_func_attrs(func, "res_attrs", index), "weft.layout");
}

static void set_layouts(wf_arena *arena, weft_op *func, const char *list, wf_terms layouts)
{
    const wf_term **dictionaries = WF_NEW_ARRAY(arena, const wf_term *, layouts.count);
    bool changed = false;
    for (size_t i = 0; i < layouts.count; i++) {
        dictionaries[i] = wf_func_attrs(func, list, i);
        if (layouts.items[i])
            dictionaries[i] = wf_dictionary_with(wf_module_of(func), dictionaries[i], "weft.layout",
                                                 layouts.items[i]);
        changed |= layouts.items[i] != NULL;
    }
    if (changed)
        wf_func_set_attrs(func, list, (wf_terms){dictionaries, layouts.count});
}

void wf_set_argument_layouts(wf_arena *arena, weft_op *func, wf_terms layouts)
{
    set_layouts(arena, func, "arg_attrs", layouts);
}

void wf_set_result_layouts(wf_arena *arena, weft_op *func, wf_terms layouts)
{
    set_layouts(arena, func, "res_attrs", layouts);
}

static const char *const owner_keys[] = {[WF_RESULT_IS_ARGUMENT] = "weft.alias_of_argument",
                                         [WF_RESULT_IS_RESULT] = "weft.alias_of_result",
                                         [WF_RESULT_IS_STATIC] = "weft.static"};

wf_result_owner wf_owner_of_result(const weft_op *func, size_t index)
{
    wf_result_owner owner = {WF_RESULT_IS_STATIC, 0};
    for (; owner.kind != WF_RESULT_IS_NEW; owner.kind--) {
        const wf_term *value =
            wf_lookup(wf_func_attrs(func, "res_attrs", index), owner_keys[owner.kind]);
        owner.index = (size_t)wf_int_or(value, 0);
        if (value)
            break;
    }
    return owner;
}

void wf_set_owner_of_result(wf_arena *arena, weft_op *func, size_t index, wf_result_owner owner)
{
    if (owner.kind == WF_RESULT_IS_NEW)
        return;
    weft_module *module = wf_module_of(func);
    size_t count = wf_function_results(wf_func_type(func)).count;
    const wf_term **dictionaries = WF_NEW_ARRAY(arena, const wf_term *, count);
    for (size_t i = 0; i < count; i++)
        dictionaries[i] = wf_func_attrs(func, "res_attrs", i);
    dictionaries[index] = wf_dictionary_with(module, dictionaries[index], owner_keys[owner.kind],
                                             owner.kind == WF_RESULT_IS_STATIC
                                                 ? module->unit
                                                 : wf_int_attr(module, (int64_t)owner.index));
    wf_func_set_attrs(func, "res_attrs", (wf_terms){dictionaries, count});
    wf_release(arena, (void *)dictionaries, count * sizeof *dictionaries);
}

bool wf_is_plan_attribute(const wf_term *entry)
{
    wf_str key = wf_entry_key(entry);
    for (size_t i = WF_RESULT_IS_ARGUMENT; i < WF_COUNT_OF(owner_keys); i++)
        if (wf_str_is(key, owner_keys[i]))
            return false;
    return wf_str_starts(key, "weft.");
}
