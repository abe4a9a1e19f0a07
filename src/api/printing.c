/* Printing. Text is faithful only to verified IR: a use of a value from another function, say,
 * would read back as a use of its namesake. So IR that has been changed is verified first. */
#include "api/api.h"
#include "ir/print.h"
#include "ir/verify.h"

enum {
    PRINT_FLAGS = WEFT_PRINT_GENERIC | WEFT_PRINT_LOCAL_SCOPE | WEFT_PRINT_UNVERIFIED
};

static weft_status verify_and_print(weft_op *op, unsigned flags, weft_write_fn *write, void *user)
{
    weft_module *module = wf_module_of(op);
    if (!(flags & WEFT_PRINT_UNVERIFIED) && !module->verified && !wf_verify(module))
        return WEFT_ERROR_INPUT;
    wf_print_options options = {.generic = flags & (WEFT_PRINT_GENERIC | WEFT_PRINT_UNVERIFIED),
                                .local_scope = flags & WEFT_PRINT_LOCAL_SCOPE};
    wf_print_status status = wf_print(op, options, write, user);
    if (status != WF_PRINT_WRITE_FAILED)
        return status == WF_PRINTED ? WEFT_OK : WEFT_ERROR_INPUT;
    wf_complain(&module->context->reporter, "the IR could not be written");
    return WEFT_ERROR_IO;
}

static weft_status print(const char *caller, weft_op *op, unsigned flags, weft_write_fn *write,
                         void *user)
{
    weft_context *context = wf_module_of(op)->context;
    if (!write || flags & ~(unsigned)PRINT_FLAGS)
        return wf_refuse(context, caller, write ? "unknown flags" : "the write function is NULL");
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    weft_status status = verify_and_print(op, flags, write, user);
    wf_guard_leave(&guard);
    return wf_record(context, status);
}

weft_status weft_module_print(weft_module *module, unsigned flags, weft_write_fn *write, void *user)
{
    return module ? print(__func__, module->root, flags, write, user) : WEFT_ERROR_USAGE;
}

weft_status weft_op_print(weft_op *op, unsigned flags, weft_write_fn *write, void *user)
{
    if (!wf_check_subject(__func__, op))
        return WEFT_ERROR_USAGE;
    return print(__func__, op, flags, write, user);
}

typedef struct bounded_buffer {
    char *data;
    size_t size;
    size_t length; /* of all that was written, whether it fitted or not */
} bounded_buffer;

static bool write_bounded(void *user, const char *data, size_t length)
{
    bounded_buffer *buffer = user;
    size_t room = buffer->size > buffer->length ? buffer->size - buffer->length : 0;
    if (room && length)
        memcpy(buffer->data + buffer->length, data, length < room ? length : room);
    buffer->length += length;
    return true;
}

static weft_status refuse_short_buffer(weft_context *context, const bounded_buffer *buffer)
{
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    wf_complain(&context->reporter, "the IR needs a buffer of %zu bytes, not %zu",
                buffer->length + 1, buffer->size);
    wf_guard_leave(&guard);
    return wf_record(context, WEFT_ERROR_IO);
}

weft_status weft_module_print_to_buffer(weft_module *module, unsigned flags, char *buffer,
                                        size_t size, size_t *length)
{
    bounded_buffer out = {buffer, buffer ? size : 0, 0};
    weft_status status = WEFT_ERROR_USAGE;
    if (module && (!size || wf_check_given(module->context, __func__, buffer, "the buffer")))
        status = print(__func__, module->root, flags, write_bounded, &out);
    if (buffer && size)
        buffer[out.length < size ? out.length : size - 1] = '\0';
    if (length)
        *length = out.length;
    if (status == WEFT_OK && buffer && out.length >= size)
        return refuse_short_buffer(module->context, &out);
    return status;
}
