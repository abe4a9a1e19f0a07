/* The costs of TTNN's kernels by where their tensors lie, against figures worked out by hand. */
#include "support/fixture.h"
#include "target/placed_cost.h"

/* 64 cores. A product takes 32 cycles, an addition 64 and a tile of bf16 64 on a link. */
static const wf_device *round_device(void)
{
    return fixture_device(
        "wormhole launch_cycles=1000 gap_cycles=500 dma_bytes_per_cycle=256 dram_efficiency=0.25 "
        "read_efficiency=0.5 bank_efficiency=1 dram_banks=8 page_cycles=8 noc_bytes_per_cycle=8 "
        "link_bytes_per_cycle=32 multicast_bytes_per_cycle=64 block_cycles=100 row_cycles=50 "
        "product_cycles=0 add_cost=2 vector_cost=4 function_cost=32 move_cost=1");
}

#define STORED(shape, element)                                                           \
    "tensor<" shape "xbf16,#ttnn.ttnn_layout<(d0,d1)->(d0,d1),<1x1>,memref<1x1x" element \
    ",#ttnn.buffer_type<dram>>,<interleaved>>>"
#define TILED(shape) STORED(shape, "!ttcore.tile<32x32,bf16>")
#define PACKED(shape) STORED(shape, "!ttcore.tile<32x32,bfp_bf4>")

static const wf_placement dram = {.space = WF_SPACE_DRAM}, interleaved = {.space = WF_SPACE_L1};

static wf_placement shards(int64_t rows, int64_t columns)
{
    return (wf_placement){WF_SPACE_L1, rows, columns, 0};
}

/* An op on two inputs. */
static wf_placed_op op_of(const char *name, const char *attributes, const char *left,
                          const char *right, const char *result)
{
    wf_arena *arena = fixture_arena();
    weft_module *module = fixture_parse(wf_format(
        arena,
        "func.func @f(%%a: %s, %%b: %s) {\n\"%s\"(%%a, %%b) {%s} : (%s, %s) -> %s\nreturn\n}", left,
        right, name, attributes, left, right, result));
    const weft_op *op = fixture_op(module, name, 0);
    wf_op_table *table = WF_NEW(arena, wf_op_table);
    table->arena = arena;
    return wf_placed_op_of(arena, wf_op_row_of(table, op), op, round_device());
}

static int64_t cycles_with(wf_placed_op op, wf_placement left, wf_placement right,
                           wf_placement result)
{
    op.operands[0].placement = left;
    op.operands[1].placement = right;
    op.results[0].placement = result;
    return wf_placed_cost(&op).cycles;
}

#define CONFIG(kernel, fields) \
    "matmul_program_config = #ttnn.matmul_multi_core_reuse" kernel "_program_config<" fields ">"

START_TEST(a_config_is_read_in_each_form)
{
    wf_placed_op op =
        op_of("ttnn.matmul",
              CONFIG("_multi_cast_1d",
                     "compute_with_storage_grid_size = #ttnn.core_coord<8, 7>, in0_block_w = 2, "
                     "out_subblock_h = 1, out_subblock_w = 3, out_block_w = 6, per_core_m = 4, "
                     "per_core_n = 12, fuse_batch = true, mcast_in0 = false"),
              TILED("32x32"), TILED("32x32"), TILED("32x32"));
    wf_matmul_config c = op.config;
    ck_assert_int_eq(c.kernel, WF_MATMUL_1D);
    ck_assert(c.grid_x == 8 && c.grid_y == 7 && c.in0_block_w == 2 && c.out_subblock_w == 3);
    ck_assert(c.out_block_h == 4 && c.out_block_w == 6 && c.per_core_n == 12);
    ck_assert(c.fuse_batch && !c.mcast_in0 && !c.has_activation);
    const char *const others[] = {[WF_MATMUL_UNCONFIGURED] = "",
                                  [WF_MATMUL_REUSE] = CONFIG("", "per_core_m = 1"),
                                  [WF_MATMUL_1D] = CONFIG("_multi_cast_1d", "per_core_m = 1"),
                                  [WF_MATMUL_2D] = CONFIG("_multi_cast", "per_core_m = 1"),
                                  [WF_MATMUL_DRAM_SHARDED] =
                                      CONFIG("_multi_cast_dram_sharded", "per_core_m = 1"),
                                  [WF_MATMUL_OTHER] = CONFIG("_new", "per_core_m = 1")};
    for (size_t i = 0; i < WF_COUNT_OF(others); i++) {
        op = op_of("ttnn.matmul", others[i], TILED("32x32"), TILED("32x32"), TILED("32x32"));
        ck_assert_uint_eq(op.config.kernel, i);
        ck_assert_int_gt(wf_placed_cost(&op).cycles, 1000);
    }
}
END_TEST

static wf_matmul_config row_config(wf_matmul_kernel kernel, int64_t depth, int64_t share)
{
    return (wf_matmul_config){kernel,
                              .in0_block_w = depth,
                              .per_core_m = 1,
                              .per_core_n = share,
                              .fuse_batch = true,
                              .mcast_in0 = true};
}

