/* Each core computes its share of the result a block at a time, in steps along K. In a step one
 * processor brings in a block of the left input, another a block of the right, and the engine
 * multiplies the blocks of the step before, so a step takes as long as the slowest of the three:
 *
 *   kernel = launch + first blocks + max(steps x slowest + writing the result, DRAM time) */
#include "target/matmul_cost.h"

#include <math.h>

enum {
    /* What TTNN does with no config: a result this many times as long as wide gets a 1D kernel,
     * whose blocks are this deep. */
    NARROW_RATIO = 8,
    USUAL_DEPTH = 2,
    /* A convolution takes a step for each row of its window, and most windows have this many. */
    WINDOW_ROWS = 3
};

/* How a block of an input reaches a core. */
typedef struct route {
    bool is_read;      /* over the NoC, from DRAM or another core's L1 */
    bool is_multicast; /* by one core, to all that need it */
} route;

/* How the work is cut. Sizes count tiles. */
typedef struct blocking {
    int64_t batches;       /* that run one after another, each on all the cores */
    int64_t rows, columns; /* of a core's share of one batch */
    int64_t block_rows, block_columns, depth;
    bool multicasts;
    bool reads_banks;     /* each core has the DRAM bank beside it to itself */
    bool gathers_windows; /* a convolution builds its left blocks from the rows of its input */
} blocking;

static int64_t within(int64_t size, int64_t most)
{
    return size < 1 ? most : wf_min(size, most);
}

static int64_t grid_width(const wf_device *device)
{
    return WF_LAST(device->grid);
}

static int64_t grid_height(const wf_device *device)
{
    return wf_device_cores(device) / grid_width(device);
}

static double tile_bytes(const wf_placed_tensor *tensor, const wf_device *device)
{
    int64_t cells = wf_is_tile(tensor->cell) ? 1 : device->tile.items[0] * device->tile.items[1];
    return (double)tensor->cell.bytes * (double)cells;
}

static double route_cycles(route way, double bytes, const wf_device *device)
{
    /* A multicast waits twice: for its receivers to have room, and for the block to arrive. */
    int waits = way.is_multicast ? 2 : way.is_read;
    double link = (double)device->link_bytes_per_cycle / 1e3;
    double multicast = fmax((double)device->multicast_bytes_per_cycle / 1e3, link);
    return waits * (double)device->block_cycles + (way.is_read ? bytes / link : 0) +
           (way.is_multicast ? bytes / multicast : 0);
}

static double dram_bytes_of(const wf_placed_tensor *tensor, double times)
{
    return tensor->placement.space == WF_SPACE_DRAM ? (double)wf_placed_bytes(tensor) * times : 0;
}

static double dram_cycles(double bytes, int64_t efficiency, const wf_device *device)
{
    efficiency = wf_max(efficiency, device->dram_efficiency);
    return bytes * 1e6 / ((double)device->dma_bytes_per_cycle * (double)efficiency);
}

/* Interleaved tiles are asked for one by one, so small ones do not fill the DRAM's bandwidth. */
static double read_cycles(const wf_placed_tensor *tensor, double bytes, const wf_device *device)
{
    double pages = bytes / fmax(tile_bytes(tensor, device), 1);
    return fmax(dram_cycles(bytes, device->read_efficiency, device),
                pages * (double)device->page_cycles / 1e3);
}

