/* One pass more for weft-opt, as a plugin or in an opt tool with all of its passes and flags.
 *
 *     cc -shared -fPIC $(pkg-config --cflags weft) custom-pass.c -o custom-pass.so
 *     weft-opt --load-pass-plugin=custom-pass.so --set-cycles=cycles=90
 *
 * --set-cycles="kernel=relu cycles=90" gives a kernel the time that was measured for it:
 *
 *     "weft.compute"(%a, %b) {kernel = "relu", outs = 1}
 *  => "weft.compute"(%a, %b) {kernel = "relu", outs = 1, cycles = 90}
 */
#include <weft.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool runs_kernel(const weft_op *op, const char *kernel)
{
    if (strcmp(weft_op_name(op), "weft.compute") != 0)
        return false;
    const char *name = weft_attr_as_string(weft_op_attr(op, "kernel"), NULL);
    return name && (!kernel || strcmp(name, kernel) == 0);
}

static weft_status set_cycles(void *user, weft_pass_run *run)
{
    (void)user;
    weft_module *module = weft_pass_run_module(run);
    const char *kernel = weft_pass_run_string_option(run, "kernel");
    int64_t cycles = weft_pass_run_count_option(run, "cycles");
    bool overwrite = weft_pass_run_bool_option(run, "overwrite");
    if (cycles < 0)
        return weft_module_diagnose(module, WEFT_SEVERITY_ERROR, "set-cycles needs cycles=N");

    for (size_t i = 0; i < weft_pass_run_function_count(run); i++) {
        weft_op *function = weft_pass_run_function(run, i);
        for (weft_op *op = function; op; op = weft_op_walk_next(op, function)) {
            if (!runs_kernel(op, kernel))
                continue;
            bool given = weft_op_attr(op, "cycles") && !weft_op_attr(op, "estimated");
            if (given && !overwrite) {
                weft_op_diagnose(op, WEFT_SEVERITY_REMARK, "keeps the cycles that it has");
                continue;
            }
            weft_op_set_attr(op, "cycles", weft_attr_int(module, cycles));
            weft_op_remove_attr(op, "estimated");
        }
    }
    return WEFT_OK; /* a call that failed has failed the pass already */
}

weft_status weft_plugin_register(weft_context *context)
{
    weft_pass *pass = weft_pass_register(context, "set-cycles", "Give computes a measured time",
                                         set_cycles, NULL);
    weft_pass_add_string_option(pass, "kernel", NULL, NULL, "the kernel; without it, every kernel");
    weft_pass_add_count_option(pass, "cycles", -1, "the time that it takes");
    weft_pass_add_bool_option(pass, "overwrite", false,
                              "also replace times that are not estimates");
    return weft_context_take_status(context);
}

/* A plugin needs no more than that. With this too, it is a tool of its own. */
int main(int argc, char **argv)
{
    weft_context *context = weft_context_create();
    weft_context_set_handler(context, weft_log_to_stream, stderr);
    bool ready = weft_plugin_register(context) == WEFT_OK;
    int status = ready ? weft_opt_main(context, argc, argv) : EXIT_FAILURE;
    weft_context_destroy(context);
    return status;
}
