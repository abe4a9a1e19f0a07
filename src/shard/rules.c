#include "shard/rules.h"

#include "dialect/tt/ttnn_config.h"
#include "ir/type.h"
#include "shard/matmul.h"

enum {
    HEIGHT = 1 << WF_HEIGHT_SHARDED,
    WIDTH = 1 << WF_WIDTH_SHARDED,
    BLOCK = 1 << WF_BLOCK_SHARDED,
    ANY = HEIGHT | WIDTH | BLOCK,
    CHANNEL_ALIGNMENT = 8 /* a window's kernel moves a pixel's channels in pieces of 16 bytes */
};

#define N(number) wf_grouped(number).text

/* An op with no result is judged as if it gave its first operand back. */
static const wf_tensor_spec *result_of(const wf_op_specs *op)
{
    return op->result_count ? op->results[0] : op->operands[0];
}

/* ---- What is special to each rule ---- */

static void judge_slice(wf_shard_verdict *v, const wf_op_specs *op)
{
    WF_REQUIRE(v, !op->operands[0]->layout,
               "a slice of shards gives wrong results, so the input must be interleaved, not %s",
               wf_where(v, op->operands[0]));
    WF_REQUIRE(v, !result_of(op)->layout, "the result of a slice must be interleaved, not %s",
               wf_where(v, result_of(op)));
}

static void judge_typecast(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *in = op->operands[0];
    WF_REQUIRE(v, in->layout == result_of(op)->layout,
               "the input is %s, so the result must be %s too, not %s", wf_where(v, in),
               wf_memory_layout_name(in->layout), wf_where(v, result_of(op)));
}

/* The shards of the rows are those of the tiles, so they are what the type says only if no tile
 * and no shard has padding. */
static void judge_tilize(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *tiled =
        wf_is_tile(op->operands[0]->cell) ? op->operands[0] : result_of(op);
    WF_PREFER(v, !tiled->layout || wf_spec_size(tiled, 1) % wf_max(tiled->cell.height, 1) == 0,
              "its kernel takes only even shards of whole tiles");
}

/* tt-metal takes any mix, and moves what does not match as the op runs. No timing says how fast. */
static void judge_binary(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *out = result_of(op), *sharded = out->layout ? out : NULL;
    bool is_tiled = true;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_tensor_spec *in = op->operands[i];
        is_tiled &= in->space == WF_SPACE_OTHER || wf_is_tile(in->cell);
        if (!in->layout)
            continue;
        sharded = sharded ? sharded : in;
        WF_PREFER(v,
                  wf_lie_alike(in, sharded) && in->rows == out->rows && in->columns == out->columns,
                  "its sharded tensors are kept alike, and none of them is broadcast");
    }
    WF_PREFER(v, !sharded || is_tiled, "it is sharded only if all its operands are in tiles");
}

/* A convolution picks the grid of its result itself, and the type has to say what it picks. */
static bool is_on_fullest_grid(const wf_tensor_spec *t, const wf_chip *chip)
{
    int64_t cores = wf_device_cores(chip->device);
    if (t->layout == WF_BLOCK_SHARDED)
        return t->grid_rows > 1 && t->grid_rows == wf_fullest_count(t->rows, chip->rows) &&
               t->grid_columns == wf_fullest_count(t->columns, chip->columns);
    return t->cores.cores ==
           wf_fullest_count(t->layout == WF_HEIGHT_SHARDED ? t->rows : t->columns, cores);
}

static void judge_channels(wf_shard_verdict *v, const wf_tensor_spec *t)
{
    WF_PREFER(v, !t->layout || wf_spec_size(t, 0) % CHANNEL_ALIGNMENT == 0,
              "an image is sharded only if its channels, here %s, are a multiple of %d",
              N(wf_spec_size(t, 0)), CHANNEL_ALIGNMENT);
}

