#include "planner/explain/probe.h"

#include "planner/index/indexed.h"
#include "planner/index/walk.h"
#include "planner/prune/prune.h"
#include "planner/where/spelling.h"

enum { MOST_SEEKS = 512, STEPS_OF_A_LOOKUP = 4, VALUES_IN_A_VISIT = 16 };

void probe_start(Probe *probe, Task *owner, const pfx_plan *plan, uint64_t steps) {
    *probe = (Probe){.owner = owner, .plan = plan, .steps_left = steps, .visits_left = UINT64_MAX};
    probe->arena = arena_start(owner->arena->allocator, NULL, 0);
    probe->task = (Task){.arena = &probe->arena, .error = owner->error, .cancel = owner->cancel};
    probe->diagram =
        (Diagram){.task = &probe->task, .lasts = probe->lasts, .steps_left = DEFAULT_BUDGET};
    probe->open_keys = plan_extents(plan, probe->lasts);
    for (unsigned level = 0; level < plan->table->key_count; level++)
        if (probe_space(probe, level)->empty && !(probe->open_keys >> level & 1))
            probe->steps_left = 0;
}

void probe_finish(Probe *probe) {
    pfx_status status = task_finish(&probe->task);
    if (status != PFX_OK && probe->owner->status == PFX_OK)
        probe->owner->status = status;
    arena_free(&probe->arena);
}

/* Pruning looks up a whole list whatever its budget. */
static bool is_long_list(const Expr *condition, uint64_t budget) {
    condition = condition->kind == EXPR_NOT ? condition->args[0] : condition;
    return condition->kind == EXPR_IN && condition->set.count > budget / STEPS_OF_A_LOOKUP;
}

const Node *probe_prune(Probe *probe, const Expr *condition) {
    const pfx_plan *plan = probe->plan;
    if (plan->conditions.count == 1 && condition == plan->conditions.items[0].expr &&
        scan_count(plan) == 1 && !plan->index && plan->keys_exact && !probe->open_keys)
        return diagram_project(&probe->diagram, plan->root, UINT64_MAX);
    /* A costly condition leaves some steps for the others. */
    Task quiet = {
        .arena = &probe->arena, .cancel = probe->task.cancel, .budget = probe->steps_left / 4};
    Pruner pruner;
    if (!quiet.budget || is_long_list(condition, quiet.budget) || !task_ok(&probe->task) ||
        !pruner_start(&pruner, &quiet, plan->table, plan->selection->spaces, probe->open_keys))
        return NULL;
    const Node *node = prune(&pruner, condition);
    pruner.failed_calls.count = 0; /* the plan has judged those */
    bool finished = pruner_finish(&pruner);
    probe->steps_left -= MIN(quiet.spent, probe->steps_left);
    if (quiet.status == PFX_CANCELLED)
        task_fail(&probe->task, PFX_CANCELLED, NOWHERE, "cancelled");
    if (quiet.status == PFX_NO_MEMORY)
        task_out_of_memory(&probe->task);
    return finished && !pruner.exhausted ? node : NULL;
}

static Ranges rows_kept(Probe *probe, const Node *node) {
    Verdicts verdicts = {0};
    if (!node)
        return ((const Indexed *)probe->plan->selection)->rows;
    if (probe->plan->index->rows)
        index_walk(&probe->task, probe->plan->index, node, &verdicts);
    return verdicts.kept;
}

Wide probe_count(Probe *probe, const Node *node) {
    const pfx_plan *plan = probe->plan;
    if (plan->index) {
        Ranges rows = rows_kept(probe, node);
        return ranges_size(&rows);
    }
    for (uint64_t keys = probe->open_keys; keys; keys &= keys - 1) {
        unsigned level = first_level(keys);
        const Space *space = probe_space(probe, level);
        const Node *named =
            space->empty ? TERMINAL(NO) : diagram_range(&probe->diagram, level, 0, space->last);
        node = diagram_apply(&probe->diagram, MEET, node, named);
    }
    return diagram_count(probe->lasts, 0, plan->table->key_count, node);
}

/* The rows agree on the levels above this one. */
static bool may_keep_row(const pfx_index *index, const Node *node, unsigned level, Range rows,
                         unsigned *seeks_left) {
    if (!node->run_count)
        return node != TERMINAL(NO);
    while (rows.first < rows.end && *seeks_left) {
        --*seeks_left;
        uint64_t ordinal = level_ordinal(&index->levels[level], rows.first);
        Run run =
            node->level == level ? node->runs[node_find_run(node, ordinal)] : (Run){ordinal, node};
        uint32_t end = run.child == TERMINAL(NO) ? rows_seek(index, level, rows, run.last + 1)
                                                 : rows_group_end(index, level, rows);
        if (may_keep_row(index, run.child, level + 1, (Range){rows.first, end}, seeks_left))
            return true;
        rows.first = end;
    }
    return !*seeks_left;
}

bool probe_may_keep(Probe *probe, const Node *node) {
    const pfx_index *index = probe->plan->index;
    unsigned seeks_left = MOST_SEEKS;
    return index ? may_keep_row(index, node, 0, (Range){0, index->rows}, &seeks_left)
                 : probe_count(probe, node) > 0;
}

static void add_stretch(Arena *arena, Ordinals *ordinals, uint64_t first, uint64_t last) {
    size_t count = ordinals->stretches.count;
    ordinals->count += (Wide)last - first + 1;
    if (count && ordinals->stretches.items[count - 1].last + 1 == first)
        ordinals->stretches.items[count - 1].last = last;
    else
        (void)PUSH(arena, ordinals->stretches, (Stretch){first, last});
}

