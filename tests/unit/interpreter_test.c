/* The interpreter and the generator of programs, on which the property tests rest. */
#include "interpreter/program.h"
#include "suites.h"
#include "support/fixture.h"

#include "ir/type.h"

#define COPY(from, to, types) "\"weft.copy\"(" from ", " to ") : (" types ") -> ()\n"
#define WAIT(pending) "\"weft.wait\"() {pending = " #pending "} : () -> ()\n"

static const hardware flat = {.l1_bytes = 1024, .l1_align = 16, .dma_depth = 2, .cores = 1};
static const hardware tiled = {1024, 16, 2, .tile = 2, .cores = 1};

/* Skips the checks that rest on weft's analyses, so that the interpreter meets the faults. */
static outcome run_on(const hardware *device, landing mode, const char *text)
{
    fixture_context()->verify_hook = NULL;
    return interpret(fixture_arena(), fixture_parse(text), device, mode);
}

static outcome run(const char *text)
{
    return run_on(&flat, LAND_EARLY, text);
}

/* As "1 2 ?", in which ? is poison. */
static const char *values(outcome result, size_t index)
{
    if (result.fault)
        return result.fault;
    wf_text text = {.arena = fixture_arena()};
    WF_EACH (const element, value, result.seen.items[index]) {
        wf_put(&text, text.length ? " " : "");
        wf_put(&text, is_poison(*value) ? "?" : wf_format(text.arena, "%.9g", *value));
    }
    return wf_text_c(&text);
}

/* A function whose %a holds 0, 1, 2 and so on, and whose %b is !b. */
static const char *counting(const char *type, const char *type_of_b, const char *body)
{
    wf_text text = {.arena = fixture_arena()};
    wf_putf(&text, "!a = %s\n!b = %s\nfunc.func @main(%%a: !a {test.values = [0", type, type_of_b);
    for (int i = 1; i < 120; i++)
        wf_putf(&text, ", %d", i);
    wf_putf(&text, "]}, %%b: !b) {\n%s\nreturn\n}", body);
    return wf_text_c(&text);
}

static const struct {
    element value;
    const char *from, *to;
    element expected;
} casts[] = {
    {257, "f32", "bf16", 256},
    {259, "f32", "bf16", 260},
    {1.00390626, "f64", "bf16", 1.0078125},
    {2049, "i32", "f16", 2048},
    {65519, "f32", "f16", 65504},
    {65520, "f32", "f16", INFINITY},
    {0x1.8p-24, "f32", "f16", 0x1p-23},
    {0x1p-25, "f32", "f16", 0},
    {16777217, "i32", "f32", 16777216},
    {-2.75, "f32", "i32", -2},
    {255.5, "f32", "ui8", 255},
    {256, "f32", "ui8", POISON},
    {-1, "f32", "ui8", POISON},
    {200, "i32", "i8", -56},
    {-1, "i8", "ui16", 65535},
    {255, "ui8", "f32", 255},
};

START_TEST(casts_follow_arith)
{
    weft_module *module = fixture_parse("");
    element found = cast_element(casts[_i].value, fixture_term(module, casts[_i].from),
                                 fixture_term(module, casts[_i].to));
    ck_assert(is_poison(casts[_i].expected) ? is_poison(found) : found == casts[_i].expected);
}
END_TEST

