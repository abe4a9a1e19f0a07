/* The flag's syntax, and recording a device. testdata/device has the sources and their order. */
#include "support/fixture.h"
#include "target/device_attr.h"
#include "target/device_lookup.h"

static const char *spell(const wf_device *device)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put_device(&text, device);
    return wf_text_c(&text);
}

static const wf_device *device_of(const weft_op *op)
{
    return wf_device_of(&(wf_devices){.arena = fixture_arena()}, op);
}

START_TEST(presets_have_the_documented_figures)
{
    static const char *const rows[] = {
        "wormhole 8x8 32x32 1325652 32 288 8 500 0.25 2048 32 1000 0 true true false 0 true 0 "
        "1400 660 0.573 6.52 34 10 359 16.9 32 471 2.73 12 0.665 0.793 "
        "1 1 2.5 2.5 9.18 48.4 5.42 86.2 20.4 3.97",
        "blackhole 10x11 32x32 1400832 64 379 8 500 0.25 2048 32 1350 0 true true false 0 true 0 "
        "1190 890 0.663 9.78 256 3 550 25.3 64 471 2.73 8 0.77 0.918 "
        "1 1 2.5 2.5 8.03 33.1 1.82 88.8 7.43 20.1",
        "ethos-u55 1x1 none 524288 16 1 1 64 64 256 4 500 0 false true false 24576 true 0 "
        "100 0 1 0 0 0 0 0 0 0 0 0 0 0 1 1 6 3 2 2 2 2 2 0",
        "ethos-u65 1x1 none 393216 16 3.75 2 500 250 512 8 1000 0 true true false 49152 true 0 "
        "100 0 1 0 0 0 0 0 0 0 0 0 0 0 1 1 6 3 2 2 2 2 2 0",
        "scratchpad 1x1 none 131072 16 8 8 20 1 256 32 1000 0 true false false 0 true 0 "
        "50 0 1 0 0 0 0 0 0 0 0 0 0 0 1 1 1 1 1 1 1 1 1 0",
        "cortex-m4 1x1 none 262144 16 2 1 20 20 2 1 100 0 false true true 0 false 4 "
        "120 0 1 0 0 0 0 0 0 0 0 0 0 0 1.42 2 22 18 6 30 4 4 4 19",
        "cortex-m55 1x1 none 524288 16 2 1 20 20 2 1 200 0 false true true 0 false 16 "
        "120 0 1 0 0 0 0 0 0 0 0 0 0 0 0.155 0.75 12 8 4 30 2 2 2 8.4"};
    for (size_t i = 0; i < WF_COUNT_OF(rows); i++) {
        wf_text text = {.arena = fixture_arena()};
        wf_put(&text, wf_device_preset(i)->preset);
        for (size_t key = 0; wf_device_key_at(key); key++) {
            wf_put_char(&text, ' ');
            wf_put_device_value(&text, wf_device_preset(i), wf_device_key_at(key));
        }
        ck_assert_str_eq(wf_text_c(&text), rows[i]);
    }
    ck_assert_ptr_null(wf_device_preset(WF_COUNT_OF(rows)));
}
END_TEST

static const struct {
    const char *flag, *device;
} good_flags[] = {
    {"", "wormhole"},
    {"  grid=4x4\tblackhole ", "blackhole grid=4x4"},
    {"preset=ethos-u55 tile=16x8", "ethos-u55 tile=16x8"},
    {"grid=8x8 l1_bytes=0x1000", "wormhole l1_bytes=4096"},
    {"l1_bytes=1 l1_bytes=0", "wormhole l1_bytes=0"},
    {"tile=none grid=2x4x8", "wormhole grid=2x4x8 tile=none"},
    {"ethos-u55 dram_writable=1 l1_space=3", "ethos-u55 l1_space=3 dram_writable=true"},
    {"dram_writable=false move_cost=0.5", "wormhole dram_writable=false move_cost=0.5"},
    {"grid=16", "wormhole grid=16"},
    {"dma_bytes_per_cycle=0.125 dma_run_cycles=0",
     "wormhole dma_bytes_per_cycle=0.125 dma_run_cycles=0"},
    {"l1_bytes=1099511627776", "wormhole l1_bytes=1099511627776"},
};

START_TEST(a_flag_survives_as_an_attribute)
{
    const wf_device *device = fixture_device(good_flags[_i].flag);
    ck_assert_str_eq(spell(device), good_flags[_i].device);
    const char *attr = wf_spell(fixture_arena(), wf_device_attr(fixture_parse(""), device));
    weft_module *module =
        fixture_parse(wf_format(fixture_arena(), "module attributes {weft.device = %s} {}", attr));
    ck_assert(wf_device_equal(device_of(fixture_op(module, "builtin.module", 0)), device));
}
END_TEST

