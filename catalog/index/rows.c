/* Searches an index's sorted rows. */
#include "catalog/index/index.h"

uint32_t rows_seek(const pfx_index *index, unsigned level, Range rows, uint64_t ordinal) {
    const Level *at = &index->levels[level];
    if (ordinal >= at->count || rows.first >= rows.end)
        return rows.end;
    if (level || at == index->locations)
        return (uint32_t)section_seek(&at->ordinals, rows.first, rows.end, ordinal);
    /* At the top, each ordinal has one group. */
    uint32_t row = (uint32_t)section_get(&at->postings, ordinal);
    return MIN(MAX(row, rows.first), rows.end);
}

uint32_t rows_group_end(const pfx_index *index, unsigned level, Range rows) {
    uint64_t next = (uint64_t)level_ordinal(&index->levels[level], rows.first) + 1;
    return rows_seek(index, level, (Range){rows.first + 1, rows.end}, next);
}

bool ranges_add(Arena *arena, Ranges *ranges, Range range) {
    if (range.first >= range.end)
        return true;
    if (ranges->count && ranges->items[ranges->count - 1].end == range.first) {
        ranges->items[ranges->count - 1].end = range.end;
        return true;
    }
    return PUSH(arena, *ranges, range);
}

static bool collect_below(Task *task, const pfx_index *index, unsigned level, Range rows,
                          const Range *wanted, Ranges *found) {
    rows.first = rows_seek(index, level, rows, wanted[level].first);
    rows.end = rows_seek(index, level, rows, wanted[level].end);
    if (level == index->table->key_count)
        return ranges_add(task->arena, found, rows);
    for (uint32_t end; rows.first < rows.end; rows.first = end) {
        end = rows_group_end(index, level, rows);
        if (!task_continue(task, 1) ||
            !collect_below(task, index, level + 1, (Range){rows.first, end}, wanted, found))
            return false;
    }
    return true;
}

bool rows_collect(Task *task, const pfx_index *index, const Range *wanted, Ranges *found) {
    return collect_below(task, index, 0, (Range){0, index->rows}, wanted, found);
}

size_t index_custom_holder(const pfx_index *index, Text path, Range *postings) {
    const Level *locations = index->locations;
    for (size_t length = MIN(path.length, locations->space.longest); length; length--) {
        uint32_t ordinal;
        if (path.data[length - 1] == '/' &&
            level_find(locations, text_head(path, length), &ordinal)) {
            *postings = level_postings(locations, (Range){ordinal, ordinal + 1});
            return length;
        }
    }
    return 0;
}
