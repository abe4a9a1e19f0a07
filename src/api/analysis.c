/* What weft knows of a module, by op and by value. All answers are worked out at once and kept in
 * tables by id, so that later edits can make them stale but never unsafe to ask for. */
#include "api/api.h"
#include "buffer/effects.h"
#include "ir/verify.h"
#include "schedule/addresses.h"
#include "schedule/timeline.h"

typedef struct cycle_range {
    int64_t start, end;
} cycle_range;

typedef struct op_facts {
    weft_engine engine;
    cycle_range time;
    size_t first_access, access_end; /* those of the ops within it lie between, too */
} op_facts;

typedef struct root_facts {
    int64_t address, bytes;
    cycle_range time;
} root_facts;

struct weft_analysis {
    weft_context *context;
    wf_arena *arena;
    const weft_module *module;
    const wf_buffers *buffers;
    op_facts *ops; /* by id */
    size_t op_count;
    root_facts *roots; /* by index */
    wf_access_vec accesses;
};

static const cycle_range never = {WF_UNKNOWN, WF_UNKNOWN};

/* The recursion is bounded by WF_MAX_NESTING. */
static void list_accesses(weft_analysis *a, const weft_op *op, bool in_function)
{
    a->ops[op->id] = (op_facts){.time = never, .first_access = a->accesses.count};
    if (in_function)
        wf_append_own_accesses(a->buffers, op, a->arena, &a->accesses);
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH_OP (inner, block)
            list_accesses(a, inner, in_function || wf_code(op) == WF_OP_FUNC);
    a->ops[op->id].access_end = a->accesses.count;
}

static weft_engine engine_of(wf_event_kind kind)
{
    return kind == WF_EVENT_COPY      ? WEFT_ENGINE_DMA
           : kind == WF_EVENT_COMPUTE ? WEFT_ENGINE_COMPUTE
           : kind == WF_EVENT_CALL    ? WEFT_ENGINE_BOTH
                                      : WEFT_ENGINE_NONE;
}

/* An op in a loop has an event for each trip that is shown, and keeps its first. */
static void note_event(weft_analysis *a, const wf_event *event, bool is_timed)
{
    cycle_range time = is_timed ? (cycle_range){event->start, event->end} : never;
    op_facts *op = &a->ops[event->op->id];
    if (event->kind == WF_EVENT_BUFFER) {
        root_facts *root = &a->roots[event->root->index];
        root->time = root->time.start == WF_UNKNOWN ? time : root->time;
    } else if (event->kind == WF_EVENT_STREAM) {
        if (is_timed && op->time.start == event->issue)
            op->time.end = wf_max(op->time.end, event->end);
        op->engine = WEFT_ENGINE_BOTH;
    } else if (op->time.start == WF_UNKNOWN && engine_of(event->kind) != WEFT_ENGINE_NONE) {
        op->time = time;
        op->engine = op->engine ? op->engine : engine_of(event->kind);
    }
}

static void time_functions(weft_analysis *a, const wf_l1_usage *usage)
{
    wf_timeline *timeline = wf_timeline_of(usage);
    WF_WALK (func, a->module->root) {
        if (wf_code(func) != WF_OP_FUNC || !wf_body(func))
            continue;
        int64_t cycles = wf_time_of_function(timeline, func)->totals.cycles;
        wf_events events = wf_events_of(timeline, func, a->arena);
        WF_EACH (const wf_event, event, events)
            note_event(a, event, cycles != WF_UNKNOWN);
        a->ops[func->id].time = cycles == WF_UNKNOWN ? never : (cycle_range){0, cycles};
    }
}

static bool analyse(weft_analysis *a, weft_module *module)
{
    a->buffers = wf_verify(module) ? wf_buffers_of(a->arena, module) : NULL;
    const wf_l1_usage *usage = a->buffers ? wf_l1_usage_of(a->buffers) : NULL;
    if (!usage)
        return false;
    const wf_addresses *addresses = wf_addresses_of(usage, WF_ALL_ADDRESSES);
    a->op_count = module->op_count;
    a->ops = WF_NEW_ARRAY(a->arena, op_facts, a->op_count);
    a->roots = WF_NEW_ARRAY(a->arena, root_facts, a->buffers->roots.count);
    for (size_t i = 0; i < a->op_count; i++)
        a->ops[i].time = never;
    for (size_t i = 0; i < a->buffers->roots.count; i++)
        a->roots[i] = (root_facts){addresses->of_root[i],
                                   wf_root_l1_bytes(usage, a->buffers->roots.items[i]), never};
    list_accesses(a, module->root, false);
    time_functions(a, usage);
    return true;
}

weft_analysis *weft_analysis_create(weft_module *module)
{
    if (!module)
        return NULL;
    weft_context *context = module->context;
    WF_GUARD(guard, context, NULL);
    wf_arena *arena = wf_scratch_open(&context->heap);
    weft_analysis *analysis = WF_NEW(arena, weft_analysis);
    *analysis = (weft_analysis){.context = context, .arena = arena, .module = module};
    bool analysed = analyse(analysis, module);
    if (analysed)
        wf_hand_over(context, arena);
    else
        wf_arena_close(arena);
    wf_guard_leave(&guard);
    wf_record(context, analysed ? WEFT_OK : WEFT_ERROR_INPUT);
    return analysed ? analysis : NULL;
}

void weft_analysis_destroy(weft_analysis *analysis)
{
    if (!analysis)
        return;
    weft_context *context = analysis->context;
    wf_arena_close(analysis->arena);
    wf_context_release(context);
}