static void judge_convolution(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *in = op->operands[0], *out = result_of(op);
    wf_str asked = op->attrs.shard_layout;
    WF_REQUIRE(
        v, !out->layout || !asked.length || wf_str_is(asked, wf_memory_layout_name(out->layout)),
        "shard_layout is %.*s, but the result is %s, so it must be %s", WF_STR_ARG(asked),
        wf_where(v, out), wf_memory_layout_name(out->layout));
    WF_PREFER(v, !in->layout || in->layout == out->layout,
              "a convolution's result is cut like a sharded input");
    judge_channels(v, in);
    judge_channels(v, out);
    WF_PREFER(v, !out->layout || (wf_is_tile(out->cell) && is_on_fullest_grid(out, op->chip)),
              "a convolution spreads the tiles of its result over as many cores as it can");
    WF_PREFER(v,
              !in->layout || is_on_fullest_grid(in, op->chip) ||
                  (in->layout == WF_HEIGHT_SHARDED && in->cores.cores >= out->cores.cores),
              "a convolution's input is on as many cores as it can be, or as its result is");
}

static void judge_pool(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *out = result_of(op);
    judge_channels(v, op->operands[0]);
    WF_PREFER(v, out->layout <= WF_HEIGHT_SHARDED || out->columns % out->grid_columns == 0,
              "a pool's channels are cut only evenly");
    WF_PREFER(
        v,
        out->layout <= WF_HEIGHT_SHARDED ||
            wf_mul(out->shard_columns, wf_max(out->cell.width, 1)) ==
                wf_mul(op->operands[0]->shard_columns, wf_max(op->operands[0]->cell.width, 1)),
        "a pool keeps each channel on its core");
}

static void judge_softmax(wf_shard_verdict *v, const wf_op_specs *op)
{
    WF_PREFER(v, !op->operands[0]->layout || op->attrs.dim == -1,
              "only a softmax over the last dim is sharded");
}

static void judge_norm(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *in = op->operands[0];
    if (!in->layout)
        return;
    wf_core_range box = in->cores.box;
    WF_REQUIRE(v, in->layout != WF_HEIGHT_SHARDED,
               "the input must be width-sharded, block-sharded or interleaved, not %s",
               wf_where(v, in));
    WF_REQUIRE(v, !in->cores.count || wf_range_width(box) * wf_range_height(box) == in->cores.cores,
               "the input's %s cores must form a full rectangle, as %s would", N(in->cores.cores),
               N(in->cores.cores / wf_range_width(box) * wf_range_width(box)));
    WF_REQUIRE(v, wf_lie_alike(in, result_of(op)), "the result must be %s like the input, not %s",
               wf_where(v, in), wf_where(v, result_of(op)));
}

static void judge_concat(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *first = op->operands[0], *out = result_of(op);
    for (size_t i = 1; i < op->operand_count; i++) {
        const wf_tensor_spec *in = op->operands[i];
        WF_REQUIRE(v, (!first->layout && !in->layout) || wf_same_grid(first, in),
                   "operand %zu must be %s like operand 0, not %s", i, wf_where(v, first),
                   wf_where(v, in));
    }
    if (!first->layout)
        return;
    wf_memory_layout uncut = op->attrs.dim == -1 ? WF_HEIGHT_SHARDED : WF_WIDTH_SHARDED;
    WF_REQUIRE(v, op->attrs.dim >= -2,
               "shards are joined only along the last two dims, so the operands must be "
               "interleaved");
    WF_REQUIRE(v, first->layout == uncut || first->layout == WF_BLOCK_SHARDED,
               "to be joined along this dim, the operands must be %s, block_sharded or "
               "interleaved, not %s",
               wf_memory_layout_name(uncut), wf_where(v, first));
    for (size_t i = 0; i <= op->operand_count; i++) {
        const wf_tensor_spec *t = i < op->operand_count ? op->operands[i] : out;
        WF_PREFER(v,
                  wf_is_tile(t->cell) && wf_spec_size(t, 0) % t->cell.width == 0 &&
                      wf_spec_size(t, 1) % t->cell.height == 0,
                  "a concat of shards can hang unless they are whole tiles");
    }
}

static void judge_reshape(wf_shard_verdict *v, const wf_op_specs *op)
{
    WF_PREFER(v, !result_of(op)->layout || op->is_view,
              "only a reshape that is a view has a sharded result");
}

