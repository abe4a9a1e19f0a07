#include "passes/upstream/dma_queue.h"

#include "dialect/memref/memref.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    RUNS_PER_COPY = 16 /* in flight; with more, a start waits for the oldest */
};

/* The counters. */
enum {
    STARTED_RUNS,
    FINISHED_RUNS,
    COPIES,
    COUNTERS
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

static weft_value *first_runs_of(const wf_dma_queue *queue, wf_builder b)
{
    return wf_emit_get_global(b, queue->first_runs, list_type(b, queue->depth + 1, "index"));
}

static weft_value *counters_of(const wf_dma_queue *queue, wf_builder b)
{
    return wf_emit_get_global(b, queue->counters, list_type(b, COUNTERS, "index"));
}

static weft_value *load_counter(wf_builder b, weft_value *counters, int64_t which, const char *name)
{
    return named(wf_emit_load(b, counters, WF_VALUES(wf_emit_index(b, which))), name);
}

static void store_counter(wf_builder b, weft_value *counters, int64_t which, weft_value *value)
{
    wf_emit_store(b, value, counters, WF_VALUES(wf_emit_index(b, which)));
}

static weft_value *plus(wf_builder b, weft_value *value, int64_t amount)
{
    return wf_emit_binary(b, WF_ARITH_ADDI, value, wf_emit_index(b, amount));
}

static weft_value *slot_of(wf_builder b, weft_value *number, int64_t slots)
{
    return named(wf_emit_binary(b, WF_ARITH_REMUI, number, wf_emit_index(b, slots)), "slot");
}

static void call(wf_builder b, wf_str helper, weft_value *argument)
{
    wf_build_call(b.where, helper, WF_VALUES(argument), WF_NO_TERMS, b.origin);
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

/* finish(due): waits for each run before that one. */
static void build_finish(const wf_lowering *l, const wf_dma_queue *queue)
{
    wf_builder b;
    weft_value *due = named(start_helper(l, queue->finish, 0, &b), "due");
    weft_value *counters = counters_of(queue, b);
    weft_value *finished = load_counter(b, counters, FINISHED_RUNS, "finished");
    wf_builder loop = b;
    weft_value *number = wf_emit_loop(&loop, finished, due);
    weft_value *slot = slot_of(loop, number, queue->slots);
    weft_value *size = named(wf_emit_load(loop, sizes_of(queue, loop), WF_VALUES(slot)), "size");
    wf_emit_dma_wait(loop, size, tags_of(queue, loop), slot);
    store_counter(b, counters, FINISHED_RUNS, wf_emit_binary(b, WF_ARITH_MAXSI, finished, due));
    wf_op_create(b.where, &(wf_op_parts){.code = WF_OP_RETURN});
}

/* wait(pending): finishes the runs of all but so many copies. The ring starts with zeros, so copies
 * before the first have no runs. */
static void build_wait(const wf_lowering *l, const wf_dma_queue *queue)
{
    wf_builder b;
    weft_value *pending = named(start_helper(l, queue->wait, 0, &b), "pending");
    weft_value *counters = counters_of(queue, b), *first_runs = first_runs_of(queue, b);
    weft_value *copies = load_counter(b, counters, COPIES, "copies");
    weft_value *started = load_counter(b, counters, STARTED_RUNS, "started");
    wf_emit_store(b, started, first_runs, WF_VALUES(slot_of(b, copies, queue->depth + 1)));
    weft_value *oldest =
        wf_emit_binary(b, WF_ARITH_SUBI, plus(b, copies, queue->depth + 1), pending);
    weft_value *slot = slot_of(b, oldest, queue->depth + 1);
    call(b, queue->finish, named(wf_emit_load(b, first_runs, WF_VALUES(slot)), "due"));
    wf_op_create(b.where, &(wf_op_parts){.code = WF_OP_RETURN});
}

/* begin(pending): waits, and counts one more copy. */
static void build_begin(const wf_lowering *l, const wf_dma_queue *queue)
{
    wf_builder b;
    weft_value *pending = named(start_helper(l, queue->begin, 0, &b), "pending");
    call(b, queue->wait, pending);
    weft_value *counters = counters_of(queue, b);
    store_counter(b, counters, COPIES, plus(b, load_counter(b, counters, COPIES, "copies"), 1));
    wf_op_create(b.where, &(wf_op_parts){.code = WF_OP_RETURN});
}

/* next(size): counts one more run, and gives the slot of its tag. */
static void build_next(const wf_lowering *l, const wf_dma_queue *queue)
{
    wf_builder b;
    weft_value *size = named(start_helper(l, queue->next, 1, &b), "size");
    weft_value *counters = counters_of(queue, b);
    weft_value *started = load_counter(b, counters, STARTED_RUNS, "started");
    call(b, queue->finish, plus(b, started, 1 - queue->slots));
    weft_value *slot = slot_of(b, started, queue->slots);
    wf_emit_store(b, size, sizes_of(queue, b), WF_VALUES(slot));
    store_counter(b, counters, STARTED_RUNS, plus(b, started, 1));
    wf_op_create(b.where, &(wf_op_parts){.code = WF_OP_RETURN, .operands = WF_VALUES(slot)});
}

wf_dma_queue wf_build_dma_queue(const wf_lowering *l, int64_t depth)
{
    wf_dma_queue queue = {depth,
                          depth * RUNS_PER_COPY,
                          wf_new_symbol(l, "dma_tags"),
                          wf_new_symbol(l, "dma_sizes"),
                          wf_new_symbol(l, "dma_first_runs"),
                          wf_new_symbol(l, "dma_counters"),
                          wf_new_symbol(l, "dma_finish"),
                          wf_new_symbol(l, "dma_wait"),
                          wf_new_symbol(l, "dma_begin"),
                          wf_new_symbol(l, "dma_next")};
    wf_builder b = wf_scope_start(l);
    wf_emit_global(b, queue.tags, list_type(b, queue.slots, "i32"), 1, true);
    wf_emit_global(b, queue.sizes, list_type(b, queue.slots, "index"), 1, true);
    wf_emit_global(b, queue.first_runs, list_type(b, depth + 1, "index"), 1, true);
    wf_emit_global(b, queue.counters, list_type(b, COUNTERS, "index"), 1, true);
    build_finish(l, &queue);
    build_wait(l, &queue);
    build_begin(l, &queue);
    build_next(l, &queue);
    return queue;
}

void wf_emit_queue_wait(const wf_dma_queue *queue, wf_builder b, int64_t pending)
{
    call(b, queue->wait, wf_emit_index(b, wf_min(pending, queue->depth)));
}

/* How many of a memref's last dims surely lie end to end. */
static size_t dims_in_one_run(const wf_term *type)
{
    int64_t strides[WF_MAX_RANK], offset, run = 1;
    wf_ints shape = wf_shape(type);
    if (wf_is_plain_memref(type))
        return shape.count;
    size_t dim = shape.count;
    while (dim && run != WF_UNKNOWN && wf_memref_strides(type, strides, &offset) &&
           (shape.items[dim - 1] == 1 || strides[dim - 1] == run))
        run = wf_mul(run, shape.items[--dim]);
    return shape.count - dim;
}

/* A view of just one run, so that a reader sees at once that its elements are consecutive. `first`
 * has its place in the `outer` dims. */
static weft_value *run_of(wf_builder b, weft_value *side, weft_value *const *first, size_t outer)
{
    int64_t strides[WF_MAX_RANK], offset, run[WF_MAX_RANK];
    wf_ints shape = wf_shape(side->type);
    if (!outer)
        return side;
    wf_memref_strides(side->type, strides, &offset);
    wf_mixed offsets[WF_MAX_RANK], sizes[WF_MAX_RANK], steps[WF_MAX_RANK];
    for (size_t dim = 0; dim < shape.count; dim++) {
        run[dim] = dim < outer ? 1 : shape.items[dim];
        offsets[dim] = (wf_mixed){0, dim < outer ? first[dim] : NULL};
        sizes[dim] =
            (wf_mixed){run[dim], run[dim] == WF_UNKNOWN ? wf_emit_extent(b, side, dim) : NULL};
        steps[dim] = (wf_mixed){1, NULL};
    }
    weft_module *module = side->type->module;
    const wf_term *layout = wf_strided_attr(module, (wf_ints){strides, shape.count}, WF_UNKNOWN);
    const wf_term *type = wf_shaped_type(module, WF_MEMREF_TYPE, (wf_ints){run, shape.count},
                                         WF_TERMS(wf_element_type(side->type), layout));
    return wf_build_subview(b.where, side, offsets, sizes, steps, type, b.origin);
}

void wf_emit_queued_copy(const wf_dma_queue *queue, wf_builder b, int64_t depth, weft_value *source,
                         weft_value *target)
{
    call(b, queue->begin, wf_emit_index(b, depth - 1));
    wf_ints shape = wf_shape(source->type);
    size_t outer = shape.count - (size_t)wf_min((int64_t)dims_in_one_run(source->type),
                                                (int64_t)dims_in_one_run(target->type));
    int64_t run = wf_product(shape.items + outer, shape.count - outer);
    weft_value *size = wf_emit_index(b, run == WF_UNKNOWN ? 1 : run), *zero = wf_emit_index(b, 0);
    for (size_t dim = outer; run == WF_UNKNOWN && dim < shape.count; dim++)
        size = wf_emit_binary(b, WF_ARITH_MULI, size, wf_emit_extent(b, source, dim));
    weft_value *first[WF_MAX_RANK] = {NULL};
    for (size_t dim = 0; dim < shape.count; dim++)
        first[dim] = dim < outer && shape.items[dim] != 1
                         ? wf_emit_loop(&b, zero, wf_emit_extent(b, source, dim))
                         : zero;
    weft_value *from = run_of(b, source, first, outer), *to = run_of(b, target, first, outer);
    weft_value *zeros[WF_MAX_RANK];
    for (size_t dim = 0; dim < shape.count; dim++)
        zeros[dim] = zero;
    weft_op *next =
        wf_build_call(b.where, queue->next, WF_VALUES(size), WF_TERMS(size->type), b.origin);
    wf_emit_dma_start(b, from, to, (wf_values){zeros, shape.count}, size, tags_of(queue, b),
                      named(wf_result(next, 0), "slot"));
}
