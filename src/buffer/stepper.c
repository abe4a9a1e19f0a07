#include "buffer/stepper.h"

#include "buffer/op_effect.h"
#include "dialect/element.h"
#include "ir/control.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

/* ---- Values ---- */

static void set_view(wf_stepper *s, const weft_value *value, wf_stepped_view view)
{
    wf_stepped_view *own = &s->views[value->id];
    size_t rank = view.elements.rank;
    if (!own->room || rank > own->room_rank) {
        own->room = WF_NEW_ARRAY(s->arena, int64_t, 2 * rank + 1);
        own->room_rank = rank;
    }
    for (size_t dim = 0; dim < rank; dim++) {
        own->room[dim] = view.elements.sizes[dim];
        own->room[rank + dim] = view.elements.strides[dim];
    }
    own->buffer = view.buffer;
    own->shift = view.shift;
    own->elements = (wf_elements){view.elements.offset, rank, own->room, own->room + rank};
}

/* For a value that comes from outside: a memref is then a buffer of its own. */
static void start_value(wf_stepper *s, wf_arena *scratch, weft_value *value)
{
    s->integers[value->id] = WF_UNKNOWN;
    if (wf_is_memref(value->type))
        set_view(s, value,
                 (wf_stepped_view){value,
                                   .elements = wf_declared_elements(scratch, value, s->integers)});
}

typedef struct handed {
    int64_t integer;
    wf_stepped_view view;
} handed;

/* Copies, so that the values can all be given on at once, even to each other. */
static handed *read_operands(const wf_stepper *s, wf_arena *scratch, const weft_op *op,
                             size_t first)
{
    handed *all = WF_NEW_ARRAY(scratch, handed, op->operand_count - first);
    for (size_t i = first; i < op->operand_count; i++) {
        handed *own = &all[i - first];
        *own = (handed){s->integers[wf_operand(op, i)->id], s->views[wf_operand(op, i)->id]};
        wf_elements *elements = &own->view.elements;
        if (!elements->rank)
            continue;
        elements->sizes = wf_duplicate(scratch, elements->sizes, elements->rank * sizeof(int64_t));
        elements->strides =
            wf_duplicate(scratch, elements->strides, elements->rank * sizeof(int64_t));
    }
    return all;
}

static void give(wf_stepper *s, const weft_value *value, handed given)
{
    s->integers[value->id] = given.integer;
    if (given.view.buffer)
        set_view(s, value, given.view);
}

static bool require_known(const wf_stepper *s, wf_arena *scratch, const weft_op *op, size_t first,
                          size_t end)
{
    for (size_t i = first; i < end; i++)
        if (s->integers[wf_operand(op, i)->id] == WF_UNKNOWN)
            return wf_op_error(op, "cannot step through '%s': only the running program knows %s",
                               op->name->full, wf_spell_value(scratch, wf_operand(op, i)));
    return true;
}

/* WF_UNKNOWN unless the op gives one integer from others that are known. */
static int64_t compute_integer(const wf_stepper *s, wf_arena *scratch, const weft_op *op)
{
    wf_number_type type;
    if (op->result_count != 1 || wf_is_memref(wf_result(op, 0)->type) ||
        !wf_number_type_of(wf_result(op, 0)->type, &type) || type == WF_F32)
        return WF_UNKNOWN;
    if (wf_tag_of(op) == WF_MEMREF_DIM) {
        wf_elements elements = s->views[wf_operand(op, 0)->id].elements;
        uint64_t dim = (uint64_t)s->integers[wf_operand(op, 1)->id];
        bool is_ranked = wf_as(wf_operand_type(op, 0), WF_MEMREF_TYPE);
        return is_ranked && dim < elements.rank ? elements.sizes[dim] : WF_UNKNOWN;
    }
    wf_pool pool = wf_pool_in(scratch);
    wf_literals literals = {&pool, {.arena = scratch}};
    wf_expander x = wf_expander_of(&literals);
    for (size_t i = 0; i < op->operand_count; i++) {
        const weft_value *operand = wf_operand(op, i);
        if (s->integers[operand->id] == WF_UNKNOWN || !wf_number_type_of(operand->type, &type))
            return WF_UNKNOWN;
        wf_bind_scalar(&x, operand, wf_constant(&pool, type, s->integers[operand->id]));
    }
    const wf_scalar *result = wf_element_at(&x, wf_result(op, 0), NULL);
    return !x.stuck && wf_is_constant(result) ? result->value.integer : WF_UNKNOWN;
}

static bool take_view(wf_stepper *s, wf_arena *scratch, const weft_op *op)
{
    const weft_value *result = wf_result(op, 0);
    wf_stepped_view view = s->views[wf_operand(op, 0)->id];
    const char *fault = NULL;
    if (!require_known(s, scratch, op, 1, op->operand_count))
        return false;
    if (wf_is_memref_view(op)) {
        view.shift =
            wf_add(wf_add(view.shift, view.elements.offset), s->integers[wf_operand(op, 1)->id]);
        view.elements = wf_declared_elements(scratch, result, s->integers);
    } else {
        fault = wf_view_elements(scratch, op, view.elements, s->integers, &view.elements);
    }
    set_view(s, result, view);
    return !fault || wf_op_error(op, "on this trip, '%s' %s", op->name->full, fault);
}

