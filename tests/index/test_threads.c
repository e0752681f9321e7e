/* Threads that share a table, an index or its file. */
#include "tests/index/fixture.h"

#include <pthread.h>

enum { THREADS = 4, TURNS = 10, ROWS = 20000 };

static pfx_index *shared;

/* Each gets a count of its own, which starts as its number. */
static void run_threads(void *(*work)(void *count), int64_t counts[static THREADS]) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        counts[i] = i;
        ck_assert(!pthread_create(&threads[i], NULL, work, &counts[i]));
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert(!pthread_join(threads[i], NULL));
}

static void *count_partitions(void *count) {
    static const char sql[] = "month < 1000";
    pfx_plan_options options = {.size = sizeof options, .index = shared};
    pfx_plan *plan;
    pfx_cursor *cursor = NULL;
    if (!pfx_plan_create(&plan, fixture.table, sql, strlen(sql), &options, NULL) &&
        !pfx_plan_partitions(&cursor, plan, NULL, NULL))
        for (Text entry; !pfx_cursor_next(cursor, &entry.data, &entry.length);)
            ++*(int64_t *)count;
    pfx_cursor_free(cursor);
    pfx_plan_free(plan);
    return NULL;
}

/* They race to check the same blocks. */
START_TEST(readers_share_an_index) {
    use_table(SALES_DDL);
    Buffer input = {.arena = &fixture.arena};
    for (int i = 0; i < ROWS; i++)
        buffer_printf(&input, "region=%d/month=%d\n", i, i * 7 % ROWS);
    import(buffer_text(&input).data);
    assert_ok(pfx_index_open(&shared, fixture.table, fixture.path, NULL, &fixture.error));
    int64_t counts[THREADS];
    run_threads(count_partitions, counts);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(counts[i], i + 1000);
    pfx_index_free(shared);
}
END_TEST

static void *write_in_turns(void *number) {
    bool done = true;
    for (int turn = 0; done && turn < TURNS; turn++) {
        const pfx_value values[] = {
            {.type = PFX_TYPE_NULL},
            {.type = PFX_TYPE_INTEGER, .integer = *(int64_t *)number * TURNS + turn}};
        pfx_update *update;
        done = !pfx_update_begin(&update, fixture.table, fixture.path, NULL, NULL) &&
               !pfx_update_add(update, values, NULL, NULL, NULL) &&
               !pfx_update_commit(update, NULL);
        pfx_update_free(update);
    }
    return NULL;
}

START_TEST(every_writer_s_update_survives) {
    use_table(SALES_DDL);
    run_threads(write_in_turns, (int64_t[THREADS]){0});
    import("");
    ck_assert(fixture.info.partitions == (uint64_t)THREADS * TURNS && each_file(NULL) == 1);
}
END_TEST

TESTS(readers_share_an_index, every_writer_s_update_survives)
