/* The public functions on contexts, modules and diagnostics, and those that read IR. */
#include "suites.h"
#include "support/embedding.h"

static const char sample[] =
    "#place = loc(\"net.py\":3:1)\n"
    "!buffer = memref<4x?xf32, strided<[8, 1]>, \"L1\">\n"
    "func.func @f(%a: !buffer {weft.resident}, %n: index) -> i8 {\n"
    "  %pair:2 = \"x.split\"(%a, %n) <{axis = 1}> {tag = \"a\\00b\"} : (!buffer, index) -> (i8, i8)"
    " loc(#place)\n"
    "  %sum = x.add %pair#0, %pair#1\n"
    "  \"x.jump\"()[^end] : () -> ()\n"
    "^end:\n"
    "  return %pair#1 : i8\n"
    "}\n"
    "\"x.last\"() : () -> ()\n";

static weft_module *parse(const char *text)
{
    return weft_module_parse(fixture_context(), "in.mlir", text, strlen(text));
}

START_TEST(says_its_version)
{
    ck_assert_str_eq(weft_version(), wf_format(fixture_arena(), "%d.%d.%d", WEFT_VERSION_MAJOR,
                                               WEFT_VERSION_MINOR, WEFT_VERSION_PATCH));
    ck_assert_str_eq(weft_status_text(WEFT_ERROR_MEMORY), "out of memory");
    ck_assert_str_eq(weft_status_text((weft_status)99), "unknown status");
}
END_TEST

START_TEST(copies_the_text_that_it_parses)
{
    char text[] = "\"x.op\"() : () -> ()and no more";
    weft_module *module = weft_module_parse(fixture_context(), NULL, text, 19);
    memset(text, '?', sizeof text);
    ck_assert_str_eq(embedding_print(module, 0), "\"x.op\"() : () -> ()\n");
    ck_assert_ptr_eq(weft_module_context(module), fixture_context());
    weft_module_destroy(module);
}
END_TEST

START_TEST(keeps_the_first_failure)
{
    ck_assert_ptr_null(weft_module_parse_file(fixture_context(), "no/such.mlir"));
    ck_assert_ptr_null(parse("}"));
    ASSERT_FAILURE(WEFT_ERROR_IO, "cannot read 'no/such.mlir'");
    ASSERT_OK(weft_context_take_status(fixture_context()));
    ck_assert_ptr_null(parse("\"x.use\"(%v) : (i8) -> ()"));
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "1:9: error: ");
}
END_TEST

static void describe_diagnostic(void *text, const weft_diagnostic *diagnostic)
{
    wf_putf(text, "%d|%s|%zu|%zu|%s|", (int)weft_diagnostic_severity(diagnostic),
            weft_diagnostic_file(diagnostic), weft_diagnostic_line(diagnostic),
            weft_diagnostic_column(diagnostic), weft_diagnostic_message(diagnostic));
    ASSERT_OK(weft_diagnostic_print(diagnostic, fixture_append, text));
}

START_TEST(hands_diagnostics_to_the_handler)
{
    wf_text text = {.arena = fixture_arena()};
    weft_module *module = parse("\n  \"x.op\"() : () -> ()");
    weft_op *op = weft_block_first_op(weft_module_body(module));
    weft_context_set_handler(fixture_context(), describe_diagnostic, &text);
    ASSERT_OK(weft_op_diagnose(op, WEFT_SEVERITY_REMARK, "unwanted"));
    ASSERT_OK(weft_op_diagnose(op, WEFT_SEVERITY_NOTE, "and so is its note"));
    weft_context_set_remarks(fixture_context(), true);
    ASSERT_OK(weft_op_diagnose(op, WEFT_SEVERITY_REMARK, "%d of them", 3));
    ck_assert_int_eq(weft_module_diagnose(module, WEFT_SEVERITY_ERROR, "bad"), WEFT_ERROR_INPUT);
    ck_assert_str_eq(wf_text_c(&text), "2|in.mlir|2|3|3 of them|in.mlir:2:3: remark: 3 of them\n"
                                       "  \"x.op\"() : () -> ()\n"
                                       "  ^\n"
                                       "0|in.mlir|0|0|bad|in.mlir: error: bad\n");
    weft_module_destroy(module);
}
END_TEST

START_TEST(lets_a_module_outlive_its_context)
{
    weft_context *context = weft_context_create();
    weft_module *module = weft_module_parse(context, NULL, sample, strlen(sample));
    weft_context_destroy(context);
    ASSERT_OK(weft_module_run(module, "strip-debuginfo"));
    ck_assert_ptr_null(strstr(embedding_print(module, 0), "loc("));
    weft_module_destroy(module);
}
END_TEST

