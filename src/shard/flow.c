#include "shard/flow.h"

#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"
#include "ir/names.h"
#include "ir/type.h"
#include "shard/movable.h"
#include "shard/rules.h"

enum {
    MOST_OPERANDS = 64 /* the time of one step grows with their square */
};

typedef struct builder {
    wf_arena *arena;
    wf_shard_flow *flow;
    const wf_graph *graph;
    const wf_preparers *preparers;
    wf_map lists; /* of places */
    /* By tensor: the first of its family, which are the tensors that one placement or another would
     * put in the same memory. */
    size_t *first;
} builder;

const char *wf_why_no_flow(const wf_function_usage *usage, const wf_chip *chip)
{
    const wf_graph *graph = usage->lifetimes.graph;
    const weft_block *body = wf_body(graph->func);
    if (!chip->rows || !wf_device_has_tiles(chip->device))
        return "the device has no grid of cores that work on tiles";
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_CONTROL || node->op->block != body)
            return wf_ttnn_trace_role(node->op) ? "it records a trace" : "it has control flow";
    if (usage->total.cycles == WF_UNKNOWN || usage->total.cycles > WF_MOST_CYCLES)
        return "its time is not known";
    return usage->needed_peak == WF_UNKNOWN ? "its use of L1 is not known" : NULL;
}

static bool is_given(const wf_tensor *tensor)
{
    return !tensor->producer || tensor->producer->kind == WF_NODE_SET_UP;
}

/* ---- What cannot move ---- */

static void fix(const builder *b, const wf_tensor *tensor, const char *why)
{
    if (tensor && why && !b->flow->why_fixed[tensor->index])
        b->flow->why_fixed[tensor->index] = why;
}

static bool has_shards(const builder *b, const wf_node *node)
{
    wf_op_specs specs = wf_op_specs_of(b->arena, node, b->flow->chip);
    bool any = false;
    for (size_t i = 0; i < specs.operand_count; i++)
        any |= specs.operands[i]->layout != WF_INTERLEAVED;
    for (size_t i = 0; i < specs.result_count; i++)
        any |= specs.results[i]->layout != WF_INTERLEAVED;
    return any;
}

static const char *why_node_is_fixed(const builder *b, const wf_node *node)
{
    const weft_op *op = node->op;
    const char *name = op->name->full, *why = wf_why_tensors_stay(b->arena, b->graph, node);
    if (why)
        return why;
    if (!node->row->known)
        return wf_format(b->arena, "the op table has no row for '%s'", name);
    if (node->kind != WF_NODE_COMPUTE || node->operand_count < op->operand_count)
        return "it is a destination, or its op has one";
    if (op->operand_count + op->result_count > MOST_OPERANDS)
        return "its op has too many tensors to search over";
    if (wf_ttnn_only_moves(op) && (!wf_knows_form(node->row, op) || wf_given_cycles(op) >= 0))
        return "a reshard of it has attributes that a new one would lose";
    if (node->row->shards == WF_SHARDS_NONE && has_shards(b, node))
        return wf_format(b->arena, "'%s' has no rule for shards, and may need those it has", name);
    if (wf_attr_that_fixes_shards(op))
        return wf_format(b->arena, "weft cannot write the %s of '%s' anew",
                         wf_attr_that_fixes_shards(op), name);
    if (wf_is_convolution(node->row) && !wf_can_prepare_anew(b->arena, b->preparers, op))
        return "a convolution's weights are prepared for it, and weft cannot change that";
    return NULL;
}

static void fix_tensors_of(const builder *b, const wf_node *node)
{
    const weft_op *op = node->op;
    bool only_frees = node->kind == WF_NODE_DEALLOCATE && wf_ttnn_is_deallocate(op) &&
                      op->operand_count == 1 && op->form != WF_FORM_OPAQUE;
    if (only_frees || node->kind == WF_NODE_RETURN || node->kind == WF_NODE_OTHER)
        return;
    const char *why = why_node_is_fixed(b, node);
    for (size_t i = node->operand_count; i < node->inputs.count; i++)
        fix(b, node->inputs.items[i].tensor, "an op's region uses it");
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_tensor *tensor = wf_operand_tensor(b->graph, op, i);
        fix(b, tensor, why);
        if (wf_has_operand(node->row->in_place | node->row->written, i))
            fix(b, tensor, "an op updates it in place");
        /* A copy would also hide which op prepared them. */
        if (i && wf_is_convolution(node->row))
            fix(b, tensor, "a convolution takes its weights and its bias where they were prepared");
    }
    for (size_t i = 0; i < op->result_count && node->kind != WF_NODE_SET_UP; i++)
        fix(b, node->results[i], why);
}

