/* C for a planned function, through the public functions. */
#include "suites.h"
#include "support/embedding.h"

static const char sample[] = "func.func @copy(%x: memref<4xf32>, %y: memref<4xf32>) attributes "
                             "{weft.device = {preset = \"scratchpad\"}} {\n"
                             "  \"weft.copy\"(%x, %y) : (memref<4xf32>, memref<4xf32>) -> ()\n"
                             "  return\n"
                             "}\n";

START_TEST(writes_a_source_and_its_header)
{
    wf_text source = {.arena = fixture_arena()}, header = {.arena = fixture_arena()};
    ASSERT_OK(
        weft_module_emit_c(fixture_parse(sample), "net", NULL, fixture_append, &source, &header));
    ASSERT_CONTAINS(wf_text_c(&source), "#include \"net.h\"");
    ASSERT_CONTAINS(wf_text_c(&header), "#define NET_INPUTS 2");
}
END_TEST

START_TEST(writes_nothing_after_an_error)
{
    weft_module *module = fixture_parse(sample);
    wf_text text = {.arena = fixture_arena()};
    ck_assert_int_eq(weft_module_emit_c(module, "net", "other", fixture_append, &text, &text),
                     WEFT_ERROR_INPUT);
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "no function @other");
    ASSERT_REFUSED(weft_module_emit_c(module, "", NULL, fixture_append, &text, &text), "the stem");
    ck_assert_uint_eq(text.length, 0);
}
END_TEST

/* Text cannot have NULs, so this reaches the reader of .tflite files. */
START_TEST(takes_a_tflite_file_from_memory)
{
    static const char cut_short[] = "\x1c\0\0\0TFL3";
    ck_assert_ptr_null(
        weft_module_parse(fixture_context(), "net.tflite", cut_short, sizeof cut_short - 1));
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "damaged");
}
END_TEST

Suite *api_emit_suite(void)
{
    Suite *suite = suite_create("api_emit");
    TCase *tests = fixture_case(suite, "api_emit");
    tcase_add_test(tests, writes_a_source_and_its_header);
    tcase_add_test(tests, writes_nothing_after_an_error);
    tcase_add_test(tests, takes_a_tflite_file_from_memory);
    return suite;
}
