#include "target/layout_config.h"

#include "dialect/tt/layouts.h"
#include "dialect/tt/ttnn_config.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

const wf_term *wf_config_for_layout(wf_arena *scratch, const wf_term *config,
                                    const wf_layout *layout)
{
    wf_ints shard = wf_shape(layout->shard);
    wf_memory_facts facts = {.buffer_type = wf_memref_space(layout->shard),
                             .memory = layout->memory,
                             .sharded = layout->sharded,
                             .shard = shard,
                             .cores = wf_layout_cores(scratch, layout->term)};
    if (!facts.cores.text.length) {
        wf_core_set mapped = wf_layout_core_set(scratch, layout);
        if (mapped.count)
            facts.cores = wf_core_set_field(scratch, config->module, &mapped);
    }
    if (!shard.count || !wf_is_ttnn_buffer_type(facts.buffer_type))
        return NULL;
    facts.shard_height =
        wf_mul(wf_product(shard.items, shard.count - 1), wf_max(layout->cell.height, 1));
    facts.shard_width = wf_mul(WF_LAST(shard), wf_max(layout->cell.width, 1));
    if (facts.shard_height == WF_UNKNOWN || facts.shard_width == WF_UNKNOWN)
        return NULL;
    return wf_memory_config_with(scratch, config, &facts);
}

static bool read_type(const wf_term *type, wf_layout *layout)
{
    return wf_as(type, WF_TENSOR_TYPE) && wf_layout_read(wf_tensor_encoding(type), layout);
}

const wf_term *wf_config_for_type(wf_arena *scratch, const wf_term *config, const wf_term *type)
{
    wf_layout layout;
    return read_type(type, &layout) ? wf_config_for_layout(scratch, config, &layout) : NULL;
}

bool wf_has_stale_config(wf_arena *scratch, const weft_op *op, const wf_term **corrected)
{
    const wf_term *config = wf_ttnn_memory_config(op, WF_CONFIG_OF_RESULTS);
    wf_layout first, other;
    if (!config || !op->result_count || !read_type(wf_result(op, 0)->type, &first))
        return false;
    /* One config cannot describe results that lie in different ways. */
    for (size_t i = 1; i < op->result_count; i++)
        if (!read_type(wf_result(op, i)->type, &other) || other.sharded ||
            other.space != first.space || !wf_str_equal(other.memory, first.memory))
            return false;
    *corrected = wf_config_for_layout(scratch, config, &first);
    return *corrected != config;
}

bool wf_update_config(wf_arena *scratch, weft_op *op)
{
    const wf_term *corrected;
    if (!wf_has_stale_config(scratch, op, &corrected))
        return false;
    if (corrected)
        wf_ttnn_set_memory_config(op, WF_CONFIG_OF_RESULTS, corrected);
    else
        wf_op_warning(op, "weft cannot make this op's memory_config agree with its layout, and "
                          "leaves it; a sharded layout needs core_ranges for that");
    return corrected != NULL;
}
