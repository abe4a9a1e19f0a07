/* The arithmetic of linalg's ops: a body or a formula, run on each trip of the op's loops. */
#include "dialect/linalg/linalg.h"

#include "dialect/affine.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

#include <math.h>

static const wf_scalar *operand_on_trip(wf_site *site, size_t operand)
{
    const wf_scalar *index[WF_MOST_DIMS], *own[WF_MOST_DIMS];
    wf_terms maps = wf_linalg_maps(site->op);
    for (size_t loop = 0; loop < site->nest->loop_count; loop++)
        own[site->nest->loops[loop].own] = site->trips[loop];
    if (!maps.count)
        wf_follow_axes(site, operand, index);
    for (size_t dim = 0; maps.count && dim < site->nest->inputs[operand].shape.count; dim++) {
        wf_affine_map map = wf_affine_map_of(maps.items[operand]);
        index[dim] = wf_affine_scalar(site, wf_affine_result(&map, dim), own);
        /* The nest has checked only the dims that follow a loop. */
        if (site->nest->inputs[operand].axes[dim].loop == WF_NO_LOOP)
            index[dim] = wf_bounded_index(site->pool, index[dim],
                                          site->nest->inputs[operand].shape.items[dim] - 1);
    }
    return wf_operand_at(site, operand, index);
}

/* The op that a short form names, as in linalg.map { arith.addf } or kind = <add>; or empty. */
static wf_str named_operation(const wf_site *site)
{
    const wf_term *kind = wf_attr(site->op, "kind");
    kind = kind ? kind : wf_attr(site->op, "fun");
    if (kind) {
        wf_str word = wf_dialect_body(kind);
        word.length -= wf_str_ends(word, "_signed") ? strlen("_signed") : 0;
        return wf_str_of(wf_format(site->pool->arena, "linalg.%.*s", WF_STR_ARG(word)));
    }
    if (!wf_descriptor_of(site->op)->linalg->has_own_body || !wf_syntax(site->op))
        return WF_STR("");
    wf_str rest = wf_text_of(wf_syntax(site->op));
    while (rest.length && !wf_is_letter(rest.data[0]))
        rest = wf_str_slice(rest, 1, rest.length);
    size_t length = 0;
    while (length < rest.length && wf_is_word(rest.data[length]))
        length++;
    return wf_str_slice(rest, 0, length);
}

static const wf_scalar *by_formula(wf_site *site, const wf_scalar *so_far)
{
    const weft_op *op = site->op;
    const wf_linalg_row *own = wf_descriptor_of(op)->linalg;
    wf_str name = named_operation(site);
    const wf_op_row *row =
        (name.length ? wf_describe(wf_module_of(op)->context, name) : wf_descriptor_of(op))->row;
    wf_formula_inputs inputs = {.so_far = so_far,
                                .result = site->type,
                                .adds_as_or = site->type == WF_BOOLEAN && !own->has_own_body};
    /* A named op first casts its ins to the type of its out. */
    bool is_signed = !wf_str_is(wf_dialect_body(wf_attr(op, "cast")), "cast_unsigned") &&
                     !wf_str_ends(wf_str_of(op->name->full), "_unsigned");
    size_t next = 0;
    if (own->has_own_body && own->accumulates)
        inputs.operands[next++] = so_far;
    for (size_t i = 0; i < wf_linalg_in_count(op) && next < WF_FORMULA_OPERANDS; i++) {
        bool is_window_only = own->accumulates && !own->is_multiply_add && i == 1;
        const wf_scalar *value = is_window_only ? so_far : operand_on_trip(site, i);
        bool is_cast = !own->has_own_body && value->type != site->type &&
                       !(value->type == WF_BOOLEAN && wf_linalg_in_count(op) == 3);
        inputs.operands[next++] =
            is_cast ? wf_convert(site->pool, wf_with_sign(site->pool, value, is_signed), site->type)
                    : value;
    }
    if (own->is_multiply_add && next == WF_FORMULA_OPERANDS)
        for (size_t i = 0; i < 2; i++)
            inputs.operands[i] =
                wf_apply(site->pool, WF_S_SUB, inputs.operands[i], inputs.operands[2 + i]);
    /* With a sign, true is -1, and so less than false. */
    for (size_t i = 0; inputs.adds_as_or && i < next; i++)
        inputs.operands[i] = wf_with_sign(site->pool, inputs.operands[i], true);
    if (inputs.adds_as_or)
        inputs.so_far = wf_with_sign(site->pool, so_far, true);
    if (name.length) {
        wf_str_split(&name, '.');
        inputs.name = name;
    }
    return wf_site_formula(site, row, inputs);
}

