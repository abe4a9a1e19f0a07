/* What follows from the induction variable is worked out in each trip. So slices get static
 * offsets, choices are made, and an inner loop has its bounds by the time that it is unrolled. */
#include "graph/unroll_loops.h"

#include "dialect/arith.h"
#include "dialect/tags.h"
#include "dialect/tensor.h"
#include "dialect/unroll.h"
#include "graph/graph.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

typedef struct unroller {
    wf_arena *arena;
    size_t first_new_op;
} unroller;

static bool unroll(const unroller *u, weft_op *loop);

static bool is_loop_on_tensors(const weft_op *op)
{
    return wf_code(op) == WF_OP_FOR && wf_has_op_on_tensors(op);
}

static void replace(weft_op *op, weft_value *const *results)
{
    for (size_t i = 0; i < op->result_count; i++)
        wf_replace_uses(wf_result(op, i), results[i]);
    wf_op_erase(op);
}

static void fold_integer(weft_op *op)
{
    const weft_value *result = wf_result(op, 0);
    const wf_term *integer = wf_as(result->type, WF_INTEGER_TYPE);
    wf_number known;
    if (!(integer ? wf_int_at(integer, 1) == WF_SIGNLESS
                  : wf_as(result->type, WF_INDEX_TYPE) != NULL) ||
        !wf_fold_scalar(result, &known))
        return;
    weft_value *constant =
        integer && wf_int_at(integer, 0) == 1
            ? wf_build_constant(wf_before(op), wf_bool_attr(wf_module_of(op), known.integer), op)
            : wf_build_integer(wf_before(op), known.integer, result->type, op);
    replace(op, &constant);
}

/* An offset that puts the slice outside its tensor stays dynamic, as MLIR allows no static one. */
static void fold_offsets(weft_op *op, wf_tensor_slice *slice)
{
    bool inserts = wf_tag_of(op) == WF_TENSOR_INSERT_SLICE, is_changed = false;
    for (size_t dim = 0; dim < slice->rank; dim++) {
        const weft_value *offset = slice->offsets[dim].value;
        int64_t first = offset ? wf_constant_value(offset) : WF_UNKNOWN;
        int64_t last = wf_add(first, wf_mul(slice->sizes[dim] - 1, slice->strides[dim]));
        if (first < 0 || last < 0 || last >= wf_operand_shape(op, inserts).items[dim])
            continue;
        slice->offsets[dim] = (wf_mixed){first, NULL};
        is_changed = true;
    }
    if (!is_changed)
        return;
    wf_builder b = wf_builder_before(op);
    weft_value *result = inserts
                             ? wf_build_insert_slice(b, wf_operand(op, 0), wf_operand(op, 1), slice)
                             : wf_build_extract_slice(b, wf_operand(op, 0), slice);
    wf_value_set_type(result, wf_result(op, 0)->type);
    wf_name_after(result, wf_result(op, 0), "");
    replace(op, &result);
}

static bool run_block(const unroller *u, weft_op *owner, weft_block *block, wf_values arguments,
                      weft_value **results);

static bool make_choice(const unroller *u, weft_op *choice)
{
    weft_block *taken = wf_region(choice, !wf_constant_value(wf_operand(choice, 0)))->first;
    if (taken ? taken->next || taken->arguments.count || !taken->last ||
                    wf_code(taken->last) != WF_OP_YIELD ||
                    taken->last->operand_count != choice->result_count
              : choice->result_count)
        return true;
    weft_value **results = WF_NEW_ARRAY(u->arena, weft_value *, choice->result_count);
    if (taken && !run_block(u, choice, taken, (wf_values){0}, results))
        return false;
    replace(choice, results);
    return true;
}

static bool specialize(const unroller *u, weft_op *op)
{
    wf_tensor_slice slice;
    if (is_loop_on_tensors(op))
        return unroll(u, op);
    if (wf_tag_of(op) == WF_SCF_IF && wf_constant_value(wf_operand(op, 0)) != WF_UNKNOWN)
        return make_choice(u, op);
    if (wf_read_tensor_slice(op, &slice))
        fold_offsets(op, &slice);
    else if (op->result_count == 1 && op->operand_count && wf_is_upstream_value(op))
        fold_integer(op);
    return true;
}

/* Puts a copy of the block before its op, and sets `results` to what that yields. */
static bool run_block(const unroller *u, weft_op *owner, weft_block *block, wf_values arguments,
                      weft_value **results)
{
    weft_op *before = owner->previous;
    weft_op *end = wf_paste_block(wf_before(owner), block, block->arguments.items, arguments);
    bool is_done = true;
    for (weft_op *op = before ? before->next : owner->block->first, *next; op != end && is_done;
         op = next) {
        next = op->next;
        is_done = specialize(u, op);
    }
    for (size_t i = 0; i < end->operand_count; i++)
        results[i] = wf_operand(end, i);
    wf_op_erase(end);
    return is_done;
}

static bool unroll(const unroller *u, weft_op *loop)
{
    int64_t trips = wf_trip_count(loop);
    if (trips == WF_UNKNOWN)
        return wf_op_error(
            loop,
            "cannot lower '%s': it is control flow on tensors, and its trip count is not "
            "constant; give it constant bounds, or bufferize it first",
            loop->name->full);
    weft_value **arguments = WF_NEW_ARRAY(u->arena, weft_value *, 1 + loop->result_count);
    for (size_t i = 0; i < loop->result_count; i++)
        arguments[1 + i] = wf_operand(loop, WF_FOR_CONTROL_OPERANDS + i);
    arguments[0] = wf_operand(loop, 0);
    for (int64_t trip = 0; trip < trips; trip++) {
        if (wf_has_unrolled_too_much(wf_module_of(loop), u->first_new_op))
            return wf_op_error(loop, "cannot lower '%s': %s", loop->name->full,
                               wf_why_not_unrolled(u->arena));
        int64_t index =
            wf_constant_value(wf_operand(loop, 0)) + trip * wf_constant_value(wf_operand(loop, 2));
        arguments[0] = wf_build_integer(wf_before(loop), index, arguments[0]->type, loop);
        if (!run_block(u, loop, wf_body(loop), (wf_values){arguments, 1 + loop->result_count},
                       arguments + 1))
            return false;
    }
    wf_remark_unrolled(loop, trips);
    replace(loop, arguments + 1);
    return true;
}

bool wf_unroll_tensor_loops(weft_op *func)
{
    weft_module *module = wf_module_of(func);
    unroller u = {wf_scratch_open(wf_module_heap(module)), module->op_count};
    bool is_done = true;
    WF_EACH_CHILD_BLOCK (block, func) {
        WF_EACH_OP_SAFE (op, block)
            is_done = is_done && (!is_loop_on_tensors(op) || unroll(&u, op));
        if (module->op_count > u.first_new_op)
            wf_erase_unused(block, u.first_new_op);
    }
    wf_arena_close(u.arena);
    return is_done;
}
