/* Filters that are deep, wide or explosive, and the cost of functions on huge tables. */
#include "tests/sql/filter.h"

#define TWO_KEYS PROJECTED("k string, n bigint", INTEGER("k", "10,99") INTEGER("n", "0,9"))

/* `core` inside so many copies of a text whose %s marks the inside. */
static const char *nested(const char *around, const char *core, int depth) {
    Buffer sql = {.arena = test_task("")->arena};
    size_t at = text_find(text_of(around), TEXT("%s"));
    for (int i = 0; i < depth; i++)
        buffer_put(&sql, (Text){around, at});
    buffer_put(&sql, text_of(core));
    for (int i = 0; i < depth; i++)
        buffer_put(&sql, text_of(around + at + 2));
    return buffer_text(&sql).data;
}

static pfx_plan_info plan_of(const char *definition, const char *sql, uint64_t budget) {
    pfx_table *table = parse_table(definition, NULL);
    pfx_plan_options options = {.size = sizeof options, .now = &test_now, .budget = budget};
    pfx_plan *plan;
    pfx_error error;
    pfx_status status = pfx_plan_create(&plan, table, sql, strlen(sql), &options, &error);
    ck_assert_msg(status == PFX_OK, "%.80s: %s", sql, error.message);
    pfx_plan_info info = *pfx_plan_describe(plan);
    pfx_plan_free(plan);
    pfx_table_free(table);
    return info;
}

static void assert_exact(const char *definition, const char *sql, uint64_t budget, uint64_t count) {
    pfx_plan_info info = plan_of(definition, sql, budget);
    ck_assert_msg(info.exact && info.selected.value == count, "%.80s selects %llu, %s", sql,
                  (unsigned long long)info.selected.value, info.exact ? "exactly" : "or fewer");
}

static void assert_superset(const char *sql, uint64_t count) {
    pfx_plan_info info = plan_of(TWO_KEYS, sql, 1000000);
    ck_assert_msg(info.exact ? info.selected.value == count : info.selected.value >= count, "%.80s",
                  sql);
}

static void plan_deep_filters(void) {
    enum { DEPTH = PFX_MAX_DEPTH - 5 };
    static const char *const around_text[] = {"lower(%s)", "coalesce(%s, k)", "if(n >= 0, %s, k)",
                                              "concat(%s, '')"};
    for (size_t i = 0; i < COUNT_OF(around_text); i++)
        assert_exact(TWO_KEYS, printed("%s = '42'", nested(around_text[i], "k", DEPTH)), 0, 10);
    assert_exact(TWO_KEYS, printed("%s = 3", nested("try(abs(%s))", "n", DEPTH / 2)), 0, 90);
    assert_exact(TWO_KEYS, printed("try(%s)", nested("NOT %s", "n = 3", DEPTH)), 0, 810);
    assert_superset(printed("%s = 3", nested("coalesce(%s, n * 1e0) + 0.0 * n", "n", DEPTH / 2)),
                    90);
    assert_superset(printed("%s = '42'", nested("nullif(%s, 'x')", "k", DEPTH)), 10);
    assert_superset(printed("%s IS NULL", nested("ROW(%s)", "k", DEPTH)), 0);
}

START_TEST(deep_filters_fit_the_stack) {
    run_on_small_stack(plan_deep_filters);
}
END_TEST

START_TEST(shared_operands_do_not_explode) {
    assert_superset(nested("(%s) BETWEEN (n = 3) AND (n >= 0)", "n = 3", 400), 900);
    assert_superset(printed("%s = 3", nested("CASE %s WHEN 1 THEN 1 WHEN 3 THEN 3 END", "n", 400)),
                    90);
    assert_exact(TWO_KEYS,
                 printed("%s = n", nested("CASE %s WHEN 1 THEN 1 WHEN 3 THEN 3 END", "3", 400)), 0,
                 90);
}
END_TEST

START_TEST(text_cannot_grow_without_end) {
    assert_superset(printed("%s <> ''", nested("replace(%s, '1', '11')", "'1'", 200)), 900);
    assert_superset(printed("%s <> ''", nested("regexp_replace(%s, '.', '$0$0')", "k", 200)), 900);
    assert_superset("lpad(k, 2000000000, 'x') <> ''", 900);
    assert_superset(printed("concat(%s) <> ''", nested("rpad('', 999999, 'x'), %s", "k", 2000)),
                    900);
}
END_TEST

START_TEST(patterns_cannot_run_without_end) {
    assert_superset("regexp_like(lpad(k, 60, '1'), '^(1+)+x?[ab]$')", 0);
    assert_superset("regexp_like(lpad(k, 900000, '1'), '1+[ab]')", 0);
    assert_superset("lpad(k, 900000, '1') LIKE '%' || lpad('x', 400000, '1')", 0);
}
END_TEST

#define MINUTES(format, range)                                                                     \
    PROJECTED("k string", DATE("k", format, range) STEP("k", "1", "minutes"))
#define ISO_MINUTES MINUTES("yyyy-MM-dd-HH-mm", "1975-01-01-00-00,2099-12-31-23-59")
#define SECONDS                                                                                    \
    PROJECTED("t timestamp",                                                                       \
              DATE("t", "yyyy-MM-dd HH:mm:ss", "1975-01-01 00:00:00,2099-12-31 23:59:59")          \
                  STEP("t", "1", "seconds"))
