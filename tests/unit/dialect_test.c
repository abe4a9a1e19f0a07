/* The descriptors' formats, and the accessors and builders of the upstream dialects. */
#include "dialect/affine.h"
#include "dialect/arith.h"
#include "dialect/dialects.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf.h"
#include "ir/analyses.h"
#include "ir/attr.h"
#include "ir/clone.h"
#include "ir/verify.h"
#include "support/fixture.h"

START_TEST(every_format_compiles)
{
    size_t count = 0;
    for (const wf_dialect *const *dialect = wf_dialects; *dialect; dialect++) {
        for (size_t i = 0; i < (*dialect)->op_count; i++) {
            const wf_descriptor *op = &(*dialect)->ops[i];
            count += op->format != NULL;
            ck_assert_msg(!op->format || wf_compile_format(fixture_arena(), op->format),
                          "the format of %s", op->names);
        }
    }
    ck_assert_uint_gt(count, 100);
    static const char *const wrong[] = {"$nothing", "$[ $value",         "$value$]",
                                        "$attr",    "$value : $type<1>", "$"};
    for (size_t i = 0; i < WF_COUNT_OF(wrong); i++)
        ck_assert_msg(!wf_compile_format(fixture_arena(), wrong[i]), "%s", wrong[i]);
}
END_TEST

START_TEST(an_op_that_leaves_its_format_prints_generically)
{
    weft_module *module = fixture_parse("func.func @f(%i: index, %j: i32) {\n"
                                        "  %c = arith.cmpi slt, %i, %i : index\n"
                                        "  %s = arith.addi %i, %i : index\n"
                                        "  return\n"
                                        "}\n");
    weft_op *compare = fixture_op(module, "arith.cmpi", 0),
            *sum = fixture_op(module, "arith.addi", 0);
    ck_assert_int_eq(wf_cmpi_predicate(compare), WF_CMP_SLT);
    ck_assert_int_eq(wf_tag_of(sum), WF_ARITH_ADDI);
    wf_set_property(compare, "predicate", wf_int_attr(module, 10));
    wf_use_set(wf_use_at(sum, 1), fixture_value(module, "j"));
    ck_assert_int_eq(wf_tag_of(compare), WF_TAG_NONE);
    ck_assert_int_eq(wf_tag_of(sum), WF_TAG_NONE);
    ASSERT_CONTAINS(fixture_print(module),
                    "\"arith.cmpi\"(%i, %i) <{predicate = 10}> : (index, index) -> i1\n"
                    "  %s = \"arith.addi\"(%i, %j) : (index, i32) -> index");
}
END_TEST

START_TEST(built_ops_print_in_their_custom_forms)
{
    weft_module *module = fixture_parse("func.func @f(%m: memref<8xi8>) {\n  return\n}\n");
    const wf_term *bytes = fixture_term(module, "memref<8xi8>");
    wf_build_global(wf_at_end(wf_body(module->root)), WF_STR("g"), bytes, NULL, 16, NULL);
    wf_cursor at = wf_before(fixture_op(module, "func.return", 0));
    weft_value *one = wf_build_index(at, 1, NULL);
    weft_op *loop = wf_build_for(at, one, one, one, WF_VALUES(one), NULL);
    at = wf_at_end(wf_body(loop));
    weft_value *sum =
        wf_build_binary(at, WF_ARITH_ADDI, wf_body(loop)->arguments.items[0], one, NULL);
    weft_value *less = wf_build_cmpi(at, WF_CMP_ULT, sum, one, NULL);
    weft_block *then = wf_body(wf_build_if(at, less, WF_NO_TERMS, false, NULL));
    weft_value *global = wf_build_get_global(wf_at_end(then), WF_STR("g"), bytes, NULL);
    wf_build_subview(wf_at_end(then), global, &(wf_mixed){WF_UNKNOWN, sum}, &(wf_mixed){2, NULL},
                     &(wf_mixed){1, NULL},
                     fixture_term(module, "memref<2xi8, strided<[1], offset: ?>>"), NULL);
    wf_build_yield(then, (wf_values){0}, NULL);
    wf_build_yield(wf_body(loop), WF_VALUES(sum), NULL);
    ck_assert(wf_verify(module));
    ck_assert_str_eq(
        fixture_print(module),
        "func.func @f(%m: memref<8xi8>) {\n"
        "  %0 = arith.constant 1 : index\n"
        "  %1 = scf.for %arg0 = %0 to %0 step %0 iter_args(%arg1 = %0) -> (index) {\n"
        "    %2 = arith.addi %arg0, %0 : index\n"
        "    %3 = arith.cmpi ult, %2, %0 : index\n"
        "    scf.if %3 {\n"
        "      %4 = memref.get_global @g : memref<8xi8>\n"
        "      %5 = memref.subview %4[%2] [2] [1] : memref<8xi8> to memref<2xi8, strided<[1], "
        "offset: ?>>\n"
        "    }\n"
        "    scf.yield %2 : index\n"
        "  }\n"
        "  return\n"
        "}\n"
        "memref.global \"private\" @g : memref<8xi8> = uninitialized {alignment = 16 : i64}\n");
}
END_TEST

