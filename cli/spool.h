/* Holds standard output back in a temporary file, so that a list appears whole or not at all. */
#pragma once

#include "cli/command.h"

extern const Option stream_options[]; /* --stream */

/* Starts to hold output back, unless --stream is given. Returns the exit status. */
int spool_begin(const Arguments *arguments);
/* Prints what was held if `status` is 0, and otherwise drops it. Returns the exit status. */
int spool_end(int status);
