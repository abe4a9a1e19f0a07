#include "plan/tile/explain.h"

#include "ir/module.h"
#include "ir/names.h"
#include "plan/tile/ways.h"

#include <inttypes.h>

static void put_tiles(wf_text *text, const wf_tiling *t, size_t index)
{
    const wf_cascade_member *member = &t->cascade->members[index];
    wf_box storage;
    wf_ints shape = wf_shape(member->kernel->outputs.items[0]->type);
    storage = wf_whole_box(shape);
    for (size_t loop = 0; loop < t->cascade->loop_count; loop++)
        if ((t->cut & t->cascade->operands.items[member->first_output].moves) >> loop & 1)
            storage.dims[t->cascade->operands.items[member->first_output].dims[loop]].end =
                t->profiles[loop]->longest[member->first_output];
    bool sums = wf_cuts_sum(t) && index == t->cascade->sum_member;
    int64_t tiles = wf_whole_figure(t->runs[t->member_depths[index] - sums]);
    wf_putf(text, "runs in %s tile%s of ", wf_grouped(tiles).text, wf_plural(tiles));
    for (size_t dim = 0; dim < shape.count; dim++)
        wf_putf(text, "%s%" PRId64, dim ? "x" : "", storage.dims[dim].end);
    wf_put(text, shape.count ? "" : "one element");
    const wf_tile_profile *sum = t->profiles[t->cascade->loop_count - 1];
    if (sums)
        wf_putf(text, ", %ssummed in %s parts of %s", tiles > 1 ? "each " : "",
                wf_grouped(sum->trips).text, wf_grouped(sum->size).text);
}

static void put_operand(wf_text *text, const wf_tiling *t, size_t index)
{
    const wf_tile_buffer *buffer = &t->buffers[index];
    const wf_tensor *tensor = t->cascade->operands.items[index].tensor;
    const char *name = wf_spell_value(text->arena, tensor->value);
    double times = buffer->copy_bytes * t->runs[buffer->depth] /
                   (double)wf_max(wf_part_bytes(tensor, NULL), 1);
    const char *often = times < 1.05 ? "once" : wf_format(text->arena, "%.1f times", times);
    if (buffer->role == WF_TILE_LOADED || buffer->role == WF_TILE_STORED)
        wf_putf(text, "; %s is %s %s%s", name, buffer->role == WF_TILE_LOADED ? "loaded" : "stored",
                often, buffer->count > 1 ? ", in two buffers" : "");
    else if (buffer->role != WF_TILE_UNUSED)
        wf_putf(text, "; %s %s", name,
                buffer->role == WF_TILE_RESIDENT ? "is in L1" : "is only ever a tile");
}

/* For the cascade as a whole. */
static void put_limit(wf_text *text, const wf_step *step)
{
    const wf_tiling *t = step->loops->tiling;
    bool is_queue = t->queue_cycles > t->compute_cycles;
    double all = (double)step->loops->cycles + t->queue_cycles - (double)step->loops->queue_cycles;
    wf_putf(text,
            ". %s set the pace, at %.0f%% of %s cycles, and the tiles take %s of the %s B that are "
            "free",
            is_queue ? "Copies" : "Computes",
            100 * (is_queue ? t->queue_cycles : t->compute_cycles) / (all > 0 ? all : 1),
            wf_grouped(wf_whole_figure(all)).text, wf_grouped(t->bytes).text,
            wf_grouped(step->loops->room).text);
}

void wf_explain_member(const wf_plan *plan, const wf_step *step, size_t index)
{
    const wf_tiling *t = step->loops->tiling;
    const wf_tile_cascade *c = t->cascade;
    const weft_op *op = c->members[index].kernel->main->op,
                  *last = c->members[c->member_count - 1].kernel->main->op;
    wf_text text = {.arena = plan->arena};
    put_tiles(&text, t, index);
    if (op != last)
        wf_putf(&text, ", in the loops of '%s' on line %u", last->name->full, wf_op_line(last));
    for (size_t i = 0; i < c->first_partial; i++) {
        const wf_tile_operand *operand = &c->operands.items[i];
        if (operand->writer == WF_NONE ? (size_t)__builtin_ctz(operand->readers) == index
                                       : operand->writer == index)
            put_operand(&text, t, i);
    }
    if (op == last)
        put_limit(&text, step);
    wf_op_remark(op, "'%s' %s", op->name->full, wf_text_c(&text));
}

void wf_explain_copy_form(const wf_step *step)
{
    const wf_copy_form *form = step->loops->form;
    const weft_op *op = step->kernel->root->op;
    int64_t count = wf_row_count(form) * (int64_t)form->copies.count;
    wf_op_remark(op, "'%s' needs no kernel: it is %s %s of just the elements that it moves",
                 op->name->full, wf_grouped(count).text, count == 1 ? "copy" : "copies");
}
