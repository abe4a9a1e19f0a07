/* A shortest path from the first kernel to the last. A node is a place between two kernels, with
 * the tensors that are in L1 there. An edge runs one kernel or a cascade, and may keep some of what
 * it reads or writes. With room for one of the 40 KB tensors in
 *
 *     x -A-> 40 KB -B-> 40 KB -C-> y
 *
 * it weighs keeping either against the cascades A B, B C and A B C, in which they never exist
 * whole. Each place keeps a few nodes only: those that gain the most for the L1 that they take. */
#include "plan/tile/route.h"

#include "plan/tile/ways.h"
#include "target/cost.h"

#include <math.h>

enum {
    MOST_RESIDENTS = 8,
    SUMS_TRIED = 2 /* the last members of a cascade whose sums are tried */
};

static const struct {
    size_t nodes;    /* at each place */
    size_t patience; /* longer cascades that are tried in vain */
} limits = {.nodes = 4, .patience = 3};

typedef struct node {
    const wf_alias_set *residents[MOST_RESIDENTS]; /* by rising index */
    size_t resident_count;
    int64_t bytes;
    double cycles, score; /* see wf_tile_answer */
    double prospect;      /* the cycles of the loads that its residents will save */
    wf_slack slack;
    const struct node *previous;
    wf_route_step step;
} node;
typedef WF_VEC(node) node_vec;

typedef struct router {
    const wf_planner *planner;
    wf_arena *arena;
    int64_t budget;
    int64_t *bytes;         /* by set: of L1 */
    int64_t *forced_before; /* by kernel */
    node_vec *nodes;        /* by place */
} router;

/* What the kernels from `first` to `last` have in common, whatever node they start from. */
typedef struct stretch {
    size_t first, last;
    wf_arena *arena;
    WF_VEC(const wf_alias_set *) sets; /* that they share with other steps */
    const wf_alias_set *offers[WF_MOST_KEPT];
    size_t offer_count;
    int64_t forced_bytes, scratch;
    double least_cycles;
    wf_tile_search *searches[SUMS_TRIED];
    const wf_tile_cascade *cascades[SUMS_TRIED];
    size_t cascade_count;
    bool fits, has_gained;
} stretch;

/* One way from a node through a stretch. */
typedef struct edge {
    stretch *stretch;
    const node *from;
    node to;
    int64_t room;
} edge;

static wf_kernel *kernel_at(const router *r, size_t index)
{
    return r->planner->kernels->all.items[index];
}

static size_t last_reader(const wf_alias_set *set)
{
    return set->readers.count ? WF_LAST(set->readers).kernel->index : 0;
}

static double copy_cycles(const router *r, const wf_alias_set *set)
{
    int64_t cycles = wf_part_cycles(r->planner->device, set->first, NULL, NULL, NULL);
    return cycles == WF_UNKNOWN ? 0x1p62 : (double)cycles;
}

static bool is_among(const wf_alias_set *const *sets, size_t count, const wf_alias_set *set)
{
    for (size_t i = 0; i < count; i++)
        if (sets[i] == set)
            return true;
    return false;
}

static bool is_resident(const router *r, const edge *e, const wf_alias_set *set)
{
    return wf_stays_in_l1(r->planner, set) ||
           is_among(e->from->residents, e->from->resident_count, set) ||
           is_among(e->to.step.kept, e->to.step.kept_count, set);
}

static bool is_last(const router *r, const edge *e)
{
    return e->stretch->last + 1 == r->planner->kernels->all.count;
}

/* ---- Nodes ---- */

static node *twin_of(const router *r, const node *n)
{
    WF_EACH (node, other, r->nodes[n->step.last + 1])
        if (other->resident_count == n->resident_count &&
            !memcmp((const void *)other->residents, (const void *)n->residents,
                    n->resident_count * sizeof *n->residents))
            return other;
    return NULL;
}

