/* Memory, as an allocator hook sees it: each allocation may fail, and nothing leaks or grows. */
#include "suites.h"
#include "support/embedding.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PARSE_ROUNDS = 10000,
    CHUNK = 256 << 10, /* one of the sizes that an arena takes, each twice the last */
    FILLER = 512,
    SLACK = 64,     /* for the gaps that AddressSanitizer gets */
    ROOM_STEP = 100 /* less than any op takes */
};

typedef struct ledger {
    size_t allocations, live_bytes, last_size;
    size_t failing;   /* the number of the allocation that fails, from 1; or 0 */
    bool stays_out;   /* so do all after it */
    size_t too_large; /* and all of this size or more, unless it is 0 */
    bool has_failed;
} ledger;

typedef union header {
    size_t size;
    max_align_t alignment;
} header;

static void *reallocate(void *user, void *memory, size_t size)
{
    ledger *book = user;
    header *block = memory ? (header *)memory - 1 : NULL;
    size_t old_size = block ? block->size : 0;
    if (!size) {
        book->live_bytes -= old_size;
        free(block);
        return NULL;
    }
    if (++book->allocations == book->failing || (book->has_failed && book->stays_out) ||
        (book->too_large && size >= book->too_large)) {
        book->has_failed = true;
        return NULL;
    }
    block = realloc(block, sizeof *block + size);
    if (!block)
        abort();
    block->size = book->last_size = size;
    book->live_bytes += size - old_size;
    return block + 1;
}

/* What a graph does not reach: layouts, views, regions, loops, calls and opaque ops. */
static const char buffers[] =
    "#l1 = #ttnn.buffer_type<l1>\n"
    "#layout = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x8>,\n"
    "    memref<1x4x!ttcore.tile<32x32, bf16>, #l1>, <interleaved>>\n"
    "!far = memref<64xf32, \"dram\">\n"
    "!near = memref<64xf32, \"l1\">\n"
    "func.func private @placed(tensor<1x1024xbf16, #layout>)\n"
    "func.func @other(%x: f32) {\n"
    "  x.reduce %x reducer(%a: f32) {\n"
    "    x.yield %a {k = dense<[1, 2]> : tensor<2xi8>} : f32\n"
    "  }\n"
    "  return loc(#end)\n"
    "}\n"
    "func.func @f(%w: !far {weft.resident}, %y: !far, %n: index) {\n"
    "  %staged = memref.alloc() : !far\n"
    "  %a = memref.alloc() : !near\n"
    "  %b = memref.alloc() : !near\n"
    "  memref.copy %w, %staged : !far to !far\n"
    "  scf.for %i = %n to %n step %n {\n"
    "    \"weft.copy\"(%staged, %a) : (!far, !near) -> ()\n"
    "    \"weft.compute\"(%a, %b) {kernel = \"k\", outs = 1} : (!near, !near) -> ()\n"
    "  }\n"
    "  %half = memref.subview %b[0] [32] [1] : !near to memref<32xf32, strided<[1]>, \"l1\">\n"
    "  \"weft.copy_region\"(%half, %y, %y) {src_offsets = array<i64: 0, 8>,\n"
    "      dst_offsets = array<i64: 4, 12>, counts = array<i64: 8, 8>}\n"
    "      : (memref<32xf32, strided<[1]>, \"l1\">, !far, !far) -> ()\n"
    "  return\n"
    "}\n"
    "#end = loc(\"net.py\":1:1)\n";

/* The sums are too large to be whole, so the planner calls the hooks that cut these ops. */
static const char own_ops[] = "func.func @own(%x: tensor<64xi8>) -> tensor<64xi8> {\n"
                              "  %0 = \"my.pool\"(%x) : (tensor<64xi8>) -> tensor<64xi32>\n"
                              "  %1 = \"my.pool\"(%0) : (tensor<64xi32>) -> tensor<64xi8>\n"
                              "  return %1 : tensor<64xi8>\n"
                              "}\n";

