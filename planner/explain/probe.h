/* Asks what a plan's table would give for other conditions than its own, such as one of them alone.
 * It never writes to the plan, keeps its warnings to itself, and gives up on what costs too much.
 */
#pragma once

#include "planner/where/tuples.h"

static inline size_t scan_count(const pfx_plan *plan) {
    return plan->is_statement ? plan->filter->count : 1;
}

static inline const Expr *scan_filter(const pfx_plan *plan, size_t scan) {
    return plan->is_statement ? plan->filter->args[scan] : plan->filter;
}

/* It points into itself, so it must not be copied. */
typedef struct {
    Task *owner; /* hears of failures */
    const pfx_plan *plan;
    Arena arena;
    Task task;
    Diagram diagram;
    uint64_t lasts[PFX_MAX_KEYS];
    uint64_t open_keys;   /* as a Pruner has them */
    uint64_t steps_left;  /* for all further pruning */
    uint64_t visits_left; /* to an index, by probe_ordinals, which then gives none. It starts
                             without a limit */
} Probe;

void probe_start(Probe *probe, Task *owner, const pfx_plan *plan, uint64_t steps);
/* Frees every node and text that it made. */
void probe_finish(Probe *probe);

static inline const Space *probe_space(const Probe *probe, unsigned level) {
    return probe->plan->selection->spaces[level];
}

/* The condition's diagram, or NULL if that is too much work. */
const Node *probe_prune(Probe *probe, const Expr *condition);
/* How many of the table's partitions a node keeps. It must be one of the probe's own. */
Wide probe_count(Probe *probe, const Node *node);
/* False if that count is 0. It is quicker, and is also true where an index makes that hard to tell.
 */
bool probe_may_keep(Probe *probe, const Node *node);

typedef struct {
    uint64_t first, last;
} Stretch;

/* Some of a key's ordinals, rising. */
typedef struct {
    LIST(Stretch) stretches;
    Wide count;
} Ordinals;

/* Those that a key has in the partitions that a node keeps, or with NULL that the plan selects. */
Ordinals probe_ordinals(Probe *probe, const Node *node, unsigned level);
/* "'a', 'c' to 'f' and 12 more", in about `width` characters. Unless `quoted`, values are bare. */
const char *ordinals_describe(Arena *arena, const Space *space, const Ordinals *ordinals,
                              size_t width, bool quoted);
