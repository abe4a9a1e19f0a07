/* What the parser builds, where printing would not show it. The rest is in testdata/syntax. */
#include "ir/attr.h"
#include "ir/names.h"
#include "support/fixture.h"

/* "OP(operands) regions", for the ops whose names start with "t.". A bound name has a '*'. */
static const char *outline(const char *text)
{
    wf_text out = {.arena = fixture_arena()};
    const char *module = wf_format(out.arena, "%%a = x.a\n%%b:2 = x.b\n%s", text);
    weft_op *root = fixture_parse(module)->root;
    WF_WALK (op, root) {
        if (!wf_str_starts(op->name->spelled, "t."))
            continue;
        wf_putf(&out, "%s%s(", out.length ? " " : "", op->name->full + 2);
        for (size_t i = 0; i < op->operand_count; i++) {
            wf_put_value(&out, wf_operand(op, i));
            wf_put(&out, wf_operand(op, i)->bound ? "*" : "");
        }
        wf_putf(&out, ")%u", wf_region_count(op));
    }
    return wf_text_c(&out);
}

static const struct {
    const char *text, *outline;
} opaque_ops[] = {
    {"t.p %a[%b#1], \"%a\" // %a", "p(%a%b#1)0"},
    {"t.p %a,\n%b\n%c = t.q\n  ins(%a)\nt.r %c", "p(%a%b#0)0 q(%a)0 r(%c)0"},
    {"t.p {k = 1, u} {x.unit} {} {k = %a}", "p(%a)0"},
    {"t.for %i = %a to %b#1 { t.use %i }", "for(%a%b#1)1 use(%i*)0"},
    {"t.for %i loc(\"i\") = %a {\n}", "for(%a)1"},
    {"t.all (%i, %j) in (%a) {\nt.use %j, %a\n}", "all(%a)1 use(%j*%a)0"},
    {"t.while (%x = %a) {\nt.c %x\n} do {\n^b(%x: i1):\nt.y %x\n}", "while(%a)2 c(%x*)0 y(%x)0"},
    {"t.func @f(%a: i32) {\nt.use %a\n}\nt.after %a", "func(%a)1 use(%a*)0 after(%a)0"},
    {"t.func @declared(%x: i32)", "func()0"},
    {"t.p ({ t.q }, { t.r %a })", "p()1 r(%a)0"}, /* the first might be a unit attribute */
    {"t.p %a < 4\nt.q %later\n%later = t.r", "p(%a)0 q(%later)0 r()0"},
};

START_TEST(opaque_ops_have_their_operands_and_regions)
{
    ck_assert_str_eq(outline(opaque_ops[_i].text), opaque_ops[_i].outline);
}
END_TEST

START_TEST(a_typed_use_reveals_an_opaque_result)
{
    weft_module *module = fixture_parse("%a, %b = t.p : i32\n\"t.q\"(%a) : (f32) -> ()");
    ck_assert_str_eq(wf_spell(fixture_arena(), fixture_value(module, "a")->type), "f32");
    ck_assert_ptr_null(fixture_value(module, "b")->type);
}
END_TEST

START_TEST(an_opaque_branch_has_successors)
{
    weft_module *module = fixture_parse("func.func @f(%c: i1) {\n"
                                        "  cf.cond_br %c, ^a, ^b(%c : i1)\n"
                                        "^a:\n  return\n^b(%x: i1):\n  return\n}");
    const weft_op *branch = fixture_op(module, "cf.cond_br", 0);
    ck_assert_uint_eq(wf_successor_count(branch), 2);
    ck_assert_ptr_eq(wf_successors(branch)[1], wf_argument_block(fixture_value(module, "x")));
}
END_TEST

START_TEST(an_escape_does_not_hide_a_known_op)
{
    ck_assert_ptr_null(fixture_try_parse("\"weft\\2Ecopy\"() : () -> ()"));
    ASSERT_CONTAINS(fixture_diagnostics(), "'weft.copy'");
}
END_TEST

