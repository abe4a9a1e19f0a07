/* The inputs of the benchmarks. Both are also valid input for the passes. */
#include "generator.h"

#include <stdio.h>

enum {
    LAYERS_IN_FUNCTION = 16,
    CHAIN_L1_BYTES = 16384,
    CHAIN_STORE_ODDS = 4
};

typedef struct value {
    const char *name, *type;
} value;

/* One function of a model. As in an exported model, each op has a location of its own. */
typedef struct graph {
    wf_arena *arena;
    size_t tokens, width, heads;
    size_t layer, argument_count, op_count, location_count;
    wf_text arguments, body, locations;
} graph;

static const char *matrix(graph *f, size_t rows, size_t columns)
{
    return wf_format(f->arena, "tensor<%zux%zuxbf16>", rows, columns);
}

static const char *for_each_head(graph *f, size_t rows, size_t columns)
{
    return wf_format(f->arena, "tensor<%zux%zux%zuxbf16>", f->heads, rows, columns);
}

static value argument(graph *f, const char *kind, const char *role, const char *type)
{
    const char *name = wf_format(f->arena, "%%arg%zu", f->argument_count);
    wf_putf(&f->arguments,
            "%s%s: %s {ttcore.argument_type = #ttcore.argument_type<%s>, "
            "ttir.name = \"layers.%zu.%s\"}",
            f->argument_count++ ? ", " : "", name, type, kind, f->layer, role);
    return (value){name, type};
}

/* `b` has no name for an op with one operand. */
static value op(graph *f, const char *name, value a, value b, const char *properties,
                const char *type)
{
    value result = {wf_format(f->arena, "%%%zu", f->op_count++), type};
    const char *comma = b.name ? ", " : "";
    wf_putf(&f->body, "  %s = \"ttir.%s\"(%s%s%s)", result.name, name, a.name, comma,
            b.name ? b.name : "");
    if (*properties)
        wf_putf(&f->body, " <{%s}>", properties);
    wf_putf(&f->body, " : (%s%s%s) -> %s loc(#loc%zu)\n", a.type, comma, b.name ? b.type : "", type,
            ++f->location_count);
    wf_putf(&f->locations, "#loc%zu = loc(\"%s.%zu\")\n", f->location_count, name, f->op_count);
    return result;
}

static value unary(graph *f, const char *name, value a, const char *properties, const char *type)
{
    return op(f, name, a, (value){0}, properties, type);
}

static value elementwise(graph *f, const char *name, value a, value b)
{
    return op(f, name, a, b, "", a.type);
}

static value matmul(graph *f, value a, value b, const char *type)
{
    return op(f, "matmul", a, b, "transpose_a = false, transpose_b = false", type);
}

static value project(graph *f, const char *role, value x, size_t from, size_t to)
{
    value weight = argument(f, "parameter", role, matrix(f, from, to));
    return matmul(f, x, weight, matrix(f, f->tokens, to));
}

static value normalize(graph *f, const char *role, value x)
{
    const char *column = matrix(f, f->tokens, 1);
    value squares = elementwise(f, "multiply", x, x);
    value mean = unary(f, "mean", squares, "dim_arg = [1 : i32], keep_dim = true", column);
    value scale = unary(f, "rsqrt", mean, "", column);
    scale =
        unary(f, "broadcast", scale,
              wf_format(f->arena, "broadcast_dimensions = array<i64: 1, %zu>", f->width), x.type);
    x = elementwise(f, "multiply", x, scale);
    return elementwise(f, "multiply", x, argument(f, "parameter", role, matrix(f, 1, f->width)));
}

static value split_heads(graph *f, value x, bool transposed)
{
    size_t size = f->width / f->heads;
    x = unary(
        f, "reshape", x,
        wf_format(f->arena, "shape = [%zu : i32, %zu : i32, %zu : i32]", f->tokens, f->heads, size),
        wf_format(f->arena, "tensor<%zux%zux%zuxbf16>", f->tokens, f->heads, size));
    if (transposed)
        return unary(f, "permute", x, "permutation = array<i64: 1, 2, 0>",
                     for_each_head(f, size, f->tokens));
    return unary(f, "permute", x, "permutation = array<i64: 1, 0, 2>",
                 for_each_head(f, f->tokens, size));
}

