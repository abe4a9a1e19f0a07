/*   scf.for %i = %c0 to %c8 step %c1 iter_args(%x_tile = %x_l1, %x_next = %x_l1_1) {
 *     scf.if %more { copy the next tile of %x to %x_next } else { } {weft.prefetch}
 *     scf.if %first { compute an edge tile } else { compute an inner one }
 *     scf.yield %x_next, %x_tile
 *   }
 *
 * Loops count tiles, and each condition compares one of their indices with a constant. */
#include "plan/tile/emit.h"

#include "dialect/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf.h"
#include "dialect/weft/build.h"
#include "ir/names.h"
#include "plan/memrefs.h"
#include "plan/tile/runs.h"

#include <inttypes.h>

/* Which tile of one loop some code is for. */
typedef struct position {
    weft_value *index; /* NULL if it is `tiles.begin` */
    int64_t ahead;     /* the tile is so far past the index */
    wf_interval tiles; /* that it may be */
} position;

typedef struct emitter {
    const wf_loop_site *site;
    const wf_tiling *tiling;
    const wf_tile_cascade *cascade;
    wf_arena *arena;
    wf_tile_runs runs;
    wf_map runs_by_action;
    wf_cursor constants_at;
    wf_map values;                     /* constants, and what follows from one index */
    weft_value *indices[WF_MOST_DIMS]; /* by loop */
    wf_cursor loop_starts[WF_MOST_DIMS];
    wf_loop_memrefs *memrefs; /* `tiles` has this trip's buffer first */
    bool wants_early;
    wf_cursor early;
} emitter;

static const weft_op *origin_of(const emitter *e, wf_tile_action action)
{
    const wf_tile_operand *operand =
        &e->cascade->operands.items[action.kind == WF_COMPUTE ? 0 : action.index];
    size_t member = action.kind == WF_COMPUTE ? action.index
                    : action.kind == WF_STORE ? operand->writer
                                              : (size_t)__builtin_ctz(operand->readers);
    return e->cascade->members[member].kernel->main->op;
}

/* ---- Indices ---- */

typedef enum value_kind {
    CONSTANT,
    PRODUCT,
    SUM,
    BELOW
} value_kind;

static weft_value **known_value(emitter *e, value_kind kind, size_t loop, int64_t first,
                                int64_t second)
{
    const int64_t key[] = {kind, (int64_t)loop, first, second};
    return (weft_value **)wf_map_slot(&e->values, WF_KEY(key));
}

static weft_value *constant(emitter *e, int64_t number)
{
    weft_value **known = known_value(e, CONSTANT, 0, number, 0);
    if (!*known) {
        *known = wf_build_index(e->constants_at, number, e->site->builder.origin);
        wf_name_value(*known, wf_str_of(wf_format(e->arena, "c%" PRId64, number)));
    }
    return *known;
}

/* stride * index + base, computed once at the start of the loop's body. */
static weft_value *scaled_index(emitter *e, size_t loop, int64_t stride, int64_t base)
{
    if (stride == 1 && !base)
        return e->indices[loop];
    weft_value **known = known_value(e, base ? SUM : PRODUCT, loop, stride, base);
    if (!*known) {
        weft_value *left = base ? scaled_index(e, loop, stride, 0) : e->indices[loop],
                   *right = constant(e, base ? base : stride);
        *known = wf_build_binary(e->loop_starts[loop], base ? WF_ARITH_ADDI : WF_ARITH_MULI, left,
                                 right, e->site->builder.origin);
    }
    return *known;
}

static weft_value *is_below(emitter *e, size_t loop, int64_t limit)
{
    weft_value **known = known_value(e, BELOW, loop, limit, 0);
    if (!*known)
        *known = wf_build_cmpi(e->loop_starts[loop], WF_CMP_SLT, e->indices[loop],
                               constant(e, limit), e->site->builder.origin);
    return *known;
}

