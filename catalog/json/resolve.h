/* The text of a JSON value, with CloudFormation's functions worked out where the template alone
 * settles them. */
#pragma once

#include "base/json_tree.h"

/* Start one with `task` and `template`. */
typedef struct {
    Task *task;
    const Json *template; /* NULL outside CloudFormation */
    unsigned depth;
    const Json *assumed; /* the last template parameter whose default was used */
    /* After a failure: what could not be resolved, in two parts, and what to do about it. */
    const char *obstacle;
    Text obstacle_name;
    const char *fix;
} Resolver;

bool resolve_text(Resolver *resolver, const Json *node, Text *text);

/* Whether a value is a function's call or otherwise unknown, and not a plain object or array. */
bool json_is_reference(const Json *node);
