/* Builds the ops of a kernel's piece: each is a copy of the whole op, on slices of its inputs. */
#include "graph/piece.h"

#include "dialect/slices.h"
#include "ir/clone.h"
#include "ir/type.h"

typedef struct builder {
    wf_arena *arena;
    wf_cursor where;
    const wf_kernel_piece *piece;
    const wf_kernel *kernel;
    wf_piece_inputs inputs;
    weft_op **copies;    /* by op of the kernel */
    weft_value **firsts; /* likewise: what stands for its first result */
} builder;

/* A body has no layouts: its compute's buffers have them. */
static const wf_term *type_of_part(const wf_term *type, const wf_box *part)
{
    int64_t sizes[WF_MOST_DIMS];
    if (!wf_as(type, WF_TENSOR_TYPE) || (!part && !wf_tensor_encoding(type)))
        return type;
    return wf_tensor_type(part ? wf_box_shape(part, sizes) : wf_shape(type), wf_element_type(type));
}

static wf_piece trips_of(const builder *b, size_t place)
{
    const wf_nest *nest = b->kernel->ops.items[place].node->nest;
    wf_piece own = {.nest = nest, .trips.rank = nest ? nest->loop_count : 0};
    for (size_t loop = 0; loop < own.trips.rank; loop++)
        own.trips.dims[loop].end = nest->loops[loop].extent;
    for (size_t i = 0; i < b->piece->loop_count; i++) {
        const wf_cut_trips *each = &b->piece->loops[i];
        size_t loop = each->cut->loops[place];
        if (loop == WF_NO_LOOP)
            continue;
        own.trips.dims[loop] = each->parts[b->kernel->inputs.count + place];
        own.cut_loops |= 1U << loop;
    }
    return own;
}

/* NULL if no loop that is cut indexes the input. */
static const wf_box *reach_of(const wf_piece *own, size_t input, wf_box *storage)
{
    const wf_indexing *in = own->cut_loops ? &own->nest->inputs[input] : NULL;
    const wf_box *reach = NULL;
    for (size_t dim = 0; in && dim < in->shape.count; dim++) {
        if (!wf_is_cut(own, in->axes[dim].loop))
            continue;
        if (!reach)
            *storage = wf_whole_box(in->shape);
        wf_interval part = wf_axis_reach(&in->axes[dim], own->trips.dims[in->axes[dim].loop]);
        storage->dims[dim] =
            (wf_interval){wf_max(part.begin, 0), wf_min(part.end, in->shape.items[dim])};
        reach = storage;
    }
    return reach;
}

/* Cuts the part of a value that has been built down to `wanted`. */
static weft_value *narrowed(const builder *b, size_t source, weft_value *value,
                            const wf_box *wanted, const wf_node *user)
{
    if (!wanted)
        return value;
    wf_box storage, within = *wanted;
    const wf_box *built = wf_part_of_value(b->piece, source, &storage);
    for (size_t dim = 0; built && dim < within.rank; dim++) {
        within.dims[dim].begin -= built->dims[dim].begin;
        within.dims[dim].end -= built->dims[dim].begin;
    }
    return wf_build_slice((wf_builder){b->where, user->op}, user->row, value, &within);
}

static weft_value *value_of(const builder *b, size_t source, weft_value *original)
{
    size_t inputs = b->kernel->inputs.count;
    if (source >= inputs)
        return original->index ? wf_result(b->copies[source - inputs], original->index)
                               : b->firsts[source - inputs];
    if (b->inputs.values[source])
        return b->inputs.values[source];
    return wf_result(
        wf_clone_at(b->where, wf_value_op(original), &(wf_value_map){.copies.arena = b->arena}), 0);
}

static weft_value *partial_sum(const builder *b, size_t index)
{
    return b->inputs.values[b->kernel->inputs.count + index];
}

static weft_value *operand_for(const builder *b, size_t place, const wf_piece *own, size_t index)
{
    const wf_kernel_op *op = &b->kernel->ops.items[place];
    const wf_node *node = op->node;
    weft_value *original = node->inputs.items[index].value;
    wf_builder at = {b->where, node->op};
    wf_box storage;
    const wf_box *reach = reach_of(own, index, &storage);
    wf_operand_use use =
        b->piece->goes_on && node == b->kernel->main ? node->nest->inputs[index].use : WF_IS_READ;
    if (use == WF_IS_ACCUMULATOR)
        return partial_sum(b, index + node->op->result_count - node->operand_count);
    if (use == WF_IS_ADDEND)
        return wf_builders_of(node->row)->zeros(at, type_of_part(original->type, reach));
    if (op->sources[index] == WF_NO_SOURCE)
        return wf_build_empty(at, type_of_part(original->type, reach));
    return narrowed(b, op->sources[index], value_of(b, op->sources[index], original), reach, node);
}

