/* Printing IR that has been changed. What was only read is tested in testdata/syntax. */
#include "ir/attr.h"
#include "ir/names.h"
#include "ir/print.h"
#include "ir/type.h"
#include "support/fixture.h"

/* Puts a "t.new" with `count` results before the op. */
static weft_value *add_before(weft_op *op, size_t count)
{
    const wf_term *type = wf_scalar_type(wf_module_of(op), WF_STR("i1"));
    wf_op_parts parts = {.name = wf_op_name_get(wf_module_of(op), WF_STR("t.new")),
                         .result_types = {(const wf_term *[]){type, type}, count}};
    return wf_result(wf_op_create(wf_before(op), &parts), 0);
}

/* Also shows that the text can be read again. */
static const char *printed(weft_module *module)
{
    const char *text = fixture_print(module);
    ck_assert_str_eq(fixture_print(fixture_parse(text)), text);
    return text;
}

static const char *settled(weft_value *value)
{
    printed(wf_module_of(wf_value_op(value)));
    return wf_spell_value(fixture_arena(), value);
}

static const char taken[] = "%outer = t.a\n"
                            "func.func @other(%sibling: i1) {\n  return\n}\n"
                            "func.func @f(%0: i1, %x: i1, %x_1: i1) {\n"
                            "  %5:2 = t.for %bound = %x {\n    %1 = t.inner\n  }\n"
                            "  t.here %5#1\n"
                            "  return\n"
                            "}\n";

static const struct {
    const char *hint, *name;
} hints[] = {{"", "%2"},
             {"free", "%free"},
             {"x", "%x_2"},
             {"1", "%2"},
             {"bound", "%bound_1"},
             {"outer", "%outer_1"},
             {"sibling", "%sibling"},
             {"3d view", "%v3d_view"}};

START_TEST(a_hint_yields_to_the_names_that_mlir_would_see)
{
    weft_value *value = add_before(fixture_op(fixture_parse(taken), "t.here", 0), 1);
    wf_name_value(value, wf_str_of(hints[_i].hint));
    ck_assert_str_eq(settled(value), hints[_i].name);
}
END_TEST

START_TEST(a_name_outside_functions_avoids_those_within)
{
    weft_value *value = add_before(fixture_op(fixture_parse(taken), "t.a", 0), 1);
    wf_name_value(value, WF_STR("sibling"));
    ck_assert_str_eq(settled(value), "%sibling_1");
}
END_TEST

START_TEST(values_are_named_after_others)
{
    weft_module *module = fixture_parse(taken);
    weft_op *here = fixture_op(module, "t.here", 0);
    weft_value *number = add_before(here, 1), *member = add_before(here, 1);
    wf_name_after(number, fixture_value(module, "0"), "_l1");
    wf_name_after(member, wf_operand(here, 0), "_l1");
    ck_assert_str_eq(settled(number), "%v0_l1");
    ck_assert_str_eq(settled(member), "%v5_1_l1");
}
END_TEST

START_TEST(results_share_a_name_until_one_gets_its_own)
{
    weft_module *module = fixture_parse(taken);
    ck_assert_str_eq(settled(add_before(fixture_op(module, "t.here", 0), 2) + 1), "%2#1");
    wf_name_value(fixture_value(module, "5") + 1, WF_STR("second"));
    ASSERT_CONTAINS(printed(module), "%5, %second = t.for");
    ASSERT_CONTAINS(printed(module), "t.here %second");
}
END_TEST

START_TEST(an_unnamed_result_is_named_once_it_is_used)
{
    weft_module *module = fixture_parse("\"t.a\"() : () -> i1\n%0 = t.b\nt.c %0\n");
    wf_use_set(wf_use_at(fixture_op(module, "t.c", 0), 0),
               wf_result(fixture_op(module, "t.a", 0), 0));
    ck_assert_str_eq(printed(module), "%1 = \"t.a\"() : () -> i1\n%0 = t.b\nt.c %1\n");
}
END_TEST

START_TEST(a_moved_op_gives_up_a_name_that_clashes)
{
    weft_module *module = fixture_parse("module {\n%x = t.a\n}\nmodule {\n%x = t.b\n}\n");
    weft_op *moved = fixture_op(module, "t.a", 0);
    wf_op_move(moved, wf_before(fixture_op(module, "t.b", 0)));
    wf_unsettle_names(moved);
    ASSERT_CONTAINS(printed(module), "%x_1 = t.a\n  %x = t.b\n");
}
END_TEST

