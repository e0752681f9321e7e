/* pfx_plan_batches: cuts the selected tuples, in order, after every so many, and writes what lies
 * between two cuts. Each cut is found by counting, so a batch's cost follows its filter's length.
 */
#include "planner/where/roles.h"
#include "planner/where/tuples.h"
#include "planner/where/writer.h"

/* A list of so few reads better than a range of them does. */
enum { FEW_NAMES = 16 };

/* The first `depth` ordinals of a tuple, which are enough to tell it from its neighbour. */
typedef struct {
    uint64_t ordinals[PFX_MAX_KEYS];
    unsigned depth;
} Cut;

typedef struct {
    pfx_cursor base;
    const pfx_plan *plan;
    unsigned key_count;
    uint64_t size, lasts[PFX_MAX_KEYS];
    Axis axes[PFX_MAX_KEYS];
    const Node *counted, *written;
    Cut start; /* the next batch's first tuple */
    bool has_more;
} Batches;

static Run run_at(const Batches *batches, const Node *node, unsigned level, uint64_t ordinal) {
    return node->level == level ? node->runs[node_find_run(node, ordinal)]
                                : (Run){batches->lasts[level], node};
}

/* Moves `at` on by `*skip` kept tuples: from where it is if `resume`, or else from the first. If
 * the node has too few, it takes them off `*skip` and returns false. */
static bool seek(const Batches *batches, const Node *node, unsigned level, uint64_t *at,
                 bool resume, Wide *skip) {
    if (node == TERMINAL(NO) || level == batches->key_count)
        return node != TERMINAL(NO) && !(*skip)--;
    Wide ordinal = resume ? at[level] : 0;
    if (resume && seek(batches, run_at(batches, node, level, (uint64_t)ordinal++).child, level + 1,
                       at, true, skip))
        return true;
    while (ordinal <= batches->lasts[level]) {
        Run run = run_at(batches, node, level, (uint64_t)ordinal);
        Wide each = diagram_count(batches->lasts, level + 1, batches->key_count, run.child);
        if (each && ordinal + *skip / each <= run.last) {
            at[level] = (uint64_t)(ordinal + *skip / each);
            *skip %= each;
            return seek(batches, run.child, level + 1, at, false, skip);
        }
        *skip -= each * (run.last - ordinal + 1);
        ordinal = (Wide)run.last + 1;
    }
    return false;
}

static bool advance(const Batches *batches, Cut *cut, bool resume, Wide count) {
    return seek(batches, batches->counted, 0, cut->ordinals, resume, &count);
}

/* What the node keeps from one cut to another. Either may be NULL. */
static const Node *clip(Batches *batches, Diagram *diagram, const Node *node, unsigned level,
                        const Cut *low, const Cut *high) {
    low = low && level < low->depth ? low : NULL;
    high = high && level < high->depth ? high : NULL;
    if ((!low && !high) || node == TERMINAL(NO))
        return node;
    const Space *space = batches->axes[level].space;
    uint64_t first = 0, first_end = 0, last_start = 0, last = batches->lasts[level];
    if (low)
        equal_ordinals(&batches->base.scratch, space, low->ordinals[level], &first, &first_end);
    if (high)
        equal_ordinals(&batches->base.scratch, space, high->ordinals[level], &last_start, &last);
    size_t opened = diagram_open(diagram);
    if (first)
        diagram_add_run(diagram, opened, first - 1, TERMINAL(NO));
    for (Wide ordinal = first; ordinal <= last;) {
        Run run = run_at(batches, node, level, (uint64_t)ordinal);
        bool at_low = low && ordinal == first, at_high = high && ordinal == last_start;
        uint64_t end = at_low    ? first_end
                       : at_high ? last
                                 : MIN(run.last, high ? last_start - 1 : last);
        diagram_add_run(diagram, opened, end,
                        clip(batches, diagram, run.child, level + 1, at_low ? low : NULL,
                             at_high ? high : NULL));
        ordinal = (Wide)end + 1;
    }
    diagram_add_run(diagram, opened, batches->lasts[level], TERMINAL(NO));
    return diagram_close(diagram, opened, level);
}

