/* The form of modules, functions, calls, loops, constants and devices: all that passes and the
 * printer take for granted, in whichever form the op was written. */
#include "dialect/verify.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

/* The types of some values, such as a call's operands, for comparing with a list of types. */
typedef struct type_list {
    const char *noun; /* "operand", say */
    size_t count;
    const wf_term *(*type_at)(const void *owner, size_t index);
    const void *owner;
    size_t first;
} type_list;

static const wf_term *operand_type(const void *op, size_t index)
{
    return wf_operand_type(op, index);
}

static const wf_term *result_type(const void *op, size_t index)
{
    return wf_result(op, index)->type;
}

static const wf_term *argument_type(const void *block, size_t index)
{
    return ((const weft_block *)block)->arguments.items[index]->type;
}

static const wf_term *listed_type(const void *types, size_t index)
{
    return ((const wf_term *const *)types)[index];
}

static type_list operands_of(const weft_op *op)
{
    return (type_list){"operand", op->operand_count, operand_type, op, 0};
}

static type_list results_of(const weft_op *op)
{
    return (type_list){"result", op->result_count, result_type, op, 0};
}

static type_list arguments_of(const weft_block *block)
{
    return (type_list){"block argument", block->arguments.count, argument_type, block, 0};
}

static type_list listed(const char *noun, wf_terms types)
{
    return (type_list){noun, types.count, listed_type, types.items, 0};
}

static type_list tail_of(type_list list, size_t first, const char *noun)
{
    return (type_list){noun, list.count - first, list.type_at, list.owner, first};
}

/* `whose` says where the wanted types come from, such as "the function". */
static bool verify_types(wf_arena *scratch, const weft_op *op, type_list found, const char *whose,
                         type_list wanted)
{
    if (found.count != wanted.count)
        return wf_op_error(op, "'%s' has %zu %s%s, but %s has %zu %s%s", op->name->full,
                           found.count, found.noun, wf_plural((int64_t)found.count), whose,
                           wanted.count, wanted.noun, wf_plural((int64_t)wanted.count));
    for (size_t i = 0; i < found.count; i++) {
        const wf_term *type = found.type_at(found.owner, found.first + i);
        const wf_term *other = wanted.type_at(wanted.owner, wanted.first + i);
        if (!wf_same(type, other))
            return wf_op_error(op, "%s %zu of '%s' is %s, but %s %zu of %s is %s", found.noun, i,
                               op->name->full, wf_spell(scratch, type), wanted.noun, i, whose,
                               wf_spell(scratch, other));
    }
    return true;
}

static bool needs(const weft_op *op, const char *key, wf_kind kind, const char *what)
{
    return wf_as(wf_attr(op, key), kind) ||
           wf_op_error(op, "'%s' needs '%s', %s", op->name->full, key, what);
}

static bool verify_one_block(const weft_op *op)
{
    const weft_block *body = wf_body(op);
    return (body && !body->next) || wf_op_error(op, "'%s' must have one block", op->name->full);
}

static bool verify_visibility(wf_arena *scratch, const weft_op *op)
{
    const wf_term *attr = wf_attr(op, "sym_visibility");
    wf_str word = wf_string_value(attr);
    return !attr || wf_str_is(word, "public") || wf_str_is(word, "private") ||
           wf_str_is(word, "nested") ||
           wf_op_error(op, "'sym_visibility' must be \"public\", \"private\" or \"nested\", not %s",
                       wf_spell(scratch, attr));
}

static bool verify_module(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, 0, 0, 1) || !verify_one_block(op))
        return false;
    if (wf_body(op)->arguments.count)
        return wf_op_error(op, "the block of '%s' cannot have arguments", op->name->full);
    return !wf_attr(op, "sym_name") ||
           (needs(op, "sym_name", WF_STRING, "a string") && verify_visibility(scratch, op));
}

