/* The slow paths of checked reads. */
#include "catalog/index/section.h"

Section section_at(Image *image, uint64_t offset, uint64_t count, uint64_t most) {
    unsigned width = most ? 64 - (unsigned)__builtin_clzll(most) : 0;
    return (Section){image, offset, count, most, (UINT64_C(1) << width) - 1, width};
}

uint64_t image_damage(Image *image) {
    atomic_store(&image->damaged, true);
    return 0;
}

bool image_check_block(Image *image, uint64_t block) {
    uint64_t stored = word_load(image->bytes + image->body_bytes + block * INDEX_WORD);
    if (stored != block_checksum(image->bytes, image->body_bytes, block))
        return image_damage(image);
    atomic_store_explicit(&image->checked[block], true, memory_order_relaxed);
    return true;
}