static const char op_table[] = "{\"ttir.relu\" = {scratch = 4096}}";

typedef struct scenario {
    const char *text, *device, *pipeline;
    weft_status status; /* with all the memory that it wants */
} scenario;

static const scenario scenarios[] = {
    {embedding_graph, "wormhole l1_bytes=65536", "plan,wrap,strip-debuginfo", WEFT_OK},
    {buffers, "wormhole",
     "compute-layouts,verify-layouts,elide-copies,specialize-copies,reorder-copies{max-moves=1},"
     "reorder-copies,allocate-l1,insert-waits,verify-schedule,wrap,strip-debuginfo",
     WEFT_OK},
    {embedding_graph, "wormhole l1_bytes=8192", "plan", WEFT_ERROR_INPUT},
    {own_ops, "ethos-u55 l1_bytes=256", "plan{optimize=size},probe", WEFT_OK},
};

/* A pass of the user's, which checks nothing that it is given back. */
static weft_status add_wrapper(void *user, weft_pass_run *run)
{
    weft_module *module = weft_pass_run_module(run);
    const weft_type *type = weft_type_parse(module, "memref<8xf32>");
    weft_op *func = weft_build_func(weft_module_body(module), user,
                                    weft_type_function(module, &type, 1, NULL, 0));
    weft_block *body = weft_op_body(func);
    weft_value *in = weft_block_argument(body, 0), *out = weft_build_alloc(body, type);
    weft_value_set_attr(in, "weft.resident", weft_attr_unit(module));
    weft_op *end = weft_build_return(body, NULL, 0);
    weft_op_move_before(weft_build_compute(body, weft_value_name(out), &in, 1, &out, 1), end);
    return WEFT_OK;
}

/* Another, for analyses, numbers, clones and the end of an edit. */
static weft_status probe(void *user, weft_pass_run *run)
{
    (void)user;
    weft_module *module = weft_pass_run_module(run);
    weft_op *op = weft_block_first_op(weft_module_body(module));
    while (weft_op_effect(op) != WEFT_EFFECT_COMPUTE)
        op = weft_op_walk_next(op, NULL);
    weft_analysis *analysis = weft_analysis_create(module);
    weft_analysis_conflict(analysis, op, weft_op_next(op));
    weft_analysis_destroy(analysis);

    double values[] = {0.1, -2.5};
    const weft_attr *dense =
        weft_attr_dense_floats(weft_type_parse(module, "tensor<2xf32>"), values, 2);
    weft_attr_as_dense_floats(dense, values, 2);
    weft_attr_as_float(weft_attr_float(weft_type_scalar(module, "f64"), 0.3), values);
    weft_module_set_insertion_point(module, op);
    weft_op_set_attr(weft_op_clone(op, weft_op_block(op)), "device", weft_op_device(op));
    return weft_op_finish_edit(op);
}

static bool pool_axis(void *user, const weft_op *op, size_t dim, size_t operand, weft_axis *axis)
{
    (void)user;
    weft_axis_set_window(axis, dim, 1, 1, 0);
    return weft_type_text(weft_value_type(weft_op_operand(op, operand))) != NULL;
}

static weft_status pool_piece(void *user, weft_op *piece, const weft_op *whole, size_t dim,
                              int64_t begin, int64_t end)
{
    (void)user;
    const int64_t part[] = {(int64_t)dim, begin, end};
    weft_op_set_attr(piece, "part", weft_attr_ints(weft_op_module(whole), part, 3));
    return WEFT_OK;
}