static bool knows(const weft_analysis *a, const weft_op *op)
{
    return a && op && wf_module_of(op) == a->module && op->id < a->op_count;
}

static op_facts facts_of(const weft_analysis *a, const weft_op *op)
{
    return knows(a, op) ? a->ops[op->id] : (op_facts){.time = never};
}

weft_engine weft_analysis_op_engine(const weft_analysis *analysis, const weft_op *op)
{
    return facts_of(analysis, op).engine;
}

int64_t weft_analysis_op_start(const weft_analysis *analysis, const weft_op *op)
{
    return facts_of(analysis, op).time.start;
}

int64_t weft_analysis_op_end(const weft_analysis *analysis, const weft_op *op)
{
    return facts_of(analysis, op).time.end;
}

static const wf_root *root_of(const weft_analysis *a, const weft_value *value)
{
    return a && value && wf_value_module(value) == a->module ? wf_root_of(a->buffers, value) : NULL;
}

static root_facts facts_of_buffer(const weft_analysis *a, const weft_value *value)
{
    const wf_root *root = root_of(a, value);
    return root ? a->roots[root->index] : (root_facts){WF_UNKNOWN, WF_UNKNOWN, never};
}

weft_value *weft_analysis_buffer(const weft_analysis *analysis, const weft_value *value)
{
    const wf_root *root = root_of(analysis, value);
    return root ? root->value : NULL;
}

int64_t weft_analysis_buffer_address(const weft_analysis *analysis, const weft_value *value)
{
    return facts_of_buffer(analysis, value).address;
}

int64_t weft_analysis_buffer_bytes(const weft_analysis *analysis, const weft_value *value)
{
    return facts_of_buffer(analysis, value).bytes;
}

int64_t weft_analysis_buffer_start(const weft_analysis *analysis, const weft_value *value)
{
    return facts_of_buffer(analysis, value).time.start;
}

int64_t weft_analysis_buffer_end(const weft_analysis *analysis, const weft_value *value)
{
    return facts_of_buffer(analysis, value).time.end;
}

size_t weft_analysis_access_count(const weft_analysis *analysis, const weft_op *op)
{
    op_facts facts = facts_of(analysis, op);
    return facts.access_end - facts.first_access;
}

static const wf_access *access_at(const weft_analysis *a, const weft_op *op, size_t index)
{
    if (index >= weft_analysis_access_count(a, op))
        return NULL;
    return &a->accesses.items[a->ops[op->id].first_access + index];
}

weft_access_kind weft_analysis_access_kind(const weft_analysis *analysis, const weft_op *op,
                                           size_t index)
{
    const wf_access *access = access_at(analysis, op, index);
    return !access                    ? WEFT_ACCESS_NONE
           : access->kind == WF_READ  ? WEFT_ACCESS_READ
           : access->kind == WF_WRITE ? WEFT_ACCESS_WRITE
                                      : WEFT_ACCESS_FREE;
}

weft_value *weft_analysis_access_value(const weft_analysis *analysis, const weft_op *op,
                                       size_t index)
{
    const wf_access *access = access_at(analysis, op, index);
    return access ? access->view.value : NULL;
}

/* Whether an op of unknown effect could get at what `op` accesses without being handed it. */
static bool is_within_reach(const weft_analysis *a, const weft_op *op)
{
    const wf_access *access;
    for (size_t i = 0; (access = access_at(a, op, i)); i++)
        if (access->view.root->escapes || access->view.root->kind != WF_ROOT_ALLOC)
            return true;
    return wf_effect_of(op) == WF_EFFECT_UNKNOWN;
}

static bool conflict(const weft_analysis *a, const weft_op *first, const weft_op *second)
{
    if ((wf_effect_of(first) == WF_EFFECT_UNKNOWN && is_within_reach(a, second)) ||
        (wf_effect_of(second) == WF_EFFECT_UNKNOWN && is_within_reach(a, first)))
        return true;
    const wf_access *one, *other;
    for (size_t i = 0; (one = access_at(a, first, i)); i++)
        for (size_t k = 0; (other = access_at(a, second, k)); k++)
            if (wf_conflict(one, other))
                return true;
    return false;
}

bool weft_analysis_conflict(const weft_analysis *analysis, const weft_op *a, const weft_op *b)
{
    const weft_op *func = knows(analysis, a) ? wf_enclosing(a, WF_OP_FUNC) : NULL;
    if (!func || !knows(analysis, b) || func != wf_enclosing(b, WF_OP_FUNC))
        return true;
    WF_GUARD(guard, analysis->context, true);
    bool found = conflict(analysis, a, b);
    wf_guard_leave(&guard);
    return found;
}

weft_effect weft_op_effect(const weft_op *op)
{
    switch (op ? wf_effect_of(op) : WF_EFFECT_UNKNOWN) {
    case WF_EFFECT_PURE:
        return WEFT_EFFECT_NONE;
    case WF_EFFECT_ALLOC:
        return WEFT_EFFECT_ALLOC;
    case WF_EFFECT_DEALLOC:
        return WEFT_EFFECT_DEALLOC;
    case WF_EFFECT_COPY:
        return WEFT_EFFECT_COPY;
    case WF_EFFECT_COMPUTE:
        return WEFT_EFFECT_COMPUTE;
    case WF_EFFECT_WAIT:
        return WEFT_EFFECT_WAIT;
    default:
        return WEFT_EFFECT_UNKNOWN;
    }
}
