/* From the text of a file to the definitions in it, and questions about one of them. */
#pragma once

#include "grammar/definition.h"

/* What is wrong with one table of a text. It matters only to those who ask for that table. */
typedef struct {
    pfx_severity severity;
    const char *code;
    Span span;
    const char *message, *fix;
} Flaw;

enum { FLAWS_KEPT = 100 };

typedef struct {
    Definition definition;
    LIST(Flaw) flaws;
} Draft;

typedef LIST(Draft) Drafts;

/* Makes a copy of the caller's text the task's source. */
bool definitions_take_source(Task *task, Text text);

/* Reads the task's source, DDL or JSON, which has one definition at least. */
bool definitions_read(Task *task, Drafts *drafts);
/* Leaves only those named "table" or "schema.table", and fails if there is none. NULL leaves all.
 */
bool definitions_pick(Task *task, const char *name, Drafts *drafts);

/* The definition, for a caller that needs exactly one and no error in it. */
Definition *definitions_only(Task *task, const Drafts *drafts);

/* Whether `wanted`, as "table" or "schema.table", names this table. Case is ignored. */
bool table_name_matches(Text wanted, Text schema, Text name);

/* The last property of that name, in any case, or NULL. */
const Property *properties_find(const Properties *properties, Text name);

/* Whether a property's name is one of projection's: projection.* or storage.location.template. */
bool property_is_projection(Text name);

bool definition_is_projected(const Definition *definition);
/* The storage.location.template, if it is in effect; otherwise NULL. */
const Property *definition_template(const Definition *definition);
/* As pfx_table_info's `format`. */
const char *definition_format(const Definition *definition);
