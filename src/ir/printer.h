/* What print.c, which has the generic form and the layout of a file, shares with print_custom.c. */
#ifndef WEFT_IR_PRINTER_H
#define WEFT_IR_PRINTER_H

#include "ir/print.h"

typedef struct wf_printer {
    wf_text out; /* handed to `write` between ops, once it is worth a call */
    wf_print_options options;
    weft_write_fn *write;
    void *user;
    bool failed;
    size_t depth; /* of regions */
} wf_printer;

void wf_print_term(wf_printer *p, const wf_term *term);
/* " loc(...)", or nothing for NULL. */
void wf_print_location(wf_printer *p, const wf_term *place);
/* Lists with commas, of the operands from `first` up to `end`. */
void wf_print_operands(wf_printer *p, const weft_op *op, size_t first, size_t end);
void wf_print_operand_types(wf_printer *p, const weft_op *op);
void wf_print_result_types(wf_printer *p, const weft_op *op);
/* " : (operand types) -> result types" */
void wf_print_signature(wf_printer *p, const weft_op *op);
/* With `entry_is_implied`, the op's own syntax has introduced the first block and its arguments. */
void wf_print_region(wf_printer *p, const weft_region *region, bool entry_is_implied);

/* All that follows the op's name, up to its location. */
void wf_print_custom(wf_printer *p, const weft_op *op);

#endif