static pfx_status next_batch(pfx_cursor *base, const char **text, size_t *length) {
    Batches *batches = (Batches *)base;
    if (!batches->has_more)
        return cursor_end(base);
    Cut start = batches->start, end = start;
    bool is_full = advance(batches, &end, true, batches->size - 1);
    batches->start = end;
    batches->has_more = is_full && advance(batches, &batches->start, true, 1);
    end.depth = batches->has_more;
    while (end.depth && end.ordinals[end.depth - 1] == batches->start.ordinals[end.depth - 1])
        end.depth++;
    batches->start.depth = end.depth;

    arena_release(&batches->base.scratch, (ArenaMark){0});
    Task work = {.arena = &batches->base.scratch};
    Diagram diagram = {.task = &work, .lasts = batches->lasts, .steps_left = UINT64_MAX};
    const Node *node = clip(batches, &diagram, batches->written, 0, &start, &end);
    Buffer out = {.arena = &batches->base.scratch};
    if (batches->base.scratch.failed)
        task_out_of_memory(&base->task);
    if (!task_ok(&base->task) ||
        !filter_write(&base->task, &out, batches->axes, batches->key_count, node) ||
        !selection_is_sound(batches->plan->selection, &base->task))
        return cursor_end(base);
    *text = buffer_text(&out).data;
    *length = out.length;
    return PFX_OK;
}

/* A range that follows the clock would put more into a batch by the time that it runs. */
static Axis axis_of(const pfx_plan *plan, unsigned level) {
    const Key *key = &plan->table->keys[level];
    bool is_injected = key->rule && key->rule->kind == &injected_rule;
    bool moves = key_own_date_rule(key) && key_own_date_rule(key)->end.relative;
    const Space *space = plan->selection->spaces[level];
    bool has_few_names = key->rule && key->rule->kind == &enum_rule && space->last < FEW_NAMES;
    return (Axis){key->name, space, .may_grow = moves || plan->index,
                  .required = moves || is_injected, .listed = is_injected || has_few_names};
}

static void start_batches(Batches *batches, const pfx_plan *plan) {
    Task *task = &batches->base.task;
    Diagram diagram = {.task = task, .lasts = batches->lasts, .steps_left = UINT64_MAX};
    batches->plan = plan;
    batches->key_count = plan->table->key_count;
    plan_extents(plan, batches->lasts);
    for (unsigned level = 0; level < batches->key_count; level++)
        batches->axes[level] = axis_of(plan, level);
    batches->counted = batches->written = tuples_of_plan(&diagram, plan);
    /* Filters are shorter if they need not step around the tuples that an index lacks. Where the
     * diagram says MAYBE, though, or the rules have a say, some that exist were dropped later. */
    if (!plan->index || (!node_reaches(plan->root, MAYBE) && !plan->table->info.projected))
        batches->written = tuples_of_filter(&diagram, plan);
    batches->has_more = task_ok(task) && advance(batches, &batches->start, false, 0);
    if (!plan->info.exact && batches->has_more)
        task_report(task, PFX_SEVERITY_WARNING, "keys-only", NOWHERE,
                    "the batches choose partitions only: keep the query's own conditions, and add "
                    "each batch with AND");
}

pfx_status pfx_plan_batches(pfx_cursor **out, const pfx_plan *plan, uint64_t batch,
                            const pfx_cursor_options *given, pfx_error *error) {
    pfx_cursor_options options;
    *out = NULL;
    if (!options_read(&options, sizeof options, given, error))
        return PFX_MISUSE;
    if (!batch)
        return error_set(error, PFX_MISUSE, "a batch must have room for one partition at least");
    Batches *batches = cursor_create(plan->arena.allocator, options.cancel, sizeof *batches, 0);
    if (batches && batches->base.task.error) {
        batches->base.next = next_batch;
        batches->size = batch;
        start_batches(batches, plan);
    }
    return cursor_deliver(out, (pfx_cursor *)batches, error);
}
