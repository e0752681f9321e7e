/* Filters and queries against brute force. The first byte picks a random table, whose keys are
 * named a to d, and the rest is SQL. */
#include "tests/support/brute.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PARTITIONS = 120 };

typedef struct {
    Model model;
    pfx_table *table;
} Subject;

/* Small tables only, without injected keys: their partitions would depend on the SQL. */
static bool suits(const Model *model) {
    for (size_t i = 0; i < model->key_count; i++)
        if (model->keys[i].is_injected)
            return false;
    return model->partitions.count <= MOST_PARTITIONS && model->key_count > 1;
}

static const Subject *subject_of(uint8_t number) {
    static Arena arena;
    static Subject subjects[UINT8_MAX + 1];
    Subject *subject = &subjects[number];
    for (Random random = {number}; !subject->table;) {
        ArenaMark mark = arena_mark(&arena);
        subject->model = model_create(&arena, &random);
        const char *ddl = subject->model.ddl;
        if (!suits(&subject->model))
            arena_release(&arena, mark);
        else if (pfx_table_parse(&subject->table, ddl, strlen(ddl), NULL, NULL))
            abort();
    }
    return subject;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    const Subject *subject = subject_of(data[0]);
    const int64_t now = INT64_C(1767225600000000);
    pfx_plan_options options = {.size = sizeof options, .now = &now, .budget = 200000};
    pfx_plan *plan;
    pfx_error error;
    if (pfx_plan_create(&plan, subject->table, (const char *)data + 1, size - 1, &options, &error))
        return 0;
    Arena arena = {0};
    const char *fault = brute_force_fault(&arena, &subject->model, plan);
    if (fault) {
        fprintf(stderr, "%s\n%s\n", subject->model.ddl, fault);
        abort();
    }
    arena_free(&arena);
    pfx_plan_free(plan);
    return 0;
}
