/* Operands are routed in source order. One is staged if its buffer fits from the compute before
 * its reader, or to the compute after its writer, which is the least that lets the copy overlap
 * anything. A buffer stays for later readers if it fits until then. Each copy costs a set-up that a
 * stream does not, so where that outweighs all the overlap there is to win, nothing is staged. */
#include "analysis/staging.h"

#include "target/cost.h"

typedef struct stager {
    const wf_tensor_graph *graph;
    wf_staging staging;
    wf_range_max taken;
    int64_t budget;
    const char *refusal;   /* why nothing is staged, or NULL */
    wf_stage **loaded;     /* by home: the newest stage that still holds its data */
    size_t previous, next; /* the computes around this one, or SIZE_MAX */
} stager;

int64_t wf_tensor_copy_cycles(const wf_tensor_graph *graph, const wf_tensor *tensor)
{
    return wf_transfer_cycles(graph->device, wf_stored_bytes(tensor->storage), 1);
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

static const char *why_never(const stager *s, const wf_tensor *tensor)
{
    if (tensor->home->space == WF_SPACE_HOST)
        return "it is on the host";
    if (tensor->storage.kind == WF_STORED_SHARDED)
        return "it is sharded in DRAM";
    if (wf_device_has_tiles(s->graph->device) && !wf_is_tile(tensor->storage.cell) &&
        !wf_has_special_layout(tensor->type, s->graph->device))
        return "its elements have no tile form";
    return wf_stored_bytes(tensor->storage) ? NULL : "it is empty";
}

/* The copy is to overlap `neighbour`, so the buffer needs room there too. */
static void try_stage(stager *s, wf_route *route, size_t time, size_t neighbour)
{
    const wf_tensor *tensor = route->tensor;
    int64_t bytes = tensor->home->l1_bytes;
    if (s->refusal)
        route->why = s->refusal;
    else if (neighbour == SIZE_MAX)
        route->why = "there is no compute for its copy to overlap";
    else if (bytes > s->budget)
        route->why = "it is too large for L1";
    else if (!reserve(s, neighbour < time ? neighbour : time, neighbour < time ? time : neighbour,
                      bytes))
        route->why = "there is no room to copy it during another compute";
    if (route->why)
        return;
    route->stage = WF_NEW(s->graph->arena, wf_stage);
    *route->stage = (wf_stage){tensor, s->staging.stage_count++, time};
    s->staging.copy_cycles =
        wf_add(s->staging.copy_cycles, wf_tensor_copy_cycles(s->graph, tensor));
}

static bool try_reuse(stager *s, wf_route *route, size_t time)
{
    const wf_home *home = route->tensor->home;
    wf_stage *stage = s->loaded[home->index];
    if (!stage || !reserve(s, stage->last + 1, time, home->l1_bytes))
        return false;
    stage->last = time;
    route->stage = stage;
    return true;
}

static void route_input(stager *s, size_t time, size_t index, wf_route *route)
{
    const wf_node *node = &s->graph->nodes.items[time];
    const wf_input *input = &node->inputs.items[index];
    const wf_tensor *tensor = wf_input_tensor(input);
    if (!tensor || tensor->home->space == WF_SPACE_L1)
        return;
    route->tensor = tensor;
    route->why = input->in_place                                   ? "it is updated in place"
                 : wf_has_operand(node->row->dram_operands, index) ? node->row->why
                                                                   : why_never(s, tensor);
    if (route->why || try_reuse(s, route, time))
        return;
    if (input->partial)
        route->why = "it is read in part";
    else
        try_stage(s, route, time, s->previous);
    if (route->stage)
        s->loaded[tensor->home->index] = route->stage;
}

static void route_result(stager *s, size_t time, const wf_tensor *tensor, wf_route *route)
{
    const wf_op_row *row = s->graph->nodes.items[time].row;
    if (tensor->home->space == WF_SPACE_L1)
        return;
    route->tensor = tensor;
    route->why = row->dram_results ? row->why : why_never(s, tensor);
    if (!route->why)
        try_stage(s, route, time, s->next);
}

static void route_node(stager *s, size_t time)
{
    const wf_node *node = &s->graph->nodes.items[time];
    wf_routes *routes = &s->staging.routes[time];
    routes->inputs = WF_NEW_ARRAY(s->graph->arena, wf_route, node->inputs.count);
    routes->results = WF_NEW_ARRAY(s->graph->arena, wf_route, node->op->result_count);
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
            s->loaded[wf_input_tensor(input)->home->index] = NULL;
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

static wf_staging route_all(const wf_tensor_graph *graph, int64_t budget, const char *refusal)
{
    stager s = {.graph = graph,
                .staging.routes = WF_NEW_ARRAY(graph->arena, wf_routes, graph->nodes.count),
                .taken = wf_l1_taken(graph),
                .budget = budget,
                .refusal = refusal,
                .loaded = WF_NEW_ARRAY(graph->arena, wf_stage *, graph->homes.count),
                .previous = SIZE_MAX};
    for (size_t time = compute_from(graph, 0); time != SIZE_MAX; time = s.next) {
        s.next = compute_from(graph, time + 1);
        route_node(&s, time);
        s.previous = time;
    }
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