static const struct {
    const char *type, *view_type, *views, *expected;
} views[] = {
    {"memref<6xi32>", "memref<6xi32, strided<[-1], offset: 5>>",
     "%v = memref.subview %a[5] [6] [-1] : !a to !v", "5 4 3 2 1 0"},
    {"memref<6xi32>", "memref<6xi32, strided<[-1], offset: 2>>",
     "%v = memref.subview %a[2] [6] [-1] : !a to !v", "dim 0 of the subview leaves its source"},
    {"memref<32xi32>", "memref<4xi32, strided<[6], offset: 5>>",
     "%u = memref.subview %a[3] [12] [2] : !a to memref<12xi32, strided<[2], offset: 3>>\n"
     "%v = memref.subview %u[1] [4] [3] : memref<12xi32, strided<[2], offset: 3>> to !v",
     "5 11 17 23"},
    {"memref<4x5x6xi32>", "memref<2x3xi32, strided<[30, 1], offset: 45>>",
     "%v = memref.subview %a[1, 2, 3] [2, 1, 3] [1, 1, 1] : !a to !v", "45 46 47 75 76 77"},
    {"memref<6xi32>", "memref<2x3xi32, strided<[0, 2], offset: 1>>",
     "%v = memref.reinterpret_cast %a to offset: [1], sizes: [2, 3], strides: [0, 2] : !a to !v",
     "1 3 5 1 3 5"},
    {"memref<8xi32>", "memref<2xi32, strided<[1], offset: ?>>",
     "%c = arith.constant 3 : index\n%v = memref.subview %a[%c] [2] [1] : !a to !v", "3 4"},
    {"memref<2x3xi32>", "memref<3x1xi32, strided<[2, 1], offset: 1>>",
     "%f = memref.collapse_shape %a [[0, 1]] : !a into memref<6xi32>\n"
     "%e = memref.expand_shape %f [[0, 1]] output_shape [3, 2] : memref<6xi32> into "
     "memref<3x2xi32>\n"
     "%v = memref.subview %e[0, 1] [3, 1] [1, 1] : memref<3x2xi32> to !v",
     "1 3 5"},
    {"memref<8xi32>", "memref<2xi32>", "%v = memref.subview %a[4] [2] [1] : !a to !v",
     "%v is not laid out as !v"},
};

START_TEST(views_name_the_right_elements)
{
    const char *body =
        wf_format(fixture_arena(), "%s\n\"test.see\"(%%v) : (!v) -> ()", views[_i].views);
    outcome result = run(wf_format(fixture_arena(), "!v = %s\n%s", views[_i].view_type,
                                   counting(views[_i].type, "memref<i32>", body)));
    const char *found = values(result, 0);
    ck_assert_str_eq(result.fault ? strchr(found, ':') + 2 : found, views[_i].expected);
}
END_TEST

#define SHIFTED(copy)                                                      \
    counting("memref<5xi32>", "memref<4xi32, strided<[1], offset: 1>>",    \
             "%low = memref.subview %a[0] [4] [1] : !a to memref<4xi32>\n" \
             "%high = memref.subview %a[1] [4] [1] : !a to !b\n" copy      \
             " : (memref<4xi32>, !b) -> ()")

START_TEST(a_copy_has_a_temporary_and_a_dma_has_none)
{
    ck_assert_str_eq(values(run(SHIFTED("\"weft.copy\"(%low, %high)")), 0), "0 0 1 2 3");
#define DMA \
    "\"weft.dma\"(%low, %high) {kind = \"contiguous\", sizes = array<i64: 4>, src_offset = 0"
    ck_assert_str_eq(values(run(SHIFTED(DMA ", dst_offset = 1}")), 0), "0 0 0 0 0");
    ASSERT_CONTAINS(values(run(SHIFTED(DMA ", dst_offset = 0}")), 0), "leaves its view");
}
END_TEST

