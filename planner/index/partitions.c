/* The cursor over the locations of an index's selected rows.
 *
 * A location is rewritten from the first key that changed. Most steps change only the last key,
 * whose values recur, so the endings that they give are kept and a step is one small copy. */
#include "planner/index/indexed.h"

enum { CURSOR_ROOM = 1024, MOST_ENDINGS = 4096, LONGEST_STRETCH = 1 << 16 };

typedef struct {
    char text[27]; /* with its NUL */
    uint8_t length;
    uint32_t tag; /* one more than its ordinal */
} Ending;

/* Where a key first stands. */
typedef struct {
    size_t slot, offset; /* in the layout, and in the location */
} Place;

typedef struct {
    pfx_cursor base;
    const Indexed *indexed;
    uint32_t row;         /* the next one */
    uint32_t stretch_end; /* up to here, rows differ from the one before only in their ending */
    size_t range;         /* of the selection, that holds the latest row */
    const Level *last_key;
    Ending *endings; /* by ordinal, modulo their number; NULL if they cannot be kept */
    uint32_t ending_mask;
    char *location, *ending; /* `ending` points into `location` */
    char *custom;            /* room for a location that does not follow the layout */
    Place *places;           /* by level */
    uint64_t *ordinals; /* by level: those that `location` spells; the last is not kept current */
    Arena scratch;
    pfx_partition partition;
} Lister;

static char *put(char *out, Text text) {
    memcpy(out, text.data, text.length);
    out[text.length] = '\0';
    return out + text.length;
}

/* Writes the location from a level's first slot on. Returns its length. */
static size_t write_from(Lister *lister, unsigned level) {
    const pfx_index *index = lister->indexed->index;
    const Layout *layout = &lister->indexed->selection.table->layout;
    char *out = lister->location + lister->places[level].offset;
    for (size_t slot = lister->places[level].slot; slot < layout->slot_count; slot++) {
        unsigned key = layout->slots[slot];
        if (lister->places[key].slot == slot)
            lister->places[key].offset = (size_t)((lister->ending = out) - lister->location);
        out = put(out, level_path(&index->levels[key], lister->ordinals[key]));
        out = put(out, layout->literals[slot + 1]);
    }
    return (size_t)(out - lister->location);
}

static size_t write_row(Lister *lister, uint32_t row) {
    const pfx_index *index = lister->indexed->index;
    unsigned key_count = index->table->key_count, changed = key_count ? key_count - 1 : 0;
    for (unsigned level = key_count; level--;) {
        uint32_t ordinal = level_ordinal(&index->levels[level], row);
        changed = ordinal != lister->ordinals[level] ? level : changed;
        lister->ordinals[level] = ordinal;
    }
    return write_from(lister, changed);
}

static pfx_status deliver(Lister *lister) {
    return index_is_sound(&lister->base.task, lister->indexed->index) ? PFX_OK
                                                                      : cursor_end(&lister->base);
}

__attribute__((noinline)) static pfx_status start_stretch(Lister *lister, const char **text,
                                                          size_t *length) {
    const pfx_index *index = lister->indexed->index;
    const Ranges *selected = &lister->indexed->rows;
    if (lister->range < selected->count && lister->row == selected->items[lister->range].end)
        lister->range++;
    if (lister->range == selected->count)
        return cursor_end(&lister->base);
    Range rows = selected->items[lister->range];
    rows.first = MAX(rows.first, lister->row);
    rows.end = MIN(rows.end, rows.first + LONGEST_STRETCH);
    lister->row = lister->stretch_end = rows.first + 1;
    if (lister->endings)
        lister->stretch_end = rows_agreeing_end(index, 0, index->table->key_count - 1, rows);
    if (!task_continue(&lister->base.task, 1 + (lister->stretch_end - rows.first) / 8))
        return cursor_end(&lister->base);
    uint32_t custom =
        index->info.custom_locations ? level_ordinal(index->locations, rows.first) : 0;
    *text = custom ? lister->custom : lister->location;
    *length = custom ? (size_t)(put(lister->custom, level_path(index->locations, custom)) - *text)
                     : write_row(lister, rows.first);
    return deliver(lister);
}

__attribute__((noinline)) static pfx_status learn_ending(Lister *lister, uint32_t ordinal,
                                                         size_t *length) {
    unsigned level = lister->indexed->index->table->key_count - 1;
    Ending *ending = &lister->endings[ordinal & lister->ending_mask];
    lister->ordinals[level] = ordinal;
    *length = write_from(lister, level);
    memcpy(ending->text, lister->ending, sizeof ending->text);
    ending->length = (uint8_t)(*length - lister->places[level].offset);
    ending->tag = ordinal + 1;
    return deliver(lister);
}

