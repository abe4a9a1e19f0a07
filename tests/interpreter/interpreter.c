/* Control flow, and what a run starts and ends with. */
#include "interpreter/machine.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    MOST_BRANCHES = 1000
};

/* One call of a function. */
typedef struct frame {
    dma_queue queue;
    bool is_async;
    const weft_block *spawned; /* the block of a test.spawn that has yet to run */
} frame;

void machine_fault(machine *m, const char *format, ...)
{
    wf_text text = {.arena = m->arena};
    wf_putf(&text, "line %u: ", m->op ? wf_op_line(m->op) : 0);
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(&text, format, arguments);
    va_end(arguments);
    m->result.fault = wf_text_c(&text);
    longjmp(m->on_fault, 1);
}

wf_ints machine_ints(machine *m, const weft_op *op, const char *key)
{
    wf_ints values;
    if (!wf_int_list(wf_attr(op, key), &values))
        machine_fault(m, "'%s' is no list of integers", key);
    return values;
}

/* A copy, since a loop may yield its arguments to each other. */
static descriptor *operands_from(machine *m, const weft_op *op, size_t first)
{
    descriptor *values = WF_NEW_ARRAY(m->arena, descriptor, op->operand_count - first);
    for (size_t i = first; i < op->operand_count; i++)
        values[i - first] = *machine_operand(m, op, i);
    return values;
}

static void bind_results(machine *m, const weft_op *op, const descriptor *values)
{
    for (size_t i = 0; i < op->result_count; i++)
        machine_bind(m, wf_result(op, i), values[i]);
}

static void bind_arguments(machine *m, const weft_block *block, size_t first,
                           const descriptor *values)
{
    for (size_t i = first; i < block->arguments.count; i++)
        machine_bind(m, block->arguments.items[i], values[i - first]);
}

static void run_op(machine *m, frame *call, const weft_op *op);

/* Returns the operands of its terminator. */
static descriptor *run_block(machine *m, frame *call, const weft_block *block)
{
    for (const weft_op *op = block->first; op != block->last; op = op->next)
        run_op(m, call, op);
    m->op = block->last;
    return operands_from(m, block->last, 0);
}

/* cf.br, or cf.cond_br with no other operand than its condition. */
static const weft_block *branch_target(const machine *m, const weft_op *branch)
{
    return wf_successors(
        branch)[wf_successor_count(branch) > 1 && !machine_operand(m, branch, 0)->offset];
}

static descriptor *run_function(machine *m, const weft_op *func, const descriptor *arguments)
{
    frame call = {.is_async = wf_is_set(wf_attr(func, "weft.async"))};
    bind_arguments(m, wf_body(func), 0, arguments);
    const weft_block *block = wf_body(func);
    descriptor *results = run_block(m, &call, block);
    for (int branches = 0; wf_successor_count(block->last); branches++) {
        if (branches == MOST_BRANCHES)
            machine_fault(m, "the function does not end");
        block = branch_target(m, block->last);
        results = run_block(m, &call, block);
    }
    if (wf_code(block->last) != WF_OP_RETURN)
        machine_fault(m, "the function ends without a return");
    if (call.queue.landed < call.queue.flights.count)
        machine_fault(m, "the function returns with a copy in flight");
    return results;
}

static void run_call(machine *m, const weft_op *op)
{
    const weft_op *callee = wf_callee(&m->symbols, op);
    if (callee && wf_body(callee))
        bind_results(m, op, run_function(m, callee, operands_from(m, op, 0)));
    else
        run_unknown_op(m, op);
}

/* The callee is the result of a func.constant, in its generic form. */
static void run_indirect_call(machine *m, const weft_op *op)
{
    const weft_op *constant = wf_value_op(wf_operand(op, 0)), *func = wf_enclosing(op, WF_OP_FUNC);
    wf_str name = wf_symbol_name(wf_attr(constant, "value"), 0);
    const weft_op *callee = wf_symbols_find(&m->symbols, wf_parent(func), name);
    if (!callee)
        machine_fault(m, "there is no such function");
    bind_results(m, op, run_function(m, callee, operands_from(m, op, 1)));
}

