#include "tests/support/test.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Sanitizers make frames several times larger. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SMALL_STACK = 8 << 20 };
#else
enum { SMALL_STACK = 512 << 10 };
#endif

enum { TIMEOUT_SECONDS = 300 };

typedef struct Fixture {
    struct Fixture *older;
    Arena arena;
    pfx_error error;
    Diagnostics diagnostics;
    Task task;
} Fixture;

static Fixture *fixtures;

static void free_fixtures(void) {
    while (fixtures) {
        Fixture *fixture = fixtures;
        fixtures = fixture->older;
        arena_free(&fixture->arena);
        free(fixture);
    }
}

int run_tests(const char *name, const TTest *const *tests, size_t count) {
    TCase *group = tcase_create("all");
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(group, NULL, free_fixtures);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(group, tests[i]);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

Task *test_task(const char *source) {
    Fixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture)
        abort();
    fixture->older = fixtures;
    fixtures = fixture;
    fixture->task = (Task){.arena = &fixture->arena,
                           .error = &fixture->error,
                           .source = text_copy(&fixture->arena, text_of(source)),
                           .source_kind = PFX_SOURCE_FILTER,
                           .diagnostics = &fixture->diagnostics};
    return &fixture->task;
}

Text test_read(const char *path) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    Buffer contents = {.arena = test_task("")->arena};
    char chunk[4096];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_put(&contents, (Text){chunk, length});
    fclose(file);
    return buffer_text(&contents);
}

typedef struct {
    size_t until_failure, live;
    bool failed;
} FailingMemory;

static void *resize_or_fail(void *context, void *block, size_t size) {
    FailingMemory *memory = context;
    if (!size) {
        memory->live -= block != NULL;
        free(block);
        return NULL;
    }
    if (memory->until_failure-- == 0) {
        memory->failed = true;
        return NULL;
    }
    memory->live += block == NULL;
    return realloc(block, size);
}

void fail_each_allocation(pfx_status (*attempt)(pfx_allocator allocator)) {
    for (size_t turn = 0;; turn++) {
        FailingMemory memory = {.until_failure = turn};
        pfx_status status = attempt((pfx_allocator){resize_or_fail, &memory});
        ck_assert_msg(status == (memory.failed ? PFX_NO_MEMORY : PFX_OK),
                      "allocation %zu %s, and the status is %d", turn,
                      memory.failed ? "failed" : "was not reached", status);
        ck_assert_msg(!memory.live, "%zu blocks leak when allocation %zu fails", memory.live, turn);
        if (!memory.failed) {
            ck_assert_msg(turn > 0, "the allocator was never used");
            return;
        }
    }
}

static void *call(void *function) {
    (*(void (**)(void))function)();
    return NULL;
}

void run_on_small_stack(void (*function)(void)) {
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert(!pthread_attr_init(&attributes));
    ck_assert(!pthread_attr_setstacksize(&attributes, SMALL_STACK));
    ck_assert(!pthread_create(&thread, &attributes, call, &function));
    ck_assert(!pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}