/* The score that an edge's own cycles must stay below. */
static double bound_for(const router *r, const edge *e)
{
    double bound = INFINITY;
    WF_EACH (const node, other, r->nodes[e->to.step.last + 1])
        if (other->bytes <= e->to.bytes)
            bound = fmin(bound, other->score - other->prospect + e->to.prospect);
    return bound - e->from->cycles;
}

static void arrive(const router *r, const edge *e, wf_step_kind way, wf_tile_answer answer)
{
    e->stretch->fits = true;
    if (answer.score >= bound_for(r, e))
        return;
    node reached = e->to, *twin = twin_of(r, &e->to);
    reached.cycles =
        e->from->cycles + answer.score + wf_worth_of_slack(r->planner->device, answer.slack);
    reached.score = e->from->cycles + answer.score;
    reached.slack = answer.slack;
    reached.step.way = way;
    reached.step.choice = answer.choice;
    reached.step.room = e->room;
    e->stretch->has_gained = true;
    if (twin)
        *twin = reached;
    else
        WF_PUSH(r->arena, r->nodes[reached.step.last + 1], reached);
}

static int by_bytes(const void *left, const void *right)
{
    const node *a = left, *b = right;
    if (a->bytes != b->bytes)
        return wf_compare(a->bytes, b->bytes);
    double gap = (a->score - a->prospect) - (b->score - b->prospect);
    return gap < 0   ? -1
           : gap > 0 ? 1
                     : memcmp(&a->step.first, &b->step.first, sizeof a->step.first);
}

static double gain_of(const node *n)
{
    return (n[-1].score - n[-1].prospect) - (n->score - n->prospect);
}

/* Each node that is left takes more L1 than the one before, and promises fewer cycles. */
static void thin_out(node_vec *nodes)
{
    wf_sort(nodes->items, nodes->count, sizeof(node), by_bytes);
    size_t kept = 0;
    WF_EACH (node, each, *nodes) {
        nodes->items[kept] = *each;
        kept += !kept || gain_of(&nodes->items[kept]) > 0;
    }
    for (; kept > limits.nodes; kept--) {
        node *least = &nodes->items[1];
        for (node *each = least; each < nodes->items + kept; each++)
            least = gain_of(each) < gain_of(least) ? each : least;
        memmove(least, least + 1, (size_t)(nodes->items + kept - least - 1) * sizeof *least);
    }
    nodes->count = kept;
}

/* ---- Edges without tiles ---- */

typedef struct bill {
    int64_t bytes;
    double loads, hidden, stores;
    wf_slack slack;
} bill;

static void add_load(const router *r, const edge *e, bill *b, const wf_alias_set *set,
                     int64_t bytes)
{
    double cycles = copy_cycles(r, set);
    b->loads += cycles;
    if (bytes > b->slack.room || (set->writer && set->writer->index >= e->from->step.first))
        return;
    b->slack.room -= bytes;
    b->hidden += fmin(cycles, b->slack.idle);
    b->slack.idle = fmax(b->slack.idle - cycles, 0);
}

/* With the loads of the inputs that the edge keeps. */
static bill start_bill(const router *r, const edge *e)
{
    bill b = {.slack = e->from->slack};
    for (size_t i = 0; i < e->to.step.kept_count; i++) {
        const wf_alias_set *set = e->to.step.kept[i];
        if (!set->writer || set->writer->index < e->stretch->first)
            add_load(r, e, &b, set, r->bytes[set->index]);
    }
    return b;
}

static void settle(const router *r, const edge *e, wf_step_kind way, bill b, double cycles,
                   double idle)
{
    wf_slack slack = {is_last(r, e) ? 0 : idle, e->room - b.bytes};
    double total = b.loads - b.hidden + cycles + b.stores;
    if (b.bytes <= e->room)
        arrive(r, e, way,
               (wf_tile_answer){.score = total - wf_worth_of_slack(r->planner->device, slack),
                                .slack = slack});
}