static pfx_status next_location(pfx_cursor *cursor, const char **text, size_t *length) {
    Lister *lister = (Lister *)cursor;
    if (lister->row == lister->stretch_end)
        return start_stretch(lister, text, length);
    uint32_t ordinal = level_ordinal(lister->last_key, lister->row++);
    const Ending *ending = &lister->endings[ordinal & lister->ending_mask];
    *text = lister->location;
    /* A damaged read gives ordinal 0, so that one is always checked. */
    if (ending->tag != ordinal + 1 || !ordinal)
        return learn_ending(lister, ordinal, length);
    *length = (size_t)(lister->ending - lister->location) + ending->length;
    memcpy(lister->ending, ending, sizeof *ending);
    return PFX_OK;
}

static const pfx_partition *current_partition(pfx_cursor *cursor) {
    Lister *lister = (Lister *)cursor;
    const pfx_index *index = lister->indexed->index;
    if (!lister->row)
        return NULL;
    uint64_t ordinals[PFX_MAX_KEYS];
    row_ordinals(index, lister->row - 1, ordinals);
    arena_release(&lister->scratch, (ArenaMark){0});
    lister->partition =
        (pfx_partition){selection_values(&lister->indexed->selection, ordinals, &lister->scratch),
                        row_size(index, lister->row - 1)};
    if (!lister->partition.values)
        task_out_of_memory(&cursor->task);
    if (index_is_sound(&cursor->task, index) && task_ok(&cursor->task))
        return &lister->partition;
    cursor_end(cursor);
    return NULL;
}

static void free_scratch(pfx_cursor *cursor) {
    arena_free(&((Lister *)cursor)->scratch);
}

/* Endings serve if the last key stands once, at the end, and every row follows the layout. */
static void open_endings(Lister *lister, const Layout *layout, unsigned last) {
    const pfx_index *index = lister->indexed->index;
    lister->last_key = &index->levels[last];
    size_t longest = lister->last_key->space.longest + layout->literals[layout->slot_count].length;
    uint64_t wanted = MIN(MIN(lister->indexed->count, lister->last_key->count), MOST_ENDINGS);
    if (wanted < 2 || index->info.custom_locations || longest >= sizeof lister->endings->text ||
        lister->places[last].slot + 1 != layout->slot_count)
        return;
    while (lister->ending_mask + 1 < wanted)
        lister->ending_mask = 2 * lister->ending_mask + 1;
    lister->endings = arena_zeroed(&lister->base.arena, lister->ending_mask + 1, sizeof(Ending));
}

static void set_up(Lister *lister, const Layout *layout) {
    const pfx_index *index = lister->indexed->index;
    Text root = layout->literals[0];
    size_t longest = root.length;
    unsigned placed = 0;
    lister->places[0] = (Place){0, root.length};
    for (size_t slot = 0; slot < layout->slot_count; slot++) {
        longest += index->levels[layout->slots[slot]].space.longest;
        longest += layout->literals[slot + 1].length;
        if (layout->slots[slot] == placed) {
            lister->ordinals[placed] = UINT64_MAX;
            lister->places[placed++] = (Place){slot, root.length};
        }
    }
    lister->location = arena_alloc(&lister->base.arena, longest + sizeof(Ending));
    lister->custom = arena_alloc(&lister->base.arena, index->locations->space.longest + 1);
    if (lister->location)
        put(lister->location, root);
    if (placed)
        open_endings(lister, layout, placed - 1);
}

pfx_cursor *indexed_partitions(const Selection *selection, pfx_allocator allocator,
                               pfx_cancel cancel) {
    Lister *lister = cursor_create(allocator, cancel, sizeof *lister, CURSOR_ROOM);
    if (!lister)
        return NULL;
    lister->base.next = next_location;
    lister->base.partition = current_partition;
    lister->base.destroy = free_scratch;
    lister->indexed = (const Indexed *)selection;
    lister->scratch = arena_start(allocator, NULL, 0);
    lister->places = NEW_ARRAY(&lister->base.arena, Place, selection->table->key_count + 1);
    lister->ordinals = NEW_ARRAY(&lister->base.arena, uint64_t, selection->table->key_count);
    if (lister->places && lister->ordinals)
        set_up(lister, &selection->table->layout);
    return &lister->base;
}
