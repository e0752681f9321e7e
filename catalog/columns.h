/* Finds a table's data columns by name. */
#pragma once

#include "base/ranking.h"
#include "grammar/definition.h"

/* As ranking_run, by name. */
Ranks columns_rank(Task *task, const Columns *columns);
/* The first column with that lower-case name, or NULL. */
const Column *columns_find(const Columns *columns, Ranks ranks, Text name);
