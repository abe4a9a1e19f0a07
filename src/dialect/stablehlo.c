/* The rest of StableHLO stays opaque until src/import/stablehlo lowers it. A constant is read at
 * once, so that its elements are checked, and never scanned as an op's text. */
#include "dialect/dialects.h"

static const wf_descriptor ops[] = {
    {"constant", .format = "$attrs $constant<value>"},
};

const wf_dialect wf_dialect_stablehlo = {"stablehlo chlo sdy", WF_OPS(ops)};
