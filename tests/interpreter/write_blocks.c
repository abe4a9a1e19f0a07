/* Statements. Most are a pattern that some pass rewrites, with a chance of a stray op at each
 * point where one could make the rewrite wrong. */
#include "interpreter/writer.h"

typedef void statement(writer *w);

/* Each live root needs one of 64 bits, and a statement may take a good many. */
static bool is_crowded(const writer *w)
{
    return __builtin_popcountll(w->f.live) > 24;
}

static void maybe_interfere(writer *w)
{
    static statement *const strays[] = {write_any_copy,    write_any_copy,    write_any_compute,
                                        write_any_compute, write_region_copy, write_nested,
                                        write_call,        write_unknown_op};
    if (w->watches && !w->f.log && one_in(w->g, 2))
        write_line(w, "\"test.tick\"() : () -> ()");
    if (!is_crowded(w) && one_in(w->g, 4))
        strays[random_below(w->g, WF_COUNT_OF(strays) - w->is_straight)](w);
}

static const memref *maybe_view(writer *w, const memref *value)
{
    return one_in(w->g, 3) ? write_any_view(w, value) : value;
}

static const memref *obtain_source(writer *w, unsigned spaces)
{
    return maybe_view(w, obtain_memref(w, (need){spaces, .to_read = true}));
}

static const memref *obtain_target(writer *w, const memref *from)
{
    return obtain_memref(w, (need){ANYWHERE, &from->shape, from->element, .to_write = true,
                                   .apart_from = one_in(w->g, 4) ? 0 : from->roots});
}

/* Into a new buffer, and seldom with a cast. */
static const memref *write_load(writer *w, const memref *from, wf_space space)
{
    const scalar *type = one_in(w->g, 3) ? random_scalar(w) : from->element;
    if (type != w->usual_element && !one_in(w->g, 2))
        type = from->element;
    const memref *to = write_alloc(w, from->shape, type, space);
    write_copy(w, from, to);
    return to;
}

static bool maybe_log(writer *w, const memref *value)
{
    if (!w->f.log || value->is_unreachable || value->roots & ~w->f.initialised || one_in(w->g, 2))
        return false;
    write_compute(w, value, w->f.log, w->f.log);
    return true;
}
static void write_reader(writer *w, const memref *value)
{
    value = maybe_view(w, value);
    if (value->is_unreachable || one_in(w->g, 4)) {
        write_copy(w, value, obtain_target(w, value));
        return;
    }
    if (maybe_log(w, value))
        return;
    const memref *out = obtain_memref(w, (need){ANYWHERE, .to_read = true, .to_write = true,
                                                .to_compute = true, .apart_from = value->roots});
    write_compute(w, value, one_in(w->g, 4) ? NULL : out, out);
}

static void maybe_dealloc(writer *w, const memref *root)
{
    if (!one_in(w->g, 6))
        write_dealloc(w, root);
}

static void write_layer(writer *w)
{
    const memref *weights = write_load(w, obtain_source(w, IN_DRAM | IN_HOST), WF_SPACE_L1);
    maybe_interfere(w);
    const memref *input = pick_memref(w, (need){IN_L1, .to_read = true});
    extents shape = random_shape(w);
    const memref *output = write_alloc(w, shape, random_scalar(w), WF_SPACE_L1);
    write_compute(w, weights, input, output);
    maybe_dealloc(w, weights);
    maybe_interfere(w);
    if (one_in(w->g, 3))
        return;
    write_copy(w, output, obtain_target(w, output));
    maybe_dealloc(w, output);
}

static void write_staging(writer *w)
{
    const memref *argument = w->f.visible.items[random_below(w->g, w->f.visible.count)];
    if (!one_in(w->g, 4))
        argument = w->f.visible.items[0];
    const memref *staging = write_load(w, maybe_view(w, argument), WF_SPACE_DRAM);
    for (size_t readers = 1 + random_below(w->g, 2); readers > 0; readers--) {
        maybe_interfere(w);
        write_reader(w, staging);
    }
    maybe_dealloc(w, staging);
}

static void write_hop(writer *w)
{
    static const wf_space spaces[] = {WF_SPACE_DRAM, WF_SPACE_DRAM, WF_SPACE_L1, WF_SPACE_HOST};
    const memref *from = obtain_source(w, ANYWHERE);
    const memref *temporary = write_load(w, from, PICK(w->g, spaces));
    maybe_interfere(w);
    const memref *part = maybe_view(w, temporary);
    need target = {ANYWHERE, &part->shape, from->element, .to_write = true,
                   .apart_from = one_in(w->g, 4) ? ~from->roots : temporary->roots};
    write_copy(w, part, obtain_memref(w, target));
    maybe_dealloc(w, temporary);
}

