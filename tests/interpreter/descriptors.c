/* Views, as MLIR lowers them: an offset, sizes and strides, worked out as the program runs. */
#include "interpreter/machine.h"

#include "ir/attr.h"
#include "ir/type.h"

static wf_ints result_shape(machine *m, const weft_op *view)
{
    const wf_term *type = wf_as(wf_result(view, 0)->type, WF_MEMREF_TYPE);
    if (!type || wf_shape(type).count > MACHINE_MAX_RANK)
        machine_fault(m, "cannot view %s", wf_spell(m->arena, wf_result(view, 0)->type));
    return wf_shape(type);
}

/* A list of the op, with each dynamic entry taken from operand (*next)++. */
static void read_list(machine *m, const weft_op *op, const char *key, size_t *next, int64_t *list)
{
    wf_ints written = machine_ints(m, op, key);
    WF_EACH (const int64_t, entry, written)
        *list++ = *entry == WF_UNKNOWN ? machine_operand(m, op, (*next)++)->offset : *entry;
}

static descriptor subview(machine *m, const weft_op *op, const descriptor *source)
{
    int64_t offsets[MACHINE_MAX_RANK] = {0}, sizes[MACHINE_MAX_RANK] = {0};
    int64_t steps[MACHINE_MAX_RANK] = {0};
    size_t next = 1;
    read_list(m, op, "static_offsets", &next, offsets);
    read_list(m, op, "static_sizes", &next, sizes);
    read_list(m, op, "static_strides", &next, steps);
    wf_ints shape = result_shape(m, op), written = machine_ints(m, op, "static_sizes");
    descriptor view = {.root = source->root, .offset = source->offset};
    for (size_t i = 0; i < source->rank; i++) {
        int64_t last = offsets[i] + (sizes[i] - 1) * steps[i];
        if (sizes[i] &&
            (wf_min(offsets[i], last) < 0 || wf_max(offsets[i], last) >= source->sizes[i]))
            machine_fault(m, "dim %zu of the subview leaves its source", i);
        view.offset += offsets[i] * source->strides[i];
        /* Which of two neighbouring dims of size 1 is dropped makes no difference. */
        if (view.rank < shape.count && shape.items[view.rank] == written.items[i]) {
            view.sizes[view.rank] = sizes[i];
            view.strides[view.rank++] = steps[i] * source->strides[i];
        }
    }
    return view;
}

static descriptor reinterpret_cast(machine *m, const weft_op *op, const descriptor *source)
{
    descriptor view = {.root = source->root, .rank = result_shape(m, op).count};
    size_t next = 1;
    read_list(m, op, "static_offsets", &next, &view.offset);
    read_list(m, op, "static_sizes", &next, view.sizes);
    read_list(m, op, "static_strides", &next, view.strides);
    return view;
}

static size_t group_size(const weft_op *op, size_t group)
{
    return wf_resolve(wf_child(wf_resolve(wf_attr(op, "reassociation")), group))->child_count;
}

static descriptor collapse_shape(machine *m, const weft_op *op, const descriptor *source)
{
    descriptor view = {source->root, result_shape(m, op).count, source->offset, {0}, {0}};
    for (size_t group = view.rank, dim = source->rank; group-- > 0;) {
        view.sizes[group] = 1;
        for (size_t left = group_size(op, group); left > 0; left--) {
            dim--;
            if (view.sizes[group] == 1)
                view.strides[group] = source->strides[dim];
            else if (source->sizes[dim] != 1 &&
                     source->strides[dim] != view.strides[group] * view.sizes[group])
                machine_fault(m, "the dims to collapse are not contiguous");
            view.sizes[group] *= source->sizes[dim];
        }
    }
    return view;
}

static descriptor expand_shape(machine *m, const weft_op *op, const descriptor *source)
{
    descriptor view = {source->root, result_shape(m, op).count, source->offset, {0}, {0}};
    size_t next = 1;
    read_list(m, op, "static_output_shape", &next, view.sizes);
    for (size_t group = source->rank, dim = view.rank; group-- > 0;) {
        int64_t stride = source->strides[group];
        for (size_t left = group_size(op, group); left > 0; left--) {
            view.strides[--dim] = stride;
            stride *= view.sizes[dim];
        }
    }
    return view;
}

descriptor descriptor_of_view(machine *m, const weft_op *view)
{
    const descriptor *source = machine_operand(m, view, 0);
    switch (wf_code(view)) {
    case WF_OP_SUBVIEW:
        return subview(m, view, source);
    case WF_OP_REINTERPRET_CAST:
        return reinterpret_cast(m, view, source);
    case WF_OP_COLLAPSE_SHAPE:
        return collapse_shape(m, view, source);
    case WF_OP_EXPAND_SHAPE:
        return expand_shape(m, view, source);
    default:
        return *source;
    }
}

static bool allows(int64_t declared, int64_t actual)
{
    return declared == WF_UNKNOWN || declared == actual;
}

/* Generated code believes the types, so a pass that leaves a stale one has miscompiled. */
static bool has_type(const descriptor *view, const wf_term *type)
{
    int64_t strides[WF_MAX_RANK], offset;
    wf_ints shape = wf_shape(type);
    if (!view->root || wf_space_of(type) != view->root->space || shape.count != view->rank ||
        !wf_memref_strides(type, strides, &offset))
        return false;
    bool is_empty = wf_product(view->sizes, view->rank) == 0;
    for (size_t i = 0; i < view->rank; i++)
        if (!allows(shape.items[i], view->sizes[i]) ||
            (!is_empty && view->sizes[i] > 1 && !allows(strides[i], view->strides[i])))
            return false;
    return is_empty || allows(offset, view->offset);
}

void machine_bind(machine *m, const weft_value *value, descriptor given)
{
    if (wf_as(value->type, WF_MEMREF_TYPE) && !has_type(&given, value->type))
        machine_fault(m, "%%%.*s is not laid out as %s", WF_STR_ARG(wf_name_of(value)),
                      wf_spell(m->arena, value->type));
    m->values[value->id] = given;
}

span span_of(machine *m, const descriptor *view)
{
    storage *root = view->root;
    if (root->is_freed)
        machine_fault(m, "%%%.*s is used after it is freed", WF_STR_ARG(wf_name_of(root->value)));
    int64_t count = wf_product(view->sizes, view->rank);
    if (count < 0 || count > MACHINE_MAX_ELEMENTS)
        machine_fault(m, "the view is too large");
    int64_t *indices = WF_NEW_ARRAY(m->arena, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        indices[i] = view->offset;
        int64_t rest = i;
        for (size_t dim = view->rank; dim-- > 0; rest /= view->sizes[dim])
            indices[i] += rest % view->sizes[dim] * view->strides[dim];
        if (indices[i] < 0 || indices[i] >= root->count)
            machine_fault(m, "the view leaves %%%.*s", WF_STR_ARG(wf_name_of(root->value)));
    }
    return (span){root, indices, (size_t)count};
}