/* One row of 64 tiles, times 64 x 64. */
START_TEST(a_matmul_waits_for_its_slowest_part)
{
    wf_placed_op op =
        op_of("ttnn.matmul", "", TILED("32x2048"), TILED("2048x2048"), TILED("32x2048"));
    /* Two cores each read 8 x 32 tiles in each of 8 steps. */
    op.config = row_config(WF_MATMUL_1D, 8, 32);
    ck_assert_int_eq(cycles_with(op, shards(1, 32), dram, shards(1, 32)),
                     1000 + 256 * 32 + 8 * (100 + 256 * 64));
    /* On 64 cores, DRAM gives 128 bytes a cycle. */
    op.config = row_config(WF_MATMUL_1D, 8, 1);
    ck_assert_int_eq(cycles_with(op, shards(1, 8), dram, shards(1, 1)), 1000 + 8 * 32 + 4096 * 16);
    /* With the weights in L1, each of 64 thin steps waits for a multicast. */
    op.config = row_config(WF_MATMUL_1D, 1, 1);
    ck_assert_int_eq(cycles_with(op, shards(1, 8), interleaved, shards(1, 1)),
                     1000 + 32 + 64 * (200 + 32));
    /* A core beside each of 8 banks gets all of the DRAM's rate, whatever the input's cores. */
    op.config = row_config(WF_MATMUL_DRAM_SHARDED, 8, 1);
    wf_placement banks = {WF_SPACE_DRAM, 64, 8, 0};
    ck_assert_int_eq(cycles_with(op, shards(1, 8), banks, shards(1, 1)),
                     1000 + (200 + 8 * 32) + 4096 * 8);

    /* Small tiles take 8 cycles each all the same, and on 8 cores the products take longest. */
    op = op_of("ttnn.matmul", "", TILED("32x2048"), PACKED("2048x2048"), TILED("32x2048"));
    op.config = row_config(WF_MATMUL_1D, 8, 1);
    ck_assert_int_eq(cycles_with(op, shards(1, 8), dram, shards(1, 1)), 1000 + 8 * 32 + 4096 * 8);
    op.config = row_config(WF_MATMUL_DRAM_SHARDED, 8, 1);
    ck_assert_int_eq(cycles_with(op, shards(1, 8), banks, shards(1, 1)),
                     1000 + (200 + 8 * 32) + 512 * 32 + 8 * 64);
}
END_TEST

START_TEST(smaller_blocks_read_an_input_again)
{
    wf_placed_op op = op_of("ttnn.matmul", "", TILED("512x64"), TILED("64x512"), TILED("512x512"));
    op.config =
        (wf_matmul_config){WF_MATMUL_2D, .in0_block_w = 2, .per_core_m = 2, .per_core_n = 2};
    ck_assert_int_eq(wf_placed_cost(&op).dram_bytes, (32 + 32 + 256) * 2048);
    op.config.out_block_h = 1;
    ck_assert_int_eq(wf_placed_cost(&op).dram_bytes, (32 + 2 * 32 + 256) * 2048);
}
END_TEST

START_TEST(an_activation_costs_the_same_wherever_it_is_named)
{
    const char *const forms[] = {
        CONFIG("_multi_cast", "per_core_m = 1"),
        CONFIG("_multi_cast", "fused_activation = #ttnn.unary_with_param<op_type = relu>"),
        CONFIG("_multi_cast", "fused_activation = #ttnn.unary_with_param<op_type = silu>"),
        CONFIG("_multi_cast", "fused_activation = <op_type = gelu>"),
        CONFIG("_multi_cast", "per_core_m = 1") ", activation = \"silu\""};
    wf_placed_op op =
        op_of("ttnn.matmul", forms[_i], TILED("32x32"), TILED("32x32"), TILED("32x32"));
    ck_assert_int_eq(cycles_with(op, shards(1, 1), interleaved, shards(1, 1)),
                     1000 + 32 + (100 + 64) + (_i > 1) * 1024);
}
END_TEST

/* A row of 64 tiles, each of 4 passes at 128 cycles. */
START_TEST(cores_share_the_row_of_a_norm_whose_input_is_sharded)
{
    wf_placed_op op =
        op_of("ttnn.rms_norm", "", TILED("32x2048"), TILED("1x2048"), TILED("32x2048"));
    ck_assert_int_eq(cycles_with(op, shards(1, 4), interleaved, shards(1, 4)),
                     1000 + 4 * 512 + (200 + 16 * 64) + 4 * 64);
    int64_t alone = 1000 + 64 * 512 + 3 * 64 * 64;
    ck_assert_int_eq(cycles_with(op, interleaved, interleaved, interleaved), alone);
    ck_assert_int_eq(cycles_with(op, interleaved, interleaved, shards(1, 4)), alone);
}
END_TEST

