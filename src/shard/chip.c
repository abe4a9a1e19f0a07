#include "shard/chip.h"

#include "dialect/tt/config.h"
#include "dialect/tt/ttnn_config.h"
#include "ir/module.h"
#include "ir/type.h"
#include "target/device_attr.h"

static void learn_from_layout(wf_chips *chips, const wf_term *term)
{
    const wf_term *layout = wf_as(term, WF_LAYOUT);
    if (!layout)
        return;
    wf_grid_spelling spelling = wf_grid_spelling_of(wf_text_of(wf_resolve(wf_child(layout, 1))));
    chips->spelling = chips->spelling ? chips->spelling : spelling;
    WF_EACH (const wf_term *const, field, wf_children(layout))
        chips->has_core_ranges |= wf_is_core_ranges(*field);
}

wf_chips wf_chips_of(wf_arena *arena, weft_module *module)
{
    wf_chips chips = {.devices = {.arena = arena}, .by_device = {.arena = arena}};
    WF_EACH (const wf_alias_definition, definition, module->aliases)
        learn_from_layout(&chips, definition->alias);
    WF_WALK (op, module->root) {
        bool has_config = wf_ttnn_memory_config(op, WF_CONFIG_OF_RESULTS);
        chips.has_memory_config |= has_config;
        chips.has_plain_reshard |= !has_config && wf_ttnn_only_moves(op);
        const wf_term *type =
            op->result_count ? wf_as(wf_result(op, 0)->type, WF_TENSOR_TYPE) : NULL;
        const wf_term *encoding = type ? wf_tensor_encoding(type) : NULL;
        if (encoding && encoding->kind != WF_ALIAS)
            learn_from_layout(&chips, encoding);
    }
    return chips;
}

/* 0 if it has none. */
static int64_t number_in(wf_str descriptor, const char *key)
{
    int64_t number;
    return wf_parse_int(wf_tt_field(descriptor, key), &number) && number > 0 ? number : 0;
}

static void read_descriptors(const wf_chips *chips, const wf_device_sources *sources, wf_chip *chip)
{
    wf_arena *arena = chips->devices.arena;
    wf_str system = wf_descriptor_text(arena, sources->system);
    wf_str workers = wf_descriptor_text(arena, sources->workers);
    if (chip->is_files_own) {
        chip->banks = number_in(system, "num_dram_channels");
        /* The device's own figure is only the share that tt-mlir leaves to tensors. */
        chip->l1_bytes = wf_max(chip->l1_bytes, number_in(system, "l1_size") -
                                                    number_in(system, "l1_unreserved_base"));
    }
    /* The device's grid has kept its maps, but gained a grid of DRAM when layouts lost theirs. */
    bool has_dram_grid = wf_tt_field(workers, "dramGrid").length > 0;
    chip->spelling = chips->spelling;
    if (!chips->spelling && !chips->has_core_ranges && !has_dram_grid)
        chip->spelling =
            wf_grid_spelling_of(wf_str_slice(workers, 0, wf_str_find(workers, "l1Map")));
    chip->needs_core_ranges = has_dram_grid && chip->spelling == WF_GRID_WITH_RANGES;
}

const wf_chip *wf_chip_of(wf_chips *chips, const weft_op *op)
{
    const wf_device *device = wf_device_of(&chips->devices, op);
    if (!device)
        return NULL;
    void **slot = wf_map_slot(&chips->by_device, WF_KEY(device));
    if (*slot)
        return *slot;
    wf_chip *chip = WF_NEW(chips->devices.arena, wf_chip);
    *chip = (wf_chip){device, .is_files_own = wf_is_files_own_device(&chips->devices, op),
                      .l1_bytes = device->l1_bytes};
    if (device->grid.count == 2) {
        chip->rows = device->grid.items[0];
        chip->columns = device->grid.items[1];
    }
    read_descriptors(chips, wf_device_sources_of(&chips->devices, op), chip);
    chip->reshards_have_config =
        !chips->has_plain_reshard &&
        (chips->has_memory_config || chip->spelling != WF_GRID_WITH_RANGES);
    *slot = chip;
    return chip;
}
