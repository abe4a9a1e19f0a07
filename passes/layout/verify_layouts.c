/* verify-layouts: compare each layout with what its tensor calls for, and each TTNN op with the
 * rules for shards. What would make a program read or reserve the wrong memory is an error, as is
 * what tt-metal or tt-mlir would refuse; what is only odd or wasteful is a warning. */
#include "dialect/tt/ttnn_config.h"
#include "ir/type.h"
#include "passes/manager/pass.h"
#include "shard/check.h"
#include "shard/rules.h"
#include "target/layout_uses.h"

static const wf_option options[] = {
    {"tile-padding", WF_OPTION_BOOL, "true", WF_TILE_PADDING_HELP, NULL},
};

static bool check_map(const wf_layout_uses *uses, const wf_layout_use *use,
                      const wf_layout_fit *fit)
{
    if (fit->map_right)
        return true;
    const char *expected = wf_spell(uses->arena, fit->map);
    const char *found = wf_spell(uses->arena, fit->found.map);
    if (fit->map_fits)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_WARNING,
                             "the map has the wrong strides: expected %s, found %s", expected,
                             found);
    else
        wf_layout_use_report(
            uses, use, WEFT_SEVERITY_ERROR,
            "the map does not take rank %zu to a grid of rank %zu: expected %s, found %s",
            fit->rank, fit->found.grid.count, expected, found);
    return fit->map_fits;
}

static bool check_shard(const wf_layout_uses *uses, const wf_layout_use *use,
                        const wf_layout_fit *fit)
{
    if (fit->shard_right)
        return true;
    bool right_bytes =
        wf_element_count(fit->found.shard) == wf_product(fit->shard.items, fit->shard.count);
    wf_layout_use_report(uses, use, right_bytes ? WEFT_SEVERITY_WARNING : WEFT_SEVERITY_ERROR,
                         "%s: expected %s, found %s",
                         right_bytes ? "the shard has the right size but the wrong shape"
                                     : "wrong shard",
                         wf_spell_shard(uses->arena, WF_INTS_OF(fit->shard), fit->found.cell),
                         wf_spell_shard(uses->arena, wf_shape(fit->found.shard), fit->found.cell));
    return right_bytes;
}

static void check_cores(const wf_layout_uses *uses, const wf_layout_use *use,
                        const wf_layout_fit *fit)
{
    wf_ints grid = fit->found.grid;
    int64_t cores = wf_product(grid.items, grid.count), empty = cores - fit->shard.used_cores;
    if (fit->found.sharded && empty > 0 && empty < cores)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_WARNING,
                             "%s of the %s cores of the %s grid %s empty", wf_grouped(empty).text,
                             wf_grouped(cores).text, wf_spell_shape(uses->arena, grid),
                             empty == 1 ? "is" : "are");
}

/* In L1, a mistyped "interleaved" would change the shard in silence. */
static void check_memory(const wf_layout_uses *uses, const wf_layout_use *use,
                         const wf_layout *layout)
{
    if (layout->space == WF_SPACE_L1 && layout->memory.length && !layout->interleaved &&
        !layout->sharded)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_WARNING,
                             "the memory layout '%.*s' is unknown, and is taken to be sharded",
                             WF_STR_ARG(layout->memory));
}

/* Older versions of tt-mlir wrote what gets only a warning here. */
static bool check_space(const wf_layout_uses *uses, const wf_layout_use *use,
                        const wf_layout *layout)
{
    bool on_device = layout->space == WF_SPACE_DRAM || layout->space == WF_SPACE_L1;
    bool in_dram = layout->space == WF_SPACE_DRAM;
    if (in_dram && wf_str_is(layout->memory, "block_sharded")) {
        wf_layout_use_report(uses, use, WEFT_SEVERITY_ERROR,
                             "DRAM cannot be block sharded, since its banks form one row");
        return false;
    }
    if (layout->space == WF_SPACE_HOST && layout->sharded) {
        wf_layout_use_report(uses, use, WEFT_SEVERITY_ERROR,
                             "a tensor on the host cannot be sharded");
        return false;
    }
    if (on_device && !layout->memory.length)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_WARNING,
                             "a tensor on the device needs a memory layout, such as <interleaved>");
    else if (layout->space == WF_SPACE_HOST && layout->interleaved)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_WARNING,
                             "a tensor on the host has no memory layout, but this is interleaved");
    else if (!layout->sharded && layout->space != WF_SPACE_L1 &&
             wf_product(layout->grid.items, layout->grid.count) > 1)
        wf_layout_use_report(uses, use, WEFT_SEVERITY_WARNING,
                             "a tensor %s has the grid 1x1, not %s",
                             in_dram ? "interleaved in DRAM" : "on the host",
                             wf_spell_shape(uses->arena, layout->grid));
    return true;
}

