#include "planner/prune/lookup.h"

#include "base/ranking.h"

typedef struct {
    uint64_t first, last;
} Range;

/* A node under construction for one key. */
typedef struct {
    Pruner *pruner;
    const Space *space;
    unsigned level, wanted;
    size_t opened;
    const Node *children[3]; /* by Verdict */
} Painter;

static bool is_ordering(Comparison comparison) {
    return comparison >= COMPARE_LESS && comparison <= COMPARE_GREATER_EQUAL;
}

bool lookup_applies(const Pruner *pruner, const Expr *condition) {
    bool compares = condition->kind == EXPR_COMPARE;
    if ((!compares && condition->kind != EXPR_IN && condition->kind != EXPR_IS_NULL) ||
        condition->args[0]->kind != EXPR_KEY)
        return false;
    if (compares && (condition->args[1]->kind != EXPR_CONSTANT ||
                     condition->args[1]->constant.state != VALUE_KNOWN))
        return false;
    const Space *space = pruner->spaces[condition->args[0]->level];
    return compares && is_ordering(condition->comparison) ? space->sorted : space_can_locate(space);
}

static inline void paint_to(Painter *painter, uint64_t last, unsigned outcome) {
    diagram_add_run(&painter->pruner->diagram, painter->opened, last,
                    painter->children[verdict_of(outcome, painter->wanted) - terminals]);
}

static void paint_before(Painter *painter, uint64_t first, unsigned outcome) {
    if (first)
        paint_to(painter, first - 1, outcome);
}

/* Paints the values that are left, then the NULLs, then the ordinal for every other value. */
static const Node *finish(Painter *painter, unsigned rest, unsigned null, unsigned other) {
    const Space *space = painter->space;
    Diagram *diagram = &painter->pruner->diagram;
    if (!space->empty && space->nulls <= space->last)
        paint_to(painter, space->last - space->nulls, rest);
    if (space->nulls)
        paint_to(painter, space->last, null);
    if (is_open_key(painter->pruner, painter->level))
        paint_to(painter, diagram->lasts[painter->level], other);
    return diagram_close(diagram, painter->opened, painter->level);
}

static const Node *paint_ordering(Painter *painter, Comparison comparison, const Value *value) {
    bool less = comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
    bool equal_is_below = comparison == COMPARE_LESS_EQUAL || comparison == COMPARE_GREATER;
    unsigned below = less ? MAY_BE_TRUE : MAY_BE_FALSE, above = less ? MAY_BE_FALSE : MAY_BE_TRUE;
    uint64_t boundary;
    if (!space_search(painter->space, value, equal_is_below, painter->pruner->room, &boundary))
        return finish(painter, below, MAY_BE_NULL, MAY_BE_TRUE | MAY_BE_FALSE);
    paint_before(painter, boundary, below);
    return finish(painter, above, MAY_BE_NULL, MAY_BE_TRUE | MAY_BE_FALSE);
}

static const Node *paint_equality(Painter *painter, Comparison comparison, const Value *value) {
    unsigned hit = comparison == COMPARE_EQUAL ? MAY_BE_TRUE : MAY_BE_FALSE;
    unsigned miss = comparison == COMPARE_EQUAL ? MAY_BE_FALSE : MAY_BE_TRUE;
    Range range;
    if (space_locate(painter->space, value, painter->pruner->room, &range.first, &range.last)) {
        paint_before(painter, range.first, miss);
        paint_to(painter, range.last, hit);
    }
    return finish(painter, miss, comparison == COMPARE_DISTINCT ? MAY_BE_TRUE : MAY_BE_NULL, miss);
}

static uint64_t range_key(const void *ranges, uint32_t i) {
    return ((const Range *)ranges)[i].first;
}

/* After the i-th value missed: the next one that is not below the value of `above`. */
static size_t skip_gap(const Painter *painter, const Expr *condition, size_t i, uint64_t above) {
    const Space *space = painter->space;
    const Value *values = condition->set.values;
    if (!space->sorted || space->empty)
        return i + 1;
    Value next = space->methods->value(space, above, painter->pruner->room);
    if (next.state != VALUE_KNOWN)
        return i + 1;
    if (value_compare(space->type, &next, &values[i]) < 0)
        return condition->set.count;
    do
        i++;
    while (i < condition->set.count && value_compare(space->type, &values[i], &next) < 0);
    return i;
}

static const Node *paint_set(Painter *painter, const Expr *condition) {
    Task *task = painter->pruner->diagram.task;
    Range *ranges = NEW_ARRAY(task->arena, Range, condition->set.count);
    size_t count = 0;
    for (size_t i = 0; ranges && i < condition->set.count && task_continue(task, 1);) {
        Range *range = &ranges[count];
        bool found = space_locate(painter->space, &condition->set.values[i], painter->pruner->room,
                                  &range->first, &range->last);
        count += found;
        i = found ? i + 1 : skip_gap(painter, condition, i, range->first);
    }
    if (!painter->space->sorted)
        count =
            ranking_apply(task, &(Ranking){count, range_key, NULL, ranges}, ranges, sizeof *ranges);
    diagram_expect_runs(&painter->pruner->diagram, 2 * count + 3);
    unsigned miss = condition->set.has_null ? MAY_BE_NULL : MAY_BE_FALSE;
    for (size_t i = 0; i < count && task_keep_alive(task, i); i++) {
        paint_before(painter, ranges[i].first, miss);
        paint_to(painter, ranges[i].last, MAY_BE_TRUE);
    }
    return finish(painter, miss, MAY_BE_NULL, miss);
}

const Node *lookup(Pruner *pruner, const Expr *condition, unsigned wanted, const Node *no,
                   const Node *yes) {
    unsigned level = condition->args[0]->level;
    Painter painter = {pruner, pruner->spaces[level],          level,
                       wanted, diagram_open(&pruner->diagram), {no, TERMINAL(MAYBE), yes}};
    if (condition->kind == EXPR_IS_NULL)
        return finish(&painter, MAY_BE_FALSE, MAY_BE_TRUE, MAY_BE_FALSE);
    if (condition->kind == EXPR_IN)
        return paint_set(&painter, condition);
    const Value *value = &condition->args[1]->constant;
    return is_ordering(condition->comparison)
               ? paint_ordering(&painter, condition->comparison, value)
               : paint_equality(&painter, condition->comparison, value);
}
