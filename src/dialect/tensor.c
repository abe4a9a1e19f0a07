#include "dialect/tensor.h"

#include "dialect/arith.h"
#include "dialect/buffer_ops.h"
#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/linalg/linalg.h"
#include "dialect/verify.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/type.h"

static void set_list(weft_op *op, const char *key, wf_ints values)
{
    wf_set_property(op, key, wf_dense_array_attr(wf_module_of(op), "i64", values));
}

/* ---- Slices ---- */

/* `tensors` are the op's first operands. */
static weft_value *build_slice_op(wf_builder b, const char *name, wf_values tensors,
                                  const wf_tensor_slice *slice, const wf_term *type)
{
    weft_module *module = type->module;
    weft_value *operands[2 + WF_MOST_DIMS];
    int64_t offsets[WF_MOST_DIMS], segments[5] = {1, 1};
    size_t count = tensors.count;
    memcpy((void *)operands, (const void *)tensors.items, count * sizeof *operands);
    for (size_t dim = 0; dim < slice->rank; dim++) {
        offsets[dim] = slice->offsets[dim].value ? WF_UNKNOWN : slice->offsets[dim].constant;
        if (slice->offsets[dim].value)
            operands[count++] = slice->offsets[dim].value;
    }
    segments[tensors.count] = (int64_t)(count - tensors.count);
    const wf_term *sizes =
        wf_dense_array_attr(module, "i32", (wf_ints){segments, tensors.count + 3});
    const wf_term *entries[4] = {wf_entry(module, WF_SEGMENT_SIZES, sizes)};
    const char *const keys[] = {"static_offsets", "static_sizes", "static_strides"};
    const int64_t *const lists[] = {offsets, slice->sizes, slice->strides};
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        entries[i + 1] = wf_entry(
            module, keys[i], wf_dense_array_attr(module, "i64", (wf_ints){lists[i], slice->rank}));
    return wf_build_named(b, name, (wf_values){operands, count}, type, (wf_terms){entries, 4});
}

weft_value *wf_build_extract_slice(wf_builder b, weft_value *whole, const wf_tensor_slice *slice)
{
    return build_slice_op(b, "tensor.extract_slice", WF_VALUES(whole), slice,
                          wf_with_shape(whole->type, (wf_ints){slice->sizes, slice->rank}));
}

weft_value *wf_build_insert_slice(wf_builder b, weft_value *part, weft_value *whole,
                                  const wf_tensor_slice *slice)
{
    return build_slice_op(b, "tensor.insert_slice", WF_VALUES(part, whole), slice, whole->type);
}

/* A slice may drop dims of one element. A dim at a dynamic offset stays whole. */
static bool extract_loops(wf_nest *nest)
{
    wf_tensor_slice slice;
    if (!wf_read_tensor_slice(nest->op, &slice))
        return false;
    wf_indexing *in = &nest->inputs[0];
    size_t loop = 0;
    for (size_t dim = 0; dim < slice.rank; dim++) {
        int64_t first = slice.offsets[dim].value ? 0 : slice.offsets[dim].constant;
        int64_t last = wf_add(first, wf_mul(slice.sizes[dim] - 1, slice.strides[dim]));
        if (first < 0 || slice.strides[dim] < 1 || last < 0 || last >= in->shape.items[dim])
            return false;
        in->use = slice.offsets[dim].value ? WF_IS_LOOKED_UP : in->use;
        if (loop == nest->rank || slice.sizes[dim] != nest->loops[loop].extent) {
            if (slice.sizes[dim] != 1)
                return false;
            continue;
        }
        int64_t step = slice.sizes[dim] > 1 ? slice.strides[dim] : 1;
        if (slice.offsets[dim].value)
            nest->loops[loop].granule = 0;
        else
            in->axes[dim] = (wf_axis){loop, WF_NO_LOOP, step, 1, first, 1 - step, 0};
        loop++;
    }
    return loop == nest->rank;
}

static void extract_piece(const wf_piece *piece)
{
    wf_tensor_slice slice;
    int64_t offsets[WF_MOST_DIMS];
    wf_read_tensor_slice(piece->op, &slice);
    for (size_t dim = 0; dim < slice.rank; dim++) {
        size_t loop = piece->nest->inputs[0].axes[dim].loop;
        bool is_cut = wf_is_cut(piece, loop);
        offsets[dim] = is_cut ? 0 : slice.offsets[dim].constant;
        slice.sizes[dim] = is_cut ? wf_length(piece->trips.dims[loop]) : slice.sizes[dim];
    }
    set_list(piece->op, "static_offsets", (wf_ints){offsets, slice.rank});
    set_list(piece->op, "static_sizes", (wf_ints){slice.sizes, slice.rank});
}

