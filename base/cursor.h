/* What every kind of pfx_cursor shares. A kind embeds this as its first member. */
#pragma once

#include "base/task.h"

struct pfx_cursor {
    Arena arena;
    /* Gives an entry, or returns cursor_end(cursor). */
    pfx_status (*next)(pfx_cursor *cursor, const char **text, size_t *length);
    /* These may be NULL. */
    void (*seek)(pfx_cursor *cursor, Text path);
    const pfx_partition *(*partition)(pfx_cursor *cursor);
    Arena scratch; /* for what a kind releases as it goes */
    Task task;
    Diagnostics warnings;
};

/* A zeroed cursor of `size` bytes, whose arena starts with `room`; NULL if memory has run out. */
void *cursor_create(pfx_allocator allocator, pfx_cancel cancel, size_t size, size_t room);
/* Hands a new cursor to the caller; if it is NULL or its task has failed, gives the error. */
pfx_status cursor_deliver(pfx_cursor **out, pfx_cursor *cursor, pfx_error *error);
/* Ends the list for good: PFX_DONE, or the task's failure. */
pfx_status cursor_end(pfx_cursor *cursor);
void cursor_free(pfx_cursor *cursor);

/* A cursor over the lines of a copy of `text`. */
pfx_status cursor_of_lines(pfx_cursor **out, pfx_allocator allocator, Text text, pfx_error *error);
