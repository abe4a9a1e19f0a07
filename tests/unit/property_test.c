/* No pass changes what a program computes: random programs, judged by the interpreter.
 *
 * WEFT_SEEDS=N tries N programs in each test, and WEFT_SEED=S starts at seed S, which alone is
 * tried unless WEFT_SEEDS is set too. A failure is shrunk and printed on stderr. */
#include "interpreter/trial.h"
#include "suites.h"
#include "support/fixture.h"

#include "dialect/buffer_ops.h"
#include "ir/attr.h"
#include "schedule/timeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_SEEDS = 400,
    MAX_FAILURES = 3,
    MAX_SIGNS = 12
};

typedef struct seeds {
    uint64_t first, count;
    size_t failures;
} seeds;

static uint64_t number_from_environment(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    if (text && !wf_parse_unsigned(wf_str_of(text), &fallback))
        ck_abort_msg("%s must be a number, not '%s'", name, text);
    return fallback;
}

/* Each test has a stretch of its own, so that together they meet more programs. */
static seeds seeds_of_test(size_t test)
{
    return (seeds){
        .first = number_from_environment("WEFT_SEED", test * UINT64_C(1000000000)),
        .count = number_from_environment("WEFT_SEEDS", getenv("WEFT_SEED") ? 1 : USUAL_SEEDS)};
}

#define EACH_SEED(seed, range)          \
    for (uint64_t seed = (range).first; \
         seed - (range).first < (range).count && (range).failures < MAX_FAILURES; seed++)

static trial start_trial(uint64_t seed, const char *passes)
{
    fixture_reset();
    fixture_seed(seed);
    return (trial){seed, random_program(fixture_arena(), seed), passes};
}

static verdict run_trial(seeds *range, const trial *t)
{
    verdict v = judge(t);
    if (v.flaw != FLAW_NONE) {
        print_failure(t);
        range->failures++;
    }
    return v;
}

static void assert_no_failures(const seeds *range)
{
    ck_assert_msg(!range->failures, "some programs failed: see stderr");
}

/* A test in which a rewrite hardly ever applies proves nothing about it. */
static void assert_common(const seeds *range, size_t programs, size_t percent, const char *what)
{
    if (range->count >= USUAL_SEEDS && programs * 100 < range->count * percent)
        ck_abort_msg("only %zu of %" PRIu64 " programs show '%s'", programs, range->count, what);
}

/* The signs are words of its remarks or of its output, one for each thing that it does. */
static const struct pass {
    const char *name;
    const char *signs[MAX_SIGNS];
} passes[] = {
    {"elide-copies",
     {"onto itself", "is never read", "overwritten unread", "its readers use %arg",
      "has held the same data since", "which has held", "directly", "region 1 removed",
      "warning: "}},
    {"specialize-copies",
     {"\"contiguous\"", "\"burst\"", "\"strided\"", "regions 0 to 1", "sides overlap", "is empty"}},
    {"reorder-copies", {"moved up", "moved down", "it depends on", "it needs"}},
    {"reorder-copies{max-moves=1}", {"moved up", "max-moves is", "it depends on"}},
    {"reorder-copies{max-moves=4}", {"moved up past 2", "it stops at"}},
    {"reorder-copies{budget=128}", {"moved up"}},
    {"allocate-l1", {"takes the L1 addresses", "where it is pinned"}},
    {"insert-waits", {"pending = 0", "pending = 1"}},
};

START_TEST(a_pass_run_twice_keeps_the_meaning)
{
    const struct pass *pass = &passes[_i];
    seeds range = seeds_of_test((size_t)_i);
    size_t changed = 0, shown[MAX_SIGNS] = {0};
    fixture_context()->reporter.remarks = true;
    EACH_SEED(seed, range)
    {
        trial t = start_trial(seed, NULL);
        t.passes = wf_format(fixture_arena(), "%s,%s", pass->name, pass->name);
        verdict v = run_trial(&range, &t);
        changed += v.changes > 0;
        for (size_t i = 0; i < MAX_SIGNS && pass->signs[i]; i++)
            shown[i] += strstr(v.remarks, pass->signs[i]) || strstr(v.output, pass->signs[i]);
    }
    assert_no_failures(&range);
    assert_common(&range, changed, 30, "a change");
    for (size_t i = 0; i < MAX_SIGNS && pass->signs[i]; i++)
        assert_common(&range, shown[i], 1, pass->signs[i]);
}
END_TEST

