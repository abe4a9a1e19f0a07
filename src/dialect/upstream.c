#include "dialect/upstream.h"

#include "dialect/buffer_ops.h"
#include "dialect/memref/memref.h"
#include "dialect/scf.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    GLOBAL_ALIGNMENT = 64
};

bool wf_is_upstream_name(wf_str name)
{
    return wf_str_in_list(
        wf_str_split(&name, '.'),
        "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf "
        "complex dlti emitc func gpu index irdl linalg llvm math memref ml_program mpi nvgpu nvvm "
        "omp pdl pdl_interp ptr quant rocdl scf shape shard smt sparse_tensor spirv tensor tosa "
        "transform ub vector wasmssa x86vector xegpu xevm");
}

const wf_term *wf_index_type(weft_module *module)
{
    return wf_scalar_type(module, WF_STR("index"));
}

const wf_term *wf_plain_memref(wf_ints shape, const wf_term *element)
{
    return wf_shaped_type(element->module, WF_MEMREF_TYPE, shape, WF_TERMS(element));
}

static weft_module *module_of(wf_builder b)
{
    return b.where.block->module;
}

/* `type` is that of its one result, or NULL for none. */
static weft_op *emit(wf_builder b, const char *name, wf_values operands, const wf_term *type)
{
    return wf_op_create(b.where,
                        &(wf_op_parts){.name = wf_op_name_get(module_of(b), wf_str_of(name)),
                                       .operands = operands,
                                       .result_types = {&type, type != NULL},
                                       .origin = b.origin});
}

static void append(wf_builder b, wf_value_vec *list, wf_values values)
{
    WF_EACH (weft_value *const, value, values)
        WF_PUSH(module_of(b)->arena, *list, *value);
}

static weft_op *emit_joined(wf_builder b, const char *name, wf_values first, wf_values rest,
                            const wf_term *type)
{
    wf_value_vec operands = {0};
    append(b, &operands, first);
    append(b, &operands, rest);
    return emit(b, name, WF_VALUES_OF(operands), type);
}

/* ---- Scalars and loops ---- */

static weft_value *convert(wf_builder b, const char *name, weft_value *value, const wf_term *type)
{
    return wf_same(value->type, type) ? value : wf_result(emit(b, name, WF_VALUES(value), type), 0);
}

static int64_t width_of(const wf_term *scalar)
{
    return wf_int_at(wf_resolve(scalar), 0);
}

static bool is_unsigned(const wf_term *scalar)
{
    return wf_as(scalar, WF_INTEGER_TYPE) && wf_int_at(wf_resolve(scalar), 1) == WF_UNSIGNED;
}

weft_value *wf_emit_scalar_cast(wf_builder b, weft_value *value, const wf_term *type)
{
    const wf_term *from = value->type;
    bool from_float = wf_as(from, WF_FLOAT_TYPE), to_float = wf_as(type, WF_FLOAT_TYPE);
    value = convert(b, "builtin.unrealized_conversion_cast", value, wf_signless_type(from));
    if (wf_as(from, WF_INDEX_TYPE) || wf_as(type, WF_INDEX_TYPE))
        return convert(b, is_unsigned(from) ? "arith.index_castui" : "arith.index_cast", value,
                       type);
    if (from_float && to_float && width_of(from) == width_of(type))
        value = convert(b, "arith.extf", value, wf_scalar_type(module_of(b), WF_STR("f32")));
    bool narrows = width_of(value->type) > width_of(type);
    const char *name = narrows ? "arith.trunci" : is_unsigned(from) ? "arith.extui" : "arith.extsi";
    if (from_float && to_float)
        name = narrows ? "arith.truncf" : "arith.extf";
    else if (from_float)
        name = is_unsigned(type) ? "arith.fptoui" : "arith.fptosi";
    else if (to_float)
        name = is_unsigned(from) ? "arith.uitofp" : "arith.sitofp";
    return convert(b, "builtin.unrealized_conversion_cast",
                   convert(b, name, value, wf_signless_type(type)), type);
}

weft_value *wf_emit_loop(wf_builder *b, weft_value *begin, weft_value *end)
{
    weft_op *loop =
        wf_build_for(b->where, begin, end, wf_emit_index(*b, 1), (wf_values){0}, b->origin);
    b->where = wf_before(wf_build_yield(wf_body(loop), (wf_values){0}, b->origin));
    weft_value *index = wf_body(loop)->arguments.items[0];
    wf_name_value(index, WF_STR("i"));
    return index;
}

/* ---- Buffers ---- */

void wf_emit_global(wf_builder b, wf_str name, const wf_term *type, int64_t alignment, bool is_zero)
{
    weft_op *op =
        wf_build_global(b.where, name, type, NULL, wf_max(alignment, GLOBAL_ALIGNMENT), b.origin);
    if (!is_zero)
        return;
    const wf_term *tensor = wf_shaped_type(wf_module_of(op), WF_TENSOR_TYPE, wf_shape(type),
                                           WF_TERMS(wf_element_type(type)));
    wf_set_property(op, "initial_value",
                    wf_term_get(wf_module_of(op), WF_ELEMENTS, WF_STR("dense<0> : \0"), WF_NO_INTS,
                                WF_TERMS(tensor)));
}

