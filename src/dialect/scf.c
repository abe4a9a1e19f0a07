#include "dialect/scf.h"

#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/verify.h"
#include "ir/module.h"

static const wf_descriptor ops[] = {
    {"for", WF_OP_FOR, WF_HAS_CUSTOM_FORM | WF_IS_STACK_SCOPE, .regions = WF_RUNS_IN_ORDER,
     .verify = wf_verify_builtin_op},
    {"yield", WF_OP_YIELD, WF_IS_TERMINATOR, .format = WF_TERMINATOR_FORMAT,
     .verify = wf_verify_builtin_op},
    {"if", .traits = WF_IS_CHOICE, .regions = WF_RUNS_AT_MOST_ONCE, .tag = WF_SCF_IF,
     .format = " $bool$[ -> $results<()>$] $region<yield>$[ else $region<yield>$]$attrs"},
    {"forall parallel", .traits = WF_IS_PARALLEL | WF_IS_STACK_SCOPE, .regions = WF_RUNS_IN_ORDER},
    {"execute_region index_switch", .regions = WF_RUNS_ONE_ONCE},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_scf = {"scf", WF_OPS(ops), .other = &other};

static const wf_descriptor omp_ops[] = {
    {"parallel teams loop_nest", .traits = WF_IS_PARALLEL | WF_IS_STACK_SCOPE},
};

const wf_dialect wf_dialect_omp = {"omp", WF_OPS(omp_ops)};

static weft_block *add_block(weft_region *region)
{
    wf_region_append(region, wf_block_create(wf_module_of(region->op)));
    return region->first;
}

weft_op *wf_build_for(wf_cursor where, weft_value *lower, weft_value *upper, weft_value *step,
                      wf_values initial, const weft_op *origin)
{
    weft_module *module = where.block->module;
    wf_value_vec operands = {0};
    wf_term_vec *types = wf_term_buffer(module);
    WF_PUSH(module->arena, operands, lower);
    WF_PUSH(module->arena, operands, upper);
    WF_PUSH(module->arena, operands, step);
    WF_EACH (weft_value *const, value, initial) {
        WF_PUSH(module->arena, operands, *value);
        WF_PUSH(module->arena, *types, (*value)->type);
    }
    weft_op *loop = wf_op_create(where, &(wf_op_parts){.code = WF_OP_FOR,
                                                       .operands = WF_VALUES_OF(operands),
                                                       .result_types = WF_TERMS_OF(*types),
                                                       .region_count = 1,
                                                       .origin = origin});
    weft_block *body = add_block(wf_region(loop, 0));
    wf_block_add_argument(body, lower->type);
    WF_EACH (weft_value *const, value, initial)
        wf_block_add_argument(body, (*value)->type);
    return loop;
}

weft_op *wf_build_if(wf_cursor where, weft_value *condition, wf_terms result_types, bool has_else,
                     const weft_op *origin)
{
    weft_op *choice = wf_op_create(where, &(wf_op_parts){.tag = WF_SCF_IF,
                                                         .operands = WF_VALUES(condition),
                                                         .result_types = result_types,
                                                         .region_count = 2,
                                                         .origin = origin});
    add_block(wf_region(choice, 0));
    if (has_else || result_types.count)
        add_block(wf_region(choice, 1));
    return choice;
}

weft_op *wf_build_yield(weft_block *block, wf_values values, const weft_op *origin)
{
    weft_op *yield =
        wf_op_create(wf_at_end(block),
                     &(wf_op_parts){.code = WF_OP_YIELD, .operands = values, .origin = origin});
    if (!values.count) {
        yield->form = WF_FORM_IMPLICIT;
        yield->location = NULL;
    }
    return yield;
}