START_TEST(an_unnamed_argument_is_placed_at_its_type)
{
    const weft_op *func = fixture_op(fixture_parse("func.func private @f(i32)"), "func.func", 0);
    ck_assert_uint_eq(wf_region(func, 0)->declared->arguments.items[0]->offset, 21);
}
END_TEST

START_TEST(every_cut_of_a_module_is_a_located_error)
{
    static const char whole[] =
        "module @m attributes {k = [dense<[1.5]> : tensor<1xf32>, #t.x<\"s\", (a) -> b>]} {\n"
        "  func.func @f(%a: memref<4x?xf32, strided<[?, 1]>> {t.u}) -> i1 {\n"
        "    %0 = t.for %i = 0 to 4 { \"t.y\"(%i) <{m = affine_map<(d) -> (d)>}> : (i1) -> () }\n"
        "    return %0 : i1 loc(callsite(\"a\":1:2 at unknown))\n"
        "  }\n"
        "}";
    for (int length = 1; length < (int)strlen(whole); length++) {
        const char *cut = wf_format(fixture_arena(), "%.*s", length, whole);
        ck_assert_msg(!fixture_try_parse(cut), "read %s", cut);
        const char *message = fixture_diagnostics();
        ck_assert_msg(*message >= '1' && *message <= '6', "%s", message);
    }
    fixture_parse(whole);
}
END_TEST

/* Flex sees the source through a window, so each token gets its turn at the window's edge. */
START_TEST(a_token_is_read_wherever_it_falls)
{
    static const char entries[] =
        "a = @x::@\"y\", b = [1.5e-03, 0x1F : i32, \"\\0A\"], c = (tensor<2xf32>) -> index} {\n}\n";
    for (int length = 1; length < 2200; length += length < 300 ? 1 : 97) {
        const char *text =
            wf_format(fixture_arena(), "module attributes {k%0*d, %s", length, 0, entries);
        ck_assert_str_eq(fixture_print(fixture_parse(text)), text);
        fixture_reset();
    }
}
END_TEST

START_TEST(a_number_is_one_name_however_large_and_a_leading_zero_makes_another)
{
    /* 2^64 + 1 would wrap to 1. */
    static const char *const names[] = {"0", "00", "1", "01", "7", "4000", "18446744073709551617"};
    wf_text text = {.arena = fixture_arena()};
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        wf_putf(&text, "%%%s = \"t.def\"() : () -> i8\n", names[i]);
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        wf_putf(&text, "\"t.use\"(%%%s) : (i8) -> ()\n", names[i]);
    weft_module *module = fixture_parse(wf_text_c(&text));
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        ck_assert_ptr_eq(wf_value_op(wf_operand(fixture_op(module, "t.use", i), 0)),
                         fixture_op(module, "t.def", i));
}
END_TEST

/* The reader guesses that a type is the operand's. In each of these the guess is the type's start.
 */
static const struct {
    const char *operand, *result;
} near_types[] = {
    {"i3", "i32"}, {"!a", "!ab"}, {"!t.x", "!t.x<1>"}, {"!t.x", "!t.x.y"}, {"!t.x", "!t.x-y"}};

START_TEST(a_type_is_not_taken_for_one_that_it_starts_with)
{
    weft_module *module = fixture_parse(wf_format(
        fixture_arena(),
        "!a = i1\n!ab = i2\n%%0 = \"t.p\"() : () -> %s\n%%1 = \"t.q\"(%%0) : (%s) -> %s\n",
        near_types[_i].operand, near_types[_i].operand, near_types[_i].result));
    ck_assert_str_eq(wf_spell(fixture_arena(), fixture_value(module, "1")->type),
                     near_types[_i].result);
}
END_TEST