static void run_choice(machine *m, frame *call, const weft_op *op)
{
    size_t side = !machine_operand(m, op, 0)->offset;
    if (side < wf_region_count(op) && wf_region(op, side)->first)
        bind_results(m, op, run_block(m, call, wf_region(op, side)->first));
}

/* True `value` times in a row, and then false once. */
static void run_flag(machine *m, const weft_op *op)
{
    int64_t *left = &m->values[wf_result(op, 0)->id].offset;
    *left = *left ? *left - 1 : wf_int_or(wf_attr(op, "value"), 0);
}

static bool is_named(const weft_op *op, const char *name)
{
    return strcmp(op->name->full, name) == 0;
}

static void run_other_op(machine *m, frame *call, const weft_op *op)
{
    if (is_named(op, "scf.if")) {
        run_choice(m, call, op);
    } else if (is_named(op, "func.call_indirect")) {
        run_indirect_call(m, op);
    } else if (is_named(op, "test.flag")) {
        run_flag(m, op);
    } else if (is_named(op, "test.spawn")) {
        call->spawned = wf_body(op);
    } else if (is_named(op, "test.join") && call->spawned) {
        run_block(m, call, call->spawned);
        call->spawned = NULL;
    } else if (is_named(op, "test.tick")) {
        change_watched_buffers(m);
    } else if (!run_index_op(m, op)) {
        run_unknown_op(m, op);
        if (is_named(op, "test.watch"))
            WF_PUSH(m->arena, m->watched, span_of(m, machine_operand(m, op, 0)));
        for (int64_t i = 0; wf_body(op) && i < wf_int_or(wf_attr(op, "value"), 1); i++)
            run_block(m, call, wf_body(op));
    }
}

static void run_loop(machine *m, frame *call, const weft_op *op)
{
    const weft_block *body = wf_body(op);
    int64_t end = machine_operand(m, op, 1)->offset, step = machine_operand(m, op, 2)->offset;
    if (step <= 0)
        machine_fault(m, "the loop does not advance");
    const descriptor *carried = operands_from(m, op, WF_FOR_CONTROL_OPERANDS);
    for (int64_t i = machine_operand(m, op, 0)->offset; i < end; i += step) {
        machine_bind(m, body->arguments.items[0], (descriptor){.offset = i});
        bind_arguments(m, body, 1, carried);
        carried = run_block(m, call, body);
    }
    bind_results(m, op, carried);
}

static void run_op(machine *m, frame *call, const weft_op *op)
{
    m->op = op;
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_memref(wf_operand_type(op, i)) && !machine_operand(m, op, i)->root)
            machine_fault(m, "operand %zu is used before it is defined", i);
    if (wf_has_trait(op, WF_IS_VIEW)) {
        machine_bind(m, wf_result(op, 0), descriptor_of_view(m, op));
        return;
    }
    if (wf_has_trait(op, WF_IS_COPY)) {
        queue_issue(m, &call->queue, op);
        if (!call->is_async)
            queue_wait(m, &call->queue, 0);
        return;
    }
    switch (wf_code(op)) {
    case WF_OP_CONSTANT:
        machine_bind(m, wf_result(op, 0),
                     (descriptor){.offset = wf_constant_value(wf_result(op, 0))});
        break;
    case WF_OP_ALLOC:
        machine_bind(m, wf_result(op, 0), storage_create(m, wf_result(op, 0)));
        break;
    case WF_OP_DEALLOC:
        storage_free(m, machine_operand(m, op, 0)->root);
        break;
    case WF_OP_COMPUTE:
        run_compute(m, op);
        m->result.cycles += wf_int_or(wf_attr(op, "cycles"), 0);
        /* Its stream joins the queue behind the copies, so they are over when it is. */
        if (wf_int_or(wf_attr(op, "stream_cycles"), 0) > 0)
            queue_wait(m, &call->queue, 0);
        break;
    case WF_OP_WAIT:
        queue_wait(m, &call->queue, wf_int_or(wf_attr(op, "pending"), 0));
        break;
    case WF_OP_FOR:
        run_loop(m, call, op);
        break;
    case WF_OP_CALL:
        run_call(m, op);
        break;
    default:
        run_other_op(m, call, op);
    }
}

