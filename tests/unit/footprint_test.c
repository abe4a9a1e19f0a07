#include "support/fixture.h"
#include "target/footprint.h"

#define LAYOUT(grid, shard, memory)                                     \
    "#ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <" grid ">, memref<" shard \
    ", #ttnn.buffer_type<l1>>, <" memory ">>"
#define TILE(data) "!ttcore.tile<32x32, " data ">"

static const struct {
    const char *device, *type, *layout;
    int64_t reserved, stored;
} cases[] = {
    /* Interleaved pages go over the device's cores, whatever grid the layout names. */
    {"", "tensor<320x416xbf16, " LAYOUT("1x1", "10x13x" TILE("bf16"), "interleaved") ">", NULL,
     6144, 266240},
    {"", "tensor<320x416xbf16, " LAYOUT("8x8", "1x3x" TILE("bf16"), "interleaved") ">", NULL, 6144,
     266240},
    {"blackhole", "memref<320x416xbf16, \"l1\">", NULL, 4096, 266240},
    /* A row is one page, padded to 16 B. */
    {"", "tensor<1x1024xbf16, " LAYOUT("8x8", "1x16xbf16", "interleaved") ">", NULL, 2048, 2048},
    {"l1_align=1", "memref<65x3xi64, \"l1\">", NULL, 64, 1560},
    /* Tiles pad the last two dims of each batch. */
    {"grid=1x1", "memref<2x3x20x40xbf16, \"l1\">", NULL, 24576, 24576},
    {"", "memref<3x32768x32768xbf16>", NULL, 100663296, 6442450944},
    {"", "memref<f32, \"l1\">", NULL, 4096, 4096},
    {"", "memref<70xi1, \"l1\">", NULL, 2048, 6144},
    {"", "memref<0x64xf32, \"l1\">", NULL, 0, 0},
    {"grid=1x1 tile=16x8", "memref<17x9xf32, \"l1\">", NULL, 2048, 2048},
    /* Block floats, by the tensor's element type, by weft.layout, and counted in tiles. */
    {"", "tensor<96x160x" TILE("bfp_bf8") ">", NULL, 1088, 16320},
    {"", "memref<96x160xbf16, \"l1\">", LAYOUT("8x8", "1x1x" TILE("bfp_bf4"), "interleaved"), 576,
     8640},
    {"blackhole", "memref<3x5x" TILE("bfp_bf2") ", \"l1\">", NULL, 320, 4800},
    /* A shard counts as written, unless that is too small. */
    {"", "memref<160x32xbf16, \"l1\">", LAYOUT("4x4", "2x1x" TILE("bf16"), "block_sharded"), 4096,
     10240},
    {"", "memref<160x32xbf16, \"l1\">", LAYOUT("4x4", "3x1x" TILE("bf16"), "block_sharded"), 6144,
     10240},
    {"", "memref<160x32xbf16, \"l1\">", LAYOUT("4x4", "1x1x" TILE("bf16"), "block_sharded"), 4096,
     10240},
    {"", "memref<2x2x3x1x" TILE("f32") ", #ttcore.shard<4096x4096, 1>, \"l1\">", NULL, 12288,
     49152},
    /* The rows of a shard are pages too, and so are padded. */
    {"l1_align=1", "memref<64x3xf32, \"l1\">", LAYOUT("4x1", "16x3xf32", "height_sharded"), 256,
     768},
    {"l1_align=1", "memref<4x64xi1, \"l1\">", LAYOUT("1x2", "4x32xi1", "width_sharded"), 256, 512},
    /* The map decides the tiles: 1x32 of them here, and not 5x1. */
    {"",
     "tensor<5x32x4xf32, #ttnn.ttnn_layout<(d0, d1, d2) -> (d0, d1 * 32 + d2), <1x1>, "
     "memref<1x1x" TILE("f32") ">, <interleaved>>>",
     NULL, 4096, 131072},
    /* Twelve shards of 1x2 tiles on eight cores. */
    {"",
     "tensor<3x64x128xbf16, #ttnn.ttnn_nd_layout<<2x4>, memref<1x1x2x" TILE(
         "bf16") ", #ttnn.buffer_type<l1>>, <block_sharded>, <row_major>, <round_robin_1d>>>",
     NULL, 8192, 49152},
    /* Each core holds every buffer of a shard or a circular buffer, with any gaps between rows. */
    {"", "memref<2x2x3x1x" TILE("f32") ", #ttcore.shard<4096x4096, 3>, \"l1\">", NULL, 36864,
     49152},
    {"", "memref<4x10xf32, #ttcore.cb_layout<64x4, 2>, \"l1\">", NULL, 512, 160},
    /* Quantised elements, and the padded exponents of a small tile. */
    {"ethos-u55", "memref<64x!quant.uniform<u16<0:1023>:f32, 0.5>, \"l1\">", NULL, 128, 128},
    {"", "tensor<32x32x!quant.uniform<i32:f32, 0.5>>", NULL, 4096, 4096},
    {"l1_align=1", "tensor<2x32x!ttcore.tile<2x32, bfp_bf4>>", NULL, 48, 48},
    /* A map gives the shape of the buffer. */
    {"ethos-u55", "memref<9x3xi32, affine_map<(d0, d1) -> (d0 floordiv 4, d1, d0 mod 4)>, \"l1\">",
     NULL, 144, 144},
    {"ethos-u55", "memref<4x8xi8, affine_map<(d0, d1) -> (d1, d0 * 2 + 1)>, \"l1\">", NULL, 64, 64},
    /* Flat, and up to the last element of a strided buffer. */
    {"ethos-u55", "memref<5x7xi8, \"l1\">", NULL, 48, 35},
    {"ethos-u55 grid=2x1", "memref<100xi8, \"l1\">", NULL, 64, 100},
    {"ethos-u55", "memref<4x4xi8, strided<[100, 1], offset: 10>, \"l1\">", NULL, 320, 16},
    {"grid=1x1", "memref<32x32xf32, strided<[64, 1]>, \"l1\">", NULL, 8192, 4096},
    /* Never a guess. */
    {"ethos-u55", "memref<4x4xi8, strided<[?, 1]>, \"l1\">", NULL, WF_UNKNOWN, 16},
    {"", "memref<9xi8, affine_map<(d0)[s0] -> (d0 floordiv s0, d0 mod s0)>, \"l1\">", NULL,
     WF_UNKNOWN, WF_UNKNOWN},
    {"", "memref<4xi8, #vendor.packed<2>, \"l1\">", NULL, WF_UNKNOWN, WF_UNKNOWN},
    {"", "tensor<4xi8, #vendor.sparse>", NULL, WF_UNKNOWN, WF_UNKNOWN},
    {"", "memref<?x4xf32, \"l1\">", NULL, WF_UNKNOWN, WF_UNKNOWN},
    {"", "memref<*xf32, \"l1\">", NULL, WF_UNKNOWN, WF_UNKNOWN},
    {"", "tensor<4x!x.thing>", NULL, WF_UNKNOWN, WF_UNKNOWN},
    {"", "tensor<4xf32, #ttnn.ttnn_layout<odd>>", NULL, WF_UNKNOWN, WF_UNKNOWN},
    {"ethos-u55", "memref<4294967296x4294967296xi8, \"l1\">", NULL, WF_UNKNOWN, WF_UNKNOWN},
};

