#include "plan/tile/runs.h"

#include "ir/structure.h"

/* What an action is like on one tile. */
typedef struct likeness {
    wf_str form;
    WF_VEC(int64_t) offsets;
} likeness;

wf_tile_parts wf_parts_of_tile(wf_tile_runs *runs, size_t loop, int64_t tile)
{
    const wf_tile_cascade *c = runs->tiling->cascade;
    const int64_t key[] = {(int64_t)loop, tile};
    void **known = wf_map_slot(&runs->parts, WF_KEY(key));
    if (!*known) {
        *known = WF_NEW_ARRAY(runs->arena, wf_interval, c->part_count);
        wf_find_tile_parts(
            c, loop, wf_trips_of_tile(&c->loops[loop], runs->tiling->profiles[loop]->size, tile),
            *known);
    }
    return *known;
}

static bool has_own_pieces(const wf_cascade_member *member, size_t loop)
{
    for (size_t place = 0; place < member->kernel->ops.count; place++)
        if (member->kernel->ops.items[place].node->row->has_own_pieces &&
            member->cuts[loop]->loops[place] != WF_NO_LOOP)
            return true;
    return false;
}

/* Only the user's function knows whether its pieces are alike, so each is built to see. */
static void put_built_piece(const wf_tile_runs *runs, wf_text *form, const wf_cut_trips *trips)
{
    const wf_kernel *kernel = trips->cut->kernel;
    const wf_kernel_piece *piece = wf_piece_of(runs->arena, kernel, trips, 1);
    weft_op *body =
        wf_start_body(runs->bodies, runs->tiling->cascade->planner->kernels->graph->func, kernel);
    wf_build_piece(
        runs->arena, wf_at_end(wf_body(body)), piece,
        (wf_piece_inputs){.values = wf_add_piece_arguments(runs->arena, body, piece, NULL)});
    wf_put_structure(form, body);
    wf_op_erase(body);
}

static void describe_compute(const wf_tile_runs *runs, size_t index, size_t loop,
                             wf_tile_parts parts, wf_text *form, likeness *like)
{
    const wf_tiling *t = runs->tiling;
    const wf_cascade_member *member = &t->cascade->members[index];
    const wf_kernel *kernel = member->kernel;
    wf_cut_trips trips = wf_member_trips(member, loop, parts);
    if (has_own_pieces(member, loop))
        put_built_piece(runs, form, &trips);
    else
        wf_put_piece_form(form, &trips, true);
    for (size_t i = 0; i < kernel->inputs.count; i++)
        if (trips.cut->dims[i] != WF_NO_DIM)
            WF_PUSH(runs->arena, like->offsets,
                    wf_offset_in_buffer(t, member->inputs[i], loop, parts, trips.parts[i]));
    /* These give the places of results in a whole tensor, and where ops that count begin. */
    WF_PUSH(runs->arena, like->offsets, trips.trips.begin);
    for (size_t place = 0; place < kernel->ops.count; place++) {
        size_t own = trips.cut->loops[place];
        if (own != WF_NO_LOOP && kernel->ops.items[place].node->nest->loops[own].is_counted)
            WF_PUSH(runs->arena, like->offsets, trips.parts[kernel->inputs.count + place].begin);
    }
}

static likeness likeness_of(wf_tile_runs *runs, wf_tile_action action, size_t loop, int64_t tile)
{
    wf_tile_parts parts = wf_parts_of_tile(runs, loop, tile);
    wf_text form = {.arena = runs->arena};
    likeness like = {0};
    if (action.kind == WF_COMPUTE) {
        describe_compute(runs, action.index, loop, parts, &form, &like);
    } else {
        int64_t length = wf_length(parts[action.index]);
        wf_put_str(&form, WF_KEY(length));
        WF_PUSH(runs->arena, like.offsets, parts[action.index].begin);
    }
    like.form = wf_text_str(&form);
    return like;
}

/* Whether the tile goes on from the first two of a run that begins at `first`. */
static bool goes_on(wf_tile_runs *runs, wf_tile_action action, size_t loop, int64_t first,
                    int64_t tile)
{
    likeness start = likeness_of(runs, action, loop, first),
             second = likeness_of(runs, action, loop, first + 1),
             own = likeness_of(runs, action, loop, tile);
    if (!wf_str_equal(start.form, own.form) || !wf_str_equal(start.form, second.form))
        return false;
    for (size_t i = 0; i < own.offsets.count; i++)
        if (own.offsets.items[i] - start.offsets.items[i] !=
            (tile - first) * (second.offsets.items[i] - start.offsets.items[i]))
            return false;
    return true;
}

wf_interval_vec wf_runs_of_action(wf_tile_runs *runs, wf_tile_action action, size_t loop)
{
    const wf_tiling *t = runs->tiling;
    const wf_tile_profile *profile = t->profiles[loop];
    const wf_cascade_member *member =
        action.kind == WF_COMPUTE ? &t->cascade->members[action.index] : NULL;
    wf_interval_vec found = {0};
    if (action.kind == WF_COMPUTE ? !member->cuts[loop] : !wf_follows_loop(t, action.index, loop)) {
        WF_PUSH(runs->arena, found, (wf_interval){0, profile->trips});
        return found;
    }
    /* Between two tiles of the interior that are alike, all are. Its ends may differ in their
     * padding or as parts of a sum, which their parts do not show. */
    int64_t inner = profile->interior.end - 2;
    bool skips = !(member && has_own_pieces(member, loop));
    for (int64_t tile = 0; tile < profile->trips; tile++) {
        if (!tile || !goes_on(runs, action, loop, WF_LAST(found).begin, tile))
            WF_PUSH(runs->arena, found, (wf_interval){tile, tile});
        else if (skips && tile > profile->interior.begin && tile < inner &&
                 goes_on(runs, action, loop, WF_LAST(found).begin, inner))
            tile = inner;
        WF_LAST(found).end = tile + 1;
    }
    return found;
}