static descriptor create_argument(machine *m, const weft_value *argument)
{
    wf_ints given = WF_NO_INTS;
    wf_int_list(wf_value_attr(argument, "test.values"), &given);
    if (!wf_is_memref(argument->type))
        return (descriptor){.offset = given.count ? given.items[0] : 0};
    descriptor whole = storage_create(m, argument);
    span all = span_of(m, &whole);
    element *values = WF_NEW_ARRAY(m->arena, element, all.count);
    for (size_t i = 0; i < all.count; i++)
        values[i] = i < given.count ? (element)given.items[i]
                                    : element_from_hash(hash_with(argument->index + 1U, i << 8),
                                                        whole.root->element_type);
    span_write(m, all, values);
    return whole;
}

static const weft_op *find_main(machine *m, weft_module *module)
{
    WF_WALK (op, module->root)
        if (wf_code(op) == WF_OP_FUNC && wf_str_is(wf_symbol_of(op), "main") && wf_body(op))
            return op;
    machine_fault(m, "there is no @main");
}

static void run_main(machine *m, const weft_op *func)
{
    const weft_block *body = wf_body(func);
    descriptor *arguments = WF_NEW_ARRAY(m->arena, descriptor, body->arguments.count);
    m->op = func;
    for (size_t i = 0; i < body->arguments.count; i++)
        arguments[i] = create_argument(m, body->arguments.items[i]);
    const descriptor *results = run_function(m, func, arguments);
    for (size_t i = 0; i < body->arguments.count; i++)
        if (arguments[i].root)
            machine_observe(m, wf_format(m->arena, "argument %zu", i), span_of(m, &arguments[i]));
    for (size_t i = 0; i < wf_function_results(wf_func_type(func)).count; i++) {
        if (!results[i].root)
            continue;
        /* The caller can tell a result from an argument with the same contents. */
        const char *owner = wf_argument_block(results[i].root->value) ? " (in an argument)" : "";
        machine_observe(m, wf_format(m->arena, "result %zu%s", i, owner), span_of(m, &results[i]));
    }
}

outcome interpret(wf_arena *arena, weft_module *module, const hardware *device, landing mode)
{
    machine *m = WF_NEW(arena, machine);
    m->arena = arena;
    m->device = device;
    m->mode = mode;
    m->values = WF_NEW_ARRAY(arena, descriptor, module->value_count);
    wf_symbols_init(&m->symbols, arena, module);
    if (!setjmp(m->on_fault))
        run_main(m, find_main(m, module));
    return m->result;
}

const char *outcome_difference(wf_arena *arena, const outcome *expected, const outcome *actual)
{
    if (actual->fault)
        return actual->fault;
    if (actual->seen.count != expected->seen.count)
        return "unknown ops ran a different number of times";
    for (size_t i = 0; i < expected->seen.count; i++) {
        const observation *wanted = &expected->seen.items[i], *found = &actual->seen.items[i];
        if (strcmp(wanted->label, found->label) != 0 || wanted->count != found->count)
            return wf_format(arena, "%s took the place of %s", found->label, wanted->label);
        for (size_t j = 0; j < wanted->count; j++)
            if (!is_poison(wanted->items[j]) && wanted->items[j] != found->items[j])
                return wf_format(arena, "element %zu of %s is %g, not %g", j, wanted->label,
                                 found->items[j], wanted->items[j]);
    }
    return NULL;
}
