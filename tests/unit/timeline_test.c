/* The timeline, against cases worked by hand. */
#include "schedule/baseline.h"
#include "schedule/timeline.h"
#include "support/fixture.h"
#include "unit/suites.h"

#include <inttypes.h>

#define LOAD(to, cycles) "\"weft.copy\"(%w, %" #to ") {cycles = " #cycles "} : (!d, !l) -> ()\n"
#define STORE(from, cycles) \
    "\"weft.copy\"(%" #from ", %z) {cycles = " #cycles "} : (!l, !d) -> ()\n"
#define USE(in, more) \
    "\"weft.compute\"(%" #in ", %y) {kernel = \"k\", outs = 1, " more "} : (!l, !d) -> ()\n"
#define ALLOC(name) "%" #name " = memref.alloc() : !l\n"
#define FREE(name) "memref.dealloc %" #name " : !l\n"
#define WAIT(pending) "\"weft.wait\"() {pending = " #pending "} : () -> ()\n"
#define TRIPS(count) "%n = arith.constant " #count " : index\n"
#define FOR(end) "scf.for %i = %c0 to %" #end " step %c1 {\n"

static weft_module *module;
static const wf_l1_usage *usage;
static wf_timeline *timeline;

/* The body of @f. Its device has 128 B of L1, or two buffers, and a queue of two. */
static const weft_op *simulate(const char *attributes, const char *body, const char *rest)
{
    fixture_context()->device_spec = "ethos-u65 l1_bytes=128 dma_depth=2";
    module = fixture_parse(
        wf_format(fixture_arena(),
                  "!d = memref<64xi8, \"dram\">\n!l = memref<64xi8, \"l1\">\n"
                  "func.func @f(%%w: !d, %%y: !d, %%z: !d, %%some: index) attributes {%s} {\n"
                  "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"
                  "%sreturn\n}\n%s",
                  attributes, body, rest));
    usage = wf_l1_usage_of(wf_buffers_of(fixture_arena(), module));
    timeline = wf_timeline_of(usage);
    return fixture_op(module, "func.func", 0);
}

static const wf_function_time *time_of(const char *attributes, const char *body)
{
    const weft_op *func = simulate(attributes, body, "");
    return wf_time_of_function(timeline, func);
}

static const char *events_of(const char *attributes, const char *body)
{
    static const char *const kinds[] = {"copy", "stream", "compute", "call", "", "trips", "buffer"};
    static const char *const causes[] = {"data", "dealloc", "full", "drain", "streaming", "wait"};
    const weft_op *func = simulate(attributes, body, "");
    wf_events events = wf_events_of(timeline, func, fixture_arena());
    wf_text text = {.arena = fixture_arena()};
    WF_EACH (const wf_event, event, events)
        wf_putf(&text, "%s %" PRId64 "-%" PRId64 ", ",
                event->kind == WF_EVENT_STALL ? causes[event->cause] : kinds[event->kind],
                event->start, event->end);
    return wf_text_c(&text);
}

START_TEST(a_compute_waits_only_for_its_own_data)
{
    ck_assert_str_eq(events_of("", ALLOC(a) ALLOC(b) LOAD(a, 10) LOAD(b, 50) USE(a, "cycles = 30")
                                       FREE(a) USE(b, "cycles = 5")),
                     "buffer 0-40, buffer 0-65, copy 0-10, copy 10-60, data 0-10, compute 10-40, "
                     "data 40-60, compute 60-65, ");
}
END_TEST

START_TEST(a_full_queue_a_dealloc_and_a_return_stall)
{
    ck_assert_str_eq(
        events_of("", ALLOC(a) ALLOC(b) STORE(a, 10) STORE(a, 10) STORE(b, 10) FREE(a)),
        "buffer 0-20, buffer 0-30, copy 0-10, copy 10-20, full 0-10, copy 20-30, "
        "dealloc 10-20, drain 20-30, ");
}
END_TEST

START_TEST(a_stream_queues_behind_the_copies)
{
    const char *body = ALLOC(a) ALLOC(b) LOAD(b, 20) USE(a, "cycles = 25, stream_cycles = 15");
    ck_assert_str_eq(events_of("", body), "buffer 0-35, buffer 0-35, copy 0-20, compute 0-25, "
                                          "stream 20-35, streaming 25-35, ");
    wf_totals totals = time_of("", body)->totals;
    ck_assert_int_eq(totals.cycles, 35);
    ck_assert_int_eq(totals.compute_cycles, 25);
    ck_assert_int_eq(totals.dma_cycles, 35);
    ck_assert_int_eq(totals.dram_bytes, 64 + 64); /* the copy, and the operand in DRAM */
}
END_TEST

