/* Turns the parts of a statement into relations. */
#include "planner/pushdown/relation.h"

typedef struct {
    Relation *relation; /* NULL while its query is being built */
    bool recursive;
} Cte;

typedef struct {
    Work *work;
    LIST(Cte) ctes; /* by number */
} Builder;

/* What some expressions hold, outside of their subqueries. */
typedef struct {
    Parts relations, windows;
} Contents;

static Relation *build(Builder *builder, const Syntax *part, const Scope *outer,
                       const Scope *lateral);

bool names_table(const pfx_table *table, const Syntax *name) {
    const Definition *definition = &table->definition;
    return text_equal(name->text, definition->name) &&
           (!name->count || !definition->schema.length ||
            text_equal(qualifier_of(name), definition->schema));
}

static bool search(Work *work, const Syntax *node, Contents *contents) {
    Arena *arena = work->task->arena;
    if (!work_spend(work, 1))
        return false;
    if (is_part(node, PART_QUERY) || is_part(node, PART_TABLE))
        return work_spend(work, 2) && PUSH(arena, contents->relations, node);
    if (is_part(node, PART_WINDOW) &&
        !(work_spend(work, 2) && PUSH(arena, contents->windows, node)))
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        if (node->args[i]->count && !search(work, node->args[i], contents))
            return false;
    return true;
}

static const Scope *scope_of(Builder *builder, const Relation *relation, const Scope *outer) {
    Scope *scope = relation ? WORK_NEW(builder->work, Scope, 1) : NULL;
    if (scope)
        *scope = (Scope){relation->heading, outer};
    return scope;
}

/* Attaches the subqueries of an expression, or of a part that holds expressions. */
static Relation *with_subqueries(Builder *builder, Relation *relation, const Syntax *node,
                                 const Scope *scope) {
    Contents contents = {0};
    if (!relation || !search(builder->work, node, &contents))
        return NULL;
    for (size_t i = 0; i < contents.relations.count; i++)
        if (!relation_link(builder->work, relation, &relation->subqueries,
                           build(builder, contents.relations.items[i], scope, NULL)))
            return NULL;
    return relation;
}

static Relation *build_select(Builder *builder, const Syntax *select, const Scope *outer) {
    Work *work = builder->work;
    const Syntax *const *clauses = select->args;
    Relation *rows = is_absent(clauses[SELECT_FROM])
                         ? relation_foreign(work, NULL)
                         : build(builder, clauses[SELECT_FROM], outer, outer);
    const Scope *scope = scope_of(builder, rows, outer);
    Contents items = {0};
    if (!scope || !search(work, clauses[SELECT_ITEMS], &items))
        return NULL;
    rows = relation_filter(work, rows, clauses[SELECT_WHERE], outer);
    rows = gate_groups(work, rows, clauses[SELECT_GROUPS]);
    rows = relation_filter(work, rows, clauses[SELECT_HAVING], outer);
    rows = gate_windows(work, rows, items.windows, clauses[SELECT_WINDOWS]);
    rows = relation_project(work, rows, clauses[SELECT_ITEMS], outer);
    for (uint32_t i = 0; i < select->count; i++)
        if (i != SELECT_FROM)
            rows = with_subqueries(builder, rows, clauses[i], scope);
    return rows;
}

static Cte *cte_at(Builder *builder, const Syntax *number) {
    while (builder->ctes.count <= number->number)
        if (!PUSH(builder->work->task->arena, builder->ctes, (Cte){0}))
            return NULL;
    return &builder->ctes.items[number->number];
}

/* A row that fails an outer condition may lead to one that passes it, so none enters a recursion.
 */
static bool build_cte(Builder *builder, const Syntax *part, const Scope *outer) {
    Relation *rows = build(builder, part->args[CTE_QUERY], outer, NULL);
    Cte *cte = cte_at(builder, part->args[CTE_NUMBER]);
    if (!cte)
        return false;
    if (cte->recursive)
        rows = relation_gate(builder->work, rows, NULL, "a column of a recursive query");
    cte->relation = relation_alias(builder->work, rows, NULL, part->args[CTE_COLUMNS]);
    if (cte->relation)
        cte->relation->is_cte = true;
    return cte->relation;
}

