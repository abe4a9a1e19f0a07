/* Copies, as calls of the helpers in runtime/program.h. The user's DMA hook moves two dims, so a
 * copy of more is a loop that starts several transfers. A plan's waits count copies and not
 * transfers, so the helpers keep both counts. */
#include "emit/emitter.h"

#include "buffer/effects.h"
#include "dialect/weft/weft.h"
#include "emit/names.h"
#include "ir/module.h"
#include "ir/names.h"
#include "solve/strided/transfer_shape.h"

enum {
    SOURCE,
    TARGET
};

/* Figures count bytes. */
typedef struct transfer {
    const wf_scalar *firsts[2], *run;
    struct transfer_dim {
        const wf_scalar *size, *strides[2];
    } dims[WF_MAX_RANK];
    size_t rank;
} transfer;

/* The elements of one part of a weft.dma or a weft.copy_region, as a view. */
static const wf_c_view *side_of(wf_c_emitter *e, const weft_op *op, size_t part, size_t side)
{
    const wf_c_view *operand = wf_c_view_of(e, wf_operand(op, side ? 1 + part : 0));
    if (wf_copies_whole_operands(op))
        return operand;
    wf_c_view *view = wf_duplicate(e->arena, operand, sizeof *operand);
    wf_ints sizes, strides = WF_NO_INTS;
    if (wf_code(op) == WF_OP_DMA) {
        wf_dma_tables tables = wf_dma_tables_of(op);
        sizes = tables.sizes;
        strides = side ? tables.target.strides : tables.source.strides;
        view->offset = wf_index(&e->pool, side ? tables.target.offset : tables.source.offset);
    } else {
        wf_copy_regions regions = wf_copy_regions_of(op);
        sizes = (wf_ints){&regions.counts.items[part], 1};
        view->offset = wf_apply_int(&e->pool, WF_S_ADD, view->offset,
                                    (side ? regions.dst_offsets : regions.src_offsets).items[part]);
    }
    view->rank = sizes.count;
    view->sizes = WF_NEW_ARRAY(e->arena, const wf_scalar *, view->rank);
    view->strides = WF_NEW_ARRAY(e->arena, const wf_scalar *, view->rank);
    for (size_t dim = 0; dim < view->rank; dim++) {
        view->sizes[dim] = wf_index(&e->pool, sizes.items[dim]);
        view->strides[dim] = wf_index(&e->pool, strides.count ? strides.items[dim] : 1);
    }
    return view;
}

static void add_dim(wf_c_emitter *e, transfer *t, const wf_scalar *size, const wf_scalar *from,
                    const wf_scalar *to, int64_t width)
{
    if (!wf_is_integer(size, 1))
        t->dims[t->rank++] = (struct transfer_dim){size,
                                                   {wf_apply_int(&e->pool, WF_S_MUL, from, width),
                                                    wf_apply_int(&e->pool, WF_S_MUL, to, width)}};
}

static transfer transfer_of(wf_c_emitter *e, const wf_c_view *source, const wf_c_view *target)
{
    wf_pool *pool = &e->pool;
    int64_t width = source->element_bytes;
    transfer t = {
        {wf_first_byte(e, source), wf_first_byte(e, target)}, wf_index(pool, width), .rank = 0};
    wf_transfer_shape shape = {.rank = source->rank};
    bool is_static = true;
    for (size_t dim = 0; dim < source->rank; dim++) {
        is_static &= wf_is_constant(source->sizes[dim]) && wf_is_constant(source->strides[dim]) &&
                     wf_is_constant(target->strides[dim]);
        shape.dims[dim] = (wf_transfer_dim){source->sizes[dim]->low, source->strides[dim]->low,
                                            target->strides[dim]->low};
    }
    if (is_static && wf_simplify_transfer(&shape)) {
        t.firsts[SOURCE] = wf_apply_int(pool, WF_S_ADD, t.firsts[SOURCE], shape.src_offset * width);
        t.firsts[TARGET] = wf_apply_int(pool, WF_S_ADD, t.firsts[TARGET], shape.dst_offset * width);
        for (const wf_transfer_dim *dim = shape.dims; dim < shape.dims + shape.rank; dim++)
            add_dim(e, &t, wf_index(pool, dim->size), wf_index(pool, dim->src_stride),
                    wf_index(pool, dim->dst_stride), width);
    } else {
        for (size_t dim = 0; dim < source->rank; dim++)
            add_dim(e, &t, source->sizes[dim], source->strides[dim], target->strides[dim], width);
    }
    if (t.rank && t.dims[t.rank - 1].strides[SOURCE] == t.run &&
        t.dims[t.rank - 1].strides[TARGET] == t.run)
        t.run = wf_apply_int(pool, WF_S_MUL, t.dims[--t.rank].size, width);
    return t;
}

