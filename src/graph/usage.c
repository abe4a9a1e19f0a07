#include "graph/usage.h"

#include "dialect/tt/config.h"
#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"
#include "ir/calls.h"
#include "ir/type.h"
#include "target/device_lookup.h"
#include "target/layout.h"

typedef enum progress {
    NOT_STARTED,
    AWAITS_CALLEES,
    DONE
} progress;

typedef struct function {
    wf_function_usage usage;
    progress progress;
} function;

typedef struct analysis {
    wf_arena *arena;
    wf_tensor_usages *usages;
    wf_symbols symbols;
} analysis;

const wf_function_usage *wf_usage_of_function(const wf_tensor_usages *usages, const weft_op *func)
{
    const function *found = wf_map_get(&usages->by_function, WF_KEY(func->id));
    return &found->usage;
}

/* NULL unless the node calls a function that has a body and tensors. */
static function *callee_of(analysis *a, const wf_node *node)
{
    if (!wf_is_call_node(node))
        return NULL;
    const weft_op *func = wf_is_call(node->op) ? wf_callee(&a->symbols, node->op)
                                               : wf_ttnn_recording_function(&a->symbols, node->op);
    function *callee = func ? wf_map_get(&a->usages->by_function, WF_KEY(func->id)) : NULL;
    return callee && callee->usage.lifetimes.graph->tensors.count ? callee : NULL;
}

static int64_t less(int64_t a, int64_t b)
{
    return wf_add(a, wf_mul(b, -1));
}

wf_tensor_cost wf_node_cost(const wf_node *node, const wf_device *device, int64_t *scratch)
{
    wf_placed_op op = wf_placed_op_of(NULL, node->row, node->op, device);
    bool runs = op.work.units || op.work.given_cycles != WF_UNKNOWN;
    *scratch = runs ? wf_work_scratch(&op.work, device->l1_bytes, device) : 0;
    return wf_placed_cost(&op);
}

static wf_tensor_cost call_cost(wf_function_usage *usage, const weft_op *op,
                                const wf_function_usage *callee)
{
    if (!callee) {
        usage->untimed_ops += !wf_is_cached_call(op);
        return (wf_tensor_cost){0};
    }
    usage->setup_cycles = wf_add(usage->setup_cycles, callee->setup_cycles);
    bool is_trace = !wf_is_call(op);
    if (is_trace || wf_is_cached_call(op))
        usage->setup_cycles = wf_add(usage->setup_cycles, callee->total.cycles);
    if (wf_is_cached_call(op))
        return (wf_tensor_cost){0};
    usage->untimed_ops += callee->untimed_ops;
    return is_trace ? callee->recorded : callee->total;
}

static size_t full_cache_ops(const wf_node *node, const wf_function_usage *callee)
{
    if (!callee)
        return wf_runs_kernel(node) && wf_tt_reads_whole_cache(node->op);
    if (wf_is_cached_call(node->op))
        return 0;
    return wf_is_call(node->op) ? callee->full_cache_ops : callee->recorded_full_cache_ops;
}

/* Runs a node after all that the total has, and returns when it starts. */
static int64_t append(wf_tensor_cost *total, wf_tensor_cost cost, int64_t gap)
{
    int64_t start = wf_add(total->cycles, total->cycles && cost.cycles ? gap : 0);
    *total =
        (wf_tensor_cost){wf_add(start, cost.cycles), wf_add(total->dram_bytes, cost.dram_bytes)};
    return start;
}

