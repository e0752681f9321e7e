/* Conditions that compare a bare key with constants: answered by searching the key's space. */
#pragma once

#include "planner/prune/pruner.h"

bool lookup_applies(const Pruner *pruner, const Expr *condition);
/* Leads to `yes` where the condition's outcome is one of `wanted`, and to `no` where it is not.
 * Neither may test this key or an earlier one. Only an open key can lead to MAYBE instead. */
const Node *lookup(Pruner *pruner, const Expr *condition, unsigned wanted, const Node *no,
                   const Node *yes);