START_TEST(each_region_sees_those_before_it)
{
#define REGIONS(operands, from, to, counts, types)                       \
    "\"weft.copy_region\"(" operands ") {src_offsets = array<i64: " from \
    ">, dst_offsets = array<i64: " to ">, counts = array<i64: " counts ">} : (" types ") -> ()\n"
    // clang-format off
    const char *text =
        "!h = memref<4xf32, \"host\">\n!d = memref<4xf32, \"dram\">\n"
        "func.func @main(%ha: !h {test.values = [1, 2, 3, 4]},\n"
        "    %hb: !h {test.values = [0, 0, 0, 0]}, %da: !d {test.values = [0, 0, 0, 0]},\n"
        "    %db: !d {test.values = [0, 0, 0, 0]}) {\n"
        REGIONS("%ha, %da", "0", "1", "1", "!h, !d")
        REGIONS("%da, %da, %db", "1, 1", "2, 2", "1, 1", "!d, !d, !d")
        REGIONS("%da, %ha", "1", "1", "2", "!d, !h")
        REGIONS("%db, %hb", "2", "3", "1", "!d, !h")
        "return\n}";
    // clang-format on
    ck_assert_str_eq(values(run(text), 0), "1 1 1 4");
    ck_assert_str_eq(values(run(text), 1), "0 0 0 1");
    outcome chained = run(counting("memref<4xi32>", "memref<i32>",
                                   REGIONS("%a, %a, %a", "3, 0", "0, 1", "1, 1", "!a, !a, !a")));
    ck_assert_str_eq(values(chained, 0), "3 3 2 3");
}
END_TEST

START_TEST(a_narrow_temporary_rounds)
{
    outcome result = run("!w = memref<2xf32>\n!n = memref<2xbf16>\n"
                         "func.func @main(%a: !w {test.values = [257, 259]}) {\n"
                         "%t = memref.alloc() : !n\n" COPY("%a", "%t", "!w, !n")
                             COPY("%t", "%a", "!n, !w") "return\n}");
    ck_assert_str_eq(values(result, 0), "256 260");
}
END_TEST

static outcome run_pair(const char *body)
{
    return run(counting("memref<2xi32>", "memref<2xi32>", body));
}

START_TEST(poison_may_be_refined_but_not_introduced)
{
    outcome garbage = run_pair("%t = memref.alloc() : !a\n" COPY("%t", "%b", "!a, !b"));
    outcome defined = run_pair(COPY("%a", "%b", "!a, !b"));
    ck_assert_str_eq(values(garbage, 1), "? ?");
    ck_assert_ptr_null(outcome_difference(fixture_arena(), &garbage, &defined));
    ASSERT_CONTAINS(outcome_difference(fixture_arena(), &defined, &garbage),
                    "element 0 of argument 1");
}
END_TEST

START_TEST(a_freed_buffer_is_gone)
{
#define FREED "%t = memref.alloc() : !a\nmemref.dealloc %t : !a\n"
    ASSERT_CONTAINS(values(run_pair(FREED COPY("%a", "%t", "!a, !a")), 0), "after it is freed");
    ASSERT_CONTAINS(values(run_pair(FREED "memref.dealloc %t : !a"), 0), "freed twice");
}
END_TEST

START_TEST(a_use_before_its_definition_is_a_fault)
{
    outcome result = run_pair("\"test.once\"() ({\nmemref.dealloc %t : !a\n"
                              "%t = memref.alloc() : !a\n\"test.end\"() : () -> ()\n}) : () -> ()");
    ASSERT_CONTAINS(values(result, 0), "before it is defined");
}
END_TEST

START_TEST(a_kernel_depends_on_its_name_its_ins_and_the_tables)
{
#define KERNEL(name, in) \
    "\"weft.compute\"(" in ", %b) {kernel = \"" name "\", outs = 1} : (!a, !b) -> ()\n"
#define TABLE "%t = memref.alloc() : memref<2xi32, \"local\">\n"
    const char *plain = values(run_pair(KERNEL("f", "%a")), 1);
    ck_assert_str_eq(plain, values(run_pair(TABLE KERNEL("f", "%a")), 1));
    ck_assert_str_ne(plain, values(run_pair(KERNEL("g", "%a")), 1));
    ck_assert_str_ne(plain, values(run_pair(KERNEL("f", "%b")), 1));
    const char *loaded = TABLE COPY("%a", "%t", "!a, memref<2xi32, \"local\">") KERNEL("f", "%a");
    ck_assert_str_ne(plain, values(run_pair(loaded), 1));
}
END_TEST

