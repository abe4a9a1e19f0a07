/* The search for an order, against a plain simulator and exhaustive search that share no code with
 * it. Deallocs are steps of their own here, so the rule for freeing is checked too. */
#include "solve/order/bound.h"
#include "solve/order/order.h"
#include "support/fixture.h"
#include "support/range_max.h"
#include "unit/suites.h"

enum {
    MOST_TASKS = 100,
    MOST_BUFFERS = MOST_TASKS,
    AMPLE_EFFORT = 400000
};

static wf_order_problem problem;
static int last_writer[MOST_BUFFERS];

static uint32_t add_buffer(void)
{
    WF_PUSH(fixture_arena(), problem.buffers, (wf_task_buffer){.bytes = 1 + fixture_random(6)});
    last_writer[problem.buffers.count - 1] = (int)problem.tasks.count;
    return (uint32_t)problem.buffers.count - 1;
}

/* Reads up to `reads` of the newest buffers, and may write a new one. */
static void add_task(wf_task task, int64_t reads, bool writes)
{
    wf_index_vec buffers = {0}, follows = {0};
    int64_t count = (int64_t)problem.buffers.count;
    for (int64_t i = 0; count && i < reads; i++) {
        int64_t buffer = count - 1 - (i ? fixture_random(wf_min(count, 4)) : 0);
        WF_PUSH(fixture_arena(), buffers, (uint32_t)buffer);
        WF_PUSH(fixture_arena(), follows, (uint32_t)last_writer[buffer]);
    }
    if (writes) {
        uint32_t written = add_buffer();
        WF_PUSH(fixture_arena(), buffers, written);
    }
    wf_sort_indices(&buffers);
    wf_sort_indices(&follows);
    task.buffers = wf_keep_indices(fixture_arena(), buffers);
    task.follows = wf_keep_indices(fixture_arena(), follows);
    task.cycles = 1 + fixture_random(9);
    WF_PUSH(fixture_arena(), problem.tasks, task);
}

typedef struct machine {
    int64_t now, queue_free, held, peak;
    int64_t issued[MOST_TASKS], end_of[MOST_TASKS];
    size_t copies, count;
    bool done[MOST_TASKS], taken[MOST_BUFFERS], freed[MOST_BUFFERS];
} machine;

static bool uses(size_t task, size_t buffer)
{
    WF_EACH (const uint32_t, used, problem.tasks.items[task].buffers)
        if (*used == buffer)
            return true;
    return false;
}

static bool may_run(const machine *m, size_t index)
{
    const wf_task *task = &problem.tasks.items[index];
    WF_EACH (const uint32_t, earlier, task->follows)
        if (!m->done[*earlier])
            return false;
    for (size_t i = 0; task->kind != WF_TASK_COPY && i < index; i++)
        if (problem.tasks.items[i].kind != WF_TASK_COPY && !m->done[i])
            return false;
    return !m->done[index];
}

static void run_task(machine *m, size_t index)
{
    const wf_task *task = &problem.tasks.items[index];
    WF_EACH (const uint32_t, buffer, task->buffers) {
        m->held += m->taken[*buffer] ? 0 : problem.buffers.items[*buffer].bytes;
        m->taken[*buffer] = true;
    }
    m->peak = wf_max(m->peak, m->held + task->scratch);
    m->done[index] = true;
    m->count++;
    if (wf_is_copy_task(task)) {
        if (m->copies >= problem.dma_depth)
            m->now = wf_max(m->now, m->issued[m->copies - problem.dma_depth]);
        m->queue_free = wf_max(m->now, m->queue_free) + task->cycles;
        m->end_of[index] = m->issued[m->copies++] = m->queue_free;
        return;
    }
    WF_EACH (const uint32_t, earlier, task->follows)
        m->now = wf_max(m->now, m->end_of[*earlier]);
    if (task->stream_cycles)
        m->queue_free = wf_max(m->now, m->queue_free) + task->stream_cycles;
    m->now = wf_max(m->now + task->cycles, task->stream_cycles ? m->queue_free : 0);
}

