/* A run of a bucket's keys that is listed one request after another. */
#include "lake/s3/stretch.h"

enum { FULL_PAGE = 1000, EMPTY_PAGES_MAX = 10000 };

/* The last character there is: a folder and this sort after all that the folder is likely to hold,
 * and before whatever follows it. */
#define LAST_CHARACTER "\xf4\x8f\xbf\xbf"

bool stretch_is_past_end(const Stretch *stretch, Text path) {
    return stretch->next && text_compare(path, buffer_text(&stretch->next->start)) > 0;
}

/* Moves the position to `path` + `tail`, if that is forward. */
static bool move_forward(Stretch *stretch, Text path, Text tail) {
    buffer_set(&stretch->scratch, path);
    buffer_put(&stretch->scratch, tail);
    Text to = buffer_text(&stretch->scratch);
    if (text_compare(to, buffer_text(&stretch->position)) <= 0)
        return false;
    buffer_set(&stretch->position, to);
    stretch->token.length = 0;
    return true;
}

/* "a." comes just before "a/". Some stores mishandle a start that ends in '/'. */
static void move_before(Stretch *stretch, Text folder) {
    move_forward(stretch, text_head(folder, folder.length - 1), TEXT("."));
}

static void move_past(Stretch *stretch, Text folder) {
    move_forward(stretch, folder, TEXT(LAST_CHARACTER));
}

static void set_query(Stretch *stretch, bool folders) {
    stretch->request.query = (Query){.prefix = buffer_text(&stretch->prefix),
                                     .after = buffer_text(&stretch->position),
                                     .token = buffer_text(&stretch->token),
                                     .folders = folders};
    stretch->done = stretch->next && text_compare(buffer_text(&stretch->position),
                                                  buffer_text(&stretch->next->start)) >= 0;
}

/* Prepares a request for the first target that is not behind the position or in `finished`. */
static void aim(Stretch *stretch, Text finished) {
    Course *course = stretch->course;
    Text target;
    bool found = finished.length
                     ? guide_seek_past(course->guide, finished, &target)
                     : guide_seek(course->guide, buffer_text(&stretch->position), &target);
    if (!found || !text_starts_with(target, course->scope)) {
        stretch->done = true;
        return;
    }
    move_before(stretch, target);
    if (!stretch->token.length)
        buffer_set(&stretch->prefix, course->narrow ? target : course->scope);
    set_query(stretch, false);
}

static bool check_memory(Stretch *stretch) {
    Job *job = stretch->course->guide->job;
    return stretch->arena.failed ? task_out_of_memory(&job->task) : job_ok(job);
}

Stretch *stretch_create(Course *course, Text start, Stretch *next) {
    Job *job = course->guide->job;
    Stretch *stretch = handle_create(job->arena.allocator, sizeof *stretch, 2048);
    if (!stretch) {
        task_out_of_memory(&job->task);
        return NULL;
    }
    stretch->start = stretch->position = stretch->last = stretch->prefix = stretch->token =
        stretch->scratch = (Buffer){.arena = &stretch->arena};
    stretch->course = course;
    stretch->next = next;
    stretch->landmark = SIZE_MAX;
    buffer_set(&stretch->position, start);
    aim(stretch, TEXT(""));
    buffer_set(&stretch->start, buffer_text(&stretch->position));
    if (check_memory(stretch))
        return stretch;
    stretch_free(stretch);
    return NULL;
}

void stretch_drop_page(Stretch *stretch) {
    Page *page = stretch->first_page;
    stretch->first_page = page->next;
    stretch->held -= page->length;
    memory_free(&stretch->arena.allocator, page);
}

void stretch_free(Stretch *stretch) {
    while (stretch->first_page)
        stretch_drop_page(stretch);
    request_clear(&stretch->request);
    handle_free(stretch);
}

/* Goes on at the first of the listed folders that is not ruled out. Objects beside them are of no
 * interest, since they lie above the partitions. */
