/* A space of listed values. */
#pragma once

#include "projection/entry.h"
#include "projection/space.h"

/* Orders the entries, and merges those with one path text. NULL on failure. */
const Space *dictionary_create(Task *task, Type type, const DictionaryEntry *entries, size_t count);