/* A figure that is `first` on the position's first tile, and `second` on the next. */
static wf_mixed figure_at(emitter *e, size_t loop, position at, int64_t first, int64_t second)
{
    int64_t stride = second - first;
    if (!stride)
        return (wf_mixed){first, NULL};
    return (wf_mixed){0,
                      scaled_index(e, loop, stride, first - stride * (at.tiles.begin - at.ahead))};
}

static wf_tile_parts parts_at(emitter *e, size_t loop, position at, bool is_second)
{
    return wf_parts_of_tile(&e->runs, loop,
                            at.tiles.begin + (is_second && wf_length(at.tiles) > 1));
}

/* ---- Copies and computes ---- */

typedef struct view {
    wf_mixed offsets[WF_MOST_DIMS];
    int64_t sizes[WF_MOST_DIMS];
    size_t rank;
} view;

static view whole_view(const wf_tensor *tensor)
{
    wf_ints shape = wf_shape(tensor->type);
    view v = {.rank = shape.count};
    memcpy(v.sizes, shape.items, shape.count * sizeof *v.sizes);
    return v;
}

static weft_value *build_view(wf_builder b, weft_value *buffer, const wf_tensor *tensor,
                              const view *v)
{
    wf_ints shape = {v->sizes, v->rank};
    if (wf_ints_equal(shape, wf_shape(buffer->type)))
        return buffer;
    weft_value *part = wf_build_box_view(b.where, buffer, v->offsets, shape, b.origin);
    wf_name_after(part, tensor->value, "_part");
    return part;
}

static void emit_copy(emitter *e, wf_builder b, wf_tile_action action, const position *at)
{
    size_t index = action.index;
    const wf_tile_operand *operand = &e->cascade->operands.items[index];
    view outside = whole_view(operand->tensor), inside = outside;
    for (size_t loop = 0; loop < e->cascade->loop_count; loop++) {
        if (!wf_follows_loop(e->tiling, index, loop))
            continue;
        size_t dim = operand->dims[loop];
        wf_interval part = parts_at(e, loop, at[loop], false)[index];
        outside.sizes[dim] = inside.sizes[dim] = wf_length(part);
        outside.offsets[dim] = figure_at(e, loop, at[loop], part.begin,
                                         parts_at(e, loop, at[loop], true)[index].begin);
    }
    bool loads = action.kind == WF_LOAD_NEXT;
    const wf_loop_memrefs *own = &e->memrefs[index];
    weft_value *far = build_view(b, own->storage, operand->tensor, &outside),
               *near = build_view(b, own->tiles[loads && e->tiling->buffers[index].count > 1],
                                  operand->tensor, &inside);
    wf_box part = wf_whole_box((wf_ints){inside.sizes, inside.rank}), held;
    int64_t cycles = wf_part_cycles(e->site->plan->planner->device, operand->tensor, &part, NULL,
                                    wf_tile_buffer_box(e->tiling, index, &held));
    wf_build_estimated_copy(b.where, loads ? far : near, loads ? near : far, cycles, b.origin);
}

/* Of one of the kernel's values, or with WF_NONE of its results, in an operand's buffer. */
static weft_value *operand_view(emitter *e, wf_builder b, const wf_cascade_member *member,
                                size_t value, size_t index, const position *at)
{
    const wf_tensor *tensor = e->cascade->operands.items[index].tensor;
    view v = whole_view(tensor);
    for (size_t loop = 0; loop < e->cascade->loop_count; loop++) {
        const wf_cut *cut = e->tiling->cut >> loop & 1 ? member->cuts[loop] : NULL;
        size_t dim = cut ? cut->dims[value == WF_NONE ? wf_value_count(member->kernel) - 1 : value]
                         : WF_NO_DIM;
        if (dim == WF_NO_DIM)
            continue;
        int64_t offsets[2];
        for (size_t i = 0; i < 2; i++) {
            wf_tile_parts parts = parts_at(e, loop, at[loop], i);
            wf_cut_trips trips = wf_member_trips(member, loop, parts);
            wf_interval part = value == WF_NONE ? trips.trips : trips.parts[value];
            offsets[i] = wf_offset_in_buffer(e->tiling, index, loop, parts, part);
            v.sizes[dim] = wf_length(part);
        }
        v.offsets[dim] = figure_at(e, loop, at[loop], offsets[0], offsets[1]);
    }
    const wf_loop_memrefs *own = &e->memrefs[index];
    return build_view(b, own->tiles[0] ? own->tiles[0] : own->storage, tensor, &v);
}

