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
    {"", "memref<70xi1, \"l1\">", NULL, 1024, 3072},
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
    /* Flat, and up to the last element of a strided buffer. */
    {"ethos-u55", "memref<5x7xi8, \"l1\">", NULL, 48, 35},
    {"ethos-u55 grid=2x1", "memref<100xi8, \"l1\">", NULL, 64, 100},
    {"ethos-u55", "memref<4x4xi8, strided<[100, 1], offset: 10>, \"l1\">", NULL, 320, 16},
    {"grid=1x1", "memref<32x32xf32, strided<[64, 1]>, \"l1\">", NULL, 8192, 4096},
    /* Never a guess. */
    {"ethos-u55", "memref<4x4xi8, strided<[?, 1]>, \"l1\">", NULL, WF_UNKNOWN, 16},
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

Suite *footprint_suite(void)
{
    Suite *suite = suite_create("footprint");
    TCase *tests = fixture_case(suite, "footprint");
    tcase_add_loop_test(tests, buffers_take_the_bytes_worked_out_for_them, 0, WF_COUNT_OF(cases));
    tcase_add_test(tests, only_l1_scalars_lie_in_tiles);
    return suite;
}
