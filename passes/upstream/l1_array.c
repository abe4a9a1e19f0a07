/* L1 as one global array of bytes, with each buffer a view at its planned address.
 *
 * An address is that of a buffer's share on each core, while a view holds the whole buffer. So all
 * addresses are multiplied by the least factor that gives each buffer room. Ranges that were apart
 * stay apart. */
#include "passes/upstream/upstream.h"

#include "dialect/memref/memref.h"
#include "dialect/weft/build.h"
#include "ir/names.h"
#include "ir/type.h"
#include "target/footprint.h"

typedef struct l1_buffer {
    weft_op *alloc;
    int64_t address, reserved; /* as planned */
    int64_t elements;          /* from the start of its storage; WF_UNKNOWN if a size is dynamic */
} l1_buffer;
typedef WF_VEC(l1_buffer) l1_buffers;

static bool is_in_l1(const wf_lowering *l, const weft_op *op, const wf_term *type)
{
    return wf_space_on(type, wf_device_of(l->devices, op)) == WF_SPACE_L1;
}

static int64_t elements_spanned(const wf_term *type)
{
    int64_t strides[WF_MAX_RANK], last;
    wf_ints shape = wf_shape(type);
    if (wf_is_plain_memref(type))
        return wf_element_count(type);
    if (!wf_has_static_shape(type) || !wf_memref_strides(type, strides, &last))
        return WF_UNKNOWN;
    for (size_t dim = 0; dim < shape.count; dim++)
        last = strides[dim] < 0
                   ? WF_UNKNOWN
                   : wf_add(last, wf_mul(strides[dim], wf_max(shape.items[dim] - 1, 0)));
    return wf_add(last, 1);
}

static bool read_buffer(const wf_lowering *l, weft_op *alloc, l1_buffer *buffer)
{
    const weft_value *value = wf_result(alloc, 0);
    int64_t needed =
        wf_l1_bytes(value->type, wf_given_layout(value), wf_device_of(l->devices, alloc));
    *buffer = (l1_buffer){alloc, wf_given_address(value, WF_UNKNOWN), wf_given_bytes(value, needed),
                          elements_spanned(value->type)};
    const char *name = wf_spell_value(l->arena, value);
    if (buffer->address == WF_UNKNOWN)
        return wf_op_error(alloc, "%s has no address in L1; run --plan or --allocate-l1 first",
                           name);
    if (buffer->reserved == WF_UNKNOWN)
        return wf_op_error(alloc, "the size of %s is unknown; give it weft.bytes", name);
    return buffer->elements != WF_UNKNOWN || wf_is_plain_memref(value->type) ||
           wf_op_error(
               alloc,
               "%s cannot be a view of L1: its layout needs static strides that are not negative",
               name);
}

static int64_t scale_needed(const wf_lowering *l, const l1_buffer *buffer)
{
    const wf_term *element = wf_storage_type(wf_element_type(wf_result(buffer->alloc, 0)->type));
    /* LLVM stores an i24, say, in four bytes. */
    int64_t bytes = wf_scalar_bytes(element) == WF_UNKNOWN
                        ? WF_UNKNOWN
                        : wf_mul(buffer->elements, wf_natural_alignment(element));
    if (bytes == WF_UNKNOWN)
        return wf_device_cores(wf_device_of(l->devices, buffer->alloc));
    return wf_ceil_div(bytes, wf_max(buffer->reserved, 1));
}

static int64_t alignment_of(const l1_buffer *buffer)
{
    const wf_term *element = wf_element_type(wf_result(buffer->alloc, 0)->type);
    return wf_max(wf_alloc_alignment(buffer->alloc), wf_natural_alignment(element));
}

