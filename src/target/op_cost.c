#include "target/op_cost.h"

#include "ir/attr.h"
#include "ir/type.h"
#include "target/cost.h"
#include "target/layout.h"

/* As if it had no layout. */
static wf_storage usual_storage(const wf_term *type, const wf_device *device)
{
    if (wf_tensor_encoding(type))
        type = wf_shaped_type(type->module, WF_TENSOR_TYPE, wf_shape(type),
                              WF_TERMS(wf_element_type(type)));
    return wf_storage_of(type, NULL, device);
}

static bool is_usual(wf_storage storage, wf_storage usual)
{
    return storage.kind != WF_STORED_SHARDED && storage.cell.height == usual.cell.height &&
           storage.cell.width == usual.cell.width && storage.cell.bytes == usual.cell.bytes;
}

/* No layout can say "flat", so on a device without tiles a row-major one stands for it. */
wf_storage wf_tensor_storage(const wf_term *type, const wf_device *device)
{
    wf_storage storage = wf_storage_of(type, NULL, device);
    if (!wf_device_has_tiles(device) && storage.kind == WF_STORED_INTERLEAVED &&
        !wf_is_tile(storage.cell))
        storage.kind = WF_STORED_FLAT;
    return storage;
}

bool wf_has_special_layout(const wf_term *type, const wf_device *device)
{
    return wf_as(wf_element_type(type), WF_TILE_TYPE) ||
           !is_usual(wf_storage_of(type, NULL, device), usual_storage(type, device));
}

static int64_t cell_elements(wf_cell cell)
{
    return wf_is_tile(cell) ? wf_mul(cell.height, cell.width) : 1;
}

static int64_t stored_elements(wf_storage storage)
{
    return wf_mul(wf_mul(storage.rows, storage.columns), cell_elements(storage.cell));
}

static int64_t larger(int64_t a, int64_t b)
{
    return a == WF_UNKNOWN || b == WF_UNKNOWN ? WF_UNKNOWN : wf_max(a, b);
}

typedef struct sizes {
    const weft_op *op;
    const wf_device *device;
    int64_t read, written; /* elements of the largest whole input, and of the largest new result */
    int64_t tile_bytes;    /* of the widest tile among them all */
} sizes;

static int64_t measure(sizes *s, const wf_term *type)
{
    if (!wf_is_tensor(type))
        return 0;
    wf_storage storage = wf_tensor_storage(type, s->device);
    if (wf_is_tile(storage.cell))
        s->tile_bytes = larger(s->tile_bytes, storage.cell.bytes);
    return stored_elements(storage);
}

static sizes sizes_of(const wf_op_row *row, const weft_op *op, const wf_device *device)
{
    sizes s = {.op = op, .device = device};
    size_t inputs = wf_input_count(row, op), updated = 0;
    for (size_t i = 0; i < inputs; i++) {
        int64_t elements = measure(&s, wf_operand(op, i)->type);
        bool in_place = wf_has_operand(row->in_place, i);
        updated += in_place;
        if (wf_has_operand(row->partial, i))
            continue;
        s.read = larger(s.read, elements);
        s.written = in_place ? larger(s.written, elements) : s.written;
    }
    for (size_t i = updated; i < op->result_count; i++)
        s.written = larger(s.written, measure(&s, op->results[i].type));
    return s;
}

/* The type of an operand that is a ranked tensor, or NULL. */
static const wf_term *tensor_operand(const sizes *s, size_t index)
{
    return index < s->op->operand_count ? wf_as(wf_operand(s->op, index)->type, WF_TENSOR_TYPE)
                                        : NULL;
}