/* Whether the op gives partial sums in a wider type than its own. */
static bool is_widened(const builder *b, size_t place)
{
    return (b->piece->goes_on || b->piece->is_unfinished) &&
           wf_partial_sums_of(b->kernel)->place == place &&
           wf_builders_of(b->kernel->main->row)->cast;
}

static void retype(const builder *b, size_t place, weft_op *copy)
{
    wf_box storage;
    const wf_box *part = wf_part_of_value(b->piece, b->kernel->inputs.count + place, &storage);
    for (size_t i = 0; i < copy->result_count; i++) {
        const wf_term *type = is_widened(b, place) ? wf_partial_sums_of(b->kernel)->tensors[i].type
                                                   : wf_result(copy, i)->type;
        wf_value_set_type(wf_result(copy, i), type_of_part(type, part));
    }
}

static void build_op(const builder *b, size_t place)
{
    const wf_node *node = b->kernel->ops.items[place].node;
    wf_piece own = trips_of(b, place);
    weft_value **operands = WF_NEW_ARRAY(b->arena, weft_value *, node->inputs.count);
    wf_value_map map = {.copies.arena = b->arena};
    for (size_t i = 0; i < node->inputs.count; i++) {
        operands[i] = operand_for(b, place, &own, i);
        wf_map_value(&map, node->inputs.items[i].value, operands[i]);
    }
    own.op = wf_clone_at(b->where, node->op, &map);
    /* One value may stand for two inputs, which need different parts of it. */
    for (size_t i = 0; i < node->operand_count; i++)
        wf_use_set(wf_use_at(own.op, i), operands[i]);
    wf_use_vec captures = wf_captures_of(b->arena, own.op);
    for (size_t i = 0; i < captures.count; i++)
        wf_use_set(captures.items[i], operands[node->operand_count + i]);
    retype(b, place, own.op);
    weft_value *origins[WF_MOST_DIMS] = {NULL};
    for (size_t i = 0; i < b->inputs.origin_count; i++)
        if (b->inputs.origins[i].place == place)
            origins[b->inputs.origins[i].loop] = b->inputs.origins[i].value;
    own.origins = origins;
    if (own.cut_loops && node->row->piece)
        node->row->piece(&own);
    else if (wf_literal_data(node->row, own.op) &&
             wf_result(own.op, 0)->type != wf_result(node->op, 0)->type)
        wf_splat_piece(&own);
    b->copies[place] = own.op;
    b->firsts[place] = own.op->result_count ? wf_result(own.op, 0) : NULL;
}

/* For an op that takes no accumulator: adds its part of the sum to those before it. */
static void add_up(const builder *b, size_t place)
{
    const wf_node *node = b->kernel->ops.items[place].node;
    const wf_tensor_builders *builders = wf_builders_of(node->row);
    wf_builder at = {b->where, node->op};
    weft_value **sum = &b->firsts[place];
    if (builders->add && b->piece->goes_on)
        *sum = builders->add(at, partial_sum(b, 0), *sum);
    const wf_term *type =
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a sum has a result */
        wf_tensor_type(wf_shape((*sum)->type), wf_element_type(node->results[0]->type));
    if (!b->piece->is_unfinished && !wf_same(type, (*sum)->type))
        *sum = builders->cast(at, *sum, type);
}

wf_value_vec wf_build_piece(wf_arena *arena, wf_cursor where, const wf_kernel_piece *piece,
                            wf_piece_inputs inputs)
{
    const wf_kernel *kernel = piece->kernel;
    size_t count = kernel->ops.count, first = kernel->inputs.count;
    builder b = {arena,
                 where,
                 piece,
                 kernel,
                 inputs,
                 WF_NEW_ARRAY(arena, weft_op *, count),
                 WF_NEW_ARRAY(arena, weft_value *, count)};
    size_t sum = piece->goes_on || piece->is_unfinished ? wf_partial_sums_of(kernel)->place : count,
           last = piece->is_unfinished ? sum : count - 1;
    for (size_t place = 0; place <= last; place++) {
        if (piece->is_needed[first + place])
            build_op(&b, place);
        if (place == sum)
            add_up(&b, place);
    }
    wf_value_vec results = {0};
    wf_box storage;
    const wf_box *wanted = piece->is_unfinished ? NULL : wf_part_of_results(piece, &storage);
    for (size_t i = 0; i < b.copies[last]->result_count; i++)
        WF_PUSH(arena, results,
                narrowed(&b, first + last, i ? wf_result(b.copies[last], i) : b.firsts[last],
                         wanted, kernel->root));
    /* A piece may have replaced an operand that holds a shape. */
    for (size_t place = last; place-- > 0;)
        if (b.copies[place] && b.copies[place]->result_count == 1 &&
            !wf_result(b.copies[place], 0)->uses)
            wf_op_erase(b.copies[place]);
    return results;
}
