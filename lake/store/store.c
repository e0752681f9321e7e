/* A store's settings, and the state of one job that reads from it. */
#include "lake/store/store.h"

#include "lake/s3/client.h"

#include <errno.h>

enum { DEFAULT_CONCURRENCY = 16, DEFAULT_ATTEMPTS = 6, DEFAULT_TIMEOUT_MS = 30000 };

static void keep_settings(Arena *arena, pfx_store_options *options) {
    const char **texts[] = {&options->endpoint,   &options->region,        &options->access_key,
                            &options->secret_key, &options->session_token, &options->ca_bundle,
                            &options->proxy,      &options->no_proxy};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Text text = text_trim(text_of(*texts[i] ? *texts[i] : ""));
        *texts[i] = text.length ? text_copy(arena, text).data : NULL;
    }
    if (!options->region)
        options->region = "us-east-1";
    if (!options->concurrency)
        options->concurrency = DEFAULT_CONCURRENCY;
    if (!options->attempts)
        options->attempts = DEFAULT_ATTEMPTS;
    if (!options->timeout_ms)
        options->timeout_ms = DEFAULT_TIMEOUT_MS;
}

pfx_status pfx_store_open(pfx_store **store, const pfx_store_options *options, pfx_error *error) {
    *store = NULL;
    pfx_store_options settings;
    if (!options_read(&settings, sizeof settings, options, error))
        return PFX_MISUSE;
    if (settings.concurrency > CONCURRENCY_MAX)
        return error_set(error, PFX_LIMIT, "a concurrency of %u is past the limit of %d",
                         settings.concurrency, CONCURRENCY_MAX);
    pfx_store *made = handle_create(settings.allocator, sizeof *made, 0);
    if (!made)
        return error_out_of_memory(error);
    made->options = settings;
    keep_settings(&made->arena, &made->options);
    if (made->arena.failed) {
        handle_free(made);
        return error_out_of_memory(error);
    }
    *store = made;
    return PFX_OK;
}

void pfx_store_free(pfx_store *store) {
    handle_free(store);
}

void *job_create(const pfx_store *store, pfx_cancel cancel, size_t size) {
    Job *job = handle_create(store->options.allocator, size, 0);
    if (job) {
        job->task = (Task){.arena = &job->arena, .error = &job->error, .cancel = cancel};
        job->store = store;
    }
    return job;
}

void job_disconnect(Job *job) {
    client_close(job->client);
    job->client = NULL;
}

void job_free(Job *job) {
    if (job)
        job_disconnect(job);
    handle_free(job);
}

bool job_check(Job *job, pfx_status status) {
    if (job->task.status == PFX_OK)
        job->task.status = status;
    return job_ok(job);
}

bool job_fail_on_path(Job *job, const char *path) {
    char reason[128] = "";
    (void)strerror_r(errno, reason, sizeof reason);
    return JOB_FAIL(job, "cannot read %s: %s", path, reason);
}

pfx_status job_outcome(Job *job, pfx_error *error) {
    pfx_status status = task_finish(&job->task);
    if (status != PFX_OK && error)
        *error = job->error;
    return status;
}

void job_count_object(Job *job, uint64_t bytes) {
    job->listed.objects++;
    job->listed.bytes = add_saturating(job->listed.bytes, bytes);
}

void job_report_progress(const Job *job) {
    const pfx_store_options *options = &job->store->options;
    if (options->progress)
        options->progress(options->context, &job->listed);
}

void job_warn(Job *job, const char *code, const char *message, const char *fix) {
    const pfx_store_options *options = &job->store->options;
    pfx_diagnostic warning = {
        .severity = PFX_SEVERITY_WARNING, .code = code, .message = message, .fix = fix};
    if (options->warn && job_ok(job))
        options->warn(options->context, &warning);
}
