/* Writes a linalg.generic, for arithmetic that no TOSA op does exactly as TFLite does. */
#include "import/tflite/writer.h"

#include "ir/affine_map.h"

/* The dims of a tensor, lined up with the last loops. An out leaves out those that it reduces. */
static void put_map(wf_text *text, const wf_tfl_shape *shape, const wf_tfl_shape *loops,
                    bool is_out)
{
    int64_t rows[WF_TFL_MOST_DIMS * (WF_TFL_MOST_DIMS + 1)] = {0};
    size_t results = 0;
    for (size_t dim = 0; dim < shape->count; dim++) {
        size_t loop = loops->count - shape->count + dim;
        bool follows_loop = shape->items[dim] == loops->items[loop];
        if (follows_loop || !is_out)
            rows[results++ * (loops->count + 1) + loop] = follows_loop;
    }
    wf_put(text, text->length ? ", affine_map<" : "affine_map<");
    wf_put_linear_map(text, loops->count, results, rows);
    wf_put(text, ">");
}

static const char *start_out(wf_tfl_writer *w, const wf_tfl_tensor *out, bool reduces)
{
    const char *type = wf_tfl_type_of(w, out), *name = wf_tfl_new_name(w, WF_STR("empty"));
    if (reduces)
        wf_putf(&w->text, "  %s = arith.constant dense<%s> : %s\n", name,
                out->type == WF_TFL_F32 ? "0.0" : "0", type);
    else
        wf_putf(&w->text, "  %s = tensor.empty() : %s\n", name, type);
    return name;
}

static void put_body(wf_tfl_writer *w, wf_tfl_tensors ins, const char *type, wf_str body)
{
    wf_put(&w->text, "  ^bb0(");
    for (size_t i = 0; i < ins.count; i++)
        wf_putf(&w->text, "%%%c: %s, ", (char)('a' + i), wf_tfl_element_type(ins.items[i]->type));
    wf_putf(&w->text, "%%o: %s):\n", type);
    wf_str line = body;
    while (body.length) {
        line = wf_str_split(&body, '\n');
        wf_putf(&w->text, "    %.*s\n", WF_STR_ARG(line));
    }
    wf_str last = wf_str_split(&line, ' ');
    wf_putf(&w->text, "    linalg.yield %.*s : %s\n", WF_STR_ARG(last), type);
}

const wf_tfl_tensor *wf_tfl_generic(wf_tfl_writer *w, wf_tfl_tensors ins, wf_tfl_tensor *result,
                                    const char *body, ...)
{
    wf_text ops = {.arena = w->arena}, maps = {.arena = w->arena}, iterators = {.arena = w->arena};
    va_list arguments;
    va_start(arguments, body);
    wf_vputf(&ops, body, arguments);
    va_end(arguments);
    wf_tfl_shape loops = result->shape, kept = {.count = 0};
    for (size_t loop = 0; loop < loops.count; loop++) {
        if (ins.count && ins.items[0]->shape.count == loops.count)
            loops.items[loop] = wf_max(loops.items[loop], ins.items[0]->shape.items[loop]);
        bool is_parallel = loops.items[loop] == result->shape.items[loop];
        kept.items[kept.count] = loops.items[loop];
        kept.count += is_parallel;
        wf_putf(&iterators, "%s\"%s\"", loop ? ", " : "", is_parallel ? "parallel" : "reduction");
    }
    WF_EACH (const wf_tfl_tensor *const, in, ins)
        put_map(&maps, &(*in)->shape, &loops, false);
    put_map(&maps, &result->shape, &loops, true);
    wf_tfl_tensor *out = wf_tfl_like(w, result, result->type, WF_INTS_OF(kept));
    const char *values = wf_tfl_spell_all(w, ins, wf_tfl_value),
               *start = start_out(w, out, kept.count < loops.count), *type = wf_tfl_type_of(w, out);
    out->value = wf_tfl_new_name(w, wf_str_of(w->stem));
    wf_putf(&w->text, "  %s = linalg.generic {indexing_maps = [%s], iterator_types = [%s]}",
            out->value, wf_text_c(&maps), wf_text_c(&iterators));
    if (ins.count)
        wf_putf(&w->text, " ins(%s : %s)", values, wf_tfl_spell_all(w, ins, wf_tfl_type_of));
    wf_putf(&w->text, " outs(%s : %s) {\n", start, type);
    put_body(w, ins, wf_tfl_element_type(out->type), wf_text_str(&ops));
    wf_putf(&w->text, "  } -> %s\n", type);
    return wf_tfl_reshape(w, out, WF_INTS_OF(result->shape));
}
