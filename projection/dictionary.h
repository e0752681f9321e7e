/* A space of listed values. */
#pragma once

#include "base/task.h"
#include "projection/space.h"

typedef struct {
    Value value;
    Text path;
} DictionaryEntry;

/* Sorts the entries by value, merges those with one path text, and keeps the array. */
const Space *dictionary_create(Task *task, Type type, DictionaryEntry *entries, size_t count);
