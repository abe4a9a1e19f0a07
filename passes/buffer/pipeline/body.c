#include "passes/buffer/pipeline/body.h"

#include "dialect/weft/weft.h"
#include "ir/control.h"

static void refuse(wf_loop_body *body, const weft_op *op, const char *why)
{
    if (body->obstacle)
        return;
    body->obstacle = why;
    body->obstacle_op = op;
}

unsigned wf_inputs_of(const wf_loop_body *body, const weft_value *value)
{
    const unsigned *inputs = wf_map_get(&body->inputs, WF_KEY(value->id));
    return inputs ? *inputs : 0;
}

static void set_inputs(wf_loop_body *body, const weft_value *value, unsigned inputs)
{
    wf_map_add(&body->inputs, WF_KEY(value->id), wf_duplicate(body->arena, &inputs, sizeof inputs));
}

static void note_inputs(wf_loop_body *body, const weft_op *op)
{
    wf_effect effect = wf_effect_of(op);
    unsigned inputs = effect == WF_EFFECT_PURE    ? 0
                      : effect == WF_EFFECT_ALLOC ? WF_FROM_ALLOC
                                                  : WF_FROM_STATE;
    for (size_t i = 0; i < op->operand_count; i++)
        inputs |= wf_inputs_of(body, wf_operand(op, i));
    if (op->operand_count && (inputs & WF_FROM_ALLOC) && !wf_is_view(op))
        inputs |= WF_FROM_STATE;
    for (size_t i = 0; i < op->result_count; i++)
        set_inputs(body, wf_result(op, i), inputs);
    if (wf_code(op) == WF_OP_FOR)
        WF_EACH (weft_value *, argument, wf_body(op)->arguments)
            set_inputs(body, *argument, (*argument)->index ? WF_FROM_STATE : WF_FROM_INDEX);
}

size_t wf_buffer_index(const wf_loop_body *body, const wf_root *root)
{
    size_t index = 0;
    while (index < body->roots.count && body->roots.items[index].root != root)
        index++;
    return index;
}

static wf_loop_buffer describe_buffer(const wf_loop_body *body, const wf_root *root)
{
    wf_loop_buffer buffer = {root, .bytes = wf_root_l1_bytes(body->usage, root)};
    if (root->kind != WF_ROOT_ALLOC || root->space != WF_SPACE_L1 || root->escapes ||
        wf_is_pinned(root->value) || wf_value_op(root->value)->operand_count)
        return buffer;
    weft_op *alloc = wf_value_op(root->value);
    buffer.bytes = wf_round_up(buffer.bytes, wf_root_alignment(root));
    bool is_inside = wf_ancestor_in(alloc, wf_body(body->loop));
    WF_EACH_USE (use, root->value)
        if (is_inside && wf_code(wf_user(use)) == WF_OP_DEALLOC &&
            wf_user(use)->block == alloc->block)
            buffer.dealloc = wf_user(use);
    buffer.alloc = !is_inside || buffer.dealloc ? alloc : NULL;
    return buffer;
}

static void add_op(wf_loop_body *body, weft_op *op)
{
    wf_loop_op added = {.op = op};
    if (wf_code(op) != WF_OP_FOR)
        wf_append_own_accesses(body->buffers, op, body->arena, &added.accesses);
    WF_EACH (const wf_access, access, added.accesses) {
        size_t index = wf_buffer_index(body, access->view.root);
        if (index == WF_MOST_LOOP_BUFFERS) {
            refuse(body, body->loop, "it has too many buffers");
            return;
        }
        if (index == body->roots.count)
            WF_PUSH(body->arena, body->roots, describe_buffer(body, access->view.root));
        *(access->kind == WF_READ ? &added.reads : &added.writes) |= UINT64_C(1) << index;
    }
    WF_PUSH(body->arena, body->ops, added);
}

bool wf_holds_copy(const weft_op *op)
{
    const weft_op *inner = op;
    while (inner && !wf_is_copy(inner))
        inner = wf_walk_next(inner, op);
    return inner;
}