START_TEST(buffers_take_the_bytes_worked_out_for_them)
{
    weft_module *module = fixture_parse("");
    const wf_device *device = fixture_device(cases[_i].device);
    const wf_term *type = fixture_term(module, cases[_i].type);
    const wf_term *layout = cases[_i].layout ? fixture_term(module, cases[_i].layout) : NULL;
    ck_assert_int_eq(wf_l1_bytes(type, layout, device), cases[_i].reserved);
    ck_assert_int_eq(wf_dram_bytes(type, layout, device), cases[_i].stored);
}
END_TEST

START_TEST(only_l1_scalars_lie_in_tiles)
{
    weft_module *module = fixture_parse("");
    const wf_device *tiled = fixture_device("tile=16x32");
    const wf_term *in_l1 = fixture_term(module, "memref<64x64xbf16, \"l1\">");
    const wf_term *rows = fixture_term(module, LAYOUT("8x8", "1x64xbf16", "interleaved"));
    wf_cell tile = wf_l1_tile(in_l1, NULL, tiled);
    ck_assert(tile.height == 16 && tile.width == 32 && tile.bytes == 1024);
    ck_assert(!wf_is_tile(wf_l1_tile(in_l1, rows, tiled)));
    ck_assert(!wf_is_tile(wf_l1_tile(in_l1, NULL, fixture_device("ethos-u55"))));
    ck_assert(!wf_is_tile(wf_l1_tile(fixture_term(module, "memref<64x64xbf16>"), NULL, tiled)));
}
END_TEST

#define IN_DRAM(map, shard) ", #ttnn.ttnn_layout<" map ", <1x1>, memref<" shard ">, <interleaved>>>"

static const struct {
    const char *device, *from, *to;
    bool is_view;
} reshapes[] = {
    {"", "tensor<3x64x32xf32>", "tensor<192x32xf32>", true},
    {"", "tensor<3x10x32xf32>", "tensor<30x32xf32>", false},
    {"", "tensor<32x64xf32>", "tensor<64x32xf32>", false},
    {"ethos-u55", "tensor<32x64xf32>", "tensor<64x32xf32>", true},
    {"", "tensor<3x32x32xf32" IN_DRAM("(d0, d1, d2) -> (d0 * 32 + d1, d2)", "3x1x" TILE("f32")),
     "tensor<96x32xf32>", true},
    {"", "tensor<3x32x32xf32" IN_DRAM("(d0, d1, d2) -> (d0, d1 * 32 + d2)", "1x32x" TILE("f32")),
     "tensor<96x32xf32>", false},
    {"", "tensor<1x32xf32" IN_DRAM("(d0, d1) -> (d0, d1)", "1x32xf32"), "tensor<32xf32>", false},
    {"", "tensor<?x32xf32>", "tensor<?x32xf32>", false},
};

START_TEST(a_reshape_is_a_view_only_if_no_element_moves)
{
    weft_module *module = fixture_parse("");
    ck_assert(wf_same_storage(fixture_term(module, reshapes[_i].from),
                              fixture_term(module, reshapes[_i].to),
                              fixture_device(reshapes[_i].device)) == reshapes[_i].is_view);
}
END_TEST

Suite *footprint_suite(void)
{
    Suite *suite = suite_create("footprint");
    TCase *tests = fixture_case(suite, "footprint");
    tcase_add_loop_test(tests, buffers_take_the_bytes_worked_out_for_them, 0, WF_COUNT_OF(cases));
    tcase_add_test(tests, only_l1_scalars_lie_in_tiles);
    tcase_add_loop_test(tests, a_reshape_is_a_view_only_if_no_element_moves, 0,
                        WF_COUNT_OF(reshapes));
    return suite;
}
