/* Text, buffers and arenas. */
#include "tests/support/test.h"

START_TEST(reads_integers_up_to_64_bits) {
    int64_t number = 0;
    ck_assert(text_to_integer(TEXT("-9223372036854775808"), &number) && number == INT64_MIN);
    ck_assert(text_to_integer(TEXT("+007"), &number) && number == 7);
    static const char *const refused[] = {"", "-", "9223372036854775808", " 1", "1.0", "1e3"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_msg(!text_to_integer(text_of(refused[i]), &number), "%s", refused[i]);
}

START_TEST(padding_counts_the_sign_and_never_truncates) {
    char room[INTEGER_TEXT_MAX];
    assert_text(((Text){room, integer_spell(-1, 3, room)}), "-01");
    assert_text(((Text){room, integer_spell(1234, 2, room)}), "1234");
    assert_text(((Text){room, integer_spell(INT64_MIN, 0, room)}), "-9223372036854775808");
}

START_TEST(finds_where_utf8_breaks) {
    ck_assert_uint_eq(text_valid_length(TEXT("né\xf0\x9f\x98\x80")), 7);
    static const char *const broken[] = {"a\xc3",         "a\xc0\xaf",         "a\xe0\x80\xaf",
                                         "a\xed\xa0\x80", "a\xf4\x90\x80\x80", "a\x80"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        ck_assert_uint_eq(text_valid_length(text_of(broken[i])), 1);
}

START_TEST(suggests_only_near_names) {
    Suggestion near = {.wanted = TEXT("regoin")}, far = {.wanted = TEXT("id")};
    static const char *const names[] = {"reason", "region", "dt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        suggestion_offer(&near, text_of(names[i]));
        suggestion_offer(&far, text_of(names[i]));
    }
    assert_text(near.best, "region");
    ck_assert_ptr_null(far.best.data);
}

START_TEST(users_text_stays_text) {
    Text hostile = TEXT("a'\"\\\n\x1b\xc2\x9b\xff");
    Buffer buffer = {.arena = test_task("")->arena};
    buffer_put_json(&buffer, hostile);
    assert_text(buffer_text(&buffer), "\"a'\\\"\\\\\\u000a\\u001b\xc2\x9b\\ufffd\"");
    buffer.length = 0;
    buffer_put_printable(&buffer, hostile);
    assert_text(buffer_text(&buffer), "a'\"\\\\x0A\\x1B\\xC2\\x9B\\xFF");
    buffer.length = 0;
    buffer_put_quoted(&buffer, TEXT("it's"), '\'');
    buffer_put_count(&buffer, 1002003);
    assert_text(buffer_text(&buffer), "'it''s'1,002,003");
}

static pfx_status fill_and_release(pfx_allocator allocator) {
    Arena arena = arena_start(allocator, NULL, 0);
    LIST(size_t) list = {0};
    for (size_t i = 0; i < 10000 && PUSH(&arena, list, i); i++) {
        ArenaMark mark = arena_mark(&arena);
        arena_zeroed(&arena, i, 4);
        arena_release(&arena, mark);
    }
    bool failed = arena.failed;
    ck_assert(failed || list.items[9999] == 9999);
    arena_free(&arena);
    return failed ? PFX_NO_MEMORY : PFX_OK;
}

START_TEST(an_arena_remembers_a_failure) {
    fail_each_allocation(fill_and_release);
    Arena arena = {0};
    ck_assert_ptr_null(arena_array(&arena, SIZE_MAX / 2, 4));
    ck_assert(arena.failed);
}

TESTS(reads_integers_up_to_64_bits, padding_counts_the_sign_and_never_truncates,
      finds_where_utf8_breaks, suggests_only_near_names, users_text_stays_text,
      an_arena_remembers_a_failure)
