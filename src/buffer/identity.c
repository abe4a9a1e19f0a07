/* Each root that is not distinct has sources: the roots that may be passed to it. Two roots may be
 * the same if the younger has a source that may be the same as the older. Two that are bound
 * together, such as a loop's iter_args, take their sources in step. The search is over pairs. */
#include "buffer/identity.h"

#include "buffer/op_effect.h"
#include "ir/control.h"
#include "ir/type.h"
#include "support/indices.h"

typedef enum binding {
    APART,   /* it takes any source, whatever its siblings take */
    IN_STEP, /* its siblings take the source at the same index */
    LOOSE,   /* it may be the same as any sibling of its family */
    ONE_EACH /* an unknown op is taken to pass each buffer into or out of its regions once */
} binding;

typedef struct origin {
    wf_root_vec sources; /* some may be NULL */
    binding binding;
    uint32_t leader; /* of the union-find */
    bool is_added;
    bool is_used_early; /* it, or for a leader some root of its family, before its definition */
} origin;

typedef struct pair {
    const wf_root *older, *younger;
} pair;

/* By result: the arguments that it may be, and after those in number the earlier results. */
typedef wf_index_vec *result_sources;

struct wf_identities {
    wf_arena *arena;
    const wf_buffers *buffers;
    origin *origins;         /* by root index */
    result_sources *returns; /* by the id of a function */
    wf_op_vec *branches_to;  /* by block id */

    bool is_cyclic;
    wf_root_vec roots;
    const weft_op *shared_op; /* the last op whose buffers were listed, in `shared` */
    wf_root_vec shared;
    wf_map apart; /* pairs that are known to be, or are being looked at */
    WF_VEC(pair) stack;
};

wf_identities *wf_identities_create(wf_arena *arena, const wf_buffers *buffers)
{
    wf_identities *ids = WF_NEW(arena, wf_identities);
    *ids =
        (wf_identities){.arena = arena,
                        .buffers = buffers,
                        .origins = WF_NEW_ARRAY(arena, origin, buffers->roots.count),
                        .returns = WF_NEW_ARRAY(arena, result_sources, buffers->module->op_count),
                        .branches_to = WF_NEW_ARRAY(arena, wf_op_vec, buffers->module->block_count),
                        .apart = {.arena = arena}};
    for (uint32_t i = 0; i < buffers->roots.count; i++)
        ids->origins[i].leader = i;
    return ids;
}

int64_t wf_birth(const wf_root *root)
{
    const weft_value *value = root->value;
    if (!wf_value_op(value))
        return wf_argument_block(value)->first
                   ? 2 * (int64_t)wf_argument_block(value)->first->position
                   : 0;
    return 2 * (int64_t)(value->bound ? wf_value_op(value)->position + 1
                                      : wf_end_position(wf_value_op(value))) -
           1;
}

uint32_t wf_family_of(wf_identities *ids, const wf_root *root)
{
    origin *origins = ids->origins;
    uint32_t index = root->index;
    while (origins[index].leader != index)
        index = origins[index].leader = origins[origins[index].leader].leader;
    return index;
}

static void join(wf_identities *ids, const wf_root *a, const wf_root *b)
{
    if (!a || !b)
        return;
    origin *from = &ids->origins[wf_family_of(ids, a)];
    from->leader = wf_family_of(ids, b);
    ids->origins[from->leader].is_used_early |= from->is_used_early;
}

/* ---- Sources ---- */

static const wf_root *operand_root(const wf_identities *ids, const weft_op *op, size_t index)
{
    return op && index < op->operand_count ? wf_root_of(ids->buffers, wf_operand(op, index)) : NULL;
}

static void add_source(wf_identities *ids, const wf_root *root, const wf_root *source)
{
    WF_PUSH(ids->arena, ids->origins[root->index].sources, source);
    join(ids, root, source);
}

