/* Seeded random numbers, the same on every machine. Start one as {seed}. */
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline size_t random_below(Random *random, size_t limit) {
    return random_next(random) % MAX(limit, 1);
}

static inline int random_between(Random *random, int least, int most) {
    return least + (int)random_below(random, (size_t)most - (size_t)least + 1);
}

#define RANDOM_ITEM(random, array) ((array)[random_below(random, COUNT_OF(array))])
