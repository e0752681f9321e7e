#include "planner/failure.h"

enum { MOST_NOTED_CALLS = 16 };

/* "month = '02', day = '30'" */
static const char *describe_tuple(const Pruner *pruner, uint64_t keys, const Value *values) {
    Buffer text = {.arena = pruner->diagram.task->arena};
    for (; keys; keys &= keys - 1) {
        const Key *key = &pruner->table->keys[first_level(keys)];
        buffer_printf(&text, "%s%.*s = ", text.length ? ", " : "", SHOW(key->name));
        value_put_literal(&text, key->type, values[first_level(keys)]);
    }
    return buffer_text(&text).data;
}

static bool exists(const Pruner *pruner, uint64_t keys, const Value *values) {
    return !pruner->has_tuple || pruner->has_tuple(pruner->tuple_context, keys, values);
}

void failure_note(Pruner *pruner, const Expr *call, const Value *values) {
    Task *task = pruner->diagram.task;
    for (size_t i = 0; i < pruner->failed_calls.count; i++)
        if (pruner->failed_calls.items[i] == call)
            return;
    if (pruner->failed_calls.count == MOST_NOTED_CALLS || !exists(pruner, call->keys, values) ||
        !PUSH(task->arena, pruner->failed_calls, call))
        return;
    task_suggest(task,
                 task_report(task, PFX_WARNING, "call-fails", call->span,
                             "this call fails for %s, and counts as NULL there",
                             describe_tuple(pruner, call->keys, values)),
                 "wrap it in try(), or Athena may fail the query");
}

void failure_note_undecided(Pruner *pruner, const Expr *condition, const Value *values) {
    if (pruner->undecided || !exists(pruner, condition->keys, values))
        return;
    pruner->undecided = true;
    task_report(pruner->diagram.task, PFX_WARNING, "not-evaluated", condition->span,
                "this cannot be evaluated for %s, so such partitions are kept",
                describe_tuple(pruner, condition->keys, values));
}

/* Steps to the next tuple of these keys that has no NULL. False after the last. */
static bool next_tuple(const Pruner *pruner, uint64_t keys, uint64_t *ordinals) {
    for (; keys; keys &= keys - 1) {
        const Space *space = pruner->spaces[first_level(keys)];
        uint64_t *ordinal = &ordinals[first_level(keys)];
        *ordinal = *ordinal < space->last - MIN(space->nulls, space->last) ? *ordinal + 1 : 0;
        if (*ordinal)
            return true;
    }
    return false;
}

static bool read_tuple(Pruner *pruner, uint64_t keys, const uint64_t *ordinals, Value *values) {
    for (; keys; keys &= keys - 1) {
        unsigned level = first_level(keys);
        const Space *space = pruner->spaces[level];
        char *room = arena_alloc(&pruner->scratch, space->longest);
        if (!room)
            return false;
        values[level] = space->methods->value(space, ordinals[level], room);
    }
    return true;
}

static void check_range(Pruner *pruner, const Expr *call) {
    Task *task = pruner->diagram.task;
    uint64_t ordinals[PFX_MAX_KEYS] = {0};
    Value values[PFX_MAX_KEYS];
    ArenaMark mark = arena_mark(&pruner->scratch);
    do {
        arena_release(&pruner->scratch, mark);
        Evaluator evaluator = {.task = task, .scratch = &pruner->scratch};
        if (!task_spend(task, 1) || !read_tuple(pruner, call->keys, ordinals, values))
            return;
        expr_value(&evaluator, call, values);
        if (evaluator.failed_call != call)
            return;
    } while (next_tuple(pruner, call->keys, ordinals));
    task_fail(task, PFX_INVALID, call->span, "this call fails for every partition, such as %s",
              describe_tuple(pruner, call->keys, values));
}

void failure_check_ranges(Pruner *pruner) {
    for (size_t i = 0; i < pruner->failed_calls.count; i++) {
        const Expr *call = pruner->failed_calls.items[i];
        if (call->keys && !(call->keys & pruner->open_keys))
            check_range(pruner, call);
    }
}
