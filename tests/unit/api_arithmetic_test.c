/* The public functions that need no IR. What they call has suites of its own. */
#include "suites.h"
#include "support/embedding.h"

#include <inttypes.h>

static const int64_t tile[] = {32, 32};

static const char *spell(const int64_t *items, size_t count)
{
    wf_text text = {.arena = fixture_arena()};
    for (size_t i = 0; i < count; i++)
        wf_putf(&text, "%s%" PRId64, i ? " " : "", items[i]);
    return wf_text_c(&text);
}

static const char *shard_of(wf_ints shape, const int64_t *cell, wf_ints grid, unsigned flags)
{
    int64_t shard[3];
    weft_status status = weft_shard_shape(fixture_context(), shape.items, shape.count, cell,
                                          grid.items, grid.count, flags, shard);
    return status == WEFT_OK ? spell(shard, grid.count) : NULL;
}

START_TEST(gives_shard_shapes)
{
    const unsigned l1 = WEFT_SHARD_L1_INTERLEAVED;
    ck_assert_str_eq(shard_of(WF_INTS(1, 1024), tile, WF_INTS(8, 8), l1), "1 1");
    ck_assert_str_eq(shard_of(WF_INTS(1, 1024), tile, WF_INTS(2, 4, 8), l1), "1 1 1");
    ck_assert_str_eq(shard_of(WF_INTS(1, 1024), NULL, WF_INTS(8, 8), l1), "1 16");
    ck_assert_str_eq(shard_of(WF_INTS(160, 32), tile, WF_INTS(4, 4), 0), "2 1");
    ck_assert_str_eq(shard_of(WF_INTS(2, 3, 20, 40), tile, WF_INTS(1, 1), 0), "6 2");
    ck_assert_str_eq(
        shard_of(WF_INTS(2, 3, 20, 40), tile, WF_INTS(1, 1), WEFT_SHARD_NO_TILE_PADDING), "4 2");
    ck_assert_str_eq(shard_of(WF_NO_INTS, tile, WF_INTS(1, 1), 0), "1 1");
    ASSERT_NOT_MADE(shard_of(WF_INTS(WEFT_UNKNOWN), tile, WF_INTS(8, 8), 0), "shape is dynamic");
    ASSERT_NOT_MADE(shard_of(WF_INTS(4), tile, WF_INTS(8, 0), 0), "dim 1 of the grid is 0");
    ASSERT_NOT_MADE(shard_of(WF_INTS(4), tile, WF_NO_INTS, l1), "grid");
    ASSERT_NOT_MADE(shard_of(WF_INTS(INT64_MAX, INT64_MAX, 2), tile, WF_INTS(8, 8), l1), "shape: ");
}
END_TEST

static int64_t reserved(wf_ints shape, const int64_t *cell, int64_t cell_bytes, wf_ints shard)
{
    int64_t bytes;
    weft_status status = weft_reserved_bytes(fixture_context(), shape.items, shape.count, cell,
                                             cell_bytes, shard.items, shard.count, &bytes);
    return status == WEFT_OK ? bytes : -1;
}

START_TEST(gives_reserved_bytes_on_the_device)
{
    ck_assert_int_eq(weft_tile_bytes(tile, "bf16"), 2048);
    ck_assert_int_eq(weft_tile_bytes(tile, "bfp_bf8"), 1088);
    ck_assert_int_eq(weft_tile_bytes(tile, "f128"), WEFT_UNKNOWN);
    ck_assert_int_eq(reserved(WF_INTS(320, 416), tile, 2048, WF_NO_INTS), 6144);
    ck_assert_int_eq(reserved(WF_INTS(1, 1024), NULL, 2, WF_NO_INTS), 2048);
    ck_assert_int_eq(reserved(WF_INTS(160, 32), tile, 2048, WF_INTS(2, 1)), 4096);
    ASSERT_OK(weft_context_set_device(fixture_context(), "wormhole grid=2x2"));
    ck_assert_int_eq(reserved(WF_INTS(320, 416), tile, 2048, WF_NO_INTS), 33 * 2048);
    ASSERT_OK(weft_context_set_device(fixture_context(), "ethos-u55"));
    ck_assert_int_eq(reserved(WF_INTS(3, 7), NULL, 1, WF_NO_INTS), 32);
    ck_assert_int_eq(reserved(WF_INTS(INT64_MAX, 2), NULL, 1, WF_NO_INTS), -1);
    ASSERT_FAILURE(WEFT_ERROR_USAGE, "does not fit in 64 bits");
}
END_TEST

