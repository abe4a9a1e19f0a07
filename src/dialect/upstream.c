#include "dialect/upstream.h"

#include "dialect/buffer_ops.h"
#include "dialect/func_edit.h"
#include "dialect/tensor_build.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

#include <inttypes.h>
#include <stdio.h>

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

weft_value *wf_emit_index(wf_builder b, int64_t value)
{
    weft_op *op = emit(b, "arith.constant", (wf_values){0}, wf_index_type(module_of(b)));
    wf_set_property(op, "value", wf_typed_int_attr(op->module, value, "index"));
    return op->results;
}

weft_value *wf_emit_index_op(wf_builder b, wf_index_op op, weft_value *left, weft_value *right)
{
    static const char *const names[] = {[WF_INDEX_ADD] = "arith.addi",
                                        [WF_INDEX_SUBTRACT] = "arith.subi",
                                        [WF_INDEX_MULTIPLY] = "arith.muli",
                                        [WF_INDEX_REMAINDER] = "arith.remui",
                                        [WF_INDEX_MAXIMUM] = "arith.maxsi"};
    return emit(b, names[op], WF_VALUES(left, right), left->type)->results;
}

static weft_value *convert(wf_builder b, const char *name, weft_value *value, const wf_term *type)
{
    return wf_same(value->type, type) ? value : emit(b, name, WF_VALUES(value), type)->results;
}

static int64_t width_of(const wf_term *scalar)
{
    return wf_resolve(scalar)->ints.items[0];
}

static bool is_unsigned(const wf_term *scalar)
{
    return wf_as(scalar, WF_INTEGER_TYPE) && wf_resolve(scalar)->ints.items[1] == WF_UNSIGNED;
}

/* arith knows only signless integers. */
static const wf_term *signless(const wf_term *scalar)
{
    char name[32];
    snprintf(name, sizeof name, "i%" PRId64, width_of(scalar));
    return wf_as(scalar, WF_INTEGER_TYPE) ? wf_scalar_type(scalar->module, wf_str_of(name))
                                          : scalar;
}

weft_value *wf_emit_scalar_cast(wf_builder b, weft_value *value, const wf_term *type)
{
    const wf_term *from = value->type;
    bool from_float = wf_as(from, WF_FLOAT_TYPE), to_float = wf_as(type, WF_FLOAT_TYPE);
    value = convert(b, "builtin.unrealized_conversion_cast", value, signless(from));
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
    return convert(b, "builtin.unrealized_conversion_cast", convert(b, name, value, signless(type)),
                   type);
}

weft_value *wf_emit_loop(wf_builder *b, weft_value *begin, weft_value *end)
{
    weft_value *step = wf_emit_index(*b, 1);
    weft_op *loop = wf_op_create(b->where, &(wf_op_parts){.code = WF_OP_FOR,
                                                          .operands = WF_VALUES(begin, end, step),
                                                          .region_count = 1,
                                                          .origin = b->origin});
    weft_block *body = wf_block_create(loop->module);
    wf_region_append(loop->regions[0], body);
    weft_op *yield =
        wf_op_create(wf_at_end(body), &(wf_op_parts){.code = WF_OP_YIELD, .origin = b->origin});
    yield->form = WF_FORM_IMPLICIT;
    b->where = wf_before(yield);
    weft_value *index = wf_block_add_argument(body, begin->type);
    wf_name_value(index, WF_STR("i"));
    return index;
}

/* ---- Buffers ---- */

void wf_emit_global(wf_builder b, wf_str name, const wf_term *type, bool is_zero)
{
    weft_op *op = emit(b, "memref.global", (wf_values){0}, NULL);
    const wf_term *initial = wf_unit_attr(op->module);
    if (is_zero) {
        const wf_term *tensor = wf_shaped_type(op->module, WF_TENSOR_TYPE, wf_shape(type),
                                               WF_TERMS(wf_element_type(type)));
        initial = wf_term_get(op->module, WF_ELEMENTS, WF_STR("dense<0> : \0"), WF_NO_INTS,
                              WF_TERMS(tensor));
    }
    wf_set_property(op, "alignment", wf_typed_int_attr(op->module, GLOBAL_ALIGNMENT, "i64"));
    wf_set_property(op, "initial_value", initial);
    wf_name_private_symbol(op, name);
    wf_set_property(op, "type", type);
}

weft_value *wf_emit_get_global(wf_builder b, wf_str name, const wf_term *type)
{
    weft_op *op = emit(b, "memref.get_global", (wf_values){0}, type);
    wf_set_property(op, "name", wf_symbol_attr(op->module, name));
    wf_name_value(op->results, name);
    return op->results;
}

weft_value *wf_emit_alloc(wf_builder b, const wf_term *type, wf_values sizes)
{
    weft_op *op = emit(b, "memref.alloc", sizes, type);
    op->properties = wf_segment_properties(op->module, WF_INTS((int64_t)sizes.count, 0));
    return op->results;
}