START_TEST(affine_maps_round_as_mlir_does)
{
    weft_module *module =
        fixture_parse("func.func @f(%i: index) {\n"
                      "  %0 = affine.min affine_map<(d0)[s0] -> (d0 floordiv 4, d0 ceildiv 4, d0 "
                      "mod 4, -d0 * 2 - (s0 - 1), d0 mod s0)>(%i)[%i]\n"
                      "  return\n"
                      "}\n");
    wf_affine_map map;
    ck_assert(wf_applied_map(fixture_op(module, "affine.min", 0), &map));
    static const int64_t inputs[][2] = {{7, 3}, {-7, 0}, {-8, 5}};
    static const int64_t expected[][5] = {
        {1, 2, 3, -16, 1}, {-2, -1, 1, 15, WF_UNKNOWN}, {-2, -2, 0, 12, 2}};
    for (size_t i = 0; i < WF_COUNT_OF(inputs); i++)
        for (size_t result = 0; result < WF_COUNT_OF(expected[i]); result++)
            ck_assert_int_eq(wf_affine_evaluate(wf_affine_result(&map, result), inputs[i]),
                             expected[i][result]);

    const wf_term *built =
        wf_linear_map(module, WF_STR("(d0, d1) -> (d0 * 8 + 1)"), 2, 1, (int64_t[]){8, 0, 1});
    map = wf_affine_map_of(built);
    ck_assert_int_eq(wf_affine_evaluate(wf_affine_result(&map, 0), inputs[0]), 57);
    ck_assert(wf_same(built, fixture_term(module, "affine_map<(a, b) -> (1 + 8 * a)>")));
    ck_assert(!wf_same(fixture_term(module, "affine_map<(a) -> (a mod 2)>"),
                       fixture_term(module, "affine_map<(a) -> (a mod 3)>")));
}
END_TEST

static const char structured[] =
    "#mk = affine_map<(m, n, k) -> (m, k)>\n"
    "#kn = affine_map<(m, n, k) -> (k, n)>\n"
    "#mn = affine_map<(m, n, k) -> (m, n)>\n"
    "!a = memref<2x3xf32>\n"
    "!b = memref<3x5xf32>\n"
    "!c = memref<2x5xf32>\n"
    "func.func @f(%a: !a, %b: !b, %c: !c, %x: f32, %in: memref<1x9x9x4xf32>, %w: "
    "memref<3x3x4xf32>, %out: memref<1x4x4x4xf32>, %v: memref<?xf32>) {\n"
    "  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)\n"
    "  linalg.generic {indexing_maps = [#mk, #kn, #mn], iterator_types = [\"parallel\", "
    "\"parallel\", \"reduction\"]} ins(%a, %b : !a, !b) outs(%c : !c) {\n"
    "  ^bb0(%p: f32, %q: f32, %r: f32):\n"
    "    %product = arith.mulf %p, %q : f32\n"
    "    %sum = arith.addf %r, %product : f32\n"
    "    linalg.yield %sum : f32\n"
    "  }\n"
    "  linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = "
    "[\"parallel\"]} outs(%c : !c) {\n"
    "  ^bb0(%r: f32):\n"
    "    linalg.yield %x : f32\n"
    "  }\n"
    "  linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<2> : tensor<2xi64>} ins(%in, %w : "
    "memref<1x9x9x4xf32>, memref<3x3x4xf32>) outs(%out : memref<1x4x4x4xf32>)\n"
    "  linalg.fill ins(%x : f32) outs(%v : memref<?xf32>)\n"
    "  linalg.reduce { arith.addf } ins(%b : !b) outs(%v : memref<?xf32>) dimensions = [0]\n"
    "  \"linalg.copy\"(%a) : (!a) -> ()\n"
    "  return\n"
    "}\n";

