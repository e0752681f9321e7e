/* Formatting and parsing times by a MySQL or Joda pattern. Trino runs both through Joda. */
#include "base/scan.h"
#include "planner/functions/shape.h"
#include "planner/functions/time.h"

enum { PATTERN_MAX = 1024 };

#define HAS(field) (1U << FIELD_##field)

typedef struct {
    Pattern pattern;
    Text stencil;
    int first_year; /* of the hundred that two digits stand for */
} TimePattern;

static bool add_literal(Arena *arena, Pattern *pattern, Text text) {
    return pattern_add(arena, pattern, (PatternItem){.field = FIELD_LITERAL, .literal = text});
}

/* ---- MySQL's %Y-%m-%d ---- */

static const PatternItem mysql_items[128] = {
    ['a'] = {FIELD_WEEKDAY_ABBREVIATION, .width = 0},
    ['b'] = {FIELD_MONTH_ABBREVIATION, .width = 0},
    ['c'] = {FIELD_MONTH, 1, .digits = 2},
    ['d'] = {FIELD_DAY, 2, .digits = 2},
    ['e'] = {FIELD_DAY, 1, .digits = 2},
    ['f'] = {FIELD_FRACTION, 6, .digits = 9},
    ['H'] = {FIELD_HOUR, 2, .digits = 2},
    ['h'] = {FIELD_CLOCK_HOUR, 2, .digits = 2},
    ['I'] = {FIELD_CLOCK_HOUR, 2, .digits = 2},
    ['i'] = {FIELD_MINUTE, 2, .digits = 2},
    ['j'] = {FIELD_DAY_OF_YEAR, 3, .digits = 3},
    ['k'] = {FIELD_HOUR, 1, .digits = 2},
    ['l'] = {FIELD_CLOCK_HOUR, 1, .digits = 2},
    ['M'] = {FIELD_MONTH_NAME, .width = 0},
    ['m'] = {FIELD_MONTH, 2, .digits = 2},
    ['p'] = {FIELD_HALF_DAY, .width = 0},
    ['S'] = {FIELD_SECOND, 2, .digits = 2},
    ['s'] = {FIELD_SECOND, 2, .digits = 2},
    ['v'] = {FIELD_WEEK, 2, .digits = 2},
    ['W'] = {FIELD_WEEKDAY_NAME, .width = 0},
    ['x'] = {FIELD_WEEK_YEAR, 4, .digits = 4},
    ['Y'] = {FIELD_YEAR, 4, .digits = 4},
    ['y'] = {FIELD_SHORT_YEAR, 2, .digits = 2},
};

static ValueState read_mysql(Arena *arena, Text text, Pattern *pattern) {
    while (text.length) {
        bool escaped = text_take(&text, '%');
        Text piece = text_head(text, escaped ? 1 : text_find(text, TEXT("%")));
        char c = (char)(escaped && piece.length && is_letter(piece.data[0]) ? piece.data[0] : ' ');
        text = text_from(text, piece.length);
        if (strchr("DUuVwX", c))
            return VALUE_FAILED;
        if (c == 'T' || c == 'r')
            read_mysql(arena, c == 'T' ? TEXT("%H:%i:%s") : TEXT("%h:%i:%s %p"), pattern);
        else if (mysql_items[(int)c].field != FIELD_LITERAL)
            pattern_add(arena, pattern, mysql_items[(int)c]);
        else if (piece.length)
            add_literal(arena, pattern, piece);
    }
    return VALUE_KNOWN;
}

/* ---- Joda's yyyy-MM-dd ---- */

static bool starts_with_joda_number(Text text) {
    return text_span(text, "cCxyYdDhHmsSeFwWkK") ||
           (text_span(text, "M") && text_span(text, "M") <= 2);
}

