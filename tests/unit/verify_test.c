/* What text cannot express, and dominance against its definition. testdata/verify has the rest. */
#include "ir/dominance.h"
#include "ir/verify.h"
#include "support/fixture.h"

static const char program[] = "func.func @f(%n: index) {\n"
                              "  %a = \"x.def\"() : () -> i32\n"
                              "  scf.for %i = %n to %n step %n {\n"
                              "    %inner = \"x.def\"() : () -> i32\n"
                              "  }\n"
                              "  \"x.use\"(%a) : (i32) -> ()\n"
                              "  return\n"
                              "}\n"
                              "func.func @g(%other: i32) {\n"
                              "  return\n"
                              "}\n";

static wf_use *the_use(const weft_module *module)
{
    return wf_use_at(fixture_op(module, "x.use", 0), 0);
}

static void assert_refused(weft_module *module, const char *message)
{
    ck_assert(!wf_verify(module));
    ck_assert(!module->verified);
    ASSERT_CONTAINS(fixture_diagnostics(), message);
}

START_TEST(an_erased_value_cannot_be_used)
{
    weft_module *module = fixture_parse(program);
    ck_assert(module->verified);
    wf_op_erase(fixture_op(module, "x.def", 0));
    assert_refused(module,
                   "6:11: error: '%a' is still used, but the op that defined it was erased");
}
END_TEST

START_TEST(nor_can_one_inside_an_erased_op)
{
    weft_module *module = fixture_parse(program);
    wf_use_set(the_use(module), fixture_value(module, _i ? "inner" : "i"));
    wf_op_erase(fixture_op(module, "scf.for", 0));
    assert_refused(module, "was erased");
}
END_TEST

START_TEST(a_value_stays_in_its_region)
{
    static const char *const names[] = {"inner", "i", "other"};
    weft_module *module = fixture_parse(program);
    wf_use_set(the_use(module), fixture_value(module, names[_i]));
    assert_refused(module, "is used outside the region that defines it");
}
END_TEST

START_TEST(a_bound_name_stays_in_its_op)
{
    weft_module *module = fixture_parse("x.map (%b: i32) {\n  \"x.in\"(%b) : (i32) -> ()\n}\n"
                                        "%a = \"x.def\"() : () -> i32\n"
                                        "\"x.use\"(%a) : (i32) -> ()\n");
    wf_use_set(the_use(module), wf_operand(fixture_op(module, "x.in", 0), 0));
    assert_refused(module, "'%b' is used outside the region that defines it");
}
END_TEST

START_TEST(a_function_is_isolated)
{
    weft_module *module = fixture_parse(program);
    wf_op_move(fixture_op(module, "x.def", 0), wf_before(wf_body(module->root)->first));
    assert_refused(module, "'%a' is defined outside the 'func.func' that uses it");
}
END_TEST

START_TEST(a_move_can_break_the_order)
{
    weft_module *module = fixture_parse(program);
    wf_op_move(fixture_op(module, "x.def", 0), wf_after(wf_user(the_use(module))));
    assert_refused(module,
                   "6:11: error: '%a' is used before it is defined\n2:3: note: defined here");
}
END_TEST

START_TEST(a_use_has_the_type_of_its_value)
{
    weft_module *module = fixture_parse(program);
    weft_value *value = fixture_value(module, "a");
    wf_use_set_type(the_use(module), fixture_term(module, "f32"));
    assert_refused(module, "'%a' is used as f32, but its type is i32");
    wf_value_set_type(value, NULL);
    assert_refused(module, "result 0 of 'x.def' has no type");
    wf_value_set_type(value, fixture_term(module, "f32"));
    ck_assert(wf_verify(module));
}
END_TEST

START_TEST(only_an_opaque_op_takes_an_unknown_type)
{
    weft_module *module = fixture_parse("%a = x.make 1\nx.take %a\n");
    wf_op_create(wf_at_end(wf_body(module->root)),
                 &(wf_op_parts){.name = wf_op_name_get(module, WF_STR("x.use")),
                                .operands = WF_VALUES(fixture_value(module, "a"))});
    assert_refused(module, "'%a' has no known type");
}
END_TEST

START_TEST(an_operand_needs_a_value)
{
    weft_module *module = fixture_parse(program);
    wf_use_set(the_use(module), NULL);
    assert_refused(module, "operand 0 of 'x.use' has no value");
}
END_TEST

START_TEST(a_branch_stays_in_its_region)
{
    weft_module *module =
        fixture_parse("func.func @f() {\n\"x.br\"()[^b] : () -> ()\n^b: return }\n"
                      "func.func @g() { return }");
    weft_block *elsewhere = wf_body(fixture_op(module, "func.func", 1));
    wf_successors(fixture_op(module, "x.br", 0))[0] = elsewhere;
    assert_refused(module, "'x.br' branches to a block of another region");
}
END_TEST