/* False if it is still needed, or already free. */
static bool try_to_free(machine *m, size_t buffer)
{
    int64_t now = m->now;
    for (size_t task = 0; task < problem.tasks.count; task++) {
        if (uses(task, buffer) && !m->done[task])
            return false;
        now = wf_max(now, uses(task, buffer) ? m->end_of[task] : 0);
    }
    if (m->freed[buffer])
        return false;
    m->now = now;
    m->freed[buffer] = true;
    m->held -= problem.buffers.items[buffer].bytes;
    return true;
}

typedef struct outcome {
    int64_t cycles, peak;
} outcome;

static outcome replay(const wf_order *order)
{
    machine m = {0};
    for (size_t position = 0; position <= problem.tasks.count; position++) {
        for (size_t buffer = 0; buffer < problem.buffers.count; buffer++)
            if (order->freed_before[buffer] == position && !try_to_free(&m, buffer))
                ck_abort_msg("buffer %zu is freed too early", buffer);
        if (position < problem.tasks.count && !may_run(&m, order->tasks[position]))
            ck_abort_msg("the task at %zu comes too early", position);
        if (position < problem.tasks.count)
            run_task(&m, order->tasks[position]);
    }
    ck_assert_int_eq(m.held, 0);
    return (outcome){wf_max(m.now, m.queue_free), m.peak};
}

/* Frees that make the stream wait for nothing are never worth putting off. */
static void free_what_costs_nothing(machine *m)
{
    for (size_t buffer = 0; buffer < problem.buffers.count; buffer++) {
        int64_t now = m->now;
        if (try_to_free(m, buffer) && m->now > now) {
            m->now = now;
            m->freed[buffer] = false;
            m->held += problem.buffers.items[buffer].bytes;
        }
    }
}

static void search_all(machine *m, outcome *best)
{
    outcome own = {wf_max(m->now, m->queue_free), m->peak};
    if (own.peak > problem.budget || own.cycles > best->cycles ||
        (own.cycles == best->cycles && own.peak >= best->peak))
        return;
    if (m->count == problem.tasks.count) {
        *best = own;
        return;
    }
    free_what_costs_nothing(m);
    for (size_t i = 0; i < problem.tasks.count + problem.buffers.count; i++) {
        bool is_task = i < problem.tasks.count;
        if (is_task ? !may_run(m, i) : m->freed[i - problem.tasks.count])
            continue;
        machine next = *m;
        if (is_task)
            run_task(&next, i);
        if (is_task || try_to_free(&next, i - problem.tasks.count))
            search_all(&next, best);
    }
}

/* Each buffer is freed right after its last user. */
static outcome run_input(void)
{
    machine m = {0};
    for (size_t task = 0; task < problem.tasks.count; task++) {
        run_task(&m, task);
        WF_EACH (const uint32_t, buffer, problem.tasks.items[task].buffers)
            try_to_free(&m, *buffer);
    }
    return (outcome){wf_max(m.now, m.queue_free), m.peak};
}

/* The budget is from a little under the input's peak to well over it. */
static void make_problem(uint64_t seed, size_t size)
{
    static const size_t depths[] = {1, 2, 8};
    fixture_reset();
    fixture_seed(seed);
    problem = (wf_order_problem){.dma_depth = depths[fixture_random(3)]};
    while (problem.tasks.count < size) {
        int64_t choice = fixture_random(20);
        if (choice < 7)
            add_task((wf_task){.kind = WF_TASK_COPY}, 0, true);
        else if (choice < 11)
            add_task((wf_task){.kind = WF_TASK_COPY}, 1, choice == 7);
        else if (choice < 12)
            add_task((wf_task){.kind = WF_TASK_LOCAL_COPY}, 0, false);
        else
            add_task((wf_task){.kind = WF_TASK_COMPUTE,
                               .stream_cycles = choice == 12 ? 4 : 0,
                               .scratch = choice == 13 ? 3 : 0},
                     3, true);
    }
    problem.budget = problem.soft_budget = wf_max(run_input().peak - 2 + fixture_random(12), 1);
}

