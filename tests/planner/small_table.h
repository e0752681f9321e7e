/* A table of nine partitions, for tests that spell a plan's selection as "x1 x2 y1". */
#pragma once

#include "tests/support/test.h"

static const char SMALL_TABLE[] =
    "CREATE EXTERNAL TABLE db.t (body string, n int, actor struct<a:string>)"
    "PARTITIONED BY (a string, k int) LOCATION 's3://b/' TBLPROPERTIES ("
    "'projection.enabled' = 'true', 'storage.location.template' = 's3://b/${a}${k}',"
    "'projection.a.type' = 'enum', 'projection.a.values' = 'x,y,z',"
    "'projection.k.type' = 'integer', 'projection.k.range' = '1,3')";

#define ALL_OF_X "x1 x2 x3"
#define EVERYTHING "x1 x2 x3 y1 y2 y3 z1 z2 z3"

static inline pfx_table *small_table(void) {
    pfx_table *table;
    ck_assert_int_eq(pfx_table_parse(&table, SMALL_TABLE, strlen(SMALL_TABLE), NULL, NULL), PFX_OK);
    return table;
}

static inline const char *selection_of(const pfx_plan *plan) {
    Buffer names = {.arena = test_task("")->arena};
    pfx_cursor *cursor;
    ck_assert_int_eq(pfx_plan_partitions(&cursor, plan, NULL, NULL), PFX_OK);
    const char *location;
    for (size_t length; pfx_cursor_next(cursor, &location, &length) == PFX_OK;)
        buffer_printf(&names, "%s%.2s", names.length ? " " : "", location + strlen("s3://b/"));
    pfx_cursor_free(cursor);
    return buffer_text(&names).data;
}
