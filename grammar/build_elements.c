/* dense<...>, sparse<...> and dense_resource<...>. No pass needs their values, so they are kept as
 * text; but a dense literal is checked against its type, so that damage does not pass unseen. */
#include "grammar/build.h"
#include "ir/type.h"

typedef struct literal {
    wf_parser *p;
    uint32_t at;
    wf_ints shape;
    const wf_term *type, *scalar;
} literal;

static char peek(literal *l)
{
    l->at = wf_skip_blanks(l->p, l->at);
    return l->p->text[l->at];
}

static void expect(literal *l, char wanted)
{
    if (peek(l) != wanted)
        wf_fail(l->p, l->at, "expected '%c' in the elements of %s", wanted,
                wf_spell(l->p->scratch, l->type));
    l->at++;
}

static void check_scalar(literal *l)
{
    wf_parser *p = l->p;
    if (peek(l) == '"') {
        l->at = wf_skip_string(p, l->at);
        return;
    }
    uint32_t begin = l->at;
    bool negative = p->text[begin] == '-';
    l->at += negative;
    bool is_number = wf_is_digit(peek(l)), is_spaced = l->at > begin + negative;
    wf_str word = wf_span_text(p, (wf_source_span){l->at, wf_skip_word(p, l->at)});
    bool is_float = is_number && memchr(word.data, '.', word.length);
    l->at += (uint32_t)word.length;
    if (is_float && (p->text[l->at] == '-' || p->text[l->at] == '+'))
        l->at = wf_skip_word(p, l->at + 1);
    if (!is_number && (negative || !(wf_str_is(word, "true") || wf_str_is(word, "false"))))
        wf_fail(p, begin, "expected an element of %s", wf_spell(p->scratch, l->type));
    if (is_float && (wf_as(l->scalar, WF_INTEGER_TYPE) || wf_as(l->scalar, WF_INDEX_TYPE)))
        wf_fail(p, begin, "a float cannot have type %s", wf_spell(p->scratch, l->scalar));
    if (is_number && !is_float && !is_spaced && wf_scalar_bytes(l->scalar) != WF_UNKNOWN)
        wf_check_integer(p, begin, wf_span_text(p, (wf_source_span){begin, l->at}), l->scalar);
}

static void check_element(literal *l)
{
    if (peek(l) != '(') {
        check_scalar(l);
        return;
    }
    l->at++;
    check_scalar(l);
    expect(l, ',');
    check_scalar(l);
    expect(l, ')');
}

static void check_list(literal *l, size_t dim)
{
    if (dim == l->shape.count) {
        check_element(l);
        return;
    }
    uint32_t begin = l->at;
    int64_t count = 0;
    expect(l, '[');
    for (; peek(l) != ']'; count++) {
        if (count)
            expect(l, ',');
        check_list(l, dim + 1);
    }
    l->at++;
    if (count != l->shape.items[dim])
        wf_fail(l->p, wf_skip_blanks(l->p, begin), "this list has %s item%s, but %s needs %s",
                wf_grouped(count).text, wf_plural(count), wf_spell(l->p->scratch, l->type),
                wf_grouped(l->shape.items[dim]).text);
}

static void check_hexadecimal(literal *l, int64_t element_bytes)
{
    uint32_t begin = l->at;
    l->at = wf_skip_string(l->p, begin);
    wf_str text = wf_span_text(l->p, (wf_source_span){begin + 1, l->at - 1});
    bool valid = wf_str_starts(text, "0x") && text.length % 2 == 0 &&
                 strspn(text.data + 2, "0123456789abcdefABCDEF") == text.length - 2;
    if (!valid)
        wf_fail(l->p, begin, "expected \"0x\" and pairs of hexadecimal digits");
    int64_t bytes = (int64_t)text.length / 2 - 1, count = wf_element_count(l->type);
    bool packed =
        wf_str_is(wf_text_of(wf_resolve(l->scalar)), "i1") && bytes == wf_ceil_div(count, 8);
    if (bytes != element_bytes && bytes != wf_mul(count, element_bytes) && !packed)
        wf_fail(l->p, begin, "the string has %s byte%s, but %s needs %s", wf_grouped(bytes).text,
                wf_plural(bytes), wf_spell(l->p->scratch, l->type),
                wf_grouped(wf_mul(count, element_bytes)).text);
}

static void check_dense(wf_parser *p, wf_source_span span, const wf_term *type)
{
    const wf_term *element = wf_element_type(type);
    literal l = {p, wf_skip_blanks(p, wf_skip_word(p, span.begin)) + 1, wf_shape(type), type,
                 wf_as(element, WF_COMPLEX_TYPE) ? wf_element_type(element) : element};
    char first = peek(&l);
    if (first == '"' && wf_scalar_bytes(element) != WF_UNKNOWN)
        check_hexadecimal(&l, wf_scalar_bytes(element));
    else if (first == '[')
        check_list(&l, 0);
    else if (first != '>' || wf_element_count(type) != 0)
        check_element(&l);
    expect(&l, '>');
}

const wf_term *wf_read_elements(wf_parser *p, wf_source_span span, const wf_term *type)
{
    wf_str keyword = wf_span_text(p, (wf_source_span){span.begin, wf_skip_word(p, span.begin)});
    bool shaped = wf_is_tensor(type) || wf_is_memref(type) || wf_as(type, WF_VECTOR_TYPE);
    if (!shaped && !wf_as(type, WF_DIALECT_TYPE))
        wf_fail(p, span.begin, "elements need a shaped type, not %s", wf_spell(p->scratch, type));
    if (shaped && wf_str_is(keyword, "dense")) {
        if (!wf_has_static_shape(type))
            wf_fail(p, span.begin, "elements need a static shape, not %s",
                    wf_spell(p->scratch, type));
        check_dense(p, span, type);
    }
    return wf_read_literal(p, WF_ELEMENTS, span, type);
}
