/* Standard output. A closed pipe ends the program quietly, and a failed write with an error. */
#pragma once

#include "cli/report.h"

/* One entry of a list. A control character cannot forge a line: it is escaped, with a warning. */
void output_line(const char *text, size_t length);
/* A line that is already safe to print, such as one of an explanation. */
void output_raw_line(const char *text, size_t length);
/* Prints a cursor's entries with one of those two, then its warnings, and frees it. Returns the
 * exit status. */
int output_cursor(pfx_cursor *cursor, void (*print)(const char *text, size_t length),
                  const SourceNames *names);
/* Says why a cursor has ended, unless it is done; gives its warnings; frees it. Returns the same.
 */
int output_close_cursor(pfx_cursor *cursor, pfx_status status, const SourceNames *names);
/* Flushes, and acts on any failed write, printf's too. main calls it last. */
void output_finish(void);
