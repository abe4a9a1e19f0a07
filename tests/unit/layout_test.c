/* Shard arithmetic against counting cells, and the passes on random layouts. testdata/layouts
 * has the worked cases. */
#include "ir/type.h"
#include "support/fixture.h"
#include "target/layout.h"

enum {
    MOST_DIMS = 4
};

static wf_ints random_extents(size_t count, int64_t most)
{
    int64_t *items = WF_NEW_ARRAY(fixture_arena(), int64_t, count);
    for (size_t i = 0; i < count; i++)
        items[i] = 1 + fixture_random(most);
    return (wf_ints){items, count};
}

/* The rows and columns of cells that hold any element. Each batch starts on a new row of cells. */
static void count_cells(wf_ints shape, wf_cell cell, int64_t *rows, int64_t *columns)
{
    int64_t width = shape.count > 0 ? shape.items[shape.count - 1] : 1;
    int64_t height = shape.count > 1 ? shape.items[shape.count - 2] : 1;
    *rows = *columns = 0;
    for (int64_t row = 0; row < wf_product(shape.items, shape.count) / width; row++)
        *rows += row % height % wf_max(cell.height, 1) == 0;
    for (int64_t column = 0; column < width; column++)
        *columns += column % wf_max(cell.width, 1) == 0;
}

static bool is_least_share(int64_t share, int64_t total, int64_t cores)
{
    return share * cores >= total && (share - 1) * cores < total;
}

static bool divides_rightly(const wf_shard *shard, wf_ints grid, int64_t rows, int64_t columns)
{
    int64_t used = 0;
    for (int64_t y = 0; y < grid.items[0]; y++)
        for (int64_t x = 0; x < grid.items[1]; x++)
            used += y * shard->items[0] < rows && x * shard->items[1] < columns;
    return is_least_share(shard->items[0], rows, grid.items[0]) &&
           is_least_share(shard->items[1], columns, grid.items[1]) && shard->used_cores == used;
}

START_TEST(a_shard_is_the_least_that_holds_the_tensor)
{
    for (int round = 0; round < 5000; round++) {
        wf_ints shape = random_extents((size_t)fixture_random(MOST_DIMS + 1), 9);
        wf_cell tile = {1 + fixture_random(4), 1 + fixture_random(4), 1};
        wf_sharding sharding = {.grid = random_extents(2, 5),
                                .cell = fixture_random(3) ? tile : (wf_cell){.bytes = 1},
                                .l1_interleaved = fixture_random(2)};
        wf_shard shard;
        int64_t rows, columns, cores = wf_product(sharding.grid.items, 2);
        count_cells(shape, sharding.cell, &rows, &columns);
        bool right =
            !wf_shard_of(shape, &sharding, &shard) && shard.count == 2 &&
            (sharding.l1_interleaved
                 ? shard.items[0] == 1 && is_least_share(shard.items[1], rows * columns, cores)
                 : divides_rightly(&shard, sharding.grid, rows, columns));
        if (!right)
            ck_abort_msg("round %d: %s", round, wf_spell_shape(fixture_arena(), shape));
    }
}
END_TEST

START_TEST(there_is_no_shard_for_what_cannot_be_stored)
{
    wf_sharding sharding = {.grid = WF_INTS(8, 8), .cell = {.bytes = 2}};
    wf_shard shard;
    ck_assert_str_eq(wf_shard_of(WF_INTS(4, WF_UNKNOWN), &sharding, &shard), "a dim is dynamic");
    ck_assert_str_eq(wf_shard_of(WF_INTS(-4), &sharding, &shard), "a dim is negative");
    ck_assert_ptr_null(wf_shard_of(WF_INTS(INT64_MAX / 2), &sharding, &shard));
    ASSERT_CONTAINS(wf_shard_of(WF_INTS(INT64_MAX / 2 + 1), &sharding, &shard), "over 2^63 bytes");
    sharding.grid = WF_NO_INTS;
    ck_assert_str_eq(wf_shard_of(WF_INTS(4), &sharding, &shard), "the grid has no dims");
    sharding.grid = WF_INTS(INT64_MAX, 2);
    ASSERT_CONTAINS(wf_shard_of(WF_INTS(4), &sharding, &shard), "over 2^63 cores");
}
END_TEST

static const struct {
    const char *scalar, *data;
    int64_t bytes;
} tiles[] = {
    {"f32", "f32", 4096},   {"f16", "f16", 2048},  {"bf16", "bf16", 2048}, {"i1", "i1", 2048},
    {"ui32", "u32", 4096},  {"ui16", "u16", 2048}, {"ui8", "u8", 1024},    {"i32", "si32", 4096},
    {"si32", "si32", 4096}, {"i64", NULL, 0},      {"f64", NULL, 0},       {"i8", NULL, 0},
};

