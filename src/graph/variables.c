/* Turns state into arguments and results:
 *
 *     func.func @main(%x: T) {                func.func @main(%x: T, %sum: T) -> T {
 *       %a = tosa.variable_read @sum
 *       %b = tosa.add %a, %x            =>      %b = tosa.add %sum, %x
 *       tosa.variable_write @sum, %b            return %b
 *
 * Callees go first. A call of one then reads its variables before it, and writes them after it. */
#include "graph/variables.h"

#include "dialect/func_edit.h"
#include "dialect/tosa/variables.h"
#include "ir/calls.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"
#include "ir/verify.h"

typedef struct variable {
    wf_str name;
    const wf_term *initial;
    weft_value *argument, *now;
    bool is_written;
} variable;
typedef WF_VEC(variable *) variable_vec;

typedef struct rewriter {
    wf_arena *arena;
    wf_map declarations; /* by name */
    wf_calls calls;
    variable_vec *used; /* by the id of a function */
} rewriter;

static void pass_to_callee(const rewriter *r, weft_op *call, variable_vec used)
{
    wf_value_vec operands = {0};
    for (size_t i = 0; i < call->operand_count; i++)
        WF_PUSH(r->arena, operands, wf_operand(call, i));
    WF_EACH (variable *const, v, used)
        WF_PUSH(r->arena, operands,
                wf_build_variable_read(wf_before(call), (*v)->name, (*v)->argument->type, call));
    wf_terms types = wf_function_results(wf_func_type(r->calls.callees[call->id]));
    weft_op *longer =
        wf_op_create(wf_before(call), &(wf_op_parts){.name = call->name,
                                                     .operands = WF_VALUES_OF(operands),
                                                     .result_types = types,
                                                     .properties = call->properties,
                                                     .attributes = call->attributes,
                                                     .origin = call});
    size_t next = 0;
    for (; next < call->result_count; next++)
        wf_replace_uses(wf_result(call, next), wf_result(longer, next));
    WF_EACH (variable *const, v, used)
        if ((*v)->is_written)
            wf_build_variable_write(wf_before(call), (*v)->name, wf_result(longer, next++), call);
    wf_op_erase(call);
}

/* NULL after reporting an error. */
static variable *variable_for(const rewriter *r, wf_map *known, weft_op *func, const weft_op *op)
{
    wf_str name = wf_variable_of(op);
    const weft_op *declaration = wf_map_get(&r->declarations, name);
    const wf_term *type = op->result_count ? wf_result(op, 0)->type : wf_operand_type(op, 0);
    void **slot = wf_map_slot(known, name);
    variable *v = *slot;
    const wf_term *initial = declaration ? wf_declared_value(declaration) : NULL;
    const wf_term *wanted = v ? v->argument->type : initial ? wf_type_of_attr(initial) : type;
    const char *why = !declaration ? "no tosa.variable declares it"
                      : wf_parent(op) != func ||
                              op->block->region->first != op->block->region->last ||
                              wf_code(op->block->last) != WF_OP_RETURN
                          ? "it is used within control flow; unroll that first"
                      : !wf_is_tensor(type) || !wf_same(type, wanted)
                          ? "it does not have one tensor type throughout"
                          : NULL;
    if (why) {
        wf_op_error(op, "cannot plan the variable @%.*s: %s", WF_STR_ARG(name), why);
        return NULL;
    }
    if (!v) {
        weft_value *argument = wf_block_add_argument(wf_body(func), type);
        argument->offset = op->offset;
        wf_name_value(argument, name);
        v = *slot = wf_duplicate(r->arena, &(variable){name, initial, argument, argument, false},
                                 sizeof(variable));
        WF_PUSH(r->arena, r->used[func->id], v);
    }
    return v;
}

static wf_term_vec attributes_in(wf_arena *arena, const weft_op *func, const char *list,
                                 size_t count)
{
    wf_term_vec all = {0};
    for (size_t i = 0; i < count; i++)
        WF_PUSH(arena, all, wf_func_attrs(func, list, i));
    return all;
}