static bool verify_attribute_list(const weft_op *func, const char *key, size_t count)
{
    const wf_term *attr = wf_attr(func, key), *list = wf_as(attr, WF_ARRAY);
    bool valid = list && list->child_count == count;
    for (size_t i = 0; valid && i < count; i++)
        valid = wf_as(wf_child(list, i), WF_DICTIONARY);
    return !attr || valid ||
           wf_op_error(func, "'%s' of 'func.func' must be an array of %zu dictionar%s", key, count,
                       count == 1 ? "y" : "ies");
}

static bool verify_func(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, 0, 0, 1) || !needs(op, "sym_name", WF_STRING, "a string") ||
        !needs(op, "function_type", WF_FUNCTION_TYPE, "a function type") ||
        !verify_visibility(scratch, op))
        return false;
    const weft_op *parent = wf_parent(op);
    if (wf_code(parent) != WF_OP_OTHER && !wf_has_trait(parent, WF_IS_MODULE))
        return wf_op_error(op, "a function belongs in a module, not in '%s'", parent->name->full);
    wf_terms inputs = wf_function_inputs(wf_func_type(op));
    if (!verify_attribute_list(op, "arg_attrs", inputs.count) ||
        !verify_attribute_list(op, "res_attrs", wf_function_results(wf_func_type(op)).count))
        return false;
    if (wf_body(op))
        return verify_types(scratch, op, arguments_of(wf_body(op)), "its type",
                            listed("input", inputs));
    wf_str visibility = wf_string_value(wf_attr(op, "sym_visibility"));
    return (visibility.data && !wf_str_is(visibility, "public")) ||
           wf_op_error(op, "a function without a body must be 'private'");
}

static bool verify_return(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, 0, 0))
        return false;
    const weft_op *parent = wf_parent(op);
    if (wf_code(parent) == WF_OP_FUNC)
        return verify_types(scratch, op, operands_of(op), "the function",
                            listed("result", wf_function_results(wf_func_type(parent))));
    /* In an opaque op, a bare "return" may be that of the op's own dialect. */
    return (parent->form == WF_FORM_OPAQUE && wf_str_is(op->name->spelled, "return")) ||
           wf_op_error(op, "'func.return' belongs directly in a 'func.func'");
}

/* A callee that the file does not define is allowed, as a file may be cut from a larger one. */
static bool verify_call(wf_arena *scratch, wf_symbols *symbols, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, WF_ANY_COUNT, 0) ||
        !needs(op, "callee", WF_SYMBOL, "a symbol such as @main"))
        return false;
    const weft_op *callee = wf_callee(symbols, op);
    if (!callee || wf_code(callee) == WF_OP_OTHER)
        return true;
    /* A callee without a type is refused when the walk comes to it. */
    const wf_term *type = wf_func_type(callee);
    bool valid = true;
    if (wf_code(callee) != WF_OP_FUNC)
        valid = wf_op_error(op, "'%s' is not a function", wf_spell(scratch, wf_attr(op, "callee")));
    else if (type)
        valid = verify_types(scratch, op, operands_of(op), "the callee",
                             listed("argument", wf_function_inputs(type))) &&
                verify_types(scratch, op, results_of(op), "the callee",
                             listed("result", wf_function_results(type)));
    if (!valid)
        wf_op_note(callee, "defined here");
    return valid;
}

static bool is_signless_integer(const wf_term *type)
{
    type = wf_as(type, WF_INTEGER_TYPE);
    return type && wf_int_at(type, 1) == WF_SIGNLESS;
}

static bool verify_constant(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, 0, 1, 0))
        return false;
    const wf_term *value = wf_attr(op, "value"), *result = wf_result(op, 0)->type;
    const wf_term *type = value ? wf_type_of_attr(value) : NULL;
    if (!type)
        return wf_op_error(op, "'arith.constant' needs a 'value' that has a type");
    if (!wf_same(type, result))
        return wf_op_error(op, "the value of 'arith.constant' is %s, but its result is %s",
                           wf_spell(scratch, type), wf_spell(scratch, result));
    return !wf_as(type, WF_INTEGER_TYPE) || is_signless_integer(type) ||
           wf_op_error(op, "an integer 'arith.constant' must be signless, not %s",
                       wf_spell(scratch, type));
}