static weft_value *partial_sum_view(emitter *e, wf_builder b, const wf_cascade_member *member,
                                    size_t index, const position *at)
{
    const wf_kernel *kernel = member->kernel;
    if (e->tiling->sums_in_results)
        return operand_view(e, b, member, WF_NONE, member->first_output + index, at);
    return operand_view(e, b, member, kernel->inputs.count + wf_partial_sums_of(kernel)->place,
                        e->cascade->first_partial + index, at);
}

static const wf_kernel_piece *piece_at(emitter *e, const wf_cascade_member *member,
                                       const position *at)
{
    wf_cut_trips loops[WF_MOST_DIMS];
    size_t count = 0;
    for (size_t loop = 0; loop < e->cascade->loop_count; loop++)
        if ((e->tiling->cut & member->moves) >> loop & 1)
            loops[count++] = wf_member_trips(member, loop, parts_at(e, loop, at[loop], false));
    return wf_piece_of(e->arena, member->kernel, loops, count);
}

typedef WF_VEC(wf_origin) origin_vec;

/* Gives the body an argument, and the compute an operand, for each loop that an op counts. */
static origin_vec add_origins(emitter *e, const wf_cascade_member *member,
                              const wf_kernel_piece *piece, const position *at, weft_op *body,
                              wf_value_vec *operands)
{
    const wf_kernel *kernel = member->kernel;
    origin_vec origins = {0};
    for (size_t loop = 0; loop < e->cascade->loop_count; loop++) {
        for (size_t place = 0;
             (e->tiling->cut & member->moves) >> loop & 1 && place < kernel->ops.count; place++) {
            size_t own = member->cuts[loop]->loops[place], value = kernel->inputs.count + place;
            if (own == WF_NO_LOOP || !piece->is_needed[value] ||
                !kernel->ops.items[place].node->nest->loops[own].is_counted)
                continue;
            wf_mixed begin =
                figure_at(e, loop, at[loop],
                          wf_member_trips(member, loop, parts_at(e, loop, at[loop], false))
                              .parts[value]
                              .begin,
                          wf_member_trips(member, loop, parts_at(e, loop, at[loop], true))
                              .parts[value]
                              .begin);
            if (!begin.value)
                continue;
            WF_PUSH(e->arena, *operands, begin.value);
            WF_PUSH(e->arena, origins,
                    (wf_origin){place, own,
                                wf_add_body_argument(wf_body(body), begin.value->type, NULL)});
        }
    }
    return origins;
}

