/* All combinations of places would be far too many. So one operand, the lead, tries each of its
 * shardings; the other operands are interleaved or lie like it; and the result tries each of its
 * own unless the rule ties it to the lead's grid. The rules then sift what is proposed. */
#include "shard/choices.h"

#include "ir/module.h"
#include "shard/matmul.h"
#include "shard/rules.h"

enum {
    MOST_OPTIONS = 5,       /* for one slot, given the places of the lead and of the result */
    MOST_COMBINATIONS = 32, /* of those; past that, all operands take the same kind of place */
    DEEPEST_BLOCK = 32,     /* of a matmul, in tiles: hardly any timing has a deeper one */
    SURE_GAIN = 50,      /* in timings deeper is faster, so a shallower one must gain this part */
    LEANER_BY = 3,       /* a slower matmul config is kept if it takes so much less L1 */
    SMALL_SHARE = 16,    /* buffers within this part of L1 need no leaner alternative */
    ACTIVATION_SHARE = 4 /* a convolution's block of activations may take this part of L1 */
};

typedef struct options {
    uint32_t items[MOST_OPTIONS];
    size_t count;
} options;

typedef struct proposer {
    wf_arena *arena;
    const wf_flow_step *step;
    const wf_rule *rule;
    const wf_device *device;
    wf_op_specs specs, standing;
    wf_placed_op priced;
    int64_t usual_scratch;
    bool knows_form, has_shards; /* as it stands */
    bool can_be_view;
    size_t lead;      /* the slot of that operand, or SIZE_MAX */
    uint32_t *places; /* by slot: what is proposed */
    options *options; /* by operand */
    wf_choices *choices;
} proposer;

static const wf_place *place_in(const proposer *p, size_t slot, uint32_t place)
{
    return wf_place_at(p->step->slots[slot].value, place);
}

static const wf_tensor_spec **spec_at(const wf_op_specs *specs, size_t slot)
{
    return slot < specs->operand_count ? &specs->operands[slot]
                                       : &specs->results[slot - specs->operand_count];
}

static wf_layout_set allowed_in(const proposer *p, size_t slot)
{
    return slot >= p->step->operand_count ? p->rule->results
           : slot                         ? p->rule->others
                                          : p->rule->first;
}

/* Whether the slot has one place only. */
static bool is_pinned(const proposer *p, size_t slot)
{
    bool is_dictated = slot < p->step->operand_count ? wf_has_operand(p->rule->dictated, slot)
                                                     : p->rule->dictates_results;
    return !p->step->slots[slot].value || (is_dictated && (*spec_at(&p->standing, slot))->layout);
}

/* ---- One proposal ---- */

/* Returns the L1 that its values take. */
static int64_t suppose(proposer *p)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < p->step->slot_count; i++) {
        if (!p->step->slots[i].value)
            continue;
        const wf_place *place = place_in(p, i, p->places[i]);
        size_t operands = p->step->operand_count;
        *spec_at(&p->specs, i) = &place->spec;
        *(i < operands ? &p->priced.operands[i] : &p->priced.results[i - operands]) = place->priced;
        bytes = wf_max(bytes, place->l1_bytes);
    }
    return bytes;
}

static bool any_sharded(const wf_op_specs *specs)
{
    for (size_t i = 0; i < specs->operand_count + specs->result_count; i++)
        if ((*spec_at(specs, i))->layout)
            return true;
    return false;
}

/* Only tt-metal knows a convolution's buffers. These are the ones that it cannot do without: a
 * block of weights, and one of activations both in rows and in tiles. With height shards a block
 * spans one row of the window, and else all of it. */
