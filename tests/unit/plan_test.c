/* Random tensor graphs, with reshapes and updates in place, compute the same after planning.
 *
 * A tensor's value is a term: a hash of the op that made it and of its inputs. The generator works
 * out the terms as it writes a graph, and a small machine works them out again from the buffers. */
#include "graph/usage.h"
#include "ir/attr.h"
#include "ir/clone.h"
#include "support/fixture.h"
#include "target/device_lookup.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    ARGUMENTS = 3,
    RESULTS = 3,
    MOST_OPS = 40,
    SHAPES_OF_A_SIZE = 4,
    WIDEST_SCRATCH = 24576
};

/* Those in one row reshape into each other, some as views and some not. */
static const char *const shapes[][SHAPES_OF_A_SIZE] = {
    {"64x96xbf16", "2x32x96xbf16", "4x16x96xbf16", "96x64xbf16"},
    {"256x128xbf16", "1x256x128xbf16", "8x32x128xbf16", "32768xbf16"},
    {"384x256xbf16", "2x192x256xbf16", "12x32x256xbf16", "3x128x256xbf16"},
    {"4x8xi64", "2x2x8xi64", "32xi64", "1x4x8xi64"},
};

typedef struct tensor {
    int64_t size, shape;
    uint64_t term;
} tensor;

typedef struct graph {
    wf_text body;
    tensor tensors[ARGUMENTS + 2 * MOST_OPS];
    int64_t count, ops;
    int64_t results[RESULTS];
} graph;

static uint64_t mix(uint64_t term, uint64_t part)
{
    term = (term ^ part) * UINT64_C(0x9e3779b97f4a7c15);
    return term ^ term >> 29;
}

static const char *type_of(tensor t)
{
    return wf_format(fixture_arena(), "tensor<%s>", shapes[t.size][t.shape]);
}

static tensor random_tensor(void)
{
    int64_t size = fixture_random(WF_COUNT_OF(shapes));
    return (tensor){size, fixture_random(SHAPES_OF_A_SIZE), 0};
}

/* Mostly a recent one, so that lifetimes are of all lengths. */
static int64_t pick(const graph *g)
{
    return g->count - 1 - fixture_random(fixture_random(3) ? wf_min(g->count, 4) : g->count);
}

/* Returns the op's term, which leaves out a destination. `result` may be NULL. */
static uint64_t put_op(graph *g, const char *name, wf_ints inputs, bool has_destination,
                       const tensor *result)
{
    wf_text operands = {.arena = fixture_arena()}, types = operands;
    uint64_t term = mix(1, (uint64_t)++g->ops);
    for (size_t i = 0; i < inputs.count; i++) {
        wf_putf(&operands, "%s%%t%" PRId64, i ? ", " : "", inputs.items[i]);
        wf_putf(&types, "%s%s", i ? ", " : "", type_of(g->tensors[inputs.items[i]]));
        term = mix(term, g->tensors[inputs.items[i]].term);
    }
    if (has_destination) {
        wf_putf(&g->body, "%%e%" PRId64 " = ttir.empty() : %s\n", g->ops, type_of(*result));
        wf_putf(&operands, ", %%e%" PRId64, g->ops);
        wf_putf(&types, ", %s", type_of(*result));
    }
    if (result)
        wf_putf(&g->body, "%%t%" PRId64 " = ", g->count);
    wf_putf(&g->body, "\"%s\"(%s) {my.id = %" PRId64 "} : (%s) -> %s\n", name, wf_text_c(&operands),
            g->ops, wf_text_c(&types), result ? type_of(*result) : "()");
    return term;
}

/* One operand has the type of the result. The other may be the same, a view of it, or any. */
static void add_pointwise(graph *g, int64_t like, int64_t other)
{
    tensor result = g->tensors[like];
    other = strcmp(type_of(g->tensors[other]), type_of(result)) == 0 || !fixture_random(4) ? other
                                                                                           : like;
    wf_ints inputs = fixture_random(2) ? WF_INTS(like, other) : WF_INTS(other, like);
    result.term = mix(put_op(g, "ttir.add", inputs, fixture_random(4) == 0, &result), 0);
    g->tensors[g->count++] = result;
}

