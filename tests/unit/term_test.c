#include "ir/attr.h"
#include "ir/type.h"
#include "support/fixture.h"

static weft_module *module_with_aliases(void)
{
    return fixture_parse(
        "!f = f32\n#l1 = \"l1\"\n#id = affine_map<(i) -> (i)>\n#at = loc(\"a\")\n");
}

static const char *spelled(const wf_term *term)
{
    return wf_spell(fixture_arena(), term);
}

START_TEST(one_spelling_is_one_term)
{
    weft_module *module = module_with_aliases();
    const wf_term *built = wf_shaped_type(module, WF_TENSOR_TYPE, WF_INTS(4, WF_UNKNOWN),
                                          WF_TERMS(wf_scalar_type(module, WF_STR("f32"))));
    ck_assert_ptr_eq(fixture_term(module, "tensor<4x?xf32>"), built);
    ck_assert_ptr_ne(fixture_term(module, "tensor<4x?x!f>"), built);
}
END_TEST

static const struct {
    const char *a, *b;
    bool same;
} comparisons[] = {
    {"memref<4x!f, #l1>", "memref<4xf32, \"l\\31\">", true},
    {"memref<4xf32, #id, 0>", "memref<4xf32>", true},
    {"memref<4xf32, strided<[1], offset: 0>>", "memref<4xf32, strided<[1]>>", true},
    {"affine_map<(a, b) -> (b + a * 2)>", "affine_map<(d0, d1) -> (d0 + d1 + d0)>", true},
    {"{a = 16 : i64, b = unit}", "{\"b\", a = 0x10}", true},
    {"#t.x<a, !f>", "#t.x<a,f32>", false}, /* a dialect's plain words are only text */
    {"#t.x<a, [1]>", "#t.x< a,[ 1 ] >", true},
    {"loc(\"b\"(#at))", "loc(\"b\"(\"a\"))", true},
    {"#t.x<a b>", "#t.x<ab>", false},
    {"#t.x<\"a b\">", "#t.x<\"a  b\">", false},
    {"i32", "si32", false},
    {"1 : i32", "1", false},
    {"tensor<4xf32>", "memref<4xf32>", false},
    {"vector<[4]xf32>", "vector<4xf32>", false},
    {"(i1, i1) -> ()", "(i1) -> i1", false},
};

START_TEST(meanings_are_compared)
{
    weft_module *module = module_with_aliases();
    const wf_term *a = fixture_term(module, comparisons[_i].a);
    ck_assert_int_eq(wf_same(a, fixture_term(module, comparisons[_i].b)), comparisons[_i].same);
}
END_TEST

START_TEST(a_memref_tells_its_layout_from_its_space)
{
    weft_module *module = module_with_aliases();
    const wf_term *both = fixture_term(module, "memref<4xf32, #ttcore.shard<4>, #id, #l1>");
    ck_assert_str_eq(spelled(wf_memref_layout(both)), "#id");
    ck_assert_str_eq(spelled(wf_memref_space(both)), "#l1");
    ck_assert_ptr_null(wf_memref_layout(fixture_term(module, "memref<4xf32, #t.space>")));
    ck_assert_ptr_null(wf_memref_space(fixture_term(module, "memref<4xf32, #ttcore.view<1>>")));
}
END_TEST

START_TEST(strides_come_from_any_linear_layout)
{
    weft_module *module = module_with_aliases();
    int64_t strides[WF_MAX_RANK], offset;
    ck_assert(wf_memref_strides(fixture_term(module, "memref<2x?x3xf32>"), strides, &offset));
    ck_assert(wf_ints_equal((wf_ints){strides, 3}, WF_INTS(WF_UNKNOWN, 3, 1)) && offset == 0);
    const char *linear = "memref<2x3xf32, affine_map<(i, j) -> (5 + 8 * i - j)>>";
    ck_assert(wf_memref_strides(fixture_term(module, linear), strides, &offset));
    ck_assert(wf_ints_equal((wf_ints){strides, 2}, WF_INTS(8, -1)) && offset == 5);
    const char *curved = "memref<4xf32, affine_map<(i) -> (i mod 2)>>";
    ck_assert(!wf_memref_strides(fixture_term(module, curved), strides, &offset));
}
END_TEST

