/* The answers by brute force, and whether a plan gives them. */
#pragma once

#include "tests/support/model.h"

typedef LIST(Text) Texts;

/* A cursor's entries, copied. It frees the cursor. */
Texts read_cursor(Arena *arena, pfx_cursor *cursor);

/* Evaluates the plan's filter on each of the model's partitions alone, and checks the plan's
 * partitions, counts and covers against that. Returns what is wrong, or NULL. */
const char *brute_force_fault(Arena *arena, const Model *model, const pfx_plan *plan);
