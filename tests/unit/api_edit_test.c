/* Building and changing IR through the public functions, rightly and wrongly. */
#include "suites.h"
#include "support/embedding.h"

static const char sample[] = "func.func @f(%a: memref<4xf32>, %n: index) {\n"
                             "  scf.for %i = %n to %n step %n {\n"
                             "    %0 = \"x.inner\"(%i) : (index) -> index\n"
                             "  }\n"
                             "  %0 = \"x.def\"() : () -> index\n"
                             "  \"x.use\"(%0) : (index) -> ()\n"
                             "  x.opaque %a : memref<4xf32>\n"
                             "  \"x.unnamed\"() : () -> index\n"
                             "  return\n"
                             "}\n"
                             "func.func @g() {\n"
                             "  %0 = \"x.other\"() : () -> index\n"
                             "  \"x.other_use\"(%0) : (index) -> ()\n"
                             "  return\n"
                             "}\n";

static weft_module *module;

static void parse_sample(void)
{
    module = fixture_parse(sample);
}

static weft_op *op(const char *name)
{
    return fixture_op(module, name, 0);
}

static weft_value *result(const char *name)
{
    return weft_op_result(op(name), 0);
}

/* The text, which must also read back. */
static const char *printed(void)
{
    const char *text = embedding_print(module, 0);
    ck_assert_msg(text, "%s", fixture_diagnostics());
    fixture_parse(text);
    return text;
}

START_TEST(builds_a_module_from_nothing)
{
    module = weft_module_create(fixture_context());
    const weft_type *i8 = weft_type_scalar(module, "i8"), *pair[] = {i8, i8};
    const weft_type *buffer = weft_type_memref(module, (int64_t[]){4}, 1, i8, "dram");
    weft_block *body = weft_op_body(weft_build_func(
        weft_module_body(module), "my f", weft_type_function(module, &buffer, 1, &i8, 1)));
    weft_value *in = weft_block_argument(body, 0), *out = weft_build_alloc(body, buffer);
    weft_value_set_attr(in, "weft.resident", weft_attr_unit(module));
    weft_value_set_name(out, "1st out");
    weft_build_compute(body, "relu", &in, 1, &out, 1);
    weft_build_dealloc(body, out);
    weft_op *scope = weft_op_create(body, "x.scope", NULL, 0, pair, 2, 1);
    weft_op_set_property(scope, "depth", weft_attr_int(module, 2));
    weft_block *inner = weft_region_add_block(weft_op_region(scope, 0));
    weft_value *item = weft_block_add_argument(inner, i8), *second = weft_op_result(scope, 1);
    weft_op_create(inner, "x.yield", &item, 1, NULL, 0, 0);
    weft_build_return(body, &second, 1);
    ASSERT_OK(weft_context_take_status(fixture_context()));
    ck_assert_str_eq(printed(),
                     "func.func @\"my f\"(%arg: memref<4xi8, \"dram\"> {weft.resident}) -> i8 {\n"
                     "  %v1st_out = memref.alloc() : memref<4xi8, \"dram\">\n"
                     "  \"weft.compute\"(%arg, %v1st_out) {kernel = \"relu\", outs = 1} : "
                     "(memref<4xi8, \"dram\">, memref<4xi8, \"dram\">) -> ()\n"
                     "  memref.dealloc %v1st_out : memref<4xi8, \"dram\">\n"
                     "  %0:2 = \"x.scope\"() <{depth = 2}> ({\n"
                     "  ^bb0(%arg_1: i8):\n"
                     "    \"x.yield\"(%arg_1) : (i8) -> ()\n"
                     "  }) : () -> (i8, i8)\n"
                     "  return %0#1 : i8\n"
                     "}\n");
    weft_module_destroy(module);
}
END_TEST

START_TEST(replaces_an_op)
{
    const weft_type *index = weft_value_type(result("x.def"));
    weft_op *old = op("x.def");
    weft_op *made = weft_op_create(weft_op_block(old), "x.new", NULL, 0, &index, 1, 0);
    ASSERT_OK(weft_op_move_after(made, old));
    ASSERT_OK(weft_op_copy_location(made, old));
    ASSERT_OK(weft_value_replace_uses(weft_op_result(old, 0), weft_op_result(made, 0)));
    ASSERT_OK(weft_op_erase(old));
    ck_assert_ptr_null(weft_op_block(old));
    ck_assert_uint_eq(weft_op_line(made), 5);
    ASSERT_CONTAINS(printed(), "  }\n  %1 = \"x.new\"() : () -> index\n  \"x.use\"(%1)");
}
END_TEST

