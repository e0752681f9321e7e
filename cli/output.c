#include "cli/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void check_writes(void) {
    if (ferror_unlocked(stdout))
        _exit(errno == EPIPE ? EXIT_DONE
                             : report_failure("cannot write the output: %s", strerror(errno)));
}

static void end_line(void) {
    putchar_unlocked('\n');
    check_writes();
}

void output_raw_line(const char *text, size_t length) {
    progress_make_way();
    fwrite_unlocked(text, 1, length, stdout);
    end_line();
}

void output_line(const char *text, size_t length) {
    static bool warned;
    progress_make_way();
    bool escaped = put_printable(stdout, text, length);
    end_line();
    if (escaped && !warned)
        report_warning("control characters are printed as \\xNN; --format json keeps them");
    warned |= escaped;
}

int output_close_cursor(pfx_cursor *cursor, pfx_status status, const SourceNames *names) {
    const pfx_diagnostic *warning;
    for (size_t i = 0; (warning = pfx_cursor_warning(cursor, i)); i++)
        report_diagnostic(stderr, warning, names);
    int exit_status = status == PFX_DONE ? EXIT_DONE : report_cursor_error(cursor, names);
    pfx_cursor_free(cursor);
    return exit_status;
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
