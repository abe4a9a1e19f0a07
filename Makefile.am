# The whole build. docs/internals/building.md describes its targets.

ACLOCAL_AMFLAGS = -I build-aux/m4
GNUMAKEFLAGS = --no-print-directory

# parser.h is in the build tree for a checkout, and in the source tree for a tarball.
PUBLIC_CPPFLAGS = -D_POSIX_C_SOURCE=200809L -I$(srcdir)/src
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir) -I. -Igrammar -I$(srcdir)/grammar -I$(srcdir)/tests
LANGUAGE_CFLAGS = -std=c11 -fvisibility=hidden
AM_CFLAGS = $(LANGUAGE_CFLAGS) $(WARNING_CFLAGS)
AM_YFLAGS = -d -Wall -Werror

## The library

# Each source is compiled once, as position-independent code, into libcore. Both installed
# libraries are made of that, and the tool and the tests link it directly.
AM_LIBTOOLFLAGS = --tag=disable-static
noinst_LTLIBRARIES = libcore.la libgenerated.la
libcore_la_LIBADD = libgenerated.la $(LIBM)
libcore_la_SOURCES = \
    grammar/aliases.c \
    grammar/body.c \
    grammar/build.h \
    grammar/build_affine.c \
    grammar/build_custom.c \
    grammar/build_elements.c \
    grammar/build_ops.c \
    grammar/build_terms.c \
    grammar/formatted.c \
    grammar/opaque.c \
    grammar/parse.c \
    grammar/parse.h \
    grammar/pieces.c \
    grammar/reader.c \
    grammar/reader.h \
    grammar/recall.c \
    grammar/runs.c \
    grammar/scan.c \
    grammar/scope.c \
    passes/buffer/affine_loops.c \
    passes/buffer/affine_loops.h \
    passes/buffer/allocate/allocate_l1.c \
    passes/buffer/allocate/allocate_l1.h \
    passes/buffer/allocate/failure.c \
    passes/buffer/edit.c \
    passes/buffer/edit.h \
    passes/buffer/elide/elide.h \
    passes/buffer/elide/elide_copies.c \
    passes/buffer/elide/forward.c \
    passes/buffer/elide/lifetimes.c \
    passes/buffer/elide/moves.c \
    passes/buffer/elide/readers.c \
    passes/buffer/elide/remarks.c \
    passes/buffer/elide/sweep.c \
    passes/buffer/elide/views.c \
    passes/buffer/emit_c.c \
    passes/buffer/emit_c.h \
    passes/buffer/insert_waits.c \
    passes/buffer/insert_waits.h \
    passes/buffer/insert_waits_merge.c \
    passes/buffer/insert_waits_merge.h \
    passes/buffer/pipeline/body.c \
    passes/buffer/pipeline/body.h \
    passes/buffer/pipeline/choose.c \
    passes/buffer/pipeline/choose.h \
    passes/buffer/pipeline/cloner.c \
    passes/buffer/pipeline/cloner.h \
    passes/buffer/pipeline/emit.c \
    passes/buffer/pipeline/emit.h \
    passes/buffer/pipeline/estimate.c \
    passes/buffer/pipeline/estimate.h \
    passes/buffer/pipeline/lift.c \
    passes/buffer/pipeline/lift.h \
    passes/buffer/pipeline/nest.c \
    passes/buffer/pipeline/nest.h \
    passes/buffer/pipeline/pipeline_loops.c \
    passes/buffer/reorder/apply.c \
    passes/buffer/reorder/lifetimes.c \
    passes/buffer/reorder/problem.c \
    passes/buffer/reorder/remarks.c \
    passes/buffer/reorder/reorder.h \
    passes/buffer/reorder/reorder_copies.c \
    passes/buffer/retarget.c \
    passes/buffer/retarget.h \
    passes/buffer/specialize_copies.c \
    passes/buffer/stack.c \
    passes/buffer/stack.h \
    passes/buffer/verify_schedule.c \
    passes/graph/hoist_constants.c \
    passes/graph/lower_to_copies.c \
    passes/graph/simplify_graph.c \
    passes/graph/sink_constants.c \
    passes/graph/split_ops.c \
    passes/graph/tensor_pass.c \
    passes/graph/tensor_pass.h \
    passes/layout/assign_layouts.c \
    passes/layout/choose_shards.c \
    passes/layout/choose_shards.h \
    passes/layout/compute_layouts.c \
    passes/layout/l1_candidates.c \
    passes/layout/l1_candidates.h \
    passes/layout/optimize_layouts.c \
    passes/layout/shard_remarks.c \
    passes/layout/shard_remarks.h \
    passes/layout/verify_layouts.c \
    passes/manager/builtin.c \
    passes/manager/manager.c \
    passes/manager/manager.h \
    passes/manager/options.c \
    passes/manager/options.h \
    passes/manager/pass.h \
    passes/manager/pipeline.c \
    passes/manager/pipeline.h \
    passes/manager/registry.c \
    passes/manager/registry.h \
    passes/plan/flatten_graph.c \
    passes/plan/flatten_graph.h \
    passes/plan/host_calls.c \
    passes/plan/host_calls.h \
    passes/plan/plan.c \
    passes/plan/tensors.c \
    passes/plan/tensors.h \
    passes/text/strip_debuginfo.c \
    passes/upstream/computes.c \
    passes/upstream/copies.c \
    passes/upstream/dma_queue.c \
    passes/upstream/dma_queue.h \
    passes/upstream/foreign.c \
    passes/upstream/l1_array.c \
    passes/upstream/lower_to_upstream.c \
    passes/upstream/upstream.h \
    src/api/analysis.c \
    src/api/api.h \
    src/api/arithmetic.c \
    src/api/attrs.c \
    src/api/builders.c \
    src/api/checks.c \
    src/api/context.c \
    src/api/device.c \
    src/api/diagnostics.c \
    src/api/edit.c \
    src/api/emit.c \
    src/api/inspect.c \
    src/api/modules.c \
    src/api/moves.c \
    src/api/numbers.c \
    src/api/printing.c \
    src/api/reports.c \
    src/api/stepper.c \
    src/api/terms.c \
    src/api/terms.h \
    src/api/types.c \
    src/api/user_op.c \
    src/api/user_pass.c \
    src/buffer/access_index.c \
    src/buffer/access_index.h \
    src/buffer/across_calls.c \
    src/buffer/across_calls.h \
    src/buffer/assumptions.c \
    src/buffer/buffers.c \
    src/buffer/buffers.h \
    src/buffer/callees.c \
    src/buffer/callees.h \
    src/buffer/carried.c \
    src/buffer/carried.h \
    src/buffer/check.c \
    src/buffer/check.h \
    src/buffer/effects.c \
    src/buffer/effects.h \
    src/buffer/freed.c \
    src/buffer/freed.h \
    src/buffer/identity.c \
    src/buffer/identity.h \
    src/buffer/op_effect.c \
    src/buffer/op_effect.h \
    src/buffer/operands.c \
    src/buffer/operands.h \
    src/buffer/roots.h \
    src/buffer/stepper.c \
    src/buffer/stepper.h \
    src/buffer/transfer.c \
    src/buffer/transfer.h \
    src/buffer/views.c \
    src/buffer/views.h \
    src/dialect/affine.c \
    src/dialect/affine.h \
    src/dialect/affine_loop.c \
    src/dialect/affine_loop.h \
    src/dialect/arith.c \
    src/dialect/arith.h \
    src/dialect/box.h \
    src/dialect/buffer_ops.c \
    src/dialect/buffer_ops.h \
    src/dialect/builtin.c \
    src/dialect/builtin_verify.c \
    src/dialect/copy_form.c \
    src/dialect/copy_form.h \
    src/dialect/dialects.c \
    src/dialect/dialects.h \
    src/dialect/element.c \
    src/dialect/element.h \
    src/dialect/formats.h \
    src/dialect/func.c \
    src/dialect/func_edit.c \
    src/dialect/func_edit.h \
    src/dialect/kinds.c \
    src/dialect/kinds.h \
    src/dialect/linalg/elements.c \
    src/dialect/linalg/linalg.c \
    src/dialect/linalg/linalg.h \
    src/dialect/linalg/loops.c \
    src/dialect/linalg/ops.c \
    src/dialect/memref/memref.c \
    src/dialect/memref/memref.h \
    src/dialect/memref/ops.c \
    src/dialect/memref/verify.c \
    src/dialect/moves.c \
    src/dialect/nest.c \
    src/dialect/nest.h \
    src/dialect/quantization.c \
    src/dialect/quantization.h \
    src/dialect/row.c \
    src/dialect/row.h \
    src/dialect/scalar/access.c \
    src/dialect/scalar/access.h \
    src/dialect/scalar/arithmetic.c \
    src/dialect/scalar/arithmetic.h \
    src/dialect/scalar/formula.c \
    src/dialect/scalar/formula.h \
    src/dialect/scalar/helpers.h \
    src/dialect/scalar/linear.c \
    src/dialect/scalar/linear.h \
    src/dialect/scalar/numbers.c \
    src/dialect/scalar/rewrite.c \
    src/dialect/scalar/rewrite.h \
    src/dialect/scalar/scalar.c \
    src/dialect/scalar/scalar.h \
    src/dialect/scalar/tabulate.c \
    src/dialect/scalar/tabulate.h \
    src/dialect/scf.c \
    src/dialect/scf.h \
    src/dialect/slices.c \
    src/dialect/slices.h \
    src/dialect/stablehlo.c \
    src/dialect/stablehlo.h \
    src/dialect/tags.h \
    src/dialect/tensor.c \
    src/dialect/tensor.h \
    src/dialect/tensor_build.c \
    src/dialect/tensor_build.h \
    src/dialect/tensor_elements.c \
    src/dialect/tosa/build.c \
    src/dialect/tosa/elements.c \
    src/dialect/tosa/image.h \
    src/dialect/tosa/loops.c \
    src/dialect/tosa/ops.c \
    src/dialect/tosa/tosa.h \
    src/dialect/tosa/variables.c \
    src/dialect/tosa/variables.h \
    src/dialect/tt/attr_fields.c \
    src/dialect/tt/attr_fields.h \
    src/dialect/tt/build.c \
    src/dialect/tt/config.c \
    src/dialect/tt/config.h \
    src/dialect/tt/core_set.c \
    src/dialect/tt/core_set.h \
    src/dialect/tt/host_calls.c \
    src/dialect/tt/host_calls.h \
    src/dialect/tt/kernel_names.c \
    src/dialect/tt/kernel_names.h \
    src/dialect/tt/layouts.c \
    src/dialect/tt/layouts.h \
    src/dialect/tt/loops.c \
    src/dialect/tt/loops.h \
    src/dialect/tt/matmul_config.c \
    src/dialect/tt/matmul_config.h \
    src/dialect/tt/ops.c \
    src/dialect/tt/shard_attrs.c \
    src/dialect/tt/shard_attrs.h \
    src/dialect/tt/ttcore.c \
    src/dialect/tt/ttcore.h \
    src/dialect/tt/ttnn_config.c \
    src/dialect/tt/ttnn_config.h \
    src/dialect/unroll.c \
    src/dialect/unroll.h \
    src/dialect/upstream.c \
    src/dialect/upstream.h \
    src/dialect/verify.h \
    src/dialect/weft/build.c \
    src/dialect/weft/build.h \
    src/dialect/weft/ops.c \
    src/dialect/weft/weft.c \
    src/dialect/weft/weft.h \
    src/emit/arrange_loops.c \
    src/emit/block_loops.c \
    src/emit/buffers.c \
    src/emit/cmsis.c \
    src/emit/cmsis.h \
    src/emit/computes.c \
    src/emit/constants.c \
    src/emit/constants.h \
    src/emit/copies.c \
    src/emit/dots.c \
    src/emit/emit.c \
    src/emit/emit.h \
    src/emit/emitter.h \
    src/emit/entry.c \
    src/emit/header.c \
    src/emit/header.h \
    src/emit/helpers.c \
    src/emit/helpers.h \
    src/emit/kernels.c \
    src/emit/kernels.h \
    src/emit/lines.c \
    src/emit/loops.h \
    src/emit/memory.c \
    src/emit/memory.h \
    src/emit/names.c \
    src/emit/names.h \
    src/emit/nests.c \
    src/emit/operators.c \
    src/emit/patterns.c \
    src/emit/patterns.h \
    src/emit/print.c \
    src/emit/print.h \
    src/emit/program.c \
    src/emit/runtime/cmsis.h \
    src/emit/runtime/program.h \
    src/emit/runtime/simd.h \
    src/emit/simd.h \
    src/emit/split_loops.c \
    src/emit/statements.c \
    src/emit/statements.h \
    src/emit/variables.c \
    src/emit/vectors.c \
    src/emit/views.c \
    src/emit/windows.c \
    src/graph/aliases.c \
    src/graph/aliases.h \
    src/graph/cut.c \
    src/graph/cut.h \
    src/graph/filters.c \
    src/graph/filters.h \
    src/graph/fold_literals.c \
    src/graph/fold_literals.h \
    src/graph/fuse.c \
    src/graph/fuse.h \
    src/graph/graph.c \
    src/graph/graph.h \
    src/graph/hoist.c \
    src/graph/hoist.h \
    src/graph/hoist_narrow.c \
    src/graph/hoist_narrow.h \
    src/graph/inline.c \
    src/graph/inline.h \
    src/graph/kernel.c \
    src/graph/kernel.h \
    src/graph/kernel_order.c \
    src/graph/lifetimes.c \
    src/graph/lifetimes.h \
    src/graph/lowerable.c \
    src/graph/needs.c \
    src/graph/piece.c \
    src/graph/piece.h \
    src/graph/piece_build.c \
    src/graph/simplify.c \
    src/graph/simplify.h \
    src/graph/simplify_node.c \
    src/graph/simplify_node.h \
    src/graph/simplify_rules.c \
    src/graph/simplify_rules.h \
    src/graph/tensor_check.c \
    src/graph/tensor_check.h \
    src/graph/unroll_loops.c \
    src/graph/unroll_loops.h \
    src/graph/updates.c \
    src/graph/updates.h \
    src/graph/usage.c \
    src/graph/usage.h \
    src/graph/variables.c \
    src/graph/variables.h \
    src/import/stablehlo/formulas.c \
    src/import/stablehlo/formulas.h \
    src/import/stablehlo/lookups.c \
    src/import/stablehlo/moves.c \
    src/import/stablehlo/op.c \
    src/import/stablehlo/op.h \
    src/import/stablehlo/ops.h \
    src/import/stablehlo/pointwise.c \
    src/import/stablehlo/reductions.c \
    src/import/stablehlo/regions.c \
    src/import/stablehlo/sorts.c \
    src/import/stablehlo/stablehlo.c \
    src/import/stablehlo/stablehlo.h \
    src/import/stablehlo/writer.c \
    src/import/stablehlo/writer.h \
    src/import/tflite/blocks.c \
    src/import/tflite/fixed_point.c \
    src/import/tflite/fixed_point.h \
    src/import/tflite/flatbuffer.c \
    src/import/tflite/flatbuffer.h \
    src/import/tflite/generic.c \
    src/import/tflite/layers.c \
    src/import/tflite/model.c \
    src/import/tflite/model.h \
    src/import/tflite/moves.c \
    src/import/tflite/ops.h \
    src/import/tflite/pointwise.c \
    src/import/tflite/resize.c \
    src/import/tflite/softmax.c \
    src/import/tflite/tflite.c \
    src/import/tflite/tflite.h \
    src/import/tflite/writer.c \
    src/import/tflite/writer.h \
    src/ir/affine_map.c \
    src/ir/affine_map.h \
    src/ir/analyses.c \
    src/ir/analyses.h \
    src/ir/attr.c \
    src/ir/attr.h \
    src/ir/attr_edit.c \
    src/ir/calls.c \
    src/ir/calls.h \
    src/ir/canonical.c \
    src/ir/clone.c \
    src/ir/clone.h \
    src/ir/context.h \
    src/ir/control.c \
    src/ir/control.h \
    src/ir/descriptor.c \
    src/ir/descriptor.h \
    src/ir/dialect_term.c \
    src/ir/dominance.c \
    src/ir/dominance.h \
    src/ir/elements.c \
    src/ir/elements.h \
    src/ir/floats.c \
    src/ir/floats.h \
    src/ir/format.c \
    src/ir/format.h \
    src/ir/format_match.c \
    src/ir/format_match.h \
    src/ir/func.c \
    src/ir/func.h \
    src/ir/module.c \
    src/ir/module.h \
    src/ir/names.c \
    src/ir/names.h \
    src/ir/op.c \
    src/ir/op.h \
    src/ir/print.c \
    src/ir/print.h \
    src/ir/print_custom.c \
    src/ir/print_format.c \
    src/ir/printer.c \
    src/ir/printer.h \
    src/ir/rewrite.c \
    src/ir/rewrite.h \
    src/ir/structure.c \
    src/ir/structure.h \
    src/ir/term.c \
    src/ir/term.h \
    src/ir/type.c \
    src/ir/type.h \
    src/ir/verify.c \
    src/ir/verify.h \
    src/opt/expected.c \
    src/opt/expected.h \
    src/opt/flags.c \
    src/opt/flags.h \
    src/opt/help.c \
    src/opt/opt.c \
    src/opt/output.c \
    src/opt/output.h \
    src/opt/split.c \
    src/opt/split.h \
    src/opt/timing.c \
    src/opt/timing.h \
    src/plan/addresses.c \
    src/plan/bodies.c \
    src/plan/bodies.h \
    src/plan/chain.c \
    src/plan/chain.h \
    src/plan/check.c \
    src/plan/choose.c \
    src/plan/emit.c \
    src/plan/emit.h \
    src/plan/expand.c \
    src/plan/explain.c \
    src/plan/knapsack.c \
    src/plan/knapsack.h \
    src/plan/memrefs.c \
    src/plan/memrefs.h \
    src/plan/no_fit.c \
    src/plan/parts.c \
    src/plan/parts.h \
    src/plan/pieces.c \
    src/plan/place.c \
    src/plan/plan.h \
    src/plan/planner.c \
    src/plan/planner.h \
    src/plan/prefetch.c \
    src/plan/ranges.c \
    src/plan/ranges.h \
    src/plan/rereads.c \
    src/plan/rereads.h \
    src/plan/score.c \
    src/plan/search.c \
    src/plan/search.h \
    src/plan/stripes.c \
    src/plan/stripes.h \
    src/plan/tile/cascade.c \
    src/plan/tile/cascade.h \
    src/plan/tile/check.c \
    src/plan/tile/check.h \
    src/plan/tile/emit.c \
    src/plan/tile/emit.h \
    src/plan/tile/emit_copies.c \
    src/plan/tile/expand.c \
    src/plan/tile/expand.h \
    src/plan/tile/explain.c \
    src/plan/tile/explain.h \
    src/plan/tile/profile.c \
    src/plan/tile/profile.h \
    src/plan/tile/route.c \
    src/plan/tile/route.h \
    src/plan/tile/runs.c \
    src/plan/tile/runs.h \
    src/plan/tile/search.c \
    src/plan/tile/search.h \
    src/plan/tile/sizes.c \
    src/plan/tile/sizes.h \
    src/plan/tile/tiling.c \
    src/plan/tile/tiling.h \
    src/plan/tile/timing.c \
    src/plan/tile/timing.h \
    src/plan/tile/ways.c \
    src/plan/tile/ways.h \
    src/report/data.c \
    src/report/data.h \
    src/report/forms.h \
    src/report/gather.c \
    src/report/gather.h \
    src/report/gather_events.c \
    src/report/gather_labels.c \
    src/report/gather_plan.c \
    src/report/gather_tensors.c \
    src/report/json.c \
    src/report/plot.c \
    src/report/plot.h \
    src/report/plot_lanes.c \
    src/report/plot_memory.c \
    src/report/plot_svg.c \
    src/report/plot_sweep.c \
    src/report/plot_time.c \
    src/report/report.c \
    src/report/report.h \
    src/report/spell.c \
    src/report/spell.h \
    src/report/text.c \
    src/report/trace.c \
    src/schedule/addresses.c \
    src/schedule/addresses.h \
    src/schedule/addresses_check.c \
    src/schedule/addresses_instances.c \
    src/schedule/baseline.c \
    src/schedule/baseline.h \
    src/schedule/dependences.c \
    src/schedule/dependences.h \
    src/schedule/in_flight.c \
    src/schedule/in_flight.h \
    src/schedule/in_flight_flow.c \
    src/schedule/in_flight_flow.h \
    src/schedule/index_expr.c \
    src/schedule/index_expr.h \
    src/schedule/l1_check.c \
    src/schedule/l1_count.c \
    src/schedule/l1_tables.h \
    src/schedule/l1_usage.c \
    src/schedule/l1_usage.h \
    src/schedule/linear.c \
    src/schedule/linear.h \
    src/schedule/moving_views.c \
    src/schedule/moving_views.h \
    src/schedule/op_time.c \
    src/schedule/op_time.h \
    src/schedule/races.c \
    src/schedule/races.h \
    src/schedule/slow_memory.c \
    src/schedule/slow_memory.h \
    src/schedule/timeline.c \
    src/schedule/timeline.h \
    src/schedule/timeline_bound.c \
    src/schedule/timeline_run.c \
    src/schedule/timeline_tables.h \
    src/schedule/timeline_trips.c \
    src/schedule/timeline_trips.h \
    src/shard/check.c \
    src/shard/check.h \
    src/shard/chip.c \
    src/shard/chip.h \
    src/shard/choices.c \
    src/shard/choices.h \
    src/shard/deallocations.c \
    src/shard/deallocations.h \
    src/shard/flow.c \
    src/shard/flow.h \
    src/shard/matmul.c \
    src/shard/matmul.h \
    src/shard/movable.c \
    src/shard/movable.h \
    src/shard/places.c \
    src/shard/places.h \
    src/shard/preparers.c \
    src/shard/preparers.h \
    src/shard/rewrite.c \
    src/shard/rewrite.h \
    src/shard/rules.c \
    src/shard/rules.h \
    src/shard/search.c \
    src/shard/search.h \
    src/shard/verdict.c \
    src/shard/verdict.h \
    src/solve/order/bound.c \
    src/solve/order/bound.h \
    src/solve/order/clock.h \
    src/solve/order/exact.c \
    src/solve/order/frugal.c \
    src/solve/order/greedy.c \
    src/solve/order/local.c \
    src/solve/order/moves.c \
    src/solve/order/order.c \
    src/solve/order/order.h \
    src/solve/order/problem.h \
    src/solve/order/runner.c \
    src/solve/order/runner.h \
    src/solve/order/search.h \
    src/solve/pack/greedy.c \
    src/solve/pack/item.h \
    src/solve/pack/model.c \
    src/solve/pack/model.h \
    src/solve/pack/pack.c \
    src/solve/pack/pack.h \
    src/solve/pack/problem.c \
    src/solve/pack/problem.h \
    src/solve/pack/search.c \
    src/solve/pack/windows.c \
    src/solve/strided/overlap.c \
    src/solve/strided/overlap.h \
    src/solve/strided/transfer_shape.c \
    src/solve/strided/transfer_shape.h \
    src/support/checked.h \
    src/support/diagnostic.c \
    src/support/diagnostic.h \
    src/support/hash.c \
    src/support/hash.h \
    src/support/held.c \
    src/support/held.h \
    src/support/indices.c \
    src/support/indices.h \
    src/support/ints.h \
    src/support/map.c \
    src/support/map.h \
    src/support/memory.c \
    src/support/memory.h \
    src/support/range_max.c \
    src/support/range_max.h \
    src/support/source.c \
    src/support/source.h \
    src/support/table.c \
    src/support/table.h \
    src/support/text.c \
    src/support/text.h \
    src/support/writer.h \
    src/target/cmsis.c \
    src/target/cmsis.h \
    src/target/cost.c \
    src/target/cost.h \
    src/target/device.c \
    src/target/device.h \
    src/target/device_attr.c \
    src/target/device_attr.h \
    src/target/device_lookup.c \
    src/target/device_lookup.h \
    src/target/footprint.c \
    src/target/footprint.h \
    src/target/footprint_views.c \
    src/target/kernel_cost.c \
    src/target/layout.c \
    src/target/layout.h \
    src/target/layout_alias.c \
    src/target/layout_alias.h \
    src/target/layout_config.c \
    src/target/layout_config.h \
    src/target/layout_element.c \
    src/target/layout_shard.c \
    src/target/layout_shard.h \
    src/target/layout_uses.c \
    src/target/layout_uses.h \
    src/target/matmul_cost.c \
    src/target/matmul_cost.h \
    src/target/op_cost.c \
    src/target/op_cost.h \
    src/target/op_table.c \
    src/target/op_table.h \
    src/target/op_table_read.c \
    src/target/placed_cost.c \
    src/target/placed_cost.h \
    src/target/placed_tensor.c \
    src/target/placed_tensor.h \
    src/target/tensor_spec.c \
    src/target/tensor_spec.h