START_TEST(changes_attributes_where_they_are)
{
    ASSERT_OK(weft_op_set_attr(op("func.func"), "sym_name", weft_attr_string(module, "h")));
    ASSERT_OK(weft_op_set_attr(op("x.use"), "a", weft_attr_int(module, 1)));
    ASSERT_OK(weft_op_set_attr(op("x.use"), "b c", weft_attr_unit(module)));
    ASSERT_OK(weft_op_set_property(op("x.use"), "a", weft_attr_int(module, 2)));
    ASSERT_OK(weft_op_set_attr(op("scf.yield"), "seen", weft_attr_unit(module)));
    ASSERT_CONTAINS(printed(), "func.func @h(");
    ASSERT_CONTAINS(printed(), "\"x.use\"(%0) {a = 2, \"b c\"}");
    ASSERT_CONTAINS(printed(), "scf.yield {seen}");
    ASSERT_OK(weft_op_remove_attr(op("x.use"), "a"));
    ASSERT_OK(weft_op_remove_attr(op("x.use"), "absent"));
    ASSERT_CONTAINS(printed(), "\"x.use\"(%0) {\"b c\"}");
    ASSERT_OK(weft_value_set_attr(fixture_value(module, "n"), "x.a", weft_attr_unit(module)));
    ASSERT_CONTAINS(printed(), "%n: index {x.a})");
    ASSERT_OK(weft_value_remove_attr(fixture_value(module, "n"), "x.a"));
    ASSERT_CONTAINS(printed(), "%n: index)");
}
END_TEST

START_TEST(renames_a_value_that_moves_above_its_namesake)
{
    ASSERT_OK(weft_op_move_before(op("x.def"), op("scf.for")));
    ASSERT_CONTAINS(printed(), "%1 = \"x.def\"");
}
END_TEST

START_TEST(takes_a_name_as_it_gives_one)
{
    ASSERT_OK(weft_value_set_name(result("x.def"), "%size"));
    ck_assert_str_eq(weft_value_name(result("x.def")), "%size");
}
END_TEST

START_TEST(makes_room_for_a_name_that_an_opaque_op_binds)
{
    module = fixture_parse("x.first %i = 0 {\n  x.end\n}\nx.second %i = 1 {\n  x.end\n}\n"
                           "%i = \"x.def\"() : () -> i8\n");
    ASSERT_REFUSED(weft_op_move_before(op("x.second"), op("x.end")), "'%i' is bound both");
    ASSERT_OK(weft_op_move_after(op("x.second"), op("x.def")));
    ASSERT_CONTAINS(printed(), "%i_1 = \"x.def\"() : () -> i8\nx.second %i = 1");
}
END_TEST

START_TEST(names_a_result_at_its_first_use)
{
    ASSERT_OK(weft_op_move_before(op("x.use"), op("func.return")));
    printed();
    ASSERT_OK(weft_op_set_operand(op("x.use"), 0, result("x.unnamed")));
    ASSERT_CONTAINS(printed(), "%1 = \"x.unnamed\"() : () -> index\n  \"x.use\"(%1)");
}
END_TEST

