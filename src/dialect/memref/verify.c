/* The form of the memref ops: operands, properties, and types that fit together. Offsets, strides
 * and bounds are checked by the analysis, which sees through dynamic types. */
#include "dialect/verify.h"

#include "dialect/buffer_ops.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

bool wf_verify_memref_type(wf_arena *scratch, const weft_op *op, const wf_term *type,
                           const char *role)
{
    return wf_is_memref(type) || wf_op_error(op, "the %s of '%s' must be a memref, not %s", role,
                                             op->name->full, wf_spell(scratch, type));
}

static bool verify_ranked(wf_arena *scratch, const weft_op *op, const wf_term *type,
                          const char *role)
{
    return wf_as(type, WF_MEMREF_TYPE) ||
           wf_op_error(op, "the %s of '%s' must be a ranked memref, not %s", role, op->name->full,
                       wf_spell(scratch, type));
}

bool wf_verify_int_array(const weft_op *op, const char *key, size_t count, wf_ints *values)
{
    const wf_term *array = wf_as(wf_attr(op, key), WF_DENSE_ARRAY);
    *values = WF_NO_INTS;
    if (!array || !wf_int_list(array, values))
        return wf_op_error(op, "'%s' needs '%s', an array<i64: ...>", op->name->full, key);
    if (count != WF_ANY_COUNT && values->count != count)
        return wf_op_error(op, "'%s' of '%s' must have %zu value%s, not %zu", key, op->name->full,
                           count, wf_plural((int64_t)count), values->count);
    return true;
}

static bool verify_segments(const weft_op *op, wf_ints wanted)
{
    int64_t total = 0;
    WF_EACH (const int64_t, size, wanted)
        total += *size;
    if (total != op->operand_count)
        return wf_op_error(op, "'%s' needs %s operand%s here, but has %u", op->name->full,
                           wf_grouped(total).text, wf_plural(total), op->operand_count);
    const wf_term *attr = wf_attr(op, "operandSegmentSizes");
    wf_ints given;
    if ((!attr && total == 0) || (wf_int_list(attr, &given) && wf_ints_equal(given, wanted)))
        return true;
    return wf_op_error(op, "'operandSegmentSizes' of '%s' must count its operands of each kind",
                       op->name->full);
}

static bool verify_alloc(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, 1, 0) ||
        !verify_ranked(scratch, op, wf_result(op, 0)->type, "result"))
        return false;
    const wf_term *layout = wf_resolve(wf_memref_layout(wf_result(op, 0)->type));
    size_t sizes = wf_count_dynamic(wf_shape(wf_result(op, 0)->type)), symbols = 0;
    if (wf_as(layout, WF_STRIDED))
        symbols = wf_count_dynamic(wf_ints_of(layout));
    else if (wf_as(layout, WF_AFFINE_MAP))
        symbols = wf_affine_map_of(layout).symbols;
    else if (layout && op->operand_count > sizes) /* only its dialect knows */
        symbols = op->operand_count - sizes;
    const wf_term *alignment = wf_attr(op, "alignment");
    if (alignment && wf_int_or(alignment, -1) < 0)
        return wf_op_error(op, "'alignment' of 'memref.alloc' must be an integer, 0 or more");
    return verify_segments(op, WF_INTS((int64_t)sizes, (int64_t)symbols)) &&
           wf_verify_indices(scratch, op, 0);
}

static bool mismatch(wf_arena *scratch, const weft_op *op, const char *what, const wf_term *a,
                     const wf_term *b)
{
    return wf_op_error(op, "'%s' needs the same %s in %s and %s", op->name->full, what,
                       wf_spell(scratch, a), wf_spell(scratch, b));
}

bool wf_verify_same_shape(wf_arena *scratch, const weft_op *op, const wf_term *a, const wf_term *b)
{
    if (!wf_as(a, WF_MEMREF_TYPE) || !wf_as(b, WF_MEMREF_TYPE))
        return true;
    wf_ints one = wf_shape(a), other = wf_shape(b);
    bool same = one.count == other.count;
    for (size_t i = 0; same && i < one.count; i++)
        same = one.items[i] == other.items[i] || wf_min(one.items[i], other.items[i]) == WF_UNKNOWN;
    return same || mismatch(scratch, op, "shape", a, b);
}