static value attend(graph *f, value x)
{
    value query = split_heads(f, project(f, "attention.query", x, f->width, f->width), false);
    value key = split_heads(f, project(f, "attention.key", x, f->width, f->width), true);
    value content = split_heads(f, project(f, "attention.value", x, f->width, f->width), false);
    value scores = matmul(f, query, key, for_each_head(f, f->tokens, f->tokens));
    scores = unary(f, "softmax", scores, "dimension = 2 : si32", scores.type);
    value mixed = matmul(f, scores, content, content.type);
    mixed = unary(f, "concatenate_heads", mixed, "", x.type);
    return project(f, "attention.output", mixed, f->width, f->width);
}

static value feed_forward(graph *f, value x)
{
    value gate = project(f, "mlp.gate", x, f->width, 4 * f->width);
    value up = project(f, "mlp.up", x, f->width, 4 * f->width);
    value hidden = elementwise(f, "multiply", unary(f, "silu", gate, "", gate.type), up);
    return project(f, "mlp.down", hidden, 4 * f->width, f->width);
}

void print_graph(generator *g, size_t layers)
{
    wf_text locations = {.arena = g->arena};
    size_t location_count = 0;
    for (size_t first = 0; first < layers; first += LAYERS_IN_FUNCTION) {
        wf_text empty = {.arena = wf_scratch_open(wf_arena_heap(g->arena))};
        graph f = {.arena = empty.arena, .layer = first, .location_count = location_count};
        f.arguments = f.body = f.locations = empty;
        f.tokens = 32 * (1 + random_below(g, 8));
        f.heads = 4 * (1 + random_below(g, 8));
        f.width = 64 * f.heads;
        value x = argument(&f, "input", "hidden", matrix(&f, f.tokens, f.width));
        for (; f.layer < layers && f.layer < first + LAYERS_IN_FUNCTION; f.layer++) {
            x = elementwise(&f, "add", x, attend(&f, normalize(&f, "attention.norm", x)));
            x = elementwise(&f, "add", x, feed_forward(&f, normalize(&f, "mlp.norm", x)));
        }
        printf("func.func @layers_from_%zu(%s) -> %s {\n%s  return %s : %s\n}\n", first,
               wf_text_c(&f.arguments), x.type, wf_text_c(&f.body), x.name, x.type);
        wf_put_str(&locations, wf_text_str(&f.locations));
        location_count = f.location_count;
        wf_arena_close(f.arena);
    }
    fputs(wf_text_c(&locations), stdout);
}

#define BUFFER(space) "memref<%zuxi8, \"" space "\">"
#define STATE(space) "memref<1024xi8, \"" space "\">"

/* Each step loads a weight, and computes with it on a state that stays in L1. Now and then the
 * state is stored. A few weights fit at once, so the budget limits the order. */
void print_chain(generator *g, size_t ops)
{
    static const size_t sizes[] = {512, 1024, 2048, 4096, 6144};
    printf("module attributes {weft.device = {preset = \"ethos-u65\", l1_bytes = %d}} {\n"
           "  func.func @chain(",
           CHAIN_L1_BYTES);
    for (size_t i = 0; i < WF_COUNT_OF(sizes); i++)
        printf("%%w%zu: " BUFFER("dram") ", ", sizes[i], sizes[i]);
    puts("%state: " STATE("l1") ", %out: " STATE("dram") ") {");
    for (size_t left = ops; left;) {
        if (left == 1 || one_in(g, CHAIN_STORE_ODDS)) {
            puts("    \"weft.copy\"(%state, %out) {cycles = 64} : "
                 "(" STATE("l1") ", " STATE("dram") ") -> ()");
            left--;
            continue;
        }
        size_t size = PICK(g, sizes), cycles = 20 + random_below(g, 400);
        printf("    %%b%zu = memref.alloc() : " BUFFER("l1") "\n", left, size);
        printf("    \"weft.copy\"(%%w%zu, %%b%zu) {cycles = %zu} : "
               "(" BUFFER("dram") ", " BUFFER("l1") ") -> ()\n",
               size, left, size / 16, size, size);
        printf("    \"weft.compute\"(%%b%zu, %%state, %%state) {kernel = \"step\", outs = 1, "
               "cycles = %zu} : (" BUFFER("l1") ", " STATE("l1") ", " STATE("l1") ") -> ()\n",
               left, cycles, size);
        printf("    memref.dealloc %%b%zu : " BUFFER("l1") "\n", left, size);
        left -= 2;
    }
    puts("    return\n  }\n}");
}