static bool is_first_use(const wf_kernel *kernel, size_t input)
{
    for (size_t i = 0; i < input; i++)
        if (kernel->inputs.items[i].tensor == kernel->inputs.items[input].tensor)
            return false;
    return kernel->inputs.items[input].tensor && !kernel->inputs.items[input].is_immediate;
}

static void stage_input(const router *r, const edge *e, bill *b, const wf_kernel_input *input)
{
    if (is_resident(r, e, input->tensor->set))
        return;
    int64_t bytes = wf_buffer_bytes(r->planner->device, input->tensor, NULL);
    b->bytes += bytes;
    b->stores += input->in_place ? copy_cycles(r, input->tensor->set) : 0;
    add_load(r, e, b, input->tensor->set, bytes);
}

static void offer_whole(const router *r, const edge *e, const wf_kernel *kernel)
{
    bill b = start_bill(r, e);
    if (kernel->is_copy) {
        settle(r, e, WF_RUNS_WHOLE, b, copy_cycles(r, kernel->outputs.items[0]->set), 0);
        return;
    }
    for (size_t i = 0; i < kernel->inputs.count; i++)
        if (is_first_use(kernel, i))
            stage_input(r, e, &b, &kernel->inputs.items[i]);
    WF_EACH (wf_tensor *const, output, kernel->outputs) {
        bool is_stored = !is_resident(r, e, (*output)->set);
        b.bytes += is_stored ? wf_buffer_bytes(r->planner->device, *output, NULL) : 0;
        b.stores += is_stored ? copy_cycles(r, (*output)->set) : 0;
    }
    if (wf_in_place_input(r->planner, kernel) != WF_NONE)
        b.bytes -= r->bytes[kernel->outputs.items[0]->set->index];
    double cycles = (double)r->planner->wholes[kernel->index]->resident_cycles;
    settle(r, e, WF_RUNS_WHOLE, b, cycles, cycles);
}

static void offer_streamed(const router *r, const edge *e, const wf_kernel *kernel)
{
    const wf_piece_work *work = r->planner->wholes[kernel->index];
    wf_kernel_traffic traffic = work->traffic;
    int64_t factors[WF_FACTORS] = {0};
    WF_EACH (const wf_kernel_input, input, kernel->inputs) {
        int64_t before = traffic.dram_bytes,
                all = input->tensor ? wf_element_count(input->tensor->type) : 0;
        if (all > 0 && !input->is_immediate)
            wf_add_traffic(&traffic, wf_traffic_storage(input->tensor, NULL),
                           input->touched == WF_UNKNOWN ? all : input->touched, all,
                           is_resident(r, e, input->tensor->set));
        factors[input->factor] += traffic.dram_bytes - before;
    }
    WF_EACH (wf_tensor *const, output, kernel->outputs)
        wf_add_traffic(&traffic, wf_traffic_storage(*output, NULL), 1, 1,
                       is_resident(r, e, (*output)->set));
    traffic.dram_bytes = wf_add(traffic.dram_bytes, wf_reread_bytes(r->planner->device, work->piece,
                                                                    factors, e->stretch->scratch));
    int64_t busy = wf_kernel_cycles(work->busy, &traffic, r->planner->device),
            stream = wf_stream_cycles(r->planner->device, traffic.dram_bytes);
    if (busy != WF_UNKNOWN && stream != WF_UNKNOWN)
        settle(r, e, WF_RUNS_STREAMED, start_bill(r, e), (double)wf_max(busy, stream),
               (double)wf_max(busy - stream, 0));
}

static void offer_copies(const router *r, const edge *e, const wf_kernel *kernel,
                         const wf_copy_form *form)
{
    bill b = start_bill(r, e);
    for (size_t i = 0; i < kernel->inputs.count; i++)
        if (is_first_use(kernel, i) && wf_gives_offsets(kernel, form, i))
            stage_input(r, e, &b, &kernel->inputs.items[i]);
    double cycles = 0;
    WF_EACH (const wf_box_copy, copy, form->copies)
        cycles += (double)wf_box_copy_cycles(r->planner->device, kernel, copy) *
                  (double)wf_row_count(form);
    settle(r, e, WF_RUNS_AS_COPIES, b, cycles, 0);
}

