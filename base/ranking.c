/* A merge sort that drops repeats as it merges, so many copies of a few items cost little. */
#include "base/ranking.h"

typedef struct {
    uint64_t key;
    uint32_t number;
} Item;

typedef struct {
    Task *task;
    const Ranking *ranking;
    Item *spare; /* room for half of the items */
    size_t moves;
} Sorter;

static inline bool count_move(Sorter *sorter) {
    return task_keep_alive(sorter->task, sorter->moves++);
}

static int compare_items(const Sorter *sorter, const Item *a, const Item *b) {
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (!sorter->ranking->compare)
        return a->number < b->number ? -1 : 1;
    return sorter->ranking->compare(sorter->ranking->context, a->number, b->number);
}

/* Merges the `count` items at `out` with the run that follows them. Returns the merged length. */
static size_t merge(Sorter *sorter, Item *out, size_t count, const Item *end) {
    const Item *right = out + count;
    if (compare_items(sorter, right - 1, right) < 0)
        return (size_t)(end - out);
    const Item *left = sorter->spare, *left_end = left + count;
    for (size_t i = 0; i < count && count_move(sorter); i++)
        sorter->spare[i] = out[i];
    if (!task_ok(sorter->task))
        return 0;
    size_t merged = 0;
    while ((left < left_end || right < end) && count_move(sorter)) {
        int order = left == left_end ? 1 : right == end ? -1 : compare_items(sorter, left, right);
        out[merged++] = *(order <= 0 ? left : right);
        left += order <= 0;
        right += order >= 0;
    }
    return merged;
}

/* Puts the distinct ones of `count` items, from number `first` on, at the start of `out`. */
static size_t sort_run(Sorter *sorter, Item *out, uint32_t first, uint32_t count) {
    if (count == 1) {
        *out = (Item){sorter->ranking->key(sorter->ranking->context, first), first};
        return count_move(sorter);
    }
    uint32_t half = count / 2;
    size_t left = sort_run(sorter, out, first, half);
    size_t right =
        task_ok(sorter->task) ? sort_run(sorter, out + left, first + half, count - half) : 0;
    return task_ok(sorter->task) ? merge(sorter, out, left, out + left + right) : 0;
}

Ranks ranking_run(Task *task, const Ranking *ranking) {
    Ranks ranks = {NEW_ARRAY(task->arena, uint32_t, ranking->count), 0};
    ArenaMark mark = arena_mark(task->arena);
    Item *items = NEW_ARRAY(task->arena, Item, ranking->count + ranking->count / 2);
    if (!ranks.numbers || !items)
        return (Ranks){0};
    Sorter sorter = {task, ranking, items + ranking->count, 0};
    if (ranking->count)
        ranks.count = sort_run(&sorter, items, 0, (uint32_t)ranking->count);
    for (size_t i = 0; i < ranks.count && count_move(&sorter); i++)
        ranks.numbers[i] = items[i].number;
    arena_release(task->arena, mark);
    return task_ok(task) ? ranks : (Ranks){0};
}

size_t ranking_apply(Task *task, const Ranking *ranking, void *items, size_t size) {
    if (ranking->count < 2)
        return ranking->count;
    ArenaMark mark = arena_mark(task->arena);
    Ranks ranks = ranking_run(task, ranking);
    char *sorted = arena_array(task->arena, ranks.count, size), *given = items;
    for (size_t i = 0; sorted && i < ranks.count && task_keep_alive(task, i); i++)
        memcpy(sorted + i * size, given + ranks.numbers[i] * size, size);
    for (size_t i = 0; sorted && task_ok(task) && i < ranks.count && task_keep_alive(task, i); i++)
        memcpy(given + i * size, sorted + i * size, size);
    arena_release(task->arena, mark);
    return task_ok(task) ? ranks.count : 0;
}

uint64_t ranking_value_key(Type type, const Value *value) {
    if (type_is_text(type))
        return ranking_key(value->text, type.kind == TYPE_CHAR ? ' ' : 0);
    if (type.kind == TYPE_DECIMAL || type.kind == TYPE_DOUBLE)
        return 0;
    return (uint64_t)value->integer ^ UINT64_C(1) << 63;
}