static void replace_with_view(const wf_lowering *l, const l1_buffer *buffer, weft_value *array,
                              int64_t address)
{
    weft_op *alloc = buffer->alloc;
    wf_builder b = wf_builder_before(alloc);
    const wf_term *type = wf_result(alloc, 0)->type;
    weft_value *view;
    if (wf_is_plain_memref(type)) {
        wf_value_vec sizes = {0};
        for (size_t i = 0; i < alloc->operand_count; i++)
            WF_PUSH(l->arena, sizes, wf_operand(alloc, i));
        view = wf_emit_view(b, array, address, type, WF_VALUES_OF(sizes));
    } else {
        int64_t strides[WF_MAX_RANK], offset;
        wf_memref_strides(type, strides, &offset);
        view = wf_emit_view(b, array, address,
                            wf_plain_memref(WF_INTS(buffer->elements), wf_element_type(type)),
                            (wf_values){0});
        view = wf_result(wf_build_reinterpret_cast(b.where, view, type, offset, strides, alloc), 0);
    }
    wf_name_after(view, wf_result(alloc, 0), "");
    wf_replace_uses(wf_result(alloc, 0), view);
    wf_op_erase(alloc);
}

static bool lay_out(const wf_lowering *l, l1_buffers buffers)
{
    int64_t scale = 1, size = 1, alignment = 1;
    WF_EACH (const l1_buffer, buffer, buffers)
        scale = wf_max(scale, scale_needed(l, buffer));
    WF_EACH (const l1_buffer, buffer, buffers) {
        int64_t end = wf_mul(wf_add(buffer->address, wf_max(buffer->reserved, 1)), scale);
        if (end == WF_UNKNOWN)
            return wf_op_error(buffer->alloc, "L1 as one array would have over 2^63 bytes");
        if (buffer->address * scale % alignment_of(buffer))
            return wf_op_error(buffer->alloc,
                               "%s needs an address that is a multiple of %s; run --allocate-l1",
                               wf_spell_value(l->arena, wf_result(buffer->alloc, 0)),
                               wf_grouped(alignment_of(buffer)).text);
        size = wf_max(size, end);
        alignment = wf_max(alignment, alignment_of(buffer));
        alignment = wf_max(alignment, wf_device_of(l->devices, buffer->alloc)->l1_align);
    }
    wf_str name = wf_new_symbol(l, "l1");
    const wf_term *type =
        wf_plain_memref(WF_INTS(size), wf_scalar_type(wf_module_of(l->scope), WF_STR("i8")));
    wf_emit_global(wf_scope_start(l), name, type, wf_power_of_two_above(alignment), false);
    wf_op_remark(buffers.items[0].alloc,
                 "L1 becomes @%.*s, of %s B, with each address multiplied by %s", WF_STR_ARG(name),
                 wf_grouped(size).text, wf_grouped(scale).text);
    weft_value *array = NULL;
    WF_EACH (const l1_buffer, buffer, buffers) {
        weft_op *func = wf_enclosing(buffer->alloc, WF_OP_FUNC);
        if (!array || wf_value_op(array)->block != wf_body(func))
            array =
                wf_emit_get_global((wf_builder){wf_before(wf_body(func)->first), func}, name, type);
        replace_with_view(l, buffer, array, buffer->address * scale);
    }
    return true;
}

/* A result in L1 becomes a view of the global, which the caller must not free. */
static void mark_l1_results(const wf_lowering *l, weft_op *func)
{
    wf_terms types = wf_function_results(wf_func_type(func));
    for (size_t i = 0; i < types.count; i++)
        if (wf_is_memref(types.items[i]) && is_in_l1(l, func, types.items[i]) &&
            wf_owner_of_result(func, i).kind == WF_RESULT_IS_NEW)
            wf_set_owner_of_result(l->arena, func, i, (wf_result_owner){WF_RESULT_IS_STATIC, 0});
}

bool wf_lower_l1_buffers(const wf_lowering *l)
{
    l1_buffers buffers = {0};
    WF_EACH (weft_op *const, each, l->ops) {
        weft_op *op = *each;
        if (wf_code(op) == WF_OP_FUNC && wf_body(op))
            mark_l1_results(l, op);
        if (wf_code(op) == WF_OP_DEALLOC && is_in_l1(l, op, wf_operand_type(op, 0)))
            wf_op_erase(op);
        if (wf_code(op) != WF_OP_ALLOC || !is_in_l1(l, op, wf_result(op, 0)->type))
            continue;
        WF_PUSH(l->arena, buffers, (l1_buffer){0});
        if (!read_buffer(l, op, &WF_LAST(buffers)))
            return false;
    }
    return !buffers.count || lay_out(l, buffers);
}
