#include "cli/report.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 4096, PROGRESS_MILLIS = 200 };

static bool progress_is_shown;
static volatile sig_atomic_t interrupted;

/* Terminals obey U+0080 to U+009F too, which UTF-8 spells C2 80 to C2 9F. */
static size_t control_length(const unsigned char *text, size_t length) {
    if (text[0] == 0xc2)
        return length > 1 && text[1] >= 0x80 && text[1] < 0xa0 ? 2 : 0;
    return text[0] < ' ' || text[0] == 0x7f;
}

bool put_printable(FILE *stream, const char *text, size_t length) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        size_t control = control_length(bytes + i, length - i);
        if (!control)
            continue;
        fwrite(text + written, 1, i - written, stream);
        for (written = i; written < i + control; written++)
            fprintf(stream, "\\x%02X", bytes[written]);
    }
    fwrite_unlocked(text + written, 1, length - written, stream);
    return written > 0;
}

static void put_formatted(const char *format, va_list values) {
    char message[MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, values);
    put_printable(stderr, message, strlen(message));
}

void report_line(const char *label, const char *format, va_list values) {
    progress_clear();
    fprintf(stderr, "prefixplan: %s: ", label);
    put_formatted(format, values);
    fputc('\n', stderr);
}

int report_failure(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report_line("error", format, values);
    va_end(values);
    return EXIT_FAILED;
}

void report_warning(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report_line("warning", format, values);
    va_end(values);
}

static void put_origin(FILE *stream, const pfx_place *place, const SourceNames *names) {
    const char *name = !names                                   ? NULL
                       : place->source == PFX_SOURCE_DEFINITION ? names->definition
                       : place->source == PFX_SOURCE_FILTER     ? names->filter
                                                                : names->input;
    progress_clear();
    if (place->source == PFX_SOURCE_NONE) {
        fputs("prefixplan: ", stream);
        return;
    }
    name = name ? name : "<input>";
    put_printable(stream, name, strlen(name));
    fprintf(stream, ":%" PRIu64 ":%" PRIu64 ": ", place->line, place->column);
}

static void put_excerpt(FILE *stream, const pfx_place *place) {
    if (!place->excerpt[0])
        return;
    fprintf(stream, "  %s\n  %*s^", place->excerpt, (int)place->caret, "");
    size_t character = 0, marked = 0;
    for (const char *c = place->excerpt; *c; c++) {
        bool starts_character = (*c & 0xc0) != 0x80;
        character += starts_character;
        marked += character > place->caret;
        if (starts_character && character > place->caret + 1 && marked <= place->length)
            fputc('~', stream);
    }
    fputc('\n', stream);
}

int report_error(const pfx_error *error, const SourceNames *names) {
    put_origin(stderr, &error->place, names);
    fprintf(stderr, "error: %s\n", error->message);
    put_excerpt(stderr, &error->place);
    return error->status == PFX_GUARD       ? EXIT_GUARD
           : error->status == PFX_CANCELLED ? EXIT_INTERRUPTED
                                            : EXIT_FAILED;
}

int report_cursor_error(const pfx_cursor *cursor, const SourceNames *names) {
    pfx_error error;
    pfx_cursor_error(cursor, &error);
    return report_error(&error, names);
}

const char *severity_name(pfx_severity severity) {
    return severity == PFX_SEVERITY_ERROR     ? "error"
           : severity == PFX_SEVERITY_WARNING ? "warning"
                                              : "note";
}

void report_diagnostic(FILE *stream, const pfx_diagnostic *diagnostic, const SourceNames *names) {
    put_origin(stream, &diagnostic->place, names);
    fprintf(stream, "%s[%s]: %s\n", severity_name(diagnostic->severity), diagnostic->code,
            diagnostic->message);
    put_excerpt(stream, &diagnostic->place);
    if (diagnostic->fix[0])
        fprintf(stream, "  fix: %s\n", diagnostic->fix);
}

void progress_show(const char *format, ...) {
    static int64_t due;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t millis = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (millis < due)
        return;
    bool is_first = !due; /* quick work shows nothing */
    due = millis + PROGRESS_MILLIS;
    if (is_first || !isatty(STDERR_FILENO))
        return;
    va_list values;
    va_start(values, format);
    progress_clear();
    put_formatted(format, values);
    va_end(values);
    progress_is_shown = true;
}

void progress_clear(void) {
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

void progress_make_way(void) {
    if (progress_is_shown && isatty(STDOUT_FILENO))
        progress_clear();
}

void *checked(void *allocation) {
    if (!allocation)
        exit(report_failure("out of memory"));
    return allocation;
}

static void note_interrupt(int signal_number) {
    (void)signal_number;
    interrupted = 1;
}

static bool was_interrupted(void *context) {
    (void)context;
    return interrupted;
}

pfx_cancel cancel_on_interrupt(void) {
    /* A second Ctrl-C kills the program as usual. */
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    return (pfx_cancel){was_interrupted, NULL};
}
