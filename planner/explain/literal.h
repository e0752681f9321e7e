/* Comparisons of a bare key with literals, and what a literal that misses was meant to be. */
#pragma once

#include "planner/explain/probe.h"
#include "planner/where/roles.h"

typedef struct {
    const Expr *expr;
    unsigned level;
    Comparison comparison; /* IN is COMPARE_EQUAL */
    const Value *values;
    size_t count;
    Span span; /* of the literal, or of all of an IN */
} KeyTest;

typedef LIST(const Expr *) Exprs;

/* False if the condition is no such comparison. */
bool key_test_read(const Expr *condition, KeyTest *test);

static inline bool comparison_is_ordering(Comparison comparison) {
    return comparison >= COMPARE_LESS && comparison <= COMPARE_GREATER_EQUAL;
}

static inline bool comparison_is_upper(Comparison comparison) {
    return comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
}

/* Appends the operands of a condition's outermost ANDs, until the list has `most`. */
void conjuncts_collect(Arena *arena, const Expr *condition, size_t most, Exprs *conjuncts);

/* A key's value for a message: a literal, cut if it is long. */
const char *literal_quote(Probe *probe, unsigned level, Value value);
/* "month >= '07'" */
const char *comparison_sql(Probe *probe, unsigned level, Comparison comparison, Value value);
/* A condition for a message: one line, and short. */
const char *condition_quote(Probe *probe, const Expr *condition);
/* SQL on one line, with one space for each run of white space, and cut after `most` bytes. */
Text sql_excerpt(Arena *arena, Text sql, size_t most);

/* A comparison in its key's own spelling. */
typedef struct {
    Comparison comparison;
    Value first, last;   /* they differ where the literal names a day, and the key its hours */
    bool is_whole_start; /* the literal is how those values start: '2026/07/14' */
    const char *cause;   /* "dt is spelled yyyy/MM/dd" */
    const char *fix;
} Respelling;

/* False unless the value seems to be spelled otherwise than the key spells it. */
bool literal_respell(Probe *probe, const KeyTest *test, Value value, Respelling *respelling);

static inline Value respelled_bound(const Respelling *meant) {
    bool takes_last =
        meant->comparison == COMPARE_LESS_EQUAL || meant->comparison == COMPARE_GREATER;
    return takes_last ? meant->last : meant->first;
}

/* Whether the key holds dates as text, and the value is no date in any format that is known. */
bool literal_is_no_date(Probe *probe, unsigned level, Value value);
/* What to write for a range on a key whose text does not sort. */
const char *text_order_fix(Probe *probe, unsigned level);
/* As probe_prune, for a condition on an operand and a constant, with these in their places. */
const Node *probe_comparison(Probe *probe, const Expr *model, Comparison comparison, Value value);
/* How many more partitions a comparison would keep then. */
Wide comparison_gain(Probe *probe, const Expr *compare, Comparison comparison, Value value);

/* "dt runs from 'a' to 'z'", or which values are nearest to one that the key lacks. */
const char *literal_surroundings(Probe *probe, unsigned level, const Value *value);
