#include "target/placed_cost.h"

#include "dialect/tt/ttnn_config.h"
#include "target/matmul_cost.h"

#include <math.h>

wf_placed_op wf_placed_op_of(wf_arena *arena, const wf_op_row *row, const weft_op *op,
                             const wf_device *device)
{
    wf_placed_op placed = {row, op, device, .work = wf_op_work(row, op, device)};
    if (row->kind == WF_KIND_MATMUL)
        placed.config = wf_matmul_config_of(op);
    if (!arena)
        return placed;
    placed.operands = WF_NEW_ARRAY(arena, wf_placed_tensor, op->operand_count);
    placed.results = WF_NEW_ARRAY(arena, wf_placed_tensor, op->result_count);
    for (size_t i = 0; i < op->operand_count; i++)
        placed.operands[i] = wf_placed_tensor_of(wf_operand(op, i)->type, device);
    for (size_t i = 0; i < op->result_count; i++)
        placed.results[i] = wf_placed_tensor_of(wf_result(op, i)->type, device);
    return placed;
}

static wf_placed_tensor operand_of(const wf_placed_op *p, size_t index)
{
    return p->operands ? p->operands[index]
                       : wf_placed_tensor_of(wf_operand(p->op, index)->type, p->device);
}

static wf_placed_tensor result_of(const wf_placed_op *p, size_t index)
{
    return p->results ? p->results[index]
                      : wf_placed_tensor_of(wf_result(p->op, index)->type, p->device);
}

static bool is_known(const wf_placed_tensor *tensor)
{
    return wf_placed_bytes(tensor) > 0;
}

/* ---- Matmuls and convolutions ---- */

/* False unless it is one of TTNN's kernels, with all that its model needs. */
static bool as_product(const wf_placed_op *p, wf_placed_product *product)
{
    const wf_tile_products *tiles = &p->work.products;
    size_t inputs = wf_input_count(p->row, p->op);
    if (!tiles->depth || inputs < 2 || !p->device->link_bytes_per_cycle ||
        !p->device->noc_bytes_per_cycle)
        return false;
    *product = (wf_placed_product){tiles, operand_of(p, 0), operand_of(p, 1), result_of(p, 0), 0};
    for (size_t i = 2; i < inputs; i++) {
        wf_placed_tensor bias = operand_of(p, i);
        if (bias.placement.space == WF_SPACE_DRAM)
            product->bias_dram_bytes = wf_add(product->bias_dram_bytes, wf_placed_bytes(&bias));
    }
    return product->result.has_layout && product->bias_dram_bytes != WF_UNKNOWN &&
           is_known(&product->left) && is_known(&product->right) && is_known(&product->result);
}

/* ---- Other kernels ---- */

static bool has_same_extent(const wf_placed_tensor *a, const wf_placed_tensor *b)
{
    return a->rows == b->rows && a->columns == b->columns;
}

/* Whether each core of `home` finds what it needs of the tensor in its own shard. */
static bool lies_with(const wf_placed_tensor *tensor, const wf_placed_tensor *home)
{
    wf_placement a = tensor->placement, b = home->placement;
    if (wf_shards_down(tensor) != wf_shards_down(home) ||
        wf_shards_across(tensor) != wf_shards_across(home) ||
        (a.cores_across && b.cores_across && a.cores_across != b.cores_across))
        return false;
    return !has_same_extent(tensor, home) ||
           (a.shard_rows == b.shard_rows && a.shard_columns == b.shard_columns);
}

/* The tensor whose shards say which cores work: the input of a reduction, and else the result or
 * the first input that has any. If it is in no shards, all cores may work. */
static wf_placed_tensor home_of(const wf_placed_op *p, size_t inputs)
{
    wf_placed_tensor home = {.placement.space = WF_SPACE_HOST};
    if (p->row->kind == WF_KIND_REDUCTION && inputs)
        return operand_of(p, 0);
    if (p->op->result_count)
        home = result_of(p, 0);
    for (size_t i = 0; i < inputs && !wf_is_in_l1_shards(&home); i++) {
        wf_placed_tensor input = operand_of(p, i);
        home = wf_is_in_l1_shards(&input) ? input : home;
    }
    return home;
}

