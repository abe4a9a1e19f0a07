#include "shard/rewrite.h"

#include "dialect/tt/ttnn_config.h"
#include "ir/names.h"
#include "ir/type.h"
#include "target/layout_config.h"

typedef struct writer {
    wf_arena *arena;
    weft_module *module;
    const wf_shard_flow *flow;
    const wf_preparers *preparers;
    wf_layout_aliases *aliases;
    wf_map *unfreed;
    wf_map tensors; /* by value and place: the newest tensor that holds it there */
} writer;

static weft_value **tensor_in(writer *w, const wf_flow_value *value, uint32_t place)
{
    const size_t key[] = {value->index, place};
    return (weft_value **)wf_map_slot(&w->tensors, WF_KEY(key));
}

static const wf_term *buffer_type(const writer *w, wf_space space)
{
    return wf_layout_alias(w->aliases, wf_layout_buffer_type(w->module, space));
}

static const wf_term *type_in(const writer *w, const wf_flow_value *value, uint32_t index)
{
    const wf_place *place = wf_place_at(value, index);
    if (place->own_type)
        return place->own_type;
    /* The list's own type may have been made from another tensor's spelling. */
    const wf_term *type = wf_type_with_spec(w->arena, value->tensor->type, &place->spec,
                                            buffer_type(w, place->spec.space),
                                            w->flow->chip->spelling, w->flow->chip->device);
    return wf_term_with_child(type, 1, wf_layout_alias(w->aliases, wf_tensor_encoding(type)));
}

static void note_tensor(writer *w, const wf_flow_value *value, uint32_t place, weft_value *tensor)
{
    *tensor_in(w, value, place) = tensor;
    *wf_map_slot(w->unfreed, WF_KEY(tensor->id)) = tensor;
}

/* An old shard_spec may say more than a layout does, such as an orientation. A config that passes
 * through an interleaved type loses it. */
static void renew_memory_config(const writer *w, weft_op *op, wf_config_subject subject,
                                const wf_flow_value *value, const wf_term *type)
{
    const wf_term *config = wf_ttnn_memory_config(op, subject);
    if (!config || wf_config_for_type(w->arena, config, type) == config)
        return;
    config = wf_config_for_type(w->arena, config, type_in(w, value, WF_IN_DRAM));
    config = config ? wf_config_for_type(w->arena, config, type) : NULL;
    if (config)
        wf_ttnn_set_memory_config(op, subject, config);
}

static void write_copy(writer *w, const wf_shard_copy *copy, weft_op *before)
{
    const wf_flow_value *value = copy->value;
    const wf_place *to = wf_place_at(value, copy->to);
    const wf_term *type = type_in(w, value, copy->to);
    weft_op *op = wf_ttnn_build_reshard(
        wf_before(before), *tensor_in(w, value, copy->from), type,
        w->flow->chip->reshards_have_config ? buffer_type(w, to->spec.space) : NULL, before);
    renew_memory_config(w, op, WF_CONFIG_OF_RESULTS, value, type);
    wf_name_after(wf_result(op, 0), value->tensor->value,
                  to->spec.layout ? "_sharded"
                  : to->l1_bytes  ? "_l1"
                                  : "_dram");
    note_tensor(w, value, copy->to, wf_result(op, 0));
}

static void write_convolution(const writer *w, const wf_flow_step *step,
                              const wf_shard_step *planned)
{
    weft_op *op = step->node->op;
    const wf_shard_choice *choice = planned->choice;
    const wf_flow_value *input = step->slots[0].value;
    wf_str old_layout = wf_shard_attrs_of(op).shard_layout;
    wf_convolution_config config = {old_layout.length ? wf_str_c(w->arena, old_layout) : NULL,
                                    choice->act_block_h, wf_ttnn_frees_input(op)};
    bool was_freeing = config.frees_input;
    /* The flag means nothing for an input in DRAM. The plan counts on it for the halo. */
    if (input && wf_place_at(input, choice->places[0])->l1_bytes)
        config.frees_input = planned->frees_input && (was_freeing || choice->halo);
    if (choice->has_new_config && op->result_count) {
        wf_memory_layout layout =
            wf_tensor_spec_of(w->arena, wf_result(op, 0)->type, w->flow->chip->device).layout;
        config.shard_layout = layout ? wf_memory_layout_name(layout) : NULL;
    }
    bool changes =
        choice->has_new_config || choice->act_block_h || config.frees_input != was_freeing;
    if (changes)
        wf_set_convolution_config(w->arena, op, config);
    for (size_t i = 1; i < op->operand_count; i++) {
        bool is_shared;
        weft_op *preparer = wf_preparer_of(w->preparers, op, i, &is_shared);
        if (preparer && input)
            renew_memory_config(w, preparer, WF_CONFIG_OF_CONVOLUTION_INPUT, input,
                                wf_operand(op, 0)->type);
        if (preparer && changes)
            wf_set_convolution_config(w->arena, preparer, config);
    }
}

static void write_step(writer *w, const wf_flow_step *step, const wf_shard_step *planned)
{
    weft_op *op = step->node->op;
    const wf_shard_choice *choice = planned->choice;
    WF_EACH (const wf_shard_copy, copy, planned->copies)
        write_copy(w, copy, op);
    for (size_t i = 0; i < step->slot_count; i++) {
        const wf_flow_value *value = step->slots[i].value;
        uint32_t place = choice->places[i];
        if (value && i < step->operand_count) {
            weft_value *tensor = *tensor_in(w, value, place);
            if (tensor != wf_operand(op, i))
                wf_use_set(wf_use_at(op, i), tensor);
        } else if (value) {
            weft_value *result = wf_result(op, i - step->operand_count);
            if (place != step->slots[i].place)
                wf_value_set_type(result, type_in(w, value, place));
            if (op->result_count == 1)
                renew_memory_config(w, op, WF_CONFIG_OF_RESULTS, value, result->type);
            note_tensor(w, value, place, result);
        }
    }
    if (choice->matmul_config)
        wf_set_matmul_config(w->arena, op, choice->matmul_config);
    if (step->slots && step->operand_count && wf_is_convolution(step->node->row))
        write_convolution(w, step, planned);
}

/* What is given keeps its own deallocation, if it has one. */
static bool is_spent(const wf_shard_flow *flow, const wf_node *node)
{
    if (node->kind != WF_NODE_DEALLOCATE)
        return wf_is_spent_copy(flow, node);
    const wf_tensor *tensor = wf_operand_tensor(flow->usage->lifetimes.graph, node->op, 0);
    const wf_flow_value *value = tensor ? flow->value_of[tensor->index] : NULL;
    return value && !(value->is_given && value->tensor == tensor);
}

void wf_write_shards(wf_arena *arena, const wf_shard_flow *flow, const wf_shard_plan *plan,
                     const wf_preparers *preparers, wf_layout_aliases *aliases, wf_map *unfreed)
{
    const wf_graph *graph = flow->usage->lifetimes.graph;
    writer w = {arena, aliases->module, flow, preparers, aliases, unfreed, {.arena = arena}};
    WF_EACH (wf_flow_value *const, value, flow->values)
        if ((*value)->is_given)
            *tensor_in(&w, *value, (*value)->home) = (*value)->tensor->value;
    for (size_t i = 0; i < flow->steps.count; i++)
        write_step(&w, &flow->steps.items[i], &plan->steps[i]);
    for (size_t i = graph->nodes.count; i-- > 0;)
        if (is_spent(flow, &graph->nodes.items[i]))
            wf_op_erase(graph->nodes.items[i].op);
}
