/* One key's text within a path: how far it can reach, and what it means. */
#pragma once

#include "catalog/table.h"

typedef struct {
    size_t slashes;      /* in the usual text, and the fewest in any */
    size_t most_slashes; /* a text with more than the usual must be in the key's space or rule */
} SegmentShape;

/* `space` is as in a PathReader. */
SegmentShape segment_shape(const pfx_table *table, unsigned level, const Space *space);

/* The space may be NULL or empty. */
static inline bool segment_find(const Space *space, Text text, uint64_t *ordinal) {
    return space && !space->empty && text.length <= space->longest &&
           space->methods->find(space, text, ordinal);
}

/* With every %XX decoded. It is copied only if it has to change. */
Text segment_unescaped(Arena *scratch, Text text);

/* Reads a text in any spelling, without regard to the rule's range. */
bool segment_value(const pfx_table *table, unsigned level, Text text, Arena *scratch, Value *value);

/* Whether a text may begin with `folders`, which is then empty or ends in '/'. It errs on the side
 * of yes. */
bool segment_may_begin(const pfx_table *table, unsigned level, const Space *space, Text folders);
