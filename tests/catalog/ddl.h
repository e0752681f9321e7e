/* Short ways to spell a table in a test. */
#pragma once

#include "tests/support/test.h"

#define TABLE(keys, properties)                                                                    \
    "CREATE EXTERNAL TABLE t (body string) PARTITIONED BY (" keys ") LOCATION 's3://b/t/' "        \
    "TBLPROPERTIES ('classification'='csv'" properties ")"
#define PROJECTED(keys, properties) TABLE(keys, ", 'projection.enabled'='true'" properties)

#define SET(name, value) ", '" name "'='" value "'"
#define RULE(key, name, value) SET("projection." key "." name, value)
#define TEMPLATE(text) SET("storage.location.template", text)
#define ENUM(key, values) RULE(key, "type", "enum") RULE(key, "values", values)
#define INTEGER(key, range) RULE(key, "type", "integer") RULE(key, "range", range)
#define DATE(key, format, range)                                                                   \
    RULE(key, "type", "date") RULE(key, "format", format) RULE(key, "range", range)
#define STEP(key, interval, unit) RULE(key, "interval", interval) RULE(key, "interval.unit", unit)
#define INJECTED(key) RULE(key, "type", "injected")

/* 2026-07-14 10:30 UTC */
static const int64_t test_now = INT64_C(1784025000000000);

static inline pfx_table *parse_table(const char *text, const char *name) {
    pfx_table_options options = {.size = sizeof options, .name = name};
    pfx_table *table;
    pfx_error error;
    pfx_status status = pfx_table_parse(&table, text, strlen(text), &options, &error);
    ck_assert_msg(status == PFX_OK, "%s", error.message);
    return table;
}

static inline pfx_error refuse_table(const char *text, const char *name, const char *complaint) {
    pfx_table_options options = {.size = sizeof options, .name = name};
    pfx_table *table;
    pfx_error error;
    ck_assert_int_ne(pfx_table_parse(&table, text, strlen(text), &options, &error), PFX_OK);
    ck_assert_ptr_null(table);
    assert_contains(error.message, complaint);
    return error;
}
