/* specialize-copies: turn each static copy into the simplest DMA that moves the same elements.
 *
 *     "weft.copy"(%a, %b) : (memref<4x8xf32, strided<[16, 1]>>, memref<4x8xf32, "l1">) -> ()
 * =>
 *     "weft.dma"(%a, %b) {kind = "burst", sizes = array<i64: 4, 8>, src_offset = 0, dst_offset = 0,
 *                         src_strides = array<i64: 16, 1>, dst_strides = array<i64: 8, 1>} : ...
 *
 * A weft.copy_region becomes one DMA for each run of regions that continue each other. */
#include "buffer/check.h"
#include "buffer/transfer.h"
#include "buffer/views.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/type.h"
#include "passes/buffer/edit.h"
#include "target/device_lookup.h"

typedef struct specializer {
    wf_arena *arena;
    wf_buffers *buffers;
    const wf_device *device;
    wf_edit edit;
    /* The weights of the copy's transfers that are yet to be built, and the cycles left to them. */
    int64_t weight_left, cycles_left;
} specializer;

/* One transfer of a copy, with the index of its first part. */
typedef struct piece {
    weft_op *copy;
    size_t first;
    wf_transfer transfer;
    const char *obstacle; /* why it cannot be a DMA, or NULL */
} piece;

/* Of a side that is not static. */
static const char *what_is_unknown(const wf_view *side)
{
    const wf_elements *elements = &side->elements;
    if (wf_may_have_unknown_layout(side->value->type))
        return "a layout cannot be put as strides";
    for (size_t i = 0; i < elements->rank; i++)
        if (elements->sizes[i] == WF_UNKNOWN ||
            (elements->strides[i] == WF_UNKNOWN && elements->sizes[i] != 1))
            return "a size or a stride is not static";
    return elements->offset == WF_UNKNOWN ? "an offset is dynamic"
                                          : "it reaches positions past 2^60";
}

static bool is_linalg(const weft_op *copy)
{
    return wf_descriptor_of(copy)->linalg != NULL;
}

static const char *obstacle_to(const specializer *s, const piece *p)
{
    wf_copy_part part = wf_copy_part_of(s->buffers, p->copy, p->first);
    const wf_elements *from = &part.source.elements, *to = &part.target.elements;
    if (!wf_is_static(from) || !wf_is_static(to))
        return what_is_unknown(wf_is_static(from) ? &part.target : &part.source);
    if (is_linalg(p->copy) && wf_is_casting_copy(p->copy))
        return "it casts by linalg's rules";
    if (is_linalg(p->copy) &&
        !wf_ints_equal((wf_ints){from->sizes, from->rank}, (wf_ints){to->sizes, to->rank}))
        return "its sides differ in shape";
    if (!p->transfer.has_shape)
        return from->rank == to->rank ? "its size does not fit in 64 bits"
                                      : "its sides differ in rank";
    /* Regions were joined only if that keeps the sides apart, so the first speaks for all. */
    if (wf_views_overlap(&part.source, &part.target))
        return part.source.root == part.target.root ? "its sides overlap"
                                                    : "its sides may be the same buffer";
    return wf_overlaps_itself(to) == WF_NO ? NULL : "its destination overlaps itself";
}

static void read_piece(const specializer *s, weft_op *copy, size_t first, piece *p)
{
    p->copy = copy;
    p->first = first;
    wf_transfer_at(s->buffers, copy, first, &p->transfer);
    p->obstacle = p->transfer.elements == 0 ? NULL : obstacle_to(s, p);
}

static int64_t weight_of(const specializer *s, const piece *p)
{
    return wf_max(wf_estimate_transfer(s->buffers, s->device, p->copy, &p->transfer), 1);
}

/* In proportion to the estimates, and so that the shares add up to the whole. */
static int64_t take_share(specializer *s, int64_t weight)
{
    int64_t share = s->cycles_left;
    if (weight < s->weight_left) {
        int64_t product = wf_mul(share, weight);
        share = product == WF_UNKNOWN ? share / s->weight_left * weight : product / s->weight_left;
    }
    s->weight_left -= wf_min(weight, s->weight_left);
    s->cycles_left -= share;
    return share;
}

static void set_tables(weft_op *dma, const wf_transfer_shape *shape)
{
    int64_t sizes[WF_MAX_RANK], from[WF_MAX_RANK], to[WF_MAX_RANK];
    for (size_t i = 0; i < shape->rank; i++) {
        sizes[i] = shape->dims[i].size;
        from[i] = shape->dims[i].src_stride;
        to[i] = shape->dims[i].dst_stride;
    }
    wf_transfer_kind kind = wf_transfer_kind_of(shape);
    size_t strides = kind == WF_TRANSFER_CONTIGUOUS ? 0 : shape->rank;
    wf_set_dma_tables(dma, &(wf_dma_tables){wf_str_of(wf_transfer_kind_name(kind)),
                                            {sizes, shape->rank},
                                            {shape->src_offset, {from, strides}},
                                            {shape->dst_offset, {to, strides}}});
}

