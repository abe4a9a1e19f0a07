/* Reports, through the public functions. */
#include "suites.h"
#include "support/embedding.h"

static const char sample[] =
    "!far = memref<32x32xbf16, \"dram\">\n"
    "!near = memref<32x32xbf16, \"l1\">\n"
    "func.func private @declared()\n"
    "func.func @\"a layer\"(%w: !far) {\n"
    "  %a = memref.alloc() : !near\n"
    "  \"weft.copy\"(%w, %a) {cycles = 40} : (!far, !near) -> ()\n"
    "  \"weft.compute\"(%a, %a) {kernel = \"relu\", outs = 1, cycles = 90} : (!near, !near) -> ()\n"
    "  memref.dealloc %a : !near\n"
    "  return\n"
    "}\n";

START_TEST(outlives_its_module_and_context)
{
    weft_context *context = weft_context_create();
    weft_module *module = weft_module_parse(context, NULL, sample, strlen(sample));
    weft_report *report = weft_report_create(module);
    weft_module_destroy(module);
    weft_context_destroy(context);

    ck_assert_uint_eq(weft_report_function_count(report), 1);
    ck_assert_str_eq(weft_report_function_name(report, 0), "a layer");
    ck_assert_ptr_null(weft_report_function_name(report, 1));
    ck_assert_int_eq(weft_report_figure(report, 0, "cycles"), 130);
    ck_assert_int_eq(weft_report_figure(report, 0, "compute_cycles"), 90);
    ck_assert_int_eq(weft_report_figure(report, 0, "dma_cycles"), 40);
    ck_assert_int_eq(weft_report_figure(report, 0, "l1_peak"), 2048);
    const char *marks[] = {[WEFT_REPORT_TEXT] = "a layer",
                           [WEFT_REPORT_JSON] = "\"l1_peak\": 2048",
                           [WEFT_REPORT_TRACE] = "traceEvents",
                           [WEFT_REPORT_PLOT] = "</svg>"};
    for (size_t i = 0; i < WF_COUNT_OF(marks); i++) {
        wf_text text = {.arena = fixture_arena()};
        ASSERT_OK(weft_report_print(report, (weft_report_format)i, fixture_append, &text));
        ASSERT_CONTAINS(wf_text_c(&text), marks[i]);
    }
    weft_report_destroy(report);
}
END_TEST

START_TEST(refuses_bad_requests)
{
    weft_module *module = fixture_parse(sample);
    weft_report *report = weft_report_create(module);
    ck_assert_int_eq(weft_report_figure(report, 0, "speed"), WEFT_UNKNOWN);
    ASSERT_FAILURE(WEFT_ERROR_USAGE, "no figure 'speed'");
    ck_assert_int_eq(weft_report_figure(report, 1, "cycles"), WEFT_UNKNOWN);
    ASSERT_FAILURE(WEFT_ERROR_USAGE, "no function 1");
    ASSERT_REFUSED(weft_report_print(report, (weft_report_format)9, fixture_append, NULL),
                   "unknown format");
    ck_assert_int_eq(weft_report_print(report, WEFT_REPORT_JSON, weft_write_to_stream, NULL),
                     WEFT_ERROR_IO);
    ASSERT_FAILURE(WEFT_ERROR_IO, "the report could not be written");
    weft_report_destroy(report);

    ASSERT_OK(weft_op_erase(fixture_op(module, "func.return", 0)));
    ck_assert_ptr_null(weft_report_create(module));
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "must end with a terminator");
}
END_TEST

Suite *api_report_suite(void)
{
    Suite *suite = suite_create("api_report");
    TCase *tests = fixture_case(suite, "api_report");
    tcase_add_test(tests, outlives_its_module_and_context);
    tcase_add_test(tests, refuses_bad_requests);
    return suite;
}
