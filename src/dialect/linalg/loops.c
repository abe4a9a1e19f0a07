/* The loops of linalg's ops on tensors. Each op first says, in its own numbers for its loops, which
 * sum of them indexes each dim. That is then turned into a nest in one way for all. */
#include "dialect/linalg/linalg.h"

#include "dialect/arith.h"
#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    MOST_OPERANDS = 32,
    LARGEST_FACTOR = 1 << 20
};

/* What indexes one dim: the constant, plus each loop times its factor. */
typedef struct sum {
    int32_t factors[WF_MOST_DIMS], constant;
    bool is_opaque; /* it is no such sum; a factor only says that it depends on the loop */
} sum;

typedef struct reader {
    wf_nest *nest;
    size_t loop_count;
    size_t numbers[WF_MOST_DIMS]; /* by the op's own loop: the nest's */
    sum sums[MOST_OPERANDS][WF_MOST_DIMS];
} reader;

static size_t rank_of(const reader *r, size_t operand)
{
    return r->nest->inputs[operand].shape.count;
}

static size_t last_operand(const reader *r)
{
    return r->nest->op->operand_count - 1;
}

/* ---- Sums, from each way to give them ---- */

static sum sum_of_result(const wf_affine_map *map, size_t result)
{
    sum s = {.is_opaque = !map->linear && wf_affine_result(map, result).count > 1};
    const int64_t *row = map->linear ? wf_affine_row(map, result) : NULL;
    for (size_t i = 0; row && i <= map->dims; i++) {
        s.is_opaque |= row[i] < 0 || row[i] > LARGEST_FACTOR;
        int32_t value = s.is_opaque ? row[i] != 0 : (int32_t)row[i];
        if (i < map->dims)
            s.factors[i] = value;
        else
            s.constant = value;
    }
    wf_affine_expression items = wf_affine_result(map, result);
    for (size_t i = 0; !row && i < items.count; i++) {
        if (items.items[i].kind == WF_AFFINE_INPUT)
            s.factors[items.items[i].value] = 1;
        else
            s.is_opaque = true;
    }
    return s;
}

static bool read_maps(reader *r, wf_terms maps)
{
    for (size_t i = 0; i < maps.count; i++) {
        wf_affine_map map = wf_affine_map_of(maps.items[i]);
        if (map.dims > WF_MOST_DIMS || map.symbols || map.results != rank_of(r, i))
            return false;
        r->loop_count = map.dims;
        for (size_t dim = 0; dim < map.results; dim++)
            r->sums[i][dim] = sum_of_result(&map, dim);
    }
    return true;
}