static void run_body(wf_site *site, const wf_scalar **values)
{
    const weft_op *op = site->op;
    const weft_block *body = wf_body(op);
    size_t ins = wf_linalg_in_count(op), count = body->arguments.count;
    if ((count != ins && count != op->operand_count) ||
        body->last->operand_count != op->result_count) {
        wf_give_up(site, "has a body that does not fit its operands");
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (body->arguments.items[i]->uses)
            wf_bind_scalar(site->expander, body->arguments.items[i],
                           i < ins ? operand_on_trip(site, i) : values[i - ins]);
    for (const weft_op *inner = wf_walk_next(op, op); inner; inner = wf_walk_next(inner, op))
        for (size_t loop = 0; wf_tag_of(inner) == WF_LINALG_INDEX && loop < site->nest->loop_count;
             loop++)
            if (wf_int_or(wf_attr(inner, "dim"), -1) == (int64_t)site->nest->loops[loop].own)
                wf_bind_scalar(site->expander, wf_result(inner, 0), site->trips[loop]);
    wf_run_scalar_block(site->expander, body);
    for (size_t i = 0; i < op->result_count; i++)
        values[i] = wf_element_at(site->expander, wf_operand(body->last, i), NULL);
}

const wf_scalar *wf_linalg_element(wf_site *site)
{
    const weft_op *op = site->op;
    if (op->result_count > WF_MOST_ADDENDS || (!wf_body(op) && op->result_count > 1))
        return wf_give_up(site, "has too many results");
    for (size_t i = 0, out = wf_linalg_in_count(op); i < op->result_count; i++, out++) {
        wf_number_type type;
        wf_number_type_of(wf_result(op, i)->type, &type);
        site->results[i] = wf_linalg_reads_out(op, out) ? wf_operand_at(site, out, site->trips)
                                                        : wf_constant(site->pool, type, 0);
    }
    wf_folding f = wf_open_reductions(site, site->results, op->result_count, 0);
    if (wf_body(op))
        run_body(site, f.values);
    else
        f.values[0] = by_formula(site, f.values[0]);
    memcpy((void *)site->results, (const void *)wf_close_loops(site->pool, &f),
           op->result_count * sizeof *site->results);
    return site->results[0];
}

const wf_scalar *wf_linalg_softmax_element(wf_site *site)
{
    wf_pool *pool = site->pool;
    size_t dim = (size_t)wf_int_or(wf_attr(site->op, "dimension"), -1);
    if (dim >= site->nest->rank || site->type != WF_F32)
        return wf_give_up(site, "has a dimension or a type that does not fit");
    const wf_scalar *own = wf_operand_element(site, 0),
                    *folds[] = {wf_real(pool, -INFINITY), wf_real(pool, 0)};
    for (size_t pass = 0; pass < 2; pass++) {
        site->trips[dim] = wf_new_loop(pool, site->nest->loops[dim].extent);
        wf_folding f = wf_open_loops(pool, &site->trips[dim], 1, &folds[pass], 1, 0);
        const wf_scalar *value = wf_operand_element(site, 0);
        f.values[0] = pass ? wf_apply(pool, WF_S_ADD, f.values[0],
                                      wf_call(pool, WF_STR("exp"),
                                              wf_apply(pool, WF_S_SUB, value, folds[0]), NULL))
                           : wf_call(pool, WF_STR("fmax"), value, f.values[0]);
        folds[pass] = wf_close_loops(pool, &f)[0];
    }
    return wf_apply(pool, WF_S_DIV,
                    wf_call(pool, WF_STR("exp"), wf_apply(pool, WF_S_SUB, own, folds[0]), NULL),
                    folds[1]);
}

const wf_scalar *wf_linalg_pack_element(wf_site *site)
{
    const wf_scalar *index[WF_MOST_DIMS], *padding = wf_undefined_element(site);
    for (size_t i = 1; i < site->op->operand_count; i++)
        if (!wf_is_tensor(wf_operand(site->op, i)->type))
            padding = wf_operand_at(site, i, NULL);
    wf_follow_axes(site, 0, index);
    return wf_operand_or(site, 0, index, padding);
}

const wf_scalar *wf_linalg_unpack_element(wf_site *site)
{
    const wf_scalar *index[WF_MOST_DIMS];
    wf_ints inner = wf_op_ints(site->op, "inner_dims_pos"),
            sizes = wf_op_ints(site->op, "static_inner_tiles");
    wf_follow_axes(site, 0, index);
    for (size_t i = 0; i < inner.count; i++)
        index[site->nest->rank + i] =
            wf_modulo(site->pool, site->trips[inner.items[i]], sizes.items[i]);
    return wf_operand_at(site, 0, index);
}
