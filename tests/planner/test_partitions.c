/* The cursor over projected partitions, on keys that are too many or too long for its short cuts.
 */
#include "tests/support/random.h"
#include "tests/support/test.h"

#include <stdio.h>

enum { KEYS = 3 };

typedef struct {
    int counts[KEYS], digits[KEYS];
    int repeated;       /* a key that stands again at the end, or -1 */
    const char *folder; /* after each key */
} Grid;

static pfx_table *grid_table(Arena *arena, const Grid *grid) {
    Buffer ddl = {.arena = arena};
    buffer_printf(&ddl, "CREATE TABLE t (x int) PARTITIONED BY (a int, b int, c int) "
                        "TBLPROPERTIES ('projection.enabled' = 'true'");
    for (int i = 0; i < KEYS; i++)
        buffer_printf(&ddl,
                      ", 'projection.%c.type' = 'integer', 'projection.%c.range' = '0,%d', "
                      "'projection.%c.digits' = '%d'",
                      'a' + i, 'a' + i, grid->counts[i] - 1, 'a' + i, grid->digits[i]);
    buffer_printf(&ddl, ", 'storage.location.template' = 's3://b/${a}%s${b}%s${c}%s", grid->folder,
                  grid->folder, grid->folder);
    if (grid->repeated >= 0)
        buffer_printf(&ddl, "${%c}/", 'a' + grid->repeated);
    buffer_put(&ddl, TEXT("')"));
    pfx_table *table;
    pfx_error error;
    ck_assert_msg(!pfx_table_parse(&table, ddl.data, ddl.length, NULL, &error), "%s",
                  error.message);
    return table;
}

static void expect_next(pfx_cursor *cursor, const Grid *grid, const int values[static KEYS]) {
    char expected[512] = "s3://b/", *end = expected + strlen(expected);
    for (int i = 0; i < KEYS; i++)
        end += sprintf(end, "%0*d%s", grid->digits[i], values[i], grid->folder);
    if (grid->repeated >= 0)
        sprintf(end, "%0*d/", grid->digits[grid->repeated], values[grid->repeated]);
    const char *text = "the end";
    size_t length;
    if (pfx_cursor_next(cursor, &text, &length) || strcmp(text, expected) != 0 ||
        length != strlen(text))
        ck_abort_msg("%s, not %s", text, expected);
    const pfx_value *shown = pfx_cursor_partition(cursor)->values;
    for (int i = 0; i < KEYS; i++)
        if (shown[i].integer != values[i])
            ck_abort_msg("key %d of %s is %s", i, text, shown[i].text);
}

static void check_grid(const Grid *grid, int a, int b, int c) {
    Arena arena = {0};
    pfx_table *table = grid_table(&arena, grid);
    const char *sql = arena_printf(&arena, "(a = %d OR b <> %d) AND (b < 2 OR c <> %d)", a, b, c);
    pfx_plan *plan;
    pfx_cursor *cursor;
    ck_assert(!pfx_plan_create(&plan, table, sql, strlen(sql), NULL, NULL));
    ck_assert(!pfx_plan_partitions(&cursor, plan, NULL, NULL));
    int at[KEYS];
    for (at[0] = 0; at[0] < grid->counts[0]; at[0]++)
        for (at[1] = 0; at[1] < grid->counts[1]; at[1]++)
            for (at[2] = 0; at[2] < grid->counts[2]; at[2]++)
                if ((at[0] == a || at[1] != b) && (at[1] < 2 || at[2] != c))
                    expect_next(cursor, grid, at);
    ck_assert_int_eq(pfx_cursor_next(cursor, &(const char *){0}, &(size_t){0}), PFX_DONE);
    pfx_cursor_free(cursor);
    pfx_plan_free(plan);
    pfx_table_free(table);
    arena_free(&arena);
}

START_TEST(locations_and_values_come_in_order) {
    static const int digits[] = {1, 1, 1, 4, 28, 29, 30, 31, 32, 62, 63, 100};
    static const int many[] = {1, 7, 7, 40, 40, 40, 1100, 4097, 4098};
    Random random = {1};
    for (int round = 0; round < 120; round++) {
        Grid grid = {.repeated = random_below(&random, 4) ? -1 : random_between(&random, 0, 2),
                     .folder = random_below(&random, 3) ? "/" : "/k="};
        for (int i = 0; i < KEYS; i++) {
            grid.counts[i] =
                i == round % KEYS ? RANDOM_ITEM(&random, many) : random_between(&random, 1, 4);
            grid.digits[i] = RANDOM_ITEM(&random, digits);
        }
        if (grid.folder[1] && grid.repeated < 0)
            grid.repeated = 2;
        check_grid(&grid, random_between(&random, 0, 2), random_between(&random, 0, 4),
                   random_between(&random, 0, 4));
    }
}

TESTS(locations_and_values_come_in_order)