typedef WF_VEC(const wf_chip *) chip_vec;

/* A type can stand anywhere in the file, so its layout need only fit one of the file's chips. */
static bool check_grid(const wf_layout_uses *uses, const wf_layout_use *use,
                       const wf_layout *layout, chip_vec chips)
{
    wf_shard_verdict best = {0};
    for (size_t i = 0; i < chips.count && (!i || best.breach); i++) {
        wf_shard_verdict verdict = {.arena = uses->arena};
        wf_judge_cores(uses->arena, &verdict, layout, chips.items[i]);
        best = !i || verdict.breach < best.breach ? verdict : best;
    }
    if (best.breach)
        wf_layout_use_report(
            uses, use, best.breach == WF_REFUSED ? WEFT_SEVERITY_ERROR : WEFT_SEVERITY_WARNING,
            "%s", best.message);
    return best.breach != WF_REFUSED;
}

/* One for each grid that a function has, or else that of the last op. False after an error. */
static bool find_chips(wf_pass_run *run, wf_chips *chips, chip_vec *found)
{
    wf_map seen = {.arena = run->arena};
    weft_op *root = run->module->root;
    WF_WALK (op, root) {
        bool is_last_chance = !found->count && !wf_walk_next(op, root);
        if (wf_code(op) != WF_OP_FUNC && !is_last_chance)
            continue;
        /* The host's own module runs on no chip. */
        if (!is_last_chance && wf_enclosing(op, WF_OP_CPU_MODULE))
            continue;
        const wf_chip *chip = wf_chip_of(chips, op);
        if (!chip)
            return false;
        const char *grid = wf_spell_shape(run->arena, WF_INTS_OF(chip->device->grid));
        void **slot = wf_map_slot(&seen, wf_str_of(grid));
        if (!*slot)
            WF_PUSH(run->arena, *found, chip);
        *slot = found;
    }
    return true;
}

static bool check(const wf_layout_uses *uses, const wf_layout_use *use, bool tile_padding,
                  chip_vec chips)
{
    wf_layout_fit fit;
    if (!wf_layout_use_fit(uses, use, tile_padding, &fit))
        return false;
    check_memory(uses, use, &fit.found);
    bool right = check_space(uses, use, &fit.found);
    right &= check_grid(uses, use, &fit.found, chips);
    right &= check_map(uses, use, &fit);
    right &= check_shard(uses, use, &fit);
    if (right)
        check_cores(uses, use, &fit);
    return right;
}

static bool verify_layouts(wf_pass_run *run)
{
    wf_chips chips = wf_chips_of(run->arena, run->module);
    chip_vec distinct = {0};
    if (!find_chips(run, &chips, &distinct))
        return false;
    wf_layout_uses uses = wf_find_layout_uses(run->arena, run->module);
    bool right = uses.readable, has_ttnn = false;
    WF_EACH (const wf_layout_use, use, uses.all)
        if (!use->repeated)
            right &= check(&uses, use, run->options[0].number, distinct);
    /* A wrong layout would be reported again by each op that has it. */
    if (!right)
        return false;
    WF_WALK (op, run->module->root) {
        right &= wf_check_memory_config(run->arena, op);
        has_ttnn |= wf_is_ttnn_op(op);
    }
    if (!has_ttnn)
        return right;
    const wf_tensor_usages *usages = wf_tensor_usages_of(run->arena, run->module);
    return usages && wf_check_shard_rules(run->arena, &chips, usages, run->functions) && right;
}

const wf_pass wf_pass_verify_layouts = {
    .name = "verify-layouts",
    .summary =
        "Check each layout against its tensor, and each TTNN op against the rules for shards",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = verify_layouts,
    .changes_nothing = true,
};
