/* Plans a graph, and prints it as C: a list of calls into a runtime that starts copies, waits for
 * them and runs kernels. Each memref becomes a variable. Programs with loops are refused.
 *
 *     commands [FILE [DEVICE [PIPELINE]]]
 */
#include <weft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RANK = 64
};

static const char runtime[] =
    "typedef struct rt_tensor *rt_view;\n"
    "typedef const long long dims[];\n"
    "typedef const rt_view views[];\n"
    "rt_view rt_in_l1(long long address, const char *type);\n"
    "rt_view rt_allocate(const char *type);\n"
    "rt_view rt_constant(const char *symbol);\n"
    "rt_view rt_slice(rt_view buffer, long long offset, int rank, dims sizes, dims strides);\n"
    "void rt_free(rt_view buffer);\n"
    "void rt_start_copy(rt_view from, rt_view to);\n"
    "void rt_wait(int pending);\n"
    "void rt_run(const char *kernel, int count, int outs, views operands);\n";

static bool is(const weft_op *op, const char *name)
{
    return strcmp(weft_op_name(op), name) == 0;
}

static int64_t number(const weft_op *op, const char *key)
{
    int64_t value = 0;
    weft_attr_as_int(weft_op_attr(op, key), &value);
    return value;
}

static bool is_alphanumeric(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/* Any name as a C identifier, and two names never as the same one. */
static void print_identifier(const char *prefix, const char *name)
{
    fputs(prefix, stdout);
    for (const char *c = name; c && *c; c++) {
        if (is_alphanumeric(*c) || (*c == '_' && is_alphanumeric(c[1])))
            putchar(*c);
        else
            printf("__%02X", (unsigned char)*c);
    }
}

static void print_string(const char *text)
{
    putchar('"');
    for (const char *c = text; c && *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '?')
            printf("\\%c", *c);
        else if (*c < ' ' || *c > '~')
            printf("\\%03o", (unsigned char)*c);
        else
            putchar(*c);
    }
    putchar('"');
}

static void print_value(const weft_value *value)
{
    const char *name = weft_value_name(value);
    print_identifier("v_", name ? name + 1 : NULL);
}

static void declare(const weft_value *value)
{
    fputs("    rt_view ", stdout);
    print_value(value);
    fputs(" = ", stdout);
}

/* C has no empty arrays, so an empty list gets an item that is not counted. */
static void print_dims(const int64_t *values, size_t count)
{
    fputs(count ? ", (dims){" : ", (dims){0", stdout);
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRId64, i ? ", " : "", values[i]);
    putchar('}');
}

static void print_operands(const weft_op *op)
{
    fputs(weft_op_operand_count(op) ? "(views){" : "(views){0", stdout);
    for (size_t i = 0; i < weft_op_operand_count(op); i++) {
        fputs(i ? ", " : "", stdout);
        print_value(weft_op_operand(op, i));
    }
    putchar('}');
}

static void print_slice(const weft_value *buffer, int64_t offset, size_t rank, const int64_t *sizes,
                        const int64_t *strides)
{
    fputs("rt_slice(", stdout);
    print_value(buffer);
    printf(", %" PRId64 ", %zu", offset, rank);
    print_dims(sizes, rank);
    print_dims(strides, rank);
    putchar(')');
}

/* The type of a view says where it lies in its buffer, whatever ops led to it. */
static bool print_view(const weft_analysis *analysis, const weft_value *view)
{
    const weft_type *type = weft_value_type(view);
    const weft_value *buffer = weft_analysis_buffer(analysis, view);
    int64_t sizes[MAX_RANK], strides[MAX_RANK], offset;
    if (!buffer || !weft_type_strides(type, strides, &offset) || offset == WEFT_UNKNOWN)
        return false;
    for (size_t i = 0; i < weft_type_rank(type); i++) {
        sizes[i] = weft_type_dim(type, i);
        if (sizes[i] == WEFT_UNKNOWN || strides[i] == WEFT_UNKNOWN)
            return false;
    }
    declare(view);
    print_slice(buffer, offset, weft_type_rank(type), sizes, strides);
    return true;
}

static void print_alloc(const weft_analysis *analysis, const weft_value *buffer)
{
    int64_t address = weft_analysis_buffer_address(analysis, buffer);
    declare(buffer);
    if (address == WEFT_UNKNOWN)
        fputs("rt_allocate(", stdout);
    else
        printf("rt_in_l1(%" PRId64 ", ", address);
    print_string(weft_type_text(weft_value_type(buffer)));
    putchar(')');
}

/* A weft.dma has offsets, sizes and strides of its own; a contiguous one has no strides. */
static void print_side(const weft_analysis *analysis, const weft_op *copy, size_t side)
{
    static const int64_t unit_stride[] = {1};
    const int64_t *sizes, *strides;
    size_t rank, stride_count;
    if (!weft_attr_as_ints(weft_op_attr(copy, "sizes"), &sizes, &rank)) {
        print_value(weft_op_operand(copy, side));
        return;
    }
    if (!weft_attr_as_ints(weft_op_attr(copy, side ? "dst_strides" : "src_strides"), &strides,
                           &stride_count))
        strides = unit_stride;
    print_slice(weft_analysis_buffer(analysis, weft_op_operand(copy, side)),
                number(copy, side ? "dst_offset" : "src_offset"), rank, sizes, strides);
}