static void add_op(graph *g)
{
    static const char *const binary[] = {"ttir.add", "ttir.matmul", "ttir.embedding", "ttir.concat",
                                         "my.op"};
    int64_t a = pick(g), b = pick(g), choice = fixture_random(14);
    if (choice >= 10) {
        add_pointwise(g, a, b);
        return;
    }
    tensor result = choice < 5 ? g->tensors[a] : random_tensor();
    if (choice == 0) {
        g->tensors[a].term = mix(put_op(g, "ttir.update_cache", WF_INTS(a, b), false, NULL), 0);
        return;
    }
    if (choice == 1) {
        const char *name = fixture_random(2) ? "ttir.fill_cache" : "my.accumulate";
        result.term = mix(put_op(g, name, WF_INTS(a, b), false, &result), 0);
    } else if (choice < 5) {
        result.shape = fixture_random(SHAPES_OF_A_SIZE);
        put_op(g, "ttir.reshape", WF_INTS(a), fixture_random(4) == 0, &result);
    } else if (choice == 5) {
        result.term = mix(put_op(g, "ttir.constant", WF_NO_INTS, false, &result), 0);
    } else {
        size_t kind = (size_t)fixture_random(WF_COUNT_OF(binary));
        bool has_destination = kind + 1 < WF_COUNT_OF(binary) && fixture_random(4) == 0;
        result.term = mix(put_op(g, binary[kind], WF_INTS(a, b), has_destination, &result), 0);
    }
    g->tensors[g->count++] = result;
}

static const char *generate(graph *g)
{
    wf_text text = {.arena = fixture_arena()}, returned = text, types = text;
    *g = (graph){.body = text};
    wf_put(&text, "func.func @f(");
    for (; g->count < ARGUMENTS; g->count++) {
        g->tensors[g->count] = random_tensor();
        g->tensors[g->count].term = (uint64_t)g->count + 1;
        wf_putf(&text, "%s%%t%" PRId64 ": %s", g->count ? ", " : "", g->count,
                type_of(g->tensors[g->count]));
    }
    for (int64_t left = 1 + fixture_random(MOST_OPS); left > 0; left--)
        add_op(g);
    for (size_t i = 0; i < RESULTS; i++) {
        g->results[i] = pick(g);
        wf_putf(&returned, "%s%%t%" PRId64, i ? ", " : "", g->results[i]);
        wf_putf(&types, "%s%s", i ? ", " : "", type_of(g->tensors[g->results[i]]));
    }
    wf_putf(&text, ") -> (%s) {\n%sreturn %s : %s\n}\n", wf_text_c(&types), wf_text_c(&g->body),
            wf_text_c(&returned), wf_text_c(&types));
    return wf_text_c(&text);
}

/* By value id. A view has the cell of its source, and a freed buffer holds 0. */
typedef uint64_t **cells;

static bool is_kernel(const weft_op *op, const char *name)
{
    return wf_str_is(wf_string_value(wf_attr(op, "kernel")), name);
}

static bool overwrites_operand(const weft_op *op)
{
    return is_kernel(op, "ttir.add") &&
           (wf_operand(op, 2) == wf_operand(op, 0) || wf_operand(op, 2) == wf_operand(op, 1));
}

/* Terms cannot show a kernel that writes what it has yet to read, so that is checked here. */
static void check_overwriting(cells memory, const weft_op *op, size_t ins)
{
    if (is_kernel(op, "ttir.update_cache") || is_kernel(op, "ttir.fill_cache") ||
        is_kernel(op, "my.accumulate"))
        return;
    const weft_value *out = wf_operand(op, ins);
    for (size_t i = 0; i < ins; i++)
        if (memory[wf_operand(op, i)->id] == memory[out->id])
            ck_assert(is_kernel(op, "ttir.add") && wf_same(wf_operand(op, i)->type, out->type));
}

