/* The four forms of a report: well-formed whatever names they hold, and bounded in size. */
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
                            xml_fault(written(report, WEFT_REPORT_PLOT))};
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

Suite *report_suite(void)
{
    Suite *suite = suite_create("report");
    TCase *tests = fixture_case(suite, "report");
    tcase_add_test(tests, the_checkers_refuse_what_is_malformed);
    tcase_add_test(tests, any_name_stays_text);
    tcase_add_test(tests, extreme_times_are_well_formed);
    tcase_add_test(tests, each_of_a_thousand_ops_has_its_hover);
    tcase_add_test(tests, a_long_program_has_a_small_plot);
    tcase_add_test(tests, writing_stops_at_a_failure);
    tcase_add_test(tests, units_keep_three_digits);
    return suite;
}