START_TEST(an_operand_that_lies_otherwise_costs_a_reshard)
{
    wf_placed_op op = op_of("ttnn.add", "", TILED("256x256"), TILED("256x256"), TILED("256x256"));
    wf_placement rows = shards(1, 8), columns = shards(8, 1), blocks = shards(1, 1);
    int64_t matched = cycles_with(op, rows, rows, rows);
    ck_assert_int_eq(matched, 1000 + 8 * 64);
    /* The 8 cores send 8 tiles each, however many receive. */
    ck_assert_int_eq(wf_reshard_cost(op.operands[0], blocks, op.device).cycles, 1000 + 8 * 64);
    ck_assert_int_eq(cycles_with(op, rows, columns, rows), matched + 500 + 1000 + 8 * 64);
    ck_assert_int_eq(cycles_with(op, rows, rows, columns), matched + 2 * (500 + 1000 + 8 * 64));
    wf_placement in_a_line = rows, in_two_lines = rows;
    in_a_line.cores_across = 8;
    in_two_lines.cores_across = 4;
    ck_assert_int_gt(cycles_with(op, in_a_line, in_two_lines, in_a_line), matched + 1500);
}
END_TEST

START_TEST(narrow_shards_of_rows_move_piece_by_piece)
{
    wf_placed_tensor rows = {{.bytes = 2}, 64, 256, interleaved, true};
    ck_assert_int_eq(wf_reshard_cost(rows, shards(16, 256), round_device()).cycles,
                     1000 + 4 * 32 + 256 + 16 * 50);
    ck_assert_int_eq(wf_reshard_cost(rows, shards(64, 64), round_device()).cycles,
                     1000 + 4 * 32 + 256 + 64 * 50);
}
END_TEST

START_TEST(a_convolution_copies_what_is_not_in_shards)
{
    wf_placed_op op = op_of("ttnn.conv2d", "out_channels = 32 : i32", TILED("2048x32"),
                            TILED("288x32"), TILED("2048x32"));
    wf_placement rows = shards(1, 1);
    /* In each of 3 steps, 3 tiles of weights are read and multicast. */
    int64_t alone = 1000 + 3 * (32 + 64) + 3 * (200 + 3 * (64 + 32));
    int64_t copy = 500 + 1000 + 32 + 256;
    ck_assert_int_eq(cycles_with(op, rows, dram, rows), alone);
    ck_assert_int_eq(cycles_with(op, interleaved, dram, rows), alone + copy);
    ck_assert_int_eq(cycles_with(op, interleaved, dram, interleaved), alone + 2 * copy);
}
END_TEST

static wf_placement any_placement(const wf_placed_tensor *tensor)
{
    return fixture_random(2) ? dram
                             : shards(wf_ceil_div(tensor->rows, 1 + fixture_random(8)),
                                      wf_ceil_div(tensor->columns, 1 + fixture_random(8)));
}

/* What --optimize-layouts relies on. */
START_TEST(interleaved_l1_never_costs_more_than_dram)
{
    static const char *const names[] = {"ttnn.add", "ttnn.matmul", "ttnn.rms_norm", "ttnn.concat",
                                        "ttnn.conv2d"};
    fixture_seed((uint64_t)_i);
    wf_placed_op op = op_of(names[_i], "out_channels = 512 : i32", TILED("512x512"),
                            TILED("512x512"), TILED("512x512"));
    wf_placed_tensor *tensors[] = {&op.operands[0], &op.operands[1], &op.results[0]};
    for (int round = 0; round < 300; round++) {
        for (size_t i = 0; i < WF_COUNT_OF(tensors); i++)
            tensors[i]->placement = any_placement(tensors[i]);
        op.config = row_config((wf_matmul_kernel)fixture_random(WF_MATMUL_DRAM_SHARDED),
                               1 + fixture_random(16), 1 + fixture_random(16));
        wf_placed_tensor *moved = tensors[fixture_random(3)];
        moved->placement = dram;
        int64_t before = wf_placed_cost(&op).cycles;
        moved->placement = interleaved;
        ck_assert_int_gt(wf_placed_cost(&op).cycles, 1000);
        ck_assert_int_le(wf_placed_cost(&op).cycles, before);
    }
}
END_TEST

Suite *placed_cost_suite(void)
{
    Suite *suite = suite_create("placed_cost");
    TCase *tests = fixture_case(suite, "placed_cost");
    tcase_add_test(tests, a_config_is_read_in_each_form);
    tcase_add_test(tests, a_matmul_waits_for_its_slowest_part);
    tcase_add_test(tests, smaller_blocks_read_an_input_again);
    tcase_add_loop_test(tests, an_activation_costs_the_same_wherever_it_is_named, 0, 5);
    tcase_add_test(tests, cores_share_the_row_of_a_norm_whose_input_is_sharded);
    tcase_add_test(tests, an_operand_that_lies_otherwise_costs_a_reshard);
    tcase_add_test(tests, narrow_shards_of_rows_move_piece_by_piece);
    tcase_add_test(tests, a_convolution_copies_what_is_not_in_shards);
    tcase_add_loop_test(tests, interleaved_l1_never_costs_more_than_dram, 0, 5);
    return suite;
}
