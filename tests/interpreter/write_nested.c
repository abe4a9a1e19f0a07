/* Loops, branches, and unknown ops that have a region. */
#include "interpreter/writer.h"

#include <inttypes.h>

typedef struct nest {
    int64_t trips;
    const char *head;     /* of a loop, up to its iter_args */
    induction variable;   /* of a loop */
    function_draft outer; /* as it was before the op */
} nest;

static void write_bounds(writer *w, nest *loop)
{
    int64_t first = one_in(w->g, 4), step = 1 + one_in(w->g, 4);
    const char *lower = write_index(w, first), *upper = write_index(w, first + loop->trips * step);
    const char *stride = write_index(w, step);
    loop->variable = (induction){new_name(w, "i"), first + wf_max(loop->trips - 1, 0) * step};
    loop->head = wf_format(w->g->arena, "scf.for %s = %s to %s step %s", loop->variable.name, lower,
                           upper, stride);
}

/* Values that are defined from here on are the block's own. */
static void open_block(writer *w, nest *op)
{
    op->outer = w->f;
    w->f.owned = (memref_vec){0};
    if (op->head)
        WF_PUSH(w->g->arena, w->f.inductions, op->variable);
}

static void write_body(writer *w)
{
    w->f.depth++;
    write_statements(w, 1 + random_below(w->g, 3));
}

static void close_block(writer *w, const nest *op)
{
    w->f.depth--;
    w->f.owned = op->outer.owned;
    w->f.inductions.count = op->outer.inductions.count;
    w->f.visible.count = op->outer.visible.count;
    if (!op->trips)
        w->f.initialised = op->outer.initialised;
}

static void write_plain_loop(writer *w, nest *loop)
{
    write_bounds(w, loop);
    open_block(w, loop);
    write_line(w, "%s {", loop->head);
    write_body(w);
    free_owned(w, 0);
    close_block(w, loop);
    write_line(w, "}");
}

static void write_unknown_region(writer *w, nest *op)
{
    open_block(w, op);
    write_line(w, "\"test.repeat\"() ({");
    write_body(w);
    free_owned(w, 0);
    write_line(w, "\"test.end\"() : () -> ()");
    close_block(w, op);
    write_line(w, "}) {value = %" PRId64 "} : () -> ()", op->trips);
}

void write_spawn(writer *w, const memref *from, const memref *to)
{
    uint64_t initialised = w->f.initialised;
    write_line(w, "\"test.spawn\"() ({");
    w->f.depth++;
    write_copy(w, from, to);
    write_line(w, "\"test.end\"() : () -> ()");
    w->f.depth--;
    write_line(w, "}) : () -> ()");
    w->f.initialised = initialised;
}

/* A condition that holds so many times in a row. */
static const char *write_flag(writer *w, int64_t times)
{
    const char *name = new_name(w, "p");
    write_line(w, "%s = \"test.flag\"() {value = %" PRId64 "} : () -> i1", name, times);
    return name;
}

static void write_choice(writer *w, nest *op)
{
    write_line(w, "scf.if %s {", write_flag(w, op->trips));
    op->trips = 0; /* neither side is sure to run */
    for (size_t sides = 1 + one_in(w->g, 2); sides > 0; sides--) {
        open_block(w, op);
        write_body(w);
        free_owned(w, 0);
        write_line(w, "scf.yield");
        close_block(w, op);
        write_line(w, "%s", sides > 1 ? "} else {" : "}");
    }
}

/* A block of the function that may be skipped, or one that branches back to itself. */
static void write_branches(writer *w, nest *op)
{
    if (w->f.depth) {
        write_choice(w, op);
        return;
    }
    const char *body = new_name(w, "body") + 1, *rest = new_name(w, "rest") + 1;
    bool is_loop = one_in(w->g, 2);
    int64_t times = op->trips;
    op->trips = is_loop;
    w->f.has_branches = true;
    if (is_loop)
        write_line(w, "cf.br ^%s", body);
    else
        write_line(w, "cf.cond_br %s, ^%s, ^%s", write_flag(w, times), body, rest);
    write_line(w, "^%s:", body);
    open_block(w, op);
    write_body(w);
    free_owned(w, 0);
    if (is_loop)
        write_line(w, "cf.cond_br %s, ^%s, ^%s", write_flag(w, times), body, rest);
    else
        write_line(w, "cf.br ^%s", rest);
    close_block(w, op);
    write_line(w, "^%s:", rest);
}

