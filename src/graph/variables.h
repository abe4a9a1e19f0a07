/* The planner takes functions whose results follow from their arguments, and that have no state. */
#ifndef WEFT_GRAPH_VARIABLES_H
#define WEFT_GRAPH_VARIABLES_H

#include "ir/op.h"

/* Each TOSA variable that a function uses becomes one more argument and, if it is written, one more
 * result, both marked weft.variable. False after reporting an error. */
bool wf_pass_variables_as_arguments(wf_arena *arena, weft_module *module);

#endif
