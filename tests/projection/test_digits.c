/* The quick way to write and read dates, against the general one. */
#include "projection/date_digits.h"
#include "projection/date_format.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static Pattern compile(const char *format) {
    Pattern pattern;
    Property property = {TEXT("format"), text_of(format), NOWHERE, NOWHERE};
    ck_assert(date_format_compile(test_task(""), &property, &pattern));
    return pattern;
}

START_TEST(usual_formats_are_written_and_read_as_by_their_patterns) {
    static const char *const formats[] = {"yyyy",
                                          "yyyyMM",
                                          "yyyy-MM-dd",
                                          "dd.MM.uuuu",
                                          "MM/dd/yyyy",
                                          "yyyy/MM/dd/HH",
                                          "HH'0'ddLLyyyy",
                                          "yyyyMMdd'T'HHmm'Z'",
                                          "yyyy-MM-dd HH:mm:ss",
                                          "'year='yyyy'/month='MM'/day='dd'/h='HH"};
    const int64_t first = time_from_civil((Civil){0, 1, .day = 1});
    const int64_t end = time_from_civil((Civil){10000, 1, .day = 1});
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Pattern pattern = compile(formats[i]);
        DateDigits digits = date_digits_of(&pattern);
        ck_assert_msg(digits.length, "%s", formats[i]);
        for (int round = 0; round < 5000; round++) {
            int64_t time = first + (int64_t)(random_next(&random) % (uint64_t)(end - first));
            time = round > 1 ? time : round ? end - 1 : first;
            char quick[64], general[64];
            Text text = {quick, date_digits_write(&digits, time, quick)};
            if (!text_equal(text, (Text){general, pattern_format(&pattern, time, general)}) ||
                date_digits_guess(&digits, text) !=
                    date_format_floor(time, date_format_precision(&pattern)))
                ck_abort_msg("%s gives %.*s", formats[i], SHOW(text));
        }
    }
}

START_TEST(other_formats_are_left_to_their_patterns) {
    static const char *const formats[] = {
        "yy-MM-dd", "yyyy-M-d",          "yyyy-MMM",
        "MM-dd",    "yyyy-dd",           "yyyy/yyyy",
        "yyyyy",    "yyyy-DDD",          "yyyyMMdd hh",
        "YYYY-ww",  "yyyyMMddHHmmssSSS", "'year='yyyy'/month='MM'/day='dd'/hour='HH"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Pattern pattern = compile(formats[i]);
        ck_assert_msg(!date_digits_of(&pattern).length, "%s", formats[i]);
    }
}

TESTS(usual_formats_are_written_and_read_as_by_their_patterns,
      other_formats_are_left_to_their_patterns)