/* It is run as an update of a part, and so is never cut. */
static bool insert_loops(wf_nest *nest)
{
    wf_tensor_slice slice;
    for (size_t loop = 0; loop < nest->rank; loop++)
        nest->loops[loop].granule = 0;
    return wf_read_tensor_slice(nest->op, &slice) && wf_follow_result(nest, 1);
}

/* ---- Pads ---- */

/* The region must give one value for all the padding. */
static const char *const pad_keys[] = {"static_low", "static_high"};

static bool pad_loops(wf_nest *nest)
{
    const weft_op *op = nest->op;
    const weft_block *body = wf_body(op);
    if (!body || body->next || !wf_has_rank(nest, 0, nest->rank))
        return false;
    WF_EACH (weft_value *const, index, body->arguments)
        if ((*index)->uses)
            return false;
    /* An amount may be an operand, which mlir-opt leaves as an arith.constant. */
    int64_t sides[2][WF_MOST_DIMS] = {{0}};
    for (size_t side = 0, next = 1; side < 2; side++) {
        wf_ints amounts = wf_op_ints(op, pad_keys[side]);
        if (amounts.count != nest->rank)
            return false;
        for (size_t dim = 0; dim < nest->rank; dim++)
            sides[side][dim] = amounts.items[dim] == WF_UNKNOWN && next < op->operand_count
                                   ? wf_constant_value(wf_operand(op, next++))
                                   : amounts.items[dim];
    }
    for (size_t dim = 0; dim < nest->rank; dim++)
        if (!wf_follow_padded(nest, 0, dim, (wf_interval){sides[0][dim], sides[1][dim]}))
            return false;
    return true;
}

static void set_padding(weft_op *pad, wf_ints padding)
{
    for (size_t side = 0, next = 1; side < 2; side++) {
        wf_ints old = wf_op_ints(pad, pad_keys[side]);
        int64_t amounts[WF_MOST_DIMS];
        for (size_t dim = 0; dim < padding.count / 2; dim++) {
            amounts[dim] = padding.items[2 * dim + side];
            if (dim >= old.count || old.items[dim] != WF_UNKNOWN)
                continue;
            wf_use_set(wf_use_at(pad, next++), wf_build_index(wf_before(pad), amounts[dim], pad));
            amounts[dim] = WF_UNKNOWN;
        }
        set_list(pad, pad_keys[side], (wf_ints){amounts, padding.count / 2});
    }
}

weft_value *wf_build_tensor_pad(wf_builder b, weft_value *source, wf_ints padding,
                                weft_value *scalar)
{
    weft_module *module = b.where.block->module;
    int64_t sizes[WF_MOST_DIMS];
    wf_ints shape = wf_shape(source->type);
    weft_block *body = wf_block_create(module);
    for (size_t dim = 0; dim < shape.count; dim++) {
        sizes[dim] = padding.items[2 * dim] + shape.items[dim] + padding.items[2 * dim + 1];
        wf_block_add_argument(body, wf_scalar_type(module, WF_STR("index")));
    }
    wf_op_parts parts = {.name = wf_op_name_get(module, WF_STR("tensor.pad")),
                         .operands = WF_VALUES(source),
                         .result_types =
                             WF_TERMS(wf_with_shape(source->type, (wf_ints){sizes, shape.count})),
                         .properties = wf_segment_properties(module, WF_INTS(1, 0, 0)),
                         .region_count = 1,
                         .origin = b.origin};
    weft_op *pad = wf_op_create(b.where, &parts);
    set_padding(pad, padding);
    wf_region_append(wf_region(pad, 0), body);
    wf_op_create(wf_at_end(body),
                 &(wf_op_parts){.name = wf_op_name_get(module, WF_STR("tensor.yield")),
                                .operands = WF_VALUES(scalar),
                                .origin = b.origin});
    return wf_result(pad, 0);
}

/* ---- Reshapes ---- */