START_TEST(refuses_bad_arguments_to_builders)
{
    weft_block *body = weft_op_body(op("func.func"));
    const weft_type *index = weft_type_scalar(module, "index");
    weft_value *a = weft_block_argument(body, 0);
    ASSERT_NOT_MADE(weft_op_create(body, "plain", NULL, 0, NULL, 0, 0), "'dialect.op'");
    ASSERT_NOT_MADE(weft_op_create(body, "x.\"", NULL, 0, NULL, 0, 0), "'dialect.op'");
    ASSERT_NOT_MADE(weft_op_create(body, "x.op", NULL, 1, NULL, 0, 0), "values is NULL");
    ASSERT_NOT_MADE(weft_op_create(body, "x.op", NULL, 0, &index, SIZE_MAX, 0), "2^31");
    ASSERT_NOT_MADE(weft_build_func(body, "f", index), "not a function type");
    ASSERT_NOT_MADE(weft_build_alloc(body, weft_type_parse(module, "memref<?xf32>")), "static");
    ASSERT_NOT_MADE(weft_build_copy(body, a, NULL), "weft_build_copy: a value is NULL");
    ASSERT_NOT_MADE(weft_build_compute(body, NULL, NULL, 0, &a, 1), "the kernel is NULL");
    ASSERT_NOT_MADE(weft_block_add_argument(weft_module_body(module), index), "cannot have");
    ASSERT_REFUSED(weft_op_set_operand(op("x.use"), 1, a), "has no operand 1");
    ASSERT_REFUSED(weft_op_set_attr(op("x.use"), "", weft_attr_unit(module)), "key is empty");
    ASSERT_REFUSED(weft_value_set_attr(fixture_value(module, "i"), "a", weft_attr_unit(module)),
                   "only a function's arguments");
    ck_assert_str_eq(printed(), sample);
}
END_TEST

START_TEST(refuses_to_erase_what_is_used_or_to_use_what_is_erased)
{
    ASSERT_REFUSED(weft_op_erase(op("x.def")), "a value of 'x.def' is still used by 'x.use'");
    weft_op *loop = op("scf.for"), *inner = op("x.inner");
    ASSERT_OK(weft_op_move_before(inner, loop));
    ASSERT_REFUSED(weft_op_erase(loop), "still used by 'x.inner'");
    ASSERT_OK(weft_op_move_to_end(inner, weft_op_body(loop)));
    ASSERT_OK(weft_op_erase(loop));
    ASSERT_REFUSED(weft_op_erase(loop), "an op has been erased");
    ASSERT_REFUSED(weft_op_move_after(op("x.use"), inner), "an op has been erased");
    ASSERT_REFUSED(weft_op_set_operand(op("x.use"), 0, weft_op_result(inner, 0)), "erased");
    ASSERT_NOT_MADE(weft_build_return(weft_op_body(loop), NULL, 0), "a block has been erased");
    ck_assert_ptr_null(weft_op_walk_next(inner, NULL));
    ck_assert_ptr_null(strstr(printed(), "scf.for"));
}
END_TEST

START_TEST(refuses_to_move_an_op_into_itself)
{
    ASSERT_REFUSED(weft_op_move_before(op("scf.for"), op("x.inner")), "into itself");
    ASSERT_REFUSED(weft_op_move_to_end(op("func.func"), weft_op_body(op("scf.for"))), "itself");
    ASSERT_OK(weft_op_move_before(op("x.use"), op("x.use")));
    ASSERT_OK(weft_op_move_after(op("x.use"), op("x.use")));
    ck_assert_str_eq(printed(), sample);
}
END_TEST

START_TEST(refuses_the_parts_of_another_module)
{
    weft_module *other = fixture_parse(sample);
    weft_value *foreign = fixture_value(other, "a");
    ASSERT_NOT_MADE(weft_build_dealloc(weft_module_body(module), foreign), "another module");
    ASSERT_REFUSED(weft_value_replace_uses(result("x.def"), foreign), "another module");
    ASSERT_REFUSED(weft_value_set_type(result("x.def"), weft_value_type(foreign)), "another");
    ASSERT_REFUSED(weft_op_set_attr(op("x.use"), "a", weft_attr_unit(other)), "another module");
    ASSERT_REFUSED(weft_op_move_to_end(op("x.use"), weft_module_body(other)), "another module");
    ck_assert_str_eq(printed(), sample);
}
END_TEST

START_TEST(refuses_what_the_text_of_an_opaque_op_would_hide)
{
    const weft_type *other = weft_type_parse(module, "memref<8xf32>");
    ASSERT_REFUSED(weft_op_set_attr(op("x.opaque"), "a", weft_attr_unit(module)), "as text");
    ASSERT_REFUSED(weft_op_set_operand(op("x.opaque"), 0, result("x.def")), "as text");
    ASSERT_REFUSED(weft_value_set_type(fixture_value(module, "a"), other), "as text");
    ASSERT_OK(weft_value_set_name(fixture_value(module, "a"), "renamed"));
    ASSERT_CONTAINS(printed(), "x.opaque %renamed : memref<4xf32>");
}
END_TEST