START_TEST(programs_have_every_kind_of_control)
{
    static const char *const kinds[] = {"scf.for",    "scf.if",      "cf.cond_br", "call_indirect",
                                        "test.spawn", "weft.layout", "test.tick"};
    seeds range = {.count = USUAL_SEEDS};
    size_t shown[WF_COUNT_OF(kinds)] = {0};
    EACH_SEED(seed, range)
    {
        const char *text = start_trial(seed, NULL).input.text;
        for (size_t i = 0; i < WF_COUNT_OF(kinds); i++)
            shown[i] += strstr(text, kinds[i]) != NULL;
    }
    for (size_t i = 0; i < WF_COUNT_OF(kinds); i++)
        assert_common(&range, shown[i], 1, kinds[i]);
}
END_TEST

static const char *random_passes(int64_t count)
{
    wf_text names = {.arena = fixture_arena()};
    while (count--)
        wf_putf(&names, "%s%s",
                !fixture_random(8) ? "pipeline-loops{stages=2}"
                                   : passes[fixture_random(WF_COUNT_OF(passes))].name,
                count ? "," : "");
    return wf_text_c(&names);
}

START_TEST(sequences_of_passes_keep_the_meaning)
{
    seeds range = seeds_of_test(WF_COUNT_OF(passes));
    EACH_SEED(seed, range)
    {
        trial t = start_trial(seed, "elide-copies,specialize-copies,reorder-copies,allocate-l1,"
                                    "insert-waits");
        if (seed % 4)
            t.passes = random_passes(2 + fixture_random(5));
        run_trial(&range, &t);
    }
    assert_no_failures(&range);
}
END_TEST

/* These are also the hand-written asynchronous programs that every pass must keep safe. */
START_TEST(what_verify_schedule_accepts_is_safe)
{
    seeds range = seeds_of_test(WF_COUNT_OF(passes) + 1);
    size_t overlapped = 0;
    EACH_SEED(seed, range)
    {
        trial t = start_trial(seed, NULL);
        weft_module *module = fixture_parse(t.input.text);
        if (!fixture_try_run(module, seed % 2 ? "allocate-l1,verify-schedule" : "verify-schedule"))
            continue;
        t.input.text = push_to_the_edge(module, &t.input.device);
        t.passes = random_passes(2);
        overlapped += strstr(t.input.text, "pending = 1") != NULL;
        run_trial(&range, &t);
    }
    assert_no_failures(&range);
    assert_common(&range, overlapped, 5, "pending = 1");
}
END_TEST

/* ---- Loop nests ---- */

static trial start_nest_trial(uint64_t seed, const char *pipeline)
{
    fixture_reset();
    return (trial){seed, random_loop_nest(fixture_arena(), seed), pipeline};
}