/* `rest` follows the letters: a year reads up to nine digits unless a number comes next. */
static PatternItem joda_item(char letter, uint8_t count, Text rest) {
    static const Field numbers[128] = {
        ['d'] = FIELD_DAY,    ['H'] = FIELD_HOUR, ['h'] = FIELD_CLOCK_HOUR, ['m'] = FIELD_MINUTE,
        ['s'] = FIELD_SECOND, ['w'] = FIELD_WEEK, ['M'] = FIELD_MONTH,      ['a'] = FIELD_HALF_DAY};
    switch (letter) {
    case 'x':
    case 'y':
    case 'Y':
        if (count == 2)
            return (PatternItem){letter == 'x' ? FIELD_SHORT_WEEK_YEAR : FIELD_SHORT_YEAR, 2,
                                 .digits = 2};
        return (PatternItem){letter == 'x' ? FIELD_WEEK_YEAR : FIELD_YEAR, count,
                             .digits = starts_with_joda_number(rest) ? count : MAX(count, 9)};
    case 'E':
        return (PatternItem){.field = count > 3 ? FIELD_WEEKDAY_NAME : FIELD_WEEKDAY_ABBREVIATION};
    case 'e':
        return (PatternItem){FIELD_WEEKDAY, count, .digits = count};
    case 'D':
        return (PatternItem){FIELD_DAY_OF_YEAR, count, .digits = MAX(count, 3)};
    case 'S':
        return (PatternItem){FIELD_FRACTION, count, .digits = count};
    default:
        if (letter == 'M' && count > 2)
            return (PatternItem){.field = count > 3 ? FIELD_MONTH_NAME : FIELD_MONTH_ABBREVIATION};
        return (PatternItem){numbers[(int)letter], count, .digits = MAX(count, 2)};
    }
}

static ValueState read_joda(Arena *arena, Text text, Pattern *pattern) {
    enum { LETTERS_MAX = 9 };
    for (bool quoted = false; text.length;) {
        char c = text.data[0];
        size_t count = 1;
        if (text_starts_with(text, TEXT("''"))) {
            add_literal(arena, pattern, TEXT("'"));
            count = 2;
        } else if (c == '\'') {
            quoted = !quoted;
        } else if (quoted || !is_letter(c)) {
            add_literal(arena, pattern, text_head(text, 1));
        } else {
            count = text_span(text, (char[]){c, 0});
            PatternItem item = joda_item(c, (uint8_t)count, text_from(text, count));
            if (item.field == FIELD_LITERAL || count > LETTERS_MAX)
                return VALUE_UNKNOWN;
            pattern_add(arena, pattern, item);
        }
        text = text_from(text, count);
    }
    return pattern->items.count ? VALUE_KNOWN : VALUE_FAILED;
}

/* ---- Compiling. A row's variant is its dialect. ---- */

enum { MYSQL, JODA };

/* Names of either length count as their number. */
static uint32_t numbered(uint32_t fields) {
    uint32_t months = HAS(MONTH_ABBREVIATION) | HAS(MONTH_NAME);
    uint32_t weekdays = HAS(WEEKDAY_ABBREVIATION) | HAS(WEEKDAY_NAME);
    return (fields & ~(months | weekdays | HAS(SHORT_YEAR) | HAS(LITERAL))) |
           (fields & months ? HAS(MONTH) : 0) | (fields & weekdays ? HAS(WEEKDAY) : 0) |
           (fields & HAS(SHORT_YEAR) ? HAS(YEAR) : 0);
}

/* Joda takes any mix of fields, and sets one after another. Only the plain mixes are evaluated. */
static bool is_parsed_plainly(const TimePattern *compiled) {
    const Pattern *pattern = &compiled->pattern;
    uint32_t fields = 0;
    for (size_t i = 0; i < pattern->items.count; i++) {
        const PatternItem *item = &pattern->items.items[i];
        uint32_t field = numbered(1U << item->field);
        if (fields & field || !text_is_ascii(item->literal) ||
            (item->field == FIELD_SHORT_YEAR && !compiled->first_year))
            return false;
        fields |= field;
    }
    uint32_t clock = HAS(HOUR) | HAS(CLOCK_HOUR) | HAS(HALF_DAY);
    uint32_t date = fields & ~(clock | HAS(MINUTE) | HAS(SECOND) | HAS(FRACTION));
    uint32_t day = HAS(YEAR) | HAS(MONTH) | HAS(DAY), week = HAS(WEEK_YEAR) | HAS(WEEK);
    return (!(fields & HAS(HOUR)) || (fields & clock) == HAS(HOUR)) &&
           (!(date & ~day) || date == (day | HAS(WEEKDAY)) ||
            (date & ~HAS(YEAR)) == HAS(DAY_OF_YEAR) || (date & ~HAS(WEEKDAY)) == week);
}

