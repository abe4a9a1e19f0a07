/* The op table and its costs, against figures worked out by hand. testdata/plan has the errors in
 * users' tables. */
#include "dialect/kinds.h"
#include "support/fixture.h"
#include "target/placed_cost.h"

static wf_op_table table;

/* 64 cores, for which a cost of 1 is 32 cycles a tile. DRAM reaches 128 bytes a cycle. */
static const wf_device *round_device(void)
{
    return fixture_device(
        "wormhole launch_cycles=1000 gap_cycles=500 dma_bytes_per_cycle=256 "
        "dram_efficiency=0.5 noc_bytes_per_cycle=8 row_cycles=50 "
        "link_bytes_per_cycle=8 product_cycles=8 step_cycles=100 add_cost=2 vector_cost=4 "
        "function_cost=32 move_cost=1 shuffle_cost=64 tilize_cost=8 output_cost=1");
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

static wf_work work_of(const weft_op *op, const wf_device *device)
{
    return wf_op_work(wf_op_row_of(&table, op), op, device);
}

static int64_t busy_cycles(const weft_op *op, bool is_fused, const wf_device *device)
{
    wf_work work = work_of(op, device);
    return wf_work_cycles(&work, 1, 1, is_fused, device);
}

#define LAYOUT(grid, element, space, memory)                             \
    ",#ttnn.ttnn_layout<(d0,d1)->(d0,d1),<" grid ">,memref<1x1x" element \
    ",#ttnn.buffer_type<" space ">>,<" memory ">>"
#define TILE(data) "!ttcore.tile<32x32," data ">"
#define IN_L1 LAYOUT("8x8", TILE("bf16"), "l1", "interleaved")
#define ON_4_CORES LAYOUT("4x1", TILE("bf16"), "l1", "height_sharded")
#define BFP8 LAYOUT("1x1", TILE("bfp_bf8"), "dram", "interleaved")
#define ROW_MAJOR LAYOUT("1x1", "bf16", "dram", "interleaved")
#define FIDELITY(name) \
    "compute_config = #ttnn.device_compute_kernel_config<math_fidelity = " name ">"
#define HWIO                                                                             \
    "convolution_layout = #ttir<convolution_layout input_batch = 0, input_feature = 3, " \
    "kernel_output_feature = 3, kernel_input_feature = 2>"

/* A matmul of 16 tiles' depth: 4 tiles a core, each of 16 products and its output, and 16 steps. */
#define MATMUL(product) (4 * (16 * ((product) + 8) + 32) + 16 * 100)
/* 65,536 results of 288 products: one tile a core, of 9 tiles' depth. */
#define CONVOLUTION (9 * (32 + 8) + 32 + 9 * 100)

typedef struct example {
    const char *name, *properties, *inputs, *result;
    int64_t cycles;
} example;

static const example tile_work[] = {
    {"ttir.add", "", "256x256xbf16 1x256xbf16", "256x256xbf16", 64},
    /* One row still fills whole tiles, and 65 of them take two rounds. */
    {"ttnn.add", "", "1x2080xf32 1x2080xf32", "1x2080xf32", 128},
    {"ttir.relu", "", "256x256xbf16", "256x256xbf16", 128},
    {"ttir.exp", "", "256x256xbf16", "256x256xbf16", 1024},
    {"ttnn.relu", "", "256x256xbf16" ON_4_CORES, "256x256xbf16" ON_4_CORES, 16 * 128},
    /* One core for each row of 8 tiles. */
    {"ttir.sum", "", "256x256xbf16", "256x1xbf16", 8 * 128},
    {"ttir.softmax", "", "256x256xbf16", "256x256xbf16", 8 * 8 * 128},
    {"ttnn.to_layout", "", "256x256xbf16" ROW_MAJOR, "256x256xbf16", 8 * 256},
    {"ttir.cumsum", "dim = 0", "4x32x32xbf16", "4x32x32xbf16", 128},
    {"ttir.cumsum", "dim = 2", "4x32x32xbf16", "4x32x32xbf16", 400 * 128},
    {"ttir.broadcast", "", "1x256xbf16", "512x256xbf16", 2 * 32},
    {"ttir.permute", "", "2x64x512xbf16", "2x512x64xbf16", 32},
    {"ttir.permute", "", "32x64x32xbf16", "64x32x32xbf16", 2048},
    {"ttir.reshape", "", "256x256xbf16", "128x512xbf16", 2048},
    {"ttir.matmul", "", "256x512xbf16 512x1024xbf16", "256x1024xbf16", MATMUL(32)},
    {"ttir.matmul", "transpose_a = true", "512x256xbf16 512x1024xbf16", "256x1024xbf16",
     MATMUL(32)},
    {"ttir.dot_general", "contract_dims_lhs = array<i64: 0, 2>", "4x256x128xbf16 4x128x1024xbf16",
     "256x1024xbf16", MATMUL(32)},
    {"ttnn.matmul", FIDELITY("hifi4"), "256x512xbf16 512x1024xbf16", "256x1024xbf16", MATMUL(64)},
    {"ttnn.matmul", FIDELITY("lofi"), "256x512xbf16 512x1024xbf16", "256x1024xbf16", MATMUL(16)},
    {"ttnn.matmul", "", "256x512xbf16" BFP8 " 512x1024xbf16" BFP8, "256x1024xbf16", MATMUL(16)},
    {"ttir.conv2d", "", "1x32x32x32xbf16 64x32x3x3xbf16", "1x32x32x64xbf16", CONVOLUTION},
    {"ttir.convolution", HWIO, "1x32x32x32xbf16 3x3x32x64xbf16", "1x32x32x64xbf16", CONVOLUTION},
    {"ttnn.conv2d", "out_channels = 64 : i32", "1x1x1024x32xbf16 1x1x288x64xbf16",
     "1x1x1024x64xbf16", CONVOLUTION},
    {"ttir.conv_transpose2d", "", "1x32x32x32xbf16 32x64x2x2xbf16", "1x64x64x64xbf16",
     4 * (40 + 32) + 100},
    {"ttir.max_pool2d", "kernel = array<i32: 3, 3>", "1x64x64x64xbf16", "1x32x32x64xbf16", 9 * 128},
    {"ttir.scaled_dot_product_attention", "", "8x128x64xbf16 8x256x64xbf16 8x256x64xbf16",
     "8x128x64xbf16", 16 * 40 + 32 + 16 * 100},
    {"ttir.embedding", "", "64xui32 32000x512xbf16", "64x512xbf16", 32},
    {"ttir.update_cache", "", "8x8x128x64xbf16 1x8x32x64xbf16", NULL, 32},
    {"ttnn.get_device", "", "", NULL, 0},
    {"ttir.relu", "", "0x32xbf16", "0x32xbf16", 0},
    {"my.op", "", "512x256xbf16", "32x32xbf16", 128 * 128},
    {"my.op", "cycles = 7", "512x256xbf16", "32x32xbf16", 7},
    {"ttir.matmul", "", "4294967296x4294967296xi8 4294967296x2xi8", "4294967296x2xi8", WF_UNKNOWN},
    {"ttir.softmax", "", "?x32xbf16", "?x32xbf16", WF_UNKNOWN},
};

static const weft_op *op_of(const example *e)
{
    return parse_op(e->name, e->properties, e->inputs, e->result);
}

START_TEST(work_on_tiles)
{
    ck_assert_int_eq(busy_cycles(op_of(&tile_work[_i]), false, round_device()),
                     tile_work[_i].cycles);
}
END_TEST

/* Vela's rates for an Ethos-U55-128. A U65-256 is twice as fast. */
static const example ethos_work[] = {
    {"tosa.add", "", "1200xi8 1200xi8", "1200xi8", 1800},
    {"tosa.mul", "", "1200xi8 1200xi8", "1200xi32", 900},
    {"tosa.clamp", "", "1200xi8", "1200xi8", 600},
    {"ttir.matmul", "", "1x100xi8 100x128xi8", "1x128xi8", 100},
    {"tosa.conv2d", "", "1x8x8x16xi8 32x3x3x16xi8", "1x8x8x32xi32", 8 * 8 * 32 * 9 * 16 / 128},
    {"tosa.depthwise_conv2d", "", "1x8x8x32xi8 3x3x32x1xi8", "1x8x8x32xi32", 8 * 8 * 32 * 9 / 128},
};

START_TEST(work_without_tiles)
{
    const weft_op *op = op_of(&ethos_work[_i]);
    const wf_device *u55 = fixture_device("ethos-u55");
    wf_work work = work_of(op, u55);
    ck_assert_int_eq(busy_cycles(op, false, u55), ethos_work[_i].cycles);
    ck_assert_int_eq(busy_cycles(op, false, fixture_device("ethos-u65")),
                     ethos_work[_i].cycles / 2);
    ck_assert_int_eq(busy_cycles(op, true, u55),
                     strcmp(ethos_work[_i].name, "tosa.clamp") == 0 ? 0 : ethos_work[_i].cycles);
    ck_assert_int_eq(wf_work_scratch(&work, INT64_MAX, u55), 0);
}
END_TEST

static wf_tensor_cost placed_cost_of(const weft_op *op)
{
    wf_placed_op placed = wf_placed_op_of(NULL, wf_op_row_of(&table, op), op, round_device());
    return wf_placed_cost(&placed);
}

/* A 256x256 relu has 128 cycles of work, and 128 KiB on each side. */
static const example kernels[] = {
    {"ttnn.relu", "", "256x256xbf16", "256x256xbf16", 1500 + 262144 / 128},
    {"ttnn.relu", "", "256x256xbf16" IN_L1, "256x256xbf16", 1500 + 131072 / 128},
    {"ttnn.relu", "", "256x256xbf16" IN_L1, "256x256xbf16" IN_L1, 1500 + 128 + 262144 / 8 / 64},
    {"ttnn.relu", "", "256x256xbf16" ON_4_CORES, "256x256xbf16" ON_4_CORES, 1500 + 16 * 128},
    {"ttnn.relu", "", "256x256xbf16" BFP8, "256x256xbf16" BFP8, 1500 + 2 * 64 * 1088 / 128},
    /* One core reads 32 rows and writes a tile. */
    {"ttnn.to_layout", "", "32x32xbf16" ROW_MAJOR, "32x32xbf16", 1500 + 256 + 4096 / 8 + 32 * 50},
    {"ttnn.relu", "cycles = 9", "256x256xbf16", "256x256xbf16", 9},
};

START_TEST(a_kernel_adds_launch_and_traffic)
{
    const weft_op *op = op_of(&kernels[_i]);
    int64_t gap = wf_attr(op, "cycles") ? 0 : round_device()->gap_cycles;
    ck_assert_int_eq(placed_cost_of(op).cycles + gap, kernels[_i].cycles);
}
END_TEST

/* What a planner relies on, for each example on each preset. */
START_TEST(shares_fusion_and_l1_never_cost_more)
{
    const weft_op *op = op_of(&tile_work[_i]);
    const wf_device *device;
    for (size_t i = 0; tile_work[_i].cycles > 0 && (device = wf_device_preset(i)); i++) {
        wf_work work = work_of(op, device);
        wf_storage storage = wf_tensor_storage(wf_operand_type(op, 0), device);
        int64_t whole = busy_cycles(op, false, device), part = 1 + fixture_random(99);
        int64_t share = wf_work_cycles(&work, part, 100, false, device);
        ck_assert_int_le(share, whole);
        ck_assert_int_ge(share + wf_work_cycles(&work, 100 - part, 100, false, device), whole);
        ck_assert_int_le(wf_work_cycles(&work, part, 100, true, device), share);

        wf_kernel_traffic in_dram = {0};
        wf_add_work(&in_dram, &work, part, 100);
        wf_kernel_traffic in_l1 = in_dram;
        wf_add_traffic(&in_dram, storage, part, 100, false);
        wf_add_traffic(&in_l1, storage, part, 100, true);
        ck_assert_int_le(wf_kernel_cycles(share, &in_l1, device),
                         wf_kernel_cycles(share, &in_dram, device));
    }
}
END_TEST

START_TEST(a_linalg_op_costs_its_loop_nest)
{
    weft_module *module = fixture_parse(
        "func.func @f(%a: memref<?x64xi8>, %b: memref<64x32xi8>, %c: memref<?x32xi32>,\n"
        "             %x: tensor<8x100xi32>, %y: tensor<8xi32>) {\n"
        "  linalg.matmul ins(%a, %b : memref<?x64xi8>, memref<64x32xi8>)\n"
        "                outs(%c : memref<?x32xi32>)\n"
        "  %sum = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>,\n"
        "      affine_map<(i, j) -> (i)>], iterator_types = [\"parallel\", \"reduction\"]}\n"
        "      ins(%x : tensor<8x100xi32>) outs(%y : tensor<8xi32>) {\n"
        "  ^body(%in: i32, %out: i32):\n"
        "    %flipped = arith.xori %in, %out : i32\n"
        "    %most = arith.maxsi %flipped, %out : i32\n"
        "    linalg.yield %most : i32\n"
        "  } -> tensor<8xi32>\n"
        "  return\n"
        "}");
    const wf_device *u55 = fixture_device("ethos-u55");
    const weft_op *matmul = fixture_op(module, "linalg.matmul", 0);
    wf_ints shapes[] = {WF_INTS(10, 64), WF_INTS(64, 32), WF_INTS(10, 32)};
    ck_assert_int_eq(wf_linalg_cycles(matmul, shapes, u55), 100 + 10 * 64 * 32 / 128);
    ck_assert_int_eq(wf_linalg_cycles(matmul, NULL, u55), WF_UNKNOWN);
    table = (wf_op_table){.arena = fixture_arena()};
    /* 800 iterations of two operations, at two a cycle. */
    ck_assert_int_eq(busy_cycles(fixture_op(module, "linalg.generic", 0), false, u55), 800);
}
END_TEST

static int64_t scratch_within(const weft_op *op, int64_t limit)
{
    wf_work work = work_of(op, round_device());
    return wf_work_scratch(&work, limit, round_device());
}

START_TEST(a_matmul_takes_the_blocks_that_fit)
{
    const char *inputs = "1024x2048xbf16 2048x2048xbf16", *result = "1024x2048xbf16";
    const weft_op *op = parse_op("ttir.matmul", "", inputs, result);
    ck_assert_int_eq(scratch_within(op, INT64_MAX), 2 * (4 * 8 + 8 * 8 + 4 * 8) * 2048);
    for (int64_t limit = 0; limit < 600000; limit += 4099) {
        ck_assert_int_le(scratch_within(op, limit), wf_max(limit, 12 * 2048));
        ck_assert_int_ge(scratch_within(op, limit), 12 * 2048);
    }
    op = parse_op("ttnn.matmul",
                  "matmul_program_config = #ttnn.matmul_multi_core_reuse_program_config<"
                  "in0_block_w = 2, per_core_m = 3, per_core_n = 5>",
                  inputs, result);
    ck_assert_int_eq(scratch_within(op, INT64_MAX), 2 * (3 * 2 + 2 * 5 + 3 * 5) * 2048);
    ck_assert_int_eq(scratch_within(parse_op("ttir.relu", "", "4xf32", "4xf32"), 0), 6 * 4096);
}
END_TEST

static int64_t dram_bytes(const char *name, const char *properties, const char *inputs,
                          const char *result)
{
    return placed_cost_of(parse_op(name, properties, inputs, result)).dram_bytes;
}

START_TEST(an_operand_used_in_part_moves_only_that_part)
{
    ck_assert_int_eq(dram_bytes("ttir.embedding", "", "64xui32 32000x512xbf16", "64x512xbf16"),
                     8192 + 65536 + 65536);
    ck_assert_int_eq(dram_bytes("ttir.embedding", "", "4096xui32 32x32xbf16", "4096x32xbf16"),
                     524288 + 2048 + 262144);
    ck_assert_int_eq(
        dram_bytes("ttir.update_cache", "", "8x8x128x64xbf16 1x8x32x64xbf16", "8x8x128x64xbf16"),
        32768 + 32768);
    ck_assert_int_eq(dram_bytes("my.touch", "", "32x32xbf16", NULL), 2 * 2048);
    /* Two users have three blocks each, of a thousand. */
    ck_assert_int_eq(dram_bytes("ttnn.paged_scaled_dot_product_attention_decode", "",
                                "1x2x32x32xbf16 1000x1x32x32xbf16 1000x1x32x32xbf16 2x3xsi32",
                                "1x2x32x32xbf16"),
                     4096 + 2 * 6 * 2048 + 4096 + 4096);
}
END_TEST

START_TEST(only_a_constant_of_many_values_is_loaded)
{
    ck_assert_int_eq(dram_bytes("ttir.constant", "value = dense<1.0> : tensor<2xf32>", "", "2xf32"),
                     4096);
    ck_assert_int_eq(
        dram_bytes("ttir.constant", "value = dense<[1.0, 2.0]> : tensor<2xf32>", "", "2xf32"),
        8192);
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

START_TEST(an_empty_tensor_that_was_filled_is_no_destination)
{
    static const char *const users[] = {"ttnn.deallocate", "ttir.fill_cache", "my.fill"};
    weft_module *module =
        fixture_parse(wf_format(fixture_arena(),
                                "!t = tensor<4x4xf32>\n"
                                "func.func @f(%%x: !t) {\n"
                                "  %%e = ttir.empty() : !t\n"
                                "  \"%s\"(%%e) : (!t) -> ()\n"
                                "  %%y = \"ttir.linear\"(%%x, %%x, %%e) : (!t, !t, !t) -> !t\n"
                                "  return\n"
                                "}",
                                users[_i]));
    const weft_op *op = fixture_op(module, "ttir.linear", 0);
    table = (wf_op_table){.arena = fixture_arena()};
    ck_assert_uint_eq(wf_input_count(wf_op_row_of(&table, op), op), _i ? 3 : 2);
}
END_TEST

START_TEST(rows_for_one_dialect_build_on_those_for_both)
{
    const weft_op *op = parse_op("ttir.matmul", "", "4x4xf32 4x4xf32", "4x4xf32");
    fixture_context()->op_table = wf_source_copy(
        fixture_arena(), "rows",
        WF_STR("{\"ttnn.matmul\" = {scratch = 64}, matmul = {dram_results}, \"my.op\" = {kind = "
               "\"movement\", partial = [0, 2], dram_operands = \"all\"}}"));
    ck_assert(wf_op_table_load(&table, wf_module_of(op)));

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

START_TEST(a_user_overrides_rates_rules_and_scratch)
{
    const weft_op *op = parse_op("ttir.matmul", "", "1024x1024xf32 1024x1024xf32", "1024x1024xf32");
    fixture_context()->op_table = wf_source_copy(
        fixture_arena(), "rows",
        WF_STR("{matmul = {no_l1_result = false, scratch_tiles = 2}, relu = {rate = \"function\", "
               "no_l1_result = \"it is slow\", like_result = [0]}}"));
    ck_assert_ptr_nonnull(
        wf_op_row_named(&table, fixture_context(), WF_STR("matmul"))->no_l1_result);
    ck_assert(wf_op_table_load(&table, wf_module_of(op)));
    ck_assert_ptr_null(wf_op_row_of(&table, op)->no_l1_result);
    ck_assert_int_eq(scratch_within(op, INT64_MAX), 2 * 4096);
    const wf_op_row *relu = wf_op_row_named(&table, fixture_context(), WF_STR("ttnn.relu"));
    ck_assert(relu->rate == WF_RATE_FUNCTION && relu->like_result == WF_OPERAND(0));
    ck_assert_str_eq(relu->no_l1_result, "it is slow");

    fixture_context()->op_table =
        wf_source_copy(fixture_arena(), "rows", WF_STR("{relu = {rate = \"fast\"}}"));
    ck_assert(!wf_op_table_load(&table, wf_module_of(op)));
    ASSERT_CONTAINS(fixture_diagnostics(), "1:10: error: 'rate' must be one of \"usual\", \"add\"");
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
    tcase_add_loop_test(tests, work_on_tiles, 0, WF_COUNT_OF(tile_work));
    tcase_add_loop_test(tests, work_without_tiles, 0, WF_COUNT_OF(ethos_work));
    tcase_add_loop_test(tests, a_kernel_adds_launch_and_traffic, 0, WF_COUNT_OF(kernels));
    tcase_add_loop_test(tests, shares_fusion_and_l1_never_cost_more, 0, WF_COUNT_OF(tile_work));
    tcase_add_test(tests, a_linalg_op_costs_its_loop_nest);
    tcase_add_test(tests, a_matmul_takes_the_blocks_that_fit);
    tcase_add_test(tests, a_user_overrides_rates_rules_and_scratch);
    tcase_add_test(tests, an_operand_used_in_part_moves_only_that_part);
    tcase_add_test(tests, only_a_constant_of_many_values_is_loaded);
    tcase_add_test(tests, a_destination_is_one_operand_too_many_of_the_type_of_the_result);
    tcase_add_loop_test(tests, an_empty_tensor_that_was_filled_is_no_destination, 0, 3);
    tcase_add_test(tests, rows_for_one_dialect_build_on_those_for_both);
    tcase_add_test(tests, each_kind_has_plain_defaults);
    return suite;
}