static void note_use(const wf_c_emitter *e, const transfer *t, const wf_c_view *const *sides)
{
    bool is_plain = !t->rank && e->depth == 1 && wf_is_constant(t->run) &&
                    wf_is_constant(t->firsts[SOURCE]) && wf_is_constant(t->firsts[TARGET]);
    for (size_t side = 0; side < 2; side++) {
        wf_dram_slot *slot = sides[side]->slot;
        if (slot && is_plain && slot->is_input == (side == SOURCE) && sides[!side]->base &&
            strcmp(sides[!side]->base, "l1") == 0 && e->into == &e->run)
            wf_note_l1_copy(slot, t->firsts[side]->low, t->run->low, t->firsts[!side]->low,
                            e->computes);
        else
            wf_pin_view(sides[side]);
    }
}

/* The longest dim gives the rows, and the others are loops. */
static wf_c_statement *add_starts(wf_c_emitter *e, transfer t, const wf_c_view *const *sides,
                                  const char *helper)
{
    wf_pool *pool = &e->pool;
    size_t rows = 0, depth = e->depth;
    for (size_t dim = 1; dim < t.rank; dim++)
        rows = t.dims[dim].size->high >= t.dims[rows].size->high ? dim : rows;
    if (!t.rank)
        t.dims[0] =
            (struct transfer_dim){wf_index(pool, 1), {wf_index(pool, 0), wf_index(pool, 0)}};
    for (size_t dim = 0; dim < t.rank; dim++) {
        if (dim == rows)
            continue;
        const char *name = wf_format(e->arena, "d%zu", dim);
        wf_add_line(e, "for (ptrdiff_t %s = 0; %s < %s; %s++) {", name, name,
                    wf_c_operand(e, t.dims[dim].size), name);
        e->depth++;
        const wf_scalar *index =
            wf_symbol(pool, WF_INDEX, name, 0, wf_max(t.dims[dim].size->high - 1, 1));
        for (size_t side = 0; side < 2; side++)
            t.firsts[side] = wf_apply(pool, WF_S_ADD, t.firsts[side],
                                      wf_apply(pool, WF_S_MUL, index, t.dims[dim].strides[side]));
    }
    const wf_scalar *figures[] = {t.run, t.dims[rows].size, t.dims[rows].strides[TARGET],
                                  t.dims[rows].strides[SOURCE]};
    wf_text text = {.arena = e->arena};
    wf_put(&text, wf_c_address(e, sides[TARGET], t.firsts[TARGET]));
    wf_putf(&text, ", %s", wf_c_address(e, sides[SOURCE], t.firsts[SOURCE]));
    for (size_t i = 0; i < (strcmp(helper, "weft_move") == 0 ? 1 : WF_COUNT_OF(figures)); i++)
        wf_putf(&text, ", %s", wf_c_text(e, figures[i]));
    wf_add_line(e, "%s(&queue, %s);", helper, wf_text_c(&text))->is_step = true;
    size_t place = e->into->all.count - 1;
    for (; e->depth > depth; wf_add_line(e, "}"))
        e->depth--;
    return &e->into->all.items[place];
}

static void begin_copy(wf_c_emitter *e)
{
    wf_c_statement *begin = wf_add_line(e, "weft_begin_copy(&queue);");
    begin->is_step = begin->is_for_queue = true;
}

static bool emit_part(wf_c_emitter *e, const weft_op *op, size_t part)
{
    const wf_c_view *sides[] = {side_of(e, op, part, SOURCE), side_of(e, op, part, TARGET)};
    if (wf_code(op) == WF_OP_DMA &&
        (sides[SOURCE]->has_lost_origin || sides[TARGET]->has_lost_origin))
        return wf_op_error(
            op, "cannot emit C: a loop or a choice has lost the start of this buffer's storage");
    if (wf_is_casting_copy(op)) {
        wf_emit_c_wait(e, 0);
        return wf_emit_c_cast(e, op, sides[SOURCE], sides[TARGET]);
    }
    transfer t = transfer_of(e, sides[SOURCE], sides[TARGET]);
    bool overlaps = wf_copy_may_overlap_itself(e->buffers, op, part),
         is_done = !t.rank && wf_same_address(e, sides[SOURCE], sides[TARGET]);
    if (overlaps && t.rank)
        return wf_op_error(op, "cannot emit C for a strided copy whose sides may overlap; copy "
                               "through another buffer");
    if (e->is_dry) {
        note_use(e, &t, sides);
        return true;
    }
    bool is_single = !overlaps && !is_done && t.rank <= 1 && wf_copy_part_count(op) == 1;
    if (!part && !is_single)
        begin_copy(e);
    if (is_done)
        return true;
    e->into->has_copies = true;
    add_starts(e, t, sides,
               overlaps    ? "weft_move"
               : is_single ? "weft_copy"
                           : "weft_start")
        ->comment = wf_comment_text(
        e->arena,
        wf_format(e->arena, "%s -> %s",
                  wf_spell_value(e->arena, wf_root_of(e->buffers, sides[SOURCE]->value)->value),
                  wf_spell_value(e->arena, wf_root_of(e->buffers, sides[TARGET]->value)->value)));
    return true;
}

bool wf_emit_c_copy(wf_c_emitter *e, const weft_op *op)
{
    for (size_t part = 0; part < wf_copy_part_count(op); part++)
        if (!emit_part(e, op, part))
            return false;
    if (!wf_is_async(wf_enclosing(op, WF_OP_FUNC)))
        wf_emit_c_wait(e, 0);
    return true;
}
