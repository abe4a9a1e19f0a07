/* The registry of built-in passes. A new pass is added to both lists. */
#include "passes/manager/pass.h"

extern const wf_pass wf_pass_compute_layouts;
extern const wf_pass wf_pass_verify_layouts;
extern const wf_pass wf_pass_optimize_layouts;
extern const wf_pass wf_pass_flatten_graph;
extern const wf_pass wf_pass_simplify_graph;
extern const wf_pass wf_pass_hoist_constants;
extern const wf_pass wf_pass_split_ops;
extern const wf_pass wf_pass_sink_constants;
extern const wf_pass wf_pass_assign_layouts;
extern const wf_pass wf_pass_lower_to_copies;
extern const wf_pass wf_pass_elide_copies;
extern const wf_pass wf_pass_specialize_copies;
extern const wf_pass wf_pass_reorder_copies;
extern const wf_pass wf_pass_pipeline_loops;
extern const wf_pass wf_pass_allocate_l1;
extern const wf_pass wf_pass_insert_waits;
extern const wf_pass wf_pass_verify_schedule;
extern const wf_pass wf_pass_plan;
extern const wf_pass wf_pass_lower_to_upstream;
extern const wf_pass wf_pass_strip_debuginfo;

// clang-format off
const wf_pass *const wf_builtin_passes[] = {
    &wf_pass_compute_layouts,
    &wf_pass_verify_layouts,
    &wf_pass_optimize_layouts,
    &wf_pass_flatten_graph,
    &wf_pass_simplify_graph,
    &wf_pass_hoist_constants,
    &wf_pass_split_ops,
    &wf_pass_sink_constants,
    &wf_pass_assign_layouts,
    &wf_pass_lower_to_copies,
    &wf_pass_elide_copies,
    &wf_pass_specialize_copies,
    &wf_pass_reorder_copies,
    &wf_pass_pipeline_loops,
    &wf_pass_allocate_l1,
    &wf_pass_insert_waits,
    &wf_pass_verify_schedule,
    &wf_pass_plan,
    &wf_pass_lower_to_upstream,
    &wf_pass_strip_debuginfo,
    NULL,
};
// clang-format on
