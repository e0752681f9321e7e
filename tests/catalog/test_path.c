/* Reading paths back into partitions, by example and against brute force. */
#include "catalog/path.h"
#include "tests/catalog/ddl.h"
#include "tests/support/random.h"

typedef struct {
    Task *task;
    pfx_table *table;
    const Space *spaces[PFX_MAX_KEYS];
    PathReader reader;
} Fixture;

static void start(Fixture *fixture, const char *ddl, bool with_spaces) {
    *fixture = (Fixture){.task = test_task(""), .table = parse_table(ddl, NULL)};
    for (unsigned level = 0; level < fixture->table->key_count; level++) {
        const Rule *rule = fixture->table->keys[level].rule;
        if (with_spaces && rule && rule->kind != &injected_rule)
            fixture->spaces[level] = rule_space(fixture->task, rule, test_now);
    }
    fixture->reader = (PathReader){.table = fixture->table, .spaces = fixture->spaces};
}

/* The fit, the values, then what lies below the location or is at fault. */
static const char *describe(Fixture *fixture, Text path) {
    static const char *const fits[] = {"in", "rules", "above", "layout"};
    PathReading reading;
    path_read(&fixture->reader, path, fixture->task->arena, &reading);
    Buffer out = {.arena = fixture->task->arena};
    buffer_printf(&out, "%s", fits[reading.fit]);
    for (unsigned level = 0; level < fixture->table->key_count; level++) {
        if (!(reading.typed >> level & 1))
            continue;
        buffer_put_char(&out, ' ');
        value_put_literal(&out, fixture->table->keys[level].type, reading.values[level]);
    }
    if (reading.fit == PATH_IN_RULES)
        buffer_printf(&out, " +%.*s", SHOW(text_from(path, reading.location_length)));
    else if (reading.fit != PATH_ABOVE)
        buffer_printf(&out, " !%.*s",
                      SHOW(text_head(text_from(path, reading.fault_offset), reading.fault_length)));
    return buffer_text(&out).data;
}

static void expect(const char *ddl, bool with_spaces, const char *const (*cases)[2], size_t count) {
    Fixture fixture;
    start(&fixture, ddl, with_spaces);
    for (size_t i = 0; i < count; i++)
        ck_assert_str_eq(describe(&fixture, text_of(cases[i][0])), cases[i][1]);
    pfx_table_free(fixture.table);
}

#define TRAIL                                                                                      \
    PROJECTED("dt string, id string", DATE("dt", "yyyy/MM/dd", "2026/01/01,NOW") ENUM("id", "1,2") \
                                          TEMPLATE("s3://b/${id}/Trail/${dt}"))

START_TEST(reads_dates_with_slashes) {
    static const char *const cases[][2] = {
        {"s3://b/1/Trail/2026/07/14/x/y.gz", "in '1' '2026/07/14' +x/y.gz"},
        {"s3a://b/2/Trail/2026/07/14/", "in '2' '2026/07/14' +"},
        {"S3N://b/2/Trail/2026/07/14", "in '2' '2026/07/14' +"},
        {"s3://b/1/Trail/2026/07/15/y.gz", "rules '1' '2026/07/15' !2026/07/15"},
        {"s3://b/3/Trail/2026/7/4/y.gz", "rules '3' '2026/7/4' !3"},
        {"s3://b/3/", "rules '3' !3"},
        {"s3://b/1/Trail/2026/07/", "above '1'"},
        {"s3://b/1/Trail/2026/07", "above '1'"},
        {"s3://b/1/Tr", "above '1'"},
        {"s3://b", "above"},
        {"s3://b/1/Trail/tmp/", "layout !tmp"},
        {"s3://b/1/Trail/2026/07/stray.txt", "layout !2026/07"},
        {"s3://b/1/Trail/2026/07/14_$folder$", "layout !2026/07"},
        {"s3://b/1/Trail/2026-07-14/y.gz", "layout !2026-07-14"},
        {"s3://b/1/Trail-Digest/2026/07/14/y.gz", "layout !Trail-Digest/"},
        {"s3://c/1/Trail/2026/07/14/y.gz", "layout !c/"},
        {"gs://b/1/Trail/2026/07/14/y.gz", "layout !gs:/"},
    };
    expect(TRAIL, true, cases, COUNT_OF(cases));
}

START_TEST(reads_any_value_without_spaces) {
    static const char *const cases[][2] = {
        {"s3://b/9/Trail/1999/01/01/x/y.gz", "in '9' '1999/01/01' +x/y.gz"},
        {"s3://b/9/Trail/1999/01/", "above '9'"},
        {"s3://b/9/Trail/1999/01/y.gz", "layout !1999/01"},
        {"s3://b/readme.txt", "layout !readme.txt"},
    };
    expect(TRAIL, false, cases, COUNT_OF(cases));
    static const char *const typed[][2] = {{"s3://b/14.07.1999/x", "in DATE '1999-07-14' +x"}};
    expect(PROJECTED("d date", DATE("d", "dd.MM.yyyy", "01.01.2026,NOW") TEMPLATE("s3://b/${d}")),
           false, typed, 1);
}

