/* A short array is a list of numbers. A long one is a string, which compilers read many times
 * faster and in far less memory. */
#include "emit/constants.h"

#include "emit/names.h"

enum {
    LONGEST_LIST = 512, /* in elements */
    LINE_WIDTH = 96
};

typedef struct wf_c_constant {
    const wf_array *literal;
    const char *name, *address;
    bool is_used;
} constant;

void wf_start_constants(wf_c_constants *constants, wf_map *names)
{
    *constants = (wf_c_constants){names, .by_array = {.arena = names->arena},
                                  .fills = {.arena = names->arena}};
    for (size_t type = 0; type < WF_COUNT_OF(constants->by_content); type++)
        constants->by_content[type].arena = names->arena;
}

static wf_str bytes_of(const wf_array *literal)
{
    return (wf_str){(const char *)literal->data,
                    (size_t)literal->count * wf_number_bytes(literal->type)};
}

/* A fill is always a list, so that it can still grow. */
static bool is_packed(const wf_array *literal)
{
    return literal->name && literal->count > LONGEST_LIST;
}

static constant *new_constant(wf_c_constants *constants, const wf_array *literal)
{
    wf_arena *arena = constants->names->arena;
    constant *c = WF_NEW(arena, constant);
    c->literal = literal;
    c->address = c->name =
        wf_c_name(constants->names, "c_", wf_str_of(literal->name ? literal->name : "padding"));
    if (is_packed(literal))
        c->address = wf_format(arena, "%s.items", c->name);
    WF_PUSH(arena, constants->all, c);
    return c;
}

static constant *equal_constant(wf_c_constants *constants, const wf_array *literal)
{
    if (!literal->name) {
        int64_t key[] = {literal->type, 0};
        memcpy(&key[1], literal->data, wf_number_bytes(literal->type));
        void **slot = wf_map_slot(&constants->fills, WF_KEY(key));
        constant *fill = *slot = *slot ? *slot : new_constant(constants, literal);
        fill->literal = literal->count > fill->literal->count ? literal : fill->literal;
        return fill;
    }
    constant *c = wf_map_get(&constants->by_content[literal->type], bytes_of(literal));
    if (!c) {
        c = new_constant(constants, literal);
        wf_map_add(&constants->by_content[literal->type], bytes_of(literal), c);
    }
    return c;
}

const char *wf_name_constant(wf_c_constants *constants, const wf_array *literal, bool is_used)
{
    void **slot = wf_map_slot(&constants->by_array, WF_KEY(literal));
    constant *c = *slot = *slot ? *slot : equal_constant(constants, literal);
    c->is_used |= is_used;
    return c->address;
}

static void put_list(wf_text *out, wf_c_printer *printer, const constant *c)
{
    const wf_array *literal = c->literal;
    wf_putf(out, "static const %s %s[%lld] = {", wf_facts_of(literal->type).c_name, c->name,
            (long long)literal->count);
    bool is_zeros = !literal->name;
    for (size_t i = 0; is_zeros && i < wf_number_bytes(literal->type); i++)
        is_zeros = !literal->data[i];
    size_t line = literal->count > 4 && !is_zeros ? 0 : out->length;
    for (int64_t i = 0; i < (is_zeros ? 1 : literal->count); i++) {
        if (!line || out->length - line > LINE_WIDTH - 16) {
            line = out->length;
            wf_put(out, i ? ",\n    " : "\n    ");
        } else if (i) {
            wf_put(out, ", ");
        }
        wf_put(out, wf_print_number(printer, literal->type, wf_array_item(literal, i)));
    }
    wf_put(out, "};\n");
}

static void put_string(wf_text *out, const constant *c)
{
    enum {
        BYTES_A_LINE = 32
    };
    wf_str bytes = bytes_of(c->literal);
    wf_putf(out,
            "static const union {\n    char bytes[%zu];\n    %s items[%lld];\n    uint32_t "
            "alignment;\n} %s = {",
            bytes.length + 1, wf_facts_of(c->literal->type).c_name, (long long)c->literal->count,
            c->name);
    wf_text_reserve(out, 4 * bytes.length + 8 * (bytes.length / BYTES_A_LINE + 1));
    char *next = out->data + out->length;
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned byte = (unsigned char)bytes.data[i];
        for (const char *start = i % BYTES_A_LINE ? "" : i ? "\"\n\"" : "\n\""; *start; start++)
            *next++ = *start;
        if (wf_is_letter((char)byte)) {
            *next++ = (char)byte;
            continue;
        }
        *next++ = '\\';
        for (int shift = byte > 077 ? 6 : byte > 07 ? 3 : 0; shift >= 0; shift -= 3)
            *next++ = (char)('0' + (byte >> shift & 7));
    }
    out->length = (size_t)(next - out->data);
    wf_put(out, "\"};\n");
}

void wf_put_constants(wf_text *out, wf_c_printer *printer, const wf_c_constants *constants)
{
    size_t before = out->length;
    WF_EACH (constant *const, c, constants->all) {
        if ((*c)->is_used && is_packed((*c)->literal))
            put_string(out, *c);
        else if ((*c)->is_used)
            put_list(out, printer, *c);
    }
    wf_put(out, out->length > before ? "\n" : "");
}

bool wf_has_packed_constant(const wf_c_constants *constants, bool of_several_bytes)
{
    WF_EACH (constant *const, c, constants->all)
        if (is_packed((*c)->literal) &&
            (!of_several_bytes || wf_number_bytes((*c)->literal->type) > 1))
            return true;
    return false;
}
