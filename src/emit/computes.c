/* A compute calls the kernel that weft writes for its body, or else a function of the user's. */
#include "emit/emitter.h"

#include "dialect/weft/weft.h"
#include "emit/names.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"
#include "schedule/in_flight.h"

/* An operand is a view, or else a scalar. */
typedef struct operand {
    const weft_value *value;
    const wf_c_view *view;
    const wf_scalar *scalar;
} operand;

typedef struct compute {
    const weft_op *op;
    operand *operands;
    size_t count, outs;
} compute;

static const char *argument_text(wf_c_emitter *e, const operand *o)
{
    return o->view ? wf_c_pointer(e, o->view) : wf_c_text(e, o->scalar);
}

static const char *storage_name(const wf_c_emitter *e, const operand *o)
{
    return wf_spell_value(e->arena, o->view ? wf_root_of(e->buffers, o->value)->value : o->value);
}

/* Such as "%x, %w -> %y". */
static const char *flow_of(const wf_c_emitter *e, const compute *c)
{
    wf_text text = {.arena = e->arena};
    for (size_t i = 0; i < c->count; i++)
        if (c->operands[i].view)
            wf_putf(&text, "%s%s",
                    i == c->count - c->outs ? (text.length ? " -> " : "-> ")
                    : text.length           ? ", "
                                            : "",
                    storage_name(e, &c->operands[i]));
    return wf_comment_text(e->arena, wf_text_c(&text));
}

/* ---- weft's kernels ---- */

/* False if a size or a stride is dynamic. */
static bool describe_call(wf_c_emitter *e, const compute *c, wf_kernel_call *call)
{
    wf_kernel_operand *operands = WF_NEW_ARRAY(e->arena, wf_kernel_operand, c->count);
    *call = (wf_kernel_call){call->body, operands, c->count, c->outs,
                             call->body ? wf_compute_scratch(c->op) : 0};
    for (size_t i = 0; i < c->count; i++) {
        const wf_c_view *view = c->operands[i].view;
        operands[i] = (wf_kernel_operand){c->operands[i].value->type, .alias = i};
        if (!view)
            continue;
        int64_t *strides = WF_NEW_ARRAY(e->arena, int64_t, 2 * view->rank),
                *sizes = strides + view->rank;
        for (size_t dim = 0; dim < view->rank; dim++) {
            if (!wf_is_constant(view->strides[dim]) || !wf_is_constant(view->sizes[dim]))
                return false;
            sizes[dim] = view->sizes[dim]->low;
            strides[dim] = sizes[dim] > 1 ? view->strides[dim]->low : 0;
        }
        operands[i].strides = (wf_ints){strides, view->rank};
        if (!call->body)
            operands[i].type = wf_buffer_type(e->printer.module, (wf_ints){sizes, view->rank},
                                              wf_element_type(operands[i].type), WF_SPACE_DRAM);
        if (view->literal && wf_is_integer(view->origin, 0) && wf_is_constant(view->offset) &&
            view->element_bytes == (int64_t)wf_number_bytes(view->literal->type) &&
            strcmp(wf_c_element_type(view->value->type), wf_facts_of(view->literal->type).c_name) ==
                0) {
            operands[i].literal = view->literal;
            operands[i].offset = view->offset->low;
        }
        for (size_t out = c->count - c->outs; out < c->count; out++)
            if (out > i && wf_same_address(e, view, c->operands[out].view))
                operands[i].alias = out;
    }
    return true;
}

static wf_str short_name(const weft_op *op)
{
    wf_str name =
        wf_code(op) == WF_OP_COMPUTE ? wf_string_value(wf_compute_kernel(op)) : WF_STR("cast");
    if (wf_str_find(name, ".") < name.length)
        wf_str_split(&name, '.');
    return name;
}

static wf_kernel_label *label_for(wf_c_emitter *e, const compute *c, const weft_op *body)
{
    const operand *result = &c->operands[c->count - 1];
    wf_text comment = {.arena = e->arena};
    for (const weft_op *op = body ? wf_body(body)->first : NULL; op && op->next; op = op->next)
        if (op->operand_count && op->result_count && wf_is_tensor(wf_result(op, 0)->type))
            wf_putf(&comment, "%s%s", comment.length ? ", " : "", op->name->full);
    wf_putf(&comment, "%s: %s of %s", comment.length ? "" : "A copy",
            wf_spell_shape(e->arena, wf_shape(result->value->type)), storage_name(e, result));
    const char *hint =
        wf_format(e->arena, "%.*s %s", WF_STR_ARG(short_name(c->op)), storage_name(e, result));
    wf_kernel_label label = {wf_c_name(&e->names, "k_", wf_str_of(hint)),
                             wf_comment_text(e->arena, wf_text_c(&comment)), false};
    return wf_duplicate(e->arena, &label, sizeof label);
}