static void print_compute(const weft_op *op)
{
    const char *body = weft_attr_as_symbol(weft_op_attr(op, "body"), 0);
    fputs("    rt_run(", stdout);
    print_string(body ? body : weft_attr_as_string(weft_op_attr(op, "kernel"), NULL));
    printf(", %zu, %" PRId64 ", ", weft_op_operand_count(op), number(op, "outs"));
    print_operands(op);
    putchar(')');
}

/* A runtime may keep the results of a call that is marked weft.cached, and skip it next time. */
static void print_call(const weft_op *op)
{
    for (size_t i = 0; i < weft_op_result_count(op); i++) {
        declare(weft_op_result(op, i));
        fputs("0;\n", stdout);
    }
    print_identifier("    run_", weft_attr_as_symbol(weft_op_attr(op, "callee"), 0));
    putchar('(');
    print_operands(op);
    fputs(", (rt_view *const[]){", stdout);
    for (size_t i = 0; i < weft_op_result_count(op); i++) {
        putchar('&');
        print_value(weft_op_result(op, i));
        fputs(", ", stdout);
    }
    fputs("0})", stdout);
}

static void print_return(const weft_op *op)
{
    for (size_t i = 0; i < weft_op_operand_count(op); i++) {
        printf("    *out[%zu] = ", i);
        print_value(weft_op_operand(op, i));
        fputs(";\n", stdout);
    }
    fputs("    return", stdout);
}

/* Prints a statement without its semicolon. False for an op that the runtime has no call for. */
static bool print_op(const weft_analysis *analysis, const weft_op *op)
{
    weft_effect effect = weft_op_effect(op);
    if (effect == WEFT_EFFECT_ALLOC) {
        print_alloc(analysis, weft_op_result(op, 0));
    } else if (effect == WEFT_EFFECT_DEALLOC) {
        fputs("    rt_free(", stdout);
        print_value(weft_op_operand(op, 0));
        putchar(')');
    } else if (is(op, "weft.dma") || is(op, "weft.copy") || is(op, "memref.copy")) {
        fputs("    rt_start_copy(", stdout);
        print_side(analysis, op, 0);
        fputs(", ", stdout);
        print_side(analysis, op, 1);
        putchar(')');
    } else if (is(op, "weft.wait")) {
        printf("    rt_wait(%" PRId64 ")", number(op, "pending"));
    } else if (is(op, "weft.compute")) {
        print_compute(op);
    } else if (is(op, "memref.get_global")) {
        declare(weft_op_result(op, 0));
        fputs("rt_constant(", stdout);
        print_string(weft_attr_as_symbol(weft_op_attr(op, "name"), 0));
        putchar(')');
    } else if (is(op, "func.call")) {
        print_call(op);
    } else if (is(op, "func.return")) {
        print_return(op);
    } else {
        return effect == WEFT_EFFECT_NONE && !is(op, "memref.view") &&
               print_view(analysis, weft_op_result(op, 0));
    }
    return true;
}

static void print_signature(const weft_op *func)
{
    print_identifier("void run_", weft_attr_as_string(weft_op_attr(func, "sym_name"), NULL));
    fputs("(views in, rt_view *const out[])", stdout);
}

static bool print_function(const weft_analysis *analysis, const weft_op *func)
{
    const weft_block *body = weft_op_body(func);
    putchar('\n');
    print_signature(func);
    fputs("\n{\n", stdout);
    for (size_t i = 0; i < weft_block_argument_count(body); i++) {
        declare(weft_block_argument(body, i));
        printf("in[%zu];\n", i);
    }
    for (const weft_op *op = weft_block_first_op(body); op; op = weft_op_next(op)) {
        if (!print_op(analysis, op)) {
            weft_op_diagnose(op, WEFT_SEVERITY_ERROR, "the runtime has no call for this op");
            return false;
        }
        int64_t start = weft_analysis_op_start(analysis, op);
        if (start == WEFT_UNKNOWN)
            fputs(";\n", stdout);
        else
            printf("; /* cycles %" PRId64 " to %" PRId64 " */\n", start,
                   weft_analysis_op_end(analysis, op));
    }
    fputs("}\n", stdout);
    return true;
}

/* The planned functions are those whose waits are explicit; kernels' bodies are not among them. */
static const weft_op *next_planned(const weft_op *op)
{
    while (op && !(is(op, "func.func") && weft_attr_is_set(weft_op_attr(op, "weft.async"))))
        op = weft_op_walk_next(op, NULL);
    return op;
}

static bool print_module(const weft_analysis *analysis, const weft_module *module)
{
    const weft_op *first = next_planned(weft_block_first_op(weft_module_body(module)));
    fputs(runtime, stdout);
    for (const weft_op *func = first; func; func = next_planned(weft_op_walk_past(func, NULL))) {
        print_signature(func);
        fputs(";\n", stdout);
    }
    for (const weft_op *func = first; func; func = next_planned(weft_op_walk_past(func, NULL)))
        if (!print_function(analysis, func))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    weft_context *context = weft_context_create();
    weft_context_set_handler(context, weft_log_to_stream, stderr);

    weft_module *module = NULL;
    weft_analysis *analysis = NULL;
    if (weft_context_set_device(context, argc > 2 ? argv[2] : NULL) == WEFT_OK)
        module = weft_module_parse_file(context, argc > 1 ? argv[1] : "-");
    if (weft_module_run(module, argc > 3 ? argv[3] : "plan") == WEFT_OK)
        analysis = weft_analysis_create(module);
    bool printed = analysis && print_module(analysis, module) && fflush(stdout) == 0;

    weft_status status = weft_context_take_status(context);
    weft_analysis_destroy(analysis);
    weft_module_destroy(module);
    weft_context_destroy(context);
    return printed && status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
