/* Following a plan with a stepper, through the public functions. */
#include "suites.h"
#include "support/embedding.h"

#include <inttypes.h>

/* Copies %n rows, which a list names, into two buffers that take turns. The last row is short. */
static const char sample[] =
    "!tile = memref<8xi16, \"l1\">\n"
    "!row = memref<?xi16, strided<[1], offset: ?>>\n"
    "!part = memref<?xi16, strided<[1]>, \"l1\">\n"
    "func.func @f(%table: memref<9x8xi16>, %list: memref<4xi32>, %n: index) {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %c1 = arith.constant 1 : index\n"
    "  %c16 = arith.constant 16 : index\n"
    "  %a = memref.alloc() {weft.address = 64} : !tile\n"
    "  %bytes = memref.alloc() {weft.address = 128} : memref<32xi8, \"l1\">\n"
    "  %b = memref.view %bytes[%c16][] : memref<32xi8, \"l1\"> to !tile\n"
    "  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%now = %a, %next = %b) -> (!tile, "
    "!tile) {\n"
    "    %named = memref.load %list[%i] : memref<4xi32>\n"
    "    %at = arith.index_cast %named : i32 to index\n"
    "    %size = affine.min affine_map<(i) -> (8, 21 - 8 * i)>(%i)\n"
    "    %from = memref.subview %table[%at, 0] [1, %size] [1, 1] : memref<9x8xi16> to !row\n"
    "    %to = memref.subview %now[0] [%size] [1] : !tile to !part\n"
    "    memref.copy %from, %to : !row to !part\n"
    "    %is_second = arith.cmpi eq, %i, %c1 : index\n"
    "    scf.if %is_second {\n"
    "      \"weft.compute\"(%next) {kernel = \"k\", outs = 1} : (!tile) -> ()\n"
    "    }\n"
    "    scf.yield %next, %now : !tile, !tile\n"
    "  }\n"
    "  \"weft.compute\"(%last#0) {kernel = \"k\", outs = 1} : (!tile) -> ()\n"
    "  return\n"
    "}\n";

static void describe_operand(wf_text *text, const weft_stepper *stepper, const weft_value *memref)
{
    int64_t size, stride, offset, address = weft_stepper_address(stepper, memref);
    ck_assert(weft_stepper_view(stepper, memref, &size, &stride, &offset));
    wf_putf(text, " %s[%" PRId64 ":%" PRId64 "]",
            weft_value_name(weft_stepper_buffer(stepper, memref)), offset, offset + size * stride);
    if (address != WEFT_UNKNOWN)
        wf_putf(text, "@%" PRId64, address);
}

/* The copies and computes, as a runtime would see them. */
static const char *follow(int64_t trips, const int64_t *list)
{
    weft_module *module = fixture_parse(sample);
    weft_stepper *stepper = weft_stepper_create(fixture_op(module, "func.func", 0));
    wf_text text = {.arena = fixture_arena()};
    ASSERT_OK(weft_stepper_set_integer(stepper, fixture_value(module, "n"), trips));
    for (const weft_op *op; (op = weft_stepper_next(stepper));) {
        weft_effect effect = weft_op_effect(op);
        if (strcmp(weft_op_name(op), "memref.load") == 0 && list)
            weft_stepper_set_integer(stepper, weft_op_result(op, 0),
                                     list[weft_stepper_integer(stepper, weft_op_operand(op, 1))]);
        if (effect != WEFT_EFFECT_COPY && effect != WEFT_EFFECT_COMPUTE)
            continue;
        wf_put(&text, effect == WEFT_EFFECT_COPY ? "copy" : "compute");
        for (size_t i = 0; i < weft_op_operand_count(op); i++)
            describe_operand(&text, stepper, weft_op_operand(op, i));
        wf_put(&text, "\n");
    }
    weft_stepper_destroy(stepper);
    return wf_text_c(&text);
}

START_TEST(gives_each_trip_its_buffers)
{
    ck_assert_str_eq(follow(3, (int64_t[]){5, 0, 8}), "copy %table[40:48] %a[0:8]@64\n"
                                                      "copy %table[0:8] %bytes[0:8]@144\n"
                                                      "compute %a[0:8]@64\n"
                                                      "copy %table[64:69] %a[0:5]@64\n"
                                                      "compute %bytes[0:8]@144\n");
    ck_assert_str_eq(follow(0, NULL), "compute %a[0:8]@64\n");
    ASSERT_OK(weft_context_take_status(fixture_context()));
}
END_TEST

START_TEST(stops_where_it_cannot_know)
{
    ck_assert_str_eq(follow(WEFT_UNKNOWN, NULL), "");
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "only the running program knows %n");
    ck_assert_str_eq(follow(1, NULL), "");
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "only the running program knows %at");
    ck_assert_str_eq(follow(1, (int64_t[]){9}), "");
    ASSERT_FAILURE(WEFT_ERROR_INPUT, "on this trip, 'memref.subview' is out of bounds");
}
END_TEST

START_TEST(refuses_misuse)
{
    weft_module *module = fixture_parse(sample);
    ASSERT_NOT_MADE(weft_stepper_create(fixture_op(module, "scf.for", 0)), "no function");
    weft_stepper *stepper = weft_stepper_create(fixture_op(module, "func.func", 0));
    ck_assert_ptr_null(weft_stepper_buffer(stepper, fixture_value(module, "a")));
    ASSERT_REFUSED(weft_stepper_set_integer(stepper, fixture_value(module, "a"), 1), "no integer");
    ASSERT_REFUSED(weft_stepper_set_integer(stepper, fixture_value(module, "i"), 1), "only a loop");
    ASSERT_OK(weft_op_erase(fixture_op(module, "weft.compute", 0)));
    ASSERT_NOT_MADE(weft_stepper_next(stepper), "the module has changed");
    weft_stepper_destroy(stepper);
    ck_assert_ptr_null(weft_stepper_next(NULL));
    ck_assert_int_eq(weft_stepper_address(NULL, NULL), WEFT_UNKNOWN);
}
END_TEST

Suite *api_stepper_suite(void)
{
    Suite *suite = suite_create("api_stepper");
    TCase *tests = fixture_case(suite, "api_stepper");
    tcase_add_test(tests, gives_each_trip_its_buffers);
    tcase_add_test(tests, stops_where_it_cannot_know);
    tcase_add_test(tests, refuses_misuse);
    return suite;
}
