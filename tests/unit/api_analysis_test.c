/* Analyses, devices, and edits that end with weft_op_finish_edit, through the public functions. */
#include "suites.h"
#include "support/embedding.h"

static const char sample[] =
    "!far = memref<64xi8, \"dram\">\n"
    "!near = memref<64xi8, \"l1\">\n"
    "!low = memref<32xi8, strided<[1]>, \"l1\">\n"
    "!high = memref<32xi8, strided<[1], offset: 32>, \"l1\">\n"
    "func.func @f(%w: !far) attributes {weft.device = {preset = \"ethos-u65\", dma_depth = 3}} {\n"
    "  %a = memref.alloc() : !near\n"
    "  %b = memref.alloc() : !near\n"
    "  \"weft.copy\"(%w, %a) {cycles = 40} : (!far, !near) -> ()\n"
    "  \"weft.copy\"(%w, %b) {cycles = 30} : (!far, !near) -> ()\n"
    "  %low = memref.subview %a[0] [32] [1] : !near to !low\n"
    "  %high = memref.subview %a[32] [32] [1] : !near to !high\n"
    "  \"weft.compute\"(%low) {kernel = \"low\", outs = 1, cycles = 90} : (!low) -> ()\n"
    "  \"weft.compute\"(%b, %high) {kernel = \"high\", outs = 1, cycles = 5, stream_cycles = 20}\n"
    "      : (!near, !high) -> ()\n"
    "  memref.dealloc %a : !near\n"
    "  memref.dealloc %b : !near\n"
    "  return\n"
    "}\n";

static void assert_runs(const weft_analysis *analysis, const weft_op *op, weft_engine engine,
                        int64_t start, int64_t end)
{
    ck_assert_int_eq(weft_analysis_op_engine(analysis, op), engine);
    ck_assert_int_eq(weft_analysis_op_start(analysis, op), start);
    ck_assert_int_eq(weft_analysis_op_end(analysis, op), end);
}

START_TEST(times_ops_and_places_buffers)
{
    weft_module *module = fixture_parse(sample);
    fixture_run(module, "allocate-l1");
    weft_analysis *analysis = weft_analysis_create(module);
    assert_runs(analysis, fixture_op(module, "weft.copy", 0), WEFT_ENGINE_DMA, 0, 40);
    assert_runs(analysis, fixture_op(module, "weft.copy", 1), WEFT_ENGINE_DMA, 40, 70);
    assert_runs(analysis, fixture_op(module, "weft.compute", 0), WEFT_ENGINE_COMPUTE, 40, 130);
    assert_runs(analysis, fixture_op(module, "weft.compute", 1), WEFT_ENGINE_BOTH, 130, 150);
    assert_runs(analysis, fixture_op(module, "func.func", 0), WEFT_ENGINE_NONE, 0, 150);
    assert_runs(analysis, fixture_op(module, "memref.subview", 0), WEFT_ENGINE_NONE, WEFT_UNKNOWN,
                WEFT_UNKNOWN);

    weft_value *a = fixture_value(module, "a"), *high = fixture_value(module, "high");
    ck_assert_ptr_eq(weft_analysis_buffer(analysis, high), a);
    ck_assert_int_eq(weft_analysis_buffer_address(analysis, high) +
                         weft_analysis_buffer_address(analysis, fixture_value(module, "b")),
                     64);
    ck_assert_int_eq(weft_analysis_buffer_bytes(analysis, high), 64);
    ck_assert_int_eq(weft_analysis_buffer_start(analysis, a), 0);
    ck_assert_int_eq(weft_analysis_buffer_end(analysis, a), 150);
    ck_assert_int_eq(weft_analysis_buffer_address(analysis, fixture_value(module, "w")),
                     WEFT_UNKNOWN);
    weft_analysis_destroy(analysis);
}
END_TEST

START_TEST(gives_no_times_where_one_is_unknown)
{
    weft_module *module =
        fixture_parse("func.func @f(%x: memref<4xi8>, %n: index) {\n"
                      "  scf.for %i = %n to %n step %n {\n"
                      "    \"weft.compute\"(%x) {kernel = \"k\", outs = 1, cycles = 9}\n"
                      "        : (memref<4xi8>) -> ()\n"
                      "  }\n"
                      "  return\n"
                      "}\n");
    weft_analysis *analysis = weft_analysis_create(module);
    assert_runs(analysis, fixture_op(module, "weft.compute", 0), WEFT_ENGINE_COMPUTE, WEFT_UNKNOWN,
                WEFT_UNKNOWN);
    ck_assert_uint_eq(weft_analysis_access_count(analysis, fixture_op(module, "scf.for", 0)), 1);
    weft_analysis_destroy(analysis);
}
END_TEST