static ValueState compile_pattern(Call *call, const Value *args) {
    Text text = args[1].text;
    TimePattern *compiled = NEW(call->arena, TimePattern);
    if (!compiled || !text.length || text.length > PATTERN_MAX ||
        !call_spend(call, text.length * sizeof(PatternItem)))
        return VALUE_UNKNOWN;
    Pattern *pattern = &compiled->pattern;
    const Session *session = call->evaluator->session;
    pattern->relaxed = true;
    compiled->first_year = call_variant(call) == MYSQL ? 1970
                           : session                   ? civil_from_time(session->now).year - 80
                                                       : 0;
    ValueState state =
        (call_variant(call) == MYSQL ? read_mysql : read_joda)(call->arena, text, pattern);
    bool formats = call->expr->type.kind == TYPE_VARCHAR;
    if (formats)
        compiled->stencil = stencil_of_pattern(call->arena, pattern);
    call->prepared = compiled;
    if (state == VALUE_KNOWN && (call->arena->failed || !pattern->items.count ||
                                 (!formats && !is_parsed_plainly(compiled))))
        return VALUE_UNKNOWN;
    return state;
}

static const Compiler pattern_compiler = {1 << 1, compile_pattern};

/* ---- Formatting ---- */

static Value format_time(Call *call, const Value *args) {
    const Pattern *pattern = call->prepared;
    int64_t local = local_time(argument_type(call, 0), &args[0]);
    char *text = call_alloc(call, pattern->longest);
    if (!text || local % MICROS_PER_MILLI || local < TIME_MIN || local > TIME_MAX)
        return UNKNOWN_VALUE;
    return TEXT_VALUE(((Text){text, pattern_format(pattern, local, text)}));
}

static Bounds bound_format_time(Call *call, const Bounds *args) {
    const TimePattern *compiled = call->prepared;
    int64_t first, last;
    local_range(argument_type(call, 0), args, &first, &last);
    if (argument_type(call, 0).scale > 3 || first < TIME_MIN)
        return ANY_TEXT;
    bool steady = memchr(compiled->stencil.data, MARK_OTHER, compiled->stencil.length);
    for (size_t i = 0; steady && i < compiled->pattern.items.count; i++) {
        Unit unit = field_unit(compiled->pattern.items.items[i].field);
        steady = time_floor(first, unit) == time_floor(last, unit);
    }
    return steady ? bounds_of_value(call->expr->type, format_time(call, &args->low))
                  : bounds_of_stencil(call->arena, compiled->stencil, first, last);
}

/* ---- Parsing ---- */

