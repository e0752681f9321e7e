/* A filter that is parsed or built once, to be planned many times. */
#pragma once

#include "grammar/parse.h"

struct pfx_filter {
    Arena arena;
    Text source;         /* empty in a built filter */
    ParsedFilter parsed; /* its root is NULL until a built filter is finished */
};
