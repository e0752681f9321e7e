#include "planner/where/roles.h"

#include "planner/where/spelling.h"
#include "projection/date_format.h"

enum { SAMPLED_TIMESTAMPS = 1000, EARLIEST_YEAR = 1900, LATEST_YEAR = 2200 };

const RoleInfo role_infos[ROLE_COUNT] = {
    {"year", "year yr yyyy yy y", UNIT_YEAR, FIELD_YEAR, 0, 9999},
    {"month", "month mon mo mm m", UNIT_MONTH, FIELD_MONTH, 1, 12},
    {"day", "day dd d", UNIT_DAY, FIELD_DAY, 1, 31},
    {"hour", "hour hr hh h", UNIT_HOUR, FIELD_HOUR, 0, 23},
    {"minute", "minute min mi", UNIT_MINUTE, FIELD_MINUTE, 0, 59}};

/* By Unit: the names that projection.KEY.interval.unit takes. */
static const char *const unit_names[] = {"YEARS", "",      "MONTHS",  "",
                                         "DAYS",  "HOURS", "MINUTES", "SECONDS"};

/* Only formats that start with the year: 01-02-2026 could be either of two days. */
static const char *const usual_formats[] = {
    "yyyy-MM-dd",       "yyyy/MM/dd",          "yyyyMMdd",
    "yyyy_MM_dd",       "yyyy.MM.dd",          "yyyy-MM",
    "yyyy/MM",          "yyyy-MM-dd-HH",       "yyyy/MM/dd/HH",
    "yyyyMMddHH",       "yyyy-MM-dd'T'HH",     "yyyy-MM-dd HH",
    "yyyy-MM-dd-HH-mm", "yyyy/MM/dd/HH/mm",    "yyyyMMddHHmm",
    "yyyyMM",           "yyyy-MM-dd HH:00:00", "yyyy-MM-dd HH:mm:ss"};

static bool spells(Task *task, const char *format, Text sample, Unit *precision) {
    Pattern pattern;
    int64_t time;
    if (!date_format_compile(task, &(Property){.value = text_of(format)}, &pattern) ||
        !date_format_read(&pattern, sample, EARLIEST_YEAR, &time))
        return false;
    *precision = date_format_precision(&pattern);
    int year = civil_from_time(time).year;
    char *room = arena_alloc(task->arena, pattern.longest);
    return room && year >= EARLIEST_YEAR && year <= LATEST_YEAR &&
           text_equal(sample, (Text){room, pattern_format(&pattern, time, room)});
}

/* The coarsest unit on which a time key's values all start. */
static Unit sampled_precision(Arena *arena, const Space *space) {
    Unit unit = UNIT_DAY;
    uint64_t count = space->type.kind == TYPE_DATE ? 0 : MIN(space->last + 1, SAMPLED_TIMESTAMPS);
    for (uint64_t i = 0; i < count; i++) {
        Value value = space_value(arena, space, space->last - i);
        while (value.state == VALUE_KNOWN && unit < UNIT_SECOND &&
               time_floor(value.integer, unit) != value.integer)
            unit++;
    }
    return unit;
}

static const char *sampled_format(Task *task, const Space *space, Unit *precision) {
    if (type_is_time(space->type)) {
        static const char *const formats[] = {"yyyy-MM-dd", "yyyy-MM-dd HH", "yyyy-MM-dd HH:mm",
                                              "yyyy-MM-dd HH:mm:ss"};
        *precision = sampled_precision(task->arena, space);
        return formats[*precision - UNIT_DAY];
    }
    /* Strays such as 'latest' sort to the ends of a dictionary. A range of integers starts well. */
    Value samples[] = {space_value(task->arena, space, space->last / 2),
                       space_value(task->arena, space, 0)};
    for (size_t i = 0; i < COUNT_OF(samples) && samples[i].state == VALUE_KNOWN; i++) {
        Buffer text = {.arena = task->arena};
        value_put(&text, space->type, samples[i]);
        bool may_be_date = text.length >= strlen("yyyyMM") && is_digit(text.data[0]);
        for (size_t j = 0; may_be_date && j < COUNT_OF(usual_formats); j++)
            if (spells(task, usual_formats[j], buffer_text(&text), precision))
                return usual_formats[j];
    }
    return NULL;
}