static void judge_decode_attention(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *query = op->operands[0];
    WF_REQUIRE(v, query->space != WF_SPACE_L1 || query->layout == WF_HEIGHT_SHARDED,
               "the query must be in DRAM or height-sharded, not %s", wf_where(v, query));
}

/* The tensor is 1 x users x heads x width. */
static void judge_core_a_user(wf_shard_verdict *v, const wf_tensor_spec *t, const char *name)
{
    int64_t users = t->shape.count > 1 ? t->shape.items[1] : 1;
    WF_REQUIRE(v,
               t->space == WF_SPACE_OTHER ||
                   (t->layout == WF_HEIGHT_SHARDED && t->cores.cores == users &&
                    wf_mul(t->shard_rows, users) == t->rows),
               "%s must be height-sharded on %sx1 cores, one for each user, not %s", name, N(users),
               wf_where(v, t));
}

static void judge_paged_update(wf_shard_verdict *v, const wf_op_specs *op)
{
    if (op->operand_count > 1)
        judge_core_a_user(v, op->operands[1], "the new value");
    for (size_t i = 2; i < op->operand_count; i++)
        WF_PREFER(v, !op->operands[i]->layout, "only the new value is sharded");
}

static void judge_create_heads(wf_shard_verdict *v, const wf_op_specs *op)
{
    WF_PREFER(v, !op->operands[0]->layout || wf_is_even(op->operands[0]),
              "its input is sharded only evenly");
    for (size_t i = 0; i < op->result_count; i++)
        judge_core_a_user(v, op->results[i], "each result");
}

static void judge_concat_heads(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *out = result_of(op);
    int64_t heads = op->attrs.num_heads ? op->attrs.num_heads : wf_spec_size(op->operands[0], 1);
    judge_core_a_user(v, op->operands[0], "the input");
    WF_REQUIRE(v,
               out->space == WF_SPACE_OTHER ||
                   (out->layout == WF_WIDTH_SHARDED && out->cores.cores == heads),
               "the result must be width-sharded on 1x%s cores, one for each head, not %s",
               N(heads), wf_where(v, out));
}

static void judge_reshard(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_tensor_spec *in = op->operands[0], *out = result_of(op);
    WF_REQUIRE(v,
               !in->element || !out->element ||
                   (wf_ints_equal(in->shape, out->shape) && in->element == out->element),
               "it only moves its input, so the result must have the shape %s and hold %s",
               wf_spell_shape(v->arena, in->shape), wf_spell(v->arena, in->element));
}

/* ---- The table ---- */

