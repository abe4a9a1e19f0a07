/* A value that several ops use gets the union of their parts, and each slices out its own. An op
 * that cannot make just the part that is needed, since that lies wholly in its padding or between
 * its granules, makes a little more. So only the root and the main op must be able to be cut. */
#include "graph/cut.h"

#include "dialect/slices.h"
#include "ir/attr.h"
#include "ir/type.h"

typedef struct wf_kernel_cuts {
    const wf_cut *by_loop[WF_MOST_DIMS];
    wf_partial_sums sums;
} wf_kernel_cuts;

int64_t wf_storage_granule(const wf_tensor *tensor, size_t dim)
{
    size_t from_end = wf_shape(tensor->type).count - dim;
    wf_cell cell = tensor->storage.cell;
    return !wf_is_tile(cell) || from_end > 2 ? 1 : from_end == 2 ? cell.height : cell.width;
}

/* The dim of an input that a loop of its op indexes, or WF_NO_DIM. */
static size_t dim_along(const wf_indexing *in, size_t loop)
{
    for (size_t dim = 0; loop != WF_NO_LOOP && dim < in->shape.count; dim++)
        if (in->axes[dim].loop == loop)
            return dim;
    return WF_NO_DIM;
}

static wf_interval clipped(wf_interval part, int64_t extent)
{
    return (wf_interval){wf_max(part.begin, 0), wf_min(part.end, extent)};
}

/* ---- Parts ---- */

static wf_interval rounded_outwards(wf_interval part, int64_t granule, int64_t extent)
{
    if (granule == 1)
        return part;
    return (wf_interval){part.begin / granule * granule,
                         wf_min(wf_round_up(part.end, granule), extent)};
}

/* The fewest trips around these that have some of each input under them, and not only padding. */
static wf_interval widened(const wf_nest *nest, size_t loop, wf_interval trips)
{
    for (const wf_indexing *in = nest->inputs; in < nest->inputs + nest->input_count; in++) {
        size_t dim = dim_along(in, loop);
        if (dim == WF_NO_DIM)
            continue;
        const wf_axis *axis = &in->axes[dim];
        int64_t last = in->shape.items[dim] * axis->divisor - axis->offset - 1;
        trips.begin = wf_min(trips.begin, wf_max(last, 0) / axis->step);
        trips.end = wf_max(trips.end, wf_max(-(axis->offset + axis->halo), 0) / axis->step + 1);
    }
    return rounded_outwards(clipped(trips, nest->loops[loop].extent), nest->loops[loop].granule,
                            nest->loops[loop].extent);
}

static size_t first_place(const wf_cut *cut)
{
    size_t place = cut->kernel->ops.count - 1;
    while (cut->is_sum && cut->kernel->ops.items[place].node != cut->kernel->main)
        place--;
    return place;
}

void wf_parts_along(const wf_cut *cut, wf_interval trips, wf_interval *parts)
{
    const wf_kernel *kernel = cut->kernel;
    size_t inputs = kernel->inputs.count, first = first_place(cut);
    for (size_t value = 0; value < wf_value_count(kernel); value++)
        parts[value] = (wf_interval){INT64_MAX, 0};
    parts[inputs + first] = trips;
    for (size_t place = first + 1; place-- > 0;) {
        const wf_kernel_op *op = &kernel->ops.items[place];
        size_t loop = cut->loops[place];
        if (loop == WF_NO_LOOP)
            continue;
        wf_interval own = widened(op->node->nest, loop, parts[inputs + place]);
        parts[inputs + place] = own;
        for (size_t i = 0; i < op->node->inputs.count; i++) {
            size_t source = op->sources[i],
                   dim = source == WF_NO_SOURCE ? WF_NO_DIM : cut->dims[source];
            if (dim == WF_NO_DIM)
                continue;
            const wf_indexing *in = &op->node->nest->inputs[i];
            wf_interval part = clipped(wf_axis_reach(&in->axes[dim], own), in->shape.items[dim]);
            parts[source] = (wf_interval){wf_min(parts[source].begin, part.begin),
                                          wf_max(parts[source].end, part.end)};
        }
    }
    for (size_t i = 0; i < inputs; i++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        if (cut->dims[i] != WF_NO_DIM)
            parts[i] = rounded_outwards(parts[i], wf_storage_granule(tensor, cut->dims[i]),
                                        wf_shape(tensor->type).items[cut->dims[i]]);
    }
}

/* ---- Which dims move with a loop ---- */

/* How far a value's part moves for each trip of the kernel's loop. */
typedef struct pace {
    int64_t steps, trips;
} pace;

typedef struct cutter {
    wf_cut *cut;
    bool *is_reached; /* by value */
    pace *paces;      /* by value */
} cutter;