static void extend_signature(const rewriter *r, weft_op *func)
{
    weft_module *module = wf_module_of(func);
    weft_op *end = wf_body(func)->last;
    wf_term_vec types = {0},
                inputs = attributes_in(r->arena, func, "arg_attrs",
                                       wf_function_inputs(wf_func_type(func)).count),
                outputs = attributes_in(r->arena, func, "res_attrs", end->operand_count);
    wf_value_vec results = {0};
    for (size_t i = 0; i < end->operand_count; i++)
        WF_PUSH(r->arena, results, wf_operand(end, i));
    WF_EACH (variable *const, each, r->used[func->id]) {
        const variable *v = *each;
        wf_op_remark(func, "the variable @%.*s becomes argument %zu%s", WF_STR_ARG(v->name),
                     inputs.count,
                     v->is_written ? wf_format(r->arena, " and result %zu", results.count) : "");
        WF_PUSH(r->arena, inputs, wf_state_attributes(module, v->name, v->initial));
        if (!v->is_written)
            continue;
        WF_PUSH(r->arena, outputs, wf_state_attributes(module, v->name, NULL));
        WF_PUSH(r->arena, results, v->now);
    }
    WF_EACH (weft_value *, result, results)
        WF_PUSH(r->arena, types, (*result)->type);
    wf_op_create(wf_before(end), &(wf_op_parts){.name = end->name,
                                                .operands = WF_VALUES_OF(results),
                                                .attributes = end->attributes,
                                                .origin = end});
    wf_op_erase(end);
    wf_func_retype(func, WF_TERMS_OF(types));
    wf_func_set_attrs(func, "arg_attrs", WF_TERMS_OF(inputs));
    wf_func_set_attrs(func, "res_attrs", WF_TERMS_OF(outputs));
}

static bool is_access(const weft_op *op)
{
    return wf_variable_of(op).data && wf_descriptor_of(op)->tag != WF_TOSA_VARIABLE;
}

static wf_op_vec ops_in(wf_arena *arena, weft_op *func, bool (*test)(const weft_op *op))
{
    wf_op_vec found = {0};
    for (weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (test(op))
            WF_PUSH(arena, found, op);
    return found;
}

static bool rewrite_function(const rewriter *r, weft_op *func)
{
    wf_op_vec calls = ops_in(r->arena, func, wf_is_call);
    WF_EACH (weft_op *, call, calls) {
        const weft_op *callee = wf_earlier_callee(&r->calls, *call);
        if (callee && r->used[callee->id].count)
            pass_to_callee(r, *call, r->used[callee->id]);
    }
    wf_op_vec accesses = ops_in(r->arena, func, is_access);
    wf_map known = {.arena = r->arena};
    WF_EACH (weft_op *, op, accesses) {
        variable *v = variable_for(r, &known, func, *op);
        if (!v)
            return false;
        if ((*op)->result_count) {
            wf_replace_uses(wf_result(*op, 0), v->now);
        } else {
            v->now = wf_operand(*op, 0);
            v->is_written = true;
        }
        wf_op_erase(*op);
    }
    if (accesses.count)
        extend_signature(r, func);
    return true;
}

bool wf_pass_variables_as_arguments(wf_arena *arena, weft_module *module)
{
    rewriter r = {arena, .declarations = {.arena = arena}};
    wf_op_vec declarations = {0};
    bool is_any_used = false;
    WF_WALK (op, module->root) {
        wf_str name = wf_variable_of(op);
        is_any_used |= is_access(op);
        if (!name.data || is_access(op))
            continue;
        void **slot = wf_map_slot(&r.declarations, name);
        if (*slot)
            return wf_op_error(op, "cannot plan two variables that are both named @%.*s",
                               WF_STR_ARG(name));
        *slot = op;
        WF_PUSH(arena, declarations, op);
    }
    if (!is_any_used)
        return true;
    r.calls = wf_calls_of(arena, module);
    r.used = WF_NEW_ARRAY(arena, variable_vec, module->op_count);
    WF_EACH (weft_op *, func, r.calls.callees_first)
        if (!rewrite_function(&r, *func))
            return false;
    WF_EACH (weft_op *, declaration, declarations)
        wf_op_erase(*declaration);
    return wf_verify(module);
}