/* ---- Edges with tiles ---- */

static bool has_sum(const wf_planner *planner, wf_kernel *kernel)
{
    const wf_cut *sum =
        wf_loop_count(kernel) ? wf_allowed_cut(planner, kernel, kernel->root->nest->rank) : NULL;
    return sum && sum->granule < sum->extent;
}

static void find_cascades(const wf_planner *planner, stretch *s)
{
    for (size_t kernel = s->last + 1; kernel-- > s->first && s->cascade_count < SUMS_TRIED;) {
        if (!has_sum(planner, planner->kernels->all.items[kernel]))
            continue;
        s->cascades[s->cascade_count] =
            wf_tile_cascade_of(s->arena, planner, s->first, s->last, kernel - s->first);
        if (!s->cascades[s->cascade_count])
            break;
        s->cascade_count++;
    }
    if (!s->cascade_count) {
        s->cascades[0] = wf_tile_cascade_of(s->arena, planner, s->first, s->last, WF_NONE);
        s->cascade_count = s->cascades[0] != NULL;
    }
}

/* The loads and stores that no tiling saves. */
static double least_queue_cycles(const router *r, const edge *e)
{
    double cycles = 0;
    WF_EACH (const wf_alias_set *, set, e->stretch->sets)
        cycles +=
            (*set)->writer && (*set)->writer->index >= e->stretch->first && !is_resident(r, e, *set)
                ? copy_cycles(r, *set)
                : 0;
    return cycles;
}

/* Only what lasts beyond the cascade is in L1 for its own sake. */
static const bool *residency_of(const router *r, const edge *e, const wf_tile_cascade *cascade)
{
    bool *residency = WF_NEW_ARRAY(e->stretch->arena, bool, cascade->operands.count);
    for (size_t i = 0; i < cascade->first_partial; i++) {
        const wf_tile_operand *operand = &cascade->operands.items[i];
        residency[i] = (operand->writer == WF_NONE || operand->is_needed_after) &&
                       is_resident(r, e, operand->tensor->set);
    }
    return residency;
}

static void offer_tiles(const router *r, edge *e, size_t which)
{
    stretch *s = e->stretch;
    bill b = start_bill(r, e);
    double fixed = b.loads - b.hidden, bound = bound_for(r, e) - fixed;
    if (fmax(s->least_cycles, least_queue_cycles(r, e)) >= bound) {
        s->fits = true;
        return;
    }
    if (!s->searches[which])
        s->searches[which] = wf_start_tile_search(s->arena, s->cascades[which]);
    wf_tile_request request = {residency_of(r, e, s->cascades[which]),
                               e->room,
                               b.slack,
                               e->from->step.first,
                               bound,
                               s->first == s->last,
                               is_last(r, e)};
    wf_tile_answer answer = wf_find_tiles(s->searches[which], &request);
    s->fits |= answer.fits;
    answer.score += fixed;
    e->to.step.sum_member = s->cascades[which]->sum_member;
    if (answer.is_found)
        arrive(r, e, WF_RUNS_TILED, answer);
}

/* ---- Stretches ---- */

static void offer_to_keep(const router *r, stretch *s, const wf_alias_set *set, bool is_written)
{
    bool can_keep = !wf_stays_in_l1(r->planner, set) && !set->is_updated &&
                    last_reader(set) > s->last && r->bytes[set->index] <= r->budget &&
                    set->space != WF_SPACE_HOST && set->first->storage.kind != WF_STORED_SHARDED &&
                    !(is_written && set->settled_by);
    if (!can_keep || !r->planner->freedom.places)
        return;
    size_t place = s->offer_count < WF_MOST_KEPT ? s->offer_count++ : WF_MOST_KEPT;
    for (; place && r->bytes[s->offers[place - 1]->index] < r->bytes[set->index]; place--)
        if (place < WF_MOST_KEPT)
            s->offers[place] = s->offers[place - 1];
    if (place < WF_MOST_KEPT)
        s->offers[place] = set;
}

