#include "dialect/element.h"

#include "dialect/tags.h"
#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/floats.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    DEEPEST_CHAIN = 200 /* of ops, each of which takes some frames of the stack */
};

/* ---- Types and literals ---- */

bool wf_number_type_of(const wf_term *type, wf_number_type *number)
{
    static const char *const names[] = {
        [WF_BOOLEAN] = "i1",   [WF_I8] = "i8 si8",    [WF_U8] = "ui8",   [WF_I16] = "i16 si16",
        [WF_U16] = "ui16",     [WF_I32] = "i32 si32", [WF_U32] = "ui32", [WF_INDEX] = "index",
        [WF_I64] = "i64 si64", [WF_U64] = "ui64",     [WF_F32] = "f32"};
    *number = WF_I32;
    if (!type)
        return false;
    type = wf_resolve(
        wf_storage_type(wf_is_tensor(type) || wf_is_memref(type) ? wf_element_type(type) : type));
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        if (wf_str_in_list(wf_text_of(type), names[i])) {
            *number = (wf_number_type)i;
            return true;
        }
    return false;
}

wf_number_type wf_stored_type(wf_number_type type)
{
    return type == WF_BOOLEAN ? WF_U8 : type == WF_INDEX ? WF_I64 : type;
}

const wf_array *wf_array_of_literal(wf_literals *literals, const wf_term *elements, wf_str name)
{
    wf_arena *arena = literals->pool->arena;
    void **slot = wf_map_slot(&literals->arrays, WF_KEY(elements->id));
    wf_number_type type;
    wf_str bytes = *slot || !wf_number_type_of(wf_child(elements, 0), &type)
                       ? (wf_str){NULL, 0}
                       : wf_read_raw_elements(arena, elements);
    if (bytes.data)
        *slot = (void *)wf_literal_array(
            arena, wf_stored_type(type), wf_str_c(arena, name), (const uint8_t *)bytes.data,
            (int64_t)(bytes.length / wf_number_bytes(wf_stored_type(type))));
    return *slot;
}

const wf_scalar *wf_offset_of(wf_pool *pool, const wf_scalar *const *index, wf_ints strides)
{
    wf_sum sum = wf_sum_of(pool, wf_index(pool, 0));
    for (size_t dim = 0; dim < strides.count; dim++)
        wf_sum_add(pool, &sum, index[dim], strides.items[dim]);
    return wf_total(pool, &sum);
}

static const wf_scalar *scalar_literal(wf_site *site)
{
    const weft_value *result = wf_result(site->op, 0);
    double real;
    if (site->type != WF_F32 && wf_constant_value(result) != WF_UNKNOWN)
        return wf_constant(site->pool, site->type, wf_constant_value(result));
    int64_t integer;
    if (site->type != WF_F32 && wf_int_value(wf_attr(site->op, "value"), &integer))
        return wf_constant(site->pool, site->type, integer);
    if (site->type == WF_F32 &&
        wf_parse_float(site->pool->arena, wf_number_text(wf_attr(site->op, "value")), result->type,
                       &real))
        return wf_real(site->pool, (float)real);
    return wf_give_up(site, "has a value that weft cannot read");
}

static const wf_scalar *literal_element(wf_site *site)
{
    const weft_value *result = wf_result(site->op, 0);
    if (!wf_is_tensor(result->type))
        return scalar_literal(site);
    const wf_term *data = wf_literal_of(result);
    const wf_array *array =
        data ? wf_array_of_literal(site->expander->literals, data, wf_name_of(result)) : NULL;
    if (!array || (array->count > 1 && array->count != wf_element_count(result->type)))
        return wf_give_up(site, "has elements that weft cannot read");
    int64_t strides[WF_MAX_RANK];
    wf_row_major_strides(wf_shape(result->type), strides);
    wf_ints used = {strides, array->count > 1 ? wf_shape(result->type).count : 0};
    return wf_load(site->pool, wf_address_of(site->pool, array),
                   wf_offset_of(site->pool, site->trips, used));
}

/* ---- Values ---- */

wf_expander wf_expander_of(wf_literals *literals)
{
    wf_arena *arena = literals->pool->arena;
    literals->pool->slot_count = 0;
    return (wf_expander){literals->pool,   literals,         {.arena = arena}, {.arena = arena},
                         {.arena = arena}, {.arena = arena}, .depth = 0};
}

void wf_bind_tensor(wf_expander *x, const weft_value *value, wf_tensor_place place)
{
    *wf_map_slot(&x->places, WF_KEY(value->id)) =
        wf_duplicate(x->pool->arena, &place, sizeof place);
}

