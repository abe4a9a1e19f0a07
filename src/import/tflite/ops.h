/* Each function writes the writer's op, whose inputs and outputs are as many, and of such types, as
 * its row in tflite.c says. It returns false after a fault. */
#ifndef WEFT_IMPORT_TFLITE_OPS_H
#define WEFT_IMPORT_TFLITE_OPS_H

#include "import/tflite/writer.h"

/* `name` is the op's, for a function that serves several. */
typedef bool wf_tfl_op_fn(wf_tfl_writer *w, wf_str name);

/* layers.c */
wf_tfl_op_fn wf_tfl_conv, wf_tfl_transpose_conv, wf_tfl_fully_connected, wf_tfl_pool, wf_tfl_reduce,
    wf_tfl_arg_max;
/* softmax.c */
wf_tfl_op_fn wf_tfl_softmax;
/* pointwise.c */
wf_tfl_op_fn wf_tfl_binary, wf_tfl_activate, wf_tfl_quantize, wf_tfl_dequantize;
/* moves.c */
wf_tfl_op_fn wf_tfl_shape_of, wf_tfl_change_shape, wf_tfl_join, wf_tfl_split, wf_tfl_take_part,
    wf_tfl_gather, wf_tfl_transpose, wf_tfl_pad, wf_tfl_product_of_list;
/* blocks.c */
wf_tfl_op_fn wf_tfl_repeat, wf_tfl_move_blocks, wf_tfl_space_to_batch, wf_tfl_batch_to_space;
/* resize.c */
wf_tfl_op_fn wf_tfl_resize;

/* The elements of a tensor at these indices along one dim. */
const wf_tfl_tensor *wf_tfl_take(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t dim,
                                 const wf_tfl_tensor *indices);
const wf_tfl_tensor *wf_tfl_permuted(wf_tfl_writer *w, const wf_tfl_tensor *tensor, wf_ints order);
/* `padding` has the amounts before and after each dim. With no value, it pads with a real 0. */
const wf_tfl_tensor *wf_tfl_padded(wf_tfl_writer *w, const wf_tfl_tensor *tensor, wf_ints padding,
                                   const wf_tfl_tensor *value);

#endif
