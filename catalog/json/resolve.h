/* The text of a JSON value, with CloudFormation's functions worked out where the template alone
 * settles them. */
#pragma once

#include "base/json_tree.h"

/* Start one with `task` and `template`. */
typedef struct {
    Task *task;
    const Json *template; /* NULL outside CloudFormation */
    unsigned depth;
    const char *unresolved; /* after a failure: what could not be resolved, and */
    const char *fix;        /* what to do about it */
    const Json *assumed;    /* the last template parameter whose default was used */
} Resolver;

bool resolve_text(Resolver *resolver, const Json *node, Text *text);

/* Whether a value is a function's call or otherwise unknown, and not a plain object or array. */
bool json_is_reference(const Json *node);