START_TEST(refuses_nesting_that_could_not_be_read_back)
{
    weft_block *block = weft_module_body(module), *deepest = NULL;
    while (block) {
        deepest = block;
        weft_op *nest = weft_op_create(block, "x.nest", NULL, 0, NULL, 0, 1);
        block = weft_region_add_block(weft_op_region(nest, 0));
    }
    ASSERT_FAILURE(WEFT_ERROR_USAGE, "more than 256 deep");
    ASSERT_REFUSED(weft_op_move_to_end(op("func.func"), deepest), "more than 256 deep");
    printed();
}
END_TEST

START_TEST(refuses_an_alias_that_a_pass_has_dropped)
{
    module = fixture_parse("#here = loc(unknown)\n\"x.op\"() : () -> () loc(#here)");
    const weft_attr *stale = weft_attr_parse(module, "[#here]");
    ASSERT_OK(weft_module_run(module, "strip-debuginfo"));
    ASSERT_REFUSED(weft_op_set_attr(op("x.op"), "a", stale), "'#here', which a pass has changed");
}
END_TEST

START_TEST(finds_an_alias_after_a_pass_has_dropped_those_before_it)
{
    module = fixture_parse("#here = loc(unknown)\n#one = 1\n#two = 2\n"
                           "\"x.op\"() : () -> () loc(#here)");
    const weft_attr *early = weft_attr_parse(module, "#one");
    ASSERT_OK(weft_module_run(module, "strip-debuginfo"));
    ASSERT_OK(weft_op_set_attr(op("x.op"), "a", early));
    ASSERT_OK(weft_op_set_attr(op("x.op"), "b", weft_attr_parse(module, "#two")));
    ASSERT_CONTAINS(printed(), "{a = #one, b = #two}");
}
END_TEST

/* Its text would be valid, and mean the %0 of the other function. */
START_TEST(prints_invalid_ir_only_on_request)
{
    ASSERT_OK(weft_op_set_operand(op("x.other_use"), 0, result("x.def")));
    for (unsigned flags = 0; flags <= WEFT_PRINT_GENERIC; flags++) {
        wf_text text = {.arena = fixture_arena()};
        ck_assert_int_eq(weft_module_print(module, flags, fixture_append, &text), WEFT_ERROR_INPUT);
        ASSERT_FAILURE(WEFT_ERROR_INPUT, "is used outside the region that defines it");
        ck_assert_uint_eq(text.length, 0);
    }
    ck_assert_int_eq(weft_module_verify(module), WEFT_ERROR_INPUT);
    ck_assert_int_eq(weft_module_run(module, "strip-debuginfo"), WEFT_ERROR_INPUT);
    ASSERT_CONTAINS(embedding_print(module, WEFT_PRINT_UNVERIFIED), "\"func.return\"()");
}
END_TEST

Suite *api_edit_suite(void)
{
    Suite *suite = suite_create("api_edit");
    TCase *tests = fixture_case(suite, "api_edit");
    tcase_add_checked_fixture(tests, parse_sample, NULL);
    tcase_add_test(tests, builds_a_module_from_nothing);
    tcase_add_test(tests, replaces_an_op);
    tcase_add_test(tests, changes_attributes_where_they_are);
    tcase_add_test(tests, renames_a_value_that_moves_above_its_namesake);
    tcase_add_test(tests, takes_a_name_as_it_gives_one);
    tcase_add_test(tests, makes_room_for_a_name_that_an_opaque_op_binds);
    tcase_add_test(tests, names_a_result_at_its_first_use);
    tcase_add_test(tests, refuses_bad_arguments_to_builders);
    tcase_add_test(tests, refuses_to_erase_what_is_used_or_to_use_what_is_erased);
    tcase_add_test(tests, refuses_to_move_an_op_into_itself);
    tcase_add_test(tests, refuses_the_parts_of_another_module);
    tcase_add_test(tests, refuses_what_the_text_of_an_opaque_op_would_hide);
    tcase_add_test(tests, refuses_nesting_that_could_not_be_read_back);
    tcase_add_test(tests, refuses_an_alias_that_a_pass_has_dropped);
    tcase_add_test(tests, finds_an_alias_after_a_pass_has_dropped_those_before_it);
    tcase_add_test(tests, prints_invalid_ir_only_on_request);
    return suite;
}
