/* The value of an expression for one partition, or its possible outcomes for many. */
#pragma once

#include "base/bounds.h"
#include "planner/expr.h"

typedef struct {
    Task *task;     /* pays for the work; past its budget, results are VALUE_UNKNOWN */
    Arena *scratch; /* holds results; the caller releases it and watches its `failed` flag */
    /* A call that fails outside try counts as NULL, and is left here for the caller to clear. */
    const Expr *failed_call;
    bool may_fail; /* set likewise when bounds could not rule such a failure out */
    /* The evaluator's own state follows, and starts as zeros. */
} Evaluator;

/* `keys` is by level, and a key may be NULL or VALUE_UNKNOWN. The result is never VALUE_FAILED. */
Value expr_value(Evaluator *evaluator, const Expr *expr, const Value *keys);

enum { MAY_BE_TRUE = 1, MAY_BE_FALSE = 2, MAY_BE_NULL = 4, MAY_BE_ANY = 7 };

/* Every outcome that a condition has while its keys stay within their bounds, and perhaps more. */
unsigned expr_outcomes(Evaluator *evaluator, const Expr *condition, const Bounds *keys);
