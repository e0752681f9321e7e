/* Standard error: errors and warnings. Users' text in them is made safe to print. */
#pragma once

#include "cli/progress.h"

#include <stdarg.h>
#include <stdio.h>

/* What to call each text that a pfx_place can point into. Any may be NULL. */
typedef struct {
    const char *definition, *filter, *input;
} SourceNames;

/* Each returns the exit status that suits. `names` may be NULL. */
int report_error(const pfx_error *error, const SourceNames *names);
int report_failure(const char *format, ...) PRINTF_LIKE(1);

void report_warning(const char *format, ...) PRINTF_LIKE(1);
/* "file:line:column: severity[code]: message", then the excerpt, a caret and the fix. */
void report_diagnostic(FILE *stream, const pfx_diagnostic *diagnostic, const SourceNames *names);
const char *severity_name(pfx_severity severity);
/* "prefixplan: label: message" */
void report_line(const char *label, const char *format, va_list values);

/* Control characters and bytes that are not UTF-8 become \xNN. Returns whether there were any. */
bool put_printable(FILE *stream, const char *text, size_t length);

/* Ends the program if an allocation gave NULL. */
void *checked(void *allocation);