static void add_convolution_buffers(const proposer *p, wf_shard_choice *choice)
{
    const wf_op_specs *op = &p->specs;
    const wf_tensor_spec *in = op->operands[0], *out = op->results[0];
    int64_t tile = out->cell.bytes,
            window = wf_mul(op->attrs.window_rows, op->attrs.window_columns);
    int64_t channels =
        wf_ceil_div(wf_ceil_div(wf_spec_size(in, 0), out->cell.width), out->grid_columns);
    int64_t depth =
        wf_mul(channels, out->layout == WF_HEIGHT_SHARDED ? op->attrs.window_columns : window);
    int64_t weight = wf_is_tile(op->operands[1]->cell) ? op->operands[1]->cell.bytes : tile;
    int64_t row = window == 1 ? 0 : wf_mul(wf_mul(depth, tile), 2), rows = out->shard_rows;
    if (out->layout != WF_WIDTH_SHARDED &&
        wf_mul(row, rows) > p->device->l1_bytes / ACTIVATION_SHARE) {
        rows = 1;
        choice->act_block_h = out->cell.height;
    }
    choice->scratch = wf_add(wf_mul(wf_mul(depth, out->shard_columns), weight), wf_mul(row, rows));
    /* It gathers each core's pixels and their neighbours into a new tensor. */
    int64_t spread =
        wf_ceil_div(wf_mul(wf_mul(in->rows, in->columns), in->cell.bytes), out->cores.cores);
    choice->halo = window == 1 && in->layout ? 0 : spread;
}

static bool is_within(int64_t figure, int64_t limit)
{
    return figure != WF_UNKNOWN && figure <= limit;
}

/* With the config that the specs have. False if it is beyond any device. */
static bool price(proposer *p, wf_shard_choice *choice)
{
    const wf_op_specs *op = &p->specs;
    choice->is_view = op->is_view;
    if (op->is_view)
        return true;
    p->priced.config = op->config;
    int64_t cycles = wf_placed_cost(&p->priced).cycles;
    if (!is_within(cycles, WF_MOST_CYCLES))
        return false;
    bool has_gap = cycles && p->priced.work.given_cycles == WF_UNKNOWN;
    choice->cycles = cycles + (has_gap ? p->device->gap_cycles : 0);
    wf_shard_rule rule = op->row->shards;
    int64_t buffers = rule == WF_SHARDS_MATMUL ? wf_matmul_scratch_bytes(op) : 0;
    choice->scratch = buffers ? buffers : p->usual_scratch;
    if (rule == WF_SHARDS_CONVOLUTION && op->operand_count > 1 && op->result_count &&
        op->results[0]->cores.count && wf_is_tile(op->results[0]->cell))
        add_convolution_buffers(p, choice);
    else if (op->operand_count && op->operands[0]->layout)
        choice->scratch =
            wf_add(choice->scratch,
                   wf_mul(wf_spec_l1_bytes(op->operands[0], p->device), p->rule->spare_shards));
    return is_within(choice->scratch, WF_MOST_CYCLES) && is_within(choice->halo, WF_MOST_CYCLES);
}

static void keep(proposer *p, wf_shard_choice choice)
{
    choice.places = wf_duplicate(p->arena, p->places, p->step->slot_count * sizeof *p->places);
    WF_PUSH(p->arena, *p->choices, choice);
}

/* A deeper block waits less often and takes more L1. The fastest is kept, and leaner ones for when
 * other tensors need the room. */
static void keep_matmul_configs(proposer *p, int64_t limit)
{
    wf_matmul_config configs[DEEPEST_BLOCK];
    wf_shard_choice priced[DEEPEST_BLOCK];
    size_t count = 0;
    for (int64_t depth = DEEPEST_BLOCK; depth > 0; depth = p->specs.config.in0_block_w - 1) {
        configs[count] = p->specs.config = wf_matmul_config_for(&p->specs, depth);
        priced[count] = (wf_shard_choice){.has_new_config = true};
        count += price(p, &priced[count]);
    }
    while (limit > 0) {
        size_t best = count;
        for (size_t i = 0; i < count; i++)
            if (priced[i].scratch <= limit &&
                (best == count ||
                 priced[i].cycles < priced[best].cycles - priced[best].cycles / SURE_GAIN))
                best = i;
        if (best == count)
            return;
        priced[best].matmul_config = wf_duplicate(p->arena, &configs[best], sizeof *configs);
        keep(p, priced[best]);
        bool is_small = priced[best].scratch <= p->device->l1_bytes / SMALL_SHARE;
        limit = is_small ? 0 : priced[best].scratch / LEANER_BY;
    }
}

static bool is_view(const proposer *p)
{
    if (!p->can_be_view)
        return false;
    const wf_place *from = place_in(p, 0, p->places[0]);
    const wf_place *to = place_in(p, p->step->operand_count, p->places[p->step->operand_count]);
    return wf_lie_alike(&from->spec, &to->spec) &&
           (!from->spec.layout || (!from->own_type && !to->own_type));
}