# What flex and bison write is not held to our warnings.
libgenerated_la_SOURCES = grammar/lexer.l grammar/parser.y
libgenerated_la_CFLAGS = $(LANGUAGE_CFLAGS)
BUILT_SOURCES = grammar/parser.h helper_lines.inc
# `make weft-opt` skips BUILT_SOURCES.
$(libcore_la_OBJECTS) $(libgenerated_la_OBJECTS): grammar/parser.h

# The helpers that --emit-c copies into its output, as a list of C strings.
C_HELPERS = $(srcdir)/src/dialect/scalar/helpers.h $(srcdir)/src/emit/runtime/program.h \
	$(srcdir)/src/emit/runtime/simd.h $(srcdir)/src/emit/runtime/cmsis.h
helper_lines.inc: $(C_HELPERS)
	$(AM_V_GEN)for file in $(C_HELPERS); do sed 's/[\\"]/\\&/g; s/.*/"&",/' $$file && echo '"",' || exit; done >$@.tmp && mv $@.tmp $@
# A prerequisite of its own would replace the rule that automake writes for this object.
HELPERS_OBJECT = src/emit/helpers.lo
$(HELPERS_OBJECT): helper_lines.inc

lib_LTLIBRARIES = libweft.la
libweft_la_SOURCES =
libweft_la_LIBADD = libcore.la
libweft_la_LIBTOOLFLAGS =
# current:revision:age, by "Updating version info" in libtool's manual.
libweft_la_LDFLAGS = -version-info 2:0:2 -no-undefined
include_HEADERS = src/weft.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = weft.pc
cmakedir = $(libdir)/cmake/weft
cmake_DATA = weft-config.cmake weft-config-version.cmake