static void trace_loop(wf_identities *ids, const wf_root *root, const weft_op *loop)
{
    bool is_result = wf_value_op(root->value) != NULL;
    size_t index = root->value->index - !is_result;
    int64_t trips = wf_trip_count(loop);
    if (!is_result || trips <= 0)
        add_source(ids, root, operand_root(ids, loop, WF_FOR_CONTROL_OPERANDS + index));
    if (trips == WF_UNKNOWN || trips > !is_result)
        add_source(ids, root, operand_root(ids, wf_body(loop)->last, index));
    ids->origins[root->index].binding = IN_STEP;
}

static void trace_choice(wf_identities *ids, const wf_root *root, const weft_op *choice)
{
    WF_EACH_CHILD_BLOCK (block, choice)
        add_source(ids, root, operand_root(ids, block->last, root->value->index));
    ids->origins[root->index].binding = IN_STEP;
}

static void trace_call(wf_identities *ids, const wf_root *root, const weft_op *call,
                       result_sources sources)
{
    WF_EACH (const uint32_t, each, sources[root->value->index]) {
        size_t index = *each + wf_is_indirect_call(call);
        add_source(ids, root,
                   index < call->operand_count
                       ? operand_root(ids, call, index)
                       : wf_root_of(ids->buffers, wf_result(call, index - call->operand_count)));
    }
}

static void trace_branches(wf_identities *ids, const wf_root *root, const weft_block *block)
{
    bool in_step = true;
    WF_EACH (weft_op *, each, ids->branches_to[block->id]) {
        const weft_op *branch = *each;
        bool one_to_one =
            wf_successor_count(branch) == 1 && branch->operand_count == block->arguments.count;
        size_t first = one_to_one ? root->value->index : 0;
        for (size_t i = first; i < (one_to_one ? first + 1 : branch->operand_count); i++)
            add_source(ids, root, operand_root(ids, branch, i));
        in_step &= one_to_one;
    }
    /* Round a cycle, a source may be younger than the sibling that it was also passed to. */
    ids->origins[root->index].binding = in_step ? IN_STEP : ids->is_cyclic ? LOOSE : APART;
}

/* What an op of an unknown dialect gives, and nothing uses as a memref, is more likely a token than
 * a buffer. Tokens chain all the ops of a program, which would make all its buffers one. */
static bool may_be_token(const wf_root *root)
{
    const weft_op *op = wf_defining_op(root->value);
    return !root->value->type && wf_descriptor_of(op)->regions == WF_RUNS_ANY_TIME;
}

static void share_operands(wf_identities *ids, const weft_op *op, const wf_root *root)
{
    for (size_t i = 0; op && i < op->operand_count; i++) {
        const wf_root *source = operand_root(ids, op, i);
        if (!source || may_be_token(source))
            continue;
        WF_PUSH(ids->arena, ids->shared, source);
        join(ids, root, source);
    }
}

/* It may be whatever goes into the op, or comes out of one of its blocks. */
static void trace_unknown(wf_identities *ids, const wf_root *root, const weft_op *op)
{
    if (ids->shared_op != op) {
        ids->shared_op = op;
        ids->shared = (wf_root_vec){0};
        share_operands(ids, op, root);
        WF_EACH_CHILD_BLOCK (block, op)
            share_operands(ids, block->last, root);
    }
    join(ids, root, ids->shared.count ? ids->shared.items[0] : NULL);
    ids->origins[root->index].sources = ids->shared;
    ids->origins[root->index].binding = wf_may_defer_regions(op) ? ONE_EACH : LOOSE;
}

/* The one function that the call runs, if its results have been traced; else NULL. */
static const weft_op *traced_callee(const wf_identities *ids, const weft_op *op)
{
    wf_callee_list callees = wf_possible_callees(ids->buffers->callees, op);
    if (wf_code(op) == WF_OP_LOAD_CACHED || !callees.is_complete || callees.count != 1)
        return NULL;
    const weft_op *callee = callees.items[0];
    bool has_results = wf_function_results(wf_func_type(callee)).count == op->result_count;
    return has_results && ids->returns[callee->id] ? callee : NULL;
}

