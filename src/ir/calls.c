/* A depth-first search with a stack of its own, as a chain of calls may be very long. */
#include "ir/calls.h"

#include "ir/func.h"

typedef enum progress {
    UNSEEN,
    ENTERED,
    FINISHED
} progress;

/* A function, and how far its calls have been followed. */
typedef struct visit {
    weft_op *func, *op;
} visit;

typedef struct search {
    wf_arena *arena;
    wf_calls calls;
    wf_symbols symbols;
    bool has_symbols;
    unsigned char *progress; /* by the id of a function */
    WF_VEC(visit) stack;
} search;

static bool is_defined_function(const weft_op *op)
{
    return op && wf_code(op) == WF_OP_FUNC && wf_body(op);
}

static void enter(search *s, weft_op *func)
{
    if (s->progress[func->id] != UNSEEN)
        return;
    s->progress[func->id] = ENTERED;
    WF_PUSH(s->arena, s->stack, (visit){func, func});
}

static void follow(search *s, const weft_op *call)
{
    if (!s->has_symbols)
        wf_symbols_init(&s->symbols, s->arena, wf_module_of(call));
    s->has_symbols = true;
    weft_op *callee = wf_callee(&s->symbols, call);
    if (!is_defined_function(callee))
        return;
    s->calls.callees[call->id] = callee;
    s->calls.recurs[call->id] = s->progress[callee->id] == ENTERED;
    s->calls.is_called[callee->id] = true;
    enter(s, callee);
}

wf_calls wf_calls_of(wf_arena *arena, weft_module *module)
{
    search s = {.arena = arena,
                .calls = {.callees = WF_NEW_ARRAY(arena, weft_op *, module->op_count),
                          .recurs = WF_NEW_ARRAY(arena, bool, module->op_count),
                          .is_called = WF_NEW_ARRAY(arena, bool, module->op_count)},
                .progress = WF_NEW_ARRAY(arena, unsigned char, module->op_count)};
    wf_op_vec functions = {0};
    bool has_calls = false;
    WF_WALK (op, module->root) {
        has_calls |= wf_is_call(op);
        if (is_defined_function(op))
            WF_PUSH(arena, functions, op);
    }
    if (!has_calls) {
        s.calls.callees_first = functions;
        return s.calls;
    }
    WF_EACH (weft_op *, func, functions) {
        enter(&s, *func);
        while (s.stack.count) {
            visit *top = &WF_LAST(s.stack);
            top->op = wf_next_in_function(top->op, top->func);
            if (!top->op) {
                s.progress[top->func->id] = FINISHED;
                WF_PUSH(arena, s.calls.callees_first, top->func);
                s.stack.count--;
            } else if (wf_is_call(top->op)) {
                follow(&s, top->op);
            }
        }
    }
    return s.calls;
}