static void take_folders(Stretch *stretch, const Page *page) {
    PageReader reader = {.page = page};
    Entry folder;
    bool wanted = false;
    while (!wanted && page_read(&reader, &folder)) {
        wanted = !guide_rules_out(stretch->course->guide, folder.path);
        (wanted ? move_before : move_past)(stretch, folder.path);
    }
    Text parent = buffer_text(&stretch->prefix);
    bool exhausted = !wanted && !stretch->request.reply.truncated;
    if (exhausted && parent.length == stretch->course->scope.length) {
        stretch->done = true;
        return;
    }
    if (exhausted)
        move_past(stretch, parent);
    aim(stretch, TEXT(""));
}

typedef struct {
    size_t kept;
    bool overran; /* into the next stretch */
    bool useful;  /* something in it is wanted */
} Yield;

static bool is_wanted(Guide *guide, Text path) {
    return guide_covers(guide, path) && !guide_rules_out(guide, path_folder(path));
}

/* Cuts off what belongs to the next stretch, and queues the rest. */
static Yield keep_page(Stretch *stretch, Page *page) {
    Yield yield = {0};
    PageReader reader = {.page = page};
    size_t end = 0;
    stretch->last.length = 0;
    for (Entry entry; page_read(&reader, &entry); end = reader.offset, yield.kept++) {
        yield.overran = stretch_is_past_end(stretch, entry.path);
        if (yield.overran)
            break;
        yield.useful = yield.useful || is_wanted(stretch->course->guide, entry.path);
        if (reader.offset == page->length)
            buffer_set(&stretch->last, entry.path);
    }
    page->length = end;
    *(stretch->first_page ? &stretch->last_page->next : &stretch->first_page) = page;
    stretch->last_page = page;
    stretch->held += end;
    return yield;
}

/* Where a whole page was ruled out, more such folders probably follow, and one request for their
 * names passes a thousand of them. */
static void go_on(Stretch *stretch, Yield yield) {
    Text last = buffer_text(&stretch->last);
    move_forward(stretch, last, TEXT(""));
    buffer_set(&stretch->token, stretch->request.reply.token);
    Text ruled_out = guide_ruled_out_folder(stretch->course->guide, last);
    if (ruled_out.length > stretch->course->scope.length)
        move_past(stretch, ruled_out);
    if (yield.useful || stretch->token.length) {
        aim(stretch, TEXT(""));
    } else {
        buffer_set(&stretch->prefix, path_folder(text_head(ruled_out, ruled_out.length - 1)));
        set_query(stretch, true);
    }
}

static double take_objects(Stretch *stretch, Page *page) {
    Course *course = stretch->course;
    bool continued = stretch->token.length > 0, truncated = stretch->request.reply.truncated;
    bool narrow = stretch->prefix.length > course->scope.length;
    Yield yield = keep_page(stretch, page);
    bool fruitless = continued && yield.kept && !yield.useful;
    if (fruitless && !narrow && !course->guide->matcher)
        course->narrow = true;
    else if (narrow && !truncated && !yield.overran && yield.kept < FULL_PAGE)
        course->narrow = false;

    stretch->empty_pages = yield.kept ? 0 : stretch->empty_pages + 1;
    if (yield.overran || (!truncated && !narrow)) {
        stretch->done = true;
    } else if (truncated) {
        go_on(stretch, yield);
    } else {
        move_forward(stretch, buffer_text(&stretch->last), TEXT(""));
        move_past(stretch, buffer_text(&stretch->prefix));
        stretch->token.length = 0;
        aim(stretch, buffer_text(&stretch->prefix));
    }
    if (fruitless)
        return 0;
    return truncated && !yield.overran ? 1 : MIN(1, (double)yield.kept / FULL_PAGE);
}

double stretch_advance(Stretch *stretch) {
    Job *job = stretch->course->guide->job;
    Page *page = page_create(&job->arena.allocator, stretch->request.reply.records);
    double share = 1;
    if (!page) {
        task_out_of_memory(&job->task);
    } else if (stretch->request.query.folders) {
        take_folders(stretch, page);
        memory_free(&job->arena.allocator, page);
    } else {
        share = take_objects(stretch, page);
    }
    request_clear(&stretch->request);
    if (check_memory(stretch) && stretch->empty_pages > EMPTY_PAGES_MAX)
        JOB_FAIL(job, "cannot list %.*s: the store sent %d empty pages in a row",
                 SHOW(stretch->course->scope), EMPTY_PAGES_MAX);
    return share;
}