/* ---- Control flow ---- */

static int64_t bound_of(const wf_stepper *s, const weft_op *loop, size_t operand)
{
    return wf_as_loop_compares(loop, s->integers[wf_operand(loop, operand)->id]);
}

static void leave(wf_stepper *s, const weft_op *op, const handed *results)
{
    for (size_t i = 0; i < op->result_count; i++)
        give(s, wf_result(op, i), results[i]);
    s->next = op->next;
}

/* An index that has overflowed is past the end. */
static void go_to_trip(wf_stepper *s, const weft_op *loop, int64_t index, const handed *carried)
{
    if (index == WF_UNKNOWN || index >= bound_of(s, loop, 1)) {
        leave(s, loop, carried);
        return;
    }
    weft_value *const *variables = wf_body(loop)->arguments.items;
    s->integers[variables[0]->id] = index;
    for (size_t i = 0; i < loop->result_count; i++)
        give(s, variables[i + 1], carried[i]);
    s->next = wf_body(loop)->first;
}

static bool enter_loop(wf_stepper *s, wf_arena *scratch, const weft_op *loop)
{
    if (!require_known(s, scratch, loop, 0, WF_FOR_CONTROL_OPERANDS))
        return false;
    if (bound_of(s, loop, 2) <= 0 ||
        wf_min(bound_of(s, loop, 0), bound_of(s, loop, 1)) == WF_UNKNOWN)
        return wf_op_error(loop, "cannot step through a loop that does not count up, below 2^63");
    go_to_trip(s, loop, bound_of(s, loop, 0),
               read_operands(s, scratch, loop, WF_FOR_CONTROL_OPERANDS));
    return true;
}

static void end_block(wf_stepper *s, wf_arena *scratch, const weft_op *yield)
{
    const weft_op *owner = wf_parent(yield);
    const handed *yielded = read_operands(s, scratch, yield, 0);
    if (wf_code(owner) != WF_OP_FOR) {
        leave(s, owner, yielded);
        return;
    }
    int64_t index = s->integers[wf_body(owner)->arguments.items[0]->id];
    go_to_trip(s, owner, wf_add(index, bound_of(s, owner, 2)), yielded);
}

static bool choose(wf_stepper *s, wf_arena *scratch, const weft_op *op)
{
    if (!require_known(s, scratch, op, 0, 1))
        return false;
    size_t side = !(s->integers[wf_operand(op, 0)->id] & 1);
    if (wf_has_trait(op, WF_IS_SELECT)) {
        leave(s, op, read_operands(s, scratch, op, 1) + side);
        return true;
    }
    const weft_block *block = wf_region(op, side)->first;
    if (block ? !block->last || wf_code(block->last) != WF_OP_YIELD ||
                    block->last->operand_count != op->result_count
              : op->result_count > 0)
        return wf_op_error(op, "cannot step through a choice that does not yield its results");
    s->next = block ? block->first : op->next;
    return true;
}

/* ---- Steps ---- */

wf_stepper wf_start_stepper(wf_arena *arena, weft_op *func)
{
    size_t count = wf_module_of(func)->value_count;
    wf_stepper s = {arena, wf_body(func)->first, count, WF_NEW_ARRAY(arena, int64_t, count),
                    WF_NEW_ARRAY(arena, wf_stepped_view, count)};
    for (size_t i = 0; i < count; i++)
        s.integers[i] = WF_UNKNOWN;
    WF_EACH (weft_value *, argument, wf_body(func)->arguments)
        start_value(&s, arena, *argument);
    return s;
}

/* Sets *stop if the op is for the caller to run. */
static bool step(wf_stepper *s, wf_arena *scratch, weft_op *op, weft_op **stop)
{
    wf_tag tag = wf_tag_of(op);
    s->next = op->next;
    if (wf_code(op) == WF_OP_FOR)
        return enter_loop(s, scratch, op);
    if (tag == WF_SCF_IF || (tag == WF_ARITH_SELECT && wf_is_memref(wf_result(op, 0)->type)))
        return choose(s, scratch, op);
    if (wf_code(op) == WF_OP_YIELD && wf_lets_copies_pass(op)) {
        end_block(s, scratch, op);
        return true;
    }
    if (wf_is_view(op))
        return take_view(s, scratch, op);
    if (!op->next && wf_code(op) != WF_OP_RETURN)
        return wf_op_error(op, "cannot step through '%s'; use scf.for and scf.if", op->name->full);
    int64_t integer =
        wf_effect_of(op) == WF_EFFECT_PURE ? compute_integer(s, scratch, op) : WF_UNKNOWN;
    if (integer != WF_UNKNOWN) {
        s->integers[wf_result(op, 0)->id] = integer;
        return true;
    }
    for (size_t i = 0; i < op->result_count; i++)
        start_value(s, scratch, wf_result(op, i));
    *stop = op;
    return true;
}

bool wf_step_to_next(wf_stepper *stepper, wf_arena *scratch, weft_op **op)
{
    for (*op = NULL; stepper->next && !*op; wf_arena_rewind(scratch))
        if (!step(stepper, scratch, stepper->next, op)) {
            stepper->next = NULL;
            return false;
        }
    return true;
}