/* Each dim of `few` must be some neighbouring dims of `many`. Sets how many. */
static bool find_groups(wf_ints many, wf_ints few, size_t *lengths)
{
    size_t next = 0;
    for (size_t group = 0; group < few.count; group++) {
        size_t first = next, later = few.count - group - 1;
        int64_t product = 1;
        while (next + later < many.count &&
               (next == first || product < few.items[group] || (!later && many.items[next] == 1)))
            product = wf_mul(product, many.items[next++]);
        if (product != few.items[group] || next == first)
            return false;
        lengths[group] = next - first;
    }
    return next == many.count || !few.count;
}

static bool can_reshape(wf_ints from, wf_ints to)
{
    size_t lengths[WF_MAX_RANK];
    return from.count > to.count ? find_groups(from, to, lengths) : find_groups(to, from, lengths);
}

static weft_value *reshape(wf_builder b, weft_value *source, const wf_term *type)
{
    weft_module *module = type->module;
    wf_ints from = wf_shape(source->type), to = wf_shape(type);
    if (from.count == to.count)
        return source;
    bool expands = to.count > from.count;
    size_t lengths[WF_MAX_RANK] = {0}, count = expands ? from.count : to.count;
    find_groups(expands ? to : from, expands ? from : to, lengths);
    const wf_term *groups[WF_MAX_RANK], *dims[WF_MAX_RANK];
    int64_t next = 0;
    for (size_t group = 0; group < count; group++) {
        for (size_t i = 0; i < lengths[group]; i++)
            dims[i] = wf_int_attr(module, next++);
        groups[group] = wf_array_attr(module, (wf_terms){dims, lengths[group]});
    }
    const wf_term *entries[2];
    entries[0] =
        wf_entry(module, "reassociation", wf_array_attr(module, (wf_terms){groups, count}));
    entries[1] = wf_entry(module, "static_output_shape", wf_dense_array_attr(module, "i64", to));
    return wf_build_named(b, expands ? "tensor.expand_shape" : "tensor.collapse_shape",
                          WF_VALUES(source), type, (wf_terms){entries, expands ? 2 : 1});
}

/* By way of the shape that keeps the dims which both have, so that those can still be cut. */
weft_value *wf_build_tensor_reshape(wf_builder b, weft_value *source, wf_ints shape)
{
    wf_ints from = wf_shape(source->type);
    if (!can_reshape(from, shape)) {
        int64_t common[WF_MAX_RANK], done = 1, own = 1, other = 1;
        size_t count = 0, next = 0;
        WF_EACH (const int64_t, extent, from) {
            own *= *extent;
            while (other < own && next < shape.count)
                other *= shape.items[next++];
            if (own == other && own > done) {
                common[count++] = own / done;
                done = own;
            }
        }
        source = reshape(b, source, wf_with_shape(source->type, (wf_ints){common, count}));
    }
    return reshape(b, source, wf_with_shape(source->type, shape));
}

static void expand_piece(const wf_piece *piece)
{
    if (wf_attr(piece->op, "static_output_shape"))
        set_list(piece->op, "static_output_shape", wf_result_shape(piece->op));
}

/* ---- The rest ---- */

static bool concat_loops(wf_nest *nest)
{
    return wf_concatenate(nest, wf_int_or(wf_attr(nest->op, "dim"), -1));
}

static weft_value *slice(wf_builder b, weft_value *whole, const int64_t *begins,
                         const wf_term *type)
{
    wf_tensor_slice part = {.rank = wf_shape(type).count};
    for (size_t dim = 0; dim < part.rank; dim++) {
        part.offsets[dim].constant = begins[dim];
        part.sizes[dim] = wf_shape(type).items[dim];
        part.strides[dim] = 1;
    }
    return wf_build_extract_slice(b, whole, &part);
}

static weft_value *concat(wf_builder b, wf_values parts, size_t dim, const wf_term *type)
{
    const wf_term *along = wf_typed_int_attr(type->module, (int64_t)dim, "i64");
    return wf_build_named(b, "tensor.concat", parts, type,
                          WF_TERMS(wf_entry(type->module, "dim", along)));
}

static weft_value *constant(wf_builder b, const wf_term *elements, const wf_term *type)
{
    const wf_term *element = wf_element_type(type);
    return wf_same(element, wf_signless_type(element))
               ? wf_build_constant(b.where, elements, b.origin)
               : NULL;
}

