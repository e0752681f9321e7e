/* Injected keys take their values from the filter. While it is pruned, each has the constants that
 * it is compared with, and one more ordinal for every other value. */
#pragma once

#include "planner/pruner.h"

/* The constants that the filter tests the key at `level` for. */
const Space *injection_space(Task *task, const pfx_table *table, unsigned level,
                             const Expr *filter);

/* Fails if the diagram keeps some other value of an open key, or a value that is refused. */
bool injection_check(Pruner *pruner, const Node *root);