/* Strides or dilations, which are all 1 unless they are given. */
static bool read_factors(const weft_op *op, const char *key, size_t count, int64_t *factors)
{
    for (size_t i = 0; i < count; i++)
        factors[i] = 1;
    if (wf_attr(op, key) && !wf_read_ints(wf_attr(op, key), factors, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (factors[i] < 1 || factors[i] > LARGEST_FACTOR)
            return false;
    return true;
}

/* The loops are numbered as their letters first appear in the out and then in the second in, which
 * is the order in which linalg runs the reductions. */
static bool read_letters(reader *r, const char *loops)
{
    wf_str rest = wf_str_of(loops), words[3];
    for (size_t i = 0; i < WF_COUNT_OF(words); i++)
        words[i] = wf_str_split(&rest, ' ');
    char letters[2 * WF_MOST_DIMS] = "";
    size_t windows = 0;
    for (size_t i = WF_COUNT_OF(words); i-- > 0;)
        for (const char *c = words[i].data; c < words[i].data + words[i].length; c++) {
            windows += *c == '*';
            if (wf_is_letter(*c) && !strchr(letters, *c))
                letters[r->loop_count++] = *c;
        }
    int64_t strides[3], dilations[3];
    if (last_operand(r) < 2 || !read_factors(r->nest->op, "strides", windows, strides) ||
        !read_factors(r->nest->op, "dilations", windows, dilations))
        return false;
    for (size_t i = 0, window = 0; i < WF_COUNT_OF(words); i++) {
        size_t operand = i < 2 ? i : last_operand(r);
        if (rank_of(r, operand) != (wf_str_is(words[i], "-") ? 0 : words[i].length))
            return false;
        for (size_t dim = 0; dim < rank_of(r, operand); dim++) {
            int32_t *factors = r->sums[operand][dim].factors;
            if (words[i].data[dim] != '*') {
                factors[strchr(letters, words[i].data[dim]) - letters] = 1;
                continue;
            }
            factors[strchr(letters, "zyx"[3 - windows + window]) - letters] =
                (int32_t)strides[window];
            factors[strchr(letters, "dhw"[3 - windows + window]) - letters] =
                (int32_t)dilations[window];
            window++;
        }
    }
    /* Any other operands are zero points. */
    for (size_t i = 2; i < last_operand(r); i++)
        if (rank_of(r, i))
            return false;
    return true;
}

/* There is a loop for each dim of the largest operand. A smaller one leaves out the loops that the
 * op lists as its `dimensions`, and the in of a transpose is permuted. */
static bool read_lists(reader *r)
{
    const weft_op *op = r->nest->op;
    wf_ints left_out = wf_op_ints(op, "dimensions"), order = wf_op_ints(op, "permutation");
    r->loop_count = (size_t)wf_max((int64_t)rank_of(r, 0), (int64_t)rank_of(r, last_operand(r)));
    for (size_t i = 0; i < op->operand_count; i++) {
        size_t next = 0;
        for (size_t loop = 0; loop < r->loop_count && rank_of(r, i); loop++) {
            bool is_left_out = false;
            WF_EACH (const int64_t, dim, left_out)
                is_left_out |= *dim == (int64_t)loop && rank_of(r, i) < r->loop_count;
            if (is_left_out)
                continue;
            size_t dim = !i && loop < order.count ? (size_t)order.items[loop] : next;
            if (dim >= rank_of(r, i))
                return false;
            r->sums[i][dim].factors[loop] = 1;
            next++;
        }
        if (next != rank_of(r, i))
            return false;
    }
    return true;
}

/* ---- From sums to a nest ---- */

/* The loop that a sum is, with nothing added; or WF_NO_LOOP. */
static size_t plain_loop(const reader *r, const sum *s)
{
    size_t found = WF_NO_LOOP;
    for (size_t loop = 0; loop < r->loop_count; loop++) {
        if (s->factors[loop] > 1 || (s->factors[loop] && found != WF_NO_LOOP))
            return WF_NO_LOOP;
        found = s->factors[loop] ? loop : found;
    }
    return s->is_opaque || s->constant ? WF_NO_LOOP : found;
}

/* The dims of the outs come first, and then the other loops in their own order. */
static bool number_loops(reader *r)
{
    wf_nest *nest = r->nest;
    for (size_t own = 0; own < r->loop_count; own++)
        r->numbers[own] = WF_NO_LOOP;
    for (size_t i = wf_linalg_in_count(nest->op); i <= last_operand(r); i++)
        for (size_t dim = 0; dim < nest->rank; dim++) {
            size_t own =
                wf_has_rank(nest, i, nest->rank) ? plain_loop(r, &r->sums[i][dim]) : WF_NO_LOOP;
            bool is_first = i == wf_linalg_in_count(nest->op);
            if (own == WF_NO_LOOP || r->numbers[own] != (is_first ? WF_NO_LOOP : dim))
                return false;
            r->numbers[own] = dim;
            nest->loops[dim].own = own;
        }
    for (size_t own = 0; own < r->loop_count; own++) {
        for (size_t i = 0; r->numbers[own] == WF_NO_LOOP && i <= last_operand(r); i++)
            for (size_t dim = 0; r->numbers[own] == WF_NO_LOOP && dim < rank_of(r, i); dim++)
                if (plain_loop(r, &r->sums[i][dim]) == own)
                    r->numbers[own] = wf_add_reduction(nest, nest->inputs[i].shape.items[dim]);
        if (r->numbers[own] == WF_NO_LOOP)
            return false;
        nest->loops[r->numbers[own]].own = own;
    }
    return true;
}

/* The parts of the outermost reduction run in the source's order, so that even a float keeps its
 * bits. Those of an inner one do not, which only a sum of integers cannot tell. */
static void allow_cut_reductions(wf_nest *nest)
{
    bool is_exact = wf_linalg_work_of(nest->op, NULL).is_multiply_add &&
                    wf_as(wf_element_type(wf_result(nest->op, 0)->type), WF_INTEGER_TYPE);
    bool is_outermost = true;
    for (wf_nest_loop *loop = nest->loops + nest->rank; loop < nest->loops + nest->loop_count;
         loop++) {
        loop->granule = is_outermost || is_exact;
        is_outermost &= loop->extent == 1;
    }
}

/* A dim follows one loop: the one with the longest steps, and a parallel one before any reduction.
 * What the others add is its halo, and they stay whole. A piece keeps the op's maps, so its part of
 * the operand also begins with what the constant skips. */
static bool make_axis(const reader *r, size_t operand, size_t dim)
{
    wf_nest *nest = r->nest;
    const sum *s = &r->sums[operand][dim];
    wf_axis axis = {WF_NO_LOOP, WF_NO_LOOP, .divisor = 1};
    if (plain_loop(r, s) != WF_NO_LOOP)
        return wf_follow(nest, operand, dim, r->numbers[plain_loop(r, s)]);
    for (size_t loop = 0; loop < nest->loop_count && !s->is_opaque; loop++) {
        int64_t factor = nest->loops[loop].extent > 1 ? s->factors[nest->loops[loop].own] : 0;
        if (factor > axis.step && (loop < nest->rank || axis.loop >= nest->rank)) {
            axis.loop = loop;
            axis.step = factor;
        }
    }
    axis.halo = s->constant + 1 - axis.step;
    for (size_t loop = 0; loop < nest->loop_count; loop++) {
        int64_t factor = s->factors[nest->loops[loop].own];
        if (!factor || loop == axis.loop || nest->loops[loop].extent == 1)
            continue;
        nest->loops[loop].granule = 0;
        axis.window = loop;
        axis.dilation = factor;
        axis.halo += (nest->loops[loop].extent - 1) * factor;
    }
    if (axis.loop == WF_NO_LOOP)
        return true;
    nest->inputs[operand].axes[dim] = axis;
    return nest->loops[axis.loop].extent * axis.step + axis.halo <=
           nest->inputs[operand].shape.items[dim];
}

/* ---- The body ---- */

/* The loop whose linalg.index the value is, or WF_NO_LOOP. */
static size_t loop_of_index(const wf_nest *nest, const weft_value *value)
{
    const weft_op *op = wf_value_op(value);
    for (size_t loop = 0; op && wf_tag_of(op) == WF_LINALG_INDEX && loop < nest->loop_count; loop++)
        if (wf_int_or(wf_attr(op, "dim"), -1) == (int64_t)nest->loops[loop].own)
            return loop;
    return WF_NO_LOOP;
}

/* Whether this operand of an op in the body indexes, in a tensor.extract, a dim that is as long as
 * the loop. That dim is then cut along with the loop. */
static bool is_followed_subscript(const wf_nest *nest, const weft_op *op, size_t operand,
                                  size_t loop)
{
    wf_ints shape = wf_operand_shape(op, 0);
    return wf_tag_of(op) == WF_TENSOR_EXTRACT && operand && operand <= shape.count &&
           shape.items[operand - 1] == nest->loops[loop].extent;
}

/* A tensor that the body reads with tensor.extract follows the loops that index it directly. */
static bool read_captures(wf_nest *nest)
{
    wf_arena *scratch = wf_scratch_open(wf_module_heap(wf_module_of(nest->op)));
    wf_use_vec captures = wf_captures_of(scratch, nest->op);
    bool is_understood = true;
    for (size_t i = 0; i < captures.count; i++) {
        size_t input = nest->op->operand_count + i;
        const weft_op *user = wf_user(captures.items[i]);
        bool is_extract = wf_tag_of(user) == WF_TENSOR_EXTRACT;
        is_understood &= !wf_is_memref(captures.items[i]->value->type);
        for (size_t dim = 0; is_extract && dim < nest->inputs[input].shape.count; dim++) {
            size_t loop = loop_of_index(nest, wf_operand(user, dim + 1));
            if (!wf_follow(nest, input, dim, loop) && nest->inputs[input].shape.items[dim] > 1)
                nest->inputs[input].use = WF_IS_LOOKED_UP;
        }
    }
    wf_arena_close(scratch);
    return is_understood;
}

/* A body may only compute scalars, and choose between them. */
static bool read_body(wf_nest *nest)
{
    for (const weft_op *op = wf_walk_next(nest->op, nest->op); op;
         op = wf_walk_next(op, nest->op)) {
        wf_effect effect = wf_descriptor_of(op)->effect;
        bool is_harmless = wf_region_count(op)
                               ? wf_tag_of(op) == WF_SCF_IF
                               : !op->next || effect == WF_EFFECT_SCALAR ||
                                     effect == WF_EFFECT_PURE || wf_tag_of(op) == WF_TENSOR_EXTRACT;
        if (!is_harmless || (op->result_count && wf_is_tensor(wf_result(op, 0)->type)))
            return false;
        size_t loop = op->result_count == 1 ? loop_of_index(nest, wf_result(op, 0)) : WF_NO_LOOP;
        if (loop != WF_NO_LOOP)
            WF_EACH_USE (use, wf_result(op, 0))
                nest->loops[loop].is_counted |=
                    !is_followed_subscript(nest, wf_user(use), wf_operand_index(use), loop);
    }
    return read_captures(nest);
}

static wf_role role_of(const wf_nest *nest)
{
    for (size_t i = 0; i < nest->input_count; i++)
        if (nest->inputs[i].use == WF_IS_LOOKED_UP)
            return WF_ROLE_MAIN;
    if (nest->loop_count > nest->rank || wf_attr(nest->op, "dimension"))
        return WF_ROLE_MAIN;
    return wf_linalg_work_of(nest->op, NULL).ops ? WF_ROLE_POINTWISE : WF_ROLE_MOVE;
}

bool wf_linalg_loops(wf_nest *nest)
{
    const weft_op *op = nest->op;
    if (!wf_is_linalg_op(op) || op->operand_count > MOST_OPERANDS ||
        wf_linalg_in_count(op) + op->result_count != op->operand_count)
        return false;
    reader r;
    r.nest = nest;
    r.loop_count = 0;
    memset(r.sums, 0, op->operand_count * sizeof *r.sums);
    const char *letters = wf_descriptor_of(op)->linalg->loops;
    bool is_read = wf_linalg_maps(op).count ? read_maps(&r, wf_linalg_maps(op))
                   : letters                ? read_letters(&r, letters)
                                            : read_lists(&r);
    if (!is_read || !number_loops(&r))
        return false;
    allow_cut_reductions(nest);
    for (size_t i = 0; i < op->operand_count; i++) {
        for (size_t dim = 0; dim < rank_of(&r, i); dim++)
            if (!make_axis(&r, i, dim))
                return false;
        if (i >= wf_linalg_in_count(op))
            nest->inputs[i].use =
                wf_linalg_reads_out(op, i) ? WF_IS_ACCUMULATOR : WF_IS_DESTINATION;
    }
    /* A softmax needs all of one dim. */
    int64_t along = wf_int_or(wf_attr(op, "dimension"), -1);
    if (along >= 0 && along < (int64_t)nest->rank)
        nest->loops[along].granule = 0;
    if (wf_body(op) && !read_body(nest))
        return false;
    nest->role = role_of(nest);
    return true;
}

void wf_linalg_piece(const wf_piece *piece)
{
    const wf_nest *nest = piece->nest;
    const weft_op *whole = wf_walk_next(nest->op, nest->op);
    for (weft_op *op = wf_walk_next(piece->op, piece->op); op;
         op = wf_walk_next(op, piece->op), whole = wf_walk_next(whole, nest->op))
        for (size_t i = 0; i < op->operand_count; i++) {
            size_t loop = loop_of_index(nest, wf_operand(op, i));
            if (!wf_is_cut(piece, loop) || is_followed_subscript(nest, whole, i, loop))
                continue;
            weft_value *origin = piece->origins ? piece->origins[loop] : NULL;
            origin =
                origin ? origin : wf_build_index(wf_before(op), piece->trips.dims[loop].begin, op);
            wf_use_set(wf_use_at(op, i), wf_build_binary(wf_before(op), WF_ARITH_ADDI,
                                                         wf_operand(op, i), origin, op));
        }
}

/* ---- pack and unpack ---- */

/* The tiled tensor has the outer dims of the plain one, in `order`, and then the tile's. Gives the
 * tile's size along each plain dim. */
static bool read_packing(wf_nest *nest, size_t plain_rank, size_t tiled_rank, size_t *order,
                         int64_t *tile)
{
    const weft_op *op = nest->op;
    wf_ints outer = wf_op_ints(op, "outer_dims_perm"), inner = wf_op_ints(op, "inner_dims_pos"),
            sizes = wf_op_ints(op, "static_inner_tiles");
    if (op->operand_count < 2 || sizes.count != inner.count ||
        plain_rank + inner.count != tiled_rank || (outer.count && outer.count != plain_rank))
        return false;
    for (size_t dim = 0; dim < plain_rank; dim++) {
        order[dim] = outer.count ? (size_t)outer.items[dim] : dim;
        tile[dim] = 1;
        if (order[dim] >= plain_rank)
            return false;
    }
    for (size_t i = 0; i < inner.count; i++) {
        if ((size_t)inner.items[i] >= plain_rank || sizes.items[i] < 1 ||
            sizes.items[i] > LARGEST_FACTOR)
            return false;
        tile[inner.items[i]] = sizes.items[i];
    }
    size_t destination = op->form == WF_FORM_GENERIC ? 1 : op->operand_count - 1;
    nest->inputs[destination].use = WF_IS_DESTINATION;
    return wf_follow_result(nest, destination);
}

bool wf_linalg_pack_loops(wf_nest *nest)
{
    size_t order[WF_MOST_DIMS], rank = wf_operand_shape(nest->op, 0).count;
    int64_t tile[WF_MOST_DIMS];
    if (!read_packing(nest, rank, nest->rank, order, tile))
        return false;
    wf_indexing *in = &nest->inputs[0];
    for (size_t loop = 0; loop < rank; loop++) {
        size_t dim = order[loop];
        if (wf_ceil_div(in->shape.items[dim], tile[dim]) != nest->loops[loop].extent)
            return false;
        in->axes[dim] = (wf_axis){loop, WF_NO_LOOP, tile[dim], 1, 0, 0, 1};
    }
    for (size_t loop = rank; loop < nest->rank; loop++) {
        nest->loops[loop].granule = 0;
        in->axes[wf_op_ints(nest->op, "inner_dims_pos").items[loop - rank]].window = loop;
    }
    return true;
}

bool wf_linalg_unpack_loops(wf_nest *nest)
{
    size_t order[WF_MOST_DIMS], rank = nest->rank;
    int64_t tile[WF_MOST_DIMS];
    if (!read_packing(nest, rank, wf_operand_shape(nest->op, 0).count, order, tile))
        return false;
    for (size_t dim = 0; dim < rank; dim++) {
        size_t loop = order[dim];
        if (wf_ceil_div(nest->loops[loop].extent, tile[loop]) != nest->inputs[0].shape.items[dim])
            return false;
        nest->loops[loop].granule = tile[loop];
        nest->inputs[0].axes[dim] = (wf_axis){loop, WF_NO_LOOP, 1, tile[loop], 0, 0, 0};
    }
    return true;
}

weft_value *wf_build_linalg_transpose(wf_builder b, weft_value *source, wf_ints order,
                                      const wf_term *type)
{
    const wf_term *permutation = wf_dense_array_attr(type->module, "i64", order);
    return wf_build_named(b, "linalg.transpose", WF_VALUES(source, wf_build_empty(b, type)), type,
                          WF_TERMS(wf_entry(type->module, "permutation", permutation)));
}
