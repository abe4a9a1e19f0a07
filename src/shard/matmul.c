#include "shard/matmul.h"

#include "ir/type.h"

enum {
    F32_BYTES = 4
};

static bool is_matmul(const wf_op_specs *op)
{
    return op->operand_count >= 2 && op->result_count == 1 && wf_is_tile(op->results[0]->cell) &&
           op->operands[0]->space != WF_SPACE_OTHER && op->operands[1]->space != WF_SPACE_OTHER;
}

static int64_t depth_of(const wf_op_specs *op)
{
    return wf_ceil_div(wf_spec_size(op->operands[0], op->attrs.transpose_a),
                       op->results[0]->cell.width);
}

static bool has_batched_weights(const wf_op_specs *op)
{
    wf_ints shape = op->operands[1]->shape;
    return shape.count > 2 && wf_product(shape.items, shape.count - 2) != 1;
}

static int64_t f32_tile_bytes(const wf_op_specs *op)
{
    return wf_mul(wf_mul(op->results[0]->cell.height, op->results[0]->cell.width), F32_BYTES);
}

/* ---- The rules ---- */

#define N(number) wf_grouped(number).text

static void judge_shares(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    const wf_tensor_spec *a = op->operands[0], *out = op->results[0];
    int64_t k = depth_of(op), both = a->layout ? wf_gcd(k, a->shard_columns) : k;
    WF_REQUIRE(v, k % c->in0_block_w == 0,
               "in0_block_w is %s, but must divide K, which is %s tiles; %s would",
               N(c->in0_block_w), N(k), N(wf_divisor_up_to(both, c->in0_block_w)));
    WF_REQUIRE(v, both % c->in0_block_w == 0,
               "in0_block_w is %s, but must divide the width of the input's shard, which is %s "
               "tiles; %s would",
               N(c->in0_block_w), N(a->shard_columns), N(wf_divisor_up_to(both, c->in0_block_w)));
    WF_REQUIRE(v, !a->layout || a->shard_rows == c->per_core_m,
               "per_core_m is %s, but must be %s, the height of the input's shard in tiles",
               N(c->per_core_m), N(a->shard_rows));
    WF_REQUIRE(
        v,
        !out->layout || (out->shard_rows == c->per_core_m && out->shard_columns == c->per_core_n),
        "per_core_m x per_core_n is %s, but must be %s, the result's shard in tiles",
        wf_by(v, c->per_core_m, c->per_core_n), wf_by(v, out->shard_rows, out->shard_columns));
}

static void judge_dram_sharded(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *tensors[] = {op->operands[0], op->operands[1], op->results[0]};
    static const char *const names[] = {"input", "weights", "result"};
    /* The weights belong in DRAM, but tt-mlir's tests on a chip also run them from L1. */
    for (size_t i = 0; i < WF_COUNT_OF(tensors); i++)
        WF_REQUIRE(v,
                   tensors[i]->layout == WF_WIDTH_SHARDED &&
                       (i == 1 || tensors[i]->space == WF_SPACE_L1),
                   "a DRAM-sharded config needs its %s width-sharded in %s, not %s", names[i],
                   i == 1 ? "DRAM" : "L1", wf_where(v, tensors[i]));
    WF_REQUIRE(v, op->results[0]->rows == 1 && op->config.per_core_m == 1,
               "a DRAM-sharded config needs M and per_core_m to be 1 tile, not %s and %s",
               N(op->results[0]->rows), N(op->config.per_core_m));
}

static void judge_divisor(wf_shard_verdict *v, const char *part, int64_t size, const char *whole,
                          int64_t whole_size)
{
    WF_REQUIRE(v, size > 0 && whole_size % size == 0,
               "%s is %s, but must divide %s, which is %s; %s would", part, N(size), whole,
               N(whole_size), N(wf_divisor_up_to(whole_size, size)));
}

