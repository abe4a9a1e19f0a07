/* Copies of all kinds, and the first-in first-out queue that carries them out. */
#include "interpreter/machine.h"

#include "ir/attr.h"

/* It reads all of one span, and then writes the other. */
typedef struct move {
    span from, to;
    element *values; /* NULL until it has read */
    span tiles;      /* it writes whole tiles, so it puts back what else it found in them */
    const element *found;
} move;

typedef struct flight {
    WF_VEC(move) moves;
    int64_t end;
} flight;

static void add_move(machine *m, flight *copy, span from, span to)
{
    if (from.count != to.count)
        machine_fault(m, "the sides of the copy differ in size");
    WF_PUSH(m->arena, copy->moves, (move){.from = from, .to = to});
}

static span span_part(machine *m, span whole, int64_t first, int64_t count)
{
    if (first + count > (int64_t)whole.count)
        machine_fault(m, "the region leaves its view");
    return (span){whole.root, whole.items + first, (size_t)count};
}

static span operand_span(machine *m, const weft_op *op, size_t index)
{
    return span_of(m, machine_operand(m, op, index));
}

static void add_regions(machine *m, flight *copy, const weft_op *op)
{
    wf_ints from = machine_ints(m, op, "src_offsets"), to = machine_ints(m, op, "dst_offsets");
    wf_ints counts = machine_ints(m, op, "counts");
    for (size_t i = 0; i < counts.count; i++)
        add_move(m, copy, span_part(m, operand_span(m, op, 0), from.items[i], counts.items[i]),
                 span_part(m, operand_span(m, op, i + 1), to.items[i], counts.items[i]));
}

static span dma_side(machine *m, const weft_op *op, size_t side)
{
    const char *strides = side ? "dst_strides" : "src_strides";
    wf_ints sizes = machine_ints(m, op, "sizes");
    if (sizes.count > MACHINE_MAX_RANK)
        machine_fault(m, "the transfer has too many dims");
    span view = operand_span(m, op, side);
    descriptor table = {.root = view.root,
                        .rank = sizes.count,
                        .offset = wf_int_or(wf_attr(op, side ? "dst_offset" : "src_offset"), 0)};
    for (size_t i = 0; i < sizes.count; i++) {
        table.sizes[i] = sizes.items[i];
        table.strides[i] = wf_attr(op, strides) ? machine_ints(m, op, strides).items[i] : 1;
    }
    span moved = span_of(m, &table);
    for (size_t i = 0; i < moved.count; i++)
        if (!spans_meet(span_part(m, moved, (int64_t)i, 1), view))
            machine_fault(m, "the transfer leaves its view");
    return moved;
}

/* An engine has no temporary: where the sides overlap, it reads what it has just written. */
static void add_dma(machine *m, flight *copy, const weft_op *op)
{
    span from = dma_side(m, op, 0), to = dma_side(m, op, 1);
    if (!spans_meet(from, to)) {
        add_move(m, copy, from, to);
        return;
    }
    for (int64_t i = 0; i < (int64_t)from.count; i++)
        add_move(m, copy, span_part(m, from, i, 1), span_part(m, to, i, 1));
}

static void start_move(machine *m, move *step)
{
    if (step->values)
        return;
    const wf_term *from = step->from.root->element_type, *to = step->to.root->element_type;
    step->values = span_read(m, step->from);
    for (size_t i = 0; !wf_same(from, to) && i < step->from.count; i++)
        step->values[i] = cast_element(step->values[i], from, to);
    step->tiles = span_whole_tiles(m, step->to);
    step->found = span_read(m, step->tiles);
}

static void land(machine *m, flight *copy)
{
    m->result.cycles = wf_max(m->result.cycles, copy->end);
    WF_EACH (move, step, copy->moves) {
        start_move(m, step);
        span_write(m, step->tiles, step->found);
        span_write(m, step->to, step->values);
    }
}

static void start_head(machine *m, dma_queue *queue)
{
    if (m->mode == LAND_STRETCHED && queue->landed < queue->flights.count)
        start_move(m, queue->flights.items[queue->landed].moves.items);
}

void queue_wait(machine *m, dma_queue *queue, int64_t pending)
{
    while ((int64_t)(queue->flights.count - queue->landed) > pending)
        land(m, &queue->flights.items[queue->landed++]);
    start_head(m, queue);
}

void queue_issue(machine *m, dma_queue *queue, const weft_op *copy)
{
    m->queue_free = wf_max(m->queue_free, m->result.cycles) + wf_int_or(wf_attr(copy, "cycles"), 0);
    flight issued = {.end = m->queue_free};
    if (wf_code(copy) == WF_OP_COPY_REGION)
        add_regions(m, &issued, copy);
    else if (wf_code(copy) == WF_OP_DMA)
        add_dma(m, &issued, copy);
    else
        add_move(m, &issued, operand_span(m, copy, 0), operand_span(m, copy, 1));
    WF_PUSH(m->arena, queue->flights, issued);
    queue_wait(m, queue, m->mode <= LAND_EARLY ? 0 : m->device->dma_depth);
}
