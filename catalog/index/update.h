/* An update in progress, as the importers and the planner's drop see it. A function that returns
 * false has failed the update's task. A record that cannot be used is skipped, not a failure. */
#pragma once

#include "catalog/index/changes.h"
#include "catalog/index/entries.h"

typedef struct Removal Removal;

/* Names rows of the index as it is at commit. A kind embeds this as its first member. */
struct Removal {
    bool (*select)(const Removal *removal, Task *task, const pfx_index *index, Ranges *rows);
};

struct pfx_update {
    Arena arena;
    Arena scratch; /* for one record */
    Task task;
    const pfx_table *table;
    const char *path;
    pfx_index_options options;
    pfx_index *snapshot;               /* the file at the start, or NULL */
    const Space *spaces[PFX_MAX_KEYS]; /* by level: what the rules project, or NULL */
    Changes changes;
    LIST(const Removal *) removals;
    LIST(pfx_skipped) skipped;
    uint64_t records;
    bool committed;
    pfx_update_info info;
};

/* These enclose a call of the API. */
bool update_enter(pfx_update *update, pfx_error *error);
pfx_status update_leave(pfx_update *update);

/* Ends a record of the input: frees its scratch, reports progress and polls for cancellation. */
bool update_end_record(pfx_update *update);
/* `reason` is a constant. */
bool update_skip(pfx_update *update, const char *reason, Text example);

/* `example` is what to show if it is skipped. */
bool update_add_named(pfx_update *update, const Naming *naming, Text example);
/* Removes every partition that has the named values, wherever it lies. */
bool update_drop_named(pfx_update *update, const Naming *naming, Text example);
/* A `size` of one object makes `path` an object's. Unless it `adds`, only a stored partition is
 * changed. */
bool update_add_path(pfx_update *update, Text path, const pfx_size *size, bool adds);
/* `removal` lives in the update's arena. */
bool update_remove(pfx_update *update, const Removal *removal);