START_TEST(pipelined_nests_keep_the_meaning)
{
    static const char *const pipelines[] = {
        "pipeline-loops,allocate-l1,insert-waits,insert-waits",
        "pipeline-loops{stages=2},allocate-l1",
        "insert-waits,pipeline-loops{stages=3},pipeline-loops{stages=2}",
        "allocate-l1,pipeline-loops{stages=4}",
        "elide-copies,specialize-copies,reorder-copies,pipeline-loops,allocate-l1,insert-waits"};
    static const char *const signs[] = {
        "lifted the load of",   "lifted the store",   "load and the store", "2 trips ahead",
        "with the loop within", "with the two loops", "L1 limits",          "may read what an op",
        "arith.divui",          "with the 3 loops",   ": index to i8"};
    seeds range = seeds_of_test(WF_COUNT_OF(passes) + 2);
    size_t shown[WF_COUNT_OF(signs)] = {0};
    fixture_context()->reporter.remarks = true;
    EACH_SEED(seed, range)
    {
        trial t = start_nest_trial(seed, pipelines[seed % WF_COUNT_OF(pipelines)]);
        verdict v = run_trial(&range, &t);
        for (size_t i = 0; i < WF_COUNT_OF(signs); i++)
            shown[i] += strstr(v.remarks, signs[i]) || strstr(v.output, signs[i]);
    }
    assert_no_failures(&range);
    for (size_t i = 0; i < WF_COUNT_OF(signs); i++)
        assert_common(&range, shown[i], 1, signs[i]);
}
END_TEST

START_TEST(what_verify_schedule_accepts_of_a_nest_is_safe)
{
    seeds range = seeds_of_test(WF_COUNT_OF(passes) + 3);
    EACH_SEED(seed, range)
    {
        trial t = start_nest_trial(seed, "insert-waits");
        weft_module *module = fixture_parse(t.input.text);
        if (!fixture_try_run(module, "verify-schedule"))
            continue;
        t.input.text = push_to_the_edge(module, &t.input.device);
        run_trial(&range, &t);
    }
    assert_no_failures(&range);
}
END_TEST

static int64_t timeline_cycles(weft_module *module)
{
    const wf_l1_usage *usage = wf_l1_usage_of(wf_buffers_of(fixture_arena(), module));
    return wf_time_of_function(wf_timeline_of(usage), fixture_op(module, "func.func", 0))
        ->totals.cycles;
}

/* The timeline skips trips, and the interpreter runs each. */
START_TEST(a_nest_is_timed_truly_and_gets_no_slower)
{
    seeds range = seeds_of_test(WF_COUNT_OF(passes) + 4);
    size_t faster = 0;
    fixture_context()->reporter.remarks = true;
    EACH_SEED(seed, range)
    {
        trial t = start_nest_trial(seed, NULL);
        weft_module *module = fixture_parse(t.input.text);
        int64_t before = timeline_cycles(module);
        if (before == WF_UNKNOWN)
            continue;
        fixture_run(module, seed % 4 ? "pipeline-loops,insert-waits" : "insert-waits");
        int64_t told = timeline_cycles(module);
        int64_t run = interpret(fixture_arena(), module, &t.input.device, LAND_LATE).cycles;
        /* A copy that a compute used to hide may add its time once it is lifted. */
        bool may_lose = strstr(fixture_diagnostics(), "lifted the");
        /* The pipeliner's estimate runs both sides of each condition, so it may be a little off. */
        int64_t slack = strstr(t.input.text, "} else {") ? before / 100 : 0;
        if (told != run || (run > before + slack && !may_lose)) {
            fprintf(stderr,
                    "Seed %" PRIu64 " took %" PRId64 " cycles, and now %" PRId64
                    ", told as %" PRId64 "\n%s",
                    seed, before, run, told, t.input.text);
            range.failures++;
        }
        faster += run < before;
    }
    assert_no_failures(&range);
    assert_common(&range, faster, 20, "a gain");
}
END_TEST

/* ---- Planted bugs. Each changes the first op that suits it, and then returns true. ---- */

static bool hoist_across_a_dependence(weft_op *op)
{
    if (!wf_has_trait(op, WF_IS_COPY) || !op->previous || wf_code(op->previous) != WF_OP_COMPUTE)
        return false;
    wf_op_move(op, wf_before(op->previous));
    return true;
}

static bool drop_a_copy(weft_op *op)
{
    if (!wf_has_trait(op, WF_IS_COPY))
        return false;
    wf_op_erase(op);
    return true;
}

static bool drop_a_table(weft_op *op)
{
    return wf_has_trait(op, WF_IS_COPY) && wf_is_local_copy(op) && drop_a_copy(op);
}

