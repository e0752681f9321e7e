#include "planner/empty.h"

#include "planner/prune.h"

enum { MOST_CONDITIONS = 64 };

static void warn_unmet(Task *task, Pruner *pruner, const Expr *condition) {
    unsigned level = first_level(condition->keys);
    const Space *space = pruner->spaces[level];
    Buffer range = {.arena = task->arena};
    value_put_literal(&range, space->type, space->methods->value(space, 0, pruner->room));
    buffer_put(&range, TEXT(" to "));
    value_put_literal(&range, space->type, space->methods->value(space, space->last, pruner->room));
    task_report(task, PFX_WARNING, "no-match", condition->span,
                "no partition meets this condition: %.*s runs from %s",
                SHOW(pruner->table->keys[level].name), buffer_text(&range).data);
}

void empty_warn(Task *task, const pfx_plan *plan) {
    Task quiet = plan_task(plan, task->arena, NULL);
    Pruner pruner;
    if (!plan->info.total.value ||
        !pruner_start(&pruner, &quiet, plan->table, plan->selection->spaces, 0))
        return;
    for (size_t i = 0; i < MIN(plan->conditions.count, MOST_CONDITIONS); i++) {
        const Expr *condition = plan->conditions.items[i].expr;
        if (condition->keys && prune(&pruner, condition) == TERMINAL(NO))
            warn_unmet(task, &pruner, condition);
    }
    if (!pruner_finish(&pruner) && task_finish(&quiet) == PFX_NO_MEMORY)
        task_out_of_memory(task);
}
