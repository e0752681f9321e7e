/* Why a path is in no partition. */
#pragma once

#include "catalog/path.h"

/* For a reading outside the rules or the layout: sets the match's `offset`, `length`, `key`,
 * `cause`, `reason` and `hidden`. The reader's spaces must be the rules' own. */
void fault_describe(pfx_match *match, const PathReader *reader, const PathReading *reading,
                    Text path, Arena *arena);
