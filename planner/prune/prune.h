/* From a condition to the diagram of the partitions where it can be TRUE. */
#pragma once

#include "planner/prune/pruner.h"

/* `spaces` is by level, and only an open key's may be empty. Nodes go to the task's arena. */
bool pruner_start(Pruner *pruner, Task *task, const pfx_table *table, const Space *const *spaces,
                  uint64_t open_keys);
/* YES where the condition is TRUE, NO where it is not, and MAYBE where that is not known. It may be
 * called many times. If the task has failed, the result means nothing. */
const Node *prune(Pruner *pruner, const Expr *condition);
/* Frees the pruner's scratch memory, and adds the warnings and errors that are due. */
bool pruner_finish(Pruner *pruner);
