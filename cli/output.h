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

/* JSON, one document a line. `name` is the member's, and NULL at the top and in an array. */
void json_open(const char *name);
void json_close(void); /* of the outermost object, it ends the line */
void json_open_array(const char *name);
void json_close_array(void);
void json_text(const char *name, const char *text, size_t length);
void json_string(const char *name, const char *string); /* NULL gives null */
void json_count(const char *name, uint64_t count);
void json_number(const char *name, double number);
void json_boolean(const char *name, bool value);
/* An object of a partition's typed values, by key name. */
void json_values(const char *name, const pfx_table *table, const pfx_value *values);