#define CACHE WF_OPERAND(0)
static const wf_rule rules[] = {
    /* These two differ in that an op with no rule keeps any shards it has, as it may need them. */
    [WF_SHARDS_NONE] = {0},
    [WF_SHARDS_INTERLEAVED] = {0},
    [WF_SHARDS_SLICE] = {.judge = judge_slice},
    [WF_SHARDS_UNARY] = {ANY, 0, ANY, .keeps_grid = true, .keeps_shards = true},
    [WF_SHARDS_TYPECAST] = {ANY, 0, ANY, .keeps_grid = true, .keeps_shards = true,
                            .judge = judge_typecast},
    [WF_SHARDS_TILIZE] = {ANY, 0, ANY, .keeps_grid = true, .keeps_shards = true, .is_even = true,
                          .takes_rows = true, .judge = judge_tilize},
    [WF_SHARDS_BINARY] = {ANY, ANY, ANY, .keeps_grid = true, .judge = judge_binary},
    [WF_SHARDS_MATMUL] = {ANY, 0, ANY, .judge = wf_judge_matmul},
    [WF_SHARDS_CONVOLUTION] = {ANY, 0, ANY, .takes_rows = true, .judge = judge_convolution},
    [WF_SHARDS_POOL] = {ANY, 0, ANY, .keeps_grid = true, .keeps_shards = true, .takes_rows = true,
                        .spare_shards = 1, .judge = judge_pool},
    [WF_SHARDS_SOFTMAX] = {HEIGHT, 0, HEIGHT, .keeps_grid = true, .keeps_shards = true,
                           .is_even = true, .spare_shards = 1, .judge = judge_softmax},
    [WF_SHARDS_NORM] = {WIDTH | BLOCK, 0, WIDTH | BLOCK, .keeps_grid = true, .is_even = true,
                        .spare_shards = 2, .judge = judge_norm},
    [WF_SHARDS_REDUCTION] = {.first = ANY},
    [WF_SHARDS_CONCAT] = {HEIGHT, HEIGHT, HEIGHT, .keeps_grid = true, .keeps_shards = true,
                          .judge = judge_concat},
    [WF_SHARDS_RESHAPE] = {HEIGHT | BLOCK, 0, HEIGHT | BLOCK, .keeps_grid = true,
                           .judge = judge_reshape},
    [WF_SHARDS_ROTARY] = {HEIGHT, 0, HEIGHT, .keeps_grid = true, .is_even = true},
    [WF_SHARDS_ATTENTION] = {.dram = WF_OPERAND(3)},
    [WF_SHARDS_DECODE_ATTENTION] = {.dram = WF_OPERAND(1) | WF_OPERAND(2),
                                    .judge = judge_decode_attention},
    [WF_SHARDS_CACHE_WRITE] = {.dram = CACHE},
    [WF_SHARDS_PAGED_UPDATE] = {0, HEIGHT, .dictated = WF_OPERAND(1), .dram = CACHE | WF_OPERAND(2),
                                .judge = judge_paged_update},
    [WF_SHARDS_CREATE_HEADS] = {WIDTH, 0, HEIGHT, .dictates_results = true,
                                .judge = judge_create_heads},
    [WF_SHARDS_CONCAT_HEADS] = {HEIGHT, 0, WIDTH, .dictated = WF_OPERAND(0),
                                .dictates_results = true, .judge = judge_concat_heads},
    [WF_SHARDS_RESHARD] = {ANY, 0, ANY, .takes_rows = true, .judge = judge_reshard},
};

const wf_rule *wf_rule_of(const wf_op_row *row)
{
    return &rules[row->shards];
}

/* ---- What the table's columns mean ---- */

static void judge_tensor(wf_shard_verdict *v, const wf_op_specs *op, const wf_tensor_spec *t,
                         wf_layout_set allowed, const char *verb)
{
    const wf_rule *rule = wf_rule_of(op->row);
    if (!t->layout)
        return;
    WF_PREFER(v, op->row->shards != WF_SHARDS_NONE, "the op has no rule for shards");
    WF_PREFER(v, allowed, "tt-mlir's rules let it %s no shards", verb);
    WF_PREFER(v, wf_has_layout(allowed, t->layout), "tt-mlir's rules let it %s no %s tensor", verb,
              wf_memory_layout_name(t->layout));
    WF_PREFER(v, wf_is_tile(t->cell) || rule->takes_rows, "its shards are only ever in tiles");
    WF_PREFER(v,
              wf_ceil_div(t->rows, t->shard_rows) == t->grid_rows &&
                  wf_ceil_div(t->columns, t->shard_columns) == t->grid_columns,
              "no core of a grid is left empty");
    WF_PREFER(
        v, !rule->is_even || (wf_is_even(t) && wf_spec_size(t, 0) % wf_max(t->cell.width, 1) == 0),
        "its kernel takes only even shards of whole tiles");
}

static bool is_outside_dram(const wf_tensor_spec *t)
{
    return t->space == WF_SPACE_L1 || t->layout;
}

/* Such tensors have one type, but for the shape. */
static bool is_placed_like(const wf_tensor_spec *a, const wf_tensor_spec *b)
{
    return (a->space != WF_SPACE_L1 && b->space != WF_SPACE_L1) || wf_lie_alike(a, b);
}

