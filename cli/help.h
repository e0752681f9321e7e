/* What --help prints. */
#pragma once

#include "cli/command.h"

/* NULL ends `commands`. */
void help_program(const Command *const *commands);
void help_command(const Command *command);