/* One dim of an operand as stored, counted from the end if negative; 1 if there is no such dim. */
static int64_t extent(const sizes *s, size_t operand, int64_t dim)
{
    const wf_term *type = tensor_operand(s, operand);
    int64_t rank = type ? (int64_t)wf_shape(type).count : 0;
    if (dim < -rank || dim >= rank)
        return 1;
    dim += dim < 0 ? rank : 0;
    wf_cell cell = wf_tensor_storage(type, s->device).cell;
    int64_t size = wf_shape(type).items[dim];
    if (!wf_is_tile(cell) || dim < rank - 2)
        return size;
    return wf_round_up(size, dim == rank - 1 ? cell.width : cell.height);
}

/* The products summed into each element of a matmul's result. */
static int64_t contraction(const sizes *s, wf_ints dims)
{
    int64_t product = 1;
    WF_EACH (const int64_t, dim, dims)
        product = wf_mul(product, extent(s, 0, *dim));
    return product;
}

static wf_op_dims dims_of(const wf_op_row *row, const weft_op *op)
{
    return (row->dims ? row->dims : wf_op_row_for_kind(row->kind).dims)(op);
}

/* The multiply-adds of an op on the matrix engine. */
static int64_t products(const wf_op_row *row, sizes *s)
{
    wf_op_kind kind = row->kind;
    if (kind == WF_KIND_MATMUL)
        return wf_mul(s->written, contraction(s, dims_of(row, s->op).contracted));
    if (kind == WF_KIND_CONVOLUTION)
        return wf_mul(s->written, dims_of(row, s->op).taps);
    int64_t first = measure(s, tensor_operand(s, 0));
    if (kind == WF_KIND_TRANSPOSED_CONVOLUTION)
        return wf_mul(first, dims_of(row, s->op).taps);
    /* Attention: the queries meet each key, and the result each value. */
    return wf_mul(wf_add(first, s->written), extent(s, 1, -2));
}

static int64_t work_cycles(const wf_op_row *row, sizes *s)
{
    int64_t elements = s->written ? s->written : s->read;
    switch (row->kind) {
    case WF_KIND_MATMUL:
    case WF_KIND_CONVOLUTION:
    case WF_KIND_TRANSPOSED_CONVOLUTION:
    case WF_KIND_ATTENTION:
        return wf_flop_cycles(s->device, wf_mul(wf_mul(products(row, s), 2), row->passes));
    case WF_KIND_REDUCTION:
    case WF_KIND_RESHAPE:
        elements = larger(s->read, s->written);
        break;
    case WF_KIND_POOLING:
        elements = wf_mul(elements, larger(dims_of(row, s->op).taps, 1));
        break;
    default:
        break;
    }
    return wf_elementwise_cycles(s->device, wf_mul(elements, row->passes));
}

/* A constant that is one value throughout is filled in, and any other is loaded. */
static int64_t loaded_bytes(const wf_op_row *row, const weft_op *op, const wf_device *device)
{
    const wf_term *data = wf_literal_data(row, op);
    return !data || wf_is_splat(data)
               ? 0
               : wf_stored_bytes(wf_tensor_storage(op->results[0].type, device));
}

wf_op_cost wf_op_cost_of(const wf_op_row *row, const weft_op *op, const wf_device *device)
{
    sizes s = sizes_of(row, op, device);
    int64_t tiles = wf_device_has_tiles(device) ? wf_mul(row->scratch_tiles, s.tile_bytes) : 0;
    return (wf_op_cost){.cycles = work_cycles(row, &s),
                        .scratch = wf_round_up(wf_add(row->scratch, tiles), device->l1_align),
                        .part = larger(s.read, s.written),
                        .loaded_bytes = loaded_bytes(row, op, device)};
}

int64_t wf_input_traffic(const wf_op_row *row, const wf_op_cost *cost, size_t index,
                         wf_storage storage)
{
    int64_t whole = wf_stored_bytes(storage);
    if (!wf_has_operand(row->partial, index))
        return wf_mul(whole, wf_has_operand(row->in_place, index) ? 2 : 1);
    int64_t part = wf_mul(wf_ceil_div(cost->part, cell_elements(storage.cell)), storage.cell.bytes);
    return part == WF_UNKNOWN ? whole : wf_min(whole, part);
}
