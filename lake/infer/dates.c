/* Recognises texts as the dates of one format. The first text gives the punctuation; the order and
 * the padding of the fields are tried in turn, and kept if they write every text back as it is. */
#include "lake/infer/dates.h"

enum { FIRST_YEAR = 1970, LAST_YEAR = 2100, LONGEST_DATE = 64, LONGEST_SPELLING = 128 };

static const char YEAR_FIRST[] = "yMdHms", DAY_FIRST[] = "dMy", MONTH_FIRST[] = "Mdy";

typedef struct {
    const char *order; /* the letters of the fields */
    bool padded, full_names;
} Style;

typedef struct {
    Arena *arena;
    Style style;
    DateGuess *guess;
    Buffer format;
    size_t fields;
} Draft;

static Field field_of(char letter) {
    static const Field fields[] = {FIELD_YEAR, FIELD_MONTH,  FIELD_DAY,
                                   FIELD_HOUR, FIELD_MINUTE, FIELD_SECOND};
    return fields[strchr(YEAR_FIRST, letter) - YEAR_FIRST];
}

static void add_field(Draft *draft, Field field, uint8_t width, uint8_t digits) {
    pattern_add(draft->arena, &draft->guess->pattern,
                (PatternItem){.field = field, .width = width, .digits = digits});
    draft->guess->precision = MAX(draft->guess->precision, field_unit(field));
    for (uint8_t i = 0; i < width; i++)
        buffer_put_char(&draft->format, draft->style.order[draft->fields]);
    draft->fields++;
}

static size_t run_length(Text text, bool (*belongs)(char)) {
    size_t length = 0;
    while (length < text.length && belongs(text.data[length]))
        length++;
    return length;
}

/* Adds what starts the text, and returns its length, or 0 if it is no part of a date. */
static size_t add_item(Draft *draft, Text rest) {
    char next = draft->style.order[draft->fields], c = rest.data[0];
    if (is_digit(c)) {
        uint8_t digits = next == 'y' ? 4 : 2;
        size_t run = run_length(rest, is_digit);
        if (!next || (run > digits && !draft->style.padded))
            return 0;
        add_field(draft, field_of(next), next == 'y' || draft->style.padded ? digits : 1, digits);
        return MIN(digits, run);
    }
    if (next == 'M' && run_length(rest, is_letter) >= 3) {
        bool full = draft->style.full_names;
        add_field(draft, full ? FIELD_MONTH_NAME : FIELD_MONTH_ABBREVIATION, full ? 4 : 3, 0);
        return run_length(rest, is_letter);
    }
    if (!c || !strchr("-/_.: TZ", c) || !draft->fields)
        return 0;
    pattern_add(draft->arena, &draft->guess->pattern, (PatternItem){.literal = text_head(rest, 1)});
    buffer_printf(&draft->format, is_letter(c) ? "'%c'" : "%c", c);
    return 1;
}

static bool draft_format(Arena *arena, Text sample, Style style, DateGuess *guess) {
    *guess = (DateGuess){.first = INT64_MAX, .last = INT64_MIN, .step = MICROS_PER_DAY};
    Draft draft = {arena, style, guess, {.arena = arena}, 0};
    while (sample.length) {
        size_t length = add_item(&draft, sample);
        if (!length)
            return false;
        sample = text_from(sample, length);
    }
    guess->format = buffer_text(&draft.format).data;
    return !arena->failed && draft.fields >= (style.order == YEAR_FIRST ? 2 : 3);
}

static bool read_date(const Pattern *pattern, Text text, int64_t *time) {
    Fields fields;
    if (!pattern_scan(pattern, text, &fields))
        return false;
    const int *number = fields.number;
    Civil civil = {.year = number[FIELD_YEAR],
                   .month = number[FIELD_MONTH] + number[FIELD_MONTH_ABBREVIATION] +
                            number[FIELD_MONTH_NAME],
                   .day = fields.present & 1U << FIELD_DAY ? number[FIELD_DAY] : 1,
                   .hour = number[FIELD_HOUR],
                   .minute = number[FIELD_MINUTE],
                   .second = number[FIELD_SECOND]};
    if (civil.year < FIRST_YEAR || civil.year > LAST_YEAR || !civil_is_valid(civil))
        return false;
    *time = time_from_civil(civil);
    char spelled[LONGEST_SPELLING];
    return text_equal(text, (Text){spelled, pattern_format(pattern, *time, spelled)});
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a < 0 ? -a : a;
}

static bool try_style(Arena *arena, const Text *texts, size_t count, Style style,
                      DateGuess *guess) {
    if (!count || texts[0].length > LONGEST_DATE || !draft_format(arena, texts[0], style, guess))
        return false;
    for (size_t i = 0; i < count; i++) {
        int64_t time;
        if (!read_date(&guess->pattern, texts[i], &time))
            return false;
        if (i)
            guess->step = common_divisor(guess->step, time - guess->first);
        guess->first = MIN(guess->first, time);
        guess->last = MAX(guess->last, time);
    }
    return true;
}

static bool try_order(Arena *arena, const Text *texts, size_t count, const char *order,
                      DateGuess *guess) {
    for (unsigned variant = 0; variant < 4; variant++)
        if (try_style(arena, texts, count, (Style){order, variant < 2, variant % 2}, guess))
            return true;
    return false;
}

bool dates_guess(Arena *arena, const Text *texts, size_t count, DateGuess *guess) {
    if (try_order(arena, texts, count, YEAR_FIRST, guess))
        return true;
    if (!try_order(arena, texts, count, DAY_FIRST, guess))
        return try_order(arena, texts, count, MONTH_FIRST, guess);
    DateGuess other;
    guess->ambiguous = try_order(arena, texts, count, MONTH_FIRST, &other);
    return true;
}

const char *dates_spell(Arena *arena, const DateGuess *guess, int64_t time) {
    char spelled[LONGEST_SPELLING];
    return arena_printf(arena, "%.*s", (int)pattern_format(&guess->pattern, time, spelled),
                        spelled);
}
