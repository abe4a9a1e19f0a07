/* Plans a graph, and prints it as C: a list of calls into a runtime that starts copies, waits for
 * them and runs kernels. A stepper follows the loops, so the list has the calls of each trip, with
 * the buffers and offsets of that trip. A runtime that steps as it runs can also follow
 * offsets that are loaded from memory, with weft_stepper_set_integer; this list cannot.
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
    "rt_view rt_bytes(rt_view buffer, long long shift, const char *element);\n"
    "rt_view rt_integer(long long value);\n"
    "rt_view rt_literal(const char *text);\n"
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

static void assign(const weft_value *value)
{
    fputs("    ", stdout);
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

/* The storage that the memref's offsets count from. A memref.view makes that of some bytes. */
static void print_storage(const weft_stepper *stepper, const weft_value *memref)
{
    const weft_value *buffer = weft_stepper_buffer(stepper, memref);
    const weft_type *element = weft_type_element(weft_value_type(memref));
    int64_t shift = weft_stepper_shift(stepper, memref);
    if (!shift && weft_type_equal(element, weft_type_element(weft_value_type(buffer)))) {
        print_value(buffer);
        return;
    }
    fputs("rt_bytes(", stdout);
    print_value(buffer);
    printf(", %" PRId64 ", ", shift);
    print_string(weft_type_text(element));
    putchar(')');
}

static void print_slice(const weft_stepper *stepper, const weft_value *memref, int64_t offset,
                        size_t rank, const int64_t *sizes, const int64_t *strides)
{
    fputs("rt_slice(", stdout);
    print_storage(stepper, memref);
    printf(", %" PRId64 ", %zu", offset, rank);
    print_dims(sizes, rank);
    print_dims(strides, rank);
    putchar(')');
}

/* Whatever ops and trips led to a memref, the stepper says where it lies in which buffer. */
static bool print_view(const weft_stepper *stepper, const weft_value *memref)
{
    const weft_type *type = weft_value_type(memref);
    const weft_value *buffer = weft_stepper_buffer(stepper, memref);
    int64_t sizes[MAX_RANK], strides[MAX_RANK], offset;
    if (!weft_stepper_view(stepper, memref, sizes, strides, &offset))
        return false;
    bool is_known = offset != WEFT_UNKNOWN, is_static = weft_type_layout(type) == NULL;
    for (size_t i = 0; i < weft_type_rank(type); i++) {
        is_known &= sizes[i] != WEFT_UNKNOWN && strides[i] != WEFT_UNKNOWN;
        is_static &= weft_type_dim(type, i) != WEFT_UNKNOWN;
    }
    bool is_whole = memref == buffer || (is_static && !weft_stepper_shift(stepper, memref) &&
                                         weft_type_equal(type, weft_value_type(buffer)));
    if (is_whole)
        print_value(buffer);
    else if (is_known)
        print_slice(stepper, memref, offset, weft_type_rank(type), sizes, strides);
    return is_whole || is_known;
}

static bool print_operand(const weft_stepper *stepper, const weft_value *value)
{
    if (weft_stepper_buffer(stepper, value))
        return print_view(stepper, value);
    if (weft_stepper_integer(stepper, value) == WEFT_UNKNOWN)
        print_value(value);
    else
        printf("rt_integer(%" PRId64 ")", weft_stepper_integer(stepper, value));
    return true;
}

static bool print_operands(const weft_stepper *stepper, const weft_op *op)
{
    bool printed = true;
    fputs(weft_op_operand_count(op) ? "(views){" : "(views){0", stdout);
    for (size_t i = 0; i < weft_op_operand_count(op); i++) {
        fputs(i ? ", " : "", stdout);
        printed &= print_operand(stepper, weft_op_operand(op, i));
    }
    putchar('}');
    return printed;
}

static bool print_alloc(const weft_stepper *stepper, const weft_op *op)
{
    const weft_value *buffer = weft_op_result(op, 0);
    int64_t address = weft_stepper_address(stepper, buffer);
    assign(buffer);
    if (address == WEFT_UNKNOWN)
        fputs("rt_allocate(", stdout);
    else
        printf("rt_in_l1(%" PRId64 ", ", address);
    print_string(weft_type_text(weft_value_type(buffer)));
    putchar(')');
    return weft_op_operand_count(op) == 0;
}