START_TEST(lists_accesses_and_finds_conflicts)
{
    weft_module *module = fixture_parse(sample);
    weft_analysis *analysis = weft_analysis_create(module);
    weft_op *load_a = fixture_op(module, "weft.copy", 0);
    weft_op *load_b = fixture_op(module, "weft.copy", 1);
    weft_op *low = fixture_op(module, "weft.compute", 0);
    weft_op *high = fixture_op(module, "weft.compute", 1);
    weft_op *free_a = fixture_op(module, "memref.dealloc", 0);
    ck_assert_int_eq(weft_op_effect(load_a), WEFT_EFFECT_COPY);
    ck_assert_int_eq(weft_op_effect(fixture_op(module, "memref.subview", 0)), WEFT_EFFECT_NONE);

    ck_assert_uint_eq(weft_analysis_access_count(analysis, high), 2);
    ck_assert_int_eq(weft_analysis_access_kind(analysis, high, 0), WEFT_ACCESS_READ);
    ck_assert_int_eq(weft_analysis_access_kind(analysis, high, 1), WEFT_ACCESS_WRITE);
    ck_assert_int_eq(weft_analysis_access_kind(analysis, high, 2), WEFT_ACCESS_NONE);
    ck_assert_ptr_eq(weft_analysis_access_value(analysis, high, 1), fixture_value(module, "high"));
    ck_assert_int_eq(weft_analysis_access_kind(analysis, free_a, 0), WEFT_ACCESS_FREE);

    ck_assert(weft_analysis_conflict(analysis, load_a, low));
    ck_assert(weft_analysis_conflict(analysis, high, load_b));
    ck_assert(weft_analysis_conflict(analysis, low, free_a));
    ck_assert(weft_analysis_conflict(analysis, load_a, fixture_op(module, "func.return", 0)));
    ck_assert(!weft_analysis_conflict(analysis, load_a, load_b));
    ck_assert(!weft_analysis_conflict(analysis, load_b, low));
    ck_assert(!weft_analysis_conflict(analysis, low, high));

    /* What is new, or of another module, is not known, and so conflicts. */
    weft_op *clone = weft_op_clone(low, weft_op_block(low));
    ck_assert(weft_analysis_conflict(analysis, clone, load_b));
    assert_runs(analysis, clone, WEFT_ENGINE_NONE, WEFT_UNKNOWN, WEFT_UNKNOWN);
    ck_assert_ptr_null(weft_analysis_buffer(analysis, fixture_value(fixture_parse(sample), "a")));
    ck_assert(weft_analysis_conflict(NULL, low, high));
    weft_analysis_destroy(analysis);

    ck_assert_ptr_null(weft_analysis_create(module));
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "error");
}
END_TEST

START_TEST(resolves_the_device)
{
    weft_module *module = fixture_parse(sample);
    ASSERT_OK(weft_context_set_device(fixture_context(), "l1_bytes=4096"));
    const weft_attr *device = weft_op_device(fixture_op(module, "weft.copy", 0));
    ck_assert_str_eq(weft_attr_as_string(weft_attr_lookup(device, "preset"), NULL), "ethos-u65");
    ck_assert_str_eq(weft_attr_text(weft_attr_lookup(device, "l1_bytes")), "4096");
    ck_assert_str_eq(weft_attr_text(weft_attr_lookup(device, "dma_depth")), "3");
    ck_assert_str_eq(weft_attr_text(weft_attr_lookup(device, "grid")), "array<i64: 1, 1>");
    double rate = 0;
    ck_assert(weft_attr_as_float(weft_attr_lookup(device, "dma_bytes_per_cycle"), &rate));
    ck_assert(rate == 3.75);
}
END_TEST

START_TEST(a_finished_edit_leaves_no_stale_wait_or_address)
{
    weft_module *module = fixture_parse(sample);
    fixture_run(module, "allocate-l1,insert-waits");
    ASSERT_OK(weft_module_set_insertion_point(module, fixture_op(module, "weft.compute", 0)));
    weft_op *load = fixture_op(module, "weft.copy", 0);
    weft_op *again = weft_op_clone(load, weft_op_block(load));
    ck_assert_ptr_eq(weft_op_next(again), fixture_op(module, "weft.compute", 0));
    ck_assert(!fixture_try_run(module, "verify-schedule"));
    weft_context_take_status(fixture_context());

    ASSERT_OK(weft_op_finish_edit(again));
    ck_assert_ptr_null(weft_value_attr(fixture_value(module, "a"), "weft.address"));
    fixture_run(module, "allocate-l1,verify-schedule");

    weft_op *outside = weft_op_create(weft_module_body(module), "x.op", NULL, 0, NULL, 0, 0);
    ASSERT_REFUSED(weft_op_finish_edit(outside), "not in a function");
}
END_TEST