START_TEST(a_nul_is_found_before_or_after_a_carriage_return)
{
    const wf_str texts[] = {WF_STR("// abc\0\r\n"), WF_STR("// ab\r\n\0")};
    uint32_t offset;
    const wf_source *source = wf_source_copy(fixture_arena(), "in", texts[_i]);
    ASSERT_CONTAINS(wf_source_fault(source, &offset), "NUL byte");
    ck_assert_uint_eq(offset, 6);
    ck_assert_uint_eq(source->length, texts[_i].length - 1);
}
END_TEST

/* What is printed, or else the diagnostics. */
static const char *outcome(const char *text, bool token_by_token)
{
    fixture_context()->reads_token_by_token = token_by_token;
    weft_module *module = fixture_try_parse(text);
    return module ? fixture_print(module) : fixture_diagnostics();
}

/* Each line has a form that runs.c reads. One to three edits then take it near that form's edge. */
START_TEST(runs_of_lines_read_as_the_grammar_reads_them)
{
    static const char text[] =
        "#a = loc(\"f.py\":1:2)\n#b = loc(\"name\"(#a))\n#c = loc(\"other\")\n!t = tensor<4xf32>\n"
        "func.func @f(%x: !t {k = 1} loc(#a), %y: tensor<4xf32> loc(\"y\"), %z: i1) -> !t {\n"
        "  %0 = \"t.a\"(%x, %y) <{p = [1, 2]}> {q} : (!t, tensor<4xf32>) -> !t loc(#b)\n"
        "  %r = \"t.b\"(%0) {q = \"s\"} : (!t) -> tensor<4xf32> loc(\"g.py\":3:4)\n"
        "  \"t.c\"() : () -> ()\n  %p:2 = \"t.d\"(%z) : (i1) -> (i1, i1) loc(#c)\n"
        "  %1 = \"t.e\"(%p#1, %r) : (i1, !t) -> !t\n  return %1 : !t\n}\n";
    static const char marks[] = " \n\t%#!\"(){}<>:,=-01ax/\\";
    size_t accepted = 0;
    for (int round = 0; round < 4000; round++, fixture_reset()) {
        char edited[sizeof text + 3];
        memcpy(edited, text, sizeof text);
        for (int64_t edits = round ? 1 + fixture_random(3) / 2 : 0; edits > 0; edits--) {
            char *at = edited + fixture_random((int64_t)strlen(edited));
            bool inserts = fixture_random(2);
            memmove(at + inserts, at + !inserts, strlen(at) + inserts);
            if (inserts)
                *at = marks[fixture_random(sizeof marks - 1)];
        }
        const char *by_grammar = outcome(edited, true), *by_runs = outcome(edited, false);
        ck_assert_msg(strcmp(by_grammar, by_runs) == 0, "%s\n%s\n%s", edited, by_grammar, by_runs);
        accepted += strstr(by_runs, ": error: ") == NULL;
    }
    ck_assert_uint_gt(accepted, 300);
}
END_TEST

Suite *parser_suite(void)
{
    Suite *suite = suite_create("parser");
    TCase *tests = fixture_case(suite, "parser");
    tcase_add_loop_test(tests, opaque_ops_have_their_operands_and_regions, 0,
                        WF_COUNT_OF(opaque_ops));
    tcase_add_test(tests, a_typed_use_reveals_an_opaque_result);
    tcase_add_test(tests, an_opaque_branch_has_successors);
    tcase_add_test(tests, an_escape_does_not_hide_a_known_op);
    tcase_add_test(tests, an_unnamed_argument_is_placed_at_its_type);
    tcase_add_test(tests, every_cut_of_a_module_is_a_located_error);
    tcase_add_test(tests, runs_of_lines_read_as_the_grammar_reads_them);
    tcase_add_test(tests, a_token_is_read_wherever_it_falls);
    tcase_add_test(tests, a_number_is_one_name_however_large_and_a_leading_zero_makes_another);
    tcase_add_loop_test(tests, a_type_is_not_taken_for_one_that_it_starts_with, 0,
                        WF_COUNT_OF(near_types));
    tcase_add_loop_test(tests, a_nul_is_found_before_or_after_a_carriage_return, 0, 2);
    return suite;
}
