/* Leapfrogs sorted rows against a diagram.
 *
 * Where a node tests the key that the rows are sorted by, each run of the node is one search. Where
 * it tests a later key, there are two ways on: visit each group of the keys in between, or take the
 * later key's postings. The cheaper is chosen each time, from the counts in the file. */
#include "planner/index/walk.h"

/* Estimates, in reads of a number. */
enum { GROUP_COST = 16, ORDINAL_COST = 12, POSTING_COST = 8 };

typedef struct {
    Task *task;
    const pfx_index *index;
    Verdicts *verdicts;
    Arena scratch;
} Walk;

static bool walk_rows(Walk *walk, const Node *node, Range rows, unsigned depth);

static bool leapfrog(Walk *walk, const Node *node, Range rows) {
    const Level *level = &walk->index->levels[node->level];
    for (uint32_t end; rows.first < rows.end; rows.first = end) {
        uint32_t ordinal = level_ordinal(level, rows.first);
        const Run *run = &node->runs[node_find_run(node, ordinal)];
        end = rows_seek(walk->index, node->level, (Range){rows.first + 1, rows.end}, run->last + 1);
        if (!walk_rows(walk, run->child, (Range){rows.first, end},
                       node->level + (ordinal == run->last)))
            return false;
    }
    return true;
}

static bool walk_groups(Walk *walk, const Node *node, Range rows, unsigned depth) {
    for (uint32_t end; rows.first < rows.end; rows.first = end) {
        end = rows_group_end(walk->index, depth, rows);
        if (!walk_rows(walk, node, (Range){rows.first, end}, depth + 1))
            return false;
    }
    return true;
}

/* How many of `count` things fall to these rows, if they are spread evenly. */
static uint64_t share_of(const Walk *walk, uint64_t count, Range rows) {
    return count * (rows.end - rows.first) / walk->index->rows;
}

static Range run_ordinals(const Node *node, size_t run) {
    return (Range){(uint32_t)node_run_first(node, run), (uint32_t)node->runs[run].last + 1};
}

/* The cost of taking the postings of the ordinals that a node keeps, or `limit` if that is less.
 * `only_child` is the one node that they all lead to, or NULL. */
static uint64_t postings_cost(const Walk *walk, const Node *node, Range rows, uint64_t limit,
                              const Node **only_child) {
    const Level *level = &walk->index->levels[node->level];
    uint64_t cost = 0;
    bool several = node->run_count > limit;
    *only_child = NULL;
    for (size_t run = 0; node->run_count <= limit && run < node->run_count; run++) {
        const Node *child = node->runs[run].child;
        if (child == TERMINAL(NO))
            continue;
        several |= *only_child && *only_child != child;
        *only_child = child;
        Range ordinals = run_ordinals(node, run), postings = level_postings(level, ordinals);
        cost += (uint64_t)(ordinals.end - ordinals.first) * ORDINAL_COST +
                share_of(walk, postings.end - postings.first, rows) * POSTING_COST;
    }
    if (several)
        *only_child = NULL;
    return node->run_count > limit ? limit : MIN(cost, limit);
}

/* Every kept row passes each node of a chain of only children, so any of them can supply the
 * candidates. NULL if visiting the groups is cheaper. */
static const Node *choose_postings(const Walk *walk, const Node *node, Range rows) {
    const Level *above = &walk->index->levels[node->level - 1];
    uint64_t least = share_of(walk, above->postings.count, rows) * GROUP_COST;
    const Node *best = NULL;
    for (const Node *next; node && node->run_count && least > ORDINAL_COST; node = next) {
        uint64_t cost = postings_cost(walk, node, rows, least, &next);
        best = cost < least ? node : best;
        least = cost;
    }
    return best;
}

typedef LIST(uint32_t) Starts;

