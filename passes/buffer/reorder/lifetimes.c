/* The first step of --reorder-copies: lifetimes in L1 as short as the input's order allows.
 *
 *   %a = alloc; %b = alloc          %a = alloc; compute(%a); dealloc %a
 *   compute(%a); compute(%b)   =>   %b = alloc; compute(%b); dealloc %b
 *
 * After it, what is live around a loop or a call no longer depends on the order of any copy. */
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"
#include "passes/buffer/reorder/reorder.h"
#include "schedule/in_flight.h"

typedef struct pin {
    const wf_root *root;
    int64_t begin, end;
} pin;
typedef WF_VEC(pin) pin_vec;

static int compare_pins(const void *left, const void *right)
{
    const pin *a = left, *b = right;
    int order = wf_compare(a->begin, b->begin);
    return order ? order : wf_compare(a->root->index, b->root->index);
}

/* `holder` is the root's own value, or an argument that it is passed for. */
static void add_pin(const wf_reorder *reorder, const wf_root *root, const weft_value *holder,
                    pin_vec *pins)
{
    if (!wf_is_pinned(holder))
        return;
    int64_t address = wf_given_address(holder, 0);
    int64_t bytes = wf_max(wf_root_l1_bytes(reorder->usage, root), 0);
    WF_PUSH(reorder->arena, *pins, (pin){root, address, wf_add_saturating(address, bytes)});
}

/* Kernels read tables without naming them, so no use shows how long a table must live. */
static void study_value(const wf_reorder *reorder, const weft_value *value, pin_vec *pins)
{
    const wf_root *root = wf_root_of(reorder->buffers, value);
    if (!root || root->value != value)
        return;
    reorder->anchored[root->index] = root->space == WF_SPACE_LOCAL;
    add_pin(reorder, root, value, pins);
}

static void study_call(const wf_reorder *reorder, const weft_op *call, pin_vec *pins)
{
    const weft_op *callee = wf_l1_calls(reorder->usage)->callees[call->id];
    for (size_t i = 0; callee && i < call->operand_count; i++) {
        const wf_root *root = wf_root_of(reorder->buffers, wf_operand(call, i));
        if (root)
            add_pin(reorder, root, wf_body(callee)->arguments.items[i], pins);
    }
}

/* A pinned buffer may live longer only if nothing else in the function ever has its addresses. */
static void anchor_shared_pins(const wf_reorder *reorder, pin_vec pins, int64_t scratch)
{
    wf_sort(pins.items, pins.count, sizeof *pins.items, compare_pins);
    int64_t taken_to = scratch;
    for (size_t i = 0; i < pins.count; i++) {
        const pin *own = &pins.items[i];
        if (own->begin < taken_to || (i + 1 < pins.count && own[1].begin < own->end))
            reorder->anchored[own->root->index] = true;
        taken_to = wf_max(taken_to, own->end);
    }
}

static void check_definitions_come_first(const wf_reorder *reorder, const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        const weft_value *value = wf_operand(op, i);
        const weft_op *user = wf_value_op(value) && !value->bound
                                  ? wf_ancestor_in(op, wf_value_op(value)->block)
                                  : NULL;
        if (user && user->position <= wf_value_op(value)->position)
            reorder->left_alone[user->block->id] = true;
    }
}

static void leave_alone(const wf_reorder *reorder, const weft_op *func)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (op == func || wf_code(op) != WF_OP_FUNC)
            WF_EACH_CHILD_BLOCK (block, op)
                reorder->left_alone[block->id] = true;
}

/* A memref.dma_start uses its buffers until its wait, which names only a tag. */
static bool spare_tagged_dmas(const wf_reorder *reorder, const weft_op *func)
{
    const weft_op *op = func;
    while (op && !wf_is_tagged_dma(op))
        op = wf_next_in_function(op, func);
    if (!op)
        return false;
    wf_op_remark(op, "the function stays as it is: it starts and awaits its own DMAs");
    leave_alone(reorder, func);
    return true;
}

/* Moving any op redoes the waits, which could end an overlap that was made by hand. */
static void spare_pipelined(const wf_reorder *reorder, const weft_op *func)
{
    const wf_function_l1 *l1 = wf_l1_of_function(reorder->usage, func);
    bool fits = l1->peak != WF_UNKNOWN && l1->peak <= l1->device->l1_bytes - l1->held_by_callers;
    if (!fits || !wf_is_async(func))
        return;
    const weft_op *pipelined = wf_first_pipelined_op(reorder->buffers, l1->device->dma_depth, func);
    if (!pipelined)
        return;
    wf_op_remark(pipelined, "the function stays as it is: its waits keep a copy in flight here; "
                            "reorder before --pipeline-loops and --insert-waits");
    leave_alone(reorder, func);
}