START_TEST(only_waits_hold_an_async_function)
{
    ck_assert_str_eq(events_of("weft.async", ALLOC(a) ALLOC(b) LOAD(a, 10) LOAD(b, 50) WAIT(0)
                                                 USE(a, "cycles = 30")),
                     "buffer 0-90, buffer 0-90, copy 0-10, copy 10-60, wait 0-60, compute 60-90, ");
}
END_TEST

START_TEST(a_loop_drains_the_queue_on_each_trip)
{
    const char *body = ALLOC(a) ALLOC(b) TRIPS(1000000000000) LOAD(b, 7) FOR(n)
        USE(a, "cycles = 30") LOAD(a, 10) "}\n";
    const wf_function_time *time = time_of("", body);
    ck_assert_int_eq(time->totals.cycles, 40000000000007);
    ck_assert_int_eq(time->totals.dram_bytes, 64000000000064);
    ck_assert(!time->estimated);
    ASSERT_CONTAINS(events_of("", body), "drain 317-327, trips 327-40000000000007, ");
}
END_TEST

/* The queue falls behind by one cycle a trip, and is not full for a million trips. */
START_TEST(a_pipelined_loop_with_a_long_transient_is_exact)
{
    const char *body = ALLOC(a) ALLOC(b) TRIPS(1000000000) FOR(n) LOAD(b, 1000001)
        USE(a, "cycles = 1000000") "}\n" WAIT(0);
    ck_assert_int_eq(time_of("weft.async", body)->totals.cycles, 1000001000000000);
    ck_assert_int_eq(wf_lower_bound(timeline, fixture_op(module, "func.func", 0)),
                     1000001000000000);
}
END_TEST

START_TEST(what_is_unknown_is_named_and_counted_once)
{
    const wf_function_time *time = time_of("", ALLOC(a) FOR(some) LOAD(a, 10) "}\n");
    ck_assert_int_eq(time->gap, WF_GAP_TRIPS);
    ck_assert_ptr_eq(time->gap_op, fixture_op(module, "scf.for", 0));
    ck_assert_int_eq(time->totals.cycles, WF_UNKNOWN);
    ck_assert_int_eq(time->totals.compute_cycles, 0);
    ck_assert_int_eq(time->counted.cycles, 10);

    time = time_of("", "%m = memref.alloc(%some) : memref<?xi8>\n"
                       "memref.copy %m, %m : memref<?xi8> to memref<?xi8>\n");
    ck_assert_int_eq(time->gap, WF_GAP_COST);
    ck_assert_int_eq(time_of("", "call @elsewhere() : () -> ()\n")->gap, WF_GAP_CALLEE);
    ck_assert_int_eq(time_of("", ALLOC(a) TRIPS(4000000000000000000) FOR(n) LOAD(a, 3) "}\n")->gap,
                     WF_GAP_RANGE);

    time = time_of("", FOR(some) "\"test.op\"() : () -> ()\n}\n");
    ck_assert_int_eq(time->totals.cycles, 0);
    ck_assert_uint_eq(time->untimed_ops, 1);
}
END_TEST

START_TEST(missing_cycles_are_estimated)
{
    const wf_function_time *time =
        time_of("", ALLOC(a) "memref.copy %w, %a : !d to !l\n" USE(a, "scratch = 0"));
    const wf_device *device = fixture_device("ethos-u65");
    ck_assert(time->estimated);
    ck_assert_int_eq(time->totals.dma_cycles, 500 + 18);
    ck_assert_int_eq(time->totals.compute_cycles, wf_ceil_div(64, device->elements_per_cycle));
}
END_TEST