START_TEST(refuses_a_bad_pipeline_before_running_any_of_it)
{
    weft_module *module = fixture_parse(sample);
    ASSERT_REFUSED(weft_module_run(module, "strip-debuginfo,fold"), "unknown pass 'fold'");
    ck_assert_str_eq(embedding_print(module, 0), fixture_print(fixture_parse(sample)));
}
END_TEST

START_TEST(uses_the_op_table_that_is_set)
{
    char table[] = "{\"ttir.relu\" = {scratch = 4096, scratch_tiles = 0}}";
    ASSERT_OK(weft_context_set_op_table(fixture_context(), NULL, table, strlen(table)));
    table[0] = '?';
    weft_module *module = fixture_parse(embedding_graph);
    ASSERT_OK(weft_module_run(module, "plan"));
    ck_assert_str_eq(weft_attr_text(weft_op_attr(fixture_op(module, "weft.compute", 1), "scratch")),
                     "4096");

    ASSERT_OK(weft_context_set_op_table(fixture_context(), NULL, table, strlen(table)));
    ck_assert_int_eq(weft_module_run(fixture_parse(embedding_graph), "plan"), WEFT_ERROR_INPUT);
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "1:1: error: ");
    ASSERT_OK(weft_context_set_op_table(fixture_context(), NULL, NULL, 0));
    ASSERT_OK(weft_module_run(fixture_parse(embedding_graph), "plan"));
}
END_TEST

START_TEST(prints_in_each_way)
{
    weft_module *module = fixture_parse("!t = i8\nfunc.func private @f(!t)");
    ASSERT_CONTAINS(embedding_print(module, WEFT_PRINT_GENERIC), "\"func.func\"()");
    ck_assert_str_eq(embedding_print(module, WEFT_PRINT_LOCAL_SCOPE), "func.func private @f(i8)\n");
    wf_text text = {.arena = fixture_arena()};
    ASSERT_OK(weft_op_print(fixture_op(module, "func.func", 0), 0, fixture_append, &text));
    ck_assert_str_eq(wf_text_c(&text), "func.func private @f(!t)\n");
    ck_assert_int_eq(weft_module_print(module, 0, weft_write_to_stream, NULL), WEFT_ERROR_IO);
    ASSERT_FAILURE(WEFT_ERROR_IO, "could not be written");
    ASSERT_REFUSED(weft_module_print(module, 64, fixture_append, &text), "unknown flags");
}
END_TEST

START_TEST(prints_to_a_buffer)
{
    static const char expected[] = "\"x.op\"() : () -> ()\n";
    weft_module *module = fixture_parse(expected);
    char buffer[sizeof expected];
    size_t length;
    ASSERT_OK(weft_module_print_to_buffer(module, 0, NULL, 0, &length));
    ck_assert_uint_eq(length, strlen(expected));
    ASSERT_OK(weft_module_print_to_buffer(module, 0, buffer, length + 1, NULL));
    ck_assert_str_eq(buffer, expected);
    ck_assert_int_eq(weft_module_print_to_buffer(module, 0, buffer, length, &length),
                     WEFT_ERROR_IO);
    ASSERT_FAILURE(WEFT_ERROR_IO, "needs a buffer of 21 bytes, not 20");
    ck_assert_str_eq(buffer, "\"x.op\"() : () -> ()");
}
END_TEST

START_TEST(walks_in_source_order)
{
    weft_module *module = fixture_parse(sample);
    weft_op *func = weft_block_first_op(weft_module_body(module));
    wf_text names = {.arena = fixture_arena()};
    for (const weft_op *op = func; op; op = weft_op_walk_next(op, NULL))
        wf_putf(&names, "%s:%zu ", weft_op_name(op), weft_op_line(op));
    ck_assert_str_eq(wf_text_c(&names),
                     "func.func:3 x.split:4 x.add:5 x.jump:6 func.return:8 x.last:10 ");

    weft_op *last = weft_block_last_op(weft_module_body(module));
    weft_block *end = weft_block_next(weft_region_first_block(weft_op_region(func, 0)));
    ck_assert_ptr_eq(weft_op_walk_past(func, NULL), last);
    ck_assert_ptr_eq(weft_op_next(func), last);
    ck_assert_ptr_eq(weft_op_previous(last), func);
    ck_assert_ptr_null(weft_op_walk_next(weft_block_last_op(end), func));
    ck_assert_ptr_null(weft_op_walk_next(last, func));
    ck_assert_ptr_eq(weft_op_successor(fixture_op(module, "x.jump", 0), 0), end);
    ck_assert_ptr_eq(weft_op_parent(weft_block_first_op(end)), func);
    ck_assert_ptr_null(weft_op_parent(func));
}
END_TEST