weft_value *wf_emit_view(wf_builder b, weft_value *bytes, int64_t address, const wf_term *type,
                         wf_values sizes)
{
    return emit_joined(b, "memref.view", WF_VALUES(bytes, wf_emit_index(b, address)), sizes, type)
        ->results;
}

weft_value *wf_emit_extent(wf_builder b, weft_value *buffer, size_t dim)
{
    int64_t extent = wf_shape(buffer->type).items[dim];
    if (extent != WF_UNKNOWN)
        return wf_emit_index(b, extent);
    weft_value *index = wf_emit_index(b, (int64_t)dim);
    return emit(b, "memref.dim", WF_VALUES(buffer, index), index->type)->results;
}

weft_value *wf_emit_load(wf_builder b, weft_value *buffer, wf_values indices)
{
    return emit_joined(b, "memref.load", WF_VALUES(buffer), indices, wf_element_type(buffer->type))
        ->results;
}

void wf_emit_store(wf_builder b, weft_value *value, weft_value *buffer, wf_values indices)
{
    emit_joined(b, "memref.store", WF_VALUES(value, buffer), indices, NULL);
}

void wf_emit_copy(wf_builder b, weft_value *source, weft_value *target)
{
    emit(b, "memref.copy", WF_VALUES(source, target), NULL);
}

void wf_emit_dma_start(wf_builder b, weft_value *source, weft_value *target, weft_value *count,
                       weft_value *tags, weft_value *slot)
{
    weft_value *zero = wf_emit_index(b, 0);
    wf_value_vec sides = {0};
    for (int side = 0; side < 2; side++) {
        append(b, &sides, WF_VALUES(side ? target : source));
        for (size_t dim = 0; dim < wf_shape(source->type).count; dim++)
            append(b, &sides, WF_VALUES(zero));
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
    return &wf_op_create(b.where, &parts)->results[1];
}

/* `count` elements of a dense view, from the one at `first`. */
static weft_value *flat_range(wf_builder b, weft_value *buffer, int64_t first, int64_t count)
{
    int64_t strides[WF_MAX_RANK], offset = WF_UNKNOWN;
    wf_memref_strides(buffer->type, strides, &offset);
    weft_op *fixed = restride(b, buffer, wf_add(offset, first), WF_INTS(count), WF_INTS(1));
    if (offset != WF_UNKNOWN)
        return fixed->results;
    weft_value *base = dynamic_offset(b, buffer);
    weft_value *start = wf_emit_index_op(b, WF_INDEX_ADD, base, wf_emit_index(b, first));
    weft_op *moving =
        wf_build_like(b.where, fixed, WF_VALUES(buffer, start), WF_TERMS(fixed->results[0].type));
    wf_set_property(moving, "operandSegmentSizes",
                    wf_dense_array_attr(moving->module, "i32", WF_INTS(1, 1, 0, 0)));
    wf_op_erase(fixed);
    return moving->results;
}

weft_value *wf_emit_copy_side(wf_builder b, const weft_op *copy, size_t part, bool is_target)
{
    weft_value *buffer = wf_operand(copy, is_target ? 1 + part : 0);
    if (wf_code(copy) == WF_OP_COPY_REGION)
        return flat_range(b, buffer,
                          wf_op_ints(copy, is_target ? "dst_offsets" : "src_offsets").items[part],
                          wf_op_ints(copy, "counts").items[part]);
    if (wf_code(copy) != WF_OP_DMA)
        return buffer;
    wf_ints sizes = wf_op_ints(copy, "sizes"),
            strides = wf_op_ints(copy, is_target ? "dst_strides" : "src_strides");
    int64_t offset = wf_int_or(wf_attr(copy, is_target ? "dst_offset" : "src_offset"), 0);
    return restride(b, buffer, offset, sizes, strides.count == sizes.count ? strides : WF_INTS(1))
        ->results;
}

/* ---- Tensors ---- */

weft_value *wf_emit_to_tensor(wf_builder b, weft_value *buffer, const wf_term *type)
{
    weft_op *op = emit(b, "bufferization.to_tensor", WF_VALUES(buffer), type);
    wf_set_property(op, "restrict", wf_unit_attr(op->module));
    return op->results;
}

void wf_emit_materialize(wf_builder b, weft_value *tensor, weft_value *buffer)
{
    weft_op *op =
        emit(b, "bufferization.materialize_in_destination", WF_VALUES(tensor, buffer), NULL);
    wf_set_property(op, "writable", wf_unit_attr(op->module));
}

const wf_term *wf_kernel_description(const weft_op *compute)
{
    static const char *const keys[] = {"kernel", "outs", "params"};
    const wf_term *description = NULL;
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        description =
            wf_dictionary_with(compute->module, description, keys[i], wf_attr(compute, keys[i]));
    return description;
}
