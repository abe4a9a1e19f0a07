/* optimize-layouts: move the results of TTNN ops from DRAM to interleaved L1 where they fit.
 *
 *   %a = "ttnn.relu"(%x) : (!dram) -> !dram        %a = "ttnn.relu"(%x) : (!dram) -> !l1
 *   %y = "ttnn.exp"(%a) : (!dram) -> !dram    =>   %y = "ttnn.exp"(%a) : (!l1) -> !dram
 *                                                  "ttnn.deallocate"(%a)
 *
 * No op costs more when one of its tensors moves to L1, and a view moves with its source, so any
 * choice that fits is no slower. Callers choose before their callees, which get the L1 that is left
 * during the call. With shard=true, choose_shards.c goes on from there. */
#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"
#include "graph/usage.h"
#include "ir/names.h"
#include "ir/type.h"
#include "passes/layout/choose_shards.h"
#include "passes/layout/l1_candidates.h"
#include "passes/manager/pass.h"
#include "plan/knapsack.h"
#include "schedule/baseline.h"
#include "shard/deallocations.h"
#include "shard/movable.h"
#include "shard/rules.h"
#include "target/layout_alias.h"
#include "target/layout_config.h"

enum {
    MOST_OPERANDS_TO_COST = 64 /* an op is costed again for each of its tensors */
};

static const wf_option options[] = {
    {"shard", WF_OPTION_BOOL, "false", "also choose shards, their grids and the configs for them",
     NULL},
};

/* A remark that holds only if the search for shards leaves its function alone. */
typedef struct pending_remark {
    const weft_op *func, *op;
    const char *text;
} pending_remark;

typedef struct optimizer {
    weft_module *module;
    wf_arena *arena;
    wf_layout_aliases aliases;
    wf_chips chips;
    wf_preparers preparers;
    int64_t *held_by_callers; /* by the index of a function's usage: L1 on each core */
    size_t *node_of;          /* by the id of an op of the current function */
    bool shards;
    WF_VEC(pending_remark) remarks;
} optimizer;

/* The state for one function. */
typedef struct placement {
    optimizer *o;
    const wf_chip *chip;
    const wf_function_usage *usage;
    const wf_tensor_lifetimes *lifetimes;
    wf_l1_candidates candidates;
    const wf_term **l1_types; /* by tensor: its type if it moves */
    bool *has_moved;          /* by tensor */
    size_t *costed_for;       /* by node: one more than the last group that it was costed for */
} placement;

WF_PRINTF(3, 4) static void remark(const placement *p, const weft_op *op, const char *format, ...)
{
    wf_text text = {.arena = p->o->arena};
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(&text, format, arguments);
    va_end(arguments);
    if (p->o->shards)
        WF_PUSH(p->o->arena, p->o->remarks,
                (pending_remark){p->lifetimes->graph->func, op, wf_text_c(&text)});
    else
        wf_op_remark(op, "%s", wf_text_c(&text));
}

static const wf_term *type_in_l1(const placement *p, const wf_term *type, const wf_term *l1)
{
    return wf_type_with_spec(p->o->arena, type, &(wf_tensor_spec){.space = WF_SPACE_L1}, l1,
                             p->chip->spelling, p->chip->device);
}

static void swap_types(const placement *p, const wf_tensor_group *group)
{
    WF_EACH (wf_tensor *, member, group->members) {
        const wf_term *type = (*member)->value->type;
        (*member)->value->type = p->l1_types[(*member)->index];
        p->l1_types[(*member)->index] = type;
    }
}

static int64_t cycles_saved(const placement *p, const weft_op *op, size_t group)
{
    size_t index = p->o->node_of[op->id];
    const wf_node *node = &p->lifetimes->graph->nodes.items[index];
    if (!wf_runs_kernel(node) || p->costed_for[index] == group + 1 ||
        op->operand_count > MOST_OPERANDS_TO_COST)
        return 0;
    p->costed_for[index] = group + 1;
    int64_t scratch, after = wf_node_cost(node, p->lifetimes->graph->device, &scratch).cycles;
    return wf_max(wf_add(p->usage->at[index].cost.cycles, wf_mul(after, -1)), 0);
}

