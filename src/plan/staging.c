/* Operands are routed in source order. One is staged if its buffer fits from the compute before
 * its reader, or to the compute after its writer, which is the least that lets the copy overlap
 * anything. A buffer, loaded or stored, stays for later readers if it fits until then. A second
 * walk, from the end, streams again those whose copies have too little to overlap. And since each
 * copy costs a set-up that a stream does not, nothing is staged where that outweighs all the
 * overlap there is to win.
 *
 * A result and its donor are counted once at their compute. Each fits without the other there, so
 * streaming either one after all is safe. */
#include "plan/staging.h"

#include "target/cost.h"

enum {
    LONGEST_LOOK = 64 /* nodes, after which a copy is taken to find enough to overlap */
};

typedef struct stager {
    const wf_tensor_graph *graph;
    wf_staging staging;
    wf_range_max taken;
    int64_t budget;
    const char *refusal;   /* why nothing is staged, or NULL */
    wf_stage **newest;     /* by home: the newest stage that still holds its data */
    size_t previous, next; /* the computes around this one, or SIZE_MAX */
} stager;

int64_t wf_tensor_copy_cycles(const wf_tensor_graph *graph, const wf_tensor *tensor)
{
    return wf_transfer_cycles(graph->device, wf_stored_bytes(tensor->storage), 1);
}

static void count_copy(stager *s, const wf_tensor *tensor)
{
    s->staging.copy_cycles =
        wf_add(s->staging.copy_cycles, wf_tensor_copy_cycles(s->graph, tensor));
}

static bool reserve(stager *s, size_t begin, size_t last, int64_t bytes)
{
    if (begin > last)
        return true;
    if (wf_range_max_get(&s->taken, begin, last + 1) > s->budget - bytes)
        return false;
    wf_range_max_add(&s->taken, begin, last + 1, bytes);
    return true;
}

static const char *why_never(const wf_tensor *tensor)
{
    if (tensor->home->space == WF_SPACE_HOST)
        return "it is on the host";
    if (tensor->storage.kind == WF_STORED_SHARDED)
        return "it is sharded in DRAM";
    return wf_stored_bytes(tensor->storage) ? NULL : "it is empty";
}

/* The copy is to overlap `neighbour`, so the buffer needs room there too. It needs none at its own
 * compute if it `is_shared` between an input and the result. */
static void try_stage(stager *s, wf_route *route, size_t time, size_t neighbour, bool is_shared)
{
    const wf_tensor *tensor = route->tensor;
    int64_t bytes = tensor->home->l1_bytes;
    bool is_store = neighbour > time;
    size_t begin = is_store ? time + is_shared : neighbour;
    size_t last = is_store ? neighbour : time - is_shared;
    if (s->refusal)
        route->why = s->refusal;
    else if (neighbour == SIZE_MAX)
        route->why = "there is no compute for its copy to overlap";
    else if (bytes > s->budget)
        route->why = "it is too large for L1";
    else if (!reserve(s, begin, last, bytes))
        route->why = "there is no room to copy it during another compute";
    if (route->why)
        return;
    route->stage = WF_NEW(s->graph->arena, wf_stage);
    *route->stage = (wf_stage){.tensor = tensor,
                               .index = s->staging.stage_count++,
                               .reserved_from = begin,
                               .reserved_until = is_store ? neighbour : time,
                               .first = time,
                               .last = time,
                               .is_store = is_store};
    count_copy(s, tensor);
}

static bool try_earlier_stage(stager *s, wf_route *route, size_t time, bool is_shared)
{
    const wf_home *home = route->tensor->home;
    wf_stage *stage = s->newest[home->index];
    if (!stage || !reserve(s, stage->reserved_until + 1, time - is_shared, home->l1_bytes))
        return false;
    stage->reserved_until = time;
    stage->is_reused = true;
    stage->last = time;
    route->stage = stage;
    return true;
}

/* To overwrite a buffer that is being stored, the compute would have to wait for the store. */
static bool can_donate_stage(const stager *s, size_t time, const wf_input *input)
{
    if (!input->is_reusable || input->tensor->home->last_read != time)
        return false;
    const wf_stage *earlier = s->newest[input->tensor->home->index];
    return !earlier || !earlier->is_store;
}

/* Whether the input, if staged, would give its buffer to a result that has room in L1 already. */
static bool would_share(const stager *s, size_t time, const wf_input *input)
{
    return !s->staging.routes[time].donor && can_donate_stage(s, time, input) &&
           s->graph->nodes.items[time].results[0]->home->space == WF_SPACE_L1;
}