static weft_op *build_dma(const piece *p)
{
    weft_op *copy = p->copy;
    weft_op *dma =
        wf_op_create(wf_before(copy),
                     &(wf_op_parts){.code = WF_OP_DMA,
                                    .operands = WF_VALUES(p->transfer.source, p->transfer.target),
                                    .properties = is_linalg(copy) ? NULL : copy->properties,
                                    .attributes = copy->attributes,
                                    .origin = copy});
    if (wf_code(copy) == WF_OP_COPY_REGION)
        wf_set_copy_regions(dma, (wf_copy_regions){0});
    set_tables(dma, &p->transfer.shape);
    return dma;
}

/* The piece's regions, as an op of their own. */
static weft_op *build_regions(const specializer *s, const piece *p)
{
    size_t count = p->transfer.parts;
    weft_value **operands = WF_NEW_ARRAY(s->arena, weft_value *, count + 1);
    for (size_t i = 0; i <= count; i++)
        operands[i] = wf_operand(p->copy, i ? p->first + i : 0);
    weft_op *op =
        wf_build_like(wf_before(p->copy), p->copy, (wf_values){operands, count + 1}, WF_NO_TERMS);
    wf_copy_regions all = wf_copy_regions_of(p->copy);
    wf_set_copy_regions(op, (wf_copy_regions){{all.src_offsets.items + p->first, count},
                                              {all.dst_offsets.items + p->first, count},
                                              {all.counts.items + p->first, count}});
    return op;
}

static void put_transfer(wf_text *text, const wf_transfer *transfer)
{
    wf_transfer_kind kind = wf_transfer_kind_of(&transfer->shape);
    wf_putf(text, "became a %s DMA of %s element%s", wf_transfer_kind_name(kind),
            wf_grouped(transfer->elements).text, wf_plural(transfer->elements));
    if (kind != WF_TRANSFER_CONTIGUOUS)
        wf_putf(text, ", of rank %zu and in %s runs", transfer->shape.rank,
                wf_grouped(wf_transfer_runs(&transfer->shape)).text);
}

static void remark(const specializer *s, const piece *p)
{
    if (!wf_wants_remarks(wf_module_of(p->copy)))
        return;
    wf_text text = {.arena = s->arena};
    if (wf_code(p->copy) != WF_OP_COPY_REGION)
        wf_put(&text, "copy ");
    else if (p->transfer.parts == 1)
        wf_putf(&text, "region %zu ", p->first);
    else
        wf_putf(&text, "regions %zu to %zu ", p->first, p->first + p->transfer.parts - 1);
    if (p->obstacle)
        wf_putf(&text, "not specialised: %s", p->obstacle);
    else if (p->transfer.elements == 0)
        wf_put(&text, "removed: it is empty");
    else
        put_transfer(&text, &p->transfer);
    wf_op_remark(p->copy, "%s", wf_text_c(&text));
}

/* Puts an op for each of its several pieces before it. */
static void build_pieces(specializer *s, weft_op *copy)
{
    s->cycles_left = wf_given_cycles(copy);
    bool has_cycles = s->cycles_left != WF_UNKNOWN;
    piece p;
    for (size_t first = 0; first < wf_copy_part_count(copy); first += p.transfer.parts) {
        read_piece(s, copy, first, &p);
        if (p.transfer.elements == 0)
            continue;
        weft_op *op = p.obstacle ? build_regions(s, &p) : build_dma(&p);
        if (has_cycles)
            wf_set_cycles(op, take_share(s, weight_of(s, &p)));
    }
}

static void specialize(specializer *s, weft_op *copy)
{
    size_t pieces = 0, obstacles = 0;
    s->weight_left = 0;
    piece p;
    do {
        read_piece(s, copy, pieces ? p.first + p.transfer.parts : 0, &p);
        remark(s, &p);
        pieces++;
        obstacles += p.obstacle != NULL;
        if (p.transfer.parts < wf_copy_part_count(copy))
            s->weight_left = wf_add_saturating(s->weight_left, weight_of(s, &p));
    } while (p.first + p.transfer.parts < wf_copy_part_count(copy));
    if (obstacles == pieces)
        return;
    /* One op in place of one leaves the waits as they were. */
    if (pieces > 1 || p.transfer.elements == 0)
        wf_edit_note(&s->edit, copy, WF_CHANGED_COPIES);
    if (pieces > 1)
        build_pieces(s, copy);
    else if (p.transfer.elements != 0)
        build_dma(&p);
    wf_op_erase(copy);
}

static bool specialize_copies(wf_pass_run *run)
{
    specializer s = {
        .arena = run->arena, .buffers = wf_kept_buffers(run->module), .edit = {.run = run}};
    if (!s.buffers || !wf_check_distinct_arguments(s.buffers, run->functions))
        return false;
    wf_warn_of_unknown_spaces(s.buffers, run->functions);
    wf_devices devices = {.arena = run->arena};
    WF_EACH (weft_op *, func, run->functions) {
        wf_op_vec copies = wf_editable_copies(run->arena, *func);
        s.device = copies.count ? wf_device_of(&devices, *func) : NULL;
        if (copies.count && !s.device)
            return false;
        WF_EACH (weft_op *, copy, copies)
            specialize(&s, *copy);
    }
    return wf_edit_finish(&s.edit);
}

const wf_pass wf_pass_specialize_copies = {
    .name = "specialize-copies",
    .summary = "Turn each static copy into a weft.dma of the least rank",
    .run = specialize_copies,
};
