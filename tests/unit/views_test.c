/* Views, aliases, conflicts, costs and the index of accesses, on small programs. */
#include "buffer/access_index.h"
#include "buffer/transfer.h"
#include "suites.h"
#include "support/fixture.h"
#include "target/device_lookup.h"

static weft_module *module;
static wf_buffers *buffers;

static void analyse(const char *arguments, const char *body)
{
    module = fixture_parse(
        wf_format(fixture_arena(), "func.func @f(%s) {\n%s\nreturn\n}", arguments, body));
    buffers = wf_buffers_of(fixture_arena(), module);
}

static const wf_view *view(const char *name)
{
    return wf_view_of(buffers, fixture_value(module, name));
}

static void expect_view(const char *name, const char *root, int64_t offset, wf_ints sizes,
                        wf_ints strides)
{
    const wf_elements *found = &view(name)->elements;
    ck_assert_ptr_eq(view(name)->root->value, fixture_value(module, root));
    ck_assert_int_eq(found->offset, offset);
    ck_assert(wf_ints_equal((wf_ints){found->sizes, found->rank}, sizes));
    ck_assert(wf_ints_equal((wf_ints){found->strides, found->rank}, strides));
}

START_TEST(a_reversed_view_lies_below_its_offset)
{
    analyse("%a: memref<6xf32>",
            "%r = memref.subview %a[5] [6] [-1] : memref<6xf32> to memref<6xf32, strided<[-1], "
            "offset: 5>>");
    expect_view("r", "a", 5, WF_INTS(6), WF_INTS(-1));
    wf_range range = wf_range_of(&view("r")->elements);
    ck_assert(range.first == 0 && range.last == 5);
    ck_assert(!wf_same_elements(&view("r")->elements, &view("a")->elements));
}
END_TEST

START_TEST(subviews_compose)
{
    analyse("%a: memref<32xf32>",
            "%b = memref.subview %a[3] [12] [2] : memref<32xf32> to memref<12xf32, strided<[2], "
            "offset: 3>>\n"
            "%c = memref.subview %b[1] [4] [3] : memref<12xf32, strided<[2], offset: 3>> to "
            "memref<4xf32, strided<[6], offset: 5>>");
    expect_view("c", "a", 5, WF_INTS(4), WF_INTS(6));
}
END_TEST

START_TEST(a_dropped_dim_still_moves_the_offset)
{
    analyse("%a: memref<4x5x6xf32>",
            "%b = memref.subview %a[1, 2, 3] [2, 1, 3] [1, 1, 1] : memref<4x5x6xf32> to "
            "memref<2x3xf32, strided<[30, 1], offset: 45>>");
    expect_view("b", "a", 45, WF_INTS(2, 3), WF_INTS(30, 1));
}
END_TEST

START_TEST(casts_and_constants_hide_nothing)
{
    analyse(
        "%a: memref<4x6xf32>",
        "%two = arith.constant 2 : index\n"
        "%u = memref.cast %a : memref<4x6xf32> to memref<*xf32>\n"
        "%d = memref.cast %u : memref<*xf32> to memref<?x?xf32>\n"
        "%f = memref.collapse_shape %d [[0, 1]] : memref<?x?xf32> into memref<?xf32>\n"
        "%s = memref.subview %f[%two] [12] [1] : memref<?xf32> to memref<12xf32, "
        "strided<[1], offset: ?>>\n"
        "%e = memref.expand_shape %s [[0, 1]] output_shape [3, 4] : memref<12xf32, "
        "strided<[1], offset: ?>> into memref<3x4xf32, strided<[4, 1], offset: ?>>\n"
        "%z = memref.reinterpret_cast %s to offset: [1], sizes: [5, 2], strides: [0, 3] : "
        "memref<12xf32, strided<[1], offset: ?>> to memref<5x2xf32, strided<[0, 3], offset: 1>>");
    expect_view("f", "a", 0, WF_INTS(24), WF_INTS(1));
    expect_view("e", "a", 2, WF_INTS(3, 4), WF_INTS(4, 1));
    expect_view("z", "a", 1, WF_INTS(5, 2), WF_INTS(0, 3));
}
END_TEST

START_TEST(swapped_iter_args_may_be_either_buffer)
{
    analyse("%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>, %n: index",
            "%r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (memref<4xf32>, "
            "memref<4xf32>) {\n"
            "  scf.yield %y, %x : memref<4xf32>, memref<4xf32>\n"
            "}");
    ck_assert(wf_views_overlap(view("x"), view("a")) && wf_views_overlap(view("x"), view("b")));
    ck_assert(wf_views_overlap(view("x"), view("y")));
    ck_assert(!wf_views_overlap(view("a"), view("b")) && !wf_views_overlap(view("x"), view("c")));
}
END_TEST

