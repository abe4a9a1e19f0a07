#include "passes/layout/shard_remarks.h"

#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

static const char *name_of(wf_arena *arena, const wf_flow_value *value)
{
    return wf_spell_value(arena, value->tensor->value);
}

static const char *where(wf_arena *arena, const wf_flow_value *value, uint32_t place)
{
    return wf_describe_spec(arena, &wf_place_at(value, place)->spec);
}

/* Why the result is not in another kind of place. */
static void put_rival(wf_text *text, const wf_shard_step *planned, wf_place_kind kind)
{
    static const char *const names[] = {"DRAM", "interleaved L1", "shards"};
    const wf_rival *rival = &planned->rivals[kind];
    const char *objection = kind == WF_KIND_OF_SHARDS ? planned->choices->why_no_shards
                            : kind == WF_KIND_OF_L1   ? planned->choices->why_not_l1
                                                      : NULL;
    if (!rival->is_allowed && objection)
        wf_putf(text, "not %s, as %s", names[kind], objection);
    else if (!rival->is_allowed && kind == WF_KIND_OF_SHARDS)
        wf_put(text, "no shards suit both its op and L1");
    else if (!rival->is_allowed)
        wf_putf(text, "its op cannot give it in %s", names[kind]);
    else if (!rival->fits)
        wf_putf(text, "%s would not fit", names[kind]);
    else if (rival->more_cycles > 0)
        wf_putf(text, "%s would cost %s cycle%s more", names[kind],
                wf_grouped(rival->more_cycles).text, wf_plural(rival->more_cycles));
    else if (rival->more_cycles == 0)
        wf_putf(text, "%s would be no faster", names[kind]);
    else
        wf_putf(text, "%s would gain less here than later ops would lose", names[kind]);
}

static void explain_result(wf_arena *arena, const wf_flow_step *step, const wf_shard_step *planned,
                           size_t slot)
{
    const wf_flow_value *value = step->slots[slot].value;
    const wf_place *place = wf_place_at(value, planned->choice->places[slot]);
    wf_text text = {.arena = arena};
    wf_putf(&text, "%s is %s", name_of(arena, value), wf_describe_spec(arena, &place->spec));
    if (planned->choice->is_view) {
        wf_op_remark(step->node->op, "%s: it is a view of %s", wf_text_c(&text),
                     name_of(arena, step->slots[0].value));
        return;
    }
    if (place->l1_bytes)
        wf_putf(&text, ", with %s B on each core", wf_grouped(place->l1_bytes).text);
    const char *separator = ": ";
    if (slot > step->operand_count)
        wf_put(&text, ", like its op's first result");
    for (wf_place_kind kind = 0; kind < WF_PLACE_KINDS && slot == step->operand_count; kind++) {
        if (kind == wf_kind_of_place(place))
            continue;
        wf_put(&text, separator);
        put_rival(&text, planned, kind);
        separator = "; ";
    }
    wf_op_remark(step->node->op, "%s", wf_text_c(&text));
}

static void explain_copy(wf_arena *arena, const wf_node *node, const wf_shard_copy *copy)
{
    const char *name = name_of(arena, copy->value);
    if (copy->is_spill)
        wf_op_remark(node->op, "%s goes to DRAM to make room for this op: it is needed latest",
                     name);
    else
        wf_op_remark(node->op, "%s is %s, so a copy is made that is %s, as %s", name,
                     where(arena, copy->value, copy->from), where(arena, copy->value, copy->to),
                     node->kind == WF_NODE_RETURN ? "the function returns it" : "this op takes it");
}

static void explain_fixed(wf_arena *arena, const wf_shard_flow *flow, const wf_node *node)
{
    for (size_t i = 0; i < node->op->result_count && node->kind != WF_NODE_SET_UP; i++) {
        const wf_tensor *tensor = node->results[i];
        if (tensor && tensor->is_placed && flow->why_fixed[tensor->index])
            wf_op_remark(node->op, "%s stays as it is: %s", wf_spell_value(arena, tensor->value),
                         flow->why_fixed[tensor->index]);
    }
}

void wf_explain_shards(wf_arena *arena, const wf_shard_flow *flow, const wf_shard_plan *plan)
{
    for (size_t i = 0; i < flow->steps.count; i++) {
        const wf_flow_step *step = &flow->steps.items[i];
        const wf_shard_step *planned = &plan->steps[i];
        WF_EACH (const wf_shard_copy, copy, planned->copies)
            explain_copy(arena, step->node, copy);
        for (size_t slot = step->operand_count; slot < step->slot_count; slot++)
            if (step->slots[slot].value)
                explain_result(arena, step, planned, slot);
        explain_fixed(arena, flow, step->node);
    }
}