static bool carries_buffers(const wf_loop_body *body, const weft_op *op)
{
    for (size_t i = 0; i < op->result_count && wf_lets_copies_pass(op); i++)
        if (wf_view_of(body->buffers, wf_result(op, i)))
            return true;
    return false;
}

static bool fits_index(const weft_op *loop)
{
    const wf_term *integer = wf_as(wf_operand(loop, 0)->type, WF_INTEGER_TYPE);
    int64_t width = integer ? wf_int_at(integer, 0) : 64;
    return width + wf_is_unsigned_loop(loop) <= 64 || wf_trip_count(loop) != WF_UNKNOWN;
}

static void read_op(wf_loop_body *body, weft_op *op)
{
    wf_effect effect = wf_effect_of(op);
    note_inputs(body, op);
    if (wf_is_tagged_dma(op))
        refuse(body, op, "it starts and awaits its own DMA");
    else if (effect == WF_EFFECT_UNKNOWN && !wf_lets_copies_pass(op))
        refuse(body, op, wf_format(body->arena, "'%s' may touch any buffer", op->name->full));
    else if (wf_code(op) == WF_OP_FOR && !fits_index(op))
        refuse(body, op, "a loop may count past 2^63");
    else if (carries_buffers(body, op))
        refuse(body, op,
               "it already passes buffers on, from one trip to the next or out of an scf.if");
    else if (wf_code(op) == WF_OP_FOR ? op != body->loop && wf_holds_copy(op)
                                      : effect != WF_EFFECT_PURE && effect != WF_EFFECT_WAIT &&
                                            effect != WF_EFFECT_UNKNOWN)
        add_op(body, op);
}

wf_loop_body *wf_loop_body_of(wf_arena *arena, const wf_l1_usage *usage, weft_op *loop)
{
    const wf_function_l1 *function = wf_l1_of_function(usage, wf_enclosing(loop, WF_OP_FUNC));
    wf_loop_body *body = WF_NEW(arena, wf_loop_body);
    *body = (wf_loop_body){.usage = usage,
                           .buffers = wf_l1_buffers(usage),
                           .device = function->device,
                           .arena = arena,
                           .exprs = {.arena = arena},
                           .loop = loop,
                           .budget = function->device->l1_bytes - function->held_by_callers,
                           .inputs = {.arena = arena}};
    if (wf_end_position(loop) - loop->position > WF_MOST_LOOP_OPS)
        refuse(body, loop, "it has too many ops");
    for (weft_op *op = loop; op && !body->obstacle;
         op = wf_is_compute(op) || wf_is_copy(op) ? wf_walk_past(op, loop) : wf_walk_next(op, loop))
        read_op(body, op);
    if (wf_l1_at(usage, loop)->need == WF_UNKNOWN)
        refuse(body, loop, "its use of L1 is not known");
    return body;
}

bool wf_is_simple_copy(const wf_loop_op *op)
{
    return wf_is_copy(op->op) && op->accesses.count == 2 &&
           op->accesses.items[1].view.root->space != WF_SPACE_LOCAL;
}

int64_t wf_peak_with_copies(const wf_loop_body *body, const int64_t *copies)
{
    int64_t added = 0, most = wf_l1_at(body->usage, body->loop)->before;
    for (size_t i = 0; i < body->roots.count; i++) {
        const wf_loop_buffer *buffer = &body->roots.items[i];
        if (copies[i])
            added = wf_add(added, wf_mul(buffer->bytes, copies[i] - !buffer->dealloc));
    }
    WF_EACH (const wf_loop_op, each, body->ops) {
        const weft_op *op = each->op;
        if (wf_code(op) == WF_OP_FOR || wf_code(op) == WF_OP_DEALLOC)
            continue;
        int64_t need = wf_l1_at(body->usage, op)->need;
        for (size_t i = 0; i < body->roots.count; i++) {
            const wf_loop_buffer *buffer = &body->roots.items[i];
            if (copies[i] && buffer->dealloc && buffer->alloc->position <= op->position &&
                op->position < buffer->dealloc->position)
                need -= wf_root_l1_bytes(body->usage, buffer->root);
        }
        most = wf_max(most, need);
    }
    return wf_add(most, added) == WF_UNKNOWN ? INT64_MAX : most + added;
}
