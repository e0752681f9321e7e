/* An odometer with a wheel for each key. The location is rewritten from the first wheel that moved.
 *
 * Nearly every step moves only the last wheel, and that wheel mostly shows the same values again
 * under each of the others. So the endings of its locations are spelled once and replayed, and a
 * step is then one small copy. */
#include "planner/partitions.h"

#include "planner/projected.h"

enum { CHUNK = 16, MOST_ENDINGS = 4096, LONGEST_ENDING = UINT8_MAX, CURSOR_ROOM = 2048 };

typedef struct {
    uint64_t ordinal;
    const Run *run, *end; /* those of its node that are left */
    Run whole;            /* the one run of a key that makes no difference */
    size_t slot, offset;  /* where its key first stands, in the layout and in the location */
} Wheel;

/* The last wheel's next texts. Each has the layout's last literal, a NUL, and in its last byte its
 * length. */
typedef struct {
    const char *next, *end;
    char *first;
    size_t stride, capacity;
    uint64_t *ordinals;
    const Node *node; /* if they are all that this node keeps */
    bool has_more;    /* the wheel stands at a value that did not fit */
} Endings;

typedef struct {
    pfx_cursor base;
    Endings endings;
    char *location;
    size_t length; /* of the location without its ending */
    const Selection *selection;
    const Layout *layout;
    Wheel *wheels;
    unsigned wheel_count; /* not counting the last if it has endings */
    size_t slot_count;    /* likewise */
    pfx_partition partition;
} Odometer;

/* Moves a wheel on to the first run that is kept. False if there is none. */
static inline bool skip_rejected(Wheel *wheel) {
    for (; wheel->run < wheel->end && wheel->run->child == TERMINAL(NO); wheel->run++)
        wheel->ordinal = wheel->run->last + 1;
    return wheel->run < wheel->end;
}

static inline bool turn_wheel(Wheel *wheel) {
    if (wheel->ordinal++ != wheel->run->last)
        return true;
    wheel->run++;
    return skip_rejected(wheel);
}

/* Returns the node beneath the wheel's first value. */
static const Node *reset_wheel(Wheel *wheel, unsigned level, const Node *node) {
    wheel->whole.child = node;
    wheel->run = node->level == level ? node->runs : &wheel->whole;
    wheel->end = wheel->run + (node->level == level ? node->run_count : 1);
    wheel->ordinal = 0;
    skip_rejected(wheel);
    return wheel->run->child;
}

/* Writes a slot and the literal after it. Returns their end. */
static inline char *write_slot(const Odometer *odometer, size_t slot, char *out) {
    unsigned level = odometer->layout->slots[slot];
    const Space *space = odometer->selection->spaces[level];
    out += space->methods->spell(space, odometer->wheels[level].ordinal, out);
    out = text_write(odometer->layout->literals[slot + 1], out);
    *out = '\0';
    return out;
}

/* Writes the location from a wheel's slot up to the ending. */
static inline void write_location(Odometer *odometer, Wheel *wheel) {
    const Wheel *last = odometer->wheels + odometer->wheel_count - 1;
    char *end = odometer->location + wheel->offset;
    for (size_t slot = wheel->slot; slot < odometer->slot_count; slot++) {
        if (wheel < last && wheel[1].slot == slot)
            (++wheel)->offset = (size_t)(end - odometer->location);
        end = write_slot(odometer, slot, end);
    }
    odometer->length = (size_t)(end - odometer->location);
}

static void spell_endings(Odometer *odometer) {
    Endings *endings = &odometer->endings;
    Wheel *wheel = &odometer->wheels[odometer->wheel_count];
    char *ending = endings->first;
    size_t count = 0;
    do {
        endings->ordinals[count++] = wheel->ordinal;
        ending[endings->stride - 1] = (char)(write_slot(odometer, wheel->slot, ending) - ending);
        ending += endings->stride;
        endings->has_more = turn_wheel(wheel);
    } while (endings->has_more && count < endings->capacity);
    endings->end = ending;
    odometer->base.task.spent += count;
}

static inline pfx_status show_ending(Odometer *odometer, const char *ending, const char **text,
                                     size_t *length) {
    char *out = odometer->location + odometer->length;
    size_t stride = odometer->endings.stride;
    odometer->endings.next = ending + stride;
    *text = odometer->location;
    *length = odometer->length + (unsigned char)ending[stride - 1];
    memcpy(out, ending, CHUNK);
    for (size_t i = CHUNK; i < stride; i += CHUNK)
        memcpy(out + i, ending + i, CHUNK);
    return PFX_OK;
}

/* Shows the first location beneath the node that the wheels have led to. */
static inline pfx_status show_first(Odometer *odometer, const Node *node, const char **text,
                                    size_t *length) {
    Endings *endings = &odometer->endings;
    if (!endings->capacity) {
        *text = odometer->location;
        *length = odometer->length;
        return PFX_OK;
    }
    if (endings->node != node) {
        reset_wheel(&odometer->wheels[odometer->wheel_count], odometer->wheel_count, node);
        spell_endings(odometer);
        endings->node = endings->has_more ? NULL : node;
    }
    return show_ending(odometer, endings->first, text, length);
}

