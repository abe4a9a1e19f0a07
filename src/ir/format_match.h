/* Whether a format can say all that an op holds, and which part of the op each step says. */
#ifndef WEFT_IR_FORMAT_MATCH_H
#define WEFT_IR_FORMAT_MATCH_H

#include "ir/format.h"
#include "ir/op.h"

typedef struct wf_operand_group {
    size_t first, count;
} wf_operand_group;

typedef struct wf_format_match {
    const weft_op *op;
    const wf_op_format *format;
    wf_operand_group groups[WF_MAX_FORMAT_GROUPS];
    const wf_term *properties[WF_MAX_FORMAT_STEPS]; /* by step; NULL where there is none */
} wf_format_match;

/* Tries each of the op's formats. The op need not have been verified. */
bool wf_match_format(const weft_op *op, wf_format_match *match);
/* The type of the first operand or the result that an argument of $type names. */
const wf_term *wf_matched_type(const wf_format_match *match, const char *argument);

#endif
