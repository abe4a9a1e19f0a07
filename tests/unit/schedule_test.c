/* Seeded programs: loops against the same code unrolled, waits against --verify-schedule, and the
 * bound against the search for an order. */
#include "interpreter/program.h"
#include "ir/attr.h"
#include "ir/control.h"
#include "ir/func.h"
#include "schedule/timeline.h"
#include "solve/order/bound.h"
#include "solve/order/order.h"
#include "support/fixture.h"
#include "unit/suites.h"

enum {
    BUFFERS = 6,
    AMPLE_EFFORT = 400000
};

static const weft_op *main_of(const weft_module *module)
{
    WF_WALK (op, module->root)
        if (wf_code(op) == WF_OP_FUNC && wf_str_is(wf_symbol_of(op), "main"))
            return op;
    ck_abort_msg("there is no @main");
    return NULL;
}

static wf_timeline *timeline_of(weft_module *module)
{
    return wf_timeline_of(wf_l1_usage_of(wf_buffers_of(fixture_arena(), module)));
}

static int64_t cycles_of(weft_module *module)
{
    return wf_time_of_function(timeline_of(module), main_of(module))->totals.cycles;
}

static bool has_race(weft_module *module)
{
    fixture_diagnostics();
    fixture_try_run(module, "verify-schedule");
    return strstr(fixture_diagnostics(), "race: ") != NULL;
}

/* ---- Loops ---- */

typedef struct forms {
    wf_text rolled, unrolled;
} forms;

static const char *random_op(void)
{
    int buffer = (int)fixture_random(BUFFERS), cycles = 20 + (int)fixture_random(4);
    int choice = (int)fixture_random(20);
    if (choice < 8)
        return wf_format(fixture_arena(),
                         "\"weft.copy\"(%%w, %%b%d) {cycles = %d} : (!t, !t) -> ()\n", buffer,
                         cycles);
    if (choice < 13)
        return wf_format(fixture_arena(), "\"weft.wait\"() {pending = %d} : () -> ()\n",
                         buffer % 3);
    return wf_format(fixture_arena(),
                     "\"weft.compute\"(%%b%d) {kernel = \"k\", outs = 0, cycles = %d, "
                     "stream_cycles = %d} : (!t) -> ()\n",
                     buffer, cycles, choice == 13 ? 9 : 0);
}

static forms random_block(int levels, int64_t most_trips)
{
    forms block = {{.arena = fixture_arena()}, {.arena = fixture_arena()}};
    for (int64_t count = 2 + fixture_random(3); count > 0; count--) {
        if (!levels || fixture_random(3)) {
            const char *op = random_op();
            wf_put(&block.rolled, op);
            wf_put(&block.unrolled, op);
            continue;
        }
        int trips = (int)fixture_random(most_trips + 1), name = levels * 10 + (int)count;
        forms body = random_block(levels - 1, wf_min(most_trips, 4));
        wf_putf(
            &block.rolled,
            "%%n%d = arith.constant %d : index\nscf.for %%i%d = %%c0 to %%n%d step %%c1 {\n%s}\n",
            name, trips, name, name, wf_text_c(&body.rolled));
        for (int i = 0; i < trips; i++)
            wf_put(&block.unrolled, wf_text_c(&body.unrolled));
    }
    return block;
}

static weft_module *async_module(int64_t depth, wf_text *body)
{
    return fixture_parse(wf_format(
        fixture_arena(),
        "!t = memref<4xi8>\n"
        "func.func @main(%%w: !t, %%b0: !t, %%b1: !t, %%b2: !t, %%b3: !t, %%b4: !t, %%b5: !t)\n"
        "    attributes {weft.async, weft.device = {dma_depth = %d}} {\n"
        "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"
        "%s\"weft.wait\"() {pending = 0} : () -> ()\nreturn\n}\n",
        (int)depth, wf_text_c(body)));
}

START_TEST(a_loop_has_the_cycles_and_the_races_of_its_trips_in_a_row)
{
    int races = 0, seeds = 1200;
    for (int seed = 0; seed < seeds; seed++) {
        fixture_reset();
        fixture_seed((uint64_t)seed);
        forms body = random_block(2, seed % 4 ? 3 : 60);
        int64_t depth = 1 + fixture_random(5);
        weft_module *rolled = async_module(depth, &body.rolled);
        weft_module *unrolled = async_module(depth, &body.unrolled);
        bool racy = has_race(unrolled);
        races += racy;
        ck_assert_msg(cycles_of(rolled) == cycles_of(unrolled), "cycles of seed %d", seed);
        ck_assert_msg(has_race(rolled) == racy, "race of seed %d", seed);
    }
    ck_assert_int_gt(races, seeds / 10);
    ck_assert_int_lt(races, seeds * 9 / 10);
}
END_TEST

/* ---- Loops that carry buffers ---- */

enum {
    CARRIED = 3
};

typedef struct carrier {
    wf_text text;
    bool unrolls, hides_trips;
    int loops;
} carrier;

typedef struct names {
    const char *of[CARRIED];
} names;