## The tools

bin_PROGRAMS = weft-opt weft-fit
weft_opt_SOURCES = \
    src/opt/main.c
weft_opt_CPPFLAGS = $(PUBLIC_CPPFLAGS)
# A plugin may call any public function, so the tool takes every object, and exports those.
weft_opt_LDADD = $(libcore_la_OBJECTS) $(libcore_la_LIBADD) $(LIBDL)
weft_opt_DEPENDENCIES = libcore.la
weft_fit_SOURCES = \
    src/fit/csv.c \
    src/fit/csv.h \
    src/fit/errors.c \
    src/fit/fit.h \
    src/fit/main.c \
    src/fit/profile.c \
    src/fit/rows.c \
    src/fit/rows.h \
    src/fit/samples.c \
    src/fit/search.c
weft_fit_LDADD = libcore.la
dist_man_MANS = docs/weft-opt.1

## Tests

check_PROGRAMS = example-build example-commands example-custom-pass example-embed \
    example-own-dialect generate measure replay-fuzz
if HAVE_CHECK
check_PROGRAMS += unit-tests
endif

# The examples link the shared library, so they can use only what it exports.
LDADD = libweft.la
AM_LDFLAGS = -no-install
weft_opt_LDFLAGS = -export-dynamic
weft_fit_LDFLAGS =
example_build_SOURCES = tests/examples/build.c
example_commands_SOURCES = tests/examples/commands.c
example_custom_pass_SOURCES = tests/examples/custom-pass.c
example_embed_SOURCES = tests/examples/embed.c
example_own_dialect_SOURCES = tests/examples/own-dialect.c

