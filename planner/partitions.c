/* An odometer with a wheel for each key. The location is rewritten from the first wheel that moved.
 *
 * Nearly every step moves only the last wheel, and that wheel shows the same values again under
 * each of the others. So the endings of its locations are spelled once, a window at a time, and a
 * step is then one small copy. */
#include "planner/partitions.h"

#include "planner/projected.h"

enum { CHUNK = 16, WINDOW_BYTES = 64 * 1024, LONGEST_ENDING = UINT8_MAX, CURSOR_ROOM = 1024 };

typedef struct {
    const Run *run, *end; /* those of its node that are left */
    Run whole;            /* the one run of a key that makes no difference */
    size_t slot, offset;  /* where its key first stands, in the layout and in the location */
} Wheel;

/* Endings for the ordinals from `first` on. Each is text, a NUL, and its length in its last byte.
 */
typedef struct {
    char *endings;
    size_t stride, capacity, count;
    uint64_t first;
} Window;

typedef struct {
    pfx_cursor base;
    const char *ending, *endings_end; /* those that can be shown without moving a wheel */
    char *location;
    size_t offset; /* of the ending in the location */
    Window window;
    const Selection *selection;
    Wheel *wheels;
    uint64_t *ordinals; /* by level; the last one is that of the last ending up to `endings_end` */
    unsigned key_count;
    Arena scratch;
    pfx_partition partition;
} Odometer;

/* Moves a wheel on to the first run that is kept. False if there is none. */
static bool skip_rejected(Wheel *wheel, uint64_t *ordinal) {
    for (; wheel->run < wheel->end && wheel->run->child == TERMINAL(NO); wheel->run++)
        *ordinal = wheel->run->last + 1;
    return wheel->run < wheel->end;
}

static void reset_wheels(Odometer *odometer, unsigned level, const Node *node) {
    for (; level < odometer->key_count; level++) {
        Wheel *wheel = &odometer->wheels[level];
        wheel->whole.child = node;
        wheel->run = node->level == level ? node->runs : &wheel->whole;
        wheel->end = wheel->run + (node->level == level ? node->run_count : 1);
        odometer->ordinals[level] = 0;
        skip_rejected(wheel, &odometer->ordinals[level]);
        node = wheel->run->child;
    }
}

/* Steps to the next tuple, and gives the first level that changed. False at the end. */
static bool turn_wheels(Odometer *odometer, unsigned *changed) {
    for (unsigned level = odometer->key_count; level-- > 0;) {
        Wheel *wheel = &odometer->wheels[level];
        wheel->run += odometer->ordinals[level]++ == wheel->run->last;
        if (skip_rejected(wheel, &odometer->ordinals[level])) {
            reset_wheels(odometer, level + 1, wheel->run->child);
            *changed = level;
            return true;
        }
    }
    return false;
}

/* Writes a slot and the literal after it. Returns their length. */
static size_t write_slot(const Odometer *odometer, size_t slot, uint64_t ordinal, char *out) {
    const Layout *layout = &odometer->selection->table->layout;
    const Space *space = odometer->selection->spaces[layout->slots[slot]];
    size_t length = space->methods->spell(space, ordinal, out);
    Text literal = layout->literals[slot + 1];
    for (size_t i = 0; i < literal.length; i++)
        out[length + i] = literal.data[i];
    out[length + literal.length] = '\0';
    return length + literal.length;
}

/* Writes the location from a wheel's slot on, but for the ending that the window supplies. */
static void write_location(Odometer *odometer, unsigned level) {
    const Layout *layout = &odometer->selection->table->layout;
    size_t offset = odometer->wheels[level].offset;
    size_t end = layout->slot_count - (odometer->window.capacity > 0);
    for (size_t slot = odometer->wheels[level].slot; slot < end; slot++) {
        uint64_t ordinal = odometer->ordinals[layout->slots[slot]];
        offset += write_slot(odometer, slot, ordinal, odometer->location + offset);
        if (level + 1 < odometer->key_count && odometer->wheels[level + 1].slot == slot + 1)
            odometer->wheels[++level].offset = offset;
    }
    odometer->offset = offset;
}

/* Lines up as many endings of the last wheel's run as the window holds, and moves the wheel on to
 * the last of them. */
static void line_up_endings(Odometer *odometer) {
    Window *window = &odometer->window;
    const Wheel *wheel = &odometer->wheels[odometer->key_count - 1];
    uint64_t *ordinal = &odometer->ordinals[odometer->key_count - 1];
    if (*ordinal < window->first || *ordinal - window->first > window->count ||
        *ordinal - window->first == window->capacity) {
        window->first = *ordinal;
        window->count = 0;
    }
    size_t end = (size_t)MIN(wheel->run->last - window->first, window->capacity - 1) + 1;
    for (; window->count < end; window->count++) {
        char *ending = window->endings + window->count * window->stride;
        ending[window->stride - 1] =
            (char)write_slot(odometer, wheel->slot, window->first + window->count, ending);
    }
    odometer->ending = window->endings + (*ordinal - window->first) * window->stride;
    odometer->endings_end = window->endings + end * window->stride;
    *ordinal = window->first + end - 1;
}

