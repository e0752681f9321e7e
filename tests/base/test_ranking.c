/* The cancellable sort, against qsort. */
#include "base/ranking.h"
#include "tests/support/test.h"

#include <stdlib.h>

enum { MOST = 20000 };

static uint32_t numbers[MOST], sorted[MOST];

/* Coarse, so that the comparison has ties to settle. */
static uint64_t key(const void *context, uint32_t i) {
    return ((const uint32_t *)context)[i] / 16;
}

static int compare_numbers(const void *a, const void *b) {
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static int compare(const void *context, uint32_t a, uint32_t b) {
    return compare_numbers((const uint32_t *)context + a, (const uint32_t *)context + b);
}

static void scatter(size_t count, uint32_t values) {
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = numbers[i] = (uint32_t)(text_hash((Text){(const char *)&i, sizeof i}) % values);
    qsort(sorted, count, sizeof *sorted, compare_numbers);
}

static void assert_ranks(size_t count, uint32_t values) {
    scatter(count, values);
    Task *task = test_task("");
    Ranks ranks = ranking_run(task, &(Ranking){count, key, compare, numbers});
    size_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && sorted[i - 1] == sorted[i])
            continue;
        size_t first = 0;
        while (numbers[first] != sorted[i])
            first++;
        ck_assert(rank < ranks.count && ranks.numbers[rank++] == first);
    }
    ck_assert(ranks.numbers && ranks.count == rank && !task->spent);
}

START_TEST(keeps_the_first_of_each_in_order) {
    for (size_t count = 0; count < 40; count++)
        assert_ranks(count, 50);
    assert_ranks(5000, 1);
    assert_ranks(5000, 300);
    assert_ranks(5000, 1000000);
}
END_TEST

static bool runs_out(void *polls_left) {
    return --*(int *)polls_left < 0;
}

START_TEST(stops_at_any_poll) {
    scatter(MOST, 1000000);
    int polls = 0;
    for (;; polls++) {
        Task *task = test_task("");
        task->cancel = (pfx_cancel){runs_out, &(int){polls}};
        if (ranking_run(task, &(Ranking){MOST, key, compare, numbers}).numbers)
            break;
        ck_assert_int_eq(task->status, PFX_CANCELLED);
    }
    ck_assert_int_gt(polls, 50);
}
END_TEST

TESTS(keeps_the_first_of_each_in_order, stops_at_any_poll)
