/* Embeds the compiler: plans a tensor graph for a device, and prints what the plan costs.
 *
 *     embed [FILE [DEVICE]]
 */
#include <weft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_figure(const char *label, int64_t figure)
{
    if (figure == WEFT_UNKNOWN)
        printf("  %-12s unknown\n", label);
    else
        printf("  %-12s %" PRId64 "\n", label, figure);
}

static void print_report(const weft_report *report)
{
    for (size_t i = 0; i < weft_report_function_count(report); i++) {
        printf("@%s\n", weft_report_function_name(report, i));
        print_figure("cycles", weft_report_figure(report, i, "cycles"));
        print_figure("lower bound", weft_report_figure(report, i, "lower_bound"));
        print_figure("L1 peak", weft_report_figure(report, i, "l1_peak"));
    }
}

int main(int argc, char **argv)
{
    weft_context *context = weft_context_create();
    weft_context_set_handler(context, weft_log_to_stream, stderr);

    weft_module *module = NULL;
    weft_report *report = NULL;
    if (weft_context_set_device(context, argc > 2 ? argv[2] : NULL) == WEFT_OK)
        module = weft_module_parse_file(context, argc > 1 ? argv[1] : "-");
    if (weft_module_run(module, "plan") == WEFT_OK)
        report = weft_report_create(module);
    print_report(report);

    weft_status status = weft_context_take_status(context);
    weft_report_destroy(report);
    weft_module_destroy(module);
    weft_context_destroy(context);
    return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