static wf_tensor_cost cost_of(const wf_placed_product *p, blocking b, const wf_device *device)
{
    const wf_tile_products *t = p->tiles;
    int64_t rows = wf_ceil_div(t->rows, b.batches);
    b.rows = within(b.rows, rows);
    b.columns = within(b.columns, t->columns);
    double height = (double)within(b.block_rows, b.rows);
    double width = (double)within(b.block_columns, b.columns);
    double depth = (double)within(b.depth, t->depth);
    double down = (double)wf_ceil_div(rows, b.rows);
    double across = (double)wf_ceil_div(t->columns, b.columns);
    double cores = fmin(down * across, (double)wf_device_cores(device));
    double shares = (double)b.batches * ceil(down * across / cores);
    double blocks_down = ceil((double)b.rows / height);
    double blocks_across = ceil((double)b.columns / width);
    double steps = shares * blocks_down * blocks_across * ceil((double)t->depth / depth);

    route left = {!wf_is_in_l1_shards(&p->left), b.multicasts && across > 1};
    left.is_multicast |= !left.is_read && wf_shards_across(&p->left) > 1;
    route right = {!b.reads_banks && !wf_is_in_l1_shards(&p->right), b.multicasts && down > 1};
    double left_bytes = height * depth * tile_bytes(&p->left, device);
    double right_bytes = depth * width * tile_bytes(&p->right, device);
    double arrival =
        fmax(route_cycles(left, left_bytes, device), route_cycles(right, right_bytes, device));
    /* Each step also packs its partial sums, and a convolution's turns its windows into tiles. */
    double engine = height * width * (depth * t->product_cycles + (double)device->product_cycles);
    if (b.gathers_windows)
        engine += left_bytes * 1e3 / (double)device->link_bytes_per_cycle;

    double results = shares * (double)b.rows * (double)b.columns;
    double finish = results * t->finish_cycles;
    if (!wf_is_in_l1_shards(&p->result) || b.reads_banks)
        finish += results * tile_bytes(&p->result, device) /
                  wf_core_bytes_per_cycle((int64_t)cores, device);

    double left_times = b.gathers_windows ? 1 : blocks_across * (b.multicasts ? 1 : across);
    double right_times = shares * blocks_down * (b.multicasts ? 1 : down * cores / (down * across));
    double left_dram = dram_bytes_of(&p->left, left_times);
    double right_dram = dram_bytes_of(&p->right, fmax(right_times / (double)t->right_batches, 1));
    double other_dram = dram_bytes_of(&p->result, 1) + (double)p->bias_dram_bytes;
    double dram = read_cycles(&p->left, left_dram, device) +
                  dram_cycles(other_dram, device->dram_efficiency, device) +
                  (b.reads_banks ? dram_cycles(right_dram, device->bank_efficiency, device)
                                 : read_cycles(&p->right, right_dram, device));
    double cycles = (double)device->launch_cycles + fmin(arrival, engine) +
                    fmax(steps * fmax(arrival, engine) + finish, dram);
    return (wf_tensor_cost){wf_whole_cycles(cycles),
                            wf_whole_cycles(left_dram + right_dram + other_dram)};
}

static blocking configured(const wf_placed_product *p, const wf_matmul_config *config,
                           const wf_device *device)
{
    const wf_tile_products *t = p->tiles;
    if (config->kernel == WF_MATMUL_DRAM_SHARDED) {
        int64_t banks = p->right.placement.shard_rows ? wf_shards_across(&p->right)
                                                      : wf_max(device->dram_banks, 1);
        return (blocking){1,
                          t->rows,
                          wf_ceil_div(t->columns, banks),
                          .depth = config->in0_block_w,
                          .multicasts = true,
                          .reads_banks = true};
    }
    bool multicasts = config->kernel != WF_MATMUL_REUSE;
    bool is_serial = multicasts && (t->right_batches > 1 || !config->fuse_batch);
    return (blocking){is_serial ? t->batches : 1, config->per_core_m,  config->per_core_n,
                      config->out_block_h,        config->out_block_w, config->in0_block_w,
                      .multicasts = multicasts};
}

/* A core for each of the tensor's shards, with as many columns of the result as that leaves. */
static blocking like_shards(const wf_tile_products *t, const wf_placed_tensor *tensor)
{
    return (blocking){1, wf_ceil_div(t->rows, wf_shards_down(tensor)),
                      wf_ceil_div(t->columns, wf_shards_across(tensor)), .multicasts = true};
}

static blocking over_grid(const wf_tile_products *t, int64_t batches, int64_t down, int64_t across)
{
    return (blocking){batches, wf_ceil_div(wf_ceil_div(t->rows, batches), down),
                      wf_ceil_div(t->columns, across), .multicasts = true};
}

