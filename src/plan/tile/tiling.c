#include "plan/tile/tiling.h"

#include <math.h>

static const struct {
    /* An operand that is loaded only once is still loaded whole if each of its copies moves data
     * for less than so many set-up times. */
    double least_useful_copy;
} limits = {.least_useful_copy = 2};

enum {
    MOST_TERMS = 4
};

/* A member's cycles: its launch, and the work of its ops by the loops that they move with. */
typedef struct wf_member_work {
    double launch;
    struct {
        wf_loop_set moves;
        double cycles;
    } terms[MOST_TERMS];
    size_t term_count;
    /* On several cores a small tile leaves some idle, so its main op takes more than its share. */
    const wf_work *shared_out;
    wf_loop_set main_moves;
    double main_cycles;
} wf_member_work;

typedef struct wf_known_size {
    wf_loop_set loops;
    const wf_tile_profile *profiles[WF_MOST_DIMS];
    wf_tile_buffer buffer;
} wf_known_size;

static bool has(unsigned set, size_t bit)
{
    return set >> bit & 1;
}

static size_t highest(unsigned set)
{
    return (size_t)(31 - __builtin_clz(set));
}

/* ---- Work ---- */

static void add_term(wf_member_work *work, wf_loop_set moves, double cycles)
{
    size_t term = 0;
    while (term < work->term_count && term + 1 < MOST_TERMS && work->terms[term].moves != moves)
        term++;
    work->terms[term].moves = term < work->term_count ? work->terms[term].moves & moves : moves;
    work->terms[term].cycles += cycles;
    work->term_count += term == work->term_count;
}

static wf_member_work work_of(const wf_tile_cascade *c, const wf_cascade_member *member)
{
    const wf_kernel *kernel = member->kernel;
    const wf_device *device = c->planner->device;
    const wf_piece_work *whole = c->planner->wholes[kernel->index];
    wf_member_work work = {
        .launch = (double)wf_kernel_cycles(
            0, &(wf_kernel_traffic){.is_given = whole->traffic.is_given}, device)};
    /* Time on the NoC grows with the piece as its work does. */
    double rest = (double)whole->resident_cycles - work.launch;
    for (size_t place = 0; whole->busy > 0 && place < kernel->ops.count; place++) {
        const wf_node *node = kernel->ops.items[place].node;
        wf_loop_set moves = 0;
        for (size_t loop = 0; loop < c->loop_count; loop++) {
            const wf_cut *cut = member->cuts[loop];
            moves |= cut && (cut->is_sum || cut->loops[place] != WF_NO_LOOP) ? 1U << loop : 0;
        }
        int64_t cycles = node->kind == WF_NODE_COMPUTE
                             ? wf_work_cycles(&node->work, 1, 1, node != kernel->main, device)
                             : 0;
        if (cycles > 0)
            add_term(&work, moves, (double)cycles * rest / (double)whole->busy);
        if (node == kernel->main && cycles > 0 && wf_device_cores(device) > 1) {
            work.shared_out = &node->work;
            work.main_moves = moves;
            work.main_cycles = (double)cycles;
        }
    }
    return work;
}

wf_tiling *wf_start_tiling(wf_arena *arena, const wf_tile_cascade *cascade, const bool *is_resident)
{
    size_t count = cascade->operands.count;
    wf_tiling *t = WF_NEW(arena, wf_tiling);
    t->cascade = cascade;
    t->is_resident = is_resident;
    t->own_size = WF_NEW_ARRAY(arena, wf_tile_buffer, count);
    t->buffers = WF_NEW_ARRAY(arena, wf_tile_buffer, count);
    t->actions = WF_NEW_ARRAY(arena, wf_tile_action, count + cascade->member_count + WF_MOST_DIMS);
    t->known_sizes = WF_NEW_ARRAY(arena, wf_known_size, 2 * count);
    t->work = WF_NEW_ARRAY(arena, wf_member_work, cascade->member_count);
    for (size_t i = 0; i < cascade->member_count; i++)
        t->work[i] = work_of(cascade, &cascade->members[i]);
    return t;
}

/* ---- Sizes ---- */

