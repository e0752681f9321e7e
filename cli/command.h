/* Commands and their arguments. To add a command, add cli/commands/NAME.c, which defines
 * `const Command NAME_command`; help and completion are made from that. */
#pragma once

#include "prefixplan.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_GUARD, EXIT_INTERRUPTED = 130 };

/* A group of options is an array that ends with {0}. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* what it takes, such as "FILE" or "text|json"; NULL for a flag */
    const char *help;  /* at most 52 characters */
    char letter;       /* of its short form, or 0 */
} Option;

typedef struct Arguments Arguments;

/* The headings of the list of commands. */
typedef enum { TOPIC_PLAN, TOPIC_DEFINITION, TOPIC_STORE } Topic;

typedef struct {
    const char *name;
    const char *operands; /* such as "TABLE [SQL]" */
    const char *summary;  /* one short line, without a capital or a full stop */
    const char *details;  /* for --help: lines of at most 80 columns, with examples */
    Topic topic;
    size_t least_operands, most_operands;
    const Option *options[12];              /* groups */
    int (*run)(const Arguments *arguments); /* returns the exit status */
} Command;

typedef struct {
    const Option *option;
    const char *value; /* "" for a flag */
} GivenOption;

struct Arguments {
    const Command *command;
    const char **operands; /* NULL follows the last, so an optional one may simply be read */
    size_t operand_count;
    GivenOption *given;
    size_t given_count;
};

extern const Option format_options[]; /* --format */

/* Sorts a command's words into options and operands. The caller frees `operands` and `given`. */
Arguments arguments_read(const Command *command, char **words, size_t count);

/* These all end the program with EXIT_USAGE on a value that does not read. */

/* The last value given for an option, or NULL. */
const char *option_value(const Arguments *arguments, const char *name);
/* The i-th value of an option that may be repeated, or NULL. */
const char *option_value_at(const Arguments *arguments, const char *name, size_t i);
/* The position of the value among the option's "a|b|c"; 0 if it is absent. */
int option_choice(const Arguments *arguments, const char *name);
bool option_is_json(const Arguments *arguments);
/* Each is false, and leaves its output alone, if the option is absent. */
bool option_count(const Arguments *arguments, const char *name, uint64_t *count);
/* 512, 128MB or 1.5GiB. KB, MB, GB and TB are powers of 1,000. */
bool option_bytes(const Arguments *arguments, const char *name, uint64_t *bytes);
bool option_number(const Arguments *arguments, const char *name, double *number);
bool option_time(const Arguments *arguments, const char *name, int64_t *time);

/* Says what is wrong and how to get help. `command` may be NULL. */
_Noreturn void usage_error(const Command *command, const char *format, ...) PRINTF_LIKE(2);
