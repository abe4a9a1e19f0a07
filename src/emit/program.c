/* Walks the ops of a function on buffers. It writes control flow and inlines calls here, and hands
 * each other op to the file for its kind. */
#include "emit/emitter.h"

#include "buffer/op_effect.h"
#include "dialect/memref/memref.h"
#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    MOST_STATEMENTS = 1 << 24
};

/* ---- Control flow. Each value that it hands on has a variable. ---- */

/* What a variable for `like` must hold of the value. NULL after an error. */
static const char *handed_text(wf_c_emitter *e, const weft_value *value, const weft_value *like)
{
    const wf_c_view *view = wf_c_view_of(e, value);
    if (!view) {
        const wf_scalar *scalar = wf_c_scalar_of(e, value);
        return scalar ? wf_c_text(e, scalar) : NULL;
    }
    wf_pin_view(view);
    const wf_c_view *variable = wf_c_view_of(e, like);
    const char *address = wf_c_address(e, view,
                                       wf_apply_int(&e->pool, WF_S_SUB, wf_first_byte(e, view),
                                                    variable->offset->low * view->element_bytes));
    return view->base ? address : wf_format(e->arena, "(char *)(%s)", address);
}

static const char *declared_type(const weft_value *value)
{
    wf_number_type type;
    return wf_is_memref(value->type)               ? "char *"
           : wf_number_type_of(value->type, &type) ? wf_facts_of(type).c_name
                                                   : NULL;
}

/* With a first value, or NULL for none. Returns its name, or NULL after an error. */
static const char *declare(wf_c_emitter *e, const weft_op *op, const weft_value *value,
                           const weft_value *first)
{
    const char *type = declared_type(value), *name;
    wf_c_view *view = wf_is_memref(value->type) ? wf_whole_view(e, value, op) : NULL;
    if (!type)
        wf_op_error(op, "cannot emit C for a value of type %s", wf_spell(e->arena, value->type));
    if (!type || (wf_is_memref(value->type) && !view))
        return NULL;
    if (view)
        name = view->base = wf_variable_name(e, value);
    else
        name = wf_bind_variable(e, value);
    wf_bind_view(e, value, view);
    const char *text = first ? handed_text(e, first, value) : "0";
    if (text)
        wf_add_line(e, "%s%s%s = %s;", type, view ? "" : " ", name, text)->declares = name;
    return text ? name : NULL;
}

/* Runs a block, and gives what it yields to the variables of these values, all at once. */
static bool emit_region(wf_c_emitter *e, const weft_block *block, const weft_value *const *values,
                        const char *const *names)
{
    e->depth++;
    const weft_op *yield = block->last;
    const char **texts = WF_NEW_ARRAY(e->arena, const char *, yield->operand_count);
    if (!wf_emit_c_block(e, block))
        return false;
    for (size_t i = 0; i < yield->operand_count; i++) {
        texts[i] = handed_text(e, wf_operand(yield, i), values[i]);
        if (!texts[i])
            return false;
        if (yield->operand_count > 1 && strcmp(texts[i], names[i]) != 0) {
            const char *type = declared_type(values[i]),
                       *next = wf_format(e->arena, "next_%s", names[i]);
            wf_add_line(e, "%s%s%s = %s;", type, wf_str_ends(wf_str_of(type), "*") ? "" : " ", next,
                        texts[i]);
            texts[i] = next;
        }
    }
    for (size_t i = 0; i < yield->operand_count; i++)
        if (strcmp(texts[i], names[i]) != 0)
            wf_add_line(e, "%s = %s;", names[i], texts[i]);
    e->depth--;
    return true;
}

static void alias_value(wf_c_emitter *e, const weft_value *value, const weft_value *other)
{
    wf_bind_view(e, value, wf_c_view_of(e, other));
    if (!wf_c_view_of(e, other))
        wf_bind_scalar(&e->scalars, value, wf_element_at(&e->scalars, other, NULL));
}

/* The variable of the loop around, if this loop only borrows that one's buffer; or NULL. */
static const char *inherited_variable(const wf_c_emitter *e, const weft_op *loop, size_t index)
{
    const weft_value *first = wf_operand(loop, WF_FOR_CONTROL_OPERANDS + index);
    const wf_c_view *view = wf_c_view_of(e, first);
    bool is_own = view && wf_argument_block(first) == loop->block &&
                  wf_code(wf_parent(loop)) == WF_OP_FOR && !first->uses->next;
    return is_own ? view->base : NULL;
}

