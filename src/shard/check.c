#include "shard/check.h"

#include "dialect/tt/ttnn_config.h"
#include "ir/module.h"
#include "ir/names.h"
#include "shard/preparers.h"
#include "shard/rules.h"
#include "target/layout_config.h"

bool wf_check_memory_config(wf_arena *scratch, const weft_op *op)
{
    const wf_term *corrected;
    if (!wf_has_stale_config(scratch, op, &corrected))
        return true;
    if (corrected)
        return wf_op_error(op,
                           "the memory_config does not agree with the result's layout, which calls "
                           "for %s; --compute-layouts corrects it",
                           wf_spell(scratch, corrected));
    return wf_op_error(op, "the memory_config does not agree with the result's layout; a sharded "
                           "layout calls for a shard_spec with its cores and its shard");
}

static bool check_preparers(wf_arena *arena, const wf_preparers *preparers, const weft_op *op,
                            const wf_op_specs *specs)
{
    for (size_t i = 1; i < specs->operand_count; i++) {
        bool is_shared;
        const weft_op *preparer = wf_preparer_of(preparers, op, i, &is_shared);
        if (!preparer || specs->operands[0]->space == WF_SPACE_OTHER)
            continue;
        const wf_term *config = wf_ttnn_memory_config(preparer, WF_CONFIG_OF_CONVOLUTION_INPUT);
        const wf_term *right = wf_config_for_type(arena, config, wf_operand(op, 0)->type);
        if (right == config)
            continue;
        wf_op_error(op, "%s was prepared for another input than %s, which is %s",
                    wf_spell_value(arena, wf_operand(op, i)),
                    wf_spell_value(arena, wf_operand(op, 0)),
                    wf_describe_spec(arena, specs->operands[0]));
        wf_op_note(preparer, "the input_memory_config here must be %s",
                   right ? wf_spell(arena, right) : "that of the input");
        return false;
    }
    return true;
}

static bool check_buffers(wf_arena *scratch, const wf_node *node, const wf_chip *chip,
                          int64_t live_bytes)
{
    const weft_op *op = node->op;
    int64_t buffers = wf_node_buffer_bytes(scratch, node, chip);
    int64_t needed = wf_add(buffers, live_bytes);
    if (!buffers || live_bytes == WF_UNKNOWN || (needed != WF_UNKNOWN && needed <= chip->l1_bytes))
        return true;
    const char *message = wf_format(
        scratch,
        "the matmul's buffers take %s B on each core and the live tensors %s B, but L1 has %s B; "
        "a smaller in0_block_w, out_block_h or out_block_w takes less",
        wf_grouped(buffers).text, wf_grouped(live_bytes).text, wf_grouped(chip->l1_bytes).text);
    if (chip->is_files_own)
        wf_op_error(op, "%s", message);
    else
        wf_op_warning(op, "%s; or is --device wrong?", message);
    return !chip->is_files_own;
}

static bool check_node(wf_arena *arena, const wf_preparers *preparers, const wf_node *node,
                       const wf_chip *chip, int64_t live_bytes)
{
    wf_op_specs specs = wf_op_specs_of(arena, node, chip);
    wf_shard_verdict verdict = {.arena = arena, .breach = WF_AVOIDED};
    wf_judge_op(&verdict, &specs);
    if (verdict.breach == WF_REFUSED)
        return wf_op_error(node->op, "%s: %s", node->op->name->full, verdict.message);
    return (!wf_is_convolution(node->row) || check_preparers(arena, preparers, node->op, &specs)) &&
           check_buffers(arena, node, chip, live_bytes);
}

bool wf_check_shard_rules(wf_arena *arena, wf_chips *chips, const wf_tensor_usages *usages,
                          wf_op_vec functions)
{
    wf_preparers preparers = wf_preparers_of(arena, usages);
    wf_arena *scratch = wf_scratch_open(wf_arena_heap(arena));
    bool sound = true;
    WF_EACH (weft_op *, func, functions) {
        const wf_function_usage *usage = wf_usage_of_function(usages, *func);
        const wf_chip *chip = wf_chip_of(chips, *func);
        WF_EACH (const wf_node, node, usage->lifetimes.graph->nodes) {
            if (wf_has_shard_rules(node))
                sound &= chip && check_node(scratch, &preparers, node, chip,
                                            usage->at[node->index].live_bytes);
            wf_arena_rewind(scratch);
        }
    }
    wf_arena_close(scratch);
    return sound;
}
