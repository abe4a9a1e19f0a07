/* What an op on tensors costs: a roofline from its shapes, its row and the device. Shapes count
 * as they are stored, so with their tile padding. Each figure is WF_UNKNOWN on overflow. */
#ifndef WEFT_TARGET_OP_COST_H
#define WEFT_TARGET_OP_COST_H

#include "target/footprint.h"
#include "target/op_table.h"

/* How a tensor is stored, in DRAM as in L1: by its layout, or else in the device's usual way. */
wf_storage wf_tensor_storage(const wf_term *type, const wf_device *device);
/* Whether a buffer needs the tensor's layout to be stored as the tensor is. */
bool wf_has_special_layout(const wf_term *type, const wf_device *device);

typedef struct wf_op_cost {
    int64_t cycles;       /* with every operand in L1 */
    int64_t scratch;      /* bytes on each core */
    int64_t part;         /* the elements it touches of an operand that it uses in part */
    int64_t loaded_bytes; /* of data in the op itself, which comes from DRAM */
} wf_op_cost;

wf_op_cost wf_op_cost_of(const wf_op_row *row, const weft_op *op, const wf_device *device);
/* The bytes that cross to or from DRAM if the input is there. */
int64_t wf_input_traffic(const wf_op_row *row, const wf_op_cost *cost, size_t index,
                         wf_storage storage);

#endif
