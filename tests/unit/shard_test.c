/* Sets of cores, and --optimize-layouts=shard=true on random TTNN functions. */
#include "dialect/tt/ttnn_config.h"
#include "graph/usage.h"
#include "shard/matmul.h"
#include "shard/rules.h"
#include "support/fixture.h"
#include "support/hash.h"

static wf_core_set cores(const char *ranges)
{
    const char *text = wf_format(fixture_arena(), "#ttnn.core_range_set<[%s]>", ranges);
    return wf_core_set_read(fixture_arena(), wf_fields_of(fixture_term(fixture_parse(""), text)));
}

START_TEST(sets_of_cores_compare_by_their_cores)
{
    wf_core_set usual = wf_first_cores(fixture_arena(), 18, 8);
    wf_core_set by_columns =
        cores("#ttnn.core_range<(0,0), (1,2)>, #ttnn.core_range<(2, 0), (7, 1)>");
    wf_core_set shifted = cores("#ttnn.core_range<(0,0), (7,1)>, #ttnn.core_range<(1,2), (2,2)>");
    wf_core_set twice = cores("#ttnn.core_range<(0,0), (7,1)>, #ttnn.core_range<(0,0), (1,0)>");
    ck_assert_int_eq(usual.cores, 18);
    ck_assert_int_eq(wf_range_width(usual.box), 8);
    ck_assert_int_eq(wf_range_height(usual.box), 3);
    ck_assert(wf_same_cores(&usual, &by_columns));
    ck_assert(!wf_same_cores(&usual, &shifted) && !wf_ranges_overlap(&shifted));
    ck_assert(!wf_same_cores(&usual, &twice) && wf_ranges_overlap(&twice));
    ck_assert_uint_eq(cores("#ttnn.core_range<(3,0), (1,0)>").count, 0);
    ck_assert_uint_eq(cores("#ttnn.core_range<(0,0), (9223372036854775807,0)>").count, 0);
}
END_TEST

enum {
    OPS = 28,
    WIDTHS = 4
};

typedef struct shape {
    int64_t width; /* in tiles */
    bool is_3d, in_l1;
    int last_use;
} shape;

typedef struct generator {
    int64_t rows; /* in tiles */
    shape tensors[OPS + 1];
    const char *lines[OPS + 1];
    wf_text arguments;
} generator;

static const char *type_of(int64_t rows, shape t)
{
    long long tiles = rows * t.width;
    return wf_format(fixture_arena(),
                     "tensor<%s%lldx%lldxbf16, #ttnn.ttnn_layout<%s, <%s>, memref<%lldx%lldx"
                     "!ttcore.tile<32x32, bf16>, #ttnn.buffer_type<%s>>, <interleaved>>>",
                     t.is_3d ? "1x" : "", (long long)rows * 32, (long long)t.width * 32,
                     t.is_3d ? wf_format(fixture_arena(), "(d0, d1, d2) -> (d0 * %lld + d1, d2)",
                                         (long long)rows * 32)
                             : "(d0, d1) -> (d0, d1)",
                     t.in_l1 ? "8x8" : "1x1", t.in_l1 ? 1 : (long long)rows,
                     t.in_l1 ? (tiles + 63) / 64 : (long long)t.width, t.in_l1 ? "l1" : "dram");
}

/* Mostly a recent tensor; with a width, the nearest one before that which has it. */
static int pick(generator *g, int now, int64_t width, int fallback)
{
    int at = now - 1 - (int)fixture_random(wf_min(now, fixture_random(4) ? 2 : 12));
    while (at >= 0 && width && g->tensors[at].width != width)
        at--;
    at = at < 0 ? fallback : at;
    g->tensors[at].last_use = now;
    return at;
}

