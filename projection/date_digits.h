/* A quick way to write and read the usual date formats, such as yyyy-MM-dd/HH, whose texts have two
 * digits at each of some fixed places. */
#pragma once

#include "base/pattern.h"

typedef struct {
    char blank[32]; /* the literals, in their places */
    uint8_t length; /* 0 if the pattern is not of this kind */
    uint8_t count;  /* of the pairs: the century, year, month, day, hour, minute and second */
    uint8_t at[7];  /* where each stands */
} DateDigits;

DateDigits date_digits_of(const Pattern *pattern);

/* As pattern_format, for a time in the years 0 to 9999. */
size_t date_digits_write(const DateDigits *digits, int64_t time, char *out);

/* The time whose text this is, if there is one. For any other text it is arbitrary. */
int64_t date_digits_guess(const DateDigits *digits, Text text);
