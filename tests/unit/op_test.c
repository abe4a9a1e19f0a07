#include "ir/attr.h"
#include "support/fixture.h"

static const char nested[] = "%a = \"t.a\"() : () -> i32\n"
                             "%b = \"t.b\"(%a, %a) <{p = 1}> : (i32, i32) -> i32\n"
                             "\"t.c\"() ({}, {^empty:}, {t.d %a\n t.e %b}) : () -> ()\n"
                             "t.f %b\n";

static size_t use_count(const weft_value *value)
{
    size_t count = 0;
    WF_EACH_USE (use, value)
        count++;
    return count;
}

/* The last letter of each op's name, in the order of a walk. */
static const char *walked(weft_op *root)
{
    wf_text letters = {.arena = fixture_arena()};
    WF_WALK (op, root)
        if (wf_code(op) != WF_OP_FILE)
            wf_put_char(&letters, op->name->full[2]);
    return wf_text_c(&letters);
}

START_TEST(a_walk_is_in_source_order_and_stays_within_its_root)
{
    weft_module *module = fixture_parse(nested);
    weft_op *outer = fixture_op(module, "t.c", 0), *inner = fixture_op(module, "t.e", 0);
    ck_assert_str_eq(walked(module->root), "abcdef");
    ck_assert_str_eq(walked(outer), "cde");
    ck_assert_ptr_eq(wf_walk_past(outer, module->root), outer->next);
    ck_assert_ptr_eq(wf_ancestor_in(inner, outer->block), outer);
}
END_TEST

START_TEST(erasing_an_op_drops_the_uses_within_it)
{
    weft_module *module = fixture_parse(nested);
    ck_assert_uint_eq(use_count(fixture_value(module, "a")), 3);
    wf_op_erase(fixture_op(module, "t.c", 0));
    ck_assert_uint_eq(use_count(fixture_value(module, "a")), 2);
    ck_assert_uint_eq(use_count(fixture_value(module, "b")), 1);
    ck_assert_str_eq(walked(module->root), "abf");
}
END_TEST

START_TEST(replacing_uses_reaches_into_opaque_text)
{
    weft_module *module = fixture_parse(nested);
    wf_replace_uses(fixture_value(module, "b"), fixture_value(module, "a"));
    ck_assert_uint_eq(use_count(fixture_value(module, "a")), 5);
    ASSERT_CONTAINS(fixture_print(module), "t.e %a\n}) : () -> ()\nt.f %a\n");
}
END_TEST

START_TEST(an_attribute_is_changed_where_it_is)
{
    weft_module *module = fixture_parse(nested);
    weft_op *op = fixture_op(module, "t.b", 0);
    wf_set_attr(op, "p", wf_int_attr(module, 2));
    wf_set_attr(op, "q", wf_int_attr(module, 3));
    wf_set_property(op, "q", wf_int_attr(module, 4));
    wf_set_property(op, "r", wf_int_attr(module, 5));
    ASSERT_CONTAINS(fixture_print(module), "<{p = 2, r = 5}> {q = 4} :");
}
END_TEST

enum {
    OP_COUNT = 12
};

static bool links_agree(const weft_block *block, weft_op *const *ops)
{
    size_t linked = 0, uses = 0;
    WF_EACH_OP (op, block)
        linked += (op->previous ? op->previous->next : block->first) == op &&
                  (op->next ? op->next->previous : block->last) == op;
    for (size_t i = 0; i < OP_COUNT; i++)
        WF_EACH_USE (use, wf_result(ops[i], 0))
            uses += use->value == wf_result(ops[i], 0) && *use->link == use;
    return linked == OP_COUNT && uses == OP_COUNT;
}

START_TEST(random_edits_keep_all_links_whole)
{
    wf_text text = {.arena = fixture_arena()};
    for (size_t i = 0; i < OP_COUNT; i++)
        wf_putf(&text, "%%%zu = t.op %%0\n", i);
    weft_module *module = fixture_parse(wf_text_c(&text));
    weft_op *ops[OP_COUNT];
    for (size_t i = 0; i < OP_COUNT; i++)
        ops[i] = fixture_op(module, "t.op", i);
    for (int step = 0; step < 2000; step++) {
        weft_op *a = ops[fixture_random(OP_COUNT)], *b = ops[fixture_random(OP_COUNT)];
        if (step % 4 < 2)
            wf_op_move(a, step % 4 ? wf_before(b) : wf_after(b));
        else if (step % 4 == 2)
            wf_use_set(wf_use_at(a, 0), wf_result(b, 0));
        else
            wf_replace_uses(wf_result(a, 0), wf_result(b, 0));
        ck_assert(links_agree(a->block, ops));
    }
}
END_TEST

START_TEST(each_part_of_an_op_leads_back_to_it)
{
    weft_module *module = fixture_parse("%a:3 = \"t.a\"(%a#2, %a#0) ({\n^b(%x: i1):\n  t.b\n}) : "
                                        "(i3, i1) -> (i1, i2, i3)");
    const weft_op *op = fixture_op(module, "t.a", 0);
    for (size_t i = 0; i < 3; i++) {
        ck_assert_ptr_eq(wf_value_op(wf_result(op, i)), op);
        ck_assert_ptr_null(wf_argument_block(wf_result(op, i)));
    }
    for (size_t i = 0; i < 2; i++) {
        ck_assert_ptr_eq(wf_user(wf_use_at(op, i)), op);
        ck_assert_uint_eq(wf_operand_index(wf_use_at(op, i)), i);
    }
    ck_assert_ptr_null(wf_value_op(fixture_value(module, "x")));
    ck_assert_ptr_eq(wf_argument_block(fixture_value(module, "x")), wf_body(op));
}
END_TEST

/* A field added to any of these shows in the time and memory of every large file. */
START_TEST(the_ir_stays_small)
{
    ck_assert_uint_le(sizeof(weft_op) + sizeof(weft_value) + 2 * sizeof(wf_use), 184);
    ck_assert_uint_le(sizeof(wf_term), 48);
}
END_TEST

Suite *op_suite(void)
{
    Suite *suite = suite_create("op");
    TCase *tests = fixture_case(suite, "op");
    tcase_add_test(tests, a_walk_is_in_source_order_and_stays_within_its_root);
    tcase_add_test(tests, erasing_an_op_drops_the_uses_within_it);
    tcase_add_test(tests, replacing_uses_reaches_into_opaque_text);
    tcase_add_test(tests, an_attribute_is_changed_where_it_is);
    tcase_add_test(tests, random_edits_keep_all_links_whole);
    tcase_add_test(tests, each_part_of_an_op_leads_back_to_it);
    tcase_add_test(tests, the_ir_stays_small);
    return suite;
}