static void emit_compute(emitter *e, wf_builder b, size_t index, const position *at)
{
    const wf_cascade_member *member = &e->cascade->members[index];
    const wf_kernel *kernel = member->kernel;
    const wf_planner *planner = e->site->plan->planner;
    const wf_kernel_piece *piece = piece_at(e, member, at);
    bool *is_literal = WF_NEW_ARRAY(e->arena, bool, kernel->inputs.count);
    wf_value_vec operands = {0}, sums = {0};
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        size_t operand = member->inputs[i];
        is_literal[i] = operand != WF_NONE && e->tiling->buffers[operand].role == WF_TILE_UNUSED;
        if (piece->is_needed[i] && !is_literal[i])
            WF_PUSH(e->arena, operands,
                    operand == WF_NONE ? kernel->inputs.items[i].value
                                       : operand_view(e, b, member, i, operand, at));
    }
    for (size_t i = 0;
         (piece->goes_on || piece->is_unfinished) && i < wf_partial_sums_of(kernel)->count; i++)
        WF_PUSH(e->arena, sums, partial_sum_view(e, b, member, i, at));
    for (size_t i = 0; piece->goes_on && i < sums.count; i++)
        WF_PUSH(e->arena, operands, sums.items[i]);
    weft_op *body = wf_start_body(e->site->bodies, planner->kernels->graph->func, kernel);
    weft_value **arguments = wf_add_piece_arguments(e->arena, body, piece, is_literal);
    origin_vec origins = add_origins(e, member, piece, at, body, &operands);
    wf_str name = wf_finish_body(e->site->bodies, e->arena, body, piece,
                                 (wf_piece_inputs){arguments, origins.items, origins.count});
    bool writes_sums = piece->is_unfinished || (piece->goes_on && e->tiling->sums_in_results);
    size_t out_count = writes_sums ? sums.count : kernel->outputs.count;
    for (size_t i = 0; i < out_count; i++)
        WF_PUSH(e->arena, operands,
                writes_sums ? sums.items[i]
                            : operand_view(e, b, member, WF_NONE, member->first_output + i, at));
    wf_compute_parts parts = {kernel->main->op,
                              name,
                              WF_VALUES_OF(operands),
                              out_count,
                              wf_measure_piece(e->arena, planner, piece)->resident_cycles,
                              .scratch = wf_kernel_scratch(planner, kernel, 0),
                              .is_estimated = true};
    wf_build_compute(e->arena, b.where, &parts);
}

/* ---- Choices ---- */

/* Each side has its yield, before which the builders stand. */
static weft_op *add_choice(wf_builder *b, wf_builder *otherwise, weft_value *condition)
{
    weft_op *choice = wf_build_if(b->where, condition, WF_NO_TERMS, true, b->origin);
    *otherwise = (wf_builder){
        wf_before(wf_build_yield(wf_region(choice, 1)->first, (wf_values){0}, b->origin)),
        b->origin};
    b->where = wf_before(wf_build_yield(wf_region(choice, 0)->first, (wf_values){0}, b->origin));
    return choice;
}

static wf_interval_vec runs_of(emitter *e, wf_tile_action action, size_t loop)
{
    const size_t key[] = {action.kind, action.index, loop};
    void **known = wf_map_slot(&e->runs_by_action, WF_KEY(key));
    if (!*known) {
        wf_interval_vec runs = wf_runs_of_action(&e->runs, action, loop);
        *known = wf_duplicate(e->arena, &runs, sizeof runs);
    }
    return *(wf_interval_vec *)*known;
}

static void emit_variants(emitter *e, wf_builder b, wf_tile_action action, position *at,
                          size_t loop);

/* Chooses among some runs by halves, so that many of them do not nest deeply. */
static void emit_runs(emitter *e, wf_builder b, wf_tile_action action, position *at, size_t loop,
                      const wf_interval *runs, size_t count)
{
    position all = at[loop];
    if (count == 1) {
        at[loop].tiles =
            (wf_interval){wf_max(runs->begin, all.tiles.begin), wf_min(runs->end, all.tiles.end)};
        emit_variants(e, b, action, at, loop + 1);
        at[loop] = all;
        return;
    }
    wf_builder otherwise;
    add_choice(&b, &otherwise, is_below(e, loop, runs[count / 2].begin - all.ahead));
    emit_runs(e, b, action, at, loop, runs, count / 2);
    emit_runs(e, otherwise, action, at, loop, runs + count / 2, count - count / 2);
}

static void emit_variants(emitter *e, wf_builder b, wf_tile_action action, position *at,
                          size_t loop)
{
    while (loop < e->cascade->loop_count && !at[loop].index)
        loop++;
    if (loop == e->cascade->loop_count) {
        if (action.kind == WF_COMPUTE)
            emit_compute(e, b, action.index, at);
        else
            emit_copy(e, b, action, at);
        return;
    }
    wf_interval_vec runs = runs_of(e, action, loop);
    const wf_interval *first = runs.items, *end = runs.items + runs.count;
    while (first->end <= at[loop].tiles.begin)
        first++;
    while (end[-1].begin >= at[loop].tiles.end)
        end--;
    emit_runs(e, b, action, at, loop, first, (size_t)(end - first));
}

