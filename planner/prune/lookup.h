/* Conditions that compare a bare key with constants: answered by searching the key's space. */
#pragma once

#include "planner/prune/pruner.h"

bool lookup_applies(const Pruner *pruner, const Expr *condition);
/* Where the condition's outcome is one of `wanted`. */
const Node *lookup(Pruner *pruner, const Expr *condition, unsigned wanted);