/* What it says of itself is true, and it fits if the input does. */
static outcome check_order(const wf_order *order)
{
    outcome input = run_input(), own = replay(order);
    ck_assert_int_eq(order->fits, own.peak <= problem.budget);
    if (order->fits)
        ck_assert_int_eq(own.cycles, order->cycles);
    if (input.peak <= problem.budget)
        ck_assert(order->fits);
    return own;
}

START_TEST(matches_exhaustive_search_in_cycles_and_then_l1)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        make_problem(seed, 4 + seed % 4);
        wf_order order = wf_order_fastest(fixture_arena(), &problem, AMPLE_EFFORT);
        outcome own = check_order(&order), best = {INT64_MAX, INT64_MAX};
        search_all(&(machine){0}, &best);
        ck_assert_int_le(wf_order_bound(fixture_arena(), &problem), best.cycles);
        ck_assert_msg(order.fits ? own.cycles == best.cycles && own.peak == best.peak
                                 : best.cycles == INT64_MAX,
                      "seed %d: %d cycles in %d B, against %d in %d", (int)seed, (int)own.cycles,
                      (int)own.peak, (int)best.cycles, (int)best.peak);
    }
}
END_TEST

START_TEST(long_orders_are_legal_and_no_slower_than_the_input)
{
    int64_t before = 0, after = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        make_problem(seed, 40 + seed);
        wf_order order = wf_order_fastest(fixture_arena(), &problem, (int64_t)(seed % 3) * 20000);
        outcome own = check_order(&order), input = run_input();
        if (input.peak > problem.budget)
            continue;
        ck_assert_int_le(own.cycles, input.cycles);
        before += input.cycles;
        after += own.cycles;
    }
    ck_assert_int_lt(after, before * 9 / 10);
}
END_TEST

START_TEST(a_deep_queue_and_no_effort_still_give_overlap)
{
    make_problem(1, MOST_TASKS);
    problem.dma_depth = 256;
    problem.budget = problem.soft_budget = 1000;
    wf_order order = wf_order_fastest(fixture_arena(), &problem, 0);
    ck_assert_int_lt(check_order(&order).cycles,
                     wf_order_bound(fixture_arena(), &problem) * 11 / 10);
}
END_TEST

START_TEST(no_soft_budget_makes_an_order_pass_the_real_one)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        make_problem(seed, 16);
        problem.budget = run_input().peak;
        for (problem.soft_budget = 0; problem.soft_budget < problem.budget; problem.soft_budget++) {
            wf_order order = seed % 3 ? wf_order_fastest(fixture_arena(), &problem, 0)
                                      : wf_order_by_moves(fixture_arena(), &problem, 2);
            check_order(&order);
        }
    }
}
END_TEST

START_TEST(a_soft_budget_is_passed_only_as_the_plain_order_does)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        make_problem(seed, 30);
        problem.budget *= 4;
        problem.soft_budget = 0;
        wf_order order = wf_order_fastest(fixture_arena(), &problem, 2000);
        int64_t least = check_order(&order).peak;
        problem.soft_budget = least + 3;
        order = wf_order_fastest(fixture_arena(), &problem, 2000);
        ck_assert_int_le(check_order(&order).peak, problem.soft_budget);
    }
}
END_TEST

static int64_t peak_of(const uint32_t *tasks)
{
    machine m = {0};
    for (size_t position = 0; position < problem.tasks.count; position++) {
        if (!may_run(&m, tasks[position]))
            return INT64_MAX;
        run_task(&m, tasks[position]);
        WF_EACH (const uint32_t, buffer, problem.tasks.items[tasks[position]].buffers)
            try_to_free(&m, *buffer);
    }
    return m.peak;
}

