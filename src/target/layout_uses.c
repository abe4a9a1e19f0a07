#include "target/layout_uses.h"

#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/rewrite.h"
#include "ir/type.h"

static void add_use(wf_layout_uses *uses, wf_layout_use use)
{
    if (!wf_as(use.layout, WF_LAYOUT))
        return;
    const wf_term *meaning[] = {wf_canonical(use.type), wf_canonical(use.layout)};
    void **seen = wf_map_slot(&uses->seen, WF_KEY(meaning));
    use.repeated = *seen != NULL;
    *seen = uses;
    WF_PUSH(uses->arena, uses->all, use);
}

static void add_bare(wf_layout_uses *uses, const wf_term *term)
{
    if (term && term->kind == WF_ALIAS && wf_as(term, WF_LAYOUT))
        WF_PUSH(uses->arena, uses->bare, term);
}

static const wf_term *visit_term(void *user, const wf_term *term, uint32_t offset)
{
    wf_layout_uses *uses = user;
    if (term->kind == WF_DIALECT_ATTR && wf_is_layout(term)) {
        uses->readable =
            wf_error_at(uses->module, offset, "cannot read the layout %s: expected " WF_LAYOUT_FORM,
                        wf_spell(uses->arena, term));
    } else if (term->kind == WF_TENSOR_TYPE) {
        add_use(uses, (wf_layout_use){
                          .type = term, .layout = wf_tensor_encoding(term), .offset = offset});
    } else if (!wf_is_layout_entry(term)) {
        WF_EACH (const wf_term *const, child, wf_children(term))
            add_bare(uses, *child);
    }
    return term;
}

static void add_attribute(wf_layout_uses *uses, wf_layout_use use)
{
    if (wf_as(use.type, WF_MEMREF_TYPE))
        add_use(uses, use);
    else
        add_bare(uses, use.layout);
}

static void add_signature(wf_layout_uses *uses, weft_op *func, const char *list, wf_terms types)
{
    const weft_block *body = strcmp(list, "arg_attrs") == 0 ? wf_body(func) : NULL;
    for (size_t i = 0; i < types.count; i++) {
        const wf_term *layout = wf_layout_in(wf_func_attrs(func, list, i));
        uint32_t offset = body ? body->arguments.items[i]->offset : WF_NOWHERE;
        add_attribute(uses, (wf_layout_use){.type = types.items[i],
                                            .layout = layout,
                                            .offset = offset == WF_NOWHERE ? func->offset : offset,
                                            .op = func,
                                            .list = list,
                                            .index = i});
    }
}

wf_layout_uses wf_find_layout_uses(wf_arena *arena, weft_module *module)
{
    wf_layout_uses uses = {
        .module = module, .arena = arena, .seen = {.arena = arena}, .readable = true};
    wf_rewrite_module(module, visit_term, &uses);
    WF_WALK (op, module->root) {
        add_attribute(&uses,
                      (wf_layout_use){.type = op->result_count == 1 ? wf_result(op, 0)->type : NULL,
                                      .layout = wf_layout_of_op(op),
                                      .offset = op->offset,
                                      .op = op});
        if (wf_code(op) == WF_OP_FUNC) {
            add_signature(&uses, op, "arg_attrs", wf_function_inputs(wf_func_type(op)));
            add_signature(&uses, op, "res_attrs", wf_function_results(wf_func_type(op)));
        }
    }
    return uses;
}

bool wf_layout_use_fit(const wf_layout_uses *uses, const wf_layout_use *use, bool tile_padding,
                       wf_layout_fit *fit)
{
    const char *fault = wf_layout_fit_to(uses->arena, use->layout, use->type, tile_padding, fit);
    if (fault && !use->repeated)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_ERROR, "%s", fault);
    return !fault;
}

void wf_layout_use_report(const wf_layout_uses *uses, const wf_layout_use *use,
                          weft_severity severity, const char *format, ...)
{
    weft_module *module = uses->module;
    const wf_term *type = wf_resolve(use->type);
    if (wf_is_tensor(type))
        type = wf_shaped_type(module, WF_TENSOR_TYPE, wf_ints_of(type),
                              WF_TERMS(wf_element_type(type)));
    wf_text text = {.arena = uses->arena};
    wf_put(&text, "layout ");
    if (use->layout->kind == WF_ALIAS)
        wf_putf(&text, "%s ", wf_spell(uses->arena, use->layout));
    wf_putf(&text, "of %s: ", wf_spell(uses->arena, type));
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(&text, format, arguments);
    va_end(arguments);
    wf_report(&module->context->reporter, severity, module->source, use->offset, "%s",
              wf_text_c(&text));
}

const char *wf_spell_shard(wf_arena *arena, wf_ints shard, wf_cell cell)
{
    int64_t bytes = wf_mul(wf_product(shard.items, shard.count), cell.bytes);
    wf_text text = {.arena = arena};
    wf_put_shape(&text, shard.count ? shard : WF_INTS(1));
    wf_put(&text, wf_is_tile(cell) ? " tiles" : " elements");
    if (bytes != WF_UNKNOWN)
        wf_putf(&text, " (%s B)", wf_grouped(bytes).text);
    return wf_text_c(&text);
}
