/* The custom forms that no format can say, as mlir-opt prints them. The ops have been verified. */
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/printer.h"
#include "ir/type.h"

/* The keys that an op's syntax says by itself. */
#define IMPLIED(...) ((const char *const[]){__VA_ARGS__, NULL})

static void print_extras(wf_printer *p, const weft_op *op, const char *open,
                         const char *const *implied)
{
    wf_print_extras(p, open, (wf_extras){op->properties, op->attributes, implied});
}

static void print_symbol(wf_printer *p, const weft_op *op)
{
    wf_str name = wf_symbol_of(op);
    if (!name.data)
        return;
    wf_put_char(&p->writer.text, ' ');
    wf_print_symbol_name(p, op, name);
}

static void print_operand(wf_printer *p, const weft_op *op, const char *before, size_t index)
{
    wf_put(&p->writer.text, before);
    wf_print_operands(p, op, index, index + 1);
}

static void print_after(wf_printer *p, const char *before, const wf_term *term)
{
    wf_put(&p->writer.text, before);
    wf_print_term(p, term);
}

static void print_module(wf_printer *p, const weft_op *op)
{
    print_symbol(p, op);
    print_extras(p, op, " attributes {", wf_symbol_of(op).data ? IMPLIED("sym_name") : NULL);
    wf_put_char(&p->writer.text, ' ');
    p->print_region(p, wf_region(op, 0),
                    wf_body(op) && !wf_body(op)->label.length ? WF_IMPLIES_ENTRY : 0);
}

static void print_device(wf_printer *p, const weft_op *op)
{
    const wf_term *device = wf_attr(op, "device_attr");
    print_symbol(p, op);
    wf_put(&p->writer.text, " = ");
    size_t start = p->writer.text.length;
    wf_print_term(p, device);
    /* The op knows which attribute it holds, so only the body is written. */
    wf_str printed = wf_str_slice(wf_text_str(&p->writer.text), start, p->writer.text.length);
    if (wf_str_starts(printed, "#ttcore.device<") || wf_str_starts(printed, "#tt.device<")) {
        size_t name = wf_str_find(printed, "<");
        memmove(p->writer.text.data + start, printed.data + name, printed.length - name);
        p->writer.text.length -= name;
    }
    print_extras(p, op, " {", IMPLIED("sym_name", "device_attr"));
}

/* One of the dictionaries in a function's arg_attrs or res_attrs; NULL if it is empty. */
static const wf_term *attrs_at(const wf_term *list, size_t index)
{
    const wf_term *dictionary = list ? wf_as(wf_child(list, index), WF_DICTIONARY) : NULL;
    return dictionary && dictionary->child_count ? dictionary : NULL;
}

/* `names` is the block whose arguments the header introduces, or NULL. */
static void print_parameters(wf_printer *p, wf_terms types, const wf_term *attrs,
                             const weft_block *names)
{
    for (size_t i = 0; i < types.count; i++) {
        const weft_value *argument = names ? names->arguments.items[i] : NULL;
        wf_put(&p->writer.text, i ? ", " : "");
        if (argument && argument->name) {
            wf_put_value(&p->writer.text, argument);
            wf_put(&p->writer.text, ": ");
        }
        wf_print_term(p, types.items[i]);
        if (attrs_at(attrs, i))
            print_after(p, " ", attrs_at(attrs, i));
        if (argument)
            wf_print_location(p, wf_as_argument(argument)->location);
    }
}

static void print_function_results(wf_printer *p, const weft_op *op)
{
    wf_terms types = wf_function_results(wf_func_type(op));
    const wf_term *attrs = wf_as(wf_attr(op, "res_attrs"), WF_ARRAY);
    if (!types.count)
        return;
    bool bare = types.count == 1 && !attrs_at(attrs, 0) && !wf_as(types.items[0], WF_FUNCTION_TYPE);
    wf_put(&p->writer.text, bare ? " -> " : " -> (");
    print_parameters(p, types, attrs, NULL);
    wf_put(&p->writer.text, bare ? "" : ")");
}

static void print_function(wf_printer *p, const weft_op *op)
{
    wf_terms inputs = wf_function_inputs(wf_func_type(op));
    wf_str visibility = wf_string_value(wf_attr(op, "sym_visibility"));
    const weft_block *body = wf_body(op), *names = body ? body : wf_region(op, 0)->declared;
    if (names && (names->label.length || names->arguments.count != inputs.count))
        names = NULL;
    if (visibility.data) {
        wf_put_char(&p->writer.text, ' ');
        wf_put_str(&p->writer.text, visibility);
    }
    print_symbol(p, op);
    wf_put_char(&p->writer.text, '(');
    print_parameters(p, inputs, wf_as(wf_attr(op, "arg_attrs"), WF_ARRAY), names);
    wf_put_char(&p->writer.text, ')');
    print_function_results(p, op);
    print_extras(p, op, " attributes {",
                 IMPLIED("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"));
    if (body) {
        wf_put_char(&p->writer.text, ' ');
        p->print_region(p, wf_region(op, 0), names ? WF_IMPLIES_ENTRY : 0);
    }
}

static void print_loop(wf_printer *p, const weft_op *op)
{
    weft_value *const *variables = wf_body(op)->arguments.items;
    wf_put(&p->writer.text, wf_attr(op, "unsignedCmp") ? " unsigned " : " ");
    wf_put_value(&p->writer.text, variables[0]);
    print_operand(p, op, " = ", 0);
    print_operand(p, op, " to ", 1);
    print_operand(p, op, " step ", 2);
    for (size_t i = 0; i < op->result_count; i++) {
        wf_put(&p->writer.text, i ? ", " : " iter_args(");
        wf_put_value(&p->writer.text, variables[i + 1]);
        print_operand(p, op, " = ", WF_FOR_CONTROL_OPERANDS + i);
    }
    if (op->result_count) {
        wf_put(&p->writer.text, ") -> ");
        wf_print_result_types(p, op, true);
    }
    if (variables[0]->type->kind != WF_INDEX_TYPE)
        print_after(p, " : ", variables[0]->type);
    wf_put_char(&p->writer.text, ' ');
    p->print_region(p, wf_region(op, 0), WF_IMPLIES_ENTRY | WF_IMPLIES_YIELD);
    print_extras(p, op, " {", IMPLIED("unsignedCmp"));
}

void wf_print_custom(wf_printer *p, const weft_op *op)
{
    if (wf_has_trait(op, WF_IS_MODULE))
        print_module(p, op);
    else if (wf_code(op) == WF_OP_DEVICE)
        print_device(p, op);
    else if (wf_code(op) == WF_OP_FUNC)
        print_function(p, op);
    else
        print_loop(p, op);
}
