/* The injected rule: a key whose values come from the filter. */
#pragma once

#include "projection/rule.h"

/* The space of those known values that the key's type can hold. */
const Space *injected_space(Task *task, const Rule *rule, const Value *values, size_t count);

/* Why a value must not go into a location, or NULL if it may. */
const char *injected_refusal(Text value);