static void call_kernel(wf_c_emitter *e, const compute *c, const weft_op *body,
                        const wf_c_kernel *kernel)
{
    if (!kernel->arguments.count)
        return;
    if (!kernel->pattern->user)
        kernel->pattern->user = label_for(e, c, body);
    wf_text arguments = {.arena = e->arena};
    WF_EACH (const wf_kernel_argument, argument, kernel->arguments) {
        wf_put(&arguments, arguments.length ? ", " : "");
        if (argument->literal) {
            wf_put(&arguments, wf_name_constant(&e->constants, argument->literal, true));
        } else if (argument->operand < c->count) {
            wf_put(&arguments, argument_text(e, &c->operands[argument->operand]));
        } else {
            wf_put(&arguments, "(int8_t *)l1");
            *wf_map_slot(&e->into->used, WF_STR("l1")) = e;
        }
    }
    wf_c_statement *call = wf_add_line(e, "%s", wf_text_c(&arguments));
    call->kernel = kernel;
    call->comment = flow_of(e, c);
    call->is_step = true;
}

/* ---- The user's ---- */

/* Each operand is a pointer or a number. A dynamic size or stride follows its buffer. */
static void put_user_operand(wf_c_emitter *e, const compute *c, size_t index, wf_text *parameters,
                             wf_text *arguments)
{
    const operand *o = &c->operands[index];
    size_t ins = c->count - c->outs;
    const char *name = index < ins ? wf_format(e->arena, "in%zu", index)
                                   : wf_format(e->arena, "out%zu", index - ins),
               *comma = index ? ", " : "";
    wf_putf(arguments, "%s%s", comma, argument_text(e, o));
    if (!o->view) {
        wf_putf(parameters, "%s%s %s", comma, wf_facts_of(o->scalar->type).c_name, name);
        return;
    }
    wf_putf(parameters, "%s%s%s *%s", comma, index < ins ? "const " : "",
            wf_c_element_type(o->value->type), name);
    int64_t strides[WF_MAX_RANK], offset;
    bool has_strides = wf_memref_strides(o->value->type, strides, &offset);
    for (size_t i = 0; i < 2 * o->view->rank; i++) {
        size_t dim = i % o->view->rank;
        bool is_size = i == dim;
        if (is_size ? wf_shape(o->value->type).items[dim] != WF_UNKNOWN
                    : has_strides && strides[dim] != WF_UNKNOWN)
            continue;
        wf_putf(parameters, ", ptrdiff_t %s_%s%zu", name, is_size ? "size" : "stride", dim);
        wf_putf(arguments, ", %s",
                wf_c_text(e, is_size ? o->view->sizes[dim] : o->view->strides[dim]));
    }
}

/* Its type, less where it lies. */
static const char *layout_of(wf_c_emitter *e, const operand *o)
{
    if (!o->view)
        return wf_spell(e->arena, o->value->type);
    wf_text text = {.arena = e->arena};
    wf_put_shape(&text, wf_shape(o->value->type));
    wf_putf(&text, "%s%s", o->view->rank ? "x" : "",
            wf_spell(e->arena, wf_element_type(o->value->type)));
    int64_t strides[WF_MAX_RANK], offset;
    bool has_strides = wf_memref_strides(o->value->type, strides, &offset);
    for (size_t dim = 0; dim < o->view->rank; dim++) {
        wf_put(&text, dim ? " " : ", strides ");
        wf_put_extent(&text, has_strides ? strides[dim] : WF_UNKNOWN);
    }
    return wf_text_c(&text);
}