START_TEST(a_loop_swaps_what_it_carries)
{
    const char *body = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"
                       "%n = arith.constant ";
    const char *loop = " : index\n"
                       "%p, %q = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b)"
                       " -> (!a, !a) {\nscf.yield %y, %x : !a, !a\n}\n" COPY("%p", "%q", "!a, !a");
    outcome result = run_pair(wf_format(fixture_arena(), "%s%d%s", body, _i, loop));
    ck_assert_str_eq(values(result, 0), values(result, 1));
    ck_assert_int_eq(strcmp(values(result, 0), "0 1") == 0, _i % 2 == 0);
}
END_TEST

#define AT(address) " = memref.alloc() {weft.address = " #address "} : !l\n"
#define LOAD(name) COPY("%d", name, "!d, !l")
#define STORE(name) COPY(name, "%e", "!l, !d")
#define WRITE(name, more) \
    "\"weft.compute\"(" name ") {kernel = \"k\", outs = 1" more "} : (!l) -> ()\n"
#define SPARE "%s" AT(512)

/* The first way of landing that tells each from its meaning; LAND_IN_ORDER if none does. */
// clang-format off
static const struct {
    const hardware *device;
    const char *body;
    landing exposed_by;
} schedules[] = {
    {&flat, "%x" AT(0) LOAD("%x") STORE("%x") WAIT(0), LAND_IN_ORDER},
    {&flat, "%x" AT(0) LOAD("%x") STORE("%x") WAIT(1), LAND_LATE},
    {&flat, "%x" AT(0) LOAD("%x") WRITE("%x", "") STORE("%x") WAIT(0), LAND_LATE},
    /* A full queue ends the oldest copy, and a stream all of them, once its compute is over. */
    {&flat, "%x" AT(0) SPARE LOAD("%x") LOAD("%s") LOAD("%s") WRITE("%x", "") STORE("%x") WAIT(0),
     LAND_IN_ORDER},
    {&flat, "%x" AT(0) SPARE LOAD("%x") LOAD("%s") WRITE("%x", "") STORE("%x") WAIT(0), LAND_LATE},
    {&flat, "%x" AT(0) SPARE LOAD("%x") STORE("%x") WRITE("%s", ", stream_cycles = 1"),
     LAND_IN_ORDER},
    {&flat, "%x" AT(0) LOAD("%x") WRITE("%x", ", stream_cycles = 1") STORE("%x") WAIT(0), LAND_LATE},
    /* Addresses. */
    {&flat, "%x" AT(0) "%y" AT(0) LOAD("%x") LOAD("%y") STORE("%x") WAIT(0), LAND_EARLY},
    {&flat, "%x" AT(8) LOAD("%x") WAIT(0), LAND_EARLY},
    {&flat, "%x" AT(16) SPARE LOAD("%x") WAIT(0) WRITE("%s", ", scratch = 16") STORE("%x") WAIT(0),
     LAND_IN_ORDER},
    {&flat, "%x" AT(16) SPARE LOAD("%x") WAIT(0) WRITE("%s", ", scratch = 17") STORE("%x") WAIT(0),
     LAND_EARLY},
    {&flat, "%x" AT(0) WRITE("%x", "") STORE("%x") "memref.dealloc %x : !l\n"
            "%y" AT(0) WRITE("%y", "") WAIT(0), LAND_LATE},
    /* A copy writes one row while a compute writes the other. */
#define ROWS "%x" AT(0) \
    "%from = memref.subview %d[0, 0] [1, 2] [1, 1] : !d to memref<2xf32>\n" \
    "%to = memref.subview %x[0, 0] [1, 2] [1, 1] : !l to memref<2xf32, \"l1\">\n" \
    "%other = memref.subview %x[1, 0] [1, 2] [1, 1] : !l to !row\n" \
    COPY("%from", "%to", "memref<2xf32>, memref<2xf32, \"l1\">") \
    "\"weft.compute\"(%other) {kernel = \"k\", outs = 1} : (!row) -> ()\n" STORE("%x") WAIT(0)
    {&flat, ROWS, LAND_IN_ORDER},
    {&tiled, ROWS, LAND_STRETCHED},
};
// clang-format on

