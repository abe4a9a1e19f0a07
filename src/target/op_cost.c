#include "target/op_cost.h"

#include "dialect/linalg/linalg.h"
#include "dialect/tt/config.h"
#include "dialect/tt/matmul_config.h"
#include "dialect/weft/weft.h"
#include "ir/elements.h"
#include "ir/type.h"
#include "target/layout.h"

enum {
    USUAL_PHASES = 2, /* HiFi2, the fidelity at which flops_per_cycle is given */
    LONGEST_BLOCK = 8 /* in tiles, on any side of a matmul's block */
};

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

static int64_t stored_elements(wf_storage storage)
{
    return wf_mul(wf_mul(storage.rows, storage.columns), wf_cell_elements(storage.cell));
}

static bool is_placed_in(const wf_term *type, wf_space space)
{
    wf_layout layout;
    return wf_as(type, WF_TENSOR_TYPE) && wf_layout_read(wf_tensor_encoding(type), &layout) &&
           layout.space == space;
}

/* An op being measured. */
typedef struct sizes {
    const wf_op_row *row;
    const weft_op *op;
    const wf_device *device;
    int64_t read, written; /* elements of the largest whole input, and of the largest new result */
    int64_t tile_bytes;    /* of the widest tile among them all */
    int64_t shard_cores;   /* that hold the most widely sharded of them in L1, or 0 */
    int64_t tile_height, tile_width; /* the device's; 1 without tiles */
    wf_op_dims dims;
} sizes;

static int64_t measure(sizes *s, const wf_term *type)
{
    if (!wf_is_tensor(type))
        return 0;
    wf_storage storage = wf_tensor_storage(type, s->device);
    if (wf_is_tile(storage.cell))
        s->tile_bytes = wf_max_or_unknown(s->tile_bytes, storage.cell.bytes);
    if (storage.kind == WF_STORED_SHARDED && is_placed_in(type, WF_SPACE_L1))
        s->shard_cores = wf_max(s->shard_cores, wf_ceil_div(wf_mul(storage.rows, storage.columns),
                                                            storage.shard_cells));
    return stored_elements(storage);
}

static sizes sizes_of(const wf_op_row *row, const weft_op *op, const wf_device *device)
{
    bool has_tiles = wf_device_has_tiles(device);
    sizes s = {row, op, device, .tile_height = has_tiles ? device->tile.items[0] : 1,
               .tile_width = has_tiles ? device->tile.items[1] : 1};
    if (row->dims)
        s.dims = row->dims(op);
    size_t inputs = wf_input_count(row, op), updated = 0;
    for (size_t i = 0; i < inputs; i++) {
        int64_t elements = measure(&s, wf_operand(op, i)->type);
        bool in_place = wf_has_operand(row->in_place | row->written, i);
        updated += wf_has_operand(row->in_place | row->patched, i);
        if (wf_has_operand(row->partial, i))
            continue;
        s.read = wf_max_or_unknown(s.read, elements);
        s.written = in_place ? wf_max_or_unknown(s.written, elements) : s.written;
    }
    for (size_t i = updated; i < op->result_count; i++)
        s.written = wf_max_or_unknown(s.written, measure(&s, wf_result(op, i)->type));
    return s;
}

/* Each is NULL unless there is such a value and it is a ranked tensor. */
static const wf_term *operand_type(const sizes *s, size_t index)
{
    return index < s->op->operand_count ? wf_as(wf_operand(s->op, index)->type, WF_TENSOR_TYPE)
                                        : NULL;
}

static const wf_term *result_type(const sizes *s)
{
    return s->op->result_count ? wf_as(wf_result(s->op, 0)->type, WF_TENSOR_TYPE) : NULL;
}

static wf_cell cell_of(const sizes *s, const wf_term *type)
{
    return type ? wf_tensor_storage(type, s->device).cell : (wf_cell){0};
}

