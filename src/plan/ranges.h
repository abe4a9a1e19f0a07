/* Starts a planner, with the live range of each alias set. */
#ifndef WEFT_PLAN_RANGES_H
#define WEFT_PLAN_RANGES_H

#include "plan/planner.h"

wf_planner *wf_planner_of(wf_kernels *kernels, wf_freedom freedom);

#endif