/* A setting that is a literal must stay one, so its part has to be cut out of its text. */
static bool can_cut_op(const wf_node *node, size_t loop)
{
    const wf_nest *nest = node->nest;
    if (!nest || loop == WF_NO_LOOP || !nest->loops[loop].granule)
        return false;
    for (size_t i = 0; i < nest->input_count; i++) {
        const wf_indexing *in = &nest->inputs[i];
        size_t dim = dim_along(in, loop);
        if (dim == WF_NO_DIM)
            continue;
        wf_interval all = wf_axis_reach(&in->axes[dim], (wf_interval){0, nest->loops[loop].extent});
        bool is_setting = i < node->operand_count && wf_has_operand(node->row->immediate, i) &&
                          wf_literal_of(in->value);
        if (wf_length(clipped(all, in->shape.items[dim])) <= 0 ||
            (is_setting && !wf_can_slice_literal(in->value)))
            return false;
    }
    return true;
}

/* Makes the period so long that a part of this pace moves by whole granules. */
static void keep_in_step(wf_cut *cut, pace moves, int64_t granule)
{
    int64_t trips = wf_mul(moves.trips, granule);
    trips = trips == WF_UNKNOWN ? trips : trips / wf_gcd(trips, moves.steps);
    int64_t period = trips == WF_UNKNOWN || !cut->period
                         ? WF_UNKNOWN
                         : wf_mul(cut->period / wf_gcd(cut->period, trips), trips);
    cut->period = period == WF_UNKNOWN ? 0 : period;
}

static pace pace_through(pace user, const wf_axis *axis)
{
    pace own = {wf_mul(user.steps, axis->step), wf_mul(user.trips, axis->divisor)};
    if (own.steps == WF_UNKNOWN || own.trips == WF_UNKNOWN)
        return (pace){1, WF_UNKNOWN};
    int64_t common = wf_gcd(own.steps, own.trips);
    return (pace){own.steps / common, own.trips / common};
}

/* Adds one use to a value. If the uses disagree, all of it is needed. */
static void add_use(const cutter *c, size_t value, size_t dim, pace moves)
{
    wf_cut *cut = c->cut;
    if (!c->is_reached[value]) {
        cut->dims[value] = dim;
        c->paces[value] = moves;
    } else if (cut->dims[value] != dim) {
        cut->dims[value] = WF_NO_DIM;
        cut->period = 0;
    } else if (c->paces[value].steps != moves.steps || c->paces[value].trips != moves.trips) {
        cut->period = 0;
    }
    c->is_reached[value] = true;
}

static void pass_back(const cutter *c, size_t place, size_t loop)
{
    wf_cut *cut = c->cut;
    const wf_kernel_op *op = &cut->kernel->ops.items[place];
    size_t value = cut->kernel->inputs.count + place;
    if (loop != WF_NO_LOOP && !can_cut_op(op->node, loop)) {
        loop = WF_NO_LOOP;
        cut->dims[value] = WF_NO_DIM;
        cut->period = 0;
    }
    cut->loops[place] = loop;
    if (loop != WF_NO_LOOP)
        keep_in_step(cut, c->paces[value], op->node->nest->loops[loop].granule);
    for (size_t i = 0; i < op->node->inputs.count; i++) {
        const wf_indexing *in = loop == WF_NO_LOOP ? NULL : &op->node->nest->inputs[i];
        size_t dim = in ? dim_along(in, loop) : WF_NO_DIM;
        if (op->sources[i] != WF_NO_SOURCE)
            add_use(c, op->sources[i], dim,
                    dim == WF_NO_DIM ? (pace){0, 1}
                                     : pace_through(c->paces[value], &in->axes[dim]));
    }
}

static int64_t common_multiple(int64_t a, int64_t b)
{
    return a / wf_gcd(a, b) * b;
}

/* Pieces write whole tiles of the result, and those of a sum read whole tiles of its terms. */
static void find_granule(const cutter *c)
{
    wf_cut *cut = c->cut;
    const wf_kernel *kernel = cut->kernel;
    for (size_t i = 0; !cut->is_sum && i < kernel->outputs.count; i++)
        cut->granule =
            common_multiple(cut->granule, wf_storage_granule(kernel->outputs.items[i], cut->loop));
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        if (cut->dims[i] == WF_NO_DIM)
            continue;
        int64_t granule = wf_storage_granule(kernel->inputs.items[i].tensor, cut->dims[i]);
        keep_in_step(cut, c->paces[i], granule);
        if (cut->is_sum)
            cut->granule = common_multiple(cut->granule, granule);
    }
    keep_in_step(cut, (pace){1, 1}, cut->granule);
}