static void add_op(generator *g, int now)
{
    static const int64_t widths[WIDTHS] = {7, 16, 24, 64};
    static const char *const names[] = {"relu",   "softmax", "rms_norm", "slice_static",
                                        "floor",  "add",     "multiply", "matmul",
                                        "matmul", "reshape", "concat",   "to_memory_config"};
    wf_arena *arena = fixture_arena();
    const char *name = names[fixture_random(WF_COUNT_OF(names))], *more = "", *more_type = "";
    int first = pick(g, now, 0, 0);
    shape in = g->tensors[first], out = {in.width, in.is_3d, false, now};
    if (!strcmp(name, "matmul")) {
        out.width = widths[fixture_random(WIDTHS)];
        more = wf_format(arena, ", %%w%d", now);
        more_type = wf_format(arena, ", %s", type_of(in.width, (shape){.width = out.width}));
        wf_putf(&g->arguments, "%s: %s", more, more_type + 2);
    } else if (wf_str_in_list(wf_str_of(name), "add multiply concat")) {
        int second = pick(g, now, in.width, first);
        more = wf_format(arena, ", %%v%d", second);
        more_type = wf_format(arena, ", %s", type_of(g->rows, g->tensors[second]));
        out.width *= !strcmp(name, "concat") && in.width <= 64 ? 2 : 1;
        name = out.width == in.width && !strcmp(name, "concat") ? "add" : name;
    }
    out.is_3d ^= !strcmp(name, "reshape");
    out.in_l1 = !strcmp(name, "to_memory_config") && !in.in_l1 && g->rows * in.width <= 64;
    g->tensors[now] = out;
    g->lines[now] = wf_format(arena, "  %%v%d = \"ttnn.%s\"(%%v%d%s) : (%s%s) -> %s\n", now, name,
                              first, more, type_of(g->rows, in), more_type, type_of(g->rows, out));
}

static const char *random_function(void)
{
    static const int64_t heights[] = {1, 1, 5, 16, 64};
    generator g = {heights[fixture_random(WF_COUNT_OF(heights))],
                   {{.width = 16}},
                   .arguments = {.arena = fixture_arena()}};
    for (int now = 1; now <= OPS; now++)
        add_op(&g, now);
    int other = 1 + (int)fixture_random(OPS - 1);
    const char *results = wf_format(fixture_arena(), "%s, %s", type_of(g.rows, g.tensors[OPS]),
                                    type_of(g.rows, g.tensors[other]));
    bool deallocates = fixture_random(4);
    wf_text text = {.arena = fixture_arena()};
    wf_putf(&text, "func.func @f(%%v0: %s%s) -> (%s) {\n", type_of(g.rows, g.tensors[0]),
            wf_text_c(&g.arguments), results);
    for (int now = 1; now <= OPS; now++) {
        wf_put(&text, g.lines[now]);
        for (int v = 0; deallocates && v <= now && v < OPS; v++)
            if (g.tensors[v].last_use == now && v != other)
                wf_putf(&text, "  \"ttnn.deallocate\"(%%v%d) : (%s) -> ()\n", v,
                        type_of(g.rows, g.tensors[v]));
    }
    wf_putf(&text, "  return %%v%d, %%v%d : %s\n}\n", OPS, other, results);
    return wf_text_c(&text);
}

static const wf_function_usage *usage_of(weft_module *module)
{
    return wf_usage_of_function(wf_tensor_usages_of(fixture_arena(), module),
                                fixture_op(module, "func.func", 0));
}

/* A hash of the ops in their order and of what each reads, seen through reshards. */
static uint64_t dataflow_of(const wf_graph *graph)
{
    uint64_t *meanings = WF_NEW_ARRAY(fixture_arena(), uint64_t, graph->tensors.count), hash = 0;
    uint64_t made = 0;
    WF_EACH (wf_tensor *, tensor, graph->tensors) {
        const wf_node *node = (*tensor)->producer;
        meanings[(*tensor)->index] = node && wf_ttnn_only_moves(node->op)
                                         ? meanings[node->inputs.items[0].tensor->index]
                                         : ++made;
    }
    WF_EACH (const wf_node, node, graph->nodes) {
        if (node->kind == WF_NODE_DEALLOCATE || wf_ttnn_only_moves(node->op))
            continue;
        for (const char *c = node->op->name->full; *c; c++)
            hash = wf_mix(hash, (uint64_t)*c);
        WF_EACH (const wf_input, input, node->inputs)
            hash = wf_mix(hash, meanings[input->tensor->index]);
    }
    return hash;
}