static void judge_operands(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_op_row *row = op->row;
    const wf_rule *rule = wf_rule_of(row);
    const wf_tensor_spec *out = result_of(op), *twin = NULL;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_tensor_spec *in = op->operands[i];
        bool is_misplaced = wf_has_operand(row->dram_operands, i) && is_outside_dram(in);
        WF_REQUIRE(v, !is_misplaced || !wf_has_operand(rule->dram, i),
                   "operand %zu must be interleaved in DRAM, not %s", i, wf_where(v, in));
        WF_PREFER(v, !is_misplaced, "%s", row->why);
        judge_tensor(v, op, in, i ? rule->others : rule->first, "take");
        WF_PREFER(v, !wf_has_operand(row->like_result, i) || is_placed_like(in, out),
                  "its result lies like operand %zu", i);
        WF_PREFER(v, !rule->keeps_grid || !in->layout || !out->layout || wf_same_grid(in, out),
                  "its result keeps the grid of its input");
        if (wf_has_operand(row->twins, i)) {
            WF_PREFER(v, !twin || is_placed_like(in, twin), "its keys and values lie alike");
            twin = in;
        }
    }
}

void wf_judge_op(wf_shard_verdict *v, const wf_op_specs *op)
{
    const wf_op_row *row = op->row;
    const wf_rule *rule = wf_rule_of(row);
    for (size_t i = 0; i < op->result_count; i++) {
        const wf_tensor_spec *out = op->results[i];
        WF_PREFER(v, !row->dram_results || !is_outside_dram(out), "%s", row->why);
        WF_PREFER(v, !row->no_l1_result || out->space != WF_SPACE_L1 || out->layout, "%s",
                  row->no_l1_result);
        judge_tensor(v, op, out, rule->results, "give");
    }
    if (!op->operand_count)
        return;
    judge_operands(v, op);
    WF_PREFER(v, !rule->keeps_shards || !op->operands[0]->layout == !result_of(op)->layout,
              "its result is sharded just if its input is");
    if (rule->judge)
        rule->judge(v, op);
}

/* ---- Layouts ---- */

static void judge_named_cores(wf_shard_verdict *v, const wf_layout *layout, const wf_core_set *set)
{
    wf_ints grid = layout->grid;
    int64_t cores = wf_product(grid.items, grid.count);
    WF_REQUIRE(v, layout->sharded || layout->space != WF_SPACE_L1 || !layout->interleaved,
               "an interleaved layout takes no core_ranges");
    WF_REQUIRE(v, !wf_ranges_overlap(set),
               "the core_ranges overlap; they must name each of %s cores once", N(cores));
    WF_REQUIRE(v, set->cores >= cores, "the %s grid has %s cores, but core_ranges names only %s",
               wf_spell_shape(v->arena, grid), N(cores), N(set->cores));
    if (grid.count != 2 || !layout->sharded)
        return;
    int64_t rows = grid.items[0], columns = grid.items[1];
    int64_t height = wf_range_height(set->box), width = wf_range_width(set->box);
    /* tt-mlir writes no other grid, but reads any as a count of cores. */
    WF_PREFER(v, layout->axis != WF_SHARD_ROWS || columns == 1,
              "height shards take the grid %s, not %s", wf_by(v, cores, 1),
              wf_by(v, rows, columns));
    WF_PREFER(v, layout->axis != WF_SHARD_COLUMNS || rows == 1,
              "width shards take the grid %s, not %s", wf_by(v, 1, cores), wf_by(v, rows, columns));
    WF_REQUIRE(v,
               layout->axis != WF_SHARD_BLOCKS ||
                   (height * width == set->cores &&
                    ((height >= rows && width >= columns) || (height >= columns && width >= rows))),
               "blocks on a %s grid lie on a rectangle of that shape, such as (0,0) to (%s,%s)",
               wf_by(v, rows, columns), N(columns - 1), N(rows - 1));
}

/* Only blocks lie on the cores as they do in the grid, which may be turned on its side. Any other
 * grid just counts cores. */