/* Marks the ordinals that some rows have. Rows are sorted, so their two ends often tell. */
static void mark_rows(Probe *probe, unsigned level, Range rows, bool *present) {
    const pfx_index *index = probe->plan->index;
    const Level *levels = index->levels;
    uint32_t last_row = rows.end - 1;
    if (!probe->visits_left || !--probe->visits_left || !task_continue(&probe->task, 2))
        return;
    bool is_one_group = true;
    for (unsigned above = 0; is_one_group && above < level; above++)
        is_one_group =
            level_ordinal(&levels[above], rows.first) == level_ordinal(&levels[above], last_row);
    uint32_t first = level_ordinal(&levels[level], rows.first);
    uint32_t last = level_ordinal(&levels[level], last_row);
    /* Only a custom location lets a tuple repeat. */
    bool is_dense = level + 1 == index->table->key_count && !index->info.custom_locations &&
                    first < last && last - first == last_row - rows.first;
    if (rows.first == last_row || (is_one_group && (first == last || is_dense))) {
        if (last < levels[level].count)
            memset(present + first, true, last - first + 1);
        return;
    }
    uint32_t middle = rows.first + (rows.end - rows.first) / 2;
    mark_rows(probe, level, (Range){rows.first, middle}, present);
    mark_rows(probe, level, (Range){middle, rows.end}, present);
}

static Ordinals ordinals_of_rows(Probe *probe, Ranges rows, unsigned level) {
    Ordinals ordinals = {0};
    uint32_t count = probe->plan->index->levels[level].count;
    bool *present = count / VALUES_IN_A_VISIT < probe->visits_left
                        ? arena_zeroed(&probe->arena, count, sizeof *present)
                        : NULL;
    for (size_t i = 0; present && i < rows.count; i++)
        mark_rows(probe, level, rows.items[i], present);
    for (uint32_t first = 0, end = 0; present && probe->visits_left && first < count;
         first = end + 1) {
        for (end = first; end < count && present[end];)
            end++;
        if (end > first)
            add_stretch(&probe->arena, &ordinals, first, end - 1);
    }
    return ordinals;
}

Ordinals probe_ordinals(Probe *probe, const Node *node, unsigned level) {
    const pfx_plan *plan = probe->plan;
    const Space *space = probe_space(probe, level);
    Ordinals ordinals = {0};
    if (!plan->info.total.value)
        return ordinals;
    if (plan->index)
        return ordinals_of_rows(probe, rows_kept(probe, node), level);
    node = diagram_project(&probe->diagram, node ? node : plan->root, UINT64_C(1) << level);
    if (!node->run_count && node != TERMINAL(NO))
        add_stretch(&probe->arena, &ordinals, 0, space->last);
    for (size_t i = 0; i < node->run_count && node_run_first(node, i) <= space->last; i++)
        if (node->runs[i].child != TERMINAL(NO))
            add_stretch(&probe->arena, &ordinals, node_run_first(node, i),
                        MIN(node->runs[i].last, space->last));
    return ordinals;
}

static void put_ordinal(Buffer *out, const Space *space, uint64_t ordinal, bool quoted) {
    Value value = space_value(out->arena, space, ordinal);
    if (quoted || value.state != VALUE_KNOWN || (type_is_text(space->type) && !value.text.length))
        value_put_literal(out, space->type, value);
    else
        value_put(out, space->type, value);
}

/* Words have no natural order, so more of them read better as a list than as a range. */
static bool is_listed(const Space *space, Stretch stretch, Arena *arena) {
    enum { LISTED_WORDS = 8, LISTED_NUMBERS = 3 };
    Value value = space_value(arena, space, stretch.first);
    bool is_word = value.state == VALUE_KNOWN && type_is_text(space->type) && value.text.length &&
                   is_letter(value.text.data[0]);
    return stretch.last - stretch.first < (is_word ? LISTED_WORDS : LISTED_NUMBERS);
}

const char *ordinals_describe(Arena *arena, const Space *space, const Ordinals *ordinals,
                              size_t width, bool quoted) {
    Buffer out = {.arena = arena};
    Wide left = ordinals->count;
    for (size_t i = 0; i < ordinals->stretches.count; i++) {
        Stretch stretch = ordinals->stretches.items[i];
        uint64_t reach = is_listed(space, stretch, arena) ? 0 : stretch.last - stretch.first;
        for (Wide first = stretch.first; first <= stretch.last; first += (Wide)reach + 1) {
            size_t before = out.length;
            buffer_put(&out, before ? TEXT(", ") : TEXT(""));
            put_ordinal(&out, space, (uint64_t)first, quoted);
            if (reach) {
                buffer_put(&out, TEXT(" to "));
                put_ordinal(&out, space, stretch.last, quoted);
            }
            size_t tail = left > (Wide)reach + 1 ? strlen(" and 999 more") : 0;
            if (before && text_character_count(buffer_text(&out)) + tail > width) {
                out.length = before;
                buffer_put(&out, TEXT(" and "));
                buffer_put_count(&out, count_public(left).value);
                buffer_put(&out, TEXT(" more"));
                return buffer_text(&out).data;
            }
            left -= (Wide)reach + 1;
        }
    }
    return buffer_text(&out).data;
}
