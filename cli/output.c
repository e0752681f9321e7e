#include "cli/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>

static yajl_gen generator;
static unsigned json_depth;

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

static void write_json(void *context, const char *text, size_t length) {
    (void)context;
    fwrite_unlocked(text, 1, length, stdout);
}

static yajl_gen start_member(const char *name) {
    if (!generator) {
        generator = checked(yajl_gen_alloc(NULL));
        yajl_gen_config(generator, yajl_gen_print_callback, write_json, NULL);
    }
    if (name)
        yajl_gen_string(generator, (const unsigned char *)name, strlen(name));
    return generator;
}

void json_open(const char *name) {
    progress_make_way();
    json_depth++;
    yajl_gen_map_open(start_member(name));
}

void json_close(void) {
    yajl_gen_map_close(generator);
    if (--json_depth)
        return;
    yajl_gen_reset(generator, NULL);
    end_line();
}

void json_open_array(const char *name) {
    yajl_gen_array_open(start_member(name));
}

void json_close_array(void) {
    yajl_gen_array_close(generator);
}

void json_text(const char *name, const char *text, size_t length) {
    yajl_gen_string(start_member(name), (const unsigned char *)text, length);
}

void json_string(const char *name, const char *string) {
    if (string)
        json_text(name, string, strlen(string));
    else
        yajl_gen_null(start_member(name));
}

void json_count(const char *name, uint64_t count) {
    char digits[24];
    yajl_gen_number(start_member(name), digits,
                    (size_t)snprintf(digits, sizeof digits, "%" PRIu64, count));
}

void json_number(const char *name, double number) {
    char digits[32];
    yajl_gen_number(start_member(name), digits,
                    (size_t)snprintf(digits, sizeof digits, "%.12g", number));
}

void json_boolean(const char *name, bool value) {
    yajl_gen_bool(start_member(name), value);
}

void json_values(const char *name, const pfx_table *table, const pfx_value *values) {
    json_open(name);
    const pfx_column *key;
    for (size_t i = 0; (key = pfx_table_key(table, i)); i++) {
        const pfx_value *value = &values[i];
        if (value->type == PFX_TYPE_NULL)
            json_string(key->name, NULL);
        else if (value->type == PFX_TYPE_BOOLEAN)
            json_boolean(key->name, value->integer);
        else if (value->type == PFX_TYPE_INTEGER || value->type == PFX_TYPE_DECIMAL)
            yajl_gen_number(start_member(key->name), value->text, value->length);
        else
            json_text(key->name, value->text, value->length);
    }
    json_close();
}
