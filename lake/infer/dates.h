/* Recognises texts as the dates of one format. */
#pragma once

#include "base/buffer.h"
#include "base/pattern.h"

typedef struct {
    const char *format; /* as java.time spells it */
    Pattern pattern;
    Unit precision;
    int64_t first, last;
    int64_t step;   /* the longest that divides a day and all the distances between the times */
    bool ambiguous; /* read with the day first, but the month first would fit too */
} DateGuess;

/* True if one format writes every text exactly, with at least a year and a month. */
bool dates_guess(Arena *arena, const Text *texts, size_t count, DateGuess *guess);
/* A time in the guess's format. */
const char *dates_spell(Arena *arena, const DateGuess *guess, int64_t time);
