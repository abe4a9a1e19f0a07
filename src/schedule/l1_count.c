/* Bytes are counted for each alias group, since a dealloc of a loop's iter_arg frees some buffer of
 * its group, and no one knows which: it counts as the smallest. A nested block is walked once, and
 * what it does to each group is then applied as often as it may run. */
#include "schedule/l1_tables.h"

#include "buffer/op_effect.h"
#include "dialect/tt/host_calls.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/control.h"
#include "support/indices.h"
#include "target/footprint.h"

typedef struct pool {
    int64_t held;
    int64_t least;     /* the smallest buffer that an alias may be; INT64_MAX while there is none */
    wf_index_vec open; /* lifetimes, by their starts; some may have ended */
    /* Both are 0, but while changes are being added up: the result, and in how many blocks. */
    int64_t sum;
    size_t paths;
} pool;

typedef struct change {
    uint32_t group;
    int64_t bytes;
} change;
typedef WF_VEC(change) change_vec;

typedef struct counter {
    wf_l1_usage *usage;
    const wf_buffers *buffers;
    wf_arena *arena;
    pool *pools;           /* by group */
    uint32_t *lifetime_of; /* by root index */
    bool *repeats;         /* by block id */
    wf_l1_function *function;
    int64_t live;       /* once unknown, it stays so */
    change_vec journal; /* of the blocks that are being walked */
    wf_root_vec stack;  /* the L1 allocas whose scope has not ended, oldest first */
} counter;

static void note_gap(counter *c, wf_l1_gap gap, const weft_op *op, const wf_root *root)
{
    if (c->function->gap != WF_L1_KNOWN)
        return;
    c->function->gap = gap;
    c->function->gap_op = op;
    c->function->gap_root = root;
}

static void add_bytes(counter *c, uint32_t group, int64_t bytes)
{
    c->live = wf_add(c->live, bytes);
    if (c->live == WF_UNKNOWN || bytes == 0)
        return;
    c->pools[group].held += bytes;
    WF_PUSH(c->arena, c->journal, (change){group, bytes});
}

static wf_lifetime *lifetime_at(const counter *c, uint32_t index)
{
    return &c->function->lifetimes.items[index];
}

static int64_t begin_lifetime(counter *c, const wf_root *root, const weft_op *op)
{
    int64_t bytes = wf_buffer_l1_bytes(root->value, c->function->figures.device);
    if (bytes == WF_UNKNOWN)
        note_gap(c, WF_L1_SIZE, op, root);
    c->usage->root_bytes[root->index] = bytes;
    c->lifetime_of[root->index] = (uint32_t)c->function->lifetimes.count;
    WF_PUSH(c->buffers->arena, c->function->lifetimes,
            (wf_lifetime){root, bytes, op->position, WF_STILL_LIVE});
    c->pools[root->group].least = wf_min(c->pools[root->group].least, wf_max(bytes, 0));
    return bytes;
}

/* Once a group holds nothing, the buffers that the op's block has made in it are surely gone. */
static void end_lifetimes(counter *c, uint32_t group, const weft_op *op, uint32_t end)
{
    pool *p = &c->pools[group];
    for (; p->held == 0 && c->live != WF_UNKNOWN && p->open.count; p->open.count--) {
        wf_lifetime *lifetime = lifetime_at(c, WF_LAST(p->open));
        if (wf_value_op(lifetime->root->value)->position < op->block->first->position)
            break;
        if (lifetime->end == WF_STILL_LIVE)
            lifetime->end = end;
    }
}

static void count_alloc(counter *c, const weft_op *alloc)
{
    const wf_root *root = wf_root_of(c->buffers, wf_result(alloc, 0));
    if (root->space != WF_SPACE_L1)
        return;
    add_bytes(c, root->group, begin_lifetime(c, root, alloc));
    WF_PUSH(c->arena, c->pools[root->group].open, c->lifetime_of[root->index]);
}

/* No dealloc frees an alloca, so their bytes are in a pool of their own. */
static uint32_t stack_pool(const counter *c)
{
    return (uint32_t)c->buffers->group_count + 1;
}

static void count_alloca(counter *c, const weft_op *alloca)
{
    const wf_root *root = wf_root_of(c->buffers, wf_result(alloca, 0));
    if (!root || root->space != WF_SPACE_L1)
        return;
    add_bytes(c, stack_pool(c), begin_lifetime(c, root, alloca));
    WF_PUSH(c->arena, c->stack, root);
}