static void add_set(const router *r, stretch *s, const wf_alias_set *set)
{
    bool is_written = set->writer && set->writer->index >= s->first;
    bool is_inner =
        is_written && set->readers.count && last_reader(set) <= s->last && !set->is_result;
    if (is_inner || is_among(s->sets.items, s->sets.count, set))
        return;
    WF_PUSH(s->arena, s->sets, set);
    if (wf_stays_in_l1(r->planner, set) && !set->is_given &&
        r->planner->ranges[set->index].born >= s->first)
        s->forced_bytes += r->bytes[set->index];
    offer_to_keep(r, s, set, is_written);
}

static stretch stretch_of(const router *r, wf_arena *arena, size_t first, size_t last)
{
    stretch s = {
        .first = first, .last = last, .arena = arena, .forced_bytes = r->forced_before[first]};
    for (size_t i = first; i <= last; i++) {
        const wf_kernel *kernel = kernel_at(r, i);
        WF_EACH (const wf_kernel_input, input, kernel->inputs)
            if (input->tensor && !input->is_immediate)
                add_set(r, &s, input->tensor->set);
        WF_EACH (wf_tensor *const, output, kernel->outputs)
            add_set(r, &s, (*output)->set);
        s.scratch = wf_max(s.scratch, wf_kernel_scratch(r->planner, kernel, 0));
        s.least_cycles += (double)r->planner->wholes[i]->resident_cycles;
    }
    return s;
}

static bool add_resident(const router *r, node *n, const wf_alias_set *set)
{
    if (n->resident_count == MOST_RESIDENTS)
        return false;
    size_t place = n->resident_count++;
    for (; place && n->residents[place - 1]->index > set->index; place--)
        n->residents[place] = n->residents[place - 1];
    n->residents[place] = set;
    n->bytes += r->bytes[set->index];
    WF_EACH (const wf_reader, reader, set->readers)
        n->prospect += reader->kernel->index > n->step.last ? copy_cycles(r, set) : 0;
    return true;
}

/* `choice` has a bit for each of the stretch's offers. False if there is no such edge. */
static bool start_edge(const router *r, stretch *s, const node *from, unsigned choice, edge *e)
{
    *e = (edge){s,
                from,
                {.previous = from, .step = {.first = s->first, .last = s->last}},
                r->budget - s->scratch - s->forced_bytes - from->bytes};
    for (size_t i = 0; i < from->resident_count; i++)
        if (last_reader(from->residents[i]) > s->last)
            add_resident(r, &e->to, from->residents[i]);
    for (size_t i = 0; i < s->offer_count; i++) {
        if (!(choice >> i & 1))
            continue;
        if (is_among(from->residents, from->resident_count, s->offers[i]) ||
            !add_resident(r, &e->to, s->offers[i]))
            return false;
        e->to.step.kept[e->to.step.kept_count++] = s->offers[i];
        e->room -= r->bytes[s->offers[i]->index];
    }
    return true;
}

static void offer_edges(const router *r, stretch *s)
{
    const wf_kernel *only = s->first == s->last ? kernel_at(r, s->first) : NULL;
    const wf_copy_form *form = only ? wf_copies_of_kernel(s->arena, only) : NULL;
    find_cascades(r->planner, s);
    for (size_t i = r->nodes[s->first].count; i-- > 0;) {
        for (unsigned choice = 0; choice < 1U << s->offer_count; choice++) {
            edge e;
            if (!start_edge(r, s, &r->nodes[s->first].items[i], choice, &e))
                continue;
            if (only)
                offer_whole(r, &e, only);
            if (only && r->planner->device->streaming && !only->is_copy)
                offer_streamed(r, &e, only);
            if (form)
                offer_copies(r, &e, only, form);
            for (size_t which = 0; e.room >= 0 && which < s->cascade_count; which++)
                offer_tiles(r, &e, which);
        }
    }
}