static wf_knapsack_item item_for(const placement *p, size_t index)
{
    const wf_tensor_group *group = &p->candidates.groups.items[index];
    const wf_device *device = p->lifetimes->graph->device;
    const wf_term *l1 = wf_layout_buffer_type(p->o->module, WF_SPACE_L1);
    wf_knapsack_item item = {.begin = group->members.items[0]->set->begin,
                             .overwrites = WF_NO_ITEM};
    WF_EACH (wf_tensor *, member, group->members) {
        const wf_tensor *tensor = *member;
        const wf_tensor_life *life = &p->lifetimes->lives[tensor->index];
        size_t end = life->held_until > life->used_until ? life->held_until : life->used_until;
        item.begin = tensor->producer->index < item.begin ? tensor->producer->index : item.begin;
        item.end = end > item.end ? end : item.end;
        p->l1_types[tensor->index] = type_in_l1(p, tensor->value->type, l1);
        if (tensor->set->first == tensor)
            item.bytes =
                wf_add_saturating(item.bytes, wf_l1_bytes(tensor->value->type, NULL, device));
    }
    swap_types(p, group);
    WF_EACH (wf_tensor *, member, group->members) {
        const weft_value *value = (*member)->value;
        item.gain = wf_add_saturating(item.gain, cycles_saved(p, wf_value_op(value), index));
        WF_EACH_USE (use, value)
            item.gain = wf_add_saturating(item.gain, cycles_saved(p, wf_user(use), index));
    }
    swap_types(p, group);
    return item;
}

/* What each node needs as the function stands. An unknown need leaves no room at all. */
static int64_t *l1_taken(const placement *p)
{
    const wf_tensor_lifetimes *l = p->lifetimes;
    int64_t full = l->graph->device->l1_bytes, outside = p->o->held_by_callers[p->usage->index];
    /* Once a function deallocates, an empty tensor holds its L1 from the op that makes it. */
    int64_t *early = WF_NEW_ARRAY(p->o->arena, int64_t, l->graph->nodes.count + 1), waiting = 0;
    WF_EACH (wf_alias_set *const, set, l->sets) {
        const wf_node *maker = (*set)->first->producer;
        int64_t bytes =
            l->l1_bytes[(*set)->index] < 0 ? full : wf_min(l->l1_bytes[(*set)->index], full);
        if (maker && maker->index < (*set)->begin) {
            early[maker->index] += bytes;
            early[(*set)->begin] -= bytes;
        }
    }
    int64_t *taken = WF_NEW_ARRAY(p->o->arena, int64_t, l->graph->nodes.count);
    for (size_t i = 0; i < l->graph->nodes.count; i++) {
        const wf_node *node = &l->graph->nodes.items[i];
        const wf_node_usage *at = &p->usage->at[i];
        waiting += early[i];
        int64_t buffers = wf_add(at->live_bytes, wf_node_buffer_bytes(p->o->arena, node, p->chip));
        int64_t needed = buffers == WF_UNKNOWN || at->needed_bytes == WF_UNKNOWN
                             ? WF_UNKNOWN
                             : wf_max(at->needed_bytes, buffers);
        int64_t bytes = wf_add(wf_add(needed, outside), waiting);
        taken[i] = wf_hides_its_l1(node, at) || bytes == WF_UNKNOWN ? full : wf_min(bytes, full);
    }
    return taken;
}

static void explain(const placement *p, const wf_tensor_group *group, const wf_knapsack_item *item)
{
    wf_arena *arena = p->o->arena;
    WF_EACH (wf_tensor *, member, group->members) {
        const weft_value *value = (*member)->value;
        if (!wf_value_op(value) || !(*member)->is_placed || (*member)->space != WF_SPACE_DRAM)
            continue;
        const char *name = wf_spell_value(arena, value);
        const char *reason = p->candidates.reasons[(*member)->index];
        const wf_tensor *other = group->obstacle;
        const char *together =
            group->members.count > 1 ? ", together with the tensors that must lie like it" : "";
        if (reason)
            remark(p, wf_value_op(value), "%s stays in DRAM: %s", name, reason);
        else if (other)
            remark(p, wf_value_op(value), "%s stays in DRAM: it %s %s, which cannot move: %s", name,
                   other->set == (*member)->set ? "shares its memory with" : "must be placed like",
                   wf_spell_value(arena, other->value), p->candidates.reasons[other->index]);
        else if (item->chosen)
            remark(
                p, wf_value_op(value),
                "%s moves to L1: on its own, that saves %s cycle%s and takes %s B on each core%s",
                name, wf_grouped(item->gain).text, wf_plural(item->gain),
                wf_grouped(item->bytes).text, together);
        else
            remark(p, wf_value_op(value),
                   "%s stays in DRAM: only %s B on each core are free for as long as it lives, "
                   "and it needs %s B%s",
                   name, wf_grouped(item->room).text, wf_grouped(item->bytes).text, together);
    }
}

