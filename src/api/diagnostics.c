/* Reading, printing and sending diagnostics. */
#include "api/api.h"

#include <stdio.h>

weft_severity weft_diagnostic_severity(const weft_diagnostic *diagnostic)
{
    return diagnostic ? diagnostic->severity : WEFT_SEVERITY_ERROR;
}

const char *weft_diagnostic_message(const weft_diagnostic *diagnostic)
{
    return diagnostic ? diagnostic->message : NULL;
}

const char *weft_diagnostic_file(const weft_diagnostic *diagnostic)
{
    return diagnostic ? diagnostic->file : NULL;
}

size_t weft_diagnostic_line(const weft_diagnostic *diagnostic)
{
    return diagnostic ? diagnostic->position.line : 0;
}

size_t weft_diagnostic_column(const weft_diagnostic *diagnostic)
{
    return diagnostic ? diagnostic->position.column : 0;
}

weft_status weft_diagnostic_print(const weft_diagnostic *diagnostic, weft_write_fn *write,
                                  void *user)
{
    if (!diagnostic || !write)
        return WEFT_ERROR_USAGE;
    return wf_diagnostic_write(diagnostic, false, write, user) ? WEFT_OK : WEFT_ERROR_IO;
}

bool weft_write_to_stream(void *stream, const char *data, size_t length)
{
    return stream && (!length || (data && fwrite(data, 1, length, stream) == length));
}

void weft_log_to_stream(void *stream, const weft_diagnostic *diagnostic)
{
    weft_diagnostic_print(diagnostic, weft_write_to_stream, stream);
}

static weft_status diagnose(const char *caller, const weft_op *op, weft_severity severity,
                            const char *format, va_list arguments) WF_PRINTF(4, 0);

static weft_status diagnose(const char *caller, const weft_op *op, weft_severity severity,
                            const char *format, va_list arguments)
{
    if (!op)
        return WEFT_ERROR_USAGE;
    weft_context *context = wf_module_of(op)->context;
    bool known = (size_t)severity <= WEFT_SEVERITY_NOTE ||
                 wf_misuse(context, caller, "there is no such severity");
    if (!known || !wf_check_given(context, caller, format, "the format"))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    wf_vreport(&context->reporter, severity, wf_module_of(op)->source, op->offset, format,
               arguments);
    wf_guard_leave(&guard);
    return wf_record(context, severity == WEFT_SEVERITY_ERROR ? WEFT_ERROR_INPUT : WEFT_OK);
}

weft_status weft_op_diagnose(const weft_op *op, weft_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_status status = diagnose(__func__, op, severity, format, arguments);
    va_end(arguments);
    return status;
}

weft_status weft_module_diagnose(weft_module *module, weft_severity severity, const char *format,
                                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_status status =
        diagnose(__func__, module ? module->root : NULL, severity, format, arguments);
    va_end(arguments);
    return status;
}
