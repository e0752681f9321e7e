/* A store's settings. */
#pragma once

#include "base/arena.h"
#include "prefixplan_lake.h"

enum { CONCURRENCY_MAX = 64 };

struct pfx_store {
    Arena arena;
    pfx_store_options options; /* with defaults filled in; absent text is NULL */
};
