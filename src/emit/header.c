#include "emit/header.h"

#include "dialect/quantization.h"
#include "dialect/row.h"
#include "dialect/tosa/variables.h"
#include "emit/names.h"
#include "ir/names.h"
#include "ir/type.h"

static const char *in_capitals(wf_arena *arena, const char *name)
{
    wf_text text = {.arena = arena};
    for (; *name; name++)
        wf_put_char(&text, (char)(*name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name));
    return wf_text_c(&text);
}

static void put_tensor(wf_text *out, wf_c_emitter *e, const char *macro, const wf_c_view *view,
                       const wf_term *attributes, const char *about)
{
    const wf_term *type = view->value->type,
                  *element = wf_is_memref(type) ? wf_element_type(type) : type;
    wf_putf(out, "\n/* %s, in %s */\n", wf_comment_text(e->arena, about),
            !view->base                     ? "a const array"
            : strcmp(view->base, "l1") == 0 ? "L1"
                                            : "DRAM");
    wf_putf(out, "#define %s_BYTES %lld\n", macro, (long long)wf_c_view_bytes(view));
    if (strcmp(wf_c_element_type(type), "void") != 0)
        wf_putf(out, "#define %s_TYPE %s\n", macro, wf_c_element_type(type));
    wf_putf(out, "#define %s_RANK %zu\n#define %s_SHAPE {", macro, view->rank, macro);
    for (size_t dim = 0; dim < view->rank; dim++)
        wf_putf(out, "%s%lld", dim ? ", " : "", (long long)view->sizes[dim]->low);
    wf_put(out, view->rank ? "}\n" : "1}\n");
    wf_quantization q;
    if (wf_quantization_of(e->arena, element, attributes, &q))
        wf_putf(out, "#define %s_SCALE %s\n#define %s_ZERO_POINT (%lld)\n", macro,
                wf_print_number(&e->printer, WF_F32, (wf_number){.real = (float)q.scale}), macro,
                (long long)q.zero_point);
}

static void put_tensors(wf_text *out, wf_c_emitter *e, const weft_op *entry, const char *prefix)
{
    for (size_t i = 0; i < e->inputs.count + e->outputs.count; i++) {
        bool is_input = i < e->inputs.count;
        size_t index = is_input ? i : i - e->inputs.count;
        const wf_c_view *view = (is_input ? e->inputs : e->outputs).items[index];
        const wf_term *type = view->value->type;
        const wf_term *attributes =
            wf_func_attrs(entry, is_input ? "arg_attrs" : "res_attrs", index);
        const char *about =
            wf_format(e->arena, "%s: %s%s", wf_spell_value(e->arena, view->value),
                      wf_spell(e->arena, wf_is_memref(type) ? wf_element_type(type) : type),
                      is_input && wf_is_marked_constant(view->value) ? ", constant"
                      : wf_state_name(attributes).data ? ", a variable that setup and run keep"
                                                       : "");
        put_tensor(out, e,
                   wf_format(e->arena, "%s_%s_%zu", prefix, is_input ? "INPUT" : "OUTPUT", index),
                   view, attributes, about);
    }
}

void wf_put_c_header(wf_text *out, wf_c_emitter *e, const weft_op *entry)
{
    const char *p = e->prefix, *macro = in_capitals(e->arena, p);
    wf_putf(out,
            "#ifndef %s_WEFT_H\n#define %s_WEFT_H\n\n#include <stddef.h>\n#include <stdint.h>\n\n",
            macro, macro);
    wf_putf(
        out,
        "/* The two blocks of memory that the caller gives. With no bytes, dram may be NULL. */\n"
        "#define %s_L1_BYTES %lld\n#define %s_DRAM_BYTES %lld\n#define %s_ALIGNMENT %lld\n\n",
        macro, (long long)e->l1_end, macro, (long long)e->dram.bytes, macro,
        (long long)e->alignment);
    wf_putf(out, "#define %s_INPUTS %zu\n#define %s_OUTPUTS %zu\n", macro, e->inputs.count, macro,
            e->outputs.count);
    put_tensors(out, e, entry, macro);
    wf_put(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    wf_putf(
        out,
        "/* Each is one dense, row-major range; or NULL past the last. `bytes` may be NULL. */\n"
        "void *%s_input(void *l1, void *dram, int index, size_t *bytes);\n"
        "const void *%s_output(void *l1, void *dram, int index, size_t *bytes);\n"
        "/* Once, after the constant inputs are written. It may use all of L1. */\n"
        "void %s_setup(void *l1, void *dram);\n"
        "/* It may overwrite the inputs that are not constant. */\n"
        "void %s_run(void *l1, void *dram);\n\n",
        p, p, p, p);
    wf_put(out, "#ifdef WEFT_DMA\n"
                "/* You provide these two. Copies must end in the order of their starts. */\n"
                "void weft_dma_start(void *to, const void *from, size_t bytes, size_t rows, "
                "ptrdiff_t to_stride,\n"
                "                    ptrdiff_t from_stride);\n"
                "/* Until at most so many of the newest starts are in flight. */\n"
                "void weft_dma_wait(size_t pending);\n#endif\n\n");
    if (e->declarations.length)
        wf_putf(out,
                "/* You provide these kernels. Strides count elements, and an out may lie where an "
                "in does. */\n\n%s\n",
                wf_text_c(&e->declarations));
    wf_put(out, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

static void put_accessor(wf_text *out, wf_c_emitter *e, const char *head, wf_c_views views)
{
    wf_putf(out,
            "%s(void *l1, void *dram, int index, size_t *bytes)\n{\n    size_t ignored;\n    bytes "
            "= bytes ? bytes : &ignored;\n    (void)l1;\n    (void)dram;\n    switch (index) {\n",
            head);
    for (size_t i = 0; i < views.count; i++) {
        const wf_c_view *view = views.items[i];
        wf_putf(out, "    case %zu:\n        *bytes = %lld;\n        return %s", i,
                (long long)wf_c_view_bytes(view), view->base ? "(char *)" : "");
        wf_put_filled(out, wf_c_address(e, view, wf_first_byte(e, view)));
        wf_put(out, ";\n");
    }
    wf_put(out, "    default:\n        *bytes = 0;\n        return NULL;\n    }\n}\n\n");
}

void wf_put_c_accessors(wf_text *out, wf_c_emitter *e)
{
    put_accessor(out, e, wf_format(e->arena, "void *%s_input", e->prefix), e->inputs);
    put_accessor(out, e, wf_format(e->arena, "const void *%s_output", e->prefix), e->outputs);
}
