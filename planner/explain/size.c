/* Why a plan reads as much as it does. */
#include "planner/explain/findings.h"

enum { NAMED_KEYS = 4, SEARCHED_OPERANDS = 64 };

static const Expr *scan_filter(const pfx_plan *plan, size_t scan) {
    return plan->is_statement ? plan->filter->args[scan] : plan->filter;
}

/* An operand of an OR that can hold in any partition, as it is about something else. */
static const Expr *find_open_branch(Probe *probe, const Expr *expr) {
    for (size_t i = 0; expr->kind == EXPR_OR && i < MIN(expr->count, SEARCHED_OPERANDS); i++) {
        const Node *node = expr->args[i]->opaque ? probe_prune(probe, expr->args[i]) : NULL;
        if (node && !node_reaches(node, NO))
            return expr->args[i];
    }
    return NULL;
}

static void find_open_or(Explanation *explanation) {
    for (size_t i = 0; i < explanation->outcomes.count; i++) {
        const Outcome *outcome = &explanation->outcomes.items[i];
        const Expr *expr = outcome->condition->expr;
        const Expr *branch = expr->keys ? find_open_branch(&explanation->probe, expr) : NULL;
        if (branch && outcome->effect == EFFECT_NONE)
            FOUND(explanation, PFX_WARNING, "or-with-data", branch->span,
                  "give that side of the OR a condition on the keys too; AND binds before OR, so "
                  "check the parentheses",
                  "the OR prunes nothing, because %s can hold in any partition",
                  condition_quote(&explanation->probe, branch));
    }
}

static bool is_time_column(const pfx_table *table, Text name) {
    static const char *const endings[] = {"time", "timestamp", "date", "_at", "_ts", "_dt"};
    const Column *column = table_find_column(table, name);
    bool found = (column && type_is_time(type_parse(column->type))) || text_equal(name, TEXT("ts"));
    bool is_duration = column && type_parse(column->type).kind == TYPE_DOUBLE;
    for (size_t i = 0; i < COUNT_OF(endings) && !is_duration; i++)
        found |= text_ends_with(name, text_of(endings[i]));
    return found;
}

static uint64_t time_keys(const Roles *roles) {
    uint64_t keys = roles->date < 0 ? 0 : UINT64_C(1) << roles->date;
    for (Role role = 0; role < ROLE_COUNT; role++)
        keys |= roles->parts[role] < 0 ? 0 : UINT64_C(1) << roles->parts[role];
    return keys;
}

/* "a, b and c", or with many "a, b, c and 9 more keys" */
static const char *name_keys(Explanation *explanation, uint64_t keys, const char *conjunction) {
    Buffer names = {.arena = explanation->task->arena};
    for (unsigned level = 0, named = 0; keys; level++) {
        if (!(keys >> level & 1))
            continue;
        int left = __builtin_popcountll(keys);
        if (named == NAMED_KEYS && left > 1) {
            buffer_printf(&names, " %s %d more keys", conjunction, left);
            break;
        }
        if (named++)
            buffer_printf(&names, left == 1 ? " %s " : ", ", conjunction);
        buffer_printf(&names, "%.*s", SHOW(key_name(explanation, level)));
        keys &= keys - 1;
    }
    return buffer_text(&names).data;
}

static void find_time_on_data(Explanation *explanation) {
    const pfx_plan *plan = explanation->plan;
    uint64_t keys = time_keys(&explanation->roles);
    for (size_t i = 0; keys && i < explanation->outcomes.count; i++) {
        const Condition *condition = explanation->outcomes.items[i].condition;
        const Expr *column = first_unknown(condition->expr);
        if (!column || column->unknown.kind != UNKNOWN_DATA_COLUMN ||
            scan_filter(plan, condition->shown.scan)->keys & keys ||
            !is_time_column(plan->table, column->unknown.name))
            continue;
        const char *names = name_keys(explanation, keys, "and");
        FOUND(
            explanation, PFX_WARNING, "time-not-on-key", condition->expr->span,
            arena_printf(explanation->task->arena,
                         "add the same period on %s; 'prefixplan where TABLE --from TIME --to "
                         "TIME' writes that filter",
                         names),
            "%.*s is a data column, so a filter on it prunes no partition, and there is none on %s",
            SHOW(column->unknown.name), names);
        return;
    }
}

static void find_free_scan(Explanation *explanation) {
    const pfx_plan *plan = explanation->plan;
    for (size_t scan = 0; scan_count(plan) > 1 && scan < scan_count(plan); scan++)
        if (!scan_filter(plan, scan)->keys && plan->filter->keys &&
            plan->info.selected.value == plan->info.total.value) {
            FOUND(explanation, PFX_WARNING, "unfiltered-scan", NOWHERE,
                  "repeat the conditions on the keys where that scan reads the table",
                  "scan %zu of %zu has no condition on a key, so the query reads the whole table",
                  scan + 1, scan_count(plan));
            return;
        }
}

static void find_free_keys(Explanation *explanation) {
    const pfx_plan *plan = explanation->plan;
    uint64_t keys = 0;
    Wide factor = 1;
    for (unsigned level = 0; level < plan->table->key_count; level++)
        if (!(plan->filter->keys >> level & 1) && explanation->kept[level].count > 1) {
            keys |= UINT64_C(1) << level;
            factor = count_product(factor, explanation->kept[level].count);
        }
    if (!keys)
        return;
    const char *names = name_keys(explanation, keys, "or");
    bool is_one = !(keys & (keys - 1));
    if (is_one || !plan->index)
        FOUND(explanation, PFX_NOTE, "unfiltered-key", NOWHERE, NULL,
              "no condition names %s, so %s %s are read", names, count_text(explanation, factor),
              is_one ? "of its values" : "combinations of them");
    else /* an index need not have each combination */
        FOUND(explanation, PFX_NOTE, "unfiltered-key", NOWHERE, NULL,
              "no condition names %s, so any of their values is read", names);
}

PlanRule *const size_rules[] = {find_open_or, find_time_on_data, find_free_scan, find_free_keys,
                                NULL};
