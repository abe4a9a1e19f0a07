#include "interpreter/graph_writer.h"

#include <inttypes.h>

enum {
    MOST_LAYERS = 8,
    MOST_ELEMENTS = 4000 /* a larger layer is the last */
};

dims dims_of(wf_ints sizes)
{
    dims shape = {.rank = sizes.count};
    memcpy(shape.at, sizes.items, sizes.count * sizeof *sizes.items);
    return shape;
}

int64_t one_of(wf_ints choices)
{
    return choices.items[fixture_random((int64_t)choices.count)];
}

int64_t between(int64_t low, int64_t high)
{
    return low + fixture_random(high - low + 1);
}

const char *spelled(const int64_t *items, size_t count, const char *suffix)
{
    wf_text text = {.arena = fixture_arena()};
    for (size_t i = 0; i < count; i++)
        wf_putf(&text, "%s%" PRId64 "%s", i ? ", " : "", items[i], suffix);
    return wf_text_c(&text);
}

const char *tensor_type(dims shape, const char *element)
{
    return FORMAT("tensor<%sx%s>", wf_spell_shape(fixture_arena(), (wf_ints){shape.at, shape.rank}),
                  element);
}

graph_value *new_value(graph_writer *w, dims shape, const char *element)
{
    graph_value *value = WF_NEW(fixture_arena(), graph_value);
    *value = (graph_value){FORMAT("%%v%zu", w->value_count++),
                           element[0] == '!' ? element : tensor_type(shape, element), element,
                           shape, false};
    return value;
}

graph_value *write_argument(graph_writer *w, dims shape, const char *element, bool is_constant)
{
    graph_value *value = new_value(w, shape, element);
    wf_putf(&w->arguments, "%s%s: %s%s", w->value_count > 1 ? ", " : "", value->name, value->type,
            is_constant ? " {weft.constant}" : "");
    return value;
}

graph_value *write_op(graph_writer *w, const char *name, graph_value *const *operands,
                      const char *properties, dims shape, const char *element)
{
    graph_value *result = element ? new_value(w, shape, element) : NULL;
    wf_text types = {.arena = fixture_arena()};
    wf_putf(&w->body, "  %s%s\"%s\"(", result ? result->name : "", result ? " = " : "", name);
    for (size_t i = 0; operands[i]; i++) {
        wf_putf(&w->body, "%s%s", i ? ", " : "", operands[i]->name);
        wf_putf(&types, "%s%s", i ? ", " : "", operands[i]->type);
        operands[i]->is_used = true;
    }
    wf_putf(&w->body, ") %s: (%s) -> %s\n", *properties ? FORMAT("<{%s}> ", properties) : "",
            wf_text_c(&types), result ? result->type : "()");
    return result;
}

graph_value *partner_of(graph_writer *w, graph_value *x, size_t dim)
{
    graph_value *found = x;
    int64_t count = 0;
    WF_EACH (graph_value *, layer, w->layers) {
        const dims *own = &(*layer)->shape;
        bool suits = own->rank == x->shape.rank && strcmp((*layer)->element, x->element) == 0;
        for (size_t i = 0; i < own->rank; i++)
            suits &= own->at[i] == x->shape.at[i] || (dim < own->rank ? i == dim : own->at[i] == 1);
        if (suits && !fixture_random(++count))
            found = *layer;
    }
    return found;
}

dims regrouped(dims shape, size_t rank)
{
    while (shape.rank > 1 && (shape.rank >= rank || !fixture_random(3))) {
        size_t dim = (size_t)between(1, (int64_t)--shape.rank);
        shape.at[dim - 1] *= shape.at[dim];
        memmove(shape.at + dim, shape.at + dim + 1, (shape.rank - dim) * sizeof *shape.at);
    }
    for (; shape.rank < rank; shape.rank++) {
        size_t dim = (size_t)fixture_random((int64_t)shape.rank);
        int64_t inner = wf_gcd(shape.at[dim], ONE_OF(1, 2, 3, 4, 8, 12, shape.at[dim]));
        memmove(shape.at + dim + 1, shape.at + dim, (shape.rank - dim) * sizeof *shape.at);
        shape.at[dim] /= inner;
        shape.at[dim + 1] = inner;
    }
    return shape;
}

dims shuffled(dims shape, int64_t *order)
{
    dims result = shape;
    for (size_t dim = 0; dim < shape.rank; dim++) {
        order[dim] = (int64_t)dim;
        int64_t other = between(0, (int64_t)dim);
        order[dim] = order[other];
        order[other] = (int64_t)dim;
    }
    for (size_t dim = 0; dim < shape.rank; dim++)
        result.at[dim] = shape.at[order[dim]];
    return result;
}

static graph_value *any_layer(const graph_writer *w)
{
    return w->layers.items[fixture_random((int64_t)w->layers.count)];
}

/* Most unused layers are returned, and now and then any other, or one twice. */
static const char *finish(graph_writer *w)
{
    wf_text names = {.arena = fixture_arena()}, types = names;
    wf_put(&names, WF_LAST(w->layers)->name);
    wf_put(&types, WF_LAST(w->layers)->type);
    for (size_t i = 0; i < w->layers.count; i++) {
        bool is_last = i + 1 == w->layers.count;
        const graph_value *layer = is_last ? any_layer(w) : w->layers.items[i];
        if (is_last ? fixture_random(5) : layer->is_used || !fixture_random(8))
            continue;
        wf_putf(&names, ", %s", layer->name);
        wf_putf(&types, ", %s", layer->type);
    }
    return FORMAT("func.func @main(%s) -> (%s) {\n%s  return %s : %s\n}\n",
                  wf_text_c(&w->arguments), wf_text_c(&types), wf_text_c(&w->body),
                  wf_text_c(&names), wf_text_c(&types));
}

const char *write_layers(graph_writer *w, dims input, const char *element, layer_fn *const *kinds,
                         size_t kind_count)
{
    wf_arena *arena = w->arguments.arena = w->body.arena = fixture_arena();
    for (int64_t left = ONE_OF(1, 1, 1, 2); left > 0; left--)
        WF_PUSH(arena, w->layers, write_argument(w, input, element, false));
    for (int64_t left = between(2, MOST_LAYERS); left > 0;) {
        graph_value *x = fixture_random(5) ? WF_LAST(w->layers) : any_layer(w);
        graph_value *layer = kinds[fixture_random((int64_t)kind_count)](w, x);
        if (!layer)
            continue;
        WF_PUSH(arena, w->layers, layer);
        left = wf_product(layer->shape.at, layer->shape.rank) > MOST_ELEMENTS ? 0 : left - 1;
    }
    return finish(w);
}
