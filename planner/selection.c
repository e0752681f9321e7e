#include "planner/selection.h"

/* Narrows a slice to one ordinal of its key. False if it has no partition there. */
static bool narrow(const Selection *selection, Slice *slice, uint64_t ordinal) {
    const SelectionMethods *methods = selection->methods;
    uint64_t first, last;
    Slice rest = *slice;
    methods->ordinals(selection, &rest, &first, &last);
    if (first < ordinal && !methods->take(selection, &rest, ordinal - 1, slice))
        return false;
    methods->ordinals(selection, &rest, &first, &last);
    if (first == ordinal)
        methods->take(selection, &rest, ordinal, slice);
    return first == ordinal;
}

unsigned selection_contents(const Selection *selection, const uint64_t *ordinals, unsigned count) {
    Slice slice;
    if (!selection->methods->everything(selection, &slice))
        return 0;
    for (unsigned level = 0; level < count; level++) {
        if (!narrow(selection, &slice, ordinals[level]))
            return 0;
        selection->methods->descend(selection, &slice);
    }
    return selection->methods->contents(selection, &slice);
}

const pfx_value *selection_values(const Selection *selection, const uint64_t *ordinals,
                                  Arena *arena) {
    const pfx_table *table = selection->table;
    pfx_value *values = NEW_ARRAY(arena, pfx_value, table->key_count);
    for (unsigned level = 0; values && level < table->key_count; level++) {
        const Space *space = selection->spaces[level];
        char *room = arena_alloc(arena, space->longest);
        if (room)
            values[table->keys[level].position] = value_public(
                arena, space->type, space->methods->value(space, ordinals[level], room));
    }
    return arena->failed ? NULL : values;
}
