/* Which of a table's keys tell the time, and how. */
#pragma once

#include "catalog/table.h"
#include "projection/date.h"

typedef enum { ROLE_YEAR, ROLE_MONTH, ROLE_DAY, ROLE_HOUR, ROLE_MINUTE, ROLE_COUNT } Role;

typedef struct {
    const char *name, *aliases;
    Unit unit;
    Field field;
    int least, most;
} RoleInfo;

extern const RoleInfo role_infos[ROLE_COUNT];

/* Keys are given by level, and -1 is none. */
typedef struct {
    int date; /* the finest key that spells a whole time, from the year down */
    const DateRule *rule;
    int rival;             /* another that is as fine */
    int parts[ROLE_COUNT]; /* those that hold one field each */
} Roles;

static inline const DateRule *key_own_date_rule(const Key *key) {
    return key->rule && key->rule->kind == &date_rule ? (const DateRule *)key->rule : NULL;
}

/* The rule that spells a key's values as whole times: its own, or one that is assumed from a sample
 * of `space`, and has no range. NULL if they are no such thing. */
const DateRule *key_date_rule(Arena *arena, const Key *key, const Space *space);

/* Goes by the keys' rules, values and names. `spaces` is by level, and an entry may be NULL. */
Roles roles_guess(Arena *arena, const pfx_table *table, const Space *const *spaces);

/* Whether a sample of a key's values suits the role. It does if there are none. */
bool role_fits(Arena *arena, Role role, const Space *space);

/* The number that a value gives its key's role: 7 for 7, '07', 'Jul' and 'July'. */
bool role_number(Role role, Type type, Value value, int64_t *number);