/* The cycles of the core with the fullest shard, and how many cores work. */
static double work_on_shards(const wf_placed_op *p, const wf_placed_tensor *home, int64_t *cores)
{
    const wf_work *work = &p->work;
    int64_t across = wf_shards_across(home);
    bool is_reduction = p->row->kind == WF_KIND_REDUCTION;
    *cores = wf_min(wf_shard_count(home), wf_device_cores(p->device));
    /* Of the reductions, only a norm can share a row among cores. */
    wf_placed_tensor result = p->op->result_count ? result_of(p, 0) : *home;
    if (is_reduction && !has_same_extent(&result, home)) {
        *cores = wf_min(*cores, work->units);
        return (double)wf_ceil_div(work->units, *cores) * work->unit_cycles + work->serial_cycles;
    }
    double rows = fmin((double)home->placement.shard_rows / (double)home->rows, 1);
    double columns = fmin((double)home->placement.shard_columns / (double)home->columns, 1);
    double units = ceil((double)work->units * rows);
    double rounds = (double)wf_ceil_div(wf_shard_count(home), *cores);
    double cycles = rounds * units * columns * work->unit_cycles + work->serial_cycles;
    if (!is_reduction || across == 1 || !p->device->noc_bytes_per_cycle)
        return cycles;
    /* Each core sends a tile of sums for each of its rows, and waits for the totals. */
    double bytes = fmax(units, (double)across) * (double)p->work.tile_bytes;
    return cycles + 2 * (double)p->device->block_cycles +
           bytes / wf_core_bytes_per_cycle(1, p->device);
}

static wf_tensor_cost kernel_cost(const wf_placed_op *p)
{
    const wf_device *device = p->device;
    size_t inputs = wf_input_count(p->row, p->op), updated = 0;
    wf_placed_tensor home = home_of(p, inputs);
    bool has_home = wf_is_in_l1_shards(&home) && is_known(&home), has_layouts = false;
    wf_kernel_traffic traffic = {.dram_bytes = p->work.loaded_bytes};
    int64_t reshards = 0;
    for (size_t i = 0; i < inputs; i++) {
        wf_placed_tensor input = operand_of(p, i);
        bool is_local = has_home && lies_with(&input, &home);
        updated += wf_has_operand(p->row->in_place | p->row->patched, i);
        has_layouts |= input.has_layout;
        if (p->row->kind == WF_KIND_ELEMENTWISE && wf_is_in_l1_shards(&input) && !is_local) {
            int64_t cycles = wf_reshard_cost(input, home.placement, device).cycles;
            reshards = wf_add(reshards, wf_add(cycles, device->gap_cycles));
            continue;
        }
        int64_t cells = wf_mul(input.rows, input.columns);
        cells = wf_moved_cells(p->row, &p->work, i, input.cell, cells);
        wf_add_placed_traffic(&traffic, &input, cells, is_local);
    }
    for (size_t i = updated; i < p->op->result_count; i++) {
        wf_placed_tensor result = result_of(p, i);
        has_layouts |= result.has_layout;
        wf_add_placed_traffic(&traffic, &result, wf_mul(result.rows, result.columns),
                              has_home && lies_with(&result, &home));
    }
    wf_work work = p->work;
    work.cores = wf_device_cores(device);
    wf_add_work(&traffic, &work, 1, 1);
    int64_t busy = wf_work_cycles(&work, 1, 1, false, device);
    if (traffic.is_given || busy == WF_UNKNOWN)
        return (wf_tensor_cost){busy, traffic.dram_bytes};
    if (!has_layouts)
        return (wf_tensor_cost){
            wf_add(wf_kernel_cycles(busy, &traffic, device), -device->gap_cycles),
            traffic.dram_bytes};
    double cycles = has_home ? work_on_shards(p, &home, &traffic.cores) : (double)busy;
    wf_tensor_cost cost = wf_placed_kernel_cost(cycles, traffic, device);
    return (wf_tensor_cost){wf_add(cost.cycles, reshards), cost.dram_bytes};
}

wf_tensor_cost wf_placed_cost(const wf_placed_op *p)
{
    if (p->work.given_cycles != WF_UNKNOWN)
        return kernel_cost(p);
    if (!p->work.units)
        return (wf_tensor_cost){0};
    wf_placed_product product;
    if (as_product(p, &product))
        return p->row->kind == WF_KIND_MATMUL ? wf_matmul_cost(&product, &p->config, p->device)
                                              : wf_convolution_cost(&product, p->device);
    if (p->row->kind == WF_KIND_MOVEMENT && wf_ttnn_only_moves(p->op)) {
        wf_placed_tensor from = operand_of(p, 0), to = result_of(p, 0);
        if (from.has_layout && to.has_layout && has_same_extent(&from, &to) &&
            from.cell.bytes == to.cell.bytes)
            return wf_reshard_cost(from, to.placement, p->device);
    }
    return kernel_cost(p);
}
