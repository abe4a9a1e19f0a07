/* The custom forms, as mlir-opt prints them. The ops have been verified. */
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/printer.h"
#include "ir/type.h"

/* The keys that an op's syntax says by itself. */
#define IMPLIED(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_implied(const wf_term *entry, const char *const *implied)
{
    for (; implied && *implied; implied++)
        if (wf_str_is(wf_entry_key(entry), *implied))
            return true;
    return false;
}

/* The other properties and attributes in one dictionary, if there are any. */
static void print_extras(wf_printer *p, const weft_op *op, const char *open,
                         const char *const *implied)
{
    const wf_term *const dictionaries[] = {op->properties, op->attributes};
    bool any = false;
    for (size_t i = 0; i < WF_COUNT_OF(dictionaries); i++) {
        wf_terms entries = wf_entries(dictionaries[i]);
        WF_EACH (const wf_term *const, entry, entries) {
            if (is_implied(*entry, implied))
                continue;
            wf_put(&p->out, any ? ", " : open);
            wf_print_term(p, *entry);
            any = true;
        }
    }
    if (any)
        wf_put_char(&p->out, '}');
}

static void print_symbol(wf_printer *p, const weft_op *op)
{
    wf_str name = wf_symbol_of(op);
    if (!name.data)
        return;
    wf_put_char(&p->out, ' ');
    if (op->syntax && wf_str_equal(wf_symbol_name(op->syntax, 0), name))
        wf_put_term(&p->out, op->syntax);
    else
        wf_put_symbol(&p->out, name);
}

static void print_operand(wf_printer *p, const weft_op *op, const char *before, size_t index)
{
    wf_put(&p->out, before);
    wf_print_operands(p, op, index, index + 1);
}

static void print_operand_list(wf_printer *p, const weft_op *op, const char *open, size_t first,
                               size_t end, const char *close)
{
    wf_put(&p->out, open);
    wf_print_operands(p, op, first, end);
    wf_put(&p->out, close);
}

static void print_after(wf_printer *p, const char *before, const wf_term *term)
{
    wf_put(&p->out, before);
    wf_print_term(p, term);
}

static void print_module(wf_printer *p, const weft_op *op)
{
    print_symbol(p, op);
    print_extras(p, op, " attributes {", wf_symbol_of(op).data ? IMPLIED("sym_name") : NULL);
    wf_put_char(&p->out, ' ');
    wf_print_region(p, op->regions[0], wf_body(op) && !wf_body(op)->label.length);
}

static void print_device(wf_printer *p, const weft_op *op)
{
    const wf_term *device = wf_attr(op, "device_attr");
    print_symbol(p, op);
    wf_put(&p->out, " = ");
    size_t start = p->out.length;
    wf_print_term(p, device);
    /* The op knows which attribute it holds, so only the body is written. */
    wf_str printed = wf_str_slice(wf_text_str(&p->out), start, p->out.length);
    if (wf_str_starts(printed, "#ttcore.device<") || wf_str_starts(printed, "#tt.device<")) {
        size_t name = wf_str_find(printed, "<");
        memmove(p->out.data + start, printed.data + name, printed.length - name);
        p->out.length -= name;
    }
    print_extras(p, op, " {", IMPLIED("sym_name", "device_attr"));
}

/* One of the dictionaries in a function's arg_attrs or res_attrs; NULL if it is empty. */
static const wf_term *attrs_at(const wf_term *list, size_t index)
{
    const wf_term *dictionary = list ? wf_as(wf_child(list, index), WF_DICTIONARY) : NULL;
    return dictionary && dictionary->children.count ? dictionary : NULL;
}

/* `names` is the block whose arguments the header introduces, or NULL. */
static void print_parameters(wf_printer *p, wf_terms types, const wf_term *attrs,
                             const weft_block *names)
{
    for (size_t i = 0; i < types.count; i++) {
        const weft_value *argument = names ? names->arguments.items[i] : NULL;
        wf_put(&p->out, i ? ", " : "");
        if (argument && argument->name.length) {
            wf_put_value(&p->out, argument);
            wf_put(&p->out, ": ");
        }
        wf_print_term(p, types.items[i]);
        if (attrs_at(attrs, i))
            print_after(p, " ", attrs_at(attrs, i));
        if (argument)
            wf_print_location(p, argument->location);
    }
}

