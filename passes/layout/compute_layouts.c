/* compute-layouts: give every layout the map and shard that its tensor calls for.
 *
 *   tensor<1x1024xbf16, #ttnn.ttnn_layout<..., <8x8>, memref<1x4x!tt.tile<32x32, bf16>, #l1>, ...>>
 *   tensor<1x1024xbf16, #ttnn.ttnn_layout<..., <8x8>, memref<1x1x!tt.tile<32x32, bf16>, #l1>, ...>>
 *
 * Every use is worked out before anything changes, so a file with errors is left as it was. A
 * layout behind an alias stays behind one: each different result is a variant of the alias,
 * defined right after it, and the first takes its place if nothing still needs the old value. */
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/rewrite.h"
#include "ir/type.h"
#include "passes/manager/pass.h"
#include "target/layout_config.h"
#include "target/layout_uses.h"

static const wf_option options[] = {
    {"tile-padding", WF_OPTION_BOOL, "true", WF_TILE_PADDING_HELP, NULL},
};

/* An alias and its variants. */
typedef struct family {
    bool needed;   /* something still refers to the old value */
    size_t suffix; /* the last one tried */
    wf_term_vec variants;
} family;

typedef struct change {
    const wf_layout_use *use;
    const wf_term *layout; /* corrected, and later its alias */
    const char *remark;
} change;

typedef struct state {
    weft_module *module;
    wf_arena *arena;
    wf_layout_uses uses;
    WF_VEC(change) changes;
    wf_map families; /* by alias */
    wf_map variants; /* by alias and meaning */
    wf_map names;    /* of all aliases */
    wf_map layouts;  /* the new one for a tensor, by tensor_key */
    wf_text key;
} state;

static family *family_of(state *s, const wf_term *alias)
{
    void **slot = wf_map_slot(&s->families, WF_KEY(alias->id));
    if (!*slot)
        *slot = WF_NEW(s->arena, family);
    return *slot;
}

static const char *describe(wf_arena *arena, const wf_layout_fit *fit)
{
    wf_text text = {.arena = arena};
    if (!fit->shard_right)
        wf_putf(&text, "the shard is now %s, not %s",
                wf_spell_shard(arena, WF_INTS_OF(fit->shard), fit->found.cell),
                wf_spell_shard(arena, wf_shape(fit->found.shard), fit->found.cell));
    if (!fit->map_right)
        wf_putf(&text, "%sthe map is now %s, not %s", text.length ? "; " : "",
                wf_spell(arena, fit->map), wf_spell(arena, fit->found.map));
    return wf_text_c(&text);
}

static bool plan_use(state *s, const wf_layout_use *use, bool tile_padding)
{
    wf_layout_fit fit;
    if (!wf_layout_use_fit(&s->uses, use, tile_padding, &fit))
        return false;
    if (!fit.map_right || !fit.shard_right) {
        bool explained = wf_wants_remarks(s->module) && !use->repeated;
        WF_PUSH(
            s->arena, s->changes,
            (change){use, wf_layout_corrected(&fit), explained ? describe(s->arena, &fit) : NULL});
    } else if (use->layout->kind == WF_ALIAS) {
        family_of(s, use->layout)->needed = true;
    }
    return true;
}

static wf_str unused_name(state *s, const wf_term *alias, family *kin)
{
    wf_str name;
    do
        name = wf_str_of(
            wf_format(s->arena, "%.*s_%zu", WF_STR_ARG(wf_text_of(alias)), ++kin->suffix));
    while (wf_map_get(&s->names, name));
    wf_map_add(&s->names, name, alias);
    return name;
}

static const wf_term *variant_of(state *s, const wf_term *alias, const wf_term *layout)
{
    const wf_term *key[] = {alias, wf_canonical(layout)};
    void **slot = wf_map_slot(&s->variants, WF_KEY(key));
    if (!*slot) {
        family *kin = family_of(s, alias);
        bool takes_over = !kin->needed && !kin->variants.count;
        *slot = wf_alias_create(
            s->module, takes_over ? wf_text_of(alias) : unused_name(s, alias, kin), layout);
        WF_PUSH(s->arena, kin->variants, *slot);
    }
    return *slot;
}

static void define_variants(state *s)
{
    weft_module *module = s->module;
    WF_VEC(wf_alias_definition) all = {0};
    WF_EACH (const wf_alias_definition, old, module->aliases) {
        const family *kin = wf_map_get(&s->families, WF_KEY(old->alias->id));
        if (!kin || kin->needed)
            WF_PUSH(module->arena, all, *old);
        for (size_t i = 0; kin && i < kin->variants.count; i++)
            WF_PUSH(module->arena, all,
                    (wf_alias_definition){kin->variants.items[i], old->offset, old->trailing});
    }
    module->aliases.items = all.items;
    module->aliases.count = all.count;
    module->aliases.capacity = all.capacity;
}