static const char *why_tensor_is_fixed(const builder *b, const wf_tensor *tensor)
{
    const char *why = wf_why_layout_stays(b->arena, b->graph, tensor->value);
    if (why)
        return why;
    wf_tensor_spec spec = wf_tensor_spec_of(b->arena, tensor->type, b->graph->device);
    if (spec.space == WF_SPACE_OTHER || spec.rows < 1 || spec.columns < 1)
        return "it is empty";
    if (spec.space == WF_SPACE_DRAM && spec.layout)
        return "it is sharded in DRAM";
    return is_given(tensor) && spec.space == WF_SPACE_L1 ? "the function is given it in L1" : NULL;
}

static wf_places *places_of(builder *b, const wf_tensor *tensor)
{
    return wf_places_for(&b->lists, tensor->type, b->flow->chip);
}

/* An op that only moves data may give its operand back, if both tensors are in one place. */
static const wf_tensor *possible_source(builder *b, const wf_tensor *tensor)
{
    const wf_node *node = tensor->producer;
    if (tensor->set->first != tensor)
        return tensor->set->first;
    if (!node || node->kind != WF_NODE_COMPUTE ||
        (node->row->kind != WF_KIND_MOVEMENT && node->row->kind != WF_KIND_RESHAPE))
        return NULL;
    const wf_tensor *source = wf_operand_tensor(b->graph, node->op, 0);
    if (!source || source->index > tensor->index)
        return NULL;
    if (wf_ttnn_only_moves(node->op))
        return source;
    if (wf_why_layout_stays(b->arena, b->graph, source->value) ||
        wf_why_layout_stays(b->arena, b->graph, tensor->value))
        return NULL;
    return wf_same_storage(places_of(b, source)->type, places_of(b, tensor)->type, b->graph->device)
               ? source
               : NULL;
}

/* A family moves only if none of it is fixed, and if no two tensors that the caller sees apart
 * could come to share their memory. */
static void fix_families(builder *b)
{
    const char **why = b->flow->why_fixed;
    size_t count = b->graph->tensors.count;
    const wf_tensor **cause = WF_NEW_ARRAY(b->arena, const wf_tensor *, count);
    size_t *seen_outside = WF_NEW_ARRAY(b->arena, size_t, count);
    WF_EACH (wf_tensor *const, each, b->graph->tensors) {
        const wf_tensor *tensor = *each, *source = possible_source(b, tensor);
        size_t first = b->first[tensor->index] = source ? b->first[source->index] : tensor->index;
        fix(b, tensor, why_tensor_is_fixed(b, tensor));
        if (source && !why[tensor->index] && !why[source->index] &&
            wf_ttnn_only_moves(tensor->producer->op) &&
            places_of(b, source) != places_of(b, tensor))
            fix(b, tensor, "its reshard changes more than where it lies");
        seen_outside[first] += tensor->is_result || is_given(tensor);
        if (seen_outside[first] > 1 && tensor->is_result)
            fix(b, tensor,
                "it is a result that must stay apart from an argument or another result");
        cause[first] = cause[first] || !why[tensor->index] ? cause[first] : tensor;
    }
    WF_EACH (wf_tensor *const, tensor, b->graph->tensors) {
        const wf_tensor *other = cause[b->first[(*tensor)->index]];
        if (other && !why[(*tensor)->index])
            fix(b, *tensor,
                wf_format(b->arena, "it could share its memory with %s, which cannot move: %s",
                          wf_spell_value(b->arena, other->value), why[other->index]));
    }
}

/* ---- Values and steps ---- */

bool wf_is_spent_copy(const wf_shard_flow *flow, const wf_node *node)
{
    return node->kind == WF_NODE_COMPUTE && wf_ttnn_only_moves(node->op) && node->results[0] &&
           !flow->why_fixed[node->results[0]->index];
}