/* Mostly a permutation. */
static names shuffled(names old)
{
    int64_t shift = fixture_random(CARRIED), stride = 1 + fixture_random(CARRIED - 1);
    names next;
    for (int i = 0; i < CARRIED; i++)
        next.of[i] = old.of[fixture_random(24) ? (shift + i * stride) % CARRIED : 0];
    return next;
}

static names put_carrying_block(carrier *c, names now, int levels, uint64_t seed);

static names put_carrying_loop(carrier *c, names now, int levels, uint64_t seed)
{
    int trips = (int)fixture_random(7), id = c->loops++;
    now = shuffled(now);
    for (int i = 0; c->unrolls && i < trips; i++)
        now = put_carrying_block(c, now, levels, seed);
    if (c->unrolls)
        return now;
    wf_putf(&c->text, "%%n%d = %s %d : index\n%%r%d:3 = scf.for %%i%d = %%c0 to %%n%d step %%c1",
            id, c->hides_trips ? "index.hidden" : "arith.constant", trips, id, id, id);
    names inside, after;
    for (int i = 0; i < CARRIED; i++) {
        inside.of[i] = wf_format(fixture_arena(), "%%p%d_%d", id, i);
        after.of[i] = wf_format(fixture_arena(), "%%r%d#%d", id, i);
        wf_putf(&c->text, "%s%s = %s", i ? ", " : " iter_args(", inside.of[i], now.of[i]);
    }
    wf_put(&c->text, ") -> (!t, !t, !t) {\n");
    names last = put_carrying_block(c, inside, levels, seed);
    wf_putf(&c->text, "scf.yield %s, %s, %s : !t, !t, !t\n}\n", last.of[0], last.of[1], last.of[2]);
    return after;
}

/* One seed gives the same ops, whatever the names. */
static names put_carrying_block(carrier *c, names now, int levels, uint64_t seed)
{
    fixture_seed(seed);
    for (int64_t count = 2 + fixture_random(3); count > 0; count--) {
        const char *name = fixture_random(16) ? now.of[fixture_random(CARRIED)] : "%b0";
        int64_t choice = fixture_random(levels ? 8 : 5);
        uint64_t next_seed = (uint64_t)fixture_random(INT32_MAX);
        if (choice < 2)
            wf_putf(&c->text, "\"weft.copy\"(%%w, %s) : (!t, !t) -> ()\n", name);
        else if (choice < 3)
            wf_put(&c->text, "\"weft.wait\"() {pending = 1} : () -> ()\n");
        else if (choice < 5)
            wf_putf(&c->text, "\"weft.compute\"(%s) {kernel = \"k\", outs = 0} : (!t) -> ()\n",
                    name);
        else
            now = put_carrying_loop(c, now, levels - 1, next_seed + 1);
        fixture_seed(next_seed);
    }
    return shuffled(now);
}

static bool carrying_program_races(uint64_t seed, bool unrolls)
{
    carrier c = {{.arena = fixture_arena()}, unrolls, .hides_trips = seed % 2};
    put_carrying_block(&c, (names){{"%b0", "%b1", "%b2"}}, seed % 3 ? 1 : 2, seed);
    return has_race(async_module(1 + (int64_t)(seed % 5), &c.text));
}

START_TEST(no_race_hides_behind_an_iter_arg)
{
    int safe = 0, accepted = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        fixture_reset();
        bool racy = carrying_program_races(seed, true),
             refused = carrying_program_races(seed, false);
        ck_assert_msg(refused || !racy, "seed %d", (int)seed);
        safe += !racy;
        accepted += !refused;
    }
    ck_assert_int_gt(accepted, safe * 4 / 5);
}
END_TEST

/* ---- Waits ---- */

static bool never_runs(const weft_op *op)
{
    for (; (op = wf_enclosing(op, WF_OP_FOR)); op = wf_parent(op))
        if (wf_trip_count(op) == 0)
            return true;
    return false;
}

/* A drain at the edge of a loop keeps the cycles as they were, whether or not it prevents a race.
 */
static bool drains_at_a_loop(const weft_op *wait)
{
    for (const weft_op *op = wait->next; op && wf_code(op) != WF_OP_WAIT; op = op->next)
        if (wf_lets_copies_pass(op))
            return true;
    return false;
}

static void check_is_needed(weft_op *wait, uint64_t seed)
{
    weft_module *module = wf_module_of(wait);
    const wf_term *pending = wf_attr(wait, "pending");
    wf_set_attr(wait, "pending", wf_int_attr(module, wf_int_or(pending, 0) + 1));
    ck_assert_msg(has_race(module), "seed %d: a wait could be weaker", (int)seed);
    wf_set_attr(wait, "pending", pending);

    wf_cursor place = wf_after(wait);
    wf_op_erase(wait);
    ck_assert_msg(has_race(module), "seed %d: a wait could go", (int)seed);
    if (place.before && !wf_has_trait(place.before, WF_IS_TERMINATOR)) {
        wf_op_move(wait, wf_after(place.before));
        ck_assert_msg(has_race(module), "seed %d: a wait could be later", (int)seed);
    }
    wf_op_move(wait, place);
}

