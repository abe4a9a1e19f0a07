#include "graph/tensor_lifetimes.h"

#include "dialect/ttnn_config.h"
#include "dialect/weft.h"
#include "graph/graph.h"
#include "ir/calls.h"
#include "ir/type.h"
#include "target/layout.h"

wf_tensor_life *wf_life_of(const wf_tensor_lifetimes *lifetimes, const weft_value *value)
{
    return wf_is_tensor(value->type) ? wf_map_get(&lifetimes->by_value, WF_KEY(value->id)) : NULL;
}

bool wf_frees_allocation(const wf_tensor_lifetimes *lifetimes, const wf_tensor_step *step,
                         size_t operand)
{
    if (step->kind == WF_STEP_DEALLOCATE)
        return wf_ttnn_is_forced(step->op);
    const wf_tensor_life *life = wf_life_of(lifetimes, wf_operand(step->op, operand));
    return operand == 0 && life && life->allocation->space == WF_SPACE_L1 &&
           wf_ttnn_frees_input(step->op);
}

/* `shared` is the tensor in whose memory it lies, or NULL. */
static wf_tensor_life *add_tensor(wf_tensor_lifetimes *l, weft_value *value,
                                  const wf_tensor_life *shared)
{
    wf_arena *arena = l->by_value.arena;
    size_t now = l->steps.count;
    wf_tensor_life *life = WF_NEW(arena, wf_tensor_life);
    *life = (wf_tensor_life){.value = value,
                             .index = l->tensors.count,
                             .allocation =
                                 shared ? shared->allocation : WF_NEW(arena, wf_tensor_allocation),
                             .made_at = now,
                             .used_until = now + 1};
    WF_PUSH(arena, l->tensors, life);
    wf_map_add(&l->by_value, WF_KEY(value->id), life);
    if (shared)
        return life;
    wf_space space = wf_tensor_space(value->type);
    *life->allocation = (wf_tensor_allocation){
        .first = value,
        .index = l->allocations.count,
        .space = space,
        .l1_bytes = space == WF_SPACE_L1 ? wf_l1_bytes(value->type, NULL, l->device) : 0,
        .begin = now};
    WF_PUSH(arena, l->allocations, life->allocation);
    return life;
}

static void add_block_arguments(wf_tensor_lifetimes *l, const weft_op *op)
{
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            if (wf_is_tensor((*argument)->type))
                add_tensor(l, *argument, NULL);
}

/* The operand's tensor, if the result can lie in its memory; else NULL. */
static wf_tensor_life *if_alike(const wf_tensor_lifetimes *l, const weft_op *op, size_t operand,
                                size_t result)
{
    const wf_term *from = wf_operand(op, operand)->type, *to = wf_result(op, result)->type;
    bool alike =
        wf_tensor_space(from) == wf_tensor_space(to) && wf_same_storage(from, to, l->device);
    return alike ? wf_life_of(l, wf_operand(op, operand)) : NULL;
}

static wf_step_kind kind_of(const wf_tensor_lifetimes *l, const weft_op *op, const wf_op_row *row)
{
    wf_trace_role trace = wf_ttnn_trace_role(op);
    if (wf_is_call(op) || wf_has_trait(op, WF_IS_INDIRECT_CALL) || trace == WF_TRACE_CALL)
        return WF_STEP_CALL;
    if (trace != WF_TRACE_NONE || wf_has_trait(op, WF_IS_TERMINATOR) || wf_successor_count(op) ||
        (!row->known && (wf_region_count(op) || !op->next)))
        return WF_STEP_CONTROL;
    if (row->kind == WF_KIND_DEALLOCATE && !op->result_count)
        return WF_STEP_DEALLOCATE;
    if (row->kind == WF_KIND_EMPTY)
        return WF_STEP_EMPTY;
    bool is_view = row->kind == WF_KIND_RESHAPE && op->result_count == 1 && op->operand_count &&
                   if_alike(l, op, 0, 0);
    return is_view ? WF_STEP_VIEW : WF_STEP_KERNEL;
}

static void add_results(wf_tensor_lifetimes *l, const wf_tensor_step *step)
{
    weft_op *op = step->op;
    size_t inputs =
        step->kind == WF_STEP_KERNEL ? wf_input_count(step->row, op) : op->operand_count;
    size_t updated = 0;
    for (size_t i = 0; i < op->result_count; i++) {
        if (!wf_is_tensor(wf_result(op, i)->type))
            continue;
        if (step->kind == WF_STEP_VIEW) {
            add_tensor(l, wf_result(op, 0), wf_life_of(l, wf_operand(op, 0)));
            continue;
        }
        while (updated < inputs && !wf_has_operand(step->row->in_place, updated))
            updated++;
        size_t operand = updated < inputs ? updated++ : inputs + i;
        wf_tensor_life *before = operand < op->operand_count ? if_alike(l, op, operand, i) : NULL;
        /* An empty tensor that several ops name as their destination only gives them a shape. */
        if (before && operand >= inputs && !l->deallocates && before->value->uses->next)
            before = NULL;
        add_tensor(l, wf_result(op, i), before)->is_updated_form = before != NULL;
        if (before)
            before->is_updated_form = true;
    }
}