/* NULL, or what is wrong. This also holds the result to the rules that only bind weft's choices. */
static const char *fault_in(weft_module *module, const wf_function_usage *usage)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    wf_chips chips = wf_chips_of(fixture_arena(), module);
    const wf_chip *chip = wf_chip_of(&chips, l->graph->func);
    WF_EACH (const wf_node, node, l->graph->nodes) {
        if (!wf_has_shard_rules(node))
            continue;
        wf_op_specs specs = wf_op_specs_of(fixture_arena(), node, chip);
        wf_shard_verdict verdict = {.arena = fixture_arena()};
        wf_judge_op(&verdict, &specs);
        if (verdict.breach)
            return verdict.message;
        if (usage->at[node->index].live_bytes + wf_matmul_scratch_bytes(&specs) > chip->l1_bytes)
            return "a matmul's buffers do not fit";
    }
    WF_EACH (wf_tensor *, tensor, l->graph->tensors)
        if ((*tensor)->space == WF_SPACE_L1 && l->deallocates && !(*tensor)->is_result &&
            !l->lives[(*tensor)->index].deallocate)
            return "a tensor in L1 is never freed";
    return NULL;
}

START_TEST(shards_are_legal_fit_and_take_the_time_that_the_search_says)
{
    static const char *const devices[] = {"wormhole", "blackhole", "wormhole l1_bytes=150000",
                                          "wormhole l1_bytes=400000 grid=8x9"};
    size_t faster = 0, spills = 0;
    for (int round = 0; round < 120; round++, fixture_reset()) {
        const char *text = random_function();
        fixture_context()->device_spec = devices[round % 4];
        fixture_context()->reporter.remarks = true;
        weft_module *plain = fixture_parse(text), *module = fixture_parse(text);
        const wf_term *interface = wf_func_type(fixture_op(module, "func.func", 0));
        fixture_run(plain, "optimize-layouts");
        fixture_diagnostics();
        fixture_run(module, "optimize-layouts{shard=true}");
        const char *remarks = fixture_diagnostics();
        fixture_run(module, "verify-layouts,verify-schedule");
        const wf_function_usage *before = usage_of(plain), *after = usage_of(module);
        const char *fault = fault_in(module, after);
        ck_assert_msg(!fault, "round %d: %s", round, fault);
        ck_assert_msg(!strstr(remarks, "warning"), "round %d", round);
        ck_assert_ptr_eq(wf_func_type(after->lifetimes.graph->func), interface);
        ck_assert_uint_eq(dataflow_of(after->lifetimes.graph),
                          dataflow_of(before->lifetimes.graph));
        ck_assert_int_le(after->total.cycles, before->total.cycles);
        const char *claim =
            wf_format(fixture_arena(), "now takes %s cycles", wf_grouped(after->total.cycles).text);
        ck_assert_msg(after->total.cycles == before->total.cycles || strstr(remarks, claim),
                      "round %d: it %s", round, claim);
        faster += after->total.cycles < before->total.cycles;
        spills += strstr(remarks, "to make room") != NULL;

        /* What it wrote reads back, and a second search loses nothing. */
        weft_module *again = fixture_parse(fixture_print(module));
        fixture_run(again, "optimize-layouts{shard=true},verify-layouts,verify-schedule");
        ck_assert_int_le(usage_of(again)->total.cycles, after->total.cycles);
    }
    ck_assert_uint_gt(faster, 100);
    ck_assert_uint_gt(spills, 3);
}
END_TEST

Suite *shard_suite(void)
{
    Suite *suite = suite_create("shard");
    TCase *tests = fixture_case(suite, "shard");
    tcase_add_test(tests, sets_of_cores_compare_by_their_cores);
    tcase_add_test(tests, shards_are_legal_fit_and_take_the_time_that_the_search_says);
    return suite;
}
