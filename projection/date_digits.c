#include "projection/date_digits.h"

enum { CENTURY, YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, PAIRS };

/* The first pair that an item writes, or PAIRS if it is of no use here. */
static unsigned first_pair(const PatternItem *item) {
    static const Field fields[] = {FIELD_MONTH, FIELD_DAY, FIELD_HOUR, FIELD_MINUTE, FIELD_SECOND};
    if (item->field == FIELD_YEAR && item->width == 4)
        return CENTURY;
    unsigned pair = MONTH;
    while (pair < PAIRS && (fields[pair - MONTH] != item->field || item->width != 2))
        pair++;
    return pair;
}

DateDigits date_digits_of(const Pattern *pattern) {
    DateDigits digits = {0};
    unsigned seen = 0;
    for (size_t i = 0; i < pattern->items.count; i++) {
        const PatternItem *item = &pattern->items.items[i];
        size_t length = item->field == FIELD_LITERAL ? item->literal.length : item->width;
        unsigned pair = first_pair(item);
        if (length > sizeof digits.blank - digits.length ||
            (item->field != FIELD_LITERAL && (pair == PAIRS || seen >> pair & 1)))
            return (DateDigits){0};
        if (item->field == FIELD_LITERAL)
            text_write(item->literal, digits.blank + digits.length);
        for (size_t done = 0; item->field != FIELD_LITERAL && done < length; done += 2, pair++) {
            digits.at[pair] = (uint8_t)(digits.length + done);
            digits.count++;
            seen |= 1U << pair;
        }
        digits.length += length;
    }
    /* No field may be missing above the finest. */
    return seen + 1 == 1U << digits.count ? digits : (DateDigits){0};
}

static void put_pair(const DateDigits *digits, unsigned pair, unsigned number, char *out) {
    unsigned tens = number * 103 >> 10; /* exact below 100 */
    char *place = out + digits->at[pair];
    place[0] = (char)('0' + tens);
    place[1] = (char)('0' + number - 10 * tens);
}

size_t date_digits_write(const DateDigits *digits, int64_t time, char *out) {
    Civil civil = digits->count > HOUR ? civil_from_time(time)
                                       : civil_from_days(floor_divide(time, MICROS_PER_DAY));
    text_write((Text){digits->blank, digits->length}, out);
    const unsigned numbers[PAIRS] = {(unsigned)civil.year / 100,
                                     (unsigned)civil.year % 100,
                                     civil.month,
                                     civil.day,
                                     civil.hour,
                                     civil.minute,
                                     civil.second};
    for (unsigned pair = 0; pair < digits->count; pair++)
        put_pair(digits, pair, numbers[pair], out);
    return digits->length;
}

int64_t date_digits_guess(const DateDigits *digits, Text text) {
    int numbers[PAIRS] = {[MONTH] = 1, [DAY] = 1};
    for (unsigned pair = 0; pair < digits->count && digits->at[pair] + 1U < text.length; pair++) {
        const char *place = text.data + digits->at[pair];
        numbers[pair] = 10 * (place[0] & 15) + (place[1] & 15);
    }
    return time_from_civil((Civil){100 * numbers[CENTURY] + numbers[YEAR], numbers[MONTH],
                                   numbers[DAY], numbers[HOUR], numbers[MINUTE], numbers[SECOND],
                                   0});
}
