/* Random edits through the public functions, most of them senseless. None may crash, and whatever
 * then prints must read back as the same ops, with the same values flowing between them. */
#include "suites.h"
#include "support/embedding.h"

#include <stdlib.h>

enum {
    ROUNDS = 3000,
    MOST_EDITS = 3
};

static const char sample[] =
    "module @m {\n"
    "  func.func private @declared(%x: index {x.a}) -> index\n"
    "  func.func @f(%a: memref<4xf32>, %n: index) -> index {\n"
    "    %sum = scf.for %i = %n to %n step %n iter_args(%s = %n) -> (index) {\n"
    "      %0 = func.call @declared(%i) : (index) -> index\n"
    "      scf.yield %0 : index\n"
    "    }\n"
    "    scf.for %i = %n to %n step %n {\n"
    "      %b = memref.alloc() : memref<4xf32>\n"
    "    }\n"
    "    %0 = arith.constant 1 : index\n"
    "    %b = memref.alloc() : memref<4xf32>\n"
    "    %v = memref.subview %a[%n] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: "
    "?>>\n"
    "    \"weft.copy\"(%a, %b) : (memref<4xf32>, memref<4xf32>) -> ()\n"
    "    %pair:2 = \"x.pair\"(%0) : (index) -> (index, index)\n"
    "    \"x.unnamed\"() : () -> index\n"
    "    %r = x.loop %k = %pair#1 : index {\n"
    "      \"x.use\"(%k, %pair) : (index, index) -> ()\n"
    "    }\n"
    "    %k = \"x.later\"() : () -> index\n"
    "    \"x.jump\"(%0)[^end] : (index) -> ()\n"
    "  ^end(%last: index):\n"
    "    return %last : index\n"
    "  }\n"
    "}\n"
    "%top = \"x.top\"() ({\n"
    "  %0 = \"x.graph\"(%top) : (index) -> index\n"
    "}) : () -> index\n";

static const char *const op_names[] = {
    "x.new",          "builtin.module", "func.func",    "func.return",    "func.call",
    "scf.for",        "scf.yield",      "memref.alloc", "memref.dealloc", "memref.cast",
    "arith.constant", "tensor.empty",   "weft.copy",    "weft.compute",   "memref.subview"};
static const char *const keys[] = {"x.a",       "sym_name",       "callee",
                                   "value",     "function_type",  "sym_visibility",
                                   "arg_attrs", "static_offsets", "outs"};
static const char *const attrs[] = {"unit",    "2 : index", "\"private\"",  "@f",
                                    "[{x.b}]", "() -> ()",  "array<i64: 1>"};
static const char *const types[] = {"index", "memref<4xf32>", "tensor<4xf32>", "() -> ()"};
static const char *const names[] = {"", "0", "b", "i", "k", "pair", "top", "9 lives"};

#define ANY_OF(array) (array)[fixture_random(WF_COUNT_OF(array))]
#define ANY_IN(vec) (vec).items[fixture_random((int64_t)(vec).count)]

/* In source order. What an opaque op binds is listed at its first use. */
typedef struct parts {
    wf_op_vec ops;
    wf_value_vec values;
    WF_VEC(weft_block *) blocks;
} parts;

static size_t number_of(parts *all, weft_value *value)
{
    for (size_t i = 0; i < all->values.count; i++)
        if (all->values.items[i] == value)
            return i;
    WF_PUSH(fixture_arena(), all->values, value);
    return all->values.count - 1;
}

static parts list_parts(weft_module *module)
{
    parts all = {0};
    WF_WALK (op, module->root) {
        if (op != module->root)
            WF_PUSH(fixture_arena(), all.ops, op);
        for (size_t i = 0; i < op->result_count; i++)
            number_of(&all, wf_result(op, i));
        WF_EACH_CHILD_BLOCK (block, op) {
            WF_PUSH(fixture_arena(), all.blocks, block);
            WF_EACH (weft_value *, argument, block->arguments)
                number_of(&all, *argument);
        }
    }
    WF_EACH (weft_op *, op, all.ops)
        for (size_t i = 0; i < (*op)->operand_count; i++)
            number_of(&all, wf_operand(*op, i));
    return all;
}

static void create_op(weft_module *module, const parts *all)
{
    weft_value *operands[] = {ANY_IN(all->values), NULL};
    operands[1] = ANY_IN(all->values);
    const weft_type *type = weft_type_parse(module, ANY_OF(types));
    weft_op *place = ANY_IN(all->ops);
    const char *name = ANY_OF(op_names);
    size_t counts = (size_t)fixture_random(12);
    weft_op *op = weft_op_create(weft_op_block(place), name, operands, counts % 3, &type,
                                 counts / 3 % 2, counts / 6);
    weft_region_add_block(weft_op_region(op, 0));
    weft_op_move_before(op, place);
}