static bool forward_a_cast(weft_op *op)
{
    const weft_op *first = op->previous;
    if (wf_code(op) != WF_OP_COPY || !first || wf_code(first) != WF_OP_COPY ||
        wf_operand(first, 1) != wf_operand(op, 0))
        return false;
    wf_use_set(wf_use_at(op, 0), wf_operand(first, 0));
    return true;
}

static bool drop_a_wait(weft_op *op)
{
    if (wf_code(op) != WF_OP_WAIT || wf_code(op->next) != WF_OP_COMPUTE)
        return false;
    wf_op_erase(op);
    return true;
}

static bool reuse_an_address(weft_op *op)
{
    if (wf_code(op) != WF_OP_ALLOC || wf_int_or(wf_attr(op, "weft.address"), 0) == 0)
        return false;
    wf_set_attr(op, "weft.address", wf_int_attr(wf_module_of(op), 0));
    return true;
}

static bool free_late(weft_op *op)
{
    if (wf_code(op) == WF_OP_DEALLOC)
        wf_op_move(op, wf_before(op->block->last));
    return wf_code(op) == WF_OP_DEALLOC;
}

static const struct bug {
    bool (*plant)(weft_op *op);
    const char *passes;
    flaw shows_as;
} bugs[] = {
    {hoist_across_a_dependence, "bug", FLAW_VALUES},
    {drop_a_copy, "bug", FLAW_VALUES},
    {drop_a_table, "bug", FLAW_VALUES},
    {forward_a_cast, "bug", FLAW_VALUES},
    {drop_a_wait, "insert-waits,bug", FLAW_VALUES},
    {reuse_an_address, "allocate-l1,bug", FLAW_VALUES},
    {free_late, "bug", FLAW_BUDGET},
};

static weft_status run_bug(void *user, weft_pass_run *run)
{
    const struct bug *bug = user;
    weft_module *module = weft_pass_run_module(run);
    weft_op *op = module->root;
    while (op && !bug->plant(op))
        op = wf_walk_next(op, module->root);
    return WEFT_OK;
}

/* Both flaws are the interpreter's own findings, in which --verify-schedule has no part. */
START_TEST(a_planted_bug_is_caught_and_shrunk)
{
    struct bug bug = bugs[_i];
    weft_pass_register(fixture_context(), "bug", "Miscompile", run_bug, &bug);
    trial t = start_trial(0, bug.passes);
    while (judge(&t).flaw != bug.shows_as) {
        if (t.seed == USUAL_SEEDS)
            ck_abort_msg("the bug went unnoticed");
        t = start_trial(t.seed + 1, bug.passes);
    }
    trial small = shrink(t);
    ck_assert_int_eq(judge(&small).flaw, bug.shows_as);
    ck_assert_uint_lt(strlen(small.input.text), strlen(t.input.text));
}
END_TEST

Suite *property_suite(void)
{
    Suite *suite = suite_create("property");
    tcase_add_loop_test(fixture_case(suite, "passes"), a_pass_run_twice_keeps_the_meaning, 0,
                        WF_COUNT_OF(passes));
    tcase_add_test(fixture_case(suite, "programs"), programs_have_every_kind_of_control);
    tcase_add_test(fixture_case(suite, "sequences"), sequences_of_passes_keep_the_meaning);
    tcase_add_test(fixture_case(suite, "schedules"), what_verify_schedule_accepts_is_safe);
    tcase_add_test(fixture_case(suite, "nests"), pipelined_nests_keep_the_meaning);
    tcase_add_test(fixture_case(suite, "nest-schedules"),
                   what_verify_schedule_accepts_of_a_nest_is_safe);
    tcase_add_test(fixture_case(suite, "nest-times"), a_nest_is_timed_truly_and_gets_no_slower);
    tcase_add_loop_test(fixture_case(suite, "bugs"), a_planted_bug_is_caught_and_shrunk, 0,
                        WF_COUNT_OF(bugs));
    return suite;
}
