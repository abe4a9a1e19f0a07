#include "support/checked.h"
#include "support/fixture.h"
#include "support/map.h"

#include <stdlib.h>

START_TEST(arithmetic_never_wraps)
{
    ck_assert_int_eq(wf_add(INT64_MAX, 1), WF_UNKNOWN);
    ck_assert_int_eq(wf_add(WF_UNKNOWN, 1), WF_UNKNOWN);
    ck_assert_int_eq(wf_mul(INT64_C(1) << 32, INT64_C(1) << 31), WF_UNKNOWN);
    ck_assert_int_eq(wf_mul(WF_UNKNOWN, 0), WF_UNKNOWN);
    ck_assert_int_eq(wf_product((int64_t[]){3, 32768, 32768, 2}, 4), INT64_C(6442450944));
    ck_assert_int_eq(wf_ceil_div(INT64_MAX, 2), INT64_C(1) << 62);
    ck_assert_int_eq(wf_gcd(12, 18), 6);
    ck_assert_int_eq(wf_round_up(33, 32), 64);
    ck_assert_int_eq(wf_round_up(INT64_MAX, 32), WF_UNKNOWN);
    ck_assert_int_eq(wf_add_saturating(INT64_MAX - 1, 2), INT64_MAX);
}
END_TEST

START_TEST(integers_are_read_whole_or_not_at_all)
{
    static const char *const refused[] = {"",    "-",  "0x", "12a",
                                          "1.0", " 1", "+1", "9223372036854775808"};
    int64_t value;
    ck_assert(wf_parse_int(WF_STR("-9223372036854775808"), &value) && value == INT64_MIN);
    ck_assert(wf_parse_int(WF_STR("0x7fFF"), &value) && value == 32767);
    for (size_t i = 0; i < WF_COUNT_OF(refused); i++)
        ck_assert_msg(!wf_parse_int(wf_str_of(refused[i]), &value), "read '%s'", refused[i]);
}
END_TEST

START_TEST(decimals_become_thousandths)
{
    int64_t value;
    ck_assert(wf_parse_thousandths(WF_STR("3.75"), &value) && value == 3750);
    ck_assert(wf_parse_thousandths(WF_STR("2.880000e+02"), &value) && value == 288000);
    ck_assert(wf_parse_thousandths(WF_STR("0.0015"), &value) && value == 2);
    ck_assert(!wf_parse_thousandths(WF_STR("1e30"), &value));
    ck_assert(!wf_parse_thousandths(WF_STR("3,75"), &value));
}
END_TEST

START_TEST(numbers_are_spelled)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put_int(&text, INT64_MIN);
    wf_putf(&text, "%100s", "");
    wf_put_thousandths(&text, 3750);
    ck_assert_str_eq(wf_text_c(&text), wf_format(text.arena, "-9223372036854775808%104s", "3.75"));
    wf_figure large = wf_grouped(-1325652), small = wf_grouped(999);
    ck_assert_str_eq(large.text, "-1,325,652");
    ck_assert_str_eq(small.text, "999");
}
END_TEST

START_TEST(only_valid_utf8_has_a_length)
{
    ck_assert_uint_eq(wf_utf8_length(WF_STR("\xc3\xa9")), 2);
    ck_assert_uint_eq(wf_utf8_length(WF_STR("\xf0\x9f\x99\x82")), 4);
    ck_assert_uint_eq(wf_utf8_length(WF_STR("\xe2\x82")), 0);     /* cut short */
    ck_assert_uint_eq(wf_utf8_length(WF_STR("\xc0\xaf")), 0);     /* overlong */
    ck_assert_uint_eq(wf_utf8_length(WF_STR("\xed\xa0\x80")), 0); /* a surrogate */
}
END_TEST

START_TEST(only_near_names_are_suggested)
{
    wf_suggestion near = {.typed = WF_STR("wormhol")}, far = {.typed = WF_STR("pentium")};
    static const char *const names[] = {"blackhole", "wormhole"};
    for (size_t i = 0; i < WF_COUNT_OF(names); i++) {
        wf_suggest(&near, names[i]);
        wf_suggest(&far, names[i]);
    }
    ck_assert_str_eq(near.best, "wormhole");
    ck_assert_ptr_null(far.best);
}
END_TEST

START_TEST(a_map_keeps_its_slots_as_it_grows)
{
    enum {
        COUNT = 50000
    };
    wf_map map = {.arena = fixture_arena()};
    void ***slots = WF_NEW_ARRAY(map.arena, void **, COUNT);
    wf_text key = {.arena = map.arena};
    size_t wrong = wf_map_get(&map, WF_STR("")) != NULL;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            key.length = 0;
            wf_put_repeated(&key, '\0', i % 20);
            wf_put_int(&key, (int64_t)(i / 20));
            void **slot = wf_map_slot(&map, wf_text_str(&key));
            wrong += round ? slot != slots[i] || *slot != &slots[i] : *slot != NULL;
            slots[i] = slot;
            *slot = (void *)&slots[i];
        }
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_ptr_eq(wf_map_get(&map, WF_STR("\0007")), &slots[141]);
    ck_assert_ptr_null(wf_map_get(&map, WF_STR("7\0")));
}
END_TEST