/* Whether writing the first `columns` of a 64x64 buffer conflicts with reading the rest. */
static bool bands_conflict(const char *space, int columns)
{
    const char *type = wf_format(fixture_arena(), "memref<64x64xbf16, \"%s\">", space);
    analyse("", wf_format(fixture_arena(),
                          "%%a = memref.alloc() : %s\n"
                          "%%l = memref.subview %%a[0, 0] [64, %d] [1, 1] : %s to "
                          "memref<64x%dxbf16, strided<[64, 1]>, \"%s\">\n"
                          "%%r = memref.subview %%a[0, %d] [64, %d] [1, 1] : %s to "
                          "memref<64x%dxbf16, strided<[64, 1], offset: %d>, \"%s\">",
                          type, columns, type, columns, space, columns, 64 - columns, type,
                          64 - columns, columns, space));
    return wf_conflict(&(wf_access){*view("l"), WF_WRITE, true, 0},
                       &(wf_access){*view("r"), WF_READ, false, 0});
}

START_TEST(tiled_writes_conflict_by_whole_tiles)
{
    ck_assert(!bands_conflict("dram", 16));
    ck_assert(!bands_conflict("l1", 32));
    ck_assert(bands_conflict("l1", 16));
}
END_TEST

static int64_t estimate(const char *layout)
{
    const char *type = wf_format(fixture_arena(), "memref<64x64xf32, strided<%s>>", layout);
    analyse(wf_format(fixture_arena(), "%%a: %s, %%b: memref<64x64xf32>", type),
            wf_format(fixture_arena(), "memref.copy %%a, %%b : %s to memref<64x64xf32>", type));
    const weft_op *copy = fixture_op(module, "memref.copy", 0);
    return wf_estimate_copy(buffers, wf_device_of(&(wf_devices){.arena = fixture_arena()}, copy),
                            copy);
}

START_TEST(separate_runs_cost_more)
{
    int64_t dense = estimate("[64, 1]"), burst = estimate("[80, 1]");
    ck_assert_int_lt(dense, burst);
    ck_assert_int_lt(burst, estimate("[1, 64]"));
    ck_assert_int_eq(estimate("[64, 1], offset: ?"), dense);
    ck_assert_int_eq(estimate("[?, 1]"), WF_UNKNOWN);
}
END_TEST

static void analyse_random_regions(int count)
{
    wf_text body = {.arena = fixture_arena()};
    for (int i = 0; i < count; i++)
        wf_putf(&body,
                "\"weft.copy_region\"(%%%c, %%%c) {src_offsets = array<i64: %d>, dst_offsets = "
                "array<i64: %d>, counts = array<i64: 3>} : (memref<64xi8>, memref<64xi8>) -> ()\n",
                "ab"[fixture_random(2)], "ab"[fixture_random(2)], (int)fixture_random(60),
                (int)fixture_random(60));
    analyse("%a: memref<64xi8>, %b: memref<64xi8>", wf_text_c(&body));
}

static const wf_timed_access *scan(const wf_search *search, bool forwards)
{
    const wf_timed_access *found = NULL;
    for (uint32_t time = search->span.begin; time < search->span.end; time++) {
        const wf_timed_access *entry = wf_access_at(search->index, time);
        if (!entry->removed && (!search->writes_only || entry->access.kind != WF_READ) &&
            wf_views_overlap(&entry->access.view, search->view) && !(found && forwards))
            found = entry;
    }
    return found;
}

START_TEST(the_index_finds_what_a_scan_does)
{
    enum {
        COPIES = 150,
        TIMES = 2 * COPIES
    };
    analyse_random_regions(COPIES);
    bool *wanted = WF_NEW_ARRAY(buffers->arena, bool, buffers->group_count);
    memset(wanted, true, buffers->group_count);
    wf_access_index *index = wf_access_index_of(fixture_arena(), buffers, wanted);
    uint32_t first = wf_times_of_op(index, fixture_op(module, "weft.copy_region", 0)).begin;
    for (int trial = 0; trial < 3000; trial++) {
        wf_timed_access *entry = wf_access_at(index, first + (uint32_t)fixture_random(TIMES));
        if (trial % 20 == 0)
            wf_remove_access(index, entry);
        uint32_t begin = (uint32_t)fixture_random(TIMES);
        uint32_t end = begin + (uint32_t)fixture_random(TIMES - begin + 1);
        wf_search search = {.index = index,
                            .view = &entry->access.view,
                            .span = {first + begin, first + end},
                            .writes_only = fixture_random(2)};
        bool forwards = fixture_random(2);
        const wf_timed_access *expected = scan(&search, forwards);
        ck_assert_ptr_eq(forwards ? wf_first_access(&search) : wf_last_access(&search), expected);
    }
}
END_TEST

Suite *views_suite(void)
{
    Suite *suite = suite_create("views");
    TCase *tests = fixture_case(suite, "views");
    tcase_add_test(tests, a_reversed_view_lies_below_its_offset);
    tcase_add_test(tests, subviews_compose);
    tcase_add_test(tests, a_dropped_dim_still_moves_the_offset);
    tcase_add_test(tests, casts_and_constants_hide_nothing);
    tcase_add_test(tests, swapped_iter_args_may_be_either_buffer);
    tcase_add_test(tests, tiled_writes_conflict_by_whole_tiles);
    tcase_add_test(tests, separate_runs_cost_more);
    tcase_add_test(tests, the_index_finds_what_a_scan_does);
    return suite;
}
