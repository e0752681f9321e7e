/* The cursor over the locations of an index's selected rows.
 *
 * A location is rewritten from the first key that changed. Most steps change only the last key,
 * whose values recur, so the endings that they give are kept and a step is one small copy. */
#include "planner/index/indexed.h"

enum { CURSOR_ROOM = 1024, CHUNK = TEXT_OVERRUN, MOST_ENDINGS = 4096, LONGEST_STRETCH = 1 << 16 };

/* The last key's text and the literal after it. */
typedef struct {
    char text[27]; /* with its NUL */
    uint8_t length;
    uint32_t tag; /* one more than its ordinal */
} Ending;

typedef struct {
    const Level *level;
    uint32_t *ordinal;
    Text literal; /* that follows it, with a NUL and a chunk to spare */
    char *start;  /* in the location */
} Slot;

typedef struct {
    pfx_cursor base;
    const Indexed *indexed;
    const pfx_index *index;
    uint32_t row;         /* the next one */
    uint32_t stretch_end; /* up to here, rows differ from the one before only in their ending */
    size_t range;         /* of the selection, that holds the latest row */
    unsigned stem_keys;   /* those that are not in the ending */
    Slot *slots, *stem_end;
    Slot **first_slots; /* by level */
    uint32_t *ordinals; /* by level: those that the stem spells */
    Ending *endings; /* by ordinal, modulo their number; NULL if the stem is the whole location */
    uint32_t ending_mask;
    Section last_ordinals;
    char *location;
    char *custom; /* room for a location that does not follow the layout */
    pfx_partition partition;
} Lister;

/* Both sides have a chunk to spare. */
static inline char *put_chunks(char *out, Text text) {
    size_t done = 0;
    do {
        memcpy(out + done, text.data + done, CHUNK);
        done += CHUNK;
    } while (done <= text.length);
    return out + text.length;
}

static inline char *put_slot(char *out, const Slot *slot, uint32_t ordinal) {
    return put_chunks(put_chunks(out, level_path(slot->level, ordinal)), slot->literal);
}

static inline pfx_status deliver(Lister *lister) {
    return index_is_sound(&lister->base.task, lister->index) ? PFX_OK : cursor_end(&lister->base);
}

__attribute__((noinline)) static pfx_status learn_ending(Lister *lister, uint32_t ordinal,
                                                         size_t *length) {
    Ending *ending = &lister->endings[ordinal & lister->ending_mask];
    char *start = lister->stem_end->start, *end = put_slot(start, lister->stem_end, ordinal);
    memcpy(ending->text, start, sizeof ending->text);
    ending->length = (uint8_t)(end - start);
    ending->tag = ordinal + 1;
    *length = (size_t)(end - lister->location);
    return deliver(lister);
}

/* The stretch's blocks were checked at its start, and an ordinal is checked when it is learnt. */
static inline pfx_status show_ending(Lister *lister, const char **text, size_t *length) {
    uint32_t ordinal = (uint32_t)section_peek(&lister->last_ordinals, lister->row++);
    const Ending *ending = &lister->endings[ordinal & lister->ending_mask];
    *text = lister->location;
    if (ending->tag != ordinal + 1)
        return learn_ending(lister, ordinal, length);
    char *start = lister->stem_end->start;
    *length = (size_t)(start - lister->location) + ending->length;
    memcpy(start, ending, sizeof *ending);
    return PFX_OK;
}

/* Writes the stem of the first of these rows. Returns the end of those that share it. */
static uint32_t write_stem(Lister *lister, Range rows) {
    Slot *changed = lister->stem_end;
    for (unsigned at = 0; at < lister->stem_keys; at++) {
        const Level *level = &lister->index->levels[at];
        uint32_t ordinal = level_ordinal(level, rows.first);
        if (ordinal != lister->ordinals[at])
            changed = MIN(changed, lister->first_slots[at]);
        lister->ordinals[at] = ordinal;
        if (rows.end - rows.first > 1 && level_ordinal(level, rows.end - 1) != ordinal)
            rows.end = rows_seek(lister->index, at, (Range){rows.first + 1, rows.end}, ordinal + 1);
    }
    for (Slot *slot = changed; slot < lister->stem_end; slot++)
        slot[1].start = put_slot(slot->start, slot, *slot->ordinal);
    return rows.end;
}

static pfx_status show_custom(Lister *lister, uint32_t ordinal, const char **text, size_t *length) {
    Text location = level_path(lister->index->locations, ordinal);
    *put_chunks(lister->custom, location) = '\0';
    *text = lister->custom;
    *length = location.length;
    lister->row++;
    return deliver(lister);
}