static const struct {
    const char *flag, *message;
} bad_flags[] = {
    {"pentium", "the presets are wormhole, blackhole, ethos-u55, ethos-u65"},
    {"wormhole blackhole", "two device presets are given"},
    {"colour=red", "the keys are preset, grid, tile, l1_bytes"},
    {"l1_bytes", "needs a value"},
    {"l1_bytes=", "a whole number of at least 0, not ''"},
    {"l1_bytes=-1", "of at least 0"},
    {"l1_bytes=64K", "not '64K'"},
    {"l1_bytes=1099511627777", "of at most 1099511627776"},
    {"l1_align=0", "of at least 1"},
    {"dma_depth=257", "of at most 256"},
    {"dma_depth=1.5", "a whole number"},
    {"dma_bytes_per_cycle=0.0001", "of at least 0.001"},
    {"grid=8x", "1 to 4 extents"},
    {"grid=0x8", "1 to 4 extents"},
    {"grid=1x1x1x1x1", "1 to 4 extents"},
    {"grid=4294967296x4294967296", "too large"},
    {"dram_writable=maybe", "true or false"},
    {"dram_efficiency=1.5", "of at most 1,"},
    {"tile=32", "a height and width"},
};

START_TEST(a_bad_flag_says_what_is_wrong)
{
    const char *fault = wf_device_spec_fault(fixture_arena(), bad_flags[_i].flag);
    ck_assert_ptr_nonnull(fault);
    ASSERT_CONTAINS(fault, bad_flags[_i].message);
}
END_TEST

START_TEST(a_bad_attribute_is_reported_once)
{
    weft_module *module = fixture_parse("module attributes {weft.device = {dma_depth = 0}} {\n"
                                        "  func.func private @f()\n  func.func private @g()\n}");
    wf_devices devices = {.arena = fixture_arena()};
    WF_EACH_OP (func, wf_body(fixture_op(module, "builtin.module", 0)))
        ck_assert_ptr_null(wf_device_of(&devices, func));
    ck_assert_str_eq(fixture_diagnostics(), "1:1: error: in weft.device: device key 'dma_depth' "
                                            "takes a whole number of at least 1, not '0'\n");
}
END_TEST

#define F "func.func private @f()"
#define WORKERS "ttcore.device @d = <workerGrid = #ttcore.grid<2x2>>\n"

static const struct {
    const char *text, *flag;
    const char *holder, *attribute;
} records[] = {
    {F, "", "func.func", "{preset = \"wormhole\"}"},
    {"module {" F "}", "ethos-u65 dma_bytes_per_cycle=2.5", "builtin.module",
     "{preset = \"ethos-u65\", dma_bytes_per_cycle = 2.5}"},
    {"module {" WORKERS F "}", "dma_depth=3", "builtin.module",
     "{preset = \"wormhole\", grid = array<i64: 2, 2>, dma_depth = 3}"},
    {"module attributes {weft.device = {grid = \"2x2\"}} {" F "}", "", "builtin.module",
     "{grid = \"2x2\"}"},
    {"module attributes {weft.device = {grid = \"2x2\"}} {" F "}", "blackhole", "builtin.module",
     "{preset = \"blackhole\"}"},
    {"module {" F " attributes {weft.device = {dma_depth = 3}} }", "l1_bytes=8", "func.func",
     "{preset = \"wormhole\", l1_bytes = 8, dma_depth = 3}"},
    {"module {" F " module {" WORKERS "} }", "", "func.func", "{preset = \"wormhole\"}"},
    {"ttcore.device_module {" F "}", "", "func.func", "{preset = \"wormhole\"}"},
};

START_TEST(a_record_makes_the_flag_needless)
{
    weft_module *module = fixture_parse(records[_i].text);
    weft_op *func = fixture_op(module, "func.func", 0);
    fixture_context()->device_spec = records[_i].flag;
    const wf_device *before = device_of(func);
    ck_assert(wf_device_record(&(wf_devices){.arena = fixture_arena()}, func));
    const wf_term *attr = wf_attr(fixture_op(module, records[_i].holder, 0), "weft.device");
    ck_assert_str_eq(wf_spell(fixture_arena(), attr), records[_i].attribute);
    fixture_context()->device_spec = NULL;
    ck_assert(wf_device_equal(device_of(func), before));
}
END_TEST

Suite *device_suite(void)
{
    Suite *suite = suite_create("device");
    TCase *tests = fixture_case(suite, "device");
    tcase_add_test(tests, presets_have_the_documented_figures);
    tcase_add_loop_test(tests, a_flag_survives_as_an_attribute, 0, WF_COUNT_OF(good_flags));
    tcase_add_loop_test(tests, a_bad_flag_says_what_is_wrong, 0, WF_COUNT_OF(bad_flags));
    tcase_add_test(tests, a_bad_attribute_is_reported_once);
    tcase_add_loop_test(tests, a_record_makes_the_flag_needless, 0, WF_COUNT_OF(records));
    return suite;
}
