/* A listed value with its path text, and their order in a dictionary or an index. */
#pragma once

#include "base/ranking.h"
#include "base/value.h"

typedef struct {
    Value value;
    Text path;
} DictionaryEntry;

/* NULL sorts last. */
int nullable_compare(Type type, const Value *a, const Value *b);
/* By value, and then by path text. */
int entry_compare(Type type, const DictionaryEntry *a, const DictionaryEntry *b);
/* As ranking_run, by entry_compare. */
Ranks entries_rank(Task *task, Type type, const DictionaryEntry *entries, size_t count);

/* A copy in the arena. Text without `data` stays so. */
DictionaryEntry entry_copy(Arena *arena, Type type, DictionaryEntry entry);