__attribute__((noinline)) static pfx_status start_stretch(Lister *lister, const char **text,
                                                          size_t *length) {
    const Ranges *selected = &lister->indexed->rows;
    if (lister->range < selected->count && lister->row == selected->items[lister->range].end)
        lister->range++;
    if (lister->range == selected->count)
        return cursor_end(&lister->base);
    Range rows = selected->items[lister->range];
    lister->row = rows.first = MAX(rows.first, lister->row);
    bool has_customs = lister->index->info.custom_locations;
    rows.end = MIN(rows.end, rows.first + (lister->endings && !has_customs ? LONGEST_STRETCH : 1));
    uint32_t custom = has_customs ? level_ordinal(lister->index->locations, rows.first) : 0;
    lister->stretch_end = custom ? rows.end : write_stem(lister, rows);
    if (!task_continue(&lister->base.task, 1 + (lister->stretch_end - rows.first) / 8))
        return cursor_end(&lister->base);
    if (custom)
        return show_custom(lister, custom, text, length);
    if (lister->endings) {
        section_check(&lister->last_ordinals, rows.first, lister->stretch_end);
        return deliver(lister) == PFX_OK ? show_ending(lister, text, length)
                                         : lister->base.task.status;
    }
    *text = lister->location;
    *length = (size_t)(lister->stem_end->start - lister->location);
    lister->row++;
    return deliver(lister);
}

static pfx_status next_location(pfx_cursor *cursor, const char **text, size_t *length) {
    Lister *lister = (Lister *)cursor;
    return lister->row == lister->stretch_end ? start_stretch(lister, text, length)
                                              : show_ending(lister, text, length);
}

static const pfx_partition *current_partition(pfx_cursor *cursor) {
    Lister *lister = (Lister *)cursor;
    const pfx_index *index = lister->index;
    if (!lister->row)
        return NULL;
    uint64_t ordinals[PFX_MAX_KEYS];
    row_ordinals(index, lister->row - 1, ordinals);
    arena_release(&lister->base.scratch, (ArenaMark){0});
    lister->partition = (pfx_partition){
        selection_values(&lister->indexed->selection, ordinals, &lister->base.scratch),
        row_size(index, lister->row - 1)};
    if (!lister->partition.values)
        task_out_of_memory(&cursor->task);
    if (index_is_sound(&cursor->task, index) && task_ok(&cursor->task))
        return &lister->partition;
    cursor_end(cursor);
    return NULL;
}

/* Endings serve if the last key stands once, at the end, and is short. */
static void open_endings(Lister *lister) {
    Slot *last = lister->stem_end - 1;
    uint64_t wanted = MIN(MIN(lister->indexed->count / 4, last->level->count), MOST_ENDINGS);
    if (!wanted || lister->first_slots[lister->stem_keys - 1] != last ||
        last->level->space.longest + last->literal.length >= sizeof lister->endings->text)
        return;
    while (lister->ending_mask + 1 < wanted)
        lister->ending_mask = 2 * lister->ending_mask + 1;
    lister->endings = arena_zeroed(&lister->base.arena, lister->ending_mask + 1, sizeof(Ending));
    lister->last_ordinals = last->level->ordinals;
    lister->stem_end--;
    lister->stem_keys--;
}

/* A copy with a NUL, and `spare` bytes after that. */
static char *copy_with_room(Arena *arena, Text text, size_t spare) {
    char *copy = arena_alloc(arena, text.length + 1 + spare);
    if (copy) {
        memcpy(copy, text.data, text.length);
        copy[text.length] = '\0';
    }
    return copy;
}

static void set_up(Lister *lister, const Layout *layout) {
    Arena *arena = &lister->base.arena;
    size_t longest = 0;
    for (size_t i = 0; i < layout->slot_count; i++) {
        unsigned level = layout->slots[i];
        Text literal = layout->literals[i + 1];
        literal.data = copy_with_room(arena, literal, CHUNK);
        lister->slots[i] =
            (Slot){&lister->index->levels[level], &lister->ordinals[level], literal, NULL};
        longest += lister->slots[i].level->space.longest + literal.length;
        lister->ordinals[level] = UINT32_MAX;
        if (level == lister->stem_keys)
            lister->first_slots[lister->stem_keys++] = &lister->slots[i];
    }
    lister->stem_end = lister->slots + layout->slot_count;
    lister->location = copy_with_room(arena, layout->literals[0], longest + sizeof(Ending));
    lister->custom = arena_alloc(arena, lister->index->locations->space.longest + CHUNK);
    if (arena->failed)
        return;
    lister->slots->start = lister->location + layout->literals[0].length;
    if (lister->stem_keys)
        open_endings(lister);
}

pfx_cursor *indexed_partitions(const Selection *selection, pfx_allocator allocator,
                               pfx_cancel cancel) {
    Lister *lister = cursor_create(allocator, cancel, sizeof *lister, CURSOR_ROOM);
    if (!lister)
        return NULL;
    lister->base.next = next_location;
    lister->base.partition = current_partition;
    lister->indexed = (const Indexed *)selection;
    lister->index = lister->indexed->index;
    const pfx_table *table = selection->table;
    Arena *arena = &lister->base.arena;
    lister->slots = NEW_ARRAY(arena, Slot, table->layout.slot_count + 1);
    lister->first_slots = NEW_ARRAY(arena, Slot *, table->key_count);
    lister->ordinals = NEW_ARRAY(arena, uint32_t, table->key_count);
    if (!arena->failed)
        set_up(lister, &table->layout);
    return &lister->base;
}
