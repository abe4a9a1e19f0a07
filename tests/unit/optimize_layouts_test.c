/* --optimize-layouts on random TTNN functions. */
#include "graph/usage.h"
#include "ir/func.h"
#include "support/fixture.h"

enum {
    OPS = 24
};

/* Types 0 and 1 are in DRAM and view each other; 2 and 3 are the same in L1, at 8,192 B a core. */
static const char types[] =
    "#l1 = #ttnn.buffer_type<l1>\n#dram = #ttnn.buffer_type<dram>\n"
    "!tile = !ttcore.tile<32x32, f32>\n"
    "!t0 = tensor<64x2048xf32, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, "
    "memref<2x64x!tile, #dram>, <interleaved>>>\n"
    "!t1 = tensor<2x32x2048xf32, #ttnn.ttnn_layout<(d0, d1, d2) -> (d0 * 32 + d1, d2), <1x1>, "
    "memref<2x64x!tile, #dram>, <interleaved>>>\n"
    "!t2 = tensor<64x2048xf32, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x8>, "
    "memref<1x2x!tile, #l1>, <interleaved>>>\n"
    "!t3 = tensor<2x32x2048xf32, #ttnn.ttnn_layout<(d0, d1, d2) -> (d0 * 32 + d1, d2), <8x8>, "
    "memref<1x2x!tile, #l1>, <interleaved>>>\n";

static const char *random_function(void)
{
    static const char *const names[] = {"exp", "exp", "reshape", "to_memory_config", "all_gather"};
    int operand[OPS + 1] = {0}, last_use[OPS + 1] = {0}, type[OPS + 1] = {0};
    for (int i = 1; i <= OPS; i++) {
        operand[i] = i - 1 - (int)fixture_random(wf_min(i, 6));
        last_use[operand[i]] = last_use[i] = i;
    }
    bool deallocates = fixture_random(3);
    wf_text text = {.arena = fixture_arena()}, body = text;
    for (int i = 1; i <= OPS; i++) {
        int64_t kind = fixture_random(WF_COUNT_OF(names));
        int from = type[operand[i]];
        type[i] = ((from & 1) ^ (kind == 2)) + (fixture_random(4) ? 0 : 2);
        wf_putf(&body, "  %%v%d = \"ttnn.%s\"(%%v%d) : (!t%d) -> !t%d\n", i, names[kind],
                operand[i], from, type[i]);
        for (int v = 1; deallocates && v <= i && v < OPS; v++)
            if (last_use[v] == i && fixture_random(8))
                wf_putf(&body, "  \"ttnn.deallocate\"(%%v%d) : (!t%d) -> ()\n", v, type[v]);
    }
    wf_putf(&text, "%sfunc.func @f(%%v0: !t0) -> !t%d {\n%s  return %%v%d : !t%d\n}\n", types,
            type[OPS], wf_text_c(&body), OPS, type[OPS]);
    return wf_text_c(&text);
}

static const wf_function_usage *usage_of(weft_module *module)
{
    return wf_usage_of_function(wf_tensor_usages_of(fixture_arena(), module),
                                fixture_op(module, "func.func", 0));
}

START_TEST(the_result_fits_is_sound_and_is_no_slower)
{
    size_t moved = 0, removed = 0;
    for (int round = 0; round < 300; round++, fixture_reset()) {
        const char *text = random_function();
        weft_module *module = fixture_parse(text);
        const wf_function_usage *before = usage_of(module);
        size_t copies = fixture_count_ops(module, "ttnn.to_memory_config");
        int64_t budget = before->needed_peak + 8192 * fixture_random(3);
        const char *flag = wf_format(fixture_arena(), "l1_bytes=%lld", (long long)budget);
        fixture_context()->device_spec = flag;
        const wf_term *interface = wf_func_type(before->lifetimes.graph->func);

        fixture_run(module, "optimize-layouts,verify-layouts,verify-schedule");
        const wf_function_usage *after = usage_of(module);
        ck_assert_msg(after->needed_peak <= budget && after->total.cycles <= before->total.cycles &&
                          after->total.dram_bytes <= before->total.dram_bytes,
                      "round %d, with %s:\n%s", round, flag, text);
        ck_assert_ptr_eq(wf_func_type(after->lifetimes.graph->func), interface);
        moved += after->total.dram_bytes < before->total.dram_bytes;
        removed += fixture_count_ops(module, "ttnn.to_memory_config") < copies;
        fixture_context()->device_spec = NULL;
    }
    ck_assert_uint_gt(moved, 200);
    ck_assert_uint_gt(removed, 100);
}
END_TEST

Suite *optimize_layouts_suite(void)
{
    Suite *suite = suite_create("optimize_layouts");
    tcase_add_test(fixture_case(suite, "optimize_layouts"),
                   the_result_fits_is_sound_and_is_no_slower);
    return suite;
}