static void add_steps(wf_tensor_lifetimes *l, wf_op_table *table)
{
    add_block_arguments(l, l->func);
    for (weft_op *op = wf_walk_next(l->func, l->func); op;) {
        /* The region of an op that has a row is its kernel's arithmetic. */
        bool enters = !wf_has_trait(op, WF_IS_ISOLATED);
        if (wf_takes_or_gives_tensor(op) || wf_is_call(op) || wf_code(op) == WF_OP_RETURN) {
            const wf_op_row *row = wf_op_row_of(table, op);
            wf_tensor_step step = {op, row, kind_of(l, op, row)};
            enters &= !row->known;
            add_results(l, &step);
            if (enters)
                add_block_arguments(l, op);
            WF_PUSH(l->by_value.arena, l->steps, step);
        } else if (enters) {
            add_block_arguments(l, op);
        }
        op = enters ? wf_walk_next(op, l->func) : wf_walk_past(op, l->func);
    }
}

/* `repeats_until` is the step after all those that control flow may run between two runs of this
 * one. */
static void add_uses(wf_tensor_lifetimes *l, size_t now, size_t repeats_until)
{
    const wf_tensor_step *step = &l->steps.items[now];
    for (size_t i = 0; i < step->op->operand_count; i++) {
        wf_tensor_life *life = wf_life_of(l, wf_operand(step->op, i));
        if (!life)
            continue;
        bool is_local = wf_value_block(life->value) == step->op->block;
        size_t until = is_local ? now + 1 : repeats_until;
        if (step->kind != WF_STEP_DEALLOCATE && until > life->used_until)
            life->used_until = until;
        if (is_local && step->kind == WF_STEP_DEALLOCATE && !life->deallocate) {
            life->deallocate = step->op;
            life->held_until = now + 1;
            life->allocation->is_deallocated = true;
        }
    }
}

static size_t end_of(const wf_tensor_lifetimes *l, const wf_tensor_life *life)
{
    if (life->deallocate)
        return life->held_until > life->used_until ? life->held_until : life->used_until;
    bool is_kept = l->deallocates ? !(life->is_updated_form && life->allocation->is_deallocated)
                                  : wf_is_func_argument(life->value);
    return is_kept ? l->steps.count : life->used_until;
}

static void find_ends(wf_tensor_lifetimes *l)
{
    size_t count = l->steps.count;
    WF_EACH (wf_tensor_life *, life, l->tensors) {
        wf_tensor_allocation *allocation = (*life)->allocation;
        size_t end = end_of(l, *life);
        allocation->end = end > allocation->end ? end : allocation->end;
    }
    for (size_t now = 0; now < count; now++) {
        const wf_tensor_step *step = &l->steps.items[now];
        const wf_tensor_life *life =
            step->op->operand_count ? wf_life_of(l, wf_operand(step->op, 0)) : NULL;
        if (life && now < life->allocation->end &&
            wf_value_block(life->allocation->first) == step->op->block &&
            wf_frees_allocation(l, step, 0))
            life->allocation->end = now + 1;
    }
    bool cache_is_apart = wf_ttnn_reserves_cached_l1(l->func);
    WF_EACH (wf_tensor_allocation *, each, l->allocations) {
        wf_tensor_allocation *allocation = *each;
        const weft_op *maker = wf_value_op(allocation->first);
        /* The cache keeps its tensors from one run to the next, whatever is deallocated. */
        if (maker && wf_is_cached_call(maker)) {
            allocation->begin = 0;
            allocation->end = count;
            allocation->l1_bytes = cache_is_apart ? 0 : allocation->l1_bytes;
        }
        allocation->end = allocation->end < count ? allocation->end : count;
        allocation->begin = allocation->begin < count ? allocation->begin : count;
    }
}

/* Without deallocations, nothing says when an empty tensor gets its memory, so that is when it is
 * first used. One that is only a shape for other ops' results gets none. */
static void delay_empty_tensors(wf_tensor_lifetimes *l)
{
    WF_EACH (wf_tensor_allocation *, allocation, l->allocations)
        if (wf_value_op((*allocation)->first) && (*allocation)->begin < l->steps.count &&
            l->steps.items[(*allocation)->begin].kind == WF_STEP_EMPTY)
            (*allocation)->begin = (*allocation)->end;
    for (size_t now = 0; now < l->steps.count; now++) {
        const wf_tensor_step *step = &l->steps.items[now];
        size_t inputs = wf_input_count(step->row, step->op);
        for (size_t i = 0; i < step->op->operand_count; i++) {
            const wf_tensor_life *life = wf_life_of(l, wf_operand(step->op, i));
            if (life && (i < inputs || life->is_updated_form) && now < life->allocation->begin)
                life->allocation->begin = now;
        }
    }
}

static bool has_deallocations(weft_op *func, wf_op_table *table)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (!op->result_count && wf_takes_or_gives_tensor(op) &&
            wf_op_row_of(table, op)->kind == WF_KIND_DEALLOCATE)
            return true;
    return false;
}

wf_tensor_lifetimes wf_tensor_lifetimes_of(wf_arena *arena, weft_op *func, wf_op_table *table,
                                           const wf_device *device)
{
    wf_tensor_lifetimes l = {.func = func,
                             .device = device,
                             .by_value = {.arena = arena},
                             .deallocates = has_deallocations(func, table)};
    add_steps(&l, table);
    const weft_block *body = wf_body(func);
    for (size_t now = 0, until = 0; now < l.steps.count; now++) {
        if (now == until) {
            const weft_op *outermost = wf_ancestor_in(l.steps.items[now].op, body);
            do
                until++;
            while (until < l.steps.count &&
                   (body->next || wf_ancestor_in(l.steps.items[until].op, body) == outermost));
        }
        add_uses(&l, now, until);
    }
    find_ends(&l);
    if (!l.deallocates)
        delay_empty_tensors(&l);
    return l;
}