/* Leaves each kernel's scratch in its needed_bytes. */
static void time_nodes(analysis *a, wf_function_usage *usage)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    const weft_block *body = wf_body(l->graph->func);
    bool is_recording = false;
    for (size_t now = 0; now < l->graph->nodes.count; now++) {
        const wf_node *node = &l->graph->nodes.items[now];
        wf_node_usage *at = &usage->at[now];
        function *callee = callee_of(a, node);
        bool recurs = callee && callee->progress != DONE;
        if (callee) {
            callee->usage.call_count++;
            callee->usage.capture_count += !wf_is_call(node->op);
            callee->usage.is_called_each_run |= !wf_is_cached_call(node->op);
            at->callee = recurs ? NULL : &callee->usage;
        }
        if (wf_runs_kernel(node))
            at->cost = wf_node_cost(node, l->graph->device, &at->needed_bytes);
        else if (wf_is_call_node(node))
            at->cost = call_cost(usage, node->op, at->callee);
        bool is_given = node->kind != WF_NODE_OTHER && wf_given_cycles(node->op) >= 0;
        if (is_given)
            at->cost.cycles = wf_given_cycles(node->op);
        /* Nothing says how often control flow runs an op. */
        if (recurs || (at->cost.cycles && (node->op->block != body || body->next)))
            at->cost = (wf_tensor_cost){WF_UNKNOWN, WF_UNKNOWN};
        int64_t gap = is_given ? 0 : l->graph->device->gap_cycles;
        at->start = append(&usage->total, at->cost, gap);
        if (usage->total.cycles == WF_UNKNOWN && !usage->unknown_since)
            usage->unknown_since = node->op;
        wf_trace_role role = wf_ttnn_trace_role(node->op);
        is_recording = role == WF_TRACE_BEGIN || (is_recording && role != WF_TRACE_END);
        if (is_recording)
            append(&usage->recorded, at->cost, gap);
        size_t full = is_given ? 0 : full_cache_ops(node, at->callee);
        usage->full_cache_ops += full;
        usage->recorded_full_cache_ops += is_recording ? full : 0;
    }
}

/* What begins and what ends at a node. */
typedef struct change {
    int64_t taken, freed;
    int64_t results; /* of the tensors that the node's op makes */
    int64_t unknown; /* the change in how many live tensors have no known size */
} change;

static change *changes_of(wf_arena *arena, wf_function_usage *usage)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    change *changes = WF_NEW_ARRAY(arena, change, l->graph->nodes.count + 1);
    WF_EACH (wf_alias_set *const, each, l->sets) {
        const wf_alias_set *set = *each;
        change *first = &changes[set->begin], *after = &changes[set->end];
        int64_t bytes = l->l1_bytes[set->index];
        if (wf_is_func_argument(set->first->value))
            usage->argument_bytes = wf_add(usage->argument_bytes, bytes);
        if (set->begin >= set->end)
            continue;
        if (bytes == WF_UNKNOWN) {
            first->unknown++;
            after->unknown--;
            continue;
        }
        first->taken = wf_add(first->taken, bytes);
        after->freed = wf_add(after->freed, bytes);
        if (set->first->value->is_result)
            changes[set->first->producer->index].results =
                wf_add(changes[set->first->producer->index].results, bytes);
    }
    return changes;
}

static void count_l1(wf_arena *arena, wf_function_usage *usage)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    const change *changes = changes_of(arena, usage);
    int64_t bytes = 0, unknown = 0;
    for (size_t now = 0; now < l->graph->nodes.count; now++) {
        wf_node_usage *at = &usage->at[now];
        bytes = wf_add(less(bytes, changes[now].freed), changes[now].taken);
        unknown += changes[now].unknown;
        at->l1_bytes = at->live_bytes = unknown ? WF_UNKNOWN : bytes;
        at->needed_bytes = wf_add(at->needed_bytes, at->live_bytes);
        if (at->callee) {
            /* The callee counts its arguments and its results too. */
            int64_t others = wf_max_or_unknown(
                less(less(at->live_bytes, changes[now].results), at->callee->argument_bytes), 0);
            at->l1_bytes = wf_max_or_unknown(at->live_bytes, wf_add(others, at->callee->peak));
            at->needed_bytes =
                wf_max_or_unknown(at->live_bytes, wf_add(others, at->callee->needed_peak));
        }
        if (l->graph->nodes.items[now].kind != WF_NODE_DEALLOCATE || now == 0) {
            usage->peak_node = at->l1_bytes > usage->peak ? now : usage->peak_node;
            usage->peak = wf_max_or_unknown(usage->peak, at->l1_bytes);
        }
        usage->needed_peak = wf_max_or_unknown(usage->needed_peak, at->needed_bytes);
    }
}

