/* hoist-constants: move work that depends only on constants into a function that runs once. */
#include "graph/hoist.h"
#include "passes/manager/pass.h"

static const wf_option options[] = {
    {"narrow-weights", WF_OPTION_BOOL, "false",
     "narrow weights to their ttcore.weight_dtype, which changes results", NULL},
};

static bool hoist_constants(wf_pass_run *run)
{
    wf_op_table table = {.arena = run->arena};
    wf_devices devices = {.arena = run->arena};
    return wf_op_table_load(&table, run->module) &&
           wf_hoist_constants(run->arena, &run->functions, &table, &devices,
                              run->options[0].number != 0);
}

const wf_pass wf_pass_hoist_constants = {
    .name = "hoist-constants",
    .summary = "Move work on constants into a set-up function that runs once",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = hoist_constants,
};
