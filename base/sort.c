#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for qsort_r */
#include "base/sort.h"

#include <stdlib.h>

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context) {
    if (count > 1)
        qsort_r(items, count, size, compare, context);
}