/* Returns whether the function is new. */
static bool call_user(wf_c_emitter *e, const compute *c, const weft_op *body)
{
    wf_text parameters = {.arena = e->arena}, arguments = {.arena = e->arena},
            about = {.arena = e->arena};
    const wf_term *params = wf_compute_params(c->op);
    wf_putf(&about, "/* %s",
            wf_comment_text(e->arena, wf_spell(e->arena, wf_compute_kernel(c->op))));
    if (body)
        wf_putf(&about, ", as @%s does",
                wf_comment_text(e->arena, wf_str_c(e->arena, wf_symbol_of(body))));
    else if (params)
        wf_putf(&about, " with %s", wf_comment_text(e->arena, wf_spell(e->arena, params)));
    for (size_t i = 0; i < c->count; i++) {
        put_user_operand(e, c, i, &parameters, &arguments);
        wf_putf(&about, "\n *   %s", wf_comment_text(e->arena, layout_of(e, &c->operands[i])));
    }
    const char *key = wf_format(e->arena, "%u %u %s %s", body ? body->id : 0,
                                params && !body ? wf_canonical(params)->id : 0, wf_text_c(&about),
                                wf_text_c(&parameters));
    void **name = wf_map_slot(&e->user_functions, wf_str_of(key));
    bool is_new = !*name;
    if (is_new) {
        *name = (void *)wf_c_name(&e->names, wf_format(e->arena, "%s_user_", e->prefix),
                                  short_name(c->op));
        wf_putf(&e->declarations, "%s */\nvoid %s(%s);\n", wf_text_c(&about), (const char *)*name,
                c->count ? wf_text_c(&parameters) : "void");
    }
    wf_c_statement *call = wf_add_line(e, "%s(%s);", (const char *)*name, wf_text_c(&arguments));
    call->comment = flow_of(e, c);
    call->is_step = true;
    return is_new;
}

/* The tiles of one op may differ in shape, and so have several bodies. */
static bool is_first_at_its_place(wf_c_emitter *e, const weft_op *op)
{
    const char *key =
        wf_format(e->arena, "%u %s", wf_op_line(op), wf_spell(e->arena, wf_compute_kernel(op)));
    void **seen = wf_map_slot(&e->warned, wf_str_of(key));
    bool is_first = !*seen;
    *seen = (void *)op;
    return is_first;
}

/* ---- Ops ---- */

bool wf_emit_c_cast(wf_c_emitter *e, const weft_op *op, const wf_c_view *source,
                    const wf_c_view *target)
{
    compute c = {op, (operand[]){{source->value, source, NULL}, {target->value, target, NULL}}, 2,
                 1};
    wf_pin_view(source);
    wf_pin_view(target);
    if (e->is_dry)
        return true;
    wf_kernel_call call = {.body = NULL};
    const wf_c_kernel *kernel =
        describe_call(e, &c, &call) ? wf_kernel_for(&e->kernels, &call) : NULL;
    if (!kernel || !kernel->pattern)
        return wf_op_error(op, "cannot emit C for this copy that casts: it %s",
                           kernel ? kernel->why : "has a dynamic size or stride");
    call_kernel(e, &c, NULL, kernel);
    return true;
}

bool wf_emit_c_compute(wf_c_emitter *e, const weft_op *op)
{
    compute c = {op, WF_NEW_ARRAY(e->arena, operand, op->operand_count), op->operand_count,
                 op->operand_count - wf_compute_in_count(op)};
    for (size_t i = 0; i < c.count; i++) {
        operand *o = &c.operands[i];
        *o = (operand){wf_operand(op, i), wf_c_view_of(e, wf_operand(op, i)), NULL};
        o->scalar = o->view ? NULL : wf_c_scalar_of(e, o->value);
        if (!o->view && !o->scalar)
            return false;
        if (o->view)
            wf_pin_view(o->view);
    }
    e->computes += e->into == &e->run;
    e->l1_end = wf_max(e->l1_end, wf_compute_scratch(op));
    if (e->is_dry)
        return true;
    wf_kernel_call call = {.body = wf_has_body(op) ? wf_compute_body(&e->symbols, op) : NULL};
    const wf_c_kernel *kernel =
        call.body && describe_call(e, &c, &call) ? wf_kernel_for(&e->kernels, &call) : NULL;
    if (kernel && kernel->pattern)
        call_kernel(e, &c, call.body, kernel);
    else if (call_user(e, &c, call.body) && call.body && is_first_at_its_place(e, op))
        wf_op_warning(op,
                      "weft cannot write this kernel, since %s; the header declares a function for "
                      "you to provide",
                      !kernel ? "it has a dynamic size or stride"
                      : kernel->stuck == call.body
                          ? wf_format(e->arena, "it %s", kernel->why)
                          : wf_format(e->arena, "'%s' %s", kernel->stuck->name->full, kernel->why));
    /* Its own transfers queue behind the copies, and a plan counts on that. */
    if (wf_streams(op))
        wf_emit_c_wait(e, 0);
    return true;
}