/* A result of the loop, which becomes visible after it. */
static const memref *define_result(writer *w, memref value)
{
    const memref *result = define_memref(w, value, "result");
    w->f.visible.count--;
    return result;
}

static void write_swapping_loop(writer *w, nest *loop)
{
    need wanted = {one_in(w->g, 2) ? IN_L1 : IN_DRAM, .to_read = true, .to_write = true};
    const memref *first = obtain_memref(w, wanted);
    wanted.shape = &first->shape;
    wanted.element = first->element;
    wanted.apart_from = one_in(w->g, 8) ? 0 : first->roots;
    const memref *second = obtain_memref(w, wanted);
    if (strcmp(first->type, second->type) != 0)
        return;
    memref either = *first;
    either.roots |= second->roots;
    either.is_root = false;
    write_bounds(w, loop);
    open_block(w, loop);
    const memref *results[2], *carried[2];
    for (size_t i = 0; i < 2; i++) {
        results[i] = define_result(w, either);
        carried[i] = define_memref(w, either, "carried");
    }
    write_line(w, "%s, %s = %s iter_args(%s = %s, %s = %s) -> (%s, %s) {", results[0]->name,
               results[1]->name, loop->head, carried[0]->name, first->name, carried[1]->name,
               second->name, first->type, first->type);
    write_body(w);
    free_owned(w, 0);
    size_t swap = !one_in(w->g, 4);
    write_line(w, "scf.yield %s, %s : %s, %s", carried[swap]->name, carried[!swap]->name,
               first->type, first->type);
    close_block(w, loop);
    write_line(w, "}");
    for (size_t i = 0; i < 2; i++)
        WF_PUSH(w->g->arena, w->f.visible, results[i]);
}

/* Each trip makes a new buffer from the one before, which it frees. */
static void write_rolling_loop(writer *w, nest *loop)
{
    const memref *seed = obtain_memref(w, (need){ANYWHERE, .to_read = true});
    const memref *first = write_alloc(w, seed->shape, seed->element, WF_SPACE_DRAM);
    write_copy(w, seed, first);
    w->f.owned.count--;
    w->f.visible.count--;
    write_bounds(w, loop);
    open_block(w, loop);
    const memref *result = define_result(w, *first), *carried = define_memref(w, *first, "carried");
    write_line(w, "%s = %s iter_args(%s = %s) -> (%s) {", result->name, loop->head, carried->name,
               first->name, first->type);
    write_body(w);
    const memref *next = write_alloc(w, first->shape, first->element, WF_SPACE_DRAM);
    write_copy(w, carried, next);
    WF_PUSH(w->g->arena, w->f.owned, carried);
    free_owned(w, next->roots);
    write_line(w, "scf.yield %s : %s", next->name, next->type);
    close_block(w, loop);
    write_line(w, "}");
    WF_PUSH(w->g->arena, w->f.visible, result);
    WF_PUSH(w->g->arena, w->f.owned, result);
    w->f.live ^= result->roots | next->roots;
    w->f.initialised |= result->roots;
}

void write_nested(writer *w)
{
    static void (*const kinds[])(writer *, nest *) = {
        write_plain_loop,    write_plain_loop,    write_plain_loop,     write_swapping_loop,
        write_swapping_loop, write_swapping_loop, write_unknown_region, write_choice,
        write_choice,        write_branches,      write_rolling_loop};
    if (w->is_straight || w->f.depth == 2)
        return;
    nest op = {.trips = random_up_to(w, 3)};
    kinds[random_below(w->g, WF_COUNT_OF(kinds) - w->f.allocates_at_top)](w, &op);
}