/* Into the same buffer or a second one, or else straight back to where it came from. */
static void write_reload(writer *w)
{
    const memref *from = obtain_source(w, IN_DRAM | IN_HOST);
    const memref *first = write_load(w, from, WF_SPACE_L1), *second = first;
    write_reader(w, first);
    maybe_interfere(w);
    if (one_in(w->g, 3)) {
        maybe_dealloc(w, first);
        second = write_load(w, from, WF_SPACE_L1);
    } else if (!from->repeats && one_in(w->g, 4)) {
        write_copy(w, first, from);
    } else {
        write_copy(w, from, first);
    }
    maybe_interfere(w);
    write_reader(w, second);
    maybe_dealloc(w, second);
}

static void overwrite(writer *w, const memref *to)
{
    if (!to)
        return;
    if (!to->is_unreachable && one_in(w->g, 3))
        write_compute(w, NULL, NULL, to);
    else
        write_copy(w, obtain_memref(w, (need){ANYWHERE, &to->shape, to->element, .to_read = true}),
                   to);
}

/* Whole, or in two parts that may leave a row between them. */
static void write_overwrite(writer *w)
{
    const memref *to = obtain_memref(w, (need){ANYWHERE, .to_write = true});
    overwrite(w, to);
    maybe_interfere(w);
    int64_t rows = to->shape.rank ? to->shape.sizes[0] : 0;
    if (rows < 2 || one_in(w->g, 2)) {
        overwrite(w, to);
        return;
    }
    int64_t split = 1 + random_up_to(w, rows - 2), gap = one_in(w->g, 3);
    overwrite(w, write_rows(w, to, 0, split));
    overwrite(w, write_rows(w, to, split + gap, rows - split - gap));
}

/* The same view of two buffers, so that dims can merge, flip and permute alike on both sides. */
static void write_twin_copy(writer *w)
{
    const memref *from = obtain_memref(w, (need){ANYWHERE, .to_read = true});
    const memref *to = obtain_target(w, from);
    uint64_t state = w->g->state;
    const memref *from_view = write_any_view(w, from);
    w->g->state = state;
    const memref *to_view = write_any_view(w, to);
    bool match = from_view->shape.rank == to_view->shape.rank &&
                 !memcmp(from_view->shape.sizes, to_view->shape.sizes,
                         to_view->shape.rank * sizeof(int64_t));
    if (match && !to_view->repeats)
        write_copy(w, from_view, to_view);
}

/* The way back changes nothing, unless the second buffer rounds. */
static void write_round_trip(writer *w)
{
    const memref *from = obtain_memref(w, (need){ANYWHERE, .to_read = true, .to_write = true});
    const memref *to = obtain_target(w, from);
    write_copy(w, from, to);
    write_copy(w, to, from);
}

/* A task reads a snapshot, perhaps after its source has changed. */
static void write_task(writer *w)
{
    if (w->is_straight)
        return;
    const memref *from = obtain_memref(w, (need){IN_DRAM, .to_read = true, .to_write = true});
    const memref *snapshot = write_load(w, from, WF_SPACE_DRAM);
    write_spawn(w, snapshot, obtain_target(w, snapshot));
    overwrite(w, from);
    write_line(w, "\"test.join\"() : () -> ()");
    maybe_dealloc(w, snapshot);
}

static void write_table(writer *w)
{
    const memref *table = write_load(w, obtain_source(w, ANYWHERE), WF_SPACE_LOCAL);
    write_any_compute(w);
    if (one_in(w->g, 2)) {
        overwrite(w, table);
        write_any_compute(w);
    }
    maybe_dealloc(w, table);
}

static void write_stray_dealloc(writer *w)
{
    if (w->f.owned.count)
        write_dealloc(w, w->f.owned.items[random_below(w->g, w->f.owned.count)]);
}

void free_owned(writer *w, uint64_t kept_roots)
{
    for (size_t i = w->f.owned.count; i-- > 0;) {
        const memref *root = w->f.owned.items[i];
        maybe_log(w, root);
        if (!(root->roots & kept_roots))
            write_dealloc(w, root);
    }
}

void write_statements(writer *w, size_t count)
{
    static statement *const statements[] = {write_layer,     write_layer,         write_layer,
                                            write_staging,   write_staging,       write_hop,
                                            write_reload,    write_overwrite,     write_twin_copy,
                                            write_any_copy,  write_any_compute,   write_region_copy,
                                            write_table,     write_stray_dealloc, write_nested,
                                            write_nested,    write_call,          write_call,
                                            maybe_interfere, write_round_trip,    write_task};
    while (count--)
        (is_crowded(w) ? write_stray_dealloc : PICK(w->g, statements))(w);
}