/* Of the trip at hand, within so many loops. */
static void find_position(const emitter *e, size_t depth, position *at)
{
    for (size_t loop = 0; loop < e->cascade->loop_count; loop++) {
        size_t own = e->tiling->depth_of_loop[loop];
        at[loop] = own && own <= depth
                       ? (position){e->indices[loop], 0, {0, e->tiling->profiles[loop]->trips}}
                       : (position){NULL, 0, {0, 1}};
    }
}

/* The next trip is that of the innermost loop that has one left. Returns the place that is reached
 * only if none has. */
static wf_builder emit_next_loads(emitter *e, wf_builder b, size_t depth,
                                  const wf_tile_action *loads, size_t count)
{
    position at[WF_MOST_DIMS];
    find_position(e, depth, at);
    weft_op *last = NULL;
    for (; depth > 0; depth--) {
        size_t loop = e->tiling->order[depth - 1];
        int64_t trips = e->tiling->profiles[loop]->trips;
        wf_builder otherwise;
        last = add_choice(&b, &otherwise, is_below(e, loop, trips - 1));
        at[loop] = (position){e->indices[loop], 1, {1, trips}};
        for (size_t i = 0; i < count; i++)
            emit_variants(e, (wf_builder){b.where, origin_of(e, loads[i])}, loads[i], at, 0);
        at[loop] = (position){NULL, 0, {0, 1}};
        b = otherwise;
    }
    if (count && last)
        wf_mark_prefetch(last);
    return b;
}

/* ---- Loops ---- */

static void emit_depth(emitter *e, wf_builder b, size_t depth);

static void emit_loop(emitter *e, wf_builder b, size_t depth)
{
    const wf_tiling *t = e->tiling;
    size_t loop = t->order[depth - 1], count = e->cascade->operands.count;
    wf_value_vec carried = {0};
    for (size_t i = 0; depth <= t->copy_depth && i < 2 * count; i++)
        if (t->buffers[i / 2].count > 1)
            WF_PUSH(e->arena, carried, e->memrefs[i / 2].tiles[i % 2]);
    weft_value *first = constant(e, 0), *end = constant(e, t->profiles[loop]->trips);
    weft_op *op =
        wf_build_for(b.where, first, end, constant(e, 1), WF_VALUES_OF(carried), b.origin);
    weft_block *body = wf_body(op);
    e->indices[loop] = body->arguments.items[0];
    wf_name_value(e->indices[loop], wf_is_sum_loop(e->cascade, loop) ? WF_STR("k") : WF_STR("i"));
    for (size_t i = 0, next = 1; carried.count && i < 2 * count; i++) {
        if (t->buffers[i / 2].count < 2)
            continue;
        e->memrefs[i / 2].tiles[i % 2] = body->arguments.items[next++];
        wf_name_after(e->memrefs[i / 2].tiles[i % 2],
                      e->cascade->operands.items[i / 2].tensor->value, i % 2 ? "_other" : "_tile");
    }
    /* The arithmetic on the index goes before this op, which only keeps the place. */
    weft_op *mark = wf_value_op(wf_build_index(wf_at_end(body), 0, NULL));
    e->loop_starts[loop] = wf_before(mark);
    emit_depth(e, (wf_builder){wf_at_end(body), b.origin}, depth);
    wf_op_erase(mark);
    for (size_t i = 0, next = 0; carried.count && i < count; i++) {
        for (size_t side = 0; t->buffers[i].count > 1 && side < 2; side++)
            carried.items[next + side] = e->memrefs[i].tiles[depth == t->copy_depth ? !side : side];
        for (size_t side = 0; t->buffers[i].count > 1 && side < 2; side++)
            e->memrefs[i].tiles[side] = wf_result(op, next++);
    }
    wf_build_yield(body, WF_VALUES_OF(carried), b.origin);
}

/* The members that an action runs. */
static wf_member_set members_of(const emitter *e, wf_tile_action action, size_t depth)
{
    wf_member_set members = action.kind == WF_COMPUTE ? 1U << action.index : 0;
    for (size_t i = 0; action.kind == WF_RUN_LOOP && i < e->cascade->member_count; i++)
        members |= e->tiling->member_depths[i] > depth ? 1U << i : 0;
    return members;
}

