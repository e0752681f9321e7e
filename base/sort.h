/* Sorting with a context, which standard qsort lacks. */
#pragma once

#include <stddef.h>

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context);
