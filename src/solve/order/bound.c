/* A longest path over the computes, which are steps 1 to n between a start and an end. From the end
 * of step i to the start of step j the queue must carry:
 *
 * - each copy that must follow i and precede j, and the streams of the steps between;
 * - of the loads that j needs and that could come before i, those that find no room at i;
 * - of the stores that follow i and could go on past j, those that find no room at j.
 *
 * The last two are knapsack problems, solved for steps that are near each other. A buffer that
 * cannot even live alone through some step holds its copies on its own side of that step. */
#include "solve/order/bound.h"

#include "support/checked.h"
#include "support/range_max.h"

#include <string.h>

enum {
    WINDOW = 8,
    MOST_CHOICES = 16
};

/* The steps that a copy must follow and precede; or, for a buffer, the first step that some use
 * must not follow and the last that some use must not precede. It is live through those. */
typedef struct span {
    uint32_t first, last;
} span;

/* A copy that need not run in some gap if it gets `bytes` at one end of it. */
typedef struct item {
    int64_t bytes, cycles;
    span copy;
    uint32_t reach; /* the step at which its buffer is live anyway */
} item;
typedef WF_VEC(item) item_vec;

typedef struct bounder {
    wf_arena *arena;
    const wf_order_problem *problem;
    uint32_t end;          /* n + 1 */
    const wf_task **steps; /* from 1 to n */
    span *tasks;           /* both ends of a compute are its step */
    span *buffers;
    int64_t *need; /* by step */
    int64_t budget;
} bounder;

static const wf_task *task_at(const bounder *b, size_t index)
{
    return &b->problem->tasks.items[index];
}