static void move_group(const placement *p, const wf_tensor_group *group)
{
    optimizer *o = p->o;
    const wf_term *l1 = wf_layout_alias(&o->aliases, wf_layout_buffer_type(o->module, WF_SPACE_L1));
    WF_EACH (wf_tensor *, member, group->members) {
        weft_value *value = (*member)->value;
        const wf_term *type = type_in_l1(p, value->type, l1);
        const wf_term *layout = wf_layout_alias(&o->aliases, wf_tensor_encoding(type));
        wf_value_set_type(value, wf_term_with_child(type, 1, layout));
        p->has_moved[(*member)->index] = true;
    }
}

static void update_preparers(const placement *p)
{
    const wf_graph *graph = p->lifetimes->graph;
    WF_EACH (const wf_node, node, graph->nodes) {
        const wf_tensor *input = wf_operand_tensor(graph, node->op, 0);
        if (wf_is_convolution(node->row) && input && p->has_moved[input->index])
            wf_prepare_anew(p->o->arena, &p->o->preparers, node->op);
    }
}

/* The one tensor that is left keeps the later of the two deallocations, and none if either tensor
 * outlives the function. */
static void remove_copy(const placement *p, weft_op *copy, const wf_tensor *from,
                        const wf_tensor *to)
{
    wf_tensor_life *lives = p->lifetimes->lives;
    weft_op *first = lives[from->index].deallocate, *second = lives[to->index].deallocate;
    weft_op *kept = first && second ? (first->position > second->position ? first : second) : NULL;
    if (first && first != kept)
        wf_op_erase(first);
    if (second && second != kept)
        wf_op_erase(second);
    lives[from->index].deallocate = kept;
    wf_replace_uses(to->value, from->value);
    wf_op_erase(copy);
}

static void remove_idle_copies(const placement *p)
{
    const wf_graph *graph = p->lifetimes->graph;
    wf_number_ops(graph->func);
    WF_EACH (const wf_node, node, graph->nodes) {
        weft_op *op = node->op;
        if (!op->block || !wf_ttnn_only_moves(op))
            continue;
        const wf_tensor *from = wf_operand_tensor(graph, op, 0), *to = node->results[0];
        if (!from || !to || !(p->has_moved[from->index] || p->has_moved[to->index]) ||
            !wf_same(from->value->type, to->value->type))
            continue;
        remark(p, op, "removed: %s is in interleaved L1 already",
               wf_spell_value(p->o->arena, from->value));
        remove_copy(p, op, from, to);
        p->has_moved[from->index] = true; /* for the copies that read the result until now */
    }
}

/* Returns whether anything moved. `taken` gets the bytes of what did. */
static bool place(placement *p, int64_t *taken)
{
    wf_arena *arena = p->o->arena;
    const wf_tensor_lifetimes *l = p->lifetimes;
    p->candidates = wf_l1_candidates_of(arena, p->usage, &p->o->preparers);
    p->l1_types = WF_NEW_ARRAY(arena, const wf_term *, l->graph->tensors.count);
    p->has_moved = WF_NEW_ARRAY(arena, bool, l->graph->tensors.count);
    p->costed_for = WF_NEW_ARRAY(arena, size_t, l->graph->nodes.count);
    for (size_t i = 0; i < l->graph->nodes.count; i++)
        p->o->node_of[l->graph->nodes.items[i].op->id] = i;
    WF_VEC(wf_knapsack_item) items = {0};
    for (size_t i = 0; i < p->candidates.groups.count; i++)
        if (!p->candidates.groups.items[i].obstacle)
            WF_PUSH(arena, items, item_for(p, i));
    if (items.count)
        wf_fill_knapsack(arena, items.items, items.count, taken, l->graph->nodes.count,
                         l->graph->device->l1_bytes);
    bool any_moved = false;
    size_t next_item = 0;
    WF_EACH (const wf_tensor_group, group, p->candidates.groups) {
        wf_knapsack_item item = group->obstacle ? (wf_knapsack_item){0} : items.items[next_item++];
        if (wf_wants_remarks(p->o->module))
            explain(p, group, &item);
        if (item.chosen)
            move_group(p, group);
        any_moved |= item.chosen;
    }
    return any_moved;
}

