/* Random tables and filters against brute force. PROPERTY_TABLES=100000 makes a long run. */
#include "tests/support/brute.h"
#include "tests/support/test.h"

#include <stdlib.h>

enum { FILTERS_PER_TABLE = 6 };

typedef struct {
    size_t plans, cutting, supersets;
} Tally;

static void check_filter(Arena *arena, const Model *model, const pfx_table *table, const char *sql,
                         uint64_t budget, Tally *tally) {
    pfx_plan_options options = {.size = sizeof options, .budget = budget};
    pfx_plan *plan;
    pfx_error error;
    if (pfx_plan_create(&plan, table, sql, strlen(sql), &options, &error)) {
        ck_abort_msg("%s\n%s\n%s", model->ddl, sql, error.message);
        return;
    }
    const char *fault = brute_force_fault(arena, model, plan);
    if (fault)
        ck_abort_msg("%s\n%s\nbudget %d: %s", model->ddl, sql, (int)budget, fault);
    const pfx_plan_info *info = pfx_plan_describe(plan);
    tally->plans++;
    tally->cutting += info->selected.value > 0 && info->selected.value < model->partitions.count;
    for (size_t i = 0; pfx_plan_warning(plan, i); i++)
        tally->supersets += !strcmp(pfx_plan_warning(plan, i)->code, "budget-spent");
    pfx_plan_free(plan);
}

static Tally check_tables(uint64_t first_seed, size_t count, size_t most_budget) {
    const char *wanted = getenv("PROPERTY_TABLES");
    count = wanted ? strtoul(wanted, NULL, 10) : count;
    Tally tally = {0};
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        Arena arena = {0};
        Random random = {seed};
        Model model = model_create(&arena, &random);
        pfx_table *table;
        pfx_error error;
        if (pfx_table_parse(&table, model.ddl, strlen(model.ddl), NULL, &error))
            ck_abort_msg("%s\n%s", model.ddl, error.message);
        for (int i = 0; i < FILTERS_PER_TABLE; i++) {
            const char *sql = model_filter(&arena, &random, &model);
            uint64_t budget = most_budget ? random_below(&random, most_budget) + 1 : 0;
            check_filter(&arena, &model, table, sql, budget, &tally);
        }
        pfx_table_free(table);
        arena_free(&arena);
    }
    return tally;
}

START_TEST(plans_equal_brute_force) {
    Tally tally = check_tables(0, 1200, 0);
    ck_assert_uint_gt(tally.cutting, tally.plans / 3);
    ck_assert_uint_eq(tally.supersets, 0);
}

START_TEST(a_tiny_budget_gives_a_superset) {
    Tally tally = check_tables(1000000, 400, 150);
    ck_assert_uint_gt(tally.supersets, tally.plans / 10);
}

TESTS(plans_equal_brute_force, a_tiny_budget_gives_a_superset)