static void route_input(stager *s, size_t time, size_t index, wf_route *route)
{
    const wf_node *node = &s->graph->nodes.items[time];
    const wf_input *input = &node->inputs.items[index];
    const wf_tensor *tensor = wf_input_tensor(input);
    if (!tensor)
        return;
    if (input->successor && tensor->home != input->tensor->home)
        count_copy(s, input->tensor);
    if (tensor->home->space == WF_SPACE_L1)
        return;
    route->tensor = tensor;
    route->why = input->in_place                                   ? "it is updated in place"
                 : wf_has_operand(node->row->dram_operands, index) ? node->row->why
                                                                   : why_never(tensor);
    if (route->why)
        return;
    bool is_shared = would_share(s, time, input);
    if (!try_earlier_stage(s, route, time, is_shared)) {
        if (input->partial)
            route->why = "it is read in part";
        else
            try_stage(s, route, time, s->previous, is_shared);
    }
    if (!route->stage)
        return;
    s->newest[tensor->home->index] = route->stage;
    if (is_shared)
        s->staging.routes[time].donor = input;
}

/* The first input that is staged for its last reader, and that the result may overwrite. */
static const wf_input *staged_donor(const stager *s, size_t time)
{
    const wf_node *node = &s->graph->nodes.items[time];
    for (size_t i = 0; node->may_reuse && i < node->inputs.count; i++) {
        const wf_input *input = &node->inputs.items[i];
        if (s->staging.routes[time].inputs[i].stage && can_donate_stage(s, time, input))
            return input;
    }
    return NULL;
}

static void route_result(stager *s, size_t time, const wf_tensor *tensor, wf_route *route)
{
    const wf_op_row *row = s->graph->nodes.items[time].row;
    if (tensor->home->space == WF_SPACE_L1)
        return;
    route->tensor = tensor;
    route->why = row->dram_results ? row->why : why_never(tensor);
    wf_routes *routes = &s->staging.routes[time];
    routes->donor = routes->donor ? routes->donor : staged_donor(s, time);
    if (!route->why)
        try_stage(s, route, time, s->next, routes->donor != NULL);
    s->newest[tensor->home->index] = route->stage;
}

static void route_node(stager *s, size_t time)
{
    const wf_node *node = &s->graph->nodes.items[time];
    wf_routes *routes = &s->staging.routes[time];
    routes->inputs = WF_NEW_ARRAY(s->graph->arena, wf_route, node->inputs.count);
    routes->results = WF_NEW_ARRAY(s->graph->arena, wf_route, node->op->result_count);
    routes->donor = wf_donor_at(s->graph, time);
    int64_t bytes = node->cost.loaded_bytes;
    for (size_t i = 0; i < node->inputs.count; i++) {
        route_input(s, time, i, &routes->inputs[i]);
        if (routes->inputs[i].why)
            bytes = wf_add(bytes, node->inputs.items[i].traffic);
    }
    size_t successors = 0;
    WF_EACH (const wf_input, input, node->inputs) {
        successors += input->successor != NULL;
        if (input->in_place)
            s->newest[wf_input_tensor(input)->home->index] = NULL;
    }
    for (size_t i = successors; i < node->op->result_count; i++) {
        route_result(s, time, node->results[i], &routes->results[i]);
        if (routes->results[i].why)
            bytes = wf_add(bytes, wf_stored_bytes(node->results[i]->storage));
    }
    routes->streamed_bytes = bytes;
}

static size_t compute_from(const wf_tensor_graph *graph, size_t time)
{
    for (; time < graph->nodes.count; time++)
        if (graph->nodes.items[time].kind == WF_NODE_COMPUTE)
            return time;
    return SIZE_MAX;
}

/* The cycles for which a node leaves the queue to copies. */
static int64_t idle_cycles(const stager *s, size_t time)
{
    int64_t stream = wf_stream_cycles(s->graph->device, s->staging.routes[time].streamed_bytes);
    return wf_max(wf_add(s->graph->nodes.items[time].cost.cycles, wf_mul(stream, -1)), 0);
}

/* The first node at which there is room for a load's buffer. */
static size_t reach_of(const stager *s, const wf_stage *load)
{
    int64_t limit = s->budget - load->tensor->home->l1_bytes;
    return wf_range_max_reach(&s->taken, 0, load->reserved_from, limit);
}

/* A stream overlaps `own_idle` cycles of its own compute. A copy gives that up, so it must overlap
 * more on the way to `limit`. */
static bool beats_streaming(const stager *s, const wf_stage *stage, int64_t own_idle, size_t limit)
{
    const wf_device *device = s->graph->device;
    int64_t stream = wf_stream_cycles(device, wf_stored_bytes(stage->tensor->storage));
    int64_t wanted = wf_add(wf_min(stream, own_idle), device->dma_setup_cycles);
    size_t time = stage->first;
    for (size_t steps = 0; time != limit && wanted > 0; steps++) {
        time = limit < time ? time - 1 : time + 1;
        wanted = steps == LONGEST_LOOK ? 0 : wanted - idle_cycles(s, time);
    }
    return wanted <= 0;
}

