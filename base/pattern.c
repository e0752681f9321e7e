#include "base/pattern.h"

enum { ABBREVIATION_LENGTH = 3, LONGEST_FIELD = 9 };

static const char *const month_names[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};
static const char *const weekday_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                            "Friday", "Saturday", "Sunday"};
static const char *const half_day_names[] = {"AM", "PM"};

typedef struct {
    const char *const *names; /* NULL for a number */
    int first, count;         /* the numbers that the names stand for */
    Unit unit;
    bool abbreviated;
} FieldTraits;

static const FieldTraits traits[FIELD_COUNT] = {
    [FIELD_LITERAL] = {.unit = UNIT_YEAR},
    [FIELD_YEAR] = {.unit = UNIT_YEAR},
    [FIELD_SHORT_YEAR] = {.unit = UNIT_YEAR},
    [FIELD_WEEK_YEAR] = {.unit = UNIT_WEEK},
    [FIELD_SHORT_WEEK_YEAR] = {.unit = UNIT_WEEK},
    [FIELD_QUARTER] = {.unit = UNIT_QUARTER},
    [FIELD_MONTH] = {.unit = UNIT_MONTH},
    [FIELD_MONTH_ABBREVIATION] = {month_names, 1, 12, UNIT_MONTH, true},
    [FIELD_MONTH_NAME] = {month_names, 1, 12, UNIT_MONTH, false},
    [FIELD_WEEK] = {.unit = UNIT_WEEK},
    [FIELD_DAY] = {.unit = UNIT_DAY},
    [FIELD_DAY_OF_YEAR] = {.unit = UNIT_DAY},
    [FIELD_WEEKDAY] = {.unit = UNIT_DAY},
    [FIELD_WEEKDAY_ABBREVIATION] = {weekday_names, 1, 7, UNIT_DAY, true},
    [FIELD_WEEKDAY_NAME] = {weekday_names, 1, 7, UNIT_DAY, false},
    [FIELD_HALF_DAY] = {half_day_names, 0, 2, UNIT_HOUR, false},
    [FIELD_HOUR] = {.unit = UNIT_HOUR},
    [FIELD_CLOCK_HOUR] = {.unit = UNIT_HOUR},
    [FIELD_MINUTE] = {.unit = UNIT_MINUTE},
    [FIELD_SECOND] = {.unit = UNIT_SECOND},
    [FIELD_FRACTION] = {.unit = UNIT_MILLI},
    [FIELD_HOUR_FROM_ONE] = {.unit = UNIT_HOUR},
    [FIELD_HALF_DAY_HOUR] = {.unit = UNIT_HOUR},
};

Unit field_unit(Field field) {
    return traits[field].unit;
}

bool pattern_add(Arena *arena, Pattern *pattern, PatternItem item) {
    pattern->longest +=
        item.field == FIELD_LITERAL ? item.literal.length : MAX(item.width, (size_t)LONGEST_FIELD);
    return PUSH(arena, pattern->items, item);
}

static Text name_of(const FieldTraits *field, int number) {
    Text name = text_of(field->names[number - field->first]);
    return field->abbreviated ? text_head(name, ABBREVIATION_LENGTH) : name;
}

/* A week that starts on Sunday belongs to the year of its Saturday. */
static Week week_of(const Pattern *pattern, int64_t days) {
    if (!pattern->sunday_weeks)
        return iso_week(days);
    int64_t saturday = days - day_of_week(days) % 7 + 6;
    return (Week){civil_from_days(saturday).year, (day_of_year(saturday) + 6) / 7};
}

static int field_number(const Pattern *pattern, Field field, const Civil *civil, int64_t days) {
    switch (field) {
    case FIELD_YEAR:
        return civil->year;
    case FIELD_SHORT_YEAR:
        return (int)floor_remainder(civil->year, 100);
    case FIELD_WEEK_YEAR:
        return week_of(pattern, days).year;
    case FIELD_SHORT_WEEK_YEAR:
        return (int)floor_remainder(week_of(pattern, days).year, 100);
    case FIELD_QUARTER:
        return (civil->month + 2) / 3;
    case FIELD_MONTH:
    case FIELD_MONTH_ABBREVIATION:
    case FIELD_MONTH_NAME:
        return civil->month;
    case FIELD_WEEK:
        return week_of(pattern, days).week;
    case FIELD_DAY:
        return civil->day;
    case FIELD_DAY_OF_YEAR:
        return day_of_year(days);
    case FIELD_HALF_DAY:
        return civil->hour / 12;
    case FIELD_HOUR:
        return civil->hour;
    case FIELD_CLOCK_HOUR:
        return (civil->hour + 11) % 12 + 1;
    case FIELD_HOUR_FROM_ONE:
        return (civil->hour + 23) % 24 + 1;
    case FIELD_HALF_DAY_HOUR:
        return civil->hour % 12;
    case FIELD_MINUTE:
        return civil->minute;
    case FIELD_SECOND:
        return civil->second;
    case FIELD_FRACTION:
        return civil->micro;
    default:
        return day_of_week(days);
    }
}