static void add_value(builder *b, const wf_tensor *tensor)
{
    wf_shard_flow *flow = b->flow;
    if (tensor->producer && wf_is_spent_copy(flow, tensor->producer)) {
        const wf_tensor *source = wf_operand_tensor(b->graph, tensor->producer->op, 0);
        flow->value_of[tensor->index] = flow->value_of[source->index];
        return;
    }
    wf_flow_value *value = WF_NEW(b->arena, wf_flow_value);
    *value = (wf_flow_value){tensor,           flow->values.count, places_of(b, tensor),
                             is_given(tensor), WF_IN_DRAM,         {0}};
    if (value->is_given)
        value->home = wf_place_of(value->places, tensor->type);
    WF_PUSH(b->arena, flow->values, value);
    flow->value_of[tensor->index] = value;
}

static void add_slots(builder *b, wf_flow_step *step)
{
    const weft_op *op = step->node->op;
    size_t count = op->operand_count + op->result_count;
    wf_slot *slots = WF_NEW_ARRAY(b->arena, wf_slot, count);
    for (size_t i = 0; i < count && !wf_is_call_node(step->node); i++) {
        bool is_operand = i < op->operand_count;
        const wf_tensor *tensor = is_operand ? wf_operand_tensor(b->graph, op, i)
                                             : step->node->results[i - op->operand_count];
        wf_flow_value *value = tensor ? b->flow->value_of[tensor->index] : NULL;
        if (!value)
            continue;
        slots[i] = (wf_slot){value, wf_place_of(value->places, tensor->type)};
        if (is_operand)
            WF_PUSH(b->arena, value->uses, (wf_flow_use){b->flow->steps.count, i});
        step->slots = slots;
        step->operand_count = op->operand_count;
        step->slot_count = count;
    }
}

/* Once a function deallocates, an empty tensor holds its L1 from the op that makes it. */
static void count_fixed_bytes(builder *b)
{
    const wf_tensor_lifetimes *l = &b->flow->usage->lifetimes;
    int64_t *bytes = WF_NEW_ARRAY(b->arena, int64_t, b->graph->nodes.count + 1);
    WF_EACH (wf_alias_set *const, each, l->sets) {
        const wf_alias_set *set = *each;
        size_t begin = set->begin;
        if (set->first->producer && set->first->producer->index < begin)
            begin = set->first->producer->index;
        if (b->flow->why_fixed[set->first->index] && begin < set->end) {
            int64_t size = wf_min(l->l1_bytes[set->index], b->graph->device->l1_bytes);
            bytes[begin] += size;
            bytes[set->end] -= size;
        }
    }
    for (size_t i = 1; i < b->graph->nodes.count; i++)
        bytes[i] += bytes[i - 1];
    b->flow->fixed_bytes = bytes;
}

static void add_step(builder *b, const wf_node *node, int64_t budget)
{
    wf_shard_flow *flow = b->flow;
    const wf_node_usage *at = &flow->usage->at[node->index];
    wf_flow_step step = {node, .cycles = at->cost.cycles,
                         .room = budget - flow->fixed_bytes[node->index]};
    step.cycles += step.cycles && wf_given_cycles(node->op) < 0 ? b->graph->device->gap_cycles : 0;
    flow->cycles += step.cycles;
    if (node->kind == WF_NODE_DEALLOCATE || wf_is_spent_copy(flow, node))
        return;
    add_slots(b, &step);
    if (wf_hides_its_l1(node, at))
        step.room = 0;
    else if (!step.slots)
        step.room -= at->needed_bytes - at->live_bytes;
    WF_PUSH(b->arena, flow->steps, step);
}

wf_shard_flow wf_shard_flow_of(wf_arena *arena, const wf_function_usage *usage, const wf_chip *chip,
                               const wf_preparers *preparers, int64_t budget)
{
    const wf_graph *graph = usage->lifetimes.graph;
    size_t count = graph->tensors.count;
    wf_shard_flow flow = {usage, chip, .value_of = WF_NEW_ARRAY(arena, wf_flow_value *, count),
                          .why_fixed = WF_NEW_ARRAY(arena, const char *, count)};
    builder b = {
        arena, &flow, graph, preparers, {.arena = arena}, WF_NEW_ARRAY(arena, size_t, count)};
    WF_EACH (const wf_node, node, graph->nodes)
        fix_tensors_of(&b, node);
    fix_families(&b);
    WF_EACH (wf_tensor *const, tensor, graph->tensors)
        if (!flow.why_fixed[(*tensor)->index])
            add_value(&b, *tensor);
    count_fixed_bytes(&b);
    WF_EACH (const wf_node, node, graph->nodes)
        add_step(&b, node, budget);
    return flow;
}