START_TEST(waits_cost_nothing_and_none_can_go_or_be_weaker_or_later)
{
    int checked = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        fixture_reset();
        weft_module *module = fixture_parse(random_program(fixture_arena(), seed).text);
        if (wf_attr(main_of(module), "weft.async") || !fixture_try_run(module, "reorder-copies"))
            continue;
        int64_t cycles = cycles_of(module);
        fixture_run(module, "insert-waits");
        ck_assert_msg(cycles_of(module) == cycles && !has_race(module), "seed %d", (int)seed);
        for (size_t i = 0; i < fixture_count_ops(module, "weft.wait"); i++) {
            weft_op *wait = fixture_op(module, "weft.wait", i);
            if (never_runs(wait) || drains_at_a_loop(wait))
                continue;
            check_is_needed(wait, seed);
            checked++;
        }
    }
    ck_assert_int_gt(checked, 150);
}
END_TEST

/* ---- The bound ---- */

START_TEST(no_order_of_a_program_beats_its_bound)
{
    int compared = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        fixture_reset();
        weft_module *module = fixture_parse(random_program(fixture_arena(), seed).text);
        int64_t bound = wf_lower_bound(timeline_of(module), main_of(module));
        if (!fixture_try_run(module, "reorder-copies"))
            continue;
        ck_assert_msg(bound <= cycles_of(module), "seed %d", (int)seed);
        compared += bound != WF_UNKNOWN;
    }
    ck_assert_int_gt(compared, 150);
}
END_TEST

/* Each task uses up to two of a few buffers, and follows the last task to have used each. */
static wf_order_problem random_problem(size_t size)
{
    wf_arena *arena = fixture_arena();
    wf_order_problem problem = {.budget = 8 + fixture_random(8), .dma_depth = 8};
    bool marked = false;
    uint32_t last_users[2 * 16];
    problem.soft_budget = problem.budget;
    for (uint32_t index = 0; index < size; index++) {
        if (!fixture_random(12)) {
            marked = !marked;
            WF_PUSH(arena, problem.tasks,
                    (wf_task){.kind = WF_TASK_MARK, .growth = marked ? 2 : -2});
            continue;
        }
        bool is_copy = fixture_random(2);
        wf_task_kind copy_kind = fixture_random(8) ? WF_TASK_COPY : WF_TASK_LOCAL_COPY;
        wf_index_vec buffers = {0}, follows = {0};
        for (int64_t count = is_copy ? 1 + !fixture_random(6) : 2; count > 0; count--) {
            size_t known = problem.buffers.count, back = (size_t)fixture_random(is_copy ? 2 : 4);
            if (back && back <= known) {
                WF_PUSH(arena, follows, last_users[known - back]);
                WF_PUSH(arena, buffers, (uint32_t)(known - back));
            } else {
                last_users[known] = index;
                WF_PUSH(arena, buffers, (uint32_t)known);
                WF_PUSH(arena, problem.buffers, (wf_task_buffer){.bytes = 1 + fixture_random(6)});
            }
        }
        WF_EACH (const uint32_t, buffer, buffers)
            last_users[*buffer] = index;
        wf_sort_indices(&buffers);
        wf_sort_indices(&follows);
        follows.count -= follows.count && WF_LAST(follows) == index;
        WF_PUSH(arena, problem.tasks,
                (wf_task){.kind = is_copy ? copy_kind : WF_TASK_COMPUTE,
                          .cycles = 1 + fixture_random(9),
                          .stream_cycles = !is_copy && !fixture_random(6) ? 4 : 0,
                          .scratch = !is_copy && !fixture_random(6) ? 3 : 0,
                          .follows = wf_keep_indices(arena, follows),
                          .buffers = wf_keep_indices(arena, buffers)});
    }
    return problem;
}

/* At these sizes the search is exact. */
START_TEST(the_bound_is_never_above_the_optimum_and_close_to_it)
{
    int64_t bounds = 0, optima = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        fixture_reset();
        fixture_seed(seed);
        wf_order_problem problem = random_problem(4 + seed % 7);
        wf_order best = wf_order_fastest(fixture_arena(), &problem, AMPLE_EFFORT);
        int64_t bound = wf_order_bound(fixture_arena(), &problem);
        if (!best.fits)
            continue;
        ck_assert_msg(bound <= best.cycles, "seed %d", (int)seed);
        bounds += bound;
        optima += best.cycles;
    }
    ck_assert_int_gt(bounds, optima * 95 / 100);
}
END_TEST

Suite *schedule_suite(void)
{
    Suite *suite = suite_create("schedule");
    TCase *tests = fixture_case(suite, "schedule");
    tcase_add_test(tests, a_loop_has_the_cycles_and_the_races_of_its_trips_in_a_row);
    tcase_add_test(tests, no_race_hides_behind_an_iter_arg);
    tcase_add_test(tests, waits_cost_nothing_and_none_can_go_or_be_weaker_or_later);
    tcase_add_test(tests, no_order_of_a_program_beats_its_bound);
    tcase_add_test(tests, the_bound_is_never_above_the_optimum_and_close_to_it);
    return suite;
}
