/* The forms of a report: well-formed whatever names they hold, and bounded in size. */
#include "report/spell.h"
#include "suites.h"
#include "support/fixture.h"
#include "support/well_formed.h"

static const char *written(const wf_report_data *report, weft_report_format format)
{
    wf_text text = {.arena = fixture_arena()};
    if (!wf_report_write(report, format, fixture_append, &text) ||
        strlen(wf_text_c(&text)) != text.length)
        ck_abort_msg("the report failed, or holds a NUL");
    return wf_text_c(&text);
}

static wf_report_data *report_on(const char *text, const char *pipeline)
{
    weft_module *module = fixture_parse(text);
    if (pipeline)
        fixture_run(module, pipeline);
    wf_report_data *report = wf_report_new(fixture_arena());
    ck_assert_msg(wf_report_add(report, module), "%s", fixture_diagnostics());
    return report;
}

static void assert_well_formed(const wf_report_data *report)
{
    const char *faults[] = {json_fault(written(report, WEFT_REPORT_JSON)),
                            json_fault(written(report, WEFT_REPORT_TRACE)),
                            xml_fault(written(report, WEFT_REPORT_PLOT)),
                            json_fault(written(report, WEFT_REPORT_SWEEP_JSON)),
                            xml_fault(written(report, WEFT_REPORT_SWEEP_PLOT))};
    for (size_t i = 0; i < WF_COUNT_OF(faults); i++)
        if (faults[i])
            ck_abort_msg("form %zu is malformed before: %.80s", i, faults[i]);
    for (const char *c = written(report, WEFT_REPORT_TEXT); *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n')
            ck_abort_msg("the text has a control character before: %.80s", c);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0, length = strlen(part);
    for (; *text; text++)
        count += *text == *part && strncmp(text, part, length) == 0;
    return count;
}

/* Each layer loads a weight and computes on it. `name` is that of the function and its kernels. */
static const char *layers(int count, const char *name, int64_t cycles)
{
    wf_text text = {.arena = fixture_arena()};
    wf_putf(&text,
            "!l1 = memref<64xi8, \"l1\">\n!dram = memref<64xi8>\n"
            "func.func @\"%s\"(%%w: !dram, %%y: !dram) {\n",
            name);
    for (int i = 0; i < count; i++)
        wf_putf(&text,
                "%%b%d = memref.alloc() : !l1\n"
                "\"weft.copy\"(%%w, %%b%d) {cycles = 10} : (!dram, !l1) -> ()\n"
                "\"weft.compute\"(%%b%d, %%y) {kernel = \"%s\", outs = 1, scratch = 8, "
                "cycles = %lld} : (!l1, !dram) -> ()\n"
                "memref.dealloc %%b%d : !l1\n",
                i, i, i, name, (long long)cycles, i);
    wf_put(&text, "return\n}\n");
    return wf_text_c(&text);
}

START_TEST(the_checkers_refuse_what_is_malformed)
{
    ck_assert_ptr_null(json_fault("{\"a\": [1.5, null, \"\\\"\\u001b\xC3\xA9\"], \"b\": {}}\n"));
    static const char *const json[] = {"[1,]\n",    "{\"a\" 1}\n", "\"\x1B\"\n", "\"\xC3\"\n",
                                       "\"\\x\"\n", "[01]\n",      "[1] 2\n"};
    for (size_t i = 0; i < WF_COUNT_OF(json); i++)
        ck_assert_ptr_nonnull(json_fault(json[i]));
    ck_assert_ptr_null(xml_fault("<a b=\"c\"><d/>&lt;\xC3\xA9</a>\n"));
    static const char *const xml[] = {
        "<a></b>\n", "<a>&</a>\n", "<a><</a>\n", "<a>\x01</a>\n", "<a>\xED\xA0\x80</a>\n",
        "<a b=c/>\n"};
    for (size_t i = 0; i < WF_COUNT_OF(xml); i++)
        ck_assert_ptr_nonnull(xml_fault(xml[i]));
}
END_TEST

START_TEST(any_name_stays_text)
{
    static const char *const pieces[] = {"<",
                                         "&",
                                         "]]>",
                                         "\\\"",
                                         "'",
                                         "\\\\",
                                         "\\00",
                                         "\\0A",
                                         "\\1B",
                                         "\\7F",
                                         "\\FF",
                                         "\\C3",
                                         "\\C3\\A9",
                                         "\\ED\\A0\\80",
                                         "\\EF\\BF\\BF",
                                         "\\F0\\9F\\98\\80",
                                         "%s",
                                         "a.",
                                         " -> ",
                                         "\\C0\\80",
                                         "</title>"};
    for (int round = 0; round < 300; round++, fixture_reset()) {
        wf_text name = {.arena = fixture_arena()};
        for (int64_t i = 1 + fixture_random(round % 2 ? 4 : 40); i > 0; i--)
            wf_put(&name, pieces[fixture_random(WF_COUNT_OF(pieces))]);
        /* The count of layers changes where a name is cut. */
        const char *text = layers(1 + (int)fixture_random(12), wf_text_c(&name), 30);
        assert_well_formed(report_on(text, round % 3 ? "allocate-l1" : NULL));
    }
}
END_TEST

START_TEST(extreme_times_are_well_formed)
{
    static const int64_t cycles[] = {0, 1, INT64_MAX / 4, INT64_MAX};
    fixture_context()->device_spec = "ethos-u55 clock_mhz=1";
    for (size_t i = 0; i < WF_COUNT_OF(cycles); i++)
        for (int count = 0; count < 4; count++)
            assert_well_formed(report_on(layers(count, "k", cycles[i]), NULL));
    assert_well_formed(report_on("", NULL));
    assert_well_formed(wf_report_new(fixture_arena()));
}
END_TEST

START_TEST(each_of_a_thousand_ops_has_its_hover)
{
    const char *plot = written(report_on(layers(500, "k", 30), "allocate-l1"), WEFT_REPORT_PLOT);
    ck_assert_uint_eq(count_of(plot, "<title>compute: k (line "), 500);
    ck_assert_uint_eq(count_of(plot, "<title>load: %w -&gt; %b"), 500);
    ck_assert_uint_eq(count_of(plot, "<title>stall: "), 500);
    ck_assert_uint_eq(count_of(plot, "<title>%b"), 500);
}
END_TEST

START_TEST(a_long_program_has_a_small_plot)
{
    const char *text = layers(6000, "k", 30);
    for (int addressed = 0; addressed < 2; addressed++) {
        const char *plot =
            written(report_on(text, addressed ? "allocate-l1" : NULL), WEFT_REPORT_PLOT);
        ck_assert_ptr_null(xml_fault(plot));
        ck_assert_uint_lt(strlen(plot), 250000);
        ASSERT_CONTAINS(plot, "\ncompute 74%\nstall 26%");
        ASSERT_CONTAINS(plot, "too many");
    }
}
END_TEST

static bool refuse(void *calls, const char *data, size_t length)
{
    (void)data;
    (void)length;
    ++*(int *)calls;
    return false;
}

START_TEST(writing_stops_at_a_failure)
{
    const wf_report_data *report = report_on(layers(500, "k", 30), NULL);
    for (int format = WEFT_REPORT_TEXT; format <= WEFT_REPORT_PLOT; format++) {
        int calls = 0;
        ck_assert(!wf_report_write(report, (weft_report_format)format, refuse, &calls));
        ck_assert_int_eq(calls, 1);
    }
}
END_TEST

START_TEST(units_keep_three_digits)
{
    static const struct {
        int64_t nanoseconds;
        const char *text;
    } times[] = {{0, "0 ns"},           {999, "999 ns"},        {1000, "1 us"},
                 {1054, "1.05 us"},     {1999, "2 us"},         {12340, "12.3 us"},
                 {123500000, "124 ms"}, {WF_UNKNOWN, "unknown"}};
    for (size_t i = 0; i < WF_COUNT_OF(times); i++) {
        wf_figure figure = wf_spell_time(times[i].nanoseconds);
        ck_assert_str_eq(figure.text, times[i].text);
    }
    wf_figure size = wf_spell_size(1310720);
    ck_assert_str_eq(size.text, "1.25 MiB");
    ck_assert_str_eq(wf_printable(fixture_arena(), WF_STR("ab\xC3\xA9\x1Bxyz"), 7),
                     "ab\xC3\xA9...");
}
END_TEST

/* A whole op, and then two that take turns for 3,000 stripes, each stripe in a buffer of its own.
 */
static const char *striped_program(void)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put(&text,
           "!row = memref<64xi8, \"l1\">\n"
           "func.func @net(%x: !row) attributes {weft.device = {preset = \"ethos-u55\"}} {\n"
           "\"weft.compute\"(%x) {kernel = \"stem\", outs = 1, cycles = 9000} : (!row) -> ()\n");
    for (int i = 0; i < 3000; i++)
        wf_putf(&text,
                "%%s%d = memref.alloc() : !row\n"
                "\"weft.compute\"(%%s%d) {kernel = \"a\", outs = 1, cycles = 7} : (!row) -> ()\n"
                "\"weft.compute\"(%%s%d) {kernel = \"b\", outs = 1, cycles = 3} : (!row) -> ()\n"
                "memref.dealloc %%s%d : !row\n",
                i, i, i, i);
    wf_put(&text, "return\n}\n"
                  "func.func private @body() attributes {weft.kernel} { return }\n");
    return wf_text_c(&text);
}