/* For a buffer that follows these loops. */
static void measure_buffer(const wf_tiling *t, size_t index, wf_loop_set loops,
                           wf_tile_buffer *buffer)
{
    const wf_tile_operand *operand = &t->cascade->operands.items[index];
    const wf_device *device = t->cascade->planner->device;
    wf_ints shape = wf_shape(operand->tensor->type);
    wf_box box = wf_whole_box(shape);
    double means[WF_MOST_DIMS], share = 1, runs = 1;
    size_t innermost = 0;
    for (size_t dim = 0; dim < shape.count; dim++)
        means[dim] = (double)shape.items[dim];
    for (wf_loop_set left = loops; left; left &= left - 1) {
        size_t loop = (size_t)__builtin_ctz(left), dim = operand->dims[loop];
        box.dims[dim].end = t->profiles[loop]->longest[index];
        means[dim] = t->profiles[loop]->mean[index];
        share *= means[dim] / (double)box.dims[dim].end;
        innermost = dim > innermost && means[dim] < (double)shape.items[dim] ? dim : innermost;
    }
    buffer->bytes = wf_buffer_bytes(device, operand->tensor, loops ? &box : NULL);
    for (size_t dim = 0; dim < innermost; dim++)
        runs *= means[dim];
    buffer->copy_bytes = share * (double)wf_part_bytes(operand->tensor, loops ? &box : NULL);
    buffer->copy_cycles = (double)device->dma_setup_cycles +
                          (runs - 1) * (double)device->dma_run_cycles / 1e3 +
                          buffer->copy_bytes * 1e3 / (double)device->dma_bytes_per_cycle;
}

/* From one candidate to the next, most operands keep their tiles. */
static void size_buffer(const wf_tiling *t, size_t index, wf_loop_set loops, bool is_hoisted,
                        wf_tile_buffer *buffer)
{
    wf_known_size *known = &t->known_sizes[2 * index + is_hoisted];
    bool is_known = known->buffer.bytes && known->loops == loops;
    for (wf_loop_set left = loops; left; left &= left - 1) {
        int loop = __builtin_ctz(left);
        is_known &= known->profiles[loop] == t->profiles[loop];
        known->profiles[loop] = t->profiles[loop];
    }
    known->loops = loops;
    if (!is_known)
        measure_buffer(t, index, loops, &known->buffer);
    buffer->bytes = known->buffer.bytes;
    buffer->copy_bytes = buffer->role == WF_TILE_INTERMEDIATE ? 0 : known->buffer.copy_bytes;
    buffer->copy_cycles = buffer->role == WF_TILE_INTERMEDIATE ? 0 : known->buffer.copy_cycles;
}

static wf_tile_role role_of(const wf_tiling *t, size_t index)
{
    const wf_tile_operand *operand = &t->cascade->operands.items[index];
    if (operand->is_partial_sum)
        return wf_cuts_sum(t) && !t->sums_in_results ? WF_TILE_INTERMEDIATE : WF_TILE_UNUSED;
    if (operand->is_immediate && !(operand->moves & t->cut))
        return WF_TILE_UNUSED;
    if (t->is_resident[index])
        return WF_TILE_RESIDENT;
    return operand->writer == WF_NONE ? WF_TILE_LOADED
           : operand->is_needed_after ? WF_TILE_STORED
                                      : WF_TILE_INTERMEDIATE;
}

static double share_of_tile(const wf_tiling *t, size_t member, wf_loop_set moves)
{
    double share = 1;
    for (wf_loop_set left = moves & t->cut; left; left &= left - 1)
        share *= t->profiles[__builtin_ctz(left)]->shares[member];
    return share;
}

static double cycles_of_tile(const wf_tiling *t, size_t member)
{
    const wf_member_work *work = &t->work[member];
    double cycles = work->launch;
    for (size_t i = 0; i < work->term_count; i++)
        cycles += work->terms[i].cycles * share_of_tile(t, member, work->terms[i].moves);
    if (!work->shared_out)
        return cycles;
    double share = share_of_tile(t, member, work->main_moves);
    int64_t own = wf_work_cycles(work->shared_out, 1, wf_max(wf_whole_figure(1 / share), 1), false,
                                 t->cascade->planner->device);
    return cycles + fmax((double)own - work->main_cycles * share, 0);
}