static void edit(weft_module *module, const parts *all)
{
    if (!all->ops.items || !all->values.items || !all->blocks.items)
        abort();
    weft_op *op = ANY_IN(all->ops);
    weft_value *value = ANY_IN(all->values);
    const char *key = ANY_OF(keys);
    const weft_attr *attr = weft_attr_parse(module, ANY_OF(attrs));
    const weft_type *type = weft_type_parse(module, ANY_OF(types));
    // clang-format off
    switch (fixture_random(17)) {
    case 0: weft_op_move_before(op, ANY_IN(all->ops)); break;
    case 1: weft_op_move_after(op, ANY_IN(all->ops)); break;
    case 2: weft_op_move_to_end(op, ANY_IN(all->blocks)); break;
    case 3: weft_op_erase(op); break;
    case 4: weft_op_set_operand(op, (size_t)fixture_random(2), value); break;
    case 5: weft_value_replace_uses(value, ANY_IN(all->values)); break;
    case 6: weft_value_set_name(value, ANY_OF(names)); break;
    case 7: weft_value_set_type(value, type); break;
    case 8: weft_value_set_attr(value, key, attr); break;
    case 9: weft_op_set_property(op, key, attr); break;
    case 10: weft_op_remove_attr(op, key); break;
    case 11: weft_block_add_argument(ANY_IN(all->blocks), type); break;
    case 12: weft_region_add_block(weft_op_region(op, 0)); break;
    case 13: weft_op_clone(op, ANY_IN(all->blocks)); break;
    case 14: weft_module_set_insertion_point(module, op); weft_op_clone(op, weft_op_block(op)); break;
    case 15: weft_op_set_successors(op, &ANY_IN(all->blocks), 1); break;
    default: create_op(module, all);
    }
    // clang-format on
}

static void describe_op(wf_text *text, parts *all, const weft_op *op)
{
    wf_putf(text, "%s in %s:", weft_op_name(op), wf_parent(op)->name->full);
    for (size_t i = 0; i < weft_op_operand_count(op); i++)
        wf_putf(text, " %zu", number_of(all, weft_op_operand(op, i)));
    for (size_t i = 0; !weft_op_is_opaque(op) && i < weft_op_result_count(op); i++)
        wf_putf(text, " -> %s", weft_type_text(weft_value_type(weft_op_result(op, i))));
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        if (weft_op_attr(op, keys[i]))
            wf_putf(text, " %s=%s", keys[i], weft_attr_text(weft_op_attr(op, keys[i])));
    WF_EACH_CHILD_BLOCK (block, op)
        wf_putf(text, " ^%zu", weft_block_argument_count(block));
    wf_put_char(text, '\n');
}

static const char *describe(weft_module *module)
{
    parts all = list_parts(module);
    wf_text text = {.arena = fixture_arena()};
    WF_EACH (weft_op *, op, all.ops)
        describe_op(&text, &all, *op);
    return wf_text_c(&text);
}

START_TEST(what_prints_reads_back_the_same)
{
    size_t valid = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        fixture_reset();
        fixture_seed(seed);
        weft_module *module = fixture_parse(sample);
        parts all = list_parts(module);
        for (int64_t edits = 1 + fixture_random(MOST_EDITS); edits; edits--)
            edit(module, &all);
        if (!embedding_print(module, WEFT_PRINT_UNVERIFIED))
            ck_abort_msg("seed %d does not print at all", (int)seed);
        const char *text = embedding_print(module, seed % 4 ? 0 : WEFT_PRINT_GENERIC);
        if (!text)
            continue;
        valid++;
        fixture_diagnostics();
        const char *meant = describe(module), *read = describe(fixture_parse(text));
        if (strcmp(meant, read) != 0)
            ck_abort_msg("seed %d meant:\n%s\nbut reads back as:\n%s", (int)seed, meant, read);
    }
    ck_assert_uint_gt(valid, ROUNDS / 5);
    ck_assert_uint_lt(valid, ROUNDS * 4 / 5);
}
END_TEST

Suite *api_random_suite(void)
{
    Suite *suite = suite_create("api_random");
    tcase_add_test(fixture_case(suite, "api_random"), what_prints_reads_back_the_same);
    return suite;
}