/* Kept out of line, so that the usual step needs no stack frame. */
__attribute__((noinline)) static pfx_status turn_and_show(Odometer *odometer, const char **text,
                                                          size_t *length) {
    /* A replayed ending costs a small part of a step. */
    if (!task_continue(&odometer->base.task, 1 + odometer->endings.capacity / 64))
        return cursor_end(&odometer->base);
    if (odometer->endings.has_more) {
        spell_endings(odometer);
        return show_ending(odometer, odometer->endings.first, text, length);
    }
    for (unsigned level = odometer->wheel_count; level-- > 0;) {
        Wheel *wheel = &odometer->wheels[level];
        if (!turn_wheel(wheel))
            continue;
        const Node *node = wheel->run->child;
        while (++level < odometer->wheel_count)
            node = reset_wheel(&odometer->wheels[level], level, node);
        write_location(odometer, wheel);
        return show_first(odometer, node, text, length);
    }
    return cursor_end(&odometer->base);
}

static pfx_status next_location(pfx_cursor *cursor, const char **text, size_t *length) {
    Odometer *odometer = (Odometer *)cursor;
    const char *ending = odometer->endings.next;
    return ending != odometer->endings.end ? show_ending(odometer, ending, text, length)
                                           : turn_and_show(odometer, text, length);
}

static const pfx_partition *current_partition(pfx_cursor *cursor) {
    Odometer *odometer = (Odometer *)cursor;
    const Endings *endings = &odometer->endings;
    uint64_t ordinals[PFX_MAX_KEYS];
    for (unsigned level = 0; level < odometer->wheel_count; level++)
        ordinals[level] = odometer->wheels[level].ordinal;
    if (endings->capacity)
        ordinals[odometer->wheel_count] =
            endings->ordinals[(size_t)(endings->next - endings->first) / endings->stride - 1];
    arena_release(&odometer->base.scratch, (ArenaMark){0});
    odometer->partition = (pfx_partition){
        selection_values(odometer->selection, ordinals, &odometer->base.scratch), {.unknown = 1}};
    if (odometer->partition.values)
        return &odometer->partition;
    task_out_of_memory(&cursor->task);
    cursor_end(cursor);
    return NULL;
}

static pfx_status first_location(pfx_cursor *cursor, const char **text, size_t *length) {
    Odometer *odometer = (Odometer *)cursor;
    const Node *node = ((const Projected *)odometer->selection)->root;
    if (node == TERMINAL(NO))
        return cursor_end(cursor);
    cursor->next = next_location;
    cursor->partition = current_partition;
    for (unsigned level = 0; level < odometer->wheel_count; level++)
        node = reset_wheel(&odometer->wheels[level], level, node);
    if (odometer->wheel_count)
        write_location(odometer, odometer->wheels);
    return show_first(odometer, node, text, length);
}

/* Endings serve only if the last key stands once, at the end, and they are short. */
static void set_up_endings(Odometer *odometer, uint64_t selected) {
    const Wheel *wheel = &odometer->wheels[odometer->wheel_count - 1];
    size_t longest = odometer->selection->spaces[odometer->wheel_count - 1]->longest +
                     odometer->layout->literals[odometer->slot_count].length;
    if (selected < 2 || wheel->slot + 1 != odometer->slot_count || longest > LONGEST_ENDING)
        return;
    Endings *endings = &odometer->endings;
    endings->stride = (longest + 2 + CHUNK - 1) / CHUNK * CHUNK;
    endings->capacity = (size_t)MIN(MIN(selected, MOST_ENDINGS) - 1, wheel->whole.last) + 1;
    endings->ordinals =
        arena_array(&odometer->base.arena, endings->capacity, sizeof(uint64_t) + endings->stride);
    endings->first = endings->ordinals ? (char *)(endings->ordinals + endings->capacity) : NULL;
    odometer->wheel_count--;
    odometer->slot_count--;
}

static void set_up(Odometer *odometer) {
    const Layout *layout = odometer->layout;
    Text root = layout->literals[0];
    size_t longest = root.length;
    for (size_t slot = 0; slot < layout->slot_count; slot++) {
        const Space *space = odometer->selection->spaces[layout->slots[slot]];
        longest += space->longest + layout->literals[slot + 1].length;
        if (layout->slots[slot] == odometer->wheel_count)
            odometer->wheels[odometer->wheel_count++] =
                (Wheel){.whole.last = space->last, .slot = slot, .offset = root.length};
    }
    odometer->location = arena_alloc(&odometer->base.arena, longest + 2 * (size_t)CHUNK);
    if (!odometer->location)
        return;
    *text_write(root, odometer->location) = '\0';
    odometer->length = root.length;
    odometer->slot_count = layout->slot_count;
    if (odometer->wheel_count)
        set_up_endings(odometer, ((const Projected *)odometer->selection)->count);
}

pfx_cursor *partitions_cursor(const Selection *selection, pfx_allocator allocator,
                              pfx_cancel cancel) {
    Odometer *odometer = cursor_create(allocator, cancel, sizeof *odometer, CURSOR_ROOM);
    if (!odometer)
        return NULL;
    odometer->base.next = first_location;
    odometer->selection = selection;
    odometer->layout = &selection->table->layout;
    odometer->wheels = NEW_ARRAY(&odometer->base.arena, Wheel, selection->table->key_count);
    if (odometer->wheels)
        set_up(odometer);
    return &odometer->base;
}
