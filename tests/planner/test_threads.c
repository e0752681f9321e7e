/* Threads share a table, a filter and a plan. ThreadSanitizer sees any write to them. */
#include "tests/support/brute.h"
#include "tests/support/test.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 20 };

typedef struct {
    const pfx_table *table;
    const pfx_filter *filter;
    const pfx_plan *plan;
    size_t entries;
} Work;

static size_t count_entries(const pfx_plan *plan) {
    Arena arena = {0};
    pfx_cursor *partitions = NULL, *prefixes = NULL;
    size_t count = 0;
    if (!pfx_plan_partitions(&partitions, plan, NULL, NULL))
        count += read_cursor(&arena, partitions).count;
    if (!pfx_plan_prefixes(&prefixes, plan, NULL, NULL))
        count += read_cursor(&arena, prefixes).count;
    arena_free(&arena);
    return count;
}

static void *plan_and_list(void *context) {
    Work *work = context;
    for (int round = 0; round < ROUNDS; round++) {
        pfx_plan *own;
        if (pfx_plan_bind(&own, work->table, work->filter, NULL, NULL))
            break;
        work->entries += count_entries(own) + count_entries(work->plan);
        pfx_plan_free(own);
    }
    return NULL;
}

START_TEST(threads_agree) {
    static const char sql[] = "regexp_like(region, 'north') AND account = '100000000007' AND "
                              "date_parse(dt, '%Y-%m-%d') > TIMESTAMP '2026-09-28 Asia/Tokyo'";
    Text ddl = test_read("bench/tables/trail.sql");
    pfx_table *table;
    pfx_filter *filter;
    pfx_plan *plan;
    ck_assert(!pfx_table_parse(&table, ddl.data, ddl.length, NULL, NULL));
    ck_assert(!pfx_filter_parse(&filter, sql, sizeof sql - 1, NULL, NULL));
    ck_assert(!pfx_plan_bind(&plan, table, filter, NULL, NULL));
    pthread_t threads[THREADS];
    Work works[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        works[i] = (Work){table, filter, plan, 0};
        ck_assert(!pthread_create(&threads[i], NULL, plan_and_list, &works[i]));
    }
    /* Three regions and 38 days, each a partition and a prefix, from two plans. */
    for (size_t i = 0; i < THREADS; i++) {
        ck_assert(!pthread_join(threads[i], NULL));
        ck_assert_uint_eq(works[i].entries, (size_t)ROUNDS * 3 * 38 * 2 * 2);
    }
    pfx_plan_free(plan);
    pfx_filter_free(filter);
    pfx_table_free(table);
}

TESTS(threads_agree)