START_TEST(reads_hive_folders_in_any_spelling) {
    static const char *const cases[][2] = {
        {"s3://b/t/s=a%2fb%20c/n=07/f", "in 'a/b c' 7 +f"},
        {"s3://b/t/s=50%/n=" HIVE_NULL, "in '50%' NULL +"},
        {"s3://b/t/s=x/n=seven/f", "rules 'x' !seven"},
        {"s3://b/t/s=/n=1/f", "rules 1 !"},
        {"s3://b/t/s=x/N=1/f", "layout !N=1/"},
        {"s3://b/t/s=x/f.gz", "layout !f.gz"},
        {"s3://b/t/s=x/", "above 'x'"},
        {"s3://b/t/s=", "above"},
    };
    expect(TABLE("s string, n int", ""), false, cases, COUNT_OF(cases));
    /* A projection reads only its own spelling. */
    static const char *const projected[][2] = {{"s3://b/t/s=a%2Fb/f", "in 'a/b' +f"},
                                               {"s3://b/t/s=a%2fb/f", "rules 'a/b' !a%2fb"}};
    expect(PROJECTED("s string", ENUM("s", "a/b")), true, projected, COUNT_OF(projected));
}

START_TEST(reads_shared_folders_and_repeats) {
    static const char *const cases[][2] = {
        {"s3://b-eu-west-live/202607/eu-west/f", "in 'eu-west' 'live' 2026 7 +f"},
        {"s3://b-eu-live/202613/eu/f", "rules 'eu' 'live' 2026 13 !13"},
        {"s3://b-eu-live/202607/eu-west/f", "layout !-west/"},
        {"s3://b-eu-live/202607/e", "above 'eu' 'live' 2026 7"},
    };
    expect(PROJECTED("r string, s string, y int, m int",
                     ENUM("r", "eu,eu-west") ENUM("s", "live") INTEGER("y", "2020,2030")
                         INTEGER("m", "1,12") RULE("m", "digits", "2")
                             TEMPLATE("s3://b-${r}-${s}/${y}${m}/${r}")),
           true, cases, COUNT_OF(cases));
}

START_TEST(finds_the_deepest_partition) {
    static const char *const cases[][2] = {{"/t/a/b/f", "in 'a/b' +f"},
                                           {"file:///t/a/c/f", "in 'a' +c/f"},
                                           {"/t/a/b", "in 'a' +b"},
                                           {"/t/x/", "above"}};
    const char *ddl = PROJECTED("k string", ENUM("k", "a,a/b,x/y") TEMPLATE("/t/${k}/"));
    expect(ddl, true, cases, COUNT_OF(cases));
    expect(ddl, false, cases, COUNT_OF(cases) - 1);
}

START_TEST(a_location_ends_in_one_slash) {
    static const char *const cases[][2] = {{"/t/2026/07/f", "in '2026/07/' +f"}};
    expect(PROJECTED("m string", DATE("m", "yyyy/MM/", "2026/01/,NOW") TEMPLATE("/t/${m}")), true,
           cases, 1);
}

START_TEST(knows_hidden_names) {
    ck_assert(path_is_hidden(TEXT("_SUCCESS")) && path_is_hidden(TEXT("a/_temporary/b")));
    ck_assert(path_is_hidden(TEXT(".crc")) && path_is_hidden(TEXT("a_$folder$")));
    ck_assert(!path_is_hidden(TEXT("a_b/c.gz")) && !path_is_hidden(TEXT("")));
}

/* 64 keys with nothing between them can split a path in more ways than there are atoms. */
static void read_64_adjacent_keys(void) {
    Arena *arena = test_task("")->arena;
    Buffer keys = {.arena = arena}, rules = keys, template = keys, path = keys;
    buffer_put(&path, TEXT("/"));
    for (int i = 0; i < PFX_MAX_KEYS; i++) {
        buffer_printf(&keys, ", k%d string", i);
        buffer_printf(&rules, ENUM("k%d", "a,aa,aaa"), i, i);
        buffer_printf(&template, "${k%d}", i);
        buffer_put(&path, TEXT("aa"));
    }
    Fixture fixture;
    start(&fixture,
          arena_printf(arena, PROJECTED("%s", "%s" TEMPLATE("/%s/end/")),
                       buffer_text(&keys).data + 1, buffer_text(&rules).data,
                       buffer_text(&template).data),
          true);
    const char *folder = buffer_text(&path).data;
    ck_assert_str_eq(describe(&fixture, text_of(arena_printf(arena, "%s/other/f", folder))),
                     "layout !other/");
    assert_contains(describe(&fixture, text_of(arena_printf(arena, "%s/end/f", folder))), "in 'a'");
    pfx_table_free(fixture.table);
}