/* One dim, counted from the end if negative; 1 if there is no such dim. */
static int64_t dim_of(const wf_term *type, int64_t dim)
{
    int64_t rank = type ? (int64_t)wf_shape(type).count : 0;
    return dim < -rank || dim >= rank ? 1 : wf_shape(type).items[dim < 0 ? dim + rank : dim];
}

/* The same with its tile padding. */
static int64_t stored_dim(const sizes *s, const wf_term *type, int64_t dim)
{
    int64_t rank = type ? (int64_t)wf_shape(type).count : 0, size = dim_of(type, dim);
    wf_cell cell = cell_of(s, type);
    dim += dim < 0 ? rank : 0;
    if (!wf_is_tile(cell) || dim < 0 || dim < rank - 2 || dim >= rank)
        return size;
    return wf_round_up(size, dim == rank - 1 ? cell.width : cell.height);
}

/* Shares `elements` out in units of `each`, which take `cycles` an element. */
static void set_units(wf_work *work, int64_t elements, int64_t each, double cycles)
{
    work->units = wf_ceil_div(elements, wf_max(each, 1));
    work->unit_cycles = cycles * (double)wf_max(each, 1);
}

/* ---- Work on the matrix engine ---- */

static int64_t multiply_adds(sizes *s)
{
    const wf_term *first = operand_type(s, 0);
    int64_t count = s->written;
    switch (s->row->kind) {
    case WF_KIND_MATMUL:
        WF_EACH (const int64_t, dim, s->dims.contracted)
            count = wf_mul(count, stored_dim(s, first, *dim));
        return count;
    case WF_KIND_CONVOLUTION:
        return wf_mul(count, s->dims.taps);
    case WF_KIND_TRANSPOSED_CONVOLUTION:
        return wf_mul(measure(s, first), s->dims.taps);
    default: /* attention: the queries meet each key, and the result each value */
        return wf_mul(wf_add(measure(s, first), count),
                      s->dims.taps ? s->dims.taps : stored_dim(s, operand_type(s, 1), -2));
    }
}

/* Only a block-float tile's bytes are no multiple of its elements. */
static bool is_block_float(wf_cell cell)
{
    return wf_is_tile(cell) && cell.bytes > 0 && cell.bytes % wf_cell_elements(cell) != 0;
}

/* Unless it is told, TTNN takes LoFi for two block-float inputs. */
static int64_t fidelity_phases(const sizes *s)
{
    if (!wf_device_has_tiles(s->device))
        return USUAL_PHASES;
    int64_t phases = wf_tt_fidelity_phases(s->op);
    if (phases)
        return phases;
    return is_block_float(cell_of(s, operand_type(s, 0))) &&
                   is_block_float(cell_of(s, operand_type(s, 1)))
               ? 1
               : USUAL_PHASES;
}

static int64_t tile_bytes(const sizes *s, const wf_term *type)
{
    wf_cell cell = cell_of(s, type);
    return wf_is_tile(cell) ? cell.bytes : wf_mul(cell.bytes, s->tile_height * s->tile_width);
}

static int64_t block_side(int64_t tiles)
{
    return wf_max(wf_min(tiles, LONGEST_BLOCK), 1);
}

/* With no program config, a block is as much of a core's share of the result as TTNN takes. */
static wf_matmul_blocks blocks_of(const sizes *s, const wf_work *work, int64_t depth)
{
    wf_matmul_config config = wf_matmul_config_of(s->op);
    wf_matmul_blocks block = {config.out_block_h,
                              config.out_block_w,
                              config.in0_block_w,
                              tile_bytes(s, operand_type(s, 0)),
                              tile_bytes(s, operand_type(s, 1)),
                              tile_bytes(s, result_type(s))};
    if (block.rows < 1 || block.columns < 1 || block.depth < 1) {
        int64_t share = wf_ceil_div(work->units, work->cores);
        int64_t width = wf_ceil_div(dim_of(result_type(s), -1), s->tile_width);
        block.columns = block_side(wf_min(share, width));
        block.rows = block_side(wf_ceil_div(share, block.columns));
        block.depth = block_side(wf_ceil_div(depth, s->tile_width));
    }
    return block;
}