static uint32_t later(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t earlier(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static void number_steps(bounder *b)
{
    size_t count = b->problem->tasks.count;
    b->end = 1;
    for (size_t i = 0; i < count; i++)
        if (!wf_is_copy_task(task_at(b, i))) {
            b->steps[b->end] = task_at(b, i);
            b->tasks[i] = (span){b->end, b->end};
            b->end++;
        } else if (task_at(b, i)->kind == WF_TASK_LOCAL_COPY) {
            b->tasks[i].first = b->end - 1;
        }
    for (size_t i = 0; i < count; i++)
        if (wf_is_copy_task(task_at(b, i)))
            b->tasks[i].last = b->end;
}

static void follow_dependences(bounder *b)
{
    size_t count = b->problem->tasks.count;
    for (size_t i = 0; i < count; i++)
        WF_EACH (const uint32_t, other, task_at(b, i)->follows)
            b->tasks[i].first = later(b->tasks[i].first, b->tasks[*other].first);
    for (size_t i = count; i-- > 0;)
        WF_EACH (const uint32_t, other, task_at(b, i)->follows)
            b->tasks[*other].last = earlier(b->tasks[*other].last, b->tasks[i].last);
}

/* Whether there is a step, or an end, at which it must be live. */
static bool is_anchored(span buffer)
{
    return buffer.first <= buffer.last;
}

static void find_needs(bounder *b)
{
    const wf_order_problem *p = b->problem;
    int64_t held = p->held;
    for (size_t i = 0; i < p->buffers.count; i++) {
        const wf_task_buffer *buffer = &p->buffers.items[i];
        b->buffers[i] = (span){buffer->live_in ? 0 : b->end, buffer->live_out ? b->end : 0};
        held -= buffer->live_in ? buffer->bytes : 0;
    }
    for (size_t i = 0; i < p->tasks.count; i++)
        WF_EACH (const uint32_t, used, task_at(b, i)->buffers) {
            span *buffer = &b->buffers[*used];
            *buffer = (span){earlier(buffer->first, b->tasks[i].last),
                             later(buffer->last, b->tasks[i].first)};
        }
    memset(b->need, 0, (b->end + 2) * sizeof *b->need);
    for (size_t i = 0; i < p->buffers.count; i++)
        if (is_anchored(b->buffers[i])) {
            b->need[b->buffers[i].first] += p->buffers.items[i].bytes;
            b->need[b->buffers[i].last + 1] -= p->buffers.items[i].bytes;
        }
    for (uint32_t step = 0; step < b->end; step++) {
        held += b->need[step] + (step ? b->steps[step]->growth : 0);
        b->need[step] = step ? held + b->steps[step]->scratch : 0;
        b->budget = wf_max(b->budget, b->need[step]);
    }
    b->need[b->end] = 0;
}

static void confine_copies(bounder *b)
{
    size_t count = b->end + 1;
    int64_t *mirrored = WF_NEW_ARRAY(b->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        mirrored[b->end - i] = b->need[i];
    wf_range_max forwards = wf_range_max_create(b->arena, count);
    wf_range_max backwards = wf_range_max_create(b->arena, count);
    wf_range_max_fill(&forwards, b->need, count);
    wf_range_max_fill(&backwards, mirrored, count);
    for (size_t i = 0; i < b->problem->tasks.count; i++)
        WF_EACH (const uint32_t, used, task_at(b, i)->buffers) {
            span live = b->buffers[*used], *copy = &b->tasks[i];
            int64_t limit = b->budget - b->problem->buffers.items[*used].bytes;
            if (!is_anchored(live))
                continue;
            if (copy->first + 1 < live.first)
                copy->first =
                    (uint32_t)wf_range_max_reach(&forwards, copy->first + 1, live.first, limit) - 1;
            if (live.last + 1 < copy->last)
                copy->last = b->end + 1 -
                             (uint32_t)wf_range_max_reach(&backwards, b->end + 1 - copy->last,
                                                          b->end - live.last, limit);
        }
}

/* ---- What finds no room ---- */

static bool could_stretch(const bounder *b, size_t task, uint32_t buffer, bool loads)
{
    span live = b->buffers[buffer], copy = b->tasks[task];
    return wf_is_copy_task(task_at(b, task)) && is_anchored(live) &&
           (loads ? copy.first + 1 < live.first : live.last + 1 < copy.last);
}

/* Loads by the step that they precede, or stores by the one that they follow. Copies that use one
 * buffer share its bytes. */
static item_vec *list_items(const bounder *b, bool loads)
{
    const wf_order_problem *p = b->problem;
    item_vec *items = WF_NEW_ARRAY(b->arena, item_vec, b->end + 1);
    int64_t *sharers = WF_NEW_ARRAY(b->arena, int64_t, p->buffers.count);
    for (size_t i = 0; i < p->tasks.count; i++)
        WF_EACH (const uint32_t, used, task_at(b, i)->buffers)
            sharers[*used] += could_stretch(b, i, *used, loads);
    for (size_t i = 0; i < p->tasks.count; i++) {
        item best = {.cycles = task_at(b, i)->cycles, .copy = b->tasks[i]};
        WF_EACH (const uint32_t, used, task_at(b, i)->buffers) {
            int64_t bytes = could_stretch(b, i, *used, loads)
                                ? p->buffers.items[*used].bytes / sharers[*used]
                                : 0;
            if (bytes <= best.bytes)
                continue;
            best.bytes = bytes;
            best.reach = loads ? b->buffers[*used].first : b->buffers[*used].last;
        }
        if (best.bytes)
            WF_PUSH(b->arena, items[loads ? best.copy.last : best.copy.first], best);
    }
    return items;
}

typedef struct choice {
    int64_t bytes, cycles;
} choice;

/* The best sets of items that fit, rising in both figures. */
typedef struct knapsack {
    int64_t room, all_cycles;
    size_t count;
    choice choices[MOST_CHOICES];
} knapsack;

/* With too many choices, two neighbours become one that is as good as both. */
static void offer(knapsack *k, const item *added)
{
    choice merged[2 * MOST_CHOICES];
    size_t count = 0;
    for (size_t without = 0, with = 0; with < k->count;) {
        choice next = {k->choices[with].bytes + added->bytes,
                       k->choices[with].cycles + added->cycles};
        if (without < k->count && k->choices[without].bytes <= next.bytes)
            next = k->choices[without++];
        else
            with++;
        if (next.bytes <= k->room && (!count || next.cycles > merged[count - 1].cycles))
            merged[count++] = next;
    }
    size_t stride = count > MOST_CHOICES ? 2 : 1;
    k->count = 0;
    for (size_t i = 0; i < count; i += stride)
        k->choices[k->count++] =
            (choice){merged[i].bytes, merged[i + stride <= count ? i + stride - 1 : i].cycles};
    k->all_cycles += added->cycles;
}

/* Adds to gaps[j * WINDOW + j - i - 1] the cycles that find no room at `step`, which is i for loads
 * and j for stores. */
static void crowd_out(const bounder *b, const item_vec *items, uint32_t step, bool loads,
                      int64_t *gaps)
{
    knapsack k = {.room = b->budget - b->need[step], .count = 1};
    for (uint32_t length = 1; length <= earlier(WINDOW, loads ? b->end - step : step); length++) {
        uint32_t far = loads ? step + length : step - length;
        WF_EACH (const item, each, items[far])
            if (loads ? each->copy.first < step && step < each->reach
                      : each->reach < step && step < each->copy.last)
                offer(&k, each);
        gaps[(size_t)later(step, far) * WINDOW + length - 1] +=
            k.all_cycles - k.choices[k.count - 1].cycles;
    }
}

static int64_t *crowded_cycles(const bounder *b)
{
    int64_t *gaps = WF_NEW_ARRAY(b->arena, int64_t, (size_t)(b->end + 1) * WINDOW);
    const item_vec *loads = list_items(b, true), *stores = list_items(b, false);
    for (uint32_t step = 1; step < b->end; step++) {
        crowd_out(b, loads, step, true, gaps);
        crowd_out(b, stores, step, false, gaps);
    }
    return gaps;
}

/* ---- The path ---- */

/* Before step j, `paths` holds for each earlier step its end plus the DMA that must follow it. */
static int64_t longest_path(const bounder *b, const int64_t *gaps)
{
    wf_index_vec *due = WF_NEW_ARRAY(b->arena, wf_index_vec, b->end + 1);
    for (uint32_t i = 0; i < b->problem->tasks.count; i++)
        if (wf_is_copy_task(task_at(b, i)))
            WF_PUSH(b->arena, due[b->tasks[i].last], i);
    wf_range_max paths = wf_range_max_create(b->arena, b->end);
    for (uint32_t j = 1;; j++) {
        WF_EACH (const uint32_t, copy, due[j])
            wf_range_max_add(&paths, 0, earlier(b->tasks[*copy].first + 1, j),
                             task_at(b, *copy)->cycles);
        int64_t start = wf_range_max_get(&paths, 0, j);
        for (uint32_t length = 1; length <= earlier(WINDOW, j); length++) {
            int64_t crowded = gaps[(size_t)j * WINDOW + length - 1];
            if (crowded)
                start =
                    wf_max(start, wf_range_max_get(&paths, j - length, j - length + 1) + crowded);
        }
        if (j == b->end)
            return start;
        const wf_task *step = b->steps[j];
        wf_range_max_add(&paths, 0, j, step->stream_cycles);
        wf_range_max_add(&paths, j, j + 1, start + wf_max(step->cycles, step->stream_cycles));
    }
}

int64_t wf_order_bound(wf_arena *arena, const wf_order_problem *problem)
{
    size_t count = problem->tasks.count;
    bounder b = {.arena = arena,
                 .problem = problem,
                 .steps = WF_NEW_ARRAY(arena, const wf_task *, count + 1),
                 .tasks = WF_NEW_ARRAY(arena, span, count),
                 .buffers = WF_NEW_ARRAY(arena, span, problem->buffers.count),
                 .need = WF_NEW_ARRAY(arena, int64_t, count + 3),
                 .budget = problem->budget};
    number_steps(&b);
    follow_dependences(&b);
    find_needs(&b);
    confine_copies(&b);
    follow_dependences(&b);
    find_needs(&b);
    return longest_path(&b, crowded_cycles(&b));
}