START_TEST(built_ir_has_the_nesting_limit_of_text)
{
    weft_module *module = fixture_parse("");
    weft_block *block = wf_body(module->root);
    for (int depth = 0; depth <= WF_MAX_NESTING; depth++) {
        ck_assert(wf_verify(module));
        weft_op *op =
            wf_op_create(wf_at_end(block), &(wf_op_parts){.code = WF_OP_MODULE, .region_count = 1});
        block = wf_block_create(module);
        wf_region_append(wf_region(op, 0), block);
    }
    assert_refused(module, "nesting is too deep");
}
END_TEST

static bool refuse_all(weft_module *module)
{
    return wf_op_error(module->root, "from the hook");
}

START_TEST(the_hook_sees_only_valid_ir)
{
    weft_module *module = fixture_parse(program);
    fixture_context()->verify_hook = refuse_all;
    assert_refused(module, "from the hook");
    wf_use_set(the_use(module), NULL);
    ck_assert(!wf_verify(module));
    ck_assert_ptr_null(strstr(fixture_diagnostics(), "from the hook"));
}
END_TEST

enum {
    MOST_BLOCKS = 14
};

static const char *random_branches(int64_t count)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put(&text, "func.func @f() {\n");
    for (int block = 0; block < count; block++) {
        int64_t successors = block ? fixture_random(4) : 2;
        wf_putf(&text, "^b%d: \"x.br\"()", block);
        for (int i = 0; i < successors; i++)
            wf_putf(&text, "%s^b%d", i ? ", " : "[", 1 + (int)fixture_random(count - 1));
        wf_put(&text, successors ? "] : () -> ()\n" : " : () -> ()\n");
    }
    wf_put(&text, "}\n");
    return wf_text_c(&text);
}

static void reach(const weft_block *block, const weft_block *avoided, bool *reached)
{
    if (block == avoided || reached[block->id])
        return;
    reached[block->id] = true;
    for (size_t i = 0; i < wf_successor_count(block->last); i++)
        reach(wf_successors(block->last)[i], avoided, reached);
}

START_TEST(a_dominator_is_on_every_path)
{
    for (int round = 0; round < 2000; round++, fixture_reset()) {
        const char *text = random_branches(2 + fixture_random(MOST_BLOCKS - 1));
        const weft_module *module = fixture_parse(text);
        const weft_region *region = wf_region(fixture_op(module, "func.func", 0), 0);
        wf_dominance *table = WF_NEW_ARRAY(fixture_arena(), wf_dominance, module->block_count);
        wf_find_dominance(fixture_arena(), region, table);
        WF_EACH_BLOCK (a, region) {
            bool *reached = WF_NEW_ARRAY(fixture_arena(), bool, module->block_count);
            reach(region->first, a, reached);
            WF_EACH_BLOCK (b, region)
                if (wf_dominates(table[a->id], table[b->id]) == reached[b->id])
                    ck_abort_msg("wrong for ^%.*s and ^%.*s in\n%s", WF_STR_ARG(a->label),
                                 WF_STR_ARG(b->label), text);
        }
    }
}
END_TEST

/* Each block also branches back to the first of the chain, which makes the forest's paths long. */
START_TEST(a_long_chain_of_blocks_needs_no_recursion)
{
    enum {
        BLOCKS = 100000
    };
    wf_text text = {.arena = fixture_arena()};
    wf_put(&text,
           "func.func @f() {\n\"x.br\"()[^b0] : () -> ()\n^b0: %v = \"x.def\"() : () -> i32\n");
    for (int block = 1; block <= BLOCKS; block++)
        wf_putf(&text, "\"x.br\"(%%v)[^b%d, ^b0] : (i32) -> ()\n^b%d:", block, block);
    wf_put(&text, "return\n}\n");
    ck_assert_uint_eq(fixture_count_ops(fixture_parse(wf_text_c(&text)), "x.br"), BLOCKS + 1);
}
END_TEST

Suite *verify_suite(void)
{
    Suite *suite = suite_create("verify");
    TCase *edits = fixture_case(suite, "edits"), *dominance = fixture_case(suite, "dominance");
    tcase_add_test(edits, an_erased_value_cannot_be_used);
    tcase_add_loop_test(edits, nor_can_one_inside_an_erased_op, 0, 2);
    tcase_add_loop_test(edits, a_value_stays_in_its_region, 0, 3);
    tcase_add_test(edits, a_bound_name_stays_in_its_op);
    tcase_add_test(edits, a_function_is_isolated);
    tcase_add_test(edits, a_move_can_break_the_order);
    tcase_add_test(edits, a_use_has_the_type_of_its_value);
    tcase_add_test(edits, only_an_opaque_op_takes_an_unknown_type);
    tcase_add_test(edits, an_operand_needs_a_value);
    tcase_add_test(edits, a_branch_stays_in_its_region);
    tcase_add_test(edits, built_ir_has_the_nesting_limit_of_text);
    tcase_add_test(edits, the_hook_sees_only_valid_ir);
    tcase_add_test(dominance, a_dominator_is_on_every_path);
    tcase_add_test(dominance, a_long_chain_of_blocks_needs_no_recursion);
    return suite;
}