static bool emit_loop(wf_c_emitter *e, const weft_op *op)
{
    const weft_block *body = wf_body(op);
    const wf_scalar *bounds[WF_FOR_CONTROL_OPERANDS];
    const char **names = WF_NEW_ARRAY(e->arena, const char *, op->result_count),
               *texts[WF_FOR_CONTROL_OPERANDS];
    for (size_t i = 0; i < op->result_count; i++) {
        const weft_value *carried = body->arguments.items[1 + i],
                         *first = wf_operand(op, WF_FOR_CONTROL_OPERANDS + i);
        names[i] = inherited_variable(e, op, i);
        if (names[i])
            alias_value(e, carried, first);
        else if (!(names[i] = declare(e, op, carried, first)))
            return false;
        alias_value(e, wf_result(op, i), carried);
    }
    for (size_t i = 0; i < WF_FOR_CONTROL_OPERANDS; i++) {
        bounds[i] = wf_c_scalar_of(e, wf_operand(op, i));
        if (!bounds[i])
            return false;
        if (wf_is_unsigned_loop(op) && bounds[i]->low < 0)
            bounds[i] = wf_convert(&e->pool, wf_with_sign(&e->pool, bounds[i], false), WF_I64);
        if (wf_is_unsigned_loop(op) && bounds[i]->low < 0)
            return wf_op_error(
                op, "cannot emit C for an unsigned loop whose bounds may have their top bit set");
        texts[i] = wf_c_operand(e, bounds[i]);
    }
    /* A narrow index could overflow on its last step, so the loop counts in 64 bits. */
    wf_number_type type;
    wf_number_type_of(body->arguments.items[0]->type, &type);
    const char *index = wf_variable_name(e, body->arguments.items[0]);
    const wf_scalar *counter =
        wf_symbol(&e->pool, type == WF_INDEX ? WF_INDEX : WF_I64, index, bounds[0]->low,
                  wf_max(bounds[1]->high - (bounds[1]->high > INT64_MIN), bounds[0]->low));
    wf_bind_scalar(&e->scalars, body->arguments.items[0], wf_convert(&e->pool, counter, type));
    wf_add_line(e, "for (%s %s = %s; %s < %s; %s += %s) {",
                type == WF_INDEX ? "ptrdiff_t" : "int64_t", index, texts[0], index, texts[1], index,
                texts[2]);
    e->loop_depth++;
    if (!emit_region(e, body, (const weft_value *const *)body->arguments.items + 1, names))
        return false;
    e->loop_depth--;
    wf_add_line(e, "}");
    return true;
}

static bool emit_choice(wf_c_emitter *e, const weft_op *op)
{
    const wf_scalar *condition = wf_c_scalar_of(e, wf_operand(op, 0));
    const char **names = WF_NEW_ARRAY(e->arena, const char *, op->result_count);
    const weft_value **results = WF_NEW_ARRAY(e->arena, const weft_value *, op->result_count);
    for (size_t i = 0; condition && i < op->result_count; i++) {
        results[i] = wf_result(op, i);
        names[i] = declare(e, op, results[i], NULL);
        if (!names[i])
            return false;
    }
    if (!condition)
        return false;
    wf_add_line(e, "if (%s) {", wf_c_text(e, condition));
    for (size_t side = 0; side < 2 && wf_region(op, side)->first; side++) {
        if (side)
            wf_add_line(e, "} else {");
        if (!emit_region(e, wf_region(op, side)->first, results, names))
            return false;
    }
    wf_add_line(e, "}");
    return true;
}

static bool emit_buffer_select(wf_c_emitter *e, const weft_op *op)
{
    const weft_value *result = wf_result(op, 0);
    const char *name = declare(e, op, result, wf_operand(op, 2)),
               *chosen = name ? handed_text(e, wf_operand(op, 1), result) : NULL;
    const wf_scalar *condition = chosen ? wf_c_scalar_of(e, wf_operand(op, 0)) : NULL;
    if (condition)
        wf_add_line(e, "if (%s) %s = %s;", wf_c_text(e, condition), name, chosen);
    return condition != NULL;
}

/* ---- Calls ---- */

bool wf_check_c_function(const weft_op *func)
{
    if (wf_body(func)->next)
        return wf_op_error(func,
                           "cannot emit C for a function with branches; use scf.for and scf.if");
    const wf_term *const *types = wf_func_type(func)->children;
    for (size_t i = 0; i < wf_func_type(func)->child_count; i++)
        if (wf_is_tensor(types[i]))
            return wf_op_error(func, "cannot emit C for a function on tensors; run --plan first");
    return true;
}

