#include "support/fixture.h"

#include "generator/generator.h"
#include "grammar/parse.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "passes/manager/manager.h"

/* Check cannot carry a message of more than a few kilobytes. */
#define QUOTED "%.1800s"

static weft_context *context;
static wf_arena *arena;
static wf_text diagnostics;
static WF_VEC(weft_module *) modules;
static generator dice;

static void record(void *user, const weft_diagnostic *diagnostic)
{
    wf_putf(user, "%u:%u: %s: %s\n", diagnostic->position.line, diagnostic->position.column,
            wf_severity_name(diagnostic->severity), diagnostic->message);
}

static void open_arena(void)
{
    arena = wf_scratch_open(&context->heap);
    wf_arena_keep(arena);
    diagnostics = (wf_text){.arena = arena};
    memset(&modules, 0, sizeof modules);
}

static void close_arena(void)
{
    WF_EACH (weft_module *, module, modules)
        wf_module_destroy(*module);
    wf_arena_close(arena);
}

static void set_up(void)
{
    context = weft_context_create();
    ck_assert_ptr_nonnull(context);
    weft_context_set_handler(context, record, &diagnostics);
    open_arena();
    fixture_seed(0);
}

static void tear_down(void)
{
    close_arena();
    weft_context_destroy(context);
}

void fixture_reset(void)
{
    close_arena();
    open_arena();
}

TCase *fixture_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    suite_add_tcase(suite, tests);
    return tests;
}

weft_context *fixture_context(void)
{
    return context;
}

wf_arena *fixture_arena(void)
{
    return arena;
}

const char *fixture_diagnostics(void)
{
    const char *text = wf_text_c(&diagnostics);
    diagnostics = (wf_text){.arena = arena};
    return text;
}

const wf_device *fixture_device(const char *flag)
{
    wf_device_spec spec;
    const char *fault = wf_device_spec_parse(arena, wf_str_of(flag), &spec);
    if (fault)
        ck_abort_msg("%s", fault);
    wf_device device = wf_device_from_spec(&spec);
    return wf_duplicate(arena, &device, sizeof device);
}

weft_module *fixture_try_parse(const char *text)
{
    weft_module *module = wf_module_create(context);
    wf_arena_keep(module->arena);
    WF_PUSH(arena, modules, module);
    module->source = wf_source_copy(module->arena, "test", wf_str_of(text));
    return wf_parse_module(module) && wf_verify(module) ? module : NULL;
}

/* These fail by hand, because each assertion that holds costs a write to Check's pipe. */
weft_module *fixture_parse(const char *text)
{
    weft_module *module = fixture_try_parse(text);
    if (!module)
        ck_abort_msg(QUOTED "in:\n" QUOTED, fixture_diagnostics(), text);
    return module;
}

const wf_term *fixture_term(weft_module *module, const char *text)
{
    const wf_term *term = wf_parse_term(module, wf_source_copy(arena, "term", wf_str_of(text)));
    if (!term)
        ck_abort_msg(QUOTED "in: " QUOTED, fixture_diagnostics(), text);
    return term;
}

bool fixture_try_run(weft_module *module, const char *pipeline)
{
    wf_pipeline steps = {.context = context, .arena = arena};
    if (!wf_pipeline_parse(&steps, pipeline))
        ck_abort_msg(QUOTED, fixture_diagnostics());
    return wf_run_pipeline(module, &steps, NULL);
}

void fixture_run(weft_module *module, const char *pipeline)
{
    if (!fixture_try_run(module, pipeline))
        ck_abort_msg(QUOTED "from %s on:\n" QUOTED, fixture_diagnostics(), pipeline,
                     module->source->text);
}

bool fixture_append(void *text, const char *data, size_t length)
{
    wf_put_bytes(text, data, length);
    return true;
}

const char *fixture_print(weft_module *module)
{
    wf_text text = {.arena = arena};
    if (wf_print(module->root, (wf_print_options){0}, fixture_append, &text) != WF_PRINTED)
        ck_abort_msg(QUOTED, fixture_diagnostics());
    return wf_text_c(&text);
}

weft_op *fixture_op(const weft_module *module, const char *name, size_t index)
{
    size_t count = 0;
    WF_WALK (op, module->root)
        if (strcmp(op->name->full, name) == 0 && count++ == index)
            return op;
    ck_abort_msg("there is no '%s' number %zu", name, index);
    return NULL;
}

size_t fixture_count_ops(const weft_module *module, const char *name)
{
    size_t count = 0;
    WF_WALK (op, module->root)
        count += strcmp(op->name->full, name) == 0;
    return count;
}

weft_value *fixture_value(const weft_module *module, const char *name)
{
    WF_WALK (op, module->root) {
        for (size_t i = 0; i < op->result_count; i++)
            if (wf_str_is(wf_name_of(wf_result(op, i)), name))
                return wf_result(op, i);
        WF_EACH_CHILD_BLOCK (block, op)
            WF_EACH (weft_value *, argument, block->arguments)
                if (wf_str_is(wf_name_of(*argument), name))
                    return *argument;
    }
    ck_abort_msg("there is no value '%%%s'", name);
    return NULL;
}

void fixture_seed(uint64_t seed)
{
    dice.state = seed;
}

int64_t fixture_random(int64_t limit)
{
    return (int64_t)random_below(&dice, (size_t)limit);
}

void fixture_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        ck_abort_msg("%s:%d: \"" QUOTED "\" is not in:\n" QUOTED, file, line, part, text);
}