/* Supposes the proposal with the configs that weft would write for it, and asks the rules. */
static int64_t judge(proposer *p, wf_shard_verdict *verdict)
{
    int64_t bytes = suppose(p);
    bool has_shards = any_sharded(&p->specs);
    p->specs.is_view = is_view(p);
    p->specs.config = p->standing.config;
    if (p->specs.row->shards == WF_SHARDS_MATMUL && (has_shards || p->has_shards))
        p->specs.config = wf_matmul_config_for(&p->specs, 1);
    WF_PREFER(verdict, !has_shards || p->knows_form,
              "weft does not know all of its op's attributes");
    wf_judge_op(verdict, &p->specs);
    return bytes;
}

static void propose(proposer *p)
{
    wf_shard_verdict verdict = {0};
    int64_t bytes = judge(p, &verdict);
    if (verdict.breach)
        return;
    static const wf_matmul_config no_config = {0};
    wf_shard_choice choice = {.has_new_config = p->has_shards || any_sharded(&p->specs)};
    bool is_matmul = choice.has_new_config && p->specs.row->shards == WF_SHARDS_MATMUL;
    choice.matmul_config = is_matmul ? &no_config : NULL;
    if (is_matmul && p->specs.config.kernel)
        keep_matmul_configs(p, p->device->l1_bytes - bytes);
    else if (price(p, &choice))
        keep(p, choice);
}

/* What the file has needs only to be legal: tt-mlir may have asked tt-metal about it. */
static void propose_as_it_stands(proposer *p)
{
    wf_shard_verdict verdict = {0};
    wf_judge_op(&verdict, &p->standing);
    p->choices->stands_refused = verdict.breach == WF_REFUSED;
    for (size_t i = 0; i < p->step->slot_count; i++)
        p->places[i] = p->step->slots[i].place;
    suppose(p);
    p->specs.config = p->standing.config;
    p->specs.is_view = p->standing.is_view;
    wf_shard_choice choice = {0};
    if (!p->choices->stands_refused && price(p, &choice))
        keep(p, choice);
}

/* ---- All proposals ---- */

static void add_option(options *list, uint32_t place)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == place)
            return;
    if (place != WF_NO_PLACE)
        list->items[list->count++] = place;
}

static uint32_t place_like(const proposer *p, size_t slot, const wf_tensor_spec *other)
{
    const wf_flow_value *value = p->step->slots[slot].value;
    if (!other->layout)
        return other->space == WF_SPACE_L1 ? WF_IN_L1 : WF_IN_DRAM;
    bool can = wf_has_layout(allowed_in(p, slot), other->layout) &&
               (p->rule->takes_rows || wf_is_tile(wf_place_at(value, WF_IN_DRAM)->spec.cell));
    return can ? wf_place_like(value->places, other) : WF_NO_PLACE;
}

/* Interleaved, or on the grid of `pattern` if that is not NULL. */
static options options_for(const proposer *p, size_t index, const wf_tensor_spec *pattern)
{
    const wf_slot *slot = &p->step->slots[index];
    options list = {{slot->place}, is_pinned(p, index)};
    if (list.count)
        return list;
    add_option(&list, slot->value->home);
    /* Staging what is in DRAM anyway would read it no less often. */
    if (!slot->value->is_given)
        add_option(&list, WF_IN_L1);
    if (pattern)
        add_option(&list, place_like(p, index, pattern));
    if (place_in(p, index, slot->place)->own_type)
        add_option(&list, slot->place);
    return list;
}

/* The places of the results are set, and `lead` is that operand's unless it is WF_NO_PLACE. */
static void propose_operands(proposer *p, uint32_t lead, const wf_tensor_spec *pattern)
{
    size_t count = p->step->operand_count, combinations = 1;
    for (size_t i = 0; i < count; i++) {
        bool is_lead = i == p->lead;
        p->options[i] = is_lead && lead != WF_NO_PLACE
                            ? (options){{lead}, 1}
                            : options_for(p, i, is_lead ? NULL : pattern);
        if (combinations <= MOST_COMBINATIONS)
            combinations *= p->options[i].count;
    }
    bool are_alike = combinations > MOST_COMBINATIONS;
    for (size_t number = 0; number < (are_alike ? MOST_OPTIONS : combinations); number++) {
        size_t digits = number;
        for (size_t i = 0; i < count; i++) {
            const options *list = &p->options[i];
            size_t digit = are_alike ? (number < list->count ? number : list->count - 1)
                                     : digits % list->count;
            p->places[i] = list->items[digit];
            digits /= list->count;
        }
        propose(p);
    }
}