static weft_context *open_context(ledger *book, const scenario *work)
{
    weft_context *context = weft_context_create_with_allocator(reallocate, book);
    weft_context_set_remarks(context, true);
    weft_context_set_device(context, work->device);
    weft_context_set_op_table(context, NULL, op_table, strlen(op_table));
    weft_pass_add_bool_option(weft_pass_register(context, "wrap", NULL, add_wrapper, "wrapper"),
                              "unused", false, NULL);
    weft_pass_register(context, "probe", NULL, probe, NULL);
    weft_descriptor_set_splitting(
        weft_descriptor_register(context, "my.pool", WEFT_OP_POOLING, NULL), pool_axis, pool_piece);
    return context;
}

static weft_module *parse(weft_context *context, const scenario *work)
{
    return weft_module_parse(context, NULL, work->text, strlen(work->text));
}

/* Judges a run that is over, whose module must still be fit for use. Returns whether it failed. */
static bool settle(ledger *book, const scenario *work, weft_context *context, weft_module *module)
{
    bool failed = book->has_failed;
    weft_status status = weft_context_take_status(context);
    if (status != (failed ? WEFT_ERROR_MEMORY : work->status))
        ck_abort_msg("'%s' after %zu allocations", weft_status_text(status), book->allocations);
    *book = (ledger){.live_bytes = book->live_bytes};
    uint64_t digest = 0;
    if (module && weft_module_print(module, WEFT_PRINT_UNVERIFIED, embedding_digest, &digest))
        ck_abort_msg("the module does not print");
    if (weft_module_verify(module) == WEFT_OK)
        fixture_parse(embedding_print(module, 0));
    fixture_reset();
    weft_module_destroy(module);
    weft_context_destroy(context);
    if (book->live_bytes)
        ck_abort_msg("%zu bytes have leaked", book->live_bytes);
    return failed;
}

static bool compile(ledger book, const scenario *work)
{
    weft_context *context = open_context(&book, work);
    weft_module *module = parse(context, work);
    uint64_t digest = 0;
    if (weft_module_run(module, work->pipeline) == WEFT_OK)
        embedding_digest_module(module, &digest);
    return settle(&book, work, context, module);
}

START_TEST(any_allocation_may_fail)
{
    ledger book = {.failing = 1, .stays_out = _i % 2};
    while (compile(book, &scenarios[_i / 2]))
        book.failing++;
    ck_assert_uint_gt(book.failing, 100);
}
END_TEST

/* Fills the arena until a CHUNK has about `room` bytes left, and refuses it another. No other arena
 * grows so large here. */
static void leave_room(ledger *book, wf_arena *arena, size_t room)
{
    for (book->last_size = 0; book->last_size < CHUNK;)
        wf_alloc(arena, FILLER);
    book->too_large = 2 * CHUNK;
    wf_alloc(arena, CHUNK - FILLER - SLACK - room);
}

/* The arena asks the hook only for whole chunks, so the test above seldom stops a pass while it
 * makes an op or a term. Here the arena of either runs dry at each point of the pipeline. */
START_TEST(a_module_may_fill_up_in_the_middle_of_a_pass)
{
    const scenario *work = &scenarios[_i / 2];
    size_t room = 0;
    for (bool failed = true; failed && room < CHUNK / 2; room += ROOM_STEP) {
        ledger book = {0};
        weft_context *context = open_context(&book, work);
        weft_module *module = parse(context, work);
        leave_room(&book, _i % 2 ? wf_annex_of(module->arena) : module->arena, room);
        weft_module_run(module, work->pipeline);
        failed = settle(&book, work, context, module);
    }
    ck_assert_uint_gt(room, 10 * ROOM_STEP);
    ck_assert_uint_lt(room, CHUNK / 2);
}
END_TEST

/* Where the tool runs. The runner makes and removes it, so it goes even if a test crashes. */
static char directory[PATH_MAX];

static void make_directory(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/weft-test.XXXXXX",
             parent && *parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(directory));
}

static void remove_directory(void)
{
    DIR *files = opendir(directory);
    ck_assert_ptr_nonnull(files);
    for (const struct dirent *entry; (entry = readdir(files));)
        unlinkat(dirfd(files), entry->d_name, 0);
    closedir(files);
    ck_assert_int_eq(rmdir(directory), 0);
}

