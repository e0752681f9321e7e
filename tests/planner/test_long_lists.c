/* Filters long enough to be sorted and folded: whatever stops the work, no wrong plan comes out. */
#include "tests/support/test.h"

enum { ITEMS = 9000 };

static const char ddl[] =
    "CREATE EXTERNAL TABLE t (x int) PARTITIONED BY (a int, s string) LOCATION 's3://b/t' "
    "TBLPROPERTIES ('projection.enabled' = 'true', 'projection.a.type' = 'integer', "
    "'projection.a.range' = '0,0', 'projection.s.type' = 'integer', "
    "'projection.s.range' = '0,99999')";

/* Each selects one partition for each item. The texts of s do not sort as its ordinals do. */
static const char *const forms[][3] = {
    {"s IN ('x'", ", '%d'", ")"},
    {"s = 'x'", " OR s = '%d'", ""},
    {"s = 'x'", " OR (s = '%d' AND a = 0)", ""},
    {"(a, s) IN ((1, 'x')", ", (0, '%d')", ")"},
    {"SELECT * FROM t WHERE s = 'x'", " UNION ALL SELECT * FROM t WHERE s = '%d'", ""},
};

static Text sql;

static void write_sql(const char *const form[static 3], size_t spaces) {
    Buffer text = {.arena = test_task("")->arena};
    buffer_put(&text, text_of(form[0]));
    for (int i = 0; i < ITEMS; i++)
        buffer_printf(&text, form[1], i * 7919 % 100000);
    buffer_printf(&text, "%*s%s", (int)spaces, "", form[2]);
    sql = buffer_text(&text);
}

static pfx_status plan_with(pfx_allocator allocator, pfx_cancel cancel) {
    pfx_table *table;
    ck_assert(!pfx_table_parse(&table, ddl, strlen(ddl), NULL, NULL));
    pfx_plan_options options = {.size = sizeof options, .allocator = allocator, .cancel = cancel};
    pfx_plan *plan;
    pfx_status status = pfx_plan_create(&plan, table, sql.data, sql.length, &options, NULL);
    if (status == PFX_OK)
        ck_assert_uint_eq(pfx_plan_describe(plan)->selected.value, ITEMS);
    pfx_plan_free(plan);
    pfx_table_free(table);
    return status;
}

static bool count_down(void *polls_left) {
    return (*(int *)polls_left)-- == 0;
}

START_TEST(any_poll_may_cancel) {
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_sql(forms[i], ARENA_FILL_PART); /* so that copying the text polls too */
        int poll = 0;
        for (int left = -1; left < 0; poll += 1 + poll / 32) {
            left = poll;
            pfx_status status = plan_with((pfx_allocator){0}, (pfx_cancel){count_down, &left});
            ck_assert_int_eq(status, left < 0 ? PFX_CANCELLED : PFX_OK);
        }
        /* Only the sort's merges come to so many. */
        ck_assert_int_gt(poll, 40);
    }
}

static pfx_status plan_with_allocator(pfx_allocator allocator) {
    return plan_with(allocator, (pfx_cancel){0});
}

START_TEST(any_allocation_may_fail) {
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_sql(forms[i], 0);
        fail_each_allocation(plan_with_allocator);
    }
}

TESTS(any_poll_may_cancel, any_allocation_may_fail)