START_TEST(shows_what_the_planner_saved)
{
    weft_module *module = fixture_parse(striped_program());
    fixture_run(module, "allocate-l1");
    wf_plan_summary *plan = wf_new_plan_summary(fixture_op(module, "func.func", 0));
    plan->needed_bytes = 100;
    plan->roofline_cycles = 26000;
    WF_PUSH(module->arena, plan->excess, (wf_excess_traffic){WF_STR("%<w>"), 2, 4096});
    WF_PUSH(module->arena, plan->cascades, (wf_cascade){1, 6000, 2, 3000});
    WF_PUSH(module->arena, plan->sweep, (wf_sweep_point){128, 39000, 0});
    WF_PUSH(module->arena, plan->sweep, (wf_sweep_point){192064, 30000, 7});
    wf_report_data *report = wf_report_new(fixture_arena());
    ck_assert(wf_report_add(report, module));
    ck_assert_uint_eq(wf_report_function_count(report), 1);
    assert_well_formed(report);

    const char *text = written(report, WEFT_REPORT_TEXT), *json = written(report, WEFT_REPORT_JSON);
    ASSERT_CONTAINS(text, "roofline 26,000 cycles; the plan takes 1.50 times that");
    ASSERT_CONTAINS(text, "the 100 B that the graph needs");
    ASSERT_CONTAINS(text, "beyond that: %<w> 4,096 B");
    ASSERT_CONTAINS(text, "2 ops in 3,000 stripes, from a (line 5) to b (line 12002)");
    ASSERT_CONTAINS(json, "\"ops\": 2, \"stripes\": 3000, \"start\": 9000, \"end\": 39000}");
    ASSERT_CONTAINS(json, "\"l1_end\": 128,");
    ASSERT_CONTAINS(written(report, WEFT_REPORT_TRACE), "\"cascade\", \"ts\": 18, \"dur\": 60,");
    const char *plot = written(report, WEFT_REPORT_PLOT);
    ASSERT_CONTAINS(plot, ">2 ops in 3,000 stripes</text>");
    ck_assert_uint_lt(strlen(plot), 100000);
    ASSERT_CONTAINS(
        written(report, WEFT_REPORT_SWEEP_JSON),
        "{\"l1_bytes\": 192064, \"cycles\": 30000, \"time_ns\": 60000, \"dram_bytes\": 7}");
    ASSERT_CONTAINS(written(report, WEFT_REPORT_SWEEP_PLOT), "takes 1.30 times as long");
}
END_TEST

Suite *report_suite(void)
{
    Suite *suite = suite_create("report");
    TCase *tests = fixture_case(suite, "report");
    tcase_add_test(tests, the_checkers_refuse_what_is_malformed);
    tcase_add_test(tests, any_name_stays_text);
    tcase_add_test(tests, extreme_times_are_well_formed);
    tcase_add_test(tests, each_of_a_thousand_ops_has_its_hover);
    tcase_add_test(tests, a_long_program_has_a_small_plot);
    tcase_add_test(tests, shows_what_the_planner_saved);
    tcase_add_test(tests, writing_stops_at_a_failure);
    tcase_add_test(tests, units_keep_three_digits);
    return suite;
}