START_TEST(blocks_get_labels_that_are_free)
{
    weft_module *module = fixture_parse("\"t.a\"() ({\n  t.b\n^bb0:\n  t.c\n}) : () -> ()\n");
    weft_region *region = wf_region(fixture_op(module, "t.a", 0), 0);
    wf_block_add_argument(region->first, fixture_term(module, "i1"));
    wf_region_append(region, wf_block_create(module));
    wf_op_parts parts = {.name = wf_op_name_get(module, WF_STR("t.d"))};
    wf_op_create(wf_at_end(region->last), &parts);
    ASSERT_CONTAINS(printed(module), "^bb1(%arg0: i1):\n  t.b\n^bb0:\n  t.c\n^bb2:\n");
}
END_TEST

START_TEST(a_custom_form_follows_its_properties)
{
    weft_module *module = fixture_parse("func.func @f() {\n  return\n}\n");
    weft_op *func = fixture_op(module, "func.func", 0);
    wf_set_attr(func, "sym_name", wf_string_attr(module, WF_STR("new name")));
    wf_set_attr(func, "sym_visibility", wf_string_attr(module, WF_STR("private")));
    wf_set_property(func, "no_inline", wf_unit_attr(module));
    ASSERT_CONTAINS(printed(module), "func.func private @\"new name\"() attributes {no_inline} {");
}
END_TEST

typedef struct sink {
    wf_text text;
    size_t calls, longest;
    bool refuses;
} sink;

static bool receive(void *user, const char *data, size_t length)
{
    sink *s = user;
    wf_put_bytes(&s->text, data, length);
    s->calls++;
    s->longest = length > s->longest ? length : s->longest;
    return !s->refuses;
}

START_TEST(broken_ir_prints_in_the_generic_form)
{
    weft_module *module =
        fixture_parse("%a = t.a\n%b = arith.constant 1\n\"t.c\"(%b, %b) : (i64, i64) -> ()");
    weft_op *user = fixture_op(module, "t.c", 0);
    wf_use_set(wf_use_at(user, 0), NULL);
    wf_use_set(wf_use_at(user, 1), fixture_value(module, "a"));
    fixture_op(module, "arith.constant", 0)->properties = NULL;
    sink out = {.text.arena = fixture_arena()};
    wf_print(module->root, (wf_print_options){.generic = true}, receive, &out);
    ASSERT_CONTAINS(wf_text_c(&out.text),
                    "\"arith.constant\"() : () -> i64\n"
                    "\"t.c\"(<<no value>>, %a) : (<<unknown type>>, <<unknown type>>) -> ()");
}
END_TEST

START_TEST(output_is_streamed_and_stops_at_a_failed_write)
{
    wf_text text = {.arena = fixture_arena()};
    for (int i = 0; i < 50000; i++)
        wf_put(&text, "t.some_op\n");
    weft_op *root = fixture_parse(wf_text_c(&text))->root;
    sink all = {.text.arena = text.arena}, full = {.text.arena = text.arena, .refuses = true};
    ck_assert_int_eq(wf_print(root, (wf_print_options){0}, receive, &all), WF_PRINTED);
    ck_assert(wf_str_equal(wf_text_str(&all.text), wf_text_str(&text)));
    ck_assert_uint_lt(all.longest, text.length / 4);
    ck_assert_int_eq(wf_print(root, (wf_print_options){0}, receive, &full), WF_PRINT_WRITE_FAILED);
    ck_assert_uint_eq(full.calls, 1);
}
END_TEST

Suite *printer_suite(void)
{
    Suite *suite = suite_create("printer");
    TCase *tests = fixture_case(suite, "printer");
    tcase_add_loop_test(tests, a_hint_yields_to_the_names_that_mlir_would_see, 0,
                        WF_COUNT_OF(hints));
    tcase_add_test(tests, a_name_outside_functions_avoids_those_within);
    tcase_add_test(tests, values_are_named_after_others);
    tcase_add_test(tests, results_share_a_name_until_one_gets_its_own);
    tcase_add_test(tests, an_unnamed_result_is_named_once_it_is_used);
    tcase_add_test(tests, a_moved_op_gives_up_a_name_that_clashes);
    tcase_add_test(tests, blocks_get_labels_that_are_free);
    tcase_add_test(tests, a_custom_form_follows_its_properties);
    tcase_add_test(tests, broken_ir_prints_in_the_generic_form);
    tcase_add_test(tests, output_is_streamed_and_stops_at_a_failed_write);
    return suite;
}