unit_tests_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS) -pthread
unit_tests_LDADD = libcore.la $(CHECK_LIBS)
unit_tests_SOURCES = \
    tests/interpreter/array.c \
    tests/interpreter/array.h \
    tests/interpreter/descriptors.c \
    tests/interpreter/edge.c \
    tests/interpreter/elements.c \
    tests/interpreter/graph_writer.c \
    tests/interpreter/graph_writer.h \
    tests/interpreter/indices.c \
    tests/interpreter/interpreter.c \
    tests/interpreter/interpreter.h \
    tests/interpreter/kernels.c \
    tests/interpreter/linalg_ops.c \
    tests/interpreter/linalg_ops.h \
    tests/interpreter/loop_nest.c \
    tests/interpreter/machine.h \
    tests/interpreter/program.c \
    tests/interpreter/program.h \
    tests/interpreter/queue.c \
    tests/interpreter/storage.c \
    tests/interpreter/tensor_ops.c \
    tests/interpreter/tensor_ops.h \
    tests/interpreter/tensor_run.c \
    tests/interpreter/tensor_run.h \
    tests/interpreter/trial.c \
    tests/interpreter/trial.h \
    tests/interpreter/write_blocks.c \
    tests/interpreter/write_linalg.c \
    tests/interpreter/write_nested.c \
    tests/interpreter/write_ops.c \
    tests/interpreter/write_tosa.c \
    tests/interpreter/write_ttir.c \
    tests/interpreter/write_values.c \
    tests/interpreter/write_views.c \
    tests/interpreter/writer.h \
    tests/support/embedding.c \
    tests/support/embedding.h \
    tests/support/fixture.c \
    tests/support/fixture.h \
    tests/support/well_formed.c \
    tests/support/well_formed.h \
    tests/unit/allocate_test.c \
    tests/unit/api_analysis_test.c \
    tests/unit/api_arithmetic_test.c \
    tests/unit/api_edit_test.c \
    tests/unit/api_emit_test.c \
    tests/unit/api_numbers_test.c \
    tests/unit/api_pass_test.c \
    tests/unit/api_random_test.c \
    tests/unit/api_report_test.c \
    tests/unit/api_stepper_test.c \
    tests/unit/api_test.c \
    tests/unit/cost_test.c \
    tests/unit/device_test.c \
    tests/unit/dialect_test.c \
    tests/unit/elements_test.c \
    tests/unit/footprint_test.c \
    tests/unit/interpreter_test.c \
    tests/unit/layout_test.c \
    tests/unit/main.c \
    tests/unit/op_table_test.c \
    tests/unit/op_test.c \
    tests/unit/optimize_layouts_test.c \
    tests/unit/order_test.c \
    tests/unit/out_of_memory_test.c \
    tests/unit/overlap_test.c \
    tests/unit/packing_test.c \
    tests/unit/parser_test.c \
    tests/unit/placed_cost_test.c \
    tests/unit/plan_check_test.c \
    tests/unit/plan_test.c \
    tests/unit/printer_test.c \
    tests/unit/property_test.c \
    tests/unit/report_test.c \
    tests/unit/rewrite_test.c \
    tests/unit/schedule_test.c \
    tests/unit/shard_test.c \
    tests/unit/suites.h \
    tests/unit/support_test.c \
    tests/unit/term_test.c \
    tests/unit/threads_test.c \
    tests/unit/timeline_test.c \
    tests/unit/verify_test.c \
    tests/unit/views_test.c

