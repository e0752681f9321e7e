#include "cli/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool outlives_reader;

void output_outlive_reader(void) {
    outlives_reader = true;
}

static void check_writes(void) {
    if (!ferror_unlocked(stdout))
        return;
    if (errno != EPIPE)
        _exit(report_failure("cannot write the output: %s", strerror(errno)));
    if (!outlives_reader)
        _exit(EXIT_DONE);
    clearerr(stdout);
}

void output_end_line(void) {
    putchar_unlocked('\n');
    check_writes();
}

void output_raw_line(const char *text, size_t length) {
    progress_make_way();
    fwrite_unlocked(text, 1, length, stdout);
    output_end_line();
}

void output_text(const char *text, size_t length) {
    static bool warned;
    progress_make_way();
    if (!put_printable(stdout, text, length) || warned)
        return;
    report_warning("control characters and bytes that are not UTF-8 are printed as \\xNN");
    warned = true;
}

void output_string(const char *string) {
    output_text(string, strlen(string));
}

void output_line(const char *text, size_t length) {
    output_text(text, length);
    output_end_line();
}

int output_close_cursor(pfx_cursor *cursor, pfx_status status, const SourceNames *names) {
    const pfx_diagnostic *warning;
    for (size_t i = 0; (warning = pfx_cursor_warning(cursor, i)); i++)
        report_diagnostic(stderr, warning, names);
    pfx_error error;
    pfx_cursor_error(cursor, &error);
    pfx_cursor_free(cursor);
    return status == PFX_DONE ? EXIT_DONE : report_error(&error, names);
}

int output_cursor(pfx_cursor *cursor, void (*print)(const char *text, size_t length),
                  const SourceNames *names) {
    const char *text;
    size_t length;
    pfx_status status;
    while ((status = pfx_cursor_next(cursor, &text, &length)) == PFX_OK)
        print(text, length);
    return output_close_cursor(cursor, status, names);
}

void output_finish(void) {
    progress_clear();
    fflush(stdout);
    check_writes();
}