static void print_function_results(wf_printer *p, const weft_op *op)
{
    wf_terms types = wf_function_results(wf_func_type(op));
    const wf_term *attrs = wf_as(wf_attr(op, "res_attrs"), WF_ARRAY);
    if (!types.count)
        return;
    bool bare = types.count == 1 && !attrs_at(attrs, 0) && !wf_as(types.items[0], WF_FUNCTION_TYPE);
    wf_put(&p->out, bare ? " -> " : " -> (");
    print_parameters(p, types, attrs, NULL);
    wf_put(&p->out, bare ? "" : ")");
}

static void print_function(wf_printer *p, const weft_op *op)
{
    wf_terms inputs = wf_function_inputs(wf_func_type(op));
    wf_str visibility = wf_string_value(wf_attr(op, "sym_visibility"));
    const weft_block *body = wf_body(op), *names = body ? body : op->regions[0]->declared;
    if (names && (names->label.length || names->arguments.count != inputs.count))
        names = NULL;
    if (visibility.data) {
        wf_put_char(&p->out, ' ');
        wf_put_str(&p->out, visibility);
    }
    print_symbol(p, op);
    wf_put_char(&p->out, '(');
    print_parameters(p, inputs, wf_as(wf_attr(op, "arg_attrs"), WF_ARRAY), names);
    wf_put_char(&p->out, ')');
    print_function_results(p, op);
    print_extras(p, op, " attributes {",
                 IMPLIED("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"));
    if (body) {
        wf_put_char(&p->out, ' ');
        wf_print_region(p, op->regions[0], names != NULL);
    }
}

static void print_terminator(wf_printer *p, const weft_op *op)
{
    print_extras(p, op, " {", NULL);
    if (!op->operand_count)
        return;
    print_operand_list(p, op, " ", 0, op->operand_count, " : ");
    wf_print_operand_types(p, op);
}

static void print_call(wf_printer *p, const weft_op *op)
{
    bool cached = wf_code(op) == WF_OP_LOAD_CACHED;
    print_after(p, cached ? "(" : " ", wf_resolve(wf_attr(op, "callee")));
    print_operand_list(p, op, cached ? ", [" : "(", 0, op->operand_count, cached ? "])" : ")");
    print_extras(p, op, " {", IMPLIED("callee"));
    wf_print_signature(p, op);
}

static void print_loop(wf_printer *p, const weft_op *op)
{
    weft_value *const *variables = wf_body(op)->arguments.items;
    wf_put(&p->out, wf_attr(op, "unsignedCmp") ? " unsigned " : " ");
    wf_put_value(&p->out, variables[0]);
    print_operand(p, op, " = ", 0);
    print_operand(p, op, " to ", 1);
    print_operand(p, op, " step ", 2);
    for (size_t i = 0; i < op->result_count; i++) {
        wf_put(&p->out, i ? ", " : " iter_args(");
        wf_put_value(&p->out, variables[i + 1]);
        print_operand(p, op, " = ", WF_FOR_CONTROL_OPERANDS + i);
    }
    if (op->result_count) {
        wf_put(&p->out, ") -> (");
        wf_print_result_types(p, op);
        wf_put_char(&p->out, ')');
    }
    if (variables[0]->type->kind != WF_INDEX_TYPE)
        print_after(p, " : ", variables[0]->type);
    wf_put_char(&p->out, ' ');
    wf_print_region(p, op->regions[0], true);
    print_extras(p, op, " {", IMPLIED("unsignedCmp"));
}

/* memref.alloc and tensor.empty. Only the first has symbols after its sizes. */
static void print_allocation(wf_printer *p, const weft_op *op)
{
    bool is_alloc = wf_code(op) == WF_OP_ALLOC;
    wf_ints segments = WF_NO_INTS;
    size_t sizes = op->operand_count;
    if (is_alloc && sizes && wf_int_list(wf_attr(op, "operandSegmentSizes"), &segments))
        sizes = (size_t)segments.items[0];
    print_operand_list(p, op, "(", 0, sizes, ")");
    if (sizes < op->operand_count)
        print_operand_list(p, op, "[", sizes, op->operand_count, "]");
    print_extras(p, op, " {", is_alloc ? IMPLIED("operandSegmentSizes") : NULL);
    print_after(p, " : ", op->results[0].type);
}