/* A scope of several blocks keeps its allocas to the end of the function. */
static void end_stack_scope(counter *c, const weft_block *block)
{
    if (block->region->first != block->region->last)
        return;
    for (; c->stack.count && wf_stack_scope(wf_value_op(WF_LAST(c->stack)->value)) == block;
         c->stack.count--) {
        const wf_root *root = WF_LAST(c->stack);
        lifetime_at(c, c->lifetime_of[root->index])->end = wf_end_position(block->last);
        add_bytes(c, stack_pool(c), -wf_max(c->usage->root_bytes[root->index], 0));
    }
}

static void count_dealloc(counter *c, const weft_op *dealloc)
{
    const wf_root *root = wf_root_of(c->buffers, wf_operand(dealloc, 0));
    if (!root || root->kind == WF_ROOT_ARGUMENT ||
        wf_space_on(wf_operand_type(dealloc, 0), c->function->figures.device) != WF_SPACE_L1)
        return;
    const pool *p = &c->pools[root->group];
    int64_t bytes = wf_is_distinct(root) ? c->usage->root_bytes[root->index] : p->least;
    const weft_op *alloc = wf_value_op(root->value);
    if (wf_is_distinct(root) && root->space == WF_SPACE_L1 && alloc->block == dealloc->block &&
        alloc->position < dealloc->position) {
        wf_lifetime *lifetime = lifetime_at(c, c->lifetime_of[root->index]);
        if (lifetime->end != WF_STILL_LIVE)
            return;
        lifetime->end = dealloc->position + 1;
    }
    add_bytes(c, root->group, -wf_min(wf_max(bytes, 0), p->held));
    end_lifetimes(c, root->group, dealloc, dealloc->position + 1);
}

/* The first result that may be some L1 buffer, or NULL. */
static const wf_root *l1_result(const counter *c, const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++) {
        const wf_root *root = wf_root_of(c->buffers, wf_result(op, i));
        if (root && !wf_is_distinct(root) && (root->space == WF_SPACE_L1 || !root->value->type))
            return root;
    }
    return NULL;
}

/* Whether the op runs one block at most, once: a region with none stands for doing nothing. */
static bool runs_one_block(const weft_op *op)
{
    wf_region_timing timing = wf_descriptor_of(op)->regions;
    for (size_t i = 0; i < wf_region_count(op); i++)
        if (wf_region(op, i)->first != wf_region(op, i)->last)
            return false;
    return timing == WF_RUNS_AT_MOST_ONCE || timing == WF_RUNS_ONE_ONCE;
}

/* An unknown op may hand out L1 that is not counted, and freeing that must not count either. */
static void note_foreign_buffers(counter *c, const weft_op *op)
{
    bool passes_on = wf_code(op) == WF_OP_FOR || runs_one_block(op) || wf_is_view(op) ||
                     wf_has_trait(op, WF_IS_SELECT);
    const wf_root *result = passes_on ? NULL : l1_result(c, op);
    if (result)
        c->pools[result->group].least = 0;
    WF_EACH_CHILD_BLOCK (block, op)
        for (size_t i = 0; !passes_on && i < block->arguments.count; i++) {
            const wf_root *root = wf_root_of(c->buffers, block->arguments.items[i]);
            if (root && root->kind == WF_ROOT_OTHER && root->space == WF_SPACE_L1)
                c->pools[root->group].least = 0;
        }
}

/* Returns its scratch. */
static int64_t count_call(counter *c, const weft_op *call)
{
    if (wf_is_cached_call(call) && c->live == 0 && !l1_result(c, call))
        return 0;
    if (wf_code(call) == WF_OP_CALL && wf_is_cached_call(call) &&
        (c->live != c->function->figures.arguments || l1_result(c, call))) {
        note_gap(c, WF_L1_CACHED, call, l1_result(c, call));
        return WF_UNKNOWN;
    }
    const weft_op *func = wf_earlier_callee(&c->usage->calls, call);
    const wf_l1_function *callee = func ? c->usage->functions[func->id] : NULL;
    const weft_op *unknown_call = callee                  ? callee->unknown_call
                                  : wf_is_host_call(call) ? NULL
                                                          : call;
    if (!c->function->unknown_call)
        c->function->unknown_call = unknown_call;
    if ((unknown_call && c->live != 0) || (callee && callee->figures.peak == WF_UNKNOWN)) {
        note_gap(c, WF_L1_CALLEE, call, NULL);
        return WF_UNKNOWN;
    }
    if (!callee) {
        note_foreign_buffers(c, call);
        return 0;
    }
    /* What it leaves and does not return goes to a group that nothing frees. */
    const wf_root *result = l1_result(c, call);
    uint32_t group = result ? result->group : (uint32_t)c->buffers->group_count;
    c->pools[group].least = wf_min(c->pools[group].least, callee->least_returned);
    add_bytes(c, group, callee->left);
    return callee->figures.peak - callee->figures.arguments;
}