bool wf_size_tiles(wf_tiling *t)
{
    const wf_tile_cascade *c = t->cascade;
    t->cut = t->tiled = 0;
    t->variants = 1;
    t->sums_in_results = c->sum_member != WF_NONE &&
                         wf_partial_sums_of(c->members[c->sum_member].kernel)->may_be_results;
    for (size_t loop = 0; loop < c->loop_count; loop++) {
        const wf_tile_profile *profile = t->profiles[loop];
        t->cut |= profile->is_cut ? 1U << loop : 0;
        t->tiled |= profile->trips > 1 ? 1U << loop : 0;
        t->variants *= wf_is_sum_loop(c, loop)
                           ? (size_t)wf_max((int64_t)profile->kinds, wf_min(profile->trips, 3))
                           : profile->kinds;
        t->sums_in_results &= !profile->is_cut || !profile->has_wide_sums;
    }
    if (wf_cuts_sum(t) && t->tiled & ~c->members[c->sum_member].moves)
        return false;
    for (size_t i = 0; i < c->operands.count; i++) {
        wf_tile_buffer *buffer = &t->own_size[i];
        *buffer = (wf_tile_buffer){.role = role_of(t, i)};
        buffer->count = buffer->role >= WF_TILE_LOADED;
        if (buffer->count)
            size_buffer(t, i, c->operands.items[i].moves & t->cut, false, buffer);
    }
    for (size_t i = 0; i < c->member_count; i++)
        t->member_cycles[i] = cycles_of_tile(t, i);
    return true;
}

const wf_box *wf_tile_buffer_box(const wf_tiling *t, size_t index, wf_box *storage)
{
    const wf_tile_operand *operand = &t->cascade->operands.items[index];
    const wf_box *box = NULL;
    for (size_t loop = 0; loop < t->cascade->loop_count; loop++)
        if (wf_follows_loop(t, index, loop))
            box = wf_slice_of(operand->tensor, box, operand->dims[loop],
                              (wf_interval){0, t->profiles[loop]->longest[index]}, storage);
    return box;
}

/* ---- Depths ---- */

static void order_loops(wf_tiling *t, size_t lift)
{
    const wf_tile_cascade *c = t->cascade;
    t->loop_count = 0;
    for (size_t loop = 0; loop < c->loop_count; loop++) {
        t->depth_of_loop[loop] = 0;
        if (has(t->tiled, loop))
            t->order[t->loop_count++] = loop;
    }
    for (size_t place = t->loop_count - wf_cuts_sum(t); lift > 0; lift--, place--) {
        size_t lifted = t->order[place - 1];
        t->order[place - 1] = t->order[place - 2];
        t->order[place - 2] = lifted;
    }
    t->runs[0] = 1;
    for (size_t depth = 1; depth <= t->loop_count; depth++) {
        t->depth_of_loop[t->order[depth - 1]] = depth;
        t->runs[depth] = t->runs[depth - 1] * (double)t->profiles[t->order[depth - 1]]->trips;
    }
}

static size_t depth_of(const wf_tiling *t, wf_loop_set moves)
{
    size_t depth = t->loop_count;
    while (depth && !has(moves, t->order[depth - 1]))
        depth--;
    return depth;
}

/* ---- Memory ---- */

/* The members during which an intermediate needs its memory. */
static wf_member_set life_of_intermediate(const wf_tiling *t, size_t index)
{
    const wf_tile_operand *operand = &t->cascade->operands.items[index];
    size_t depth = t->buffers[index].depth;
    wf_member_set users = operand->readers | 1U << operand->writer, deeper = 0, level = 0;
    for (size_t i = 0; i < t->cascade->member_count; i++) {
        deeper |= t->member_depths[i] > depth ? 1U << i : 0;
        level |= t->member_depths[i] == depth ? 1U << i : 0;
    }
    wf_member_set from_writer = ~0U << operand->writer, to_last = (2U << highest(users)) - 1;
    /* The members at its depth run before the loop there, but for those that follow a cut sum. */
    wf_member_set late =
        wf_cuts_sum(t) && depth + 1 == t->loop_count ? level & ~0U << t->cascade->sum_member : 0;
    if (!(users & deeper) && (!(users & late) || !(users & ~late)))
        return level & from_writer & to_last;
    return deeper | (level & ~late & from_writer) | (late & to_last);
}

/* In a chain, a member reads at one end of the memory and writes at the other. */
static void place_intermediates(wf_tiling *t)
{
    const wf_tile_cascade *c = t->cascade;
    int64_t tops[2][WF_LONGEST_CASCADE] = {{0}};
    size_t side = 0;
    t->intermediate_bytes = 0;
    for (size_t i = 0; i < c->operands.count; i++) {
        wf_tile_buffer *buffer = &t->buffers[i];
        if (buffer->role != WF_TILE_INTERMEDIATE)
            continue;
        wf_member_set life = life_of_intermediate(t, i);
        int64_t start = 0;
        for (wf_member_set left = life; left; left &= left - 1)
            start = wf_max(start, tops[side][__builtin_ctz(left)]);
        for (wf_member_set left = life; left; left &= left - 1) {
            int member = __builtin_ctz(left);
            tops[side][member] = start + buffer->bytes;
            t->intermediate_bytes =
                wf_max(t->intermediate_bytes, tops[0][member] + tops[1][member]);
        }
        buffer->offset = side ? -(start + buffer->bytes) : start;
        side = !side;
    }
    for (size_t i = 0; i < c->operands.count; i++)
        t->buffers[i].offset += t->buffers[i].offset < 0 ? t->intermediate_bytes : 0;
}

