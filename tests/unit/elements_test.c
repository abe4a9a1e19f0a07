/* Random graphs give the same elements after they are planned or split, at random sizes of L1.
 * WEFT_SEED and WEFT_SEEDS choose the graphs, as in property_test.c. */
#include "interpreter/graph_writer.h"
#include "interpreter/tensor_run.h"
#include "schedule/baseline.h"
#include "weft.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_NETWORKS = 32,
    USUAL_MODELS = 100,
    USUAL_TILED = 60,
    AMPLE_BYTES = 1 << 21
};

typedef struct subject {
    uint64_t seed;
    const char *text, *device; /* the device is without its l1_bytes */
    tensor_outcome expected;
    tensor_outcome totals; /* of the counts, over all graphs */
    int64_t splits;
    int64_t scored_cycles; /* of the last plan */
} subject;

typedef struct figures {
    int64_t cycles, l1_end;
    bool is_tiled;
} figures;

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    ck_assert(!text || wf_parse_unsigned(wf_str_of(text), &fallback));
    return fallback;
}

static void give_up(const subject *s, const char *pipeline, const char *why)
{
    fprintf(stderr, "// weft-opt --device='%s' --pass-pipeline='%s'\n%s",
            fixture_context()->device_spec, pipeline, s->text);
    ck_abort_msg("seed %" PRIu64 ": %.900s", s->seed, why);
}

static const wf_device *choose_device(const subject *s, int64_t l1_bytes)
{
    const char *flag = FORMAT("%s l1_bytes=%" PRId64, s->device, l1_bytes);
    ck_assert_int_eq(weft_context_set_device(fixture_context(), flag), WEFT_OK);
    return fixture_device(flag);
}

static void start(subject *s, const char *text, const char *device)
{
    s->text = text;
    s->device = device;
    s->expected = run_tensors(fixture_arena(), fixture_parse(text), choose_device(s, 1), false);
    if (s->expected.fault)
        give_up(s, "", s->expected.fault);
}

/* Returns the output as the parser reads it, once its elements have proved right. */
static weft_module *checked(subject *s, const char *pipeline, int64_t l1_bytes)
{
    const wf_device *device = choose_device(s, l1_bytes);
    weft_module *module = fixture_parse(s->text);
    const weft_op *entry = fixture_op(module, "func.func", 0);
    module = fixture_try_run(module, pipeline) ? fixture_try_parse(fixture_print(module)) : NULL;
    const wf_plan_summary *summary = wf_plan_summary_of(entry);
    s->scored_cycles = summary ? summary->scored_cycles : WF_UNKNOWN;
    if (!module)
        give_up(s, pipeline, fixture_diagnostics());
    tensor_outcome found = run_tensors(fixture_arena(), module, device, fixture_random(2));
    if (found.fault || found.seen.count != s->expected.seen.count)
        give_up(s, pipeline, found.fault ? found.fault : "the signature changed");
    for (size_t i = 0; i < found.seen.count; i++)
        if (!array_equal(fixture_arena(), found.seen.items[i], s->expected.seen.items[i]))
            give_up(s, pipeline, FORMAT("number %zu of the results and arguments changed", i));
    s->totals.pieces += found.pieces;
    s->totals.wraps += found.wraps;
    s->totals.sliced_loads += found.sliced_loads;
    s->totals.overwritings += found.overwritings;
    s->totals.trips += found.trips;
    s->totals.row_loads += found.row_loads;
    return module;
}

static figures planned(subject *s, const char *pipeline, int64_t l1_bytes)
{
    weft_report *report = weft_report_create(checked(s, pipeline, l1_bytes));
    size_t entry = 0;
    while (strcmp(weft_report_function_name(report, entry), "main") != 0)
        entry++;
    /* A graph that only hands back its argument has no address in use. */
    figures found = {weft_report_figure(report, entry, "cycles"),
                     wf_max(weft_report_figure(report, entry, "l1_end"), 0),
                     s->scored_cycles == WF_UNKNOWN};
    weft_report_destroy(report);
    if (found.cycles < 0)
        give_up(s, pipeline, "the report has no cycles");
    if (!found.is_tiled && found.cycles != s->scored_cycles)
        give_up(s, pipeline,
                FORMAT("scored %" PRId64 " cycles, but takes %" PRId64, s->scored_cycles,
                       found.cycles));
    return found;
}

