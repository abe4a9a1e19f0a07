/* Float and dense attributes, through the public functions. */
#include "suites.h"
#include "support/embedding.h"

#include <math.h>

static const struct {
    const char *type;
    double value;
    const char *text;
} floats[] = {
    {"f64", 0.1, "1.0e-01 : f64"},     {"f64", 0.1F, "1.0000000149011612e-01 : f64"},
    {"f32", 0.1F, "1.0e-01 : f32"},    {"bf16", -1536, "-1.536e+03 : bf16"},
    {"f32", -0.0, "-0.0e+00 : f32"},   {"f32", -INFINITY, "0xFF800000 : f32"},
    {"f16", INFINITY, "0x7C00 : f16"}, {"bf16", NAN, "0x7FC0 : bf16"},
};

START_TEST(writes_floats)
{
    const weft_type *type = weft_type_scalar(fixture_parse(""), floats[_i].type);
    const weft_attr *attr = weft_attr_float(type, floats[_i].value);
    ck_assert_str_eq(weft_attr_text(attr), floats[_i].text);
    double read = 1;
    ck_assert(weft_attr_as_float(attr, &read));
    ck_assert(isnan(floats[_i].value) ? isnan(read) : (float)read == (float)floats[_i].value);
}
END_TEST

START_TEST(any_double_reads_back)
{
    const weft_type *f64 = weft_type_scalar(fixture_parse(""), "f64");
    for (size_t i = 0; i < 2000; i++) {
        double value = ldexp((double)(fixture_random(INT64_C(1) << 53) - (INT64_C(1) << 52)),
                             (int)fixture_random(2080) - 1120);
        double read = NAN;
        if (!weft_attr_as_float(weft_attr_float(f64, value), &read) || read != value)
            ck_abort_msg("%a reads back as %a", value, read);
    }
}
END_TEST

static const struct {
    const char *text;
    double values[4];
} dense[] = {
    {"dense<[[1, -2], [0x10, 255]]> : tensor<2x2xi8>", {1, -2, 16, -1}},
    {"dense<255> : tensor<4xui8>", {255, 255, 255, 255}},
    {"dense<[true, false, false, true]> : tensor<4xi1>", {1, 0, 0, 1}},
    {"dense<\"0x0100FEFF0001FF7F\"> : tensor<4xi16>", {1, -2, 256, 32767}},
    {"dense<\"0xFE\"> : tensor<4xi8>", {-2, -2, -2, -2}},
    {"dense<\"0x09\"> : tensor<4xi1>", {1, 0, 0, 1}},
    {"dense<[-7, 0, 1, 2]> : tensor<4xindex>", {-7, 0, 1, 2}},
    {"dense<[1.5, -2.5e+2, 3., 0x3F800000]> : tensor<4xf32>", {1.5, -250, 3, 1}},
    {"dense<\"0x003C00C001000000\"> : tensor<4xf16>", {1, -2, 0x1p-24, 0}},
};

START_TEST(reads_each_spelling_of_elements)
{
    const weft_attr *attr = weft_attr_parse(fixture_parse(""), dense[_i].text);
    const weft_type *element = weft_type_element(weft_attr_dense_type(attr));
    bool is_float = weft_type_kind_of(element) == WEFT_TYPE_FLOAT;
    int64_t ints[4];
    double values[4];
    ck_assert(weft_attr_as_dense_ints(attr, ints, 4) == !is_float);
    ck_assert(weft_attr_as_dense_floats(attr, values, 4) == is_float);
    for (size_t i = 0; i < 4; i++)
        ck_assert((is_float ? values[i] : (double)ints[i]) == dense[_i].values[i]);
    ck_assert(!weft_attr_as_dense_ints(attr, ints, 3));
    bool is_splat = dense[_i].values[0] == dense[_i].values[1];
    ck_assert(weft_attr_as_dense_ints(attr, ints, 1) == is_splat);
}
END_TEST

START_TEST(writes_elements)
{
    weft_module *module = fixture_parse("");
    const weft_type *bytes = weft_type_parse(module, "tensor<2x2xi8>");
    const int64_t ints[] = {1, -2, 3, 300};
    const double values[] = {0.5, INFINITY};
    ck_assert_str_eq(
        weft_attr_text(weft_attr_dense_ints(weft_type_parse(module, "tensor<2x2xi32>"), ints, 4)),
        "dense<[[1, -2], [3, 300]]> : tensor<2x2xi32>");
    ck_assert_str_eq(weft_attr_text(weft_attr_dense_ints(bytes, ints, 1)),
                     "dense<1> : tensor<2x2xi8>");
    ck_assert_str_eq(
        weft_attr_text(weft_attr_dense_floats(weft_type_parse(module, "tensor<2xf16>"), values, 2)),
        "dense<[5.0e-01, 0x7C00]> : tensor<2xf16>");
    ASSERT_NOT_MADE(weft_attr_dense_ints(bytes, ints, 4), "does not fit in i8");
    ASSERT_NOT_MADE(weft_attr_dense_ints(bytes, ints, 3), "one for each element");
    ASSERT_NOT_MADE(weft_attr_dense_floats(bytes, values, 1), "elements are not f64");
    ASSERT_NOT_MADE(weft_attr_float(weft_type_scalar(module, "i8"), 1), "is not f64");

    int64_t read;
    const char *too_large = "dense<18446744073709551615> : tensor<ui64>";
    ck_assert(!weft_attr_as_dense_ints(weft_attr_parse(module, too_large), &read, 1));
    ck_assert_ptr_null(
        weft_attr_dense_type(weft_attr_parse(module, "dense_resource<blob> : tensor<4xi8>")));
}
END_TEST

Suite *api_numbers_suite(void)
{
    Suite *suite = suite_create("api_numbers");
    TCase *tests = fixture_case(suite, "api_numbers");
    tcase_add_loop_test(tests, writes_floats, 0, WF_COUNT_OF(floats));
    tcase_add_test(tests, any_double_reads_back);
    tcase_add_loop_test(tests, reads_each_spelling_of_elements, 0, WF_COUNT_OF(dense));
    tcase_add_test(tests, writes_elements);
    return suite;
}