static void count_return(counter *c, const weft_op *op)
{
    wf_l1_function *function = c->function;
    if (c->live != WF_UNKNOWN)
        function->left = wf_max(function->left, c->live - function->figures.arguments -
                                                    c->pools[stack_pool(c)].held);
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_root *root = wf_root_of(c->buffers, wf_operand(op, i));
        if (root && root->space == WF_SPACE_L1)
            function->least_returned =
                wf_min(function->least_returned, c->pools[root->group].least);
    }
}

static void count_op(counter *c, const weft_op *op);

/* Walks a block and then takes back what it did, which it returns with one change for each group.
 * Raises `need` to that of its ops. */
static change_vec try_block(counter *c, const weft_block *block, int64_t *need)
{
    size_t first = c->journal.count;
    WF_EACH_OP (op, block) {
        count_op(c, op);
        *need = wf_max_or_unknown(*need, c->usage->ops[op->id].need);
    }
    end_stack_scope(c, block);
    change_vec net = {0};
    for (size_t i = c->journal.count; i-- > first;) {
        change done = c->journal.items[i];
        c->pools[done.group].held -= done.bytes;
        c->pools[done.group].sum += done.bytes;
        c->live = wf_add(c->live, -done.bytes);
    }
    for (size_t i = first; i < c->journal.count; i++) {
        pool *p = &c->pools[c->journal.items[i].group];
        if (p->sum)
            WF_PUSH(c->arena, net, (change){c->journal.items[i].group, p->sum});
        p->sum = 0;
    }
    c->journal.count = first;
    return net;
}

/* The last trip has beneath it what all the others have leaked. */
static void add_to_block(counter *c, const weft_block *block, int64_t bytes)
{
    WF_EACH_OP (top, block)
        for (const weft_op *op = top; op && wf_code(top) != WF_OP_FUNC;
             op = wf_next_in_function(op, top)) {
            wf_op_l1 *l1 = &c->usage->ops[op->id];
            *l1 = (wf_op_l1){wf_add(l1->before, bytes), wf_add(l1->after, bytes), l1->scratch,
                             wf_add(l1->need, bytes)};
        }
}

/* Buffers that outlive a trip are live from the start of the next. Returns the last of them. */
static const wf_root *stretch_back(counter *c, size_t first_lifetime, uint32_t start)
{
    const wf_root *last = NULL;
    for (size_t i = first_lifetime; i < c->function->lifetimes.count; i++) {
        wf_lifetime *lifetime = lifetime_at(c, (uint32_t)i);
        if (lifetime->end == WF_STILL_LIVE) {
            lifetime->start = start;
            last = lifetime->root;
        }
    }
    return last;
}

/* A block of `owner` that runs up to `runs` times, and if `surely` at least once. */
static void count_block(counter *c, const weft_op *owner, const weft_block *block, int64_t runs,
                        bool surely, int64_t *need)
{
    size_t first_lifetime = c->function->lifetimes.count;
    int64_t inner_need = 0, leak = 0;
    change_vec net = try_block(c, block, &inner_need);
    bool repeats = runs == WF_UNKNOWN || runs > 1;
    const wf_root *kept = repeats ? stretch_back(c, first_lifetime, owner->position) : NULL;
    WF_EACH (const change, each, net)
        leak = wf_add(leak, wf_max(each->bytes, 0));
    if (leak && repeats) {
        if (runs == WF_UNKNOWN)
            note_gap(c, WF_L1_LEAK, owner, kept);
        int64_t earlier = wf_mul(leak, wf_add(runs, -1));
        add_to_block(c, block, earlier);
        inner_need = wf_add(inner_need, earlier);
    }
    WF_EACH (const change, each, net)
        add_bytes(c, each->group,
                  each->bytes > 0 ? wf_mul(each->bytes, runs) : each->bytes * surely);
    *need = wf_max_or_unknown(*need, inner_need);
}