typedef struct copy {
    size_t rank;
    int64_t sizes[3], src[3], dst[3], src_offset, dst_offset;
} copy;

static const char *simplified(copy c)
{
    static const char *const kinds[] = {"contiguous", "burst", "strided"};
    weft_copy_kind kind;
    if (weft_simplify_copy(fixture_context(), &c.rank, c.sizes, c.src, c.dst, &c.src_offset,
                           &c.dst_offset, &kind) != WEFT_OK)
        return NULL;
    return wf_format(fixture_arena(), "%s %s: [%s] + %" PRId64 " to [%s] + %" PRId64, kinds[kind],
                     spell(c.sizes, c.rank), spell(c.src, c.rank), c.src_offset,
                     spell(c.dst, c.rank), c.dst_offset);
}

START_TEST(simplifies_copies)
{
    ck_assert_str_eq(simplified((copy){2, {4, 8}, {1, 4}, {1, 4}, 0, 5}),
                     "contiguous 32: [1] + 0 to [1] + 5");
    ck_assert_str_eq(simplified((copy){1, {6}, {-1}, {-1}, 5, 7}),
                     "contiguous 6: [1] + 0 to [1] + 2");
    ck_assert_str_eq(simplified((copy){3, {2, 4, 8}, {40, 10, 1}, {32, 8, 1}, 0, 0}),
                     "burst 8 8: [10 1] + 0 to [8 1] + 0");
    ck_assert_str_eq(simplified((copy){1, {4}, {2}, {1}, 0, 0}), "strided 4: [2] + 0 to [1] + 0");
    ck_assert_str_eq(simplified((copy){0}), "contiguous 1: [1] + 0 to [1] + 0");
    ASSERT_NOT_MADE(simplified((copy){1, {4}, {WEFT_UNKNOWN}, {1}, 0, 0}), "stride is dynamic");
    ASSERT_NOT_MADE(simplified((copy){1, {-4}, {1}, {1}, 0, 0}), "is negative");
}
END_TEST

START_TEST(packs_buffers)
{
    const int64_t starts[] = {0, 0, 1}, ends[] = {1, 2, 2}, sizes[] = {32, 24, 48};
    const int64_t alignments[] = {1, 16, 1};
    int64_t at[3];
    weft_packing outcome;
    weft_context *context = fixture_context();
    ASSERT_OK(weft_pack(context, 3, starts, ends, sizes, alignments, 72, -1, at, &outcome));
    ck_assert_int_eq(outcome, WEFT_PACKING_FITS);
    ck_assert_int_eq(at[1] % 16, 0);
    for (size_t i = 0; i < 3; i++) {
        ck_assert(at[i] >= 0 && at[i] + sizes[i] <= 72);
        ck_assert(i == 1 || at[i] + sizes[i] <= at[1] || at[1] + sizes[1] <= at[i]);
    }
    ASSERT_OK(weft_pack(context, 3, starts, ends, sizes, NULL, 71, -1, at, &outcome));
    ck_assert_int_eq(outcome, WEFT_PACKING_IMPOSSIBLE);
    ck_assert(at[0] == -1 || at[1] == -1 || at[2] == -1);
    ASSERT_OK(weft_pack(context, 0, NULL, NULL, NULL, NULL, 0, 0, NULL, &outcome));
    ck_assert_int_eq(outcome, WEFT_PACKING_FITS);
    ASSERT_REFUSED(weft_pack(context, 3, starts, starts, sizes, NULL, 72, 0, at, &outcome),
                   "buffer 0 does not start before it ends");
}
END_TEST

Suite *api_arithmetic_suite(void)
{
    Suite *suite = suite_create("api_arithmetic");
    TCase *tests = fixture_case(suite, "api_arithmetic");
    tcase_add_test(tests, gives_shard_shapes);
    tcase_add_test(tests, gives_reserved_bytes_on_the_device);
    tcase_add_test(tests, simplifies_copies);
    tcase_add_test(tests, packs_buffers);
    return suite;
}