static bool emit_call(wf_c_emitter *e, const weft_op *op)
{
    weft_op *callee = wf_callee(&e->symbols, op);
    bool is_cached = wf_is_cached_call(op), is_recursive = e->callers.count > WF_MAX_NESTING;
    WF_EACH (weft_op *, caller, e->callers)
        is_recursive |= *caller == callee;
    if (!callee || !wf_body(callee) || is_recursive || (is_cached && e->loop_depth))
        return wf_op_error(op, "cannot emit C for a call %s",
                           is_recursive                ? "that is recursive"
                           : callee && wf_body(callee) ? "of set-up within a loop"
                                                       : "of a function that has no body here");
    if (!wf_check_c_function(callee))
        return false;
    /* An inlined function's values are new on each call. */
    e->scalars.known = (wf_map){.arena = e->arena};
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_c_view *view = wf_c_view_of(e, wf_operand(op, i));
        bool is_fixed = view ? (view->slot || view->literal) && !wf_first_byte(e, view)->varies
                             : !wf_element_at(&e->scalars, wf_operand(op, i), NULL)->varies;
        if (is_cached && !is_fixed)
            return wf_op_error(
                op, "cannot emit C for set-up with an operand that is known only in the run");
        alias_value(e, wf_body(callee)->arguments.items[i], wf_operand(op, i));
    }
    wf_c_statements *into = e->into;
    size_t depth = e->depth;
    e->into = is_cached ? &e->setup : into;
    e->depth = is_cached ? 1 : depth;
    WF_PUSH(e->arena, e->callers, callee);
    if (!is_cached)
        wf_emit_c_wait(e, 0);
    if (!wf_emit_c_block(e, wf_body(callee)))
        return false;
    e->callers.count--;
    e->into = into;
    e->depth = depth;
    for (size_t i = 0; i < op->result_count; i++) {
        alias_value(e, wf_result(op, i), wf_operand(wf_body(callee)->last, i));
        const wf_c_view *view = wf_c_view_of(e, wf_result(op, i));
        if (is_cached && !(view && (view->slot || view->literal)))
            return wf_op_error(
                op, "cannot emit C for set-up with a result that is no buffer outside L1");
    }
    return true;
}

/* ---- Blocks ---- */

static bool emit_dim(wf_c_emitter *e, const weft_op *op)
{
    const wf_c_view *view = wf_c_view_of(e, wf_operand(op, 0));
    uint64_t dim = (uint64_t)wf_constant_value(wf_operand(op, 1));
    if (dim >= view->rank)
        return wf_op_error(op, "cannot emit C for the size of a dim that is no constant");
    wf_bind_scalar(&e->scalars, wf_result(op, 0), view->sizes[dim]);
    return true;
}

static bool emit_op(wf_c_emitter *e, const weft_op *op)
{
    wf_opcode code = wf_code(op);
    wf_tag tag = wf_tag_of(op);
    if (code == WF_OP_DEALLOC || code == WF_OP_WAIT) {
        if (code == WF_OP_WAIT)
            wf_emit_c_wait(e, wf_wait_pending(op));
        else
            wf_emit_c_dealloc(e, op);
        return true;
    }
    if (code == WF_OP_ALLOC || wf_has_trait(op, WF_IS_ON_STACK))
        return wf_emit_c_alloc(e, op);
    if (code == WF_OP_COMPUTE || wf_has_trait(op, WF_IS_COPY) ||
        (tag == WF_LINALG_COPY && wf_is_copy(op)))
        return code == WF_OP_COMPUTE ? wf_emit_c_compute(e, op) : wf_emit_c_copy(e, op);
    if (code == WF_OP_FOR || tag == WF_SCF_IF)
        return code == WF_OP_FOR ? emit_loop(e, op) : emit_choice(e, op);
    if (code == WF_OP_CALL || code == WF_OP_LOAD_CACHED)
        return emit_call(e, op);
    if (wf_is_view(op))
        return wf_emit_c_view(e, op);
    if (tag == WF_MEMREF_LOAD || tag == WF_MEMREF_STORE)
        return wf_emit_c_element_access(e, op);
    if (tag == WF_MEMREF_GET_GLOBAL || tag == WF_MEMREF_DIM)
        return tag == WF_MEMREF_DIM ? emit_dim(e, op) : wf_emit_c_global(e, op);
    if (tag == WF_ARITH_SELECT && wf_is_memref(wf_result(op, 0)->type))
        return emit_buffer_select(e, op);
    if (wf_effect_of(op) != WF_EFFECT_PURE || op->result_count != 1 ||
        wf_is_tensor(wf_result(op, 0)->type))
        return wf_op_error(op, "cannot emit C for '%s'%s", op->name->full,
                           wf_is_compute(op) ? "; make it a weft.compute" : "");
    /* Computed in order, a long chain of scalars needs no deep recursion. */
    wf_number_type type;
    return !wf_number_type_of(wf_result(op, 0)->type, &type) || wf_c_scalar_of(e, wf_result(op, 0));
}

bool wf_emit_c_block(wf_c_emitter *e, const weft_block *block)
{
    for (const weft_op *op = block->first; op != block->last; op = op->next) {
        if (e->into->all.count > MOST_STATEMENTS || e->dram.now++ > 4 * (int64_t)MOST_STATEMENTS)
            return wf_op_error(op,
                               "cannot emit C: with its calls inlined, the function is too long");
        if (!emit_op(e, op))
            return false;
    }
    return true;
}
