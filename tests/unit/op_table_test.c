/* The op table and its costs, against figures worked out by hand. On wormhole, 64 cores do 2,048
 * elements or 131,072 flops a cycle. testdata/plan has the errors in users' tables. */
#include "grammar/parse.h"
#include "support/fixture.h"
#include "target/op_cost.h"

static wf_op_table table;

static const wf_device *wormhole(void)
{
    return wf_device_preset(0);
}

/* An op on the function's arguments, one for each of the types, which have blanks between them. */
static weft_op *parse_op(const char *name, const char *properties, const char *inputs,
                         const char *result)
{
    wf_arena *arena = fixture_arena();
    wf_text arguments = {.arena = arena}, operands = {.arena = arena}, types = {.arena = arena};
    size_t count = 0;
    for (wf_str rest = wf_str_of(inputs); rest.length; count++) {
        wf_str type = wf_str_split(&rest, ' ');
        const char *comma = count ? ", " : "";
        wf_putf(&arguments, "%s%%a%zu: tensor<%.*s>", comma, count, WF_STR_ARG(type));
        wf_putf(&operands, "%s%%a%zu", comma, count);
        wf_putf(&types, "%stensor<%.*s>", comma, WF_STR_ARG(type));
    }
    weft_module *module = fixture_parse(
        wf_format(arena, "func.func @f(%s) {\n\"%s\"(%s) {%s} : (%s) -> %s\nreturn\n}",
                  wf_text_c(&arguments), name, wf_text_c(&operands), properties, wf_text_c(&types),
                  result ? wf_format(arena, "tensor<%s>", result) : "()"));
    table = (wf_op_table){.arena = arena};
    return fixture_op(module, name, 0);
}

static const struct {
    const char *name, *properties, *inputs, *result;
    int64_t cycles, scratch;
} costs[] = {
    {"ttir.add", "", "256x256xbf16 1x256xbf16", "256x256xbf16", 32, 12288},
    /* One row still fills whole tiles. */
    {"ttnn.add", "", "1x2048xf32 1x2048xf32", "1x2048xf32", 32, 24576},
    {"ttir.add", "", "1x4096xi64 1x4096xi64", "1x4096xi64", 2, 0},
    {"ttir.exp", "", "256x256xbf16", "256x256xbf16", 128, 12288},
    {"ttir.sum", "", "256x256xbf16", "256xbf16", 32, 12288},
    {"ttir.softmax", "", "256x256xbf16", "256x256xbf16", 256, 12288},
    {"ttir.broadcast", "", "1x256xbf16", "512x256xbf16", 64, 8192},
    {"ttir.matmul", "", "256x512xbf16 512x1024xbf16", "256x1024xbf16", 2048, 24576},
    {"ttir.matmul", "transpose_a = true", "512x256xbf16 512x1024xbf16", "256x1024xbf16", 2048,
     24576},
    {"ttir.dot_general", "contract_dims_lhs = array<i64: 0, 2>", "4x64x128xbf16 4x128x256xbf16",
     "64x256xbf16", 128, 24576},
    /* 65,536 results of 288 products each. */
    {"ttir.conv2d", "", "1x32x32x32xbf16 64x32x3x3xbf16", "1x32x32x64xbf16", 288, 24576},
    {"ttnn.conv2d", "out_channels = 64 : i32", "1x1x1024x32xbf16 1x1x288x64xbf16",
     "1x1x1024x64xbf16", 288, 24576},
    {"ttir.conv_transpose2d", "", "1x32x32x32xbf16 32x64x2x2xbf16", "1x64x64x64xbf16", 128, 24576},
    {"ttir.max_pool2d", "kernel = array<i32: 3, 3>", "1x64x64x64xbf16", "1x32x32x64xbf16", 288,
     12288},
    {"ttir.scaled_dot_product_attention", "", "8x128x64xbf16 8x256x64xbf16 8x256x64xbf16",
     "8x128x64xbf16", 512, 24576},
    {"ttir.embedding", "", "64xui32 32000x512xbf16", "64x512xbf16", 16, 16384},
    {"ttir.update_cache", "", "8x8x128x64xbf16 1x8x32x64xbf16", NULL, 8, 8192},
    {"my.op", "", "512x256xbf16", "32x32xbf16", 64, 12288},
    {"ttir.matmul", "", "4294967296x4294967296xi8 4294967296x2xi8", "4294967296x2xi8", WF_UNKNOWN,
     0},
};

START_TEST(costs_follow_the_roofline)
{
    const weft_op *op =
        parse_op(costs[_i].name, costs[_i].properties, costs[_i].inputs, costs[_i].result);
    wf_op_cost cost = wf_op_cost_of(wf_op_row_of(&table, op), op, wormhole());
    ck_assert_int_eq(cost.cycles, costs[_i].cycles);
    ck_assert_int_eq(cost.scratch, costs[_i].scratch);
}
END_TEST

START_TEST(a_device_without_tiles_has_no_padding_and_no_scratch)
{
    const weft_op *op = parse_op("ttir.matmul", "", "1x100xi8 100x128xi8", "1x128xi8");
    wf_op_cost cost = wf_op_cost_of(wf_op_row_of(&table, op), op, wf_device_preset(2));
    ck_assert_int_eq(cost.cycles, 100);
    ck_assert_int_eq(cost.scratch, 0);
}
END_TEST