static Relation *build_query(Builder *builder, const Syntax *query, const Scope *outer) {
    Work *work = builder->work;
    const Syntax *with = query->args[QUERY_WITH], *order = query->args[QUERY_ORDER];
    for (uint32_t i = 0; i < with->count; i++)
        if (!build_cte(builder, with->args[i], outer))
            return NULL;
    Relation *rows = build(builder, query->args[QUERY_BODY], outer, NULL);
    if (!is_absent(order)) /* it sees both the query's input and its output: any name may do */
        rows = with_subqueries(builder, rows, order,
                               scope_of(builder, relation_foreign(work, NULL), outer));
    if (is_absent(query->args[QUERY_LIMIT]))
        return rows;
    return relation_gate(work, rows, NULL, "a column of rows that a LIMIT or OFFSET picked");
}

static Relation *build_set(Builder *builder, const Syntax *part, const Scope *outer) {
    Relation *set = relation_set(builder->work, build(builder, part->args[0], outer, NULL));
    for (uint32_t i = 1; set && i < part->count; i++)
        if (!relation_add_branch(builder->work, set, build(builder, part->args[i], outer, NULL)))
            return NULL;
    return set;
}

static Relation *build_table(Builder *builder, const Syntax *table) {
    Work *work = builder->work;
    const Syntax *name = table->args[TABLE_NAME];
    if (is_absent(table->args[TABLE_CTE]))
        return names_table(work->binder->table, name) ? relation_scan(work, name)
                                                      : relation_foreign(work, name);
    Cte *cte = cte_at(builder, table->args[TABLE_CTE]);
    if (!cte)
        return NULL;
    if (cte->relation)
        return relation_alias(work, cte->relation, name, NULL);
    cte->recursive = true;
    return relation_foreign(work, name);
}

static Relation *build_join(Builder *builder, const Syntax *part, const Scope *outer,
                            const Scope *lateral) {
    Relation *left = build(builder, part->args[JOIN_LEFT], outer, lateral);
    const Scope *beside = scope_of(builder, left, lateral);
    Relation *right = beside ? build(builder, part->args[JOIN_RIGHT], outer, beside) : NULL;
    Relation *join = relation_join(builder->work, part, left, right, lateral);
    return with_subqueries(builder, join, part->args[JOIN_CRITERIA],
                           scope_of(builder, join, lateral));
}

/* Its inputs are read whole, as subqueries are. */
static Relation *build_opaque(Builder *builder, const Syntax *part, const Scope *outer) {
    Relation *opaque = relation_foreign(builder->work, NULL);
    const Syntax *input = part->args[0];
    if (opaque && input->kind == SYNTAX_STATEMENT &&
        !relation_link(builder->work, opaque, &opaque->subqueries,
                       build(builder, input, outer, outer)))
        return NULL;
    return with_subqueries(builder, opaque, part->args[part->count - 1],
                           scope_of(builder, opaque, outer));
}

/* `lateral` adds to `outer` the relations to the left in FROM, which only LATERAL and UNNEST see.
 */
static Relation *build(Builder *builder, const Syntax *part, const Scope *outer,
                       const Scope *lateral) {
    Work *work = builder->work;
    switch ((Part)part->number) {
    case PART_QUERY:
        return build_query(builder, part, outer);
    case PART_SELECT:
        return build_select(builder, part, outer);
    case PART_SET:
        return build_set(builder, part, outer);
    case PART_TABLE:
        return with_subqueries(builder, build_table(builder, part), part->args[TABLE_VERSION],
                               outer);
    case PART_ALIAS:
        return relation_alias(work, build(builder, part->args[NAMED_SUBJECT], outer, lateral), part,
                              part->args[NAMED_COLUMNS]);
    case PART_INNER_JOIN:
    case PART_LEFT_JOIN:
    case PART_RIGHT_JOIN:
    case PART_FULL_JOIN:
        return build_join(builder, part, outer, lateral);
    case PART_LATERAL:
        return build(builder, part->args[0], lateral, NULL);
    case PART_SAMPLE:
        return with_subqueries(builder, build(builder, part->args[0], outer, lateral),
                               part->args[1], outer);
    case PART_OPAQUE:
        return build_opaque(builder, part, outer);
    default:
        return with_subqueries(builder, relation_foreign(work, NULL), part,
                               lateral ? lateral : outer);
    }
}

Relation *relation_of_statement(Work *work, const Syntax *statement) {
    Builder builder = {.work = work};
    Relation *root = build(&builder, statement->args[ROOT_QUERY], NULL, NULL);
    return work_ok(work) ? root : NULL;
}