static void optimize_function(optimizer *o, const wf_function_usage *usage, bool is_wanted)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    placement p = {
        .o = o, .chip = wf_chip_of(&o->chips, l->graph->func), .usage = usage, .lifetimes = l};
    const int64_t *before = l1_taken(&p);
    int64_t *taken = wf_duplicate(o->arena, before, l->graph->nodes.count * sizeof *before);
    if (is_wanted && !wf_baseline_of(l->graph->func))
        wf_set_baseline(l->graph->func, (wf_baseline){usage->total.cycles, usage->peak});
    if (is_wanted && place(&p, taken)) {
        update_preparers(&p);
        wf_add_deallocations(o->arena, l, p.has_moved);
        remove_idle_copies(&p);
    }
    int64_t *live = WF_NEW_ARRAY(o->arena, int64_t, l->graph->nodes.count);
    for (size_t i = 0; i < l->graph->nodes.count; i++)
        live[i] = wf_add(usage->at[i].live_bytes, taken[i] - before[i]);
    wf_hold_for_callees(usage, live, o->held_by_callers);
}

static bool runs_ttnn(const wf_function_usage *usage)
{
    WF_EACH (const wf_node, node, usage->lifetimes.graph->nodes)
        if (wf_is_ttnn_op(node->op))
            return usage->placed_count > 0;
    return false;
}

static bool optimize_layouts(wf_pass_run *run)
{
    wf_arena *arena = run->arena;
    const wf_tensor_usages *usages = wf_tensor_usages_of(arena, run->module);
    if (!usages)
        return false;
    size_t count = usages->callees_first.count;
    optimizer o = {.module = run->module,
                   .arena = arena,
                   .aliases = wf_layout_aliases_of(arena, run->module),
                   .chips = wf_chips_of(arena, run->module),
                   .preparers = wf_preparers_of(arena, usages),
                   .held_by_callers = WF_NEW_ARRAY(arena, int64_t, count),
                   .shards = run->options[0].number,
                   .node_of = WF_NEW_ARRAY(arena, size_t, run->module->op_count)};
    bool *is_wanted = WF_NEW_ARRAY(arena, bool, count), has_ttnn = false;
    wf_map warned = {.arena = arena}, sharded = {.arena = arena};
    wf_op_vec wanted = {0};
    WF_EACH (weft_op *, func, run->functions) {
        const wf_function_usage *usage = wf_usage_of_function(usages, *func);
        if (!runs_ttnn(usage))
            continue;
        has_ttnn = true;
        is_wanted[usage->index] = !wf_only_sets_up(usage);
        if (is_wanted[usage->index]) {
            wf_warn_of_uncounted_tensors(usage, false, &warned);
            WF_PUSH(arena, wanted, *func);
        } else {
            wf_op_remark(*func, "this function only sets up, so its tensors stay where they are");
        }
    }
    if (!has_ttnn && run->functions.count)
        wf_op_warning(run->functions.items[0],
                      "--optimize-layouts found no TTNN ops on tensors with layouts, and changes "
                      "nothing; for TTIR use --assign-layouts or --plan");
    for (size_t i = count; i-- > 0;)
        optimize_function(&o, usages->callees_first.items[i], is_wanted[i]);
    WF_EACH (weft_op *, func, run->functions)
        for (weft_op *op = *func; op; op = wf_next_in_function(op, *func))
            wf_update_config(arena, op);
    if (o.shards && !wf_choose_shards(run, wanted, &sharded))
        return false;
    WF_EACH (const pending_remark, pending, o.remarks)
        if (!wf_map_get(&sharded, WF_KEY(pending->func->id)))
            wf_op_remark(pending->op, "%s", pending->text);
    return true;
}

const wf_pass wf_pass_optimize_layouts = {
    .name = "optimize-layouts",
    .summary = "Move the results of TTNN ops from DRAM to L1 where they fit",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = optimize_layouts,
};
