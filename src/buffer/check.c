/* The verifier's checks on resolved views. Only what is surely wrong is an error: a dynamic view,
 * or a search that gave up, passes. */
#include "buffer/check.h"

#include "buffer/effects.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"
#include "target/footprint.h"

#include <inttypes.h>

typedef struct checker {
    wf_buffers *buffers;
    wf_arena *arena;
    bool *has_weft_ops; /* by the id of a function */
    wf_op_vec l1_reshapes;
} checker;

static const char *name_of(const checker *c, const weft_value *value)
{
    return wf_spell_value(c->arena, value);
}

/* Only a reinterpret cast can leave its source. Behind other roots there may be more memory. */
static void check_reinterpret_cast(const checker *c, const weft_op *op)
{
    const wf_view *view = wf_view_of(c->buffers, wf_result(op, 0));
    const wf_root *root = view->root;
    if (!wf_is_distinct(root) || !wf_is_static(&view->elements) || !wf_is_static(&root->elements) ||
        wf_index_count(&view->elements) == 0)
        return;
    wf_range reach = wf_view_range(view);
    if (reach.first == WF_UNKNOWN)
        return;
    wf_range storage = wf_range_join(wf_range_of(&root->elements), (wf_range){0, -1});
    if (reach.first < storage.first || reach.last > storage.last)
        wf_op_error(op, "'%s' is out of bounds: it reaches element %" PRId64 " of %s, which has %s",
                    op->name->full, reach.first < storage.first ? reach.first : reach.last,
                    name_of(c, root->value), wf_grouped(storage.last + 1).text);
}

static void check_same_shape(const checker *c, const weft_op *copy)
{
    wf_copy_part part = wf_copy_part_of(c->buffers, copy, 0);
    wf_ints from = {part.source.elements.sizes, part.source.elements.rank};
    wf_ints to = {part.target.elements.sizes, part.target.elements.rank};
    for (size_t i = 0; from.count == to.count && i < from.count; i++) {
        if (from.items[i] != to.items[i] && wf_min(from.items[i], to.items[i]) != WF_UNKNOWN) {
            wf_op_error(copy, "'%s' needs sides of one shape, but they are %s and %s",
                        copy->name->full, wf_spell_shape(c->arena, from),
                        wf_spell_shape(c->arena, to));
            return;
        }
    }
}

static bool check_region_side(const checker *c, const weft_op *copy, size_t region, bool is_source)
{
    const weft_value *value = wf_operand(copy, is_source ? 0 : region + 1);
    const char *side = is_source ? "source" : "destination";
    const wf_elements *view = &wf_view_of(c->buffers, value)->elements;
    if (wf_is_dense(view) == WF_NO)
        return wf_op_error(copy, "region %zu needs a dense row-major %s, but %s is strided", region,
                           side, name_of(c, value));
    wf_copy_regions regions = wf_copy_regions_of(copy);
    wf_ints offsets = is_source ? regions.src_offsets : regions.dst_offsets,
            counts = regions.counts;
    int64_t size = wf_index_count(view), end = offsets.items[region] + counts.items[region];
    if (size == WF_UNKNOWN || end <= size)
        return true;
    return wf_op_error(copy,
                       "region %zu runs past the end of its %s: it covers [%" PRId64 ", %" PRId64
                       "), but %s has %s element%s",
                       region, side, offsets.items[region], end, name_of(c, value),
                       wf_grouped(size).text, wf_plural(size));
}

static void check_regions(const checker *c, const weft_op *copy)
{
    for (size_t region = 0; region < wf_copy_part_count(copy); region++)
        if (!check_region_side(c, copy, region, true) || !check_region_side(c, copy, region, false))
            return;
}

static bool check_dma_side(const checker *c, const weft_op *dma, const wf_view *side,
                           const char *verb)
{
    if (!wf_is_static(&side->elements))
        return wf_op_error(dma, "'weft.dma' %s positions past 2^60", verb);
    const wf_elements *view = &wf_view_of(c->buffers, side->value)->elements;
    if (wf_inside(wf_arena_heap(c->arena), &side->elements, view) != WF_NO)
        return true;
    wf_range reach = wf_range_of(&side->elements);
    return wf_op_error(dma,
                       "'weft.dma' leaves its view: of the positions it %s, from %" PRId64
                       " to %" PRId64 " of the storage, not all are in %s",
                       verb, reach.first, reach.last, name_of(c, side->value));
}

