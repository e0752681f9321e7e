#include "base/calendar.h"

#include "base/scan.h"

#include <time.h>

/* Dates are reckoned in eras of 400 years that start on 1 March, which puts leap days last. */
enum {
    DAYS_PER_ERA = 146097,
    DAYS_TO_1970 = 719468, /* from 0000-03-01 */
    FARTHEST_YEAR = 290000 /* 64 bits of microseconds reach a little further */
};

int days_in_month(int year, int month) {
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return 30 + (month + month / 8) % 2;
}

int64_t days_from_civil(int year, int month, int day) {
    int64_t march_year = (int64_t)year - (month < 3);
    int64_t era = floor_divide(march_year, 400);
    uint32_t years = (uint32_t)(march_year - era * 400);
    uint32_t months = (uint32_t)(month < 3 ? month + 9 : month - 3);
    uint32_t days = years * 365 + years / 4 - years / 100 + (153 * months + 2) / 5;
    return era * DAYS_PER_ERA + days + day - 1 - DAYS_TO_1970;
}

Civil civil_from_days(int64_t days) {
    int64_t era = floor_divide(days + DAYS_TO_1970, DAYS_PER_ERA);
    uint32_t quarter_days = 4 * (uint32_t)(days + DAYS_TO_1970 - era * DAYS_PER_ERA) + 3;
    uint32_t century = quarter_days / DAYS_PER_ERA, in_century = quarter_days % DAYS_PER_ERA | 3;
    uint32_t years = 100 * century + in_century / 1461, in_year = in_century % 1461 / 4;
    uint32_t months = (5 * in_year + 2) / 153;
    return (Civil){.year = (int)(era * 400 + years + (months >= 10)),
                   .month = (int)(months >= 10 ? months - 9 : months + 3),
                   .day = (int)(in_year - (153 * months + 2) / 5 + 1)};
}

Civil civil_from_time(int64_t time) {
    Civil civil = civil_from_days(floor_divide(time, MICROS_PER_DAY));
    uint64_t micros = (uint64_t)floor_remainder(time, MICROS_PER_DAY);
    int seconds = (int)(micros / MICROS_PER_SECOND);
    civil.hour = seconds / 3600;
    civil.minute = seconds / 60 % 60;
    civil.second = seconds % 60;
    civil.micro = (int)(micros % MICROS_PER_SECOND);
    return civil;
}

int64_t time_from_civil(Civil civil) {
    return days_from_civil(civil.year, civil.month, civil.day) * MICROS_PER_DAY +
           civil.hour * MICROS_PER_HOUR + civil.minute * MICROS_PER_MINUTE +
           civil.second * MICROS_PER_SECOND + civil.micro;
}

bool civil_is_valid(Civil civil) {
    return civil.year > -FARTHEST_YEAR && civil.year < FARTHEST_YEAR && civil.month >= 1 &&
           civil.month <= 12 && civil.day >= 1 &&
           civil.day <= days_in_month(civil.year, civil.month) && (unsigned)civil.hour < 24 &&
           (unsigned)civil.minute < 60 && (unsigned)civil.second < 60 &&
           (unsigned)civil.micro < MICROS_PER_SECOND;
}

int day_of_week(int64_t days) {
    return (int)floor_remainder(days + 3, 7) + 1;
}

int day_of_year(int64_t days) {
    return (int)(days - days_from_civil(civil_from_days(days).year, 1, 1)) + 1;
}

Week iso_week(int64_t days) {
    int64_t thursday = days - day_of_week(days) + 4;
    return (Week){civil_from_days(thursday).year, (day_of_year(thursday) + 6) / 7};
}

bool days_from_week(Week week, int weekday, int64_t *days) {
    int64_t fourth = days_from_civil(week.year, 1, 4); /* is always in week 1 */
    *days = fourth - day_of_week(fourth) + INT64_C(7) * (week.week - 1) + weekday;
    return weekday >= 1 && weekday <= 7 && iso_week(*days).year == week.year;
}

bool days_from_ordinal(int year, int day, int64_t *days) {
    *days = days_from_civil(year, 1, 1) + day - 1;
    return civil_from_days(*days).year == year;
}

int64_t unit_micros(Unit unit) {
    static const int64_t micros[] = {
        [UNIT_WEEK] = 7 * MICROS_PER_DAY,  [UNIT_DAY] = MICROS_PER_DAY,
        [UNIT_HOUR] = MICROS_PER_HOUR,     [UNIT_MINUTE] = MICROS_PER_MINUTE,
        [UNIT_SECOND] = MICROS_PER_SECOND, [UNIT_MILLI] = MICROS_PER_MILLI};
    return micros[unit];
}

int unit_months(Unit unit) {
    return unit == UNIT_YEAR ? 12 : unit == UNIT_QUARTER ? 3 : unit == UNIT_MONTH;
}

int64_t time_floor(int64_t time, Unit unit) {
    int64_t days = floor_divide(time, MICROS_PER_DAY);
    if (unit == UNIT_WEEK)
        return (days - day_of_week(days) + 1) * MICROS_PER_DAY;
    int months = unit_months(unit);
    if (!months)
        return time - floor_remainder(time, unit_micros(unit));
    Civil civil = civil_from_days(days);
    return days_from_civil(civil.year, civil.month - (civil.month - 1) % months, 1) *
           MICROS_PER_DAY;
}

bool time_add(int64_t time, Unit unit, int64_t amount, int64_t *sum) {
    const int64_t farthest = (FARTHEST_YEAR - 2000) * MICROS_PER_DAY * 365;
    int64_t step;
    if (!unit_months(unit))
        return !__builtin_mul_overflow(amount, unit_micros(unit), &step) &&
               !__builtin_add_overflow(time, step, sum) && *sum > -farthest && *sum < farthest;
    if (amount > 24 * (int64_t)FARTHEST_YEAR || amount < -24 * (int64_t)FARTHEST_YEAR)
        return false;
    Civil civil = civil_from_time(time);
    int64_t months = civil.year * INT64_C(12) + civil.month - 1 + amount * unit_months(unit);
    civil.year = (int)floor_divide(months, 12);
    civil.month = (int)floor_remainder(months, 12) + 1;
    civil.day = MIN(civil.day, days_in_month(civil.year, civil.month));
    if (!civil_is_valid(civil))
        return false;
    *sum = time_from_civil(civil);
    return true;
}

int64_t time_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000;
}

bool time_scan(Text text, int64_t *time, Text *rest) {
    Civil civil = {0};
    if (text_take_digits(&text, 4, &civil.year) != 4 ||
        !text_take_field(&text, '-', &civil.month) || !text_take_field(&text, '-', &civil.day))
        return false;
    if ((text_take_field(&text, 'T', &civil.hour) || text_take_field(&text, ' ', &civil.hour)) &&
        text_take_field(&text, ':', &civil.minute) && text_take_field(&text, ':', &civil.second))
        text_take_fraction(&text, &civil.micro);
    if (!civil_is_valid(civil))
        return false;
    *time = time_from_civil(civil);
    *rest = text;
    return true;
}
