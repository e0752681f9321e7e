/* Long work on a terminal: a line that shows how far it is, and Ctrl-C. */
#pragma once

#include "cli/command.h"

/* Rewrites one line a few times a second, if standard error is a terminal. Any report clears it. */
void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_clear(void);
/* Clears it if standard output is about to write to a terminal too. */
void progress_make_way(void);

/* From this call on, Ctrl-C cancels the work that is given this, instead of killing the program. */
pfx_cancel cancel_on_interrupt(void);
