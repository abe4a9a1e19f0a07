/* Finding and dropping what mlir-opt would refuse. */
#include "passes/upstream/upstream.h"

#include "dialect/weft/build.h"
#include "ir/rewrite.h"
#include "ir/type.h"

static bool is_foreign_itself(const wf_term *term)
{
    if (term->kind == WF_DIALECT_TYPE || term->kind == WF_DIALECT_ATTR) {
        wf_str name = wf_str_slice(wf_text_of(term), 1, wf_text_of(term).length);
        return !wf_is_upstream_name(wf_str_split(&name, '<'));
    }
    return term->kind == WF_TILE_TYPE || term->kind == WF_LAYOUT;
}

static bool is_foreign_term(wf_map *known, const wf_term *term)
{
    static const bool answers[] = {false, true};
    term = wf_resolve(term);
    if (!term)
        return false;
    const bool *answer = wf_map_get(known, WF_KEY(term));
    if (answer)
        return *answer;
    bool is_foreign = is_foreign_itself(term);
    for (size_t i = 0; i < term->child_count && !is_foreign; i++)
        is_foreign = is_foreign_term(known, term->children[i]);
    *wf_map_slot(known, WF_KEY(term)) = (void *)&answers[is_foreign];
    return is_foreign;
}

static bool is_foreign_op(wf_map *known, const weft_op *op)
{
    if (wf_code(op) == WF_OP_FILE)
        return false;
    if (wf_code(op) == WF_OP_FUNC)
        return is_foreign_term(known, wf_func_type(op));
    bool is_foreign = !wf_is_upstream_name(wf_str_of(op->name->full)) ||
                      is_foreign_term(known, op->properties) ||
                      is_foreign_term(known, wf_syntax(op));
    for (size_t i = 0; i < op->result_count; i++)
        is_foreign |= is_foreign_term(known, wf_result(op, i)->type);
    return is_foreign;
}

weft_op *wf_first_foreign_op(wf_map *known, weft_op *root)
{
    WF_WALK (op, root)
        if (is_foreign_op(known, op))
            return op;
    return NULL;
}

static const wf_term *upstream_memref(void *user, const wf_term *term, uint32_t offset)
{
    (void)user, (void)offset;
    if (term->kind == WF_ALIAS || !wf_is_memref(term))
        return term;
    if (wf_memref_space(term))
        term = wf_shaped_type(term->module, term->kind, wf_ints_of(term),
                              (wf_terms){term->children, term->child_count - 1});
    return wf_with_stored_elements(term);
}

static const wf_term *stripped(wf_map *known, const wf_term *dictionary)
{
    wf_terms entries = wf_entries(dictionary);
    wf_term_vec kept = {0};
    WF_EACH (const wf_term *const, entry, entries)
        if (!wf_is_plan_attribute(*entry) && !is_foreign_term(known, *entry))
            WF_PUSH(known->arena, kept, *entry);
    if (kept.count == entries.count)
        return dictionary;
    return kept.count ? wf_dictionary(dictionary->module, WF_TERMS_OF(kept)) : NULL;
}

static void strip_list(wf_map *known, weft_op *func, const char *list)
{
    wf_term_vec kept = {0};
    while (wf_func_attrs(func, list, kept.count))
        WF_PUSH(known->arena, kept, stripped(known, wf_func_attrs(func, list, kept.count)));
    wf_func_set_attrs(func, list, WF_TERMS_OF(kept));
}

void wf_strip_foreign(wf_map *known, weft_module *module)
{
    wf_rewrite_module(module, upstream_memref, NULL);
    /* An alias may now name something else. */
    *known = (wf_map){.arena = known->arena};
    WF_WALK (op, module->root) {
        if (wf_code(op) == WF_OP_FUNC) {
            strip_list(known, op, "arg_attrs");
            strip_list(known, op, "res_attrs");
        }
        const wf_term *type = wf_code(op) == WF_OP_FUNC ? wf_func_type(op) : NULL;
        op->attributes = stripped(known, op->attributes);
        /* The older generic form has the type among the attributes. */
        if (type && !wf_func_type(op))
            wf_set_function_type(op, type);
    }
    size_t kept = 0;
    WF_EACH (const wf_alias_definition, definition, module->aliases)
        if (wf_as(definition->alias, WF_LOCATION) || !is_foreign_term(known, definition->alias))
            module->aliases.items[kept++] = *definition;
    module->aliases.count = kept;
}