typedef struct budget {
    size_t blocks, most_blocks;
} budget;

static void *reallocate_within(void *user, void *memory, size_t size)
{
    budget *b = user;
    if (!size) {
        b->blocks--;
        free(memory);
        return NULL;
    }
    if (b->blocks == b->most_blocks)
        return NULL;
    b->blocks++;
    return malloc(size);
}

/* Returns only when memory has run out. */
static void exhaust(wf_heap *heap, wf_arena **kept)
{
    wf_guard guard;
    wf_guard_enter(&guard, heap);
    if (setjmp(guard.target))
        return;
    *kept = wf_scratch_open(heap);
    wf_arena_keep(*kept);
    for (;;)
        wf_alloc(wf_scratch_open(heap), 100);
}

START_TEST(running_out_closes_scratch_arenas_and_spares_kept_ones)
{
    budget b = {.most_blocks = 10};
    wf_heap heap;
    wf_arena *kept = NULL;
    wf_heap_init(&heap, reallocate_within, &b);
    exhaust(&heap, &kept);
    ck_assert_uint_eq(b.blocks, 1);
    wf_arena_close(kept);
    ck_assert_uint_eq(b.blocks, 0);
}
END_TEST

START_TEST(only_large_blocks_are_released_early)
{
    budget b = {.most_blocks = 10};
    wf_heap heap;
    wf_heap_init(&heap, reallocate_within, &b);
    wf_arena *arena = wf_scratch_open(&heap);
    void *small = wf_alloc(arena, 16), *large = wf_alloc(arena, 1 << 20);
    wf_alloc(arena, 1 << 20);
    ck_assert_uint_eq(b.blocks, 4);
    wf_release(arena, small, 16);
    wf_release(arena, large, 1 << 20);
    ck_assert_uint_eq(b.blocks, 3);
    wf_arena_close(arena);
    ck_assert_uint_eq(b.blocks, 0);
}
END_TEST

START_TEST(an_annex_keeps_its_blocks_together_and_closes_with_its_arena)
{
    budget b = {.most_blocks = 10};
    wf_heap heap;
    wf_heap_init(&heap, reallocate_within, &b);
    wf_arena *arena = wf_scratch_open(&heap);
    const char *first = wf_alloc(wf_annex_of(arena), 16);
    wf_alloc(arena, 256);
    const char *second = wf_alloc(wf_annex_of(arena), 16);
    ck_assert_uint_lt((uintptr_t)second - (uintptr_t)first, 256);
    ck_assert_uint_eq(b.blocks, 3);
    wf_arena_close(arena);
    ck_assert_uint_eq(b.blocks, 0);
}
END_TEST

START_TEST(a_source_has_plain_line_ends_and_no_mark)
{
    wf_source *source = wf_source_copy(fixture_arena(), "f", WF_STR("\xef\xbb\xbfone\r\n\rthree"));
    ck_assert_str_eq(source->text, "one\n\nthree");
    wf_position first = wf_source_position(source, 3), last = wf_source_position(source, 10);
    ck_assert(first.line == 1 && first.column == 4 && wf_str_is(first.line_text, "one"));
    ck_assert(last.line == 3 && last.column == 6 && wf_str_is(last.line_text, "three"));
}
END_TEST

START_TEST(the_caret_counts_characters_and_control_bytes_are_hidden)
{
    wf_text text = {.arena = fixture_arena()};
    weft_diagnostic diagnostic = {
        WEFT_SEVERITY_ERROR, "bad", "f", {2, 5, WF_STR("\xc3\xa9\t\033x")}};
    wf_diagnostic_write(&diagnostic, false, fixture_append, &text);
    ck_assert_str_eq(wf_text_c(&text), "f:2:5: error: bad\n\xc3\xa9 ?x\n   ^\n");
}
END_TEST

Suite *support_suite(void)
{
    Suite *suite = suite_create("support");
    TCase *tests = fixture_case(suite, "support");
    tcase_add_test(tests, arithmetic_never_wraps);
    tcase_add_test(tests, integers_are_read_whole_or_not_at_all);
    tcase_add_test(tests, decimals_become_thousandths);
    tcase_add_test(tests, numbers_are_spelled);
    tcase_add_test(tests, only_valid_utf8_has_a_length);
    tcase_add_test(tests, only_near_names_are_suggested);
    tcase_add_test(tests, a_map_keeps_its_slots_as_it_grows);
    tcase_add_test(tests, running_out_closes_scratch_arenas_and_spares_kept_ones);
    tcase_add_test(tests, only_large_blocks_are_released_early);
    tcase_add_test(tests, an_annex_keeps_its_blocks_together_and_closes_with_its_arena);
    tcase_add_test(tests, a_source_has_plain_line_ends_and_no_mark);
    tcase_add_test(tests, the_caret_counts_characters_and_control_bytes_are_hidden);
    return suite;
}