START_TEST(linalg_ops_tell_their_work)
{
    static const struct {
        const char *name;
        size_t index, ins;
        wf_linalg_work work;
        bool reads_out, writes_whole_out;
    } cases[] = {
        {"linalg.matmul", 0, 2, {30, 2, true}, true, true},
        {"linalg.generic", 0, 2, {30, 2, true}, true, true},
        {"linalg.generic", 1, 0, {5, 0, false}, false, false},
        {"linalg.depthwise_conv_2d_nhwc_hwc", 0, 2, {576, 2, true}, true, true},
        {"linalg.fill", 0, 1, {WF_UNKNOWN, 0, false}, false, true},
        {"linalg.reduce", 0, 1, {15, 1, false}, true, true},
    };
    weft_module *module = fixture_parse(structured);
    for (size_t i = 0; i < WF_COUNT_OF(cases); i++) {
        const weft_op *op = fixture_op(module, cases[i].name, cases[i].index);
        ck_assert_msg(wf_is_linalg_op(op), "%s", cases[i].name);
        wf_linalg_work work = wf_linalg_work_of(op, NULL);
        ck_assert_uint_eq(wf_linalg_in_count(op), cases[i].ins);
        ck_assert_int_eq(work.iterations, cases[i].work.iterations);
        ck_assert_int_eq(work.ops, cases[i].work.ops);
        ck_assert_int_eq(work.is_multiply_add, cases[i].work.is_multiply_add);
        ck_assert_int_eq(wf_linalg_reads_out(op, cases[i].ins), cases[i].reads_out);
        ck_assert_int_eq(wf_linalg_writes_whole_out(op, cases[i].ins), cases[i].writes_whole_out);
    }
    const wf_ints shapes[] = {WF_NO_INTS, WF_INTS(7)};
    ck_assert_int_eq(wf_linalg_work_of(fixture_op(module, "linalg.fill", 0), shapes).iterations, 7);
    ck_assert(!wf_is_linalg_op(fixture_op(module, "linalg.copy", 0)));
}
END_TEST

START_TEST(a_clone_takes_its_operands_from_the_map)
{
    weft_module *module =
        fixture_parse("func.func @f(%a: i32, %b: i32) {\n"
                      "  %r = x.each %a (%e: f32) {\n"
                      "    %inner = \"x.use\"(%e, %a, %b) : (f32, i32, i32) -> i32\n"
                      "  }\n"
                      "  return\n"
                      "}\n");
    weft_op *each = fixture_op(module, "x.each", 0);
    wf_value_map map = {.copies.arena = fixture_arena()};
    wf_clone_at(wf_after(each), each, &map);
    wf_map_value(&map, fixture_value(module, "a"), fixture_value(module, "b"));
    weft_op *second = wf_clone_at(wf_before(each->block->last), each, &map);
    ck_assert_ptr_eq(wf_mapped(&map, wf_result(each, 0)), wf_result(second, 0));
    ck_assert(wf_verify(module));
    ASSERT_CONTAINS(fixture_print(module),
                    "  %r_1 = x.each %a (%e: f32) {\n"
                    "    %inner_1 = \"x.use\"(%e, %a, %b) : (f32, i32, i32) -> i32\n"
                    "  }\n"
                    "  %r_2 = x.each %b (%e: f32) {\n"
                    "    %inner_2 = \"x.use\"(%e, %b, %b) : (f32, i32, i32) -> i32\n");
}
END_TEST

START_TEST(an_analysis_lasts_until_a_pass_changes_the_ir)
{
    weft_module *module = fixture_parse("func.func @f() {\n  return loc(\"here\")\n}\n");
    int *analysis = WF_NEW(wf_analysis_arena(module), int);
    wf_keep_analysis(module, "test", analysis);
    fixture_run(module, "verify-layouts");
    ck_assert_ptr_eq(wf_kept_analysis(module, "test"), analysis);
    fixture_run(module, "strip-debuginfo");
    ck_assert_ptr_null(wf_kept_analysis(module, "test"));
}
END_TEST

START_TEST(long_elements_share_their_text)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put(&text, "dense<\"0x");
    wf_put_repeated(&text, 'A', 200000);
    wf_put(&text, "\"> : tensor<100000xi8>");
    weft_module *module = fixture_parse("");
    const wf_term *weights = fixture_term(module, wf_text_c(&text));
    const wf_term *retyped =
        wf_term_with_child(weights, 0, fixture_term(module, "tensor<100x1000xi8>"));
    ck_assert_ptr_eq(wf_text_of(retyped).data, wf_text_of(weights).data);
    ck_assert(wf_same(weights, fixture_term(module, wf_text_c(&text))));
    text.data[1000] = 'B';
    ck_assert(!wf_same(weights, fixture_term(module, wf_text_c(&text))));
}
END_TEST

Suite *dialect_suite(void)
{
    Suite *suite = suite_create("dialect");
    TCase *tests = fixture_case(suite, "dialect");
    tcase_add_test(tests, every_format_compiles);
    tcase_add_test(tests, an_op_that_leaves_its_format_prints_generically);
    tcase_add_test(tests, built_ops_print_in_their_custom_forms);
    tcase_add_test(tests, affine_maps_round_as_mlir_does);
    tcase_add_test(tests, linalg_ops_tell_their_work);
    tcase_add_test(tests, a_clone_takes_its_operands_from_the_map);
    tcase_add_test(tests, an_analysis_lasts_until_a_pass_changes_the_ir);
    tcase_add_test(tests, long_elements_share_their_text);
    return suite;
}