generate_LDADD = libcore.la
generate_SOURCES = \
    tests/generator/cliffs.c \
    tests/generator/expand.c \
    tests/generator/generator.h \
    tests/generator/layout.c \
    tests/generator/main.c \
    tests/generator/rules.c \
    tests/generator/workloads.c

measure_LDADD =
measure_SOURCES = tests/bench/measure.c

replay_fuzz_LDADD = libcore.la
replay_fuzz_SOURCES = tests/fuzz/replay.c tests/fuzz/target.c tests/fuzz/target.h

# Built by `make fuzz`, in a build directory of its own.
EXTRA_PROGRAMS = fuzzer
fuzzer_LDADD = libcore.la
fuzzer_LDFLAGS = -fsanitize=fuzzer
fuzzer_SOURCES = tests/fuzz/target.c

TOOLS = WEFT_OPT='$(abs_builddir)/weft-opt$(EXEEXT)' FILECHECK='$(FILECHECK)' \
    MLIR_OPT='$(MLIR_OPT)' MLIR_RUNNER='$(MLIR_RUNNER)' CMSIS_NN='$(CMSIS_NN)'

.PHONY: bench fuzz test-programs
test-programs: $(check_PROGRAMS)

check-local:
	@$(TOOLS) $(srcdir)/tests/run-all