static void allocate_intermediates(emitter *e, wf_builder b, size_t depth, wf_member_set members)
{
    const wf_plan *plan = e->site->plan;
    for (size_t i = 0; i < e->cascade->operands.count; i++) {
        const wf_tile_operand *operand = &e->cascade->operands.items[i];
        const wf_tile_buffer *buffer = &e->tiling->buffers[i];
        if (buffer->role != WF_TILE_INTERMEDIATE || buffer->depth != depth ||
            !(members >> operand->writer & 1))
            continue;
        wf_box storage;
        wf_l1_range range = {plan->buffers.items[e->site->step->loops->intermediates].address +
                                 buffer->offset,
                             buffer->bytes};
        e->memrefs[i].tiles[0] = wf_build_buffer(
            b, plan->planner->device, operand->tensor, wf_tile_buffer_box(e->tiling, i, &storage),
            WF_SPACE_L1, plan->l1_end == WF_UNKNOWN ? NULL : &range);
        wf_name_after(e->memrefs[i].tiles[0], operand->tensor->value,
                      operand->is_partial_sum ? "_sum" : "_tile");
    }
}

static void free_intermediates(emitter *e, wf_builder b, size_t depth, wf_member_set done)
{
    for (size_t i = 0; i < e->cascade->operands.count; i++) {
        const wf_tile_operand *operand = &e->cascade->operands.items[i];
        weft_value **buffer = &e->memrefs[i].tiles[0];
        if (e->tiling->buffers[i].role == WF_TILE_INTERMEDIATE &&
            e->tiling->buffers[i].depth == depth && *buffer &&
            !((operand->readers | 1U << operand->writer) & ~done)) {
            wf_build_dealloc(b.where, *buffer, b.origin);
            *buffer = NULL;
        }
    }
}

static void emit_depth(emitter *e, wf_builder b, size_t depth)
{
    const wf_tiling *t = e->tiling;
    bool has_early = e->wants_early && depth && depth == t->copy_depth;
    wf_member_set done = 0;
    if (has_early && t->early_action == t->starts[depth])
        e->early = emit_next_loads(e, b, depth, NULL, 0).where;
    for (size_t i = t->starts[depth], end; i < t->starts[depth + 1]; i = end) {
        wf_tile_action action = t->actions[i];
        wf_member_set members = members_of(e, action, depth);
        position at[WF_MOST_DIMS];
        find_position(e, depth, at);
        allocate_intermediates(e, b, depth, members);
        for (end = i + 1; action.kind == WF_LOAD_NEXT && end < t->starts[depth + 1] &&
                          t->actions[end].kind == WF_LOAD_NEXT;)
            end++;
        if (action.kind == WF_RUN_LOOP) {
            emit_loop(e, b, depth + 1);
        } else if (action.kind == WF_LOAD_NEXT) {
            wf_cursor at_last = emit_next_loads(e, b, depth, &t->actions[i], end - i).where;
            e->early = has_early ? at_last : e->early;
        } else {
            emit_variants(e, (wf_builder){b.where, origin_of(e, action)}, action, at, 0);
        }
        done |= members;
        free_intermediates(e, b, depth, done);
    }
}

wf_cursor wf_emit_tiles(const wf_loop_site *site, bool are_any)
{
    wf_arena *arena = site->plan->arena;
    const wf_tiling *tiling = site->step->loops->tiling;
    weft_op *mark = wf_value_op(wf_build_index(site->builder.where, 0, NULL));
    emitter e = {site,
                 tiling,
                 tiling->cascade,
                 arena,
                 {arena, tiling, site->bodies, {.arena = arena}},
                 {.arena = arena},
                 wf_before(mark),
                 {.arena = arena},
                 .memrefs = site->memrefs,
                 .wants_early = are_any};
    emit_depth(&e, site->builder, 0);
    wf_op_erase(mark);
    return e.early;
}
