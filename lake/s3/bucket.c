/* Lists a folder of a bucket in order, with several requests in flight.
 *
 * The listing starts as one stretch. When a page arrives, its stretch may hand what lies some pages
 * ahead to a new one. Each such split can waste one request, because the earlier stretch's last
 * page runs into the later stretch. So a split is paid for from credit, which starts at two
 * requests and grows by a quarter of every request that was needed: the total stays within 1.25
 * times that of a single stretch, plus two. Pages wait in memory for their turn, and a stretch
 * pauses while too many do. */
#include "lake/s3/client.h"
#include "lake/s3/forecast.h"
#include "lake/s3/stretch.h"

#include <stddef.h>

enum { HELD_BYTES_MAX = 3 << 20, LEAD_PAGES_MIN = 2, LEAD_PAGES_MAX = 16 };

#define FIRST_CREDIT 2.0
#define CREDIT_RATE 0.25

typedef struct {
    Source source;
    Job *job;
    Course course;
    Stretch *head;
    unsigned unfinished; /* stretches, each with one request in flight at most */
    double credit;
    Buffer guess;
    PageReader reader; /* in the head's first page, if it has a page */
} Scan;

/* A stretch may read ahead while little waits before it. The second limit leaves the first ones
 * room to split when later ones, started on a wild guess, have taken their fill. */
static bool send_requests(Scan *scan) {
    size_t total = 0, so_far = 0;
    for (const Stretch *stretch = scan->head; stretch; stretch = stretch->next)
        total += stretch->held;
    for (Stretch *stretch = scan->head; stretch; stretch = stretch->next) {
        so_far += stretch->held;
        bool starved = stretch == scan->head && !stretch->first_page;
        if (!starved && (so_far >= HELD_BYTES_MAX || total >= 2 * (size_t)HELD_BYTES_MAX))
            break;
        if (!stretch->busy && !stretch->done) {
            stretch->busy = true;
            if (!client_send(scan->job, &stretch->request))
                return false;
        }
    }
    return true;
}

/* Whether the guess for so many pages ahead falls within what the stretch has left. */
static bool guess_within(Scan *scan, Stretch *stretch, const Forecast *forecast, unsigned pages) {
    if (!forecast_ahead(forecast, pages, &scan->guess))
        return false;
    Text guess = buffer_text(&scan->guess);
    return text_starts_with(guess, scan->course.scope) && !text_ends_with(guess, TEXT("/")) &&
           text_compare(guess, buffer_text(&stretch->position)) > 0 &&
           (!stretch->next || text_compare(guess, buffer_text(&stretch->next->start)) < 0);
}

/* Hands over what lies `lead` pages ahead, if about as many pages remain beyond. */
static bool split_at(Scan *scan, Stretch *stretch, const Forecast *forecast, unsigned lead) {
    if (!guess_within(scan, stretch, forecast, lead + lead / 2) ||
        !guess_within(scan, stretch, forecast, lead))
        return false;
    Stretch *later = stretch_create(&scan->course, buffer_text(&scan->guess), stretch->next);
    if (!later)
        return false;
    if (later->done) {
        stretch_free(later);
        return false;
    }
    stretch->next = later;
    scan->unfinished++;
    scan->credit -= 1;
    return true;
}

/* The last stretch opens up new ground, so the others leave it a request and its credit. */
static void consider_split(Scan *scan, Stretch *stretch) {
    unsigned concurrency = scan->job->store->options.concurrency;
    unsigned reserved = 0;
    for (const Stretch *later = stretch->next; later; later = later->next)
        reserved = !later->done;
    if (scan->credit < 1 + reserved || scan->unfinished + reserved >= concurrency ||
        !stretch->last.length || stretch->request.query.folders)
        return;
    Forecast forecast = forecast_from(scan->course.guide, stretch->last_page,
                                      buffer_text(&stretch->last), scan->course.scope.length);
    unsigned lead = LEAD_PAGES_MAX;
    while (lead >= LEAD_PAGES_MIN && !split_at(scan, stretch, &forecast, lead))
        lead /= 2;
}

static bool take_answer(Scan *scan, Request *request) {
    Stretch *stretch = (Stretch *)((char *)request - offsetof(Stretch, request));
    bool objects = !request->query.folders;
    stretch->busy = false;
    double needed = stretch_advance(stretch);
    scan->credit += needed * CREDIT_RATE - (1 - needed);
    if (stretch->done) {
        scan->unfinished--;
        scan->credit += stretch->next != NULL; /* its split is now paid at its real cost */
    } else if (objects && job_ok(scan->job)) {
        consider_split(scan, stretch);
    }
    if (scan->source.arena.failed)
        return task_out_of_memory(&scan->job->task);
    return job_ok(scan->job);
}

/* Keeps requests going. If `wait` is set, it returns only after an answer. */
static bool exchange(Scan *scan, bool wait) {
    Request *request;
    while (send_requests(scan) && (request = client_receive(scan->job, wait)) &&
           take_answer(scan, request))
        wait = false;
    return job_ok(scan->job);
}

static bool next_object(Source *source, Entry *entry) {
    Scan *scan = (Scan *)source;
    while (scan->head) {
        Stretch *head = scan->head;
        if (head->first_page) {
            scan->reader.page = head->first_page;
            if (page_read(&scan->reader, entry))
                return true;
            scan->reader.offset = 0;
            stretch_drop_page(head);
            if (!exchange(scan, false))
                return false;
        } else if (head->done) {
            scan->head = head->next;
            stretch_free(head);
        } else if (!exchange(scan, true)) {
            return false;
        }
    }
    return false;
}

static void close_scan(Source *source) {
    Scan *scan = (Scan *)source;
    client_abandon(scan->job->client);
    for (Stretch *stretch = scan->head, *next; stretch; stretch = next) {
        next = stretch->next;
        stretch_free(stretch);
    }
    handle_free(scan);
}

Source *bucket_source(Guide *guide, Text scope) {
    Job *job = guide->job;
    Scan *scan = handle_create(job->arena.allocator, sizeof *scan, 0);
    if (!scan) {
        task_out_of_memory(&job->task);
        return NULL;
    }
    scan->source.next = next_object;
    scan->source.close = close_scan;
    scan->job = job;
    scan->course = (Course){.guide = guide, .scope = scope};
    scan->credit = FIRST_CREDIT;
    scan->unfinished = 1;
    scan->guess.arena = &scan->source.arena;
    buffer_put(&scan->guess, text_head(scope, scope.length - 1));
    buffer_put_char(&scan->guess, '.');
    if (scan->source.arena.failed)
        task_out_of_memory(&job->task);
    else
        scan->head = stretch_create(&scan->course, buffer_text(&scan->guess), NULL);
    if (scan->head)
        return &scan->source;
    close_scan(&scan->source);
    return NULL;
}