weft_value *wf_emit_get_global(wf_builder b, wf_str name, const wf_term *type)
{
    weft_value *value = wf_build_get_global(b.where, name, type, b.origin);
    wf_name_value(value, name);
    return value;
}

weft_value *wf_emit_alloc(wf_builder b, const wf_term *type, wf_values sizes)
{
    weft_op *op = emit(b, "memref.alloc", sizes, type);
    op->properties = wf_segment_properties(wf_module_of(op), WF_INTS((int64_t)sizes.count, 0));
    return wf_result(op, 0);
}

weft_value *wf_emit_view(wf_builder b, weft_value *bytes, int64_t address, const wf_term *type,
                         wf_values sizes)
{
    return wf_result(
        emit_joined(b, "memref.view", WF_VALUES(bytes, wf_emit_index(b, address)), sizes, type), 0);
}

weft_value *wf_emit_extent(wf_builder b, weft_value *buffer, size_t dim)
{
    int64_t extent = wf_shape(buffer->type).items[dim];
    if (extent != WF_UNKNOWN)
        return wf_emit_index(b, extent);
    weft_value *index = wf_emit_index(b, (int64_t)dim);
    return wf_result(emit(b, "memref.dim", WF_VALUES(buffer, index), index->type), 0);
}

weft_value *wf_emit_load(wf_builder b, weft_value *buffer, wf_values indices)
{
    return wf_result(
        emit_joined(b, "memref.load", WF_VALUES(buffer), indices, wf_element_type(buffer->type)),
        0);
}

void wf_emit_store(wf_builder b, weft_value *value, weft_value *buffer, wf_values indices)
{
    emit_joined(b, "memref.store", WF_VALUES(value, buffer), indices, NULL);
}

void wf_emit_copy(wf_builder b, weft_value *source, weft_value *target)
{
    emit(b, "memref.copy", WF_VALUES(source, target), NULL);
}

void wf_emit_dma_start(wf_builder b, weft_value *source, weft_value *target, wf_values first,
                       weft_value *count, weft_value *tags, weft_value *slot)
{
    wf_value_vec sides = {0};
    for (int side = 0; side < 2; side++) {
        append(b, &sides, WF_VALUES(side ? target : source));
        append(b, &sides, first);
    }
    emit_joined(b, "memref.dma_start", WF_VALUES_OF(sides), WF_VALUES(count, tags, slot), NULL);
}

void wf_emit_dma_wait(wf_builder b, weft_value *count, weft_value *tags, weft_value *slot)
{
    emit(b, "memref.dma_wait", WF_VALUES(tags, slot, count), NULL);
}

/* `offset` counts from the start of the buffer's storage. */
static weft_op *restride(wf_builder b, weft_value *buffer, int64_t offset, wf_ints sizes,
                         wf_ints strides)
{
    const wf_term *layout = wf_strided_attr(module_of(b), strides, offset);
    const wf_term *type = wf_shaped_type(module_of(b), WF_MEMREF_TYPE, sizes,
                                         WF_TERMS(wf_element_type(buffer->type), layout));
    return wf_build_reinterpret_cast(b.where, buffer, type, offset, strides.items, b.origin);
}

static weft_value *dynamic_offset(wf_builder b, weft_value *buffer)
{
    const wf_term *types[2 + 2 * WF_MAX_RANK] = {
        wf_plain_memref(WF_NO_INTS, wf_element_type(buffer->type))};
    size_t count = 2 + 2 * wf_shape(buffer->type).count;
    for (size_t i = 1; i < count; i++)
        types[i] = wf_index_type(module_of(b));
    wf_op_parts parts = {
        .name = wf_op_name_get(module_of(b), WF_STR("memref.extract_strided_metadata")),
        .operands = WF_VALUES(buffer),
        .result_types = {types, count},
        .origin = b.origin};
    return wf_result(wf_op_create(b.where, &parts), 1);
}

/* `count` elements of a dense view, from the one at `first`. */
static weft_value *flat_range(wf_builder b, weft_value *buffer, wf_mixed first, wf_mixed count)
{
    int64_t strides[WF_MAX_RANK], offset = WF_UNKNOWN;
    wf_memref_strides(buffer->type, strides, &offset);
    int64_t start = wf_add(offset, first.constant);
    wf_value_vec operands = {0};
    append(b, &operands, WF_VALUES(buffer));
    if (start == WF_UNKNOWN) {
        weft_value *base = dynamic_offset(b, buffer);
        append(b, &operands,
               WF_VALUES(
                   wf_emit_binary(b, WF_ARITH_ADDI, base,
                                  first.value ? first.value : wf_emit_index(b, first.constant))));
    }
    append(b, &operands, (wf_values){&count.value, count.value != NULL});
    weft_op *model = restride(b, buffer, start, WF_INTS(count.constant), WF_INTS(1));
    weft_op *range =
        wf_build_like(b.where, model, WF_VALUES_OF(operands), WF_TERMS(wf_result(model, 0)->type));
    wf_set_property(range, "operandSegmentSizes",
                    wf_dense_array_attr(wf_module_of(range), "i32",
                                        WF_INTS(1, start == WF_UNKNOWN, count.value != NULL, 0)));
    wf_op_erase(model);
    return wf_result(range, 0);
}