static bool fits_chip(const wf_layout *layout, const wf_core_set *set, const wf_chip *chip)
{
    wf_ints grid = layout->grid;
    if (wf_product(grid.items, grid.count) > wf_device_cores(chip->device))
        return false;
    if (!chip->rows)
        return true;
    if (set->count)
        return set->box.bottom < chip->rows && set->box.right < chip->columns;
    return !wf_str_is(layout->memory, "block_sharded") || grid.count != 2 ||
           (grid.items[0] <= chip->rows && grid.items[1] <= chip->columns) ||
           (grid.items[0] <= chip->columns && grid.items[1] <= chip->rows);
}

void wf_judge_cores(wf_arena *arena, wf_shard_verdict *v, const wf_layout *layout,
                    const wf_chip *chip)
{
    wf_core_set set = wf_layout_core_set(arena, layout);
    bool names_cores = wf_layout_cores(arena, layout->term).text.length > 0;
    int64_t cores = wf_product(layout->grid.items, layout->grid.count);
    WF_REQUIRE(v, names_cores || !layout->sharded || !chip->needs_core_ranges,
               "a sharded layout needs core_ranges that name its %s cores", N(cores));
    WF_REQUIRE(v, !names_cores || set.count,
               "expected core_ranges = <[#ttnn.core_range<(X,Y), (X,Y)>, ...]>, each from its "
               "first core to its last");
    if (names_cores && set.count)
        judge_named_cores(v, layout, &set);
    WF_REQUIRE(v,
               layout->space != WF_SPACE_DRAM || !layout->sharded || !chip->banks ||
                   (cores <= chip->banks && set.box.right < chip->banks && !set.box.bottom),
               "shards in DRAM must lie on the device's %s banks, (0,0) to (%s,0)", N(chip->banks),
               N(chip->banks - 1));
    /* Interleaved pages go to whatever cores there are. */
    bool is_fault = chip->is_files_own && layout->sharded;
    WF_RULE(v, is_fault ? WF_REFUSED : WF_AVOIDED,
            layout->space != WF_SPACE_L1 || fits_chip(layout, &set, chip),
            "the %s grid%s does not fit the device's %s cores%s",
            wf_spell_shape(v->arena, layout->grid), names_cores ? ", on its core_ranges," : "",
            wf_spell_shape(v->arena, WF_INTS_OF(chip->device->grid)),
            is_fault ? "" : "; is --device right?");
}

/* ---- Ops as they stand ---- */

bool wf_has_shard_rules(const wf_node *node)
{
    return node->kind == WF_NODE_COMPUTE && node->op->form != WF_FORM_OPAQUE &&
           wf_is_ttnn_op(node->op);
}

static const wf_tensor_spec *spec_of(wf_arena *arena, const weft_value *value, const wf_chip *chip)
{
    wf_tensor_spec spec = wf_tensor_spec_of(arena, value->type, chip->device);
    return wf_duplicate(arena, &spec, sizeof spec);
}

wf_op_specs wf_op_specs_of(wf_arena *arena, const wf_node *node, const wf_chip *chip)
{
    const weft_op *op = node->op;
    wf_op_specs specs = {node->row,
                         chip,
                         WF_NEW_ARRAY(arena, const wf_tensor_spec *, node->operand_count),
                         WF_NEW_ARRAY(arena, const wf_tensor_spec *, op->result_count),
                         node->operand_count,
                         op->result_count,
                         wf_shard_attrs_of(op),
                         .is_view = wf_is_view_node(node)};
    if (node->row->shards == WF_SHARDS_MATMUL)
        specs.config = wf_matmul_config_of(op);
    for (size_t i = 0; i < specs.operand_count; i++)
        specs.operands[i] = spec_of(arena, wf_operand(op, i), chip);
    for (size_t i = 0; i < specs.result_count; i++)
        specs.results[i] = spec_of(arena, wf_result(op, i), chip);
    return specs;
}

int64_t wf_node_buffer_bytes(wf_arena *arena, const wf_node *node, const wf_chip *chip)
{
    if (node->row->shards != WF_SHARDS_MATMUL || !wf_has_shard_rules(node))
        return 0;
    wf_op_specs specs = wf_op_specs_of(arena, node, chip);
    return wf_matmul_buffer_bytes(&specs);
}