START_TEST(tiles_spell_their_scalars)
{
    const char *data = wf_tile_data_type(fixture_term(fixture_parse(""), tiles[_i].scalar));
    ck_assert_pstr_eq(data, tiles[_i].data);
    if (data)
        ck_assert_int_eq(wf_tile_bytes(32, 32, wf_str_of(data)), tiles[_i].bytes);
}
END_TEST

START_TEST(a_new_layout_is_the_one_that_its_text_gives)
{
    weft_module *module = fixture_parse("");
    const wf_device *device = fixture_device("blackhole");
    const wf_term *l1 = wf_layout_buffer_type(module, WF_SPACE_L1);
    const wf_term *type = fixture_term(module, "tensor<3x500x256xui16>");
    const wf_term *made = wf_interleaved_layout(type, device, l1, true);
    const char *text =
        "#ttnn.ttnn_layout<(d0, d1, d2) -> (d0 * 512 + d1, d2), <10x11>, "
        "memref<1x4x!ttcore.tile<32x32, u16>, #ttnn.buffer_type<l1>>, <interleaved>>";
    ck_assert_str_eq(wf_spell(fixture_arena(), made), text);
    ck_assert(wf_same(made, fixture_term(module, text)));
    ck_assert_ptr_null(
        wf_interleaved_layout(fixture_term(module, "tensor<?xf32>"), device, l1, true));
}
END_TEST

#define PICK(choices) (choices)[fixture_random((int64_t)WF_COUNT_OF(choices))]

static void put_random_layout(wf_text *text)
{
    static const char *const maps[] = {"() -> (0, 0)",
                                       "(d0) -> (d0)",
                                       "(d0, d1) -> (d0, d1)",
                                       "(d0, d1) -> (d1, d0)",
                                       "(d0, d1) -> (d0 + d1)",
                                       "(d0, d1, d2) -> (d0, d1, d2)",
                                       "(d0, d1, d2) -> (d0, d1 + d2)",
                                       "(d0, d1, d2) -> (d0 * 7 + d1, d2)",
                                       "(d0, d1) -> (d0, d0)"};
    static const char *const cells[] = {"f32", "!tt.tile<32x32, f32>",
                                        "!ttcore.tile<16x32, bfp_bf8>"};
    static const char *const places[] = {"l1>>, <interleaved", "l1>>, <block_sharded",
                                         "l1>>, <height_sharded", "dram>>, <interleaved",
                                         "dram>>, <width_sharded"};
    wf_putf(text, "#ttnn.ttnn_layout<%s, <", PICK(maps));
    wf_put_shape(text, random_extents(1 + (size_t)fixture_random(3), 4));
    wf_putf(text, ">, memref<1x1x%s", PICK(cells));
    wf_putf(text, ", #ttnn.buffer_type<%s>>", PICK(places));
}

static const char *random_tensors(void)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put(&text, "#a = ");
    put_random_layout(&text);
    wf_put(&text, "\n#a_1 = #a\n");
    for (int i = 0; i < 6; i++) {
        wf_ints shape = random_extents((size_t)fixture_random(MOST_DIMS + 1), 70);
        wf_put(&text, "\"x.make\"() : () -> tensor<");
        wf_put_shape(&text, shape);
        wf_put(&text, shape.count ? "xf32, " : "f32, ");
        if (fixture_random(3))
            wf_put(&text, fixture_random(2) ? "#a" : "#a_1");
        else
            put_random_layout(&text);
        wf_put(&text, ">\n");
    }
    return wf_text_c(&text);
}

START_TEST(computed_layouts_verify_and_stay)
{
    for (int round = 0; round < 500; round++, fixture_reset()) {
        weft_module *module = fixture_parse(random_tensors());
        fixture_run(module, "compute-layouts");
        const char *once = fixture_print(module);
        module = fixture_parse(once);
        fixture_run(module, "verify-layouts,compute-layouts");
        if (strcmp(fixture_print(module), once) != 0 || strstr(fixture_diagnostics(), "wrong"))
            ck_abort_msg("round %d:\n%s", round, once);
    }
}
END_TEST

Suite *layout_suite(void)
{
    Suite *suite = suite_create("layout");
    TCase *tests = fixture_case(suite, "layout");
    tcase_add_test(tests, a_shard_is_the_least_that_holds_the_tensor);
    tcase_add_test(tests, there_is_no_shard_for_what_cannot_be_stored);
    tcase_add_loop_test(tests, tiles_spell_their_scalars, 0, WF_COUNT_OF(tiles));
    tcase_add_test(tests, a_new_layout_is_the_one_that_its_text_gives);
    tcase_add_test(tests, computed_layouts_verify_and_stay);
    return suite;
}