START_TEST(is_never_exponential) {
    run_on_small_stack(read_64_adjacent_keys);
}

static const char *random_table(Arena *arena, Random *random) {
    static const char *const rules[] = {
        "enum', 'projection.%c.values'='1,11,1/1,1-1,x",
        "enum', 'projection.%c.values'='x,x/1,-",
        "integer', 'projection.%c.range'='-1,11",
        "integer', 'projection.%c.digits'='2', 'projection.%c.range'='9,11",
        "date', 'projection.%c.format'='yy/M', 'projection.%c.range'='11/10,12/1",
    };
    static const char *const separators[] = {"", "/", "/", "-", "/x/", "1"};
    Buffer ddl = {.arena = arena}, template = ddl;
    for (const char *key = "abc"; *key; key++) {
        buffer_printf(&ddl, ", 'projection.%c.type'='", *key);
        buffer_printf(&ddl, RANDOM_ITEM(random, rules), *key, *key);
        buffer_printf(&ddl, "'");
        buffer_printf(&template, "${%c}%s", *key, RANDOM_ITEM(random, separators));
        if (!random_below(random, 8))
            buffer_printf(&template, "${a}%s", RANDOM_ITEM(random, separators));
    }
    return arena_printf(arena, PROJECTED("a string, b string, c string", "%s" TEMPLATE("/t/%s")),
                        buffer_text(&ddl).data, buffer_text(&template).data);
}

typedef LIST(Text) Locations;

static Locations all_locations(const Fixture *fixture) {
    Arena *arena = fixture->task->arena;
    Locations locations = {0};
    for (uint64_t number = 0, rest = 0; !rest; number++) {
        char room[3][16];
        Text texts[3];
        rest = number;
        for (int level = 0; level < 3; level++) {
            const Space *space = fixture->spaces[level];
            ck_assert_ptr_nonnull(space);
            uint64_t ordinal = rest % (space->last + 1);
            texts[level] = (Text){room[level], space->methods->spell(space, ordinal, room[level])};
            rest /= space->last + 1;
        }
        Buffer location = {.arena = arena};
        layout_put_location(&location, &fixture->table->layout, texts);
        ck_assert(PUSH(arena, locations, buffer_text(&location)));
    }
    return locations;
}

static void compare_with_brute_force(Fixture *fixture, const Locations *locations, Text folder) {
    size_t deepest = 0;
    bool above = false;
    for (size_t i = 0; i < locations->count; i++) {
        if (text_starts_with(folder, locations->items[i]))
            deepest = MAX(deepest, locations->items[i].length);
        above |= text_starts_with(locations->items[i], folder);
    }
    PathReading reading;
    path_read(&fixture->reader, folder, fixture->task->arena, &reading);
    Buffer location = {.arena = fixture->task->arena};
    if (reading.fit == PATH_IN_RULES)
        layout_put_location(&location, &fixture->table->layout, reading.texts);
    ck_assert_msg(text_equal(buffer_text(&location), text_head(folder, deepest)) &&
                      (deepest || !above || reading.fit == PATH_ABOVE),
                  "%.*s in %s", SHOW(folder), fixture->table->source.data);
}

START_TEST(agrees_with_brute_force) {
    static const char *const tails[] = {"", "1/", "x/", "1/1/", "-/"};
    Random random = {1};
    for (int round = 0; round < 150; round++) {
        Fixture fixture;
        Arena *arena = test_task("")->arena;
        start(&fixture, random_table(arena, &random), true);
        Locations locations = all_locations(&fixture);
        for (int i = 0; i < 40; i++) {
            Text start = locations.items[random_below(&random, locations.count)];
            start.length -= random_below(&random, 2) * random_below(&random, start.length);
            compare_with_brute_force(
                &fixture, &locations,
                text_of(arena_printf(arena, "%.*s%s%s", SHOW(start),
                                     text_ends_with(start, TEXT("/")) ? "" : "/",
                                     RANDOM_ITEM(&random, tails))));
        }
        pfx_table_free(fixture.table);
    }
}

TESTS(reads_dates_with_slashes, reads_any_value_without_spaces, reads_hive_folders_in_any_spelling,
      reads_shared_folders_and_repeats, finds_the_deepest_partition, a_location_ends_in_one_slash,
      knows_hidden_names, is_never_exponential, agrees_with_brute_force)