START_TEST(reads_ops_and_values)
{
    weft_module *module = fixture_parse(sample);
    weft_op *split = fixture_op(module, "x.split", 0), *add = weft_op_next(split);
    weft_value *a = weft_op_operand(split, 0), *second = weft_op_result(split, 1);
    ck_assert_str_eq(weft_op_location(split), "\"net.py\":3:1");
    ck_assert_str_eq(weft_attr_text(weft_op_properties(split)), "{axis = 1}");
    ck_assert_str_eq(weft_attr_key(weft_op_attributes(split), 0), "tag");
    ck_assert_str_eq(weft_attr_text(weft_value_attr(second, "axis")), "1");
    ck_assert(weft_attr_is_set(weft_value_attr(a, "weft.resident")));
    ck_assert_ptr_eq(a, weft_block_argument(weft_op_block(split), 0));
    ck_assert_ptr_null(weft_value_op(a));
    ck_assert_ptr_eq(weft_value_block(second), weft_value_block(a));
    ck_assert_str_eq(weft_value_name(second), "%pair#1");
    ck_assert(weft_op_is_opaque(add) && !weft_op_is_opaque(split));
    ck_assert_ptr_null(weft_value_type(weft_op_result(add, 0)));
    ck_assert_ptr_null(weft_op_operand(split, 2));

    size_t uses = 0;
    for (const weft_use *use = weft_value_first_use(second); use; use = weft_use_next(use), uses++)
        ck_assert_ptr_eq(weft_op_operand(weft_use_op(use), weft_use_index(use)), second);
    ck_assert_uint_eq(uses, 2);
}
END_TEST

START_TEST(reads_types_through_aliases)
{
    weft_module *module = fixture_parse(sample);
    const weft_type *buffer = weft_type_parse(module, "!buffer");
    ck_assert_int_eq(weft_type_kind_of(buffer), WEFT_TYPE_MEMREF);
    ck_assert_uint_eq(weft_type_rank(buffer), 2);
    ck_assert_int_eq(weft_type_dim(buffer, 0), 4);
    ck_assert_int_eq(weft_type_dim(buffer, 1), WEFT_UNKNOWN);
    ck_assert_uint_eq(weft_type_width(weft_type_element(buffer)), 32);
    ck_assert_str_eq(weft_attr_text(weft_type_layout(buffer)), "strided<[8, 1]>");
    ck_assert_str_eq(weft_type_space(buffer), "l1");
    ck_assert_str_eq(weft_type_space(weft_type_parse(module, "memref<f32, 7>")), "dram");
    ck_assert(weft_type_equal(buffer, weft_type_parse(module, weft_type_text(buffer))));

    const weft_type *signature =
        weft_attr_as_type(weft_op_attr(fixture_op(module, "func.func", 0), "function_type"));
    ck_assert_uint_eq(weft_type_input_count(signature), 2);
    ck_assert(weft_type_equal(weft_type_input(signature, 0), buffer));
    ck_assert_int_eq(weft_type_kind_of(weft_type_result(signature, 0)), WEFT_TYPE_INTEGER);
    ck_assert_ptr_null(weft_type_result(signature, 1));
    ck_assert_uint_eq(weft_type_result_count(buffer), 0);
}
END_TEST

START_TEST(reads_strides)
{
    weft_module *module = fixture_parse("");
    const weft_type *view = weft_type_parse(module, "memref<2x3xf32, strided<[?, -1], offset: 5>>");
    int64_t strides[2], offset;
    ck_assert(weft_type_strides(view, strides, &offset));
    ck_assert(strides[0] == WEFT_UNKNOWN && strides[1] == -1 && offset == 5);
    ck_assert(weft_type_strides(weft_type_parse(module, "memref<2x3xf32>"), strides, &offset));
    ck_assert(strides[0] == 3 && strides[1] == 1 && offset == 0);
    ck_assert(weft_type_strides(weft_type_parse(module, "memref<f32>"), NULL, &offset));
    ck_assert(!weft_type_strides(weft_type_parse(module, "tensor<2xf32>"), strides, &offset));
    ck_assert(!weft_type_strides(NULL, strides, &offset));
}
END_TEST