/* `own_loop` is the root's, or for a sum the main op's. */
static const wf_cut *find_cut(wf_arena *arena, const wf_kernel *kernel, size_t loop,
                              size_t own_loop)
{
    bool is_sum = loop == kernel->root->nest->rank;
    const wf_node *start = is_sum ? kernel->main : kernel->root;
    if (!can_cut_op(start, own_loop))
        return NULL;
    size_t inputs = kernel->inputs.count, values = wf_value_count(kernel);
    cutter c = {WF_NEW(arena, wf_cut), WF_NEW_ARRAY(arena, bool, values),
                WF_NEW_ARRAY(arena, pace, values)};
    *c.cut = (wf_cut){kernel,
                      loop,
                      is_sum,
                      start->nest->loops[own_loop].extent,
                      start->nest->loops[own_loop].granule,
                      1,
                      WF_NEW_ARRAY(arena, size_t, values),
                      WF_NEW_ARRAY(arena, size_t, kernel->ops.count)};
    for (size_t value = 0; value < values; value++)
        c.cut->dims[value] = WF_NO_DIM;
    size_t first = first_place(c.cut);
    c.cut->dims[values - 1] = is_sum ? WF_NO_DIM : loop;
    c.paces[inputs + first] = (pace){1, 1};
    for (size_t place = kernel->ops.count; place-- > 0;) {
        pass_back(&c, place, place == first ? own_loop : c.cut->dims[inputs + place]);
        /* A main op that all pieces would run whole makes the cut pointless. */
        if (kernel->ops.items[place].node == kernel->main && c.cut->loops[place] == WF_NO_LOOP)
            return NULL;
    }
    find_granule(&c);
    return c.cut;
}

/* ---- Sums ---- */

/* The longest of the main op's reductions that can be cut, or WF_NO_LOOP. */
static size_t longest_sum(const wf_nest *nest)
{
    size_t longest = WF_NO_LOOP;
    for (size_t loop = nest ? nest->rank : 0; nest && loop < nest->loop_count; loop++)
        if (nest->loops[loop].granule &&
            (longest == WF_NO_LOOP || nest->loops[loop].extent > nest->loops[longest].extent))
            longest = loop;
    return longest;
}

/* The op that follows in a run of sums, such as over rows and then over columns; or `place`. */
static size_t next_sum(const wf_kernel *kernel, size_t place)
{
    const wf_node *node = kernel->ops.items[place].node;
    for (size_t next = place + 1;
         node->row->chains && node->users.count == 1 && next < kernel->ops.count; next++)
        if (kernel->ops.items[next].node == node->users.items[0] &&
            node->users.items[0]->row == node->row)
            return next;
    return place;
}

static wf_partial_sums find_partial_sums(const wf_graph *graph, const wf_cut *cut)
{
    const wf_kernel *kernel = cut->kernel;
    size_t place = first_place(cut);
    while (next_sum(kernel, place) != place)
        place = next_sum(kernel, place);
    const wf_node *node = kernel->ops.items[place].node;
    wf_partial_sums sums = {place, node->op->result_count,
                            WF_NEW_ARRAY(graph->arena, wf_tensor, node->op->result_count),
                            kernel->ops.items[place].keeps_places};
    for (size_t i = 0; i < sums.count; i++) {
        wf_tensor *partial = &sums.tensors[i];
        *partial = *node->results[i];
        partial->set = kernel->outputs.items[i]->set;
        if (wf_builders_of(node->row)->cast) {
            partial->type = wf_tensor_type(wf_shape(partial->type),
                                           wf_scalar_type(partial->type->module, WF_STR("f32")));
            partial->storage = wf_tensor_storage(partial->type, graph->device);
        }
        sums.may_be_results &= wf_same(partial->type, kernel->outputs.items[i]->type);
    }
    return sums;
}

size_t wf_loop_count(const wf_kernel *kernel)
{
    const wf_nest *nest = kernel->is_plain ? kernel->root->nest : NULL;
    return !nest ? 0 : nest->rank + (nest->rank < WF_MOST_DIMS);
}

const wf_cut *wf_cut_of(const wf_kernels *kernels, wf_kernel *kernel, size_t loop)
{
    size_t count = wf_loop_count(kernel);
    if (loop >= count)
        return NULL;
    if (kernel->cuts)
        return kernel->cuts->by_loop[loop];
    wf_arena *arena = kernels->graph->arena;
    wf_kernel_cuts *cuts = WF_NEW(arena, wf_kernel_cuts);
    size_t rank = kernel->root->nest->rank;
    for (size_t i = 0; i < count; i++)
        cuts->by_loop[i] =
            find_cut(arena, kernel, i, i < rank ? i : longest_sum(kernel->main->nest));
    if (rank < count && cuts->by_loop[rank])
        cuts->sums = find_partial_sums(kernels->graph, cuts->by_loop[rank]);
    kernel->cuts = cuts;
    return cuts->by_loop[loop];
}

const wf_partial_sums *wf_partial_sums_of(const wf_kernel *kernel)
{
    return &kernel->cuts->sums;
}