static void judge_blocks(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    judge_divisor(v, "out_block_h", c->out_block_h, "per_core_m", c->per_core_m);
    judge_divisor(v, "out_block_w", c->out_block_w, "per_core_n", c->per_core_n);
    judge_divisor(v, "out_subblock_h", c->out_subblock_h, "out_block_h", c->out_block_h);
    judge_divisor(v, "out_subblock_w", c->out_subblock_w, "out_block_w", c->out_block_w);
    int64_t subblock = wf_mul(c->out_subblock_h, c->out_subblock_w);
    WF_REQUIRE(v, subblock != WF_UNKNOWN && subblock <= op->attrs.registers,
               "the subblock is %s tiles, but the destination registers hold %s; %s would fit",
               wf_by(v, c->out_subblock_h, c->out_subblock_w), N(op->attrs.registers),
               wf_by(v, 1, wf_divisor_up_to(c->out_block_w, op->attrs.registers)));
    WF_REQUIRE(v,
               !op->results[0]->layout ||
                   ((c->out_subblock_w == c->per_core_n || c->out_subblock_h == 1) &&
                    (c->out_block_w == c->per_core_n || c->out_block_h == 1)),
               "the blocks and subblocks of a sharded result must be 1 tile high, or as wide as "
               "per_core_n, which is %s",
               N(c->per_core_n));
}

static void judge_grid(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    const wf_chip *chip = op->chip;
    const wf_tensor_spec *out = op->results[0];
    WF_RULE(v, chip->is_files_own ? WF_REFUSED : WF_AVOIDED,
            !chip->rows || (c->grid_x <= chip->columns && c->grid_y <= chip->rows),
            "the config's grid is <%s, %s>, but the device allows at most <%s, %s>", N(c->grid_x),
            N(c->grid_y), N(chip->columns), N(chip->rows));
    /* Where the layout does not say which its cores are, they depend on the device. */
    WF_RULE(v, chip->is_files_own ? WF_REFUSED : WF_AVOIDED,
            !out->layout || c->transpose_mcast ||
                (wf_range_width(out->cores.box) <= c->grid_x &&
                 wf_range_height(out->cores.box) <= c->grid_y),
            "the config's grid is <%s, %s>, but the result's cores need <%s, %s>", N(c->grid_x),
            N(c->grid_y), N(wf_range_width(out->cores.box)), N(wf_range_height(out->cores.box)));
}

static void judge_1d(wf_shard_verdict *v, const wf_op_specs *op, int64_t down, int64_t across)
{
    const wf_matmul_config *c = &op->config;
    const wf_tensor_spec *a = op->operands[0], *out = op->results[0];
    wf_memory_layout wanted = c->mcast_in0 ? WF_WIDTH_SHARDED : WF_HEIGHT_SHARDED;
    const char *flag = c->mcast_in0 ? "true" : "false", *name = wf_memory_layout_name(wanted);
    /* Blocks on one row or column of cores are width or height shards by another name. */
    bool is_line =
        out->layout == WF_BLOCK_SHARDED && (c->mcast_in0 ? out->grid_rows : out->grid_columns) == 1;
    WF_REQUIRE(v, !a->layout || a->layout == wanted,
               "with mcast_in0 = %s the input must be %s or interleaved, not %s", flag, name,
               wf_where(v, a));
    WF_REQUIRE(v, !out->layout || out->layout == wanted || is_line,
               "with mcast_in0 = %s the result must be %s or interleaved, not %s", flag, name,
               wf_where(v, out));
    WF_REQUIRE(v, !c->mcast_in0 || down == 1,
               "with mcast_in0 = true each core takes all rows, so per_core_m must be %s, not %s",
               N(out->rows), N(c->per_core_m));
    WF_REQUIRE(
        v, c->mcast_in0 || !out->layout || across == 1,
        "with mcast_in0 = false each core takes all columns, so per_core_n must be %s, not %s",
        N(out->columns), N(c->per_core_n));
    WF_REQUIRE(v, wf_mul(down, across) <= wf_mul(c->grid_x, c->grid_y),
               "shares of %s tiles need %s cores, but the config's grid has %s",
               wf_by(v, c->per_core_m, c->per_core_n), N(wf_mul(down, across)),
               N(wf_mul(c->grid_x, c->grid_y)));
}