START_TEST(a_call_takes_the_cycles_and_the_l1_of_its_callee)
{
    const weft_op *func = simulate(
        "", ALLOC(a) LOAD(a, 5) "call @g(%a, %y) : (!l, !d) -> ()\n",
        "func.func @g(%a: !l, %y: !d) {\n" USE(a, "cycles = 30, scratch = 16") "return\n}\n");
    ck_assert_int_eq(wf_time_of_function(timeline, func)->totals.cycles, 35);
    ck_assert_int_eq(wf_lower_bound(timeline, func), 35);
    ck_assert_int_eq(wf_l1_at(usage, fixture_op(module, "func.call", 0))->scratch, 16);
    ck_assert_int_eq(wf_l1_of_function(usage, func)->peak, 80);
    ck_assert_int_eq(wf_l1_of_function(usage, fixture_op(module, "func.func", 1))->held_by_callers,
                     0);
}
END_TEST

START_TEST(a_long_chain_of_calls_needs_no_stack)
{
    wf_text rest = {.arena = fixture_arena()};
    for (int i = 0; i < 20000; i++)
        wf_putf(&rest, "func.func @g%d() {\ncall @g%d() : () -> ()\nreturn\n}\n", i, i + 1);
    wf_put(&rest,
           "func.func @g20000() {\n\"weft.compute\"() {kernel = \"k\", outs = 0, cycles = 3, "
           "scratch = 64} : () -> ()\nreturn\n}\n");
    const weft_op *func = simulate("", ALLOC(a) "call @g0() : () -> ()\n", wf_text_c(&rest));
    ck_assert_int_eq(wf_lower_bound(timeline, func), 3);
    ck_assert_int_eq(wf_l1_of_function(usage, func)->peak, 128);
    ck_assert_int_eq(
        wf_l1_of_function(usage, fixture_op(module, "func.func", 20001))->held_by_callers, 64);
    fixture_run(module, "verify-schedule");
}
END_TEST

#define LAYER(name, more) ALLOC(name) LOAD(name, 10) USE(name, "cycles = 30" more) FREE(name)

START_TEST(the_bound_knows_when_a_load_has_no_room)
{
    const weft_op *func = simulate("", LAYER(a, "") LAYER(b, "") LAYER(c, ""), "");
    ck_assert_int_eq(wf_lower_bound(timeline, func), 100);
    func = simulate("", LAYER(a, "") LAYER(b, ", scratch = 16") LAYER(c, ""), "");
    ck_assert_int_eq(wf_lower_bound(timeline, func), 110);
    /* Either load could come early, but not both. */
    func = simulate("",
                    LAYER(a, "") ALLOC(b) ALLOC(c) LOAD(b, 10)
                        LOAD(c, 7) "\"weft.compute\"(%b, %c) {kernel = \"k\", outs = 0, cycles = "
                                   "30} : (!l, !l) -> ()\n",
                    "");
    ck_assert_int_eq(wf_lower_bound(timeline, func), 77);
}
END_TEST

START_TEST(a_baseline_is_that_of_the_first_order)
{
    const weft_op *func = simulate("", LAYER(a, "") LAYER(b, ""), "");
    ck_assert_ptr_null(wf_baseline_of(func));
    fixture_run(module, "reorder-copies,reorder-copies");
    ck_assert_int_eq(wf_baseline_of(func)->cycles, 80);
    ck_assert_int_eq(wf_baseline_of(func)->l1_peak, 64);
    wf_forget_baseline(func);
    fixture_run(module, "reorder-copies");
    ck_assert_int_eq(wf_baseline_of(func)->cycles, 70);
}
END_TEST

Suite *timeline_suite(void)
{
    Suite *suite = suite_create("timeline");
    TCase *tests = fixture_case(suite, "timeline");
    tcase_add_test(tests, a_compute_waits_only_for_its_own_data);
    tcase_add_test(tests, a_full_queue_a_dealloc_and_a_return_stall);
    tcase_add_test(tests, a_stream_queues_behind_the_copies);
    tcase_add_test(tests, only_waits_hold_an_async_function);
    tcase_add_test(tests, a_loop_drains_the_queue_on_each_trip);
    tcase_add_test(tests, a_pipelined_loop_with_a_long_transient_is_exact);
    tcase_add_test(tests, what_is_unknown_is_named_and_counted_once);
    tcase_add_test(tests, missing_cycles_are_estimated);
    tcase_add_test(tests, a_call_takes_the_cycles_and_the_l1_of_its_callee);
    tcase_add_test(tests, a_long_chain_of_calls_needs_no_stack);
    tcase_add_test(tests, the_bound_knows_when_a_load_has_no_room);
    tcase_add_test(tests, a_baseline_is_that_of_the_first_order);
    return suite;
}