void wf_bind_scalar(wf_expander *x, const weft_value *value, const wf_scalar *scalar)
{
    *wf_map_slot(&x->scalars, WF_KEY(value->id)) = (void *)scalar;
}

const wf_scalar *wf_give_up(wf_site *site, const char *why)
{
    if (!site->expander->stuck) {
        site->expander->stuck = site->op;
        site->expander->why = why;
    }
    return wf_constant(site->pool, site->type, 0);
}

const wf_scalar *wf_site_formula(wf_site *site, const wf_op_row *row, wf_formula_inputs inputs)
{
    wf_str formulas = wf_str_of(row && row->formula ? row->formula : "");
    /* A comparison has one for each predicate. */
    int64_t skipped = wf_str_find(formulas, "|") < formulas.length
                          ? wf_int_or(wf_attr(site->op, "predicate"), INT64_MAX)
                          : 0;
    for (; skipped > 0 && formulas.length; skipped--)
        wf_str_split(&formulas, '|');
    wf_str formula = wf_str_split(&formulas, '|');
    const wf_term *nan_mode = wf_attr(site->op, "nan_mode");
    inputs.ignores_nan = nan_mode && wf_str_find(wf_text_of(wf_resolve(nan_mode)), "IGNORE") <
                                         wf_text_of(wf_resolve(nan_mode)).length;
    if (!inputs.name.data) {
        inputs.name = wf_str_of(site->op->name->full);
        wf_str_split(&inputs.name, '.');
    }
    const wf_scalar *value = formula.length ? wf_apply_formula(site->pool, formula, &inputs) : NULL;
    return value ? value : wf_give_up(site, "has arithmetic that weft does not know");
}

static const wf_scalar *by_row(wf_site *site, const wf_op_row *row)
{
    if (row->element)
        return row->element(site);
    if (row->role == WF_ROLE_LITERAL)
        return literal_element(site);
    wf_formula_inputs inputs = {.result = site->type};
    for (size_t i = 0; row->formula && i < site->op->operand_count && i < WF_FORMULA_OPERANDS; i++)
        inputs.operands[i] = wf_operand_element(site, i);
    return wf_site_formula(site, row, inputs);
}

static bool find_nest(wf_site *site, const wf_op_row *row)
{
    if (!row->loops || !wf_is_tensor(wf_result(site->op, 0)->type))
        return wf_knows_form(row, site->op);
    void **slot = wf_map_slot(&site->expander->nests, WF_KEY(site->op->id));
    if (!*slot)
        *slot = (void *)wf_nest_of(site->pool->arena, row, site->op);
    site->nest = *slot;
    return site->nest != NULL;
}

static const wf_scalar **expand(wf_expander *x, const weft_op *op, const wf_scalar *const *index,
                                size_t rank)
{
    const wf_op_row *row = wf_descriptor_of(op)->row;
    wf_site site = {x, x->pool, op,
                    .results = WF_NEW_ARRAY(x->pool->arena, const wf_scalar *, op->result_count)};
    bool has_types = rank <= WF_MOST_DIMS;
    for (size_t i = op->result_count; i-- > 0;)
        has_types &= wf_number_type_of(wf_result(op, i)->type, &site.type);
    for (size_t dim = 0; has_types && dim < rank; dim++)
        site.trips[dim] = index[dim];
    x->depth++;
    if (!row || !has_types || x->depth > DEEPEST_CHAIN)
        wf_give_up(&site, !row        ? "has arithmetic that weft does not know"
                          : has_types ? "ends too long a chain of ops"
                                      : "has a type that is no integer and no f32");
    else if (!find_nest(&site, row))
        wf_give_up(&site, wf_format(x->pool->arena, "is not understood: %s",
                                    wf_why_unexplained(x->pool->arena, row, op)));
    else if (!x->stuck)
        site.results[0] = by_row(&site, row);
    x->depth--;
    if (x->pool->slot_count >= WF_LOOP_SLOTS)
        wf_give_up(&site, "needs too many loops");
    for (size_t i = 0; i < op->result_count; i++) {
        wf_number_type type;
        wf_number_type_of(wf_result(op, i)->type, &type);
        site.results[i] =
            x->stuck ? wf_constant(x->pool, type, 0) : wf_convert(x->pool, site.results[i], type);
    }
    return site.results;
}