static const char *plan_for(const char *aim, bool fuses)
{
    return FORMAT("plan{optimize=%s fuse=%s}", aim, fuses ? "true" : "false");
}

static void check_no_slower(subject *s, const char *pipeline, int64_t l1_bytes, figures smaller)
{
    figures larger = planned(s, pipeline, l1_bytes);
    int64_t cycles = larger.cycles;
    /* Tiles are tried only where memory is short, and their cycles are estimates. */
    if (cycles > smaller.cycles && !smaller.is_tiled && !larger.is_tiled)
        give_up(s, pipeline,
                FORMAT("%" PRId64 " cycles, but %" PRId64 " in %" PRId64 " B", cycles,
                       smaller.cycles, smaller.l1_end));
}

static void check_split(subject *s, const char *concat, int64_t l1_bytes)
{
    s->splits += fixture_count_ops(checked(s, "split-ops", l1_bytes), concat) >
                 fixture_count_ops(fixture_parse(s->text), concat);
}

static void try_network(subject *s)
{
    const char *text = random_tosa_graph();
    start(s, text, fixture_random(3) ? "ethos-u55" : "ethos-u55 dma_depth=3 dma_setup_cycles=2");
    bool fuses = fixture_random(8);
    figures least = planned(s, plan_for("size", fuses), AMPLE_BYTES);
    int64_t more = fixture_random(4) ? between(0, least.l1_end) : 0;
    /* A resize is cut only for want of room, even where its pieces would be faster. */
    if (strstr(text, "tosa.resize"))
        least.cycles = INT64_MAX;
    check_no_slower(s, plan_for("speed", fuses), wf_max(least.l1_end + more, 1), least);
    check_split(s, "tosa.concat", between(least.l1_end, 2 * least.l1_end) + 1);
}

/* The tiles are small and DRAM is slow, so that it pays to cut even tiny tensors. */
static void try_model(subject *s)
{
    const char *text = random_ttir_graph();
    int64_t columns = ONE_OF(1, 1, 2);
    start(s, text,
          FORMAT("wormhole tile=4x4 grid=1x%" PRId64 " dma_setup_cycles=4 dma_bytes_per_cycle=%s",
                 columns, fixture_random(2) ? "0.01" : "0.25"));
    bool fuses = fixture_random(8);
    int64_t l1_bytes = 1536 + (INT64_C(128) << fixture_random(6));
    l1_bytes += fixture_random(l1_bytes);
    const char *pipelines[] = {plan_for("speed", fuses), "plan"};
    for (size_t i = 0; i < WF_COUNT_OF(pipelines); i++) {
        figures smaller = planned(s, pipelines[i], l1_bytes);
        check_no_slower(s, pipelines[i], between(l1_bytes, 2 * l1_bytes), smaller);
    }
    if (!fixture_random(3))
        planned(s, plan_for("size", fuses), AMPLE_BYTES);
    check_split(s, "ttir.concat", l1_bytes);
}

/* Each error names the bytes that some op needs, until they are enough for all. */
static int64_t least_tiled_bytes(const subject *s, const char *pipeline)
{
    for (int64_t l1_bytes = 1;;) {
        choose_device(s, l1_bytes);
        if (fixture_try_run(fixture_parse(s->text), pipeline))
            return l1_bytes;
        const char *error = fixture_diagnostics(), *figure = strstr(error, "' needs ");
        int64_t needed = 0;
        for (figure = figure ? figure + strlen("' needs ") : " "; *figure != ' '; figure++)
            needed = *figure == ',' ? needed : 10 * needed + *figure - '0';
        if (needed <= l1_bytes)
            give_up(s, pipeline, error);
        l1_bytes = needed;
    }
}