/* A radix sort of rows that lie below `end`. */
static bool sort_starts(Walk *walk, Starts *starts, uint32_t end) {
    uint32_t *spare = NEW_ARRAY(&walk->scratch, uint32_t, starts->count);
    for (unsigned shift = 0; spare && shift < 32 && end >> shift; shift += 8) {
        uint32_t next[UINT8_MAX + 2] = {0}, *sorted = spare;
        for (size_t i = 0; i < starts->count; i++)
            next[(starts->items[i] >> shift & UINT8_MAX) + 1]++;
        for (size_t digit = 0; digit <= UINT8_MAX; digit++)
            next[digit + 1] += next[digit];
        for (size_t i = 0; i < starts->count; i++)
            sorted[next[starts->items[i] >> shift & UINT8_MAX]++] = starts->items[i];
        spare = starts->items;
        starts->items = sorted;
        if (!task_continue(walk->task, starts->count / 4))
            return false;
    }
    return spare;
}

static bool gather_ordinal(Walk *walk, const Level *level, uint32_t ordinal, Range rows,
                           Starts *starts) {
    Range postings = level_postings(level, (Range){ordinal, ordinal + 1});
    for (uint64_t i = section_seek(&level->postings, postings.first, postings.end, rows.first);
         i < postings.end; i++) {
        uint32_t row = (uint32_t)section_get(&level->postings, i);
        if (row >= rows.end)
            break;
        if (!PUSH(&walk->scratch, *starts, row) || !task_continue(walk->task, 1))
            return false;
    }
    return task_continue(walk->task, 1);
}

/* The first row of each group, among these rows, whose ordinal the node keeps. */
static bool gather(Walk *walk, const Node *node, Range rows, Starts *starts) {
    size_t lists = 0;
    for (size_t run = 0; run < node->run_count; run++) {
        Range ordinals =
            node->runs[run].child == TERMINAL(NO) ? (Range){0} : run_ordinals(node, run);
        for (uint32_t ordinal = ordinals.first; ordinal < ordinals.end; ordinal++, lists++)
            if (!gather_ordinal(walk, &walk->index->levels[node->level], ordinal, rows, starts))
                return false;
    }
    return lists < 2 || starts->count < 2 || sort_starts(walk, starts, rows.end);
}

static bool walk_postings(Walk *walk, const Node *node, const Node *source, Range rows,
                          unsigned depth) {
    ArenaMark mark = arena_mark(&walk->scratch);
    Starts starts = {0};
    if (!gather(walk, source, rows, &starts))
        return false;
    for (size_t i = 0; i < starts.count; i++) {
        Range group = {starts.items[i], rows.end};
        if (group.first < rows.first) /* only in a damaged file */
            continue;
        const Node *below = node;
        while (below->level <= source->level) {
            uint32_t ordinal = level_ordinal(&walk->index->levels[below->level], group.first);
            below = below->runs[node_find_run(below, ordinal)].child;
        }
        if (below == TERMINAL(NO))
            continue;
        rows.first = group.end = rows_agreeing_end(walk->index, depth, source->level + 1U, group);
        if (!walk_rows(walk, below, group, source->level + 1U))
            return false;
    }
    arena_release(&walk->scratch, mark);
    return true;
}

/* The rows agree on the levels above `depth`, and the node tests none of those. */
static bool walk_rows(Walk *walk, const Node *node, Range rows, unsigned depth) {
    Arena *arena = walk->task->arena;
    if (!task_continue(walk->task, 1))
        return false;
    if (!node->run_count)
        return node == TERMINAL(NO) ||
               (ranges_add(arena, &walk->verdicts->kept, rows) &&
                (node == TERMINAL(YES) || ranges_add(arena, &walk->verdicts->doubtful, rows)));
    if (node->level == depth)
        return leapfrog(walk, node, rows);
    const Node *source = choose_postings(walk, node, rows);
    return source ? walk_postings(walk, node, source, rows, depth)
                  : walk_groups(walk, node, rows, depth);
}

bool index_walk(Task *task, const pfx_index *index, const Node *root, Verdicts *verdicts) {
    /* The walk must finish whatever it costs, so it does not draw on the budget. */
    uint64_t spent = task->spent, budget = task->budget;
    task->budget = 0;
    *verdicts = (Verdicts){0};
    Walk walk = {task, index, verdicts, arena_start(task->arena->allocator, NULL, 0)};
    walk_rows(&walk, root, (Range){0, index->rows}, 0);
    if (walk.scratch.failed)
        task_out_of_memory(task);
    arena_free(&walk.scratch);
    task->budget = budget;
    task->spent = spent;
    task->next_check = 0;
    return task_ok(task);
}