#define EVERY(type) PROJECTED("n " type, INTEGER("n", "-9223372036854775808,9223372036854775807"))
#define PADDED(key, range) INTEGER(key, range) RULE(key, "digits", "2")
#define FIELDS                                                                                     \
    PROJECTED("d string, m string, y string",                                                      \
              PADDED("d", "1,31") PADDED("m", "1,12") INTEGER("y", "1000,9999"))

START_TEST(functions_cost_a_logarithm) {
    static const struct {
        const char *table, *sql;
        uint64_t count;
    } examples[] = {
        {ISO_MINUTES, "date(date_parse(k, '%Y-%m-%d-%H-%i')) = current_date", 1440},
        {ISO_MINUTES,
         "CAST(substr(k, 1, 10) AS date) BETWEEN current_date - INTERVAL '1' DAY AND current_date",
         2880},
        {ISO_MINUTES, "regexp_like(k, '2026-07-01')", 1440},
        {ISO_MINUTES, "regexp_replace(k, '-') = '202607010000'", 1},
        {ISO_MINUTES, "regexp_extract(k, '^(\\d{4})', 1) = '2026'", 525600},
        {FIELDS,
         "try(from_iso8601_timestamp(array_join(ARRAY[y, m, d], '-') || 'T10:30:00Z')) = now()", 1},
        {ISO_MINUTES, "replace(k, '-') LIKE '20260714%'", 1440},
        {ISO_MINUTES, "regexp_like(k, '^2026-07-1[34]-0')", 1200},
        {ISO_MINUTES, "CAST(split_part(k, '-', 1) AS int) = 2026", 525600},
        {ISO_MINUTES,
         "date_trunc('hour', parse_datetime(substr(k, 1, 13), 'yyyy-MM-dd-HH')) = TIMESTAMP "
         "'2026-07-14 10:00'",
         60},
        {MINUTES("dd/MM/yyyy H:mm", "01/01/1975 0:00,31/12/2099 23:59"),
         "date_parse(k, '%d/%m/%Y %H:%i') BETWEEN now() - INTERVAL '1' HOUR AND now()", 61},
        {MINUTES("yyyy/MMM/d/HHmm", "1975/Jan/1/0000,2099/Dec/31/2359"),
         "date_diff('day', date(date_parse(k, '%Y/%b/%e/%H%i')), current_date) = 1", 1440},
        {SECONDS, "date_format(t AT TIME ZONE 'Europe/Paris', '%Y%m%d') = '20261025'", 90000},
        {SECONDS, "to_unixtime(t) BETWEEN 1784025000 AND 1784025009", 10},
        {SECONDS, "date(date_add('month', 1, t)) = DATE '2026-02-28'", 345600},
        {SECONDS, "year(t) * 100 + month(t) = 202602", 2419200},
        {SECONDS, "starts_with(CAST(t AS varchar), '2026-07-14 10')", 3600},
        {EVERY("bigint"), "try(n * 1000) = 5000", 1},
        {EVERY("bigint"), "n / 10 = 7 OR try(abs(n - 5)) < 2", 13},
        {EVERY("bigint"), "CAST(n AS varchar) = '42'", 1},
        {EVERY("string"), "TRY_CAST(n AS integer) BETWEEN -5 AND 5", 11},
        {FIELDS, "try(date(concat(y, '-', m, '-', d))) = DATE '2024-02-29'", 1},
        {FIELDS, "try(date_parse(y || m || d, '%Y%m%d')) >= DATE '9999-01-01'", 365},
        {PROJECTED("y int, m int", INTEGER("y", "1000,99999999") INTEGER("m", "1,12")),
         "concat(CAST(y AS varchar), '/', lpad(CAST(m AS varchar), 2, '0')) LIKE '2026/0%'", 9},
        {FIELDS, "format('%s/%02d', y, CAST(m AS int)) = '2026/07'", 31},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_exact(examples[i].table, examples[i].sql, 50000, examples[i].count);
}
END_TEST

static pfx_status plan_with_every_family(pfx_allocator allocator) {
    const char *sql =
        "regexp_replace(k, '(\\d)$', '$1$1') LIKE '1%' OR regexp_like(k, '^2') OR n IN (1, 2.5) "
        "OR format('%s-%02d', upper(k), n) < '3' OR (k, n) > ('90', 3) OR hour(with_timezone("
        "date_parse('20' || k, '%Y'), 'Europe/Paris') AT TIME ZONE '+02:00') = n OR "
        "CAST(date_format(from_unixtime(n), '%Y-%m-%d') AS date) > current_date";
    pfx_table *table = parse_table(TWO_KEYS, NULL);
    pfx_plan_options options = {.size = sizeof options, .allocator = allocator};
    pfx_plan *plan;
    pfx_status status = pfx_plan_create(&plan, table, sql, strlen(sql), &options, NULL);
    pfx_plan_free(plan);
    pfx_table_free(table);
    return status;
}

START_TEST(any_allocation_may_fail) {
    fail_each_allocation(plan_with_every_family);
}
END_TEST

TESTS(deep_filters_fit_the_stack, shared_operands_do_not_explode, text_cannot_grow_without_end,
      patterns_cannot_run_without_end, functions_cost_a_logarithm, any_allocation_may_fail)
