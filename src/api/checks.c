/* How public functions fail, and the checks of their arguments. */
#include "api/api.h"

#include <stdio.h>

enum {
    LONGEST_MISUSE = 400
};

const char *weft_status_text(weft_status status)
{
    static const char *const texts[] = {[WEFT_OK] = "success",
                                        [WEFT_ERROR_INPUT] = "error in the input",
                                        [WEFT_ERROR_USAGE] = "bad usage",
                                        [WEFT_ERROR_MEMORY] = "out of memory",
                                        [WEFT_ERROR_IO] = "a read or write failed"};
    return (size_t)status < WF_COUNT_OF(texts) ? texts[status] : "unknown status";
}

weft_status wf_record(weft_context *context, weft_status status)
{
    wf_host *host = wf_host_of(context);
    if (host->first_failure == WEFT_OK)
        host->first_failure = status;
    return status;
}

bool wf_misuse(weft_context *context, const char *caller, const char *format, ...)
{
    char message[LONGEST_MISUSE];
    size_t length = (size_t)snprintf(message, sizeof message, "%s: ", caller);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    wf_record(context, WEFT_ERROR_USAGE);
    wf_deliver(&context->reporter,
               &(weft_diagnostic){.severity = WEFT_SEVERITY_ERROR, .message = message});
    return false;
}

weft_status wf_refuse(weft_context *context, const char *caller, const char *why)
{
    wf_misuse(context, caller, "%s", why);
    return WEFT_ERROR_USAGE;
}

void wf_report_no_memory(wf_reporter *reporter)
{
    wf_deliver(reporter, &(weft_diagnostic){.severity = WEFT_SEVERITY_ERROR,
                                            .message = weft_status_text(WEFT_ERROR_MEMORY)});
}

void wf_guard_tripped(const wf_guard *guard)
{
    weft_context *context = (void *)((char *)guard->heap - offsetof(weft_context, heap));
    wf_host_of(context)->memory_failures++;
    wf_record(context, WEFT_ERROR_MEMORY);
    wf_report_no_memory(&context->reporter);
}

void wf_callback_enter(wf_callback *callback, weft_module *module)
{
    wf_host *host = wf_host_of(module->context);
    *callback = (wf_callback){module, host->running, host->memory_failures};
    host->running = callback;
}

void wf_callback_leave(const wf_callback *callback, weft_status status)
{
    wf_host *host = wf_host_of(callback->module->context);
    host->running = callback->outer;
    if (status == WEFT_ERROR_MEMORY || host->memory_failures != callback->memory_failures)
        wf_out_of_memory(&host->context.heap);
}

bool wf_check_given(weft_context *context, const char *caller, const void *pointer,
                    const char *what)
{
    return pointer || wf_misuse(context, caller, "%s is NULL", what);
}

bool wf_check_count(weft_context *context, const char *caller, size_t count, const char *what)
{
    return count <= INT32_MAX || wf_misuse(context, caller, "%s has 2^31 items or more", what);
}

bool wf_check_array(weft_context *context, const char *caller, const void *items, size_t count,
                    const char *what)
{
    return wf_check_count(context, caller, count, what) &&
           (!count || wf_check_given(context, caller, items, what));
}

bool wf_check_length(weft_context *context, const char *caller, size_t text_length)
{
    return text_length <= WF_MAX_SOURCE_BYTES ||
           wf_misuse(context, caller, "text must be under 2 GiB");
}

bool wf_check_shape(weft_context *context, const char *caller, const int64_t *shape, size_t rank)
{
    if (rank > WF_MAX_RANK)
        return wf_misuse(context, caller, "rank %zu is above the limit of %d", rank, WF_MAX_RANK);
    if (!wf_check_array(context, caller, shape, rank, "a shape"))
        return false;
    for (size_t i = 0; i < rank; i++)
        if (shape[i] < 0 && shape[i] != WEFT_UNKNOWN)
            return wf_misuse(context, caller, "dim %zu of a shape is negative", i);
    return true;
}