bench: weft-opt$(EXEEXT) generate$(EXEEXT) measure$(EXEEXT)
	@$(TOOLS) $(srcdir)/tests/bench/run

FUZZ_SECONDS = 600
fuzz: generate$(EXEEXT)
	+@MAKE='$(MAKE)' $(SHELL) $(srcdir)/tests/fuzz/run -max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS)

CLEANFILES = $(EXTRA_PROGRAMS) helper_lines.inc
distclean-local:
	rm -rf fuzz

TEST_FILES = \
    tests/bench/cmsis_layer.c \
    tests/bench/emitted \
    tests/bench/layers \
    tests/bench/run \
    tests/check-docs \
    tests/check-emitted \
    tests/check-fuzz \
    tests/check-library \
    tests/check-native \
    tests/check-round-trip \
    tests/check-units \
    tests/emitted/board.c \
    tests/emitted/emitted.h \
    tests/emitted/host.c \
    tests/emitted/main.c \
    tests/emitted/on-board \
    tests/emitted/tflite_oracle.py \
    tests/find-llvm-tool \
    tests/fuzz/mlir.dict \
    tests/fuzz/run \
    tests/harness.sh \
    tests/native/main.awk \
    tests/native/network.awk \
    tests/native/run \
    tests/not \
    tests/run-all \
    tests/run-c \
    tests/run-golden

EXTRA_DIST = tests/examples/CMakeLists.txt README.md bootstrap docs testdata $(TEST_FILES)
