/* A table: its definition, interpreted. */
#pragma once

#include "projection/layout.h"
#include "projection/rule.h"

typedef struct {
    Text name;
    Type type;
    unsigned position; /* among the declared keys */
    const Rule *rule;  /* NULL without projection */
    Span span;
} Key;

struct pfx_table {
    Arena arena;
    Text source;
    Definition definition;
    Key *keys; /* by level: in the order of the location */
    unsigned key_count;
    Layout layout;
    Diagnostics warnings; /* that every plan repeats */
    pfx_table_info info;
};

/* The level of the key with that lower-case name, or -1. */
int table_find_key(const pfx_table *table, Text name);
/* The data column with that lower-case name, or NULL. It takes logarithmic time or less. */
const Column *table_find_column(const pfx_table *table, Text name);