START_TEST(tiles_and_layouts_have_structure)
{
    const wf_term *layout = fixture_term(
        module_with_aliases(), "#ttnn.ttnn_layout<(d0) -> (0, d0), <8x4>, "
                               "memref<1x2x!tt.tile<32 x 16, bf16>, #l1>, <interleaved>>");
    ck_assert_int_eq(layout->kind, WF_LAYOUT);
    ck_assert_uint_eq(wf_affine_map_of(wf_child(layout, 0)).results, 2);
    ck_assert(wf_ints_equal(wf_ints_of(wf_child(layout, 1)), WF_INTS(8, 4)));
    const wf_term *tile = wf_as(wf_element_type(wf_child(layout, 2)), WF_TILE_TYPE);
    ck_assert(tile && wf_ints_equal(wf_ints_of(tile), WF_INTS(32, 16)));
}
END_TEST

START_TEST(a_dictionary_keeps_its_order_when_changed)
{
    weft_module *module = module_with_aliases();
    const wf_term *dictionary = fixture_term(module, "{z = 0x1, \"a\" = 2, m}");
    ck_assert_ptr_eq(wf_dictionary_with(module, dictionary, "z", wf_int_attr(module, 1)),
                     dictionary);
    dictionary = wf_dictionary_with(module, dictionary, "a", wf_bool_attr(module, true));
    dictionary = wf_dictionary_with(module, dictionary, "new key", wf_unit_attr(module));
    dictionary = wf_dictionary_with(module, dictionary, "m", NULL);
    ck_assert_str_eq(spelled(dictionary), "{z = 0x1, a = true, \"new key\"}");
    ck_assert_ptr_null(wf_dictionary_with(module, fixture_term(module, "{k}"), "k", NULL));
}
END_TEST

START_TEST(any_bytes_survive_as_a_string)
{
    weft_module *module = module_with_aliases();
    char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)i;
    wf_text text = {.arena = fixture_arena()};
    wf_put_term(&text, wf_string_attr(module, WF_KEY(bytes)));
    ck_assert(wf_str_equal(wf_string_value(fixture_term(module, wf_text_c(&text))), WF_KEY(bytes)));
}
END_TEST

START_TEST(a_symbol_is_a_path_of_names)
{
    const wf_term *symbol = fixture_term(module_with_aliases(), "@a :: @\"b::\\22\"::@c");
    ck_assert(wf_str_is(wf_symbol_name(symbol, 1), "b::\""));
    ck_assert(wf_str_is(wf_symbol_name(symbol, 2), "c"));
    ck_assert_ptr_null(wf_symbol_name(symbol, 3).data);
}
END_TEST

START_TEST(long_text_is_shared_when_a_child_changes)
{
    weft_module *module = module_with_aliases();
    const char *data = wf_format(fixture_arena(), "dense<\"0x%0*d\">", 2 * WF_LONG_TEXT, 0);
    const wf_term *first = wf_typed_term(WF_ELEMENTS, wf_str_of(data), WF_INTS(7),
                                         fixture_term(module, "tensor<65536xi8>"));
    const wf_term *second = wf_term_with_child(first, 0, fixture_term(module, "tensor<65536xui8>"));
    const wf_term *third = wf_term_with_child(second, 0, fixture_term(module, "tensor<16384x!f>"));
    ck_assert_ptr_eq(wf_text_of(third).data, wf_text_of(first).data);
    ck_assert_int_eq(wf_int_at(third, 0), 7);
    wf_text text = {.arena = fixture_arena()};
    wf_put_term(&text, third);
    ck_assert(wf_str_is(wf_text_str(&text), wf_format(text.arena, "%s : tensor<16384x!f>", data)));
}
END_TEST

Suite *term_suite(void)
{
    Suite *suite = suite_create("term");
    TCase *tests = fixture_case(suite, "term");
    tcase_add_loop_test(tests, meanings_are_compared, 0, WF_COUNT_OF(comparisons));
    tcase_add_test(tests, one_spelling_is_one_term);
    tcase_add_test(tests, a_memref_tells_its_layout_from_its_space);
    tcase_add_test(tests, strides_come_from_any_linear_layout);
    tcase_add_test(tests, tiles_and_layouts_have_structure);
    tcase_add_test(tests, a_dictionary_keeps_its_order_when_changed);
    tcase_add_test(tests, any_bytes_survive_as_a_string);
    tcase_add_test(tests, a_symbol_is_a_path_of_names);
    tcase_add_test(tests, long_text_is_shared_when_a_child_changes);
    return suite;
}
