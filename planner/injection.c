#include "planner/injection.h"

#include "projection/injected.h"

typedef struct {
    Task *task;
    unsigned level;
    uint64_t visits_left; /* operands can be shared, and then a walk may never end */
    LIST(Value) values;
} Collector;

static void collect(Collector *collector, const Expr *expr) {
    Arena *arena = collector->task->arena;
    if (!(expr->keys >> collector->level & 1) || !task_continue(collector->task, 1))
        return;
    if (!collector->visits_left--)
        task_fail(collector->task, PFX_LIMIT, expr->span,
                  "the work budget was spent in search of an injected key's values");
    bool on_key =
        expr->count && expr->args[0]->kind == EXPR_KEY && expr->args[0]->level == collector->level;
    if (on_key && expr->kind == EXPR_IN)
        for (size_t i = 0; i < expr->set.count; i++)
            (void)PUSH(arena, collector->values, expr->set.values[i]);
    if (on_key && expr->kind == EXPR_COMPARE && expr->args[1]->kind == EXPR_CONSTANT &&
        expr->args[1]->constant.state == VALUE_KNOWN)
        (void)PUSH(arena, collector->values, expr->args[1]->constant);
    for (size_t i = 0; i < expr->count; i++)
        collect(collector, expr->args[i]);
}

const Space *injection_space(Task *task, const pfx_table *table, unsigned level,
                             const Expr *filter) {
    Collector collector = {task, level, MAX(task->budget, PFX_MAX_TEXT), {0}};
    collect(&collector, filter);
    return injected_space(task, table->keys[level].rule, collector.values.items,
                          collector.values.count);
}

static bool check_values(Pruner *pruner, unsigned level, uint64_t first, uint64_t last) {
    const Space *space = pruner->spaces[level];
    for (uint64_t ordinal = first; type_is_text(space->type) && ordinal <= last; ordinal++) {
        Text value = space->methods->value(space, ordinal, pruner->room).text;
        const char *refusal = injected_refusal(value);
        if (refusal)
            return task_fail(pruner->diagram.task, PFX_INVALID, NOWHERE,
                             "the injected key %.*s cannot be '%.*s': %s",
                             SHOW(pruner->table->keys[level].name), SHOW(value), refusal);
    }
    return true;
}

static bool check_key(Pruner *pruner, const Node *root, unsigned level) {
    const Node *kept = diagram_project(&pruner->diagram, root, UINT64_C(1) << level);
    Text name = pruner->table->keys[level].name;
    if (kept == TERMINAL(NO))
        return true;
    if (kept->level != level || kept->runs[kept->run_count - 1].child != TERMINAL(NO))
        return task_fail(pruner->diagram.task, PFX_INVALID, NOWHERE,
                         "the injected key %.*s takes its values from the filter, but %s; add "
                         "%.*s = '...' or %.*s IN (...) with AND",
                         SHOW(name),
                         pruner->exhausted ? "the work budget was spent before they were found"
                                           : "this filter allows values that it does not name",
                         SHOW(name), SHOW(name));
    for (size_t i = 0; i < kept->run_count; i++)
        if (kept->runs[i].child != TERMINAL(NO) &&
            !check_values(pruner, level, node_run_first(kept, i), kept->runs[i].last))
            return false;
    return true;
}

bool injection_check(Pruner *pruner, const Node *root) {
    /* Pruning may have used up the diagram's steps, and this needs its own. */
    pruner->diagram.steps_left = MAX(pruner->diagram.task->budget, PFX_MAX_TEXT);
    for (uint64_t keys = pruner->open_keys; keys; keys &= keys - 1)
        if (!check_key(pruner, root, first_level(keys)))
            return false;
    return true;
}
