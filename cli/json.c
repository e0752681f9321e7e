#include "cli/json.h"

#include "cli/output.h"

#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_gen.h>

static yajl_gen generator;
static unsigned depth;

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
    depth++;
    yajl_gen_map_open(start_member(name));
}

void json_close(void) {
    yajl_gen_map_close(generator);
    if (--depth)
        return;
    yajl_gen_reset(generator, NULL);
    output_raw_line("", 0);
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
    if (string && *string)
        json_text(name, string, strlen(string));
    else
        json_null(name);
}

void json_null(const char *name) {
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
            json_null(key->name);
        else if (value->type == PFX_TYPE_BOOLEAN)
            json_boolean(key->name, value->integer);
        else if (value->type == PFX_TYPE_INTEGER || value->type == PFX_TYPE_DECIMAL)
            yajl_gen_number(start_member(key->name), value->text, value->length);
        else
            json_text(key->name, value->text, value->length);
    }
    json_close();
}