static int64_t batches_of(const wf_term *matrices)
{
    wf_ints shape = wf_shape(matrices);
    return shape.count > 2 ? wf_max(wf_product(shape.items, shape.count - 2), 1) : 1;
}

/* `depth` is in elements, and `product` the cycles of one multiply-add. */
static wf_tile_products tile_products_of(const sizes *s, double depth, double product)
{
    const wf_term *left = operand_type(s, 0), *right = operand_type(s, 1), *result = result_type(s);
    if (!left || !right || !result || !wf_has_static_shape(left) || !wf_has_static_shape(right) ||
        s->written < 1)
        return (wf_tile_products){0};
    double tile = (double)s->tile_height * (double)s->tile_width;
    int64_t width = stored_dim(s, result, -1);
    wf_tile_products products = {.rows = wf_ceil_div(s->written / width, s->tile_height),
                                 .columns = wf_ceil_div(width, s->tile_width),
                                 .depth = wf_max(wf_whole_cycles(depth / (double)s->tile_width), 0),
                                 .batches = 1,
                                 .right_batches = 1,
                                 .product_cycles = tile * (double)s->tile_width * product +
                                                   (double)s->device->product_cycles};
    if (wf_tt_applies_function(s->op))
        products.finish_cycles = tile * wf_element_cycles(s->device, s->device->function_cost);
    if (operand_type(s, 2) && wf_input_count(s->row, s->op) > 2)
        products.finish_cycles += tile * wf_element_cycles(s->device, s->device->add_cost);
    if (s->row->kind == WF_KIND_MATMUL) {
        products.batches = batches_of(result);
        products.right_batches = batches_of(right);
    } else {
        products.has_windows =
            !wf_is_tile(cell_of(s, left)) || s->dims.taps > stored_dim(s, left, -1);
    }
    return products;
}

/* Each tile of the result sums `depth` products, a tile's width at a time. */
static void set_matrix_work(wf_work *work, const sizes *s, int64_t products, int64_t phases)
{
    const wf_device *device = s->device;
    int64_t tile = s->tile_height * s->tile_width, results = s->written ? s->written : s->read;
    work->flops = wf_mul(wf_mul(products, 2), s->row->passes);
    if (work->flops == WF_UNKNOWN || results == WF_UNKNOWN) {
        work->units = WF_UNKNOWN;
        return;
    }
    double depth = (double)work->flops / 2 / (double)wf_max(results, 1);
    double steps = wf_device_has_tiles(device) ? depth / (double)s->tile_width : 0;
    double product = 2 * (double)phases / USUAL_PHASES / (double)device->flops_per_cycle *
                     (double)(s->dims.is_depthwise ? device->depthwise_cost : device->dot_cost) /
                     1e3;
    set_units(work, results, tile,
              depth * product + wf_element_cycles(device, device->output_cost));
    work->unit_cycles += steps * (double)device->product_cycles;
    work->serial_cycles = steps * (double)device->step_cycles;
    if ((s->row->kind == WF_KIND_MATMUL || s->row->kind == WF_KIND_CONVOLUTION) && steps > 0)
        work->products = tile_products_of(s, depth, product);
    if (s->row->kind == WF_KIND_MATMUL && steps > 0 && !s->row->is_scratch_fixed)
        work->blocks = blocks_of(s, work, products / wf_max(results, 1));
}

/* ---- Work on elements ---- */

/* Whether a permute or a reshape takes its tiles apart, and does not move or transpose them whole.
 */
static bool breaks_tiles(const sizes *s)
{
    const wf_term *from = operand_type(s, 0), *to = result_type(s);
    int64_t height = dim_of(from, -2), width = dim_of(from, -1);
    if (!wf_is_tile(cell_of(s, to)) || (height == dim_of(to, -2) && width == dim_of(to, -1)))
        return false;
    if (s->row->kind != WF_KIND_RESHAPE)
        return height != dim_of(to, -1) || width != dim_of(to, -2);
    return width != dim_of(to, -1) || height % s->tile_height || dim_of(to, -2) % s->tile_height;
}