/* Any further results lie like the first. False if one cannot. */
static bool set_results(proposer *p, uint32_t place, const wf_tensor_spec **first)
{
    size_t result = p->step->operand_count;
    *first = NULL;
    for (size_t i = result; i < p->step->slot_count; i++) {
        const wf_slot *slot = &p->step->slots[i];
        p->places[i] = is_pinned(p, i) ? slot->place : *first ? place_like(p, i, *first) : place;
        if (p->places[i] == WF_NO_PLACE)
            return false;
        if (i == result)
            *first = slot->value ? &place_in(p, i, p->places[i])->spec : p->standing.results[0];
    }
    return true;
}

static void propose_with_result(proposer *p, uint32_t lead, uint32_t place)
{
    const wf_tensor_spec *result, *pattern = NULL;
    if (!set_results(p, place, &result))
        return;
    if (lead != WF_NO_PLACE)
        pattern = &place_in(p, p->lead, lead)->spec;
    else if (p->rule->keeps_grid && result && result->layout)
        pattern = result;
    propose_operands(p, lead, pattern);
}

/* Whether a slot tries this place among all of its list. */
static bool is_worth_trying(const proposer *p, size_t slot, uint32_t index)
{
    const wf_place *place = place_in(p, slot, index);
    return (!place->own_type || index == p->step->slots[slot].place) &&
           wf_has_layout(allowed_in(p, slot), place->spec.layout);
}

static void propose_results(proposer *p, uint32_t lead)
{
    size_t slot = p->step->operand_count;
    if (slot == p->step->slot_count || is_pinned(p, slot)) {
        propose_with_result(p, lead, WF_IN_DRAM);
        return;
    }
    const wf_tensor_spec *input = lead == WF_NO_PLACE ? NULL : &place_in(p, p->lead, lead)->spec;
    if (input && p->rule->keeps_grid) {
        options list = options_for(p, slot, input);
        WF_EACH (const uint32_t, place, list)
            propose_with_result(p, lead, *place);
        return;
    }
    size_t count = p->step->slots[slot].value->places->all.count;
    for (uint32_t place = 0; place < count; place++)
        if (is_worth_trying(p, slot, place))
            propose_with_result(p, lead, place);
}

static size_t lead_of(const proposer *p)
{
    size_t lead = SIZE_MAX;
    int64_t most = 0;
    for (size_t i = 0; i < p->step->operand_count; i++) {
        const wf_tensor_spec *in = p->standing.operands[i];
        bool may_lead = allowed_in(p, i) && !is_pinned(p, i) &&
                        (wf_is_tile(in->cell) || p->rule->takes_rows) &&
                        (!p->rule->dictated || wf_has_operand(p->rule->dictated, i));
        if (may_lead && in->rows * in->columns > most) {
            lead = i;
            most = in->rows * in->columns;
        }
    }
    return lead;
}

/* What the rules say of a result in one place, with operands that suit it if any do. */
static const char *objection_to(proposer *p, uint32_t place)
{
    const wf_tensor_spec *result;
    if (!set_results(p, place, &result) || !result)
        return "its op's other results cannot lie so";
    for (size_t i = 0; i < p->step->operand_count; i++) {
        bool follows = p->rule->keeps_shards || wf_has_operand(p->specs.row->like_result, i);
        uint32_t like = follows && !is_pinned(p, i) ? place_like(p, i, result) : WF_NO_PLACE;
        p->places[i] = like == WF_NO_PLACE ? options_for(p, i, NULL).items[0] : like;
    }
    wf_shard_verdict verdict = {.arena = p->arena};
    judge(p, &verdict);
    return verdict.message;
}

static void find_objections(proposer *p)
{
    size_t slot = p->step->operand_count;
    if (slot == p->step->slot_count || is_pinned(p, slot))
        return;
    const wf_places *places = p->step->slots[slot].value->places;
    uint32_t sample = WF_NO_PLACE;
    for (uint32_t i = (uint32_t)places->all.count; i-- > 0;)
        if (places->all.items[i]->spec.layout &&
            (sample == WF_NO_PLACE || is_worth_trying(p, slot, i)))
            sample = i;
    p->choices->why_not_l1 = objection_to(p, WF_IN_L1);
    if (sample != WF_NO_PLACE)
        p->choices->why_no_shards = objection_to(p, sample);
    else if (!wf_is_tile(p->standing.results[0]->cell))
        p->choices->why_no_shards = "it is stored in rows, and not in tiles";
}