static const DateRule *assume_rule(Task *task, const Key *key, const char *format, Unit unit) {
    const char *settings[][2] = {{"type", "date"},
                                 {"format", format},
                                 {"range", "NOW,NOW"},
                                 {"interval.unit", unit_names[unit]}};
    Properties *properties = NEW(task->arena, Properties);
    Column *column = NEW(task->arena, Column);
    if (!properties || !column)
        return NULL;
    *column = (Column){TEXT("key"), TEXT(""), NOWHERE};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        Text name = text_of(arena_printf(task->arena, "projection.key.%s", settings[i][0]));
        (void)PUSH(task->arena, *properties,
                   (Property){name, text_of(settings[i][1]), NOWHERE, NOWHERE});
    }
    RuleSource source = {.key = column, .type = key->type, .properties = properties};
    return task_ok(task) ? (const DateRule *)rule_create(task, &source) : NULL;
}

const DateRule *key_date_rule(Arena *arena, const Key *key, const Space *space) {
    const DateRule *own = key_own_date_rule(key);
    if (own)
        return own->lossy ? NULL : own;
    Task quiet = {.arena = arena};
    Unit precision;
    const char *format = space && !space->empty ? sampled_format(&quiet, space, &precision) : NULL;
    return format ? assume_rule(&quiet, key, format, precision) : NULL;
}

/* A short alias must be the whole name, or follow a p: `depth_m` holds no month, but `p_m` does. */
static bool has_role_name(Text name, Role role) {
    for (Text rest = text_of(role_infos[role].aliases), alias; text_split(&rest, ' ', &alias);) {
        if (!text_ends_with(name, alias))
            continue;
        Text before = text_head(name, name.length - alias.length);
        bool is_full = text_equal(alias, text_of(role_infos[role].name));
        if (!before.length || text_equal(before, TEXT("p")) || text_equal(before, TEXT("p_")) ||
            (is_full && (text_ends_with(before, TEXT("_")) || text_ends_with(before, TEXT("-")))))
            return true;
    }
    return false;
}

/* DDD counts days and hh hours, but not those of a month or a day. */
static bool has_role(const Key *key, Role role) {
    const DateRule *rule = key_own_date_rule(key);
    if (!rule || rule->pattern.items.count != 1)
        return has_role_name(key->name, role);
    return role <= ROLE_MONTH ? rule->precision == role_infos[role].unit
                              : rule->pattern.items.items->field == role_infos[role].field;
}

/* A range may overshoot, as 0 to 24 does, and an index may have strays at its ends. But an `hour`
 * of 0000 to 2300 is something else. */
bool role_fits(Arena *arena, Role role, const Space *space) {
    int64_t number;
    if (!space || space->empty)
        return true;
    bool is_number =
        role_number(role, space->type, space_value(arena, space, space->last / 2), &number) ||
        role_number(role, space->type, space_value(arena, space, 0), &number);
    return is_number && number <= MAX(role_infos[role].most, 99);
}

static void offer_date(Roles *roles, int level, const DateRule *rule) {
    if (roles->rule && rule->precision == roles->rule->precision)
        roles->rival = level;
    if (!roles->rule || rule->precision > roles->rule->precision) {
        roles->date = level;
        roles->rule = rule;
        roles->rival = -1;
    }
}

Roles roles_guess(Arena *arena, const pfx_table *table, const Space *const *spaces) {
    Roles roles = {.date = -1, .rival = -1, .parts = {-1, -1, -1, -1, -1}};
    for (int level = 0; level < (int)table->key_count; level++) {
        const DateRule *rule = key_date_rule(arena, &table->keys[level], spaces[level]);
        if (rule)
            offer_date(&roles, level, rule);
        for (Role role = 0; role < ROLE_COUNT; role++)
            if (roles.parts[role] < 0 && (!rule || rule->precision == UNIT_YEAR) &&
                has_role(&table->keys[level], role) && role_fits(arena, role, spaces[level]))
                roles.parts[role] = level;
    }
    return roles;
}

static bool read_month_name(Text text, int64_t *number) {
    PatternItem item = {.field = FIELD_MONTH_NAME};
    Fields fields;
    if (!pattern_scan(&(Pattern){.items = {&item, 1, 1}, .relaxed = true}, text, &fields))
        return false;
    *number = fields.number[FIELD_MONTH_NAME];
    return true;
}

bool role_number(Role role, Type type, Value value, int64_t *number) {
    if (value.state != VALUE_KNOWN)
        return false;
    if (type_is_integer(type))
        *number = value.integer;
    else if (!type_is_text(type) || (!text_to_integer(text_trim(value.text), number) &&
                                     !(role == ROLE_MONTH && read_month_name(value.text, number))))
        return false;
    if (role == ROLE_YEAR && *number >= 0 && *number < 100)
        *number += 2000;
    return true;
}
