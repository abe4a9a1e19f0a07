/* From an op's work and a kernel's traffic to cycles and scratch.
 *
 *   kernel = gap + launch + max(work + its cores' time on the NoC, DRAM bytes / DRAM rate)
 *
 * A core's own reads and writes add to its work, while DRAM is shared and only caps the whole. Sums
 * are in doubles, which hold the thousandths of any size that matters exactly. */
#include "target/op_cost.h"

#include <math.h>

int64_t wf_whole_cycles(double cycles)
{
    return cycles < 0x1p63 ? (int64_t)ceil(cycles) : WF_UNKNOWN;
}

/* Rounded up. */
static int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    if (part >= whole || amount == WF_UNKNOWN)
        return amount;
    int64_t product = wf_mul(amount, part);
    return product != WF_UNKNOWN ? wf_ceil_div(product, whole)
                                 : wf_whole_cycles((double)amount / (double)whole * (double)part);
}

int64_t wf_work_cycles(const wf_work *work, int64_t part, int64_t whole, bool is_fused,
                       const wf_device *device)
{
    if (work->given_cycles != WF_UNKNOWN)
        return share_of(work->given_cycles, part, whole);
    int64_t units = share_of(work->units, part, whole);
    if (units == WF_UNKNOWN)
        return WF_UNKNOWN;
    if (!units || (is_fused && work->is_free_if_fused))
        return 0;
    int64_t each = wf_ceil_div(units, wf_min(work->cores, wf_device_cores(device)));
    return wf_whole_cycles((double)each * work->unit_cycles + work->serial_cycles);
}

/* Both inputs are double-buffered, and the result has a block of partial sums beside it. */
static int64_t block_bytes(const wf_matmul_blocks *blocks)
{
    int64_t left = wf_mul(wf_mul(blocks->rows, blocks->depth), blocks->left_bytes);
    int64_t right = wf_mul(wf_mul(blocks->depth, blocks->columns), blocks->right_bytes);
    int64_t result = wf_mul(wf_mul(blocks->rows, blocks->columns), blocks->result_bytes);
    return wf_mul(wf_add(wf_add(left, right), result), 2);
}

int64_t wf_work_scratch(const wf_work *work, int64_t limit, const wf_device *device)
{
    wf_matmul_blocks blocks = work->blocks;
    while (blocks.depth && work->least_scratch != WF_UNKNOWN) {
        int64_t bytes = wf_round_up(block_bytes(&blocks), device->l1_align);
        if (bytes != WF_UNKNOWN && bytes <= limit)
            return wf_max(bytes, work->least_scratch);
        int64_t *longest = blocks.rows > blocks.columns ? &blocks.rows : &blocks.columns;
        longest = blocks.depth >= *longest ? &blocks.depth : longest;
        *longest /= 2;
    }
    return work->useful_scratch <= limit && work->least_scratch != WF_UNKNOWN
               ? wf_max(work->useful_scratch, work->least_scratch)
               : work->least_scratch;
}

void wf_add_work(wf_kernel_traffic *traffic, const wf_work *work, int64_t part, int64_t whole)
{
    int64_t cores = wf_min(work->cores, share_of(work->units, part, whole));
    traffic->cores = wf_max(traffic->cores, wf_max(cores, 1));
    traffic->is_given |= work->given_cycles != WF_UNKNOWN;
}

void wf_add_cells(wf_kernel_traffic *traffic, wf_storage storage, int64_t cells, bool in_l1)
{
    if (in_l1 && storage.kind != WF_STORED_INTERLEAVED)
        return;
    int64_t *bytes = in_l1 ? &traffic->l1_bytes : &traffic->dram_bytes;
    *bytes = wf_add(*bytes, wf_mul(cells, storage.cell.bytes));
    if (storage.kind == WF_STORED_INTERLEAVED && !wf_is_tile(storage.cell) && cells)
        traffic->rows = wf_add(traffic->rows, wf_ceil_div(cells, storage.columns));
}

void wf_add_traffic(wf_kernel_traffic *traffic, wf_storage storage, int64_t part, int64_t whole,
                    bool in_l1)
{
    int64_t cells = share_of(wf_mul(storage.rows, storage.columns), part, whole);
    wf_add_cells(traffic, storage, cells, in_l1);
}

int64_t wf_moved_cells(const wf_op_row *row, const wf_work *work, size_t index, wf_cell cell,
                       int64_t cells)
{
    int64_t touched = wf_ceil_div(work->touched, wf_cell_elements(cell));
    if (wf_has_operand(row->partial, index))
        return touched == WF_UNKNOWN ? cells : wf_min(cells, touched);
    return wf_has_operand(row->in_place | row->written, index) ? wf_mul(cells, 2) : cells;
}

int64_t wf_kernel_cycles(int64_t work_cycles, const wf_kernel_traffic *traffic,
                         const wf_device *device)
{
    if (traffic->is_given)
        return work_cycles;
    int64_t fixed = device->gap_cycles + device->launch_cycles;
    /* With no NoC there is only the DMA queue, which the timeline runs beside the work. */
    if (!device->noc_bytes_per_cycle)
        return wf_add(fixed, work_cycles);
    int64_t bytes = wf_add(traffic->dram_bytes, traffic->l1_bytes);
    if (bytes == WF_UNKNOWN || work_cycles == WF_UNKNOWN || traffic->rows == WF_UNKNOWN)
        return WF_UNKNOWN;
    double cores = (double)(traffic->cores ? traffic->cores : wf_device_cores(device));
    double rate = fmax(traffic->core_bytes_per_cycle * 1e3, (double)device->noc_bytes_per_cycle);
    double noc = (double)bytes * 1e3 / rate + (double)traffic->rows * (double)device->row_cycles;
    double dram = (double)traffic->dram_bytes * 1e6 /
                  ((double)device->dma_bytes_per_cycle * (double)device->dram_efficiency);
    return wf_add(fixed, wf_whole_cycles(fmax((double)work_cycles + noc / cores, dram)));
}