static void compute(cells memory, const weft_op *op)
{
    size_t ins = op->operand_count - (size_t)wf_int_or(wf_attr(op, "outs"), 0);
    check_overwriting(memory, op, ins);
    uint64_t term = mix(1, (uint64_t)wf_int_or(wf_lookup(wf_attr(op, "params"), "my.id"), 0));
    for (size_t i = 0; i < ins; i++)
        term = mix(term, *memory[wf_operand(op, i)->id]);
    bool reshapes = is_kernel(op, "ttir.reshape");
    for (size_t i = ins; i < op->operand_count; i++)
        *memory[wf_operand(op, i)->id] =
            reshapes ? *memory[wf_operand(op, 0)->id] : mix(term, i - ins);
}

static void step(cells memory, const weft_op *op)
{
    if (wf_code(op) == WF_OP_ALLOC)
        memory[wf_result(op, 0)->id] = WF_NEW(fixture_arena(), uint64_t);
    else if (wf_code(op) == WF_OP_DEALLOC)
        *memory[wf_operand(op, 0)->id] = 0;
    else if (wf_has_trait(op, WF_IS_VIEW))
        memory[wf_result(op, 0)->id] = memory[wf_operand(op, 0)->id];
    else if (wf_has_trait(op, WF_IS_COPY))
        *memory[wf_operand(op, 1)->id] = *memory[wf_operand(op, 0)->id];
    else if (wf_code(op) == WF_OP_COMPUTE)
        compute(memory, op);
    else
        ck_assert(wf_code(op) == WF_OP_WAIT || wf_code(op) == WF_OP_RETURN);
}

static bool computes_the_same(const graph *g, const weft_module *module)
{
    const weft_block *body = wf_body(fixture_op(module, "func.func", 0));
    cells memory = WF_NEW_ARRAY(fixture_arena(), uint64_t *, module->value_count);
    uint64_t arguments[ARGUMENTS];
    for (size_t i = 0; i < ARGUMENTS; i++) {
        arguments[i] = i + 1;
        memory[body->arguments.items[i]->id] = &arguments[i];
    }
    WF_EACH_OP (op, body)
        step(memory, op);
    bool same = true;
    for (size_t i = 0; i < ARGUMENTS; i++)
        same &= arguments[i] == g->tensors[i].term;
    for (size_t i = 0; i < RESULTS; i++)
        same &= *memory[wf_operand(body->last, i)->id] == g->tensors[g->results[i]].term;
    return same;
}

/* From just the scratch, or nothing where there is none, to room for all. */
static void choose_device(void)
{
    static const char *const devices[] = {"wormhole grid=2x2", "blackhole grid=1x3",
                                          "ethos-u55 dram_writable=true", "ethos-u65"};
    int64_t device = fixture_random(WF_COUNT_OF(devices));
    int64_t spare = fixture_random(8) ? fixture_random(INT64_C(4096) << fixture_random(9)) : 0;
    fixture_context()->device_spec =
        wf_format(fixture_arena(), "%s l1_bytes=%" PRId64, devices[device],
                  spare + (device < 2 ? WIDEST_SCRATCH : 1));
    fixture_context()->op_table =
        wf_source_copy(fixture_arena(), "rows",
                       WF_STR("{\"my.accumulate\" = {kind = \"elementwise\", in_place = [0]}}"));
}