/* ---- Loading less often ---- */

/* The buffer that an operand would have further out, where it is loaded only once for each of its
 * parts. Its `count` is 0 if that gains nothing. */
static wf_tile_buffer hoisted(const wf_tiling *t, size_t index)
{
    const wf_tile_buffer *own = &t->buffers[index];
    wf_loop_set moves = t->cascade->operands.items[index].moves, outer = moves & t->cut & ~t->tiled;
    wf_tile_buffer buffer = {.role = WF_TILE_LOADED, .count = 1};
    while (buffer.depth < own->depth && has(moves, t->order[buffer.depth]))
        buffer.depth++;
    double setup = (double)t->cascade->planner->device->dma_setup_cycles;
    if (buffer.depth == own->depth && own->copy_cycles > (1 + limits.least_useful_copy) * setup)
        return (wf_tile_buffer){0};
    buffer.depth = buffer.depth == own->depth ? 0 : buffer.depth;
    for (size_t depth = 0; depth < buffer.depth; depth++)
        outer |= 1U << t->order[depth];
    size_buffer(t, index, outer, true, &buffer);
    return buffer;
}

static int64_t bytes_of(const wf_tile_buffer *buffer)
{
    return buffer->bytes * (int64_t)buffer->count;
}

enum {
    MOST_HOISTED = 48
};

/* Those that save the most cycles for each byte go first. */
static void hoist_loads(wf_tiling *t, int64_t room)
{
    struct offer {
        size_t operand;
        wf_tile_buffer buffer;
        double gain;
    } offers[MOST_HOISTED];
    size_t count = 0;
    for (size_t i = 0; i < t->cascade->operands.count && count < MOST_HOISTED; i++) {
        const wf_tile_buffer *own = &t->buffers[i];
        if (own->role != WF_TILE_LOADED || !own->depth)
            continue;
        struct offer offer = {i, hoisted(t, i), 0};
        int64_t growth = offer.buffer.bytes - bytes_of(own);
        if (!offer.buffer.count || t->bytes + growth > room)
            continue;
        offer.gain = (own->copy_cycles * t->runs[own->depth] -
                      offer.buffer.copy_cycles * t->runs[offer.buffer.depth]) /
                     (double)wf_max(growth, 1);
        size_t place = count++;
        for (; place && offers[place - 1].gain < offer.gain; place--)
            offers[place] = offers[place - 1];
        offers[place] = offer;
    }
    for (const struct offer *offer = offers; offer < offers + count; offer++) {
        int64_t growth = offer->buffer.bytes - bytes_of(&t->buffers[offer->operand]);
        if (t->bytes + growth > room)
            continue;
        t->bytes += growth;
        t->buffers[offer->operand] = offer->buffer;
    }
}

static bool is_copied(const wf_tile_buffer *buffer)
{
    return buffer->role == WF_TILE_LOADED || buffer->role == WF_TILE_STORED;
}

/* A second buffer further out would gain nothing: the waits of the inner loop end its copies too.
 */
static void count_buffers(wf_tiling *t, const wf_tile_choice *choice)
{
    wf_tile_buffer *end = t->buffers + t->cascade->operands.count;
    t->copy_depth = 0;
    for (const wf_tile_buffer *buffer = t->buffers; buffer < end; buffer++)
        t->copy_depth =
            is_copied(buffer) && buffer->depth > t->copy_depth ? buffer->depth : t->copy_depth;
    t->bytes = t->intermediate_bytes;
    for (wf_tile_buffer *buffer = t->buffers; buffer < end; buffer++) {
        if (!is_copied(buffer))
            continue;
        bool doubles =
            buffer->role == WF_TILE_LOADED ? choice->doubles_loads : choice->doubles_stores;
        buffer->count = doubles && buffer->depth && buffer->depth == t->copy_depth ? 2 : 1;
        t->bytes += bytes_of(buffer);
    }
}

