/* Why a plan selects nothing, where that looks like a mistake. */
#pragma once

#include "planner/plan.h"

/* Warns of each condition that no value of its key can meet. */
void empty_warn(Task *task, const pfx_plan *plan);