static wf_op_rate rate_of(const sizes *s)
{
    wf_op_rate rate = s->row->rate;
    if (rate == WF_RATE_USUAL)
        rate = s->row->kind == WF_KIND_MOVEMENT  ? WF_RATE_MOVE
               : s->row->kind == WF_KIND_RESHAPE ? WF_RATE_SHUFFLE
                                                 : WF_RATE_VECTOR;
    return rate == WF_RATE_SHUFFLE && !breaks_tiles(s) ? WF_RATE_MOVE : rate;
}

static int64_t cost_at(const wf_device *device, wf_op_rate rate)
{
    const int64_t costs[] = {
        [WF_RATE_ADD] = device->add_cost,       [WF_RATE_MULTIPLY] = device->multiply_cost,
        [WF_RATE_VECTOR] = device->vector_cost, [WF_RATE_FUNCTION] = device->function_cost,
        [WF_RATE_MOVE] = device->move_cost,     [WF_RATE_SHUFFLE] = device->shuffle_cost,
        [WF_RATE_TILIZE] = device->tilize_cost};
    return costs[rate];
}

/* An engine with no tiles applies a rescale, a clamp or a table as it writes its result, and moves
 * data by addressing it. With tiles, only a reshape that leaves them whole is free. */
static bool is_free_if_fused(const sizes *s, wf_op_rate rate)
{
    if (wf_device_has_tiles(s->device))
        return s->row->kind == WF_KIND_RESHAPE && rate == WF_RATE_MOVE;
    return s->row->role != WF_ROLE_MAIN && !s->row->leads && rate != WF_RATE_ADD &&
           rate != WF_RATE_MULTIPLY;
}

static bool reduces_rows(const sizes *s)
{
    const wf_term *input = operand_type(s, 0),
                  *result = s->op->result_count ? wf_result(s->op, 0)->type : NULL;
    return input && result && wf_has_static_shape(input) && wf_has_static_shape(result) &&
           wf_mul(wf_element_count(result), dim_of(input, -1)) == wf_element_count(input);
}

static void set_element_work(wf_work *work, const sizes *s)
{
    wf_op_kind kind = s->row->kind;
    wf_op_rate rate = rate_of(s);
    bool reads_all = kind == WF_KIND_REDUCTION || kind == WF_KIND_RESHAPE ||
                     rate == WF_RATE_SHUFFLE || rate == WF_RATE_TILIZE || !s->written;
    int64_t elements = reads_all ? wf_max_or_unknown(s->read, s->written) : s->written;
    /* A scan's factor is for its tiles. */
    bool has_taps = s->dims.taps && (kind == WF_KIND_POOLING || wf_device_has_tiles(s->device));
    int64_t repeats = wf_mul(s->row->passes, has_taps ? wf_max_or_unknown(s->dims.taps, 1) : 1);
    int64_t each = s->tile_height * s->tile_width;
    /* One core takes a whole row of tiles to normalize, tilize or sum it, and all that another
     * reduction sums into one tile. */
    if (wf_device_has_tiles(s->device) && (kind == WF_KIND_REDUCTION || rate == WF_RATE_TILIZE)) {
        if (rate == WF_RATE_TILIZE || s->written >= s->read || !s->written || reduces_rows(s))
            each = wf_mul(each, wf_ceil_div(dim_of(operand_type(s, 0), -1), s->tile_width));
        else
            each = wf_ceil_div(elements, wf_ceil_div(s->written, each));
    }
    set_units(work, repeats == WF_UNKNOWN ? WF_UNKNOWN : elements, each,
              (double)repeats * wf_element_cycles(s->device, cost_at(s->device, rate)));
    work->is_free_if_fused = is_free_if_fused(s, rate);
}

/* ---- Loop nests ---- */