static bool verify_same_element(wf_arena *scratch, const weft_op *op, const wf_term *a,
                                const wf_term *b)
{
    return wf_same(wf_element_type(a), wf_element_type(b)) ||
           mismatch(scratch, op, "element type", a, b);
}

static bool verify_copy(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, 2, 0, 0))
        return false;
    const wf_term *from = wf_operand_type(op, 0), *to = wf_operand_type(op, 1);
    return wf_verify_memref_type(scratch, op, from, "source") &&
           wf_verify_memref_type(scratch, op, to, "destination") &&
           verify_same_element(scratch, op, from, to) &&
           wf_verify_same_shape(scratch, op, from, to);
}

static const wf_term *space_or_null(const wf_term *type)
{
    const wf_term *space = wf_memref_space(type);
    return wf_int_or(space, 1) == 0 ? NULL : space;
}

/* A lone attribute of a dialect that weft does not know may be a layout instead. */
static bool may_be_layout(const wf_term *type)
{
    return !wf_memref_layout(type) && wf_as(wf_memref_space(type), WF_DIALECT_ATTR) &&
           wf_space_of(type) == WF_SPACE_OTHER;
}

/* What all views share. */
static bool verify_view(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, op->operand_count ? WF_ANY_COUNT : 1, 1, 0))
        return false;
    const wf_term *from = wf_operand_type(op, 0), *to = wf_result(op, 0)->type;
    bool casts = wf_code(op) == WF_OP_CAST;
    bool any_source = casts || wf_code(op) == WF_OP_REINTERPRET_CAST;
    if (!(any_source ? wf_verify_memref_type : verify_ranked)(scratch, op, from, "source") ||
        !(casts ? wf_verify_memref_type : verify_ranked)(scratch, op, to, "result") ||
        !verify_same_element(scratch, op, from, to) || !wf_verify_indices(scratch, op, 1))
        return false;
    return wf_same(space_or_null(from), space_or_null(to)) || may_be_layout(from) ||
           may_be_layout(to) || mismatch(scratch, op, "memory space", from, to);
}

static bool verify_cast(wf_arena *scratch, const weft_op *op)
{
    const wf_term *from = wf_operand_type(op, 0), *to = wf_result(op, 0)->type;
    if (!wf_as(from, WF_MEMREF_TYPE) && !wf_as(to, WF_MEMREF_TYPE))
        return wf_op_error(op, "'memref.cast' needs a ranked source or result");
    return wf_verify_counts(op, 1, 1, 0) && wf_verify_same_shape(scratch, op, from, to);
}

static bool verify_not_negative(const weft_op *op, wf_ints values, const char *what)
{
    WF_EACH (const int64_t, value, values)
        if (*value < 0 && *value != WF_UNKNOWN)
            return wf_op_error(op, "the %s of '%s' cannot be negative", what, op->name->full);
    return true;
}

/* The three lists of a subview or a reinterpret cast. */
static bool verify_lists(const weft_op *op, size_t offset_count, size_t rank, wf_ints *sizes)
{
    wf_ints offsets, strides;
    return wf_verify_int_array(op, "static_offsets", offset_count, &offsets) &&
           wf_verify_int_array(op, "static_sizes", rank, sizes) &&
           wf_verify_int_array(op, "static_strides", rank, &strides) &&
           verify_not_negative(op, offsets, "offsets") &&
           verify_not_negative(op, *sizes, "sizes") &&
           verify_segments(op, WF_INTS(1, (int64_t)wf_count_dynamic(offsets),
                                       (int64_t)wf_count_dynamic(*sizes),
                                       (int64_t)wf_count_dynamic(strides)));
}

static bool verify_subview(wf_arena *scratch, const weft_op *op)
{
    size_t rank = wf_shape(wf_operand_type(op, 0)).count, kept = 0;
    wf_ints sizes, shape = wf_shape(wf_result(op, 0)->type);
    if (!verify_lists(op, rank, rank, &sizes))
        return false;
    bool fits = true;
    WF_EACH (const int64_t, size, sizes) {
        if (kept < shape.count && shape.items[kept] == *size)
            kept++;
        else
            fits &= *size == 1;
    }
    return (fits && kept == shape.count) ||
           wf_op_error(op,
                       "the result of 'memref.subview' must have the shape [%s], less any dims of "
                       "size 1, not [%s]",
                       wf_spell_shape(scratch, sizes), wf_spell_shape(scratch, shape));
}

