/* Reads any bytes as a module, prints it in each form and runs each built-in pass on it. Besides
 * what the sanitizers see, these are faults:
 *  - a failure with no error, or an error with no failure;
 *  - output that does not read back, or that then prints otherwise;
 *  - a pass that succeeds and leaves IR that does not verify. */
#include "target.h"

#include "grammar/parse.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "passes/manager/manager.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_OUTPUT_BYTES = 1 << 20 /* a few aliases can expand to far more */
};

typedef struct trial {
    weft_context *context;
    wf_arena *arena;
    wf_str input;
    const char *step;
    wf_text errors; /* of the latest parse or pass */
} trial;

static void require(trial *t, bool holds, const char *fault, wf_str evidence)
{
    if (holds)
        return;
    fprintf(stderr, "%.*s\n%s\nfault: %s: %s\n", WF_STR_ARG(evidence), wf_text_c(&t->errors),
            t->step, fault);
    abort();
}

static bool append(void *user, const char *data, size_t length)
{
    wf_text *text = user;
    wf_put_bytes(text, data, length);
    return text->length <= MAX_OUTPUT_BYTES;
}

static void record(void *user, const weft_diagnostic *diagnostic)
{
    trial *t = user;
    wf_text ignored = {.arena = t->arena};
    bool is_error = diagnostic->severity == WEFT_SEVERITY_ERROR;
    wf_diagnostic_write(diagnostic, false, append, is_error ? &t->errors : &ignored);
    /* The pass manager verifies after each pass, and says this if that fails. */
    require(t, !wf_str_starts(wf_str_of(diagnostic->message), "the IR was valid before pass"),
            diagnostic->message, t->input);
}

static void require_errors_agree(trial *t, bool succeeded)
{
    require(t, succeeded == !t->errors.length,
            succeeded ? "succeeded after an error" : "failed with no error", t->input);
}

/* NULL if the text is not a valid module. */
static weft_module *read_module(trial *t, wf_str text)
{
    t->errors.length = 0;
    weft_module *module = wf_module_create(t->context);
    module->source = wf_source_copy(module->arena, "input", text);
    bool valid = wf_parse_module(module) && wf_verify(module);
    require_errors_agree(t, valid);
    if (valid)
        return module;
    wf_module_destroy(module);
    return NULL;
}

static void require_fixed_point(trial *t, weft_module *module, wf_print_options form)
{
    wf_text first = {.arena = t->arena}, second = {.arena = t->arena};
    if (wf_print(module->root, form, append, &first) != WF_PRINTED)
        return;
    weft_module *again = read_module(t, wf_text_str(&first));
    /* The other forms nest deeper than the input did, and so may pass the limit. */
    if (!again && (form.generic || form.local_scope) &&
        strstr(wf_text_c(&t->errors), "nesting is too deep"))
        return;
    require(t, again, "the output does not read back", wf_text_str(&first));
    wf_print(again->root, form, append, &second);
    if (!wf_str_equal(wf_text_str(&first), wf_text_str(&second))) {
        const char *both =
            wf_format(t->arena, "%s\n// became\n%s", wf_text_c(&first), wf_text_c(&second));
        require(t, false, "printing is not a fixed point", wf_str_of(both));
    }
    wf_module_destroy(again);
}

static void try_pass(trial *t, const wf_pass *pass, const char *options)
{
    t->step = wf_format(t->arena, "--%s=\"%s\"", pass->name, options);
    wf_pipeline pipeline = {.context = t->context, .arena = t->arena};
    require(t, wf_pipeline_add(&pipeline, pass, wf_str_of(options), NULL), "bad options", t->input);
    weft_module *module = read_module(t, t->input);
    require(t, module, "the input was valid only once", t->input);

    bool succeeded = wf_run_pipeline(module, &pipeline, NULL);
    require_errors_agree(t, succeeded);
    if (succeeded) {
        require_fixed_point(t, module, (wf_print_options){0});
    } else {
        wf_text ignored = {.arena = t->arena};
        wf_print(module->root, (wf_print_options){.generic = true}, append, &ignored);
    }
    wf_module_destroy(module);
}

/* A value other than the default, or NULL for an option that takes free text. */
static const char *other_value(const wf_option *option)
{
    if (option->kind == WF_OPTION_BOOL)
        return option->fallback && strcmp(option->fallback, "true") == 0 ? "false" : "true";
    if (option->kind == WF_OPTION_COUNT)
        return "1";
    const char *last_choice = option->choices ? strrchr(option->choices, '|') : NULL;
    return last_choice ? last_choice + 1 : NULL;
}

static void try_input(trial *t)
{
    t->step = "reading";
    weft_module *module = read_module(t, t->input);
    if (!module)
        return;
    t->step = "printing";
    require_fixed_point(t, module, (wf_print_options){0});
    t->step = "--mlir-print-op-generic";
    require_fixed_point(t, module, (wf_print_options){.generic = true});
    t->step = "--mlir-print-local-scope";
    require_fixed_point(t, module, (wf_print_options){.local_scope = true});
    wf_module_destroy(module);

    for (const wf_pass *const *pass = wf_builtin_passes; *pass; pass++) {
        try_pass(t, *pass, "");
        for (size_t i = 0; i < (*pass)->option_count; i++) {
            const wf_option *option = &(*pass)->options[i];
            const char *value = other_value(option);
            if (value)
                try_pass(t, *pass, wf_format(t->arena, "%s=%s", option->name, value));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    weft_context *context = weft_context_create();
    if (!context)
        abort();
    wf_guard guard;
    wf_guard_enter(&guard, &context->heap);
    if (setjmp(guard.target)) {
        fputs("fault: out of memory\n", stderr);
        abort();
    }
    wf_arena *arena = wf_scratch_open(&context->heap);
    trial t = {context, arena, {(const char *)data, size}, .errors = {.arena = arena}};
    context->reporter.handler = record;
    context->reporter.user = &t;
    context->reporter.remarks = true;
    try_input(&t);
    wf_arena_close(arena);
    wf_guard_leave(&guard);
    weft_context_destroy(context);
    return 0;
}
