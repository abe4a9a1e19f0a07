/* Builds a copy/compute program with no text, lets weft overlap its copies with its computes, and
 * prints the result. A failed call gives NULL, which later calls refuse, so one check at the end
 * is enough. */
#include <weft.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    LAYERS = 2,
    COPY_CYCLES = 40,
    COMPUTE_CYCLES = 90
};

static const weft_type *matrix_in(weft_module *module, const char *space)
{
    static const int64_t shape[] = {64, 64};
    return weft_type_memref(module, shape, 2, weft_type_scalar(module, "bf16"), space);
}

/* Loads a weight into L1, and applies it to `state` in place. */
static void build_layer(weft_module *module, weft_block *body, weft_value *weight,
                        weft_value *state)
{
    weft_value *staged = weft_build_alloc(body, matrix_in(module, "l1"));
    weft_value_set_name(staged, "staged");

    weft_op *load = weft_build_copy(body, weight, staged);
    weft_op_set_attr(load, "cycles", weft_attr_int(module, COPY_CYCLES));

    weft_value *ins[] = {state, staged};
    weft_op *compute = weft_build_compute(body, "matmul", ins, 2, &state, 1);
    weft_op_set_attr(compute, "cycles", weft_attr_int(module, COMPUTE_CYCLES));

    weft_build_dealloc(body, staged);
}

static void build_network(weft_module *module)
{
    const weft_type *inputs[1 + LAYERS] = {matrix_in(module, "l1")};
    for (size_t i = 1; i <= LAYERS; i++)
        inputs[i] = matrix_in(module, "dram");
    const weft_type *signature = weft_type_function(module, inputs, 1 + LAYERS, NULL, 0);
    weft_block *body =
        weft_op_body(weft_build_func(weft_module_body(module), "network", signature));

    weft_value *state = weft_block_argument(body, 0);
    weft_value_set_name(state, "state");
    for (size_t i = 1; i <= LAYERS; i++) {
        weft_value *weight = weft_block_argument(body, i);
        weft_value_set_name(weight, "weight");
        build_layer(module, body, weight, state);
    }
    weft_build_return(body, NULL, 0);
}

int main(void)
{
    weft_context *context = weft_context_create();
    weft_context_set_handler(context, weft_log_to_stream, stderr);
    weft_module *module = weft_module_create(context);

    build_network(module);
    weft_status status = weft_context_take_status(context);
    if (status == WEFT_OK)
        status = weft_module_run(module, "reorder-copies,allocate-l1,insert-waits");
    if (status == WEFT_OK)
        status = weft_module_print(module, 0, weft_write_to_stream, stdout);

    weft_module_destroy(module);
    weft_context_destroy(context);
    return status == WEFT_OK && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