/* A weft.dma has offsets, sizes and strides of its own; a contiguous one has no strides. */
static bool print_side(const weft_stepper *stepper, const weft_op *copy, size_t side)
{
    static const int64_t unit_stride[] = {1};
    const int64_t *sizes, *strides;
    size_t rank, stride_count;
    if (!weft_attr_as_ints(weft_op_attr(copy, "sizes"), &sizes, &rank))
        return print_view(stepper, weft_op_operand(copy, side));
    if (!weft_attr_as_ints(weft_op_attr(copy, side ? "dst_strides" : "src_strides"), &strides,
                           &stride_count))
        strides = unit_stride;
    print_slice(stepper, weft_op_operand(copy, side),
                number(copy, side ? "dst_offset" : "src_offset"), rank, sizes, strides);
    return true;
}

static bool print_copy(const weft_stepper *stepper, const weft_op *op)
{
    fputs("    rt_start_copy(", stdout);
    bool printed = print_side(stepper, op, 0);
    fputs(", ", stdout);
    printed &= print_side(stepper, op, 1);
    putchar(')');
    return printed;
}

/* A linalg op on buffers is a kernel too, which writes its last operands. */
static bool print_compute(const weft_analysis *analysis, const weft_stepper *stepper,
                          const weft_op *op)
{
    const char *body = weft_attr_as_symbol(weft_op_attr(op, "body"), 0),
               *kernel = weft_attr_as_string(weft_op_attr(op, "kernel"), NULL);
    size_t outs = 0;
    for (size_t i = 0; i < weft_analysis_access_count(analysis, op); i++)
        outs += weft_analysis_access_kind(analysis, op, i) == WEFT_ACCESS_WRITE;
    fputs("    rt_run(", stdout);
    print_string(body ? body : kernel ? kernel : weft_op_name(op));
    printf(", %zu, %zu, ", weft_op_operand_count(op), outs);
    bool printed = print_operands(stepper, op);
    putchar(')');
    return printed;
}

/* A runtime may keep the results of a call that is marked weft.cached, and skip it next time. */
static bool print_call(const weft_stepper *stepper, const weft_op *op)
{
    print_identifier("    run_", weft_attr_as_symbol(weft_op_attr(op, "callee"), 0));
    putchar('(');
    bool printed = print_operands(stepper, op);
    fputs(", (rt_view *const[]){", stdout);
    for (size_t i = 0; i < weft_op_result_count(op); i++) {
        putchar('&');
        print_value(weft_op_result(op, i));
        fputs(", ", stdout);
    }
    fputs("0})", stdout);
    return printed;
}

static bool print_return(const weft_stepper *stepper, const weft_op *op)
{
    bool printed = true;
    for (size_t i = 0; i < weft_op_operand_count(op); i++) {
        printf("    *out[%zu] = ", i);
        printed &= print_operand(stepper, weft_op_operand(op, i));
        fputs(";\n", stdout);
    }
    fputs("    return", stdout);
    return printed;
}

static void print_named(const weft_op *op, const char *function, const char *name)
{
    assign(weft_op_result(op, 0));
    printf("%s(", function);
    print_string(name);
    putchar(')');
}

/* Prints a statement without its semicolon. False for an op that the runtime has no call for. */
static bool print_op(const weft_analysis *analysis, const weft_stepper *stepper, const weft_op *op)
{
    weft_effect effect = weft_op_effect(op);
    if (effect == WEFT_EFFECT_ALLOC)
        return print_alloc(stepper, op);
    if (effect == WEFT_EFFECT_COPY && weft_op_operand_count(op) == 2 && !is(op, "weft.copy_region"))
        return print_copy(stepper, op);
    if (effect == WEFT_EFFECT_COMPUTE)
        return print_compute(analysis, stepper, op);
    if (is(op, "func.call"))
        return print_call(stepper, op);
    if (is(op, "func.return"))
        return print_return(stepper, op);
    if (effect == WEFT_EFFECT_DEALLOC) {
        fputs("    rt_free(", stdout);
        print_value(weft_stepper_buffer(stepper, weft_op_operand(op, 0)));
        putchar(')');
    } else if (is(op, "weft.wait")) {
        printf("    rt_wait(%" PRId64 ")", number(op, "pending"));
    } else if (is(op, "memref.get_global")) {
        print_named(op, "rt_constant", weft_attr_as_symbol(weft_op_attr(op, "name"), 0));
    } else if (is(op, "arith.constant")) {
        print_named(op, "rt_literal", weft_attr_text(weft_op_attr(op, "value")));
    } else {
        return false;
    }
    return true;
}

