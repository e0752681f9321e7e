#include "catalog/columns.h"

static uint64_t name_key(const void *columns, uint32_t i) {
    return ranking_key(((const Column *)columns)[i].name, 0);
}

static int compare_names(const void *context, uint32_t a, uint32_t b) {
    const Column *columns = context;
    return text_compare(columns[a].name, columns[b].name);
}

Ranks columns_rank(Task *task, const Columns *columns) {
    return ranking_run(task, &(Ranking){columns->count, name_key, compare_names, columns->items});
}

const Column *columns_find(const Columns *columns, Ranks ranks, Text name) {
    for (size_t low = 0, high = ranks.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Column *column = &columns->items[ranks.numbers[middle]];
        int order = text_compare(column->name, name);
        if (!order)
            return column;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