static int64_t operand_elements(const weft_op *op, const wf_ints *shapes, size_t index)
{
    const wf_term *type = wf_operand_type(op, index);
    if (!wf_is_tensor(type) && !wf_is_memref(type))
        return 1;
    return shapes ? wf_product(shapes[index].items, shapes[index].count) : wf_element_count(type);
}

/* The iterations are shared out by the elements of the first out. Where the indexing maps do not
 * tell their number, there is one for each element of the largest operand. */
static void set_linalg_work(wf_work *work, sizes *s, const wf_ints *shapes)
{
    const weft_op *op = s->op;
    wf_linalg_work nest = wf_linalg_work_of(op, shapes);
    int64_t largest = 0, iterations = nest.iterations;
    for (size_t i = 0; i < op->operand_count; i++)
        largest = wf_max_or_unknown(largest, operand_elements(op, shapes, i));
    size_t first_out = wf_linalg_in_count(op);
    int64_t results = first_out < op->operand_count ? operand_elements(op, shapes, first_out) : 1;
    int64_t depth =
        wf_ceil_div(iterations == WF_UNKNOWN ? largest : iterations, wf_max(results, 1));
    s->written = op->result_count ? s->written : results;
    if (nest.is_multiply_add) {
        set_matrix_work(work, s, wf_mul(s->written, depth), USUAL_PHASES);
        return;
    }
    int64_t repeats = wf_mul(wf_mul(depth, wf_max(nest.ops, 1)), s->row->passes);
    int64_t cost = cost_at(s->device, nest.ops ? rate_of(s) : WF_RATE_MOVE);
    set_units(work, repeats == WF_UNKNOWN ? WF_UNKNOWN : s->written, s->tile_height * s->tile_width,
              (double)repeats * wf_element_cycles(s->device, cost));
    work->is_free_if_fused = !nest.ops && !wf_device_has_tiles(s->device);
}

/* ---- Whole ops ---- */

/* A constant that is one value throughout is filled in, and any other is loaded. */
static int64_t loaded_bytes(const wf_op_row *row, const weft_op *op, const wf_device *device)
{
    const wf_term *data = wf_literal_data(row, op);
    return !data || wf_is_splat(data)
               ? 0
               : wf_stored_bytes(wf_tensor_storage(wf_result(op, 0)->type, device));
}

static wf_work work_of(const wf_op_row *row, const weft_op *op, const wf_ints *shapes,
                       const wf_device *device)
{
    sizes s = sizes_of(row, op, device);
    int64_t tiles = wf_device_has_tiles(device) ? wf_mul(row->scratch_tiles, s.tile_bytes) : 0;
    int64_t given = wf_given_cycles(op), cores = wf_device_cores(device);
    wf_work work = {.given_cycles = given < 0 ? WF_UNKNOWN : given,
                    .cores = s.shard_cores ? wf_min(s.shard_cores, cores) : cores,
                    .touched =
                        s.dims.touched ? s.dims.touched : wf_max_or_unknown(s.read, s.written),
                    .tile_bytes = s.tile_bytes,
                    .loaded_bytes = loaded_bytes(row, op, device),
                    .least_scratch = wf_round_up(wf_add(row->scratch, tiles), device->l1_align)};
    if (!row->passes)
        return work;
    if (wf_is_linalg_op(op))
        set_linalg_work(&work, &s, shapes);
    else if (wf_is_matrix_kind(row->kind))
        set_matrix_work(&work, &s, multiply_adds(&s), fidelity_phases(&s));
    else
        set_element_work(&work, &s);
    return work;
}

wf_work wf_op_work(const wf_op_row *row, const weft_op *op, const wf_device *device)
{
    return work_of(row, op, NULL, device);
}

int64_t wf_linalg_cycles(const weft_op *op, const wf_ints *shapes, const wf_device *device)
{
    wf_work work = work_of(wf_descriptor_of(op)->row, op, shapes, device);
    wf_kernel_traffic traffic = {0};
    wf_add_work(&traffic, &work, 1, 1);
    return wf_kernel_cycles(wf_work_cycles(&work, 1, 1, false, device), &traffic, device);
}
