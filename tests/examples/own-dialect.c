/* A plugin, or an opt tool, with two ops of its own, which weft then costs, fuses and splits:
 *
 *     "acme.swish"(%x)                                      pointwise
 *     "acme.blur"(%x) {taps = 5, before = 2, after = 2}     a moving average along dim 0, of an
 *                                                           input with so many rows of padding
 */
#include <weft.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SWISH_PASSES = 4 /* it takes as long as four simple ops */
};

static int64_t number(const weft_op *op, const char *key)
{
    int64_t value = 0;
    weft_attr_as_int(weft_op_attr(op, key), &value);
    return value;
}

static int64_t blur_taps(void *user, const weft_op *op)
{
    (void)user;
    return number(op, "taps");
}

/* A row of the result needs a window of rows. Any other dim maps one to one. */
static bool blur_axis(void *user, const weft_op *op, size_t dim, size_t operand, weft_axis *axis)
{
    (void)user;
    (void)operand;
    if (dim == 0)
        weft_axis_set_window(axis, 0, number(op, "taps"), 1, number(op, "before"));
    else
        weft_axis_set_window(axis, dim, 1, 1, 0);
    return true;
}

static weft_status set_padding(weft_op *op, const char *key, int64_t rows)
{
    return weft_op_set_attr(op, key, weft_attr_int(weft_op_module(op), rows > 0 ? rows : 0));
}

/* A piece is padded only where its windows pass an end of the whole input. */
static weft_status blur_piece(void *user, weft_op *piece, const weft_op *whole, size_t dim,
                              int64_t begin, int64_t end)
{
    (void)user;
    if (dim != 0)
        return WEFT_OK;
    int64_t rows = weft_type_dim(weft_value_type(weft_op_result(whole, 0)), 0);
    weft_status status = set_padding(piece, "before", number(whole, "before") - begin);
    if (status != WEFT_OK)
        return status;
    return set_padding(piece, "after", number(whole, "after") - (rows - end));
}

weft_status weft_plugin_register(weft_context *context)
{
    weft_descriptor *swish =
        weft_descriptor_register(context, "acme.swish", WEFT_OP_POINTWISE, NULL);
    weft_descriptor_set_work(swish, SWISH_PASSES, NULL);

    weft_descriptor *blur = weft_descriptor_register(context, "acme.blur", WEFT_OP_POOLING, NULL);
    weft_descriptor_set_work(blur, 1, blur_taps);
    weft_descriptor_set_splitting(blur, blur_axis, blur_piece);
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