START_TEST(clones_and_branches)
{
    weft_module *module = fixture_parse("func.func @f(%x: i32) {\n"
                                        "  %r = \"x.outer\"(%x) ({\n"
                                        "    %in = \"x.inner\"(%x) : (i32) -> i32\n"
                                        "    \"x.yield\"(%in) : (i32) -> ()\n"
                                        "  }) : (i32) -> i32\n"
                                        "  return\n"
                                        "}\n");
    weft_op *outer = fixture_op(module, "x.outer", 0), *end = fixture_op(module, "func.return", 0);
    weft_block *entry = weft_op_block(outer);
    weft_block *next = weft_region_add_block(weft_op_region(weft_op_parent(outer), 0));
    ASSERT_OK(weft_op_move_to_end(end, next));
    weft_op *branch = weft_op_create(entry, "x.jump", NULL, 0, NULL, 0, 0);
    ASSERT_REFUSED(weft_op_set_successors(branch, &entry, 1), "not its first");
    ASSERT_REFUSED(weft_op_set_successors(end, &next, 1), "not in the generic form");
    ASSERT_OK(weft_op_set_successors(branch, &next, 1));
    ck_assert_ptr_eq(weft_op_successor(weft_op_clone(branch, entry), 0), next);
    ASSERT_OK(weft_op_erase(branch));

    /* An insertion point that is erased passes to the next op. */
    weft_module_set_insertion_point(module, end);
    weft_op *marker = weft_op_create(next, "x.marker", NULL, 0, NULL, 0, 0);
    weft_module_set_insertion_point(module, marker);
    ASSERT_OK(weft_op_erase(marker));
    ck_assert_ptr_eq(weft_op_next(weft_op_clone(outer, next)), end);
    ASSERT_NOT_MADE(weft_op_clone(outer, weft_op_body(outer)), "into itself");

    weft_module *read = fixture_parse(embedding_print(module, 0));
    weft_op *inner = fixture_op(read, "x.inner", 1);
    ck_assert_ptr_eq(weft_op_operand(inner, 0), fixture_value(read, "x"));
    ck_assert_ptr_eq(weft_op_operand(fixture_op(read, "x.yield", 1), 0), weft_op_result(inner, 0));
    ck_assert_ptr_eq(weft_op_successor(fixture_op(read, "x.jump", 0), 0),
                     weft_op_block(fixture_op(read, "x.outer", 1)));
}
END_TEST

START_TEST(refuses_bad_descriptors)
{
    weft_context *context = fixture_context();
    weft_descriptor *own = weft_descriptor_register(context, "my.op", WEFT_OP_POINTWISE, NULL);
    ASSERT_NOT_MADE(weft_descriptor_register(context, "my.op", WEFT_OP_MATMUL, NULL), "knows");
    ASSERT_NOT_MADE(weft_descriptor_register(context, "tosa.add", WEFT_OP_MATMUL, NULL), "knows");
    ASSERT_NOT_MADE(weft_descriptor_register(context, "op", WEFT_OP_MATMUL, NULL), "dialect.op");
    ASSERT_NOT_MADE(weft_descriptor_register(context, "my.b", (weft_op_kind)9, NULL), "kind");
    ASSERT_REFUSED(weft_descriptor_set_work(own, 0, NULL), "from 1");
    ASSERT_REFUSED(weft_descriptor_set_splitting(own, NULL, NULL), "is NULL");
    weft_module *module = weft_module_create(context);
    ASSERT_REFUSED(weft_descriptor_set_work(own, 2, NULL), "before any module");
    weft_module_destroy(module);
}
END_TEST

Suite *api_analysis_suite(void)
{
    Suite *suite = suite_create("api_analysis");
    TCase *tests = fixture_case(suite, "api_analysis");
    tcase_add_test(tests, times_ops_and_places_buffers);
    tcase_add_test(tests, gives_no_times_where_one_is_unknown);
    tcase_add_test(tests, lists_accesses_and_finds_conflicts);
    tcase_add_test(tests, resolves_the_device);
    tcase_add_test(tests, a_finished_edit_leaves_no_stale_wait_or_address);
    tcase_add_test(tests, clones_and_branches);
    tcase_add_test(tests, refuses_bad_descriptors);
    return suite;
}
