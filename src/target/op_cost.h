/* What an op on tensors costs; docs/reference/costs.md has the model. First wf_op_work measures an
 * op, once. The rest is plain arithmetic on the result, for a planner to call as often as it likes:
 *
 *     wf_kernel_traffic traffic = {0};
 *     int64_t busy = wf_work_cycles(&work, part, whole, false, device);   for each op of the kernel
 *     wf_add_work(&traffic, &work, part, whole);                          likewise
 *     wf_add_traffic(&traffic, storage, part, whole, in_l1);              for each operand
 *     cycles = wf_kernel_cycles(busy, &traffic, device);
 *     stream_cycles = wf_stream_cycles(device, traffic.dram_bytes);
 *
 * A share is part/whole, with 0 <= part <= whole. Each figure is WF_UNKNOWN on overflow. */
#ifndef WEFT_TARGET_OP_COST_H
#define WEFT_TARGET_OP_COST_H

#include "target/footprint.h"
#include "target/op_table.h"

/* How a tensor is stored, in DRAM as in L1: by its layout, or else in the device's usual way. */
wf_storage wf_tensor_storage(const wf_term *type, const wf_device *device);
/* Whether a buffer needs the tensor's layout to be stored as the tensor is. */
bool wf_has_special_layout(const wf_term *type, const wf_device *device);

static inline int64_t wf_cell_elements(wf_cell cell)
{
    return wf_is_tile(cell) ? wf_mul(cell.height, cell.width) : 1;
}

/* Rounded up. */
int64_t wf_whole_cycles(double cycles);

/* One core's cycles for an element, at one of the device's costs. */
static inline double wf_element_cycles(const wf_device *device, int64_t cost)
{
    return (double)cost / (1e3 * (double)device->elements_per_cycle);
}

/* The blocks that a matmul works on in one core's scratch, in tiles. */
typedef struct wf_matmul_blocks {
    int64_t rows, columns, depth;                  /* all 0 for any other op */
    int64_t left_bytes, right_bytes, result_bytes; /* of one tile */
} wf_matmul_blocks;

/* A matmul or a convolution as a product of two matrices of tiles. */
typedef struct wf_tile_products {
    int64_t rows, columns, depth;   /* with the rows of all batches; all 0 for any other op */
    int64_t batches, right_batches; /* of the result, and of the right input */
    double product_cycles;          /* of one core, for two tiles */
    double finish_cycles; /* likewise, for the bias and activation of a tile of the result */
    bool has_windows;     /* the left matrix is gathered from a convolution's input */
} wf_tile_products;

/* What an op does, on the device that it was measured for. */
typedef struct wf_work {
    int64_t given_cycles; /* the user's `cycles` on the op, or WF_UNKNOWN */
    int64_t units;        /* pieces that can go to different cores: tiles, tile rows or elements */
    int64_t cores;        /* the most it can use: the device's, or those that hold its shards */
    double unit_cycles;   /* of one core, for each unit */
    double serial_cycles; /* of every core, however few its units */
    bool is_free_if_fused;
    int64_t flops;        /* twice its multiply-adds, tile padding included */
    int64_t touched;      /* the elements it touches of an operand that it uses in part */
    int64_t loaded_bytes; /* of data in the op itself, which comes from DRAM */
    int64_t least_scratch;
    int64_t useful_scratch; /* with which it runs faster; a graph's nodes get it from their nests */
    int64_t tile_bytes;     /* of the widest tile among its tensors */
    wf_matmul_blocks blocks;
    wf_tile_products products;
} wf_work;

/* For an op of any dialect, from its shapes as they are stored, so with their tile padding. */
wf_work wf_op_work(const wf_op_row *row, const weft_op *op, const wf_device *device);
/* The engine's cycles for a share of the op's result, with no launch and no traffic. `is_fused`
 * says that it runs in another op's kernel, which never costs more. */
int64_t wf_work_cycles(const wf_work *work, int64_t part, int64_t whole, bool is_fused,
                       const wf_device *device);
/* Its bytes of scratch on each core. It takes smaller blocks to stay within `limit`, so the result
 * passes that only if it is the least that the op can run in. */
int64_t wf_work_scratch(const wf_work *work, int64_t limit, const wf_device *device);

/* What one kernel reads and writes, and on how many cores. Start one as {0}. */
typedef struct wf_kernel_traffic {
    int64_t dram_bytes;
    int64_t l1_bytes; /* interleaved, so they cross the NoC; a core's own shard is free */
    int64_t rows;     /* of row-major operands, each of which is a transfer of its own */
    int64_t cores;    /* 0 stands for all of the device's */
    double core_bytes_per_cycle; /* on the NoC; 0 stands for noc_bytes_per_cycle */
    bool is_given; /* the user gave cycles, so the kernel takes its work's and no more */
} wf_kernel_traffic;

/* Notes the cores that a share of one of the kernel's ops uses, and whether its cycles are given.
 */
void wf_add_work(wf_kernel_traffic *traffic, const wf_work *work, int64_t part, int64_t whole);
/* Adds so many cells of an operand or result. */
void wf_add_cells(wf_kernel_traffic *traffic, wf_storage storage, int64_t cells, bool in_l1);
/* Adds a share of one. */
void wf_add_traffic(wf_kernel_traffic *traffic, wf_storage storage, int64_t part, int64_t whole,
                    bool in_l1);
/* What the whole op moves of input `index`, which has `cells`: a part of one that it uses in part,
 * and both ways for one that it updates in place, whose result is then not to be added. */
int64_t wf_moved_cells(const wf_op_row *row, const wf_work *work, size_t index, wf_cell cell,
                       int64_t cells);
/* The `cycles` of one kernel: the gap before it, its launch, its work and its traffic. It never
 * grows when an operand moves from DRAM to L1. */
int64_t wf_kernel_cycles(int64_t work_cycles, const wf_kernel_traffic *traffic,
                         const wf_device *device);

/* The launch and the work of a linalg op on buffers, unless it gives its own cycles. `shapes` has
 * one for each operand, to stand in for those of its types; or it is NULL. */
int64_t wf_linalg_cycles(const weft_op *op, const wf_ints *shapes, const wf_device *device);

#endif