static inline pfx_status show_ending(Odometer *odometer, const char **text, size_t *length) {
    const char *ending = odometer->ending;
    char *location = odometer->location;
    size_t offset = odometer->offset, stride = odometer->window.stride;
    odometer->ending = ending + stride;
    *text = location;
    *length = offset + (unsigned char)ending[stride - 1];
    memcpy(location + offset, ending, CHUNK);
    for (size_t i = CHUNK; i < stride; i += CHUNK)
        memcpy(location + offset + i, ending + i, CHUNK);
    return PFX_OK;
}

static pfx_status show_from(Odometer *odometer, unsigned level, const char **text, size_t *length) {
    if (odometer->key_count)
        write_location(odometer, level);
    if (odometer->window.capacity) {
        line_up_endings(odometer);
        return show_ending(odometer, text, length);
    }
    *text = odometer->location;
    *length = odometer->offset;
    return PFX_OK;
}

/* Kept out of line, so that the usual step needs no stack frame. */
__attribute__((noinline)) static pfx_status turn_and_show(Odometer *odometer, const char **text,
                                                          size_t *length) {
    unsigned level;
    if (!task_continue(&odometer->base.task, 1 + odometer->window.count / 16) ||
        !turn_wheels(odometer, &level))
        return cursor_end(&odometer->base);
    return show_from(odometer, level, text, length);
}

static pfx_status next_location(pfx_cursor *cursor, const char **text, size_t *length) {
    Odometer *odometer = (Odometer *)cursor;
    return odometer->ending != odometer->endings_end ? show_ending(odometer, text, length)
                                                     : turn_and_show(odometer, text, length);
}

static const pfx_partition *current_partition(pfx_cursor *cursor) {
    Odometer *odometer = (Odometer *)cursor;
    uint64_t ordinals[PFX_MAX_KEYS];
    memcpy(ordinals, odometer->ordinals, odometer->key_count * sizeof *ordinals);
    if (odometer->window.capacity)
        ordinals[odometer->key_count - 1] -=
            (size_t)(odometer->endings_end - odometer->ending) / odometer->window.stride;
    arena_release(&odometer->scratch, (ArenaMark){0});
    odometer->partition = (pfx_partition){
        selection_values(odometer->selection, ordinals, &odometer->scratch), {.unknown = 1}};
    if (odometer->partition.values)
        return &odometer->partition;
    task_out_of_memory(&cursor->task);
    cursor_end(cursor);
    return NULL;
}

static pfx_status first_location(pfx_cursor *cursor, const char **text, size_t *length) {
    Odometer *odometer = (Odometer *)cursor;
    const Node *root = ((const Projected *)odometer->selection)->root;
    if (root == TERMINAL(NO))
        return cursor_end(cursor);
    cursor->next = next_location;
    cursor->partition = current_partition;
    reset_wheels(odometer, 0, root);
    return show_from(odometer, 0, text, length);
}

static void free_scratch(pfx_cursor *cursor) {
    arena_free(&((Odometer *)cursor)->scratch);
}

/* A window serves only if the last key stands once, at the end, and its endings are short. */
static void open_window(Odometer *odometer, uint64_t selected) {
    const Layout *layout = &odometer->selection->table->layout;
    const Wheel *wheel = &odometer->wheels[odometer->key_count - 1];
    size_t longest = odometer->selection->spaces[odometer->key_count - 1]->longest +
                     layout->literals[layout->slot_count].length;
    if (selected < 2 || wheel->slot + 1 != layout->slot_count || longest > LONGEST_ENDING)
        return;
    Window *window = &odometer->window;
    window->stride = (longest + 2 + CHUNK - 1) / CHUNK * CHUNK;
    window->capacity =
        (size_t)MIN(MIN(selected - 1, wheel->whole.last), WINDOW_BYTES / window->stride) + 1;
    window->endings = arena_array(&odometer->base.arena, window->capacity, window->stride);
}

static void set_up(Odometer *odometer) {
    const Selection *selection = odometer->selection;
    const Layout *layout = &selection->table->layout;
    Text root = layout->literals[0];
    size_t longest = root.length;
    unsigned placed = 0;
    for (size_t slot = 0; slot < layout->slot_count; slot++) {
        const Space *space = selection->spaces[layout->slots[slot]];
        longest += space->longest + layout->literals[slot + 1].length;
        if (layout->slots[slot] == placed)
            odometer->wheels[placed++] =
                (Wheel){.whole.last = space->last, .slot = slot, .offset = root.length};
    }
    odometer->location = arena_alloc(&odometer->base.arena, longest + 2 * (size_t)CHUNK);
    if (!odometer->location)
        return;
    memcpy(odometer->location, root.data, root.length);
    odometer->location[root.length] = '\0';
    odometer->offset = root.length;
    if (placed)
        open_window(odometer, ((const Projected *)selection)->count);
}

pfx_cursor *partitions_cursor(const Selection *selection, pfx_allocator allocator,
                              pfx_cancel cancel) {
    Odometer *odometer = cursor_create(allocator, cancel, sizeof *odometer, CURSOR_ROOM);
    if (!odometer)
        return NULL;
    odometer->base.next = first_location;
    odometer->base.destroy = free_scratch;
    odometer->selection = selection;
    odometer->key_count = selection->table->key_count;
    odometer->scratch = arena_start(allocator, NULL, 0);
    odometer->wheels = NEW_ARRAY(&odometer->base.arena, Wheel, odometer->key_count);
    odometer->ordinals = NEW_ARRAY(&odometer->base.arena, uint64_t, odometer->key_count);
    if (odometer->wheels && odometer->ordinals)
        set_up(odometer);
    return &odometer->base;
}