static void judge_2d(wf_shard_verdict *v, const wf_op_specs *op, int64_t down, int64_t across)
{
    const wf_matmul_config *c = &op->config;
    const wf_tensor_spec *a = op->operands[0], *out = op->results[0];
    int64_t x = c->transpose_mcast ? down : across, y = c->transpose_mcast ? across : down;
    WF_REQUIRE(v, !a->layout || a->layout == WF_BLOCK_SHARDED,
               "a 2D config needs its input block-sharded or interleaved, not %s", wf_where(v, a));
    WF_REQUIRE(v, !out->layout || out->layout == WF_BLOCK_SHARDED,
               "a 2D config needs its result block-sharded or interleaved, not %s",
               wf_where(v, out));
    WF_REQUIRE(v, x <= c->grid_x && y <= c->grid_y,
               "shares of %s tiles need the grid <%s, %s>, but the config has <%s, %s>",
               wf_by(v, c->per_core_m, c->per_core_n), N(x), N(y), N(c->grid_x), N(c->grid_y));
    WF_PREFER(v, op->chip->spelling != WF_GRID_WITH_RANGES || (x > 1 && y > 1),
              "tt-mlir takes the 2D kernel only on several rows and columns of cores");
}

static void judge_multicast(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    const wf_tensor_spec *out = op->results[0];
    WF_REQUIRE(v, !has_batched_weights(op) || !c->fuse_batch,
               "the weights have a batch, so fuse_batch must be false");
    WF_REQUIRE(v, !op->operands[0]->layout || c->fuse_batch,
               "the input is sharded, so fuse_batch must be true");
    int64_t rows = c->fuse_batch ? out->rows : wf_ceil_div(wf_spec_size(out, 1), out->cell.height);
    int64_t down = wf_ceil_div(rows, c->per_core_m);
    int64_t across = wf_ceil_div(out->columns, c->per_core_n);
    if (c->kernel == WF_MATMUL_1D)
        judge_1d(v, op, down, across);
    else
        judge_2d(v, op, down, across);
}

static void judge_choice(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *a = op->operands[0], *b = op->operands[1], *out = op->results[0];
    WF_PREFER(v, !b->layout || op->config.kernel == WF_MATMUL_DRAM_SHARDED,
              "tt-mlir keeps a matmul's weights interleaved");
    if (!a->layout && !out->layout)
        return;
    WF_PREFER(v, out->layout && op->config.kernel != WF_MATMUL_UNCONFIGURED,
              "tt-mlir gives a matmul shards only with a program config and a sharded result");
    WF_PREFER(v, !has_batched_weights(op), "with batched weights, a sharded matmul can hang");
    WF_PREFER(v, a->shape.count > 1 && b->shape.count > 1 && wf_is_tile(b->cell),
              "a program config is for matrices in tiles");
    WF_PREFER(v, op->operand_count < 3 || op->operands[2]->rows == 1,
              "a program config takes only a bias of one row");
    WF_PREFER(v, op->attrs.fits_any_config, "a program config cannot hold this activation");
    WF_PREFER(v, !a->layout || (wf_is_even(a) && !op->attrs.transpose_a),
              "a matmul's input is sharded only evenly, and not to be transposed");
}

void wf_judge_matmul(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    if (!is_matmul(op)) {
        WF_PREFER(v, !op->operands[0]->layout && !(op->result_count && op->results[0]->layout),
                  "only a matmul on tiles is sharded");
        return;
    }
    const wf_tensor_spec *a = op->operands[0], *out = op->results[0];
    WF_REQUIRE(v, !a->layout || !out->layout || a->layout == out->layout,
               "the input is %s, so the result must be %s or interleaved, not %s", wf_where(v, a),
               wf_memory_layout_name(a->layout), wf_where(v, out));
    judge_choice(v, op);
    /* A ring of cores that gathers its input has rules of its own. */
    if (c->kernel == WF_MATMUL_UNCONFIGURED || c->kernel == WF_MATMUL_OTHER || c->gather_in0)
        return;
    if (c->in0_block_w < 1 || c->per_core_m < 1 || c->per_core_n < 1) {
        WF_REQUIRE(v, false, "in0_block_w, per_core_m and per_core_n must each be 1 or more");
        return;
    }
    judge_shares(v, op);
    if (c->kernel == WF_MATMUL_DRAM_SHARDED) {
        judge_dram_sharded(v, op);
        return;
    }
    judge_blocks(v, op);
    judge_grid(v, op);
    if (c->kernel != WF_MATMUL_REUSE)
        judge_multicast(v, op);
}

