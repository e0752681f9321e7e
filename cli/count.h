/* --count, for the commands that print a list. */
#pragma once

#include "cli/command.h"

extern const Option count_options[];

/* One plain number. If it is saturated, a warning says so. */
int count_print(pfx_count count);
