#include "projection/dictionary.h"

#include "base/sort.h"

typedef struct {
    Space space;
    const DictionaryEntry *entries;
    const DictionaryEntry **by_path;
    bool paths_sorted; /* `by_path` is the order of `entries` */
} Dictionary;

static const Dictionary *dictionary_of(const Space *space) {
    return (const Dictionary *)space;
}

static size_t spell_entry(const Space *space, uint64_t ordinal, char *out) {
    return (size_t)(text_write(dictionary_of(space)->entries[ordinal].path, out) - out);
}

static Value entry_value(const Space *space, uint64_t ordinal, char *room) {
    (void)room;
    return dictionary_of(space)->entries[ordinal].value;
}

/* The rank in path order of the first entry whose leading `length` bytes are above `text`. */
static size_t rank_above(const Dictionary *dictionary, Text text, size_t length) {
    size_t low = 0, high = dictionary->space.empty ? 0 : dictionary->space.last + 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (text_compare(text_head(dictionary->by_path[middle]->path, length), text) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool find_entry(const Space *space, Text text, uint64_t *ordinal) {
    const Dictionary *dictionary = dictionary_of(space);
    size_t rank = rank_above(dictionary, text, SIZE_MAX);
    if (!rank || !text_equal(dictionary->by_path[rank - 1]->path, text))
        return false;
    *ordinal = (uint64_t)(dictionary->by_path[rank - 1] - dictionary->entries);
    return true;
}

static Bounds entry_bounds(const Space *space, uint64_t first, uint64_t last, Arena *scratch) {
    (void)scratch;
    const DictionaryEntry *entries = dictionary_of(space)->entries;
    if (entries[last].value.state != VALUE_KNOWN)
        return NO_BOUNDS;
    return (Bounds){.low = entries[first].value, .high = entries[last].value};
}

static uint64_t entry_block(const Space *space, uint64_t ordinal, size_t *shared) {
    const Dictionary *dictionary = dictionary_of(space);
    Text path = dictionary->entries[ordinal].path;
    uint64_t last = dictionary->paths_sorted
                        ? rank_above(dictionary, text_head(path, *shared), *shared) - 1
                        : ordinal;
    *shared = text_shared_length(path, dictionary->entries[last].path);
    return last;
}

static const SpaceMethods methods = {.spell = spell_entry,
                                     .value = entry_value,
                                     .find = find_entry,
                                     .bounds = entry_bounds,
                                     .block = entry_block};

static int compare_values(Type type, const Value *a, const Value *b) {
    if (a->state != VALUE_KNOWN || b->state != VALUE_KNOWN)
        return (int)a->state - (int)b->state;
    return value_compare(type, a, b);
}

static int compare_entries(const void *a, const void *b, void *type) {
    const DictionaryEntry *left = a, *right = b;
    int order = compare_values(*(Type *)type, &left->value, &right->value);
    return order ? order : text_compare(left->path, right->path);
}

static int compare_paths(const void *a, const void *b, void *unused) {
    (void)unused;
    return text_compare((*(const DictionaryEntry *const *)a)->path,
                        (*(const DictionaryEntry *const *)b)->path);
}

static size_t sort_and_merge(Type type, DictionaryEntry *entries, size_t count) {
    sort_items(entries, count, sizeof *entries, compare_entries, &type);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || !text_equal(entries[kept - 1].path, entries[i].path))
            entries[kept++] = entries[i];
    return kept;
}

/* In path order, all that begin with a text follow it directly. So if no text begins its
 * neighbour, none begins any other. */
static void describe_order(Dictionary *dictionary, size_t count) {
    Space *space = &dictionary->space;
    space->distinct = space->delimited = dictionary->paths_sorted = true;
    for (size_t i = 0; i < count; i++) {
        const DictionaryEntry *entry = &dictionary->entries[i];
        space->nulls += entry->value.state != VALUE_KNOWN;
        space->longest = MAX(space->longest, entry->path.length);
        dictionary->paths_sorted &= dictionary->by_path[i] == entry;
        if (i == 0)
            continue;
        space->distinct &= compare_values(space->type, &entry[-1].value, &entry->value) != 0;
        space->delimited &=
            !text_starts_with(dictionary->by_path[i]->path, dictionary->by_path[i - 1]->path);
    }
}

const Space *dictionary_create(Task *task, Type type, DictionaryEntry *entries, size_t count) {
    count = sort_and_merge(type, entries, count);
    Dictionary *dictionary = NEW(task->arena, Dictionary);
    const DictionaryEntry **by_path = NEW_ARRAY(task->arena, const DictionaryEntry *, count);
    if (!dictionary || !by_path)
        return NULL;
    for (size_t i = 0; i < count; i++)
        by_path[i] = &entries[i];
    sort_items(by_path, count, sizeof *by_path, compare_paths, NULL);
    dictionary->space = (Space){.methods = &methods,
                                .type = type,
                                .last = count ? count - 1 : 0,
                                .empty = !count,
                                .sorted = true};
    dictionary->entries = entries;
    dictionary->by_path = by_path;
    describe_order(dictionary, count);
    return &dictionary->space;
}