/* What TTNN chooses for an op that has no config. */
static blocking unconfigured(const wf_placed_product *p, const wf_device *device)
{
    const wf_tile_products *t = p->tiles;
    int64_t depth = wf_gcd(t->depth, USUAL_DEPTH), cores = wf_device_cores(device);
    int64_t batches = t->right_batches > 1 ? t->batches : 1, rows = wf_ceil_div(t->rows, batches);
    blocking b;
    if (wf_is_in_l1_shards(&p->left)) {
        b = like_shards(t, wf_is_in_l1_shards(&p->result) ? &p->result : &p->left);
        b.multicasts = batches == 1;
        depth = wf_gcd(t->depth, wf_ceil_div(t->depth, wf_shards_across(&p->left)));
    } else if (wf_is_in_l1_shards(&p->result)) {
        b = like_shards(t, &p->result);
    } else if (rows == 1 || t->columns / rows > NARROW_RATIO) {
        b = over_grid(t, batches, 1, cores);
    } else if (t->columns == 1 || rows / t->columns > NARROW_RATIO) {
        b = over_grid(t, batches, cores, 1);
    } else {
        b = over_grid(t, batches, grid_height(device), grid_width(device));
        depth = t->depth % grid_width(device) ? 1 : t->depth / grid_width(device);
    }
    b.depth = depth;
    return b;
}

wf_tensor_cost wf_matmul_cost(const wf_placed_product *product, const wf_matmul_config *config,
                              const wf_device *device)
{
    bool is_known = config->kernel != WF_MATMUL_UNCONFIGURED && config->kernel != WF_MATMUL_OTHER;
    return cost_of(product,
                   is_known ? configured(product, config, device) : unconfigured(product, device),
                   device);
}

/* ---- Convolutions ---- */

static wf_placement in_shards(const wf_placed_tensor *tensor, int64_t down, int64_t across)
{
    return (wf_placement){WF_SPACE_L1, wf_ceil_div(tensor->rows, down),
                          wf_ceil_div(tensor->columns, across), 0};
}

static void add_kernel(wf_tensor_cost *total, wf_tensor_cost cost, const wf_device *device)
{
    total->cycles = wf_add(total->cycles, wf_add(cost.cycles, device->gap_cycles));
    total->dram_bytes = wf_add(total->dram_bytes, cost.dram_bytes);
}

/* On a grid of so many cores. The kernel works only on shards, so an input or a result that lies
 * otherwise is copied by a kernel of its own. */
static wf_tensor_cost convolve_on(const wf_placed_product *product, int64_t down, int64_t across,
                                  const wf_device *device)
{
    const wf_placed_tensor *input = &product->left, *result = &product->result;
    wf_placed_product p = *product;
    blocking b = over_grid(p.tiles, 1, down, across);
    b.gathers_windows = p.tiles->has_windows;
    b.depth = wf_ceil_div(p.tiles->depth, wf_max(across, b.gathers_windows ? WINDOW_ROWS : 1));
    bool moves_input = !wf_is_in_l1_shards(input) || down > wf_shards_down(input);
    if (moves_input)
        p.left.placement = in_shards(input, down, across);
    if (!wf_is_in_l1_shards(result))
        p.result.placement = in_shards(result, down, across);
    wf_tensor_cost cost = cost_of(&p, b, device);
    if (moves_input)
        add_kernel(&cost, wf_reshard_cost(*input, p.left.placement, device), device);
    if (!wf_is_in_l1_shards(result))
        add_kernel(&cost, wf_reshard_cost(p.result, result->placement, device), device);
    return cost;
}

wf_tensor_cost wf_convolution_cost(const wf_placed_product *p, const wf_device *device)
{
    const wf_placed_tensor *cut = wf_is_in_l1_shards(&p->result) ? &p->result : &p->left;
    if (wf_is_in_l1_shards(cut))
        return convolve_on(p, wf_shards_down(cut), wf_shards_across(cut), device);
    /* TTNN chooses, and is taken to choose the better of height and block shards. */
    int64_t rows = p->tiles->rows, columns = p->tiles->columns;
    wf_tensor_cost tall = convolve_on(p, wf_min(rows, wf_device_cores(device)), 1, device);
    wf_tensor_cost square = convolve_on(p, wf_min(rows, grid_height(device)),
                                        wf_min(columns, grid_width(device)), device);
    return square.cycles != WF_UNKNOWN && square.cycles < tall.cycles ? square : tall;
}
