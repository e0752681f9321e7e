/* Time zones: fixed offsets, and named ones from TZif files. A NULL zone is UTC. */
#pragma once

#include "base/calendar.h"
#include "base/value.h"

/* The named zones that were asked for, so that each file is read once. */
typedef LIST(struct ZoneEntry) ZoneList;

/* Finds UTC or an offset such as +05:30; with a list, a name such as Europe/Paris too, beneath
 * `directory` or the system's. VALUE_FAILED if it is no zone, VALUE_UNKNOWN if that is not sure. */
ValueState zone_find(Arena *arena, ZoneList *list, const char *directory, Text name,
                     const Zone **zone);
/* VALUE_FAILED past 14 hours. */
ValueState zone_of_offset(Arena *arena, int64_t minutes, const Zone **zone);
Text zone_name(const Zone *zone);

/* False for a named zone before 1970, where builds of the zone database differ. */
bool zone_covers(const Zone *zone, int64_t instant);
/* What local time is ahead of UTC, in microseconds. */
int64_t zone_offset(const Zone *zone, int64_t instant);
/* Whether one offset holds from `first` to `last`. */
bool zone_is_steady(const Zone *zone, int64_t first, int64_t last);
/* A local time that comes twice is the earlier; one that is skipped takes the offset before. */
int64_t zone_instant(const Zone *zone, int64_t local);