static void print_signature(const weft_op *func)
{
    print_identifier("void run_", weft_attr_as_string(weft_op_attr(func, "sym_name"), NULL));
    fputs("(views in, rt_view *const out[])", stdout);
}

static bool has_variables(const weft_op *op)
{
    if (!is(op, "arith.constant"))
        return is(op, "memref.alloc") || is(op, "memref.get_global") || is(op, "func.call");
    return weft_type_kind_of(weft_value_type(weft_op_result(op, 0))) == WEFT_TYPE_FLOAT;
}

/* An alloc in a loop assigns its variable on each trip, so all are declared at the top. */
static void print_variables(const weft_op *func)
{
    const weft_block *body = weft_op_body(func);
    for (size_t i = 0; i < weft_block_argument_count(body); i++) {
        fputs("    rt_view ", stdout);
        print_value(weft_block_argument(body, i));
        printf(" = in[%zu];\n", i);
    }
    for (const weft_op *op = func; op; op = weft_op_walk_next(op, func))
        for (size_t i = 0; has_variables(op) && i < weft_op_result_count(op); i++) {
            fputs("    rt_view ", stdout);
            print_value(weft_op_result(op, i));
            fputs(";\n", stdout);
        }
}

/* Two blocks may each have a value of one name, but a name that is set differs from all others. */
static void rename_inner_variables(const weft_module *module)
{
    for (weft_op *op = weft_block_first_op(weft_module_body(module)); op;
         op = weft_op_walk_next(op, NULL)) {
        bool is_inner =
            has_variables(op) && weft_op_parent(op) && !is(weft_op_parent(op), "func.func");
        for (size_t i = 0; is_inner && i < weft_op_result_count(op); i++)
            weft_value_set_name(weft_op_result(op, i), "inner");
    }
}

static bool print_function(const weft_analysis *analysis, weft_op *func)
{
    putchar('\n');
    print_signature(func);
    fputs("\n{\n", stdout);
    print_variables(func);
    weft_stepper *stepper = weft_stepper_create(func);
    const weft_op *op, *last = NULL;
    while ((op = weft_stepper_next(stepper)) && print_op(analysis, stepper, op)) {
        /* Within a loop, an analysis has only the times of the first trip. */
        int64_t start = weft_analysis_op_start(analysis, op);
        if (start == WEFT_UNKNOWN || weft_op_parent(op) != func)
            fputs(";\n", stdout);
        else
            printf("; /* cycles %" PRId64 " to %" PRId64 " */\n", start,
                   weft_analysis_op_end(analysis, op));
        last = op;
    }
    weft_stepper_destroy(stepper);
    if (op)
        weft_op_diagnose(op, WEFT_SEVERITY_ERROR, "the runtime has no call for this op%s",
                         weft_op_result_count(op) ? ", whose result is known only as it runs" : "");
    fputs("}\n", stdout);
    return last && is(last, "func.return");
}

/* The planned functions are those whose waits are explicit; kernels' bodies are not among them. */
static weft_op *next_planned(weft_op *op)
{
    while (op && !(is(op, "func.func") && weft_attr_is_set(weft_op_attr(op, "weft.async"))))
        op = weft_op_walk_next(op, NULL);
    return op;
}

static bool print_module(const weft_analysis *analysis, const weft_module *module)
{
    weft_op *first = next_planned(weft_block_first_op(weft_module_body(module)));
    fputs(runtime, stdout);
    for (weft_op *func = first; func; func = next_planned(weft_op_walk_past(func, NULL))) {
        print_signature(func);
        fputs(";\n", stdout);
    }
    for (weft_op *func = first; func; func = next_planned(weft_op_walk_past(func, NULL)))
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
    if (weft_module_run(module, argc > 3 ? argv[3] : "plan") == WEFT_OK) {
        rename_inner_variables(module);
        analysis = weft_analysis_create(module);
    }
    bool printed = analysis && print_module(analysis, module) && fflush(stdout) == 0;

    weft_status status = weft_context_take_status(context);
    weft_analysis_destroy(analysis);
    weft_module_destroy(module);
    weft_context_destroy(context);
    return printed && status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