static void trace(wf_identities *ids, const wf_root *root)
{
    const weft_value *value = root->value;
    const weft_op *op = wf_defining_op(value);
    const weft_op *callee = traced_callee(ids, op);
    if (wf_code(op) == WF_OP_FOR)
        trace_loop(ids, root, op);
    else if (wf_code(op) == WF_OP_FUNC)
        trace_branches(ids, root, wf_argument_block(value));
    else if (callee && !value->bound)
        trace_call(ids, root, op, ids->returns[callee->id]);
    else if (wf_has_trait(op, WF_MAKES_BUFFER))
        return;
    else if (wf_is_choice(op) && wf_value_op(value) && !value->bound)
        trace_choice(ids, root, op);
    else
        trace_unknown(ids, root, op);
}

static void add_value(wf_identities *ids, const weft_value *value)
{
    const wf_root *root = wf_root_of(ids->buffers, value);
    if (!root || ids->origins[root->index].is_added)
        return;
    ids->origins[root->index].is_added = true;
    WF_PUSH(ids->arena, ids->roots, root);
}

static void add_values_of(wf_identities *ids, weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        add_value(ids, wf_operand(op, i));
        const wf_root *root = operand_root(ids, op, i);
        if (root && wf_birth(root) > 2 * (int64_t)op->position)
            ids->origins[wf_family_of(ids, root)].is_used_early = true;
    }
    for (size_t i = 0; i < op->result_count; i++)
        add_value(ids, wf_result(op, i));
    for (size_t i = 0; i < wf_successor_count(op); i++)
        WF_PUSH(ids->arena, ids->branches_to[wf_successors(op)[i]->id], op);
    if (wf_runs_regions(op))
        WF_EACH_CHILD_BLOCK (block, op)
            WF_EACH (weft_value *, argument, block->arguments)
                add_value(ids, *argument);
}

static int compare_births(const void *left, const void *right)
{
    const wf_root *a = *(const wf_root *const *)left, *b = *(const wf_root *const *)right;
    int order = wf_compare(wf_birth(a), wf_birth(b));
    return order ? order : wf_compare(a->index, b->index);
}

wf_roots wf_add_identities(wf_identities *ids, const weft_op *func, bool is_cyclic)
{
    ids->is_cyclic = is_cyclic;
    ids->roots.count = 0;
    WF_EACH_CHILD_BLOCK (block, func)
        WF_EACH (weft_value *, argument, block->arguments)
            add_value(ids, *argument);
    for (weft_op *op = wf_next_in_function(func, func); op; op = wf_next_in_function(op, func))
        add_values_of(ids, op);
    bool in_order = true;
    for (size_t i = 1; i < ids->roots.count && in_order; i++)
        in_order = compare_births(&ids->roots.items[i - 1], &ids->roots.items[i]) < 0;
    if (!in_order)
        wf_sort(ids->roots.items, ids->roots.count, sizeof(const wf_root *), compare_births);
    WF_EACH (const wf_root *, root, ids->roots)
        if (!wf_is_distinct(*root) && !may_be_token(*root))
            trace(ids, *root);
    return (wf_roots){ids->roots.items, ids->roots.count};
}

/* ---- Pairs ---- */

/* Returns whether they are one. Else the pair is to be looked at, unless it has been. */
static bool meet(wf_identities *ids, const wf_root *a, const wf_root *b)
{
    if (!a || !b || a == b)
        return a && b;
    pair p = compare_births(&a, &b) < 0 ? (pair){a, b} : (pair){b, a};
    if (wf_is_distinct(p.younger))
        return false;
    void **seen = wf_map_slot(&ids->apart, WF_KEY(p));
    if (!*seen)
        WF_PUSH(ids->arena, ids->stack, p);
    *seen = ids;
    return false;
}