/* The element as the row of its op computes it. */
static const wf_scalar *computed_element(wf_expander *x, const weft_value *result,
                                         const wf_scalar *const *index)
{
    const weft_op *op = wf_value_op(result);
    size_t rank = wf_as(result->type, WF_TENSOR_TYPE) ? wf_shape(result->type).count : 0;
    uint32_t key[1 + WF_MOST_DIMS] = {op->id};
    for (size_t dim = 0; dim < rank && dim < WF_MOST_DIMS; dim++)
        key[1 + dim] = index[dim]->id;
    void **slot = wf_map_slot(&x->known, WF_KEY(key));
    if (!*slot)
        *slot = (void *)expand(x, op, index, rank);
    return ((const wf_scalar **)*slot)[result->index];
}

const wf_scalar *wf_element_at(wf_expander *x, const weft_value *value,
                               const wf_scalar *const *index)
{
    const wf_scalar *scalar = wf_map_get(&x->scalars, WF_KEY(value->id));
    const wf_tensor_place *place = wf_map_get(&x->places, WF_KEY(value->id));
    wf_number_type type;
    wf_number_type_of(value->type, &type);
    if (place)
        return wf_convert(
            x->pool, wf_load(x->pool, place->address, wf_offset_of(x->pool, index, place->strides)),
            type);
    if (scalar || value->is_result)
        return scalar ? scalar : computed_element(x, value, index);
    return wf_give_up(&(wf_site){x, x->pool, wf_defining_op(value), .type = type},
                      "has an argument that weft cannot read");
}

bool wf_known_number(const weft_value *value, wf_number *number)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(value->type->module));
    wf_pool pool = wf_pool_in(arena);
    wf_literals literals = {&pool, {.arena = arena}};
    wf_expander x = wf_expander_of(&literals);
    const wf_scalar *index[WF_MOST_DIMS];
    for (size_t dim = 0; dim < WF_MOST_DIMS; dim++)
        index[dim] = wf_index(&pool, 0);
    const wf_scalar *element = wf_element_at(&x, value, index);
    bool is_known = !x.stuck && wf_is_constant(element);
    *number = element->value;
    wf_arena_close(arena);
    return is_known;
}

/* Both sides are computed, since neither can trap. */
static const wf_scalar **run_choice(wf_expander *x, const weft_op *choice)
{
    const wf_scalar **results =
        WF_NEW_ARRAY(x->pool->arena, const wf_scalar *, choice->result_count);
    const weft_block *sides[] = {wf_region(choice, 0)->first, wf_region(choice, 1)->first};
    for (size_t side = 0; side < 2; side++) {
        if (!sides[side] || !sides[side]->last ||
            sides[side]->last->operand_count != choice->result_count)
            return expand(x, choice, NULL, 0);
        wf_run_scalar_block(x, sides[side]);
    }
    for (size_t i = 0; i < choice->result_count; i++) {
        const wf_scalar *condition = wf_element_at(x, wf_operand(choice, 0), NULL),
                        *chosen = wf_element_at(x, wf_operand(sides[0]->last, i), NULL);
        results[i] = wf_select(x->pool, condition, chosen,
                               wf_element_at(x, wf_operand(sides[1]->last, i), NULL));
    }
    return results;
}

void wf_run_scalar_block(wf_expander *x, const weft_block *block)
{
    for (const weft_op *op = block->first; op != block->last; op = op->next) {
        if (!op->result_count || wf_is_tensor(wf_result(op, 0)->type) ||
            wf_tag_of(op) == WF_LINALG_INDEX)
            continue;
        const wf_scalar **results =
            wf_tag_of(op) == WF_SCF_IF ? run_choice(x, op) : expand(x, op, NULL, 0);
        for (size_t i = 0; i < op->result_count; i++)
            wf_bind_scalar(x, wf_result(op, i), results[i]);
    }
}

/* ---- Operands ---- */

const wf_scalar *wf_operand_at(wf_site *site, size_t operand, const wf_scalar *const *index)
{
    return wf_element_at(site->expander, wf_operand(site->op, operand), index);
}

void wf_follow_axes(const wf_site *site, size_t operand, const wf_scalar **index)
{
    wf_pool *pool = site->pool;
    const wf_indexing *in = &site->nest->inputs[operand];
    for (size_t dim = 0; dim < in->shape.count; dim++) {
        const wf_axis *axis = &in->axes[dim];
        const wf_scalar *trip = axis->loop == WF_NO_LOOP ? NULL : site->trips[axis->loop];
        index[dim] = trip ? wf_affine(pool, trip, axis->step, axis->offset) : wf_index(pool, 0);
        if (trip && axis->window != WF_NO_LOOP && site->trips[axis->window])
            index[dim] =
                wf_add_multiple(pool, index[dim], site->trips[axis->window], axis->dilation);
        if (trip && axis->divisor > 1)
            index[dim] = wf_quotient(pool, index[dim], axis->divisor);
    }
}