static bool is_dense(const wf_term *type)
{
    int64_t strides[WF_MAX_RANK], dense[WF_MAX_RANK], offset;
    if (!wf_as(type, WF_MEMREF_TYPE) || !wf_memref_strides(type, strides, &offset))
        return false;
    size_t rank = wf_shape(type).count;
    wf_row_major_strides(wf_shape(type), dense);
    return !wf_count_dynamic((wf_ints){dense, rank}) &&
           wf_ints_equal((wf_ints){strides, rank}, (wf_ints){dense, rank});
}

bool wf_is_dense_dma_start(const weft_op *start)
{
    wf_memref_dma dma;
    if (!wf_read_memref_dma(start, &dma) || dma.is_strided)
        return false;
    const wf_term *source = wf_operand_type(start, dma.source.buffer),
                  *target = wf_operand_type(start, dma.target.buffer);
    return is_dense(source) && is_dense(target) &&
           wf_same(wf_element_type(source), wf_element_type(target)) &&
           wf_shape(source).count == dma.source.indices.count &&
           wf_shape(target).count == dma.target.indices.count;
}

static weft_value *subscripted_range(wf_builder b, const weft_op *start, wf_subscripted side,
                                     size_t count)
{
    weft_value *buffer = wf_operand(start, side.buffer), *first = wf_emit_index(b, 0);
    int64_t strides[WF_MAX_RANK];
    wf_row_major_strides(wf_shape(buffer->type), strides);
    for (size_t dim = 0; dim < side.indices.count; dim++) {
        weft_value *step =
            wf_emit_binary(b, WF_ARITH_MULI, wf_operand(start, side.indices.first + dim),
                           wf_emit_index(b, strides[dim]));
        first = wf_emit_binary(b, WF_ARITH_ADDI, first, step);
    }
    return flat_range(b, buffer, (wf_mixed){WF_UNKNOWN, first},
                      (wf_mixed){WF_UNKNOWN, wf_operand(start, count)});
}

weft_value *wf_emit_copy_side(wf_builder b, const weft_op *copy, size_t part, bool is_target)
{
    wf_memref_dma dma;
    if (wf_read_memref_dma(copy, &dma))
        return subscripted_range(b, copy, is_target ? dma.target : dma.source, dma.count);
    weft_value *buffer = wf_operand(copy, is_target ? 1 + part : 0);
    if (wf_code(copy) == WF_OP_COPY_REGION) {
        int64_t first = wf_op_ints(copy, is_target ? "dst_offsets" : "src_offsets").items[part];
        return flat_range(b, buffer, (wf_mixed){first, NULL},
                          (wf_mixed){wf_op_ints(copy, "counts").items[part], NULL});
    }
    if (wf_code(copy) != WF_OP_DMA)
        return buffer;
    wf_ints sizes = wf_op_ints(copy, "sizes"),
            strides = wf_op_ints(copy, is_target ? "dst_strides" : "src_strides");
    int64_t offset = wf_int_or(wf_attr(copy, is_target ? "dst_offset" : "src_offset"), 0);
    return wf_result(
        restride(b, buffer, offset, sizes, strides.count == sizes.count ? strides : WF_INTS(1)), 0);
}

/* ---- Tensors ---- */

const wf_term *wf_with_stored_elements(const wf_term *type)
{
    const wf_term *element = wf_element_type(type), *stored = wf_storage_type(element);
    return stored == element ? type
                             : wf_term_with_child(wf_resolve(type), 0, wf_signless_type(stored));
}

weft_value *wf_emit_to_tensor(wf_builder b, weft_value *buffer, const wf_term *type)
{
    weft_op *op =
        emit(b, "bufferization.to_tensor", WF_VALUES(buffer), wf_with_stored_elements(type));
    wf_set_property(op, "restrict", wf_unit_attr(wf_module_of(op)));
    return convert(b, "quant.scast", wf_result(op, 0), type);
}

void wf_emit_materialize(wf_builder b, weft_value *tensor, weft_value *buffer)
{
    tensor = convert(b, "quant.scast", tensor, wf_with_stored_elements(tensor->type));
    weft_op *op =
        emit(b, "bufferization.materialize_in_destination", WF_VALUES(tensor, buffer), NULL);
    wf_set_property(op, "writable", wf_unit_attr(wf_module_of(op)));
}

const wf_term *wf_kernel_description(const weft_op *compute)
{
    static const char *const keys[] = {"kernel", "outs", "params"};
    const wf_term *description = NULL;
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        description = wf_dictionary_with(wf_module_of(compute), description, keys[i],
                                         wf_attr(compute, keys[i]));
    return description;
}
