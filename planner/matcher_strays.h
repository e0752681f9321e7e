/* The partitions of an index that do not follow the layout, sorted so that a path can find them. */
#pragma once

#include "planner/selection.h"

typedef struct {
    Text place;             /* the location without its scheme */
    size_t number;          /* among the selection's strays */
    size_t selected_before; /* how many of the earlier entries are selected */
} StrayEntry;

typedef struct {
    const Selection *selection;
    LIST(StrayEntry) entries;
    size_t selected;
} Strays;

bool strays_collect(Arena *arena, const Selection *selection, Strays *strays);

/* The deepest that holds the path, and how many bytes of the path its location takes; or 0. */
size_t strays_find(const Strays *strays, Text path, Stray *stray);

/* Whether a selected one may lie beneath the path. */
bool strays_selected_beneath(const Strays *strays, Text path);
