#include "cli/command.h"

#include "cli/report.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const Option format_options[] = {{"format", "text|json", "how to print; a list is JSON Lines", 0},
                                 {0}};

void usage_error(const Command *command, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report_line("error", format, values);
    va_end(values);
    if (command)
        fprintf(stderr, "Usage: prefixplan %s %s\n", command->name, command->operands);
    fprintf(stderr, "Try 'prefixplan %s%s--help'.\n", command ? command->name : "",
            command ? " " : "");
    exit(EXIT_USAGE);
}

/* The length of an option's own word, before any '='; 0 for an operand. getopt would not do,
 * since SQL can start with a dash: "-id < 3", or a comment. */
static size_t option_length(const char *word) {
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
    size_t length = strspn(word, letters);
    if (word[0] != '-' || length < 2)
        return 0;
    return !word[length] || (word[1] == '-' && word[length] == '=') ? length : 0;
}

static const Option *find_option(const Command *command, const char *word, size_t length) {
    for (const Option *const *group = command->options; *group; group++)
        for (const Option *option = *group; option->name; option++)
            if (word[1] == '-' ? strlen(option->name) == length - 2 &&
                                     !strncmp(option->name, word + 2, length - 2)
                               : length == 2 && option->letter == word[1])
                return option;
    usage_error(command, "%s has no option %.*s", command->name, (int)length, word);
}

/* Returns how many words the option takes up. */
static size_t read_option(Arguments *arguments, char **words, size_t left) {
    const Command *command = arguments->command;
    size_t length = option_length(words[0]);
    const Option *option = find_option(command, words[0], length);
    bool attached = words[0][length] == '=', follows = option->value && !attached;
    if (attached && !option->value)
        usage_error(command, "--%s takes no value", option->name);
    if (follows && left < 2)
        usage_error(command, "--%s needs a value: %s", option->name, option->value);
    arguments->given[arguments->given_count++] =
        (GivenOption){option, follows ? words[1] : words[0] + length + attached};
    return 1 + follows;
}

Arguments arguments_read(const Command *command, char **words, size_t count) {
    Arguments arguments = {.command = command,
                           .operands = checked(calloc(count + 2, sizeof(const char *))),
                           .given = checked(calloc(count + 1, sizeof(GivenOption)))};
    bool options_ended = false;
    for (size_t i = 0; i < count;) {
        if (options_ended || !option_length(words[i])) {
            arguments.operands[arguments.operand_count++] = words[i++];
        } else if (!strcmp(words[i], "--")) {
            options_ended = true;
            i++;
        } else {
            i += read_option(&arguments, words + i, count - i);
        }
    }
    if (arguments.operand_count < command->least_operands)
        usage_error(command, "an operand is missing");
    if (arguments.operand_count > command->most_operands)
        usage_error(command, "'%s' is one operand too many; SQL goes in quotes",
                    arguments.operands[command->most_operands]);
    return arguments;
}

static const GivenOption *last_given(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->given_count; i-- > 0;)
        if (!strcmp(arguments->given[i].option->name, name))
            return &arguments->given[i];
    return NULL;
}

const char *option_value(const Arguments *arguments, const char *name) {
    const GivenOption *given = last_given(arguments, name);
    return given ? given->value : NULL;
}

const char *option_value_at(const Arguments *arguments, const char *name, size_t i) {
    for (size_t j = 0; j < arguments->given_count; j++)
        if (!strcmp(arguments->given[j].option->name, name) && i-- == 0)
            return arguments->given[j].value;
    return NULL;
}

_Noreturn static void refuse(const Arguments *arguments, const char *name, const char *expected) {
    usage_error(arguments->command, "--%s takes %s, not '%s'", name, expected,
                option_value(arguments, name));
}

int option_choice(const Arguments *arguments, const char *name) {
    const GivenOption *given = last_given(arguments, name);
    if (!given)
        return 0;
    const char *choice = given->option->value;
    for (int position = 0; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (strlen(given->value) == length && !strncasecmp(choice, given->value, length))
            return position;
        choice += length + (choice[length] == '|');
    }
    refuse(arguments, name, given->option->value);
}

bool option_is_json(const Arguments *arguments) {
    return option_choice(arguments, "format") == 1;
}

static bool starts_with_digit(const char *text) {
    return *text >= '0' && *text <= '9';
}

bool option_count(const Arguments *arguments, const char *name, uint64_t *count) {
    const char *value = option_value(arguments, name);
    if (!value)
        return false;
    char *end;
    errno = 0;
    *count = strtoull(value, &end, 10);
    if (!starts_with_digit(value) || *end || errno)
        refuse(arguments, name, "a whole number");
    return true;
}

/* How many bytes a unit such as "MB" or "GiB" stands for; 0 if it is none. */
static long double unit_bytes(const char *unit) {
    static const char *const prefixes = "KMGTPkmgtp";
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    unit += prefix != NULL;
    bool binary = prefix && !strcasecmp(unit, "iB");
    if (*unit && !binary && strcasecmp(unit, "B") != 0)
        return 0;
    return powl(binary ? 1024 : 1000, prefix ? (long double)((prefix - prefixes) % 5 + 1) : 0);
}

bool option_bytes(const Arguments *arguments, const char *name, uint64_t *bytes) {
    const char *value = option_value(arguments, name);
    if (!value)
        return false;
    char *unit;
    long double number = strtold(value, &unit), scale = unit_bytes(unit + strspn(unit, " "));
    if (!starts_with_digit(value) || scale == 0 || number * scale >= (long double)UINT64_MAX)
        refuse(arguments, name, "a size such as 10GB or 128MiB");
    *bytes = (uint64_t)roundl(number * scale);
    return true;
}

bool option_number(const Arguments *arguments, const char *name, double *number) {
    const char *value = option_value(arguments, name);
    if (!value)
        return false;
    char *end;
    *number = strtod(value, &end);
    if (end == value || *end || !isfinite(*number) || *number < 0)
        refuse(arguments, name, "a number of 0 or more");
    return true;
}

bool option_time(const Arguments *arguments, const char *name, int64_t *time) {
    const char *value = option_value(arguments, name);
    if (value && pfx_time_parse(time, value, strlen(value), NULL) != PFX_OK)
        refuse(arguments, name, "a time such as 2026-07-14 or 2026-07-14T10:30:00Z");
    return value;
}