static int64_t traffic(const weft_op *op, size_t index)
{
    const wf_op_row *row = wf_op_row_of(&table, op);
    wf_op_cost cost = wf_op_cost_of(row, op, wormhole());
    return wf_input_traffic(row, &cost, index,
                            wf_tensor_storage(wf_operand_type(op, index), wormhole()));
}

START_TEST(an_operand_used_in_part_moves_only_that_part)
{
    const weft_op *op = parse_op("ttir.embedding", "", "64xui32 32000x512xbf16", "64x512xbf16");
    ck_assert_int_eq(traffic(op, 0), 8192);
    ck_assert_int_eq(traffic(op, 1), 65536);
    op = parse_op("ttir.embedding", "", "4096xui32 32x32xbf16", "4096x32xbf16");
    ck_assert_int_eq(traffic(op, 1), 2048);
    op = parse_op("ttir.update_cache", "", "8x8x128x64xbf16 1x8x32x64xbf16", "8x8x128x64xbf16");
    ck_assert_int_eq(traffic(op, 0), 32768);
    op = parse_op("my.touch", "", "32x32xbf16", NULL);
    ck_assert_int_eq(traffic(op, 0), 4096);
}
END_TEST

START_TEST(only_a_constant_of_many_values_is_loaded)
{
    const weft_op *op =
        parse_op("ttir.constant", "value = dense<1.0> : tensor<2xf32>", "", "2xf32");
    ck_assert_int_eq(wf_op_cost_of(wf_op_row_of(&table, op), op, wormhole()).loaded_bytes, 0);
    op = parse_op("ttir.constant", "value = dense<[1.0, 2.0]> : tensor<2xf32>", "", "2xf32");
    ck_assert_int_eq(wf_op_cost_of(wf_op_row_of(&table, op), op, wormhole()).loaded_bytes, 4096);
}
END_TEST

static size_t input_count(const char *name, const char *inputs, const char *result)
{
    const weft_op *op = parse_op(name, "", inputs, result);
    return wf_input_count(wf_op_row_of(&table, op), op);
}

START_TEST(a_destination_is_one_operand_too_many_of_the_type_of_the_result)
{
    ck_assert_uint_eq(input_count("ttir.add", "4xf32 4xf32", "4xf32"), 2);
    ck_assert_uint_eq(input_count("ttir.add", "4xf32 4xf32 4xf32", "4xf32"), 2);
    ck_assert_uint_eq(input_count("ttir.add", "4xf32 4xf32 8xf32", "4xf32"), 3);
    ck_assert_uint_eq(input_count("ttir.linear", "4x4xf32 4x4xf32 4x4xf32", "4x4xf32"), 3);
    ck_assert_uint_eq(input_count("my.relu", "4xf32 4xf32", "4xf32"), 2);
}
END_TEST

START_TEST(rows_for_one_dialect_build_on_those_for_both)
{
    const weft_op *op = parse_op("ttir.matmul", "", "4x4xf32 4x4xf32", "4x4xf32");
    wf_source *source = wf_source_copy(
        fixture_arena(), "rows",
        WF_STR("{\"ttnn.matmul\" = {scratch = 64}, matmul = {dram_results}, \"my.op\" = {kind = "
               "\"movement\", partial = [0, 2], dram_operands = \"all\"}}"));
    ck_assert(wf_op_table_read(&table, wf_parse_term(op->module, source), source));

    const wf_op_row *ttir = wf_op_row_of(&table, op);
    const wf_op_row *ttnn = wf_op_row_named(&table, fixture_context(), WF_STR("ttnn.matmul"));
    ck_assert(ttir->kind == WF_KIND_MATMUL && ttir->dram_results && ttir->scratch == 0);
    ck_assert(ttnn->kind == WF_KIND_MATMUL && ttnn->dram_results && ttnn->scratch == 64);
    ck_assert(
        !wf_op_row_named(&table, fixture_context(), WF_STR("ttir.dot_general"))->dram_results);
    ck_assert_ptr_null(wf_op_row_named(&table, fixture_context(), WF_STR("my.matmul")));

    const wf_op_row *mine = wf_op_row_named(&table, fixture_context(), WF_STR("my.op"));
    ck_assert(wf_has_operand(mine->partial, 2) && !wf_has_operand(mine->partial, 1));
    ck_assert(wf_has_operand(mine->dram_operands, 1000) && !wf_has_operand(mine->partial, 1000));
}
END_TEST

START_TEST(each_kind_has_plain_defaults)
{
    for (wf_op_kind kind = 0; kind <= WF_KIND_DEALLOCATE; kind++) {
        wf_op_row row = wf_op_row_for_kind(kind);
        ck_assert(row.kind == kind && row.known && row.passes <= 1);
        ck_assert(!row.partial && !row.in_place && !row.dram_operands && !row.dram_results);
    }
}
END_TEST

Suite *op_table_suite(void)
{
    Suite *suite = suite_create("op_table");
    TCase *tests = fixture_case(suite, "op_table");
    tcase_add_loop_test(tests, costs_follow_the_roofline, 0, WF_COUNT_OF(costs));
    tcase_add_test(tests, a_device_without_tiles_has_no_padding_and_no_scratch);
    tcase_add_test(tests, an_operand_used_in_part_moves_only_that_part);
    tcase_add_test(tests, only_a_constant_of_many_values_is_loaded);
    tcase_add_test(tests, a_destination_is_one_operand_too_many_of_the_type_of_the_result);
    tcase_add_test(tests, rows_for_one_dialect_build_on_those_for_both);
    tcase_add_test(tests, each_kind_has_plain_defaults);
    return suite;
}