static bool follow_sources(wf_identities *ids, pair p, int64_t *steps)
{
    const origin *older = &ids->origins[p.older->index], *younger = &ids->origins[p.younger->index];
    const weft_value *a = p.older->value, *b = p.younger->value;
    bool siblings = wf_value_op(a) == wf_value_op(b) &&
                    wf_argument_block(a) == wf_argument_block(b) && a->bound == b->bound;
    if (siblings && younger->binding == ONE_EACH)
        return false;
    if (siblings && younger->binding == LOOSE && younger->sources.count)
        return true;
    bool in_step = siblings && younger->binding == IN_STEP;
    *steps -= (int64_t)younger->sources.count + 1;
    for (size_t i = 0; i < younger->sources.count; i++)
        if (meet(ids, younger->sources.items[i], in_step ? older->sources.items[i] : p.older))
            return true;
    return *steps < 0;
}

bool wf_may_be_same(wf_identities *ids, const wf_root *a, const wf_root *b, int64_t *steps)
{
    if (a == b || wf_family_of(ids, a) != wf_family_of(ids, b) ||
        (wf_is_distinct(a) && wf_is_distinct(b)))
        return a == b;
    /* Source order then says nothing of which is the younger. */
    if (ids->is_cyclic && ids->origins[wf_family_of(ids, a)].is_used_early)
        return true;
    meet(ids, a, b);
    while (ids->stack.count)
        if (follow_sources(ids, ids->stack.items[--ids->stack.count], steps)) {
            ids->stack.count = 0;
            ids->apart = (wf_map){.arena = ids->arena};
            return true;
        }
    return false;
}

/* ---- Results ---- */

typedef struct candidate {
    const wf_root *root;
    uint32_t index; /* as in result_sources */
} candidate;
typedef WF_VEC(candidate) candidate_vec;

static candidate_vec *candidates_for(wf_identities *ids, wf_map *families, const wf_root *root)
{
    uint32_t family = wf_family_of(ids, root);
    void **slot = wf_map_slot(families, WF_KEY(family));
    return *slot = *slot ? *slot : WF_NEW(ids->arena, candidate_vec);
}

static void trace_return(wf_identities *ids, const weft_op *op, wf_map *arguments,
                         size_t argument_count, result_sources sources, int64_t *steps)
{
    wf_map results = {.arena = ids->arena};
    for (size_t i = 0; i < op->operand_count && *steps >= 0; i++) {
        const wf_root *root = operand_root(ids, op, i);
        if (!root)
            continue;
        candidate_vec *lists[] = {candidates_for(ids, arguments, root),
                                  candidates_for(ids, &results, root)};
        for (size_t k = 0; k < WF_COUNT_OF(lists); k++) {
            *steps -= (int64_t)lists[k]->count;
            WF_EACH (const candidate, other, *lists[k])
                if (wf_may_be_same(ids, root, other->root, steps))
                    WF_PUSH(ids->arena, sources[i], other->index);
        }
        WF_PUSH(ids->arena, *lists[1], (candidate){root, (uint32_t)(argument_count + i)});
    }
}

void wf_trace_results(wf_identities *ids, const weft_op *func, int64_t *steps)
{
    const weft_block *entry = wf_body(func);
    wf_map arguments = {.arena = ids->arena};
    WF_EACH (weft_value *, argument, entry->arguments) {
        const wf_root *root = wf_root_of(ids->buffers, *argument);
        candidate_vec *list = root ? candidates_for(ids, &arguments, root) : NULL;
        if (list)
            WF_PUSH(ids->arena, *list, (candidate){root, (*argument)->index});
    }
    result_sources sources = ids->returns[func->id] =
        WF_NEW_ARRAY(ids->arena, wf_index_vec, wf_function_results(wf_func_type(func)).count);
    WF_EACH_CHILD_BLOCK (block, func)
        if (block->last && wf_code(block->last) == WF_OP_RETURN)
            trace_return(ids, block->last, &arguments, entry->arguments.count, sources, steps);
}
