#include "passes/upstream/dma_queue.h"

#include "ir/names.h"
#include "ir/type.h"

enum {
    MOST_SLOTS = 1024, /* a shorter queue only waits sooner */
    STARTED = 0,
    FINISHED = 1,
    COUNTERS = 2
};

static const wf_term *list_type(wf_builder b, int64_t length, const char *element)
{
    return wf_plain_memref(WF_INTS(length),
                           wf_scalar_type(b.where.block->module, wf_str_of(element)));
}

static weft_value *named(weft_value *value, const char *name)
{
    wf_name_value(value, wf_str_of(name));
    return value;
}

static weft_value *tags_of(const wf_dma_queue *queue, wf_builder b)
{
    return wf_emit_get_global(b, queue->tags, list_type(b, queue->slots, "i32"));
}

static weft_value *sizes_of(const wf_dma_queue *queue, wf_builder b)
{
    return wf_emit_get_global(b, queue->sizes, list_type(b, queue->slots, "index"));
}

static weft_value *counters_of(const wf_dma_queue *queue, wf_builder b)
{
    return wf_emit_get_global(b, queue->counters, list_type(b, COUNTERS, "index"));
}

static weft_value *slot_of(const wf_dma_queue *queue, wf_builder b, weft_value *number)
{
    return named(wf_emit_binary(b, WF_ARITH_REMUI, number, wf_emit_index(b, queue->slots)), "slot");
}

/* A function of one index. Points the builder at its empty body, and gives the argument. */
static weft_value *start_helper(const wf_lowering *l, wf_str name, size_t result_count,
                                wf_builder *b)
{
    const wf_term *index = wf_index_type(wf_module_of(l->scope));
    const wf_term *type =
        wf_function_type(index->module, WF_TERMS(index), (wf_terms){&index, result_count});
    weft_op *func = wf_build_private_function(wf_at_end(wf_body(l->scope)), name, type, NULL);
    weft_block *body = wf_block_create(wf_module_of(func));
    wf_region_append(wf_region(func, 0), body);
    *b = (wf_builder){wf_at_end(body), NULL};
    return wf_block_add_argument(body, index);
}

/* wait(pending): waits for each copy from `finished` up to `started - pending`. */
static void build_wait(const wf_lowering *l, const wf_dma_queue *queue)
{
    wf_builder b;
    weft_value *pending = named(start_helper(l, queue->wait, 0, &b), "pending");
    weft_value *counters = counters_of(queue, b), *finished_at = wf_emit_index(b, FINISHED);
    weft_value *started =
        named(wf_emit_load(b, counters, WF_VALUES(wf_emit_index(b, STARTED))), "started");
    weft_value *finished = named(wf_emit_load(b, counters, WF_VALUES(finished_at)), "finished");
    weft_value *due = named(wf_emit_binary(b, WF_ARITH_SUBI, started, pending), "due");
    wf_builder loop = b;
    weft_value *number = wf_emit_loop(&loop, finished, due), *slot = slot_of(queue, loop, number);
    weft_value *size = named(wf_emit_load(loop, sizes_of(queue, loop), WF_VALUES(slot)), "size");
    wf_emit_dma_wait(loop, size, tags_of(queue, loop), slot);
    wf_emit_store(b, wf_emit_binary(b, WF_ARITH_MAXSI, finished, due), counters,
                  WF_VALUES(finished_at));
    wf_op_create(b.where, &(wf_op_parts){.code = WF_OP_RETURN});
}

/* next(size): counts one more copy, and gives the slot of its tag. */
static void build_next(const wf_lowering *l, const wf_dma_queue *queue)
{
    wf_builder b;
    weft_value *size = named(start_helper(l, queue->next, 1, &b), "size");
    weft_value *counters = counters_of(queue, b), *started_at = wf_emit_index(b, STARTED);
    weft_value *started = named(wf_emit_load(b, counters, WF_VALUES(started_at)), "started");
    weft_value *slot = slot_of(queue, b, started);
    wf_emit_store(b, size, sizes_of(queue, b), WF_VALUES(slot));
    wf_emit_store(b, wf_emit_binary(b, WF_ARITH_ADDI, started, wf_emit_index(b, 1)), counters,
                  WF_VALUES(started_at));
    wf_op_create(b.where, &(wf_op_parts){.code = WF_OP_RETURN, .operands = WF_VALUES(slot)});
}

wf_dma_queue wf_build_dma_queue(const wf_lowering *l, int64_t depth)
{
    wf_dma_queue queue = {wf_min(depth, MOST_SLOTS),     wf_new_symbol(l, "dma_tags"),
                          wf_new_symbol(l, "dma_sizes"), wf_new_symbol(l, "dma_counters"),
                          wf_new_symbol(l, "dma_wait"),  wf_new_symbol(l, "dma_next")};
    wf_builder b = wf_scope_start(l);
    wf_emit_global(b, queue.tags, list_type(b, queue.slots, "i32"), true);
    wf_emit_global(b, queue.sizes, list_type(b, queue.slots, "index"), true);
    wf_emit_global(b, queue.counters, list_type(b, COUNTERS, "index"), true);
    build_wait(l, &queue);
    build_next(l, &queue);
    return queue;
}

void wf_emit_queue_wait(const wf_dma_queue *queue, wf_builder b, int64_t pending)
{
    wf_build_call(b.where, queue->wait, WF_VALUES(wf_emit_index(b, pending)), WF_NO_TERMS,
                  b.origin);
}

void wf_emit_queued_copy(const wf_dma_queue *queue, wf_builder b, int64_t depth, weft_value *source,
                         weft_value *target)
{
    wf_emit_queue_wait(queue, b, wf_min(depth, queue->slots) - 1);
    int64_t elements = wf_element_count(source->type);
    weft_value *size = wf_emit_index(b, elements == WF_UNKNOWN ? 1 : elements);
    for (size_t dim = 0; elements == WF_UNKNOWN && dim < wf_shape(source->type).count; dim++)
        size = wf_emit_binary(b, WF_ARITH_MULI, size, wf_emit_extent(b, source, dim));
    weft_op *next =
        wf_build_call(b.where, queue->next, WF_VALUES(size), WF_TERMS(size->type), b.origin);
    wf_emit_dma_start(b, source, target, size, tags_of(queue, b),
                      named(wf_result(next, 0), "slot"));
}