void wf_find_what_stays(const wf_reorder *reorder, weft_op *func)
{
    pin_vec pins = {0};
    int64_t scratch = 0;
    WF_EACH (weft_value *, argument, wf_body(func)->arguments)
        study_value(reorder, *argument, &pins);
    WF_WALK (op, func) {
        check_definitions_come_first(reorder, op);
        if (wf_code(op) == WF_OP_ALLOC)
            study_value(reorder, wf_result(op, 0), &pins);
        else if (wf_code(op) == WF_OP_CALL)
            study_call(reorder, op, &pins);
        else if (wf_code(op) == WF_OP_COMPUTE)
            scratch = wf_max(scratch, wf_compute_scratch(op));
    }
    anchor_shared_pins(reorder, pins, scratch);
    if (!spare_tagged_dmas(reorder, func))
        spare_pipelined(reorder, func);
}

/* The uses of an alloc, as ops of its own block. */
typedef struct uses {
    weft_op *first; /* that is more than a view */
    weft_op *last;  /* but for the dealloc */
    weft_op *dealloc;
    bool open_ended; /* used in another block, or freed within a region */
} uses;

typedef struct tightener {
    const wf_reorder *reorder;
    uses *by_root;
    wf_op_vec movers; /* the allocs, and their views and deallocs in the same block, in order */
} tightener;

static uses *uses_of(const tightener *t, const weft_value *value)
{
    const wf_root *root = wf_root_of(t->reorder->buffers, value);
    bool moves = root && root->kind == WF_ROOT_ALLOC && root->space == WF_SPACE_L1 &&
                 !t->reorder->anchored[root->index] &&
                 !t->reorder->left_alone[wf_value_op(root->value)->block->id];
    return moves ? &t->by_root[root->index] : NULL;
}

static void note_use(tightener *t, weft_op *op, const weft_value *value)
{
    uses *u = uses_of(t, value);
    if (!u)
        return;
    const wf_root *root = wf_root_of(t->reorder->buffers, value);
    weft_op *user = wf_ancestor_in(op, wf_value_op(root->value)->block);
    bool frees = wf_code(op) == WF_OP_DEALLOC;
    u->open_ended |= !user || root->escapes || (frees && (user != op || u->dealloc));
    if (user == op && (frees || wf_is_view(op)))
        WF_PUSH(t->reorder->arena, t->movers, op);
    else if (!u->first && !u->dealloc)
        u->first = user;
    if (user == op && frees)
        u->dealloc = op;
    else if (user && !u->dealloc)
        u->last = user;
}

static void find_uses(tightener *t, weft_op *func)
{
    WF_WALK (op, func) {
        for (size_t i = 0; i < op->operand_count; i++)
            note_use(t, op, wf_operand(op, i));
        uses *u = wf_code(op) == WF_OP_ALLOC ? uses_of(t, wf_result(op, 0)) : NULL;
        if (u) {
            u->last = op;
            WF_PUSH(t->reorder->arena, t->movers, op);
        }
    }
}

static void sink_to_first_use(const tightener *t, weft_op *op)
{
    const uses *u = op->result_count ? uses_of(t, wf_result(op, 0)) : NULL;
    if (u && u->first && op->position < u->first->position)
        wf_op_move(op, wf_before(u->first));
}

static void free_after_last_use(const tightener *t, weft_op *op)
{
    bool frees = wf_code(op) == WF_OP_DEALLOC;
    const uses *u = uses_of(t, frees ? wf_operand(op, 0) : wf_result(op, 0));
    if (u->open_ended)
        return;
    /* An unknown op at a block's end may be its terminator. */
    bool has_place = u->last->next || wf_effect_of(u->last) != WF_EFFECT_UNKNOWN;
    if (frees)
        wf_op_move(op, wf_after(u->last));
    else if (wf_code(op) == WF_OP_ALLOC && !u->dealloc && has_place)
        wf_build_dealloc(wf_after(u->last), wf_result(op, 0), op);
}

void wf_tighten_lifetimes(const wf_reorder *reorder, const wf_op_vec *functions)
{
    tightener t = {.reorder = reorder,
                   .by_root = WF_NEW_ARRAY(reorder->arena, uses, reorder->buffers->roots.count)};
    WF_EACH (weft_op *, func, *functions)
        if (!wf_enclosing(wf_parent(*func), WF_OP_FUNC))
            find_uses(&t, *func);
    WF_EACH (weft_op *, op, t.movers)
        sink_to_first_use(&t, *op);
    /* Backwards, so that deallocs after one op keep their order. */
    for (size_t i = t.movers.count; i-- > 0;)
        free_after_last_use(&t, t.movers.items[i]);
}