static bool verify_empty(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, 1, 0) || !wf_verify_indices(scratch, op, 0))
        return false;
    /* ttir.empty takes no sizes, and also stands for buffers. */
    const wf_term *type = wf_result(op, 0)->type;
    if (!wf_str_is(op->name->spelled, "tensor.empty"))
        return true;
    if (!wf_as(type, WF_TENSOR_TYPE))
        return wf_op_error(op, "the result of 'tensor.empty' must be a ranked tensor, not %s",
                           wf_spell(scratch, type));
    return wf_verify_counts(op, wf_count_dynamic(wf_shape(type)), 1, 0);
}

static bool verify_loop_control(wf_arena *scratch, const weft_op *op)
{
    if (op->operand_count < WF_FOR_CONTROL_OPERANDS)
        return wf_op_error(op, "'scf.for' needs a lower bound, an upper bound and a step");
    const wf_term *type = wf_operand_type(op, 0);
    if (!wf_as(type, WF_INDEX_TYPE) && !is_signless_integer(type))
        return wf_op_error(op, "'scf.for' counts in index or a signless integer, not in %s",
                           wf_spell(scratch, type));
    const weft_block *body = wf_body(op);
    if (!body->arguments.count)
        return wf_op_error(op, "the block of 'scf.for' needs an induction variable");
    return (wf_same(type, wf_operand_type(op, 1)) && wf_same(type, wf_operand_type(op, 2)) &&
            wf_same(type, body->arguments.items[0]->type)) ||
           wf_op_error(op, "the bounds, step and induction variable of 'scf.for' differ in type");
}

static bool verify_loop(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, WF_ANY_COUNT, 1) || !verify_one_block(op) ||
        !verify_loop_control(scratch, op))
        return false;
    const weft_block *body = wf_body(op);
    if (!body->last || wf_code(body->last) != WF_OP_YIELD)
        return wf_op_error(op, "the block of 'scf.for' must end with 'scf.yield'");
    type_list initial = tail_of(operands_of(op), WF_FOR_CONTROL_OPERANDS, "initial value");
    type_list carried = tail_of(arguments_of(body), 1, "carried value");
    return verify_types(scratch, op, initial, "the loop", results_of(op)) &&
           verify_types(scratch, op, carried, "the loop", results_of(op));
}

static bool verify_yield(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, 0, 0))
        return false;
    const weft_op *parent = wf_parent(op);
    if (wf_code(parent) == WF_OP_FOR)
        return verify_types(scratch, op, operands_of(op), "the loop", results_of(parent));
    return wf_code(parent) == WF_OP_OTHER ||
           wf_op_error(op, "'scf.yield' belongs directly in an op such as 'scf.for'");
}

static bool verify_device(const weft_op *op)
{
    return wf_verify_counts(op, 0, 0, 0) && needs(op, "sym_name", WF_STRING, "a string") &&
           needs(op, "device_attr", WF_DIALECT_ATTR, "a #ttcore.device<...>");
}

bool wf_verify_builtin_op(wf_arena *scratch, wf_symbols *symbols, const weft_op *op)
{
    switch (wf_code(op)) {
    case WF_OP_MODULE:
    case WF_OP_DEVICE_MODULE:
    case WF_OP_CPU_MODULE:
        return verify_module(scratch, op);
    case WF_OP_DEVICE:
        return verify_device(op);
    case WF_OP_FUNC:
        return verify_func(scratch, op);
    case WF_OP_RETURN:
        return verify_return(scratch, op);
    case WF_OP_CALL:
    case WF_OP_LOAD_CACHED:
        return verify_call(scratch, symbols, op);
    case WF_OP_CONSTANT:
        return verify_constant(scratch, op);
    case WF_OP_EMPTY:
        return verify_empty(scratch, op);
    case WF_OP_FOR:
        return verify_loop(scratch, op);
    case WF_OP_YIELD:
        return verify_yield(scratch, op);
    default:
        return true;
    }
}
