/* The rest of StableHLO stays opaque until src/import/stablehlo lowers it. A constant is read at
 * once, so that its elements are checked, and never scanned as an op's text. */
#include "dialect/stablehlo.h"

#include "dialect/dialects.h"

static const wf_descriptor ops[] = {
    {"constant", .format = "$attrs $constant<value>"},
};

const wf_dialect wf_dialect_stablehlo = {"stablehlo chlo sdy", WF_OPS(ops)};

wf_str wf_stablehlo_name(const weft_op *op)
{
    wf_str name = wf_str_of(op->name->full), dialect = wf_str_split(&name, '.');
    return wf_str_in_list(dialect, wf_dialect_stablehlo.names) ? name : WF_STR("");
}
