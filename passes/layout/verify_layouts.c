/* verify-layouts: compare each layout with what its tensor calls for. What would make a program
 * read or reserve the wrong memory is an error; what is only odd or wasteful is a warning. */
#include "ir/type.h"
#include "passes/manager/pass.h"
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

static bool check(const wf_layout_uses *uses, const wf_layout_use *use, bool tile_padding)
{
    wf_layout_fit fit;
    if (!wf_layout_use_fit(uses, use, tile_padding, &fit))
        return false;
    check_memory(uses, use, &fit.found);
    bool right = check_map(uses, use, &fit);
    right &= check_shard(uses, use, &fit);
    if (right)
        check_cores(uses, use, &fit);
    return right;
}

static bool verify_layouts(wf_pass_run *run)
{
    wf_layout_uses uses = wf_find_layout_uses(run->arena, run->module);
    bool right = uses.readable;
    WF_EACH (const wf_layout_use, use, uses.all)
        if (!use->repeated)
            right &= check(&uses, use, run->options[0].number);
    return right;
}

const wf_pass wf_pass_verify_layouts = {
    .name = "verify-layouts",
    .summary = "Check each layout's map, shard and element type against its tensor",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = verify_layouts,
    .changes_nothing = true,
};