/* At most one spelling of each field is present, and the others are zero. */
static ValueState resolve_date(const Fields *fields, int first_year, int64_t *days) {
    const int *number = fields->number;
    uint32_t has = numbered(fields->present);
    int year = number[FIELD_YEAR] + number[FIELD_WEEK_YEAR];
    int month = number[FIELD_MONTH] + number[FIELD_MONTH_ABBREVIATION] + number[FIELD_MONTH_NAME];
    int weekday =
        number[FIELD_WEEKDAY] + number[FIELD_WEEKDAY_ABBREVIATION] + number[FIELD_WEEKDAY_NAME];
    if (fields->present & HAS(SHORT_YEAR))
        year = first_year + (int)floor_remainder(number[FIELD_SHORT_YEAR] - first_year, 100);
    else if (!(has & (HAS(YEAR) | HAS(WEEK_YEAR))))
        year = has & (HAS(MONTH) | HAS(DAY) | HAS(DAY_OF_YEAR)) ? 2000 : 1970;
    if (year < 1 || year > 9999)
        return VALUE_UNKNOWN;
    if (has & HAS(WEEKDAY) && (weekday < 1 || weekday > 7))
        return VALUE_FAILED;
    if (has & HAS(WEEK)) {
        int64_t fourth = days_from_civil(year, 1, 4);
        *days =
            fourth - day_of_week(fourth) + INT64_C(7) * (number[FIELD_WEEK] - 1) + MAX(weekday, 1);
        return iso_week(*days).year == year ? VALUE_KNOWN : VALUE_FAILED;
    }
    if (has & HAS(DAY_OF_YEAR)) {
        *days = days_from_civil(year, 1, 1) + number[FIELD_DAY_OF_YEAR] - 1;
        return civil_from_days(*days).year == year ? VALUE_KNOWN : VALUE_FAILED;
    }
    int day = has & HAS(DAY) ? number[FIELD_DAY] : 1;
    month = has & HAS(MONTH) ? month : 1;
    if (month < 1 || month > 12 || day < 1 || day > days_in_month(year, month))
        return VALUE_FAILED;
    *days = days_from_civil(year, month, day);
    return weekday && weekday != day_of_week(*days) ? VALUE_UNKNOWN : VALUE_KNOWN;
}

/* Joda also reads a year with a sign, one of any length for yy, and letters of other scripts. */
static bool may_yet_parse(const Call *call, const Fields *fields, Text text) {
    const Pattern *pattern = call->prepared;
    for (size_t i = 0; call_variant(call) == JODA && i < pattern->items.count; i++)
        if (pattern->items.items[i].field == FIELD_SHORT_YEAR)
            return true;
    return fields->signed_year || !text_is_ascii(text);
}

static Value parse_time(Call *call, const Value *args) {
    const TimePattern *compiled = call->prepared;
    Fields fields;
    int64_t days;
    if (!pattern_scan(&compiled->pattern, args[0].text, &fields))
        return may_yet_parse(call, &fields, args[0].text) ? UNKNOWN_VALUE : FAILED_VALUE;
    const int *number = fields.number;
    ValueState state = resolve_date(&fields, compiled->first_year, &days);
    if (state != VALUE_KNOWN)
        return STATE_VALUE(state);
    if (number[FIELD_HOUR] > 23 || number[FIELD_MINUTE] > 59 || number[FIELD_SECOND] > 59 ||
        number[FIELD_CLOCK_HOUR] > 12 ||
        (fields.present & HAS(CLOCK_HOUR) && !number[FIELD_CLOCK_HOUR]))
        return FAILED_VALUE;
    int hour = number[FIELD_HOUR] + number[FIELD_CLOCK_HOUR] % 12 + 12 * number[FIELD_HALF_DAY];
    int seconds = (hour * 60 + number[FIELD_MINUTE]) * 60 + number[FIELD_SECOND];
    return instant_value(days * MICROS_PER_DAY + seconds * MICROS_PER_SECOND +
                             number[FIELD_FRACTION] / 1000 * MICROS_PER_MILLI,
                         NULL);
}

static Bounds bound_parse_time(Call *call, const Bounds *args) {
    Bounds bounds = bound_scan(call, call->prepared, args, true);
    return bounds.low.state == VALUE_UNKNOWN ? bound_scan_start(call, call->prepared, args)
                                             : bounds;
}

/* clang-format off */
static const Function rows[] = {
    {"date_format", "ts>s", format_time, bound_format_time, &pattern_compiler, .variant = MYSQL},
    {"date_parse", "ss>p", parse_time, bound_parse_time, &pattern_compiler, .variant = MYSQL},
    {"format_datetime", "ts>s", format_time, bound_format_time, &pattern_compiler, .variant = JODA},
    {"parse_datetime", "ss>z", parse_time, bound_parse_time, &pattern_compiler, .variant = JODA},
};
/* clang-format on */

const Family time_pattern_functions = {rows, COUNT_OF(rows)};
