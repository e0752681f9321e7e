/* Checked reads of an index file's packed arrays.
 *
 * A block's checksum is tested when it is first read, so a plan pays only for what it touches. A
 * read of anything damaged gives zero and marks the image for good. Code that reads must therefore
 * end whatever the numbers are, and ask index_is_sound before it hands out a result. */
#pragma once

#include "catalog/index/format.h"

#include <stdatomic.h>

/* A file's bytes. Threads share it, and may check the same block twice. */
typedef struct {
    uint8_t *bytes;
    uint64_t body_bytes;  /* the checksums follow */
    atomic_bool *checked; /* by block */
    atomic_bool damaged;
} Image;

/* `count` numbers up to `most`, of `width` bits each. */
typedef struct {
    Image *image;
    uint64_t offset, count, most;
    uint64_t mask;
    unsigned width;
} Section;

Section section_at(Image *image, uint64_t offset, uint64_t count, uint64_t most);

static inline uint64_t section_bytes(const Section *section) {
    return (section->count * section->width + 7) / 8;
}

/* Marks the image. Returns 0. */
uint64_t image_damage(Image *image);
bool image_check_block(Image *image, uint64_t block);

static inline bool image_block_is_sound(Image *image, uint64_t block) {
    return atomic_load_explicit(&image->checked[block], memory_order_relaxed) ||
           image_check_block(image, block);
}

/* Unchecked, for an image that is still being written. */
static inline uint64_t section_peek(const Section *section, uint64_t i) {
    uint64_t bit = i * section->width;
    return word_load(section->image->bytes + section->offset + bit / 8) >> bit % 8 & section->mask;
}

static inline uint64_t section_get(const Section *section, uint64_t i) {
    uint64_t byte = section->offset + i * section->width / 8;
    if (i >= section->count || !image_block_is_sound(section->image, byte / INDEX_BLOCK))
        return image_damage(section->image);
    uint64_t number = section_peek(section, i);
    return number <= section->most ? number : image_damage(section->image);
}

/* The bytes from `first` up to `end` of a section of text. */
static inline Text section_text(const Section *section, uint64_t first, uint64_t end) {
    bool sound = first <= end && end <= section_bytes(section);
    uint64_t start = section->offset + first;
    for (uint64_t block = start / INDEX_BLOCK; sound && block * INDEX_BLOCK < start + end - first;)
        sound = image_block_is_sound(section->image, block++);
    if (!sound)
        return (Text){"", image_damage(section->image)};
    return (Text){(const char *)section->image->bytes + start, end - first};
}

/* The first i from `first` up to `end` whose number is `wanted` or more, where the numbers rise.
 * It gallops, so the cost follows the distance. */
static inline uint64_t section_seek(const Section *section, uint64_t first, uint64_t end,
                                    uint64_t wanted) {
    for (uint64_t step = 1; step <= end - first; step *= 2) {
        if (section_get(section, first + step - 1) >= wanted) {
            end = first + step - 1;
            break;
        }
        first += step;
    }
    while (first < end) {
        uint64_t middle = first + (end - first) / 2;
        if (section_get(section, middle) < wanted)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