START_TEST(tells_the_kinds_of_attributes)
{
    weft_module *module = fixture_parse("#name = \"a\"");
    const weft_attr *in_order = weft_attr_parse(
        module,
        "[#x.y<1>, unit, false, 1 : i8, 0xFF80 : bf16, #name, @a, f32, [], array<i64>, {}]");
    ck_assert_uint_eq(weft_attr_count(in_order), WEFT_ATTR_DICTIONARY + 1);
    for (size_t kind = 0; kind <= WEFT_ATTR_DICTIONARY; kind++)
        ck_assert_uint_eq(weft_attr_kind_of(weft_attr_element(in_order, kind)), kind);
    ck_assert_int_eq(weft_attr_kind_of(NULL), WEFT_ATTR_OTHER);
}
END_TEST

START_TEST(reads_attributes)
{
    weft_module *module = fixture_parse("");
    const weft_attr *all = weft_attr_parse(
        module, "{n = -3 : i8, list = [4, 5], \"a b\" = \"x\\00y\", to = @m::@\"f g\", on}");
    int64_t number;
    const int64_t *items;
    size_t count;
    ck_assert_uint_eq(weft_attr_count(all), 5);
    ck_assert(weft_attr_as_int(weft_attr_element(all, 0), &number) && number == -3);
    ck_assert(!weft_attr_as_int(weft_attr_lookup(all, "list"), &number));
    ck_assert(weft_attr_as_ints(weft_attr_lookup(all, "list"), &items, &count));
    ck_assert(count == 2 && items[0] == 4 && items[1] == 5);
    ck_assert_str_eq(weft_attr_key(all, 2), "a b");
    ck_assert_mem_eq(weft_attr_as_string(weft_attr_lookup(all, "a b"), &count), "x\0y", 4);
    ck_assert_uint_eq(count, 3);
    ck_assert_str_eq(weft_attr_as_symbol(weft_attr_lookup(all, "to"), 1), "f g");
    ck_assert_ptr_null(weft_attr_as_symbol(weft_attr_lookup(all, "to"), 2));
    ck_assert(weft_attr_is_set(weft_attr_lookup(all, "on")));
    ck_assert_ptr_null(weft_attr_lookup(all, "off"));
    ck_assert_ptr_null(weft_attr_as_string(all, NULL));
    ck_assert_ptr_null(weft_attr_as_type(all));
}
END_TEST

START_TEST(builds_terms_that_read_back)
{
    weft_module *module = fixture_parse("");
    const int64_t shape[] = {2, WEFT_UNKNOWN};
    const weft_type *f32 = weft_type_scalar(module, "f32");
    const weft_type *thunk = weft_type_function(module, NULL, 0, NULL, 0);
    const weft_attr *items[] = {
        weft_attr_unit(module),
        weft_attr_bool(module, false),
        weft_attr_int(module, INT64_MIN),
        weft_attr_ints(module, shape, 1),
        weft_attr_ints(module, NULL, 0),
        weft_attr_string(module, "say \"hi\"\n"),
        weft_attr_symbol(module, "two words"),
        weft_attr_type(weft_type_tensor(module, shape, 2, f32, weft_attr_int(module, 1))),
        weft_attr_type(weft_type_memref(module, NULL, 0, f32, "l1")),
        weft_attr_type(weft_type_function(module, &f32, 1, &thunk, 1)),
    };
    const weft_attr *list = weft_attr_array(module, items, WF_COUNT_OF(items));
    ck_assert_str_eq(weft_attr_text(list),
                     "[unit, false, -9223372036854775808, array<i64: 2>, array<i64>, "
                     "\"say \\22hi\\22\\0A\", @\"two words\", tensor<2x?xf32, 1>, "
                     "memref<f32, \"l1\">, (f32) -> (() -> ())]");
    ck_assert(weft_attr_equal(list, weft_attr_parse(module, weft_attr_text(list))));
    ck_assert(!weft_attr_equal(list, items[0]));
}
END_TEST