bool wf_arrange_tiles(wf_tiling *t, const wf_tile_choice *choice, int64_t room)
{
    const wf_tile_cascade *c = t->cascade;
    order_loops(t, choice->lift);
    t->compute_cycles = t->queue_cycles = 0;
    for (size_t i = 0; i < c->member_count; i++) {
        t->member_depths[i] = depth_of(t, c->members[i].moves);
        t->compute_cycles += t->member_cycles[i] * t->runs[t->member_depths[i]];
    }
    for (size_t i = 0; i < c->operands.count; i++) {
        t->buffers[i] = t->own_size[i];
        t->buffers[i].depth = depth_of(t, c->operands.items[i].moves);
    }
    place_intermediates(t);
    count_buffers(t, choice);
    if (t->bytes > room)
        return false;
    hoist_loads(t, room);
    count_buffers(t, choice);
    for (size_t i = 0; i < c->operands.count; i++)
        t->queue_cycles += t->buffers[i].copy_cycles * t->runs[t->buffers[i].depth];
    return t->bytes <= room;
}

/* ---- Actions ---- */

typedef struct lister {
    wf_tiling *tiling;
    size_t depth, count;
    wf_member_set waiting; /* the members that have yet to run in this trip */
} lister;

static void add_action(lister *l, wf_tile_action action)
{
    l->tiling->actions[l->count++] = action;
    if (action.kind == WF_LOAD_NEXT && l->depth == l->tiling->copy_depth)
        l->tiling->early_action = l->count;
}

/* Adds the copies that these members leave free to start. */
static void finish_members(lister *l, wf_member_set done)
{
    const wf_tiling *t = l->tiling;
    const wf_tile_operand *operands = t->cascade->operands.items;
    l->waiting &= ~done;
    for (size_t i = 0; l->depth && i < t->cascade->operands.count; i++)
        if (t->buffers[i].role == WF_TILE_LOADED && t->buffers[i].depth == l->depth &&
            t->buffers[i].count == 1 && operands[i].readers & done &&
            !(operands[i].readers & l->waiting))
            add_action(l, (wf_tile_action){WF_LOAD_NEXT, i});
    for (size_t i = 0; i < t->cascade->operands.count; i++)
        if (t->buffers[i].role == WF_TILE_STORED && t->buffers[i].depth == l->depth &&
            has(done, operands[i].writer))
            add_action(l, (wf_tile_action){WF_STORE, i});
}

static void add_computes(lister *l, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (l->tiling->member_depths[i] != l->depth)
            continue;
        add_action(l, (wf_tile_action){WF_COMPUTE, i});
        finish_members(l, 1U << i);
    }
}

void wf_list_actions(wf_tiling *t)
{
    const wf_tile_cascade *c = t->cascade;
    lister l = {.tiling = t};
    for (; l.depth <= t->loop_count; l.depth++) {
        t->starts[l.depth] = l.count;
        t->early_action = l.depth == t->copy_depth ? l.count : t->early_action;
        wf_member_set deeper = 0;
        for (size_t i = 0; i < c->member_count; i++)
            deeper |= t->member_depths[i] > l.depth ? 1U << i : 0;
        l.waiting = ~0U;
        for (size_t i = 0; i < c->operands.count; i++)
            if (t->buffers[i].role == WF_TILE_LOADED && t->buffers[i].depth == l.depth &&
                t->buffers[i].count == 2)
                add_action(&l, (wf_tile_action){WF_LOAD_NEXT, i});
        size_t late =
            wf_cuts_sum(t) && l.depth + 1 == t->loop_count ? c->sum_member : c->member_count;
        add_computes(&l, 0, late);
        if (l.depth < t->loop_count) {
            add_action(&l, (wf_tile_action){WF_RUN_LOOP, 0});
            finish_members(&l, deeper);
        }
        add_computes(&l, late, c->member_count);
    }
    t->starts[l.depth] = l.count;
}

wf_tiling *wf_tiling_of(wf_arena *arena, const wf_tile_cascade *cascade, const bool *is_resident,
                        const wf_tile_choice *choice, int64_t room)
{
    wf_tiling *t = wf_start_tiling(arena, cascade, is_resident);
    for (size_t loop = 0; loop < cascade->loop_count; loop++)
        t->profiles[loop] = wf_profile_tiles(arena, cascade, loop, choice->sizes[loop]);
    wf_size_tiles(t);
    wf_arrange_tiles(t, choice, room);
    wf_list_actions(t);
    return t;
}