/* [1, %i, 2]: each dynamic item is the operand at *next. */
static void print_mixed_list(wf_printer *p, const weft_op *op, const char *before, const char *key,
                             size_t *next)
{
    wf_ints items = wf_op_ints(op, key);
    wf_put(&p->out, before);
    wf_put_char(&p->out, '[');
    for (size_t i = 0; i < items.count; i++) {
        wf_put(&p->out, i ? ", " : "");
        if (items.items[i] == WF_UNKNOWN)
            print_operand(p, op, "", (*next)++);
        else
            wf_put_int(&p->out, items.items[i]);
    }
    wf_put_char(&p->out, ']');
}

static void print_view_types(wf_printer *p, const weft_op *op, const char *between)
{
    print_after(p, " : ", wf_operand_type(op, 0));
    print_after(p, between, op->results[0].type);
}

static void print_strided_view(wf_printer *p, const weft_op *op)
{
    bool named = wf_code(op) == WF_OP_REINTERPRET_CAST;
    size_t next = 1;
    print_operand(p, op, " ", 0);
    print_mixed_list(p, op, named ? " to offset: " : "", "static_offsets", &next);
    print_mixed_list(p, op, named ? ", sizes: " : " ", "static_sizes", &next);
    print_mixed_list(p, op, named ? ", strides: " : " ", "static_strides", &next);
    print_extras(
        p, op, " {",
        IMPLIED("operandSegmentSizes", "static_offsets", "static_sizes", "static_strides"));
    print_view_types(p, op, " to ");
}

static void print_reshape(wf_printer *p, const weft_op *op)
{
    size_t next = 1;
    print_operand(p, op, " ", 0);
    print_after(p, " ", wf_resolve(wf_attr(op, "reassociation")));
    if (wf_code(op) == WF_OP_EXPAND_SHAPE) {
        print_mixed_list(p, op, " output_shape ", "static_output_shape", &next);
        print_extras(p, op, " {", IMPLIED("reassociation", "static_output_shape"));
    } else {
        print_extras(p, op, " {", IMPLIED("reassociation"));
    }
    print_view_types(p, op, " into ");
}

/* memref.dealloc, copy and cast: the operands, then one type or "one to another". */
static void print_plain_memref_op(wf_printer *p, const weft_op *op)
{
    print_operand_list(p, op, " ", 0, op->operand_count, "");
    print_extras(p, op, " {", NULL);
    print_after(p, " : ", wf_operand_type(op, 0));
    if (wf_code(op) != WF_OP_DEALLOC)
        print_after(p, " to ", op->result_count ? op->results[0].type : wf_operand_type(op, 1));
}

void wf_print_custom(wf_printer *p, const weft_op *op)
{
    switch (wf_code(op)) {
    case WF_OP_MODULE:
    case WF_OP_DEVICE_MODULE:
    case WF_OP_CPU_MODULE:
        print_module(p, op);
        break;
    case WF_OP_DEVICE:
        print_device(p, op);
        break;
    case WF_OP_FUNC:
        print_function(p, op);
        break;
    case WF_OP_RETURN:
    case WF_OP_YIELD:
        print_terminator(p, op);
        break;
    case WF_OP_CALL:
    case WF_OP_LOAD_CACHED:
        print_call(p, op);
        break;
    case WF_OP_CONSTANT:
        print_extras(p, op, " {", IMPLIED("value"));
        print_after(p, " ", wf_attr(op, "value"));
        break;
    case WF_OP_FOR:
        print_loop(p, op);
        break;
    case WF_OP_EMPTY:
    case WF_OP_ALLOC:
        print_allocation(p, op);
        break;
    case WF_OP_SUBVIEW:
    case WF_OP_REINTERPRET_CAST:
        print_strided_view(p, op);
        break;
    case WF_OP_COLLAPSE_SHAPE:
    case WF_OP_EXPAND_SHAPE:
        print_reshape(p, op);
        break;
    default:
        print_plain_memref_op(p, op);
    }
}