/* Names are printed between quotes as they are. */
bool wf_check_op_name(weft_context *context, const char *caller, const char *name)
{
    if (!wf_check_given(context, caller, name, "the name"))
        return false;
    const char *dot = strchr(name, '.');
    bool valid = dot && dot != name && dot[1];
    for (const char *c = name; *c; c++)
        valid &= wf_is_word(*c) || *c == '-';
    return valid || wf_misuse(context, caller, "'%s' is not of the form 'dialect.op'", name);
}

bool wf_check_idle(weft_context *context, const char *caller)
{
    return !wf_host_of(context)->running || wf_misuse(context, caller, "a pass is running");
}

static bool check_owner(weft_module *module, const char *caller, const weft_module *owner,
                        const char *what)
{
    return wf_check_given(module->context, caller, owner, what) &&
           (owner == module ||
            wf_misuse(module->context, caller, "%s belongs to another module", what));
}

bool wf_check_own_term(weft_module *module, const char *caller, const void *term)
{
    return check_owner(module, caller, term ? wf_term_of(term)->module : NULL,
                       "a type or attribute");
}

/* A pass may redefine or drop an alias. A term from before then would print a name that now means
 * something else. The recursion is bounded by WF_MAX_TERM_DEPTH. */
static bool check_aliases(const char *caller, const wf_term *term)
{
    if (term->kind == WF_ALIAS) {
        const wf_alias_definition *definition =
            wf_alias_definition_of(term->module, wf_text_of(term));
        if (definition && definition->alias == term)
            return true;
        return wf_misuse(term->module->context, caller,
                         "a type or attribute uses '%.*s', which a pass has changed since",
                         WF_STR_ARG(wf_text_of(term)));
    }
    for (size_t i = 0; i < term->child_count; i++) {
        const wf_term *child = term->children[i];
        if ((!i || child != term->children[i - 1]) && !check_aliases(caller, child))
            return false;
    }
    return true;
}

bool wf_check_term(weft_module *module, const char *caller, const void *term)
{
    return wf_check_own_term(module, caller, term) && check_aliases(caller, term);
}

bool wf_check_types(weft_module *module, const char *caller, const weft_type *const *types,
                    size_t count)
{
    if (!wf_check_array(module->context, caller, types, count, "a list of types"))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!wf_check_term(module, caller, types[i]))
            return false;
    return true;
}

bool wf_is_within(const weft_op *op, const weft_op *outer)
{
    while (op && op != outer)
        op = wf_parent(op);
    return op != NULL;
}

/* `holder` is the op itself, or the one that a block or value belongs to. */
static bool check_present(weft_module *module, const char *caller, const weft_op *holder,
                          const char *what)
{
    return check_owner(module, caller, holder ? wf_module_of(holder) : NULL, what) &&
           (wf_is_within(holder, module->root) ||
            wf_misuse(module->context, caller, "%s has been erased", what));
}

bool wf_check_op(weft_module *module, const char *caller, const weft_op *op)
{
    return check_present(module, caller, op, "an op");
}

bool wf_check_subject(const char *caller, const weft_op *op)
{
    return op && wf_check_op(wf_module_of(op), caller, op);
}

bool wf_check_block(weft_module *module, const char *caller, const weft_block *block)
{
    return check_present(module, caller, block ? wf_block_owner(block) : NULL, "a block");
}

bool wf_check_value(weft_module *module, const char *caller, const weft_value *value)
{
    return check_present(module, caller, value ? wf_defining_op(value) : NULL, "a value");
}

bool wf_check_operand(weft_module *module, const char *caller, const weft_value *value)
{
    return wf_check_value(module, caller, value) &&
           (value->type ||
            wf_misuse(module->context, caller, "a value's type is known only to the opaque op '%s'",
                      wf_defining_op(value)->name->full));
}

bool wf_check_nesting(const char *caller, const weft_block *block, size_t height)
{
    size_t depth = height;
    for (const weft_op *op = wf_block_owner(block); op->block; op = wf_parent(op))
        depth++;
    return depth <= WF_MAX_NESTING ||
           wf_misuse(block->module->context, caller, "regions would nest more than %d deep",
                     WF_MAX_NESTING);
}

bool wf_check_editable(const char *caller, const weft_op *op)
{
    return op->form != WF_FORM_OPAQUE ||
           wf_misuse(
               wf_module_of(op)->context, caller,
               "'%s' is in a custom form that weft keeps as text, and cannot take this change",
               op->name->full);
}