static void measure(analysis *a, wf_function_usage *usage)
{
    usage->at = WF_NEW_ARRAY(a->arena, wf_node_usage, usage->lifetimes.graph->nodes.count);
    WF_EACH (wf_tensor *, tensor, usage->lifetimes.graph->tensors) {
        usage->placed_count += (*tensor)->is_placed;
        usage->l1_count += (*tensor)->space == WF_SPACE_L1;
    }
    time_nodes(a, usage);
    count_l1(a->arena, usage);
    usage->index = a->usages->callees_first.count;
    WF_PUSH(a->arena, a->usages->callees_first, usage);
}

const wf_tensor_usages *wf_tensor_usages_of(wf_arena *arena, weft_module *module)
{
    analysis a = {.arena = arena, .usages = WF_NEW(arena, wf_tensor_usages)};
    a.usages->by_function.arena = arena;
    wf_op_table table = {.arena = arena};
    wf_devices devices = {.arena = arena};
    if (!wf_op_table_load(&table, module))
        return NULL;
    wf_symbols_init(&a.symbols, arena, module);
    WF_VEC(function *) stack = {0};
    WF_WALK (op, module->root) {
        if (wf_code(op) != WF_OP_FUNC || !wf_body(op))
            continue;
        const wf_device *device = wf_device_of(&devices, op);
        if (!device)
            return NULL;
        function *f = WF_NEW(arena, function);
        f->usage.lifetimes =
            wf_tensor_lifetimes_of(wf_graph_of(arena, op, &table, &a.symbols, device));
        wf_map_add(&a.usages->by_function, WF_KEY(op->id), f);
        WF_PUSH(arena, stack, f);
    }
    /* A stack of its own, since a chain of calls can be longer than the C stack allows. */
    while (stack.count) {
        function *f = WF_LAST(stack);
        if (f->progress == NOT_STARTED) {
            f->progress = AWAITS_CALLEES;
            WF_EACH (const wf_node, node, f->usage.lifetimes.graph->nodes) {
                function *callee = callee_of(&a, node);
                if (callee && callee->progress == NOT_STARTED)
                    WF_PUSH(arena, stack, callee);
            }
            continue;
        }
        if (f->progress == AWAITS_CALLEES)
            measure(&a, &f->usage);
        f->progress = DONE;
        stack.count--;
    }
    return a.usages;
}

static bool is_first_mention(wf_map *warned, wf_str name)
{
    void **slot = wf_map_slot(warned, name);
    bool is_first = !*slot;
    *slot = warned;
    return is_first;
}

void wf_warn_of_uncounted_tensors(const wf_function_usage *usage, bool of_time, wf_map *warned)
{
    WF_EACH (wf_tensor *, tensor, usage->lifetimes.graph->tensors) {
        const weft_value *value = (*tensor)->value;
        const wf_term *encoding =
            wf_as(value->type, WF_TENSOR_TYPE) ? wf_tensor_encoding(value->type) : NULL;
        wf_str name = wf_dialect_name(encoding);
        if (name.length && !(*tensor)->is_placed && !wf_is_trace_handle(encoding) &&
            is_first_mention(warned, name))
            wf_op_warning(
                wf_defining_op(value),
                "weft cannot read the encoding #%.*s, so it counts no L1 for tensors that "
                "have it; it reads #ttnn.ttnn_layout and #ttnn.ttnn_nd_layout",
                WF_STR_ARG(name));
    }
    WF_EACH (const wf_node, node, usage->lifetimes.graph->nodes)
        if (of_time && usage->placed_count && wf_runs_kernel(node) && !node->row->known &&
            wf_given_cycles(node->op) < 0 &&
            is_first_mention(warned, wf_str_of(node->op->name->full)))
            wf_op_warning(node->op,
                          "the op table has no row for '%s', so its time is that of one pass over "
                          "its tensors; give it a row with --op-table, or give the op 'cycles'",
                          node->op->name->full);
}
