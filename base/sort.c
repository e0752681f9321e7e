#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for qsort_r */
#include "base/sort.h"

#include <stdlib.h>

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context) {
    /* Most of what is sorted here is in order already. */
    const char *item = items;
    for (size_t i = 1; i < count; i++, item += size)
        if (compare(item, item + size, context) > 0) {
            qsort_r(items, count, size, compare, context);
            return;
        }
}