static bool verify_reinterpret_cast(const weft_op *op)
{
    wf_ints sizes;
    return verify_lists(op, 1, wf_shape(wf_result(op, 0)->type).count, &sizes);
}

/* Whether the group names the dims from *next on, which it moves past. */
static bool takes_next_dims(const wf_term *group, size_t rank, size_t *next)
{
    group = wf_as(group, WF_ARRAY);
    for (size_t i = 0; group && i < group->child_count; i++, (*next)++)
        if (*next >= rank || wf_int_or(wf_child(group, i), -1) != (int64_t)*next)
            return false;
    return group && group->child_count;
}

static bool verify_groups(wf_arena *scratch, const weft_op *op, wf_ints collapsed, wf_ints expanded)
{
    const wf_term *groups = wf_as(wf_attr(op, "reassociation"), WF_ARRAY);
    bool well_formed = groups && groups->child_count == collapsed.count;
    bool sizes_fit = collapsed.count || wf_product(expanded.items, expanded.count) == 1;
    size_t next = 0;
    for (size_t i = 0; well_formed && i < collapsed.count; i++) {
        size_t first = next;
        well_formed = takes_next_dims(wf_child(groups, i), expanded.count, &next);
        sizes_fit &=
            !well_formed || wf_product(expanded.items + first, next - first) == collapsed.items[i];
    }
    if (!well_formed || (collapsed.count && next != expanded.count))
        return wf_op_error(op,
                           "'reassociation' of '%s' must split %zu dims, in order, into %zu groups",
                           op->name->full, expanded.count, collapsed.count);
    return sizes_fit ||
           wf_op_error(op, "the groups of '%s' do not multiply [%s] out to [%s]", op->name->full,
                       wf_spell_shape(scratch, expanded), wf_spell_shape(scratch, collapsed));
}

static bool verify_expand_shape(wf_arena *scratch, const weft_op *op)
{
    wf_ints output, shape = wf_shape(wf_result(op, 0)->type);
    if (!wf_attr(op, "static_output_shape") && !wf_count_dynamic(shape))
        return wf_verify_counts(op, 1, 1, 0) &&
               verify_groups(scratch, op, wf_shape(wf_operand_type(op, 0)), shape);
    if (!wf_verify_int_array(op, "static_output_shape", shape.count, &output) ||
        !verify_not_negative(op, output, "sizes") ||
        !wf_verify_counts(op, 1 + wf_count_dynamic(output), 1, 0))
        return false;
    for (size_t i = 0; i < output.count; i++)
        if (shape.items[i] != WF_UNKNOWN && shape.items[i] != output.items[i])
            return wf_op_error(op,
                               "'memref.expand_shape' has the output shape [%s], but gives [%s]",
                               wf_spell_shape(scratch, output), wf_spell_shape(scratch, shape));
    return verify_groups(scratch, op, wf_shape(wf_operand_type(op, 0)), shape);
}

bool wf_verify_memref_op(wf_arena *scratch, wf_symbols *symbols, const weft_op *op)
{
    (void)symbols;
    if (wf_has_trait(op, WF_IS_VIEW) && !verify_view(scratch, op))
        return false;
    switch (wf_code(op)) {
    case WF_OP_ALLOC:
        return verify_alloc(scratch, op);
    case WF_OP_DEALLOC:
        return wf_verify_counts(op, 1, 0, 0) &&
               wf_verify_memref_type(scratch, op, wf_operand_type(op, 0), "operand");
    case WF_OP_MEMREF_COPY:
        return verify_copy(scratch, op);
    case WF_OP_SUBVIEW:
        return verify_subview(scratch, op);
    case WF_OP_CAST:
        return verify_cast(scratch, op);
    case WF_OP_REINTERPRET_CAST:
        return verify_reinterpret_cast(op);
    case WF_OP_COLLAPSE_SHAPE:
        return wf_verify_counts(op, 1, 1, 0) &&
               verify_groups(scratch, op, wf_shape(wf_result(op, 0)->type),
                             wf_shape(wf_operand_type(op, 0)));
    case WF_OP_EXPAND_SHAPE:
        return verify_expand_shape(scratch, op);
    default:
        return true;
    }
}