static void try_in_tiles(subject *s, const char *text, const char *device)
{
    start(s, text,
          FORMAT("%s streaming=false dma_depth=%" PRId64 " launch_cycles=%" PRId64, device,
                 ONE_OF(1, 2, 8), ONE_OF(0, 50)));
    const char *pipeline = fixture_random(5) ? plan_for("speed", fixture_random(8)) : "plan";
    int64_t least = least_tiled_bytes(s, pipeline);
    if (!fixture_random(3))
        planned(s, pipeline, least);
    planned(s, pipeline, least + fixture_random(INT64_C(256) << fixture_random(7)));
    if (!fixture_random(6))
        planned(s, plan_for("size", true), AMPLE_BYTES);
}

static void try_network_in_tiles(subject *s)
{
    try_in_tiles(s, random_tosa_graph(), "scratchpad");
}

static void try_model_in_tiles(subject *s)
{
    const char *text = random_ttir_graph();
    try_in_tiles(s, text,
                 fixture_random(2)
                     ? "scratchpad"
                     : "wormhole tile=4x4 grid=1x2 dma_setup_cycles=4 dma_bytes_per_cycle=1");
}

static void try_linalg(subject *s)
{
    const char *text = random_linalg_graph();
    try_in_tiles(s, text, "scratchpad");
    s->device = "ethos-u65 kernel_buffer_bytes=64 dma_setup_cycles=2 dma_run_cycles=1";
    figures least = planned(s, plan_for("size", true), AMPLE_BYTES);
    planned(s, plan_for("speed", true), between(1, least.l1_end + 1));
    check_split(s, "tensor.concat", between(least.l1_end, 2 * least.l1_end) + 1);
}

/* False if there were too few graphs to expect every case among them. */
static bool try_seeds(subject *s, void (*try_graph)(subject *s), uint64_t usual)
{
    uint64_t first = setting("WEFT_SEED", 0);
    uint64_t count = setting("WEFT_SEEDS", getenv("WEFT_SEED") ? 1 : usual);
    for (s->seed = first; s->seed - first < count; s->seed++) {
        fixture_reset();
        fixture_seed(s->seed);
        try_graph(s);
    }
    return count >= usual;
}

START_TEST(tosa_networks_keep_their_elements)
{
    subject s = {0};
    if (!try_seeds(&s, try_network, USUAL_NETWORKS))
        return;
    ck_assert_int_gt(s.totals.pieces, 0);
    ck_assert_int_gt(s.totals.wraps, 0);
    ck_assert_int_gt(s.totals.sliced_loads, 0);
    ck_assert_int_gt(s.totals.overwritings, 0);
    ck_assert_int_gt(s.splits, 0);
}
END_TEST

START_TEST(ttir_models_keep_their_elements)
{
    subject s = {0};
    if (!try_seeds(&s, try_model, USUAL_MODELS))
        return;
    ck_assert_int_gt(s.totals.pieces, 0);
    ck_assert_int_gt(s.totals.sliced_loads, 0);
    ck_assert_int_gt(s.totals.overwritings, 0);
    ck_assert_int_gt(s.splits, 0);
}
END_TEST

START_TEST(tiled_graphs_keep_their_elements)
{
    static void (*const tries[])(subject *) = {try_network_in_tiles, try_model_in_tiles,
                                               try_linalg};
    subject s = {0};
    if (!try_seeds(&s, tries[_i], USUAL_TILED))
        return;
    ck_assert_int_gt(s.totals.trips, 1000);
    ck_assert_int_gt(s.totals.overwritings, 0);
    ck_assert(tries[_i] != try_linalg || (s.totals.row_loads && s.splits));
}
END_TEST

Suite *elements_suite(void)
{
    Suite *suite = suite_create("elements");
    tcase_add_test(fixture_case(suite, "tosa"), tosa_networks_keep_their_elements);
    tcase_add_test(fixture_case(suite, "ttir"), ttir_models_keep_their_elements);
    tcase_add_loop_test(fixture_case(suite, "tiled"), tiled_graphs_keep_their_elements, 0, 3);
    return suite;
}