int time_field(Field field, int64_t time) {
    Civil civil = civil_from_time(time);
    return field_number(&(Pattern){0}, field, &civil, floor_divide(time, MICROS_PER_DAY));
}

static size_t put_text(Text text, char *out) {
    for (size_t i = 0; i < text.length; i++)
        out[i] = text.data[i];
    return text.length;
}

static size_t put_number(int number, size_t width, char *out) {
    if (width == 2 && number >= 0 && number < 100) {
        out[0] = (char)('0' + number / 10);
        out[1] = (char)('0' + number % 10);
        return 2;
    }
    if (width == 4 && number >= 0 && number < 10000)
        return put_number(number / 100, 2, out) + put_number(number % 100, 2, out + 2);
    return integer_spell(number, width + (number < 0), out);
}

/* The leading digits: a fraction is cut, not rounded. */
static size_t put_fraction(int micro, size_t width, char *out) {
    for (size_t i = 0; i < width; i++, micro = micro % 100000 * 10)
        out[i] = (char)('0' + micro / 100000);
    return width;
}

size_t pattern_format_items(const Pattern *pattern, size_t count, int64_t time, char *out) {
    Civil civil = civil_from_time(time);
    int64_t days = floor_divide(time, MICROS_PER_DAY);
    char *end = out;
    for (size_t i = 0; i < count; i++) {
        const PatternItem *item = &pattern->items.items[i];
        if (item->field == FIELD_LITERAL) {
            end += put_text(item->literal, end);
            continue;
        }
        int number = field_number(pattern, item->field, &civil, days);
        if (traits[item->field].names)
            end += put_text(name_of(&traits[item->field], number), end);
        else if (item->field == FIELD_FRACTION)
            end += put_fraction(number, item->width, end);
        else
            end += put_number(number, item->width, end);
    }
    return (size_t)(end - out);
}

/* The scanners return the bytes that they read, or 0 if the text does not start with the field. */
static size_t scan_word(Text word, Text text) {
    return text_equal_nocase(text_head(text, word.length), word) ? word.length : 0;
}

static size_t scan_name(const FieldTraits *field, bool relaxed, Text text, int *number) {
    for (*number = field->first; *number < field->first + field->count; ++*number) {
        Text name =
            relaxed ? text_of(field->names[*number - field->first]) : name_of(field, *number);
        size_t length = scan_word(name, text);
        if (length || (relaxed && (length = scan_word(text_head(name, ABBREVIATION_LENGTH), text))))
            return length;
    }
    return 0;
}

static size_t scan_literal(Text literal, bool relaxed, Text text) {
    for (size_t i = 0; i < literal.length; i++)
        if (i == text.length || text.data[i] != literal.data[i])
            return relaxed ? scan_word(literal, text) : 0;
    return literal.length;
}

static size_t scan_number(const PatternItem *item, Text text, int *number) {
    size_t length = 0, most = MIN(MIN(item->digits, (size_t)LONGEST_FIELD), text.length);
    int64_t sum = 0;
    for (; length < most && is_digit(text.data[length]); length++)
        sum = sum * 10 + text.data[length] - '0';
    if (item->field == FIELD_FRACTION) {
        sum *= MICROS_PER_SECOND;
        for (size_t i = 0; i < length; i++)
            sum /= 10;
    }
    *number = (int)sum;
    return length;
}

bool pattern_scan(const Pattern *pattern, Text text, Fields *fields) {
    /* In halves, since GCC clears anything larger with an instruction that is slow to start. */
    enum { HALF = sizeof *fields / 2 };
    memset(fields, 0, HALF);
    memset((char *)fields + HALF, 0, sizeof *fields - HALF);
    for (size_t i = 0; i < pattern->items.count; i++) {
        const PatternItem *item = &pattern->items.items[i];
        int *number = &fields->number[item->field];
        size_t length;
        if (item->field == FIELD_LITERAL)
            length = scan_literal(item->literal, pattern->relaxed, text);
        else if (traits[item->field].names)
            length = scan_name(&traits[item->field], pattern->relaxed, text, number);
        else
            length = scan_number(item, text, number);
        if (!length || (pattern->relaxed && item->field == FIELD_SHORT_YEAR && length != 2)) {
            fields->signed_year = (item->field == FIELD_YEAR || item->field == FIELD_WEEK_YEAR) &&
                                  text.length && (text.data[0] == '-' || text.data[0] == '+');
            return false;
        }
        fields->present |= 1U << item->field;
        text = text_from(text, length);
    }
    fields->extra = text;
    return !text.length;
}