static void reach_past(const router *r, size_t last)
{
    size_t longest = r->planner->freedom.splits ? WF_LONGEST_CASCADE : 1, vain = 0;
    for (size_t first = last + 1;
         first-- > 0 && last - first < longest && vain < limits.patience;) {
        wf_arena *arena = wf_scratch_open(wf_arena_heap(r->arena));
        stretch s = stretch_of(r, arena, first, last);
        if (r->nodes[first].count)
            offer_edges(r, &s);
        wf_arena_close(arena);
        if (first < last && r->nodes[first].count && !s.cascade_count)
            break;
        vain = s.has_gained || !r->nodes[last + 1].count ? 0 : vain + 1;
    }
    thin_out(&r->nodes[last + 1]);
}

bool wf_find_route(wf_arena *arena, const wf_planner *planner, int64_t budget, wf_route *route)
{
    const wf_kernels *kernels = planner->kernels;
    size_t count = kernels->all.count;
    router r = {planner,
                arena,
                budget,
                WF_NEW_ARRAY(arena, int64_t, kernels->sets.count),
                WF_NEW_ARRAY(arena, int64_t, count + 2),
                WF_NEW_ARRAY(arena, node_vec, count + 1)};
    WF_EACH (wf_alias_set *const, set, kernels->sets) {
        const wf_live_range *range = &planner->ranges[(*set)->index];
        bool is_forced = wf_stays_in_l1(planner, *set);
        r.bytes[(*set)->index] =
            is_forced ? range->bytes : wf_buffer_bytes(planner->device, (*set)->first, NULL);
        r.forced_before[range->born + !(*set)->is_given] += is_forced ? range->bytes : 0;
        r.forced_before[range->dies + 1] -= is_forced ? range->bytes : 0;
    }
    WF_PUSH(arena, r.nodes[0], (node){.cycles = 0});
    for (size_t i = 0; i < count; i++) {
        r.forced_before[i + 1] += r.forced_before[i];
        reach_past(&r, i);
    }
    if (!r.nodes[count].count || r.forced_before[count] > budget || !route)
        return r.nodes[count].count && r.forced_before[count] <= budget;
    *route = (wf_route){0};
    const node *end = r.nodes[count].items;
    for (const node *n = end; n && n->previous; n = n->previous)
        route->count++;
    route->items = WF_NEW_ARRAY(arena, wf_route_step, route->count);
    size_t place = route->count;
    for (const node *n = end; n && n->previous; n = n->previous)
        route->items[--place] = n->step;
    return true;
}

int64_t wf_least_kernel_bytes(const wf_planner *planner, const wf_kernel *kernel)
{
    wf_arena *arena = wf_scratch_open(wf_arena_heap(planner->arena));
    const wf_copy_form *form = wf_copies_of_kernel(arena, kernel);
    int64_t whole = 0, copying = 0;
    for (size_t i = 0; !kernel->is_copy && i < kernel->inputs.count; i++) {
        int64_t bytes = is_first_use(kernel, i)
                            ? wf_buffer_bytes(planner->device, kernel->inputs.items[i].tensor, NULL)
                            : 0;
        whole += bytes;
        copying += form && wf_gives_offsets(kernel, form, i) ? bytes : 0;
    }
    for (size_t i = 0; !kernel->is_copy && i < kernel->outputs.count; i++)
        whole += wf_buffer_bytes(planner->device, kernel->outputs.items[i], NULL);
    int64_t least = form ? copying : whole;
    stretch s = {.first = kernel->index, .last = kernel->index, .arena = arena};
    find_cascades(planner, &s);
    if (s.cascade_count)
        least = wf_min(
            least, wf_least_tile_bytes(wf_start_tile_search(arena, s.cascades[0]),
                                       WF_NEW_ARRAY(arena, bool, s.cascades[0]->operands.count)));
    wf_arena_close(arena);
    return least + wf_kernel_scratch(planner, kernel, 0);
}
