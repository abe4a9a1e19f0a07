#include "ir/rewrite.h"
#include "ir/type.h"
#include "ir/verify.h"
#include "support/fixture.h"

/* Every place where a type can stand, with @T for the type. */
static const char places[] = "!t = tensor<4x@T>\n"
                             "#unused = [@T]\n"
                             "func.func private @declared(%d: @T {x.type = @T}) -> !t\n"
                             "func.func @f(%a: @T loc(fused<@T>[unknown])) -> @T {\n"
                             "  %b = \"x.op\"(%a) <{p = @T}> {q = #x.wrap<tensor<@T>>} : (@T) -> "
                             "!t loc(fused<@T>[unknown])\n"
                             "  %c = x.map %b : !t (%bound: tensor<@T>) {\n"
                             "    \"x.first\"(%bound) : (tensor<@T>) -> ()\n"
                             "    \"x.second\"(%bound) : (tensor<@T>) -> ()\n"
                             "  }\n"
                             "  \"x.br\"(%c)[^next] : (!t) -> ()\n"
                             "^next(%e: @T):\n"
                             "  return %e : @T\n"
                             "}\n";

static weft_module *parse_with(const char *type)
{
    wf_text text = {.arena = fixture_arena()};
    for (const char *at = places; *at; at++) {
        if (strncmp(at, "@T", 2) == 0) {
            wf_put(&text, type);
            at++;
        } else {
            wf_put_char(&text, *at);
        }
    }
    return fixture_parse(wf_text_c(&text));
}

/* Applying this twice to one place would undo it. */
static const wf_term *swap_floats(void *user, const wf_term *term, uint32_t offset)
{
    (void)user, (void)offset;
    if (term->kind != WF_FLOAT_TYPE)
        return term;
    return wf_scalar_type(term->module,
                          wf_str_of(wf_str_is(wf_text_of(term), "f32") ? "f16" : "f32"));
}

START_TEST(every_place_is_rewritten_once)
{
    weft_module *module = parse_with("f32");
    fixture_term(module, "tensor<f16>");
    wf_rewrite_module(module, swap_floats, NULL);
    ck_assert(wf_verify(module));
    ck_assert_str_eq(fixture_print(module), fixture_print(parse_with("f16")));
}
END_TEST

static const wf_term *log_term(void *log, const wf_term *term, uint32_t offset)
{
    if (term->kind == WF_TENSOR_TYPE || term->kind == WF_FLOAT_TYPE || term->kind == WF_ALIAS) {
        wf_position at = wf_source_position(term->module->source, offset);
        wf_putf(log, "%u:%u %s\n", at.line, at.column, wf_spell(fixture_arena(), term));
    }
    return term;
}

START_TEST(terms_come_once_each_children_first)
{
    weft_module *module = fixture_parse("!unused = f64\n"
                                        "!t = tensor<2xf32>\n"
                                        "func.func @f(%a: f32, %b: !t) {\n"
                                        "  %c = \"x.op\"(%b) : (!t) -> tensor<3xf32>\n"
                                        "  return\n"
                                        "}\n");
    size_t terms = module->term_count;
    wf_text log = {.arena = fixture_arena()};
    wf_rewrite_module(module, log_term, &log);
    ck_assert_str_eq(wf_text_c(&log), "3:14 f32\n3:23 tensor<2xf32>\n3:23 !t\n4:8 tensor<3xf32>\n"
                                      "1:1 f64\n1:1 !unused\n");
    ck_assert_uint_eq(module->term_count, terms);
}
END_TEST

START_TEST(shared_terms_are_not_expanded)
{
    wf_text text = {.arena = fixture_arena()};
    wf_put(&text, "#a0 = f32\n");
    for (int i = 1; i <= 100; i++)
        wf_putf(&text, "#a%d = [#a%d, #a%d]\n", i, i - 1, i - 1);
    weft_module *module = fixture_parse(wf_text_c(&text));
    wf_rewrite_module(module, swap_floats, NULL);
    const wf_term *term = fixture_term(module, "#a100");
    while (wf_as(term, WF_ARRAY))
        term = wf_child(wf_resolve(term), 1);
    ck_assert(wf_same(term, fixture_term(module, "f16")));
}
END_TEST

Suite *rewrite_suite(void)
{
    Suite *suite = suite_create("rewrite");
    TCase *tests = fixture_case(suite, "rewrite");
    tcase_add_test(tests, every_place_is_rewritten_once);
    tcase_add_test(tests, terms_come_once_each_children_first);
    tcase_add_test(tests, shared_terms_are_not_expanded);
    return suite;
}
