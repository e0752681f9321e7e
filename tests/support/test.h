/* What every Check program shares. A program lists its tests once, at its end:
 *
 *     TESTS(reads_a_range, refuses_a_hyphen)
 */
#pragma once

#include "base/task.h"

#include <check.h>

#define TESTS(...)                                                                                 \
    int main(void) {                                                                               \
        const TTest *tests[] = {__VA_ARGS__};                                                      \
        return run_tests(__FILE__, tests, COUNT_OF(tests));                                        \
    }

int run_tests(const char *name, const TTest *const *tests, size_t count);

/* A task on a copy of `source`, with its own arena, error and diagnostics. The test owns none of
 * it: all is freed when the test ends. */
Task *test_task(const char *source);
/* A file's contents, NUL-terminated, freed likewise. The path is from the repository's root. */
Text test_read(const char *path);

#define assert_text(text, expected)                                                                \
    ck_assert_str_eq(text_copy(test_task("")->arena, text).data, expected)
#define assert_contains(string, part)                                                              \
    ck_assert_msg(strstr(string, part), "\"%s\" lacks \"%s\"", string, part)

/* Calls `attempt` again and again, with an allocator whose first allocation fails, then its second,
 * and so on. Each call must give PFX_NO_MEMORY, the last PFX_OK, and none may leak. */
void fail_each_allocation(pfx_status (*attempt)(pfx_allocator allocator));

/* Runs a function on a thread with the 512 KiB stack that the library promises to fit. */
void run_on_small_stack(void (*function)(void));
