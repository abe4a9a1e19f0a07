/* Passes of one's own, and the opt tool as a function. */
#define _XOPEN_SOURCE 700 /* for pseudo-terminals */

#include "suites.h"
#include "support/embedding.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char sample[] = "func.func private @declared()\n"
                             "func.func @f() {\n"
                             "  return\n"
                             "}\n";

static weft_pass *add_pass(weft_pass_fn *function, void *user)
{
    return weft_pass_register(fixture_context(), "mine", "A test", function, user);
}

static weft_status log_options(void *log, weft_pass_run *run)
{
    const char *mode = weft_pass_run_string_option(run, "mode");
    wf_putf(log, "%zu %d %" PRId64 " %" PRId64 " %s; ", weft_pass_run_function_count(run),
            weft_pass_run_bool_option(run, "on"), weft_pass_run_count_option(run, "size"),
            weft_pass_run_count_option(run, "limit"), mode ? mode : "none");
    return WEFT_OK;
}

START_TEST(gets_its_options_or_their_fallbacks)
{
    wf_text log = {.arena = fixture_arena()};
    weft_pass *pass = add_pass(log_options, &log);
    ASSERT_OK(weft_pass_add_bool_option(pass, "on", true, NULL));
    ASSERT_OK(weft_pass_add_count_option(pass, "size", 7, NULL));
    ASSERT_OK(weft_pass_add_count_option(pass, "limit", -1, NULL));
    ASSERT_OK(weft_pass_add_string_option(pass, "mode", "fast|small", NULL, NULL));
    weft_module *module = fixture_parse(sample);
    ASSERT_OK(weft_module_run(module, "mine, mine{on=false size=0 limit=9 mode=small}"));
    ck_assert_str_eq(wf_text_c(&log), "1 1 7 -1 none; 1 0 0 9 small; ");
    ASSERT_REFUSED(weft_module_run(module, "mine{mode=big}"), "takes one of fast|small");
    ASSERT_REFUSED(weft_module_run(module, "mine{size=-1}"), "takes a whole number");
    ASSERT_REFUSED(weft_module_run(module, "mine{size}"), "needs a value");
}
END_TEST

START_TEST(refuses_a_bad_registration)
{
    weft_context *context = fixture_context();
    weft_pass *pass = add_pass(log_options, NULL);
    ASSERT_NOT_MADE(add_pass(log_options, NULL), "the name 'mine' is taken");
    ASSERT_NOT_MADE(weft_pass_register(context, "remarks", "", log_options, NULL), "is taken");
    ASSERT_NOT_MADE(weft_pass_register(context, "a b", "", log_options, NULL), "is not a letter");
    ASSERT_NOT_MADE(weft_pass_register(context, "other", "", NULL, NULL), "function is NULL");
    ASSERT_OK(weft_pass_add_bool_option(pass, "on", true, NULL));
    ASSERT_REFUSED(weft_pass_add_count_option(pass, "on", 1, NULL), "already has an option 'on'");
    ASSERT_REFUSED(weft_pass_add_count_option(pass, "size", -2, NULL), "cannot fall back on '-2'");
    ASSERT_REFUSED(weft_pass_add_string_option(pass, "mode", "a|b", "c", NULL), "cannot fall back");
}
END_TEST

static const char *const complaints[] = {
    "pass 'mine' failed: a read or write failed", "2:1: error: no good",
    "the IR was valid before pass 'mine'",        "pass 'mine' has no option 'absent'",
    "a pass is running on this module",           "weft_context_destroy: a pass is running",
    "weft_context_set_device: a pass is running",
};

static weft_status misbehave(void *way, weft_pass_run *run)
{
    weft_op *function = weft_pass_run_function(run, 0);
    // clang-format off
    switch (*(const int *)way) {
    case 0: return WEFT_ERROR_IO;
    case 1: weft_op_diagnose(function, WEFT_SEVERITY_ERROR, "no good"); break;
    case 2: weft_op_erase(weft_block_last_op(weft_op_body(function))); break;
    case 3: weft_pass_run_bool_option(run, "absent"); break;
    case 4: weft_module_destroy(weft_pass_run_module(run)); break;
    case 5: weft_context_destroy(fixture_context()); break;
    default: weft_context_set_device(fixture_context(), "blackhole");
    }
    // clang-format on
    return WEFT_OK;
}

START_TEST(fails_and_leaves_ir_that_prints)
{
    int way = _i;
    add_pass(misbehave, &way);
    weft_module *module = weft_module_parse(fixture_context(), NULL, sample, strlen(sample));
    ck_assert_int_eq(weft_module_run(module, "mine"), WEFT_ERROR_INPUT);
    ASSERT_CONTAINS(fixture_diagnostics(), complaints[way]);
    ASSERT_CONTAINS(embedding_print(module, WEFT_PRINT_UNVERIFIED), "sym_name = \"f\"");
    weft_module_destroy(module);
}
END_TEST

static weft_status run_others(void *pipeline, weft_pass_run *run)
{
    return weft_module_run(weft_pass_run_module(run), pipeline);
}

START_TEST(may_run_other_passes)
{
    char pipeline[] = "strip-debuginfo";
    add_pass(run_others, pipeline);
    weft_module *module = fixture_parse("\"x.op\"() : () -> () loc(unknown)");
    ASSERT_OK(weft_module_run(module, "mine"));
    ck_assert_str_eq(embedding_print(module, 0), "\"x.op\"() : () -> ()\n");
}
END_TEST

/* What the tool says about a bad flag, when standard error is a terminal. */
static const char *complaint_on_a_terminal(void)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY), saved = dup(STDERR_FILENO);
    ck_assert(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
    ck_assert_int_ge(dup2(terminal, STDERR_FILENO), 0);
    char program[] = "bin/tool", flag[] = "--bad", *argv[] = {program, flag};
    int status = weft_opt_main(fixture_context(), 2, argv);
    dup2(saved, STDERR_FILENO);
    ck_assert_int_eq(status, 2);

    wf_text line = {.arena = fixture_arena()};
    for (char c; read(screen, &c, 1) == 1 && c != '\n';)
        wf_put_char(&line, c);
    close(terminal);
    close(saved);
    close(screen);
    return wf_text_c(&line);
}

START_TEST(the_tool_colours_a_terminal_unless_told_not_to)
{
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    ASSERT_CONTAINS(complaint_on_a_terminal(), "\033[1;31merror: ");
    setenv("NO_COLOR", "1", 1);
    ASSERT_CONTAINS(complaint_on_a_terminal(), "tool: error: unknown flag '--bad'");

    /* The context has its own handler back. */
    ck_assert_str_eq(fixture_diagnostics(), "");
    ASSERT_REFUSED(weft_context_set_device(fixture_context(), "pentium"), "unknown device");
}
END_TEST

Suite *api_pass_suite(void)
{
    Suite *suite = suite_create("api_pass");
    TCase *tests = fixture_case(suite, "api_pass");
    tcase_add_test(tests, gets_its_options_or_their_fallbacks);
    tcase_add_test(tests, refuses_a_bad_registration);
    tcase_add_loop_test(tests, fails_and_leaves_ir_that_prints, 0, WF_COUNT_OF(complaints));
    tcase_add_test(tests, may_run_other_passes);
    tcase_add_test(tests, the_tool_colours_a_terminal_unless_told_not_to);
    return suite;
}