START_TEST(unsafe_schedules_show)
{
    const char *text =
        wf_format(fixture_arena(),
                  "!d = memref<2x2xf32>\n!l = memref<2x2xf32, \"l1\">\n"
                  "!row = memref<2xf32, strided<[1], offset: 2>, \"l1\">\n"
                  "func.func @main(%%d: !d, %%e: !d) attributes {weft.async} {\n%sreturn\n}",
                  schedules[_i].body);
    outcome meaning = run_on(schedules[_i].device, LAND_IN_ORDER, text);
    ck_assert_ptr_null(meaning.fault);
    landing first = LAND_IN_ORDER;
    for (landing mode = LAND_STRETCHED; mode > LAND_IN_ORDER; mode--) {
        outcome actual = run_on(schedules[_i].device, mode, text);
        if (outcome_difference(fixture_arena(), &meaning, &actual))
            first = mode;
    }
    ck_assert_int_eq(first, schedules[_i].exposed_by);
}
END_TEST

START_TEST(the_peak_counts_arguments_scratch_and_callees)
{
    outcome result =
        run("!l = memref<5xf32, \"l1\">\n"
            "func.func @inner() {\n%y = memref.alloc() : !l\n" WRITE(
                "%y", ", scratch = 7") "memref.dealloc %y : !l\nreturn\n}\n"
                                       "func.func @main(%a: !l) {\ncall @inner() : () -> ()\n"
                                       "%x = memref.alloc() : !l\nreturn\n}");
    ck_assert_int_eq(result.l1_peak, 32 + 32 + 7);
    hardware wormhole = {.l1_align = 32, .tile = 32, .cores = 64};
    ck_assert_int_eq(hardware_footprint(&wormhole, WF_INTS(320, 416), 2), 6144);
}
END_TEST

/* Poison matches anything, so programs full of it would prove nothing. */
START_TEST(random_programs_run_and_give_little_poison)
{
    size_t elements = 0, poisoned = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        program input = random_program(fixture_arena(), seed);
        outcome result =
            interpret(fixture_arena(), fixture_parse(input.text), &input.device, LAND_IN_ORDER);
        if (result.fault)
            ck_abort_msg("seed %d: %s", (int)seed, result.fault);
        WF_EACH (const observation, seen, result.seen) {
            elements += seen->count;
            WF_EACH (const element, value, *seen)
                poisoned += is_poison(*value);
        }
        fixture_reset();
    }
    ck_assert_uint_gt(poisoned, 0);
    ck_assert_uint_lt(poisoned, elements / 25);
}
END_TEST

Suite *interpreter_suite(void)
{
    Suite *suite = suite_create("interpreter");
    TCase *tests = fixture_case(suite, "interpreter");
    tcase_add_loop_test(tests, casts_follow_arith, 0, WF_COUNT_OF(casts));
    tcase_add_loop_test(tests, views_name_the_right_elements, 0, WF_COUNT_OF(views));
    tcase_add_test(tests, a_copy_has_a_temporary_and_a_dma_has_none);
    tcase_add_test(tests, each_region_sees_those_before_it);
    tcase_add_test(tests, a_narrow_temporary_rounds);
    tcase_add_test(tests, poison_may_be_refined_but_not_introduced);
    tcase_add_test(tests, a_freed_buffer_is_gone);
    tcase_add_test(tests, a_use_before_its_definition_is_a_fault);
    tcase_add_test(tests, a_kernel_depends_on_its_name_its_ins_and_the_tables);
    tcase_add_loop_test(tests, a_loop_swaps_what_it_carries, 0, 4);
    tcase_add_loop_test(tests, unsafe_schedules_show, 0, WF_COUNT_OF(schedules));
    tcase_add_test(tests, the_peak_counts_arguments_scratch_and_callees);
    tcase_add_test(tests, random_programs_run_and_give_little_poison);
    return suite;
}