static void stream_instead(stager *s, wf_routes *routes, wf_route *route)
{
    const wf_tensor *tensor = route->tensor;
    routes->streamed_bytes = wf_add(routes->streamed_bytes, wf_stored_bytes(tensor->storage));
    s->staging.copy_cycles =
        wf_add(s->staging.copy_cycles, wf_mul(wf_tensor_copy_cycles(s->graph, tensor), -1));
    *route = (wf_route){tensor, NULL, "a stream overlaps more compute than a copy would"};
}

/* The loads of later computes that still seek something to overlap. */
typedef struct backlog {
    int64_t cycles;
    size_t reach;
} backlog;

static void reconsider_node(stager *s, size_t time, backlog *later)
{
    const wf_node *node = &s->graph->nodes.items[time];
    wf_routes *routes = &s->staging.routes[time];
    int64_t claimed = later->reach <= time ? later->cycles : 0;
    int64_t left = wf_max(claimed - idle_cycles(s, time), 0);
    /* A stream here would have to wait for a load that is in flight across it. */
    bool is_spanned = left && later->reach < time && !routes->streamed_bytes;
    *later = is_spanned ? (backlog){left, later->reach} : (backlog){0, time};
    for (size_t i = 0; !is_spanned && i < node->op->result_count; i++) {
        const wf_stage *store = routes->results[i].stage;
        int64_t idle = wf_max(idle_cycles(s, time) - claimed, 0);
        if (store && !store->is_reused &&
            !beats_streaming(s, store, idle, s->graph->nodes.count - 1))
            stream_instead(s, routes, &routes->results[i]);
    }
    for (size_t i = 0; i < node->inputs.count; i++) {
        const wf_stage *load = routes->inputs[i].stage;
        if (!load || load->first != time)
            continue;
        size_t reach = reach_of(s, load);
        int64_t idle = wf_max(idle_cycles(s, time) - claimed, 0);
        if (!is_spanned && !load->is_reused && !beats_streaming(s, load, idle, reach)) {
            stream_instead(s, routes, &routes->inputs[i]);
        } else {
            int64_t cycles = wf_max(wf_tensor_copy_cycles(s->graph, load->tensor), 0);
            later->cycles = wf_add_saturating(later->cycles, cycles);
            later->reach = reach < later->reach ? reach : later->reach;
        }
    }
}

static wf_staging route_all(const wf_tensor_graph *graph, int64_t budget, const char *refusal)
{
    stager s = {.graph = graph,
                .staging.routes = WF_NEW_ARRAY(graph->arena, wf_routes, graph->nodes.count),
                .taken = wf_l1_taken(graph),
                .budget = budget,
                .refusal = refusal,
                .newest = WF_NEW_ARRAY(graph->arena, wf_stage *, graph->homes.count),
                .previous = SIZE_MAX};
    for (size_t time = compute_from(graph, 0); time != SIZE_MAX; time = s.next) {
        s.next = compute_from(graph, time + 1);
        route_node(&s, time);
        s.previous = time;
    }
    backlog later = {0};
    for (size_t time = graph->nodes.count; time-- > 0;)
        if (graph->nodes.items[time].kind == WF_NODE_COMPUTE)
            reconsider_node(&s, time, &later);
    return s.staging;
}

/* The cycles if every copy overlapped all that it might, or WF_UNKNOWN. With no copies, exact. */
static int64_t least_cycles(const wf_tensor_graph *graph, wf_staging staging)
{
    int64_t computes = 0, queue = staging.copy_cycles;
    for (size_t time = 0; time < graph->nodes.count; time++) {
        int64_t stream = wf_stream_cycles(graph->device, staging.routes[time].streamed_bytes);
        computes = wf_add(computes, wf_max(graph->nodes.items[time].cost.cycles, stream));
        queue = wf_add(queue, stream);
    }
    return computes == WF_UNKNOWN || queue == WF_UNKNOWN ? WF_UNKNOWN : wf_max(computes, queue);
}

wf_staging wf_staging_of(const wf_tensor_graph *graph, int64_t budget)
{
    if (!budget)
        return route_all(graph, 0, "the budget for staging is 0");
    wf_staging staged = route_all(graph, budget, NULL);
    if (!staged.stage_count)
        return staged;
    wf_staging streamed = route_all(graph, 0, "copies would cost more than they could save");
    return least_cycles(graph, staged) < least_cycles(graph, streamed) ? staged : streamed;
}

int64_t wf_streamed_cycles(const wf_tensor_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes) {
        const weft_op *op = node->op;
        bool may_take_time = op->operand_count || op->region_count || wf_code(op) == WF_OP_CALL;
        if (node->kind == WF_NODE_FOREIGN ||
            (node->kind == WF_NODE_OTHER && op->next && may_take_time))
            return WF_UNKNOWN;
    }
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        if ((*tensor)->obstacle)
            return WF_UNKNOWN;
    wf_staging streamed = wf_staging_of(graph, 0);
    int64_t copies = streamed.copy_cycles;
    streamed.copy_cycles = 0;
    return wf_add(least_cycles(graph, streamed), copies);
}