static void split_aliases(state *s)
{
    WF_EACH (const wf_alias_definition, definition, s->module->aliases)
        *wf_map_slot(&s->names, wf_text_of(definition->alias)) = s;
    WF_EACH (const wf_term *, alias, s->uses.bare)
        family_of(s, *alias)->needed = true;
    WF_EACH (change, c, s->changes)
        if (c->use->layout->kind == WF_ALIAS)
            c->layout = variant_of(s, c->use->layout, c->layout);
    define_variants(s);
}

static void explain(const state *s, const change *c)
{
    bool renamed = c->layout->kind == WF_ALIAS &&
                   !wf_str_equal(wf_text_of(c->layout), wf_text_of(c->use->layout));
    const char *alias =
        renamed ? wf_format(s->arena, "; it becomes %s", wf_spell(s->arena, c->layout)) : "";
    wf_layout_use_report(&s->uses, c->use, WEFT_SEVERITY_REMARK, "%s%s", c->remark, alias);
}

/* Makes all the changes to one list of a function at once, which keeps long signatures linear.
 * Returns how many there were. */
static size_t change_signature(state *s, const change *first, const change *end)
{
    const wf_layout_use *use = first->use;
    wf_terms old = wf_children(wf_resolve(wf_attr(use->op, use->list)));
    const wf_term **dictionaries = wf_duplicate(s->arena, old.items, old.count * sizeof(wf_term *));
    const change *c = first;
    for (; c < end && c->use->op == use->op && c->use->list == use->list; c++)
        dictionaries[c->use->index] = wf_with_layout(dictionaries[c->use->index], c->layout);
    wf_func_set_attrs(use->op, use->list, (wf_terms){dictionaries, old.count});
    return (size_t)(c - first);
}

/* Not the type itself, since its element type may hold a tensor that has been rewritten. */
static wf_str tensor_key(state *s, const wf_term *tensor)
{
    s->key.length = 0;
    wf_put_bytes(&s->key, &wf_tensor_encoding(tensor)->id, sizeof tensor->id);
    wf_put_bytes(&s->key, wf_ints_of(tensor).items, tensor->int_count * sizeof(int64_t));
    return wf_text_str(&s->key);
}

static const wf_term *replace_tensor(void *user, const wf_term *term, uint32_t offset)
{
    (void)offset;
    state *s = user;
    if (term->kind != WF_TENSOR_TYPE || !wf_tensor_encoding(term))
        return term;
    const wf_term *layout = wf_map_get(&s->layouts, tensor_key(s, term));
    return layout ? wf_term_with_child(term, 1, layout) : term;
}

static void apply(state *s)
{
    const change *end = s->changes.items + s->changes.count;
    for (const change *c = s->changes.items; c < end;) {
        const wf_layout_use *use = c->use;
        if (!use->op)
            *wf_map_slot(&s->layouts, tensor_key(s, use->type)) = (void *)c->layout;
        else if (!use->list)
            wf_set_layout_of_op(use->op, c->layout);
        c += use->list ? change_signature(s, c, end) : 1;
    }
    wf_rewrite_module(s->module, replace_tensor, s);
}

static bool compute_layouts(wf_pass_run *run)
{
    wf_map empty = {.arena = run->arena};
    state s = {.module = run->module,
               .arena = run->arena,
               .uses = wf_find_layout_uses(run->arena, run->module),
               .families = empty,
               .variants = empty,
               .names = empty,
               .layouts = empty,
               .key = {.arena = run->arena}};
    bool planned = s.uses.readable;
    WF_EACH (const wf_layout_use, use, s.uses.all)
        planned &= plan_use(&s, use, run->options[0].number);
    if (!planned)
        return false;
    if (s.changes.count) {
        split_aliases(&s);
        WF_EACH (const change, c, s.changes)
            if (c->remark)
                explain(&s, c);
        apply(&s);
    }
    WF_WALK (op, run->module->root)
        if (wf_update_config(run->arena, op))
            wf_op_remark(op, "the memory_config now agrees with the result's layout");
    return true;
}

const wf_pass wf_pass_compute_layouts = {
    .name = "compute-layouts",
    .summary = "Give each layout the map and shard that its tensor calls for",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = compute_layouts,
};