START_TEST(refuses_bad_terms)
{
    weft_module *module = fixture_parse("");
    const weft_type *f32 = weft_type_scalar(module, "f32");
    const int64_t negative[] = {-2}, long_shape[65] = {0};
    ASSERT_NOT_MADE(weft_type_scalar(module, "float"), "'float' is not a scalar type");
    ASSERT_NOT_MADE(weft_type_scalar(module, ""), "'' is not a scalar type");
    ASSERT_NOT_MADE(weft_type_parse(module, "42"), "is an attribute, not a type");
    ASSERT_NOT_MADE(weft_type_tensor(module, negative, 1, f32, NULL), "is negative");
    ASSERT_NOT_MADE(weft_type_tensor(module, long_shape, 65, f32, NULL), "above the limit");
    ASSERT_NOT_MADE(weft_type_memref(module, NULL, 1, f32, NULL), "a shape is NULL");
    ASSERT_NOT_MADE(weft_type_memref(module, NULL, 0, weft_type_parse(module, "none"), NULL),
                    "cannot be an element");
    const weft_type *inner = weft_type_parse(module, "memref<4xf32>");
    ck_assert_str_eq(weft_type_text(weft_type_memref(module, NULL, 0, inner, NULL)),
                     "memref<memref<4xf32>>");
    ASSERT_NOT_MADE(weft_type_tensor(module, NULL, 0, inner, NULL), "cannot be an element");
    ASSERT_NOT_MADE(weft_attr_string(module, NULL), "the string is NULL");
    ck_assert_ptr_null(weft_attr_parse(module, "[1, 2"));
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "error: ");

    const weft_attr *nest = weft_attr_unit(module);
    while (nest)
        nest = weft_attr_array(module, &nest, 1);
    ASSERT_FAILURE(WEFT_ERROR_USAGE, "would nest more than");
}
END_TEST

START_TEST(takes_null_from_an_earlier_failure)
{
    ck_assert_int_eq(weft_context_take_status(NULL), WEFT_ERROR_MEMORY);
    ck_assert_int_eq(weft_context_set_device(NULL, "wormhole"), WEFT_ERROR_USAGE);
    ck_assert_ptr_null(weft_module_parse(NULL, NULL, "", 0));
    ck_assert_int_eq(weft_module_run(NULL, ""), WEFT_ERROR_USAGE);
    ck_assert_int_eq(weft_module_print_to_buffer(NULL, 0, NULL, 0, NULL), WEFT_ERROR_USAGE);
    weft_op *func = weft_build_func(weft_module_body(NULL), "f", weft_type_scalar(NULL, "i8"));
    weft_value *argument = weft_block_argument(weft_op_body(func), 0);
    ck_assert_ptr_null(weft_build_copy(weft_op_body(func), argument, argument));
    ck_assert_int_eq(weft_op_erase(func), WEFT_ERROR_USAGE);
    ck_assert_int_eq(weft_value_set_attr(argument, "a", weft_attr_unit(NULL)), WEFT_ERROR_USAGE);
    ck_assert_ptr_null(weft_op_walk_next(func, NULL));
    ck_assert_ptr_null(weft_type_text(weft_type_element(weft_value_type(argument))));
    ck_assert_ptr_null(weft_type_layout(weft_type_input(NULL, 0)));
    ck_assert_ptr_null(weft_attr_element(weft_op_attr(func, "a"), 0));
    ck_assert_int_eq(weft_pass_add_bool_option(NULL, "a", true, NULL), WEFT_ERROR_USAGE);
    weft_module_destroy(NULL);
    weft_context_destroy(NULL);
}
END_TEST

Suite *api_suite(void)
{
    Suite *suite = suite_create("api");
    TCase *tests = fixture_case(suite, "api");
    tcase_add_test(tests, says_its_version);
    tcase_add_test(tests, copies_the_text_that_it_parses);
    tcase_add_test(tests, keeps_the_first_failure);
    tcase_add_test(tests, hands_diagnostics_to_the_handler);
    tcase_add_test(tests, lets_a_module_outlive_its_context);
    tcase_add_test(tests, refuses_a_bad_pipeline_before_running_any_of_it);
    tcase_add_test(tests, uses_the_op_table_that_is_set);
    tcase_add_test(tests, prints_in_each_way);
    tcase_add_test(tests, prints_to_a_buffer);
    tcase_add_test(tests, walks_in_source_order);
    tcase_add_test(tests, reads_ops_and_values);
    tcase_add_test(tests, reads_types_through_aliases);
    tcase_add_test(tests, reads_strides);
    tcase_add_test(tests, tells_the_kinds_of_attributes);
    tcase_add_test(tests, reads_attributes);
    tcase_add_test(tests, builds_terms_that_read_back);
    tcase_add_test(tests, refuses_bad_terms);
    tcase_add_test(tests, takes_null_from_an_earlier_failure);
    return suite;
}