const wf_tensor_builders wf_upstream_builders = {.literal = constant,
                                                 .slice = slice,
                                                 .concat = concat,
                                                 .reshape = reshape,
                                                 .can_reshape = can_reshape,
                                                 .permute = wf_build_linalg_transpose,
                                                 .set_padding = set_padding,
                                                 .tile_height = 1};

#define ROW(known_keys, ...) WF_ROW(__VA_ARGS__, .keys = (known_keys), .needs_body = true)
#define MOVE WF_MOVE_ROW(WF_VARIES)
#define RESHAPE WF_RESHAPE_ROW(1), .element = wf_reshaped_element
#define ELEMENT(name) .element = wf_tensor_##name##_element
#define SLICE_KEYS "static_offsets static_sizes static_strides"

static const wf_descriptor ops[] = {
    {"empty", WF_OP_EMPTY, .format = WF_EMPTY_FORMAT, .verify = wf_verify_builtin_op,
     WF_ROW(WF_EMPTY_ROW, .keys = "", .element = wf_undefined_element,
            .loops = wf_pointwise_loops)},
    {"cast", .format = WF_CAST_FORMAT, ROW("", RESHAPE)},
    {"collapse_shape", .format = WF_COLLAPSE_FORMAT, ROW("reassociation", RESHAPE)},
    /* LLVM 18 and before have no output_shape. */
    {"expand_shape", .format = WF_EXPAND_FORMAT,
     ROW("reassociation static_output_shape", RESHAPE, .piece = expand_piece)},
    {"pack", WF_PACKING(pack)},
    {"unpack", WF_PACKING(unpack)},
    {"extract_slice", .format = WF_SLICE_FORMAT, .tag = WF_TENSOR_EXTRACT_SLICE,
     ROW(SLICE_KEYS, MOVE, .partial = WF_OPERAND(0), .loops = extract_loops, ELEMENT(slice),
         .piece = extract_piece, .fold = WF_FOLD_SLICE)},
    {"insert_slice", .tag = WF_TENSOR_INSERT_SLICE,
     .format = " $value into $value" WF_SLICE_LISTS "$attrs : $type<0> into $type<1,r>",
     ROW(SLICE_KEYS, WF_COPYING_ROW(WF_VARIES), .partial = WF_OPERAND(1), .patched = WF_OPERAND(1),
         .loops = insert_loops, ELEMENT(update))},
    {"concat", .format = " dim($int<dim>) $values$attrs : $signature", .tag = WF_TENSOR_CONCAT,
     ROW("dim", MOVE, .loops = concat_loops, .element = wf_joined_element, .fold = WF_FOLD_CONCAT)},
    {"from_elements", .format = "$[ $values$]$attrs : $type<r,e0>", ROW("", MOVE, ELEMENT(list))},
    {"splat", .format = " $value$[[$indices]$]$attrs : $type<r,e0>",
     ROW("", MOVE, .loops = wf_pointwise_loops, .element = wf_moved_element)},
    {"pad", .regions = WF_RUNS_IN_ORDER,
     .format = " $value$[ $flag<nofold,nofold>$] low$mixed<static_low> high$mixed<static_high>"
               "$segments $region$attrs : $type<0> to $type<r>",
     ROW("static_low static_high nofold", MOVE, .loops = pad_loops, ELEMENT(pad),
         .piece = wf_pad_piece, .builders = &wf_upstream_builders)},
    {"generate", .regions = WF_RUNS_IN_ORDER, .format = "$[ $indices$] $region$attrs : $type<r>",
     ROW("", MOVE, ELEMENT(generate))},
    {"dim", .format = WF_DIM_FORMAT, .tag = WF_TENSOR_DIM, ROW("", MOVE, .partial = WF_OPERAND(0))},
    {"extract", .format = WF_LOAD_FORMAT, .tag = WF_TENSOR_EXTRACT,
     ROW("", MOVE, .partial = WF_OPERAND(0), ELEMENT(extract))},
    {"insert", .format = " $value into $value[$indices]$attrs : $type<1,e0,r>",
     ROW("", MOVE, ELEMENT(insert))},
    {"yield", .traits = WF_IS_TERMINATOR, .format = " $value$attrs : $type<0>"},
};

const wf_dialect wf_dialect_tensor = {"tensor", WF_OPS(ops)};