const wf_scalar *wf_operand_element(wf_site *site, size_t operand)
{
    const wf_scalar *index[WF_MOST_DIMS];
    if (site->nest)
        wf_follow_axes(site, operand, index);
    else if (wf_is_tensor(wf_operand(site->op, operand)->type))
        return wf_give_up(site, "has a tensor where a scalar belongs");
    return wf_operand_at(site, operand, site->nest ? index : NULL);
}

const wf_scalar *wf_bounded_index(wf_pool *pool, const wf_scalar *offset, int64_t most)
{
    return wf_convert(
        pool,
        wf_clamp(pool,
                 offset->type < WF_INDEX
                     ? wf_convert(pool, offset, offset->type == WF_U32 ? WF_I64 : WF_INDEX)
                     : offset,
                 0, most),
        WF_INDEX);
}

const wf_scalar *wf_operand_or(wf_site *site, size_t operand, const wf_scalar *const *index,
                               const wf_scalar *padding)
{
    wf_pool *pool = site->pool;
    wf_ints shape = wf_operand_shape(site->op, operand);
    const wf_scalar *is_inside = wf_constant(pool, WF_BOOLEAN, 1), *bounded[WF_MOST_DIMS] = {0};
    for (size_t dim = 0; dim < shape.count; dim++) {
        is_inside = wf_apply(pool, WF_S_AND, is_inside,
                             wf_apply(pool, WF_S_LE, wf_index(pool, 0), index[dim]));
        is_inside = wf_apply(pool, WF_S_AND, is_inside,
                             wf_apply_int(pool, WF_S_LT, index[dim], shape.items[dim]));
        bounded[dim] = wf_bounded_index(pool, index[dim], shape.items[dim] - 1);
    }
    if (wf_is_integer(is_inside, 0))
        return padding;
    const wf_scalar *inside = wf_operand_at(site, operand, index);
    padding = wf_convert(pool, padding, inside->type);
    if (wf_is_constant(is_inside))
        return inside;
    if (wf_is_plain_read(inside) && wf_is_plain_read(padding))
        return wf_select_place(pool, is_inside, inside, padding);
    return wf_select(pool, is_inside, wf_operand_at(site, operand, bounded), padding);
}

/* ---- Reductions ---- */

wf_folding wf_open_loops(wf_pool *pool, const wf_scalar *const *loops, size_t depth,
                         const wf_scalar *const *firsts, size_t count, int64_t bound)
{
    wf_folding folding = {.depth = depth, .count = count};
    size_t size = count * sizeof *firsts;
    folding.values = wf_duplicate(pool->arena, (const void *)firsts, size);
    for (size_t level = 0; level < depth; level++) {
        const wf_scalar *const *before =
            wf_duplicate(pool->arena, (const void *)folding.values, size);
        for (size_t i = 0; i < count && loops[level]->loops; i++) {
            wf_number_facts facts = wf_facts_of(firsts[i]->type);
            bool is_bounded = bound > 0 && bound <= facts.high / 2 && firsts[i]->type != WF_F32;
            wf_scalar like = {.type = firsts[i]->type,
                              .low = is_bounded ? -bound : facts.low,
                              .high = is_bounded ? bound : facts.high};
            folding.values[i] = wf_carried_by(pool, loops[level], i, &like, 0);
        }
        folding.levels[level] =
            (wf_reduction){loops[level], count, before,
                           wf_duplicate(pool->arena, (const void *)folding.values, size), NULL};
    }
    return folding;
}

wf_folding wf_open_reductions(wf_site *site, const wf_scalar *const *firsts, size_t count,
                              int64_t bound)
{
    const wf_nest *nest = site->nest;
    for (size_t loop = nest->rank; loop < nest->loop_count; loop++)
        site->trips[loop] = wf_new_loop(site->pool, nest->loops[loop].extent);
    return wf_open_loops(site->pool, site->trips + nest->rank, nest->loop_count - nest->rank,
                         firsts, count, bound);
}

const wf_scalar *const *wf_close_loops(wf_pool *pool, wf_folding *folding)
{
    for (size_t level = folding->depth; level-- > 0;) {
        wf_reduction *reduction = &folding->levels[level];
        for (size_t i = 0; i < folding->count; i++)
            folding->values[i] = wf_convert(pool, folding->values[i], reduction->carried[i]->type);
        reduction->nexts = folding->values;
        wf_reduce(pool, *reduction, folding->values);
    }
    return folding->values;
}