static void check_dma(const checker *c, const weft_op *dma)
{
    wf_copy_part part = wf_copy_part_of(c->buffers, dma, 0);
    if (!check_dma_side(c, dma, &part.source, "reads") ||
        !check_dma_side(c, dma, &part.target, "writes"))
        return;
    if (wf_overlaps_itself(&part.target.elements) == WF_YES)
        wf_op_error(dma, "the destination of 'weft.dma' overlaps itself");
    else if (part.source.root == part.target.root &&
             wf_overlap_in_storage(&part.source, &part.target) == WF_YES)
        wf_op_error(dma, "the sides of 'weft.dma' overlap in %s; only 'weft.copy' allows that",
                    name_of(c, part.source.root->value));
}

/* tt-mlir's own L1 attributes come with its own rules. */
static void note_reshape(checker *c, weft_op *op)
{
    if (wf_str_is_any_case(wf_string_value(wf_memref_space(wf_result(op, 0)->type)), "l1"))
        WF_PUSH(c->arena, c->l1_reshapes, op);
}

static void check_padding(const checker *c, const weft_op *op)
{
    const wf_view *view = wf_view_of(c->buffers, wf_result(op, 0));
    const wf_elements *from = &wf_view_of(c->buffers, wf_operand(op, 0))->elements;
    const wf_elements *to = &view->elements;
    /* A reinterpret cast that does anything else is a slice. */
    bool reshapes = wf_code(op) != WF_OP_REINTERPRET_CAST ||
                    (wf_is_dense(from) == WF_YES && wf_is_dense(to) == WF_YES);
    if (!reshapes || view->base || !view->root->tile_width || wf_index_count(from) <= 0 ||
        wf_index_count(from) != wf_index_count(to))
        return;
    wf_ints before = {from->sizes, from->rank}, after = {to->sizes, to->rank};
    wf_cell tile = {.height = view->root->tile_height, .width = view->root->tile_width};
    if (!wf_keeps_tile_padding(before, after, tile))
        wf_op_error(op,
                    "reshaping %s to %s in L1 changes the padding of its %" PRId64 "x%" PRId64
                    " tiles, so it cannot be a view",
                    wf_spell_shape(c->arena, before), wf_spell_shape(c->arena, after),
                    view->root->tile_height, view->root->tile_width);
}

static void check_reshapes(checker *c)
{
    bool has_tiles = false;
    WF_EACH (weft_op *, op, c->l1_reshapes) {
        const weft_op *func = wf_enclosing(*op, WF_OP_FUNC);
        if (!func || !c->has_weft_ops[func->id])
            continue;
        if (!has_tiles && !wf_apply_devices(c->buffers))
            return;
        has_tiles = true;
        check_padding(c, *op);
    }
}

static void check_op(checker *c, weft_op *op)
{
    wf_opcode code = wf_code(op);
    if (code == WF_OP_REINTERPRET_CAST)
        check_reinterpret_cast(c, op);
    else if (code == WF_OP_COPY || code == WF_OP_MEMREF_COPY)
        check_same_shape(c, op);
    else if (code == WF_OP_COPY_REGION)
        check_regions(c, op);
    else if (code == WF_OP_DMA)
        check_dma(c, op);

    if (wf_has_trait(op, WF_IS_VIEW) && code != WF_OP_SUBVIEW && code != WF_OP_CAST)
        note_reshape(c, op);
    const weft_op *func = wf_enclosing(op, WF_OP_FUNC);
    if (func && wf_is_weft_op(op))
        c->has_weft_ops[func->id] = true;
}

static bool has_anything_to_check(const weft_module *module)
{
    WF_WALK (op, module->root)
        if (wf_has_trait(op, WF_IS_VIEW) || wf_code(op) == WF_OP_COPY_REGION ||
            wf_code(op) == WF_OP_DMA || (wf_code(op) == WF_OP_ALLOC && op->operand_count))
            return true;
    return false;
}

bool wf_verify_buffers(weft_module *module)
{
    if (!has_anything_to_check(module))
        return true;
    size_t errors = module->context->reporter.error_count;
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    checker c = {.buffers = wf_views_of(module),
                 .arena = arena,
                 .has_weft_ops = WF_NEW_ARRAY(arena, bool, module->op_count)};
    WF_EACH (const wf_view_fault, fault, c.buffers->faults)
        wf_op_error(fault->op, "'%s' %s", fault->op->name->full, fault->message);
    WF_WALK (op, module->root)
        check_op(&c, op);
    check_reshapes(&c);
    wf_arena_close(arena);
    return module->context->reporter.error_count == errors;
}
