/* Listings with sizes: `aws s3 ls --recursive` and `aws s3api list-objects-v2`. */
#include "catalog/index/import.h"

Text uri_in_table_bucket(pfx_update *update, Text key) {
    Text root = update->table->layout.literals[0];
    size_t scheme = location_scheme_length(root);
    size_t slash = text_find(text_from(root, scheme), TEXT("/"));
    Buffer uri = {.arena = &update->scratch};
    if (slash != SIZE_MAX && !location_scheme_length(key))
        buffer_put(&uri, text_head(root, scheme + slash + 1));
    buffer_put(&uri, key);
    return buffer_text(&uri);
}

static void add_object(pfx_update *update, Text key, pfx_size size) {
    Text uri = uri_in_table_bucket(update, key);
    if (uri.length == key.length && !location_scheme_length(key))
        update_skip(update, "a listing does not say which of the table's buckets it is of", key);
    else
        update_add_path(update, uri, &size, true);
}

static Text take_word(Text *rest) {
    Text text = text_trim(*rest);
    size_t length = 0;
    while (length < text.length && !is_space(text.data[length]))
        length++;
    *rest = text_from(text, MIN(length + 1, text.length));
    return text_head(text, length);
}

static bool is_size_unit(Text word) {
    return text_equal(word, TEXT("Byte")) || text_equal(word, TEXT("Bytes")) ||
           (word.length == 3 && text_ends_with(word, TEXT("iB")));
}

static bool has_mark_at(Text word, size_t offset, char mark) {
    return word.length > offset && is_digit(word.data[0]) && word.data[offset] == mark;
}

/* 2026-07-14 10:30:00       1234 path/of/the key */
static bool take_line(pfx_update *update, Text line) {
    if (text_starts_with(line, TEXT("Total Objects: ")) ||
        text_starts_with(line, TEXT("Total Size: ")))
        return true;
    if (text_starts_with(line, TEXT("PRE ")))
        return update_skip(update, "it is a folder of a listing without --recursive", line);
    Text key = line;
    if (!has_mark_at(line, 4, '-') || !take_word(&key).length ||
        !has_mark_at(take_word(&key), 2, ':'))
        return false;
    int64_t bytes = 0;
    bool exact = text_to_integer(take_word(&key), &bytes) && bytes >= 0;
    Text after_unit = key, unit = take_word(&after_unit);
    if (after_unit.length && is_size_unit(unit)) {
        /* --human-readable rounds, and a guard must not rest on a guess. */
        exact = exact && unit.data[0] == 'B';
        key = after_unit;
    }
    add_object(update, key, (pfx_size){exact ? (uint64_t)bytes : 0, 1, !exact});
    return true;
}

/* A folder stands for objects that the listing leaves out. */
static bool take_record(pfx_update *update, const JsonRecord *record) {
    Text key = record_field(record, "Key"), folder = record_field(record, "Prefix");
    int64_t bytes;
    bool exact = text_to_integer(record_field(record, "Size"), &bytes) && bytes >= 0;
    if (key.data)
        add_object(update, key, (pfx_size){exact ? (uint64_t)bytes : 0, 1, !exact});
    else if (folder.data && record->fields.count == 1)
        add_object(update, folder, (pfx_size){.unknown = 1});
    else
        return false;
    return true;
}

const Format listing_format = {.take_line = take_line,
                               .take_record = take_record,
                               .holders =
                                   (const char *const[]){"Contents", "CommonPrefixes", NULL}};