/* Each group is left with the most that any block leaves in it. */
static void count_choice(counter *c, const weft_op *choice, int64_t *need)
{
    /* A conditional with one region may skip it. */
    size_t paths = wf_region_count(choice);
    paths += paths == 1 && wf_descriptor_of(choice)->regions == WF_RUNS_AT_MOST_ONCE;
    change_vec all = {0};
    WF_EACH_CHILD_BLOCK (block, choice) {
        change_vec net = try_block(c, block, need);
        WF_EACH (const change, each, net)
            WF_PUSH(c->arena, all, *each);
    }
    WF_EACH (const change, each, all) {
        pool *p = &c->pools[each->group];
        p->sum = p->paths++ ? wf_max(p->sum, each->bytes) : each->bytes;
    }
    WF_EACH (const change, each, all) {
        pool *p = &c->pools[each->group];
        add_bytes(c, each->group, p->paths == paths ? p->sum : wf_max(p->sum, 0));
        p->sum = 0;
        p->paths = 0;
    }
}

static void count_regions(counter *c, const weft_op *op, int64_t *need)
{
    size_t first = c->journal.count;
    if (runs_one_block(op)) {
        count_choice(c, op, need);
    } else {
        int64_t runs = wf_most_runs(op);
        WF_EACH_CHILD_BLOCK (block, op)
            count_block(c, op, block, runs, runs > 0, need);
    }
    uint32_t end = wf_end_position(op);
    for (size_t i = first; i < c->journal.count; i++)
        end_lifetimes(c, c->journal.items[i].group, op, end);
}

static void count_op(counter *c, const weft_op *op)
{
    wf_op_l1 l1 = {.before = c->live, .need = c->live};
    switch (wf_code(op)) {
    case WF_OP_ALLOC:
        count_alloc(c, op);
        break;
    case WF_OP_DEALLOC:
        count_dealloc(c, op);
        break;
    case WF_OP_COMPUTE:
        l1.scratch = wf_compute_scratch(op);
        break;
    case WF_OP_CALL:
    case WF_OP_LOAD_CACHED:
        l1.scratch = count_call(c, op);
        break;
    case WF_OP_RETURN:
        count_return(c, op);
        break;
    default:
        if (wf_is_indirect_call(op))
            l1.scratch = count_call(c, op);
        else if (wf_has_trait(op, WF_IS_ON_STACK) && op->result_count == 1)
            count_alloca(c, op);
        else
            note_foreign_buffers(c, op);
        if (wf_runs_regions(op))
            count_regions(c, op, &l1.need);
    }
    l1.after = c->live;
    l1.need =
        wf_max_or_unknown(wf_max_or_unknown(l1.need, l1.after), wf_add(l1.before, l1.scratch));
    if (l1.need == WF_UNKNOWN)
        note_gap(c, WF_L1_RANGE, op, NULL);
    c->usage->ops[op->id] = l1;
}

static void count_function(counter *c, const weft_op *func)
{
    c->function = c->usage->functions[func->id];
    c->function->least_returned = INT64_MAX;
    wf_function_l1 *figures = &c->function->figures;
    const weft_block *entry = wf_body(func);
    c->live = 0;
    c->journal.count = c->stack.count = 0;
    c->pools[c->buffers->group_count].held = c->pools[stack_pool(c)].held = 0;
    WF_EACH (weft_value *, argument, entry->arguments) {
        const wf_root *root = wf_root_of(c->buffers, *argument);
        if (root && root->space == WF_SPACE_L1)
            add_bytes(c, root->group, begin_lifetime(c, root, func));
    }
    figures->peak = figures->arguments = c->live;
    if (c->live == WF_UNKNOWN)
        note_gap(c, WF_L1_RANGE, func, NULL);
    wf_mark_repeating_blocks(c->arena, entry->region, c->repeats);
    WF_EACH_BLOCK (block, entry->region)
        count_block(c, func, block, c->repeats[block->id] ? WF_UNKNOWN : 1, block == entry,
                    &figures->peak);
    if (figures->peak == WF_UNKNOWN)
        note_gap(c, WF_L1_RANGE, func, NULL);
}

void wf_count_l1(wf_l1_usage *usage)
{
    const wf_buffers *buffers = usage->buffers;
    wf_arena *scratch = wf_scratch_open(wf_module_heap(buffers->module));
    counter c = {.usage = usage,
                 .buffers = buffers,
                 .arena = scratch,
                 .pools = WF_NEW_ARRAY(scratch, pool, buffers->group_count + 2),
                 .lifetime_of = WF_NEW_ARRAY(scratch, uint32_t, buffers->roots.count),
                 .repeats = WF_NEW_ARRAY(scratch, bool, buffers->module->block_count)};
    for (size_t i = 0; i <= buffers->group_count; i++)
        c.pools[i].least = INT64_MAX;
    WF_EACH (weft_op *, func, usage->calls.callees_first)
        count_function(&c, *func);
    wf_arena_close(scratch);
}