static size_t count_files(void)
{
    DIR *files = opendir(".");
    size_t count = 0;
    ck_assert_ptr_nonnull(files);
    for (const struct dirent *entry; (entry = readdir(files));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(files);
    return count;
}

/* Whether memory ran out. */
static bool run_tool(size_t failing)
{
    char *argv[] = {"tool",
                    "in",
                    "--plan",
                    "--wrap",
                    "--split-input-file",
                    "--verify-diagnostics",
                    "--report",
                    "--mlir-timing",
                    "--mlir-print-ir-after=wrap",
                    "--plot=plot",
                    "-o",
                    "out"};
    ledger book = {0};
    weft_context *context = open_context(&book, scenarios);
    weft_context_set_remarks(context, false);
    book.failing = book.allocations + failing;
    int status = weft_opt_main(context, WF_COUNT_OF(argv), argv);
    weft_context_destroy(context);
    if (status != book.has_failed || book.live_bytes || count_files() != (status ? 1 : 3))
        ck_abort_msg("allocation %zu: status %d, %zu bytes leaked, %zu files", failing, status,
                     book.live_bytes, count_files());
    return book.has_failed;
}

START_TEST(the_tool_fails_cleanly_and_leaves_no_file)
{
    int home = open(".", O_RDONLY);
    ck_assert(home >= 0 && chdir(directory) == 0);
    FILE *input = fopen("in", "w");
    ck_assert_ptr_nonnull(input);
    fprintf(input, "%s// -----\n} // expected-error-re {{{{.}}}}\n", embedding_graph);
    ck_assert_int_eq(fclose(input), 0);
    int saved = dup(STDERR_FILENO), silence = open("/dev/null", O_WRONLY);
    dup2(silence, STDERR_FILENO);
    close(silence);

    size_t failing = 1;
    while (run_tool(failing))
        failing++;
    dup2(saved, STDERR_FILENO);
    int next_descriptor = dup(saved);
    ck_assert_int_eq(next_descriptor, silence);
    close(next_descriptor);
    close(saved);
    ck_assert_uint_gt(failing, 100);
    ck_assert(fchdir(home) == 0 && close(home) == 0);
}
END_TEST

START_TEST(parsing_in_a_loop_does_not_grow)
{
    ledger book = {0};
    weft_context *context = open_context(&book, scenarios);
    size_t at_rest = book.live_bytes;
    for (size_t round = 0; round < PARSE_ROUNDS; round++) {
        /* Each module has a type of its own, and every other one an error. */
        char text[128];
        snprintf(text, sizeof text, "func.func private @f%zu(tensor<%zuxf32>)%s", round, round,
                 round % 2 ? " )" : "");
        weft_module *module = weft_module_parse(context, text, text, strlen(text));
        bool refused = !module;
        weft_module_destroy(module);
        weft_context_set_device(context, scenarios->device);
        if (refused != round % 2 || book.live_bytes != at_rest)
            ck_abort_msg("round %zu holds %zu bytes, not %zu", round, book.live_bytes, at_rest);
    }
    weft_context_destroy(context);
    ck_assert_uint_eq(book.live_bytes, 0);
}
END_TEST

Suite *out_of_memory_suite(void)
{
    Suite *suite = suite_create("out_of_memory");
    TCase *tests = fixture_case(suite, "out_of_memory");
    tcase_add_unchecked_fixture(tests, make_directory, remove_directory);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2 * WF_COUNT_OF(scenarios));
    tcase_add_loop_test(tests, a_module_may_fill_up_in_the_middle_of_a_pass, 0,
                        2 * WF_COUNT_OF(scenarios));
    tcase_add_test(tests, the_tool_fails_cleanly_and_leaves_no_file);
    tcase_add_test(tests, parsing_in_a_loop_does_not_grow);
    return suite;
}