static void propose_all(wf_arena *arena, const wf_shard_flow *flow, const wf_flow_step *step,
                        wf_choices *choices)
{
    const wf_node *node = step->node;
    const wf_device *device = flow->chip->device;
    proposer p = {arena,
                  step,
                  wf_rule_of(node->row),
                  device,
                  wf_op_specs_of(arena, node, flow->chip),
                  wf_op_specs_of(arena, node, flow->chip),
                  wf_placed_op_of(arena, node->row, node->op, device),
                  .knows_form = wf_knows_form(node->row, node->op),
                  .places = WF_NEW_ARRAY(arena, uint32_t, step->slot_count),
                  .options = WF_NEW_ARRAY(arena, options, step->operand_count),
                  .choices = choices};
    wf_node_cost(node, device, &p.usual_scratch);
    p.has_shards = any_sharded(&p.standing);
    p.lead = lead_of(&p);
    const wf_flow_value *from = step->slots[0].value;
    const wf_flow_value *to =
        wf_reshaped_tensor(node) ? step->slots[step->operand_count].value : NULL;
    p.can_be_view = from && to && wf_same_storage(from->places->type, to->places->type, device);
    /* It comes first, so that it wins a tie. */
    propose_as_it_stands(&p);
    p.specs.attrs.shard_layout = WF_STR("");
    propose_results(&p, WF_NO_PLACE);
    size_t count = p.lead == SIZE_MAX ? 0 : step->slots[p.lead].value->places->all.count;
    for (uint32_t lead = 0; lead < count; lead++)
        if (place_in(&p, p.lead, lead)->spec.layout && is_worth_trying(&p, p.lead, lead))
            propose_results(&p, lead);
    if (wf_wants_remarks(wf_module_of(node->op)))
        find_objections(&p);
}

/* All that the choices of a step depend on. */
static wf_str key_of(wf_text *key, const wf_flow_step *step)
{
    const weft_op *op = step->node->op;
    const void *whole[] = {op->name, op->properties, op->attributes};
    key->length = 0;
    wf_put_bytes(key, whole, sizeof whole);
    for (size_t i = 0; i < step->slot_count; i++) {
        const wf_flow_value *value = step->slots[i].value;
        const weft_value *own =
            i < op->operand_count ? wf_operand(op, i) : wf_result(op, i - op->operand_count);
        const uint32_t parts[] = {own->type ? wf_canonical(own->type)->id : 0,
                                  i < op->operand_count, value ? 1U + value->is_given : 0,
                                  value ? value->home : 0};
        wf_put_bytes(key, parts, sizeof parts);
    }
    return wf_text_str(key);
}

static const wf_choices *only_choice(wf_arena *arena, const wf_flow_step *step)
{
    wf_choices *choices = WF_NEW(arena, wf_choices);
    uint32_t *places = WF_NEW_ARRAY(arena, uint32_t, step->slot_count);
    for (size_t i = 0; i < step->slot_count; i++)
        places[i] = step->slots[i].place;
    WF_PUSH(arena, *choices, (wf_shard_choice){places, .cycles = step->cycles});
    return choices;
}

const wf_choices **wf_choices_of(wf_arena *arena, const wf_shard_flow *flow)
{
    const wf_choices **all = WF_NEW_ARRAY(arena, const wf_choices *, flow->steps.count);
    wf_map known = {.arena = arena};
    wf_text key = {.arena = arena};
    for (size_t i = 0; i < flow->steps.count; i++) {
        const wf_flow_step *step = &flow->steps.items[i];
        if (!step->slots || !wf_has_shard_rules(step->node)) {
            all[i] = only_choice(arena, step);
            continue;
        }
        void **slot = wf_map_slot(&known, key_of(&key, step));
        if (!*slot) {
            *slot = WF_NEW(arena, wf_choices);
            propose_all(arena, flow, step, *slot);
        }
        all[i] = *slot;
    }
    return all;
}
