#include "projection/entry.h"

typedef struct {
    Type type;
    const DictionaryEntry *entries;
} Listed;

int nullable_compare(Type type, const Value *a, const Value *b) {
    if (a->state != VALUE_KNOWN || b->state != VALUE_KNOWN)
        return (a->state != VALUE_KNOWN) - (b->state != VALUE_KNOWN);
    return value_compare(type, a, b);
}

int entry_compare(Type type, const DictionaryEntry *a, const DictionaryEntry *b) {
    int order = nullable_compare(type, &a->value, &b->value);
    return order ? order : text_compare(a->path, b->path);
}

static uint64_t listed_key(const void *context, uint32_t i) {
    const Listed *listed = context;
    const Value *value = &listed->entries[i].value;
    return value->state == VALUE_KNOWN ? ranking_value_key(listed->type, value) : UINT64_MAX;
}

static int compare_listed(const void *context, uint32_t a, uint32_t b) {
    const Listed *listed = context;
    return entry_compare(listed->type, &listed->entries[a], &listed->entries[b]);
}

Ranks entries_rank(Task *task, Type type, const DictionaryEntry *entries, size_t count) {
    Listed listed = {type, entries};
    return ranking_run(task, &(Ranking){count, listed_key, compare_listed, &listed});
}

DictionaryEntry entry_copy(Arena *arena, Type type, DictionaryEntry entry) {
    DictionaryEntry copy = entry;
    if (entry.path.data)
        copy.path = text_copy(arena, entry.path);
    if (type_is_text(type) && entry.value.state == VALUE_KNOWN) {
        bool same = entry.path.data && text_equal(entry.value.text, entry.path);
        copy.value.text = same ? copy.path : text_copy(arena, entry.value.text);
    }
    return copy;
}
