/* The check of a plan passes a right one, and finds each fault that is planted in it. */
#include "plan/emit.h"
#include "plan/search.h"
#include "support/fixture.h"

/* The pool needs three rows of %wide at a time. */
static const char network[] =
    "!thin = tensor<1x16x4x1xf32>\n"
    "!wide = tensor<1x16x4x32xf32>\n"
    "func.func @main(%x: !thin, %gain: tensor<1x1x1x32xf32> {weft.constant}) -> !thin {\n"
    "  %wide = tosa.add %x, %gain : (!thin, tensor<1x1x1x32xf32>) -> !wide\n"
    "  %pooled = tosa.max_pool2d %wide {kernel = array<i64: 3, 1>, pad = array<i64: 1, 1, 0, 0>,\n"
    "      stride = array<i64: 1, 1>} : (!wide) -> !wide\n"
    "  %y = tosa.reduce_max %pooled {axis = 3 : i32} : (!wide) -> !thin\n"
    "  return %y : !thin\n"
    "}\n";

static wf_plan *right_plan(void)
{
    weft_module *module = fixture_parse(network);
    wf_op_table *table = WF_NEW(fixture_arena(), wf_op_table);
    wf_symbols *symbols = WF_NEW(fixture_arena(), wf_symbols);
    table->arena = fixture_arena();
    ck_assert(wf_op_table_load(table, module));
    wf_symbols_init(symbols, fixture_arena(), module);
    wf_graph *graph = wf_graph_of(fixture_arena(), fixture_op(module, "func.func", 0), table,
                                  symbols, fixture_device("ethos-u65"));
    wf_freedom freedom = {.places = true, .stages = true, .splits = true, .holds_all = true};
    wf_plan *plan = wf_smallest_plan(
        wf_planner_of(wf_kernels_of(graph, (wf_fusing){.joins_ops = true}), freedom), 1000);
    ck_assert(wf_check_plan(plan));
    return plan;
}

static bool is_of(const wf_tensor *tensor, const char *name)
{
    return tensor->value == fixture_value(wf_module_of(wf_value_op(tensor->value)), name);
}

static wf_plan_buffer *ring_of_wide(const wf_plan *plan)
{
    wf_plan_buffer *buffer = plan->buffers.items;
    while (!buffer->part || !buffer->tensor->producer || !is_of(buffer->tensor, "wide"))
        ck_assert_ptr_ne(++buffer, plan->buffers.items + plan->buffers.count);
    return buffer;
}

static void assert_refused(const wf_plan *plan, const char *message)
{
    ck_assert(!wf_check_plan(plan));
    ASSERT_CONTAINS(fixture_diagnostics(), message);
}

START_TEST(a_rolling_buffer_that_is_a_row_short_is_found)
{
    wf_plan *plan = right_plan();
    wf_box shorter = *ring_of_wide(plan)->part;
    shorter.dims[1].end--;
    ring_of_wide(plan)->part = &shorter;
    assert_refused(plan, "5:13: error: the plan would read %wide here");
}
END_TEST

START_TEST(a_piece_that_runs_too_early_is_found)
{
    wf_plan *plan = right_plan();
    wf_step *reader = plan->steps.items;
    while (reader->kernel == plan->steps.items[0].kernel)
        reader++;
    wf_step writer = reader[-1];
    reader[-1] = *reader;
    *reader = writer;
    assert_refused(plan, "5:13: error: the plan would read %wide here");
}
END_TEST

START_TEST(a_missing_load_is_found)
{
    wf_plan *plan = right_plan();
    plan->copies.items++;
    plan->copies.count--;
    assert_refused(plan, "4:11: error: the plan would read %x here");
}
END_TEST

START_TEST(a_missing_store_is_found)
{
    wf_plan *plan = right_plan();
    plan->copies.count--;
    assert_refused(plan, "8:3: error: the plan would read %y here");
}
END_TEST

START_TEST(overwriting_what_is_still_needed_is_found)
{
    wf_plan *plan = right_plan();
    const wf_step *first = plan->steps.items;
    ring_of_wide(plan)->overwrites = first->operands[1].spans[0].buffer;
    assert_refused(plan, "4:11: error: the plan would read %gain here");
}
END_TEST

Suite *plan_check_suite(void)
{
    Suite *suite = suite_create("plan_check");
    TCase *tests = fixture_case(suite, "plan_check");
    tcase_add_test(tests, a_rolling_buffer_that_is_a_row_short_is_found);
    tcase_add_test(tests, a_piece_that_runs_too_early_is_found);
    tcase_add_test(tests, a_missing_load_is_found);
    tcase_add_test(tests, a_missing_store_is_found);
    tcase_add_test(tests, overwriting_what_is_still_needed_is_found);
    return suite;
}
