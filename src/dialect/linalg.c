#include "dialect/dialects.h"

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_linalg = {"linalg", .other = &other};
