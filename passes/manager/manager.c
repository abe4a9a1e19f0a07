/* Each step runs once for the whole module. Its anchors are matched just before, since earlier
 * passes may have changed the IR, and they decide only which functions it is given. */
#include "passes/manager/manager.h"

#include "ir/verify.h"
#include "passes/manager/options.h"

typedef struct manager {
    weft_module *module;
    const wf_observer *observer;
    const bool *chosen; /* by op id; newer ops count as chosen */
    size_t chosen_count;
} manager;

/* MLIR puts a module around a file unless it is exactly one. The root stands for that module. */
static weft_op *top_module(const weft_module *module)
{
    weft_op *first = wf_body(module->root)->first;
    return first && !first->next && wf_code(first) == WF_OP_MODULE ? first : module->root;
}

static bool matches(const wf_anchor *anchor, const weft_op *op)
{
    if (strcmp(anchor->name, "any") == 0)
        return wf_region_count(op) > 0;
    bool implied = wf_code(op) == WF_OP_FILE;
    return strcmp(anchor->name,
                  (implied ? wf_op_name_of(wf_module_of(op), WF_OP_MODULE) : op->name)->full) == 0;
}

/* A mistyped anchor would otherwise turn its passes off in silence. */
static void warn_if_unknown(weft_module *module, wf_arena *arena, const wf_anchor *anchor)
{
    wf_suggestion suggestion = {.typed = wf_str_of(anchor->name)};
    if (wf_str_is(suggestion.typed, "any") ||
        wf_op_name_get(module, suggestion.typed)->code != WF_OP_OTHER)
        return;
    wf_suggest_op_name(module->context, arena, &suggestion);
    wf_report(&module->context->reporter, WEFT_SEVERITY_WARNING, module->source, WF_NOWHERE,
              "the pipeline's anchor '%s' matches no op%s", anchor->name,
              wf_suggestion_hint(arena, &suggestion, ""));
}

/* Passes work on whole functions, so under `scf.for(...)` they would have nothing to do. */
static void warn_if_within_function(const weft_op *match)
{
    if (wf_code(match) != WF_OP_OTHER && !wf_has_trait(match, WF_IS_ISOLATED))
        wf_op_warning(match,
                      "passes work on whole functions, so the pipeline's anchor '%s' selects "
                      "nothing; use 'func.func'",
                      match->name->full);
}

/* The nearest ops that match the anchor within those that match the anchors around it. */
static wf_op_vec match_anchor(weft_module *module, wf_arena *arena, const wf_anchor *anchor)
{
    wf_op_vec found = {0};
    weft_op *top = top_module(module);
    if (!anchor || (!anchor->outer && matches(anchor, top))) {
        WF_PUSH(arena, found, top);
        return found;
    }
    wf_op_vec scopes = match_anchor(module, arena, anchor->outer);
    WF_EACH (weft_op *, scope, scopes) {
        for (weft_op *op = wf_walk_next(*scope, *scope); op;) {
            bool match = matches(anchor, op);
            if (match)
                WF_PUSH(arena, found, op);
            op = match ? wf_walk_past(op, *scope) : wf_walk_next(op, *scope);
        }
    }
    if (scopes.count && !found.count)
        warn_if_unknown(module, arena, anchor);
    if (found.count && strcmp(anchor->name, "any") != 0)
        warn_if_within_function(found.items[0]);
    return found;
}

static wf_op_vec select_functions(const manager *m, wf_arena *arena, const wf_anchor *anchor)
{
    wf_op_vec functions = {0}, scopes = match_anchor(m->module, arena, anchor);
    WF_EACH (weft_op *, scope, scopes)
        WF_WALK (op, *scope)
            if (wf_code(op) == WF_OP_FUNC && wf_body(op) &&
                (op->id >= m->chosen_count || m->chosen[op->id]))
                WF_PUSH(arena, functions, op);
    return functions;
}

static bool verify_after(weft_module *module, const wf_pass *pass)
{
    if (module->verified || wf_verify(module))
        return true;
    wf_note_at(module, WF_NOWHERE, "the IR was valid before pass '%s'", pass->name);
    return false;
}

static bool run_step(const manager *m, const wf_pipeline_step *step)
{
    weft_module *module = m->module;
    const wf_pass *pass = step->pass;
    if (m->observer)
        m->observer->before(m->observer->user, pass, module);
    wf_pass_run run = {.module = module,
                       .arena = wf_scratch_open(wf_module_heap(module)),
                       .options = step->options,
                       .pass = pass,
                       .observer = m->observer};
    run.functions = select_functions(m, run.arena, step->anchor);
    /* Before, in case memory runs out midway; and after, in case the pass itself verified. */
    module->verified &= pass->changes_nothing;
    bool succeeded = pass->run(&run);
    module->verified = (module->verified && pass->changes_nothing) || run.changed_nothing;
    wf_arena_close(run.arena);
    succeeded = succeeded && verify_after(module, pass);
    if (m->observer)
        m->observer->after(m->observer->user, pass, module, succeeded);
    return succeeded;
}

static bool run_steps(const manager *m, const wf_pipeline *pipeline)
{
    if (!m->module->verified && !wf_verify(m->module))
        return false;
    WF_EACH (const wf_pipeline_step, step, pipeline->steps)
        if (!run_step(m, step))
            return false;
    return true;
}

bool wf_run_pipeline(weft_module *module, const wf_pipeline *pipeline, const wf_observer *observer)
{
    return run_steps(&(manager){.module = module, .observer = observer}, pipeline);
}

static const wf_option_value *options_from(const wf_pass_run *caller, wf_arena *arena,
                                           const wf_pass *pass)
{
    wf_option_value *values = WF_NEW_ARRAY(arena, wf_option_value, pass->option_count);
    for (size_t i = 0; i < pass->option_count; i++) {
        const wf_option *own = &pass->options[i];
        const wf_option *lent =
            caller->pass ? wf_find_option(caller->pass, wf_str_of(own->name)) : NULL;
        if (lent)
            values[i] = caller->options[lent - caller->pass->options];
        else if (own->fallback)
            wf_parse_option_value(arena, own, wf_str_of(own->fallback), &values[i]);
    }
    return values;
}

bool wf_run_pass(const wf_pass_run *caller, const wf_pass *pass, wf_op_vec functions)
{
    weft_module *module = caller->module;
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    bool *chosen = WF_NEW_ARRAY(arena, bool, module->op_count);
    WF_EACH (weft_op *, function, functions)
        chosen[(*function)->id] = true;
    manager m = {module, caller->observer, chosen, module->op_count};
    bool succeeded =
        (module->verified || wf_verify(module)) &&
        run_step(&m, &(wf_pipeline_step){pass, options_from(caller, arena, pass), NULL});
    wf_arena_close(arena);
    module->verified = false; /* the calling pass may go on to change the IR */
    return succeeded;
}