/* ---- L1 ---- */

/* Each input has a block, twice over if there is more than one step. Height shards are read where
 * they lie, and a sharded result is written where it lies. */
int64_t wf_matmul_buffer_bytes(const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    if (!is_matmul(op) || (c->kernel != WF_MATMUL_1D && c->kernel != WF_MATMUL_2D) || c->gather_in0)
        return 0;
    const wf_tensor_spec *a = op->operands[0], *b = op->operands[1], *out = op->results[0];
    int64_t left = a->layout == WF_HEIGHT_SHARDED ? 0 : wf_mul(c->out_block_h, a->cell.bytes);
    int64_t step = wf_mul(c->in0_block_w, wf_add(left, wf_mul(c->out_block_w, b->cell.bytes)));
    int64_t result =
        out->layout ? 0 : wf_mul(wf_mul(c->out_block_h, c->out_block_w), out->cell.bytes);
    return wf_add(wf_mul(step, depth_of(op) > c->in0_block_w ? 2 : 1), result);
}

/* Partial sums share the result's buffer only if they have its format. */
int64_t wf_matmul_scratch_bytes(const wf_op_specs *op)
{
    const wf_matmul_config *c = &op->config;
    int64_t bytes = wf_matmul_buffer_bytes(op);
    if (!bytes)
        return 0;
    int64_t sum_bytes = f32_tile_bytes(op) / (op->attrs.sums_in_f32 ? 1 : 2);
    if (op->results[0]->cell.bytes < sum_bytes)
        bytes = wf_add(bytes, wf_mul(wf_mul(c->out_block_h, c->out_block_w), sum_bytes));
    if (op->operand_count > 2)
        bytes = wf_add(bytes, wf_mul(c->out_block_w, op->operands[2]->cell.bytes));
    return bytes;
}

/* ---- Choosing ---- */

wf_matmul_config wf_matmul_config_for(const wf_op_specs *op, int64_t depth)
{
    if (!is_matmul(op) || !op->results[0]->layout)
        return (wf_matmul_config){0};
    const wf_tensor_spec *a = op->operands[0], *out = op->results[0];
    bool is_line = out->grid_rows == 1 && op->chip->spelling == WF_GRID_WITH_RANGES;
    bool is_2d = out->layout == WF_BLOCK_SHARDED && !is_line;
    /* Unless it is told, TTNN sums in f32 for a result of 32 bits. */
    bool is_wide = out->cell.bytes >= f32_tile_bytes(op) && !op->attrs.sums_in_f32;
    int64_t k = a->layout ? wf_gcd(depth_of(op), a->shard_columns) : depth_of(op);
    return (wf_matmul_config){
        .kernel = is_2d ? WF_MATMUL_2D : WF_MATMUL_1D,
        /* The cores that hold the input send it, so the grid takes them in. */
        .grid_x = wf_max(out->cores.box.right, a->cores.box.right) + 1,
        .grid_y = wf_max(out->cores.box.bottom, a->cores.box.bottom) + 1,
        .in0_block_w = wf_divisor_up_to(k, depth),
        .per_core_m = out->shard_rows,
        .per_core_n = out->shard_columns,
        .out_block_h = out->shard_rows,
        .out_block_w = out->shard_columns,
        .out_subblock_h = 1,
        .out_subblock_w =
            wf_divisor_up_to(out->shard_columns, op->attrs.registers / (is_wide ? 2 : 1)),
        .fuse_batch = true,
        .mcast_in0 = !is_2d && out->layout != WF_HEIGHT_SHARDED,
        .has_activation = op->config.has_activation};
}
