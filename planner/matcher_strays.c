#include "planner/matcher_strays.h"

#include <stdlib.h>

static Text without_scheme(Text location) {
    return text_from(location, location_scheme_length(location));
}

static int compare_entries(const void *a, const void *b) {
    const StrayEntry *left = a, *right = b;
    int order = text_compare(left->place, right->place);
    return order ? order : (left->number > right->number) - (left->number < right->number);
}

bool strays_collect(Arena *arena, const Selection *selection, Strays *strays) {
    *strays = (Strays){.selection = selection};
    if (!selection->methods->stray)
        return true;
    Stray stray;
    for (size_t i = 0; selection->methods->stray(selection, i, &stray); i++)
        if (!PUSH(arena, strays->entries, (StrayEntry){without_scheme(stray.location), i, 0}))
            return false;
    StrayEntry *entries = strays->entries.items;
    if (strays->entries.count)
        qsort(entries, strays->entries.count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < strays->entries.count; i++) {
        selection->methods->stray(selection, entries[i].number, &stray);
        entries[i].selected_before = strays->selected;
        strays->selected += stray.selected;
    }
    return true;
}

/* How many entries sort before those that begin with `start`, or with `past` before their end. */
static size_t rank(const Strays *strays, Text start, bool past) {
    size_t low = 0, high = strays->entries.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order =
            text_compare(text_head(strays->entries.items[middle].place, start.length), start);
        if (order < 0 || (past && !order))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Several partitions can share a location. Its objects are read if any of them is selected. */
static bool find_at(const Strays *strays, Text location, Stray *found) {
    Text place = without_scheme(location);
    bool any = false;
    for (size_t i = rank(strays, place, false);
         i < strays->entries.count && text_equal(strays->entries.items[i].place, place); i++) {
        Stray stray;
        strays->selection->methods->stray(strays->selection, strays->entries.items[i].number,
                                          &stray);
        Text theirs = stray.location, ours = location;
        locations_drop_schemes(&theirs, &ours);
        if (!text_equal(theirs, ours) || (any && !stray.selected))
            continue;
        *found = stray;
        any = true;
        if (stray.selected)
            break;
    }
    return any;
}

size_t strays_find(const Strays *strays, Text path, Stray *stray) {
    for (size_t length = strays->entries.count ? path.length : 0; length; length--)
        if (path.data[length - 1] == '/' && find_at(strays, text_head(path, length), stray))
            return length;
    return 0;
}

static size_t selected_before(const Strays *strays, size_t i) {
    return i < strays->entries.count ? strays->entries.items[i].selected_before : strays->selected;
}

bool strays_selected_beneath(const Strays *strays, Text path) {
    Text place = without_scheme(path);
    return selected_before(strays, rank(strays, place, true)) >
           selected_before(strays, rank(strays, place, false));
}