static void check_pipeline(const char *pipeline, int graphs)
{
    size_t copies = 0, views = 0, overwrites = 0;
    for (int i = 0; i < graphs; i++) {
        fixture_reset();
        choose_device();
        graph g;
        const char *text = generate(&g);
        weft_module *module = fixture_parse(text);
        fixture_run(module, pipeline);
        ck_assert_msg(computes_the_same(&g, module), "graph %d on %s:\n%.3000s", i,
                      fixture_context()->device_spec, text);
        copies += fixture_count_ops(module, "weft.copy") + fixture_count_ops(module, "weft.dma");
        views += fixture_count_ops(module, "memref.reinterpret_cast");
        WF_WALK (op, module->root)
            overwrites += overwrites_operand(op);
    }
    ck_assert_uint_gt(overwrites, (size_t)graphs / 20);
    ck_assert_uint_gt(copies, (size_t)graphs);
    ck_assert_uint_gt(views, (size_t)graphs);
}

START_TEST(lowering_keeps_the_values_and_the_budget)
{
    check_pipeline("assign-layouts,lower-to-copies,verify-schedule", 300);
    check_pipeline("sink-constants,assign-layouts{for-lowering},lower-to-copies,verify-schedule",
                   300);
    check_pipeline("lower-to-copies,verify-schedule", 100);
}
END_TEST

START_TEST(planning_succeeds_and_keeps_the_values)
{
    check_pipeline("plan", 200);
    check_pipeline("plan{effort=0}", 100);
}
END_TEST

START_TEST(assigned_layouts_are_right_and_fit)
{
    size_t in_l1 = 0;
    for (int i = 0; i < 100; i++) {
        fixture_reset();
        choose_device();
        graph g;
        weft_module *module = fixture_parse(generate(&g));
        fixture_context()->op_table = NULL;
        fixture_run(module, "assign-layouts,verify-layouts");
        weft_op *func = fixture_op(module, "func.func", 0);
        const wf_device *device = wf_device_of(&(wf_devices){.arena = fixture_arena()}, func);
        wf_function_usage usage =
            *wf_usage_of_function(wf_tensor_usages_of(fixture_arena(), module), func);
        ck_assert_uint_eq(usage.placed_count, usage.lifetimes.graph->tensors.count);
        if (usage.peak > device->l1_bytes)
            fprintf(stderr, "// weft-opt --device='%s'\n%s", fixture_context()->device_spec,
                    fixture_print(module));
        ck_assert_int_le(usage.peak, device->l1_bytes);
        in_l1 += usage.l1_count;
    }
    ck_assert_uint_gt(in_l1, 100);
}
END_TEST

START_TEST(a_restored_function_prints_as_it_did)
{
    weft_module *module = fixture_parse("func.func @f(%a: i1, %t: tensor<4xf32>) -> i32 {\n"
                                        "  \"my.br\"() [^late] : () -> ()\n"
                                        "^early(%b: i32):\n"
                                        "  return %pair#1 : i32\n"
                                        "^late:\n"
                                        "  %pair:2 = \"my.two\"() : () -> (i32, i32)\n"
                                        "  my.fold %t reducer(%x: f32) {\n"
                                        "    \"my.yield\"(%x) : (f32) -> ()\n"
                                        "  }\n"
                                        "  \"my.br\"(%pair#0) [^early] : (i32) -> ()\n"
                                        "}\n");
    const char *before = fixture_print(module);
    weft_op *func = fixture_op(module, "func.func", 0), *clone = wf_op_clone(func);
    fixture_run(module, "assign-layouts");
    ck_assert_str_ne(fixture_print(module), before);
    wf_op_restore(func, clone);
    module->aliases.count = 0;
    fixture_run(module, "verify-layouts");
    ck_assert_str_eq(fixture_print(module), before);
}
END_TEST

Suite *plan_suite(void)
{
    Suite *suite = suite_create("plan");
    TCase *tests = fixture_case(suite, "plan");
    tcase_add_test(tests, lowering_keeps_the_values_and_the_budget);
    tcase_add_test(tests, planning_succeeds_and_keeps_the_values);
    tcase_add_test(tests, assigned_layouts_are_right_and_fit);
    tcase_add_test(tests, a_restored_function_prints_as_it_did);
    return suite;
}