/* The rule as the manual words it, one swap at a time. */
static void move_by_swaps(uint32_t *tasks, int64_t most_moves)
{
    for (uint32_t task = 0; task < problem.tasks.count; task++)
        tasks[task] = task;
    for (uint32_t task = 0; task < problem.tasks.count; task++)
        for (uint32_t at = task;
             at && problem.tasks.items[task].kind == WF_TASK_COPY && task - at < most_moves; at--) {
            uint32_t above = tasks[at - 1];
            tasks[at - 1] = task;
            tasks[at] = above;
            if (wf_is_copy_task(&problem.tasks.items[above]) || peak_of(tasks) > problem.budget) {
                tasks[at - 1] = above;
                tasks[at] = task;
                break;
            }
        }
}

/* The rule gives no credit for what a copy frees, so here no copy both takes and frees L1. */
static void make_layers(uint64_t seed, size_t size)
{
    make_problem(seed, 0);
    while (problem.tasks.count < size) {
        int64_t choice = problem.tasks.count + 2 > size ? 4 : fixture_random(5);
        if (choice < 2)
            add_task((wf_task){.kind = WF_TASK_COPY}, 0, true);
        else if (choice < 4)
            add_task((wf_task){.kind = choice == 2 ? WF_TASK_COPY : WF_TASK_LOCAL_COPY}, 1, false);
        add_task((wf_task){.kind = WF_TASK_COMPUTE}, 3, true);
    }
    problem.budget = problem.soft_budget = run_input().peak + fixture_random(6);
}

START_TEST(max_moves_follows_its_rule)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        make_layers(seed, 20);
        uint32_t expected[20];
        move_by_swaps(expected, (int64_t)(seed % 5));
        wf_order order = wf_order_by_moves(fixture_arena(), &problem, (int64_t)(seed % 5));
        check_order(&order);
        ck_assert_msg(memcmp(order.tasks, expected, sizeof expected) == 0, "seed %d", (int)seed);
    }
}
END_TEST

START_TEST(the_range_tree_agrees_with_an_array)
{
    int64_t values[37];
    size_t count = WF_COUNT_OF(values);
    for (size_t i = 0; i < count; i++)
        values[i] = fixture_random(20);
    wf_range_max tree = wf_range_max_create(fixture_arena(), count);
    wf_range_max_fill(&tree, values, count);
    for (int round = 0; round < 1000; round++) {
        size_t end = (size_t)fixture_random((int64_t)count + 1);
        size_t begin = (size_t)fixture_random((int64_t)end + 1), reach = begin;
        int64_t amount = fixture_random(9) - 4, largest = INT64_MIN, limit = fixture_random(30);
        for (size_t i = begin; i < end; i++) {
            largest = wf_max(largest, values[i]);
            reach = values[i] > limit ? i + 1 : reach;
            values[i] += amount;
        }
        ck_assert_int_eq(wf_range_max_get(&tree, begin, end), largest);
        ck_assert_uint_eq(wf_range_max_reach(&tree, begin, end, limit), reach);
        wf_range_max_add(&tree, begin, end, amount);
    }
}
END_TEST

Suite *order_suite(void)
{
    Suite *suite = suite_create("order");
    TCase *tests = fixture_case(suite, "order");
    tcase_add_test(tests, matches_exhaustive_search_in_cycles_and_then_l1);
    tcase_add_test(tests, long_orders_are_legal_and_no_slower_than_the_input);
    tcase_add_test(tests, a_deep_queue_and_no_effort_still_give_overlap);
    tcase_add_test(tests, no_soft_budget_makes_an_order_pass_the_real_one);
    tcase_add_test(tests, a_soft_budget_is_passed_only_as_the_plain_order_does);
    tcase_add_test(tests, max_moves_follows_its_rule);
    tcase_add_test(tests, the_range_tree_agrees_with_an_array);
    return suite;
}
